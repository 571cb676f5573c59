//! Turns the rows of a section into instructions: their tuples, and where control goes.

use std::collections::BTreeSet;

use opsmith_regalloc::Registers;

use super::listing::{RegisterKind, Row, Section};
use super::widths::{self, MARKED};
use crate::Profile;
use crate::error::{Error, ErrorKind, Result};
use crate::pattern::Name;
use crate::profile::alignment;

/// The number of `PT`, the predicate that is always true.
const TRUE_PREDICATE: u8 = 7;

pub struct MachineInstruction<'a> {
    pub row: &'a Row<'a>,
    /// With its modifiers.
    pub mnemonic: &'a str,
    pub name: Name<'a>,
    pub guard: Option<Guard>,
    pub operands: Vec<&'a str>,
    /// The general registers that it reads and writes. These are the row's marks, except at a call, whose marks assume
    /// the standard convention.
    pub reads: Registers,
    pub writes: Registers,
    /// The general registers that the text names.
    pub named: Vec<RegisterRange>,
    /// If the model's widths do not explain the marks, the runs of marked registers. Each is treated as a tuple.
    pub runs: Vec<RegisterRange>,
    /// Whether the marks contradict widths that are a rule of the model.
    pub is_misshapen: bool,
    /// The instructions that can run next. After a call, that is the one behind it.
    pub successors: Vec<usize>,
    pub control: Control,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Guard {
    pub is_uniform: bool,
    pub number: u8,
    pub is_negated: bool,
}

/// Consecutive general registers that are one operand: a tuple, or a single register.
#[derive(Clone, Copy)]
pub struct RegisterRange {
    pub first: u8,
    pub count: usize,
    pub is_written: bool,
    /// The position of its operand among those that are not predicates.
    pub position: usize,
    /// Whether it has `.reuse`, which keeps it in the operand cache for the next instruction.
    pub is_cached: bool,
}

impl RegisterRange {
    pub fn registers(self) -> Registers {
        (self.first..=u8::MAX).take(self.count).collect()
    }
}

/// Whether an instruction is a call or a return.
#[derive(PartialEq, Eq)]
pub enum Control {
    Plain,
    /// Calls one of the subroutines that start at these instructions. They follow no convention.
    LocalCall(Vec<usize>),
    StandardCall,
    Return,
}

/// A function or subroutine of the section.
struct Entry<'a> {
    name: &'a str,
    /// Its first instruction.
    start: usize,
}

/// The number and the suffixes of each register in `text` whose name starts with `prefix`.
pub fn registers<'t>(text: &'t str, prefix: &'t str) -> impl Iterator<Item = (u32, &'t str)> {
    // What follows a backquote or a parenthesis is a symbol.
    let text = text.split(['`', '(']).next().unwrap_or_default();
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '.' && character != '_').filter_map(
        move |word| {
            let (name, suffixes) = word.split_at(word.find('.').unwrap_or(word.len()));
            Some((name.strip_prefix(prefix)?.parse().ok()?, suffixes))
        },
    )
}

fn is_predicate(operand: &str) -> bool {
    let name = operand.trim_start_matches(['!', 'U']);
    name.strip_prefix('P').is_some_and(|rest| rest == "T" || rest.parse::<u8>().is_ok())
}

/// Cuts a set into the longest pieces that can be tuples.
fn runs(set: Registers, is_written: bool) -> Vec<RegisterRange> {
    let mut runs: Vec<RegisterRange> = Vec::new();
    for number in set.iter() {
        match runs.last_mut() {
            Some(run)
                if usize::from(run.first) + run.count == usize::from(number)
                    && usize::from(run.first) % alignment(run.count + 1) == 0 =>
            {
                run.count += 1;
            }
            _ => runs.push(RegisterRange { first: number, count: 1, is_written, position: 0, is_cached: false }),
        }
    }
    runs
}

pub fn union(tuples: impl IntoIterator<Item = RegisterRange>) -> Registers {
    tuples.into_iter().fold(Registers::NONE, |all, tuple| all | tuple.registers())
}

impl<'a> MachineInstruction<'a> {
    fn new(row: &'a Row<'a>) -> Result<Self> {
        let word = |text: &'a str| {
            text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
        };
        let (guard, text) = row.text.strip_prefix('@').map_or(("", row.text), word);
        let (mnemonic, operands) = word(text);
        if !mnemonic.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err(Error::malformed(row.line, "expected an instruction"));
        }
        let predicate = guard.trim_start_matches('!');
        let number = predicate.trim_start_matches(['U', 'P']).parse().unwrap_or(TRUE_PREDICATE);
        let guard = (!matches!(guard, "" | "PT" | "UPT")).then(|| Guard {
            is_uniform: predicate.starts_with('U'),
            number,
            is_negated: predicate != guard,
        });
        let operands = operands.split("(*").next().unwrap_or_default().split(',').map(str::trim);
        Ok(Self {
            row,
            mnemonic,
            name: Name::new(mnemonic),
            guard,
            operands: operands.filter(|operand| !operand.is_empty()).collect(),
            reads: row.reads[RegisterKind::General as usize],
            writes: row.writes[RegisterKind::General as usize],
            named: Vec::new(),
            runs: Vec::new(),
            is_misshapen: false,
            successors: Vec::new(),
            control: Control::Plain,
        })
    }

    pub fn error(&self, kind: ErrorKind, fault: impl std::fmt::Display) -> Error {
        kind.at(self.row.line, format!("`{}` {fault}", self.mnemonic))
    }

    fn malformed(&self, fault: impl std::fmt::Display) -> Error {
        self.error(ErrorKind::Malformed, fault)
    }

    pub fn is_warpgroup_product(&self) -> bool {
        self.name.opcode.ends_with("GMMA")
    }

    /// Its last operand, if that is a number.
    pub fn constant(&self) -> Option<u32> {
        u32::from_str_radix(self.operands.last()?.strip_prefix("0x")?, 16).ok()
    }

    /// Sizes each operand by the model, and compares the result with the marks.
    fn find_tuples(&mut self) -> Result<()> {
        let data: Vec<_> = self.operands.iter().filter(|operand| !is_predicate(operand)).collect();
        let widths = widths::widths(&self.name, data.get(1).is_some_and(|operand| !operand.starts_with("gdesc")));
        let results = if self.name.matches("LD*.256") { 2 } else { 1 };
        for (position, operand) in data.iter().enumerate() {
            for (number, suffixes) in registers(operand, "R") {
                let first = u8::try_from(number)
                    .map_err(|_| self.malformed(format!("names R{number}, which does not exist")))?;
                let (is_address, suffix) = (operand.contains('['), |name| suffixes.split('.').any(|own| own == name));
                let count = match &widths {
                    _ if suffix("64") || suffix("F32x2") => 2,
                    Some(widths) if is_address && !suffix("U32") && !operand.starts_with("c") => widths.address,
                    _ if self.name.matches("FADD2|FMUL2|FFMA2") && position == 0 => 2,
                    Some(widths) if !is_address => widths.data[position.min(widths.data.len() - 1)],
                    _ => 1,
                };
                let is_result =
                    self.name.matches("LD*") || self.name.opcode.ends_with("MMA") || self.writes.contains(first);
                let is_written = position < results && !is_address && is_result && self.name.opcode != "CALL";
                self.named.push(RegisterRange { first, count, is_written, position, is_cached: suffix("reuse") });
            }
        }
        let of = |is_written| union(self.named.iter().copied().filter(|tuple| tuple.is_written == is_written));
        let (reads, writes) = (of(false), of(true));
        if self.name.opcode == "CALL" {
            (self.reads, self.writes) = (reads, Registers::NONE);
        }
        let is_rule = widths.as_ref().is_some_and(|widths| widths.is_rule);
        if widths.is_none() || (reads, writes) != (self.reads, self.writes) {
            let is_unmarked = |tuple: &&RegisterRange| !(self.reads | self.writes).contains(tuple.first);
            if let Some(tuple) = self.named.iter().find(is_unmarked).filter(|_| !is_rule && results == 1) {
                return Err(self.malformed(format!("names R{}, which has no mark in its live range", tuple.first)));
            }
            self.is_misshapen = is_rule;
            self.runs = [runs(self.reads, false), runs(self.writes, true)].concat();
        }
        // Without widths, neighbouring registers could be one tuple or several operands. Only lone ones are certain.
        if widths.is_none() && !self.name.matches(MARKED) && self.runs.iter().any(|run| run.count > 1) {
            return Err(self.error(ErrorKind::UnknownInstruction, "is unknown, so its operands cannot be classified"));
        }
        Ok(())
    }

    /// Sets `control` and the successors that it jumps to, and returns whether it can also fall through.
    fn find_targets(&mut self, section: &Section, entries: &[Entry]) -> Result<bool> {
        let text = self.row.text;
        let label = text.split_once("`(").and_then(|(_, rest)| rest.split(')').next());
        let find = |label: &str| {
            let at = section.labels.get(label).copied().filter(|&at| at < section.rows.len());
            at.ok_or_else(|| self.malformed(format!("goes to `{label}`, which the section lacks")))
        };
        let is_local = |label: &str| label.starts_with(".L");
        let is_unguarded = self.guard.is_none();
        let (targets, control, falls_through) = match (self.name.opcode, label) {
            ("BRX" | "BRXU" | "JMX" | "JMXU", _) => {
                let list = text.split_once("BRANCH_TARGETS").and_then(|(_, rest)| rest.split('"').next());
                let list = list.ok_or_else(|| self.malformed("does not list its targets"))?;
                let targets = list.split(',').map(|label| find(label.trim())).collect::<Result<BTreeSet<_>>>()?;
                let has_condition = self.operands.iter().any(|operand| is_predicate(operand));
                (targets.into_iter().collect(), Control::Plain, !is_unguarded || has_condition)
            }
            ("BRA" | "JMP", Some(label)) => (
                vec![find(label)?],
                Control::Plain,
                !is_unguarded || self.operands.len() > 1 || self.name.matches("*.DIV|CONV"),
            ),
            ("BRA" | "JMP", None) => return Err(self.malformed("has no label")),
            // ptxas leaves some loops by a call that never returns.
            ("CALL", Some(label)) if is_local(label) => (vec![find(label)?], Control::Plain, !is_unguarded),
            ("CALL", _) => {
                let is_indirect = !self.named.is_empty() && self.name.has("REL");
                let is_callee =
                    |name: &str| if is_indirect { !name.starts_with("$__internal") } else { Some(name) == label };
                let callees: Vec<_> = entries
                    .iter()
                    .filter(|entry| entry.start > 0 && is_callee(entry.name))
                    .map(|entry| entry.start)
                    .collect();
                (Vec::new(), if callees.is_empty() { Control::StandardCall } else { Control::LocalCall(callees) }, true)
            }
            ("RET", _) => (Vec::new(), Control::Return, !is_unguarded || self.operands.len() > 1),
            ("EXIT" | "KILL", _) => (Vec::new(), Control::Plain, !is_unguarded || !self.operands.is_empty()),
            ("WARPSYNC", Some(label)) => (vec![find(label)?], Control::Plain, true),
            (opcode, Some(label))
                if is_local(label) && !matches!(opcode, "BSSY" | "LEPC" | "MOV" | "UMOV" | "ULEPC") =>
            {
                return Err(
                    self.error(ErrorKind::UnknownInstruction, "has a label, but is no branch that the model knows")
                );
            }
            _ => (Vec::new(), Control::Plain, true),
        };
        (self.successors, self.control) = (targets, control);
        Ok(falls_through)
    }
}

/// The instructions of a section.
pub fn decode<'a>(section: &'a Section<'a>, profile: &Profile) -> Result<Vec<MachineInstruction<'a>>> {
    let mut entries: Vec<_> =
        section.functions.iter().filter_map(|&name| Some(Entry { name, start: *section.labels.get(name)? })).collect();
    entries.retain(|entry| entry.start < section.rows.len());
    entries.sort_unstable_by_key(|entry| entry.start);
    let mut code = Vec::new();
    for (next, row) in (1..).zip(&section.rows) {
        let mut instruction = MachineInstruction::new(row)?;
        instruction.find_tuples()?;
        let is_last = next == section.rows.len() || entries.binary_search_by_key(&next, |entry| entry.start).is_ok();
        if instruction.find_targets(section, &entries)? && !is_last {
            instruction.successors.push(next);
        }
        if instruction.control == Control::StandardCall {
            instruction.writes = profile.results.clone().collect();
        }
        code.push(instruction);
    }
    Ok(code)
}

/// The successors of each instruction, the subroutines that it calls included.
pub fn graph(code: &[MachineInstruction]) -> Vec<Vec<usize>> {
    let of = |instruction: &MachineInstruction| match &instruction.control {
        Control::LocalCall(callees) => [&instruction.successors[..], callees].concat(),
        _ => instruction.successors.clone(),
    };
    code.iter().map(of).collect()
}
