//! The command, as a user runs it.

use std::fs;

use crate::opsmith;

fn asm(options: &[&str], input: &[u8]) -> (i32, String, String) {
    opsmith(&[&["asm", "--arch", "x64"], options].concat(), input)
}

#[test]
fn each_format_holds_the_same_bytes() {
    let source = b"top: push %rax # save\njmp top";
    assert_eq!(asm(&["--format", "hex"], source), (0, "50ebfd\n".into(), String::new()));
    let listing = asm(&[], source).1;
    assert_eq!(
        listing.split_whitespace().collect::<Vec<_>>().join(" "),
        "000000 top: 000000 50 push %rax 000001 eb fd jmp top"
    );
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.bin");
    assert_eq!(asm(&["--format", "bin", "-o", path.to_str().unwrap()], source).0, 0);
    assert_eq!(fs::read(path).unwrap(), [0x50, 0xEB, 0xFD]);
}

#[test]
fn intel_syntax_is_an_option_of_x64_alone() {
    assert_eq!(asm(&["--syntax", "intel", "--format", "hex"], b"push qword ptr [rax]").1, "ff30\n");
    let (status, _, message) = opsmith(&["asm", "--arch", "riscv64", "--syntax", "intel"], b"");
    assert_eq!((status, message.as_str()), (2, "error: `--syntax intel` goes only with `--arch x64`\n"));
}

#[test]
fn each_line_gets_exactly_one_line() {
    let (status, output, _) = asm(&["--each-line"], b"nop\r\n\n  bogus\n\xff\nret; ret");
    let expected = [
        "90",
        "",
        "error: 3:3: unknown mnemonic `bogus`",
        "error: 4:1: this is not UTF-8; save the file as UTF-8",
        "c3c3",
    ];
    assert_eq!((status, output.lines().collect::<Vec<_>>()), (1, expected.to_vec()));
}

#[test]
fn bad_input_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let [source, old, new] =
        ["in.s", "old.bin", "new.bin"].map(|name| folder.path().join(name).to_str().unwrap().to_string());
    fs::write(&source, "nop\njmp nowhere\n").unwrap();
    fs::write(&old, "precious").unwrap();
    for output in [&old, &new] {
        let message =
            format!("error: {source}:2:5: label `nowhere` is used but never defined\n    jmp nowhere\n        ^\n");
        assert_eq!(asm(&["--format", "bin", "-o", output, &source], b""), (1, String::new(), message));
    }
    assert_eq!(fs::read_to_string(old).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_address_that_needs_a_relocation_is_refused() {
    let (status, _, error) = asm(&[], b"here: nop\n.quad 1, here");
    assert_eq!((status, error.split(" needs").next()), (1, Some("error: <stdin>:2:10: an absolute address")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let (status, _, error) = asm(&["-o", "/dev/full"], b"nop");
    assert!(status == 1 && error.starts_with("error: cannot write /dev/full: No space left"), "{error}");
}

#[test]
fn features_limit_the_instructions() {
    let source = b"vzeroupper";
    assert_eq!(asm(&["--features", "x86-64-v3", "--format", "hex"], source).1, "c5f877\n");
    let message = asm(&["--features", "X86-64-V3, -avx"], source).2;
    assert_eq!(message.lines().next(), Some("error: <stdin>:1:1: the target lacks avx"));
}

#[test]
fn wrong_usage_has_status_two() {
    assert_eq!(asm(&["--features", "avx3"], b"").0, 2);
    assert_eq!(opsmith(&["asm", "--arch", "z80"], b"").0, 2);
    assert_eq!(opsmith(&["forms", "--arch", "x64", "("], b"").0, 2);
}

#[test]
fn forms_shows_name_syntax_encoding_features_and_effects() {
    let (status, output, _) = opsmith(&["forms", "--arch", "x64", "^MULXQ_rvm$"], b"");
    let columns =
        ["mulxq_rvm", "mulxq r64, r64, r/m64", "VEX.L0.F2.0F38.W1 F6 /r", "bmi2", "w #1, w #2, r #3, r %rdx\n"];
    assert_eq!((status, output), (0, columns.join("  ")));
    assert_eq!(opsmith(&["forms", "--arch", "x64", "nothing_like_it"], b"").0, 1);
}

#[test]
fn riscv_text_keeps_to_rv64gc_unless_features_say_more() {
    let hex = |options: &[&str], text: &str| {
        crate::opsmith(&[&["asm", "--arch", "riscv64", "--format", "hex"], options].concat(), text.as_bytes()).1
    };
    // From llvm-mc 22, with +c and with +zcb.
    assert_eq!(hex(&[], "andi s1, s1, 255"), "93f4f40f\n");
    assert_eq!(hex(&["--features", "all"], "andi s1, s1, 255"), "e19c\n");
    assert_eq!(hex(&[], "c.zext.b s1"), "e19c\n");
    assert_eq!(asm(&["--features", "all", "--format", "hex"], b"incq %r16").0, 0);
}
