//! The stage that gives RISC-V's vector instructions their `vl` and `vtype`.
//!
//! Its input is a body whose vector instructions each carry a [`Config`]. Its output is an allocated body with explicit
//! `vsetvli`s. The steps are:
//!
//! 1. `program` reads the body into a form that is easier to analyse.
//! 2. `lmul` finds the regions that have to share an LMUL, and starts each at its largest.
//! 3. `demand` finds the elements that are read, and shortens the operations that compute more.
//! 4. `placement` decides where `vsetvli` goes and what it sets, and `rewrite` puts that into a new body.
//! 5. The allocator runs. If it spills a region's value, that region takes a smaller LMUL, and steps 3 to 5 repeat.
//! 6. `moves` finds the allocator's copies that may run under an invalid `vtype`. Each gets a `vsetivli`.
//!
//! For a body without a `Config`, `explicit` checks the user's own `vsetvli`s in place of steps 1 to 4.

mod classify;
mod config;
mod demand;
mod explicit;
mod lmul;
mod moves;
mod operation;
mod placement;
mod program;
mod rewrite;
mod state;
mod visit;

use opsmith_core::{Buffer, RegisterClass, VirtualRegister};
use opsmith_regalloc::AllocationErrorKind;
use opsmith_riscv::forms::vsetivli;
use opsmith_riscv::registers::{Gpr, ZERO};
use opsmith_riscv::{Feature, Features, Inst, Lmul, Sew, Vtype};

use crate::error::Error;
use crate::ir::{Allocate, Body, Insertion, Item, Solution, Stage};
use crate::register::Virtual;
pub use classify::{StateAccess, state_access, takes_config};
pub use config::{Config, Context, Length};
use lmul::Regions;
use program::{Program, RegId};
use rewrite::Rewritten;
use state::Vlen;
pub use visit::{visit, visit_under};

/// The most registers of one operand.
pub const MAX_GROUP_REGISTERS: u8 = 8;

type RiscvBody = Body<Inst<Virtual>, Context>;
type RiscvItem = Item<Inst<Virtual>, Context>;
type RiscvSolution = Solution<Inst<Virtual>, Context>;

pub enum VsetvliStage {}

impl Stage<Inst<Virtual>, Context, Feature> for VsetvliStage {
    fn rewrites(body: &RiscvBody) -> bool {
        body.items
            .iter()
            .any(|item| matches!(item, Item::Inst { context: Context::Operation(_) | Context::Grant(_), .. }))
    }

    fn run(
        body: RiscvBody,
        target: &Features,
        labels: &mut Buffer,
        allocator: &impl Allocate<Inst<Virtual>, Context>,
    ) -> Result<RiscvSolution, Error> {
        let mut solution = if Self::rewrites(&body) {
            configure_and_allocate(&body, target, labels, allocator)?
        } else {
            explicit::check(&body, target)?;
            allocator.allocate(body)?
        };
        let set_any_vtype =
            |place| Insertion { place, inst: vsetivli::new(zero(), 1, Vtype::new(Sew::E8, Lmul::M1)).into() };
        solution.insertions = moves::invalid_vtype_moves(&solution).into_iter().map(set_any_vtype).collect();
        Ok(solution)
    }
}

fn configure_and_allocate(
    body: &RiscvBody,
    target: &Features,
    labels: &mut Buffer,
    allocator: &impl Allocate<Inst<Virtual>, Context>,
) -> Result<RiscvSolution, Error> {
    let description = allocator.describe(body)?;
    let (program, vlen) = (Program::new(body, &description.problem, target)?, Vlen::of(target));
    let mut regions = Regions::new(&program, body, vlen)?;
    loop {
        let Rewritten { body: rewritten, origins } =
            rewrite::rewrite(body, &program, &regions.vtypes(&program), vlen, labels)?;
        let solved = allocator.allocate(rewritten);
        let under_pressure: Vec<RegId> = match &solved {
            Ok(solution) => {
                let spilled = solution.allocation.spills().iter().map(|spill| spill.value);
                // The values that the rewriting has added are in no region.
                let members = spilled
                    .filter_map(|value| Some((body.register(value), body.values.get(value)?.count)))
                    .flat_map(|(first, count)| (0..count).map(move |member| first.after(member)));
                regions.spilled_by_pressure(members.filter_map(|member| program.reg(member)), &program)
            }
            Err(Error::Allocation { error, .. })
                if let (AllocationErrorKind::Unsatisfiable(_), Some(index)) = (&error.kind, error.instruction) =>
            {
                program.steps[origins[index]].vector_accesses(&program).iter().map(|access| access.register).collect()
            }
            Err(_) => Vec::new(),
        };
        if !regions.shrink(&under_pressure) {
            return solved;
        }
    }
}

fn zero() -> Gpr<Virtual> {
    Gpr::of(Virtual::pinned(RegisterClass::General, ZERO.number()))
}
