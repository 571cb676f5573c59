//! What `opsmith-backend` needs for those of Cranelift's conventions that a list of types cannot describe.

use std::sync::Arc;

use crate::convention::{Location, Placement, STACK_ALIGNMENT};
use crate::error::Error;
use crate::isa::{FrameOps, Isa};
use crate::register::{MachineRegister, MoveSize, RegisterSets};
use crate::signature::{MAX_SIGNATURE_VALUES, Signature};
use crate::value_type::Type;

impl Placement {
    /// A place that the user has chosen. In memory, a packed value takes only its own size and not a whole word.
    #[doc(hidden)]
    pub fn chosen(ty: Type, location: Location, by_reference: bool, is_packed: bool) -> Self {
        let size = match () {
            () if by_reference => MoveSize::WORD,
            () if is_packed => MoveSize::Bytes(ty.bytes()),
            () => ty.size(),
        };
        Self { ty, location, by_reference, also_in: None, size }
    }
}

impl<I: Isa> Signature<I> {
    /// Replaces the parameters. They must not overlap, and have to lie within `stack_bytes`.
    #[doc(hidden)]
    pub fn with_parameters(mut self, parameters: Vec<Placement>, stack_bytes: u32) -> Result<Self, Error> {
        Error::check_range("number of parameters", parameters.len(), 0, MAX_SIGNATURE_VALUES)?;
        let places = Arc::make_mut(&mut self.places);
        places.is_simple = false;
        (places.parameters, places.stack_bytes) = (parameters, stack_bytes.next_multiple_of(STACK_ALIGNMENT));
        places.callee_bytes = stack_bytes.max(places.popped_bytes());
        Error::check_range("bytes that the callee pops", self.places.popped_bytes() as usize, 0, u16::MAX.into())?;
        Ok(self)
    }

    /// Replaces the results. `area` has the result pointer and the size of the result area, if there is one.
    #[doc(hidden)]
    pub fn with_results(
        mut self,
        results: Vec<Placement>,
        area: Option<(MachineRegister, u32)>,
    ) -> Result<Self, Error> {
        Error::check_range("number of results", results.len(), 0, MAX_SIGNATURE_VALUES)?;
        let places = Arc::make_mut(&mut self.places);
        places.is_simple = false;
        places.results = results;
        places.result_pointer = area.map(|(pointer, _)| pointer);
        places.result_area_bytes = area.map_or(0, |(_, bytes)| bytes.next_multiple_of(STACK_ALIGNMENT));
        Ok(self)
    }

    /// Makes a caller count on no callee-saved register but the reserved ones and the general register `kept`.
    #[doc(hidden)]
    pub fn clobbering_all(mut self, kept: Option<u8>) -> Self {
        let kept = I::Ops::RESERVED | RegisterSets::general(kept.map_or(0, |number| 1 << number));
        Arc::make_mut(&mut self.places).preserved.registers = self.places.preserved.registers & kept;
        self
    }

    /// Makes a function of this signature always save the general register `number`.
    #[doc(hidden)]
    pub fn saving(mut self, number: u8) -> Self {
        Arc::make_mut(&mut self.places).preserved.registers.insert(MachineRegister::general(number));
        self
    }

    /// The registers that a prologue saves if the body changes those in `written`. Restoring one with a result would
    /// overwrite that.
    pub(crate) fn saved_registers(&self, written: RegisterSets) -> RegisterSets {
        let usual = I::Ops::preserved(self.abi()).registers;
        let results: RegisterSets = self.results().iter().filter_map(Placement::register).collect();
        ((written & usual) | (self.places.preserved.registers - usual)) - results
    }
}
