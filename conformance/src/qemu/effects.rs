//! Checks declared effects by running an instruction twice.
//!
//! The function under test loads the machine's state from its data, runs one instruction and stores the state back.
//! The caller decides where each register and memory cell lies in the data.

use std::ops::Range;

use opsmith_core::Access;

use super::{Call, Ending, Qemu};

/// An instruction, a state to run it on, and what it claims to read and write of that state.
#[derive(Clone, Debug)]
pub struct Trial {
    entry: usize,
    state: Vec<u8>,
    other: Vec<u8>,
    /// A mask over the state.
    inputs: Vec<u8>,
    /// A mask over the state.
    outputs: Vec<u8>,
}

/// What a [`Trial`] showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Only declared outputs changed, and only declared inputs mattered.
    Holds,
    /// Neither run returned, and both ended like this.
    DidNotRun(Ending),
    /// The byte at this offset changed, and is no declared output.
    UndeclaredWrite(usize),
    /// The output at this offset depends on something that is no declared input.
    UndeclaredRead(usize),
    /// Something that is no declared input decides how the instruction ends.
    EndingsDiffer(Ending, Ending),
}

impl Trial {
    /// Runs the function at `entry` on `state`, and again with all but its inputs taken from `other`. Both must be
    /// states that the function stores back unchanged where the instruction does nothing.
    pub fn new(entry: usize, state: Vec<u8>, other: Vec<u8>) -> Self {
        assert_eq!(state.len(), other.len());
        Self { entry, inputs: vec![0; state.len()], outputs: vec![0; state.len()], state, other }
    }

    /// Declares an access to whole bytes.
    pub fn declare(&mut self, bytes: Range<usize>, access: Access) {
        bytes.for_each(|offset| self.declare_bits(offset, 0xFF, access));
    }

    /// Declares an access to some `bits` of one byte, such as a flag.
    pub fn declare_bits(&mut self, offset: usize, bits: u8, access: Access) {
        self.inputs[offset] |= if access.needs_value() { bits } else { 0 };
        self.outputs[offset] |= if access.writes() { bits } else { 0 };
    }

    fn calls(&self) -> [Call; 2] {
        let mixed = self.state.iter().zip(&self.other).zip(&self.inputs);
        let mixed = mixed.map(|((state, other), input)| state & input | other & !input).collect();
        [self.state.clone(), mixed].map(|data| Call { entry: self.entry, data })
    }

    /// The first byte in which `a` and `b` differ, among the outputs or among the rest.
    fn difference(&self, a: &[u8], b: &[u8], among_outputs: bool) -> Option<usize> {
        let flip = if among_outputs { 0 } else { 0xFF };
        a.iter().zip(b).zip(&self.outputs).position(|((a, b), output)| (a ^ b) & (output ^ flip) != 0)
    }
}

impl Qemu {
    /// Runs all trials in one process, and gives a verdict for each.
    pub fn check_effects(&self, code: &[u8], trials: &[Trial]) -> Vec<Verdict> {
        let calls: Vec<_> = trials.iter().flat_map(Trial::calls).collect();
        let outcomes = self.run_each(code, &calls);
        let verdict = |(index, trial): (usize, &Trial)| {
            let [first, second] = [&outcomes[2 * index], &outcomes[2 * index + 1]];
            let stray = |run: usize| trial.difference(&calls[run].data, &outcomes[run].data, false);
            if first.ending != second.ending {
                Verdict::EndingsDiffer(first.ending, second.ending)
            } else if first.ending != Ending::Returned {
                Verdict::DidNotRun(first.ending)
            } else if let Some(offset) = stray(2 * index).or_else(|| stray(2 * index + 1)) {
                Verdict::UndeclaredWrite(offset)
            } else {
                trial.difference(&first.data, &second.data, true).map_or(Verdict::Holds, Verdict::UndeclaredRead)
            }
        };
        trials.iter().enumerate().map(verdict).collect()
    }
}
