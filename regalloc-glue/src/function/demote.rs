//! Demotes the longest-lived values to memory, in a function whose live-ins would exceed the allocators' limit.
//!
//! A demoted value is loaded before its first use in each block and stored after its last def, so it is live into no
//! block. Nearly all of these values would have been spilled anyway.

use opsmith_core::RegisterClass;
use opsmith_core::internal::sort_by_number;
use opsmith_regalloc::{Access, ControlFlow, Problem, Size, ValueId};

use super::clobbers::propagate;
use crate::error::{BuilderError, Error};
use crate::frame::Frame;
use crate::ir::{Body, Description, FetchSource, Item};
use crate::isa::{BodyOf, FrameOps, Isa, ItemOf};
use crate::register::WORD_BYTES;
use crate::value_type::Type;

/// A block's accesses to one value, by item.
#[derive(Clone, Copy)]
struct Accesses {
    block: usize,
    read: Option<ExposedUse>,
    last_write: Option<usize>,
}

/// A block's first use of a value that comes before any def in that block.
#[derive(Clone, Copy)]
struct ExposedUse {
    item: usize,
    /// False for a partial or conditional write, which keeps the old value but accepts an undefined one.
    must_be_defined: bool,
}

/// A load or store to insert before an item.
struct Transfer<I: Isa> {
    before: usize,
    is_load: bool,
    item: ItemOf<I>,
}

/// Demotes values, those that span the most blocks first, until the spans of the rest add up to at most `budget`. A
/// span ignores loops, which make live ranges longer. A budget of zero demotes every value that can be.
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
    let of = |value: ValueId| &accesses[value.0 as usize][..];
    let span = |value| {
        of(value).first().zip(of(value).last()).map_or(0, |(first, last)| ranks[last.block] - ranks[first.block])
    };
    // A value that a branch writes cannot be demoted, since no store can follow the branch.
    let can_move = |&value: &ValueId| {
        let ends_block = |it: &Accesses| it.last_write.is_some_and(|index| body.items[index].ends_block());
        of(value).iter().any(|it| it.read.is_some()) && !of(value).iter().any(ends_block)
    };
    let mut values: Vec<_> =
        body.values.ids().filter(can_move).filter_map(|it| Some((it, stored_as(body, it)?))).collect();
    sort_by_number(&mut values, |&(value, _)| span(value));
    let totals = values.iter().scan(0, |total, &(value, _)| {
        *total += span(value) + 1;
        Some(*total)
    });
    let moved = values.split_off(totals.take_while(|&total| total <= budget).count());

    let mut insertions = Vec::new();
    for chunk in moved.chunks(u64::BITS as usize) {
        check_written::<I>(body, problem, &flow, chunk.iter().map(|&(value, _)| (value, of(value))))?;
    }
    for (value, ty) in moved {
        let (register, at) = (body.register(value), frame.slots.for_registers(&I::Ops::ROLES, ty.size(), 1)?);
        for Accesses { read, last_write, .. } in of(value) {
            // Joined instructions stay together, and a store goes before a load at the same place.
            let is_unit_start = |&index: &usize| !problem.is_joined(index);
            let before = read.and_then(|read| (0..=read.item).rfind(is_unit_start));
            let after = last_write.and_then(|index| (index + 1..body.items.len()).find(is_unit_start));
            let (store, load) = (
                Item::Store { from: register, ty, at },
                Item::Fetch { to: register, from: FetchSource::Memory(at, ty) },
            );
            insertions.extend(after.map(|before| Transfer::<I> { before, is_load: false, item: store }));
            insertions.extend(before.map(|before| Transfer { before, is_load: true, item: load }));
        }
    }
    sort_by_number(&mut insertions, |it| [it.before as u32, it.is_load.into()]);
    let mut insertions = insertions.into_iter().peekable();
    let sites = std::mem::take(&mut body.sites);
    for (index, item) in std::mem::take(&mut body.items).into_iter().enumerate() {
        body.items.extend(std::iter::from_fn(|| insertions.next_if(|it| it.before == index)).map(|it| it.item));
        body.items.push(item);
        if let Some(site) = sites.get(index) {
            body.sites.resize(body.items.len(), site);
        }
    }
    Ok(())
}

/// The type as which all of a value can be stored, if it is a single register of a fixed size.
fn stored_as<N, C>(body: &Body<N, C>, value: ValueId) -> Option<Type> {
    let info = body.values[value];
    match (info.class, info.size) {
        _ if info.count > 1 => None,
        (RegisterClass::General, _) => Some(Type::I64),
        (RegisterClass::Mask, _) | (_, Size::Scalable) => None,
        (_, Size::Bytes(..=WORD_BYTES)) => Some(Type::F64),
        (_, Size::Bytes(bytes)) => [Type::V128, Type::V256, Type::V512].into_iter().find(|ty| ty.bytes() >= bytes),
    }
}

/// By value, its accesses in each block that has any, in reverse postorder.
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
                    let must_be_defined = matches!(operand.access, Access::Read | Access::ReadWrite);
                    last.read.get_or_insert(ExposedUse { item: index, must_be_defined });
                }
            }
        }
    }
    all
}

/// Refuses a use that some path reaches without a def. The allocator cannot check that for a demoted value. Each of the
/// `values` takes one bit of the dataflow facts, so there are at most 64.
fn check_written<'a, I: Isa>(
    body: &BodyOf<I>,
    problem: &Problem,
    flow: &ControlFlow,
    values: impl Iterator<Item = (ValueId, &'a [Accesses])> + Clone,
) -> Result<(), Error> {
    let each = values.enumerate().flat_map(|(bit, (value, own))| own.iter().map(move |it| (1 << bit, value, it)));
    let mut written = vec![0_u64; problem.block_count()];
    each.clone().filter(|(.., it)| it.last_write.is_some()).for_each(|(bit, _, it)| written[it.block] |= bit);
    let unwritten = propagate(problem, flow, u64::MAX, |block, unwritten| unwritten & !written[block]);
    for (bit, value, it) in each {
        if let Some(ExposedUse { item: index, must_be_defined: true }) =
            it.read.filter(|_| unwritten[it.block] & bit != 0)
        {
            return Err(body.refuse(index, BuilderError::Undefined(body.register(value))));
        }
    }
    Ok(())
}
