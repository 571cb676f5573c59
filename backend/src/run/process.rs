//! Starts an executable on the processor, or else under qemu-user.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use opsmith_core::{Feature, FeatureSet};
use opsmith_regalloc_glue::Host;

use crate::{Error, Target};

/// After this long, the code is taken to loop for ever.
const PATIENCE: Duration = Duration::from_secs(60);

/// The standard output, and the signal that ended the program, if one did.
pub(super) fn run(target: Target, executable: &[u8]) -> Result<(Vec<u8>, Option<i32>), Error> {
    let emulator = emulator(target);
    try_run(emulator.as_ref(), executable).map_err(|error| {
        Error::Execution(match (&emulator, error.kind()) {
            (Some((name, _)), ErrorKind::NotFound) => format!("{name} was not found; it is part of qemu-user"),
            (Some((name, _)), _) => format!("{name}: {error}"),
            (None, _) => format!("cannot run the code: {error}"),
        })
    })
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
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy && start.elapsed() < PATIENCE => pause(),
            spawned => break spawned?,
        }
    };
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if start.elapsed() < PATIENCE => pause(),
            None => {
                child.kill().and_then(|()| child.wait())?;
                return Err(io::Error::other(format!("it was still running after {PATIENCE:?}")));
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
