//! Splits each value into variables: sets of writes and reads that belong together.

use crate::lists::{NONE, find};
use crate::lives::Lives;
use crate::{ClassId, InstructionKind, Problem, Size, ValueId};

/// What lives in one register. The members of a group are variables with consecutive numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub value: ValueId,
    pub member: u8,
    /// How many members its value has.
    pub count: u8,
    pub is_group: bool,
    pub class: ClassId,
    pub size: Size,
    pub is_pinned: bool,
    pub may_be_undefined: bool,
    /// What keeping it in memory would cost.
    pub cost: f32,
    /// The position of its [`Limits`](super::graph::Limits); the first are no limits.
    pub limits: u32,
    pub colour: Option<u8>,
    /// The register that its most frequent fixed operand asks for.
    pub hint: Option<u8>,
}

/// Renames the cells of `lives` to variables, numbered in the order in which they first appear.
pub(super) fn split(problem: &Problem, lives: &mut Lives) -> Vec<Variable> {
    let mut parents = join_ranges(problem, lives);
    let mut numbers = vec![NONE; parents.len()];
    let mut groups = vec![NONE; problem.values().len()];
    let mut variables: Vec<Variable> = Vec::with_capacity(problem.values().len());
    for &block in lives.flow.order() {
        let weight = lives.flow.weight(block as usize);
        for instruction in problem.instructions(block as usize) {
            // A constant is never stored, so its write is no cost of spilling it.
            let weight = if problem.kind(instruction) == InstructionKind::Constant { 0.0 } else { weight };
            let mut touches = lives.touches[instruction].iter_mut();
            for operand in problem.operands(instruction) {
                let (id, value) = (operand.part.value, problem.value(operand.part.value));
                for (member, touch) in
                    (operand.part.first..value.count).take(operand.part.count.into()).zip(&mut touches)
                {
                    let root = find(&mut parents, touch.id) as usize;
                    let first = if value.is_group() { &mut groups[id.0 as usize] } else { &mut numbers[root] };
                    if *first == NONE {
                        *first = variables.len() as u32;
                        variables.extend((0..value.count).map(|member| Variable {
                            value: id,
                            member,
                            count: value.count,
                            is_group: value.is_group(),
                            class: value.class,
                            size: value.size,
                            is_pinned: value.is_pinned,
                            may_be_undefined: false,
                            cost: 0.0,
                            limits: 0,
                            colour: None,
                            hint: None,
                        }));
                    }
                    touch.id = *first + u32::from(member);
                    numbers[root] = touch.id;
                    variables[touch.id as usize].cost +=
                        weight * f32::from(u8::from(touch.reads) + u8::from(touch.writes));
                }
            }
        }
    }
    for (range, cell) in lives.live_in.items.iter_mut().enumerate() {
        let variable = numbers[find(&mut parents, range as u32) as usize];
        variables[variable as usize].may_be_undefined |= lives.undefined.binary_search(cell).is_ok();
        *cell = variable;
    }
    variables
}

/// Renames the touches to ranges, each of which starts at a write or at the start of a block, and joins those that
/// meet on an edge. The first ranges are the entries of `live_in`.
fn join_ranges(problem: &Problem, lives: &mut Lives) -> Vec<u32> {
    let mut parents = Vec::with_capacity(lives.live_in.items.len() + lives.touches.items.len());
    parents.extend(0..lives.live_in.items.len() as u32);
    // Each cell's range, and the block in which that is so.
    let mut current = vec![(NONE, NONE); lives.cell_count()];
    for &block in lives.flow.order() {
        for range in lives.live_in.range(block as usize) {
            current[lives.live_in.items[range] as usize] = (range as u32, block);
        }
        for instruction in problem.instructions(block as usize) {
            let touches = &mut lives.touches[instruction];
            touches.iter_mut().filter(|touch| touch.reads).for_each(|touch| touch.id = current[touch.id as usize].0);
            for touch in touches.iter_mut().filter(|touch| !touch.reads) {
                let range = parents.len() as u32;
                parents.push(range);
                if touch.writes {
                    current[touch.id as usize] = (range, block);
                }
                touch.id = range;
            }
        }
        for &next in problem.successors(block as usize) {
            for range in lives.live_in.range(next as usize) {
                let (last, place) = current[lives.live_in.items[range] as usize];
                if place == block {
                    let (root, other) = (find(&mut parents, last), find(&mut parents, range as u32));
                    parents[other as usize] = root;
                }
            }
        }
    }
    parents
}
