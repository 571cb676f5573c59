//! Whole programs, with labels, directives and shorthands, against what `llvm-mc` makes of them.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use opsmith_x64::Parser;

#[track_caller]
fn compare(source: &str) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.s"), source).unwrap();
    let run = |program: &str, arguments: &[&str]| {
        let output = Command::new(program).args(arguments).current_dir(&folder).output().expect("LLVM 22 is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    run("llvm-mc-22", &["-triple=x86_64", "-filetype=obj", "in.s", "-o", "out.o"]);
    run("llvm-objcopy-22", &["-O", "binary", "--only-section=.text", "out.o", "out.bin"]);
    let expected = fs::read(folder.path().join("out.bin")).unwrap();
    assert_eq!(Parser::new().assemble(source).unwrap().bytes(), expected, "{source}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn branches_and_labels_come_out_as_in_llvm() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let mut source = String::new();
        for index in 0..300_usize {
            let near = random.usize(index.saturating_sub(25)..300.min(index + 25));
            match random.u8(0..8) {
                0 => writeln!(source, "l{index}: jmp l{near}"),
                1..4 => writeln!(source, "l{index}: jle l{near}"),
                4 => writeln!(source, "l{index}: cmpw $1000, l{near}+2(%rip)"),
                5 => writeln!(source, "l{index}: call l{near}; .long l{near} - l{index}"),
                _ => writeln!(source, "l{index}: .skip {}, 0xcc", random.u8(0..24)),
            }
            .unwrap();
        }
        compare(&source);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn directives_and_expressions_come_out_as_in_llvm() {
    compare(
        r#"
        size = 4 * 8
        .set mask, ~(size - 1) & 0xff
        .byte 1 + 2 * 3, 1 | 2 + 4, 6 - 3 - 1, 1 << 2 + 1, 7 & 3 * 2, -7 / 2, -7 % 2, 010, 0b101, 'a', '\n', mask
        .word -1, 0xffff; .short 2; .long -1 >> 40, 2f - 1f; .quad -0x8000000000000000, 0xffffffffffffffff
        1: .ascii "a;b#c\t\x41\101\"", "\\"; .asciz "caf\303\251"
        2: .float 1.5, -0.1, 1e-45; .double 3.141592653589793, -0.0
        .zero 3; .space 2, 0x7f; .fill 3, 2, 0x1234; .fill 1, 8, 7
        .balign 8, 0xaa; .byte 1; .p2align 4; .byte 2; .align 32; .byte 3; .p2align 6,,4; .byte 4; .p2align 2,,3
        1: jmp 1b; jmp 1f; jmp .; jne .+200; 1: loop 1b; jrcxz 1b
        movl $size, (size + 4)(%rax); lea -size(,%rcx,8), %rdx
        "#,
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn shorthands_come_out_as_in_llvm() {
    compare(
        "add %al, (%rax); add $1, %ax; addl $0xffffffff, %eax; andw $0xff80, %cx; mov $0x123456789, %rcx; mov $-1, %rax
        push $1; push (%rax); push %ax; pop %rbx; pushf; ret; ret $8; leave; call *%rax; jmp *8(%rax); notrack jmp *%rax
        shl %eax; sall $1, %eax; sar %cl, %rdx; shld %eax, %ebx; imul $5, %eax; imul %ecx; test (%rax), %ebx
        xchg (%rax), %ebx; xchg %eax, %ecx; xchg %eax, %eax; movzx %al, %ecx; movsx %ax, %rcx
        cdq; cqo; cdqe; cwde; setz %al; cmovnae %eax, %ebx; rep stosb; repz cmpsb; rep; movsq; rep nop; inb (%dx), %al
        fadd %st(2); fadd %st, %st(0); faddp; fsubp %st(2); fxch; fucomip; fstsw; fnstsw; fstcw (%rax); finit; fwait
        blendvps %xmm1, %xmm2; cmpltps %xmm0, %xmm1; vcmplt_osps %ymm0, %ymm1, %ymm2; vpcmpnleuw %zmm0, %zmm1, %k1
        pclmulhqlqdq %xmm0, %xmm1; cvtsi2sdq %rax, %xmm0; cvttsd2siq %xmm0, %rax; vcvtpd2psy %ymm0, %xmm1
        {evex} vaddps %xmm0, %xmm1, %xmm2; vmovaps %xmm8, %xmm0; crc32 %al, %ecx; movl 0xffffffff(%eax), %ecx
        ",
    );
}
