//! What the registers hold during the walk, and the edits that change that.
//!
//! A live value is in one register, or else it can be loaded: from its slot, or by repeating its constant.

use super::live::LiveSets;
use super::scan::{NOWHERE, Scan};
use super::{MAX_CLASSES, MAX_REGISTERS};
use crate::allocation::{Action, Draft, Edit, Location, Site, SlotMember, Spill, SpillReason};
use crate::containers::{Id, IdVec};
use crate::liveness::ControlFlow;
use crate::problem::{Allocator, ClassId, Function, InstId, Pools, Registers, Size, ValueId};

/// Evicting a value that is stored takes one edit, not two, so its next use counts as this much further away.
const STORED_DISTANCE_FACTOR: u64 = 2;
/// A constant's one edit does not touch memory.
const CONSTANT_DISTANCE_FACTOR: u64 = 4;

/// The numbers of the bits that are set, lowest first.
#[inline]
pub(super) fn numbers(mut bits: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let number = (bits != 0).then(|| bits.trailing_zeros() as u8);
        bits &= bits.wrapping_sub(1);
        number
    })
}

/// The set of one register, and the empty one for [`NOWHERE`].
#[inline]
pub(super) fn bit(register: u8) -> u64 {
    1_u64.unbounded_shl(register.into())
}

/// The registers of one class.
pub(super) struct Bank<'a> {
    order: &'a [u8],
    pub pool: u64,
    /// Those that no call destroys whole.
    pub safe: u64,
    pub free: u64,
    /// Those whose value has its slot up to date on this path.
    pub stored: u64,
    pub used: u64,
    pub occupants: [ValueId; MAX_REGISTERS],
    /// The position at which each occupant was last mentioned.
    pub mentioned: [u32; MAX_REGISTERS],
}

impl Bank<'_> {
    #[inline]
    pub fn occupied(&self) -> u64 {
        self.pool & !self.free
    }

    #[inline]
    pub fn first_of(&self, registers: u64) -> Option<u8> {
        self.order.iter().copied().find(|&register| registers >> register & 1 != 0)
    }
}

/// One part of a parallel move.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub value: ValueId,
    /// [`NOWHERE`] if it has to be loaded.
    pub from: u8,
    pub to: u8,
}

pub(super) struct State<'a> {
    pub function: Function<'a>,
    pub flow: &'a ControlFlow,
    pub scan: &'a mut Scan,
    pub live: &'a mut LiveSets,
    pub banks: [Bank<'a>; MAX_CLASSES],
    pub class_count: usize,
    /// Until [`assign`](super::slots::assign), a slot has the number of its value.
    pub draft: Draft,
    pub transfers: Vec<Transfer>,
    /// Where edits go now.
    pub site: Site,
    pub instruction: InstId,
    pub position: u32,
    /// The position after the current block.
    pub block_end: u32,
    pub loop_depth: u8,
    /// The positions of the innermost loop, or an empty range.
    pub loop_span: std::ops::Range<u32>,
}

impl<'a> State<'a> {
    pub fn new(
        pools: &'a Pools,
        function: Function<'a>,
        flow: &'a ControlFlow,
        scan: &'a mut Scan,
        live: &'a mut LiveSets,
    ) -> Self {
        let banks = std::array::from_fn(|class| {
            let (order, pool) =
                pools.get(ClassId::new(class)).map_or((&[][..], 0), |it| (&it.order[..], it.registers.first_word()));
            let (safe, occupants, mentioned) = (pool & !scan.volatile[class], [ValueId(0); _], [0; _]);
            Bank { order, pool, safe, free: pool, stored: 0, used: 0, occupants, mentioned }
        });
        let mut draft = Draft::new(Allocator::SinglePass, IdVec::filled(function.operand_count(), Location::None));
        draft.edits.reserve(function.instruction_count() / 2);
        Self {
            function,
            flow,
            scan,
            live,
            banks,
            class_count: pools.iter().count(),
            draft,
            transfers: Vec::new(),
            site: Site::Before(InstId::new(0)),
            instruction: InstId::new(0),
            position: 0,
            block_end: 0,
            loop_depth: 0,
            loop_span: 0..0,
        }
    }

    pub fn used_registers(&self) -> Vec<Registers> {
        self.banks[..self.class_count].iter().map(|bank| opsmith_core::RegisterSet(bank.used).into()).collect()
    }

    #[inline]
    pub fn bank(&mut self, value: ValueId) -> &mut Bank<'a> {
        &mut self.banks[usize::from(self.scan.values[value].class) % MAX_CLASSES]
    }

    #[inline]
    pub fn register(&self, value: ValueId) -> u8 {
        self.scan.values[value].register
    }

    /// The register has to be free, and the value in no other.
    #[inline]
    pub fn occupy(&mut self, value: ValueId, register: u8, is_stored: bool) {
        self.scan.values[value].register = register;
        let position = self.position;
        let (bank, index) = (self.bank(value), usize::from(register) % MAX_REGISTERS);
        debug_assert!(bank.free >> index & 1 != 0);
        (bank.occupants[index], bank.mentioned[index]) = (value, position);
        bank.free &= !(1 << index);
        bank.used |= 1 << index;
        bank.stored = bank.stored & !(1 << index) | u64::from(is_stored) << index;
    }

    /// Frees the value's register, if it has one.
    #[inline]
    pub fn release(&mut self, value: ValueId) {
        let register = std::mem::replace(&mut self.scan.values[value].register, NOWHERE);
        self.bank(value).free |= bit(register);
    }

    pub fn edit(&self, value: ValueId, action: Action) -> Edit {
        let value = self.function.value(value);
        Edit { class: value.class, size: value.size, count: 1, action }
    }

    #[inline]
    pub fn add(&mut self, edit: Edit) {
        self.draft.add_edit(self.site, edit);
    }

    pub fn slot(value: ValueId) -> SlotMember {
        SlotMember { slot: value.0, member: 0 }
    }

    /// The edit that stores `from` in the value's slot.
    pub fn spill(&mut self, value: ValueId, from: u8, reason: SpillReason) -> Edit {
        if !std::mem::replace(&mut self.scan.values[value].has_slot, true) {
            self.draft.spills.push(Spill { value, instruction: self.instruction.index(), reason });
        }
        self.edit(value, Action::Spill { from, to: Self::slot(value) })
    }

    /// Makes a value that is in `from` loadable. One store after its def serves all paths, unless that is in a deeper loop.
    pub fn store(&mut self, value: ValueId, from: u8, reason: SpillReason) {
        let info = &mut self.scan.values[value];
        if info.is_always_stored {
            return;
        }
        if let Some(def) = info.last_def.get()
            && info.def_register != NOWHERE
            && info.def_depth <= self.loop_depth
        {
            info.is_always_stored = true;
            let from = info.def_register;
            let edit = self.spill(value, from, reason);
            return self.draft.early_edits.push((def.plus(1), edit));
        }
        let edit = self.spill(value, from, reason);
        self.add(edit);
    }

    /// As [`store`](Self::store), for a value in its register.
    pub fn make_stored(&mut self, value: ValueId, reason: SpillReason) {
        let register = self.register(value);
        if self.bank(value).stored & bit(register) == 0 {
            self.bank(value).stored |= bit(register);
            self.store(value, register, reason);
        }
    }

    /// Puts the contents of a value that can be loaded into `to`.
    pub fn load(&mut self, value: ValueId, to: u8) {
        let info = &self.scan.values[value];
        let action = match info.last_def.get().filter(|_| info.is_constant) {
            Some(def) => Action::Materialise { instruction: def.number(), to },
            None => Action::Reload { from: Self::slot(value), to },
        };
        self.bank(value).used |= bit(to);
        self.add(self.edit(value, action));
    }

    /// Moves a value to a free register.
    pub fn shift(&mut self, value: ValueId, to: u8) {
        let from = self.register(value);
        let is_stored = self.bank(value).stored & bit(from) != 0;
        self.add(self.edit(value, Action::Move { from, to }));
        self.release(value);
        self.occupy(value, to, is_stored);
    }

    /// The best of the free registers among `allowed`.
    #[inline]
    pub fn choose_free(&self, value: ValueId, allowed: u64) -> Option<u8> {
        let info = &self.scan.values[value];
        let bank = &self.banks[usize::from(info.class) % MAX_CLASSES];
        let mut choice = bank.free & allowed;
        if info.crosses_call && choice & bank.safe != 0 {
            choice &= bank.safe;
        }
        let of_partner = || info.partner.get().map_or(NOWHERE, |partner| self.scan.values[partner].preferred);
        match info.preferred {
            own if choice & bit(own) != 0 => Some(own),
            _ if choice & bit(of_partner()) != 0 => Some(of_partner()),
            _ => bank.first_of(choice),
        }
    }

    /// A register among `allowed`, which it frees if it has to.
    #[inline]
    pub fn choose(&mut self, value: ValueId, allowed: u64) -> Option<u8> {
        self.choose_free(value, allowed).or_else(|| self.evict(self.scan.values[value].class.into(), allowed))
    }

    /// Belady's rule: the value whose next use is furthest away goes.
    #[inline(never)]
    fn evict(&mut self, class: usize, allowed: u64) -> Option<u8> {
        let bank = &self.banks[class];
        let register = numbers(bank.pool & allowed).max_by_key(|&register| {
            let info = &self.scan.values[bank.occupants[usize::from(register)]];
            let (mentioned, span) = (bank.mentioned[usize::from(register)], &self.loop_span);
            let comes_round = info.next >= span.end && span.contains(&mentioned);
            let next = if comes_round { span.end + (mentioned - span.start) } else { info.next };
            u64::from(next.saturating_sub(self.position))
                * match () {
                    () if info.is_constant => CONSTANT_DISTANCE_FACTOR,
                    () if info.is_always_stored || bank.stored & bit(register) != 0 => STORED_DISTANCE_FACTOR,
                    () => 1,
                }
        })?;
        let victim = bank.occupants[usize::from(register)];
        self.make_stored(victim, SpillReason::Pressure);
        self.release(victim);
        Some(register)
    }

    /// Makes the [`transfers`](Self::transfers) of one class as if all at once. It changes no record of what the
    /// registers hold. A cycle goes through a register outside `busy`, or else through a slot.
    pub fn parallel_move(&mut self, mut busy: u64) {
        let mut pending = std::mem::take(&mut self.transfers);
        busy = pending.iter().fold(busy, |busy, it| busy | bit(it.from) | bit(it.to));
        pending.retain(|it| it.from != it.to);
        while let Some(&first) = pending.first() {
            let sources = pending.iter().fold(0, |sources, it| sources | bit(it.from));
            let count = pending.len();
            pending.retain(|&Transfer { value, from, to }| {
                match from {
                    _ if sources & bit(to) != 0 => return true,
                    NOWHERE => self.load(value, to),
                    _ => self.add(self.edit(value, Action::Move { from, to })),
                }
                self.bank(value).used |= bit(to);
                false
            });
            if pending.len() == count {
                let Transfer { value, from, .. } = first;
                let bank = self.bank(value);
                let to = bank.first_of(!busy & (bank.used | !bank.safe)).unwrap_or(NOWHERE);
                bank.used |= bit(to);
                match to {
                    NOWHERE => self.store(value, from, SpillReason::Merge),
                    _ => self.add(self.edit(value, Action::Move { from, to })),
                }
                pending.iter_mut().filter(|it| it.from == from).for_each(|it| it.from = to);
            }
        }
        self.transfers = pending;
    }

    pub fn size(&self, value: ValueId) -> Size {
        self.function.value(value).size
    }
}
