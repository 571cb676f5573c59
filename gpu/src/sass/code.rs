//! Turns the rows of a section into instructions: their tuples, and where control goes.

use std::collections::BTreeSet;

use opsmith_regalloc::Registers;

use super::listing::{Kind, Row, Section};
use super::widths::{self, MARKED};
use crate::Profile;
use crate::error::{Error, Result};
use crate::pattern::Name;
use crate::profile::alignment;

pub struct Instruction<'a> {
    pub row: &'a Row<'a>,
    /// With its modifiers.
    pub mnemonic: &'a str,
    pub name: Name<'a>,
    pub guard: Option<Guard>,
    pub operands: Vec<&'a str>,
    /// General registers. They differ from the row's marks at a call, where nvdisasm assumes the standard convention.
    pub reads: Registers,
    pub writes: Registers,
    /// The general registers that the text names.
    pub named: Vec<Tuple>,
    /// Where the model's widths do not explain the marks: the runs of marked registers, which may hold tuples.
    pub runs: Vec<Tuple>,
    /// Whether the marks contradict widths that are a rule of the model.
    pub is_misshapen: bool,
    /// The instructions that can run next. After a call, that is the one behind it.
    pub successors: Vec<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Guard {
    pub is_uniform: bool,
    pub number: u8,
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub struct Tuple {
    pub first: u8,
    pub count: usize,
    pub is_written: bool,
    /// The position of its operand among those that are no predicates.
    pub position: usize,
    pub is_cached: bool,
}

impl Tuple {
    pub fn registers(self) -> Registers {
        (self.first..=u8::MAX).take(self.count).collect()
    }
}

#[derive(PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Calls one of the subroutines that start at these instructions. They follow no convention.
    LocalCall(Vec<usize>),
    StandardCall,
    Return,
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
fn runs(set: Registers, is_written: bool) -> Vec<Tuple> {
    let mut runs: Vec<Tuple> = Vec::new();
    for number in set.iter() {
        match runs.last_mut() {
            Some(run)
                if usize::from(run.first) + run.count == usize::from(number)
                    && usize::from(run.first) % alignment(run.count + 1) == 0 =>
            {
                run.count += 1;
            }
            _ => runs.push(Tuple { first: number, count: 1, is_written, position: 0, is_cached: false }),
        }
    }
    runs
}

pub fn union(tuples: impl IntoIterator<Item = Tuple>) -> Registers {
    tuples.into_iter().fold(Registers::NONE, |all, tuple| all | tuple.registers())
}

impl<'a> Instruction<'a> {
    fn new(row: &'a Row<'a>) -> Result<Self> {
        let word = |text: &'a str| {
            text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
        };
        let (guard, text) = row.text.strip_prefix('@').map_or(("", row.text), word);
        let (mnemonic, operands) = word(text);
        if !mnemonic.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err(Error::at(row.line, "expected an instruction"));
        }
        let predicate = guard.trim_start_matches('!');
        let number = predicate.trim_start_matches(['U', 'P']).parse().unwrap_or(7);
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
            reads: row.reads[Kind::General as usize],
            writes: row.writes[Kind::General as usize],
            named: Vec::new(),
            runs: Vec::new(),
            is_misshapen: false,
            successors: Vec::new(),
            role: Role::Plain,
        })
    }

    pub fn fault(&self, fault: impl std::fmt::Display) -> Error {
        Error::at(self.row.line, format!("`{}` {fault}", self.mnemonic))
    }

    pub fn is_warpgroup_product(&self) -> bool {
        self.name.opcode.ends_with("GMMA")
    }

    /// Its last operand, if that is a number.
    pub fn constant(&self) -> Option<u32> {
        u32::from_str_radix(self.operands.last()?.strip_prefix("0x")?, 16).ok()
    }

    /// Finds its tuples.
    fn measure(&mut self) -> Result<()> {
        let data: Vec<_> = self.operands.iter().filter(|operand| !is_predicate(operand)).collect();
        let widths = widths::widths(&self.name, data.get(1).is_some_and(|operand| !operand.starts_with("gdesc")));
        let results = if self.name.matches("LD*.256") { 2 } else { 1 };
        for (position, operand) in data.iter().enumerate() {
            for (number, suffixes) in registers(operand, "R") {
                let first =
                    u8::try_from(number).map_err(|_| self.fault(format!("names R{number}, which does not exist")))?;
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
                self.named.push(Tuple { first, count, is_written, position, is_cached: suffix("reuse") });
            }
        }
        let of = |is_written| union(self.named.iter().copied().filter(|tuple| tuple.is_written == is_written));
        let (reads, writes) = (of(false), of(true));
        if self.name.opcode == "CALL" {
            (self.reads, self.writes) = (reads, Registers::NONE);
        }
        let is_rule = widths.as_ref().is_some_and(|widths| widths.is_rule);
        if widths.is_none() || (reads, writes) != (self.reads, self.writes) {
            let is_unmarked = |tuple: &&Tuple| !(self.reads | self.writes).contains(tuple.first);
            if let Some(tuple) = self.named.iter().find(is_unmarked).filter(|_| !is_rule && results == 1) {
                return Err(self.fault(format!("names R{}, which has no mark in its live range", tuple.first)));
            }
            self.is_misshapen = is_rule;
            self.runs = [runs(self.reads, false), runs(self.writes, true)].concat();
        }
        // Neighbouring registers can be one tuple or several operands. Any others classify themselves.
        if widths.is_none() && !self.name.matches(MARKED) && self.runs.iter().any(|run| run.count > 1) {
            return Err(self.fault("is unknown, so its operands cannot be classified"));
        }
        Ok(())
    }

    /// Finds its role and the places that it can jump to, and says whether the next instruction can follow.
    fn route(&mut self, section: &Section, entries: &[(&str, usize)]) -> Result<bool> {
        let text = self.row.text;
        let label = text.split_once("`(").and_then(|(_, rest)| rest.split(')').next());
        let find = |label: &str| {
            let place = section.labels.get(label).copied().filter(|&place| place < section.rows.len());
            place.ok_or_else(|| self.fault(format!("goes to `{label}`, which the section lacks")))
        };
        let is_local = |label: &str| label.starts_with(".L");
        let is_certain = self.guard.is_none();
        let (targets, role, goes_on) = match (self.name.opcode, label) {
            ("BRX" | "BRXU" | "JMX" | "JMXU", _) => {
                let list = text.split_once("BRANCH_TARGETS").and_then(|(_, rest)| rest.split('"').next());
                let list = list.ok_or_else(|| self.fault("does not list its targets"))?;
                let targets = list.split(',').map(|label| find(label.trim())).collect::<Result<BTreeSet<_>>>()?;
                let has_condition = self.operands.iter().any(|operand| is_predicate(operand));
                (targets.into_iter().collect(), Role::Plain, !is_certain || has_condition)
            }
            ("BRA" | "JMP", Some(label)) => (
                vec![find(label)?],
                Role::Plain,
                !is_certain || self.operands.len() > 1 || self.name.matches("*.DIV|CONV"),
            ),
            ("BRA" | "JMP", None) => return Err(self.fault("has no label")),
            // ptxas leaves some loops by a call that never returns.
            ("CALL", Some(label)) if is_local(label) => (vec![find(label)?], Role::Plain, !is_certain),
            ("CALL", _) => {
                let is_indirect = !self.named.is_empty() && self.name.has("REL");
                let is_callee =
                    |name: &str| if is_indirect { !name.starts_with("$__internal") } else { Some(name) == label };
                let callees: Vec<_> =
                    entries.iter().filter(|entry| entry.1 > 0 && is_callee(entry.0)).map(|entry| entry.1).collect();
                (Vec::new(), if callees.is_empty() { Role::StandardCall } else { Role::LocalCall(callees) }, true)
            }
            ("RET", _) => (Vec::new(), Role::Return, !is_certain || self.operands.len() > 1),
            ("EXIT" | "KILL", _) => (Vec::new(), Role::Plain, !is_certain || !self.operands.is_empty()),
            ("WARPSYNC", Some(label)) => (vec![find(label)?], Role::Plain, true),
            (opcode, Some(label))
                if is_local(label) && !matches!(opcode, "BSSY" | "LEPC" | "MOV" | "UMOV" | "ULEPC") =>
            {
                return Err(self.fault("has a label, but is no branch that the model knows"));
            }
            _ => (Vec::new(), Role::Plain, true),
        };
        (self.successors, self.role) = (targets, role);
        Ok(goes_on)
    }
}

/// The instructions of a section.
pub fn decode<'a>(section: &'a Section<'a>, profile: &Profile) -> Result<Vec<Instruction<'a>>> {
    let mut entries: Vec<_> =
        section.functions.iter().filter_map(|&name| Some((name, *section.labels.get(name)?))).collect();
    entries.retain(|entry| entry.1 < section.rows.len());
    entries.sort_unstable_by_key(|entry| entry.1);
    let mut code = Vec::new();
    for (next, row) in (1..).zip(&section.rows) {
        let mut instruction = Instruction::new(row)?;
        instruction.measure()?;
        let is_last = next == section.rows.len() || entries.binary_search_by_key(&next, |entry| entry.1).is_ok();
        if instruction.route(section, &entries)? && !is_last {
            instruction.successors.push(next);
        }
        if instruction.role == Role::StandardCall {
            instruction.writes = profile.results.clone().collect();
        }
        code.push(instruction);
    }
    Ok(code)
}

/// The successors of each instruction, the subroutines that it calls included.
pub fn graph(code: &[Instruction]) -> Vec<Vec<usize>> {
    let of = |instruction: &Instruction| match &instruction.role {
        Role::LocalCall(callees) => [&instruction.successors[..], callees].concat(),
        _ => instruction.successors.clone(),
    };
    code.iter().map(of).collect()
}
