//! Calls of the mnemonic builder at the limits of its forms, and those that it refuses.

use opsmith_conformance::Arch;
use opsmith_conformance::calls::{check_messages, check_outcomes};

#[test]
fn wrong_operands_do_not_compile_and_the_message_says_why() {
    check_messages(
        Arch::Aarch64,
        &[
            ("add(X0, X1, W2)", "this instruction has no form for the operands `(X, X, W)`"),
            ("fadd(V0.s4(), V1.s4(), V2.d2())", "this instruction has no form for the operands `(V4S, V4S, V2D)`"),
            ("ld1w([Z0.s()], P0.m(), mem(X0))", "no form for the operands `(ZS, Merging<P>, Mem<X>)`"),
            ("ld2([V0.s4(), V1.s4(), V2.s4()], mem(X0))", "no form for the operands `([V4S; 3], Mem<X>)`"),
            ("ldr(X0, mem(X1 + W2))", "no form for the operands `(X, Mem<X, W>)`"),
            ("add(XZR, X6, 5)", "an operand is `MaybeZr`, where this instruction takes one of `(Plain, MaybeSp)`"),
            ("orr(X0, SP, X1)", "an operand is `MaybeSp`, where this instruction takes one of `(Plain, MaybeZr)`"),
            ("ldr(X0, mem(W1))", "`W` is not an address"),
            ("mov(X0, true)", "`bool` is not an operand"),
        ],
    );
}

/// The bytes are those of `llvm-mc`.
#[test]
fn values_that_no_form_holds_are_refused() {
    check_outcomes(
        Arch::Aarch64,
        None,
        &[
            ("b_ne(l)", "01000054"),
            ("b_cond(Condition::Less, l)", "0b000054"),
            ("cbz(W1, l)", "01000034"),
            ("tbnz(X1, 33, (l, 8))", "410008b7"),
            ("adr(X0, l)", "00000010"),
            ("ldr(X0, mem(X1 + lo12((l, 8))))", "200440f9"),
            ("ldr(X0, mem(X1 + 24 - 16))", "200440f9"),
            ("fmov(S0, 1.5_f32)", "00102f1e"),
            ("mov(X0, 0x12345)", "a06884d22000a0f2"),
            ("mov(W0, 1_i64 << 32)", "not 4294967296"),
            ("add(X0, X1, 4097)", "not 4097"),
            ("add(X0, X1, 1_i128 << 64)", "not 18446744073709551616"),
            ("ldr(X0, mem(X1 + 32768))", "immediate 32768 is outside the range 0 to 32760"),
            ("ldp(X0, X0, mem(X1))", "x0 is operand 1 too, which is unpredictable"),
            ("ldr(X0, mem(X1 + X2.lsl(2)))", "ldr: operand 2: expected 3, not 2"),
            ("ld1([V0.s4()], mem(X0).post(8))", "ld1: operand 2: expected 16, not 8"),
            ("ld1([V0.s4(), V2.s4()], mem(X0))", "the registers of this list have to rise in steps of 1"),
            (
                "ld1([V0.s4(), V1.s4(), V3.s4(), V4.s4()], mem(X0))",
                "the registers of this list have to rise in steps of 1",
            ),
            (
                "ld1([V0.s4(), V1.s4(), V2.s4(), V4.s4()], mem(X0))",
                "the registers of this list have to rise in steps of 1",
            ),
            ("add_4(Z0.s(), P0.m(), Z1.s(), Z2.s())", "add_4: operand 3: expected z0, not z1"),
            ("casp(X0, X2, X4, X5, mem(X6))", "casp: operand 2: expected x1, not x2"),
            ("ld1w([Z0.s()], P8.z(), mem(X0))", "expected p0 to p7, not p8"),
            ("fmov(D0, 0.1)", "with n from 16 to 31 and e from -3 to 4"),
            ("fmov(D0, -0.0)", "with n from 16 to 31 and e from -3 to 4"),
        ],
    );
    check_outcomes(Arch::Aarch64, Some("armv8-a"), &[("add(Z0.s(), Z1.s(), Z2.s())", "the target lacks sve or sme")]);
}
