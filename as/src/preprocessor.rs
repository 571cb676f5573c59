//! Runs the host's C preprocessor as if it were the target's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use opsmith_core::InstructionSet;

use crate::{Error, files};

/// What GCC and Clang define for every 64-bit ELF target, as far as assembly files ask.
#[rustfmt::skip]
const COMMON: [&str; 12] = [
    "__ASSEMBLER__=1", "__ELF__=1", "__GNUC__=4", "__LP64__=1", "_LP64=1", "__SIZEOF_POINTER__=8", "__SIZEOF_LONG__=8",
    "__ORDER_LITTLE_ENDIAN__=1234", "__ORDER_BIG_ENDIAN__=4321", "__BYTE_ORDER__=1234", "__USER_LABEL_PREFIX__=",
    "__REGISTER_PREFIX__=",
];

/// A part of a triple with what it defines.
#[rustfmt::skip]
const SYSTEMS: [(&str, &[&str]); 6] = [
    ("linux", &["__linux__", "__linux", "__unix__"]), ("android", &["__ANDROID__"]), ("freebsd", &["__FreeBSD__", "__unix__"]),
    ("netbsd", &["__NetBSD__", "__unix__"]), ("openbsd", &["__OpenBSD__", "__unix__"]), ("fuchsia", &["__Fuchsia__"]),
];

/// What a compiler for the target defines, each as the operand of `-D`.
pub(crate) fn predefined(set: InstructionSet, triple: &str) -> Vec<&'static str> {
    let mut macros = COMMON.to_vec();
    macros.extend(SYSTEMS.iter().filter(|system| triple.contains(system.0)).flat_map(|system| system.1));
    macros.extend(if triple.contains("-none") { &[][..] } else { &["__PIC__=2", "__pic__=2"] });
    macros.extend(match set {
        InstructionSet::X64 => &["__x86_64__", "__x86_64", "__amd64__", "__amd64", "__SSE__", "__SSE2__"][..],
        InstructionSet::Aarch64 => &["__aarch64__", "__AARCH64EL__", "__ARM_64BIT_STATE", "__ARM_ARCH=8", "__ARM_NEON"],
        _ => &["__riscv", "__riscv_xlen=64", "__riscv_mul", "__riscv_div", "__riscv_atomic", "__riscv_compressed"],
    });
    if set == InstructionSet::Riscv64 {
        let is_soft = triple.starts_with("riscv64i");
        macros.extend(if is_soft {
            &["__riscv_float_abi_soft"][..]
        } else {
            &["__riscv_float_abi_double", "__riscv_flen=64"]
        });
    }
    macros
}

/// The text of `path` after `command`, which takes the flags of GCC or Clang. It has line markers.
pub(crate) fn run(
    command: &[OsString],
    macros: &[&str],
    directories: &[PathBuf],
    path: &Path,
) -> Result<String, Error> {
    let (program, arguments) =
        command.split_first().ok_or_else(|| Error::Usage("the preprocessor has no name".into()))?;
    let mut command = Command::new(program);
    // The host's own macros and headers would describe the wrong machine.
    command.args(arguments).args(["-E", "-undef", "-nostdinc", "-x", "assembler-with-cpp"]);
    macros.iter().for_each(|definition| _ = command.arg(format!("-D{definition}")));
    directories.iter().for_each(|directory| _ = command.arg("-I").arg(directory));
    let output = command.arg(path).output();
    let output =
        output.map_err(|error| Error::Io(format!("cannot run the C preprocessor {}: {error}", program.display())))?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Io(format!("the C preprocessor has refused {}:\n{}", path.display(), message.trim_end())));
    }
    Ok(files::decode(&output.stdout).into_owned())
}

/// The files that the line markers of a preprocessed text name.
pub(crate) fn files_in(text: &str) -> impl Iterator<Item = PathBuf> {
    let names = text.lines().filter_map(|line| line.strip_prefix("# ")?.split_once(" \"")?.1.rsplit_once('"'));
    names.map(|(name, _)| PathBuf::from(name.replace("\\\\", "\\"))).filter(|path| path.is_file())
}
