use opsmith_conformance::mistakes::check_mistakes;

const BY_REFERENCE: &str = "goes by reference, as `&guard`";
const PINNED: &str = "a machine register is `pinned(..)`";

#[test]
fn on_x64() {
    check_mistakes(
        "use glue::x64::prelude::*;",
        "a: &mut Assembler, f: &mut FunctionBuilder<X64>, any: &mut impl FunctionWriter, g: Scoped<Gpr64>, \
         x: Gpr64<Virtual>, v: Ymm<Virtual>",
        &[
            ("a.add(g, 1)?", BY_REFERENCE),
            ("a.mov(RAX, mem(g))?", "consider borrowing here"),
            ("a.mov(RAX, mem(g + 8))?", BY_REFERENCE),
            ("a.mov(RAX, mem(RDI + g))?", BY_REFERENCE),
            ("a.mov(RAX, mem(RDI + g * 4))?", BY_REFERENCE),
            ("f.add(x, RAX)?", PINNED),
            ("f.mov(x, mem(x + RCX * 4))?", PINNED),
            ("f.mov(x, mem(RSP + 8))?", PINNED),
            ("any.inc(RAX)?", PINNED),
            ("a.add(RAX, x)?", "the registers have to be `Physical`"),
            ("f.vaddps(v, v)?", "this method takes 3 arguments but 2 arguments were supplied"),
            ("f.vaddps(v, v, 1.0)?", "`{float}` is not an operand"),
            ("f.vaddps(v, v, x)?", "no form for the operands `(Ymm, Ymm, Gpr64)`"),
            ("f.add(x, Gpr32::from(x))?", "no form for the operands `(Gpr64, Gpr32)`"),
            (
                "f.inc(mem(x))?",
                "an operand is `Unsized`, where this instruction takes one of `(Byte, Word, Dword, Qword)`",
            ),
            ("f.add(x, dword(x))?", "an operand is `Dword`, where this instruction takes one of `(Unsized, Qword)`"),
            ("f.mov(x, mem(x * 4 + x))?", "an address is a base, then an index"),
            ("f.ret()?", "this method takes 1 argument"),
            ("any.ret()?", "this method takes 1 argument"),
            ("f.ret(&[x])?", "x.into()"),
            ("f.value::<Vmm>()", "is no type of general, vector, mask or floating-point register"),
        ],
    );
}

#[test]
fn a_missing_import_is_named() {
    check_mistakes(
        "use glue::{*, x64::X64};",
        "f: &mut FunctionBuilder<X64>",
        &[("f.nop()?", "trait `Mnemonics` which provides `nop`")],
    );
}

#[test]
fn on_aarch64() {
    check_mistakes(
        "use glue::aarch64::prelude::*;",
        "a: &mut Assembler, f: &mut FunctionBuilder<Aarch64>, g: Scoped<X>, x: X<Virtual>, v: V<Virtual>",
        &[
            ("a.ldr(X0, mem(g))?", "consider borrowing here"),
            ("a.ldr(X0, mem(g + 8))?", BY_REFERENCE),
            ("a.ldr(X0, mem(X1 + g))?", BY_REFERENCE),
            ("f.add(x, x, X1)?", PINNED),
            ("f.fadd(v, v, v)?", "no form for the operands `(V, V, V)`"),
            ("f.ldr(x, x)?", "no form for the operands `(X, X)`"),
        ],
    );
}

#[test]
fn on_riscv() {
    check_mistakes(
        "use glue::riscv::prelude::*;",
        "a: &mut Assembler, f: &mut FunctionBuilder<Riscv64>, g: Scoped<Gpr>, x: Gpr<Virtual>",
        &[
            ("a.ld(A0, mem(g + 8))?", BY_REFERENCE),
            ("a.li(g, 1)?", "consider borrowing here"),
            ("f.add(x, x, ZERO)?", PINNED),
            ("f.mul(x, x, 3)?", "no form for the operands `(Gpr, Gpr, Imm)`"),
            ("f.ld(x, mem(x + x))?", "an address is one register"),
        ],
    );
}
