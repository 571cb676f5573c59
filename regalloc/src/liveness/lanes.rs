//! The numbering of lanes.

use super::UseDef;
use crate::containers::{Id, IdRange, IdVec, Lists, id_types};
use crate::problem::{Function, InstId, ValueId};

id_types! {
    /// One member of one value. The members of a value have consecutive ids.
    pub(crate) struct LaneId;
}

#[derive(Clone, Debug)]
pub(crate) struct Lanes {
    /// The first lane of each value.
    firsts: IdVec<ValueId, LaneId>,
    count: usize,
}

impl Lanes {
    pub(super) fn new(function: Function) -> Self {
        let mut count = 0;
        let firsts = function.values().iter().map(|value| {
            let first = LaneId::new(count);
            count += usize::from(value.count);
            first
        });
        Self { firsts: firsts.collect(), count }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The value that a lane belongs to.
    pub fn value(&self, lane: LaneId) -> ValueId {
        ValueId::new(self.firsts.partition_point(|&first| first <= lane) - 1)
    }

    /// Which member of its value a lane is.
    pub fn member(&self, lane: LaneId) -> u8 {
        (lane.index() - self.firsts[self.value(lane)].index()) as u8
    }

    /// The uses and defs of each instruction, without the flags that need liveness.
    pub(super) fn use_defs(&self, function: Function) -> Lists<InstId, UseDef<LaneId>> {
        let mut use_defs = Lists::with_capacity(function.instruction_count(), function.operand_count());
        for instruction in function.all_instructions() {
            for operand in function.operands(instruction) {
                let first = self.firsts[operand.part.value].plus(operand.part.first.into());
                let (is_use, is_def) = (operand.access.needs_value(), operand.access.writes());
                for id in IdRange::with_len(first, operand.part.count.into()).iter() {
                    use_defs.items.push(UseDef { id, is_use, is_def, is_live_after: false, is_kill: false });
                }
            }
            use_defs.close();
        }
        use_defs
    }
}
