//! A function between allocation and emission.

use std::fmt;

use opsmith_core::internal::watch::{FAMILIES, Traits};
use opsmith_core::{Label, VirtualRegister};
use opsmith_regalloc::{
    Allocation, AllocationError, AllocationErrorKind, Allocator, Location, MAX_LIVE_INS, Problem, RegisterFile,
    Settings,
};

use super::problem::{Pool, describe};
use super::{clobbers, demote, emit};
use crate::error::{Error, refusal};
use crate::frame::Frame;
use crate::ir::{Allocate, Body, Description, Insertion, Item, Solution, Stage};
use crate::isa::{BodyOf, BuilderOps, ContextOf, Isa, SolutionOf};
use crate::manager::RegisterManager;
use crate::register::{MachineRegister, Virtual};
use crate::signature::Signature;

pub(super) type AllocatedInst<I> = <<I as Isa>::Ops as BuilderOps<I>>::Allocated;

/// A function that has its machine registers, from [`FunctionBuilder::allocate`](crate::FunctionBuilder::allocate).
#[must_use = "nothing is in the assembler before `emit`"]
pub struct Allocated<'a, I: Isa> {
    a: &'a mut I::Assembler,
    name: &'a str,
    frame: Frame<'a, I>,
    solved: Solved<I>,
}

impl<I: Isa> fmt::Debug for Allocated<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocated")
            .field("name", &self.name)
            .field("allocation", self.allocation())
            .finish_non_exhaustive()
    }
}

pub(super) struct Solved<I: Isa> {
    pub body: BodyOf<I>,
    pub description: Description,
    pub pool: Pool,
    file: RegisterFile,
    pub allocation: Allocation,
    /// By item, for the instructions that can be reached.
    pub insts: Vec<Option<AllocatedInst<I>>>,
    pub insertions: Vec<Insertion<AllocatedInst<I>>>,
}

/// Allocates bodies for one function.
struct BodyAllocator<'s, I: Isa> {
    manager: &'s RegisterManager<I>,
    signature: &'s Signature<I>,
    file: &'s RegisterFile,
    settings: &'s Settings,
}

impl<I: Isa> Allocate<I::Inst, ContextOf<I>> for BodyAllocator<'_, I> {
    fn describe(&self, body: &BodyOf<I>) -> Result<Description, Error> {
        describe(body, self.manager, self.signature)
    }

    fn allocate(&self, body: BodyOf<I>) -> Result<SolutionOf<I>, Error> {
        let description = self.describe(&body)?;
        let allocation = opsmith_regalloc::allocate(self.file, &description.problem, self.settings)
            .map_err(|error| explain::<I>(&body, &description, error))?;
        Ok(Solution { body, description, allocation, insertions: Vec::new() })
    }
}

impl<'a, I: Isa> Allocated<'a, I> {
    pub(super) fn new(
        a: &'a mut I::Assembler,
        name: &'a str,
        mut frame: Frame<'a, I>,
        mut body: BodyOf<I>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        frame.check_scratch()?;
        let pool = Pool::of(frame.registers);
        let file = pool.register_file(frame.registers, frame.signature);
        let mut settings = settings.clone();
        if body.summary.traits.has(Traits::MODE_CHANGE) {
            keep_sizes_apart(&body, &mut settings)?;
        }
        let allocator =
            BodyAllocator { manager: frame.registers, signature: frame.signature, file: &file, settings: &settings };
        // Only a function of this size can pass the limit, and so needs the copy.
        let blocks = || body.items.iter().filter(|item| item.ends_block()).count();
        let cells = || body.values.iter().map(|shape| usize::from(shape.count)).sum::<usize>();
        let is_large = body.items.len() > MAX_LIVE_INS.isqrt() / 8 && blocks().saturating_mul(cells()) > MAX_LIVE_INS;
        let mut budgets = [MAX_LIVE_INS / 4, 0].into_iter().filter(|_| is_large);
        let target = frame.registers.features();
        let mut run_stage = |body| <I::Ops as BuilderOps<I>>::Stage::run(body, target, a, &allocator);
        let solution = loop {
            let Some(budget) = budgets.next() else { break run_stage(body)? };
            match run_stage(body.clone()) {
                Err(Error::Allocation { error, .. }) if error.kind == AllocationErrorKind::TooMuchLive => {
                    let description = allocator.describe(&body)?;
                    demote::demote(&mut body, &description, &mut frame, budget)?;
                }
                solved => break solved?,
            }
        };
        clobbers::check_flags_and_scratch::<I>(&solution)?;
        clobbers::check_mode_changes::<I>(&solution, &file)?;
        let Solution { body, description, allocation, insertions } = solution;

        // The assembler may still refuse an operand, and must do so before it has any of the function.
        let mut insts = vec![None; body.items.len()];
        let reachable =
            description.blocks.items.iter().enumerate().filter(|(block, _)| allocation.is_reachable(*block));
        for index in reachable.flat_map(|(_, items)| items.clone()) {
            if let Item::Inst { inst, .. } | Item::Branch { inst, .. } = &body.items[index] {
                let mut locations = allocation.locations(index).iter();
                let allocated = I::Ops::allocated(inst, |register, _| match pool.manages(register) {
                    true => match locations.next() {
                        Some(&Location::Register(number)) => number,
                        _ => unreachable!("an instruction's operands are in registers"),
                    },
                    false => machine_number(register),
                });
                insts[index] = Some(allocated.map_err(|error| refusal(inst, error))?);
            }
        }
        let allocate = |Insertion { place, inst }| {
            I::Ops::allocated(&inst, |register, _| machine_number(register)).map(|inst| Insertion { place, inst })
        };
        let insertions = insertions.into_iter().map(allocate).collect::<Result<_, _>>()?;
        Ok(Self { a, name, frame, solved: Solved { body, description, pool, file, allocation, insts, insertions } })
    }

    /// What the allocator was asked. Its classes are the general, vector, mask and floating-point registers.
    pub fn problem(&self) -> (&RegisterFile, &Problem) {
        (&self.solved.file, &self.solved.description.problem)
    }

    /// What it answered, and which allocator it was.
    pub fn allocation(&self) -> &Allocation {
        &self.solved.allocation
    }

    /// Has the symbolic checker prove that every instruction gets the values that it names.
    pub fn check(&self) -> Result<(), Error> {
        let Solved { body, description, file, allocation, .. } = &self.solved;
        opsmith_regalloc::check(file, &description.problem, allocation)
            .map_err(|error| explain::<I>(body, description, error))
    }

    /// The function with live ranges, pressure, inserted moves, and the reason for each spill.
    pub fn listing(&self) -> Result<String, Error> {
        let Solved { body, description, file, allocation, .. } = &self.solved;
        let mut file = file.clone();
        for (class, described) in FAMILIES.into_iter().zip(&mut file.classes) {
            let name = |number| MachineRegister { class, number }.named::<I>().to_string();
            described.names = (0..described.count as u8).map(name).collect();
        }
        opsmith_regalloc::listing(&file, &description.problem, Some(allocation), |index| body.text(index).to_string())
            .map_err(|error| explain::<I>(body, description, error))
    }

    /// Appends the function to the assembler, and returns the label of its entry. After an error, the assembler has
    /// nothing of it.
    pub fn emit(self) -> Result<Label, Error> {
        emit::function(self.a, self.name, self.frame, &self.solved)
    }
}

fn machine_number(register: Virtual) -> u8 {
    register.number().expect("it is a machine register")
}

/// Across a change of streaming mode, a value of a fixed size must not be moved or spilled as a scalable one.
fn keep_sizes_apart<N, C>(body: &Body<N, C>, settings: &mut Settings) -> Result<(), Error> {
    if settings.allocator == Some(Allocator::Regalloc2) {
        return Err(Error::invalid("regalloc2 moves all vectors at one size, so it takes no change of streaming mode"));
    }
    let size = |register: Virtual| register.part().map(|(index, _)| body.values[index].size);
    if body.items.iter().any(|item| matches!(*item, Item::Copy { to, from, .. } if size(to) != size(from))) {
        settings.coalescing_factor = 0.0;
    }
    Ok(())
}

/// Puts the instruction's text, and a machine register's name, in place of their numbers.
fn explain<I: Isa>(body: &BodyOf<I>, description: &Description, error: AllocationError) -> Error {
    let pinned = match error.kind {
        AllocationErrorKind::Undefined(value) => (value.0 as usize).checked_sub(body.values.len()),
        _ => None,
    };
    let reason = match pinned {
        Some(index) => format!("{} is read before it is written", description.pinned[index].register.named::<I>()),
        None => error.kind.to_string(),
    };
    let message = match error.instruction {
        Some(index) => format!("`{}`: {reason}", body.text(index)),
        None => reason,
    };
    Error::Allocation { error, message }
}
