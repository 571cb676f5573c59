//! The builder's arguments, calls and returns.

use opsmith_core::{RegisterClass, ValueLocation};
use opsmith_regalloc::Size;

use super::clobbers::LocalFlags;
use super::{FunctionBuilder, size_of_view};
use crate::address::{CallNote, Callee};
use crate::convention::Location;
use crate::error::{Error, SignatureError};
use crate::ir::{CallArgument, CallItem, FetchSource, Item, RegisterArgument};
use crate::isa::{BodyOf, FrameOps, Isa, ItemOf, RegisterType, VirtualType};
use crate::register::{MoveSize, RegisterSets, Virtual, WORD};
use crate::signature::Signature;
use crate::value_type::Type;

/// The arguments that the body has asked for so far, and what defines them at the entry.
pub(super) struct Arguments<I: Isa> {
    /// By parameter.
    values: Vec<Option<Virtual>>,
    in_registers: Vec<RegisterArgument>,
    fetches: Vec<ItemOf<I>>,
}

impl<I: Isa> Arguments<I> {
    pub fn new(signature: &Signature<I>) -> Self {
        Self { values: vec![None; signature.parameters().len()], in_registers: Vec::new(), fetches: Vec::new() }
    }

    /// Replaces the empty `Entry` that follows the body's first label.
    pub fn insert_into(&self, body: &mut BodyOf<I>) {
        body.items[1] = Item::Entry(self.in_registers.clone());
        body.insert(2, self.fetches.clone());
    }
}

impl<I: Isa> FunctionBuilder<'_, I> {
    /// The virtual register that holds the argument at `index` at the function's entry. For a struct it is the address of
    /// a copy.
    #[track_caller]
    pub fn argument<T: RegisterType<Isa = I>>(&mut self, index: usize) -> Result<T::Virtual, Error> {
        self.traced(|f| {
            let place = f.frame.signature.parameter_for::<T>(index)?.as_received();
            f.frame.registers.check_view::<T>()?;
            if let Some(known) = f.arguments.values[index] {
                return Ok(T::Virtual::view(known));
            }
            let value = f.add_value(T::CLASS, size_of_view::<T>().max(Size::Bytes(place.ty.held().bytes())), 1);
            let is_direct = !place.by_reference && place.register().is_none_or(|register| register.class == T::CLASS);
            let received = if is_direct { value } else { f.add_value(RegisterClass::General, WORD, 1) };
            f.note_use(received, if is_direct { T::CLASS } else { RegisterClass::General }, Size::Bytes(1))?;
            let Arguments { values, in_registers, fetches } = &mut f.arguments;
            match place.location {
                Location::Register(register) => in_registers.push(RegisterArgument { value: received, register }),
                Location::Parts(number) => {
                    let at = f.frame.structs[number as usize].expect("it is an argument");
                    fetches.push(Item::Fetch { to: received, from: FetchSource::SlotAddress(at) });
                }
                Location::Stack(offset) if place.ty.is_struct() => {
                    fetches.push(Item::Fetch { to: received, from: FetchSource::CallerAddress(offset) });
                }
                Location::Stack(offset) => {
                    fetches.push(Item::Fetch { to: received, from: FetchSource::Caller { offset, size: place.size } });
                }
                Location::ResultArea(_) => unreachable!("it is an argument"),
            }
            if !is_direct {
                let from =
                    if place.by_reference { FetchSource::Through } else { FetchSource::Bits }(received, place.ty);
                fetches.push(Item::Fetch { to: value, from });
            }
            values[index] = Some(value);
            Ok(T::Virtual::view(value))
        })
    }

    /// Calls a function, whose convention may be another than this one's, and leaves its first results in `results`.
    ///
    /// All other virtual registers keep their values, and so do those that are held through the manager. The flags
    /// are lost.
    #[track_caller]
    pub fn call(
        &mut self,
        callee: impl Into<Callee<Virtual>>,
        signature: &Signature<I>,
        arguments: &[Virtual],
        results: &[Virtual],
    ) -> Result<(), Error> {
        self.traced(|f| f.add_call(callee.into(), signature, arguments, results, None))
    }

    /// As [`call`](Self::call), and records `note`.
    #[track_caller]
    pub fn recorded_call(
        &mut self,
        callee: impl Into<Callee<Virtual>>,
        signature: &Signature<I>,
        arguments: &[Virtual],
        results: &[Virtual],
        note: CallNote<'_, Virtual>,
    ) -> Result<(), Error> {
        self.traced(|f| f.add_call(callee.into(), signature, arguments, results, Some(note)))
    }

    /// Ends the block with a jump to a function, under the rules of [`Frame::tail_call`](crate::Frame::tail_call).
    #[track_caller]
    pub fn tail_call(
        &mut self,
        callee: impl Into<Callee<Virtual>>,
        signature: &Signature<I>,
        arguments: &[Virtual],
    ) -> Result<(), Error> {
        self.traced(|f| {
            f.frame.check_tail_call(signature)?;
            let callee = f.check_arguments(callee.into(), signature, arguments)?;
            let (places, arguments) = (signature.places.clone(), arguments.iter().copied().map(CallArgument::Value));
            let arguments = arguments.collect();
            let (result_area, results, is_simple, note) = Default::default();
            let call = CallItem { callee, places, arguments, result_area, results, is_simple, note };
            f.body.summary.called.extend(callee.label());
            f.push(Item::TailCall(Box::new(call)));
            Ok(())
        })
    }

    fn check_arguments(
        &mut self,
        mut callee: Callee<Virtual>,
        signature: &Signature<I>,
        arguments: &[Virtual],
    ) -> Result<Callee<Virtual>, Error> {
        match &mut callee {
            Callee::Label(label) => *label = self.a.own_label(*label)?,
            Callee::Site(site) => self.a.check_branch_site(*site)?,
            _ => {}
        }
        self.check_no_prefix()?;
        SignatureError::check_argument_count(arguments.len(), signature.parameters().len())?;
        callee.try_map(|register| self.note_passed(register, Type::I64))?;
        let mut typed = arguments.iter().zip(signature.parameters());
        typed.try_for_each(|(&register, place)| self.note_passed(register, place.ty)).map(|()| callee)
    }

    fn add_call(
        &mut self,
        callee: Callee<Virtual>,
        signature: &Signature<I>,
        arguments: &[Virtual],
        results: &[Virtual],
        note: Option<CallNote<'_, Virtual>>,
    ) -> Result<(), Error> {
        let (roles, places) = (&I::Ops::ROLES, signature.results());
        self.frame.check_call(signature)?;
        let callee = self.check_arguments(callee, signature, arguments)?;
        SignatureError::check_result_count(results.len().max(places.len()), places.len())?;
        for (index, (&result, place)) in results.iter().zip(places).enumerate() {
            self.note_passed(result, place.ty)?;
            self.check_writable(result)?;
            if results[..index].contains(&result) {
                return Err(SignatureError::DuplicateResult(self.body.name(result).to_string()).into());
            }
        }
        let is_virtual = |register: &Virtual| register.value_id().is_some();
        if signature.places.is_simple && note.is_none() && arguments.iter().chain(results).all(is_virtual) {
            self.body.summary.called.extend(callee.label());
            self.push(Item::Call(Box::new(CallItem {
                callee,
                places: signature.places.clone(),
                arguments: arguments.iter().copied().map(CallArgument::Value).collect(),
                result_area: None,
                results: results.iter().copied().map(Some).collect(),
                is_simple: true,
                note: None,
            })));
            self.flags = LocalFlags::AFTER_CALL;
            return Ok(());
        }
        let noted = note.map_or(&[][..], |note| note.values);
        let types = noted.iter().map(|&value| self.noted_type(value)).collect::<Result<Vec<_>, _>>()?;

        while self.noted_slots.len() < noted.len() {
            self.noted_slots.push(self.frame.slots.for_registers(roles, MoveSize::WORD, 1)?);
        }
        let has_area = signature.places.result_area_bytes != 0;
        let result_area = has_area.then(|| self.frame.result_slot(&signature.places)).transpose()?;
        let mut passed = Vec::with_capacity(arguments.len());
        for (&from, place) in arguments.iter().zip(signature.parameters()) {
            passed.push(if place.as_received().by_reference {
                let at = self.frame.slots.for_registers(roles, place.ty.size(), 1)?;
                self.push(Item::Store { from, ty: place.ty, at });
                CallArgument::Reference(at)
            } else {
                CallArgument::Value(from)
            });
        }
        let slots = self.noted_slots[..noted.len()].to_vec();
        let stored = noted.iter().zip(types).zip(slots.iter().copied());
        stored.clone().for_each(|((&from, ty), at)| self.push(Item::Store { from, ty, at }));
        self.body.summary.called.extend(callee.label());
        self.push(Item::Call(Box::new(CallItem {
            callee,
            places: signature.places.clone(),
            arguments: passed,
            result_area,
            results: results.iter().zip(places).map(|(&to, place)| place.register().map(|_| to)).collect(),
            is_simple: false,
            note: note.map(|note| (note.tag, slots.iter().map(|at| ValueLocation::Stack(at.offset)).collect())),
        })));
        self.flags = LocalFlags::AFTER_CALL;
        for (&to, place) in results.iter().zip(places) {
            let from = match (place.location, result_area) {
                (_, Some(area)) if place.ty.is_struct() => FetchSource::SlotAddress(area),
                (Location::ResultArea(offset), Some(area)) => FetchSource::Memory(area.plus(offset as i32), place.ty),
                _ => continue,
            };
            self.push(Item::Fetch { to, from });
        }
        for ((&to, ty), at) in stored {
            if ty == Type::I64 && !results.contains(&to) && self.check_writable(to).is_ok() {
                self.push(Item::Fetch { to, from: FetchSource::Memory(at, ty) });
            }
        }
        Ok(())
    }

    /// The type as which a call records `value`.
    fn noted_type(&mut self, value: Virtual) -> Result<Type, Error> {
        let info = value.value_id().and_then(|id| self.body.values.get(id));
        let class = info.map(|info| info.class).or(value.machine().map(|machine| machine.class));
        let ty = if class == Some(RegisterClass::General) { Type::I64 } else { Type::F64 };
        self.note_passed(value, ty).map(|()| ty)
    }

    /// Ends the block by returning `results` to the caller.
    #[track_caller]
    pub fn ret(&mut self, results: &[Virtual]) -> Result<(), Error> {
        self.traced(|f| {
            let places = f.frame.signature.results();
            f.check_no_prefix()?;
            SignatureError::check_result_count(results.len(), places.len())?;
            results.iter().zip(places).try_for_each(|(&register, place)| f.note_passed(register, place.ty))?;
            f.push(Item::Return(results.into()));
            Ok(())
        })
    }

    /// Checks and records a use of `register` as an argument, result or callee of type `ty`.
    #[inline]
    fn note_passed(&mut self, register: Virtual, ty: Type) -> Result<(), Error> {
        if ty.is_integer() && !ty.is_struct() && self.is_own_word(register) {
            return Ok(());
        }
        self.note_passed_slowly(register, ty)
    }

    /// Whether it is a single general register of this function, which is moved whole.
    #[inline]
    fn is_own_word(&self, register: Virtual) -> bool {
        let info = register.member().filter(|it| it.index == 0).and_then(|it| self.body.values.get(it.value));
        register.function() == self.body.summary.stamp
            && info.is_some_and(|info| info.class == RegisterClass::General && info.size >= WORD)
    }

    fn note_passed_slowly(&mut self, register: Virtual, ty: Type) -> Result<(), Error> {
        let roles = I::Ops::ROLES;
        let unfit = RegisterSets::general(roles.scratch | 1 << roles.stack_pointer);
        if let Some(machine) = register.machine().filter(|&machine| unfit.contains(machine)) {
            return Err(Error::NotAllocatable(machine.named::<I>()));
        }
        self.note_use(register, I::Ops::class_of(ty), Size::Bytes(ty.held().bytes()))
    }
}
