//! Branches beyond their reach with no register lent, and symbols beyond a field's reach, under qemu.

#![cfg(unix)]

use opsmith_core::Code;
use opsmith_fuzz::Arch;
use opsmith_fuzz::qemu::{self, CODE_ADDRESS, Ending, Qemu};

const MIB: usize = 1 << 20;
const STOPS: usize = 24;

/// The data has 32 registers, and then the hash of the stops in the order in which they were visited.
fn check_tour(arch: Arch, code: &Code, order: &[usize], registers: impl Iterator<Item = usize>) {
    let mut data = vec![0; 8 * 33];
    fastrand::Rng::with_seed(1).fill(&mut data[..8 * 32]);
    let outcome = Qemu::new(arch).run(code.bytes(), &data);
    assert_eq!(outcome.ending, Ending::Returned);
    let (before, after) = (data.as_chunks::<8>().0, outcome.data.as_chunks::<8>().0);
    registers.for_each(|number| assert_eq!(before[number], after[number], "register {number}"));
    assert_eq!(u64::from_le_bytes(after[32]), order.iter().fold(0, |hash, &stop| 3 * hash + stop as u64));
}

/// An order of the stops, and for each the next one. The last leads to `STOPS`.
fn tour(seed: u64) -> (Vec<usize>, Vec<usize>) {
    let mut order: Vec<_> = (0..STOPS).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut order);
    let next = |stop| order.iter().skip_while(|&&it| it != stop).nth(1).copied().unwrap_or(STOPS);
    let next = (0..STOPS).map(next).collect();
    (order, next)
}

#[test]
#[ignore = "needs qemu-user"]
fn riscv_branches_reach_through_veneers_and_change_no_register() {
    let registers = || (3..32).filter(|number| ![10, 11, 12].contains(number));
    for (seed, target) in (0..).zip(["rv64g", "rv64gc"].repeat(4)) {
        let (order, next) = tour(seed);
        let each = |verb: &str| registers().map(|n| format!("{verb} x{n}, {}(a0)\n", 8 * n)).collect::<String>();
        let mut text = format!("{} li a1, 0; j .L{}\n", each("ld"), order[0]);
        for (stop, next) in next.iter().enumerate() {
            let branch = ["j", "bnez a0,", "bltu zero, a0,"][stop % 3];
            // A branch that is not taken has to get past an island.
            text += &format!(
                ".L{stop}: slli a2, a1, 1; add a1, a1, a2; beqz a0, .L0; addi a1, a1, {stop}; {branch} .L{next}\n"
            );
            text += &format!(".skip {}\n", 200 << 10);
        }
        text += &format!(".L{STOPS}: {} sd a1, 256(a0); ret", each("sd"));
        let code = opsmith_riscv::Parser::new().target(target.parse().unwrap()).assemble(&text).unwrap();
        check_tour(Arch::Riscv64, &code, &order, registers());
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn aarch64_branches_reach_through_veneers_and_change_no_register() -> Result<(), opsmith_core::Error> {
    use opsmith_aarch64::{registers::*, *};
    let ((order, next), mut a) = (tour(1), Assembler::new());
    let stops: Vec<Label> = (0..=STOPS).map(|_| a.label()).collect();
    (2..30).try_for_each(|number| a.ldr(X::new(number)?, mem(X0 + 8 * i64::from(number))))?;
    a.mov(X1, 0)?;
    a.b(stops[order[0]])?;
    for (stop, &next) in next.iter().enumerate() {
        a.bind(stops[stop])?;
        a.add(X1, X1, X1.lsl(1))?;
        a.cbz(X0, stops[0])?;
        a.add(X1, X1, stop)?;
        if stop % 2 == 0 { a.b(stops[next]) } else { a.cbnz(X0, stops[next]) }?;
        a.skip(12 * MIB, 0)?;
    }
    a.bind(stops[STOPS])?;
    (2..30).try_for_each(|number| a.str(X::new(number)?, mem(X0 + 8 * i64::from(number))))?;
    a.str(X1, mem(X0 + 256))?;
    a.ret()?;
    assert!(next.iter().enumerate().any(|(stop, next)| stop.abs_diff(*next) * 12 > 128));
    check_tour(Arch::Aarch64, &a.finish()?, &order, 2..30);
    Ok(())
}

#[test]
fn a_far_branch_without_a_register_or_room_is_refused() {
    let error = opsmith_riscv::Parser::new().assemble("bnez t1, 1f; .skip 1 << 20; 1:").unwrap_err().to_string();
    assert!(error.starts_with("1:1: a branch has to go") && error.contains("set_scratch"), "{error}");
}

#[test]
fn tail_has_the_register_of_the_psabi() {
    for (target, register) in [("rv64g", 6), ("rv64g_zicfilp", 7)] {
        let parser = opsmith_riscv::Parser::new().target(target.parse().unwrap());
        let word = u32::from_le_bytes(*parser.assemble("tail 1f; 1:").unwrap().bytes().first_chunk().unwrap());
        assert_eq!(word >> 7 & 31, register, "{target}");
    }
}

/// The code stores the address of its one symbol, maps a function there that counts, and calls it in every way.
fn check_far_symbol(arch: Arch, code: Code, expected: &[u64]) {
    let bytes = code.relocated(CODE_ADDRESS, |_| Some(FAR)).unwrap();
    let outcome = Qemu::new(arch).run(&bytes, &vec![0; 8 * expected.len()]);
    assert_eq!(outcome.ending, Ending::Returned);
    assert_eq!(outcome.data, expected.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
}

const FAR: u64 = qemu::DATA_END + (9 << 32);
/// `mmap`, and its protection and flags for fresh memory at a fixed address that allows all.
const MMAP: [u32; 3] = [222, 7, 0x32];

#[test]
#[ignore = "needs qemu-user"]
fn aarch64_code_reaches_any_symbol() {
    let [number, protection, flags] = MMAP;
    let text = format!(
        "mov x9, x0; mov x10, x30; adrp x0, far; add x0, x0, :lo12:far; adr x1, far; stp x0, x1, [x9]
         mov x1, 4096; mov x2, {protection}; mov x3, {flags}; mov x4, -1; mov x5, 0; mov x8, {number}; svc 0
         ldr x1, 3f; str x1, [x0]; mov x0, 0
         bl far; bl 1f; bl 2f; str x0, [x9, 16]; ret x10
         1: b far; 2: cbnz x9, far; udf 0
         .balign 8; 3: add x0, x0, 1; ret"
    );
    check_far_symbol(Arch::Aarch64, opsmith_aarch64::Parser::new().assemble_object(&text).unwrap().0, &[FAR, FAR, 3]);
}

#[test]
#[ignore = "needs qemu-user"]
fn riscv_code_reaches_any_symbol() {
    let [number, protection, flags] = MMAP;
    let text = format!(
        "mv s1, a0; mv s2, ra; lla a0, far; sd a0, 0(s1)
         li a1, 4096; li a2, {protection}; li a3, {flags}; li a4, -1; li a5, 0; li a7, {number}; ecall
         ld a1, 4f; sd a1, 0(a0); fence.i; li a0, 0
         call far; jal far; jal 1f; jal 2f; jal 3f; sd a0, 8(s1); jr s2
         1: j far; 2: tail far; 3: bnez s1, far; unimp
         .balign 8; 4: addi a0, a0, 1; ret; nop; nop"
    );
    check_far_symbol(Arch::Riscv64, opsmith_riscv::Parser::new().assemble_object(&text).unwrap().0, &[FAR, 5]);
}
