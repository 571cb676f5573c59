//! The registers that suit a web less than others. They are costs and not edges, because the repair walk can always
//! move a web out of the way.

use super::Web;
use crate::containers::{IdVec, PackedOption, id_types};
use crate::problem::Registers;

id_types! {
    /// An entry of the [`PenaltyTable`].
    pub(crate) struct PenaltyId;
}

/// Three sets of registers, each with the cost, in moves, of colouring the web with one of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Penalties {
    /// The registers that some operand of the web does not allow.
    pub disallowed: Registers,
    pub disallowed_cost: f32,
    /// The registers that a fixed operand of another web needs while this one is live.
    pub contested: Registers,
    pub contested_cost: f32,
    /// The registers that are clobbered while the web is live.
    pub clobbered: Registers,
    pub clobbered_cost: f32,
}

impl Penalties {
    /// The registers that cost anything.
    pub fn registers(&self) -> Registers {
        self.disallowed | self.contested | self.clobbered
    }

    pub fn cost(&self, register: u8) -> f32 {
        let cost = |set: &Registers, cost| if set.contains(register) { cost } else { 0.0 };
        cost(&self.disallowed, self.disallowed_cost)
            + cost(&self.contested, self.contested_cost)
            + cost(&self.clobbered, self.clobbered_cost)
    }

    /// Adds the penalties of a web that is coalesced with this one.
    pub fn merge(&mut self, other: &Self) {
        self.disallowed |= other.disallowed;
        self.disallowed_cost += other.disallowed_cost;
        self.contested |= other.contested;
        self.contested_cost = self.contested_cost.max(other.contested_cost);
        self.clobbered |= other.clobbered;
        self.clobbered_cost += other.clobbered_cost;
    }
}

/// The penalties of the webs that have any. Most have none, and an entry is several times as large as a [`Web`].
#[derive(Default)]
pub(crate) struct PenaltyTable(IdVec<PenaltyId, Penalties>);

impl PenaltyTable {
    #[inline]
    pub fn get(&self, web: &Web) -> Option<&Penalties> {
        web.penalties.get().map(|id| &self.0[id])
    }

    /// The web's entry, which is added if it has none.
    #[inline]
    pub fn entry(&mut self, web: &mut Web) -> &mut Penalties {
        let id = web.penalties.get().unwrap_or_else(|| self.0.push(Penalties::default()));
        web.penalties = PackedOption::some(id);
        &mut self.0[id]
    }

    #[inline]
    pub fn cost(&self, web: &Web, register: u8) -> f32 {
        self.get(web).map_or(0.0, |penalties| penalties.cost(register))
    }

    /// The registers that a web cannot be coloured with. Only a pinned web has any, as it cannot be moved out of the
    /// way.
    #[inline]
    pub fn forbidden(&self, web: &Web) -> Registers {
        self.get(web).filter(|_| web.is_pinned).map_or(Registers::NONE, Penalties::registers)
    }
}
