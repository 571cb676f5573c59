//! Control flow and liveness.
//!
//! Liveness is tracked per lane. A lane is one member of one value, as a sub-register lane is in LLVM, so a dead member
//! of a group holds no register.

mod dataflow;
mod flow;
mod lanes;
mod pressure;
mod sets;

pub use flow::ControlFlow;
pub(crate) use flow::Rank;
pub(crate) use lanes::{LaneId, Lanes};
pub use pressure::Liveness;
pub(crate) use sets::{LiveSets, UseDef};

use crate::problem::{AllocationError, Function};

/// The analyses that colouring and regalloc2 start from.
#[derive(Clone, Debug)]
pub(crate) struct LaneLiveness {
    pub flow: ControlFlow,
    pub lanes: Lanes,
    pub sets: LiveSets<LaneId>,
    /// The lanes that some path uses before it defines them, in ascending order.
    pub undefined: Vec<LaneId>,
}

impl LaneLiveness {
    pub fn new(function: Function) -> Result<Self, AllocationError> {
        let flow = ControlFlow::new(function.block_count(), |block| function.successor_numbers(block));
        let lanes = Lanes::new(function);
        let use_defs = lanes.use_defs(function);
        let dataflow::Solution { live_in, undefined } = dataflow::solve(function, &flow, &lanes, &use_defs)?;
        let mut sets = LiveSets { use_defs, live_in };
        if !undefined.is_empty() {
            sets.drop_undefined_uses(function, &flow, lanes.count());
        }
        sets.mark_kills(function, &flow, lanes.count());
        Ok(Self { flow, lanes, sets, undefined })
    }
}
