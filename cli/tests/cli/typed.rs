//! Source text as people save and type it, and the messages that a typo gets.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::opsmith;

const ATT: &[&str] = &["--arch", "x64"];
const INTEL: &[&str] = &["--arch", "x64", "--syntax", "intel"];
const AARCH64: &[&str] = &["--arch", "aarch64"];
const RISCV: &[&str] = &["--arch", "riscv64"];

/// Each program with the bytes that `llvm-mc` 22 makes of it.
const PROGRAMS: [(&[&str], &str, &str); 4] = [
    (
        ATT,
        include_str!("typed/att.s"),
        "488b84cfa0000000f083063062f16c9958d962f16c58c2482801d8c1488d150500000075dbeb0900a000000028000000c3",
    ),
    (
        INTEL,
        include_str!("typed/intel.s"),
        "488b84cfa0000000f083063062f16c9958d962f16c58c2482801d8c1488d150500000075dbeb0900a000000028000000c3",
    ),
    (
        AARCH64,
        include_str!("typed/aarch64.s"),
        "205040f96208040bfd7bbda900a8df4c4084806500106f1e45d03bd521ffff54800000b41f2003d5a000000028000000c0035fd6",
    ),
    (
        RISCV,
        include_str!("typed/riscv64.s"),
        "0a7593020303b705a000d772150d57014300539505c2732610007df16f00c000a00000002000000067800000",
    ),
];

fn asm(target: &[&str], options: &[&str], input: &[u8]) -> (i32, String, String) {
    opsmith(&[&["asm"], target, options].concat(), input)
}

fn variants(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf_16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect();
    let latin_1 = clean.replace('\n', " // déjà vu\n").chars().map(|character| character as u8).collect();
    let texts = [
        ("clean", clean.into()),
        ("CRLF", clean.replace('\n', "\r\n")),
        ("CR", clean.replace('\n', "\r")),
        ("a byte-order mark", format!("\u{feff}{clean}")),
        ("tabs", clean.replace(' ', "\t")),
        ("no-break spaces", clean.replace(' ', "\u{a0}")),
        ("tight commas", clean.replace(", ", ",")),
        ("loose commas", clean.replace(", ", " ,  ")),
        ("upper case", clean.to_uppercase()),
        ("blank lines", format!("\n \n{}", clean.replace('\n', " \t\n\n"))),
        ("comments with accents", clean.replace('\n', " /* größer; */ // déjà vu, 日本語\n")),
        ("hexadecimal", clean.replace("160", "0xa0").replace("48", "0X30")),
        ("no final newline", clean.trim_end().into()),
    ];
    let encodings =
        [("UTF-16LE", utf_16(u16::to_le_bytes)), ("UTF-16BE", utf_16(u16::to_be_bytes)), ("Latin-1", latin_1)];
    texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(encodings).collect()
}

#[test]
fn every_way_to_save_and_type_a_program_gives_the_same_code() {
    for (target, clean, code) in PROGRAMS {
        for (name, text) in variants(clean) {
            let expected = (0, format!("{code}\n"), String::new());
            assert_eq!(asm(target, &["--format", "hex"], &text), expected, "{target:?} with {name}");
        }
    }
}

#[test]
fn a_string_in_another_encoding_is_refused() {
    let (status, output, message) = asm(ATT, &[], b".ascii \"caf\xe9\"");
    assert_eq!((status, &*output), (1, ""));
    assert_eq!(message.lines().next(), Some("error: <stdin>:1:12: this is not UTF-8; save the file as UTF-8"));
}

#[test]
fn a_near_miss_gets_its_place_and_a_suggestion() {
    #[rustfmt::skip]
    let slips = [
        (ATT, "  mvoq %rax, %rbx", 3, "movq"), (ATT, "movq %rxa, %rbx", 6, "%rax"), (ATT, "movq rax, %rbx", 6, "%rax"),
        (ATT, "movq 8(%rdii), %rax", 8, "%rdi"), (ATT, "lock inlc (%rax)", 6, "incl"), (ATT, "lokc incl (%rax)", 1, "lock"),
        (ATT, ".btye 1", 1, ".byte"), (ATT, ".cfi_startporc", 1, ".cfi_startproc"), (ATT, "done: jmp Done", 11, "done"),
        (ATT, ".type f, @fucntion", 10, "function"), (ATT, "SIZE = 4; .skip SZIE", 17, "SIZE"),
        (INTEL, "mvo rax, rbx", 1, "mov"), (INTEL, "mov rax, rbxx", 10, "rbx"), (INTEL, "mov eax, [rdii + 4]", 11, "rdi"),
        (INTEL, "inc dwrod ptr [rax]", 11, "dword"), (INTEL, "inc dword prt [rax]", 11, "ptr"),
        (INTEL, ".intel_sytnax noprefix", 1, ".intel_syntax"),
        (AARCH64, "lrd x0, [x1]", 1, "ldr"), (AARCH64, "b.qe .", 1, "b.eq"), (AARCH64, "add x0, xx1, x2", 9, "x1"),
        (AARCH64, "mov x0, xrz", 9, "xzr"), (AARCH64, "add x0, x1, x2, lsll #2", 17, "lsl"),
        (AARCH64, "mrs x0, tpidr_e0", 9, "TPIDR_EL0"), (AARCH64, "cset w0, qe", 10, "eq"),
        (AARCH64, ".p2algin 4", 1, ".p2align"), (AARCH64, "again: cbz x0, agian", 16, "again"),
        (RISCV, "adid a0, a0, 1", 1, "addi"), (RISCV, "cal f", 1, "call"), (RISCV, "mv a0, zeor", 8, "zero"),
        (RISCV, "ld a0, 8(ps)", 10, "sp"), (RISCV, "csrr a0, mstatsu", 10, "mstatus"), (RISCV, ".opiton rvc", 1, ".option"),
        (RISCV, ".option norcv", 9, "norvc"), (RISCV, "again: j agin", 10, "again"),
    ];
    let faults = slips.into_iter().filter_map(|(target, line, column, meant)| {
        let (status, _, message) = asm(target, &[], format!("nop\r\n{line}").as_bytes());
        let is_suggested = message.split_once("; did you mean ").is_some_and(|it| it.1.contains(&format!("`{meant}`")));
        let is_placed = message.starts_with(&format!("error: <stdin>:2:{column}: "));
        (status != 1 || !is_suggested || !is_placed).then(|| format!("{line}: {message}"))
    });
    assert_eq!(faults.collect::<String>(), "");
}

#[test]
fn a_mistyped_feature_gets_a_suggestion() {
    let slips = [(ATT, "avx512ff", "avx512f"), (AARCH64, "-sev2", "sve2"), (RISCV, "rv64gc_zab", "zba")];
    for (target, list, meant) in slips {
        let (status, _, message) = asm(target, &["--features", list], b"");
        assert!(status == 2 && message.contains(&format!("did you mean `{meant}`")), "{message}");
    }
}

#[test]
fn a_label_that_looks_like_a_register_gets_no_suggestion() {
    let (status, _, message) = asm(AARCH64, &[], b"cbz v0, l1\nl1: ret");
    assert!(status == 1 && !message.contains("did you mean"), "{message}");
}

#[test]
fn input_past_a_limit_is_refused_with_that_limit() {
    let nested = format!(".byte {}1", "(".repeat(100_000));
    let padded = ".byte 1; .p2align 16\n".repeat(16_385);
    let inputs = [
        (&*nested, "deeper than 64"),
        (".skip 0x40000001", "0 to 1073741824"),
        (".fill 0x10000000, 8", "0 to 1073741824"),
        (".byte 1; .fill 0x10000000, 4", "code size 1073741825"),
        (&padded, "code size 1073807360"),
        (".p2align 17", "0 to 16"),
    ];
    for target in [ATT, INTEL, AARCH64, RISCV] {
        for (input, limit) in inputs {
            let (status, output, message) = asm(target, &[], input.as_bytes());
            assert!(status == 1 && output.is_empty() && message.contains(limit), "{target:?}: {message}");
        }
    }
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len((1 << 30) + 1).unwrap();
    assert!(asm(ATT, &[sparse.path().to_str().unwrap()], b"").2.ends_with("longer than 1073741824 bytes\n"));
}

#[test]
fn a_message_stays_short_whatever_it_quotes() {
    assert!(asm(RISCV, &[], "x".repeat(100_000).as_bytes()).2.len() < 500);
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_or_a_full_disk_gives_no_panic() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/typed/att.s");
    let formats =
        ["listing", "hex", "bin", "elf"].map(|format| vec!["asm", "--arch", "x64", "--format", format, source]);
    let kernel = concat!(env!("CARGO_MANIFEST_DIR"), "/../gpu/tests/gpu/samples/scale.ptx");
    let x86_only = concat!(env!("CARGO_MANIFEST_DIR"), "/../backend/tests/files/x86.clif");
    let others = [
        vec!["asm", "--arch", "x64", "--each-line", source],
        vec!["forms", "--arch", "riscv64"],
        vec!["gpu", "--sm", "90", kernel],
        vec!["clif", "--arch", "aarch64", x86_only],
    ];
    for arguments in formats.into_iter().chain(others) {
        let run = |stdout: Stdio| {
            let output = Command::new(env!("CARGO_BIN_EXE_opsmith")).args(&arguments).stdout(stdout).output().unwrap();
            (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
        };
        let (_, closed) = std::io::pipe().unwrap();
        let (status, message) = run(closed.into());
        assert!(status <= 1 && message.is_empty(), "{arguments:?}: {message}");
        let (status, message) = run(File::create("/dev/full").unwrap().into());
        assert!(status == 1 && message.starts_with("error: cannot write standard output"), "{arguments:?}: {message}");
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_midway_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out"), "precious").unwrap();
    let script = "trap '' XFSZ; ulimit -f 8; echo .skip 100000 | \"$0\" asm --arch x64 --format bin -o out";
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_opsmith")];
    let output = Command::new("sh").args(arguments).current_dir(&folder).output().unwrap();
    assert!(output.status.code() == Some(1) && output.stderr.starts_with(b"error: cannot write out"), "{output:?}");
    assert_eq!(std::fs::read_to_string(folder.path().join("out")).unwrap(), "precious");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
