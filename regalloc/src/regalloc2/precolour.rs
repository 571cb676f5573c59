//! Chooses the registers of a run that regalloc2 cannot express, by colouring a function that has nothing else.

use opsmith_core::internal::sort_by_number;

use super::ssa::value_of;
use crate::allocation::Location;
use crate::colouring;
use crate::containers::{Id, IdRange, IdVec};
use crate::liveness::{LaneId, LaneLiveness, LiveSets};
use crate::problem::{
    AllocationError, Allowed, Function, InstId, Operand, OperandId, Part, Pools, Problem, Settings, ValueId,
};

/// Whether what a run leaves in one of its values is used later.
pub(super) fn is_live_after(sets: &LiveSets<LaneId>, run: IdRange<InstId>, value: ValueId) -> bool {
    let mentions = |at: InstId| sets.use_defs[at].iter().filter(move |it| value_of(it.id) == value);
    let last = run.iter().rfind(|&at| mentions(at).next().is_some());
    last.is_some_and(|last| mentions(last).any(|it| it.is_live_after))
}

/// Sets the locations of a run's operands. The stand-in function defines the run's inputs, runs it, and then reads the
/// values that are live after it.
pub(super) fn precolour(
    pools: &Pools,
    function: Function,
    sets: &LiveSets<LaneId>,
    run: IdRange<InstId>,
    locations: &mut IdVec<OperandId, Location>,
) -> Result<(), AllocationError> {
    let mut stand_in = Problem::new();
    stand_in.allow_undefined();
    let mut values: Vec<ValueId> = run.iter().flat_map(|at| function.operands(at)).map(|it| it.part.value).collect();
    sort_by_number(&mut values, |value| value.0);
    values.dedup();
    let renamed = |value: ValueId| ValueId::new(values.partition_point(|&other| other < value));
    for &value in &values {
        let own = stand_in.add_value(*function.value(value));
        if run.iter().flat_map(|at| &sets.use_defs[at]).any(|it| it.is_use && value_of(it.id) == value) {
            stand_in.push([Operand::write(own)]);
        }
    }
    let first = stand_in.instruction_count();
    for at in run.iter() {
        let operands = function.operands(at).iter().map(|operand| {
            let part = Part { value: renamed(operand.part.value), ..operand.part };
            let allowed = match operand.allowed {
                Allowed::ANY => Allowed::ANY,
                limited => stand_in.allow(function.registers(limited)),
            };
            Operand { part, allowed, ..*operand }
        });
        let operands: Vec<Operand> = operands.collect();
        stand_in.push(operands);
        function.clobbers(at).iter().for_each(|it| stand_in.clobber(it.class, it.registers, it.surviving_bytes));
        if at != run.start {
            stand_in.join_to_previous();
        }
    }
    for &value in values.iter().filter(|&&value| is_live_after(sets, run, value)) {
        stand_in.push([Operand::read(renamed(value)).or_slot()]);
    }
    stand_in.push([]);
    stand_in.end_block([]);
    let stand_in = Function::new(&stand_in);
    let solved = LaneLiveness::new(stand_in)
        .and_then(|liveness| colouring::allocate(pools, stand_in, liveness, &Settings::default()))
        .map_err(|error| {
            let offset = error.instruction.map_or(0, |at| at.saturating_sub(first).min(run.len() - 1));
            AllocationError::at(run.start.plus(offset), error.kind)
        })?;
    for (at, own) in run.iter().zip(first..) {
        locations[function.operand_ids(at)].copy_from_slice(solved.locations(own));
    }
    Ok(())
}
