//! What lies ahead of the walk: the uses and defs of each web, the clobbers, and a summary of each loop.

use std::cell::OnceCell;

use super::Input;
use crate::colouring::graph::WebId;
use crate::containers::{Id, IdRange, IdVec, Lists, PackedOption, id_types};
use crate::liveness::UseDef;
use crate::problem::{BlockId, ClassId, Clobber, Registers};

id_types! {
    /// An instruction's number in the order of the walk. The positions of a loop are contiguous.
    pub(crate) struct Position;
    /// A loop. An outer loop has a lower id than those inside it.
    pub(crate) struct LoopId;
}

impl Position {
    #[inline]
    pub fn distance_to(self, later: Self) -> u32 {
        later.0 - self.0
    }

    #[inline]
    pub fn up_to(self, end: Self) -> IdRange<Self> {
        IdRange::new(self, end)
    }
}

/// What the header of a loop needs to know about its body, inner loops included.
#[derive(Debug, Default)]
pub(crate) struct LoopSummary {
    /// For each family, the most register units that are live at once.
    pub pressure: IdVec<ClassId, usize>,
    /// For each class, the colours of the webs that the body mentions, and the registers of its fixed operands.
    pub busy: IdVec<ClassId, Registers>,
    pub clobbers: Vec<Clobber>,
}

impl LoopSummary {
    fn add_clobbers(&mut self, clobbers: &[Clobber]) {
        for clobber in clobbers {
            let kind = |clobber: &Clobber| (clobber.class, clobber.surviving_bytes);
            match self.clobbers.iter_mut().find(|known| kind(known) == kind(clobber)) {
                Some(known) => known.registers |= clobber.registers,
                None => self.clobbers.push(*clobber),
            }
        }
    }

    /// `live_units` is scratch space, with an entry for each family.
    fn add_block(&mut self, input: Input, block: BlockId, live_units: &mut IdVec<ClassId, usize>) {
        let Input { function, live, webs, .. } = input;
        live_units.fill(0);
        live.live_in[block].iter().map(|&web| input.pool(web)).for_each(|pool| live_units[pool.family] += pool.width);
        self.pressure.iter_mut().zip(live_units.iter()).for_each(|(most, &units)| *most = units.max(*most));
        for instruction in function.instructions(block).iter() {
            self.add_clobbers(function.clobbers(instruction));
            for operand in function.operands(instruction) {
                if let Some(register) = operand.allowed.as_fixed() {
                    self.busy[function.value_of(operand).class].insert(register);
                }
            }
            let use_defs = &live.use_defs[instruction];
            for use_def in use_defs {
                let web = &webs[use_def.id];
                if let Some(colour) = web.colour {
                    self.busy[web.class].insert(colour);
                }
                if use_def.is_kill {
                    let pool = input.pool(use_def.id);
                    live_units[pool.family] = live_units[pool.family].saturating_sub(pool.width);
                }
            }
            for def in use_defs.iter().filter(|it| it.is_def) {
                let pool = input.pool(def.id);
                let (most, units) = (&mut self.pressure[pool.family], &mut live_units[pool.family]);
                *most = (*most).max(*units + pool.width);
                *units += if def.is_live_after { pool.width } else { 0 };
            }
        }
    }

    fn add_inner_loop(&mut self, inner: &Self) {
        self.pressure.iter_mut().zip(inner.pressure.iter()).for_each(|(most, &inner)| *most = inner.max(*most));
        self.busy.iter_mut().zip(inner.busy.iter()).for_each(|(all, &inner)| *all |= inner);
        self.add_clobbers(&inner.clobbers);
    }
}

struct Loop {
    positions: IdRange<Position>,
    summary: LoopSummary,
}

pub(crate) struct Lookahead<'a> {
    input: Input<'a>,
    /// The position of each reachable block's first instruction.
    block_starts: IdVec<BlockId, Position>,
    loops: IdVec<LoopId, Loop>,
    loop_of_header: IdVec<BlockId, PackedOption<LoopId>>,
    /// The positions of the instructions that have clobbers, in ascending order.
    clobbers: Vec<Position>,
    /// The positions of each web's uses and defs. They are found on demand, as code that fits its registers never asks.
    uses: OnceCell<Lists<WebId, Position>>,
    defs: OnceCell<Lists<WebId, Position>>,
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(input: Input<'a>) -> Self {
        let Input { pools, function, flow, .. } = input;
        let mut block_starts = IdVec::filled(function.block_count(), Position::default());
        let mut loop_of_header = IdVec::filled(function.block_count(), PackedOption::NONE);
        let (mut loops, mut clobbers): (IdVec<LoopId, Loop>, _) = (IdVec::default(), Vec::new());
        let (mut next_position, mut live_units) = (Position::new(0), pools.per_class(0));
        for block in flow.blocks() {
            let instructions = function.instructions(block);
            let positions = IdRange::with_len(next_position, instructions.len());
            (block_starts[block], next_position) = (positions.start, positions.end);
            if function.has_clobbers() {
                let numbered = positions.iter().zip(instructions.iter());
                clobbers.extend(
                    numbered.filter(|&(_, at)| !function.clobbers(at).is_empty()).map(|(position, _)| position),
                );
            }
            let Some(header) = flow.loop_header(block.index()).map(BlockId::new) else { continue };
            let innermost = loop_of_header[header].get().unwrap_or_else(|| {
                let (pressure, busy) = (pools.per_class(0), pools.per_class(Registers::NONE));
                loops.push(Loop { positions, summary: LoopSummary { pressure, busy, clobbers: Vec::new() } })
            });
            loop_of_header[header] = PackedOption::some(innermost);
            loops[innermost].positions.end = positions.end;
            loops[innermost].summary.add_block(input, block, &mut live_units);
        }
        // Backwards, so that a loop is complete before it is added to the one around it.
        for block in flow.blocks().rev() {
            if let Some(inner) = loop_of_header[block].get()
                && let Some(outer_header) = flow.outer_header(block.index())
                && let Some(outer) = loop_of_header[BlockId::new(outer_header)].get()
                && let Ok([inner, outer]) = loops.get_disjoint_mut([inner.index(), outer.index()])
            {
                outer.positions.end = outer.positions.end.max(inner.positions.end);
                outer.summary.add_inner_loop(&inner.summary);
            }
        }
        Self { input, block_starts, loops, loop_of_header, clobbers, uses: OnceCell::new(), defs: OnceCell::new() }
    }

    /// The positions of a reachable block's instructions.
    #[inline]
    pub fn block_positions(&self, block: BlockId) -> IdRange<Position> {
        IdRange::with_len(self.block_starts[block], self.input.function.instructions(block).len())
    }

    #[inline]
    pub fn loop_headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.loop_of_header[block].get()
    }

    #[inline]
    pub fn loop_positions(&self, id: LoopId) -> IdRange<Position> {
        self.loops[id].positions
    }

    /// Hands over a loop's summary, which is needed once, at its header.
    pub fn take_summary(&mut self, id: LoopId) -> LoopSummary {
        std::mem::take(&mut self.loops[id].summary)
    }

    /// For each web, the positions of the entries that `is_wanted` picks. A coalesced copy does not count.
    fn positions(&self, is_wanted: impl Fn(&UseDef<WebId>) -> bool) -> Lists<WebId, Position> {
        let Input { function, flow, live, webs, .. } = self.input;
        let mut found = Vec::with_capacity(live.use_defs.items.len());
        for block in flow.blocks() {
            for (position, instruction) in self.block_positions(block).iter().zip(function.instructions(block).iter()) {
                let use_defs = &live.use_defs[instruction];
                let is_coalesced = function.is_copy(instruction) && use_defs[0].id == use_defs[use_defs.len() / 2].id;
                if !is_coalesced {
                    found.extend(use_defs.iter().filter(|it| is_wanted(it)).map(|it| (it.id, position)));
                }
            }
        }
        Lists::group(webs.len(), &found)
    }

    /// The positions of a web's uses, in ascending order.
    #[inline]
    pub fn uses(&self, web: WebId) -> &[Position] {
        &self.uses.get_or_init(|| self.positions(|it| it.is_use))[web]
    }

    pub fn uses_in(&self, web: WebId, range: IdRange<Position>) -> &[Position] {
        within(self.uses(web), range)
    }

    pub fn has_def_in(&self, web: WebId, range: IdRange<Position>) -> bool {
        !within(&self.defs.get_or_init(|| self.positions(|it| it.is_def))[web], range).is_empty()
    }

    pub fn has_clobber_in(&self, range: IdRange<Position>) -> bool {
        !within(&self.clobbers, range).is_empty()
    }
}

fn within(sorted: &[Position], range: IdRange<Position>) -> &[Position] {
    let rest = &sorted[sorted.partition_point(|&position| position < range.start)..];
    &rest[..rest.partition_point(|&position| position < range.end)]
}
