//! Predecessors, loops and an order of the blocks.

use super::lists::{Lists, NONE, find};

/// The shape of a graph of blocks whose entry is block 0. A cycle with several entries counts as a loop headed by the
/// entry that a depth-first search finds first.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    order: Vec<u32>,
    predecessors: Lists<u32>,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    /// Its position in the order.
    rank: u32,
    /// The header of the innermost loop around it, other than the one that it heads.
    outer: u32,
    /// How many blocks the loop that it heads has, or zero.
    loop_size: u32,
    depth: u32,
}

impl ControlFlow {
    /// Analyses `count` blocks.
    ///
    /// # Panics
    /// If a successor is not below `count`.
    pub fn new<'a>(count: usize, successors: impl Fn(usize) -> &'a [u32]) -> Self {
        // A block's descendants in the search are those numbered from its first number up to its second.
        let mut spans = vec![(NONE, NONE); count];
        let mut postorder = Vec::with_capacity(count);
        let mut stack = Vec::with_capacity(count);
        let mut visited = 0;
        if count > 0 {
            spans[0].0 = 0;
            stack.push((0, successors(0)));
        }
        while let Some((block, rest)) = stack.last_mut() {
            match rest.split_off_last() {
                Some(&next) if spans[next as usize].0 == NONE => {
                    visited += 1;
                    spans[next as usize].0 = visited;
                    stack.push((next, successors(next as usize)));
                }
                Some(_) => {}
                None => {
                    spans[*block as usize].1 = visited;
                    postorder.push(*block);
                    stack.pop();
                }
            }
        }
        let edges = |&from: &u32| successors(from as usize).iter().map(move |&to| (to, from));
        let predecessors = Lists::group(count, postorder.iter().rev().flat_map(edges));
        let blocks = vec![Block { rank: NONE, outer: NONE, loop_size: 0, depth: 0 }; count];
        let mut flow = Self { order: vec![0; postorder.len()], predecessors, blocks };
        flow.find_loops(&postorder, &spans);
        flow.arrange(&postorder);
        flow
    }

    /// Inner loops come first, and each is then collapsed into its header.
    fn find_loops(&mut self, postorder: &[u32], spans: &[(u32, u32)]) {
        let mut collapsed: Vec<u32> = (0..spans.len() as u32).collect();
        let mut pending = Vec::new();
        for &header in postorder {
            let (first, last) = spans[header as usize];
            let is_below = |block: &&u32| (first..=last).contains(&spans[**block as usize].0);
            pending.extend(self.predecessors[header as usize].iter().filter(is_below));
            let mut size = u32::from(!pending.is_empty());
            while let Some(block) = pending.pop() {
                let block = find(&mut collapsed, block) as usize;
                if block != header as usize {
                    collapsed[block] = header;
                    self.blocks[block].outer = header;
                    size += self.blocks[block].loop_size.max(1);
                    pending.extend(self.predecessors[block].iter().filter(is_below));
                }
            }
            self.blocks[header as usize].loop_size = size;
        }
    }

    fn arrange(&mut self, postorder: &[u32]) {
        // The next free rank within each loop, and last that outside all loops.
        let mut next = vec![0; self.blocks.len() + 1];
        for &index in postorder.iter().rev() {
            let Block { outer, loop_size, .. } = self.blocks[index as usize];
            let outer = (outer as usize).min(self.blocks.len());
            let rank = next[outer];
            next[outer] += loop_size.max(1);
            next[index as usize] = rank + 1;
            let depth = self.blocks.get(outer).map_or(0, |outer| outer.depth) + u32::from(loop_size != 0);
            let block = &mut self.blocks[index as usize];
            (block.rank, block.depth) = (rank, depth);
            self.order[rank as usize] = index;
        }
    }

    /// The blocks that can be reached. Each but the entry comes after one of its predecessors, and the blocks of a
    /// loop lie together, its header first.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The position of `block` in the order.
    pub(super) fn rank(&self, block: usize) -> u32 {
        self.blocks[block].rank
    }

    /// Whether control comes to `block` in one way only. The entry is also entered from outside.
    pub(super) fn has_one_entry(&self, block: usize) -> bool {
        self.predecessors[block].len() == usize::from(block != 0)
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: usize) -> bool {
        self.blocks[block].rank != NONE
    }

    /// The reachable blocks that lead to `block`, once per edge.
    pub fn predecessors(&self, block: usize) -> &[u32] {
        &self.predecessors[block]
    }

    /// How many loops `block` is in.
    pub fn loop_depth(&self, block: usize) -> u32 {
        self.blocks[block].depth
    }

    /// The header of the innermost loop that `block` is in, which may be the block itself.
    pub fn loop_header(&self, block: usize) -> Option<usize> {
        if self.blocks[block].loop_size != 0 { Some(block) } else { self.outer_header(block) }
    }

    /// The header of the innermost loop around `block` that it does not head itself.
    pub fn outer_header(&self, block: usize) -> Option<usize> {
        Some(self.blocks[block].outer).filter(|&outer| outer != NONE).map(|outer| outer as usize)
    }

    /// The blocks of the loop that `header` heads, inner loops included; none if it heads no loop.
    pub fn loop_blocks(&self, header: usize) -> &[u32] {
        let Block { rank, loop_size, .. } = self.blocks[header];
        self.order.get(rank as usize..).map_or(&[], |rest| &rest[..loop_size as usize])
    }

    /// How often `block` is taken to run: ten times per loop around it, up to eight loops.
    pub fn weight(&self, block: usize) -> f32 {
        [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8][self.loop_depth(block).min(8) as usize]
    }
}
