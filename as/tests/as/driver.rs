//! The command in the place of `as`, and the library in a build script.

use std::fs;

use opsmith_as::Build;

use crate::contents::facts;
use crate::{folder_with_links, run, try_run};

#[test]
fn the_name_or_the_flags_choose_the_instruction_set() {
    let folder = folder_with_links();
    let (folder, bin) = (folder.path(), folder.path().join("bin"));
    fs::create_dir(folder.join("inc")).unwrap();
    fs::write(folder.join("inc/ret.inc"), ".if N == 2\nret\n.endif").unwrap();
    fs::write(folder.join("in.s"), ".include \"ret.inc\"").unwrap();
    fs::write(folder.join("flags"), "-I 'inc' --defsym N=2\n").unwrap();
    // The bytes are those of the manuals.
    for (command, code) in [
        ("x86_64-linux-gnu-as --64", "[c3]"),
        ("as --64 --noexecstack", "[c3]"),
        ("aarch64-linux-gnu-as", "[c0, 03, 5f, d6]"),
        ("as -EL -mabi=lp64 -march=armv8.2-a+crypto", "[c0, 03, 5f, d6]"),
        ("riscv64-linux-gnu-as", "[82, 80]"),
        ("as --traditional-format -fpic -march rv64imafd -mabi lp64d", "[67, 80, 00, 00]"),
    ] {
        run(folder, &format!("{}/{command} @flags -o out.o in.s", bin.display()));
        assert!(
            facts(&fs::read(folder.join("out.o")).unwrap()).contains(&format!(".text+0x0000: {code}")),
            "{command}"
        );
    }
}

#[test]
fn a_failure_has_its_status_and_leaves_the_old_object() {
    let folder = folder_with_links();
    let (folder, bin) = (folder.path(), folder.path().join("bin"));
    fs::write(folder.join("in.s"), ".warning \"careful\"\n.ifdef BAD\nbad\n.endif").unwrap();
    fs::write(folder.join("out.o"), "precious").unwrap();
    for (flags, status, message) in [
        ("--defsym BAD=1", 1, "error: in.s:3:1: unknown mnemonic `bad`"),
        ("--fatal-warnings", 1, "warning: in.s:1:1: careful"),
        ("--32", 2, "error: the flag `--32` is not supported"),
        ("--target=aarch64-apple-darwin", 2, "objects are ELF, not Mach-O or COFF"),
        ("missing.s", 1, "cannot read missing.s"),
    ] {
        let output = try_run(folder, &format!("{}/x86_64-linux-gnu-as -o out.o in.s {flags}", bin.display()));
        let told = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && told.contains(message), "{flags}: {told}");
        assert_eq!(fs::read_to_string(folder.join("out.o")).unwrap(), "precious");
    }
}

/// Each instruction set's part returns what the header and the build script define.
const PORTABLE: &str = "#include \"sum.h\"
    .globl answer
answer:
#if defined(__x86_64__)
    mov $SUM, %eax
#elif defined(__aarch64__)
    mov w0, SUM
#elif defined(__riscv) && defined(__linux__)
    li a0, SUM
#endif
    ret
";

/// Builds a library for `arch`, links it with `compiler`, and returns the program's status.
fn status_with_library(arch: &str, compiler: &str, emulator: &str) -> Option<i32> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("include")).unwrap();
    fs::write(folder.join("include/sum.h"), "#define SUM (BASE + 2)").unwrap();
    fs::write(folder.join("answer.S"), PORTABLE).unwrap();
    fs::write(folder.join("a-table-with-a-long-name.s"), ".data\n.globl three\nthree: .long 3").unwrap();
    fs::write(folder.join("main.c"), "int answer(void); extern int three; int main(void) { return answer() + three; }")
        .unwrap();
    let mut build = Build::new();
    build
        .files(["a-table-with-a-long-name.s", "answer.S"].map(|name| folder.join(name)))
        .include(folder.join("include"));
    build.define("BASE", "40").target(&format!("{arch}-unknown-linux-gnu")).out_dir(folder).compile("answer").unwrap();
    run(folder, &format!("{compiler} -Wl,--fatal-warnings main.c -L. -lanswer -o main"));
    try_run(folder, &format!("{emulator} {}/main", folder.display())).status.code()
}

#[test]
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")))]
fn a_build_script_gets_an_archive_that_links() {
    assert_eq!(status_with_library(std::env::consts::ARCH, "cc", ""), Some(45));
}

#[test]
#[ignore = "needs GCC's cross compilers and qemu"]
fn the_hosts_preprocessor_serves_every_target() {
    for arch in ["aarch64", "riscv64"] {
        assert_eq!(
            status_with_library(arch, &format!("{arch}-linux-gnu-gcc -static"), &format!("qemu-{arch}")),
            Some(45)
        );
    }
}

/// In GNU as one swaps `fsub` and `fsubr`, and the other makes `rax` a register. Ignoring them would give other code.
#[test]
fn flags_that_change_what_att_syntax_means_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let run = |flags: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_opsmith-as"));
        command.current_dir(&folder).arg("--64").args(flags).output().unwrap()
    };
    for flag in ["-mmnemonic=intel", "-mnaked-reg"] {
        let output = run(&[flag]);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(flag));
    }
    assert!(run(&["-mnaked-reg", "-msyntax=intel"]).status.success());
}
