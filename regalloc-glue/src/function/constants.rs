//! Constants. RISC-V reads a narrow floating-point number as NaN unless all bits above it are set, so there the builder
//! has to know a constant's type.

use std::collections::HashMap;

use opsmith_core::{Operand, RegisterClass};

use super::FunctionBuilder;
use crate::error::Error;
use crate::ir::{CallArgument, Item};
use crate::isa::{BuilderOps, Isa, ItemOf, RegisterType, VirtualType};
use crate::register::{MoveSize, Virtual};

impl<I: Isa> FunctionBuilder<'_, I> {
    /// Sets a general, floating-point or 128-bit vector register to these bits, and keeps the flags. Under pressure
    /// it is set again rather than spilled.
    ///
    /// On RISC-V the bits of a narrow floating-point number are NaN-boxed. Its type is that at which the register is
    /// read; where that leaves a doubt, `finish` asks for [`constant_f32`](Self::constant_f32) or its kin.
    pub fn constant<T: VirtualType<Machine: RegisterType<Isa = I>>>(&mut self, to: T, bits: u128) -> Result<(), Error> {
        self.typed_constant(to, bits)?;
        if I::Ops::BOXES_FLOATS && T::Machine::CLASS == RegisterClass::Float && bits >> u32::BITS == 0 {
            self.untyped_floats.push(self.body.items.len() - 1);
        }
        Ok(())
    }

    /// As [`constant`](Self::constant), for an `f32` in the lowest bits.
    pub fn constant_f32<T: VirtualType<Machine: RegisterType<Isa = I>>>(
        &mut self,
        to: T,
        value: f32,
    ) -> Result<(), Error> {
        let is_boxed = I::Ops::BOXES_FLOATS && T::Machine::CLASS == RegisterClass::Float;
        self.typed_constant(to, u128::from(value.to_bits()) | if is_boxed { box_above(4) } else { 0 })
    }

    /// As [`constant`](Self::constant), for an `f64` in the lowest bits.
    pub fn constant_f64<T: VirtualType<Machine: RegisterType<Isa = I>>>(
        &mut self,
        to: T,
        value: f64,
    ) -> Result<(), Error> {
        self.typed_constant(to, value.to_bits().into())
    }

    fn typed_constant<T: VirtualType<Machine: RegisterType<Isa = I>>>(
        &mut self,
        to: T,
        bits: u128,
    ) -> Result<(), Error> {
        let bytes = match (T::Machine::CLASS, T::Machine::SIZE) {
            (class, MoveSize::Bytes(bytes @ ..=16)) if class != RegisterClass::Mask => bytes,
            _ => return Err(Error::invalid(format_args!("a {} cannot be set to a constant", T::Machine::NAME))),
        };
        if bits.unbounded_shr(8 * u32::from(bytes)) != 0 {
            return Err(Error::invalid(format_args!("the constant {bits:#x} is wider than a {}", T::Machine::NAME)));
        }
        let to = self.written(to)?;
        self.push(Item::Constant { to, bits, bytes });
        Ok(())
    }

    /// Gives the untyped constants their box, where they are read as narrow numbers.
    pub(super) fn box_floats(&mut self) -> Result<(), Error> {
        if self.untyped_floats.is_empty() {
            return Ok(());
        }
        let widths = self.widths_read();
        for &index in &self.untyped_floats {
            let Item::Constant { to, bits, .. } = self.body.items[index] else { unreachable!("it was recorded so") };
            // A read that is narrower than the bits is of another value in the same register.
            let fitting = [2_u16, 4, 8].into_iter().filter(|&bytes| bits >> (8 * bytes) == 0).sum::<u16>();
            let width = match widths.get(&to).map_or(0, |widths| widths & fitting) {
                0 => continue,
                only if only.is_power_of_two() => only,
                _ => self.width_of_next_read(index, to, &widths).ok_or_else(|| {
                    let reason = "its register is read at several widths: use `constant_f32` or `constant_f64`";
                    self.body.refuse(index, reason)
                })?,
            };
            self.body.items[index] = Item::Constant { to, bits: bits | box_above(width), bytes: 8 };
        }
        Ok(())
    }

    /// By floating-point register, the union of the widths at which it is read, or a copy of it is.
    fn widths_read(&self) -> HashMap<Virtual, u16> {
        let (mut pending, mut sources) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for item in &self.body.items {
            self.each_access(item, |register, width| pending.extend(width.map(|width| (register, width))));
            if let Item::Copy { to, from, .. } = *item {
                sources.entry(to).or_default().push(from);
            }
        }
        let mut widths = HashMap::new();
        while let Some((register, width)) = pending.pop() {
            let known = widths.entry(register).or_insert(0);
            if std::mem::replace(known, *known | width) & width == 0 {
                pending.extend(sources.get(&register).into_iter().flatten().map(|&from| (from, width)));
            }
        }
        widths
    }

    /// The one width at which the rest of its block first reads what the item at `index` has put into `register`.
    fn width_of_next_read(&self, index: usize, register: Virtual, widths: &HashMap<Virtual, u16>) -> Option<u16> {
        /// So that a long block costs no quadratic time.
        const MOST_ITEMS: usize = 256;
        for item in self.body.items[index + 1..].iter().take_while(|it| !matches!(it, Item::Bind(_))).take(MOST_ITEMS) {
            let mut found = None;
            self.each_access(item, |other, width| {
                found = if other == register { Some(found.unwrap_or(0) | width.unwrap_or(0)) } else { found };
            });
            match (item, found) {
                (&Item::Copy { to, from, .. }, _) if from == register => found = widths.get(&to).copied(),
                // It is overwritten unread, so any type will do.
                (_, Some(0)) => return Some(8),
                _ => {}
            }
            if let Some(width) = found {
                return width.is_power_of_two().then_some(width);
            }
        }
        None
    }

    /// Reports the registers of `item` that may be floating-point ones, with the bytes that it reads, or none for a write.
    fn each_access(&self, item: &ItemOf<I>, mut each: impl FnMut(Virtual, Option<u16>)) {
        let width = |bytes: u16| Some(bytes.min(8));
        match item {
            Item::Inst { inst, context, .. } => I::Ops::visit(inst, *context, |operand| match operand {
                Operand::Register(register, usage) if usage.class == RegisterClass::Float => {
                    // A vector instruction's scalar is as wide as an element.
                    let bytes = I::Ops::element_bytes(*context).or(usage.bytes).unwrap_or(8);
                    each(register, width(bytes).filter(|_| usage.access.needs_value()));
                }
                _ => {}
            }),
            Item::Call(call) => {
                for (passed, place) in call.arguments.iter().zip(&call.places.parameters) {
                    if let CallArgument::Value(register) = *passed {
                        each(register, width(place.ty.bytes()));
                    }
                }
                call.results.iter().flatten().for_each(|&result| each(result, None));
            }
            Item::Return(results) => {
                let places = results.iter().zip(self.frame.signature.results());
                places.for_each(|(&register, place)| each(register, width(place.ty.bytes())));
            }
            Item::Copy { to, .. } | Item::Constant { to, .. } | Item::Undefined { to, .. } | Item::Fetch { to, .. } => {
                each(*to, None)
            }
            _ => {}
        }
    }
}

/// The ones above a number of `bytes` in a register of 8.
fn box_above(bytes: u16) -> u128 {
    u128::from(u64::MAX) >> (8 * bytes) << (8 * bytes)
}
