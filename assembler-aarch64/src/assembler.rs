//! A buffer that knows AArch64's branches, literals and padding.

use opsmith_core::{Buffer, Code, Error, Fill, Label, Physical, Target};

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

/// A form or an [`Inst`], with machine registers.
pub trait Instruction: Copy + Into<Inst> {
    #[doc(hidden)]
    fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error>;
    #[doc(hidden)]
    fn is_movprfx(&self) -> bool;
}

impl Instruction for Inst {
    #[inline]
    fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error> {
        self.encode(buffer)
    }

    #[inline]
    fn is_movprfx(&self) -> bool {
        is_movprfx(self.form().word())
    }
}

impl<S, const N: u16> Instruction for Form<Physical, S, Id<N>> {
    #[inline(always)]
    fn append_to(&self, buffer: &mut Buffer) -> Result<(), Error> {
        self.encode(buffer)
    }

    #[inline(always)]
    fn is_movprfx(&self) -> bool {
        const { is_movprfx(FormId(N).word()) }
    }
}

/// Assembles AArch64 code. Labels, constants and data are those of the [`Buffer`] that it dereferences to.
#[derive(Debug, Default)]
pub struct Assembler {
    pub(crate) buffer: Buffer,
    pub(crate) movprfx: Pending,
    target: Option<Features>,
}

impl Assembler {
    /// An empty assembler.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty assembler that keeps each instruction's text for [`Code::listing`].
    pub fn with_listing() -> Self {
        Self { buffer: Buffer::with_listing(), ..Self::default() }
    }

    /// Refuses the instructions that `target` cannot run.
    #[must_use]
    pub fn target(self, target: Features) -> Self {
        Self { target: Some(target), ..self }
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

    /// Appends an instruction in exactly the form that it has. After a `movprfx`, it has to be a legal partner.
    #[inline(always)]
    pub fn emit(&mut self, instruction: impl Instruction) -> Result<(), Error> {
        if instruction.is_movprfx() || self.is_watching() {
            return self.emit_watched(instruction.into());
        }
        instruction.append_to(&mut self.buffer)
    }

    /// Whether the next instruction has to be checked or listed, and not only encoded.
    #[inline(always)]
    pub(crate) fn is_watching(&self) -> bool {
        self.movprfx.is_some() || self.target.is_some() || self.buffer.is_listing()
    }

    #[cfg(feature = "builder")]
    pub(crate) fn has(&self, form: FormId) -> bool {
        self.target.is_none_or(|target| form.features().is_met_by(&target))
    }

    #[cold]
    fn emit_watched(&mut self, inst: Inst) -> Result<(), Error> {
        self.check_target(inst.form())?;
        let (start, pending) = (self.buffer.position(), self.movprfx.then(&inst)?);
        inst.append_to(&mut self.buffer)?;
        self.movprfx = pending;
        self.buffer.list(start, inst);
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
        let start = self.buffer.position();
        self.buffer.branch(steps, payload, label, addend)?;
        self.buffer.list(start, inst);
        Ok(())
    }

    /// Appends the `ldr` that loads these bits into a W, X, S, D or Q register from a literal pool.
    ///
    /// Equal literals share a place. The pool follows the code, or lies amid it, with a jump over it, if the code is
    /// too long for that.
    pub fn load_literal(&mut self, register: impl Into<AnyRegister>, bits: impl Into<u128>) -> Result<(), Error> {
        self.movprfx.refuse()?;
        let (start, register, bits) = (self.buffer.position(), register.into(), bits.into());
        if register.kind.class() == RegisterKind::Q.class() {
            self.check_target(<forms::ldr_q_label>::ID)?;
        }
        load_literal(&mut self.buffer, register, bits)?;
        self.buffer.list(start, format_args!("ldr {register}, ={bits:#x}"));
        Ok(())
    }

    /// Pads with no-operations to a multiple of `boundary`.
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        self.movprfx.refuse()?;
        let start = self.buffer.position();
        self.buffer.pad(boundary, usize::MAX, Fill::With(nops))?;
        self.buffer.list(start, format_args!(".balign {boundary}"));
        Ok(())
    }

    /// Places the literals and constants, sizes the branches and fills in the labels.
    pub fn finish(self) -> Result<Code, Error> {
        self.buffer.finish()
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

opsmith_core::deref_to_buffer!(Assembler);
