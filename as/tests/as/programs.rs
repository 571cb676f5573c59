//! C and C++ programs that GCC and Clang build through us.

use std::fs;
use std::path::Path;

use crate::{folder_with_links, run, try_run};

const SOURCES: [(&str, &str); 4] = [
    ("library.c", include_str!("programs/library.c")),
    ("main.c", include_str!("programs/main.c")),
    ("thrower.cpp", include_str!("programs/thrower.cpp")),
    ("catcher.cpp", include_str!("programs/catcher.cpp")),
];

/// What the sources compute, by the rules of their languages.
const OUTPUT: &str =
    "thread 8 101\nmain 9 102 6\nswitch 1 20 300 -4 55 0\nconstructed 1 weak 0 alias 3\nunwound 321 caught 7\n";

fn folder_with_sources() -> tempfile::TempDir {
    let folder = folder_with_links();
    SOURCES.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

/// Compiles through us. `-v` makes our command say its name, which proves that the compiler has found it.
fn compile(folder: &Path, compiler: &str, flags: &str, sources: &str) {
    let output = try_run(folder, &format!("{compiler} -Bbin/ -Wa,-v {flags} -c {sources}"));
    let told = String::from_utf8_lossy(&output.stderr);
    let is_ours = told.matches("Opsmith assembler").count() == sources.split(' ').count();
    assert!(output.status.success() && is_ours, "{compiler} {flags}: {told}");
}

fn build_and_run(arch: &str) {
    let folder = folder_with_sources();
    let folder = folder.path();
    let (gcc, clang) =
        (format!("{arch}-linux-gnu-gcc"), format!("clang-22 --target={arch}-linux-gnu -fno-integrated-as"));
    let descriptors = match arch {
        "x86_64" => "-mtls-dialect=gnu2",
        "aarch64" => "-mbranch-protection=standard",
        _ => "-mcmodel=medany",
    };
    let emulator =
        if arch == std::env::consts::ARCH { "env".into() } else { format!("qemu-{arch} -L /usr/{arch}-linux-gnu") };
    let link = |flags: &str| {
        run(folder, &format!("{arch}-linux-gnu-g++ -Wl,--fatal-warnings -Wl,-rpath,$ORIGIN -pthread {flags}"))
    };
    // Clang's debugging information for RISC-V needs relocations that GNU ld has only since 2.41.
    let lld = "-B./ -fuse-ld=lld";
    std::os::unix::fs::symlink(run(folder, "which ld.lld-22").trim(), folder.join("ld.lld")).unwrap();
    let builds = [
        (&gcc, format!("-O2 -g {descriptors}"), ""),
        (&clang, "-O2 -g -ffunction-sections -fdata-sections".into(), lld),
    ];
    for (compiler, flags, linker) in builds {
        compile(folder, compiler, &format!("{flags} -fPIC"), "library.c thrower.cpp");
        compile(folder, compiler, &format!("{flags} -fPIE"), "main.c catcher.cpp");
        link(&format!("{linker} -shared library.o thrower.o -o libshared.so"));
        link(&format!("{linker} main.o catcher.o libshared.so -Wl,--gc-sections -o program"));
        assert_eq!(run(folder, &format!("{emulator} ./program")), OUTPUT, "{compiler}");
    }
    // Absolute addresses, common symbols, and the models of thread-local storage that only a program has.
    compile(folder, &gcc, "-O1 -fno-pic -fcommon", "library.c thrower.cpp main.c catcher.cpp");
    link("-no-pie main.o catcher.o library.o thrower.o -o program");
    assert_eq!(run(folder, &format!("{emulator} ./program")), OUTPUT);
}

#[test]
#[ignore = "needs GCC and Clang 22"]
fn programs_run_on_x86_64() {
    build_and_run("x86_64");
}

#[test]
#[ignore = "needs GCC's cross compilers, Clang 22 and qemu"]
fn programs_run_on_aarch64() {
    build_and_run("aarch64");
}

#[test]
#[ignore = "needs GCC's cross compilers, Clang 22 and qemu"]
fn programs_run_on_riscv64() {
    build_and_run("riscv64");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[ignore = "needs gdb"]
fn gdb_shows_the_lines_of_c_and_of_assembly() {
    let folder = folder_with_links();
    let folder = folder.path();
    fs::write(folder.join("main.c"), "int leaf(int);\nint main(void) {\n    return leaf(40) - 42;\n}\n").unwrap();
    let leaf = "#define STEP 2\n.globl leaf\n.type leaf, @function\nleaf:\n.cfi_startproc\nlea STEP(%rdi), %eax\nret\n.cfi_endproc\n";
    fs::write(folder.join("leaf.S"), leaf).unwrap();
    fs::write(folder.join("script"), "break leaf.S:6\nrun\nbacktrace\nstepi\n").unwrap();
    compile(folder, "gcc", "-g", "main.c leaf.S");
    run(folder, "gcc main.o leaf.o -o program");
    let shown = run(folder, "gdb -nx -batch -x script program");
    for line in ["6\tlea STEP(%rdi), %eax", "in main () at main.c:3", "7\tret"] {
        assert!(shown.contains(line), "{shown}");
    }
}
