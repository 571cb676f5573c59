//! Finds qemu-user.

use std::process::{Command, Stdio};

use crate::{Arch, Error};

/// The command that emulates `arch`. A qemu that is too old is refused here, as its failures would look like the code's.
pub(crate) fn find(arch: Arch) -> Result<&'static str, Error> {
    // qemu 7.2 added AVX, and 8.2 RISC-V's `-cpu max`.
    let (command, oldest) = match arch {
        Arch::X64 => ("qemu-x86_64", (7, 2)),
        Arch::Aarch64 => ("qemu-aarch64", (0, 0)),
        Arch::Riscv64 => ("qemu-riscv64", (8, 2)),
    };
    let output = Command::new(command).arg("--version").stdin(Stdio::null()).output();
    let output = output.map_err(|error| Error::QemuUnavailable(command, error))?;
    match version(&String::from_utf8_lossy(&output.stdout)) {
        Some(found) if found < oldest => Err(Error::QemuTooOld { command, found, oldest }),
        _ => Ok(command),
    }
}

/// The major and minor version in a text such as "qemu-riscv64 version 10.0.2 (Debian)".
fn version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split_once(" version ")?.1.split(['.', ' ']).map_while(|number| number.parse().ok());
    numbers.next().zip(numbers.next())
}
