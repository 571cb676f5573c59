//! A buffer that knows RISC-V's compression, branches and padding.

use core::fmt;
use opsmith_core::{Buffer, Code, Error, Fill, Label, Physical, Target};

use crate::body::Body;
use crate::form::Id;
use crate::forms::{addi, c_nop, jal, jalr};
use crate::registers::{Gpr, RA, T1, ZERO};
use crate::{Condition, Feature, Features, Form, Inst};

/// Fills `code` with `nop`. What is left over comes first, so that they are aligned: a zero, then a `c.nop`.
pub(crate) fn nops(code: &mut [u8]) {
    let (rest, words) = code.split_at_mut(code.len() % 4);
    let [low, high, ..] = <c_nop>::ID.word().to_le_bytes();
    rest.copy_from_slice([&[][..], &[0], &[low, high], &[0, low, high]][rest.len()]);
    words.chunks_exact_mut(4).for_each(|word| word.copy_from_slice(&<addi>::ID.word().to_le_bytes()));
}

/// A form or an [`Inst`], with machine registers.
pub trait Instruction: Copy + Into<Inst> {
    #[doc(hidden)]
    fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error>;
}

impl Instruction for Inst {
    #[inline]
    fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error> {
        self.encode(buffer)
    }
}

impl<S, const N: u16> Instruction for Form<Physical, S, Id<N>> {
    #[inline(always)]
    fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error> {
        self.encode(buffer)
    }
}

/// Assembles RV64 code. Labels, constants and data are those of the [`Buffer`] that it dereferences to.
#[derive(Debug)]
pub struct Assembler {
    pub(crate) buffer: Buffer,
    pub(crate) target: Features,
    pub(crate) has_target: bool,
    compresses: bool,
    scratch: Gpr,
}

impl Default for Assembler {
    fn default() -> Self {
        Self { buffer: Buffer::new(), target: Features::none(), has_target: false, compresses: false, scratch: T1 }
    }
}

impl Assembler {
    /// An empty assembler, which makes its own choices from RV64I alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty assembler that keeps each instruction's text for [`Code::listing`].
    pub fn with_listing() -> Self {
        Self { buffer: Buffer::with_listing(), ..Self::default() }
    }

    /// Lets it choose from what `target` has: it compresses if it can, and [`li`](Self::li) uses the bit-manipulation
    /// extensions. A mnemonic method refuses what it lacks; what is passed to [`emit`](Self::emit) is not checked.
    #[must_use]
    pub fn target(mut self, target: Features) -> Self {
        (self.target, self.has_target) = (target, true);
        self.set_compression(true);
        self
    }

    /// Turns compression off for what follows, as for code that is patched later, or on again if the target has it.
    pub fn set_compression(&mut self, is_on: bool) {
        self.compresses = is_on && self.target.contains(Feature::ZCA);
    }

    /// Chooses the register that a jump or branch overwrites on its way beyond 1 MiB, and [`tail`](Self::tail) on its
    /// way to a symbol. It is t1 at first. With landing pads enforced it has to be t2, which needs none.
    pub fn set_scratch(&mut self, scratch: Gpr) -> Result<(), Error> {
        if scratch == ZERO {
            return Err(Error::invalid("zero cannot hold an address"));
        }
        self.scratch = scratch;
        Ok(())
    }

    /// Appends an instruction, [compressed](Inst::compressed) if compression is on. A `c.` form is never changed.
    #[inline(always)]
    pub fn emit(&mut self, instruction: impl Instruction) -> Result<(), Error> {
        if self.compresses || self.buffer.is_listing() {
            return self.emit_chosen(&instruction.into());
        }
        instruction.append_to(&mut self.buffer)
    }

    #[inline(never)]
    fn emit_chosen(&mut self, inst: &Inst) -> Result<(), Error> {
        let short = if self.compresses { inst.compressed(&self.target) } else { None };
        let inst = short.as_ref().unwrap_or(inst);
        self.listed(inst, |buffer| inst.encode(buffer))
    }

    #[inline]
    fn listed(
        &mut self,
        text: impl fmt::Display,
        append: impl FnOnce(&mut Buffer) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start = self.buffer.position();
        append(&mut self.buffer).map(|()| self.buffer.list(start, text))
    }

    /// Loads any value, with the instructions of [`li`](crate::li).
    pub fn li(&mut self, rd: Gpr, value: i64) -> Result<(), Error> {
        crate::li(rd, value, &self.target).try_for_each(|inst| self.emit(inst))
    }

    /// Loads the address of a label or symbol within 2 GiB, with `auipc` and `addi`.
    pub fn la(&mut self, rd: Gpr, target: impl Into<Target>) -> Result<(), Error> {
        let (low, target) = (Inst::from(addi::new(rd, rd, 0)), target.into());
        self.listed(format_args!("la {rd}, {target}"), |buffer| low.body().encode_after_auipc(buffer, target, 0))
    }

    /// Appends the shortest jump that reaches `target`.
    #[inline]
    pub fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.relaxed(*Inst::from(jal::new(ZERO, 0)).body(), target)
    }

    /// Appends the shortest code that goes to `target` if `left` and `right` meet the condition.
    #[inline]
    pub fn branch(&mut self, condition: Condition, left: Gpr, right: Gpr, target: Label) -> Result<(), Error> {
        self.relaxed(condition.branch(left, right), target)
    }

    #[inline]
    pub(crate) fn relaxed(&mut self, mut body: Body<Physical>, target: Label) -> Result<(), Error> {
        let (compresses, scratch) = (self.compresses, self.scratch);
        body.set_target(target.into(), 0);
        self.listed(body, |buffer| body.relax(buffer, (target, 0), compresses, scratch))
    }

    /// Calls a label with the shortest code that reaches it, or a symbol within 2 GiB. It changes ra alone.
    pub fn call(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        self.transfer("call", RA, RA, target.into())
    }

    /// Jumps to a label as [`jump`](Self::jump) does, or to a symbol within 2 GiB.
    pub fn tail(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        self.transfer("tail", ZERO, self.scratch, target.into())
    }

    fn transfer(&mut self, mnemonic: &str, link: Gpr, base: Gpr, target: Target) -> Result<(), Error> {
        if let Target::Label(label) = target {
            return self.relaxed(*Inst::from(jal::new(link, 0)).body(), label);
        }
        let low = Inst::from(jalr::new(link, base + 0));
        self.listed(format_args!("{mnemonic} {target}"), |buffer| low.body().encode_after_auipc(buffer, target, 0))
    }

    /// Pads with no-operations to a multiple of `boundary`.
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        self.listed(format_args!(".balign {boundary}"), |buffer| buffer.pad(boundary, usize::MAX, Fill::With(nops)))
    }

    /// Places the constants, sizes the branches and fills in the labels.
    pub fn finish(self) -> Result<Code, Error> {
        self.buffer.finish()
    }
}

opsmith_core::deref_to_buffer!(Assembler);
