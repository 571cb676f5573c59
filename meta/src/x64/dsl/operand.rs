//! Operands, under the manual's names.

#![allow(non_upper_case_globals)]

use super::Access;
use crate::model::x64::{Field, File, Masking, ParameterKind as Kind, Presence, RegisterKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Bytes(u16),
    /// The line's operand width or vector length, divided by this.
    Part(u16),
    /// The operand width and a segment selector.
    Far,
}

/// What an operand is, apart from its role in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub file: File,
    /// The size of the register, or the size that an immediate is extended to.
    pub register: Size,
    /// The size of the memory access, the immediate or the code offset. Zero for an address that is not accessed.
    pub size: Size,
    /// A bit for each register that it can be, if the encoding reaches it.
    pub numbers: u32,
    /// An even register and the next one.
    pub is_pair: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub ty: Type,
    pub access: Access,
    pub presence: Presence,
    pub masking: Masking,
    /// The format sets it.
    pub field: Option<Field>,
}

const NONE: Size = Size::Bytes(0);
const FULL: Size = Size::Part(1);

const fn register(file: File, register: Size) -> Type {
    Type { kind: Kind::Register, file, register, size: NONE, numbers: u32::MAX, is_pair: false }
}

const fn sized(kind: Kind, size: Size) -> Type {
    Type { kind, size, ..register(File::Gpr, NONE) }
}

/// Memory of a size that has no name of its own.
pub const fn bytes(count: u16) -> Type {
    sized(Kind::Memory, Size::Bytes(count))
}

/// Memory at the address in a fixed register, as the string and stack instructions have it.
pub const fn at(pointer: Type, memory: Type) -> Type {
    Type { kind: Kind::Pointed, size: memory.size, ..pointer }
}

/// The manual's `vm32x` and its kin: elements of `element`'s size, indexed by a register like `index`.
pub const fn vsib(index: Type, element: Type) -> Type {
    Type { kind: Kind::VectorMemory, size: element.size, ..index }
}

impl Type {
    /// This register, or `memory`.
    pub const fn or(self, memory: Type) -> Self {
        Self { kind: Kind::RegisterOrMemory, size: memory.size, ..self }
    }

    /// Any register of its file but this fixed one.
    pub const fn except(self, register: Self) -> Self {
        Self { numbers: self.numbers & !register.numbers, ..self }
    }

    const fn number(self, number: u8) -> Self {
        Self { kind: Kind::Fixed, numbers: 1 << number, ..self }
    }

    /// All the registers of its file at once, with no operand of their own.
    pub const fn all(self) -> Self {
        Self { kind: Kind::State, ..self }
    }

    /// As `all`, for the registers with these numbers.
    pub fn numbered(self, numbers: impl IntoIterator<Item = u8>) -> Self {
        Self { numbers: numbers.into_iter().fold(0, |set, number| set | 1 << number), ..self.all() }
    }

    /// Whether its size follows the line's operand width or vector length.
    pub fn is_folded(self) -> bool {
        !matches!((self.register, self.size), (Size::Bytes(_), Size::Bytes(_)))
    }

    pub fn register_kind(self) -> RegisterKind {
        match (self.file, self.register.bytes()) {
            (File::Gpr, 1) => RegisterKind::Gpr8,
            (File::Gpr, 2) => RegisterKind::Gpr16,
            (File::Gpr, 4) => RegisterKind::Gpr32,
            (File::Gpr, _) => RegisterKind::Gpr64,
            (File::Vector, ..=16) => RegisterKind::Xmm,
            (File::Vector, 32) => RegisterKind::Ymm,
            (File::Vector, _) => RegisterKind::Zmm,
            (File::Mm, _) => RegisterKind::Mm,
            (File::St, _) => RegisterKind::St,
            (File::Mask, _) => RegisterKind::Mask,
            (File::Segment, _) => RegisterKind::Segment,
            (File::Control, _) => RegisterKind::Control,
            (File::Debug, _) => RegisterKind::Debug,
            (File::Tile, _) => RegisterKind::Tmm,
        }
    }
}

impl Size {
    /// Zero for a size that still follows a fold. Validation refuses a form that has one.
    pub fn bytes(self) -> u16 {
        if let Self::Bytes(count) = self { count } else { 0 }
    }
}

macro_rules! types {
    ($($name:ident = $value:expr;)*) => { $(pub const $name: Type = $value;)* };
}

types! {
    address = bytes(0);
    m8 = bytes(1);
    m16 = bytes(2);
    m32 = bytes(4);
    m64 = bytes(8);
    m80 = bytes(10);
    m128 = bytes(16);
    m256 = bytes(32);
    m512 = bytes(64);

    r8 = register(File::Gpr, m8.size);
    r16 = register(File::Gpr, m16.size);
    r32 = register(File::Gpr, m32.size);
    r64 = register(File::Gpr, m64.size);
    rm8 = r8.or(m8);
    rm16 = r16.or(m16);
    rm32 = r32.or(m32);
    rm64 = r64.or(m64);

    mm = register(File::Mm, m64.size);
    mm_m32 = mm.or(m32);
    mm_m64 = mm.or(m64);
    xmm = register(File::Vector, m128.size);
    xmm_m8 = xmm.or(m8);
    xmm_m16 = xmm.or(m16);
    xmm_m32 = xmm.or(m32);
    xmm_m64 = xmm.or(m64);
    xmm_m128 = xmm.or(m128);
    ymm = register(File::Vector, m256.size);
    zmm = register(File::Vector, m512.size);
    k = register(File::Mask, m64.size);
    k_pair = Type { is_pair: true, ..k };
    sti = register(File::St, m80.size);
    sreg = register(File::Segment, m16.size);
    creg = register(File::Control, m64.size);
    dreg = register(File::Debug, m64.size);
    tmm = register(File::Tile, Size::Bytes(1024));

    imm8 = sized(Kind::Immediate, m8.size);
    imm16 = sized(Kind::Immediate, m16.size);
    imm32 = sized(Kind::Immediate, m32.size);
    imm64 = sized(Kind::Immediate, m64.size);
    // A count, a port or a control byte, where a sign makes no sense.
    uimm8 = sized(Kind::Unsigned, m8.size);
    uimm16 = sized(Kind::Unsigned, m16.size);
    uimm32 = sized(Kind::Unsigned, m32.size);
    // The flags that `ccmp` and `ctest` set when their condition is false.
    dfv = sized(Kind::DefaultFlags, NONE);
    one = sized(Kind::One, NONE);
    rel8 = sized(Kind::Relative, m8.size);
    rel32 = sized(Kind::Relative, m32.size);

    // These follow the operand width of `.widths(..)`.
    mem = sized(Kind::Memory, FULL);
    reg = register(File::Gpr, FULL);
    rm = reg.or(mem);
    imm = sized(Kind::Immediate, FULL);
    moffs = sized(Kind::Offset, FULL);
    far = sized(Kind::Memory, Size::Far);
    acc = reg.number(0);
    counter = reg.number(1);
    acc_high = reg.number(2);

    // These follow the vector length, as `mem` does too. A register is never less than an xmm.
    vec = register(File::Vector, FULL);
    vec_m = vec.or(mem);
    half = register(File::Vector, Size::Part(2));
    half_m = Type { size: Size::Part(2), ..half.or(mem) };
    quarter_m = Type { size: Size::Part(4), ..xmm.or(mem) };
    eighth_m = Type { size: Size::Part(8), ..xmm.or(mem) };

    al = r8.number(0);
    cl = r8.number(1);
    ax = r16.number(0);
    dx = r16.number(2);
    eax = r32.number(0);
    ecx = r32.number(1);
    edx = r32.number(2);
    ebx = r32.number(3);
    rax = r64.number(0);
    rcx = r64.number(1);
    rdx = r64.number(2);
    rbx = r64.number(3);
    rsp = r64.number(4);
    rbp = r64.number(5);
    rsi = r64.number(6);
    rdi = r64.number(7);
    r11 = r64.number(11);
    cs = sreg.number(1);
    ss = sreg.number(2);
    fs = sreg.number(4);
    gs = sreg.number(5);
    cr0 = creg.number(0).all();
    xmm0 = xmm.number(0);
    xmm1 = xmm.number(1);
    st0 = sti.number(0);
    st1 = sti.number(1);
}

const fn operand(ty: Type, access: Access) -> Operand {
    Operand { ty, access, presence: Presence::Required, masking: Masking::None, field: None }
}

pub const fn r(ty: Type) -> Operand {
    operand(ty, Access::Read)
}

/// A write. On an 8- or 16-bit general register it becomes a partial write by itself.
pub const fn w(ty: Type) -> Operand {
    operand(ty, Access::Write)
}

pub const fn rw(ty: Type) -> Operand {
    operand(ty, Access::ReadWrite)
}

/// A partial write.
pub const fn pw(ty: Type) -> Operand {
    operand(ty, Access::PartialWrite)
}

/// A conditional write.
pub const fn cw(ty: Type) -> Operand {
    operand(ty, Access::ConditionalWrite)
}

const fn extended(immediate: Type, to: Size) -> Operand {
    r(Type { kind: Kind::SignExtended, register: to, ..immediate })
}

/// An immediate that is sign-extended to the operand width of `.widths(..)`.
pub const fn sx(immediate: Type) -> Operand {
    extended(immediate, FULL)
}

pub const fn sxw(immediate: Type) -> Operand {
    extended(immediate, m16.size)
}

#[allow(dead_code, reason = "it is for a line with one width; today's lines all fold, and use `sx`")]
pub const fn sxl(immediate: Type) -> Operand {
    extended(immediate, m32.size)
}

pub const fn sxq(immediate: Type) -> Operand {
    extended(immediate, m64.size)
}

/// An operand that the syntax leaves out.
pub const fn implicit(operand: Operand) -> Operand {
    Operand { presence: Presence::Implicit, ..operand }
}

/// A fixed operand that is printed, and that a source text may leave out.
pub const fn optional(operand: Operand) -> Operand {
    Operand { presence: Presence::Optional, ..operand }
}

impl Operand {
    /// The manual's `{k1}`.
    pub const fn k(self) -> Self {
        Self { masking: Masking::Plain, ..self }
    }

    /// The manual's `{k1}{z}`.
    pub const fn kz(self) -> Self {
        Self { masking: Masking::MergingOrZeroing, ..self }
    }

    /// `{k1}{z}`, where the mask chooses between the sources, so that nothing is merged.
    pub const fn k_selects(self) -> Self {
        Self { masking: Masking::Selecting, ..self }
    }

    /// A `{k1}` that must be there, and that is cleared as the elements complete.
    pub const fn k_consumed(self) -> Self {
        Self { masking: Masking::Required, ..self }
    }
}
