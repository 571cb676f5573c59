//! Target triples.

use opsmith_core::InstructionSet;

use crate::Error;

/// The parts of a triple that mean an object format other than ELF.
const OTHER_FORMATS: [&str; 7] = ["apple", "darwin", "macos", "windows", "mingw32", "cygwin", "uefi"];

/// The instruction set of a triple such as `riscv64gc-unknown-linux-gnu`, or `None` if it names none of ours.
pub(crate) fn instruction_set(triple: &str) -> Option<InstructionSet> {
    match triple.split('-').next()? {
        "x86_64" | "amd64" | "x64" => Some(InstructionSet::X64),
        "aarch64" | "arm64" => Some(InstructionSet::Aarch64),
        name if name.starts_with("riscv64") && !name.ends_with("be") => Some(InstructionSet::Riscv64),
        _ => None,
    }
}

/// As [`instruction_set`], for a target whose objects are little-endian ELF64.
pub(crate) fn of_triple(triple: &str) -> Result<InstructionSet, Error> {
    let refuse = |reason| Error::Usage(format!("the target `{triple}` is not supported: {reason}"));
    let set = instruction_set(triple).ok_or_else(|| refuse("there are x86_64, aarch64 and riscv64"))?;
    if triple.split('-').any(|part| OTHER_FORMATS.iter().any(|other| part.starts_with(other))) {
        return Err(refuse("objects are ELF, not Mach-O or COFF"));
    }
    if triple.ends_with("x32") || triple.ends_with("ilp32") {
        return Err(refuse("pointers have 64 bits"));
    }
    Ok(set)
}
