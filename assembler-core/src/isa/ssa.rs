//! Instructions for an allocator that works on SSA form and changes operands in place, as regalloc2 does in Cranelift.
//!
//! A compiler keeps thousands of these in an enum whose size it guards. So the usual instruction is kept as an
//! *outline*, which is its body without registers, and a short list of registers.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::inst::Isa;
use crate::error::Error;
use crate::operand::register::{Physical, Register, VirtualRegister};
use crate::operand::{Access, Operand, RegisterUse, Role, TrapCode};

/// An instruction set whose bodies can do without their registers.
pub trait Outlined: Isa {
    /// The rest of a body, in few bytes and with an alignment of one.
    type Outline: Copy;

    /// `None` for a rare body that does not fit.
    fn outline<R: Register>(body: &Self::Body<R>) -> Option<Self::Outline>;

    /// The inverse, with any registers.
    fn fill<R: Register>(outline: Self::Outline) -> Self::Body<R>;
}

/// An instruction, and the inputs of its results. It needs no box for up to `N` registers in all.
///
/// Its list of registers has the operands from the start, in the order of [`Isa::visit`], and the inputs from the end.
pub enum Ssa<I: Outlined, R: VirtualRegister, const N: usize> {
    /// At most the first operand that is written has an input.
    Packed {
        /// All but the registers.
        outline: I::Outline,
        /// Whether it has that input.
        is_tied: bool,
        /// The list.
        registers: [R; N],
    },
    /// Any other.
    Boxed(Box<Whole<I::Body<R>, R>>),
}

/// A body whose own registers are out of date.
#[derive(Clone)]
pub struct Whole<Body, R> {
    body: Body,
    /// Bit `n` is set if the `n`th operand that is written has an input.
    tied: u32,
    registers: Vec<R>,
}

impl<I: Outlined, R: VirtualRegister, const N: usize> Clone for Ssa<I, R, N> {
    #[inline]
    fn clone(&self) -> Self {
        match *self {
            Self::Packed { outline, is_tied, registers } => Self::Packed { outline, is_tied, registers },
            Self::Boxed(ref whole) => Self::Boxed(whole.clone()),
        }
    }
}

fn each_register<I: Isa, R: Register>(body: &I::Body<R>, mut each: impl FnMut(R, RegisterUse)) {
    I::visit(body, |operand| {
        if let Operand::Register(register, usage) = operand {
            each(register, usage);
        }
    });
}

impl<I: Outlined, R: VirtualRegister, const N: usize> Ssa<I, R, N> {
    /// `inputs` has an entry for each virtual register that `body` writes.
    pub fn new(body: &I::Body<R>, inputs: &[Option<R>]) -> Result<Self, Error> {
        let mut registers = [R::pinned(crate::RegisterClass::General, 0); N];
        let (mut count, mut written, mut results, mut tied) = (0, 0, 0, 0_u32);
        each_register::<I, R>(body, |register, usage| {
            if let Some(place) = registers.get_mut(count) {
                *place = register;
            }
            if usage.access.writes() && register.number().is_none() {
                tied |= u32::from(inputs.get(results).is_some_and(Option::is_some)) << written;
                results += 1;
            }
            (count, written) = (count + 1, written + u32::from(usage.access.writes()));
        });
        if results != inputs.len() {
            let error = Error::invalid(format_args!("it writes {results} virtual registers, not {}", inputs.len()));
            return Err(error.in_form(I::name(I::form(body))));
        }
        let mut given = inputs.iter().flatten().copied();
        match I::outline(body) {
            Some(outline) if tied <= 1 && count + tied as usize <= N => {
                registers[N - 1] = given.next().unwrap_or(registers[N - 1]);
                Ok(Self::Packed { outline, is_tied: tied == 1, registers })
            }
            _ => {
                let mut registers = Vec::new();
                each_register::<I, R>(body, |register, _| registers.push(register));
                registers.extend(given.rev());
                Ok(Self::Boxed(Box::new(Whole { body: *body, tied, registers })))
            }
        }
    }

    #[inline]
    fn parts(&self) -> (I::Body<R>, u32, &[R]) {
        match self {
            Self::Packed { outline, is_tied, registers } => (I::fill(*outline), (*is_tied).into(), registers),
            Self::Boxed(whole) => (whole.body, whole.tied, &whole.registers),
        }
    }

    /// Gives `each` the index in the list of every operand, and that of its input.
    #[inline]
    fn walk(body: &I::Body<R>, mut tied: u32, len: usize, mut each: impl FnMut(usize, Option<usize>, RegisterUse)) {
        let (mut next, mut last_input) = (0, len);
        each_register::<I, R>(body, |_, usage| {
            let has_input = usage.access.writes() && tied & 1 != 0;
            last_input -= usize::from(has_input);
            each(next, has_input.then_some(last_input), usage);
            (next, tied) = (next + 1, tied >> u32::from(usage.access.writes()));
        });
    }

    /// Reports each operand with its input, if it has one.
    pub fn visit(&self, mut visitor: impl FnMut(R, Option<R>, RegisterUse)) {
        let (body, tied, registers) = self.parts();
        Self::walk(&body, tied, registers.len(), |own, input, usage| {
            visitor(registers[own], input.map(|index| registers[index]), usage);
        });
    }

    /// Gives each register to `visitor`, an input just before its result.
    pub fn visit_mut(&mut self, mut visitor: impl FnMut(&mut R, Role, RegisterUse)) {
        let (body, tied, _) = self.parts();
        let registers = match self {
            Self::Packed { registers, .. } => &mut registers[..],
            Self::Boxed(whole) => &mut whole.registers[..],
        };
        Self::walk(&body, tied, registers.len(), |own, input, usage| {
            let role = match input {
                _ if !usage.access.writes() => Role::Use,
                // The same fixed register ties the two already.
                Some(_) if usage.constraint.fixed().is_some() => Role::Def,
                Some(_) => Role::Reuse,
                None if usage.access == Access::EarlyWrite || usage.constraint.apart_from != 0 => Role::EarlyDef,
                None => Role::Def,
            };
            if let Some(input) = input {
                visitor(&mut registers[input], Role::Use, usage);
            }
            visitor(&mut registers[own], role, usage);
        });
    }

    /// The body, in which a read-write operand holds its result.
    pub fn body(&self) -> Result<I::Body<R>, Error> {
        let (body, _, registers) = self.parts();
        let mut rest = registers.iter();
        I::map_registers(&body, |stale, _| rest.next().copied().unwrap_or(stale))
    }

    /// The body, once every register has a number.
    pub fn allocated(&self) -> Result<I::Body<Physical>, Error> {
        let (body, mut tied, registers) = self.parts();
        let (mut rest, mut fault) = (registers.iter().copied(), None);
        let mapped = I::map_registers(&body, |stale, usage| {
            let register = rest.next().unwrap_or(stale);
            let input = if usage.access.writes() && tied & 1 != 0 { rest.next_back() } else { None };
            tied >>= u32::from(usage.access.writes());
            if register.number().is_none() || input.is_some_and(|input| input.number() != register.number()) {
                fault = Some((register, input));
            }
            Physical(register.number().unwrap_or(0))
        });
        match fault {
            None => mapped,
            Some((register, input)) => Err(refuse_allocation(register, input).in_form(I::name(I::form(&body)))),
        }
    }

    /// Marks it as one that may fault.
    pub fn set_trap(&mut self, code: TrapCode) {
        match self {
            Self::Packed { outline, .. } => {
                let mut body = I::fill::<R>(*outline);
                I::set_trap(&mut body, code);
                *outline = I::outline(&body).expect("an outline has room for a trap code");
            }
            Self::Boxed(whole) => I::set_trap(&mut whole.body, code),
        }
    }
}

#[cold]
fn refuse_allocation<R: VirtualRegister>(register: R, input: Option<R>) -> Error {
    match (register.number(), input) {
        (Some(_), Some(input)) => Error::invalid(format_args!("{register} has to reuse the register of {input}")),
        _ => Error::invalid(format_args!("{register} has no machine register")),
    }
}

/// Defines `SsaInst`, which holds `$registers` registers without a box in `$bytes` bytes, if each has four.
#[doc(hidden)]
#[macro_export]
macro_rules! ssa_inst {
    (isa: $isa:ty, inst: $inst:ident, registers: $registers:literal, bytes: $bytes:literal) => {
        /// An instruction for an allocator that works on SSA form and changes operands in place, as regalloc2 does in
        /// Cranelift. A read-write operand is two registers here: an input and a result.
        ///
        #[doc = concat!("With registers of four bytes it takes ", $bytes, " bytes, and only rare shapes need a box.")]
        #[derive(Clone)]
        pub struct SsaInst<R: $crate::VirtualRegister>($crate::internal::Ssa<$isa, R, $registers>);

        const _: () = {
            use ::core::fmt;
            use $crate::internal::{Isa, Ssa};
            use $crate::{Error, RegisterUse, Role, TrapCode, VirtualRegister};

            impl<R: VirtualRegister> SsaInst<R> {
                /// `inputs` has an entry for each virtual register that `inst` writes, in the order of
                /// [`Inst::visit`]: the register that it starts out as, or `None` if its old value does not matter.
                pub fn new(inst: impl Into<$inst<R>>, inputs: &[Option<R>]) -> Result<Self, Error> {
                    Ssa::new(<$isa>::body(&inst.into()), inputs).map(Self)
                }

                /// Reports each register operand, with its input if it is a result that has one.
                pub fn visit(&self, visitor: impl FnMut(R, Option<R>, RegisterUse)) {
                    self.0.visit(visitor);
                }

                /// Gives each register to `visitor`, which may change it. An input comes just before its result.
                /// [`Constraint::placement`](opsmith_core::Constraint::placement) says where the register can lie.
                pub fn visit_mut(&mut self, visitor: impl FnMut(&mut R, Role, RegisterUse)) {
                    self.0.visit_mut(visitor);
                }

                /// The instruction, in which a read-write operand holds its result. A machine register that breaks its
                /// operand's constraint is refused.
                pub fn inst(&self) -> Result<$inst<R>, Error> {
                    self.0.body().map(<$isa>::inst)
                }

                /// The instruction to encode, once each register has a [`number`](VirtualRegister::number). A result
                /// that is not where its input is, or a register that breaks a constraint, is refused.
                pub fn allocated(&self) -> Result<$inst, Error> {
                    self.0.allocated().map(<$isa>::inst)
                }

                /// Has the sink record `code` for this instruction, as one that may fault.
                #[must_use]
                pub fn trap(mut self, code: TrapCode) -> Self {
                    self.0.set_trap(code);
                    self
                }
            }

            /// The text of [`inst`](Self::inst), and then each input.
            impl<R: VirtualRegister> fmt::Display for SsaInst<R> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    let mut written = match self.inst() {
                        Ok(inst) => write!(f, "{inst}"),
                        Err(error) => write!(f, "<{error}>"),
                    };
                    self.visit(|result, input, _| {
                        if let Some(input) = input.filter(|input| input.number().is_none()) {
                            written = written.and_then(|()| write!(f, ", {result} from {input}"));
                        }
                    });
                    written
                }
            }

            impl<R: VirtualRegister> fmt::Debug for SsaInst<R> {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    fmt::Display::fmt(self, f)
                }
            }
        };
    };
}
