//! Where each web is at the current point, and what each register holds.

use super::Input;
use crate::colouring::graph::WebId;
use crate::containers::{IdVec, PackedOption};
use crate::problem::{Pool, Unit};

/// Where a web's contents are. If they are nowhere, the web is dead or undefined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub register: Option<u8>,
    /// Whether it can be loaded: its slot is up to date, or it is a constant.
    pub is_stored: bool,
}

impl Place {
    pub const NOWHERE: Self = Self { register: None, is_stored: false };

    /// Whether it would need a load to be in a register.
    pub fn is_only_stored(self) -> bool {
        self.register.is_none() && self.is_stored
    }
}

/// The map from webs to registers and its inverse. Between instructions a web is in at most one register.
pub(crate) struct Places<'a> {
    input: Input<'a>,
    of_web: IdVec<WebId, Place>,
    occupants: IdVec<Unit, PackedOption<WebId>>,
    /// The webs that a fixed result has left in reserved registers. They must leave before the next instruction.
    pub in_reserved_registers: Vec<WebId>,
}

impl<'a> Places<'a> {
    pub(super) fn new(input: Input<'a>) -> Self {
        Self {
            input,
            of_web: IdVec::filled(input.webs.len(), Place::NOWHERE),
            occupants: input.pools.per_unit(PackedOption::NONE),
            in_reserved_registers: Vec::new(),
        }
    }

    #[inline]
    pub fn get(&self, web: WebId) -> Place {
        self.of_web[web]
    }

    #[inline]
    pub fn register(&self, web: WebId) -> Option<u8> {
        self.of_web[web].register
    }

    #[inline]
    pub fn occupant(&self, unit: Unit) -> Option<WebId> {
        self.occupants[unit].get()
    }

    /// The occupant of each unit of a register.
    #[inline]
    pub fn occupants(&self, pool: &Pool, register: u8) -> &[PackedOption<WebId>] {
        &self.occupants[pool.units(register)]
    }

    #[inline]
    pub fn is_free(&self, pool: &Pool, register: u8) -> bool {
        self.occupants(pool, register).iter().all(|occupant| occupant.is_none())
    }

    /// Puts a web that is in no register into a free one.
    #[inline]
    pub fn occupy(&mut self, web: WebId, register: u8) {
        self.occupants[self.input.pool(web).units(register)].fill(PackedOption::some(web));
        self.of_web[web].register = Some(register);
    }

    /// Has a web leave `register` before the next instruction, if that register is reserved.
    #[inline]
    pub fn note_if_reserved(&mut self, web: WebId, register: u8) {
        if !self.input.pool(web).registers.contains(register) {
            self.in_reserved_registers.push(web);
        }
    }

    /// Takes a web out of its register, if it has one.
    #[inline]
    pub fn vacate(&mut self, web: WebId) {
        if let Some(register) = self.of_web[web].register.take() {
            self.occupants[self.input.pool(web).units(register)].fill(PackedOption::NONE);
        }
    }

    #[inline]
    pub fn set_stored(&mut self, web: WebId, is_stored: bool) {
        self.of_web[web].is_stored = is_stored;
    }

    /// Drops a web's contents, from its register and from its slot.
    #[inline]
    pub fn forget(&mut self, web: WebId) {
        self.vacate(web);
        self.set_stored(web, false);
    }

    /// Gives a web that is nowhere the place that it has at the start of a block.
    #[inline]
    pub fn restore(&mut self, web: WebId, place: Place) {
        self.of_web[web] = place;
        if let Some(register) = place.register {
            self.occupy(web, register);
            self.note_if_reserved(web, register);
        }
    }
}
