//! Each kind of branch and of reference to a label, executed at its limits.

use opsmith_conformance::qemu::{CODE_ADDRESS, Call, Ending};
use opsmith_riscv::{forms::*, registers::*, *};

use opsmith_conformance::riscv::cases::*;

const TAKEN: u64 = 1;
const NOT_TAKEN: u64 = 2;
const MIB: i64 = 1 << 20;

type Branch<'a> = &'a dyn Fn(&mut Assembler, Label) -> Result<(), Error>;

/// Stores `result` over the first input and returns, in 12 bytes.
fn report(a: &mut Assembler, result: u64) -> Result<(), Error> {
    a.set_compression(false);
    a.emit(addi::new(A4, ZERO, result as i32))?;
    a.emit(sd::new(A4, mem(A0)))?;
    a.emit(jalr::new(ZERO, mem(S1)))
}

/// A function with two inputs in a2 and a3, whose branch would have `distance` to go if it took `bytes` bytes.
/// All around lie zeros, which are illegal. Gives the code, its entry and the branch's real size.
fn program(target: &str, branch: Branch<'_>, distance: i64, bytes: i64) -> Result<(Code, usize, i64), Error> {
    let mut a = Assembler::new().target(features(target));
    let [entry, before, after, taken] = [(); 4].map(|()| a.label());
    a.set_scratch(T1)?;
    if distance < 0 {
        a.bind(taken)?;
        report(&mut a, TAKEN)?;
        a.skip((-distance - 24) as usize, 0)?;
    }
    a.set_compression(false);
    a.bind(entry)?;
    a.emit(addi::new(S1, RA, 0))?;
    a.emit(ld::new(A2, mem(A0)))?;
    a.emit(ld::new(A3, mem(A0 + 8)))?;
    a.set_compression(true);
    a.bind(before)?;
    branch(&mut a, taken)?;
    a.bind(after)?;
    report(&mut a, NOT_TAKEN)?;
    if distance > 0 {
        a.skip((distance - bytes - 12) as usize, 0)?;
        a.bind(taken)?;
        report(&mut a, TAKEN)?;
    }
    let code = a.finish()?;
    let (entry, size) = (code.offset(entry)?, code.offset(after)? - code.offset(before)?);
    Ok((code, entry, size as i64))
}

const INPUTS: [[i64; 2]; 5] = [[0, 0], [5, 5], [-1, 1], [1, -1], [0, 7]];

fn assert_goes(code: &Code, entry: usize, is_taken: impl Fn(i64, i64) -> bool, case: &str) {
    let calls = INPUTS.map(|inputs| Call { entry, data: words(&inputs.map(|input| input as u64)) });
    for ([left, right], outcome) in INPUTS.into_iter().zip(qemu().run_each(code.bytes(), &calls)) {
        let expected = if is_taken(left, right) { TAKEN } else { NOT_TAKEN };
        assert_eq!(
            (outcome.ending, word_at(&outcome.data, 0)),
            (Ending::Returned, expected),
            "{case}: {left}, {right}"
        );
    }
}

/// Each encoding but the longest is given as its size, the offset of its jump within it, and that jump's range.
fn assert_grows(
    target: &str,
    branch: Branch<'_>,
    steps: &[(i64, i64, i64)],
    last: i64,
    is_taken: impl Fn(i64, i64) -> bool,
) {
    for (index, &(bytes, from, reach)) in steps.iter().enumerate() {
        let next = steps.get(index + 1).map_or(last, |step| step.0);
        for (distance, size) in [(reach - 2, bytes), (reach, next), (-reach, bytes), (-reach - 2, next)] {
            let case = format!("{} bytes away on {target}", from + distance);
            let (code, entry, real_size) = program(target, branch, from + distance, bytes).unwrap();
            assert_eq!(real_size, size, "{case}");
            assert_goes(&code, entry, &is_taken, &case);
        }
    }
}

fn holds(condition: Condition, left: i64, right: i64) -> bool {
    match condition {
        Condition::Equal => left == right,
        Condition::NotEqual => left != right,
        Condition::Less => left < right,
        Condition::GreaterOrEqual => left >= right,
        Condition::Greater => left > right,
        Condition::LessOrEqual => left <= right,
        Condition::Below => (left as u64) < right as u64,
        Condition::AboveOrEqual => left as u64 >= right as u64,
        Condition::Above => left as u64 > right as u64,
        Condition::BelowOrEqual => left as u64 <= right as u64,
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn a_branch_grows_one_step_past_each_limit() {
    for condition in Condition::ALL {
        let is_taken = |left, right| !holds(!condition, left, right) && holds(condition, left, right);
        assert_grows("rv64gc", &|a, to| a.jump_if(condition, A2, A3, to), &[(4, 0, 4096), (8, 4, MIB)], 12, is_taken);
    }
    for condition in [Condition::Equal, Condition::NotEqual] {
        let (steps, is_taken) = ([(2, 0, 256), (4, 0, 4096), (6, 2, MIB)], |left, _| holds(condition, left, 0));
        assert_grows("rv64gc", &|a, to| a.jump_if(condition, A2, ZERO, to), &steps, 10, is_taken);
        assert_grows("rv64gc", &|a, to| a.jump_if(condition, ZERO, A2, to), &steps, 10, is_taken);
        assert_grows("rv64g", &|a, to| a.jump_if(condition, A2, ZERO, to), &[(4, 0, 4096), (8, 4, MIB)], 12, is_taken);
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn a_jump_or_call_grows_one_step_past_each_limit() {
    assert_grows("rv64gc", &|a, to| a.jump(to), &[(2, 0, 2048), (4, 0, MIB)], 8, |_, _| true);
    assert_grows("rv64g", &|a, to| a.tail(to), &[(4, 0, MIB)], 8, |_, _| true);
    assert_grows("rv64gc", &|a, to| a.call(to), &[(4, 0, MIB)], 8, |_, _| true);
}

#[test]
#[ignore = "needs qemu-user"]
fn a_named_branch_reaches_its_limits_and_is_refused_past_them() {
    for form in FormId::all().filter(|form| form.parameters().any(|it| it.kind() == ParameterKind::Relative)) {
        let (reach, condition) = match form.mnemonic() {
            "jal" => (MIB, None),
            "c.j" => (2048, None),
            "c.beqz" => (256, Some(Condition::Equal)),
            "c.bnez" => (256, Some(Condition::NotEqual)),
            name => {
                let index = ["beq", "bne", "blt", "bge", "bltu", "bgeu"].iter().position(|it| *it == name);
                (4096, Some(Condition::ALL[index.unwrap()]))
            }
        };
        let branch = |a: &mut Assembler, to: Label| {
            let registers = [12, 13].map(|number| Argument::Register(Physical(number)));
            let arguments = [&registers[..form.parameters().count() - 1], &[Argument::Target(to.into(), 0)]].concat();
            a.emit(Inst::new(form, &arguments)?)
        };
        let bytes = form.bytes() as i64;
        for distance in [reach - 2, -reach] {
            let (code, entry, size) = program("rv64gc", &branch, distance, bytes).unwrap();
            assert_eq!(size, bytes);
            let is_taken = |left, right| condition.is_none_or(|it| holds(it, left, if bytes == 2 { 0 } else { right }));
            assert_goes(&code, entry, is_taken, form.name());
        }
        for distance in [reach, -reach - 2] {
            let error = program("rv64gc", &branch, distance, bytes).unwrap_err();
            assert!(error.to_string().ends_with(&format!(
                "{distance} is outside the range {} to {}",
                -reach,
                reach - 2
            )));
        }
        assert!(program("rv64gc", &branch, 101, bytes).unwrap_err().to_string().contains("multiple of 2"));
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn la_reaches_two_gibibytes_each_way() {
    let mut a = Assembler::new();
    a.la(A2, Symbol::new(0).unwrap()).unwrap();
    a.emit(sd::new(A2, mem(A0))).unwrap();
    a.emit(jalr::new(ZERO, mem(RA))).unwrap();
    let code = a.finish().unwrap();
    let load = |distance: i64| {
        let mut memory = [0; 16];
        code.load(&mut memory, CODE_ADDRESS, |_| Some(CODE_ADDRESS.wrapping_add_signed(distance))).map(|()| memory)
    };
    let (min, max) = (-(1 << 31) - 0x800, (1 << 31) - 0x801);
    for distance in [min, max, 0x7FF, 0x800, -0x800, -0x801, 0x1234_5FFF] {
        let address = word_at(&qemu().run(&load(distance).unwrap(), &[0; 8]).data, 0);
        assert_eq!(address, CODE_ADDRESS.wrapping_add_signed(distance));
    }
    assert!(load(min - 1).is_err() && load(max + 1).is_err());
}

#[test]
#[ignore = "needs qemu-user"]
fn text_reaches_far_code_and_data() {
    let source = "
        mv s1, ra
        call far
        sd a2, 0(a0)
        ld a2, number + 8
        sd a2, 8(a0)
        fld fa0, number, t2
        fsd fa0, 16(a0)
        lla a2, number
        lw a2, 8(a2)
        sd a2, 24(a0)
        li t1, 9
        jal t0, linked
        sd t1, 32(a0)
        jump last, t3
        .skip 0x200802
        far: li a2, 41
        tail 1f
        linked: jr t0
        1: addi a2, a2, 1
        ret
        last: jump done, t3
        done: jr s1
        .p2align 3
        number: .quad 1234, 5678";
    let outcome = qemu().run(&parse(features("rv64gc"), source).unwrap(), &[0; 40]);
    assert_eq!((outcome.ending, outcome.data), (Ending::Returned, words(&[42, 5678, 1234, 5678, 9])));
}

#[test]
#[ignore = "needs qemu-user"]
fn a_constant_is_reached_behind_branches_that_grow() {
    let mut a = Assembler::new().target(features("rv64gc"));
    let (constant, end) = (a.constant(&words(&[77]), 8).unwrap(), a.label());
    a.set_scratch(T4).unwrap();
    a.la(T1, constant).unwrap();
    a.jump_if(Condition::Equal, T1, T1, end).unwrap();
    a.skip(2 * MIB as usize, 0).unwrap();
    a.bind(end).unwrap();
    a.emit(ld::new(A2, mem(T1))).unwrap();
    a.emit(sd::new(A2, mem(A0))).unwrap();
    a.emit(jalr::new(ZERO, mem(RA))).unwrap();
    assert_eq!(qemu().run(a.finish().unwrap().bytes(), &[0; 8]).data, words(&[77]));
}
