//! Sixteen x86-64 forms in a fixed order, with operands that are read from an array at run time.

mod cranelift;
mod dynasm;
mod floor;
mod iced;
mod labelled;
mod ours;

use std::hint::black_box;

use iced_x86::{Decoder, Formatter, GasFormatter};

use crate::race::{INSTRUCTIONS, Report};
use crate::workload;

/// The operands of one instruction. Each form takes those that it needs.
#[derive(Clone, Copy)]
struct Record {
    a: u8,
    b: u8,
    /// Never rsp, so that it can be an index.
    c: u8,
    /// The logarithm of the scale.
    shift: u8,
    displacement: i32,
    immediate: i32,
}

/// The records of the sixteen forms.
type Round = [Record; 16];

/// Where a peer lacks a form, it gets a cheaper one in its place.
#[derive(Clone, Copy)]
struct Abilities {
    add_bits: u32,
    fma_bits: u32,
    has_run_time_scale: bool,
}

const COMPLETE: Abilities = Abilities { add_bits: 256, fma_bits: 512, has_run_time_scale: true };

fn rounds(distinct_records: usize) -> Vec<Round> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut record = || Record {
        a: random.u8(0..16),
        b: random.u8(0..16),
        c: (5 + random.u8(0..15)) % 16,
        shift: random.u8(0..4),
        displacement: match random.u8(0..10) {
            0..2 => 0,
            2..7 => random.i8(..).into(),
            _ => random.i32(..),
        },
        immediate: random.i32(..),
    };
    let distinct: Vec<Round> = (0..distinct_records / 16).map(|_| std::array::from_fn(|_| record())).collect();
    distinct.into_iter().cycle().take(INSTRUCTIONS / 16).collect()
}

/// Checks that `code` decodes to the workload.
fn verify(name: &str, code: &[u8], rounds: &[Round], abilities: Abilities) {
    let mut formatter = GasFormatter::new();
    let mut text = |instruction: iced_x86::Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        text
    };
    let mut expected = Vec::new();
    rounds.iter().for_each(|round| iced::build(round, abilities, |instruction| expected.push(text(*instruction))));
    let decoded: Vec<_> = Decoder::new(64, code, 0).into_iter().map(text).collect();
    assert_eq!(decoded.len(), expected.len(), "{name} has another number of instructions");
    decoded.iter().zip(&expected).for_each(|(decoded, expected)| assert_eq!(decoded, expected, "{name} differs"));
}

type Encoder = workload::Encoder<Round>;

fn race_encoders<const N: usize>(
    report: &mut Report,
    workload: &str,
    rounds: &[Round],
    encoders: [(&'static str, Encoder, Abilities); N],
) {
    let named = encoders.map(|(name, encode, _)| (name, encode));
    workload::race_encoders(report, workload, rounds, named, |position, code| {
        verify(encoders[position].0, code, rounds, encoders[position].2);
    });
}

pub fn run_builder(report: &mut Report) {
    labelled::run(report, &rounds(INSTRUCTIONS));
}

pub fn run(report: &mut Report) {
    let (random, repeating) = (rounds(INSTRUCTIONS), rounds(64));
    let encoders: [(_, Encoder, _); _] = [
        ("opsmith", ours::typed, COMPLETE),
        ("floor", floor::encode, COMPLETE),
        ("cranelift", cranelift::typed, cranelift::ABILITIES),
        ("dynasm", dynasm::encode, dynasm::ABILITIES),
        ("iced", iced::encode, COMPLETE),
    ];
    race_encoders(report, "x64-random", &random, encoders);
    race_encoders(report, "x64-repeating", &repeating, encoders);
    let through_inst: [(_, Encoder, _); _] =
        [("opsmith", ours::through_inst, COMPLETE), ("cranelift", cranelift::through_inst, cranelift::ABILITIES)];
    race_encoders(report, "x64-inst", &random, through_inst);

    let (mut our_text, mut their_text) = (String::new(), String::new());
    let mut print_ours = || ours::print(black_box(&random), black_box(&mut our_text));
    let mut print_theirs = || cranelift::print(black_box(&random), black_box(&mut their_text));
    report.race("x64-display", INSTRUCTIONS, &mut [("opsmith", &mut print_ours), ("cranelift", &mut print_theirs)]);
    assert_eq!((our_text.lines().count(), their_text.lines().count()), (INSTRUCTIONS, INSTRUCTIONS));
}
