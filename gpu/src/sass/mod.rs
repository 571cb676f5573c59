//! Reads nvdisasm's listing, checks it against the model, and colours it again.

mod code;
mod listing;
mod liveness;
mod recolour;
mod rules;
mod webs;
mod widths;

use std::collections::BTreeSet;

use code::MachineInstruction;
use listing::{RegisterKind, Section};
use opsmith_regalloc::Registers;

use crate::error::Result;
use crate::{Function, Machine, Options, Profile, Report};

/// The command whose output this module reads.
pub const COMMAND: &str = "nvdisasm -c -plr -lrm narrow";

/// Tells a listing from PTX by its first directive, which in PTX is `.version`.
pub fn is_listing(source: &str) -> bool {
    let mut words = source.lines().filter_map(|line| line.split_whitespace().next());
    let first = words.find(|word| word.starts_with('.'));
    first.is_some_and(|word| matches!(word, ".target" | ".headerflags" | ".elftype"))
        && !words.any(|word| word == ".address_size")
}

pub fn analyse(source: &str, options: &Options) -> Result<Report> {
    let sections = listing::read(source, options.sm)?;
    let mut report = Report::new(options, Vec::new());
    for section in &sections {
        let code = code::decode(section, &options.profile)?;
        let function = function(section, &code, options)?;
        if !function.budgets.is_empty() {
            let name = section.name;
            report.notes.push(format!(
                "`{name}` is launched with fewer registers than its greatest budget; the listing lacks that count"
            ));
        }
        report.functions.push(function);
    }
    if options.max_registers.is_some() {
        report.notes.push("the register limit is for PTX; SASS is coloured without one".into());
    }
    Ok(report)
}

/// How many registers the instructions with this opcode spill or reload. nvdisasm marks those instructions.
fn spill_traffic(code: &[MachineInstruction], opcode: &str) -> u32 {
    let spills = code.iter().filter(|code| code.name.opcode == opcode && code.row.text.contains("SpillRefill"));
    spills.filter_map(|code| widths::widths(&code.name, false)).map(|widths| widths.data[0] as u32).sum()
}

fn function(section: &Section, code: &[MachineInstruction], options: &Options) -> Result<Function> {
    let (profile, context) = (&options.profile, rules::Context::new(code));
    let used = |kind| code.iter().fold(Registers::NONE, |all, instruction| all | rules::touched(instruction, kind));
    let violations = rules::violations(code, &context, options);
    let ranges = recolour::Ranges::new(code, &context, profile);
    let lowered = ranges.lower();
    let peak = ranges.peak(&lowered)?;
    // A device function has to keep what its callers have in registers, and the listing does not show that.
    let recoloured =
        if section.is_kernel && violations.is_empty() { ranges.recolour(&lowered, peak.registers)? } else { None };
    let rules::BankConflicts { all: bank_conflicts, uncached: uncached_bank_conflicts } =
        rules::bank_conflicts(code, profile);
    let uniform_registers = used(RegisterKind::Uniform).iter().last().map_or(0, |highest| u32::from(highest) + 1);
    let mut function = Function {
        name: section.name.replace(char::is_control, "?"),
        registers: section.registers.unwrap_or_else(|| Profile::OBSERVED.count(used(RegisterKind::General))),
        predicates: used(RegisterKind::Predicate).len() as u32,
        spills: spill_traffic(code, "STL"),
        reloads: spill_traffic(code, "LDL"),
        peak,
        budgets: code.iter().filter_map(rules::budget).collect::<BTreeSet<_>>().into_iter().collect(),
        machine: Some(Machine { uniform_registers, bank_conflicts, uncached_bank_conflicts, recoloured, violations }),
        ..Function::default()
    };
    if section.is_kernel {
        function.set_launch(options, None, 0);
    }
    Ok(function)
}
