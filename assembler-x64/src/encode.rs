//! The one encoder of all forms.
//!
//! On a form's own path its [`Encoding`] is a constant, and all that does not apply folds away. Register numbers and
//! displacements are as good as random, so nothing branches on them: a part that depends on them is stored, and
//! counted or not.

use core::hint::select_unpredictable;

use opsmith_core::{Error, Fixup, FixupKind, InstructionBytes, Physical, Register, Sink, Target, Window};

use crate::apx;
use crate::body::{Body, EVEX_B, EXTENDED, HIGH_REG, HIGH_RM, INDEX, IS4, MASK, REG, RM, VVVV};
use crate::encoding::Encoding;
use crate::fields::{HAS_SIB, Layout, NEEDS_DISPLACEMENT, NO_BASE, SIB_FOLLOWS};
use crate::memory::{Mode, NO_INDEX, Reference, displacement_out_of_range};
use crate::signature::Addressing;

/// Defines the shapes, each with its layout and whether its r/m operand is memory.
macro_rules! shapes {
    ($($shape:ident = $layout:ident $has_memory:literal,)*) => {
        /// Which path encodes an instruction. All but the general one have nothing left to check.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Shape {
            $($shape,)*
            General,
        }

        impl Shape {
            #[inline(always)]
            fn plain(layout: Layout, has_memory: bool) -> Self {
                match (layout, has_memory) {
                    $((Layout::$layout, $has_memory) => Self::$shape,)*
                    _ => Self::General,
                }
            }
        }

        /// Encodes an instruction whose form is known only at run time. Each shape has a small function of its own,
        /// in which at least the layout is a constant.
        #[inline(always)]
        pub(crate) fn encode_any<S: Sink>(shape: Shape, body: &Body<Physical>, sink: &mut S) -> Result<(), Error> {
            let paths: &[fn(&Body<Physical>, &mut S) -> Result<(), Error>; Shape::General as usize + 1] = const {
                &[
                    $(|body, sink| encode_plain(body, body.form().encoding(), Layout::$layout, $has_memory, sink),)*
                    |body, sink| encode_general(*body, sink),
                ]
            };
            // Most code is of these, which are worth their room at the call site.
            match shape {
                Shape::Legacy1 => encode_plain(body, body.form().encoding(), Layout::Legacy1, false, sink),
                Shape::Legacy1Memory => encode_plain(body, body.form().encoding(), Layout::Legacy1, true, sink),
                Shape::Legacy2 => encode_plain(body, body.form().encoding(), Layout::Legacy2, false, sink),
                Shape::Legacy2Memory => encode_plain(body, body.form().encoding(), Layout::Legacy2, true, sink),
                Shape::Legacy0 => encode_plain(body, body.form().encoding(), Layout::Legacy0, false, sink),
                _ => paths[shape as usize](body, sink),
            }
        }
    };
}

shapes! {
    Legacy0 = Legacy0 false,
    Legacy1 = Legacy1 false,
    Legacy1Memory = Legacy1 true,
    Legacy2 = Legacy2 false,
    Legacy2Memory = Legacy2 true,
    Legacy3 = Legacy3 false,
    Legacy3Memory = Legacy3 true,
    Vex = Vex false,
    VexMemory = Vex true,
    Evex = Evex false,
    EvexMemory = Evex true,
}

impl Shape {
    #[inline(always)]
    pub fn of<R: Register>(body: &Body<R>, encoding: &Encoding) -> Self {
        let (mode, reference, trap) = (body.scalars.mode(), body.scalars.reference(), body.scalars.trap);
        if may_be_invalid(body, encoding)
            || reference != Reference::NONE
            || mode.has(Mode::NO_BASE | Mode::ADDRESS_32)
            || (trap.is_some() && !body.has_memory())
        {
            return Self::General;
        }
        Self::plain(encoding.layout, body.has_memory())
    }
}

/// False where the operands' types have ruled out every fault, apart from those in the `Reference`.
#[inline(always)]
fn may_be_invalid<R: Register>(body: &Body<R>, encoding: &Encoding) -> bool {
    let mode = body.scalars.mode();
    encoding.irregular
        || body.is_marked(HIGH_REG | HIGH_RM | EXTENDED)
        || mode.has(Mode::VECTOR_INDEX)
        || (mode.has(Mode::INDEXED) && body.registers[INDEX].to_number() == Some(NO_INDEX))
}

/// Encodes an instruction whose `encoding` is a constant.
#[inline(always)]
pub(crate) fn encode_constant(body: &Body<Physical>, encoding: &Encoding, sink: &mut impl Sink) -> Result<(), Error> {
    match (Shape::of(body, encoding), body.has_memory()) {
        // By value, so that the other paths need not keep the operands in memory.
        (Shape::General, _) => encode_general(*body, sink),
        (_, false) => encode_plain(body, encoding, encoding.layout, false, sink),
        (_, true) => encode_plain(body, encoding, encoding.layout, true, sink),
    }
}

#[inline(always)]
fn encode_plain(
    body: &Body<Physical>,
    encoding: &Encoding,
    layout: Layout,
    has_memory: bool,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    if let (true, trap @ Some(_)) = (has_memory, body.scalars.trap) {
        core::hint::cold_path();
        sink.annotate(trap, None)?;
    }
    sink.append_with(
        #[inline(always)]
        |out| {
            let rm = if has_memory { Rm::based(body, encoding, layout, false) } else { Rm::register(body, layout) };
            write(body, encoding, layout, rm, out);
        },
    );
    Ok(())
}

/// What the r/m operand adds to an instruction.
#[derive(Clone, Copy)]
struct Rm {
    is_memory: bool,
    /// Its bits of the word. Those of mod are to be flipped, as the form's word has the register mode.
    bits: u64,
    sib_len: usize,
    displacement: i32,
    displacement_len: usize,
}

impl Rm {
    #[inline(always)]
    fn register(body: &Body<Physical>, layout: Layout) -> Self {
        Self {
            is_memory: false,
            bits: body.look_up(RM, &layout.fields().rm),
            sib_len: 0,
            displacement: 0,
            displacement_len: 0,
        }
    }

    /// `must_be_long` keeps four bytes for a displacement that is not known yet.
    #[inline(always)]
    fn based(body: &Body<Physical>, encoding: &Encoding, layout: Layout, must_be_long: bool) -> Self {
        let (displacement, is_indexed) = (body.scalars.displacement(), body.scalars.mode().has(Mode::INDEXED));
        let base = body.look_up(RM, &layout.fields().base[usize::from(is_indexed)]);
        let disp8_shift =
            if layout == Layout::Evex { encoding.disp8_shifts[usize::from(body.is_marked(EVEX_B))] } else { 0 };
        let scaled = displacement >> disp8_shift;
        let is_long = (i32::from(scaled as i8) << disp8_shift != displacement) | must_be_long;
        let is_present = (u64::from(displacement as u32) | base & NEEDS_DISPLACEMENT != 0) | must_be_long;
        Self {
            is_memory: true,
            bits: base | index_and_mod(body, layout, u64::from(is_present) + u64::from(is_long)),
            sib_len: usize::from(base & HAS_SIB != 0),
            displacement: select_unpredictable(is_long, displacement, scaled),
            displacement_len: usize::from(is_present) + 3 * usize::from(is_long),
        }
    }

    fn without_base(body: &Body<Physical>, layout: Layout) -> Self {
        // In ModRM itself, "no base" means rip.
        let (bytes, sib_len) =
            if body.scalars.mode().has(Mode::RIP) { (NO_BASE, 0) } else { (SIB_FOLLOWS | NO_BASE << 8, 1) };
        let bits = bytes << layout.modrm() | index_and_mod(body, layout, 0);
        Self { is_memory: true, bits, sib_len, displacement: body.scalars.displacement(), displacement_len: 4 }
    }
}

#[inline(always)]
fn index_and_mod(body: &Body<Physical>, layout: Layout, mode: u64) -> u64 {
    let fields = layout.fields();
    let scale_and_mod = u64::from(body.scalars.mode().0 & Mode::SCALE) * 4 + 3 - mode;
    body.look_up(INDEX, &fields.index) | (scale_and_mod * fields.mod_unit)
}

#[inline(always)]
fn write(body: &Body<Physical>, encoding: &Encoding, layout: Layout, rm: Rm, out: &mut Window<'_>) {
    let operands = rm.bits ^ body.look_up(REG, &layout.fields().reg);
    let mut immediate = body.wide_immediate();
    match layout {
        Layout::Vex => {
            let long = encoding.word ^ operands ^ body.number(VVVV) << 19;
            // Two bytes do for the 0F map without W, X and B. R moves into the place of W.
            let is_short = long & 0x80_7F_00 == 0x00_61_00;
            let short = long >> 8 & !0xFF | long & 0x80_00 | 0xC5;
            let len = 3 + usize::from(!is_short) + usize::from(encoding.opcode_len & 1) + rm.sib_len;
            out.put(select_unpredictable(is_short, short, long).to_le_bytes(), len);
            immediate |= body.number(IS4) << 4;
        }
        Layout::Evex => {
            // A rounding mode takes the place of the vector length.
            let is_rounded = !rm.is_memory && body.is_marked(EVEX_B);
            let word = select_unpredictable(is_rounded, encoding.word & !0x6000_0000, encoding.word);
            let vvvv = (body.number(VVVV) & 15) << 19 | (body.number(VVVV) & 16) << 23;
            let decorations = (body.number(MASK) | u64::from(body.scalars.marks() & 0xF0)) << 24;
            out.put((word ^ operands ^ vvvv ^ decorations).to_le_bytes(), 6 + rm.sib_len);
        }
        _ => {
            if encoding.prefixes_len != 0 {
                // Without an escape, prefixes are for 16-bit and locked operations, which are rare.
                if layout == Layout::Legacy1 {
                    core::hint::cold_path();
                }
                out.put(u32::from(encoding.prefixes).to_le_bytes(), usize::from(encoding.prefixes_len & 3));
            }
            let word = encoding.word ^ operands;
            let needs_rex = (encoding.word | operands) & encoding.rex_causes != 0;
            let len = layout.modrm() as usize / 8 + usize::from(needs_rex) + rm.sib_len;
            out.put(select_unpredictable(needs_rex, word, word >> 8).to_le_bytes(), len);
        }
    }
    write_numbers(encoding, rm, immediate, out);
}

#[inline(always)]
fn write_numbers(encoding: &Encoding, rm: Rm, immediate: u64, out: &mut Window<'_>) {
    if rm.is_memory {
        out.put(rm.displacement.to_le_bytes(), rm.displacement_len);
    }
    if encoding.immediate_len != 0 {
        out.put(immediate.to_le_bytes(), encoding.immediate_len.into());
    }
}

#[cold]
#[inline(never)]
fn encode_general(body: Body<Physical>, sink: &mut impl Sink) -> Result<(), Error> {
    let late = match body.scalars.reference().target() {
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
    let (mode, reference) = (body.scalars.mode(), body.scalars.reference());
    if may_be_invalid(&body, &encoding)
        || reference.is_faulty()
        || reference.segment().is_some()
        || mode.has(Mode::ADDRESS_32)
    {
        body.checked()?;
    }
    if body.is_marked(HIGH_REG | HIGH_RM) {
        body.registers[REG].0 += if body.is_marked(HIGH_REG) { 4 } else { 0 };
        body.registers[RM].0 += if body.is_marked(HIGH_RM) { 4 } else { 0 };
        encoding = encoding.byte_registers(false, false);
    }
    let open = reference.target().filter(|_| late.is_none());
    let addend = i64::from(body.scalars.displacement()) + i64::from(late.unwrap_or(0));
    if open.is_some() {
        body.scalars.replace_displacement(0);
    } else if late.is_some() {
        body.scalars.replace_displacement(i32::try_from(addend).map_err(|_| displacement_out_of_range(addend.into()))?);
    }
    if encoding.irregular && body.form().signature().addressing == Addressing::Sib {
        // The index is there already, as "none".
        body.scalars.set_mode(Mode(Mode::INDEXED));
    }
    let layout = encoding.layout;
    let needs_rex2 = apx::needs_rex2(&body, &encoding);
    if layout == Layout::Evex && body.is_marked(EXTENDED) {
        encoding.word ^= apx::evex_correction(&body);
    }
    let rm = if !body.has_memory() {
        Rm::register(&body, layout)
    } else if mode.has(Mode::NO_BASE) {
        Rm::without_base(&body, layout)
    } else {
        Rm::based(&body, &encoding, layout, open.is_some())
    };
    let bytes = InstructionBytes::new(|out| {
        if let Some(segment) = reference.segment() {
            out.put([SEGMENT_PREFIXES[usize::from(segment)]], 1);
        }
        out.put([ADDRESS_SIZE_PREFIX], usize::from(mode.has(Mode::ADDRESS_32)));
        if needs_rex2 {
            apx::write_with_rex2(&body, &encoding, rm.bits, rm.sib_len, out);
            write_numbers(&encoding, rm, body.wide_immediate(), out);
        } else {
            write(&body, &encoding, layout, rm, out);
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
