//! `opsmith asm --format elf`, against LLVM's tools.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn try_run(folder: &Path, line: &str) -> Output {
    let mut words = line.split(' ').map(|word| if word == "opsmith" { env!("CARGO_BIN_EXE_opsmith") } else { word });
    let output = Command::new(words.next().unwrap()).args(words).current_dir(folder).output();
    output.unwrap_or_else(|error| panic!("{line}: {error}; scripts/test installs the tools"))
}

fn run(folder: &Path, line: &str) -> String {
    let output = try_run(folder, line);
    assert!(output.status.success() && output.stderr.is_empty(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Code, flags, symbols, relocations and the rows of the unwind table, less what a writer is free to choose.
fn contents(folder: &Path, file: &str) -> Vec<String> {
    let rows = |line: String| {
        let words = |row: &str| row.split_whitespace().map(String::from).collect::<Vec<_>>();
        run(folder, &line).lines().map(words).collect::<Vec<_>>()
    };
    let mut facts = Vec::new();
    for row in rows(format!("llvm-readelf-22 -h -r -s -x .text {file}")) {
        match &row.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["Flags:" | "Machine:", ..] => facts.push(row.join(" ")),
            [offset, ..] if offset.starts_with("0x") => facts.push(row.join(" ")),
            // The label of an `auipc` has any name, and a frame's start is checked through the table's rows.
            [offset, _, kind, value, ..] if kind.contains("PCREL_LO12") => {
                facts.push(format!("{offset} {kind} {value}"))
            }
            [_, _, "R_RISCV_32_PCREL" | "R_AARCH64_PREL32", ..] | [_, _, "R_X86_64_PC32", _, ".text", ..] => {}
            [offset, _, kind, value, name, sign, addend]
                if kind.starts_with("R_") && ["own", ".text"].contains(name) =>
            {
                let hex = |digits| u64::from_str_radix(digits, 16).unwrap();
                facts.push(format!("{offset} {kind} .text {sign} {}", hex(value) + hex(addend)));
            }
            [offset, _, kind, rest @ ..] if kind.starts_with("R_") => facts.push(format!("{offset} {kind} {rest:?}")),
            [number, value, size, kind, binding, visibility, section, name]
                if number.ends_with(':') && *number != "Num:" && !name.starts_with(['.', '$']) =>
            {
                facts.push(format!("{name} {value} {size} {kind} {binding} {visibility} {}", *section == "UND"));
            }
            _ => {}
        }
    }
    // Linked, the table's addresses are those of the code.
    run(
        folder,
        &format!(
            "ld.lld-22 --unresolved-symbols=ignore-all --noinhibit-exec -Ttext=0 --image-base=0 -e0 {file} -o linked"
        ),
    );
    let table = rows("llvm-dwarfdump-22 --eh-frame linked".into());
    facts
        .extend(table.iter().filter(|row| row.first().is_some_and(|it| it.starts_with("0x"))).map(|row| row.join(" ")));
    facts.extend(table.iter().flatten().filter(|word| word.starts_with("pc=")).cloned());
    facts.sort();
    facts
}

#[test]
#[ignore = "needs LLVM 22 and lld"]
fn objects_say_what_llvms_say() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (arch, llvm, source) in [
        ("x64", "x86_64", include_str!("elf/x64.s")),
        ("aarch64", "aarch64", include_str!("elf/aarch64.s")),
        ("riscv64", "riscv64 -mattr=+c,+d", include_str!("elf/riscv64.s")),
        ("riscv64 --features f,ztso", "riscv64 -mattr=+f,+ztso", &include_str!("elf/riscv64.s").replace("fld", "flw")),
    ] {
        fs::write(folder.join("in.s"), source).unwrap();
        run(folder, &format!("opsmith asm --arch {arch} --format elf -o ours.o in.s"));
        run(folder, &format!("llvm-mc-22 -triple={llvm} -filetype=obj -o theirs.o in.s"));
        let [ours, theirs] = ["ours.o", "theirs.o"].map(|file| contents(folder, file));
        assert!(theirs.iter().any(|fact| fact.contains("CFA=")) && theirs.iter().any(|fact| fact.contains(" R_")));
        let only = |left: &[String], right: &[String]| {
            left.iter().filter(|it| !right.contains(it)).cloned().collect::<Vec<_>>()
        };
        assert!(ours == theirs, "{arch}: ours {:#?}, LLVM's {:#?}", only(&ours, &theirs), only(&theirs, &ours));
    }
}

#[test]
#[ignore = "needs lld and qemu"]
fn two_objects_link_and_run() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (arch, first, second) in [
        (
            "aarch64",
            "adrp x1, value; ldr x0, [x1, :lo12:value]; bl add; cbnz x0, leave",
            "add: add x0, x0, #2; ret; leave: mov x8, #93; svc #0",
        ),
        (
            "riscv64",
            "ld a0, value; call add; beq a0, zero, leave; c.beqz a0, leave; c.j leave",
            "add: addi a0, a0, 2; ret; leave: li a7, 93; ecall",
        ),
    ] {
        let sources = [
            format!(".globl _start; _start: {first}"),
            format!(".globl add, leave, value; {second}; .skip 6000; .balign 8; value: .quad 40"),
        ];
        for (index, source) in sources.iter().enumerate() {
            fs::write(folder.join("in.s"), source).unwrap();
            run(folder, &format!("opsmith asm --arch {arch} --format elf -o {index}.o in.s"));
        }
        run(folder, "ld.lld-22 0.o 1.o -o program");
        assert_eq!(try_run(folder, &format!("qemu-{arch} program")).status.code(), Some(42), "{arch}");
    }
}

#[test]
fn what_an_object_cannot_say_is_refused_and_no_file_is_left() {
    let folder = tempfile::tempdir().unwrap();
    for (source, reason) in [
        ("jmp .Lnowhere", "1:5: label `.Lnowhere` is used but never defined"),
        ("jmp 1f", "1:5: label `1f` is used but never defined"),
        (".local f\ncall f", "label `f` is used but never defined"),
        ("a: .long a - b", "label `b` is used but never defined"),
        (".local f\n.globl f", "2:8: this symbol has been given another binding"),
        ("f: nop\n.size f, f - .", "2:10: a size is"),
        ("nop\n.cfi_startproc", "2:1: `.cfi_startproc` has no `.cfi_endproc`"),
        (".cfi_offset 3, -16", "has no `.cfi_startproc` before it"),
        (".cfi_startproc\n.cfi_restore_state", "has no state to restore"),
        (".cfi_startproc\n.cfi_offset %foo, 8", "expected a register"),
    ] {
        fs::write(folder.path().join("in.s"), source).unwrap();
        let output = try_run(folder.path(), "opsmith asm --arch x64 --format elf -o out.o in.s");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(reason), "{source}: {message}");
        assert!(!folder.path().join("out.o").exists());
    }
}
