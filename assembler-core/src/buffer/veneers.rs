//! Veneers: jumps that take a branch further than it reaches, where it has no scratch register.
//!
//! They lie in islands right after other branches. Only there is the buffer sure to be between two instructions, at a
//! place where the user cannot rely on the size of the code.
//!
//! The functions are `#[inline]` and are reached through the architecture, so only an assembler with veneers compiles them.

use alloc::format;
use alloc::vec::Vec;

use super::{Buffer, running_totals};
use crate::by_bytes::ByBytes;
use crate::error::{Error, ErrorKind, Located};
use crate::label::Label;
use crate::layout::branch::{Branch, Veneer};
use crate::layout::fragment::{Fragment, FragmentKind};
use crate::layout::position::{PackedPosition, Position};
use crate::operand::Flow;

/// Inserting islands can push other branches out of reach. Each round serves those, and this many are tried.
const ROUNDS: usize = 4;
/// A hop from one veneer to the next aims at three quarters of a jump's reach. The last quarter is a margin for the
/// islands that are inserted in between. A hop is longer only where branches are scarce.
const QUARTERS_PER_HOP: i64 = 3;
/// An island takes at most this fraction of the reach. Islands are a quarter of the reach apart, so a hop passes at
/// most four, and those fit into its margin.
const ISLANDS_PER_REACH: i64 = 16;

/// The veneers after one branch.
struct Island {
    /// The branch's index among the fragments.
    host: usize,
    offset: i64,
    falls_through: bool,
    /// Each with its own label.
    veneers: Vec<(Label, Branch)>,
}

impl Buffer {
    /// After branch relaxation, adds veneers for the branches that are still out of reach.
    #[inline]
    pub(crate) fn reach_far_targets(&mut self, veneer: &'static Veneer) -> Result<(), Located> {
        let reach = *veneer.jump[0].reach.end();
        for round in 0.. {
            let Some(first) = (0..self.fragments.len()).find(|&index| self.falls_short(index)) else { break };
            let (origin, distance) = (self.fragments[first].origin, self.distance_of(first).unwrap_or(0));
            if round == ROUNDS || !self.add_veneers(veneer, round == 0).map_err(|error| (error, origin))? {
                let reason = format!(
                    "a branch has to go {distance} bytes but reaches {reach}, and there is no room for jumps to relay \
                     it, which lie after other branches; {}",
                    veneer.advice
                );
                return Err((ErrorKind::BranchOutOfReach { distance, reason }.into(), origin));
            }
            self.layout.relax(&mut self.fragments, &self.labels).expect("the labels are bound");
        }
        Ok(())
    }

    #[inline]
    fn offset_of(&self, fragments: usize) -> i64 {
        self.layout.offset(Position { bytes: self.fragments[fragments].at, fragments }) as i64
    }

    #[inline]
    fn distance_of(&self, index: usize) -> Option<i64> {
        let branch = self.fragments[index].branch()?;
        let target = self.layout.offset(self.labels[branch.label.0 as usize].get()?);
        Some(target as i64 + i64::from(branch.addend) - self.offset_of(index))
    }

    #[inline]
    fn falls_short(&self, index: usize) -> bool {
        let branch = self.fragments[index].branch().zip(self.distance_of(index));
        branch.is_some_and(|(branch, distance)| !branch.encodings[0].reach.contains(&distance))
    }

    /// Empty islands, no further apart than `spacing` where the branches allow it.
    #[inline]
    fn islands(&self, veneer: &Veneer, spacing: i64) -> Vec<Island> {
        let flow = |index: usize| Some((veneer.flow)(self.fragments.get(index)?.branch()?.payload));
        let hosts = (0..self.fragments.len()).filter_map(|host| {
            let is_in_table =
                flow(host + 1) == Some(Flow::Jump) && self.fragments[host + 1].at == self.fragments[host].end();
            let falls_through = match flow(host)? {
                Flow::Branch => true,
                // No island goes into a run of jumps, which may be a jump table. None follows a call, whose return
                // address a label may stand for.
                Flow::Jump if !is_in_table => false,
                _ => return None,
            };
            Some(Island { host, offset: self.offset_of(host), falls_through, veneers: Vec::new() })
        });
        let (mut hosts, mut islands) = (hosts.peekable(), Vec::<Island>::new());
        while let Some(host) = hosts.next() {
            if islands.last().zip(hosts.peek()).is_none_or(|(last, next)| next.offset - last.offset > spacing) {
                islands.push(host);
            }
        }
        islands
    }

    /// Routes the branches that are out of reach through veneers. `with_margin` also routes those that the new islands
    /// may push out of reach. False if no veneer could be added.
    #[inline]
    fn add_veneers(&mut self, veneer: &'static Veneer, with_margin: bool) -> Result<bool, Error> {
        let (reach, bytes) = (*veneer.jump[0].reach.end(), i64::from(veneer.jump[0].bytes));
        let (hop, capacity) = (reach / 4 * QUARTERS_PER_HOP, (reach / ISLANDS_PER_REACH / bytes) as usize);
        let mut islands = self.islands(veneer, reach / 4);
        // By island and target, so that branches to one place share their veneers.
        let mut known = ByBytes::new();
        for index in 0..self.fragments.len() {
            let Some((&branch, distance)) = self.fragments[index].branch().zip(self.distance_of(index)) else {
                continue;
            };
            let goes_anywhere = branch.encodings.last().is_some_and(|encoding| *encoding.reach.end() > 2 * reach);
            if goes_anywhere || !(self.falls_short(index) || with_margin) {
                continue;
            }
            let (mut here, mut latest) = (self.offset_of(index), None);
            let target = here + distance;
            while (target - here).abs() > hop
                && let Some(next) = next_island(&islands, (here, target), (hop, reach), capacity)
            {
                let key = [next as u32, branch.label.0, branch.addend.cast_unsigned()].map(u32::to_le_bytes);
                let shared = known.get(key.as_flattened()).map(|&index| Label(index as u32, self.stamp));
                let label = shared.unwrap_or_else(|| self.internal_label());
                self.check_label(label)?;
                let from = match latest {
                    Some(island) => Island::last_veneer(&mut islands[island]),
                    None => self.fragments[index].branch_mut().expect("it is the branch"),
                };
                (from.label, from.addend) = (label, 0);
                if shared.is_some() {
                    break;
                }
                known.insert(key.as_flattened().into(), label.0 as usize);
                islands[next]
                    .veneers
                    .push((label, Branch { encodings: veneer.jump, payload: veneer.payload, ..branch }));
                (here, latest) = (islands[next].offset, Some(next));
            }
        }
        islands.retain(|island| !island.veneers.is_empty());
        self.insert_islands(veneer, &islands)?;
        Ok(!islands.is_empty())
    }

    #[inline]
    fn insert_islands(&mut self, veneer: &'static Veneer, islands: &[Island]) -> Result<(), Error> {
        let inserted = running_totals(islands.iter().map(|it| it.veneers.len() + usize::from(it.falls_through)));
        self.move_positions(|at| at.fragments += inserted[islands.partition_point(|it| it.host < at.fragments)]);
        let mut islands = islands.iter().peekable();
        for (index, host) in core::mem::take(&mut self.fragments).into_iter().enumerate() {
            let (at, origin) = (host.end(), host.origin);
            self.fragments.push(host);
            let Some(island) = islands.next_if(|island| island.host == index) else { continue };
            let fragment = |branch| Fragment { at, origin, reserved: 0, kind: FragmentKind::Branch(branch) };
            let end = self.internal_label();
            self.check_label(end)?;
            let over = Branch { encodings: veneer.jump, payload: veneer.payload, label: end, addend: 0 };
            self.fragments.extend(island.falls_through.then(|| fragment(over)));
            for (label, branch) in
                island.veneers.iter().map(|&(label, branch)| (label, Some(branch))).chain([(end, None)])
            {
                self.labels[label.0 as usize] =
                    PackedPosition::new(Position { bytes: at, fragments: self.fragments.len() });
                self.fragments.extend(branch.map(fragment));
            }
        }
        Ok(())
    }
}

impl Island {
    #[inline]
    fn last_veneer(&mut self) -> &mut Branch {
        &mut self.veneers.last_mut().expect("the route has just added one").1
    }
}

/// The next island with room between `here` and `target`: the furthest within a hop, or else the nearest within reach.
#[inline]
fn next_island(
    islands: &[Island],
    (here, target): (i64, i64),
    (hop, reach): (i64, i64),
    capacity: usize,
) -> Option<usize> {
    let (low, high) = if here < target { (here, target.min(here + reach)) } else { (target.max(here - reach), here) };
    let between = islands.partition_point(|it| it.offset <= low)..islands.partition_point(|it| it.offset < high);
    between.filter(|&index| islands[index].veneers.len() < capacity).min_by_key(|&index| {
        let length = (islands[index].offset - here).abs();
        (length > hop, (length - hop).abs())
    })
}
