//! Predecessors, the loop nest, and an order of the blocks in which each loop is contiguous.

use crate::containers::{Id, IdVec, Lists, PackedOption, UnionFind, id_types};
use crate::problem::{BlockId, Function, InstId};

/// How often a block is assumed to run, by loop depth. Deeper loops count as the last entry, which keeps sums of
/// weights far from overflow.
const FREQUENCY_BY_DEPTH: [f32; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];

id_types! {
    /// A block's position in [`ControlFlow::order`].
    pub(crate) struct Rank;
}

/// The shape of a graph of blocks whose entry is block 0. A cycle with several entries counts as a loop headed by the
/// entry that a depth-first search finds first.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    order: Vec<u32>,
    predecessors: Lists<BlockId, u32>,
    blocks: IdVec<BlockId, BlockInfo>,
}

#[derive(Clone, Copy, Debug)]
struct BlockInfo {
    is_reachable: bool,
    rank: Rank,
    /// The header of the innermost loop around it, not counting a loop that it heads.
    outer_header: PackedOption<BlockId>,
    /// If it is a header, how many blocks its loop has; otherwise zero.
    loop_size: u32,
    loop_depth: u32,
}

/// The preorder numbers of a block and of its last descendant in the depth-first search.
#[derive(Clone, Copy, Default)]
struct Subtree {
    first: u32,
    last: u32,
}

impl ControlFlow {
    /// Analyses `count` blocks.
    ///
    /// # Panics
    /// If a successor is not below `count`.
    pub fn new<'a>(count: usize, successors: impl Fn(usize) -> &'a [u32]) -> Self {
        Self::analyse(count, &successors)
    }

    /// Not generic, so that it is compiled once.
    fn analyse<'a>(count: usize, successors: &dyn Fn(usize) -> &'a [u32]) -> Self {
        let (rank, outer_header) = (Rank::new(0), PackedOption::NONE);
        let unreached = BlockInfo { is_reachable: false, rank, outer_header, loop_size: 0, loop_depth: 0 };
        let (mut blocks, mut subtrees) = (IdVec::filled(count, unreached), IdVec::filled(count, Subtree::default()));
        let (mut postorder, mut stack) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut preorder_number = 0;
        if count > 0 {
            blocks[BlockId::ENTRY].is_reachable = true;
            stack.push((BlockId::ENTRY, successors(BlockId::ENTRY.index())));
        }
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.split_off_last().map(|&number| BlockId::new(number as usize)) {
                Some(successor) if !blocks[successor].is_reachable => {
                    preorder_number += 1;
                    blocks[successor].is_reachable = true;
                    subtrees[successor].first = preorder_number;
                    stack.push((successor, successors(successor.index())));
                }
                Some(_) => {}
                None => {
                    subtrees[*block].last = preorder_number;
                    postorder.push(*block);
                    stack.pop();
                }
            }
        }
        let mut reversed_edges = Vec::with_capacity(2 * postorder.len());
        for from in postorder.iter().rev() {
            for &to in successors(from.index()) {
                reversed_edges.push((BlockId::new(to as usize), from.number()));
            }
        }
        let predecessors = Lists::group(count, &reversed_edges);
        let mut flow = Self { order: vec![0; postorder.len()], predecessors, blocks };
        flow.find_loops(&postorder, &subtrees);
        flow.assign_ranks(&postorder);
        flow
    }

    /// Walks back from the sources of each header's back edges to find its loop, as Havlak's algorithm does. Inner
    /// loops are found first, and each is then collapsed into its header.
    fn find_loops(&mut self, postorder: &[BlockId], subtrees: &IdVec<BlockId, Subtree>) {
        let mut collapsed = UnionFind::new(subtrees.len(), subtrees.len());
        let mut pending = Vec::new();
        for &header in postorder {
            let Subtree { first, last } = subtrees[header];
            let is_descendant = |&block: &BlockId| (first..=last).contains(&subtrees[block].first);
            pending.extend(self.predecessor_ids(header).filter(is_descendant));
            let mut size = u32::from(!pending.is_empty());
            while let Some(block) = pending.pop() {
                let block = collapsed.find(block);
                if block != header {
                    collapsed.attach(block, header);
                    self.blocks[block].outer_header = PackedOption::some(header);
                    size += self.blocks[block].loop_size.max(1);
                    pending.extend(self.predecessor_ids(block).filter(is_descendant));
                }
            }
            self.blocks[header].loop_size = size;
        }
    }

    /// Ranks the blocks in reverse postorder, except that a header reserves the ranks after its own for its loop.
    fn assign_ranks(&mut self, postorder: &[BlockId]) {
        let mut next_in_loop = IdVec::filled(self.blocks.len(), Rank::new(0));
        let mut next_outside_loops = Rank::new(0);
        for &block in postorder.iter().rev() {
            let BlockInfo { outer_header, loop_size, .. } = self.blocks[block];
            let (next, outer_depth) = match outer_header.get() {
                Some(header) => (&mut next_in_loop[header], self.blocks[header].loop_depth),
                None => (&mut next_outside_loops, 0),
            };
            let rank = *next;
            *next = rank.plus(loop_size.max(1) as usize);
            next_in_loop[block] = rank.plus(1);
            self.blocks[block].rank = rank;
            self.blocks[block].loop_depth = outer_depth + u32::from(loop_size != 0);
            self.order[rank.index()] = block.index() as u32;
        }
    }

    #[inline]
    fn info(&self, block: usize) -> &BlockInfo {
        &(*self.blocks)[block]
    }

    /// The blocks that can be reached. Each but the entry comes after one of its predecessors, and the blocks of a
    /// loop lie together, its header first.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: usize) -> bool {
        self.info(block).is_reachable
    }

    /// The reachable blocks that lead to `block`, once per edge.
    pub fn predecessors(&self, block: usize) -> &[u32] {
        &self.predecessors[BlockId::new(block)]
    }

    /// How many loops `block` is in.
    pub fn loop_depth(&self, block: usize) -> u32 {
        self.info(block).loop_depth
    }

    /// The header of the innermost loop that `block` is in, which may be the block itself.
    pub fn loop_header(&self, block: usize) -> Option<usize> {
        if self.info(block).loop_size != 0 { Some(block) } else { self.outer_header(block) }
    }

    /// The header of the innermost loop around `block` that it does not head itself.
    pub fn outer_header(&self, block: usize) -> Option<usize> {
        self.info(block).outer_header.get().map(BlockId::index)
    }

    /// The blocks of the loop that `header` heads, inner loops included; none if it heads no loop.
    pub fn loop_blocks(&self, header: usize) -> &[u32] {
        let BlockInfo { rank, loop_size, .. } = *self.info(header);
        &self.order[rank.index()..][..loop_size as usize]
    }

    /// How often `block` is taken to run: ten times per loop around it, up to eight loops.
    pub fn weight(&self, block: usize) -> f32 {
        FREQUENCY_BY_DEPTH[(self.loop_depth(block) as usize).min(FREQUENCY_BY_DEPTH.len() - 1)]
    }
}

/// The allocators' view, with typed indices.
impl ControlFlow {
    /// The reachable blocks, by rank.
    #[inline]
    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.order.iter().map(|&number| BlockId::new(number as usize))
    }

    /// The instructions of the reachable blocks, by the blocks' ranks.
    #[inline]
    pub(crate) fn instructions(&self, function: Function) -> impl Iterator<Item = InstId> {
        self.blocks().flat_map(move |block| function.instructions(block).iter())
    }

    #[inline]
    pub(crate) fn predecessor_ids(&self, block: BlockId) -> impl ExactSizeIterator<Item = BlockId> {
        self.predecessors[block].iter().map(|&number| BlockId::new(number as usize))
    }

    #[inline]
    pub(crate) fn block_at(&self, rank: Rank) -> BlockId {
        BlockId::new(self.order[rank.index()] as usize)
    }

    /// The rank of a reachable block.
    #[inline]
    pub(crate) fn rank(&self, block: BlockId) -> Rank {
        self.blocks[block].rank
    }

    /// Whether control comes to `block` in one way only. For the entry block, the call of the function is that way.
    #[inline]
    pub(crate) fn has_one_entry(&self, block: BlockId) -> bool {
        self.predecessors[block].len() == usize::from(block != BlockId::ENTRY)
    }

    /// The block's [`weight`](Self::weight).
    #[inline]
    pub(crate) fn frequency(&self, block: BlockId) -> f32 {
        self.weight(block.index())
    }
}
