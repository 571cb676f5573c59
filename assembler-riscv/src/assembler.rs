//! A buffer that knows RISC-V's compression, branches and padding.

use opsmith_core::{Buffer, Error, Label, Physical, Target};

use crate::body::Body;
use crate::form::Id;
use crate::forms::{addi, c_nop, jal, jalr};
use crate::registers::{Gpr, RA, T1, ZERO};
use crate::{Condition, Feature, Features, Form, FormId, Inst};

/// Fills `code` with `nop`. What is left over comes first, so that they are aligned: a zero, then a `c.nop`.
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
    /// By requirement, whether the target meets it and there is no listing.
    plain: [bool; 256],
    compresses: bool,
    scratch: Gpr,
}

impl Default for Assembler {
    fn default() -> Self {
        Self {
            buffer: Buffer::new(),
            target: Features::none(),
            has_target: false,
            plain: [true; _],
            compresses: false,
            scratch: T1,
        }
    }
}

opsmith_core::assembler_impls! {
    /// Appends an instruction, [compressed](Inst::compressed) if compression is on. A `c.` form is never changed.
    needs_care: |_| false, |_| false;
    inst_encoder: #[inline]
}

impl Assembler {
    /// From here on, refuses the instructions that `target` cannot run, and chooses from what it has: it compresses
    /// if it can, and [`li`](Self::li) uses the bit-manipulation extensions. Without a target it chooses from RV64I.
    #[must_use]
    pub fn target(mut self, target: Features) -> Self {
        (self.target, self.has_target, self.plain) = (target, true, self.plain_on(&target));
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

    /// Whether a form with this requirement has only to be encoded.
    #[inline(always)]
    pub(crate) fn is_plain(&self, requirement: u8) -> bool {
        !self.compresses && self.plain[usize::from(requirement)]
    }

    #[inline(never)]
    fn emit_with_care(&mut self, inst: Inst) -> Result<(), Error> {
        if self.has_target && !self.plain[usize::from(inst.form().requirement())] {
            inst.check()?;
            inst.check_available(&self.target)?;
        }
        let short = if self.compresses { inst.compressed(&self.target) } else { None };
        let inst = short.as_ref().unwrap_or(&inst);
        self.listed(inst, |buffer| inst.encode(buffer))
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
    pub fn jump_if(&mut self, condition: Condition, left: Gpr, right: Gpr, target: Label) -> Result<(), Error> {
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
        self.pad(boundary, nops)
    }
}
