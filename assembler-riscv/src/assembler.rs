//! A buffer that knows RISC-V's compression, branches and padding.

use opsmith_core::internal::{Gate, MetRequirements, OwnedBuffer, RequirementId, Table};
use opsmith_core::{Buffer, Error, Label, Physical, Sink, Target, located};

use crate::Features;
use crate::architecture::{ARCHITECTURE, Riscv64, WIDE_ELEMENTS};
use crate::body::Body;
use crate::branch::{Condition, relax, tail_register, try_relax};
use crate::encode::{I_TYPE, append_either, zero_as_address};
use crate::features::Feature;
use crate::form::{Form, Id};
use crate::forms::{addi, c_nop, jal, jalr};
use crate::inst::Inst;
use crate::registers::{Gpr, RA, ZERO};
use crate::table::Spec;

/// Fills `code` with `nop`. The one to three bytes that are left over come first, as a zero and a `c.nop`, so that each
/// `nop` is aligned.
pub(crate) fn nops(code: &mut [u8]) {
    let (rest, words) = code.split_at_mut(code.len() % 4);
    let [low, high, ..] = const { <c_nop>::ID.word() }.to_le_bytes();
    rest.copy_from_slice([&[][..], &[0], &[low, high], &[0, low, high]][rest.len()]);
    words.chunks_exact_mut(4).for_each(|word| word.copy_from_slice(&const { <addi>::ID.word() }.to_le_bytes()));
}

/// Assembles RV64 code. Labels, constants and data are those of the [`Buffer`] that it dereferences to.
#[derive(Debug)]
#[repr(C)]
pub struct Assembler {
    pub(crate) buffer: OwnedBuffer,
    pub(crate) target: Features,
    pub(crate) has_target: bool,
    pub(crate) met: MetRequirements,
    pub(crate) scratch: Option<Gpr>,
}

impl Default for Assembler {
    fn default() -> Self {
        Self {
            buffer: OwnedBuffer::new(&ARCHITECTURE),
            target: Features::none(),
            has_target: false,
            met: MetRequirements::ALL,
            scratch: None,
        }
    }
}

opsmith_core::assembler_methods! {
    pub trait Instruction;
    /// Appends an instruction, [compressed](Inst::compressed) if compression is on. A `c.` form is never changed.
    impl Assembler { buffer: self.buffer, met: self.met }
    isa: Riscv64, inst: Inst, form: Form, id: Id, emit_slow: Assembler::emit_slow
}

impl Assembler {
    /// From here on, refuses the instructions that `target` cannot run, and chooses from what it has: it compresses
    /// if it can, and [`li`](Self::li) uses the bit-manipulation extensions. Without a target it chooses from RV64I.
    #[must_use]
    pub fn target(mut self, target: Features) -> Self {
        (self.target, self.has_target) = (target, true);
        self.met = MetRequirements::by::<Riscv64>(&target);
        self.set_compression(true);
        self
    }

    /// Turns compression off for what follows, as for code that is patched later, or on again if the target has it.
    pub fn set_compression(&mut self, is_on: bool) {
        self.buffer.set_compresses(is_on && self.target.contains(Feature::ZCA));
    }

    /// Lends `scratch` to the jumps and branches that follow, which overwrite it on their way beyond 1 MiB. Without one
    /// they go through veneers. [`tail`](Self::tail) uses it too. With landing pads enforced it has to be t2.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn set_scratch(&mut self, scratch: Gpr) -> Result<(), Error> {
        if scratch == ZERO {
            return Err(self.buffer.locate(zero_as_address()));
        }
        self.scratch = Some(scratch);
        Ok(())
    }

    /// Takes back the register of [`set_scratch`](Self::set_scratch), for the branches that follow.
    pub fn take_scratch(&mut self) -> Option<Gpr> {
        self.scratch.take()
    }

    #[inline]
    pub(crate) fn declared_target(&self) -> Option<&Features> {
        self.has_target.then_some(&self.target)
    }

    #[inline(never)]
    pub(crate) fn emit_slow(&mut self, spec: &Spec, body: Body<Physical>) -> Result<(), Error> {
        body.check_as(spec)?;
        if !self.met.contain(Some(spec.requirement)) || body.needs_wide_elements(spec.parameters) {
            check_target(self.declared_target(), spec, body.needs_wide_elements(spec.parameters))?;
        }
        let compressions = if self.buffer.compresses() { spec.compressions } else { &[] };
        let Some(compression) = body.compression(compressions, |id| self.met.contain(Some(id))) else {
            return self.buffer.append_inst(&body, |buffer| body.encode_with(spec, buffer));
        };
        self.buffer.append_inst(&compression.body(&body), |buffer| {
            buffer.annotate(body.scalars.trap, None)?;
            append_either(buffer, compression.word(&body), size_of::<u16>());
            buffer.require(compression.requirement);
            Ok(())
        })
    }

    /// Loads any value, with the instructions of [`li`](crate::li).
    #[cfg_attr(debug_assertions, track_caller)]
    #[inline]
    pub fn li(&mut self, rd: impl Into<Gpr>, value: i64) -> Result<(), Error> {
        let rd = rd.into();
        if !(I_TYPE.values.min.into()..=I_TYPE.values.max.into()).contains(&value) {
            return located!(self.buffer, self.append_constant(rd, value));
        }
        // The method compresses without the slow path.
        #[cfg(feature = "builder")]
        return self.addi(rd, ZERO, value as i32);
        #[cfg(not(feature = "builder"))]
        self.emit(addi::new(rd, ZERO, value as i32))
    }

    fn append_constant(&mut self, rd: Gpr, value: i64) -> Result<(), Error> {
        crate::constant::sequence(rd, value, &self.target).try_for_each(|(spec, body)| self.append_valid(spec, body))
    }

    /// Appends an instruction of four bytes that is known to be valid on the target.
    #[inline(always)]
    fn append_valid(&mut self, spec: &Spec, body: Body<Physical>) -> Result<(), Error> {
        let word = (spec.word | body.scalars.word).to_le_bytes();
        match self.buffer.try_append(Gate::Uncompressed, Some(spec.requirement), |out| out.put(word, word.len())) {
            Some(tail) => tail.commit(),
            None => self.emit_slow(spec, body)?,
        }
        Ok(())
    }

    /// As [`li`](Self::li), under the name that the other instruction sets have for it.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn load_constant(&mut self, to: impl Into<Gpr>, value: u64) -> Result<(), Error> {
        self.li(to, value.cast_signed())
    }

    /// Loads the address of a label or symbol, with `auipc` and `addi`.
    #[cfg_attr(debug_assertions, track_caller)]
    #[inline]
    pub fn la(&mut self, rd: impl Into<Gpr>, target: impl Into<Target>) -> Result<(), Error> {
        located!(self.buffer, self.append_address(rd.into(), target.into()))
    }

    fn append_address(&mut self, rd: Gpr, target: Target) -> Result<(), Error> {
        let (spec, low) = addi::new(rd, rd, 0).erased();
        let append = |buffer: &mut Buffer| low.encode_after_auipc(spec, buffer, target, 0);
        self.buffer.append_as(format_args!("la {rd}, {target}"), || low, append)
    }

    /// Appends the shortest jump that reaches `target`.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump(&mut self, target: Label) -> Result<(), Error> {
        let (spec, body) = jal::new(ZERO, 0).erased();
        located!(self.buffer, self.relaxed(self.scratch, (body, spec.word), target))
    }

    /// Appends the shortest code that goes to `target` if `left` and `right` meet the condition.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn jump_if(
        &mut self,
        condition: Condition,
        left: impl Into<Gpr>,
        right: impl Into<Gpr>,
        target: Label,
    ) -> Result<(), Error> {
        located!(self.buffer, self.relaxed(self.scratch, condition.branch(left.into(), right.into()), target))
    }

    /// Appends a branch or `jal`, which is given as a body and as a word.
    #[inline]
    pub(crate) fn relaxed(
        &mut self,
        scratch: Option<Gpr>,
        (body, word): (Body<Physical>, u32),
        target: Label,
    ) -> Result<(), Error> {
        if let Some(tail) = try_relax(word, &mut self.buffer, target, scratch) {
            tail.commit();
            return Ok(());
        }
        self.relaxed_slow(scratch, (body, word), target)
    }

    #[cold]
    fn relaxed_slow(
        &mut self,
        scratch: Option<Gpr>,
        (mut body, word): (Body<Physical>, u32),
        target: Label,
    ) -> Result<(), Error> {
        body.set_target(target.into(), 0);
        let compresses = self.buffer.compresses();
        self.buffer.append_inst(&body, |buffer| relax(word, buffer, (target, 0), compresses, scratch))
    }

    /// Calls a symbol, or a label with the shortest code that reaches it. It changes ra, and the veneer to a far symbol
    /// changes t1.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn call(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        located!(self.buffer, self.transfer("call", RA, RA, target.into()))
    }

    /// Jumps to a function at a label or symbol. As in the psABI it may change t1, or t2 on a target that names
    /// Zicfilp, unless [`set_scratch`](Self::set_scratch) has given it another register.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn tail(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        located!(
            self.buffer,
            self.transfer("tail", ZERO, self.scratch.unwrap_or_else(|| tail_register(&self.target)), target.into())
        )
    }

    fn transfer(&mut self, mnemonic: &str, link: Gpr, base: Gpr, target: Target) -> Result<(), Error> {
        let (spec, mut jump) = jal::new(link, 0).erased();
        if let Target::Label(label) = target {
            return self.relaxed(Some(base), (jump, spec.word | jump.scalars.word), label);
        }
        jump.set_target(target, 0);
        let (spec, low) = jalr::new(link, base + 0).erased();
        let append = |buffer: &mut Buffer| low.encode_after_auipc(spec, buffer, target, 0);
        self.buffer.append_as(format_args!("{mnemonic} {target}"), || jump, append)
    }

    /// Pads with no-operations to a multiple of `boundary`.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        located!(self.buffer, self.buffer.pad_with_nops(boundary, nops))
    }
}

/// Refuses a `target` that lacks the form, or elements of 64 bits if the instruction `is_wide`.
pub(crate) fn check_target(target: Option<&Features>, spec: &Spec, is_wide: bool) -> Result<(), Error> {
    let (Some(target), RequirementId(index)) = (target, spec.requirement) else { return Ok(()) };
    let check_operands = |()| if is_wide { WIDE_ELEMENTS.check(target) } else { Ok(()) };
    let of_form = Riscv64::REQUIREMENTS[usize::from(index)];
    of_form.check(target).and_then(check_operands).map_err(|error| error.in_form(spec.name))
}
