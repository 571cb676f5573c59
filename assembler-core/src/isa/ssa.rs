//! Instructions for an allocator that works on SSA form and changes operands in place, as regalloc2 does in Cranelift.
//!
//! A compiler keeps thousands of these in an enum whose size it guards. So the usual instruction is kept as an
//! *outline*, which is its body without registers, and a short list of registers.
//!
//! The allocator also asks for each instruction's operands several times. Most operands are *ordinary*: they take any
//! of the registers that compilers allocate, alone and whatever the other operands get. An instruction that has only
//! those remembers its [`Shape`], and answers without its form's table.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::inst::Isa;
use crate::error::Error;
use crate::operand::constraint::Placement;
use crate::operand::register::{Physical, Register, RegisterClass, RegisterSet, VirtualRegister};
use crate::operand::{Access, Operand, RegisterUse, Role, TrapCode};

/// An instruction set whose bodies can do without their registers.
pub trait Outlined: Isa {
    /// The rest of a body, in few bytes and with an alignment of one.
    type Outline: Copy;

    /// The classes that an ordinary operand can have, each with the registers that such an operand takes at least.
    const ORDINARY: [(RegisterClass, RegisterSet); 2];

    /// `None` for a rare body that does not fit.
    fn outline<R: Register>(body: &Self::Body<R>) -> Option<Self::Outline>;

    /// The inverse, with any registers.
    fn fill<R: Register>(outline: Self::Outline) -> Self::Body<R>;

    /// `None` if it names a label, a symbol or a slot.
    fn to_bare(outline: Self::Outline) -> Option<Bare>;

    /// The inverse.
    fn from_bare(bare: Bare) -> Self::Outline;

    /// Gives `each` the operands in the order of [`Isa::visit`]. It returns false at one that may not be ordinary.
    fn visit_ordinary<R: Register>(body: &Self::Body<R>, each: impl FnMut(R, Access)) -> bool;

    /// The instruction with `registers` in its operands, which are all ordinary. `None` if they need a closer check.
    fn with_ordinary<R: Register>(outline: Self::Outline, registers: &[R]) -> Option<Self::Inst<R>>;
}

/// An outline in one type for all instruction sets.
#[derive(Clone, Copy)]
pub struct Bare {
    /// All else.
    pub words: [u64; 2],
    /// Instructions with the same key have the same effects, if their operands are ordinary.
    pub key: u32,
    /// What its fault is recorded with.
    pub trap: Option<TrapCode>,
}

/// The most operands of a [`Plain`] instruction.
pub const PLAIN_OPERANDS: usize = 4;

/// An instruction whose operands are ordinary, and of which only the first can be written.
#[derive(Clone, Copy)]
pub struct Plain<R> {
    /// The instruction without its registers.
    pub bare: Bare,
    /// The role of the first operand.
    pub first: Role,
    /// How many of `registers` it has.
    pub count: u8,
    /// In the order of [`Isa::visit`].
    pub registers: [R; PLAIN_OPERANDS],
    /// What the first operand starts out as, if its role is `Reuse`.
    pub input: R,
}

/// The roles of a packed instruction's operands, with their number in the low bits. It is an enum so that the values
/// which it lacks can be the tags of the enums around it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Shape {
    // Ordinary operands that are all read.
    Use0 = 0o00, Use1, Use2, Use3, Use4, Use5,
    // The same, but the first is a result.
    Def1 = 0o11, Def2, Def3, Def4, Def5,
    // That result has an input.
    Reuse1 = 0o21, Reuse2, Reuse3, Reuse4,
    // Any operands, of which the first that is written has no input, or has one. Only the table knows their number.
    Untied = 0o30, Tied,
}

impl Shape {
    const COUNT_BITS: u8 = 3;

    #[inline(always)]
    fn ordinary(first: Role, count: usize) -> Option<Self> {
        use Shape::*;
        match first {
            Role::Use => [Use0, Use1, Use2, Use3, Use4, Use5].get(count).copied(),
            Role::Def => [Def1, Def2, Def3, Def4, Def5].get(count - 1).copied(),
            Role::Reuse => [Reuse1, Reuse2, Reuse3, Reuse4].get(count - 1).copied(),
            Role::EarlyDef => None,
        }
    }

    /// The role of the first operand and the number of all, if they are ordinary.
    #[inline(always)]
    fn parts(self) -> Option<(Role, usize)> {
        let first = match self as u8 >> Self::COUNT_BITS {
            0 => Role::Use,
            1 => Role::Def,
            2 => Role::Reuse,
            _ => return None,
        };
        Some((first, self as usize % (1 << Self::COUNT_BITS)))
    }

    #[inline(always)]
    fn is_tied(self) -> bool {
        self == Self::Tied || matches!(self.parts(), Some((Role::Reuse, _)))
    }
}

/// An instruction, and the inputs of its results. It needs no box for up to `N` registers in all.
///
/// Its list of registers has the operands from the start, in the order of [`Isa::visit`], and the inputs from the end.
pub enum Ssa<I: Outlined, R: VirtualRegister, const N: usize> {
    /// At most the first operand that is written has an input.
    Packed(Packed<I::Outline, R, N>),
    /// Any other.
    Boxed(Box<Whole<I::Body<R>, R>>),
}

#[derive(Clone, Copy)]
pub struct Packed<Outline, R, const N: usize> {
    outline: Outline,
    shape: Shape,
    registers: [R; N],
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
    #[inline(always)]
    fn clone(&self) -> Self {
        match self {
            Self::Packed(packed) => Self::Packed(*packed),
            Self::Boxed(whole) => Self::Boxed(clone_box(whole)),
        }
    }
}

/// Out of line, so that the clone of a packed instruction is a copy and no more.
#[cold]
#[inline(never)]
#[allow(clippy::borrowed_box, reason = "it is the box that is cloned")]
fn clone_box<T: Clone>(boxed: &Box<T>) -> Box<T> {
    boxed.clone()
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
    #[inline]
    pub fn new(body: &I::Body<R>, inputs: &[Option<R>]) -> Result<Self, Error> {
        Self::ordinary(body, inputs).map_or_else(|| Self::any(body, inputs), |packed| Ok(Self::Packed(packed)))
    }

    #[inline(always)]
    fn ordinary(body: &I::Body<R>, inputs: &[Option<R>]) -> Option<Packed<I::Outline, R, N>> {
        let mut registers = [R::pinned(RegisterClass::General, 0); N];
        // Bit `n` is set if operand `n` is written, and all are if one is written early.
        let (mut count, mut written) = (0, 0_u32);
        let are_ordinary = I::visit_ordinary(body, |register, access| {
            if let Some(place) = registers.get_mut(count) {
                *place = register;
            }
            written |= if access == Access::EarlyWrite { u32::MAX } else { u32::from(access.writes()) << count };
            count += 1;
        });
        let first = match (written, registers[0].number(), inputs) {
            _ if !are_ordinary || count > N => return None,
            (0, _, []) => Role::Use,
            (1, None, [None]) | (1, Some(_), []) => Role::Def,
            (1, None, &[Some(input)]) if count < N => {
                registers[N - 1] = input;
                Role::Reuse
            }
            _ => return None,
        };
        Some(Packed { outline: I::outline(body)?, shape: Shape::ordinary(first, count)?, registers })
    }

    #[inline(never)]
    fn any(body: &I::Body<R>, inputs: &[Option<R>]) -> Result<Self, Error> {
        let mut registers = [R::pinned(RegisterClass::General, 0); N];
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
                let shape = if tied == 1 { Shape::Tied } else { Shape::Untied };
                Ok(Self::Packed(Packed { outline, shape, registers }))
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
            Self::Packed(packed) => (I::fill(packed.outline), packed.shape.is_tied().into(), &packed.registers),
            Self::Boxed(whole) => (whole.body, whole.tied, &whole.registers),
        }
    }

    /// The instruction and its [`Shape::parts`], if its operands are ordinary.
    #[inline(always)]
    #[allow(clippy::type_complexity)]
    fn as_ordinary(&self) -> Option<(&Packed<I::Outline, R, N>, Role, usize)> {
        let Self::Packed(packed) = self else { return None };
        packed.shape.parts().map(|(first, count)| (packed, first, count.min(N)))
    }

    /// Gives `each` the index in the list of every operand, and that of its input.
    #[inline(never)]
    fn walk(body: &I::Body<R>, mut tied: u32, len: usize, each: &mut dyn FnMut(usize, Option<usize>, RegisterUse)) {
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
        Self::walk(&body, tied, registers.len(), &mut |own, input, usage| {
            visitor(registers[own], input.map(|index| registers[index]), usage);
        });
    }

    /// Reports each virtual register that it writes.
    #[inline]
    pub fn results(&self, mut visitor: impl FnMut(R)) {
        let mut report = |register: R| register.number().is_none().then(|| visitor(register));
        match self.as_ordinary() {
            Some((_, Role::Use, _)) => {}
            Some((packed, ..)) => _ = report(packed.registers[0]),
            None => self.visit(|register, _, usage| _ = usage.access.writes().then(|| report(register))),
        }
    }

    /// Whether some result has an input.
    #[inline]
    pub fn has_inputs(&self) -> bool {
        match self {
            Self::Packed(packed) => packed.shape.is_tied(),
            Self::Boxed(whole) => whole.tied != 0,
        }
    }

    /// Gives each register to `visitor`, an input just before its result.
    #[inline]
    pub fn visit_mut(
        &mut self,
        pool: impl Fn(RegisterClass) -> RegisterSet,
        mut visitor: impl FnMut(&mut R, Role, Placement),
    ) {
        if let Self::Packed(Packed { shape, registers, .. }) = self
            && let Some((first, count)) = shape.parts()
            && I::ORDINARY.iter().all(|&(class, taken)| pool(class).0 & !taken.0 == 0)
        {
            if first == Role::Reuse {
                visitor(&mut registers[N - 1], Role::Use, Placement::Any);
            }
            let mut role = first;
            for register in &mut registers[..count.min(N)] {
                visitor(register, core::mem::replace(&mut role, Role::Use), Placement::Any);
            }
            return;
        }
        self.visit_any_mut(&pool, &mut visitor);
    }

    #[inline(never)]
    fn visit_any_mut(
        &mut self,
        pool: &dyn Fn(RegisterClass) -> RegisterSet,
        visitor: &mut dyn FnMut(&mut R, Role, Placement),
    ) {
        let (body, tied, _) = self.parts();
        let registers = match self {
            Self::Packed(packed) => &mut packed.registers[..],
            Self::Boxed(whole) => &mut whole.registers[..],
        };
        Self::walk(&body, tied, registers.len(), &mut |own, input, usage| {
            let role = match input {
                _ if !usage.access.writes() => Role::Use,
                // The same fixed register ties the two already.
                Some(_) if usage.constraint.fixed().is_some() => Role::Def,
                Some(_) => Role::Reuse,
                None if usage.access == Access::EarlyWrite || usage.constraint.apart_from != 0 => Role::EarlyDef,
                None => Role::Def,
            };
            let placement = usage.constraint.placement(pool(usage.class));
            if let Some(input) = input {
                visitor(&mut registers[input], Role::Use, placement);
            }
            visitor(&mut registers[own], role, placement);
        });
    }

    /// The instruction, in which a read-write operand holds its result.
    #[inline]
    pub fn inst(&self) -> Result<I::Inst<R>, Error> {
        let quick = self.as_ordinary().and_then(|(packed, ..)| I::with_ordinary(packed.outline, &packed.registers));
        quick.map_or_else(|| self.mapped(|register| register), Ok)
    }

    /// The instruction, once every register has a number.
    #[inline]
    pub fn allocated(&self) -> Result<I::Inst<Physical>, Error> {
        let quick = self.as_ordinary().and_then(|(packed, first, _)| {
            let numbers = packed.registers.map(R::number);
            let is_allocated = !numbers.contains(&None) && (first != Role::Reuse || numbers[0] == numbers[N - 1]);
            let machine = numbers.map(|number| Physical(number.unwrap_or(0)));
            if is_allocated { I::with_ordinary(packed.outline, &machine) } else { None }
        });
        quick.map_or_else(|| self.any_allocated(), Ok)
    }

    #[inline(never)]
    fn any_allocated(&self) -> Result<I::Inst<Physical>, Error> {
        let mut fault = None;
        self.visit(|register, input, _| {
            if register.number().is_none() || input.is_some_and(|input| input.number() != register.number()) {
                fault.get_or_insert((register, input));
            }
        });
        match fault {
            None => self.mapped(|register| Physical(register.number().expect("it has been checked"))),
            Some((register, input)) => {
                Err(refuse_allocation(register, input).in_form(I::name(I::form(&self.parts().0))))
            }
        }
    }

    #[inline(never)]
    fn mapped<T: Register>(&self, map: impl Fn(R) -> T) -> Result<I::Inst<T>, Error> {
        let (body, _, registers) = self.parts();
        let mut rest = registers.iter();
        I::map_registers(&body, |stale, _| map(rest.next().copied().unwrap_or(stale))).map(I::inst)
    }

    /// Its parts, if it is plain.
    #[inline]
    pub fn plain(&self) -> Option<Plain<R>> {
        let (packed, first, count) = self.as_ordinary().filter(|&(.., count)| count <= PLAIN_OPERANDS)?;
        let (registers, input) = (*packed.registers.first_chunk()?, packed.registers[N - 1]);
        Some(Plain { bare: I::to_bare(packed.outline)?, first, count: count as u8, registers, input })
    }

    /// Marks it as one that may fault.
    #[inline]
    pub fn set_trap(&mut self, code: TrapCode) {
        match self {
            Self::Packed(Packed { outline, .. }) => {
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
        pub struct SsaInst<R: $crate::VirtualRegister>($crate::internal::Ssa<$isa, R, $registers>);

        const _: () = {
            use ::core::fmt;
            use $crate::internal::{Isa, Ssa};
            use $crate::{Error, Placement, RegisterClass, RegisterSet, RegisterUse, Role, TrapCode, VirtualRegister};

            impl<R: VirtualRegister> Clone for SsaInst<R> {
                #[inline(always)]
                fn clone(&self) -> Self {
                    Self(self.0.clone())
                }
            }

            impl<R: VirtualRegister> SsaInst<R> {
                /// `inputs` has an entry for each virtual register that `inst` writes, in the order of
                /// [`Inst::visit`]: the register that it starts out as, or `None` if its old value does not matter.
                #[inline]
                pub fn new(inst: impl Into<$inst<R>>, inputs: &[Option<R>]) -> Result<Self, Error> {
                    Ssa::new(<$isa>::body(&inst.into()), inputs).map(Self)
                }

                /// Reports each register operand, with its input if it is a result that has one.
                pub fn visit(&self, visitor: impl FnMut(R, Option<R>, RegisterUse)) {
                    self.0.visit(visitor);
                }

                /// Reports each virtual register that it writes, in the same order.
                #[inline]
                pub fn results(&self, visitor: impl FnMut(R)) {
                    self.0.results(visitor);
                }

                /// Whether some result has an input.
                #[inline]
                pub fn has_inputs(&self) -> bool {
                    self.0.has_inputs()
                }

                /// Gives each register to `visitor`, which may change it. An input comes just before its result. The
                /// placement is for an allocator that hands out only the registers of `pool`.
                #[inline]
                pub fn visit_mut(
                    &mut self,
                    pool: impl Fn(RegisterClass) -> RegisterSet,
                    visitor: impl FnMut(&mut R, Role, Placement),
                ) {
                    self.0.visit_mut(pool, visitor);
                }

                /// The instruction, in which a read-write operand holds its result. A machine register that breaks its
                /// operand's constraint is refused.
                #[inline]
                pub fn inst(&self) -> Result<$inst<R>, Error> {
                    self.0.inst()
                }

                /// The instruction to encode, once each register has a [`number`](VirtualRegister::number). A result
                /// that is not where its input is, or a register that breaks a constraint, is refused.
                #[inline]
                pub fn allocated(&self) -> Result<$inst, Error> {
                    self.0.allocated()
                }

                /// Has the sink record `code` for this instruction, as one that may fault.
                #[must_use]
                #[inline]
                pub fn trap(mut self, code: TrapCode) -> Self {
                    self.0.set_trap(code);
                    self
                }
            }

            #[doc(hidden)]
            impl<R: VirtualRegister> SsaInst<R> {
                #[inline]
                pub fn plain(&self) -> Option<$crate::internal::Plain<R>> {
                    self.0.plain()
                }
            }

            #[doc(hidden)]
            impl<R: $crate::Register> $inst<R> {
                /// `None` if one of the registers is not ordinary.
                #[inline]
                pub fn from_bare(bare: $crate::internal::Bare, registers: &[R]) -> Option<Self> {
                    use $crate::internal::Outlined;
                    <$isa>::with_ordinary(<$isa>::from_bare(bare), registers)
                }

                /// The classes that an ordinary operand can have, each with the registers that it takes at least.
                pub const ORDINARY: [(RegisterClass, RegisterSet); 2] = <$isa as $crate::internal::Outlined>::ORDINARY;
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
