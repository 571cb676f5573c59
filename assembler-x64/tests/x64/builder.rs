//! Calls of the mnemonic builder at the limits of its forms, and those that it refuses.

use opsmith_conformance::Arch;
use opsmith_conformance::calls::{check_messages, check_outcomes};

#[test]
fn wrong_operands_do_not_compile_and_the_message_says_why() {
    check_messages(
        Arch::X64,
        &[
            ("add(RAX, ECX)", "this instruction has no form for the operands `(Gpr64, Gpr32)`"),
            ("vaddps(YMM0, YMM1, XMM2)", "this instruction has no form for the operands `(Ymm, Ymm, Xmm)`"),
            ("mov(mem(RAX), mem(RCX))", "this instruction has no form for the operands `(Mem, Mem)`"),
            ("lock_add(EAX, 1)", "this instruction has no form for the operands `(Gpr32, Imm)`"),
            ("jrcxz(Symbol::new(0).unwrap())", "this instruction has no form for the operands `(Symbol,)`"),
            (
                "inc(mem(RAX))",
                "an operand is `Unsized`, where this instruction takes one of `(Byte, Word, Dword, Qword)`",
            ),
            ("add(EAX, qword(RAX))", "an operand is `Qword`, where this instruction takes one of `(Unsized, Dword)`"),
            ("addps(XMM0.mask(K1), XMM1)", "an operand is `HasMask`, where this instruction takes one of `(Plain,)`"),
            ("vaddps(YMM0, YMM1, YMM2.round(Rounding::Up))", "an operand is `HasRounding`"),
            ("vcvtpd2ps(XMM0, mem(RAX).broadcast())", "an operand is `HasBroadcast`"),
            ("vpaddb(ZMM0, ZMM1, mem(RAX).broadcast())", "an operand is `HasBroadcast`"),
            (
                "vgatherdps(ZMM0, RAX + ZMM1 * 4)",
                "an operand is `Plain`, where this instruction takes one of `(HasMask,)`",
            ),
            ("add(RAX, 1.5_f32)", "`f32` is not an operand"),
            ("add(&RAX, 1)", "`&Gpr64` is not an operand"),
        ],
    );
}

/// The bytes are those of `llvm-mc`.
#[test]
fn values_decide_between_forms_at_their_limits() {
    check_outcomes(
        Arch::X64,
        None,
        &[
            ("add(RCX, 127)", "4883c17f"),
            ("add(RCX, 128_u8)", "4881c180000000"),
            ("add(RAX, -129_isize)", "48057fffffff"),
            ("add(ECX, 0xFFFF_FFFF_u32)", "83c1ff"),
            ("and(RCX, 0xFFFF_FFFF_FFFF_FFF0_u64)", "4883e1f0"),
            (
                "add(RCX, 0x8000_0000_u32)",
                "add: operand 2: immediate 2147483648 is outside the range -2147483648 to 2147483647",
            ),
            ("add(ECX, 1_i64 << 32)", "immediate 4294967296 is outside the range -2147483648 to 4294967295"),
            ("add(ECX, u64::MAX)", "immediate 18446744073709551615 is outside the range -2147483648 to 4294967295"),
            ("add(CL, 256)", "immediate 256 is outside the range -128 to 255"),
            ("mov(RCX, -1)", "48c7c1ffffffff"),
            ("mov(RCX, 0x8000_0000_u32)", "48b90000008000000000"),
            ("mov(RCX, 1_i128 << 64)", "is outside the range -9223372036854775808 to 18446744073709551615"),
            ("shl(RCX, 1)", "48d1e1"),
            ("sal(RCX, CL)", "48d3e1"),
            ("shl(RCX, DL)", "shl: operand 2: expected cl, not dl"),
            ("shl(RCX, CH)", "shl: operand 2: expected cl, not ch"),
            ("imul(ECX, 5)", "6bc905"),
            ("xchg(EAX, EAX)", "87c0"),
            ("xchg(ECX, EAX)", "91"),
            ("test(EAX, mem(RDI))", "8507"),
            ("push(mem(RAX))", "ff30"),
            ("cmovz(EAX, ECX)", "0f44c1"),
            ("jnz(l)", "75fe"),
            ("call(l)", "e8fbffffff"),
            ("jmp(Symbol::new(0).unwrap())", "e900000000"),
            ("lea(RAX, mem(l))", "488d05f9ffffff"),
            ("mov(AH, SIL)", "ah, ch, dh and bh cannot go with a REX prefix, which sil needs"),
            ("mov(EAX, RDI + RCX * 3)", "scale 3 is not 1, 2, 4 or 8"),
            ("vmovaps(YMM0, YMM8)", "c57c29c0"),
            ("vaddps(YmmEx::from(YMM0), YMM1, YMM2)", "c5f458c2"),
            ("vaddps(YMM16, YMM1, YMM2)", "62e1742858c2"),
            ("addps(XMM16, XMM1)", "addps: operand 1: xmm16 cannot be used here; the allowed numbers are 0-15"),
            ("vaddps(Vmm::from(XMM0), Vmm::from(XMM1), mem(RAX))", "c5f05800"),
            ("vaddps(Vmm::from(YMM0), Vmm::from(YMM1), mem(RAX))", "c5f45800"),
            ("vaddps(Vmm::from(ZMM0).mask(K1).zero(), Vmm::from(ZMM1), mem(RAX))", "62f174c95800"),
            ("vbroadcastss(Vmm::from(XMM0), XMM1)", "c4e27918c1"),
            ("vmovaps(Vmm::from(YMM0), Vmm::from(ZMM1))", "operand 2: expected a ymm register, not zmm1"),
            ("vpdpbusd(YMM0, YMM1, YMM2)", "62f2752850c2"),
        ],
    );
}

#[test]
fn the_target_decides_between_encodings_and_refuses_what_it_lacks() {
    check_outcomes(
        Arch::X64,
        Some("x86-64-v3,avxvnni"),
        &[
            ("vpdpbusd(YMM0, YMM1, YMM2)", "c4e27550c2"),
            ("vaddps(YMM16, YMM1, YMM2)", "the target lacks avx512f and avx512vl"),
            ("vaddps(Vmm::from(ZMM0), Vmm::from(ZMM1), mem(RAX))", "the target lacks avx512f"),
            ("add(R16, 1)", "addq_mi_sxbq: the target lacks apxf"),
            ("mov(EAX, mem(R16))", "the target lacks apxf"),
        ],
    );
}
