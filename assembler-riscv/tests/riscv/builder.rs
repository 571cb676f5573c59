//! Calls of the mnemonic builder at the limits of its forms, and those that it refuses.

use opsmith_conformance::Arch;
use opsmith_conformance::calls::{check_messages, check_outcomes};

#[test]
fn wrong_operands_do_not_compile_and_the_message_says_why() {
    check_messages(
        Arch::Riscv64,
        &[
            ("add(A0, A1, FA2)", "this instruction has no form for the operands `(Gpr, Gpr, Fpr)`"),
            ("ld(A0, A1)", "this instruction has no form for the operands `(Gpr, Gpr)`"),
            ("vmv_v_v(V1.mask(V0_T), V2)", "an operand is `HasMask`, where this instruction takes one of `(Plain,)`"),
            ("fmin_s(FA0, FA1, FA2.round(Rounding::Up))", "an operand is `HasRounding`"),
            ("slli(A0, A1, LateOffset::new(0).unwrap())", "an operand is `Late`"),
            ("addi(A0, A1, 'a')", "`char` is not an operand"),
        ],
    );
}

/// The bytes are those of `llvm-mc`.
#[test]
fn values_and_targets_that_no_form_suits_are_refused() {
    check_outcomes(
        Arch::Riscv64,
        None,
        &[
            ("bnez(A0, l)", "63100500"),
            ("addi(A0, A1, 2048)", "addi: operand 3: immediate 2048 is outside the range -2048 to 2047"),
            ("addi(A0, A1, 1_u64 << 32)", "immediate 4294967296 is outside the range -2048 to 2047"),
            ("add(A0, A1, -2049)", "immediate -2049 is outside the range -2048 to 2047"),
            ("vadd_vv(V1.mask(None), V2, V3)", "d7802102"),
        ],
    );
    check_outcomes(
        Arch::Riscv64,
        Some("rv64gc"),
        &[
            ("bnez(A0, l)", "01e1"),
            ("j(l)", "01a0"),
            ("sext_b(A0, A0)", "62156195"),
            ("sh1add(A0, A1, A2)", "sh1add: the target lacks zba"),
        ],
    );
}
