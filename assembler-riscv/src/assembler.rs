//! A buffer that knows RISC-V's compression, branches and padding.

use opsmith_core::internal::{FastPath, RequirementId, append_as};
use opsmith_core::{Buffer, Error, Label, Physical, Target};

use crate::Features;
use crate::architecture::{ARCHITECTURE, Riscv64};
use crate::body::Body;
use crate::branch::{Condition, tail_register};
use crate::encode::zero_as_address;
use crate::features::Feature;
use crate::form::{Form, Id};
use crate::forms::{addi, c_nop, jal, jalr};
use crate::inst::Inst;
use crate::registers::{Gpr, RA, ZERO};

/// Fills `code` with `nop`. The one to three bytes that are left over come first, as a zero and a `c.nop`, so that each
/// `nop` is aligned.
pub(crate) fn nops(code: &mut [u8]) {
    let (rest, words) = code.split_at_mut(code.len() % 4);
    let [low, high, ..] = <c_nop>::ID.word().to_le_bytes();
    rest.copy_from_slice([&[][..], &[0], &[low, high], &[0, low, high]][rest.len()]);
    words.chunks_exact_mut(4).for_each(|word| word.copy_from_slice(&<addi>::ID.word().to_le_bytes()));
}

/// Assembles RV64 code. Labels, constants and data are those of the [`Buffer`] that it dereferences to.
#[derive(Debug)]
pub struct Assembler {
    pub(crate) buffer: Buffer,
    pub(crate) target: Features,
    pub(crate) has_target: bool,
    fast_path: FastPath,
    compresses: bool,
    pub(crate) scratch: Option<Gpr>,
}

impl Default for Assembler {
    fn default() -> Self {
        Self {
            buffer: Buffer::for_architecture(&ARCHITECTURE, false),
            target: Features::none(),
            has_target: false,
            fast_path: FastPath::default(),
            compresses: false,
            scratch: None,
        }
    }
}

opsmith_core::assembler_methods! {
    pub trait Instruction;
    /// Appends an instruction, [compressed](Inst::compressed) if compression is on. A `c.` form is never changed.
    impl Assembler { buffer: self.buffer, fast_path: self.fast_path }
    isa: Riscv64, inst: Inst, form: Form, id: Id, is_fast: Self::is_fast, emit_slow: Self::emit_slow
}

impl Assembler {
    /// From here on, refuses the instructions that `target` cannot run, and chooses from what it has: it compresses
    /// if it can, and [`li`](Self::li) uses the bit-manipulation extensions. Without a target it chooses from RV64I.
    #[must_use]
    pub fn target(mut self, target: Features) -> Self {
        (self.target, self.has_target) = (target, true);
        self.fast_path.set_target::<Riscv64>(&target, &self.buffer);
        self.set_compression(true);
        self
    }

    /// Turns compression off for what follows, as for code that is patched later, or on again if the target has it.
    pub fn set_compression(&mut self, is_on: bool) {
        self.compresses = is_on && self.target.contains(Feature::ZCA);
    }

    /// Lends `scratch` to the jumps and branches that follow, which overwrite it on their way beyond 1 MiB. Without one
    /// they go through veneers. [`tail`](Self::tail) uses it too. With landing pads enforced it has to be t2.
    pub fn set_scratch(&mut self, scratch: Gpr) -> Result<(), Error> {
        if scratch == ZERO {
            return Err(zero_as_address());
        }
        self.scratch = Some(scratch);
        Ok(())
    }

    /// Takes back the register of [`set_scratch`](Self::set_scratch), for the branches that follow.
    pub fn take_scratch(&mut self) -> Option<Gpr> {
        self.scratch.take()
    }

    /// Whether a form with this requirement can take the fast path now.
    #[inline(always)]
    pub(crate) fn is_fast(&self, requirement: RequirementId) -> bool {
        !self.compresses && self.fast_path.admits(requirement)
    }

    #[inline(never)]
    fn emit_slow(&mut self, inst: Inst) -> Result<(), Error> {
        if self.has_target && (!self.fast_path.is_met(inst.form().requirement()) || inst.form().has_vtype()) {
            inst.check()?;
            inst.check_available(&self.target)?;
        }
        let short = if self.compresses { inst.compressed(&self.target) } else { None };
        let inst = short.as_ref().unwrap_or(&inst);
        append_as::<Riscv64>(&mut self.buffer, inst, || *inst, |buffer| inst.encode(buffer))
    }

    /// Loads any value, with the instructions of [`li`](crate::li).
    pub fn li(&mut self, rd: Gpr, value: i64) -> Result<(), Error> {
        crate::li(rd, value, &self.target).try_for_each(|inst| self.emit(inst))
    }

    /// As [`li`](Self::li), under the name that the other instruction sets have for it.
    #[inline]
    pub fn load_constant(&mut self, to: Gpr, value: u64) -> Result<(), Error> {
        self.li(to, value.cast_signed())
    }

    /// Loads the address of a label or symbol, with `auipc` and `addi`.
    pub fn la(&mut self, rd: Gpr, target: impl Into<Target>) -> Result<(), Error> {
        let (low, target) = (Inst::from(addi::new(rd, rd, 0)), target.into());
        append_as::<Riscv64>(
            &mut self.buffer,
            format_args!("la {rd}, {target}"),
            || low,
            |buffer| low.body().encode_after_auipc(buffer, target, 0),
        )
    }

    /// Appends the shortest jump that reaches `target`.
    #[inline]
    pub fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.relaxed(*Inst::from(jal::new(ZERO, 0)).body(), target)
    }

    /// Appends the shortest code that goes to `target` if `left` and `right` meet the condition.
    #[inline]
    pub fn jump_if(&mut self, condition: Condition, left: Gpr, right: Gpr, target: Label) -> Result<(), Error> {
        self.relaxed(condition.branch(left, right), target)
    }

    #[inline]
    pub(crate) fn relaxed(&mut self, body: Body<Physical>, target: Label) -> Result<(), Error> {
        self.relaxed_through(self.scratch, body, target)
    }

    #[inline]
    fn relaxed_through(&mut self, scratch: Option<Gpr>, mut body: Body<Physical>, target: Label) -> Result<(), Error> {
        let compresses = self.compresses;
        body.set_target(target.into(), 0);
        append_as::<Riscv64>(
            &mut self.buffer,
            body,
            move || Inst::from_body(body),
            move |buffer| body.relax(buffer, (target, 0), compresses, scratch),
        )
    }

    /// Calls a symbol, or a label with the shortest code that reaches it. It changes ra, and the veneer to a far symbol
    /// changes t1.
    pub fn call(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        self.transfer("call", RA, RA, target.into())
    }

    /// Jumps to a function at a label or symbol. As in the psABI it may change t1, or t2 on a target that names
    /// Zicfilp, unless [`set_scratch`](Self::set_scratch) has given it another register.
    pub fn tail(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        self.transfer("tail", ZERO, self.scratch.unwrap_or_else(|| tail_register(&self.target)), target.into())
    }

    fn transfer(&mut self, mnemonic: &str, link: Gpr, base: Gpr, target: Target) -> Result<(), Error> {
        let mut jump = *Inst::from(jal::new(link, 0)).body();
        if let Target::Label(label) = target {
            return self.relaxed_through(Some(base), jump, label);
        }
        jump.set_target(target, 0);
        let (low, text) = (Inst::from(jalr::new(link, base + 0)), format_args!("{mnemonic} {target}"));
        append_as::<Riscv64>(
            &mut self.buffer,
            text,
            || Inst::from_body(jump),
            |buffer| low.body().encode_after_auipc(buffer, target, 0),
        )
    }

    /// Pads with no-operations to a multiple of `boundary`.
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        self.buffer.pad_with_nops(boundary, nops)
    }
}
