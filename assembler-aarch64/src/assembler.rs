//! A buffer that knows AArch64's branches, literals and padding.

use opsmith_core::{Buffer, Code, Error, Label, Target};

use crate::branch::{JUMP, steps};
use crate::fixups::WORDS_19;
use crate::form::Id;
use crate::forms::{b_cond_label, b_label};
use crate::immediates::low_bits;
use crate::movprfx::{Pending, is_movprfx};
use crate::registers::{AnyRegister, RegisterKind};
use crate::{Argument, Condition, Features, Form, FormId, Inst, forms};

/// Fills `code` with `nop`, after the zeros that bring it to a word boundary.
pub(crate) fn nops(code: &mut [u8]) {
    let (odd, words) = code.as_rchunks_mut();
    odd.fill(0);
    words.fill(0xD503_201F_u32.to_le_bytes());
}

/// Assembles AArch64 code. Labels, constants and data are those of the [`Buffer`] that it dereferences to.
#[derive(Debug)]
pub struct Assembler {
    pub(crate) buffer: Buffer,
    pub(crate) movprfx: Pending,
    target: Option<Features>,
    /// By requirement, whether the target meets it and there is no listing.
    plain: [bool; 256],
}

impl Default for Assembler {
    fn default() -> Self {
        Self { buffer: Buffer::new(), movprfx: Pending::default(), target: None, plain: [true; _] }
    }
}

opsmith_core::assembler_impls! {
    /// Appends an instruction in exactly the form that it has. After a `movprfx`, it has to be a legal partner.
    needs_care: |form| is_movprfx(form.word()), |_| false;
    inst_encoder: #[inline]
}

impl Assembler {
    /// From here on, refuses the instructions that `target` cannot run.
    #[must_use]
    pub fn target(self, target: Features) -> Self {
        Self { target: Some(target), plain: self.plain_on(&target), ..self }
    }

    pub(crate) fn check_target(&self, form: FormId) -> Result<(), Error> {
        self.target
            .iter()
            .try_for_each(|target| form.features().check(target))
            .map_err(|error| error.in_form(form.name()))
    }

    /// Forgets all contents and labels, and keeps the memory.
    pub fn clear(&mut self) {
        self.buffer.clear();
        self.movprfx = Pending::default();
    }

    /// As [`Buffer::finish_and_clear`].
    pub fn finish_and_clear(&mut self) -> Result<Code, Error> {
        self.movprfx = Pending::default();
        self.buffer.finish_and_clear()
    }

    /// Whether a form with this requirement has only to be encoded.
    #[inline(always)]
    pub(crate) fn is_plain(&self, requirement: u8) -> bool {
        self.plain[usize::from(requirement)] && !self.movprfx.is_some()
    }

    #[cfg(feature = "builder")]
    pub(crate) fn has(&self, form: FormId) -> bool {
        self.target.is_none_or(|target| form.features().is_met_by(&target))
    }

    #[cold]
    fn emit_with_care(&mut self, inst: Inst) -> Result<(), Error> {
        self.check_target(inst.form())?;
        let pending = self.movprfx.then(&inst)?;
        self.listed(inst, |buffer| inst.append_to(buffer))?;
        self.movprfx = pending;
        Ok(())
    }

    /// Appends a jump that reaches `target`, as [`branch`](Self::branch) does.
    #[inline]
    pub fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.branch(b_label::new(target))
    }

    /// Appends a conditional jump that reaches `target`, as [`branch`](Self::branch) does.
    #[inline]
    pub fn jump_if(&mut self, condition: Condition, target: Label) -> Result<(), Error> {
        self.branch(b_cond_label::new(condition, target))
    }

    /// Appends `b`, `bl`, `b.cond`, `bc.cond`, `cbz`, `cbnz`, `tbz`, `tbnz` or a `cb<cc>` to a label at any distance.
    ///
    /// Where the instruction falls short, it leads to a `b`. Where that falls short too, at 128 MiB, the jump goes
    /// through x16 and changes x16 and x17.
    pub fn branch(&mut self, branch: impl Instruction) -> Result<(), Error> {
        self.branch_inst(branch.into())
    }

    fn branch_inst(&mut self, inst: Inst) -> Result<(), Error> {
        let body = inst.body();
        body.check()?;
        self.check_target(inst.form())?;
        self.movprfx.refuse()?;
        let (Some((steps, payload)), Some((Target::Label(label), addend)), None) =
            (steps(body.word()), body.target(), body.scalars.trap)
        else {
            return Err(Error::invalid("expected a branch to a label, without a trap code").in_form(inst.form().name()));
        };
        self.listed(inst, |buffer| buffer.branch(steps, payload, label, addend))
    }

    /// Appends the `ldr` that loads these bits into a W, X, S, D or Q register from a literal pool.
    ///
    /// Equal literals share a place. The pool follows the code, or lies amid it, with a jump over it, if the code is
    /// too long for that.
    pub fn load_literal(&mut self, register: impl Into<AnyRegister>, bits: impl Into<u128>) -> Result<(), Error> {
        self.movprfx.refuse()?;
        let (register, bits) = (register.into(), bits.into());
        if register.kind.class() == RegisterKind::Q.class() {
            self.check_target(<forms::ldr_q_label>::ID)?;
        }
        self.listed(format_args!("ldr {register}, ={bits:#x}"), |buffer| load_literal(buffer, register, bits))
    }

    /// Pads with no-operations to a multiple of `boundary`.
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        self.movprfx.refuse()?;
        self.pad(boundary, nops)
    }
}

pub(crate) fn load_literal(buffer: &mut Buffer, register: AnyRegister, bits: u128) -> Result<(), Error> {
    let (form, bytes) = match register.kind {
        RegisterKind::W => (<forms::ldr_w_label>::ID, 4),
        RegisterKind::X => (<forms::ldr_x_label>::ID, 8),
        RegisterKind::S => (<forms::ldr_s_label>::ID, 4),
        RegisterKind::D => (<forms::ldr_d_label>::ID, 8),
        RegisterKind::Q => (<forms::ldr_q_label>::ID, 16),
        _ => return Err(Error::invalid(format_args!("a literal is loaded into w, x, s, d or q, not {register}"))),
    };
    if bytes < 16 && bits > low_bits(8 * bytes).into() {
        return Err(Error::invalid(format_args!("the literal {bits:#x} is wider than {register}")));
    }
    let load = Inst::new(form, &[Argument::Register(register), Argument::Immediate(0)])?;
    buffer.literal(load.body().word(), &WORDS_19, (bits, bytes as usize), |distance| JUMP | distance as u32 >> 2)
}
