//! All that an instruction can read or change, as one row of bytes.

use std::ops::Range;

use fastrand::Rng;
use opsmith_core::RegisterClass;
use opsmith_x64::flags;

pub const PAGE: usize = 4096;
/// No instruction has more memory operands, and each gets a page of its own.
pub const PAGES: usize = 2;

/// The registers of one class.
#[derive(Clone, Copy)]
pub struct File {
    name: &'static str,
    start: usize,
    count: usize,
    pub bytes: usize,
}

impl File {
    const fn then(self, name: &'static str, count: usize, bytes: usize) -> Self {
        Self { name, start: self.all().end, count, bytes }
    }

    pub const fn all(self) -> Range<usize> {
        self.start..self.start + self.count * self.bytes
    }

    pub const fn at(self, number: usize) -> Range<usize> {
        assert!(number < self.count);
        self.start + number * self.bytes..self.start + (number + 1) * self.bytes
    }

    /// The MMX registers are the low bytes of the x87 registers, and have their numbers while the top is 0.
    pub fn of(class: RegisterClass) -> Option<Self> {
        match class {
            RegisterClass::General => Some(GENERAL),
            RegisterClass::Vector => Some(VECTOR),
            RegisterClass::Mask => Some(MASK),
            RegisterClass::Float | RegisterClass::Mmx => Some(FLOAT),
            RegisterClass::Segment => Some(SEGMENT),
            _ => None,
        }
    }
}

pub const GENERAL: File = File { name: "general register", start: 0, count: 32, bytes: 8 };
pub const VECTOR: File = GENERAL.then("vector register", 32, 64);
pub const MASK: File = VECTOR.then("mask register", 8, 8);
/// From the top of the stack: ten bytes of value, which are zero if it is empty, and a byte that is 1 unless it is.
pub const FLOAT: File = MASK.then("x87 register", 8, 11);
pub const SEGMENT: File = FLOAT.then("segment register", 6, 2);
pub const RFLAGS: File = SEGMENT.then("rflags", 1, 4);
pub const MXCSR: File = RFLAGS.then("mxcsr", 1, 4);
pub const X87_CONTROL: File = MXCSR.then("x87 control word", 1, 2);
pub const X87_STATUS: File = X87_CONTROL.then("x87 status word", 1, 2);
pub const MEMORY: File = X87_STATUS.then("page", PAGES, PAGE);

const FILES: [File; 10] = [GENERAL, VECTOR, MASK, FLOAT, SEGMENT, RFLAGS, MXCSR, X87_CONTROL, X87_STATUS, MEMORY];

pub const RFLAGS_BITS: u32 = flags::CF | flags::PF | flags::AF | flags::ZF | flags::SF | flags::DF | flags::OF;
pub const X87_TOP_SHIFT: u32 = 11;
const X87_CODE_BITS: u16 = 0x4700;

/// Linux's selectors for user code and data. All have a base of zero.
pub const CODE_SELECTOR: u16 = 0x33;
pub const DATA_SELECTOR: u16 = 0x2B;
pub const CODE_SEGMENT: usize = 1;
pub const STACK_SEGMENT: usize = 2;

/// Some bits of each byte in a range.
#[derive(Clone)]
pub struct Part {
    pub bytes: Range<usize>,
    pub bits: u8,
}

impl From<Range<usize>> for Part {
    fn from(bytes: Range<usize>) -> Self {
        Self { bytes, bits: u8::MAX }
    }
}

impl Part {
    /// The `bits` of a 16-bit word.
    fn of_word(file: File, bits: u16) -> impl Iterator<Item = Self> {
        (file.start..).zip(bits.to_le_bytes()).map(|(offset, bits)| Self { bytes: offset..offset + 1, bits })
    }

    /// Where the bits of `FlagEffects` lie.
    pub fn of_flags(declared: u32) -> impl Iterator<Item = Self> {
        let elsewhere = [
            (flags::C0, X87_STATUS, 1 << 8),
            (flags::C1, X87_STATUS, 1 << 9),
            (flags::C2, X87_STATUS, 1 << 10),
            (flags::C3, X87_STATUS, 1 << 14),
            (flags::MXCSR_EXCEPTIONS, MXCSR, 0x003F),
            (flags::MXCSR_CONTROL, MXCSR, 0xFFC0),
            (flags::X87_CONTROL, X87_CONTROL, 0xFFFF),
            (flags::X87_STATUS, X87_STATUS, !X87_CODE_BITS),
        ];
        let elsewhere = elsewhere.into_iter().filter(move |(flag, ..)| declared & flag != 0);
        Self::of_word(RFLAGS, (declared & RFLAGS_BITS) as u16)
            .chain(elsewhere.flat_map(|(_, file, bits)| Self::of_word(file, bits)))
    }
}

/// Random bits seldom make a zero count, a quotient that fits, equal operands or a special floating-point value.
pub fn word(random: &mut Rng) -> u64 {
    /// A signalling NaN in each of the half, single and double formats.
    const NAN: u64 = 0x7FF0_7C01_7F80_7C01;
    match random.u8(..12) {
        0 | 1 => 0,
        2 | 3 => random.u64(..=64),
        4 => u64::MAX,
        5 => random.u64(..1 << 32),
        6 => NAN,
        _ => random.u64(..),
    }
}

#[derive(Clone, PartialEq)]
pub struct State(pub Vec<u8>);

impl State {
    pub fn zero() -> Self {
        Self(vec![0; MEMORY.all().end])
    }

    pub fn random(random: &mut Rng) -> Self {
        let mut state = Self::zero();
        for file in [GENERAL, VECTOR, MASK, MEMORY] {
            state.fill(file.all(), || word(random));
        }
        for number in 0..8 {
            state.set_float(number, random);
        }
        for number in 0..6 {
            let is_code = number == CODE_SEGMENT || (number != STACK_SEGMENT && random.bool());
            state.set(SEGMENT.at(number), if is_code { CODE_SELECTOR } else { DATA_SELECTOR }.into());
        }
        state.set(RFLAGS.all(), (random.u32(..) & RFLAGS_BITS).into());
        let masks = if random.u8(..4) == 0 { 0 } else { 0x1F80 };
        let raised = if random.bool() { 0 } else { 0x3F };
        state.set(MXCSR.all(), random.u64(..) & (0xE040 | raised) | masks);
        // An unmasked x87 exception would be raised by the next instruction, which never comes.
        state.set(X87_CONTROL.all(), 0x027F | random.u64(..) & 0x0D00);
        state.set(X87_STATUS.all(), random.u64(..) & (u64::from(X87_CODE_BITS) | 7 << X87_TOP_SHIFT | raised));
        state
    }

    /// Mostly a normal number near 1, where every function is defined. A push needs the last register to be empty.
    pub fn set_float(&mut self, number: usize, random: &mut Rng) {
        let register = &mut self.0[FLOAT.at(number)];
        if random.u8(..8) < if number == 7 { 6 } else { 1 } {
            return register.fill(0);
        }
        let (significand, exponent) = match random.u8(..8) {
            0 => (word(random), word(random) as u16),
            _ => (word(random) | 1 << 63, random.u16(0x3FFA..0x4004) | random.u16(..) & 0x8000),
        };
        register.copy_from_slice(&[&significand.to_le_bytes()[..], &exponent.to_le_bytes(), &[1]].concat());
    }

    /// The state that every MMX instruction leaves: the top is 0 and no register is empty.
    pub fn enter_mmx(&mut self) {
        (0..8).for_each(|number| self.0[FLOAT.at(number)][8..].copy_from_slice(&[0xFF, 0xFF, 1]));
        self.set(X87_STATUS.all(), self.get(X87_STATUS.all()) & !(7 << X87_TOP_SHIFT));
    }

    pub fn get(&self, bytes: Range<usize>) -> u64 {
        self.0[bytes].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    /// Repeats `value` where there are more than eight bytes.
    pub fn set(&mut self, bytes: Range<usize>, value: u64) {
        self.fill(bytes, || value);
    }

    pub fn fill(&mut self, bytes: Range<usize>, mut word: impl FnMut() -> u64) {
        for chunk in self.0[bytes].chunks_mut(8) {
            chunk.copy_from_slice(&word().to_le_bytes()[..chunk.len()]);
        }
    }

    pub fn take(&mut self, from: &Self, parts: &[Part]) {
        for Part { bytes, bits } in parts {
            let (ours, theirs) = (&mut self.0[bytes.clone()], &from.0[bytes.clone()]);
            match *bits {
                u8::MAX => ours.copy_from_slice(theirs),
                bits => ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours = *ours & !bits | theirs & bits),
            }
        }
    }

    /// Names the first byte that differs.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self == other {
            return None;
        }
        let offset = self.0.iter().zip(&other.0).position(|(ours, theirs)| ours != theirs)?;
        let File { name, start, count, bytes } = FILES.into_iter().find(|file| file.all().contains(&offset))?;
        let number = if count == 1 { String::new() } else { format!(" {}", (offset - start) / bytes) };
        let (byte, ours, theirs) = ((offset - start) % bytes, self.0[offset], other.0[offset]);
        Some(format!("{name}{number}, byte {byte} ({ours:#04x} and {theirs:#04x})"))
    }
}
