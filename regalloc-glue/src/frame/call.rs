//! Calls and returns.

use opsmith_core::{RegisterClass, ValueLocation};

use super::layout::UNPROBED_BYTES;
use super::moves::{Input, Move, Source};
use super::{Deferred, Frame};
use crate::address::{Address, CallNote, Callee};
use crate::convention::{Location, Places, STACK_ALIGNMENT};
use crate::error::{Error, SignatureError, located};
use crate::isa::{CallTarget, Direction, FrameOps, Isa};
use crate::register::{MachineRegister, MoveSize, RegisterSets};
use crate::signature::Signature;
use crate::value_type::Type;

/// A call whose arguments are checked.
pub(crate) struct Call<'a> {
    pub callee: Callee<Source>,
    pub places: &'a Places,
    /// For a vector by reference, the address of its copy.
    pub arguments: Vec<Source>,
    pub result_area: Option<Address>,
    /// The registers for the first results. A result in the result area has `None` if it is to stay there.
    pub results: &'a [Option<MachineRegister>],
    /// A place on the stack counts from the stack pointer of the body.
    pub note: Option<CallNote<'a, ValueLocation>>,
}

impl<I: Isa> Frame<'_, I> {
    /// Calls a function, whose convention may be another than this one's, and leaves its first results in `results`.
    ///
    /// Every other register that is in use keeps its value. Those that the callee may clobber are saved around the
    /// call, each as wide as its widest view in the function. The flags are lost, and on RISC-V so are vl and vtype.
    #[track_caller]
    pub fn call(
        &mut self,
        a: &mut I::Assembler,
        callee: impl Into<Callee>,
        signature: &Signature<I>,
        arguments: &[Input],
        results: &[MachineRegister],
    ) -> Result<(), Error> {
        self.call_with(a, callee.into(), signature, arguments, results, None)
    }

    /// As [`call`](Self::call), and records `note`. An integer among its values is recorded as a constant, and a slot
    /// as the place of its contents.
    #[track_caller]
    pub fn recorded_call(
        &mut self,
        a: &mut I::Assembler,
        callee: impl Into<Callee>,
        signature: &Signature<I>,
        arguments: &[Input],
        results: &[MachineRegister],
        note: CallNote<'_, Input>,
    ) -> Result<(), Error> {
        self.call_with(a, callee.into(), signature, arguments, results, Some(note))
    }

    #[track_caller]
    fn call_with(
        &mut self,
        a: &mut I::Assembler,
        callee: Callee,
        signature: &Signature<I>,
        arguments: &[Input],
        results: &[MachineRegister],
        note: Option<CallNote<'_, Input>>,
    ) -> Result<(), Error> {
        let call = |frame: &mut Self, a: &mut _| frame.checked_call(a, callee, signature, arguments, results, note);
        located(self.unchecked_with(a, call), a)?;
        // The call's code may end in a gap, which the watch does not see. Execution goes on after that.
        let end = a.position();
        a.watch().into_iter().for_each(|watch| watch.open_end = Some(end));
        Ok(())
    }

    fn checked_call(
        &mut self,
        a: &mut I::Assembler,
        callee: Callee,
        signature: &Signature<I>,
        arguments: &[Input],
        results: &[MachineRegister],
        note: Option<CallNote<'_, Input>>,
    ) -> Result<(), Error> {
        let roles = &I::Ops::ROLES;
        let (callee, mut arguments) = self.check_arguments(a, callee, signature, arguments)?;
        let noted = note.iter().flat_map(|note| note.values).map(|&input| self.noted_source(input));
        let noted = noted.collect::<Result<Vec<_>, _>>()?;
        SignatureError::check_result_count(results.len().max(signature.results().len()), signature.results().len())?;
        for (index, (&register, place)) in results.iter().zip(signature.results()).enumerate() {
            self.check_register(register, place.ty)?;
            self.check_writable(register)?;
            self.registers.note_view(register, place.ty.size());
            if results[..index].contains(&register) {
                return Err(SignatureError::DuplicateResult(register.named::<I>().to_string()).into());
            }
        }
        self.check_call(signature)?;

        let (mut values, mut reloads) = (Vec::new(), Vec::new());
        for source in noted {
            values.push(match source {
                Source::Constant(value) => ValueLocation::Constant(value),
                Source::AddressOf(at) | Source::Memory(at) => ValueLocation::Stack(at.offset),
                Source::Register(to) => {
                    let at = self.spill(a, to, MoveSize::WORD)?;
                    let is_kept = to.class == RegisterClass::General && self.check_writable(to).is_ok();
                    let reload = Move { to, from: Source::Memory(at), ty: Type::I64 };
                    reloads.extend((is_kept && !results.contains(&to)).then_some(reload));
                    ValueLocation::Stack(at.offset)
                }
            });
        }
        for (source, place) in arguments.iter_mut().zip(signature.parameters()) {
            if place.as_received().by_reference {
                let copy = self.slots.temporary_for(roles, place.ty.size())?;
                self.store_value(a, *source, place.ty, place.ty.size(), copy)?;
                *source = Source::AddressOf(copy);
            }
        }
        let places = &signature.places;
        let result_area = match places.results.first() {
            _ if places.result_area_bytes == 0 => None,
            Some(place) if place.ty.is_struct() => Some(self.result_slot(places)?),
            _ => Some(self.slots.temporary(roles, places.result_area_bytes, places.result_area_alignment())?),
        };
        let results = &results.iter().copied().map(Some).collect::<Vec<_>>();
        let note = note.map(|note| CallNote { tag: note.tag, values: &values[..] });
        self.make_call(a, Call { callee, places, arguments, result_area, results, note })?;
        reloads.into_iter().try_for_each(|reload| self.load_value(a, reload))
    }

    pub(super) fn check_arguments(
        &self,
        a: &I::Assembler,
        callee: Callee,
        signature: &Signature<I>,
        arguments: &[Input],
    ) -> Result<(Callee<Source>, Vec<Source>), Error> {
        match callee {
            Callee::Label(label) => a.check_label(label)?,
            Callee::Site(site) => a.check_branch_site(site)?,
            _ => {}
        }
        let callee = callee.try_map(|to| self.check_register(to, Type::I64).map(|()| Source::Register(to)))?;
        SignatureError::check_argument_count(arguments.len(), signature.parameters().len())?;
        Ok((callee, self.sources(arguments, signature.parameters())?))
    }

    /// A result area that no other call shares.
    pub(crate) fn result_slot(&mut self, places: &Places) -> Result<Address, Error> {
        let slot = self.slot(places.result_area_bytes as usize, places.result_area_alignment() as usize)?;
        Ok(Address::at(I::Ops::ROLES.stack_pointer, slot.offset()))
    }

    /// Makes the checks that would otherwise fail after part of the call has been emitted.
    pub(crate) fn check_call(&self, signature: &Signature<I>) -> Result<(), Error> {
        self.check_scratch()?;
        signature.check_target(self.registers)
    }

    /// Whether a call whose values are all in place needs no code around it.
    #[inline]
    pub(crate) fn can_call_simply(&self) -> bool {
        self.registers.held() == RegisterSets::NONE && !self.has_wide_vectors && !self.registers.has_wide_vectors()
    }

    /// The fast path of [`make_call`](Self::make_call), for [simple places](Places::is_simple) that are filled already.
    pub(crate) fn make_simple_call(
        &mut self,
        a: &mut I::Assembler,
        target: CallTarget,
        places: &Places,
    ) -> Result<(), Error> {
        self.makes_calls = true;
        self.written = self.written | (self.registers.existing() - places.preserved.registers);
        let e = &mut self.emitter(a);
        for place in places.parameters.iter().filter(|place| place.ty != Type::I64) {
            if let Location::Register(MachineRegister { class: RegisterClass::General, number }) = place.location {
                I::Ops::extend(e, number, place.ty)?;
            }
        }
        Ok(I::Ops::call(e, target)?)
    }

    pub(crate) fn make_call(&mut self, a: &mut I::Assembler, call: Call<'_>) -> Result<(), Error> {
        let Call { callee, places, arguments, result_area, results, note } = call;
        let preserved = places.preserved;
        self.makes_calls = true;
        self.slots.alignment = self.slots.alignment.max(places.stack_alignment());
        self.has_wide_vectors |= places.types().any(|ty| ty.is_wide());
        // The callee may clobber registers that are callee-saved under this function's own convention.
        self.written = self.written | (self.registers.existing() - preserved.registers);

        let held = self.registers.held() - results.iter().flatten().copied().collect();
        self.defer_caller_saves(a, Direction::Store, held, preserved);
        let (stack_bytes, result_pointer) = (places.stack_bytes, result_area.map(Source::AddressOf));
        let target = self.pass(a, callee, places, arguments, result_pointer, None)?;
        I::Ops::call(&mut self.emitter(a), target)?;
        if let Some(CallNote { tag, values }) = note {
            let at_call = |&value| match value {
                ValueLocation::Stack(offset) => ValueLocation::Stack(offset + stack_bytes as i32),
                other => other,
            };
            a.record_call(tag, &values.iter().map(at_call).collect::<Vec<_>>());
        }
        match places.popped_bytes() {
            0 => self.displace_stack(a, stack_bytes, 0)?,
            _ => self.deferred.push((a.gap(), Deferred::Displacement(0))),
        }
        if let Some((place, area)) = places.results.first().zip(result_area) {
            self.store_parts(a, places.parts_of(place), area)?;
        }
        let moves = results.iter().zip(&places.results).filter_map(|(&to, place)| {
            let from = match (place.location, result_area) {
                (_, Some(area)) if place.ty.is_struct() => Source::AddressOf(area),
                (Location::ResultArea(offset), Some(area)) => Source::Memory(area.plus(offset as i32)),
                _ => Source::Register(place.register().expect("a result is in a register or in the area")),
            };
            Some(Move { to: to?, from, ty: place.ty })
        });
        self.parallel_move(a, moves, 0)?;
        self.defer_caller_saves(a, Direction::Load, held, preserved);
        self.slots.end_temporaries();
        Ok(())
    }

    /// Puts the arguments in their places, and returns where to go. The stack arguments of a tail call start `tail_base`
    /// bytes above the function's own. For another call, the stack pointer is lowered.
    pub(super) fn pass(
        &mut self,
        a: &mut I::Assembler,
        callee: Callee<Source>,
        places: &Places,
        mut sources: Vec<Source>,
        result_pointer: Option<Source>,
        tail_base: Option<i32>,
    ) -> Result<CallTarget, Error> {
        let roles = &I::Ops::ROLES;
        // The moves can overwrite the callee's address, so it is treated as one more argument.
        sources.push(match callee {
            Callee::Register(source) => source,
            Callee::Address(address) => Source::Constant(address),
            Callee::Label(_) | Callee::Symbol(_) | Callee::Site(_) => Source::Constant(0),
        });
        let parameters = &*self.split_structs(a, &mut sources, &places.parameters, places)?;
        self.spill_float_constants(a, &mut sources, parameters)?;
        if parameters.iter().any(|place| place.register().is_none()) {
            self.evict(a, roles.move_temp, &mut sources)?;
        }
        let (area, displacement, temp) = match tail_base {
            Some(base) => (Address::at(Address::CALLER, base), 0, roles.tail_temp),
            None => (Address::at(roles.stack_pointer, 0), places.stack_bytes, roles.move_temp),
        };
        self.displace_stack(a, 0, displacement)?;
        for (source, place) in sources.iter().zip(parameters) {
            if let Location::Stack(offset) = place.location {
                let to = area.plus(offset as i32);
                self.store_value(a, source.displaced::<I>(displacement), place.passed_type(), place.size, to)?;
            }
        }

        let pointer = |to, from| Move { to, from, ty: Type::I64 };
        let area = places.result_pointer.zip(result_pointer).map(|(to, from)| pointer(to, from));
        let count = places.vector_count.map(|it| pointer(it.register, Source::Constant(it.count.into())));
        let mut extra_moves: Vec<_> = area.into_iter().chain(count).collect();
        let filled = parameters.iter().flat_map(|place| place.registers());
        let filled: RegisterSets = filled.chain(extra_moves.iter().map(|step| step.to)).collect();
        let target = match (callee, sources[parameters.len()]) {
            (Callee::Label(label), _) => CallTarget::Label(label),
            (Callee::Symbol(symbol), _) => CallTarget::Symbol(symbol),
            (Callee::Site(site), _) => CallTarget::Site(site),
            (_, Source::Register(register)) if !filled.contains(register) && tail_base.is_none() => {
                CallTarget::Register(register.number)
            }
            (_, source) => {
                extra_moves.push(pointer(MachineRegister::general(temp), source));
                CallTarget::Register(temp)
            }
        };
        self.fill_registers(a, &sources, parameters, extra_moves, displacement)?;
        self.clear_upper_vectors(a, parameters.iter().map(|place| place.ty)).map(|()| target)
    }

    /// Moves the stack pointer from `from` to `to` bytes below its usual place in the body.
    fn displace_stack(&mut self, a: &mut I::Assembler, from: u32, to: u32) -> Result<(), Error> {
        if from == to {
            return Ok(());
        }
        let (e, step) = (&mut self.emitter(a), from as i32 - to as i32);
        match to > UNPROBED_BYTES {
            true => I::Ops::grow_probed(e, Address::at(I::Ops::ROLES.stack_pointer, step), STACK_ALIGNMENT)?,
            false => I::Ops::move_stack_pointer(e, step)?,
        }
        self.deferred.push((a.gap(), Deferred::Displacement(to)));
        Ok(())
    }

    fn clear_upper_vectors(&self, a: &mut I::Assembler, mut passed: impl Iterator<Item = Type>) -> Result<(), Error> {
        if (self.has_wide_vectors || self.registers.has_wide_vectors()) && passed.all(|ty| !ty.is_wide()) {
            I::Ops::clear_upper_vectors(&mut self.emitter(a))?;
        }
        Ok(())
    }

    /// Returns `results` to the caller. A function can return in any number of places.
    #[track_caller]
    pub fn ret(&mut self, a: &mut I::Assembler, results: &[Input]) -> Result<(), Error> {
        located(self.checked_return(a, results), a)
    }

    fn checked_return(&mut self, a: &mut I::Assembler, results: &[Input]) -> Result<(), Error> {
        SignatureError::check_result_count(results.len(), self.signature.results().len())?;
        let sources = self.sources(results, self.signature.results())?;
        self.unchecked_with(a, |frame, a| frame.make_return(a, sources))
    }

    pub(crate) fn make_return(&mut self, a: &mut I::Assembler, mut sources: Vec<Source>) -> Result<(), Error> {
        let places = &self.signature.places;
        let results = &*self.split_structs(a, &mut sources, &places.results, places)?;
        self.spill_float_constants(a, &mut sources, results)?;
        if let Some((pointer, kept_at)) = places.result_pointer_back.or(places.result_pointer).zip(self.result_pointer)
        {
            self.evict(a, I::Ops::ROLES.move_temp, &mut sources)?;
            self.evict(a, pointer.number, &mut sources)?;
            I::Ops::access(&mut self.emitter(a), Direction::Load, pointer, MoveSize::WORD, kept_at)?;
            for (&source, place) in sources.iter().zip(results) {
                if let Location::ResultArea(offset) = place.location {
                    self.store_value(a, source, place.ty, place.size, Address::at(pointer.number, offset as i32))?;
                }
            }
        }
        self.fill_registers(a, &sources, results, None, 0)?;
        self.clear_upper_vectors(a, results.iter().map(|place| place.ty))?;
        self.slots.end_temporaries();
        self.deferred.push((a.gap(), Deferred::Epilogue));
        Ok(())
    }
}
