//! Branches, literals, constants and SVE, run under qemu.

use opsmith_aarch64::registers::*;
use opsmith_aarch64::{forms::*, *};
use opsmith_conformance::qemu::{Call, Ending, Qemu};
use opsmith_conformance::{Arch, llvm};

use opsmith_conformance::aarch64::cases;
use opsmith_conformance::aarch64::cases::parse;

const MIB: i64 = 1 << 20;
const PATTERN: u64 = 0x0123_4567_89AB_CDEF;

fn words(data: &[u8]) -> Vec<u64> {
    data.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect()
}

fn run(qemu: &Qemu, code: &[u8], data: &[u8]) -> Vec<u64> {
    let outcome = qemu.run(code, data);
    assert_eq!(outcome.ending, Ending::Returned);
    words(&outcome.data)
}

/// A branch that is taken if x2 is 0, with the flags of `cmp x2, 0` and with x3 = 1 - x2.
type Branch = fn(Label) -> Inst;

/// Each with its reach in bytes, and its length one step beyond.
const BRANCHES: [(Branch, i64, usize); 9] = [
    (|to| b_cond_label::new(Condition::Equal, to).into(), MIB, 8),
    (|to| bc_cond_label::new(Condition::Equal, to).into(), MIB, 8),
    (|to| cbz_x_label::new(X2, to).into(), MIB, 8),
    (|to| cbnz_w_label::new(W3, to).into(), MIB, 8),
    (|to| tbz_x_imm_label::new(X2, 0, to).into(), 32 << 10, 8),
    (|to| tbnz_w_imm_label::new(W3, 0, to).into(), 32 << 10, 8),
    (|to| b_label::new(to).into(), 128 * MIB, 12),
    (|to| bl_label::new(to).into(), 128 * MIB, 12),
    (|to| cbeq_x_imm_label::new(X2, 0, to).into(), 1 << 10, 12),
];

/// A function of more than 1 MiB that loads literals and has `branch` in it. The target is `distance` away if the
/// branch stays at four bytes. The function stores which way the branch went, and the literals. The padding is `udf`.
fn far_function(branch: Branch, distance: i64) -> Result<(Code, usize), Error> {
    let mut a = Assembler::new();
    let [from, after, to, end] = [(); 4].map(|()| a.label());
    a.set_scratch(X16);
    a.load_literal(X5, PATTERN)?;
    a.emit(mov_x_x::new(X9, LR))?;
    a.emit(ldr_x_at_x::new(X2, X0))?;
    a.emit(eor_x_x_imm::new(X3, X2, 1))?;
    a.emit(cmp_x_imm::new(X2, 0))?;
    a.emit(b_label::new(4))?;
    let way = |a: &mut Assembler, label, value| {
        a.bind(label)?;
        a.emit(mov_x_wide::new(X4, value))?;
        a.emit(stp_x_x_at_x::new(X4, X5, X0))?;
        a.emit(ret_x::new(X9))
    };
    if distance < 0 {
        a.jump(from)?;
        way(&mut a, to, 7)?;
        a.skip((-distance - 12) as usize, 0)?;
    }
    a.bind(from)?;
    a.branch(branch(to))?;
    way(&mut a, after, 8)?;
    if distance > 0 {
        a.skip((distance - 16) as usize, 0)?;
        way(&mut a, to, 7)?;
    }
    a.skip(MIB as usize, 0)?;
    a.bind(end)?;
    let code = a.finish()?;
    let len = code.offset(after)? - code.offset(from)?;
    Ok((code, len))
}

#[test]
#[ignore = "needs qemu-user"]
fn each_branch_arrives_at_its_limit_and_one_step_beyond() {
    let qemu = Qemu::new(Arch::Aarch64);
    let has_cmpbr = qemu.run(&parse("cbeq x0, 0, 4; ret").unwrap(), &[]).ending == Ending::Returned;
    for (branch, reach, longer) in BRANCHES {
        let mut cases = vec![(reach - 4, 4), (reach, longer), (-reach, 4), (-reach - 4, longer)];
        let name = branch(Label::new(0).unwrap()).form().name();
        if matches!(name, "b_cond_label" | "cbeq_x_imm_label") {
            let before = longer as i64 - 4;
            cases.extend([
                (128 * MIB - 4, longer),
                (128 * MIB, longer + 8),
                (before - 128 * MIB, longer),
                (before - 128 * MIB - 4, longer + 8),
            ]);
        }
        for (distance, expected_len) in cases {
            let (code, len) = far_function(branch, distance).unwrap();
            assert_eq!(len, expected_len, "{name} over {distance}");
            let mut bytes = code.bytes().to_vec();
            if name.starts_with("cbeq") && !has_cmpbr {
                // No qemu knows it yet, so `cbz`, which tests the same, stands in at the distance that LLVM reads.
                let at = 4 * bytes.as_chunks::<4>().0.iter().position(|word| word[3] == 0xF5).unwrap();
                let text = llvm::read(Arch::Aarch64, &bytes[at..at + 4]).unwrap().text;
                bytes[at..at + 4].copy_from_slice(&parse(&text.replace("cbeq x2, #0,", "cbz x2,")).unwrap());
            }
            let calls = [0_u128, 1].map(|input| Call { entry: 0, data: input.to_le_bytes().into() });
            let ways: Vec<_> = qemu.run_each(&bytes, &calls).iter().map(|outcome| words(&outcome.data)).collect();
            assert_eq!(
                ways,
                [[7, PATTERN], [if reach == 128 * MIB { 7 } else { 8 }, PATTERN]],
                "{name} over {distance}"
            );
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_named_form_takes_a_label_up_to_its_limit_and_no_farther() {
    for form in FormId::all().filter(|form| form.syntax().contains("<label>") || form.syntax().contains("back>")) {
        let (inst, position) = (cases::instance(form), form.parameters().count() - 1);
        let (range, step) = cases::steps(form.parameters().last().unwrap()).unwrap();
        let (min, max) = range.into_inner();
        for (distance, fits) in
            [(min, true), (max, true), (min - step, false), (max + step, false), (min + 1, step == 1)]
        {
            let mut a = Assembler::new();
            let label = a.label();
            a.bind(label).unwrap();
            a.emit(cases::with(&inst, position, Argument::Target(label.into(), distance as i32)).unwrap()).unwrap();
            let text = a.finish().ok().map(|code| llvm::read(Arch::Aarch64, code.bytes()).unwrap().text);
            assert_eq!(
                text.map(|text| text.ends_with(&format!(" #{distance}"))),
                fits.then_some(true),
                "{form:?} over {distance}"
            );
        }
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn literals_stay_in_reach_throughout_a_long_function() -> Result<(), Error> {
    let (mut a, mut random, mut expected) = (Assembler::with_listing(), fastrand::Rng::with_seed(1), Vec::new());
    for index in 0..3000 {
        let value = if index % 3 == 0 { PATTERN.into() } else { random.u128(..) };
        let (register, bits): (AnyRegister, _) = match index % 4 {
            0 => (Q1.into(), value),
            1 => (D1.into(), (value as u64).into()),
            2 => (S1.into(), (value as u32).into()),
            _ => (X1.into(), (value as u64).into()),
        };
        let (after, next) = (a.label(), a.label());
        a.jump_if(Condition::Always, after)?;
        a.bind(after)?;
        a.load_literal(register, bits)?;
        if register.kind == RegisterKind::X {
            a.emit(fmov_d_x::new(D1, X1))?;
        }
        a.emit(str_q_at_x_post_imm::new(Q1, X0, 16))?;
        expected.extend([bits as u64, (bits >> 64) as u64]);
        a.branch(cbnz_x_label::new(X0, next))?;
        a.skip(if index == 1000 { 3 << 20 } else { 4 * random.usize(..600) }, 0)?;
        a.align(1 << random.u8(2..6))?;
        a.bind(next)?;
    }
    a.emit(ret::new())?;
    assert_eq!(run(&Qemu::new(Arch::Aarch64), a.finish()?.bytes(), &vec![0; 8 * expected.len()]), expected);
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn a_page_and_its_offset_find_a_label() {
    let text = "nop; adrp x1, data; ldr x2, [x1, :lo12:data]; add x1, x1, #:lo12:data+8; ldr x3, [x1]; stp x2, x3, [x0]
                ldr x2, =0x123456789; ldr w3, =-2; stp x2, x3, [x0, 16]; ret; .skip 0x12340; data: .quad 5, 6";
    let code = Parser::new().assemble(text).unwrap();
    assert_eq!(code.alignment(), 4096);
    assert_eq!(run(&Qemu::new(Arch::Aarch64), code.bytes(), &[0; 32]), [5, 6, 0x1_2345_6789, 0xFFFF_FFFE]);
}

/// Every combination of six edge-case halfwords, and logical immediates alone, in pairs and with a halfword replaced.
fn constants() -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(1);
    let halves = [0, 0xFFFF, 0x1234, 0x00FF, 0xFF00, 0x5555];
    let mut values: Vec<u64> =
        (0..6_usize.pow(4)).map(|mix| (0..4).map(|at| halves[mix / 6_usize.pow(at) % 6] << (16 * at)).sum()).collect();
    let mask = |random: &mut fastrand::Rng| {
        let size = 2 << random.u32(..6);
        let (ones, rotation) = (random.u32(1..size), random.u32(..size));
        (0..64).filter(|bit| (bit + rotation) % size < ones).fold(0_u64, |value, bit| value | 1 << bit)
    };
    for _ in 0..600 {
        let (a, b, any) = (mask(&mut random), mask(&mut random), random.u64(..));
        let halfword = any & 0xFFFF << (16 * random.u32(..4));
        values.extend([a, a | b, a & b, a ^ b, a ^ halfword, a >> 32, any, (any >> 32) * 0x1_0000_0001]);
    }
    values
}

#[test]
#[ignore = "needs qemu-user"]
fn any_constant_is_loaded() -> Result<(), Error> {
    let (mut a, values) = (Assembler::new(), constants());
    for &value in &values {
        a.load_constant(X1, value)?;
        a.emit(str_x_at_x_post_imm::new(X1, X0, 8))?;
    }
    a.emit(ret::new())?;
    assert_eq!(run(&Qemu::new(Arch::Aarch64), a.finish()?.bytes(), &vec![0; 8 * values.len()]), values);
    Ok(())
}

#[test]
#[ignore = "needs LLVM 22"]
fn no_constant_takes_more_instructions_than_llvm_compiles_it_to() {
    let (values, folder) = (constants(), tempfile::tempdir().unwrap());
    let functions = values
        .iter()
        .enumerate()
        .map(|(index, &value)| format!("define i64 @f{index}() {{ ret i64 {} }}\n", value as i64));
    let path = folder.path().join("constants.ll");
    std::fs::write(&path, functions.collect::<String>()).unwrap();
    let output =
        std::process::Command::new("llc-22").args(["-mtriple=aarch64", "-O2", "-o", "-"]).arg(path).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let is_instruction = |line: &&str| line.starts_with('\t') && line[1..].starts_with(char::is_alphabetic);
    let counts: Vec<_> =
        text.split("\tret\n").map(|function| function.lines().filter(is_instruction).count()).collect();
    assert_eq!(counts.len(), values.len() + 1);
    let is_longer = |&(&value, theirs): &(&u64, usize)| {
        let mut a = Assembler::new();
        a.load_constant(X0, value).unwrap();
        a.finish().unwrap().bytes().len() > 4 * theirs
    };
    let longer: Vec<_> = values.iter().zip(counts).filter(is_longer).collect();
    assert!(longer.is_empty(), "{longer:x?}");
}

#[test]
#[ignore = "needs qemu-user"]
fn any_offset_is_reached() -> Result<(), Error> {
    let edges = [0, 256, 4096, 32768, 65536, 0x123_450, 1 << 24, 1 << 32, i64::MAX - 16];
    let offsets =
        edges.into_iter().flat_map(|edge| [-16, -8, -1, 0, 1, 8].map(|near| [edge + near, -edge + near])).flatten();
    let (mut a, mut expected) = (Assembler::new(), Vec::new());
    a.load_constant(X1, PATTERN)?;
    a.emit(dup_v2d_x::new(V1, X1))?;
    for offset in offsets {
        a.add_constant(X2, X0, offset.wrapping_neg(), X2)?;
        a.access(str_q_at_x::new(Q1, X2), offset, X16)?;
        a.access(ldrsh_x_at_x::new(X3, X2), offset, X3)?;
        a.access(str_x_at_x::new(X3, X2), offset + 8, X16)?;
        a.emit(add_x_x_imm::new(X0, X0, 16))?;
        expected.extend([PATTERN, PATTERN as i16 as u64]);
    }
    assert!(
        a.access(str_x_at_x::new(X3, X2), 1 << 30, X3).is_err() && a.access(ldr_x_at_x::new(X3, X2), 0, X2).is_err()
    );
    assert!(a.access(ldr_x_at_x_imm::new(X3, X2, 8), 0, X16).is_err());
    a.emit(ret::new())?;
    assert_eq!(run(&Qemu::new(Arch::Aarch64), a.finish()?.bytes(), &vec![0; 8 * expected.len()]), expected);
    Ok(())
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_load_and_store_keeps_its_operation_at_any_offset() {
    let stem = |text: &str| text.split(", [").next().unwrap().replace("ur", "r");
    let is_single = |form: &FormId| {
        let plain =
            ["ldr", "ldrb", "ldrh", "ldrsb", "ldrsh", "ldrsw", "str", "strb", "strh"].contains(&form.mnemonic());
        plain && form.name().ends_with("_at_x") && !form.name().contains("_z") && !form.name().contains("_p")
    };
    assert_eq!(FormId::all().filter(is_single).count(), 23);
    for inst in FormId::all().filter(is_single).map(cases::instance) {
        for (offset, address) in [(32, ", #32]"), (-1, ", #-1]"), (0x5020, "[x30, #32]"), (1 << 40, ", x30]")] {
            let inst = inst.map_registers(|_, usage| Physical(usage.id)).unwrap();
            let mut a = Assembler::new();
            a.access(inst, offset, LR).unwrap();
            let text = llvm::read(Arch::Aarch64, a.finish().unwrap().bytes().last_chunk::<4>().unwrap()).unwrap().text;
            let is_reached = text.ends_with(address) || (offset == 0x5020 && text.ends_with("[x1, #20512]"));
            assert!(stem(&text) == stem(&inst.to_string()) && is_reached, "{inst} at {offset}: {text}");
        }
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn an_sve_loop_runs_at_any_vector_length() -> Result<(), Error> {
    let mut a = Assembler::new();
    let top = a.label();
    a.emit(lsr_x_x_imm::new(X1, X1, 3))?;
    a.emit(mov_x_wide::new(X2, 1))?;
    a.emit(whilelo_pd_x_x::new(P0, X2, X1))?;
    a.bind(top)?;
    a.emit(ld1d_zd_pz_at_x_x_lsl3::new(Z0, P0, X0, X2))?;
    a.emit(movprfx_z_z::new(Z1, Z0))?;
    a.emit(mla_zd_pm_zd_zd::new(Z1, P0, Z0, Z0))?;
    a.emit(st1d_zd_p_at_x_x_lsl3::new(Z1, P0, X0, X2))?;
    a.emit(incd_x::new(X2))?;
    a.emit(whilelo_pd_x_x::new(P0, X2, X1))?;
    a.jump_if(Condition::Minus, top)?;
    a.emit(rdvl_x_imm::new(X2, 8))?;
    a.emit(str_x_at_x::new(X2, X0))?;
    a.emit(ret::new())?;
    let (code, input) = (a.finish()?, (0..101_u64).flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    for bits in [128, 256, 2048] {
        let qemu = Qemu::new(Arch::Aarch64).cpu(format!("max,sve-default-vector-length={}", bits / 8));
        let expected: Vec<_> = [bits].into_iter().chain((1..101).map(|n| n + n * n)).collect();
        assert_eq!(run(&qemu, code.bytes(), &input), expected);
    }
    Ok(())
}
