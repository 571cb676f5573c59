//! Sixteen RV64G forms in a fixed order, without compression, with operands that are read from an array at run time.

use dynasmrt::{DynasmApi, dynasm};
use opsmith_riscv::{forms::*, registers::*, *};

use crate::dynasm_sink::DynasmSink;
use crate::race::{INSTRUCTIONS, Report};
use crate::workload::{Encoder, append_words, for_each_form, race_words};

/// The operands of one instruction. Each form takes those that it needs.
#[derive(Clone, Copy)]
struct Record {
    a: u8,
    b: u8,
    c: u8,
    /// A fourth register, or a shift count.
    d: u8,
    immediate: i32,
}

/// The records of the sixteen forms.
type Round = [Record; 16];

fn rounds(distinct_records: usize) -> Vec<Round> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut record = |position: usize| {
        let [a, b, c, d] = [(); 4].map(|()| random.u8(0..32));
        let immediate = match position {
            6 => random.i32(0..1 << 19),
            // dynasm refuses the outer half of the reach of a branch.
            11 => 2 * random.i32(-1024..1024),
            _ => random.i32(-2048..2048),
        };
        Record { a, b, c, d, immediate }
    };
    let distinct: Vec<Round> = (0..distinct_records / 16).map(|_| std::array::from_fn(&mut record)).collect();
    distinct.into_iter().cycle().take(INSTRUCTIONS / 16).collect()
}

/// From the raw numbers of the records, so that every range check is in the timed loop.
fn ours(rounds: &[Round], code: &mut Vec<u8>) {
    let mut own = std::mem::take(code);
    for_each_form!(rounds, |form| form.encode(&mut own)?, r =>
        0 add::new(Gpr::new(r.a)?, Gpr::new(r.b)?, Gpr::new(r.c)?),
        1 sub::new(Gpr::new(r.a)?, Gpr::new(r.b)?, Gpr::new(r.c)?),
        2 addi::new(Gpr::new(r.a)?, Gpr::new(r.b)?, r.immediate),
        3 ld::new(Gpr::new(r.a)?, Gpr::new(r.b)? + r.immediate),
        4 sd::new(Gpr::new(r.a)?, Gpr::new(r.b)? + r.immediate),
        5 lbu::new(Gpr::new(r.a)?, Gpr::new(r.b)? + r.immediate),
        6 lui::new(Gpr::new(r.a)?, r.immediate),
        7 slli::new(Gpr::new(r.a)?, Gpr::new(r.b)?, i32::from(r.d)),
        8 mul::new(Gpr::new(r.a)?, Gpr::new(r.b)?, Gpr::new(r.c)?),
        9 andi::new(Gpr::new(r.a)?, Gpr::new(r.b)?, r.immediate),
        10 addiw::new(Gpr::new(r.a)?, Gpr::new(r.b)?, r.immediate),
        11 bne::new(Gpr::new(r.a)?, Gpr::new(r.b)?, r.immediate),
        12 xor::new(Gpr::new(r.a)?, Gpr::new(r.b)?, Gpr::new(r.c)?),
        13 fld::new(Fpr::new(r.a)?, Gpr::new(r.b)? + r.immediate),
        14 fadd_d::new(Fpr::new(r.a)?, Fpr::new(r.b)?, Fpr::new(r.c)?, Rounding::Dynamic),
        15 fmadd_d::new(Fpr::new(r.a)?, Fpr::new(r.b)?, Fpr::new(r.c)?, Fpr::new(r.d)?, Rounding::Dynamic)
    );
    *code = own;
}

/// One `dynasm!` for all sixteen, which is its best case. It checks immediates, and cuts register numbers to five bits.
#[allow(clippy::useless_conversion, clippy::unnecessary_cast, reason = "the macro converts every operand")]
fn with_dynasm(rounds: &[Round], code: &mut Vec<u8>) {
    let mut ops = DynasmSink(std::mem::take(code));
    for r in rounds {
        dynasm!(ops
            ; .arch riscv64
            ; .feature G
            ; add X(r[0].a), X(r[0].b), X(r[0].c)
            ; sub X(r[1].a), X(r[1].b), X(r[1].c)
            ; addi X(r[2].a), X(r[2].b), r[2].immediate
            ; ld X(r[3].a), [X(r[3].b), r[3].immediate]
            ; sd X(r[4].a), [X(r[4].b), r[4].immediate]
            ; lbu X(r[5].a), [X(r[5].b), r[5].immediate]
            ; lui X(r[6].a), r[6].immediate << 12
            ; slli X(r[7].a), X(r[7].b), u32::from(r[7].d)
            ; mul X(r[8].a), X(r[8].b), X(r[8].c)
            ; andi X(r[9].a), X(r[9].b), r[9].immediate
            ; addiw X(r[10].a), X(r[10].b), r[10].immediate
            ; bne X(r[11].a), X(r[11].b), r[11].immediate
            ; xor X(r[12].a), X(r[12].b), X(r[12].c)
            ; fld F(r[13].a), [X(r[13].b), r[13].immediate]
            ; fadd.d F(r[14].a), F(r[14].b), F(r[14].c)
            ; fmadd.d F(r[15].a), F(r[15].b), F(r[15].c), F(r[15].d)
        );
    }
    *code = ops.0;
}

/// The baseline: an encoder for these sixteen forms alone, with no checks. It makes room once a round.
fn floor(rounds: &[Round], code: &mut Vec<u8>) {
    let at = |number: u8, shift: u32| u32::from(number) << shift;
    let two = |bits: u32, r: &Record| bits | at(r.a, 7) | at(r.b, 15);
    let three = |bits, r: &Record| two(bits, r) | at(r.c, 20);
    let immediate = |bits, r: &Record| two(bits, r) | (r.immediate as u32) << 20;
    for r in rounds {
        let (offset, distance) = (r[4].immediate as u32, r[11].immediate as u32);
        let distance = distance & 1 << 31 | (distance & 0x7E0) << 20 | (distance & 0x1E) << 7 | distance >> 4 & 0x80;
        append_words! { code, [
            three(0x0000_0033, &r[0]),
            three(0x4000_0033, &r[1]),
            immediate(0x0013, &r[2]),
            immediate(0x3003, &r[3]),
            0x3023 | at(r[4].a, 20) | at(r[4].b, 15) | offset >> 5 << 25 | (offset & 31) << 7,
            immediate(0x4003, &r[5]),
            0x37 | at(r[6].a, 7) | (r[6].immediate as u32) << 12,
            two(0x1013, &r[7]) | at(r[7].d, 20),
            three(0x0200_0033, &r[8]),
            immediate(0x7013, &r[9]),
            immediate(0x001B, &r[10]),
            0x1063 | at(r[11].a, 15) | at(r[11].b, 20) | distance,
            three(0x0000_4033, &r[12]),
            immediate(0x3007, &r[13]),
            three(0x0200_7053, &r[14]),
            three(0x0200_7043, &r[15]) | at(r[15].d, 27),
        ] }
    }
}

pub fn run(report: &mut Report) {
    let encoders: [(_, Encoder<_>); _] = [("opsmith", ours), ("floor", floor), ("dynasm", with_dynasm)];
    race_words(report, "riscv64-random", &rounds(INSTRUCTIONS), encoders);
    race_words(report, "riscv64-repeating", &rounds(64), encoders);
}
