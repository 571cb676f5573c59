//! Renumbering: splits each value into webs. A web is a set of defs and uses that must share a name, because each use
//! is in one web with all the defs that reach it.

use super::penalties::PenaltyId;
use crate::containers::{Id, IdVec, PackedOption, UnionFind, id_types};
use crate::liveness::{ControlFlow, LaneId, LiveSets};
use crate::problem::{BlockId, ClassId, Function, InstructionKind, Size, Value, ValueId};

id_types! {
    /// A web. They are numbered in the order in which they first appear.
    pub(crate) struct WebId;
    /// A stretch of one lane's live range within a block. It starts at a def or at the start of the block.
    struct SegmentId;
}

/// What lives in one register. A group is not split: it has one web for each member, with consecutive ids.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Web {
    pub value: ValueId,
    /// Which member of its value it is.
    pub member: u8,
    /// How many members its value has.
    pub count: u8,
    pub is_group: bool,
    pub class: ClassId,
    pub size: Size,
    pub is_pinned: bool,
    /// Whether it is live into a block, and its lane is used on some path that has not defined it.
    pub may_be_undefined: bool,
    /// The loads and stores that it would need if it lived in memory, each weighted by its block's frequency.
    pub spill_weight: f32,
    pub penalties: PackedOption<PenaltyId>,
    pub colour: Option<u8>,
    /// The register of its most frequent fixed operand.
    pub hint: Option<u8>,
}

impl Web {
    fn new(id: ValueId, value: &Value, member: u8) -> Self {
        Self {
            value: id,
            member,
            count: value.count,
            is_group: value.is_group(),
            class: value.class,
            size: value.size,
            is_pinned: value.is_pinned,
            may_be_undefined: false,
            spill_weight: 0.0,
            penalties: PackedOption::NONE,
            colour: None,
            hint: None,
        }
    }

    /// The id of the first member of its group, given its own.
    #[inline]
    pub fn leader(&self, own: WebId) -> WebId {
        own.minus(self.member.into())
    }
}

/// The segments of all lanes. The first ones are the entries of the live-in sets, in their order.
struct Segments {
    /// Two segments are in one set if they meet on an edge.
    joined: UnionFind<SegmentId>,
    /// The segment of each item of [`LiveSets::use_defs`].
    of_use_def: Vec<SegmentId>,
}

/// Finds the webs, and renames the lanes in `live` to them. The names in blocks that cannot be reached mean nothing.
pub(crate) fn renumber(
    function: Function,
    flow: &ControlFlow,
    live: LiveSets<LaneId>,
    lane_count: usize,
    undefined: &[LaneId],
) -> (IdVec<WebId, Web>, LiveSets<WebId>) {
    let Segments { mut joined, of_use_def } = find_segments(function, flow, &live, lane_count);
    let mut use_defs = live.use_defs.map(|it| it.renamed(WebId::default()));
    let mut web_of_root = IdVec::filled(joined.len(), PackedOption::NONE);
    let mut leader_of_group = IdVec::filled(function.values().len(), PackedOption::NONE);
    let mut webs: IdVec<WebId, Web> = IdVec::with_capacity(function.values().len());
    for block in flow.blocks() {
        let frequency = flow.frequency(block);
        for instruction in function.instructions(block).iter() {
            // A constant is rematerialised and not stored, so its def adds nothing to the cost of a spill.
            let weight = if function.kind(instruction) == InstructionKind::Constant { 0.0 } else { frequency };
            let range = use_defs.range(instruction);
            let mut entries = use_defs.items[range.clone()].iter_mut().zip(&of_use_def[range]);
            for operand in function.operands(instruction) {
                let (id, value) = (operand.part.value, function.value_of(operand));
                let members = operand.part.first..operand.part.first + operand.part.count;
                for (member, (use_def, &segment)) in members.zip(&mut entries) {
                    let root = joined.find(segment);
                    let known = if value.is_group() { &mut leader_of_group[id] } else { &mut web_of_root[root] };
                    let leader = known.get().unwrap_or_else(|| {
                        let leader = webs.next_id();
                        webs.extend((0..value.count).map(|member| Web::new(id, value, member)));
                        *known = PackedOption::some(leader);
                        leader
                    });
                    use_def.id = leader.plus(member.into());
                    web_of_root[root] = PackedOption::some(use_def.id);
                    let loads_and_stores = u8::from(use_def.is_use) + u8::from(use_def.is_def);
                    webs[use_def.id].spill_weight += weight * f32::from(loads_and_stores);
                }
            }
        }
    }
    let mut segment = SegmentId::new(0);
    let live_in = live.live_in.map(|lane| {
        let web = web_of_root[joined.find(segment)].get().expect("a lane is live only on the way to a use");
        webs[web].may_be_undefined |= undefined.binary_search(&lane).is_ok();
        segment = segment.plus(1);
        web
    });
    (webs, LiveSets { use_defs, live_in })
}

fn find_segments(function: Function, flow: &ControlFlow, live: &LiveSets<LaneId>, lane_count: usize) -> Segments {
    /// A lane's latest segment, and the block that it is in.
    #[derive(Clone, Copy)]
    struct Latest {
        segment: SegmentId,
        block: PackedOption<BlockId>,
    }
    let (live_in_count, use_def_count) = (live.live_in.items.len(), live.use_defs.items.len());
    let mut joined = UnionFind::new(live_in_count, live_in_count + use_def_count);
    let mut of_use_def = vec![SegmentId::default(); use_def_count];
    let mut latest = IdVec::filled(lane_count, Latest { segment: SegmentId::default(), block: PackedOption::NONE });
    let live_in = |block| live.live_in.range(block).map(SegmentId::new).zip(&live.live_in[block]);
    for block in flow.blocks() {
        for (segment, &lane) in live_in(block) {
            latest[lane] = Latest { segment, block: PackedOption::some(block) };
        }
        for instruction in function.instructions(block).iter() {
            let range = live.use_defs.range(instruction);
            let (use_defs, segments) = (&live.use_defs.items[range.clone()], &mut of_use_def[range]);
            for (use_def, segment) in use_defs.iter().zip(&mut *segments).filter(|(it, _)| it.is_use) {
                *segment = latest[use_def.id].segment;
            }
            for (use_def, segment) in use_defs.iter().zip(segments).filter(|(it, _)| !it.is_use) {
                *segment = joined.add();
                if use_def.is_def {
                    latest[use_def.id] = Latest { segment: *segment, block: PackedOption::some(block) };
                }
            }
        }
        for successor in function.successors(block) {
            for (incoming, &lane) in live_in(successor).filter(|&(_, &lane)| latest[lane].block.is(block)) {
                let (outgoing, incoming) = (joined.find(latest[lane].segment), joined.find(incoming));
                joined.attach(incoming, outgoing);
            }
        }
    }
    Segments { joined, of_use_def }
}
