//! Intel syntax.

use core::fmt::{self, Write};

use opsmith_core::internal::LineWriter;
use opsmith_core::{Register, RegisterClass};

use crate::argument::Argument;
use crate::body::Body;
use crate::decorations::Decorations;
use crate::inst::Inst;
use crate::memory::Mem;
use crate::print::write_target;
use crate::registers::{AnyRegister, RDI, RegisterKind};
use crate::signature::{Parameter, ParameterKind, Presence};
use crate::table::FormId;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/intel.rs"));
}

/// The words before `ptr`, with their bytes. The first of each size is the one that is printed.
#[rustfmt::skip]
pub(crate) const SIZES: [(&str, u16); 12] = [
    ("byte", 1), ("word", 2), ("dword", 4), ("qword", 8), ("xmmword", 16), ("ymmword", 32), ("zmmword", 64),
    ("fword", 6), ("tbyte", 10), ("mmword", 8), ("xword", 10), ("oword", 16),
];

pub(crate) fn size_keyword(bytes: u16) -> Option<&'static str> {
    SIZES.iter().find(|size| size.1 == bytes).map(|size| size.0)
}

impl FormId {
    /// The Intel mnemonic, with `lock`, `rep` or `notrack` where the form has one.
    pub fn intel_mnemonic(self) -> &'static str {
        &generated::MNEMONICS[usize::from(generated::ROWS[usize::from(self.0)].0)]
    }

    /// The size that is written before its memory operand, or zero.
    pub(crate) fn intel_size(self) -> u16 {
        generated::ROWS[usize::from(self.0)].1
    }
}

impl<R: Register> Inst<R> {
    /// Its text in LLVM's Intel syntax.
    ///
    /// ```
    /// # use opsmith_x64::{forms::*, registers::*, *};
    /// let inst = Inst::from(addl_rm::new(EAX, mem(RDI + RCX * 4 - 8)));
    /// assert_eq!(inst.intel().to_string(), "add eax, dword ptr [rdi + 4*rcx - 8]");
    /// ```
    pub fn intel(&self) -> impl fmt::Display + use<R> {
        let body = *self.body();
        fmt::from_fn(move |f| LineWriter::print(f, |line| body.write_intel(line)))
    }
}

impl<R: Register> Body<R> {
    fn write_intel(&self, out: &mut impl Write) -> fmt::Result {
        let form = self.form();
        let Decorations { mask, zeroing, rounding, sae, .. } = self.decorations();
        let has_predicate = self.write_mnemonic(form.intel_mnemonic(), out)?;
        let written = form.signature().parameters.iter().filter(|parameter| {
            parameter.presence != Presence::Implicit
                && self.is_printed(parameter)
                && !(has_predicate && parameter.kind == ParameterKind::Unsigned)
        });
        // The rounding mode or `{sae}` goes after the last vector register.
        let embedded = rounding.map(|rounding| rounding.name()).or(sae.then_some("sae")).and_then(|name| {
            let vectors = written
                .clone()
                .enumerate()
                .filter(|(_, parameter)| parameter.register.class() == RegisterClass::Vector);
            Some((name, vectors.last()?.0))
        });
        for (position, parameter) in written.enumerate() {
            out.write_str(if position == 0 { " " } else { ", " })?;
            self.write_intel_operand(parameter, out)?;
            if let (0, Some(register)) = (position, mask) {
                out.write_str(" {")?;
                write_register(AnyRegister { kind: RegisterKind::Mask, register }, out)?;
                out.write_str(if zeroing { "} {z}" } else { "}" })?;
            }
            if let Some((name, _)) = embedded.filter(|&(_, last_vector)| last_vector == position) {
                write!(out, ", {{{name}}}")?;
            }
        }
        Ok(())
    }

    fn write_intel_operand(&self, parameter: &Parameter, out: &mut impl Write) -> fmt::Result {
        let form = self.form();
        match parameter.kind {
            ParameterKind::One => return out.write_str("1"),
            ParameterKind::Fixed if parameter.register == RegisterKind::St && !R::VIRTUAL => {
                return out.write_str("st");
            }
            ParameterKind::Fixed => return write_register(self.register(parameter), out),
            ParameterKind::Pointed => {
                write_size(form.intel_size(), out)?;
                return out.write_str(if parameter.fixed() == RDI.number() { "es:[rdi]" } else { "[rsi]" });
            }
            _ => {}
        }
        match self.argument(parameter) {
            Argument::Register(register) => write_register(register, out),
            Argument::Memory(memory) if self.decorations().broadcast => {
                let element = form.signature().broadcast.max(1).into();
                write_size(element, out)?;
                write_address(&memory, out)?;
                write!(out, "{{1to{}}}", parameter.bytes / element)
            }
            Argument::Memory(memory) => write_size(form.intel_size(), out).and_then(|()| write_address(&memory, out)),
            Argument::Immediate(address) if parameter.kind == ParameterKind::Offset => {
                write_size(form.intel_size(), out)?;
                write!(out, "[{address}]")
            }
            Argument::Immediate(value) => out.write_str(itoa::Buffer::new().format(value)),
            Argument::Target(target, addend) => {
                out.write_str(if parameter.kind == ParameterKind::Relative { "" } else { "offset " })?;
                write_target(target, addend, out)
            }
        }
    }
}

fn write_register<R: Register>(register: AnyRegister<R>, out: &mut impl Write) -> fmt::Result {
    match register.register.to_number().and_then(|number| register.kind.name(number)) {
        Some(name) => out.write_str(&name["%".len()..]),
        None => register.write(out),
    }
}

fn write_size(bytes: u16, out: &mut impl Write) -> fmt::Result {
    size_keyword(bytes).map_or(Ok(()), |keyword| out.write_str(keyword).and_then(|()| out.write_str(" ptr ")))
}

fn write_address<R: Register>(memory: &Mem<R>, out: &mut impl Write) -> fmt::Result {
    if memory.reference.is_faulty() {
        return out.write_str("<invalid address>");
    }
    if let Some(segment) = memory.segment() {
        write_register(segment.into(), out)?;
        out.write_str(":")?;
    }
    out.write_str("[")?;
    match memory.base() {
        Some(base) => write_register(base, out)?,
        None if memory.is_rip_relative() => out.write_str("rip")?,
        None => {}
    }
    let has_base = memory.base().is_some() || memory.is_rip_relative();
    if let Some((index, scale)) = memory.index() {
        out.write_str(if has_base { " + " } else { "" })?;
        // An index without a base needs its scale, or it would be read as a base.
        if scale != 1 || !has_base {
            out.write_str(["1*", "2*", "4*", "8*"][scale.trailing_zeros() as usize])?;
        }
        write_register(index, out)?;
    }
    let has_registers = has_base || memory.index().is_some();
    match (memory.target(), memory.displacement) {
        (Some(target), addend) => {
            out.write_str(if has_registers { " + " } else { "" })?;
            write_target(target, addend, out)?;
        }
        (None, address) if !has_registers => out.write_str(itoa::Buffer::new().format(address))?,
        (None, 0) => {}
        (None, displacement) => {
            out.write_str(if displacement < 0 { " - " } else { " + " })?;
            out.write_str(itoa::Buffer::new().format(displacement.unsigned_abs()))?;
        }
    }
    out.write_str("]")
}
