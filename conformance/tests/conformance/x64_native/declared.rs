//! What an instruction declares, as parts of a `State`, and whether two runs bear it out.

use std::collections::BTreeMap;
use std::ops::Range;

use opsmith_core::{Access, FlagEffects, Flow, MemoryAccess, RegisterClass};
use opsmith_x64::{Inst, Operand, Physical};

use super::state::*;

pub fn operands(inst: &Inst) -> Vec<Operand<Physical>> {
    let mut operands = Vec::new();
    inst.visit(|operand| operands.push(operand));
    operands
}

#[derive(Clone, Default)]
pub struct Declared {
    pub inputs: Vec<Part>,
    /// What the inputs decide.
    results: Vec<Part>,
    /// What may change to any value.
    undefined: Vec<Part>,
    /// The rest of a register beyond the view that is written, which is either kept or cleared.
    beyond_views: Vec<Range<usize>>,
    pub memory: Vec<MemoryAccess>,
    pub flow: Option<Flow>,
    pub uses_mmx: bool,
    pub writes_segment: bool,
}

impl Declared {
    /// All but the bytes of memory, which [`access`](Self::access) adds once they have a place.
    pub fn new(operands: &[Operand<Physical>]) -> Self {
        // In the MMX state, an MMX instruction changes no more than the registers that it names.
        let uses_mmx =
            operands.iter().any(|it| matches!(it, Operand::Register(_, it) if it.class == RegisterClass::Mmx));
        let alias = if uses_mmx { RegisterClass::Float } else { RegisterClass::Mmx };
        let own = operands.iter().filter(|operand| !matches!(operand, Operand::State(class, ..) if *class == alias));
        Self { uses_mmx, ..Self::in_any_state(&own.copied().collect::<Vec<_>>()) }
    }

    /// As [`new`](Self::new), but an MMX instruction finds values on the x87 stack.
    pub fn in_any_state(operands: &[Operand<Physical>]) -> Self {
        let mut declared = Self::default();
        // The widest view that is written, by the register's bytes.
        let mut written = BTreeMap::new();
        let mut register = |declared: &mut Self, class, number: u8, view: Option<u16>, access: Access| {
            let Some(file) = File::of(class) else { return };
            let whole = file.at(number.into());
            let view = match class {
                // The tag goes with the value.
                RegisterClass::Float | RegisterClass::Mmx => file.bytes,
                // After a plain def, an allocator keeps no part of the old value live.
                RegisterClass::General if !access.needs_value() => file.bytes,
                // `fxrstor` is an SSE instruction like any other, and keeps the upper lanes.
                RegisterClass::Vector if !access.needs_value() => view.map_or(16, usize::from),
                _ => view.map_or(file.bytes, usize::from),
            };
            declared.access(whole.start..whole.start + view, access);
            declared.writes_segment |= class == RegisterClass::Segment && access.writes();
            if access.writes() && view >= 4 {
                let widest: &mut usize = written.entry((whole.start, whole.end)).or_default();
                *widest = view.max(*widest);
            }
        };
        for &operand in operands {
            match operand {
                Operand::Register(Physical(first), usage) => {
                    for number in first..first + usage.constraint.group.count {
                        register(&mut declared, usage.class, number, usage.bytes, usage.access);
                    }
                }
                Operand::State(class, numbers, access) => {
                    numbers.iter().for_each(|number| register(&mut declared, class, number, None, access));
                }
                Operand::Flags(FlagEffects { read, written, undefined, conditional, .. }) => {
                    declared.inputs.extend(Part::of_flags(if conditional { read | written } else { read }));
                    declared.results.extend(Part::of_flags(written & !undefined));
                    declared.undefined.extend(Part::of_flags(undefined));
                }
                Operand::Memory(access) => declared.memory.push(access),
                Operand::Flow(flow) => declared.flow = Some(flow),
                other => panic!("{other:?} has no place in the state"),
            }
        }
        declared.beyond_views = written.into_iter().map(|((start, end), view)| start + view..end).collect();
        declared
    }

    pub fn access(&mut self, bytes: Range<usize>, access: Access) {
        self.inputs.extend(access.needs_value().then(|| bytes.clone().into()));
        self.results.extend(access.writes().then(|| bytes.into()));
    }

    /// Names something that has changed and is no declared output.
    pub fn stray_write(&self, before: &State, after: &State) -> Option<String> {
        let mut expected = before.clone();
        expected.take(after, &self.results);
        expected.take(after, &self.undefined);
        for beyond in self.beyond_views.iter().filter(|&beyond| after.0[beyond.clone()].iter().all(|&byte| byte == 0)) {
            expected.0[beyond.clone()].fill(0);
        }
        expected.difference(after)
    }

    /// Names a result in which two runs on the same inputs differ.
    pub fn differing_result(&self, first: &State, second: &State) -> Option<String> {
        let mut mixed = first.clone();
        mixed.take(second, &self.results);
        first.difference(&mixed)
    }
}
