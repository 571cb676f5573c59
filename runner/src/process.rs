//! Starts a program and waits for it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use crate::{Arch, Error, Program, qemu};

const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// The host's processor, or one that qemu emulates.
#[derive(Clone, Debug)]
pub struct Runner {
    /// qemu's command, and the value of its option `-cpu`.
    emulator: Option<(&'static str, String)>,
}

/// What a program has left behind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// What it wrote to its standard output.
    pub stdout: Vec<u8>,
    /// The signal that ended it, or `None` if it exited with the status 0.
    pub signal: Option<i32>,
}

impl Runner {
    /// The host's processor.
    pub fn native() -> Self {
        Self { emulator: None }
    }

    /// The processor that qemu's `-cpu` makes of `cpu`, such as `max,vlen=256`. It fails if qemu is missing or too old.
    pub fn qemu(arch: Arch, cpu: &str) -> Result<Self, Error> {
        Ok(Self { emulator: Some((qemu::find(arch)?, cpu.into())) })
    }

    /// qemu's command, unless this is the host.
    pub fn emulator(&self) -> Option<&str> {
        self.emulator.as_ref().map(|(command, _)| *command)
    }

    /// Runs `program` with `input` as its standard input, and kills it after `time_limit`.
    ///
    /// Its streams are files, so no read or write is short, and it never waits for its reader.
    pub fn run(&self, program: &Program<'_>, input: &[u8], time_limit: Duration) -> Result<Output, Error> {
        let folder = tempfile::tempdir()?;
        let [executable, stdin, stdout, stderr] =
            ["program", "stdin", "stdout", "stderr"].map(|name| folder.path().join(name));
        fs::write(&executable, program.to_elf()?)?;
        make_executable(&executable)?;
        fs::write(&stdin, input)?;

        let mut command = Command::new(self.emulator().map_or(executable.as_path(), Path::new));
        if let Some((_, cpu)) = &self.emulator {
            command.args(["-cpu", cpu]).arg(&executable);
        }
        // A core dump then goes away with the folder.
        command.current_dir(&folder);
        command.stdin(File::open(&stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);

        let status = wait(spawn(&mut command, time_limit)?, time_limit)?;
        let signal = signal(status);
        if !status.success() && signal.is_none() {
            return Err(Error::Failed(status, String::from_utf8_lossy(&fs::read(stderr)?).trim().into()));
        }
        Ok(Output { stdout: fs::read(stdout)?, signal })
    }
}

/// If another thread forks while the file is being written, its child holds the file open until it calls `exec`.
/// Linux refuses to execute the file meanwhile, so this retries.
fn spawn(command: &mut Command, time_limit: Duration) -> io::Result<Child> {
    let start = Instant::now();
    loop {
        match command.spawn() {
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy && start.elapsed() < time_limit => {}
            spawned => return spawned,
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// It polls, since a library may not take over the handler of `SIGCHLD`.
fn wait(mut child: Child, time_limit: Duration) -> Result<ExitStatus, Error> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if start.elapsed() >= time_limit {
            child.kill().and_then(|()| child.wait())?;
            return Err(Error::TimedOut(time_limit));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

#[cfg(target_os = "linux")]
fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o700))
}

#[cfg(target_os = "linux")]
fn signal(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(target_os = "linux"))]
fn make_executable(_: &Path) -> io::Result<()> {
    Err(io::Error::new(ErrorKind::Unsupported, "that takes Linux"))
}

#[cfg(not(target_os = "linux"))]
fn signal(_: ExitStatus) -> Option<i32> {
    None
}
