//! Source texts as people write them, and what they are told about a wrong one.

use opsmith_conformance::x64::cases::parse_intel;
use opsmith_conformance::{Arch, Faults, llvm};
use opsmith_x64::{IntelParser, Parser};

#[track_caller]
fn bytes(source: &str) -> Vec<u8> {
    Parser::new().assemble(source).unwrap().bytes().to_vec()
}

#[test]
fn line_ends_case_spacing_and_comments_change_nothing() {
    let clean = "top:\nvaddps 64(%rdi,%rcx,4){1to16}, %zmm1, %zmm0 {%k1} {z}\nlock incl (%rax)\njne top\n.byte 0x1f\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " ; "),
        clean.replace('\n', "\t# caf\u{e9}; nop\n\n"),
        clean.replace('\n', " // note\n/* over\nlines */"),
        clean.replace(' ', " \t ").replace(',', " , ").replace('(', " ( "),
        clean.replace(", ", ",").replace(" {", "{").replace("lock ", "lock; "),
        clean.to_uppercase(),
        format!("\u{feff}{}", clean.trim_end()),
    ];
    for variant in variants {
        assert_eq!(bytes(&variant), bytes(clean), "{variant:?}");
    }
}

#[test]
fn an_error_names_its_cause_line_and_column() {
    let cases = [
        ("nop\r\n  addd %eax, %ebx", "2:3: unknown mnemonic `addd`; did you mean `add`, `aadd` or `addb`?"),
        ("leal %eax", "1:1: `leal` takes 2 operands, not 1"),
        ("btl %si, %ecx", "1:5: `btl` takes a 32-bit register or an immediate here, not `%si`"),
        ("movl %exx, %eax", "1:6: unknown register `%exx`; did you mean `%eax`, `%ebx` or `%ecx`?"),
        ("movb $256, %al", "1:6: immediate 256 is outside the range -128 to 255"),
        ("addq $0x80000000, %rax", "1:6: immediate 2147483648 is outside the range -2147483648 to 2147483647"),
        ("movl 0x80000000(%rsi), %edx", "1:6: displacement 2147483648 is outside the range -2147483648 to 2147483647"),
        ("movq (%rax,%rsp,2), %rcx", "1:6: %rsp cannot be an index"),
        ("movq (%rax,%ecx), %rcx", "1:6: base %rax and index %ecx differ in width"),
        ("movb %ah, %sil", "1:11: ah, ch, dh and bh cannot go with a REX prefix, which %sil needs"),
        ("add $1, (%rax)", "1:1: nothing tells the operand size; add a suffix to `add`"),
        ("lock movl %eax, (%rdi)", "1:1: `lock` cannot go with `movl`"),
        ("vmovups %zmm4, (%rdi) {%k2} {z}", "1:1: a store cannot take {z}"),
        ("vaddps (%rax){1to8}, %zmm1, %zmm0", "1:8: {1to8} does not fill the vector"),
        ("vpblendvb %xmm18, %xmm4, %xmm2, %xmm6", "1:11: %xmm18 cannot be used here; the allowed numbers are 0-15"),
        ("jmp %rax", "1:5: `jmp` takes a label or `*` before a 64-bit register or memory here, not `%rax`"),
        ("nop\n jmp away\njmp away", "2:6: label `away` is used but never defined"),
        ("jmp 1f", "1:5: label `1f` is used but never defined"),
        ("top: nop\n top: nop", "2:2: label `top` is defined twice"),
        ("top: .skip 200\nloop top", "2:1: 8-bit distance -202 is outside the range -128 to 127"),
        (".byte 1, 256", "1:10: value 256 is outside the range -128 to 255"),
        ("a: .skip 300; b: .byte b - a", "1:24: value 300 is outside the range -128 to 255"),
        (".quad 0x10000000000000000", "1:7: `0x10000000000000000` does not fit in 64 bits"),
        (".long 1 / 0", "1:9: division by zero"),
        (".float 1e39", "1:8: `1e39` is too large for 4 bytes"),
        (".skip 1 << 40", "1:7: length 1099511627776 is outside the range 0 to 1073741824"),
        (".balign 3", "1:9: alignment 3 is not a power of two"),
        (".ascii \"open", "1:8: this text has no closing `\"`"),
        ("nop /* open", "1:5: this comment has no closing `*/`"),
        ("nop\u{200b}", "1:4: expected a number or a label, found the character U+200B"),
        (".macro m", "1:1: this has no `.endm`"),
        (".section .data", "1:1: only an object file has sections; plain code and its data form one block"),
    ];
    for (source, message) in cases {
        assert_eq!(Parser::new().assemble(source).unwrap_err().to_string(), message, "{source:?}");
    }
    let deep = format!(".byte {}", "(".repeat(100_000));
    assert_eq!(Parser::new().assemble(&deep).unwrap_err().message(), "the expression nests deeper than 64");
}

#[test]
fn a_target_refuses_what_it_lacks_and_takes_the_encoding_that_it_has() {
    let assemble = |features: &str, source| Parser::new().target(features.parse().unwrap()).assemble(source);
    assert_eq!(assemble("avx", "vpaddd %ymm0, %ymm1, %ymm2").unwrap_err().message(), "the target lacks avx2");
    assert_eq!(assemble("avx512f", "vpaddd %ymm16, %ymm1, %ymm2").unwrap_err().message(), "the target lacks avx512vl");
    let first_byte = |features| assemble(features, "vpdpbusd %ymm0, %ymm1, %ymm2").unwrap().bytes()[0];
    assert_eq!([first_byte("avxvnni"), first_byte("avxvnni,avx512vnni,avx512vl")], [0xC4, 0x62]);
}

#[test]
fn intel_text_of_other_tools_means_what_the_att_text_does() {
    let cases = [
        ("mov eax, 0FFh; mov eax, [rdi + 0b1H]", "movl $0xff, %eax; movl 0xb1(%rdi), %eax"),
        ("vaddps zmm0{k1}{z},zmm1,DWORD BCST [rax+0x40]", "vaddps 64(%rax){1to16}, %zmm1, %zmm0 {%k1} {z}"),
        ("vaddps zmm0,zmm1,zmm2{rz-sae}", "vaddps {rz-sae}, %zmm2, %zmm1, %zmm0"),
        ("a: lea rax, a[rip]; lea rax, [a + 4 + rip]", "a: leaq a(%rip), %rax; leaq a+4(%rip), %rax"),
        ("a: jmp short a; jmp [rip + a]; mov rax, offset a", "a: jmp a; jmp *a(%rip); movabsq $a, %rax"),
        ("a: jmp [a]; jmp qword ptr a", "a: jmp *a; jmp *a"),
        ("mov eax, [rcx*2*2 + rdi]; xlat", "movl (%rdi,%rcx,4), %eax; xlatb"),
        ("offset = 8; mov eax, offset + 4; byte: jmp byte", "movl $12, %eax; a: jmp a"),
        (
            "call tbyte ptr [rax]; pushw 1; push fs; movsx rax, eax",
            "lcallq *(%rax); pushw $1; pushq %fs; movslq %eax, %rax",
        ),
    ];
    for (intel, att) in cases {
        assert_eq!(IntelParser::new().assemble(intel).unwrap().bytes(), bytes(att), "{intel}");
    }
}

#[test]
fn an_error_in_intel_text_is_told_in_intel_syntax() {
    let cases = [
        ("nop\n  addl eax, ebx", "2:3: unknown mnemonic `addl`; did you mean `add`?"),
        ("add %eax, %ebx", "1:5: expected an operand in Intel syntax, found `%`; did you mean `eax`?"),
        ("add [rax], 1", "1:1: nothing tells the operand size; give the memory operand one, such as `dword ptr`"),
        (
            "movzx eax, qword ptr [rax]",
            "1:12: `movzx` takes an 8-bit register, `byte ptr` memory, a 16-bit register or `word ptr` memory here, not `qword ptr [rax]`",
        ),
        ("inc dword [rax]", "1:11: expected `ptr` after `dword`, found `[`"),
        ("mov al, 256", "1:9: immediate 256 is outside the range -128 to 255"),
        ("mov sil, ah", "1:5: ah, ch, dh and bh cannot go with a REX prefix, which sil needs"),
        ("mov eax, [rax + 2*rsp]", "1:10: rsp cannot be an index"),
        ("mov eax, [rax + ecx]", "1:10: base rax and index ecx differ in width"),
        ("mov eax, [rax - rcx]", "1:15: a register cannot be subtracted"),
        ("mov eax, [rax + 260*rcx]", "1:15: a scale is 1, 2, 4 or 8"),
        ("mov eax, [rax + rcx + rdx]", "1:21: an address has at most one base and one index"),
        ("mov eax, [8*rax/2]", "1:17: a register can only be multiplied, by a number"),
        ("mov eax, [rax", "1:14: expected `]`, found the end of the line"),
        ("mov eax, exx", "1:10: label `exx` is used but never defined; did you mean `eax`, `ebx` or `ecx`?"),
        ("stosb [rsi], al", "1:7: `stosb` takes [rdi] here, not `[rsi]`"),
        ("vaddps zmm0, zmm1 {k1}, zmm2", "1:19: a mask and {z} belong to the first operand"),
        ("vaddps zmm0, zmm1, qword ptr [rax]{1to16}", "1:20: a broadcast element has 4 bytes here"),
    ];
    let told = cases.map(|(source, _)| (source, IntelParser::new().assemble(source).unwrap_err().to_string()));
    let wrong: Vec<_> = told.iter().zip(cases).filter(|(told, case)| told.1 != case.1).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The bytes are those of `llvm-mc`.
#[test]
fn ports_divisions_and_numbered_labels_are_read_as_llvm_reads_them() {
    assert_eq!(bytes("in (%dx), %al; out %eax, (%dx)"), [0xEC, 0xEF]);
    assert_eq!(bytes(".byte -7 / 2, -7 % 4, 7 / -2"), [0xFD, 0xFD, 0xFD]);
    assert_eq!(bytes("2: nop; 002: nop; jmp 2b"), [0x90, 0x90, 0xEB, 0xFD]);
    for text in ["incw (%dx)", "movw (%dx), %ax", "pushw (%dx)"] {
        assert!(Parser::new().assemble(text).is_err(), "{text}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn other_ways_to_write_an_instruction_get_the_bytes_of_llvm_mc() {
    let lines: Vec<_> = "mov eax, [8 + rcx*4 + rdi]; mov eax, [4*rcx + rdi - 2*8 + 1]; mov eax, -8[rbp]; mov eax, [rdi][rcx*4][8]
        mov eax, [rcx + rsp]; mov eax, [rcx*1]; mov eax, [rax + (1 << 4 | 1)]; mov eax, [rax + -7/2]; mov eax, [eax + 4*ecx]
        mov eax, [-8 + rax]; mov eax, fs:40; mov eax, [40]; mov eax, [0x1122334455]; mov [0x1122334455], al; mov rax, 0x1122334455
        mov eax, 1 + 2 << 4; mov eax, 1 | 2 & 4; mov eax, 6 & 3 + 1; mov eax, 1 ^ 3 | 1; mov rax, -16 >> 2; mov eax, 010
        lea rax, qword ptr [rax + 1]; push [rax]; pop [rax]; call [rax]; jmp [40]; jmp [rip + 8]; pushf; popf; iret; retf
        movsd; cmpsd; rep stosq; stos dword ptr [rdi]; lods byte ptr [rsi]; scas word ptr [rdi]; movs byte ptr [rdi], byte ptr [rsi]
        imul eax, 5; shl eax, 1; sal eax, 2; test eax, [rdi]; xchg eax, [rdi]; cmovz eax, ecx; setnae al; cmpltsd xmm0, xmm1
        fsub st(2); fsubp; fdivrp st(2); fsubr st, st(0); fdiv st(0), st; fcomip st, st(1); fxch; fstsw ax; fld xword ptr [rax]
        movq mm0, mmword ptr [rax]; pclmulhqlqdq xmm0, xmm1; vaddps zmm0 {z} {k1}, zmm1, [rax]{1to16}; vpgatherdd xmm0, [xmm1 + rax], xmm2"
        .split([';', '\n'])
        .map(|line| format!(".intel_syntax noprefix; {}", line.trim()))
        .collect();
    let mut faults = Faults::default();
    for (line, theirs) in lines.iter().zip(llvm::assemble(Arch::X64, &lines)) {
        let ours = parse_intel(line);
        faults.require(line, ours.is_ok() && ours == theirs, || format!("{ours:x?} is not {theirs:x?}"));
    }
    faults.finish();
}
