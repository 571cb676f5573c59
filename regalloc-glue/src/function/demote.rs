//! Keeps the longest-lived values in memory, in a function whose liveness would else pass the allocators' limit.
//!
//! Such a value is loaded before each block first reads it and stored after each block last writes it, so it is live
//! into no block. Nearly all of them would have been spilled anyway.

use opsmith_core::RegisterClass;
use opsmith_regalloc::{Access, ControlFlow, Problem, Size};

use super::clobbers::propagate;
use crate::error::Error;
use crate::frame::Frame;
use crate::ir::{Body, Description, FetchSource, Item};
use crate::isa::{BodyOf, FrameOps, Isa};
use crate::value_type::Type;

/// A block's accesses to one value, by item.
#[derive(Clone, Copy)]
struct Accesses {
    block: usize,
    /// The first that needs the value from before the block, and whether that has to have been written.
    read: Option<(usize, bool)>,
    last_write: Option<usize>,
}

/// Moves values into memory, those that span the most blocks first, until the spans of the rest add up to at most
/// `budget`. Loops make ranges longer than their spans, so a budget of zero moves all that can be.
pub(super) fn demote<I: Isa>(
    body: &mut BodyOf<I>,
    description: &Description,
    frame: &mut Frame<'_, I>,
    budget: usize,
) -> Result<(), Error> {
    let problem = &description.problem;
    let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
    let accesses = accesses(problem, &flow, body.values.len());
    let mut ranks = vec![0; problem.block_count()];
    flow.order().iter().enumerate().for_each(|(rank, &block)| ranks[block as usize] = rank);
    let span = |value: usize| {
        accesses[value]
            .first()
            .zip(accesses[value].last())
            .map_or(0, |(first, last)| ranks[last.block] - ranks[first.block])
    };
    // Nothing can be stored after a branch that writes.
    let can_move = |&value: &usize| {
        let ends_block = |it: &Accesses| it.last_write.is_some_and(|index| body.items[index].ends_block());
        accesses[value].iter().any(|it| it.read.is_some()) && !accesses[value].iter().any(ends_block)
    };
    let mut values: Vec<_> =
        (0..accesses.len()).filter(can_move).filter_map(|it| Some((it, stored_as(body, it)?))).collect();
    values.sort_by_key(|&(value, _)| span(value));
    let totals = values.iter().scan(0, |total, &(value, _)| {
        *total += span(value) + 1;
        Some(*total)
    });
    let moved = values.split_off(totals.take_while(|&total| total <= budget).count());

    let mut insertions = Vec::new();
    for chunk in moved.chunks(u64::BITS as usize) {
        check_written::<I>(body, problem, &flow, chunk.iter().map(|&(value, _)| (value, &accesses[value][..])))?;
    }
    for (value, ty) in moved {
        let (register, at) = (body.register(value), frame.slots.for_registers(&I::Ops::ROLES, ty.size(), 1)?);
        for Accesses { read, last_write, .. } in &accesses[value] {
            // Joined instructions stay together, and a store goes before a load at the same place.
            let is_unit_start = |&index: &usize| !problem.is_joined(index);
            let before = read.and_then(|(index, _)| (0..=index).rfind(is_unit_start));
            let after = last_write.and_then(|index| (index + 1..body.items.len()).find(is_unit_start));
            insertions.extend(after.map(|index| (index, false, Item::Store { from: register, ty, at })));
            insertions.extend(
                before.map(|index| (index, true, Item::Fetch { to: register, from: FetchSource::Memory(at, ty) })),
            );
        }
    }
    insertions.sort_by_key(|&(index, is_load, _)| (index, is_load));
    let mut insertions = insertions.into_iter().peekable();
    for (index, item) in std::mem::take(&mut body.items).into_iter().enumerate() {
        body.items.extend(std::iter::from_fn(|| insertions.next_if(|it| it.0 == index)).map(|it| it.2));
        body.items.push(item);
    }
    Ok(())
}

/// The type as which all of a value can be stored, if it is a single register of a fixed size.
fn stored_as<N, C>(body: &Body<N, C>, value: usize) -> Option<Type> {
    let shape = body.values[value];
    match (shape.class, shape.size) {
        _ if shape.count > 1 => None,
        (RegisterClass::General, _) => Some(Type::I64),
        (RegisterClass::Mask, _) | (_, Size::Scalable) => None,
        (_, Size::Bytes(..=8)) => Some(Type::F64),
        (_, Size::Bytes(bytes)) => [Type::V128, Type::V256, Type::V512].into_iter().find(|ty| ty.bytes() >= bytes),
    }
}

/// By value, in the order of the blocks.
fn accesses(problem: &Problem, flow: &ControlFlow, values: usize) -> Vec<Vec<Accesses>> {
    let mut all = vec![Vec::<Accesses>::new(); values];
    for block in flow.order().iter().map(|&block| block as usize) {
        for index in problem.instructions(block) {
            // An instruction reads before it writes.
            let (reads, writes) = (
                problem.operands(index).iter().map(|it| (it, false)),
                problem.operands(index).iter().map(|it| (it, true)),
            );
            for (operand, is_write) in reads.chain(writes) {
                let Some(own) = all.get_mut(operand.part.value.0 as usize) else { continue };
                if own.last().is_none_or(|last| last.block != block) {
                    own.push(Accesses { block, read: None, last_write: None });
                }
                let last = own.last_mut().expect("it has just been added");
                if is_write && operand.access.writes() {
                    last.last_write = Some(index);
                } else if !is_write && operand.access.needs_value() && last.last_write.is_none() {
                    last.read.get_or_insert((index, matches!(operand.access, Access::Read | Access::ReadWrite)));
                }
            }
        }
    }
    all
}

/// Refuses a read of one of up to 64 values that some path has not written, which the allocator can no longer see.
fn check_written<'a, I: Isa>(
    body: &BodyOf<I>,
    problem: &Problem,
    flow: &ControlFlow,
    values: impl Iterator<Item = (usize, &'a [Accesses])> + Clone,
) -> Result<(), Error> {
    let each = values.enumerate().flat_map(|(bit, (value, own))| own.iter().map(move |it| (1 << bit, value, it)));
    let mut written = vec![0_u64; problem.block_count()];
    each.clone().filter(|(.., it)| it.last_write.is_some()).for_each(|(bit, _, it)| written[it.block] |= bit);
    let unwritten = propagate(problem, flow, u64::MAX, |block, unwritten| unwritten & !written[block]);
    for (bit, value, it) in each {
        if let Some((index, true)) = it.read.filter(|_| unwritten[it.block] & bit != 0) {
            return Err(body.refuse(index, format_args!("{} is read before it is written", body.register(value))));
        }
    }
    Ok(())
}
