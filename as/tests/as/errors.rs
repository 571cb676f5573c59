//! What a bad text is told.

use opsmith_as::{Assembler, Error, TextError};

fn errors(arch: &str, source: &str) -> TextError {
    match Assembler::for_target(arch).unwrap().assemble("in.s", source) {
        Err(Error::Text { errors, .. }) => errors,
        other => panic!("{source:?} gives {:?}", other.map(drop)),
    }
}

#[test]
fn an_error_names_its_place_and_its_cause() {
    #[rustfmt::skip]
    let cases = [
        ("x86_64", "jmp .Lnowhere", "1:5: label `.Lnowhere` is used but never defined"),
        ("x86_64", ".local f\ncall f", "1:8: label `f` is used but never defined"),
        ("x86_64", "a = b\nb = a\n.long a", "defined in terms of itself"),
        ("x86_64", "a: .data\nb: .bss\nc: .text\n.long b - c", "4:7: no relocation can subtract this label"),
        ("x86_64", "a: .long a * 2", "a label can only be added or subtracted"),
        ("x86_64", ".bss\n.byte 1", "2:1: the section `.bss` takes no room, so it can only hold zeros"),
        ("x86_64", ".section a,\"a\"\n.section a,\"aw\"", "2:1: the section `a` has had other flags"),
        ("x86_64", ".section a,\"aM\",@progbits", "expected `,` and the size of an entry"),
        ("x86_64", ".section a,\"q\"", "`q` is not a flag of a section"),
        ("x86_64", ".popsection", "has no `.pushsection` before it"),
        ("x86_64", ".skip 4\n.org 2", "2:1: this would move backwards"),
        ("x86_64", "1: .skip 2f - 1b + 1\n2:", "does not settle"),
        ("x86_64", "mov a@GOTPCRLE(%rip), %rax", "`GOTPCRLE` names no relocation here; did you mean `gotpcrel`"),
        ("x86_64", "movb $a@tpoff, %al", "`@tpoff` cannot go here"),
        ("x86_64", ".intel_syntax\nmov eax, N\nN = 1", "2:1: define this constant before its use"),
        ("x86_64", ".code32", "`.code32` is not supported: there is only 64-bit mode"),
        ("x86_64", ".stabs \"a\", 1, 2, 3, 4", "the directive `.stabs` is not supported"),
        ("x86_64", "n = 1\n.eqv m, n", "`.eqv` and `==` are not supported with"),
        ("x86_64", ".arch generic64\nvzeroupper", "2:1: the target lacks avx"),
        ("x86_64", ".loc 1 1", "no `.file` has the number 1"),
        ("x86_64", "nop\n.cfi_startproc", "2:1: `.cfi_startproc` has no `.cfi_endproc`"),
        ("x86_64", ".cfi_startproc\n.cfi_offset 3, -4", "the offset -4 is no multiple of 8"),
        ("x86_64", ".macro m\nnop", "1:1: this has no `.endm`"),
        ("x86_64", ".macro m a:req\n.endm\nm", "3:1: `m` needs a value for `a`"),
        ("x86_64", ".macro m a\n.endm\nm 1, 2", "3:1: `m` takes at most 1 arguments"),
        ("x86_64", ".macro store\n.endm\nstoer", "did you mean `store`?"),
        ("x86_64", ".if 1\nnop", "1:1: this condition has no `.endif`"),
        ("x86_64", ".if 0\n.else\n.else\n.endif", "3:1: this condition has had its `.else`"),
        ("x86_64", ".if later\n.endif\nlater = 1", "1:5: `later` is not a number or a constant defined above"),
        ("x86_64", ".error \"no such mode\"", "1:1: no such mode"),
        ("x86_64", ".include \"no-such-file\"", "1:10: there is no file `no-such-file`"),
        ("aarch64", ".arch armv8-a\nsdot v0.4s, v1.16b, v2.16b", "2:1: the target lacks dotprod"),
        ("aarch64", ".cpu cortex-a72+nocrc\ncrc32b w0, w1, w2", "2:1: the target lacks crc"),
        ("aarch64", ".arch_extension dotprd", "did you mean `dotprod`?"),
        ("aarch64", "ldr w0, [x0, :got_lo12:a]", "`:got_lo12:` cannot go with this instruction"),
        ("aarch64", "add x0, x0, #later\nlater = 0x1001", "1:1: "),
        ("aarch64", "add x0, x0, #a\na:", "1:1: this operand has to be a number"),
        ("aarch64", ".byte a", "ELF has no relocation for this field"),
        ("aarch64", "a .req x1\na .req x2", "2:1: `a` already names another register"),
        ("riscv64", "1: nop\naddi a0, a0, %pcrel_lo(1b)", "2:1: this has to name the label of an `auipc`"),
        ("riscv64", "lui a0, %pcrel_hi(a)", "%pcrel_hi goes only into `auipc`"),
        ("riscv64", ".attribute arch, \"rv64i\"\nmul a0, a0, a0", "2:1: the target lacks"),
        ("riscv64", ".option relax\n1: call f\n.skip . - 1b", "3:1: this has to be a number that the assembler can"),
        ("riscv64", ".insn r 0x33, 8, 0, a0, a0, a0", "field 8 is outside the range 0 to 7"),
    ];
    let told = cases.map(|(arch, source, _)| errors(arch, source).to_string());
    let wrong: Vec<_> = told.iter().zip(cases).filter(|(told, case)| !told.contains(case.2)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn all_errors_are_shown_with_their_lines_and_expansions() {
    let source =
        ".macro inner r\n  incq \\r\n.endm\n.macro outer\n  inner %rxx\n.endm\n\touter\n# 40 \"real.S\"\n.byte 256\n";
    let expected = "\
error: in.s:2:8: unknown register `%rxx`; did you mean `%rax`, `%rbx` or `%rcx`?
    incq %rxx
         ^
note: in.s:5:3: in this expansion of `inner`
    inner %rxx
    ^
note: in.s:7:2: in this expansion of `outer`
    outer
    ^
error: real.S:40:7: value 256 is outside the range -128 to 255
    .byte 256
          ^
";
    assert_eq!(errors("x86_64", source).report("in.s").to_string(), expected);
}

#[test]
fn reading_stops_at_twenty_errors() {
    let all = errors("x86_64", &"bad\n".repeat(1000));
    assert_eq!(all.all().map(TextError::line).collect::<Vec<_>>(), (1..=20).collect::<Vec<_>>());
    assert!(all.all().last().unwrap().message().ends_with("(stopping after 20 errors)"));
}

#[test]
fn expansion_past_a_limit_is_refused_with_that_limit() {
    for (source, limit) in [
        (".macro m\nm\n.endm\nm", "nest deeper than 100"),
        (".rept 1 << 40\nnop\n.endr", "more than 134217728 bytes"),
        (".macro m a\nm \\a\\a\\a\\a\\a\\a\\a\\a\n.endm\nm x", "more than 134217728 bytes"),
        (".skip 1 << 20\n.data\n.skip 1 << 30", "0 to 1073741824"),
    ] {
        let all = errors("x86_64", source);
        assert!(all.message().contains(limit) && all.all().count() == 1, "{source}: {all}");
    }
}

#[test]
fn long_chains_and_large_zeros_take_no_stack_and_no_room() {
    let chain: String = (0..100_000).map(|index| format!("s{index} = s{} * 1 + 1\n", index + 1)).collect();
    let source = format!(".data\n.long s0\n{chain}s100000 = 0\n.bss\n.skip 1 << 36");
    let object = Assembler::for_target("x86_64").unwrap().assemble("in.s", &source).unwrap();
    let facts = crate::contents::facts(object.bytes());
    assert!(facts.contains(".data+0x0000: [a0, 86, 01, 00]") && facts.iter().any(|it| it.contains("size 68719476736")));
}

#[test]
fn more_sections_than_a_header_counts_keep_their_symbols() {
    let source = ".macro m\n.section s\\@,\"a\"\n.globl g\\@\ng\\@: .byte 1\n.endm\n.rept 66000\nm\n.endr";
    let object = Assembler::for_target("x86_64").unwrap().assemble("in.s", source).unwrap();
    assert!(crate::contents::facts(object.bytes()).contains("g65999: 0x10 0x0 in s65999 at 0 size 0"));
}
