//! The register that each web should be in. That is its colour, until a loop's header decides otherwise.

use super::{Input, Lookahead, LoopId, Places, Position};
use crate::colouring::graph::WebId;
use crate::containers::IdVec;
use crate::problem::{ClassId, Registers};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Preference {
    /// The preferred register. A web without one is meant to be in memory.
    pub register: Option<u8>,
    /// Whether the header of an open loop set it. If the web is elsewhere at the back edge, each iteration pays an
    /// edit.
    pub is_loop_carried: bool,
}

/// A loop that the walk is in.
struct OpenLoop {
    id: LoopId,
    /// For each class, the registers that hold webs at the header.
    header_registers: IdVec<ClassId, Registers>,
    /// The preferences that the header replaced, to be put back after the loop.
    shadowed: Vec<(WebId, Preference)>,
}

pub(crate) struct Preferences {
    of_web: IdVec<WebId, Preference>,
    /// The outermost is first.
    open_loops: Vec<OpenLoop>,
    /// Whether a family has groups. If so, a web that is not in its colour is likely to be in a group's way.
    family_has_groups: IdVec<ClassId, bool>,
}

impl Preferences {
    pub(super) fn new(input: Input) -> Self {
        let mut family_has_groups = input.pools.per_class(false);
        let of_web = input.webs.iter().map(|web| {
            family_has_groups[input.pools[web.class].family] |= web.is_group;
            Preference { register: web.colour, is_loop_carried: false }
        });
        Self { of_web: of_web.collect(), open_loops: Vec::new(), family_has_groups }
    }

    #[inline]
    pub fn get(&self, web: WebId) -> Preference {
        self.of_web[web]
    }

    #[inline]
    pub fn register(&self, web: WebId) -> Option<u8> {
        self.of_web[web].register
    }

    /// Whether a web of this family that is not in its preferred register will probably have to be moved there.
    #[inline]
    pub fn is_strong(&self, web: WebId, family: ClassId) -> bool {
        self.of_web[web].is_loop_carried || self.family_has_groups[family]
    }

    /// Whether the header of the innermost open loop expects some web in this register.
    #[inline]
    pub fn is_header_register(&self, class: ClassId, register: u8) -> bool {
        self.open_loops.last().is_some_and(|open| open.header_registers[class].contains(register))
    }

    /// The loops that the walk is in, the innermost first.
    #[inline]
    pub fn open_loops(&self) -> impl Iterator<Item = LoopId> {
        self.open_loops.iter().rev().map(|open| open.id)
    }

    /// Enters a loop. Until it ends, each web that is live into its header prefers the place that it has now.
    pub fn open_loop(&mut self, id: LoopId, live_in: &[WebId], input: &Input, places: &Places) {
        let (header_registers, shadowed) = (input.pools.per_class(Registers::NONE), Vec::with_capacity(live_in.len()));
        let mut open = OpenLoop { id, header_registers, shadowed };
        for &web in live_in {
            let register = places.register(web);
            if let Some(register) = register {
                open.header_registers[input.webs[web].class].insert(register);
            }
            let outer = std::mem::replace(&mut self.of_web[web], Preference { register, is_loop_carried: true });
            open.shadowed.push((web, outer));
        }
        self.open_loops.push(open);
    }

    /// Leaves the loops that end before `position`.
    pub fn close_loops_before(&mut self, position: Position, lookahead: &Lookahead) {
        while let Some(closed) = self.open_loops.pop_if(|open| lookahead.loop_positions(open.id).end <= position) {
            closed.shadowed.into_iter().for_each(|(web, outer)| self.of_web[web] = outer);
        }
    }
}
