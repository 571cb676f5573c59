//! Function signatures.

use std::sync::Arc;

use crate::convention::{CraneliftConvention, Part, Placement, Places, Planner};
use crate::error::{Error, SignatureError};
use crate::isa::{Convention, FrameOps, Isa, RegisterType};
use crate::manager::RegisterManager;
use crate::register::{MachineRegister, MoveSize, RegisterSets};
use crate::value_type::Type;

/// The most parameters of a [`Signature`], and the most results.
pub const MAX_SIGNATURE_VALUES: usize = 4096;

/// The parameters and results of a function, with their places under one convention.
///
/// Several results are returned as C returns a struct of them, in which each field takes at least 8 bytes. [Cranelift's
/// conventions](Self::cranelift) have their own rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<I: Isa> {
    abi: I::Abi,
    pub(crate) places: Arc<Places>,
}

impl<I: Isa> Signature<I> {
    /// The signature with these types under `abi`.
    pub fn new<A: Convention<Isa = I>>(abi: A, parameters: &[Type], results: &[Type]) -> Result<Self, Error>
    where
        I: Isa<Abi = A>,
    {
        Self::planned(abi, Self::planner(abi, parameters, results))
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
        let mut plan = Planner { cranelift: Some(convention), ..Self::planner(abi, parameters, results) };
        plan.places.callee_pops = plan.is_tail();
        plan.check_narrow(convention)?;
        Self::planned(abi, plan)
    }

    /// The signature of one call of a variadic function such as `printf`. `more` has the types of the arguments for its
    /// `...`. They have to be promoted as in C: `I32`, `I64` or `F64`.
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
            return Err(SignatureError::VariadicType(*ty).into());
        }
        let parameters = &[fixed, more].concat();
        Self::planned(abi, Planner { fixed: Some(fixed.len()), ..Self::planner(abi, parameters, results) })
    }

    fn planner<'a>(abi: I::Abi, parameters: &'a [Type], results: &'a [Type]) -> Planner<'a> {
        let places = Places { preserved: I::Ops::preserved(abi), ..Places::default() };
        Planner { parameters, fixed: None, results, cranelift: None, places }
    }

    fn planned(abi: I::Abi, mut plan: Planner<'_>) -> Result<Self, Error> {
        Error::check_range("number of parameters", plan.parameters.len(), 0, MAX_SIGNATURE_VALUES)?;
        Error::check_range("number of results", plan.results.len(), 0, MAX_SIGNATURE_VALUES)?;
        let has_struct = |types: &[Type]| types.iter().any(|ty| ty.is_struct());
        if has_struct(plan.results) && plan.results.len() > 1 {
            return Err(SignatureError::StructAmongResults.into());
        }
        if plan.cranelift.is_some() && (has_struct(plan.parameters) || has_struct(plan.results)) {
            return Err(SignatureError::StructInCranelift.into());
        }
        I::Ops::plan(abi, &mut plan)?;
        let mut places = plan.places;
        let unpadded = places.stack_bytes;
        places.stack_bytes = unpadded.next_multiple_of(places.stack_alignment());
        places.callee_bytes = unpadded.max(places.popped_bytes());
        let is_simple = |place: &Placement| {
            let is_scalar = !place.ty.is_struct() && !place.ty.is_vector() && !place.by_reference;
            let has_own_family = place.register().is_some_and(|it| it.class == I::Ops::class_of(place.ty));
            is_scalar && has_own_family && place.also_in.is_none()
        };
        places.is_simple = places.parameters.iter().chain(&places.results).all(is_simple)
            && (places.stack_bytes, places.result_pointer, places.vector_count) == (0, None, None);
        Ok(Self { abi, places: places.into() })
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

    /// The parts of a struct whose place is [`Location::Parts`](crate::Location::Parts).
    pub fn parts(&self, number: u32) -> &[Part] {
        self.places.parts.get(number as usize).map_or(&[], Vec::as_slice)
    }

    /// The register in which the caller passes the address for the results, if they do not fit into registers.
    pub fn result_pointer(&self) -> Option<MachineRegister> {
        self.places.result_pointer
    }

    /// The room that the caller makes on the stack, with padding and Win64's shadow space.
    pub fn stack_bytes(&self) -> u32 {
        self.places.stack_bytes
    }

    /// The scalable vectors that the callee has to preserve.
    pub(crate) fn preserved_vectors(&self) -> RegisterSets {
        if self.places.preserves_vectors { I::Ops::preserved_with_vectors(self.abi) } else { RegisterSets::NONE }
    }

    /// The parameter at `index`. It is an error if a register of type `T` cannot hold it.
    pub(crate) fn parameter_for<T: RegisterType>(&self, index: usize) -> Result<Placement, Error> {
        let count = self.parameters().len();

        let place = *self.parameters().get(index).ok_or(SignatureError::NoSuchArgument { index, count })?;
        if T::CLASS != I::Ops::class_of(place.ty) {
            return Err(SignatureError::ArgumentClass { index, ty: place.ty, view: T::NAME }.into());
        }
        Ok(place)
    }

    /// Refuses a target that lacks the registers for one of the types.
    pub(crate) fn check_target(&self, registers: &RegisterManager<I>) -> Result<(), Error> {
        if self.places.is_simple && registers.existing()[I::Ops::class_of(Type::F64)] != 0 {
            return Ok(());
        }
        let fits = |ty: &Type| {
            let class = I::Ops::class_of(*ty);
            let size = I::Ops::whole_size(registers.features(), class);
            registers.existing()[class] != 0 && !matches!(size, MoveSize::Bytes(bytes) if bytes < ty.bytes())
        };
        let unfit = self.places.types().find(|ty| !fits(ty));
        unfit.map_or(Ok(()), |ty| Err(SignatureError::NoRegisterFor(ty).into()))
    }
}
