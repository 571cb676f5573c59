//! Reads PTX, allocates it, and writes it back.

mod allocate;
mod availability;
mod convention;
mod holdings;
mod instructions;
mod lexer;
mod limits;
mod operands;
mod parser;
mod program;
mod rewrite;
mod scopes;
mod tuples;
mod verify;

use std::collections::BTreeSet;
use std::ops::Range;

use program::{Module, PtxFunction, RegisterId, Statement};
pub use verify::verify;

use crate::error::{ErrorKind, Result};
use crate::sm::split_target;
use crate::{Options, Report, Sm};

/// The last version of PTX whose assembler knows sm_70.
const LAST_FOR_VOLTA: (u32, u32) = (8, 8);

/// Reads a module that is to be allocated.
pub fn read(source: &str, sm: Sm) -> Result<Module> {
    let mut module = parser::parse(source, sm)?;
    for function in &mut module.functions {
        // What an earlier rewrite has inserted is now code like any other.
        function.body.iter_mut().filter_map(Statement::instruction_mut).for_each(|code| code.reason = None);
        discard_repeated_results(function);
        tuples::release_unawaited_loads(function);
    }
    Ok(module)
}

/// Inline assembly may name one scratch register for several unwanted results. All but the last get a
/// register of their own, as the allocator lets no instruction write a register twice.
fn discard_repeated_results(function: &mut PtxFunction) {
    let PtxFunction { body, registers, .. } = function;
    for instruction in body.iter_mut().filter_map(Statement::instruction_mut) {
        let mut written = BTreeSet::new();
        for use_def in instruction.use_defs.iter_mut().rev().filter(|use_def| use_def.access.writes()) {
            if !written.insert(use_def.register) {
                registers.push(registers[use_def.register.0].clone());
                use_def.register = RegisterId(registers.len() - 1);
            }
        }
    }
}

pub fn analyse(source: &str, options: &Options) -> Result<Report> {
    let module = read(source, options.sm)?;
    let (callees, limits) = (limits::callees(&module), limits::limits(&module, options));
    let prefix = unused_prefix(source);

    let mut report = Report::new(options, Vec::new());
    let mut replacements = retarget(source, &module, options.sm, &mut report.notes);
    for (function, &limit) in module.functions.iter().zip(&limits) {
        let (findings, body) = rewrite::rewrite(function.clone(), &options.profile, limit, &prefix)?;
        report.functions.push(findings);
        replacements.push((function.span.clone(), body));
    }

    let own = report.functions.clone();
    for (index, kernel) in module.functions.iter().enumerate().filter(|(_, function)| function.is_kernel) {
        let findings = &mut report.functions[index];
        for callee in callees[index].iter().map(|&callee| &own[callee]) {
            findings.registers = findings.registers.max(callee.registers);
            findings.spills += callee.spills;
            findings.reloads += callee.reloads;
            findings.callees.push(callee.name.clone());
        }
        // `setmaxnreg` only shifts registers between the warpgroups of a block. Occupancy depends on the count at
        // entry.
        if !findings.budgets.is_empty() {
            findings.registers = limits[index].at_entry;
        }
        let reached = callees[index].iter().chain([&index]);
        let shared: BTreeSet<_> = reached.flat_map(|&function| &module.functions[function].shared).collect();
        let bytes = shared.into_iter().map(|&variable| module.shared[variable.0]).fold(0, u64::saturating_add);
        findings.set_launch(options, kernel.block_size, bytes);
    }

    replacements.sort_by_key(|(span, _)| span.start);
    let (mut rewritten, mut done) = (String::new(), 0);
    for (span, text) in &replacements {
        rewritten.extend([&source[done..span.start], text]);
        done = span.end;
    }
    rewritten.push_str(&source[done..]);
    verify(&module, &rewritten, options)
        .map_err(|fault| ErrorKind::WrongRewrite.without_line(format!("the rewrite is wrong on its {fault}")))?;
    report.rewritten = Some(rewritten);
    Ok(report)
}

/// The changes to `.target` and `.version` that let ptxas assemble a module for `sm`. The parser has checked that `sm`
/// has all its instructions.
fn retarget(source: &str, module: &Module, sm: Sm, notes: &mut Vec<String>) -> Vec<(Range<usize>, String)> {
    let (target, version) = (&source[module.target.clone()], &source[module.version.clone()]);
    let mut changes = Vec::new();
    if let Some((number, suffix)) = split_target(target)
        && (number > sm.number || number != sm.number && !suffix.is_empty())
    {
        let own = format!("{sm}{}", if sm.number >= 90 { "a" } else { "" });
        notes.push(format!("the file is for {target}; its rewrite is for {own}"));
        changes.push((module.target.clone(), own));
    }
    let numbers = version.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
    if sm.number == 70 && numbers > Some(LAST_FOR_VOLTA) {
        let (major, minor) = LAST_FOR_VOLTA;
        changes.push((module.version.clone(), format!("{major}.{minor}")));
    }
    changes
}

/// The start of the names that the rewrite makes up. It must differ from those of earlier rewrites.
fn unused_prefix(source: &str) -> String {
    let taken: BTreeSet<_> = source.split("opsmith").skip(1).filter_map(|rest| rest.split('_').next()).collect();
    let number = (0..=taken.len()).find(|number| !taken.contains(number.to_string().as_str())).unwrap_or_default();
    format!("opsmith{number}_")
}
