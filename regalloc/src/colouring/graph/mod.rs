//! The interference graph, and the classic phases on it: renumber, build, coalesce, simplify and select.
//!
//! An edge joins two webs, each of which takes one register. Machine registers are not in the graph; what an edge to
//! one would say is in the web's [`Penalties`](penalties::Penalties).
//!
//! Simplify and select work on nodes. A node is a web that has not been merged into another, or a whole group under the
//! id of its first member, its leader.

mod banks;
mod build;
mod coalesce;
mod displace;
mod penalties;
mod select;
mod simplify;
mod webs;

pub(super) use coalesce::{Pinned, coalesce, coalesce_equal_colours};
pub(super) use displace::Search;
pub(super) use penalties::PenaltyTable;
pub(super) use select::colour;
pub(super) use webs::{Web, WebId, renumber};

use crate::containers::{Id, IdRange, IdVec, Lists, UnionFind, id_types};
use crate::liveness::{ControlFlow, LiveSets};
use crate::problem::{Function, Pool, Pools};

/// The two ends of a copy or a tie. They save a move if they share a register.
#[derive(Clone, Copy, Debug)]
struct Affinity {
    ends: [WebId; 2],
    /// How often the move would run.
    weight: f32,
}

/// A register that saves a web a move, such as that of a fixed operand.
#[derive(Clone, Copy, Debug)]
struct Hint {
    register: u8,
    /// How often the move would run.
    weight: f32,
}

/// The edges. A neighbour keeps the id that it had when the edge was made, so it may have been merged since, and two
/// entries may stand for one web.
struct Adjacency {
    original: Lists<WebId, WebId>,
    /// The neighbours that each web took over from those merged into it.
    inherited: IdVec<WebId, Vec<WebId>>,
}

impl Adjacency {
    /// For the hottest loops, which are faster over slices than over [`of`](Self::of).
    #[inline]
    fn lists(&self, web: WebId) -> [&[WebId]; 2] {
        [&self.original[web], &self.inherited[web]]
    }

    #[inline]
    fn of(&self, web: WebId) -> impl Iterator<Item = WebId> {
        self.original[web].iter().chain(&self.inherited[web]).copied()
    }

    /// How many entries [`of`](Self::of) yields.
    #[inline]
    fn len(&self, web: WebId) -> usize {
        self.original[web].len() + self.inherited[web].len()
    }
}

id_types! {
    /// Stands for one set of webs in [`Marks`].
    struct Mark;
}

/// Sets of webs that need no clearing: each new set gets a fresh mark, and a web is in the set whose mark it has.
struct Marks {
    of_web: IdVec<WebId, Mark>,
    latest: Mark,
}

impl Marks {
    fn new(web_count: usize) -> Self {
        Self { of_web: IdVec::filled(web_count, Mark::default()), latest: Mark::default() }
    }

    #[inline]
    fn fresh(&mut self) -> Mark {
        self.latest = self.latest.plus(1);
        self.latest
    }

    /// Gives a web a mark, and returns the one that it had.
    #[inline]
    fn replace(&mut self, web: WebId, mark: Mark) -> Mark {
        std::mem::replace(&mut self.of_web[web], mark)
    }

    /// Drops the repeats within each list, and the webs for which `keep` is false. `keep` runs first, and may rename
    /// the web.
    fn deduplicate<K: Id>(
        &mut self,
        lists: &mut Lists<K, WebId>,
        key_count: usize,
        keep: impl Fn(K, &mut WebId) -> bool,
    ) {
        let first = self.fresh();
        self.latest = first.plus(key_count);
        let marks = &mut *self.of_web;
        lists.retain(move |key, web| {
            let mark = first.plus(key.index());
            keep(key, web) && std::mem::replace(&mut marks[web.index()], mark) != mark
        });
    }
}

pub(super) struct Graph<'a> {
    pub pools: &'a Pools,
    pub function: Function<'a>,
    pub flow: &'a ControlFlow,
    pub webs: IdVec<WebId, Web>,
    pub penalties: PenaltyTable,
    /// The sets of coalesced webs. The entry of a set's root in `webs` speaks for the whole set.
    pub merged: UnionFind<WebId>,
    adjacency: Adjacency,
    degrees: IdVec<WebId, u32>,
    /// Whether a node was left out of the graph to keep it small. It gets no colour.
    is_omitted: IdVec<WebId, bool>,
    affinities: Vec<Affinity>,
    hints: Vec<(WebId, Hint)>,
    marks: Marks,
}

impl<'a> Graph<'a> {
    #[inline]
    fn pool(&self, web: WebId) -> &'a Pool {
        &self.pools[self.webs[web].class]
    }

    /// The first member of a web's group, or the web itself.
    #[inline]
    fn leader(&self, web: WebId) -> WebId {
        self.webs[web].leader(web)
    }

    #[inline]
    fn members(&self, node: WebId) -> IdRange<WebId> {
        IdRange::with_len(node, self.webs[node].count.into())
    }

    #[inline]
    fn is_pinned(&self, node: WebId) -> bool {
        self.webs[self.members(node)].iter().any(|member| member.is_pinned)
    }

    /// The neighbours of a web under their present ids, some perhaps twice. Valid once coalescing is over.
    #[inline]
    fn neighbours(&self, web: WebId) -> impl Iterator<Item = WebId> {
        self.adjacency.of(web).map(|neighbour| self.merged.root(neighbour))
    }

    /// Replaces each merged web in `live` by the root of its set.
    pub fn rename_merged_webs(&mut self, live: &mut LiveSets<WebId>) {
        let roots = self.merged.roots();
        if roots.enumerated().all(|(web, &root)| root == web) {
            return;
        }
        for block in self.flow.blocks() {
            for instruction in self.function.instructions(block).iter() {
                live.use_defs[instruction].iter_mut().for_each(|it| it.id = roots[it.id]);
            }
        }
        self.marks.deduplicate(&mut live.live_in, self.function.block_count(), |_, web| {
            *web = roots[*web];
            true
        });
        live.mark_kills(self.function, self.flow, self.webs.len());
    }

    /// Frees the edges, and keeps what the repair walk needs.
    pub fn into_colouring(self) -> (IdVec<WebId, Web>, PenaltyTable) {
        (self.webs, self.penalties)
    }
}

/// A key that sorts costs. Floats that are not negative have the order of their bits.
#[inline]
pub(super) fn sort_key(cost: f32) -> u32 {
    cost.to_bits()
}
