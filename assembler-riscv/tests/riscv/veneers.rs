//! Branches beyond their reach with no register lent, and symbols beyond a field's reach, under qemu.

#![cfg(unix)]

use opsmith_conformance::Arch;
use opsmith_conformance::veneers::*;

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
