//! Checks machine code against the model, and counts its bank conflicts.

use opsmith_regalloc::Registers;

use super::code::{self, Control, MachineInstruction, registers, union};
use super::listing::RegisterKind;
use crate::flow::{self, Event};
use crate::profile::{MAX_REGISTERS, alignment};
use crate::{Error, ErrorKind, Options, Profile};

/// What holds before each instruction, whatever the path.
pub struct Context {
    pub budgets: Vec<u32>,
    /// The warpgroup products that may be unfinished.
    pub in_flight: Vec<Vec<usize>>,
}

pub fn budget(instruction: &MachineInstruction) -> Option<u32> {
    instruction.constant().filter(|_| instruction.name.opcode == "USETMAXREG")
}

pub fn is_wait(instruction: &MachineInstruction) -> bool {
    instruction.name.matches("WARPGROUP.DEPBAR")
}

impl Context {
    pub fn new(code: &[MachineInstruction]) -> Self {
        let graph = code::graph(code);
        let event = |at: usize| {
            let instruction = &code[at];
            let issues = instruction.is_warpgroup_product();
            let commits = issues && instruction.operands.last().is_some_and(|last| last.starts_with("gsb"));
            Event { issues, commits, waits: instruction.constant().filter(|_| is_wait(instruction)) }
        };
        let budgets = flow::budgets(&graph, MAX_REGISTERS, |at| budget(&code[at]));
        Self { budgets, in_flight: flow::in_flight(&graph, event) }
    }
}

/// The registers of a kind that an instruction names or has marks for. A call's marks are left out, as nvdisasm only
/// assumes them.
pub fn touched(instruction: &MachineInstruction, kind: RegisterKind) -> Registers {
    let marked = instruction.row.reads[kind as usize] | instruction.row.writes[kind as usize];
    let operands = instruction.operands.iter().flat_map(|operand| registers(operand, kind.prefix()));
    let named = operands.map(|(number, _)| u8::try_from(number).unwrap_or(u8::MAX)).collect();
    if instruction.name.opcode == "CALL" { named } else { named | marked }
}

pub fn violations(code: &[MachineInstruction], context: &Context, options: &Options) -> Vec<Error> {
    let mut found = Vec::new();
    for (at, instruction) in code.iter().enumerate() {
        let faults = [
            tuples(instruction, &options.profile),
            counts(instruction, context.budgets[at], options),
            uniform_operands(instruction),
            held(instruction, context.in_flight[at].iter().map(|&product| &code[product])),
            convention(code, at, &options.profile),
        ];
        found.extend(faults.into_iter().flatten().map(|fault| instruction.error(ErrorKind::BrokenRule, fault)));
    }
    found
}

/// Like the checks below, it returns how the instruction breaks its rule, if it does.
fn tuples(instruction: &MachineInstruction, profile: &Profile) -> Option<String> {
    for tuple in instruction.named.iter().filter(|tuple| tuple.count > 1) {
        let (first, count, alignment) = (tuple.first, tuple.count, alignment(tuple.count));
        if usize::from(first) % alignment != 0 {
            return Some(format!("has {count} registers from R{first}, which is no multiple of {alignment}"));
        }
        if profile.stack_pointer.is_some_and(|pointer| tuple.registers().contains(pointer)) {
            return Some("has the stack pointer in a tuple".into());
        }
        if instruction.is_warpgroup_product() && tuple.is_written && first < profile.warpgroup_floor {
            return Some(format!("accumulates below R{}", profile.warpgroup_floor));
        }
    }
    instruction.is_misshapen.then(|| "has marks on other registers than its shape and types call for".into())
}

fn counts(instruction: &MachineInstruction, budget: u32, Options { sm, profile, .. }: &Options) -> Option<String> {
    let kinds = [
        (RegisterKind::General, u16::from(profile.end(budget))),
        (RegisterKind::Predicate, profile.predicates.into()),
        (RegisterKind::Uniform, sm.uniform_registers),
        (RegisterKind::UniformPredicate, sm.uniform_predicates),
    ];
    kinds.into_iter().find_map(|(kind, end)| {
        let beyond = touched(instruction, kind).iter().find(|&number| u16::from(number) >= end)?;
        Some(format!("uses {}{beyond}, where there are only {end} such registers", kind.prefix()))
    })
}

fn uniform_operands(instruction: &MachineInstruction) -> Option<String> {
    if instruction.name.matches("UTMA*|UBLK*|UTC*") && !instruction.named.is_empty() {
        return Some("takes uniform registers only".into());
    }
    let is_pair = |&(position, operand): &(usize, &&str)| {
        let is_result = position == 0 && operand.starts_with("UR") && instruction.name.matches("U*|LDCU.64|128|WIDE");
        is_result || operand.starts_with("desc[") || operand.starts_with("gdesc[")
    };
    let pairs = instruction.operands.iter().enumerate().filter(is_pair);
    let (odd, _) =
        pairs.filter_map(|(_, operand)| registers(operand, "UR").next()).find(|(number, _)| number % 2 == 1)?;
    Some(format!("has a pair from UR{odd}, which is odd"))
}

/// No other instruction may write an unfinished product's matrices, or read its accumulator.
fn held<'i>(
    instruction: &MachineInstruction,
    in_flight: impl Iterator<Item = &'i MachineInstruction<'i>>,
) -> Option<String> {
    if instruction.is_warpgroup_product() {
        return None;
    }
    in_flight.into_iter().find_map(|product| {
        let matrices = union(product.named.iter().copied().filter(|tuple| tuple.count > 1));
        let number = (instruction.writes & matrices | instruction.reads & product.writes).iter().next()?;
        Some(format!("touches R{number} while the product on line {} holds it", product.row.line))
    })
}

/// The rest of the block after a call must not read a register that the callee may have destroyed.
fn convention(code: &[MachineInstruction], call: usize, profile: &Profile) -> Option<String> {
    // ptxas knows which registers the driver's own routines leave alone.
    let is_drivers = code[call].row.text.contains("(__cuda_syscall");
    if code[call].control != Control::StandardCall || code[call].guard.is_some() || is_drivers {
        return None;
    }
    let mut lost = profile.volatile() & !code[call].writes;
    let straight = (call + 1..code.len()).take_while(|&at| code[at - 1].successors == [at]);
    for instruction in straight.map(|at| &code[at]).take_while(|instruction| instruction.control == Control::Plain) {
        if let Some(number) = (instruction.reads & lost).iter().next() {
            return Some(format!("destroys R{number}, which line {} reads", instruction.row.line));
        }
        lost &= !instruction.writes;
    }
    None
}

/// Counts of instructions that read more registers of one bank than it delivers at once.
pub struct BankConflicts {
    pub all: u32,
    /// Those that still do if the operands that the previous instruction has cached do not count.
    pub uncached: u32,
}

pub fn bank_conflicts(code: &[MachineInstruction], profile: &Profile) -> BankConflicts {
    let conflicts = |sources: Registers| {
        let in_bank = |bank| sources.iter().filter(|number| number % profile.banks == bank).count();
        u32::from((0..profile.banks).any(|bank| in_bank(bank) > profile.reads_per_bank.into()))
    };
    let (mut all, mut uncached, mut previous) = (0, 0, &[][..]);
    for instruction in code {
        let sources = instruction.named.iter().filter(|tuple| !tuple.is_written);
        // A tuple is spread evenly over the banks, wherever it lies.
        if instruction.runs.is_empty() && sources.clone().all(|tuple| tuple.count == 1) {
            let is_fetched = |source: &&code::RegisterRange| {
                !previous.iter().any(|old: &code::RegisterRange| {
                    old.is_cached && (old.first, old.position) == (source.first, source.position)
                })
            };
            all += conflicts(union(sources.clone().copied()));
            uncached += conflicts(union(sources.filter(is_fetched).copied()));
        }
        previous = &instruction.named;
    }
    BankConflicts { all, uncached }
}
