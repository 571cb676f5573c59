//! A buffer that knows AArch64's branches, literals and padding.

use opsmith_core::internal::{MetRequirements, OwnedBuffer, Table};
use opsmith_core::{Buffer, Error, Label, Physical, Target, located};

use crate::architecture::{ARCHITECTURE, Aarch64};
use crate::body::Body;
use crate::branch::{JUMP, WORD_BYTES, encodings};
use crate::fixups::WORDS_19;
use crate::form::{Form, Id};
use crate::forms::{b_cond_label, b_label};
use crate::immediates::low_bits;
use crate::inst::{Argument, Inst};
use crate::movprfx::append_checked;
use crate::names::Condition;
use crate::registers::{AnyRegister, RegisterKind, X};
use crate::table::Spec;
use crate::{Features, forms};

const NOP: u32 = 0xD503_201F;

/// Fills `code` with `nop`, after the zeros that bring it to a word boundary.
pub(crate) fn nops(code: &mut [u8]) {
    let (odd, words) = code.as_rchunks_mut();
    odd.fill(0);
    words.fill(NOP.to_le_bytes());
}

/// Assembles AArch64 code. Labels, constants and data are those of the [`Buffer`] that it dereferences to.
#[derive(Debug)]
#[repr(C)]
pub struct Assembler {
    pub(crate) buffer: OwnedBuffer,
    pub(crate) scratch: Option<X>,
    target: Option<Features>,
    pub(crate) met: MetRequirements,
}

impl Default for Assembler {
    fn default() -> Self {
        Self { buffer: OwnedBuffer::new(&ARCHITECTURE), scratch: None, target: None, met: MetRequirements::ALL }
    }
}

opsmith_core::assembler_methods! {
    pub trait Instruction;
    /// Appends an instruction in exactly the form that it has. After a `movprfx`, it has to be a legal partner.
    impl Assembler { buffer: self.buffer, met: self.met }
    isa: Aarch64, inst: Inst, form: Form, id: Id, emit_slow: Assembler::emit_slow
}

impl Assembler {
    /// From here on, refuses the instructions that `target` cannot run.
    #[must_use]
    pub fn target(self, target: Features) -> Self {
        Self { target: Some(target), met: MetRequirements::by::<Aarch64>(&target), ..self }
    }

    #[inline]
    pub(crate) fn declared_target(&self) -> Option<&Features> {
        self.target.as_ref()
    }

    #[inline]
    pub(crate) fn check_target(&self, spec: &Spec) -> Result<(), Error> {
        if self.met.contain(Some(spec.requirement)) { Ok(()) } else { check_target(self.declared_target(), spec) }
    }

    /// Lends `scratch` to the branches that follow, which overwrite it on their way beyond 128 MiB. Without one they go
    /// through veneers.
    pub fn set_scratch(&mut self, scratch: X) {
        self.scratch = Some(scratch);
    }

    /// Takes back the register of [`set_scratch`](Self::set_scratch), for the branches that follow.
    pub fn take_scratch(&mut self) -> Option<X> {
        self.scratch.take()
    }

    #[inline(never)]
    pub(crate) fn emit_slow(&mut self, spec: &Spec, body: Body<Physical>) -> Result<(), Error> {
        self.check_target(spec)?;
        self.buffer.append_inst(&body, |buffer| append_checked(buffer, spec, &body))
    }

    /// Appends a jump that reaches `target`, as [`branch`](Self::branch) does.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump(&mut self, target: Label) -> Result<(), Error> {
        located!(self.buffer, self.branch_to(<b_label>::new(target).erased()))
    }

    /// Appends a conditional jump that reaches `target`, as [`branch`](Self::branch) does.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump_if(&mut self, condition: Condition, target: Label) -> Result<(), Error> {
        located!(self.buffer, self.branch_to(<b_cond_label>::new(condition, target).erased()))
    }

    /// Appends `b`, `bl`, `b.cond`, `bc.cond`, `cbz`, `cbnz`, `tbz`, `tbnz` or a `cb<cc>` to a label at any distance.
    ///
    /// If the label is out of its reach, the branch is relaxed to one over or to a `b`. Beyond the 128 MiB of that, a
    /// call goes through x30, and a jump through veneers or the register of [`set_scratch`](Self::set_scratch).
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn branch(&mut self, branch: impl Instruction) -> Result<(), Error> {
        let inst = branch.into();
        located!(self.buffer, self.branch_slow(&inst.form().spec(), *inst.body()))
    }

    #[inline(always)]
    fn branch_to(&mut self, (spec, body): (&Spec, Body<Physical>)) -> Result<(), Error> {
        if let (Some(encodings), Some((Target::Label(label), addend))) =
            (encodings(spec.word | body.scalars.fields, self.scratch), body.target())
            && let Some(tail) = self.buffer.try_branch(None, encodings, WORD_BYTES, (label, addend))
        {
            tail.commit();
            return Ok(());
        }
        self.branch_slow(spec, body)
    }

    pub(crate) fn branch_slow(&mut self, spec: &Spec, body: Body<Physical>) -> Result<(), Error> {
        body.check_as(spec, &|position| position)?;
        self.check_target(spec)?;
        self.buffer.check_no_prefix()?;
        let (Some((encodings, payload)), Some((Target::Label(label), addend)), None) =
            (encodings(spec.word | body.scalars.fields, self.scratch), body.target(), body.scalars.trap)
        else {
            return Err(Error::invalid("expected a branch to a label, without a trap code").in_form(spec.name));
        };
        self.buffer.append_inst(&body, |buffer| buffer.branch(encodings, payload, label, addend))?;
        self.buffer.require(spec.requirement);
        Ok(())
    }

    /// Appends the `ldr` that loads these bits into a W, X, S, D or Q register from a literal pool.
    ///
    /// Equal literals share a place. The pool follows the code. If that is out of reach, the pool lies within the code,
    /// with a jump over it.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn load_literal(&mut self, register: impl Into<AnyRegister>, bits: impl Into<u128>) -> Result<(), Error> {
        located!(self.buffer, self.append_literal_load(register.into(), bits.into()))
    }

    fn append_literal_load(&mut self, register: AnyRegister, bits: u128) -> Result<(), Error> {
        self.buffer.check_no_prefix()?;
        let (load, _) = literal_load(register)?;
        self.check_target(&load.form().spec())?;
        let text = format_args!("ldr {register}, ={bits:#x}");
        self.buffer.append_as(text, || *load.body(), |buffer| load_literal(buffer, register, bits))
    }

    /// Pads with no-operations to a multiple of `boundary`.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        located!(self.buffer, self.buffer.pad_with_nops(boundary, nops))
    }
}

/// Refuses a `target` that lacks the form.
pub(crate) fn check_target(target: Option<&Features>, spec: &Spec) -> Result<(), Error> {
    let requirement = Aarch64::REQUIREMENTS[usize::from(spec.requirement.0)];
    target.map_or(Ok(()), |target| requirement.check(target)).map_err(|error| error.in_form(spec.name))
}

/// The form that loads a literal into `register`, and the literal's size.
pub(crate) fn literal_load(register: AnyRegister) -> Result<(Inst, u32), Error> {
    let (form, bytes) = match register.kind {
        RegisterKind::W => (<forms::ldr_w_label>::ID, 4),
        RegisterKind::X => (<forms::ldr_x_label>::ID, 8),
        RegisterKind::S => (<forms::ldr_s_label>::ID, 4),
        RegisterKind::D => (<forms::ldr_d_label>::ID, 8),
        RegisterKind::Q => (<forms::ldr_q_label>::ID, 16),
        _ => return Err(Error::invalid(format_args!("a literal is loaded into w, x, s, d or q, not {register}"))),
    };
    Ok((Inst::new(form, &[Argument::Register(register), Argument::Immediate(0)])?, bytes))
}

pub(crate) fn load_literal(buffer: &mut Buffer, register: AnyRegister, bits: u128) -> Result<(), Error> {
    let (load, bytes) = literal_load(register)?;
    if bytes < 16 && bits > low_bits(8 * bytes).into() {
        return Err(Error::invalid(format_args!("the literal {bits:#x} is wider than {register}")));
    }
    buffer.literal(load.body().word(), &WORDS_19, (bits, bytes as usize), |distance| JUMP | distance as u32 >> 2)?;
    buffer.require(load.form().requirement());
    Ok(())
}
