//! Liveness as the allocators use it. Its subjects are cells: each member of each value is one.
//!
//! Each cell is followed backwards from its reads, so the work is the size of the answer.

use super::lists::{Lists, NONE};
use super::{Access, AllocationError, AllocationErrorKind, ControlFlow, MAX_LIVE_INS, Operand, Problem, ValueId};

/// What one operand does to one cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    /// The cell, or what an allocator has renamed it to.
    pub id: u32,
    /// It needs contents that something has written.
    pub reads: bool,
    pub writes: bool,
    /// What it leaves in the cell is read later.
    pub lives_on: bool,
    /// The old contents die here. Of an instruction's touches of one cell, only one says so.
    pub ends: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Lives {
    pub flow: ControlFlow,
    /// For each instruction, the members of its first operand, then those of the second, and so on.
    pub touches: Lists<Touch>,
    /// For each block, what may have been written before it and may be read from its start on.
    pub live_in: Lists<u32>,
    /// The first cell of each value, and last the number of cells.
    pub first_cells: Vec<u32>,
    /// The cells that are needed on a path that has not written them.
    pub undefined: Vec<u32>,
}

/// A block's first access to a cell if that needs the old contents, or its first write.
#[derive(Clone, Copy)]
struct Event {
    block: u32,
    kind: EventKind,
}

#[derive(Clone, Copy, PartialEq)]
enum EventKind {
    Read {
        instruction: u32,
    },
    /// A partial or conditional write, which keeps the old contents if there are any.
    Keep,
    Write,
}

impl Lives {
    pub fn new(problem: &Problem) -> Result<Self, AllocationError> {
        let mut first_cells = Vec::with_capacity(problem.values().len() + 1);
        first_cells.push(0);
        first_cells.extend(problem.values().iter().scan(0, |sum, value| {
            *sum += u32::from(value.count);
            Some(*sum)
        }));
        let mut touches = Lists::with_capacity(problem.instruction_count(), problem.totals().0);
        for instruction in 0..problem.instruction_count() {
            for operand in problem.operands(instruction) {
                let first = first_cells[operand.part.value.0 as usize] + u32::from(operand.part.first);
                let (reads, writes) = (operand.access.needs_value(), operand.access.writes());
                for id in first..first + u32::from(operand.part.count) {
                    touches.items.push(Touch { id, reads, writes, lives_on: false, ends: false });
                }
            }
            touches.close();
        }
        let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
        let mut lives = Self { flow, touches, live_in: Lists::with_capacity(0, 0), first_cells, undefined: Vec::new() };
        let events = lives.events(problem)?;
        lives.propagate(problem, &events)?;
        if !lives.undefined.is_empty() {
            lives.drop_undefined_reads(problem);
        }
        lives.mark_ends(problem, lives.cell_count());
        Ok(lives)
    }

    pub fn cell_count(&self) -> usize {
        self.first_cells[self.first_cells.len() - 1] as usize
    }

    /// The value that a cell belongs to, and which member it is.
    pub fn owner(&self, cell: u32) -> (ValueId, u8) {
        let value = self.first_cells.partition_point(|&first| first <= cell) - 1;
        (ValueId(value as u32), (cell - self.first_cells[value]) as u8)
    }

    /// An instruction's operands, each with its touches.
    #[inline]
    pub fn operands<'a>(
        &'a self,
        problem: &'a Problem,
        instruction: usize,
    ) -> impl Iterator<Item = (&'a Operand, &'a [Touch])> + Clone {
        let mut rest = &self.touches[instruction];
        problem.operands(instruction).iter().map(move |operand| {
            let own;
            (own, rest) = rest.split_at(operand.part.count.into());
            (operand, own)
        })
    }

    /// The events of the cells that some block needs from another.
    fn events(&self, problem: &Problem) -> Result<Lists<Event>, AllocationError> {
        // The last block that read each cell first, and the last block and instruction that wrote it.
        let mut seen = vec![(NONE, NONE, NONE); self.cell_count()];
        let mut events = Vec::with_capacity(2 * self.cell_count());
        for &block in self.flow.order() {
            for instruction in problem.instructions(block as usize) {
                for (operand, touches) in self.operands(problem, instruction) {
                    for touch in touches.iter().filter(|touch| touch.reads) {
                        let (read_in, written_in, _) = &mut seen[touch.id as usize];
                        if *read_in == block || *written_in == block {
                            continue;
                        }
                        let kind = if matches!(operand.access, Access::Read | Access::ReadWrite) {
                            *read_in = block;
                            EventKind::Read { instruction: instruction as u32 }
                        } else {
                            *read_in = NONE - 1;
                            EventKind::Keep
                        };
                        events.push((touch.id, Event { block, kind }));
                    }
                }
                for touch in self.touches[instruction].iter().filter(|touch| touch.writes) {
                    let (_, written_in, written_by) = &mut seen[touch.id as usize];
                    if std::mem::replace(written_by, instruction as u32) == instruction as u32 {
                        let fault = format!("{} is written twice", self.owner(touch.id).0);
                        return Err(AllocationError::at(instruction, AllocationErrorKind::Invalid(fault)));
                    }
                    if std::mem::replace(written_in, block) != block {
                        events.push((touch.id, Event { block, kind: EventKind::Write }));
                    }
                }
            }
        }
        events.retain(|(cell, _)| seen[*cell as usize].0 != NONE);
        Ok(Lists::group(seen.len(), events.iter().copied()))
    }

    /// For each rank, one that no path from there goes below.
    fn floors(&self, problem: &Problem) -> Vec<u32> {
        let order = self.flow.order();
        let (mut floors, mut lowest) = (vec![0; order.len()], NONE);
        for (rank, &block) in order.iter().enumerate().rev() {
            let targets = problem.successors(block as usize).iter().map(|&next| self.flow.rank(next as usize));
            lowest = targets.fold(lowest.min(rank as u32), u32::min);
            floors[rank] = lowest;
        }
        for rank in 0..floors.len() {
            floors[rank] = floors[floors[rank] as usize];
        }
        floors
    }

    fn propagate(&mut self, problem: &Problem, events: &Lists<Event>) -> Result<(), AllocationError> {
        /// For one block, the last cell of which each was true.
        #[derive(Clone, Copy)]
        struct Marks {
            writes: u32,
            needs: u32,
            may_lack: u32,
            may_have: u32,
        }
        let mut marks =
            vec![Marks { writes: NONE, needs: NONE, may_lack: NONE, may_have: NONE }; problem.block_count()];
        let floors = self.floors(problem);
        let (mut pairs, mut pending) = (Vec::with_capacity(2 * events.items.len()), Vec::new());
        let mut needing = Vec::with_capacity(problem.block_count());
        let mut first_fault = None;
        for cell in (0..self.cell_count() as u32).filter(|&cell| !events[cell as usize].is_empty()) {
            let events = &events[cell as usize];
            // No write reaches a block below the floor, so a fresh value that is written in part costs no long search.
            let mut floor = NONE;
            needing.clear();
            for event in events {
                let marks = &mut marks[event.block as usize];
                if event.kind == EventKind::Write {
                    marks.writes = cell;
                    floor = floor.min(floors[self.flow.rank(event.block as usize) as usize]);
                } else if std::mem::replace(&mut marks.needs, cell) != cell {
                    needing.push(event.block);
                }
            }
            let mut next = 0;
            while let Some(&block) = needing.get(next) {
                next += 1;
                let mut lacks = block == 0;
                for &before in self.flow.predecessors(block as usize) {
                    let marks = &mut marks[before as usize];
                    if self.flow.rank(before as usize) < floor {
                        lacks = true;
                    } else if marks.writes != cell && std::mem::replace(&mut marks.needs, cell) != cell {
                        needing.push(before);
                    }
                }
                if lacks {
                    pending.push(block);
                }
            }
            if !pending.is_empty() {
                self.undefined.push(cell);
                while let Some(block) = pending.pop() {
                    let marks = &mut marks[block as usize];
                    if marks.needs == cell
                        && std::mem::replace(&mut marks.may_lack, cell) != cell
                        && marks.writes != cell
                    {
                        pending.extend(problem.successors(block as usize));
                    }
                }
                for event in events {
                    match event.kind {
                        EventKind::Read { instruction } if marks[event.block as usize].may_lack == cell => {
                            first_fault = Some(first_fault.unwrap_or((NONE, NONE)).min((instruction, cell)));
                        }
                        EventKind::Write => pending.extend(problem.successors(event.block as usize)),
                        _ => {}
                    }
                }
                needing.clear();
                while let Some(block) = pending.pop() {
                    let marks = &mut marks[block as usize];
                    if marks.needs == cell && std::mem::replace(&mut marks.may_have, cell) != cell {
                        needing.push(block);
                        pending.extend(problem.successors(block as usize));
                    }
                }
            }
            if pairs.len() + needing.len() > MAX_LIVE_INS {
                return Err(AllocationErrorKind::TooMuchLive.into());
            }
            pairs.extend(needing.iter().map(|&block| (block, cell)));
        }
        if let Some((instruction, cell)) = first_fault.filter(|_| !problem.allows_undefined()) {
            return Err(AllocationError::at(instruction as usize, AllocationErrorKind::Undefined(self.owner(cell).0)));
        }
        self.live_in = Lists::group(problem.block_count(), pairs.iter().copied());
        Ok(())
    }

    fn drop_undefined_reads(&mut self, problem: &Problem) {
        let mut defined_in = vec![NONE; self.cell_count()];
        for &block in self.flow.order() {
            self.live_in[block as usize].iter().for_each(|&cell| defined_in[cell as usize] = block);
            for instruction in problem.instructions(block as usize) {
                let touches = &mut self.touches[instruction];
                touches.iter_mut().for_each(|touch| touch.reads &= defined_in[touch.id as usize] == block);
                touches.iter().filter(|touch| touch.writes).for_each(|touch| defined_in[touch.id as usize] = block);
            }
        }
    }

    /// Sets [`Touch::lives_on`] and [`Touch::ends`], where all ids are below `count`.
    pub fn mark_ends(&mut self, problem: &Problem, count: usize) {
        let mut live_at = vec![NONE; count];
        for &block in self.flow.order() {
            for &next in problem.successors(block as usize) {
                self.live_in[next as usize].iter().for_each(|&id| live_at[id as usize] = block);
            }
            for instruction in problem.instructions(block as usize).rev() {
                let touches = &mut self.touches[instruction];
                for touch in touches.iter_mut().filter(|touch| touch.writes) {
                    touch.lives_on = std::mem::replace(&mut live_at[touch.id as usize], NONE) == block;
                }
                for touch in touches.iter_mut().filter(|touch| !touch.writes) {
                    touch.lives_on = touch.reads && live_at[touch.id as usize] == block;
                }
                for touch in touches {
                    touch.ends = touch.reads && std::mem::replace(&mut live_at[touch.id as usize], block) != block;
                }
            }
        }
    }
}
