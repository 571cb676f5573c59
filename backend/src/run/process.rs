//! Starts an executable on the processor, or else under qemu-user.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use opsmith_core::{Feature, FeatureSet};
use opsmith_regalloc_glue::Host;

use super::limit::TIME_LIMIT;
use crate::{Error, Target};

/// The oldest qemu that can serve: 7.2 has brought AVX, and 8.2 RISC-V's processor `max`.
const OLDEST_QEMU: [(&str, (u32, u32)); 2] = [("qemu-x86_64", (7, 2)), ("qemu-riscv64", (8, 2))];

/// The standard output, and the signal that ended the program, if one did.
pub(super) fn run(target: Target, executable: &[u8]) -> Result<(Vec<u8>, Option<i32>), Error> {
    let emulator = emulator(target);
    emulator.iter().try_for_each(|(name, _)| check_emulator(name))?;
    try_run(emulator.as_ref(), executable).map_err(|error| {
        Error::Execution(match &emulator {
            Some((name, _)) => format!("{name}: {error}"),
            None => format!("cannot run the code: {error}"),
        })
    })
}

/// Refuses a qemu that is missing or too old, which would else look like a fault of the code.
fn check_emulator(name: &str) -> Result<(), Error> {
    let output = Command::new(name).arg("--version").stdin(Stdio::null()).output().map_err(|error| {
        Error::Environment(match error.kind() {
            ErrorKind::NotFound => format!("{name} was not found; it is part of qemu-user"),
            _ => format!("{name}: {error}"),
        })
    })?;
    let text = String::from_utf8_lossy(&output.stdout);
    let mut numbers =
        text.split_once(" version ").unwrap_or_default().1.split(['.', ' ']).map_while(|it| it.parse().ok());
    match (numbers.next().zip(numbers.next()), OLDEST_QEMU.iter().find(|oldest| oldest.0 == name)) {
        (Some(found @ (major, minor)), Some(&(_, oldest))) if found < oldest => Err(Error::Environment(format!(
            "{name} {major}.{minor} is too old; it takes {}.{} or later, which Debian 12 has in its backports",
            oldest.0, oldest.1
        ))),
        _ => Ok(()),
    }
}

/// The command and its `-cpu`, unless the host can run the code.
fn emulator(target: Target) -> Option<(String, String)> {
    fn lacks<F: Feature>(host: FeatureSet<F>, wanted: FeatureSet<F>) -> bool {
        !wanted.iter().all(|feature| host.contains(feature))
    }
    let (arch, is_lacking, cpu) = match target {
        Target::X64(wanted) => ("x86_64", lacks(Host::host(), wanted), "max".into()),
        Target::Aarch64(wanted) => ("aarch64", lacks(Host::host(), wanted), "max".into()),
        Target::Riscv64(wanted) => {
            let length = |name: &str| name.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok();
            let bits = wanted.iter().filter_map(|feature| length(feature.name())).fold(128, u32::max);
            // Agnostic lanes turn to ones, so that code which relies on them shows.
            ("riscv64", lacks(Host::host(), wanted), format!("max,vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true"))
        }
    };
    (is_lacking || arch != std::env::consts::ARCH).then(|| (format!("qemu-{arch}"), cpu))
}

/// The streams are files, so that no write is short and the program never waits for its reader.
fn try_run(emulator: Option<&(String, String)>, executable: &[u8]) -> io::Result<(Vec<u8>, Option<i32>)> {
    let folder = tempfile::tempdir()?;
    let [program, output, errors] = ["program", "output", "errors"].map(|name| folder.path().join(name));
    fs::write(&program, executable)?;
    make_executable(&program)?;
    let mut command = Command::new(emulator.map_or(program.as_os_str(), |(name, _)| name.as_ref()));
    if let Some((_, cpu)) = emulator {
        command.args(["-cpu", cpu]).arg(&program);
    }
    command
        .current_dir(folder.path())
        .stdin(Stdio::null())
        .stdout(File::create(&output)?)
        .stderr(File::create(&errors)?);

    let (start, pause) = (Instant::now(), || std::thread::sleep(Duration::from_millis(1)));
    let mut child = loop {
        match command.spawn() {
            // A process that another thread is starting may still hold the file open for writing.
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy && start.elapsed() < TIME_LIMIT => pause(),
            spawned => break spawned?,
        }
    };
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if start.elapsed() < TIME_LIMIT => pause(),
            None => {
                child.kill().and_then(|()| child.wait())?;
                return Err(io::Error::other(format!("it was still running after {TIME_LIMIT:?}")));
            }
        }
    };
    if !status.success() && signal(status).is_none() {
        return Err(io::Error::other(format!("{status}: {}", fs::read_to_string(errors)?.trim())));
    }
    Ok((fs::read(output)?, signal(status)))
}

#[cfg(target_os = "linux")]
fn make_executable(file: &std::path::Path) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o700))
}

#[cfg(target_os = "linux")]
fn signal(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(target_os = "linux"))]
fn make_executable(_: &std::path::Path) -> io::Result<()> {
    Err(io::Error::new(ErrorKind::Unsupported, "that takes Linux"))
}

#[cfg(not(target_os = "linux"))]
fn signal(_: ExitStatus) -> Option<i32> {
    None
}
