//! The adapter to the regalloc2 crate: it puts a problem into SSA form, translates it, runs regalloc2's backtracking
//! allocator, and reads the result back.

mod classes;
mod function;
mod operands;
mod precolour;
mod read_back;
mod ssa;
mod translate;

use regalloc2::{RegallocOptions, VReg};

use self::classes::Classes;
use self::ssa::Ssa;
use crate::allocation::Allocation;
use crate::liveness::LaneLiveness;
use crate::problem::{AllocationError, AllocationErrorKind, Function, Pools, RegisterFile};

pub(crate) fn allocate(
    file: &RegisterFile,
    pools: &Pools,
    function: Function,
    liveness: &LaneLiveness,
) -> Result<Allocation, AllocationError> {
    let classes = Classes::new(pools, function).map_err(AllocationErrorKind::Unsupported)?;
    let ssa = Ssa::new(function, liveness);
    // An undefined block argument needs a name of its own too.
    let most_names = ssa.name_count() + function.operand_count() + liveness.undefined.len() * function.block_count();
    if most_names >= VReg::MAX {
        return Err(AllocationErrorKind::Unsupported("it has too many values").into());
    }
    let translation = translate::translate(pools, function, liveness, &classes, &ssa)?;
    let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
    let output = regalloc2::run(&translation.code, &classes.environment(file), &options)
        .map_err(|_| AllocationErrorKind::Unsupported("it found no registers for an instruction"))?;
    Ok(read_back::read_back(function, &classes, translation, &output).finish(pools, function, &liveness.flow))
}
