//! Where a calling convention puts arguments and results.

use opsmith_core::RegisterClass;

use crate::isa::{Machine, Preserved, Size};
use crate::register::Registers;
use crate::{Convention, Error, Isa, MachineRegister, RegisterManager, RegisterType};

/// The most parameters of a [`Signature`], and the most results.
pub const MAX_SIGNATURE_VALUES: usize = 4096;

/// The type of a parameter or result. An integer narrower than a register is extended as its convention wants when it
/// is passed or returned; when it is received, its upper bits are undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `int8_t`
    I8,
    /// `uint8_t` or `bool`
    U8,
    /// `int16_t`
    I16,
    /// `uint16_t`
    U16,
    /// `int32_t` or `uint32_t`, which no convention tells apart.
    I32,
    /// A 64-bit integer or a pointer.
    I64,
    /// `float`
    F32,
    /// `double`
    F64,
    /// A 128-bit vector. On RISC-V it follows the vector calling convention, in one register.
    V128,
    /// `__m256`, under System V.
    V256,
    /// `__m512`, under System V.
    V512,
}

impl Type {
    /// Its size.
    pub const fn bytes(self) -> u16 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::V128 => 16,
            Self::V256 => 32,
            Self::V512 => 64,
        }
    }

    pub(crate) const fn is_vector(self) -> bool {
        self.bytes() > 8
    }

    pub(crate) const fn is_integer(self) -> bool {
        !self.is_vector() && !matches!(self, Self::F32 | Self::F64)
    }

    /// How much of its register is moved, and how much of a place of 8 bytes or more is written.
    pub(crate) const fn size(self) -> Size {
        Size::Bytes(if self.is_integer() { 8 } else { self.bytes() })
    }
}

/// The place of an argument or result at the moment of the call or return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Location {
    /// A register. It can be a general one for a floating-point number.
    Register(MachineRegister),
    /// This many bytes above the stack pointer as it is before the call instruction.
    Stack(u32),
    /// This many bytes into the memory that [`Signature::result_pointer`] points to.
    ResultArea(u32),
}

/// How one argument or result is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Placement {
    /// Its type.
    pub ty: Type,
    /// Its place.
    pub location: Location,
    /// Whether the place holds the address of a copy that the caller has made.
    pub by_reference: bool,
    /// A general register that gets it too, as in a variadic call under Win64.
    pub also_in: Option<MachineRegister>,
    /// How much of the place is its own.
    pub(crate) size: Size,
}

impl Placement {
    pub(crate) fn register(&self) -> Option<MachineRegister> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }

    pub(crate) fn registers(&self) -> impl Iterator<Item = MachineRegister> + use<> {
        self.register().into_iter().chain(self.also_in)
    }

    /// The type of what the place holds.
    pub(crate) fn passed_type(&self) -> Type {
        if self.by_reference { Type::I64 } else { self.ty }
    }
}

/// The parameters and results of a function, with their places under one convention.
///
/// Several results come back as C returns a struct of them in which each has 8 bytes or more, unless it is
/// [Cranelift's](Self::cranelift).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<I: Isa> {
    abi: I::Abi,
    pub(crate) places: Places,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    pub parameters: Vec<Placement>,
    pub results: Vec<Placement>,
    pub result_pointer: Option<MachineRegister>,
    /// Where the callee gives the result pointer back.
    pub result_pointer_back: Option<MachineRegister>,
    pub result_area_bytes: u32,
    pub stack_bytes: u32,
    /// A register that has to hold this number, which tells a variadic callee how many vector registers it got.
    pub vector_count: Option<(MachineRegister, u8)>,
    /// Whether the callee takes the arguments off the stack.
    pub callee_pops: bool,
    /// Whether the callee has to preserve some scalable vectors as well.
    pub preserves_vectors: bool,
    /// What a callee should preserve, but a caller cannot count on.
    pub unreliable: Registers,
}

/// One of the conventions that Cranelift has on each platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CraneliftConvention {
    /// `system_v`, `windows_fastcall` or `apple_aarch64`: the platform's wherever C can express the signature.
    Platform,
    /// `fast`
    Fast,
    /// `tail`, in which the callee takes the arguments off the stack.
    Tail,
}

/// A signature while its convention places the values, one after the other.
pub struct Plan<'a> {
    pub parameters: &'a [Type],
    /// How many parameters come before the `...`, if there is one.
    pub fixed: Option<usize>,
    pub results: &'a [Type],
    /// `None` for C's.
    pub cranelift: Option<CraneliftConvention>,
    pub places: Places,
}

impl<I: Isa> Signature<I> {
    /// The signature with these types under `abi`.
    pub fn new<A: Convention<Isa = I>>(abi: A, parameters: &[Type], results: &[Type]) -> Result<Self, Error>
    where
        I: Isa<Abi = A>,
    {
        Self::planned(abi, Plan { parameters, fixed: None, results, cranelift: None, places: Places::default() })
    }

    /// The signature as Cranelift 0.135 has it on the platform of `abi`, with `enable_multi_ret_implicit_sret`. Each
    /// result takes a register while there is one, and the rest go into memory.
    pub fn cranelift<A: Convention<Isa = I>>(
        abi: A,
        convention: CraneliftConvention,
        parameters: &[Type],
        results: &[Type],
    ) -> Result<Self, Error>
    where
        I: Isa<Abi = A>,
    {
        let places = Places { callee_pops: convention == CraneliftConvention::Tail, ..Places::default() };
        let plan = Plan { parameters, fixed: None, results, cranelift: Some(convention), places };
        plan.check_narrow(convention)?;
        Self::planned(abi, plan)
    }

    /// The signature of one call of a function such as `printf`: `more` are the types that stand for its `...`. As in
    /// C, they are at least `I32` or `F64`.
    pub fn variadic<A: Convention<Isa = I>>(
        abi: A,
        fixed: &[Type],
        more: &[Type],
        results: &[Type],
    ) -> Result<Self, Error>
    where
        I: Isa<Abi = A>,
    {
        if let Some(ty) = more.iter().find(|ty| !matches!(ty, Type::I32 | Type::I64 | Type::F64)) {
            return Err(Error::invalid(format_args!("a variadic argument is I32, I64 or F64, not {ty:?}")));
        }
        let parameters = &[fixed, more].concat();
        Self::planned(
            abi,
            Plan { parameters, fixed: Some(fixed.len()), results, cranelift: None, places: Places::default() },
        )
    }

    fn planned(abi: I::Abi, mut plan: Plan<'_>) -> Result<Self, Error> {
        Error::check_range("number of parameters", plan.parameters.len(), 0, MAX_SIGNATURE_VALUES)?;
        Error::check_range("number of results", plan.results.len(), 0, MAX_SIGNATURE_VALUES)?;
        I::Machine::plan(abi, &mut plan)?;
        let mut signature = Self { abi, places: plan.places };
        signature.places.stack_bytes = signature.stack_bytes().next_multiple_of(signature.stack_alignment());
        Ok(signature)
    }

    /// The convention.
    pub fn abi(&self) -> I::Abi {
        self.abi
    }

    /// The places of the arguments.
    pub fn parameters(&self) -> &[Placement] {
        &self.places.parameters
    }

    /// The places of the results.
    pub fn results(&self) -> &[Placement] {
        &self.places.results
    }

    /// The register in which the caller passes the address for the results, if they do not fit into registers.
    pub fn result_pointer(&self) -> Option<MachineRegister> {
        self.places.result_pointer
    }

    /// The room that the caller makes on the stack, with padding and Win64's shadow space.
    pub fn stack_bytes(&self) -> u32 {
        self.places.stack_bytes
    }

    /// How much of that the callee takes off again.
    pub(crate) fn popped_bytes(&self) -> u32 {
        if self.places.callee_pops { self.stack_bytes() } else { 0 }
    }

    /// What a caller can count on.
    pub(crate) fn preserved(&self) -> Preserved {
        let preserved = I::Machine::preserved(self.abi);
        Preserved { registers: preserved.registers - self.places.unreliable, ..preserved }
    }

    /// The scalable vectors that the callee has to preserve.
    pub(crate) fn preserved_vectors(&self) -> Registers {
        if self.places.preserves_vectors { I::Machine::preserved_with_vectors(self.abi) } else { Registers::NONE }
    }

    pub(crate) fn stack_alignment(&self) -> u32 {
        let on_stack = self.parameters().iter().filter(|parameter| parameter.register().is_none());
        on_stack.map(|parameter| parameter.passed_type().bytes().into()).fold(16, u32::max)
    }

    /// The parameter at `index`, if a `T` is of its family.
    pub(crate) fn parameter_for<T: RegisterType>(&self, index: usize) -> Result<Placement, Error> {
        let count = self.parameters().len();
        let missing = || Error::invalid(format_args!("there is no argument {index} among {count}"));
        let place = *self.parameters().get(index).ok_or_else(missing)?;
        if T::CLASS != I::Machine::class_of(place.ty) {
            let (ty, view) = (place.ty, T::NAME);
            return Err(Error::invalid(format_args!("argument {index} has type {ty:?}, which does not fit {view}")));
        }
        Ok(place)
    }

    /// The size and alignment of the memory for the results.
    pub(crate) fn result_area(&self) -> (u32, u32) {
        (self.places.result_area_bytes, self.results().iter().map(|result| result.ty.bytes().into()).fold(8, u32::max))
    }

    /// Refuses a target that lacks the registers for one of the types.
    pub(crate) fn check_target(&self, registers: &RegisterManager<I>) -> Result<(), Error> {
        let fits = |ty: &Type| {
            let class = I::Machine::class_of(*ty);
            let size = I::Machine::whole_size(registers.features(), class);
            registers.existing()[class] != 0 && !matches!(size, Size::Bytes(bytes) if bytes < ty.bytes())
        };
        let unfit = self.types().find(|ty| !fits(ty));
        unfit.map_or(Ok(()), |ty| Err(Error::invalid(format_args!("the target has no register for a {ty:?}"))))
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = Type> {
        self.parameters().iter().chain(self.results()).map(|placement| placement.ty)
    }
}

/// The registers of one family that are still to be given out.
pub struct Queue<'a>(pub RegisterClass, pub &'a [u8]);

impl Iterator for Queue<'_> {
    type Item = MachineRegister;

    fn next(&mut self) -> Option<MachineRegister> {
        self.1.split_off_first().map(|&number| MachineRegister { class: self.0, number })
    }
}

fn placement(ty: Type, location: Location) -> Placement {
    Placement { ty, location, by_reference: false, also_in: None, size: ty.size() }
}

impl Plan<'_> {
    pub fn is_variadic(&self, index: usize) -> bool {
        self.fixed.is_some_and(|fixed| index >= fixed)
    }

    /// Refuses vectors of more than 16 bytes.
    pub fn check_narrow(&self, abi: impl std::fmt::Debug) -> Result<(), Error> {
        let wide = self.parameters.iter().chain(self.results).find(|ty| ty.bytes() > 16);
        wide.map_or(Ok(()), |ty| Err(Error::invalid(format_args!("{abi:?} has no way to pass a {ty:?}"))))
    }

    /// Places the next argument in `register`, or else on the stack with at least 8 bytes.
    pub fn pass(&mut self, ty: Type, register: Option<MachineRegister>) -> &mut Placement {
        let location = register.map_or_else(|| self.stack(ty.bytes().max(8)), Location::Register);
        self.places.parameters.push_mut(placement(ty, location))
    }

    pub fn pass_by_reference(&mut self, ty: Type, register: Option<MachineRegister>) {
        let pointer = self.pass(Type::I64, register);
        (pointer.ty, pointer.by_reference) = (ty, true);
    }

    /// Places the next argument on the stack with no more bytes than it has.
    pub fn pass_packed(&mut self, ty: Type) {
        let location = self.stack(ty.bytes());
        self.places.parameters.push(Placement { size: Size::Bytes(ty.bytes()), ..placement(ty, location) });
    }

    fn stack(&mut self, bytes: u16) -> Location {
        Location::Stack(append(&mut self.places.stack_bytes, bytes))
    }

    pub fn return_in(&mut self, mut register: impl FnMut(Type) -> Option<MachineRegister>) {
        let mut place = |&ty| placement(ty, Location::Register(register(ty).expect("they were counted")));
        self.places.results = self.results.iter().map(&mut place).collect();
    }

    pub fn return_through(&mut self, pointer: Option<MachineRegister>) {
        self.places.result_pointer = pointer;
        for &ty in self.results {
            let offset = append(&mut self.places.result_area_bytes, ty.bytes().max(8));
            self.places.results.push(placement(ty, Location::ResultArea(offset)));
        }
    }

    /// Places each result in the register that `register` has left for its type, or else in memory with at least
    /// `least_bytes`. True if any is in memory.
    pub fn return_as_cranelift(
        &mut self,
        mut register: impl FnMut(Type) -> Option<MachineRegister>,
        least_bytes: u16,
    ) -> bool {
        for &ty in self.results {
            let bytes = ty.bytes().max(least_bytes);
            self.places.results.push(match register(ty) {
                Some(register) => placement(ty, Location::Register(register)),
                None => {
                    let place = placement(ty, Location::ResultArea(append(&mut self.places.result_area_bytes, bytes)));
                    if bytes < 8 { Placement { size: Size::Bytes(bytes), ..place } } else { place }
                }
            });
        }
        self.places.result_area_bytes = self.places.result_area_bytes.next_multiple_of(16);
        self.places.result_area_bytes != 0
    }

    pub fn is_tail(&self) -> bool {
        self.cranelift == Some(CraneliftConvention::Tail)
    }

    /// Whether there is one result at most, or two that are no vectors.
    pub fn has_small_result(&self) -> bool {
        self.results.len() <= 1 || self.results.len() == 2 && !self.results.iter().any(|ty| ty.is_vector())
    }
}

/// Adds `bytes` at their own alignment to an area, and gives their offset.
fn append(area: &mut u32, bytes: u16) -> u32 {
    let offset = area.next_multiple_of(bytes.into());
    *area = offset + u32::from(bytes);
    offset
}
