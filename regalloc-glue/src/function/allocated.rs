//! A function between allocation and emission.

use std::cell::{Cell, RefCell};
use std::fmt;

use opsmith_core::internal::watch::{FAMILIES, Traits};
use opsmith_core::{Label, VirtualRegister};
use opsmith_regalloc::{
    Allocation, AllocationError, AllocationErrorKind, Allocator, Location, MAX_LIVE_INS, Memory, Problem, RegisterFile,
    Settings, allocate_in,
};

use super::problem::{Pool, describe};
use super::{Workspace, clobbers, demote, emit, idioms};
use crate::error::{BuilderError, Error};
use crate::frame::Frame;
use crate::ir::{Allocate, Body, Description, Insertion, Item, Solution, Stage};
use crate::isa::{BodyOf, BuilderOps, ContextOf, Isa, SolutionOf};
use crate::manager::RegisterManager;
use crate::register::{MachineRegister, Virtual};
use crate::signature::Signature;

pub(super) type AllocatedInst<I> = <<I as Isa>::Ops as BuilderOps<I>>::Allocated;

/// A function with no more items is not expected to reach [`MAX_LIVE_INS`], so its blocks and registers are not
/// counted. The square of this is 64 times below the limit, which leaves room for large groups.
const LARGE_FUNCTION_ITEMS: usize = MAX_LIVE_INS.isqrt() / 8;
/// The live-ins that successive demotions aim for. The first leaves a margin, because its estimate ignores loops. The
/// second demotes every value that can be.
const DEMOTION_BUDGETS: [usize; 2] = [MAX_LIVE_INS / 4, 0];

/// A function that has its machine registers, from [`FunctionBuilder::allocate`](crate::FunctionBuilder::allocate).
#[must_use = "nothing is in the assembler before `emit`"]
pub struct Allocated<'a, I: Isa> {
    a: &'a mut I::Assembler,
    name: &'a str,
    frame: Frame<'a, I>,
    solved: Emittable<I>,
    workspace: Option<&'a mut Workspace<I>>,
}

impl<I: Isa> fmt::Debug for Allocated<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocated")
            .field("name", &self.name)
            .field("allocation", self.allocation())
            .finish_non_exhaustive()
    }
}

/// An allocated body with all that its emission needs.
pub(super) struct Emittable<I: Isa> {
    pub body: BodyOf<I>,
    pub description: Description,
    pub pool: Pool,
    file: RegisterFile,
    pub allocation: Allocation,
    /// Each of the description's instructions with its machine registers, if it can be reached.
    insts: Vec<Option<AllocatedInst<I>>>,
    pub insertions: Vec<Insertion<AllocatedInst<I>>>,
}

impl<I: Isa> Emittable<I> {
    /// The instruction of the item at `index`.
    pub fn inst(&self, index: usize) -> AllocatedInst<I> {
        let position = self.description.instructions.partition_point(|&other| other < index);
        self.insts[position].expect("it can be reached")
    }
}

/// Allocates bodies for one function.
struct BodyAllocator<'s, I: Isa> {
    manager: &'s RegisterManager<I>,
    signature: &'s Signature<I>,
    file: &'s RegisterFile,
    settings: &'s Settings,
    memory: RefCell<&'s mut Memory>,
    /// An old problem, for its memory.
    spare: Cell<Problem>,
    /// The latest body that could not be allocated.
    refused: Cell<Option<BodyOf<I>>>,
}

impl<I: Isa> Allocate<I::Inst, ContextOf<I>> for BodyAllocator<'_, I> {
    fn describe(&self, body: &BodyOf<I>) -> Result<Description, Error> {
        describe(body, self.manager, self.signature, self.spare.take())
    }

    fn allocate(&self, body: BodyOf<I>) -> Result<SolutionOf<I>, Error> {
        let description = self.describe(&body)?;
        match allocate_in(&mut self.memory.borrow_mut(), self.file, &description.problem, self.settings) {
            Ok(allocation) => Ok(Solution { body, description, allocation, insertions: Vec::new() }),
            Err(error) => {
                let error = explain::<I>(&body, &description, error);
                self.refused.set(Some(body));
                Err(error)
            }
        }
    }
}

impl<'a, I: Isa> Allocated<'a, I> {
    pub(super) fn new(
        a: &'a mut I::Assembler,
        name: &'a str,
        mut frame: Frame<'a, I>,
        mut body: BodyOf<I>,
        settings: &Settings,
        mut workspace: Option<&'a mut Workspace<I>>,
    ) -> Result<Self, Error> {
        frame.check_scratch()?;
        let pool = Pool::of(frame.registers);
        let file = pool.register_file(frame.registers, frame.signature);
        let mut settings = settings.clone();
        if I::Ops::HAS_MODES && body.summary.traits.has(Traits::MODE_CHANGE) {
            keep_sizes_apart(&body, &mut settings)?;
        }
        let mut own = None;
        let kept = workspace.as_deref_mut().unwrap_or_else(|| own.insert(Workspace::default()));
        let (memory, spare) = (RefCell::new(&mut kept.allocator), Cell::new(std::mem::take(&mut kept.problem)));
        let (manager, signature, refused) = (frame.registers, frame.signature, Cell::new(None));
        let allocator = BodyAllocator { manager, signature, file: &file, settings: &settings, memory, spare, refused };
        // If the stage rewrites the body, a retry needs a copy. One is made only for a function that can exceed the limit.
        let blocks = || body.items.iter().filter(|item| item.ends_block()).count();
        let registers = || body.values.iter().map(|info| usize::from(info.count)).sum::<usize>();
        let is_large = body.items.len() > LARGE_FUNCTION_ITEMS && blocks().saturating_mul(registers()) > MAX_LIVE_INS;
        let mut budgets = DEMOTION_BUDGETS.into_iter().filter(|_| is_large);
        let target = frame.registers.features();
        let mut run_stage = |body| <I::Ops as BuilderOps<I>>::Stage::run(body, target, a, &allocator);
        let solution = loop {
            let Some(budget) = budgets.next() else { break run_stage(body)? };
            let copy = <I::Ops as BuilderOps<I>>::Stage::rewrites(&body).then(|| body.clone());
            match run_stage(body) {
                Err(Error::Allocation { error, .. }) if error.kind == AllocationErrorKind::TooMuchLive => {
                    body = copy.or_else(|| allocator.refused.take()).expect("the allocator has kept it");
                    let description = allocator.describe(&body)?;
                    demote::demote(&mut body, &description, &mut frame, budget)?;
                }
                solved => break solved?,
            }
        };
        clobbers::check_flags_and_scratch::<I>(&solution)?;
        clobbers::check_mode_changes::<I>(&solution, &file)?;
        let Solution { body, description, allocation, insertions: unallocated } = solution;

        // The assembler may refuse an operand. That has to show now, before any of the function is emitted.
        let mut insts = std::mem::take(&mut kept.insts);
        insts.clear();
        insts.resize(description.instructions.len(), None);
        let mut block = 0;
        for (&index, entry) in description.instructions.iter().zip(&mut insts) {
            while description.blocks.items[block].end <= index {
                block += 1;
            }
            if allocation.is_reachable(block)
                && let Item::Inst { inst, .. } | Item::Branch { inst, .. } = &body.items[index]
            {
                let mut locations = allocation.locations(index).iter();
                let (ignored, mut destination) = (I::Ops::ignored_inputs(inst), None);
                let allocated = I::Ops::allocated(inst, &mut |register, usage| {
                    if idioms::is_ignored_source(ignored, usage) {
                        return idioms::stand_in(register, usage, destination);
                    }
                    let number = match pool.manages(register).then(|| locations.next()) {
                        None => machine_number(register),
                        Some(Some(&Location::Register(number))) => number,
                        Some(_) => unreachable!("an instruction's operands are in registers"),
                    };
                    if usage.access.writes() {
                        destination = Some((usage.class, number));
                    }
                    number
                });
                *entry = Some(allocated.map_err(|error| body.refuse(index, error))?);
            }
        }
        let mut insertions = Vec::new();
        for &Insertion { place, ref inst } in &unallocated {
            let inst = I::Ops::allocated(inst, &mut |register, _| machine_number(register))?;
            insertions.push(Insertion { place, inst });
        }
        let solved = Emittable { body, description, pool, file, allocation, insts, insertions };
        Ok(Self { a, name, frame, solved, workspace })
    }

    /// The allocator's input. Its classes are the general, vector, mask and floating-point registers.
    pub fn problem(&self) -> (&RegisterFile, &Problem) {
        (&self.solved.file, &self.solved.description.problem)
    }

    /// The allocator's output, which also tells which allocator ran.
    pub fn allocation(&self) -> &Allocation {
        &self.solved.allocation
    }

    /// Has the symbolic checker prove that every instruction gets the values that it names.
    pub fn check(&self) -> Result<(), Error> {
        let Emittable { body, description, file, allocation, .. } = &self.solved;
        opsmith_regalloc::check(file, &description.problem, allocation)
            .map_err(|error| explain::<I>(body, description, error))
    }

    /// The function with live ranges, pressure, inserted moves, and the reason for each spill.
    pub fn listing(&self) -> Result<String, Error> {
        let Emittable { body, description, file, allocation, .. } = &self.solved;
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
        self.emit_framed().map(|(entry, _)| entry)
    }

    /// As [`emit`](Self::emit). It also tells how far the frame pointer lies above the stack pointer between prologue and
    /// epilogue, unless the function has none, or has slots that are scalable or aligned to more than 16 bytes.
    pub fn emit_framed(self) -> Result<(Label, Option<u32>), Error> {
        let closed = emit::function(self.a, self.name, self.frame, &self.solved);
        if let Some(kept) = self.workspace {
            let Emittable { body, description, insts, .. } = self.solved;
            (kept.values, kept.items, kept.insts, kept.problem) = (body.values, body.items, insts, description.problem);
            kept.items.clear();
        }
        closed.map(|it| (it.entry, it.fixed_bytes))
    }
}

fn machine_number(register: Virtual) -> u8 {
    register.number().expect("it is a machine register")
}

/// Across a change of streaming mode, a value of a fixed size must not be moved or spilled as a scalable one.
fn keep_sizes_apart<N, C>(body: &Body<N, C>, settings: &mut Settings) -> Result<(), Error> {
    if settings.allocator == Some(Allocator::Regalloc2) {
        return Err(BuilderError::Regalloc2WithModeChange.into());
    }
    let size = |register: Virtual| register.value_id().map(|value| body.values[value].size);
    if body.items.iter().any(|item| matches!(*item, Item::Copy { to, from, .. } if size(to) != size(from))) {
        settings.coalescing_factor = 0.0;
    }
    Ok(())
}

/// Words an allocator's error with the instruction's text and the machine register's name, in place of their numbers.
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
    let location = error.instruction.and_then(|index| body.site(index));
    Error::Allocation { error, message, location }
}
