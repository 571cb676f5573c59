//! Merges the ends of copies and ties.

use std::collections::HashSet;

use super::graph::Graph;
use crate::lists::find;

/// Pairs of variables with many neighbours that are known to interfere.
type Refusals = HashSet<(u32, u32)>;

impl Graph<'_> {
    /// Merges where Briggs's or George's test says that this cannot make the graph harder to colour.
    pub fn coalesce(&mut self, factor: f32) {
        if factor <= 0.0 {
            return;
        }
        // The weights are positive, so their bits are in the same order.
        self.affinities.sort_by_key(|affinity| std::cmp::Reverse(affinity.weight.to_bits()));
        let mut refusals = Refusals::new();
        for index in 0..self.affinities.len() {
            let Some((from, into, count)) = self.line_up(index) else { continue };
            let pairs = (0..count).map(|member| (from + member, into + member));
            if !pairs.clone().any(|(from, into)| self.interferes(from, into, &mut refusals))
                && pairs.clone().all(|(from, into)| self.is_harmless(from, into, factor))
            {
                pairs.for_each(|(from, into)| self.merge(from, into));
            }
        }
    }

    /// After colouring, merges the ends that have the same colour, and those that have none, which then share a slot.
    pub fn merge_settled(&mut self) {
        let mut refusals = Refusals::new();
        for index in 0..self.affinities.len() {
            let Some((from, into)) = self.ends(index) else { continue };
            let (source, target) = (self.variables[from as usize], self.variables[into as usize]);
            if source.colour == target.colour
                && (source.colour.is_some() || !self.interferes(from, into, &mut refusals))
            {
                self.merge(from, into);
            }
        }
    }

    #[inline]
    fn list_length(&self, variable: u32) -> usize {
        self.edges[variable as usize].len() + self.gained[variable as usize].len()
    }

    /// Whether a variable has so many neighbours that to look at all for each copy would take quadratic time.
    fn is_huge(&self, variable: u32) -> bool {
        self.list_length(variable) > 4 * self.machine[self.variables[variable as usize].class].order.len() + 32
    }

    /// The ends of an affinity if they might be merged, the smaller first.
    fn ends(&mut self, affinity: usize) -> Option<(u32, u32)> {
        let [a, b] = self.affinities[affinity].ends.map(|end| find(&mut self.parents, end));
        let is_free = |end: u32| {
            !self.crowded[self.leader(end) as usize] && (self.merges_pinned || !self.variables[end as usize].is_pinned)
        };
        let bulk = |end: u32| {
            let variable = &self.variables[end as usize];
            (variable.count, variable.is_group, self.list_length(end))
        };
        (a != b && is_free(a) && is_free(b)).then(|| if bulk(a) <= bulk(b) { (a, b) } else { (b, a) })
    }

    /// The first variables and the length of two runs to merge. A group must fit into the other as a whole.
    fn line_up(&mut self, affinity: usize) -> Option<(u32, u32, u32)> {
        let (from, into) = self.ends(affinity)?;
        let (small, large) = (self.variables[from as usize], self.variables[into as usize]);
        if !small.is_group {
            return Some((from, into, 1));
        }
        let offset = large.member.checked_sub(small.member)?;
        let (inner, outer) = (self.problem.value(small.value), self.problem.value(large.value));
        let fits = offset <= large.count - small.count
            && self.leader(from) != self.leader(into)
            && inner.stride == outer.stride
            && inner.alignment <= outer.alignment
            && (inner.wraps || !outer.wraps)
            && (u32::from(offset) * u32::from(outer.stride)).is_multiple_of(inner.alignment.into());
        fits.then(|| (from - u32::from(small.member), into - u32::from(small.member), small.count.into()))
    }

    fn interferes(&mut self, a: u32, b: u32, refusals: &mut Refusals) -> bool {
        let (short, long) = if self.list_length(a) <= self.list_length(b) { (a, b) } else { (b, a) };
        let is_costly = self.is_huge(short);
        if is_costly && refusals.contains(&(a.min(b), a.max(b))) {
            return true;
        }
        let mut neighbours = self.edges[short as usize].iter().chain(&self.gained[short as usize]);
        let interferes = neighbours.any(|&neighbour| find(&mut self.parents, neighbour) == long);
        if is_costly && interferes {
            refusals.insert((a.min(b), a.max(b)));
        }
        interferes
    }

    /// Gives a fresh mark to the neighbours of a variable, and counts those with at least `hard` neighbours.
    fn mark_neighbours(&mut self, variable: u32, hard: u32) -> u32 {
        self.mark += 2;
        let mut count = 0;
        for &neighbour in self.edges[variable as usize].iter().chain(&self.gained[variable as usize]) {
            let neighbour = find(&mut self.parents, neighbour) as usize;
            let is_new = std::mem::replace(&mut self.marks[neighbour], self.mark) != self.mark;
            count += u32::from(is_new && self.degrees[neighbour] >= hard);
        }
        count
    }

    fn is_harmless(&mut self, from: u32, into: u32, factor: f32) -> bool {
        let (source, target) = (self.variables[from as usize], self.variables[into as usize]);
        let pool = &self.machine[source.class];
        if source.limits != 0 && target.limits != 0 {
            let excluded = self.limits[source.limits as usize].excluded | self.limits[target.limits as usize].excluded;
            if (pool.registers & !excluded).is_empty() {
                return false;
            }
        }
        let registers = pool.order.len() as u32;
        let is_few = |count: u32| (count as f32) < factor * registers as f32;
        if is_few(self.degrees[from as usize] + self.degrees[into as usize]) {
            return true;
        }
        // A huge variable is hard in any case, so only what the other would add to it counts.
        if self.is_huge(from) || self.is_huge(into) {
            return target.is_group || !self.is_huge(from) && is_few(self.mark_neighbours(from, registers));
        }
        let hard_of_target = self.mark_neighbours(into, registers);
        let (mut added, mut shared, mut relieved) = (0, 0, 0);
        for &neighbour in self.edges[from as usize].iter().chain(&self.gained[from as usize]) {
            let neighbour = find(&mut self.parents, neighbour) as usize;
            let (mark, degree) =
                (std::mem::replace(&mut self.marks[neighbour], self.mark + 1), self.degrees[neighbour]);
            if mark == self.mark {
                shared += u32::from(degree >= registers);
                relieved += u32::from(degree == registers);
            } else if mark != self.mark + 1 {
                added += u32::from(degree >= registers);
            }
        }
        is_few(hard_of_target + added - relieved) || added == 0 || shared == hard_of_target
    }

    fn merge(&mut self, from: u32, into: u32) {
        if self.is_huge(into) {
            self.mark += 2;
        } else {
            self.mark_neighbours(into, 0);
        }
        let gained = std::mem::take(&mut self.gained[from as usize]);
        self.gained[into as usize].reserve(self.degrees[from as usize] as usize);
        for &neighbour in self.edges[from as usize].iter().chain(&gained) {
            let neighbour = find(&mut self.parents, neighbour) as usize;
            let mark = std::mem::replace(&mut self.marks[neighbour], self.mark + 1);
            if mark == self.mark {
                self.degrees[neighbour] = self.degrees[neighbour].saturating_sub(1);
            } else if mark != self.mark + 1 {
                self.gained[into as usize].push(neighbour as u32);
                self.degrees[into as usize] += 1;
            }
        }
        self.parents[from as usize] = into;
        let source = self.variables[from as usize];
        if source.limits != 0 {
            let limits = self.limits[source.limits as usize];
            self.limits_mut(into).add(&limits);
        }
        let target = &mut self.variables[into as usize];
        target.size = target.size.max(source.size);
        target.cost += source.cost;
        target.is_pinned |= source.is_pinned;
        target.hint = target.hint.or(source.hint);
    }
}
