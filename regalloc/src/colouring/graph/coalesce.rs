//! Conservative coalescing: merges the ends of copies and ties, where that cannot make the graph harder to colour.
//!
//! With K registers, a neighbour is significant if its degree is K or more.

use std::collections::HashSet;

use opsmith_core::internal::sort_by_number;

use super::{Graph, Mark, WebId, sort_key};
use crate::containers::Id;

/// A web is huge if its adjacency list is longer than `HUGE_PER_REGISTER` times K plus `HUGE_MINIMUM`. Such a web is
/// far past being significant, and to scan its list for each of its copies would take quadratic time.
const HUGE_PER_REGISTER: usize = 4;
const HUGE_MINIMUM: usize = 32;

/// Whether pinned webs take part in coalescing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pinned {
    Coalesce,
    KeepApart,
}

/// Merges where Briggs's or George's test passes, the most frequent copies first. `factor` scales Briggs's limit.
pub(crate) fn coalesce(graph: &mut Graph, factor: f32, pinned: Pinned) {
    sort_by_number(&mut graph.affinities, |affinity| !sort_key(affinity.weight));
    let mut coalescer = Coalescer::new(graph, pinned);
    for index in 0..coalescer.graph.affinities.len() {
        let Some(candidate) = coalescer.candidate(index) else { continue };
        let Some(pairs) = coalescer.align_groups(candidate) else { continue };
        if !pairs.clone().any(|pair| coalescer.interferes(pair))
            && pairs.clone().all(|pair| coalescer.is_conservative(pair, factor))
        {
            pairs.for_each(|pair| coalescer.merge(pair));
        }
    }
}

/// After colouring, merges the ends that got the same colour. It also merges ends that both got none, so that they
/// share a spill slot.
pub(crate) fn coalesce_equal_colours(graph: &mut Graph, pinned: Pinned) {
    let mut coalescer = Coalescer::new(graph, pinned);
    for index in 0..coalescer.graph.affinities.len() {
        let Some(pair) = coalescer.candidate(index) else { continue };
        let [colour, other] = [pair.from, pair.into].map(|web| coalescer.graph.webs[web].colour);
        if colour == other && (colour.is_some() || !coalescer.interferes(pair)) {
            coalescer.merge(pair);
        }
    }
}

/// Two webs to merge, both roots of their sets. `into` is the one that remains.
#[derive(Clone, Copy)]
struct Pair {
    from: WebId,
    into: WebId,
}

struct Coalescer<'a, 'b> {
    graph: &'b mut Graph<'a>,
    pinned: Pinned,
    /// Pairs of huge webs that were found to interfere, the lower id first.
    known_interferences: HashSet<[WebId; 2]>,
}

impl<'a, 'b> Coalescer<'a, 'b> {
    fn new(graph: &'b mut Graph<'a>, pinned: Pinned) -> Self {
        Self { graph, pinned, known_interferences: HashSet::new() }
    }

    fn is_huge(&self, web: WebId) -> bool {
        self.graph.adjacency.len(web) > HUGE_PER_REGISTER * self.graph.pool(web).order.len() + HUGE_MINIMUM
    }

    /// The ends of an affinity, unless they are merged already or one must not be. The smaller goes into the larger.
    fn candidate(&mut self, affinity: usize) -> Option<Pair> {
        let graph = &mut *self.graph;
        let [a, b] = graph.affinities[affinity].ends.map(|end| graph.merged.find(end));
        let may_merge = |end: WebId| {
            !graph.is_omitted[graph.leader(end)] && (self.pinned == Pinned::Coalesce || !graph.webs[end].is_pinned)
        };
        let size = |end: WebId| (graph.webs[end].count, graph.webs[end].is_group, graph.adjacency.len(end));
        (a != b && may_merge(a) && may_merge(b))
            .then(|| if size(a) <= size(b) { Pair { from: a, into: b } } else { Pair { from: b, into: a } })
    }

    /// All pairs that must be merged along with `pair`. A group is merged whole, so it has to fit inside the other.
    fn align_groups(&self, Pair { from, into }: Pair) -> Option<impl Iterator<Item = Pair> + Clone + use<>> {
        let graph = &*self.graph;
        let (small, large) = (&graph.webs[from], &graph.webs[into]);
        if small.is_group {
            let offset = large.member.checked_sub(small.member)?;
            let (inner, outer) = (graph.function.value(small.value), graph.function.value(large.value));
            let fits = offset <= large.count - small.count
                && graph.leader(from) != graph.leader(into)
                && inner.stride == outer.stride
                && inner.alignment <= outer.alignment
                && (inner.wraps || !outer.wraps)
                && (u32::from(offset) * u32::from(outer.stride)).is_multiple_of(inner.alignment.into());
            if !fits {
                return None;
            }
        }
        let (from, into) = (from.minus(small.member.into()), into.minus(small.member.into()));
        Some((0..usize::from(small.count)).map(move |member| Pair { from: from.plus(member), into: into.plus(member) }))
    }

    fn interferes(&mut self, Pair { from, into }: Pair) -> bool {
        let adjacency = &self.graph.adjacency;
        let (shorter, longer) = if adjacency.len(from) <= adjacency.len(into) { (from, into) } else { (into, from) };
        let (is_costly, key) = (self.is_huge(shorter), [from.min(into), from.max(into)]);
        if is_costly && self.known_interferences.contains(&key) {
            return true;
        }
        let interferes = self.graph.adjacency.of(shorter).any(|neighbour| self.graph.merged.find(neighbour) == longer);
        if is_costly && interferes {
            self.known_interferences.insert(key);
        }
        interferes
    }

    /// Gives the neighbours of a web a mark, and counts those whose degree is at least `min_degree`.
    fn mark_neighbours(&mut self, web: WebId, mark: Mark, min_degree: u32) -> u32 {
        let Graph { adjacency, merged, marks, degrees, .. } = &mut *self.graph;
        let mut count = 0;
        for list in adjacency.lists(web) {
            for &neighbour in list {
                let neighbour = merged.find(neighbour);
                let is_new = marks.replace(neighbour, mark) != mark;
                count += u32::from(is_new && degrees[neighbour] >= min_degree);
            }
        }
        count
    }

    /// Whether the merged web would be no harder to colour than the two are now.
    fn is_conservative(&mut self, Pair { from, into }: Pair, factor: f32) -> bool {
        let graph = &*self.graph;
        let pool = graph.pool(from);
        if let (Some(a), Some(b)) = (graph.penalties.get(&graph.webs[from]), graph.penalties.get(&graph.webs[into]))
            && (pool.registers & !(a.disallowed | b.disallowed)).is_empty()
        {
            return false;
        }
        let k = pool.order.len() as u32;
        let is_below_limit = |count: u32| (count as f32) < factor * k as f32;
        if is_below_limit(graph.degrees[from] + graph.degrees[into]) {
            return true;
        }
        let of_into = self.graph.marks.fresh();
        // A huge web is significant either way, so only what the other would add to it counts.
        if self.is_huge(from) || self.is_huge(into) {
            return self.graph.webs[into].is_group
                || !self.is_huge(from) && is_below_limit(self.mark_neighbours(from, of_into, k));
        }
        let significant_of_into = self.mark_neighbours(into, of_into, k);
        let Graph { adjacency, merged, marks, degrees, .. } = &mut *self.graph;
        let visited = marks.fresh();
        // A neighbour of both loses an edge in the merge, and is no longer significant if its degree was exactly K.
        let (mut significant_of_from_only, mut significant_of_both, mut no_longer_significant) = (0, 0, 0);
        for neighbour in adjacency.of(from) {
            let neighbour = merged.find(neighbour);
            let (mark, degree) = (marks.replace(neighbour, visited), degrees[neighbour]);
            if mark == of_into {
                significant_of_both += u32::from(degree >= k);
                no_longer_significant += u32::from(degree == k);
            } else if mark != visited {
                significant_of_from_only += u32::from(degree >= k);
            }
        }
        let passes_briggs = is_below_limit(significant_of_into + significant_of_from_only - no_longer_significant);
        let passes_george = significant_of_from_only == 0 || significant_of_both == significant_of_into;
        passes_briggs || passes_george
    }

    fn merge(&mut self, Pair { from, into }: Pair) {
        let of_into = self.graph.marks.fresh();
        // The list of a huge web is not scanned. It may then gain repeats, and degrees may stay too high.
        if !self.is_huge(into) {
            self.mark_neighbours(into, of_into, 0);
        }
        let Graph { adjacency, merged, marks, degrees, webs, penalties, .. } = &mut *self.graph;
        let visited = marks.fresh();
        let inherited = std::mem::take(&mut adjacency.inherited[from]);
        adjacency.inherited[into].reserve(degrees[from] as usize);
        for &neighbour in adjacency.original[from].iter().chain(&inherited) {
            let neighbour = merged.find(neighbour);
            let mark = marks.replace(neighbour, visited);
            if mark == of_into {
                degrees[neighbour] = degrees[neighbour].saturating_sub(1);
            } else if mark != visited {
                adjacency.inherited[into].push(neighbour);
                degrees[into] += 1;
            }
        }
        merged.attach(from, into);
        let (source, target) = (webs[from], &mut webs[into]);
        if let Some(&added) = penalties.get(&source) {
            penalties.entry(target).merge(&added);
        }
        target.size = target.size.max(source.size);
        target.spill_weight += source.spill_weight;
        target.is_pinned |= source.is_pinned;
        target.hint = target.hint.or(source.hint);
    }
}
