//! Runs the kernels and their rewrites through the CUDA driver.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use opsmith_gpu::Sm;
use tempfile::TempDir;

use super::{suite, tools};

/// A program that runs one kernel of a cubin and prints its output.
pub struct Launcher {
    folder: TempDir,
    environment: Vec<(&'static str, OsString)>,
}

fn compile(source: &str, output: &Path, flags: &[&str]) -> Result<(), String> {
    let mut command = Command::new("cc");
    command
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/gpu").join(source))
        .arg("-I")
        .arg(tools::toolkit("include"));
    tools::output(command.arg("-o").arg(output).arg("-L").arg(output.parent().unwrap()).args(flags)).map(drop)
}

impl Launcher {
    /// Links to the system's driver.
    pub fn new() -> Result<Self, String> {
        Self::build(tempfile::tempdir().unwrap())
    }

    /// Links to `driver.c`, which executes no device code.
    pub fn with_mock_driver() -> Result<Self, String> {
        let folder = tempfile::tempdir().unwrap();
        compile("driver.c", &folder.path().join("libcuda.so.1"), &["-shared", "-fPIC"])?;
        let mut launcher = Self::build(folder)?;
        launcher.set_variable("LD_LIBRARY_PATH", launcher.folder.path().to_owned());
        Ok(launcher)
    }

    /// Sets an environment variable for the launches.
    pub fn set_variable(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.environment.push((name, value.into()));
    }

    fn build(folder: TempDir) -> Result<Self, String> {
        compile("launch.c", &folder.path().join("launch"), &["-l:libcuda.so.1"])
            .map_err(|complaint| format!("cannot build the launcher, which needs NVIDIA's driver: {complaint}"))?;
        Ok(Self { folder, environment: Vec::new() })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.folder.path().join("launch"));
        command.envs(self.environment.clone());
        command
    }

    /// How many rewrites were compared. The first difference is an error.
    pub fn compare_all(&self) -> Result<usize, String> {
        let sm: Sm = String::from_utf8_lossy(&tools::output(&mut self.command())?)
            .parse()
            .map_err(|error| format!("{error}"))?;
        let module = suite::module(sm);
        let original = tools::ptxas(&module, sm, &[])?;
        let mut rewrites = Vec::new();
        for (options, limit) in suite::settings(sm) {
            let fitting = suite::select(&module, |kernel| suite::fits(kernel, limit));
            let report = opsmith_gpu::analyse(fitting.as_bytes(), &options).map_err(|error| error.to_string())?;
            rewrites.push((limit, tools::ptxas(&report.rewritten.unwrap(), sm, &[])?));
        }

        let mut count = 0;
        for kernel in suite::kernels(sm) {
            let name = kernel.name;
            let run = |cubin: &tools::Cubin| {
                tools::output(self.command().arg(&cubin.path).arg(name)).map_err(|fault| format!("{name}: {fault}"))
            };
            let expected = run(&original)?;
            if expected.iter().all(|&byte| byte == 0) || run(&original)? != expected {
                return Err(format!("{name} writes nothing, or not the same each time"));
            }
            for (limit, cubin) in rewrites.iter().filter(|(limit, _)| suite::fits(kernel, *limit)) {
                let found = run(cubin)?;
                if found != expected {
                    let at = found.iter().zip(&expected).take_while(|(found, expected)| found == expected).count();
                    return Err(format!("{name} on {limit} registers differs from its original at byte {at}"));
                }
                println!("{sm}: {name} on {limit} registers gives the same {} bytes", found.len());
                count += 1;
            }
        }
        Ok(count)
    }
}
