//! The one encoder of all forms.
//!
//! On a form's own path its [`Encoding`] is a constant, and all that does not apply folds away. Register numbers and
//! displacements are as good as random, so nothing branches on them: each optional part is stored, and counted or
//! not.

use core::hint::select_unpredictable;

use opsmith_core::{Error, Fixup, FixupKind, InstructionBytes, Physical, Register, Sink, Target, Window};

use crate::body::{Body, EVEX_B, HIGH_REG, HIGH_RM, INDEX, IS4, MASK, REG, RM, VVVV};
use crate::encoding::{Encoding, Family};
use crate::memory::{Mode, NO_INDEX, Reference, displacement_out_of_range};

/// Which path encodes an instruction. All but the general one have nothing left to check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    LegacyRegisters,
    LegacyMemory,
    VexRegisters,
    VexMemory,
    EvexRegisters,
    EvexMemory,
    General,
}

impl Shape {
    #[inline(always)]
    pub fn of<R: Register>(body: &Body<R>, encoding: &Encoding) -> Self {
        let (mode, reference, trap) = (body.scalars.mode, body.scalars.reference, body.scalars.trap);
        if may_be_invalid(body, encoding)
            || reference != Reference::NONE
            || mode.has(Mode::NO_BASE | Mode::ADDRESS_32)
            || (trap.is_some() && !body.has_memory())
        {
            return Self::General;
        }
        match (encoding.family, body.has_memory()) {
            (Family::Legacy, false) => Self::LegacyRegisters,
            (Family::Legacy, true) => Self::LegacyMemory,
            (Family::Vex, false) => Self::VexRegisters,
            (Family::Vex, true) => Self::VexMemory,
            (Family::Evex, false) => Self::EvexRegisters,
            (Family::Evex, true) => Self::EvexMemory,
        }
    }
}

/// False where the operands' types have ruled out every fault, apart from those in the `Reference`.
#[inline(always)]
fn may_be_invalid<R: Register>(body: &Body<R>, encoding: &Encoding) -> bool {
    let mode = body.scalars.mode;
    encoding.irregular
        || body.is_marked(HIGH_REG | HIGH_RM)
        || mode.has(Mode::VECTOR_INDEX)
        || (mode.has(Mode::INDEXED) && body.registers[INDEX].to_number() == Some(NO_INDEX))
}

/// `CONSTANT` says that `encoding` is one, so that a test on it is free and saves an empty store.
#[inline(always)]
pub(crate) fn encode<const CONSTANT: bool>(
    shape: Shape,
    body: &Body<Physical>,
    encoding: &Encoding,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    macro_rules! append {
        ($family:ident, $rm:expr) => {
            sink.append_with(
                #[inline(always)]
                |out| $family::<CONSTANT>(body, encoding, $rm, out),
            )
        };
        ($family:ident with memory $shift:expr) => {{
            if let trap @ Some(_) = body.scalars.trap {
                sink.annotate(trap, None)?;
            }
            append!($family, Rm::based(body, body.scalars.displacement, $shift, false))
        }};
    }
    match shape {
        Shape::LegacyRegisters => append!(legacy, Rm::register(body)),
        Shape::LegacyMemory => append!(legacy with memory 0),
        Shape::VexRegisters => append!(vex, Rm::register(body)),
        Shape::VexMemory => append!(vex with memory 0),
        Shape::EvexRegisters => append!(evex, Rm::register(body)),
        Shape::EvexMemory => append!(evex with memory disp8_shift(body, encoding)),
        // By value, so that the other paths need not keep the operands in memory.
        Shape::General => return encode_general(*body, sink),
    }
    Ok(())
}

/// What the r/m operand adds to an instruction.
#[derive(Clone, Copy)]
struct Rm {
    is_memory: bool,
    /// ModRM's mod and r/m, then the SIB byte.
    bytes: u32,
    sib_len: usize,
    /// The bits X and B, as in REX.
    xb: u32,
    /// Bit 4 of a vector index, which EVEX keeps with vvvv's.
    index_high: u32,
    displacement: i32,
    displacement_len: usize,
}

const SIB_FOLLOWS: u32 = 4;
/// With mod 00 this base means rip in ModRM and no base in SIB, so rbp and r13 always need a displacement.
const DISPLACEMENT_ONLY: u32 = 5;

impl Rm {
    #[inline(always)]
    fn register(body: &Body<Physical>) -> Self {
        let rm = body.number(RM);
        Self {
            is_memory: false,
            bytes: rm & 7,
            sib_len: 0,
            xb: rm >> 3,
            index_high: 0,
            displacement: 0,
            displacement_len: 0,
        }
    }

    /// `must_be_long` keeps four bytes for a displacement that is not known yet.
    #[inline(always)]
    fn based(body: &Body<Physical>, displacement: i32, shift: u8, must_be_long: bool) -> Self {
        let (mode, base, index) = (body.scalars.mode, body.number(RM), body.number(INDEX));
        let scaled = displacement >> shift;
        let is_long = (i32::from(scaled as i8) << shift != displacement) | must_be_long;
        let is_present = (displacement != 0) | (base & 7 == DISPLACEMENT_ONLY) | must_be_long;
        let rm = select_unpredictable(mode.has(Mode::INDEXED), SIB_FOLLOWS, base & 7);
        let modrm = (u32::from(is_present) + u32::from(is_long)) << 6 | rm;
        Self {
            is_memory: true,
            bytes: modrm | sib(mode, index, base) << 8,
            sib_len: usize::from(rm == SIB_FOLLOWS),
            xb: index >> 2 & 2 | base >> 3,
            index_high: 0,
            displacement: select_unpredictable(is_long, displacement, scaled),
            displacement_len: usize::from(is_present) + 3 * usize::from(is_long),
        }
    }

    fn without_base(body: &Body<Physical>, displacement: i32) -> Self {
        let (mode, index) = (body.scalars.mode, body.number(INDEX));
        let (bytes, sib_len) = if mode.has(Mode::RIP) {
            (DISPLACEMENT_ONLY, 0)
        } else {
            (SIB_FOLLOWS | sib(mode, index, DISPLACEMENT_ONLY) << 8, 1)
        };
        Self { is_memory: true, bytes, sib_len, xb: index >> 2 & 2, index_high: 0, displacement, displacement_len: 4 }
    }
}

#[inline(always)]
fn sib(mode: Mode, index: u32, base: u32) -> u32 {
    u32::from(mode.0 & Mode::SCALE) | (index & 7) << 3 | base & 7
}

#[inline(always)]
fn disp8_shift(body: &Body<Physical>, encoding: &Encoding) -> u8 {
    if body.is_marked(EVEX_B) { encoding.disp8_shifts[1] } else { encoding.disp8_shifts[0] }
}

#[inline(always)]
fn legacy<const CONSTANT: bool>(body: &Body<Physical>, encoding: &Encoding, rm: Rm, out: &mut Window<'_>) {
    let reg = body.number(REG);
    let rex = u32::from(encoding.rex) | reg >> 3 << 2 | rm.xb;
    let byte_rm = if rm.is_memory { 0 } else { body.number(RM) & u32::from(encoding.byte_rm) };
    let needs_rex = rex | reg & u32::from(encoding.byte_reg) | byte_rm != 0;
    if !CONSTANT || encoding.head_len != 0 {
        out.put(encoding.head.to_le_bytes(), usize::from(encoding.head_len & 3));
    }
    out.put([0x40 | rex as u8], usize::from(needs_rex));
    opcode_and_operands::<CONSTANT>(body, encoding, rm, body.scalars.immediate, out);
}

#[inline(always)]
fn vex<const CONSTANT: bool>(body: &Body<Physical>, encoding: &Encoding, rm: Rm, out: &mut Window<'_>) {
    // The register bits are stored inverted, and the template has them set.
    let long = encoding.head ^ ((body.number(REG) >> 3 << 2 | rm.xb) << 13 | body.number(VVVV) << 19);
    // Two bytes do for the 0F map without W, X and B.
    let is_short = long & 0x80_7F_00 == 0x00_61_00;
    let short = 0xC5 | long >> 8 & 0x7F_00 | long & 0x80_00;
    out.put(select_unpredictable(is_short, short, long).to_le_bytes(), 3 - usize::from(is_short));
    opcode_and_operands::<CONSTANT>(body, encoding, rm, body.scalars.immediate | body.number(IS4) << 4, out);
}

#[inline(always)]
fn evex<const CONSTANT: bool>(body: &Body<Physical>, encoding: &Encoding, rm: Rm, out: &mut Window<'_>) {
    let (reg, vvvv) = (body.number(REG), body.number(VVVV));
    let inverted =
        (reg & 8) << 12 | rm.xb << 13 | (reg & 16) << 8 | (vvvv & 15) << 19 | (vvvv & 16 | rm.index_high) << 23;
    // A rounding mode takes the place of the vector length.
    let is_rounded = !rm.is_memory && body.is_marked(EVEX_B);
    let template = select_unpredictable(is_rounded, encoding.head & !0x60_00_00_00, encoding.head);
    let head = template ^ inverted | (body.number(MASK) | u32::from(body.scalars.marks & 0xF0)) << 24;
    out.put(head.to_le_bytes(), 4);
    opcode_and_operands::<CONSTANT>(body, &Encoding { opcode_len: 1, ..*encoding }, rm, body.scalars.immediate, out);
}

#[inline(always)]
fn opcode_and_operands<const CONSTANT: bool>(
    body: &Body<Physical>,
    encoding: &Encoding,
    rm: Rm,
    immediate: u32,
    out: &mut Window<'_>,
) {
    let last = if rm.is_memory { encoding.last & 0x38 } else { encoding.last };
    let modrm = u32::from(last) | (body.number(REG) & 7) << 3 | rm.bytes;
    let opcode_len = usize::from(encoding.opcode_len & 3);
    let word = u64::from(encoding.opcode) | u64::from(modrm) << (8 * opcode_len);
    out.put(word.to_le_bytes(), opcode_len + 1 + rm.sib_len);
    if rm.is_memory {
        out.put(rm.displacement.to_le_bytes(), rm.displacement_len);
    }
    if !rm.is_memory && encoding.immediate_len == 8 {
        out.put(body.wide_immediate().to_le_bytes(), 8);
    } else if !CONSTANT || encoding.immediate_len != 0 {
        out.put(u64::from(immediate).to_le_bytes(), usize::from(encoding.immediate_len & 7));
    }
}

#[cold]
#[inline(never)]
fn encode_general(body: Body<Physical>, sink: &mut impl Sink) -> Result<(), Error> {
    let late = match body.scalars.reference.target() {
        Some(Target::LateOffset(offset)) => sink.late_offset(offset),
        _ => None,
    };
    let append = |(bytes, fixup): (InstructionBytes, Option<Fixup>)| {
        if body.scalars.trap.is_some() || fixup.is_some() {
            sink.annotate(body.scalars.trap, fixup)?;
        }
        sink.append(&bytes);
        Ok(())
    };
    general_bytes(body, late).and_then(append).map_err(|error| error.in_form(body.form().name()))
}

const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];
const ADDRESS_SIZE_PREFIX: u8 = 0x67;

/// Encodes any instruction. `late` is the value of its late offset, if that is known.
fn general_bytes(mut body: Body<Physical>, late: Option<i32>) -> Result<(InstructionBytes, Option<Fixup>), Error> {
    let mut encoding = *body.form().encoding();
    let (mode, reference) = (body.scalars.mode, body.scalars.reference);
    if may_be_invalid(&body, &encoding) || reference.is_faulty() || reference.segment().is_some() {
        body.check()?;
    }
    if body.is_marked(HIGH_REG | HIGH_RM) {
        body.registers[REG].0 += if body.is_marked(HIGH_REG) { 4 } else { 0 };
        body.registers[RM].0 += if body.is_marked(HIGH_RM) { 4 } else { 0 };
        encoding = encoding.byte_registers(false, false);
    }
    let open = reference.target().filter(|_| late.is_none());
    let addend = i64::from(body.scalars.displacement) + i64::from(late.unwrap_or(0));
    if open.is_some() {
        body.scalars.displacement = 0;
    } else if late.is_some() {
        body.scalars.displacement = i32::try_from(addend).map_err(|_| displacement_out_of_range(addend.into()))?;
    }
    let displacement = body.scalars.displacement;
    let rm = if !body.has_memory() {
        Rm::register(&body)
    } else if mode.has(Mode::NO_BASE) {
        Rm { index_high: body.number(INDEX) & 16, ..Rm::without_base(&body, displacement) }
    } else {
        Rm {
            index_high: body.number(INDEX) & 16,
            ..Rm::based(&body, displacement, disp8_shift(&body, &encoding), open.is_some())
        }
    };
    let bytes = InstructionBytes::new(|out| {
        if let Some(segment) = reference.segment() {
            out.put([SEGMENT_PREFIXES[usize::from(segment)]], 1);
        }
        out.put([ADDRESS_SIZE_PREFIX], usize::from(mode.has(Mode::ADDRESS_32)));
        match encoding.family {
            Family::Legacy => legacy::<false>(&body, &encoding, rm, out),
            Family::Vex => vex::<false>(&body, &encoding, rm, out),
            Family::Evex => evex::<false>(&body, &encoding, rm, out),
        }
    });
    let fixup = open.map(|target| {
        let (kind, after) = match (rm.is_memory, encoding.immediate_len) {
            (true, immediate) if mode.has(Mode::RIP) && !matches!(target, Target::LateOffset(_)) => {
                (&FixupKind::RELATIVE_32, immediate)
            }
            (true, immediate) => (&FixupKind::ABSOLUTE_32, immediate),
            (false, 1) => (&FixupKind::RELATIVE_8, 0),
            (false, 4) => (&FixupKind::RELATIVE_32, 0),
            (false, _) => (&FixupKind::ABSOLUTE_64, 0),
        };
        let to_end = kind.bytes() + usize::from(after);
        // The processor counts from the end of the instruction, and a fixup from its field.
        let addend = if kind.is_relative() { addend - to_end as i64 } else { addend };
        Fixup { offset: (bytes.len() - to_end) as u8, kind, target, addend }
    });
    Ok((bytes, fixup))
}
