//! What an instruction tells a register allocator.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use opsmith_core::{
    Constraint, Error, FlagEffects, Operand, Register, RegisterClass, RegisterSet, RegisterUse, VirtualRegister,
};

use crate::body::Body;
use crate::flags;
use crate::model::Codec;
use crate::names::Condition;
use crate::parameter::Parameter;
use crate::registers::AnyRegister;
use crate::signature::Signature;
use crate::system_register::SystemRegister;
use crate::table::FormId;

/// The registers of an [`Operand::State`], as `Inst::visit` documents them.
const ALL_VECTORS: u64 = 0xFFFF_FFFF;
const ALL_PREDICATES: u64 = 0xFFFF;
const ALL_TILES: u64 = 0xFF;
const ZT0: u64 = 1 << 8;
const FFR: u64 = 1 << 16;

/// `msr SVCR, x0`, and the field of its register.
const MSR_SVCR: u32 = 0xD51B_4240;
const RT: u32 = 0b11111;
/// `smstart` and `smstop` without their field CRm, which selects ZA, streaming mode, and on or off.
const SWITCH: u32 = 0xD503_407F;
const SWITCH_ZA: u32 = 1 << 10;
const SWITCH_STREAMING: u32 = 1 << 9;
const SWITCH_ON: u32 = 1 << 8;

/// The modes of SME that an instruction may turn on or off.
pub(crate) struct Switches {
    pub streaming: bool,
    pub za: bool,
}

impl<R: Register> Body<R> {
    fn register_uses(&self) -> impl Iterator<Item = (&'static Parameter, RegisterUse)> + use<R> {
        let form = self.form();
        form.operands().filter_map(move |parameter| {
            let (kind, mut constraint) = (parameter.register()?, Constraint::subset(parameter.allowed()));
            constraint.group = parameter.group();
            // A register's id is its slot.
            constraint.apart_from = form.signature().distinct.row(parameter.place.into());
            Some((
                parameter,
                RegisterUse::new(parameter.place, kind.class(), kind.bytes(), parameter.access, constraint),
            ))
        })
    }

    pub(crate) fn visit(&self, mut visitor: impl FnMut(Operand<R>)) {
        let signature = self.form().signature();
        self.register_uses().for_each(|(parameter, usage)| visitor(Operand::Register(self.register(parameter), usage)));
        let Signature { za, zt0, ffr, .. } = *signature;
        let states = [
            za.map(|access| (RegisterClass::Tile, self.tiles(), access)),
            zt0.map(|access| (RegisterClass::Tile, ZT0, access)),
            ffr.map(|access| (RegisterClass::Mask, FFR, access)),
        ];
        states
            .into_iter()
            .flatten()
            .for_each(|(class, set, access)| visitor(Operand::State(class, RegisterSet(set), access)));
        self.visit_mode_change(&mut visitor);
        let flags = Some(self.flags()).filter(|flags| *flags != FlagEffects::default());
        let rest = [
            signature.memory.map(Operand::Memory),
            flags.map(Operand::Flags),
            signature.flow.map(Operand::Flow),
            { self.scalars.trap }.map(Operand::Trap),
        ];
        rest.into_iter().flatten().for_each(visitor);
    }

    /// The modes that it may turn on or off: by `smstart`, `smstop`, or a write to SVCR.
    pub(crate) fn switches(&self) -> Switches {
        let word = self.word();
        let is_msr_svcr = word & !RT == MSR_SVCR;
        let is_switch = word & !(SWITCH_ZA | SWITCH_STREAMING | SWITCH_ON) == SWITCH;
        let switches = |bit: u32| is_msr_svcr || (is_switch && word & bit != 0);
        Switches { streaming: switches(SWITCH_STREAMING), za: switches(SWITCH_ZA) }
    }

    /// Entering or leaving streaming mode clears all vectors and predicates, and turning ZA on clears it.
    fn visit_mode_change(&self, visitor: &mut impl FnMut(Operand<R>)) {
        let mut clear =
            |class, set| visitor(Operand::State(class, RegisterSet(set), opsmith_core::Access::ConditionalWrite));
        let Switches { streaming, za } = self.switches();
        if streaming {
            clear(RegisterClass::Vector, ALL_VECTORS);
            clear(RegisterClass::Mask, ALL_PREDICATES | FFR);
        }
        if za {
            clear(RegisterClass::Tile, ALL_TILES | ZT0);
        }
    }

    /// The set of 64-bit tiles that it accesses. Tile n of k-byte elements is every k-th row of ZA from row n, so it is
    /// made of every k-th 64-bit tile from n.
    fn tiles(&self) -> u64 {
        let tile = self.form().parameters().find(|parameter| matches!(parameter.codec, Codec::Tile | Codec::Tiles));
        let Some(tile) = tile else { return ALL_TILES };
        let number = tile.decode(self.scalars.fields);
        match self.form().signature().tile_bytes {
            0 => number as u64,
            bytes => (number % 8..8).step_by(bytes.into()).fold(0, |set, tile| set | 1 << tile),
        }
    }

    fn flags(&self) -> FlagEffects {
        let signature = self.form().signature();
        let (mut read, mut written) = (u32::from(signature.flags_read), u32::from(signature.flags_written));
        for parameter in self.form().parameters() {
            let value = || parameter.decode(self.scalars.fields);
            match parameter.codec {
                Codec::Condition | Codec::InvertedCondition => read |= Condition::ALL[value() as usize].flags(),
                Codec::ReadSystemRegister => read |= SystemRegister(value() as u16).flags(),
                Codec::WriteSystemRegister => written |= SystemRegister(value() as u16).flags(),
                _ => {}
            }
        }
        // Switching streaming mode resets FPSR and FPMR, but only if the mode really changes.
        let reset = if self.switches().streaming { flags::FPSR | flags::FPMR } else { 0 };
        FlagEffects::new(read, written | reset, 0, reset != 0)
    }

    pub(crate) fn map_registers<T: Register>(
        &self,
        mut map: impl FnMut(R, RegisterUse) -> T,
    ) -> Result<Body<T>, Error> {
        let mut body = Body::new(self.form());
        body.scalars = self.scalars;
        for (parameter, usage) in self.register_uses() {
            body.scalars.fields &= !parameter.field.word_mask();
            body.set_register(parameter, map(self.register(parameter), usage), true);
        }
        body.check().map(|()| body)
    }
}

impl<V: VirtualRegister> Body<V> {
    pub(crate) fn with_fixed(mut self, values: &[V]) -> Result<Self, Error> {
        let fixed = self.form().operands().filter(|parameter| parameter.codec == Codec::Implicit);
        let (wanted, given) = (fixed.clone().count(), values.len());
        if wanted != given {
            return Err(Error::invalid(format_args!("it has {wanted} fixed registers, not {given}"))
                .in_form(self.form().name()));
        }
        fixed.zip(values).for_each(|(parameter, &value)| self.set_register(parameter, value, true));
        self.check().map(|()| self)
    }
}

/// Describes the effects in words. An argument is named by its position, and a fixed register by its name.
#[inline] // Only a program that calls it has to compile it.
pub(crate) fn write_effects(form: FormId, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let signature = form.signature();
    let mut parts: Vec<String> = Vec::new();
    for parameter in form.operands() {
        let fixed = AnyRegister {
            kind: parameter.kind,
            register: opsmith_core::Physical(parameter.allowed.trailing_zeros() as u8),
        };
        parts.push(match parameter.codec {
            Codec::Register => format!("{} #{}", parameter.access, parameter.position + 1),
            Codec::Implicit => format!("{} {fixed}", parameter.access),
            Codec::Condition | Codec::InvertedCondition => "r the condition's flags".into(),
            _ => continue,
        });
    }
    let states = [signature.za, signature.zt0, signature.ffr].into_iter().zip(["za", "zt0", "ffr"]);
    parts.extend(states.filter_map(|(access, name)| Some(format!("{} {name}", access?))));
    parts.extend(signature.memory.map(|memory| format!("{} memory", memory.access)));
    for (verb, bits) in [("r", signature.flags_read), ("w", signature.flags_written)] {
        let names = flags::NAMES.iter().filter(|(_, bit)| u32::from(bits) & bit != 0);
        parts.extend((bits != 0).then(|| names.fold(verb.into(), |text: String, (name, _)| text + " " + name)));
    }
    parts.extend(signature.flow.map(|flow| format!("{flow:?}").to_lowercase()));
    f.write_str(&parts.join(", "))
}
