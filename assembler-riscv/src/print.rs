//! Instructions and their effects as text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use opsmith_core::internal::LineWriter;
use opsmith_core::{Access, Register, RegisterClass, Scaling};

use crate::body::{Body, MASK};
use crate::options::{Csr, FENCE_NAMES, FLOAT_NAMES, PushFrame, ROUNDING_NAMES, Rounding};
use crate::registers::{names, write_name};
use crate::signature::{Parameter, ParameterKind, Signature};
use crate::state;
use crate::vtype::Vtype;

impl<R: Register> fmt::Display for Body<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LineWriter::print(f, |line| self.write(line))
    }
}

impl<R: Register> fmt::Debug for Body<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({self})", self.scalars.form.name())
    }
}

impl Parameter {
    /// The value of its field where text leaves it out.
    pub(crate) fn default_field(&self) -> Option<u32> {
        match self.kind {
            ParameterKind::Rounding => Some(Rounding::Dynamic as u32),
            ParameterKind::ExactRounding => Some(Rounding::NearestEven as u32),
            ParameterKind::Mask => Some(1),
            _ => None,
        }
    }
}

impl<R: Register> Body<R> {
    fn write(&self, out: &mut LineWriter) -> fmt::Result {
        let alias = self.scalars.form.printed_aliases().find(|alias| alias.binding.invert(self).is_some());
        let (mnemonic, written) = alias
            .map_or((self.scalars.form.mnemonic(), self.scalars.form.signature().parameters), |it| {
                (it.mnemonic, it.written)
            });
        out.write_str(mnemonic)?;
        let mut separator = " ";
        for parameter in written {
            if !parameter.is_implicit && parameter.default_field().is_none_or(|field| field != self.field(parameter)) {
                out.write_str(core::mem::replace(&mut separator, ", "))?;
                self.write_operand(parameter, out)?;
            }
        }
        Ok(())
    }

    fn write_operand(&self, parameter: &Parameter, out: &mut LineWriter) -> fmt::Result {
        use ParameterKind as Kind;
        let field = || self.field(parameter);
        match parameter.kind {
            Kind::Gpr | Kind::Fpr | Kind::Vr => write_name(out, parameter.class(), self.register(parameter)),
            Kind::Mask => {
                write_name(out, RegisterClass::Vector, self.registers[MASK]).and_then(|()| out.write_str(".t"))
            }
            Kind::Memory => {
                if parameter.values.max != 0 || self.scalars.immediate != 0 || self.scalars.target.get().is_some() {
                    self.write_immediate(out)?;
                }
                out.write_str("(")?;
                write_name(out, RegisterClass::General, self.register(parameter))?;
                out.write_str(")")
            }
            Kind::Immediate | Kind::Relative => self.write_immediate(out),
            Kind::Rounding | Kind::ExactRounding => out.write_str(ROUNDING_NAMES[field() as usize]),
            Kind::TowardZero => out.write_str("rtz"),
            Kind::Csr => write!(out, "{}", Csr(field() as u16)),
            Kind::Vtype => match Vtype::from_bits(field().into()) {
                Some(vtype) => write!(out, "{vtype}"),
                None => write!(out, "{}", field()),
            },
            Kind::FenceSet => out.write_str(FENCE_NAMES[field() as usize]),
            Kind::FloatImm => out.write_str(FLOAT_NAMES[field() as usize]),
            Kind::Push | Kind::Pop => {
                let frame = PushFrame(field() as u8);
                match frame.saved() {
                    0 => out.write_str("{ra")?,
                    1 => out.write_str("{ra, s0")?,
                    saved => write!(out, "{{ra, s0-s{}", saved - 1)?,
                }
                write!(out, "}}, {}{}", if parameter.kind == Kind::Push { "-" } else { "" }, frame.bytes())
            }
        }
    }

    fn write_immediate(&self, out: &mut LineWriter) -> fmt::Result {
        match (self.scalars.target.get(), self.scalars.immediate) {
            (None, value) => out.write_str(itoa::Buffer::new().format(value)),
            (Some(target), 0) => write!(out, "{target}"),
            (Some(target), addend) => write!(out, "{target}{addend:+}"),
        }
    }
}

/// Describes the effects in words. An operand is named by its position in the syntax, and an implicit one by its name.
#[inline] // Only a program that calls it has to compile it.
pub(crate) fn effects(signature: &Signature, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut parts: Vec<String> = Vec::new();
    for (index, parameter) in signature.parameters.iter().enumerate() {
        // As `visit` reports it without a mask.
        let keeps_tail =
            parameter.access == Access::Write && !matches!(parameter.scaling, Scaling::None | Scaling::Mask);
        let (access, position) = (if keeps_tail { Access::PartialWrite } else { parameter.access }, index + 1);
        let fields = if parameter.count == 1 { String::new() } else { format!(" x{}", parameter.count) };
        let size = match parameter.scaling {
            Scaling::Relative(exponent @ 1..) | Scaling::Scalar(exponent @ 1..) => format!(" {}*SEW", 1 << exponent),
            Scaling::Relative(exponent @ ..=-1) => format!(" SEW/{}", 1 << -exponent),
            Scaling::ElementBits(bits) => format!(" e{bits}"),
            Scaling::Mask => " mask".into(),
            _ => String::new(),
        };
        parts.push(match parameter.kind {
            _ if parameter.is_implicit => {
                format!("{access} {}", names(parameter.class())[usize::from(parameter.first_allowed())])
            }
            ParameterKind::Csr => format!("rw #{position}"),
            ParameterKind::Push => format!("r #{position}"),
            ParameterKind::Pop => format!("w #{position}"),
            _ if parameter.has_register() => format!("{access} #{position}{size}{fields}"),
            _ => continue,
        });
    }
    for (access, bits) in signature.state(0, 0) {
        let names: Vec<_> =
            (0..state::NAMES.len()).filter(|bit| bits >> bit & 1 != 0).map(|bit| state::NAMES[bit]).collect();
        parts.push(format!("{access} {}", names.join(" ")));
    }
    parts.extend(signature.memory.map(|memory| format!("{} memory", memory.access)));
    parts.extend(signature.flow.map(|flow| format!("{flow:?}").to_lowercase()));
    f.write_str(&parts.join(", "))
}
