//! The x87 floating-point unit.
//!
//! AT&T's suffixes are `s`, `l` and `t` for floats of 4, 8 and 10 bytes, and `s`, `l` and `ll` for integers of 2, 4
//! and 8. Its `fsub`, `fsubr`, `fdiv` and `fdivr` follow the opcode's digit, so with st(i) as the destination each
//! is the manual's other one.

use crate::x64::dsl::*;

/// A push or pop renumbers every register.
const MOVES_STACK: [Operand; 1] = [rw(sti.all())];

/// Any use of a register can raise an exception, as the register may be empty. The control word has the exception masks.
const fn raising(flags: Flags) -> Flags {
    flags.reads(X87_CONTROL).updates(X87_STATUS)
}

const ROUNDED: Flags = raising(x87_defines_only(C1));
const COMPARED: Flags = raising(writes(X87_CODES));
const UNDEFINED: Flags = x87_defines_only(0);

pub fn table() -> Vec<Line> {
    [
        arithmetic("add", 0),
        arithmetic("mul", 1),
        arithmetic("sub", 4),
        arithmetic("subr", 5),
        arithmetic("div", 6),
        arithmetic("divr", 7),
        into_sti("add", "add", 0),
        into_sti("mul", "mul", 1),
        into_sti("sub", "subr", 4),
        into_sti("subr", "sub", 5),
        into_sti("div", "divr", 6),
        into_sti("divr", "div", 7),
        from_memory("com", 2, r(st0), COMPARED),
        from_memory("comp", 3, MOVES_STACK[0], COMPARED),
        comparisons(),
        transfers(),
        functions(),
        control(),
    ]
    .concat()
}

#[track_caller]
fn memory(mnemonic: impl Into<String>, operand: Operand, opcode: u64, digit: u8, stack: Operand) -> Line {
    inst(mnemonic, fmt("M", [operand]), rex(opcode).digit(digit), X87).implicit([stack]).flags(ROUNDED)
}

#[track_caller]
fn register(mnemonic: &str, operand: Operand, opcode: u64, stack: Operand) -> Line {
    inst(mnemonic, fmt("O", [operand]), rex(opcode), X87).implicit([stack]).flags(ROUNDED)
}

#[track_caller]
fn plain<const N: usize>(mnemonic: &str, opcode: u64, stack: [Operand; N]) -> Line {
    inst(mnemonic, fmt("ZO", []), rex(opcode), X87).implicit(stack).flags(ROUNDED)
}

/// An operation on st(0) and each of the four kinds of number in memory.
#[track_caller]
fn from_memory(name: &str, digit: u8, stack: Operand, flags: Flags) -> Vec<Line> {
    vec![
        memory(format!("f{name}s"), r(m32), 0xD8, digit, stack).flags(flags).intel(format!("f{name}")),
        memory(format!("f{name}l"), r(m64), 0xDC, digit, stack).flags(flags).intel(format!("f{name}")),
        memory(format!("fi{name}s"), r(m16), 0xDE, digit, stack).flags(flags).intel(format!("fi{name}")),
        memory(format!("fi{name}l"), r(m32), 0xDA, digit, stack).flags(flags).intel(format!("fi{name}")),
    ]
}

#[track_caller]
fn arithmetic(name: &str, digit: u8) -> Vec<Line> {
    let modrm = 0xC0 | u64::from(digit) << 3;
    let mut lines = from_memory(name, digit, rw(st0), ROUNDED);
    lines.push(inst(format!("f{name}"), fmt("O_ST0", [optional(rw(st0)), r(sti)]), rex(0xD8_00 | modrm), X87).flags(ROUNDED));
    lines
}

/// The forms with st(i) as the destination. They come second, so that the parser takes the others for st(0) on both sides.
#[track_caller]
fn into_sti(name: &str, in_manual: &str, digit: u8) -> Vec<Line> {
    let modrm = 0xC0 | u64::from(digit) << 3;
    vec![
        inst(format!("f{name}"), fmt("O_STI", [rw(sti), r(st0)]), rex(0xDC_00 | modrm), X87).flags(ROUNDED).intel(format!("f{in_manual}")),
        inst(format!("f{name}p"), fmt("O", [rw(sti), optional(r(st0))]), rex(0xDE_00 | modrm), X87)
            .implicit(MOVES_STACK).flags(ROUNDED).notation(Notation::St1IsDefault).intel(format!("f{in_manual}p")),
    ]
}

/// Intel's manual has C1 cleared, but AMD's processors keep it.
#[track_caller]
fn compare_to_flags(mnemonic: &str, opcode: u64) -> Line {
    inst(mnemonic, fmt("O", [optional(r(st0)), r(sti)]), rex(opcode), X87 & CMOV).flags(raising(writes(STATUS).undefines(C1)))
}

fn comparisons() -> Vec<Line> {
    let with_register = [
        register("fcom", r(sti), 0xD8_D0, r(st0)).flags(COMPARED),
        register("fcomp", r(sti), 0xD8_D8, MOVES_STACK[0]).flags(COMPARED),
        register("fucom", r(sti), 0xDD_E0, r(st0)).flags(COMPARED),
        register("fucomp", r(sti), 0xDD_E8, MOVES_STACK[0]).flags(COMPARED),
        compare_to_flags("fcomi", 0xDB_F0),
        compare_to_flags("fcompi", 0xDF_F0).implicit(MOVES_STACK).synonyms(&["fcomip"]),
        compare_to_flags("fucomi", 0xDB_E8),
        compare_to_flags("fucompi", 0xDF_E8).implicit(MOVES_STACK).synonyms(&["fucomip"]),
    ];
    let others = [
        plain("fcompp", 0xDE_D9, MOVES_STACK).flags(COMPARED),
        plain("fucompp", 0xDA_E9, MOVES_STACK).flags(COMPARED),
        plain("ftst", 0xD9_E4, [r(st0)]).flags(COMPARED),
        plain("fxam", 0xD9_E5, [r(st0)]).flags(COMPARED),
    ];
    with_register.map(|line| line.notation(Notation::St1IsDefault)).into_iter().chain(others).collect()
}

#[track_caller]
fn conditional_move(mnemonic: &str, opcode: u64, tested: u32) -> Line {
    inst(mnemonic, fmt("O", [optional(cw(st0)), r(sti)]), rex(opcode), X87 & CMOV).flags(raising(UNDEFINED).reads(tested))
}

fn transfers() -> Vec<Line> {
    let [moves] = MOVES_STACK;
    let truncating = |line: Line| line.requires(SSE3);
    vec![
        register("fld", r(sti), 0xD9_C0, moves),
        memory("flds", r(m32), 0xD9, 0, moves).intel("fld"),
        memory("fldl", r(m64), 0xDD, 0, moves).intel("fld"),
        memory("fldt", r(m80), 0xDB, 5, moves).intel("fld"),
        memory("filds", r(m16), 0xDF, 0, moves).intel("fild"),
        memory("fildl", r(m32), 0xDB, 0, moves).intel("fild"),
        memory("fildll", r(m64), 0xDF, 5, moves).spelling("fildq").intel("fild"),
        memory("fbld", r(m80), 0xDF, 4, moves),
        register("fst", w(sti), 0xDD_D0, r(st0)),
        memory("fsts", w(m32), 0xD9, 2, r(st0)).intel("fst"),
        memory("fstl", w(m64), 0xDD, 2, r(st0)).intel("fst"),
        memory("fists", w(m16), 0xDF, 2, r(st0)).intel("fist"),
        memory("fistl", w(m32), 0xDB, 2, r(st0)).intel("fist"),
        register("fstp", w(sti), 0xDD_D8, moves),
        memory("fstps", w(m32), 0xD9, 3, moves).intel("fstp"),
        memory("fstpl", w(m64), 0xDD, 3, moves).intel("fstp"),
        memory("fstpt", w(m80), 0xDB, 7, moves).intel("fstp"),
        memory("fistps", w(m16), 0xDF, 3, moves).intel("fistp"),
        memory("fistpl", w(m32), 0xDB, 3, moves).intel("fistp"),
        memory("fistpll", w(m64), 0xDF, 7, moves).spelling("fistpq").intel("fistp"),
        truncating(memory("fisttps", w(m16), 0xDF, 1, moves)).intel("fisttp"),
        truncating(memory("fisttpl", w(m32), 0xDB, 1, moves)).intel("fisttp"),
        truncating(memory("fisttpll", w(m64), 0xDD, 1, moves)).spelling("fisttpq").intel("fisttp"),
        memory("fbstp", w(m80), 0xDF, 6, moves),
        register("fxch", rw(sti), 0xD9_C8, rw(st0)).notation(Notation::St1IsDefault),
        conditional_move("fcmovb", 0xDA_C0, CF),
        conditional_move("fcmove", 0xDA_C8, ZF),
        conditional_move("fcmovbe", 0xDA_D0, CF | ZF),
        conditional_move("fcmovu", 0xDA_D8, PF),
        conditional_move("fcmovnb", 0xDB_C0, CF),
        conditional_move("fcmovne", 0xDB_C8, ZF),
        conditional_move("fcmovnbe", 0xDB_D0, CF | ZF),
        conditional_move("fcmovnu", 0xDB_D8, PF),
        plain("fld1", 0xD9_E8, MOVES_STACK),
        plain("fldl2t", 0xD9_E9, MOVES_STACK),
        plain("fldl2e", 0xD9_EA, MOVES_STACK),
        plain("fldpi", 0xD9_EB, MOVES_STACK),
        plain("fldlg2", 0xD9_EC, MOVES_STACK),
        plain("fldln2", 0xD9_ED, MOVES_STACK),
        plain("fldz", 0xD9_EE, MOVES_STACK),
    ]
}

fn functions() -> Vec<Line> {
    let reduced = raising(x87_defines_only(C1 | C2));
    // Without a quotient, as for a NaN, the codes that would hold it keep their values.
    let quotient = Flags { conditional: true, ..COMPARED };
    vec![
        plain("fchs", 0xD9_E0, [rw(st0)]),
        plain("fabs", 0xD9_E1, [rw(st0)]),
        plain("f2xm1", 0xD9_F0, [rw(st0)]),
        plain("fyl2x", 0xD9_F1, MOVES_STACK),
        plain("fptan", 0xD9_F2, MOVES_STACK).flags(reduced),
        plain("fpatan", 0xD9_F3, MOVES_STACK),
        plain("fxtract", 0xD9_F4, MOVES_STACK),
        plain("fprem1", 0xD9_F5, [rw(st0), r(st1)]).flags(quotient),
        plain("fprem", 0xD9_F8, [rw(st0), r(st1)]).flags(quotient),
        plain("fyl2xp1", 0xD9_F9, MOVES_STACK),
        plain("fsqrt", 0xD9_FA, [rw(st0)]),
        plain("fsincos", 0xD9_FB, MOVES_STACK).flags(reduced),
        plain("frndint", 0xD9_FC, [rw(st0)]),
        plain("fscale", 0xD9_FD, [rw(st0), r(st1)]),
        plain("fsin", 0xD9_FE, [rw(st0)]).flags(reduced),
        plain("fcos", 0xD9_FF, [rw(st0)]).flags(reduced),
    ]
}

fn control() -> Vec<Line> {
    let [moves] = MOVES_STACK;
    let stored = UNDEFINED.reads(X87_CODES | X87_STATUS);
    vec![
        plain("fdecstp", 0xD9_F6, MOVES_STACK),
        plain("fincstp", 0xD9_F7, MOVES_STACK),
        inst("ffree", fmt("O", [w(sti)]), rex(0xDD_C0), X87).flags(UNDEFINED),
        register("ffreep", w(sti), 0xDF_C0, moves).flags(UNDEFINED.updates(X87_STATUS)),
        plain("fnop", 0xD9_D0, []).flags(UNDEFINED),
        plain("wait", 0x9B, []).flags(UNDEFINED.reads(X87_CONTROL | X87_STATUS)).synonyms(&["fwait"]),
        plain("fnclex", 0xDB_E2, []).flags(UNDEFINED.updates(X87_STATUS)),
        plain("fninit", 0xDB_E3, [w(sti.all())]).flags(writes(X87_WORDS)),
        inst("fldcw", fmt("M", [r(m16)]), rex(0xD9).digit(5), X87).flags(writes(X87_CONTROL).undefines(X87_CODES).updates(X87_STATUS)),
        inst("fnstcw", fmt("M", [w(m16)]), rex(0xD9).digit(7), X87).flags(UNDEFINED.reads(X87_CONTROL)),
        inst("fnstsw", fmt("M", [w(m16)]), rex(0xDD).digit(7), X87).flags(stored),
        inst("fnstsw", fmt("ZO", [optional(w(ax))]), rex(0xDF_E0), X87).flags(stored),
        memory("fldenv", r(bytes(28)), 0xD9, 4, moves).flags(writes(X87_WORDS).reads(X87_STATUS)),
        // The tag word tells what kind of value each register holds. Afterwards all exceptions are masked.
        memory("fnstenv", w(bytes(28)), 0xD9, 6, r(sti.all())).flags(stored.updates(X87_CONTROL | X87_STATUS)),
        memory("frstor", r(bytes(108)), 0xDD, 4, w(sti.all())).implicit([w(mm.all())]).flags(writes(X87_WORDS)),
        memory("fnsave", w(bytes(108)), 0xDD, 6, moves).implicit([r(mm.all())]).flags(writes(X87_WORDS).reads(X87_WORDS)),
    ]
}
