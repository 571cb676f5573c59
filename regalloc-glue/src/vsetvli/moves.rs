//! Finds the vector moves that may run under an invalid `vtype`, as it can be at a function's entry and after a call. A
//! whole-register move works at any `vl` and any valid `vtype`, but traps under an invalid one.

use opsmith_core::RegisterClass;
use opsmith_regalloc::{Action, ControlFlow, Edit};
use opsmith_riscv::state::VTYPE;

use super::classify::{is_ecall, state_access};
use super::{RiscvItem, RiscvSolution};
use crate::ir::{EditPlace, FetchSource, Item, Solution};
use crate::register::{MoveSize, WORD_BYTES, class_id};

/// Whether it moves a vector of a fixed size between a register and the stack.
pub(super) fn passes_vector(item: &RiscvItem) -> bool {
    match *item {
        Item::Store { ty, .. } | Item::Fetch { from: FetchSource::Memory(_, ty) | FetchSource::Through(_, ty), .. } => {
            ty.is_vector()
        }
        Item::Fetch { from: FetchSource::Caller { size, .. }, .. } => !matches!(size, MoveSize::Bytes(..=WORD_BYTES)),
        _ => false,
    }
}

/// The places, sorted, where a vector is moved while `vtype` may be invalid. No instruction relies on the state there,
/// so any can be set.
pub(super) fn invalid_vtype_moves(solution: &RiscvSolution) -> Vec<EditPlace> {
    let Solution { body, description, allocation, .. } = solution;
    let (problem, vectors) = (&description.problem, class_id(RegisterClass::Vector));
    let is_move = |edit: &Edit| edit.class == vectors && matches!(edit.action, Action::Move { .. });
    let moves_itself = |index: usize| match &body.items[index] {
        Item::Inst { inst, .. } => matches!(inst.form().mnemonic(), "vmv1r.v" | "vmv2r.v" | "vmv4r.v" | "vmv8r.v"),
        Item::Copy { to, from, .. } => {
            [to, from].iter().any(|it| it.machine().is_some_and(|it| it.class == RegisterClass::Vector))
        }
        _ => false,
    };
    if !allocation.edits().any(is_move) && !(0..body.items.len()).any(moves_itself) {
        return Vec::new();
    }

    let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
    let (mut may_enter_invalid, mut places) = (vec![false; problem.block_count()], Vec::new());
    may_enter_invalid[0] = true;
    // Blocks are only ever added, so this ends. The last pass, which adds none, has found the places.
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        places.clear();
        for block in flow.order().iter().map(|&block| block as usize) {
            let mut may_be_invalid = may_enter_invalid[block];
            for index in problem.instructions(block) {
                if may_be_invalid && (allocation.edits_before(index).iter().any(is_move) || moves_itself(index)) {
                    places.push(EditPlace::Before(index));
                    may_be_invalid = false;
                }
                match &body.items[index] {
                    Item::Call(_) => may_be_invalid = true,
                    Item::Inst { inst, .. } if is_ecall(inst) => may_be_invalid = true,
                    Item::Inst { inst, .. } if may_be_invalid => may_be_invalid = !state_access(inst, VTYPE).is_any(),
                    _ => {}
                }
            }
            for (position, &next) in problem.successors(block).iter().enumerate().filter(|_| may_be_invalid) {
                if allocation.edits_on_edge(block, position).iter().any(is_move) {
                    places.push(EditPlace::Edge { block, position });
                } else {
                    has_spread |= !std::mem::replace(&mut may_enter_invalid[next as usize], true);
                }
            }
        }
    }
    // In the order of `EditPlace`. The edges out of one block are in order already.
    opsmith_core::internal::sort_by_number(&mut places, |place| match *place {
        EditPlace::Before(index) => [0, index as u32],
        EditPlace::Edge { block, .. } => [1, block as u32],
    });
    places
}
