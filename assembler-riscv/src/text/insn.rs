//! `.insn`, which spells an instruction out by its fields.

use opsmith_core::{Error, Sink};

use self::Slot::*;
use super::operand::{Failure, any_register};
use super::{Pending, Statement, abi};
use crate::encode::{B_TYPE, CB_TYPE, CJ_TYPE, I_TYPE, J_TYPE, S_TYPE, U_TYPE};
use crate::fields::{FUNCT3_SHIFT, OPCODE, RD_SHIFT, RS1_SHIFT, RS2_SHIFT};
use crate::forms::{auipc, lui};
use crate::signature::{Parameter, ParameterKind};
use crate::table::bytes_of;

/// The major opcodes, from the manual's map.
#[rustfmt::skip]
const OPCODES: [(&str, u8); 30] = [
    ("c0", 0), ("c1", 1), ("c2", 2), ("load", 0x03), ("load_fp", 0x07), ("custom_0", 0x0B), ("misc_mem", 0x0F),
    ("op_imm", 0x13), ("auipc", 0x17), ("op_imm_32", 0x1B), ("store", 0x23), ("store_fp", 0x27), ("custom_1", 0x2B),
    ("amo", 0x2F), ("op", 0x33), ("lui", 0x37), ("op_32", 0x3B), ("madd", 0x43), ("msub", 0x47), ("nmsub", 0x4B),
    ("nmadd", 0x4F), ("op_fp", 0x53), ("op_v", 0x57), ("custom_2", 0x5B), ("branch", 0x63), ("jalr", 0x67), ("jal", 0x6F),
    ("system", 0x73), ("op_ve", 0x77), ("custom_3", 0x7B),
];

/// An operand after the opcode.
#[derive(Clone, Copy)]
enum Slot {
    /// A number, and its fields from its lowest bits on: each as its width and its place.
    Unsigned(&'static [(u32, u32)]),
    Signed(&'static [(u32, u32)]),
    /// Any register, at this place.
    Register(u32),
    /// One of the registers 8 to 15.
    Popular(u32),
    Immediate(&'static Parameter),
    /// `offset(base)`
    Memory(&'static Slot, &'static Slot),
    Target(&'static Parameter),
}

const FUNCT3: Slot = Unsigned(&[(3, FUNCT3_SHIFT)]);
const C_FUNCT3: Slot = Unsigned(&[(3, 13)]);
const RD: Slot = Register(RD_SHIFT);
const RS1: Slot = Register(RS1_SHIFT);
const RS2: Slot = Register(RS2_SHIFT);
const R4: &[Slot] = &[FUNCT3, Unsigned(&[(2, 25)]), RD, RS1, RS2, Register(27)];
const B: &[Slot] = &[FUNCT3, RS1, RS2, Target(&B_TYPE)];
const J: &[Slot] = &[RD, Target(&J_TYPE)];
const C_MEMORY: &[Slot] = &[C_FUNCT3, Popular(2), Memory(&Unsigned(&[(2, 5), (3, 10)]), &Popular(7))];

/// A name can have several lists of operands.
#[rustfmt::skip]
const FORMATS: [(&str, &[Slot]); 20] = [
    ("r", &[FUNCT3, Unsigned(&[(7, 25)]), RD, RS1, RS2]), ("r", R4), ("r4", R4),
    ("i", &[FUNCT3, RD, RS1, Immediate(&I_TYPE)]), ("i", &[FUNCT3, RD, Memory(&Immediate(&I_TYPE), &RS1)]),
    ("s", &[FUNCT3, RS2, Memory(&Immediate(&S_TYPE), &RS1)]),
    ("b", B), ("sb", B), ("u", &[RD, Immediate(&U_TYPE)]), ("j", J), ("uj", J),
    ("cr", &[Unsigned(&[(4, 12)]), RD, Register(2)]),
    ("ci", &[C_FUNCT3, RD, Signed(&[(5, 2), (1, 12)])]),
    ("ciw", &[C_FUNCT3, Popular(2), Unsigned(&[(8, 5)])]),
    ("css", &[C_FUNCT3, Register(2), Unsigned(&[(6, 7)])]),
    ("cl", C_MEMORY), ("cs", C_MEMORY),
    ("ca", &[Unsigned(&[(6, 10)]), Unsigned(&[(2, 5)]), Popular(7), Popular(2)]),
    ("cb", &[C_FUNCT3, Popular(7), Target(&CB_TYPE)]),
    ("cj", &[C_FUNCT3, Target(&CJ_TYPE)]),
];

/// The bytes of the instruction that starts with these bits. Lengths beyond eight are not supported.
fn length(bits: u64) -> Option<usize> {
    match (bits as u8).trailing_ones() {
        0..=1 => Some(2),
        2..=4 => Some(4),
        5 => Some(6),
        6 => Some(8),
        _ => None,
    }
}

impl<'a> Statement<'_, 'a> {
    pub(super) fn raw_instruction(&mut self) -> Result<(), Failure<'a>> {
        let mut operands = self.reader.cursor;
        let name = operands.word().unwrap_or_default();
        let mut closest: Option<Failure<'a>> = None;
        for (name, slots) in FORMATS.iter().filter(|format| format.0.eq_ignore_ascii_case(name)) {
            (self.reader.cursor, self.pending) = (operands, None);
            match self.formatted(name.starts_with('c'), slots) {
                Err(failure @ (Failure::Mismatch(..) | Failure::Refused(..))) => {
                    closest = closest.filter(|best| best.rank() >= failure.rank()).or(Some(failure));
                }
                result => return result,
            }
        }
        closest.map_or_else(|| self.plain_number(), Err)
    }

    /// `.insn bits`, or `.insn length, bits`.
    fn plain_number(&mut self) -> Result<(), Failure<'a>> {
        let first = self.reader.number()? as u64;
        let (given, bits) =
            if self.reader.cursor.eat(',') { (Some(first), self.reader.number()? as u64) } else { (None, first) };
        let fits =
            |&len: &usize| given.is_none_or(|given| given == len as u64) && bits.unbounded_shr(8 * len as u32) == 0;
        let len = length(bits)
            .filter(fits)
            .ok_or_else(|| self.refused(Error::invalid("its low bits give it another length")))?;
        self.reader.buffer().append(&bits.to_le_bytes()[..len]);
        Ok(())
    }

    fn formatted(&mut self, is_compressed: bool, slots: &[Slot]) -> Result<(), Failure<'a>> {
        let start = self.reader.cursor.offset();
        let named = OPCODES.iter().find(|opcode| self.reader.cursor.eat_word(opcode.0));
        let most = if is_compressed { 2 } else { OPCODE };
        let mut word =
            named.map_or_else(|| self.reader.number_in("opcode", 0..=most.into()), |it| Ok(it.1.into()))? as u32;
        if length(word.into()) != Some(if is_compressed { 2 } else { 4 }) {
            return Err(Failure::Refused(
                start,
                Error::invalid("this opcode is one of an instruction of another length"),
            ));
        }
        for slot in slots {
            self.comma()?;
            word |= self.slot(slot, word)?;
        }
        self.end()?;
        match self.pending.take() {
            Some(Pending::Field(field, value)) => self.reader.add_field(0, field, value),
            Some(Pending::Number(value, parameter)) => self.reader.encode_later(value, move |number| {
                let number = parameter.check_value(number).map_err(|error| alloc::format!("{error}"))?;
                Ok(word | parameter.value.scatter(number as u32))
            }),
            _ => {}
        }
        self.reader.buffer().append(&word.to_le_bytes()[..bytes_of(word)]);
        Ok(())
    }

    /// The bits of an operand. `word` has the opcode.
    fn slot(&mut self, slot: &Slot, word: u32) -> Result<u32, Failure<'a>> {
        let start = self.reader.cursor.offset();
        let scatter = |parameter: &Parameter, value: i64| match parameter.check_value(value) {
            Ok(value) => Ok(parameter.value.scatter(value as u32)),
            Err(error) => Err(Failure::Refused(start, error)),
        };
        match *slot {
            Unsigned(fields) | Signed(fields) => {
                let size = 1 << fields.iter().map(|field| field.0).sum::<u32>();
                let allowed = if matches!(slot, Signed(_)) { -size / 2..=size / 2 - 1 } else { 0..=size - 1 };
                let value = self.number(ParameterKind::Immediate)?;
                if !allowed.contains(&value.into()) {
                    return Err(Failure::Refused(start, Error::out_of_range("field", value.into(), allowed)));
                }
                let place = |(bits, rest): (u32, u32), &(width, low): &(u32, u32)| {
                    (bits | (rest % (1 << width)) << low, rest >> width)
                };
                Ok(fields.iter().fold((0, value as u32), place).0)
            }
            Register(place) => {
                self.word(any_register).map_or_else(|| self.mismatch("a register"), |it| Ok(u32::from(it.1) << place))
            }
            Popular(place) => match self.word(|word| any_register(word).filter(|it| (8..16).contains(&it.1))) {
                Some((_, number)) => Ok(u32::from(number - 8) << place),
                None => self.mismatch("one of the registers 8 to 15"),
            },
            Immediate(parameter) => {
                let form = if word & OPCODE == <auipc>::ID.word() { <auipc>::ID } else { <lui>::ID };
                scatter(parameter, self.number_for(parameter, form)?)
            }
            Memory(offset, base) => {
                let offset = if self.at_base() { 0 } else { self.slot(offset, word)? };
                self.token('(', "`(` and a base register")?;
                let base = self.slot(base, word)?;
                self.token(')', "`)`").map(|()| offset | base)
            }
            Target(parameter) => {
                let value = self.address()?;
                let Some(distance) = value.as_number() else {
                    self.pending = Some(Pending::Field(abi::exact_branch(parameter), value));
                    return Ok(0);
                };
                scatter(parameter, distance as i64)
            }
        }
    }
}
