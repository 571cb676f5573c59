//! The same instructions by their mnemonics, with a label before every eight and a conditional jump after them.

#![allow(clippy::useless_conversion, reason = "dynasm's macro converts every operand")]

use std::hint::black_box;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmLabelApi, VecAssembler, dynasm};
use iced_x86::{Decoder, Mnemonic};
use opsmith_x64::{registers::*, *};

use super::{Abilities, COMPLETE, Round};
use crate::race::{INSTRUCTIONS, Report};

const BLOCK: usize = 8;
const BLOCKS: usize = INSTRUCTIONS / BLOCK;

/// For each block, a block at most `back` before it and at most `ahead` after it.
fn targets(back: usize, ahead: usize) -> Vec<[usize; 2]> {
    let mut random = fastrand::Rng::with_seed(2);
    let mut near = |block: usize| random.usize(block.saturating_sub(back)..=(block + ahead).min(BLOCKS - 1));
    (0..BLOCKS / 2).map(|round| [near(2 * round), near(2 * round + 1)]).collect()
}

fn ours(a: &mut Assembler, labels: &mut Vec<Label>, rounds: &[Round], targets: &[[usize; 2]]) -> Result<Code, Error> {
    labels.clear();
    labels.extend((0..BLOCKS).map(|_| a.label()));
    for ((r, to), own) in rounds.iter().zip(targets).zip(labels.as_chunks::<2>().0) {
        let (q, d, x, y, z) = (Gpr64::new, Gpr32::new, Xmm::new, Ymm::new, Zmm::new);
        a.bind(own[0])?;
        a.mov(q(r[0].a)?, q(r[0].b)?)?;
        a.mov(q(r[1].a)?, q(r[1].b)? + r[1].displacement)?;
        a.mov(q(r[2].b)? + q(r[2].c)? * (1 << r[2].shift) + r[2].displacement, q(r[2].a)?)?;
        a.add(q(r[3].a)?, q(r[3].b)?)?;
        a.add(q(r[4].a)?, r[4].immediate)?;
        a.lea(q(r[5].a)?, q(r[5].b)? + q(r[5].c)? * (1 << r[5].shift) + r[5].displacement)?;
        a.cmp(q(r[6].a)?, q(r[6].b)?)?;
        a.imul(q(r[7].a)?, q(r[7].b)?)?;
        a.jne(labels[to[0]])?;
        a.bind(own[1])?;
        a.shl(q(r[8].a)?, r[8].immediate & 63)?;
        a.movzx(d(r[9].a)?, byte(q(r[9].b)? + r[9].displacement))?;
        a.mov(d(r[10].a)?, r[10].immediate)?;
        a.xor(d(r[11].a)?, d(r[11].b)?)?;
        a.movsd(x(r[12].a)?, q(r[12].b)? + r[12].displacement)?;
        a.addsd(x(r[13].a)?, x(r[13].b)?)?;
        a.vaddps(y(r[14].a)?, y(r[14].b)?, y(r[14].c)?)?;
        a.vfmadd231ps(z(r[15].a)?, z(r[15].b)?, z(r[15].c)?)?;
        a.jne(labels[to[1]])?;
    }
    a.finish_and_clear()
}

/// `drain` resolves the labels, and keeps the memory for the next run.
fn theirs<'a>(
    ops: &'a mut VecAssembler<X64Relocation>,
    labels: &mut Vec<DynamicLabel>,
    rounds: &[Round],
    targets: &[[usize; 2]],
) -> impl Iterator<Item = u8> + use<'a> {
    labels.clear();
    labels.extend((0..BLOCKS).map(|_| ops.new_dynamic_label()));
    for ((r, to), own) in rounds.iter().zip(targets).zip(labels.as_chunks::<2>().0) {
        dynasm!(ops; .arch x64; =>own[0]);
        super::dynasm::first_half(ops, r);
        dynasm!(ops; .arch x64; jne =>labels[to[0]]; =>own[1]);
        super::dynasm::second_half(ops, r);
        dynasm!(ops; .arch x64; jne =>labels[to[1]]);
    }
    ops.drain().expect("the labels are defined")
}

/// Checks that each jump leads to its block, and that the rest decodes to the workload.
fn verify(name: &str, code: &[u8], rounds: &[Round], targets: &[[usize; 2]], abilities: Abilities) {
    let decoded: Vec<_> = Decoder::new(64, code, 0).into_iter().collect();
    let (blocks, mut rest) = (decoded.as_chunks::<{ BLOCK + 1 }>().0, Vec::new());
    for ([first, .., jump], &target) in blocks.iter().zip(targets.as_flattened()) {
        assert_eq!((jump.mnemonic(), jump.near_branch_target()), (Mnemonic::Jne, blocks[target][0].ip()), "{name}");
        rest.extend_from_slice(&code[first.ip() as usize..jump.ip() as usize]);
    }
    super::verify(name, &rest, rounds, abilities);
}

pub fn run(report: &mut Report, rounds: &[Round]) {
    // Every jump fits in a byte.
    race(report, "x64-builder", rounds, targets(1, 2));
    // Some jumps need four bytes, and many lie so near the limit that their size depends on other jumps.
    race(report, "x64-builder-far", rounds, targets(4, 4));
}

fn race(report: &mut Report, workload: &str, rounds: &[Round], targets: Vec<[usize; 2]>) {
    let (mut a, mut our_labels) = (Assembler::new(), Vec::new());
    let mut run_ours = || ours(&mut a, &mut our_labels, black_box(rounds), &targets).expect("the operands are valid");
    verify("opsmith", run_ours().bytes(), rounds, &targets, COMPLETE);

    let (mut ops, mut their_labels) = (VecAssembler::new(0), Vec::new());
    let code: Vec<_> = theirs(&mut ops, &mut their_labels, rounds, &targets).collect();
    verify("dynasm", &code, rounds, &targets, super::dynasm::ABILITIES);

    let mut run_theirs = || drop(black_box(theirs(&mut ops, &mut their_labels, black_box(rounds), &targets)));
    let mut run_ours = || drop(black_box(run_ours()));
    report.race(workload, INSTRUCTIONS, &mut [("opsmith", &mut run_ours), ("dynasm", &mut run_theirs)]);
}
