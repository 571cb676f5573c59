//! Gives the parsers damaged text with macros and sections, and requires code, an object or an error with its place.

#![cfg_attr(fuzzing, no_main)]

use arbitrary::{Result, Unstructured};
use opsmith_as::Assembler;
use opsmith_conformance::Isa;
use opsmith_conformance::aarch64::Aarch64;
use opsmith_conformance::riscv::Riscv;
use opsmith_conformance::x64::X64;
use opsmith_core::Feature;
use opsmith_core::text::{Parser, Syntax, TextError};

/// The limit on the code and on the text that macros add. A gigabyte of padding is valid, but would stall the search.
const LIMIT: usize = 1 << 16;

/// Statements that are no instruction, for the input to damage.
const STATEMENTS: &[&str] = &[
    ".L0:",
    "1: .quad 1b, .L0 + 8",
    "n = (3 << 4) - ~'a' % 0x7 | 0b1",
    ".long .L0 - 1f; 1:",
    ".byte -1, 255 /* note */",
    ".asciz \"a\\x41\\101\\n\" // note",
    ".double -1.5e3",
    ".p2align 4, , 7",
    ".fill 3, 2, 0x90",
    ".skip 130",
    ".set m, 017",
    ".globl f; .type f, @function; f: .size f, .-f",
    ".weak .L0; .L0:",
    "jne f; jmp g@PLT",
    "beqz a0, f; j g + 8",
    "cbz x0, f; bl g",
    ".cfi_startproc; .cfi_offset 6, -16; .cfi_endproc",
    ".cfi_startproc simple; .cfi_personality 0x9b, g; .cfi_lsda 0x1c, .L0; .cfi_escape 1, 2; .cfi_label l",
    ".cfi_val_encoded_addr 1, 0x1b, f; .cfi_def_cfa 7, -8; .cfi_register 1, 2; .cfi_remember_state",
    ".cfi_sections .eh_frame, .debug_frame",
    ".cfi_endproc",
    ".file 1 \"a/b.c\"; .loc 1 2 3 view .LV1; .p2align 2; .loc 1 9 0 is_stmt 0 discriminator 4 view .LV2; .byte .LV2",
    ".file 0 \"d\" \"c\" md5 0x12 source \"s\"; .loc 0 1 view -0",
    ".section .text.f,\"axG\",@progbits,f,comdat",
    ".section .rodata.str,\"aMS\",@progbits,1",
    ".section m,\"ao?\",%note,f,unique,2",
    ".section .tbss; t: .zero 100",
    ".pushsection .data, 2; .quad f - ., g; .popsection",
    ".text 1",
    ".subsection 0",
    ".previous",
    ".bss; .skip 70",
    ".comm c, 8, 4; .local d; .comm d, 99; .lcomm e, 3",
    ".uleb128 1f - .L0; .sleb128 .L0 - 1f; 1:",
    ".org . + 4, 1; .skip (2f - 1f) * 2; 1: .balignw 8, 0x1234; 2: .nops 2f - 1b",
    ".set a, f + 4; .set a, a - n; b = (a - f) >> 1 == 2 && !n; .long b",
    ".weakref w, g; .symver f, f@@V1; .quad w; .addrsig; .addrsig_sym f; .cg_profile f, g, 1",
    ".reloc ., BFD_RELOC_64, f + 1; .octa 1; .float 0x1.8p3; .float16 1e-7; .base64 \"AAE=\"",
    ".macro m a, b=1, c:vararg; .byte \\a\\()1, \\b; .ifnb \\c; m \\c; .endif; l\\@: .endm",
    ".macro r x:req; r \\x\\x; r (\\x); .endm; r 1",
    "m 1 2, 3",
    "m b=\"2\", a=n + 1",
    ".macro m",
    ".exitm; .endm",
    ".purgem m",
    ".altmacro; .irp x, %1+2, <a!>b>; .ascii \"x&y\"; .endr",
    ".rept 3",
    ".irp r, 1, 2; .byte \\r, \\+",
    ".irpc c, 123; \\c: .endr",
    ".endr",
    ".if n > 1",
    ".ifc a, b; .error \"e\"; .elseif 1; .warning; .else",
    ".ifdef f; .else; .endif",
    ".endif",
    "movl $f - g, t@tpoff(%rax); leaq f@GOTPCREL(%rip), %rax; call *t@tlscall(%rax)",
    "data16 rex64 {disp32} lock addl $n, (%eax,%eiz); rep; .intel_syntax; mov eax, f",
    "adrp x0, :got:f; ldr x0, [x0, :lo12:f]; movk x0, #:abs_g1_nc:n; add x0, x0, #z; z = 4",
    "ldr x0, =f; ldr w1, =0x12345; .ltorg; q .req x1; .inst 1f - .; 1: .arch armv8.2-a+nofp",
    ".aeabi_subsection v, optional, uleb128; .aeabi_attribute 1, 2",
    ".option relax; 1: auipc a0, %pcrel_hi(f); sw a0, %pcrel_lo(1b)(a0); call g; .balign 8; j 1b",
    ".option push; .option arch, +zbb, -c; .option pic; la a0, f; li a0, z; .option pop; z = 4",
    ".attribute arch, \"rv64gc\"; .insn i 3, 0, a0, %lo(f)(a1); .insn cb 1, 6, a0, .L0",
];

fn fuzz(data: &[u8]) {
    const ALL: &[fn(&mut Unstructured<'_>) -> Result<()>] = &[
        |input| fuzz_one::<Aarch64, _>(input, ToString::to_string, opsmith_aarch64::Parser::new()),
        |input| fuzz_one::<X64, _>(input, |inst| inst.intel().to_string(), opsmith_x64::IntelParser::new()),
        |input| fuzz_one::<X64, _>(input, ToString::to_string, opsmith_x64::Parser::new()),
        |input| fuzz_one::<Riscv, _>(input, ToString::to_string, opsmith_riscv::Parser::new()),
    ];
    let mut input = Unstructured::new(data);
    input.choose(ALL).and_then(|one| one(&mut input)).expect("any input makes a text");
}

fn fuzz_one<I: Isa, S: Syntax>(
    input: &mut Unstructured<'_>,
    print: fn(&I::Inst) -> String,
    parser: Parser<S>,
) -> Result<()> {
    let (parser, output) = (parser.with_listing().with_limit(LIMIT), input.int_in_range(0..=3)?);
    let mut source = Vec::new();
    for _ in 0..input.int_in_range(1..=8)? {
        let mut line = match input.int_in_range(0..=7)? {
            0 => input.arbitrary::<&[u8]>()?.to_vec(),
            1..=5 => input.choose(STATEMENTS)?.as_bytes().to_vec(),
            _ => print(&opsmith_conformance::roundtrip::arbitrary_inst::<I>(input)?).into_bytes(),
        };
        for _ in 0..input.int_in_range(0..=4_u8)?.saturating_sub(2) {
            let start = input.int_in_range(0..=line.len())?;
            let end = line.len().min(start + input.int_in_range(0..=4)?);
            let count = input.int_in_range(0..=4)?.min(input.len());
            line.splice(start..end, input.bytes(count)?.iter().map(|byte| byte & 0x7F));
        }
        source.extend(line.into_iter().chain([b'\n']));
    }
    let source = String::from_utf8_lossy(&source);
    let code = match output {
        0 => parser.assemble(&source),
        1 => parser.assemble_object(&source).map(|(code, _)| code),
        _ => {
            check_object(Assembler::new(S::Feature::INSTRUCTION_SET).debug(output == 3), &source);
            return Ok(());
        }
    };
    match code {
        Ok(code) => assert!(code.bytes().is_empty() || !code.listing().to_string().is_empty(), "{source:?}"),
        Err(errors) => check_errors(&errors, &source),
    }
    Ok(())
}

fn check_object(assembler: Assembler, source: &str) {
    // The target reads no file but its input.
    if source.to_ascii_lowercase().contains(".inc") {
        return;
    }
    match assembler.with_limit(LIMIT).assemble("", source) {
        Ok(object) => assert!(object.bytes().starts_with(b"\x7fELF"), "{source:?}"),
        Err(opsmith_as::Error::Text { errors, .. }) => check_errors(&errors, source),
        Err(other) => panic!("{source:?}: {other}"),
    }
}

fn check_errors(errors: &TextError, source: &str) {
    let plain = source.replace("\r\n", "\n");
    for error in errors.all() {
        // A line marker can name any line, and a macro's line has other columns than its body.
        let outermost = error.notes().last().unwrap_or(error);
        let line = outermost.line().checked_sub(1).and_then(|index| plain.split(['\n', '\r']).nth(index as usize));
        let has_place = line.is_some_and(|line| outermost.column() as usize <= line.len() + 1);
        assert!(has_place || outermost.file().is_some(), "{source:?} has no place {error}");
        assert!(!error.message().is_empty() && !error.message().contains(['\n', '\r']), "{source:?}: {error}");
    }
    assert!(errors.report("").to_string().lines().count() >= errors.all().count());
}

opsmith_fuzz::target!(fuzz);
