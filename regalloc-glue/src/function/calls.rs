//! The builder's arguments, calls and returns.

use opsmith_core::RegisterClass;
use opsmith_regalloc::Size;

use super::clobbers::LocalFlags;
use super::{FunctionBuilder, size_of_view};
use crate::address::{Address, Callee};
use crate::convention::Location;
use crate::error::{Error, SignatureError};
use crate::ir::{CallArgument, CallItem, FetchSource, Item, RegisterArgument};
use crate::isa::{BodyOf, FrameOps, Isa, ItemOf, RegisterType, VirtualType};
use crate::register::{RegisterSets, Virtual, WORD};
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
    /// The virtual register that holds the argument at `index` at the function's entry.
    #[track_caller]
    pub fn argument<T: RegisterType<Isa = I>>(&mut self, index: usize) -> Result<T::Virtual, Error> {
        self.traced(|f| {
            let place = f.frame.signature.parameter_for::<T>(index)?;
            f.frame.registers.check_view::<T>()?;
            if let Some(known) = f.arguments.values[index] {
                return Ok(T::Virtual::view(known));
            }
            let value = f.add_value(T::CLASS, size_of_view::<T>().max(Size::Bytes(place.ty.bytes())), 1);
            let is_direct = !place.by_reference && place.register().is_none_or(|register| register.class == T::CLASS);
            let received = if is_direct { value } else { f.add_value(RegisterClass::General, WORD, 1) };
            f.note_use(received, if is_direct { T::CLASS } else { RegisterClass::General }, Size::Bytes(1))?;
            let Arguments { values, in_registers, fetches } = &mut f.arguments;
            match place.location {
                Location::Register(register) => in_registers.push(RegisterArgument { value: received, register }),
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
        self.traced(|f| {
            let (roles, mut callee, places) = (&I::Ops::ROLES, callee.into(), signature.results());
            if let Callee::Label(label) = &mut callee {
                *label = f.a.own_label(*label)?;
            }
            f.check_no_prefix()?;
            f.frame.check_call(signature)?;
            SignatureError::check_argument_count(arguments.len(), signature.parameters().len())?;
            SignatureError::check_result_count(results.len().max(places.len()), places.len())?;
            callee.try_map(|register| f.note_passed(register, Type::I64))?;
            let typed = arguments.iter().zip(signature.parameters()).chain(results.iter().zip(places));
            typed.into_iter().try_for_each(|(&register, place)| f.note_passed(register, place.ty))?;
            for (index, &result) in results.iter().enumerate() {
                f.check_writable(result)?;
                if results[..index].contains(&result) {
                    return Err(SignatureError::DuplicateResult(f.body.name(result).to_string()).into());
                }
            }

            let (bytes, alignment) = (signature.places.result_area_bytes, signature.places.result_area_alignment());
            let result_area = match signature.result_pointer() {
                Some(_) => {
                    Some(Address::at(roles.stack_pointer, f.frame.slot(bytes as usize, alignment as usize)?.offset()))
                }
                None => None,
            };
            let mut passed = Vec::with_capacity(arguments.len());
            for (&from, place) in arguments.iter().zip(signature.parameters()) {
                passed.push(if place.by_reference {
                    let at = f.frame.slots.for_registers(roles, place.ty.size(), 1)?;
                    f.push(Item::Store { from, ty: place.ty, at });
                    CallArgument::Reference(at)
                } else {
                    CallArgument::Value(from)
                });
            }
            let in_registers = results.iter().zip(places).map(|(&to, place)| place.register().map(|_| to)).collect();
            f.body.summary.called.extend(if let Callee::Label(label) = callee { Some(label) } else { None });
            let call = CallItem {
                callee,
                places: signature.places.clone(),
                arguments: passed,
                result_area,
                results: in_registers,
            };
            f.push(Item::Call(Box::new(call)));
            f.flags = LocalFlags::AFTER_CALL;
            for (&to, place) in results.iter().zip(places) {
                if let (Location::ResultArea(offset), Some(area)) = (place.location, result_area) {
                    f.push(Item::Fetch { to, from: FetchSource::Memory(area.plus(offset as i32), place.ty) });
                }
            }
            Ok(())
        })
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
    fn note_passed(&mut self, register: Virtual, ty: Type) -> Result<(), Error> {
        let roles = I::Ops::ROLES;
        let unfit = RegisterSets::general(roles.scratch | 1 << roles.stack_pointer);
        if let Some(machine) = register.machine().filter(|&machine| unfit.contains(machine)) {
            return Err(Error::NotAllocatable(machine.named::<I>()));
        }
        self.note_use(register, I::Ops::class_of(ty), Size::Bytes(ty.bytes()))
    }
}
