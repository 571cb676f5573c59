//! AT&T syntax.

use core::fmt::{self, Write};

use opsmith_core::internal::LineWriter;
use opsmith_core::{Register, RegisterClass, Target};

use crate::argument::Argument;
use crate::body::{Body, EXTENDED};
use crate::decorations::{Decorations, DefaultFlags};
use crate::memory::Mem;
use crate::predicates;
use crate::registers::{AnyRegister, RegisterKind};
use crate::signature::{Marker, Notation, Parameter, ParameterKind};

impl<R: Register> fmt::Display for Body<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LineWriter::print(f, |line| self.write(line))
    }
}

impl<R: Register> fmt::Debug for Body<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({self})", self.form().name())
    }
}

impl<R: Register> Body<R> {
    fn write(&self, out: &mut impl Write) -> fmt::Result {
        let form = self.form();
        let signature = form.signature();
        let Decorations { mask, zeroing, broadcast, rounding, sae } = self.decorations();
        let has_predicate = self.write_mnemonic(form.mnemonic(), out)?;
        if !signature.memory_suffix.is_empty() && self.has_memory() && !broadcast {
            out.write_str(signature.memory_suffix)?;
        }

        let mut embedded = rounding.map(|rounding| rounding.name()).or(sae.then_some("sae"));
        let mut is_first = true;
        for parameter in form.written() {
            if !self.is_printed(parameter) || (has_predicate && parameter.kind == ParameterKind::Unsigned) {
                continue;
            }
            if core::mem::take(&mut is_first) { out.write_str(" ") } else { out.write_str(", ") }?;
            // The rounding mode or `{sae}` goes before the first vector register.
            if let Some(name) = embedded.take_if(|_| parameter.register.class() == RegisterClass::Vector) {
                write!(out, "{{{name}}}, ")?;
            }
            self.write_operand(parameter, out)?;
            if broadcast && self.is_memory(parameter) {
                write!(out, "{{1to{}}}", parameter.bytes / u16::from(signature.broadcast.max(1)))?;
            }
        }
        if let Some(register) = mask {
            out.write_str(" {")?;
            AnyRegister { kind: RegisterKind::Mask, register }.write(out)?;
            out.write_str(if zeroing { "} {z}" } else { "}" })?;
        }
        Ok(())
    }

    /// Default flags are printed with the mnemonic. A shift count of one is left out, unless the source is cl, which
    /// would then be read as the count.
    #[inline(always)]
    pub(crate) fn is_printed(&self, parameter: &Parameter) -> bool {
        match parameter.kind {
            ParameterKind::DefaultFlags => false,
            ParameterKind::One => self.form().parameters().nth(1).is_some_and(|source| {
                let AnyRegister { kind, register } = self.register(source);
                !self.has_memory() && kind == RegisterKind::Gpr8 && register.to_number() == Some(1)
            }),
            _ => true,
        }
    }

    /// Writes the mnemonic of either syntax, with the words in braces that go with it. True if the mnemonic includes
    /// the immediate, as `cmpltps` does.
    #[inline(always)]
    pub(crate) fn write_mnemonic(&self, mnemonic: &str, out: &mut impl Write) -> Result<bool, fmt::Error> {
        let form = self.form();
        let signature = form.signature();
        match signature.marker {
            Marker::None => {}
            Marker::EvexUnlessExtended if self.is_marked(EXTENDED) => {}
            Marker::Evex | Marker::EvexUnlessExtended => out.write_str("{evex} ")?,
            Marker::Vex => out.write_str("{vex} ")?,
            Marker::NoFlags => out.write_str("{nf} ")?,
        }
        let predicate = (signature.notation == Notation::Predicate)
            .then(|| predicates::name(form, self.scalars.immediate()))
            .flatten();
        match predicate.and_then(|name| Some((name, predicates::split(mnemonic)?))) {
            Some((name, (stem, ending))) => {
                [stem, name, ending].into_iter().try_for_each(|part| out.write_str(part))?
            }
            None => out.write_str(mnemonic)?,
        }
        if let Some(parameter) = signature.default_flags() {
            write!(out, " {}", DefaultFlags(self.immediate(parameter) as u8))?;
        }
        Ok(predicate.is_some())
    }

    #[inline(always)]
    fn write_operand(&self, parameter: &Parameter, out: &mut impl Write) -> fmt::Result {
        match parameter.kind {
            ParameterKind::Fixed if parameter.register == RegisterKind::St && !R::VIRTUAL => {
                return out.write_str("%st");
            }
            ParameterKind::Fixed => return self.register(parameter).write(out),
            ParameterKind::Pointed if parameter.fixed() == crate::registers::RDI.number() => {
                return out.write_str("%es:(%rdi)");
            }
            ParameterKind::Pointed | ParameterKind::One => return write!(out, "{parameter}"),
            ParameterKind::Immediate | ParameterKind::Unsigned | ParameterKind::SignExtended => out.write_str("$")?,
            ParameterKind::RegisterOrMemory | ParameterKind::Memory if self.form().signature().is_indirect() => {
                out.write_str("*")?
            }
            _ => {}
        }
        match self.argument(parameter) {
            Argument::Register(register) => register.write(out),
            Argument::Memory(memory) => memory.write(out),
            Argument::Immediate(value) => out.write_str(itoa::Buffer::new().format(value)),
            Argument::Target(target, addend) => write_target(target, addend, out),
        }
    }
}

pub(crate) fn write_target(target: Target, addend: i32, out: &mut impl Write) -> fmt::Result {
    if addend == 0 { write!(out, "{target}") } else { write!(out, "{target}{addend:+}") }
}

impl<R: Register> Mem<R> {
    fn write(&self, out: &mut impl Write) -> fmt::Result {
        if self.reference.is_faulty() {
            return out.write_str("<invalid address>");
        }
        if let Some(segment) = self.segment() {
            AnyRegister::from(segment).write(out)?;
            out.write_str(":")?;
        }
        let (base, index) = (self.base(), self.index());
        let has_registers = base.is_some() || index.is_some() || self.is_rip_relative();
        if let Some(target) = self.target() {
            write_target(target, self.displacement, out)?;
        } else if self.displacement != 0 || !has_registers {
            out.write_str(itoa::Buffer::new().format(self.displacement))?;
        }
        if !has_registers {
            return Ok(());
        }
        out.write_str("(")?;
        match base {
            Some(base) => base.write(out)?,
            None if self.is_rip_relative() => out.write_str("%rip")?,
            None => {}
        }
        if let Some((index, scale)) = index {
            out.write_str(",")?;
            index.write(out)?;
            out.write_str(["", ",2", ",4", ",8"][scale.trailing_zeros() as usize])?;
        }
        out.write_str(")")
    }
}

/// AT&T syntax.
impl<R: Register> fmt::Display for Mem<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}
