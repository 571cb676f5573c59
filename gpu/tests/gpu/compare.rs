//! Runs the kernels and their rewrites through the CUDA driver.

use std::path::Path;
use std::process::Command;

use opsmith_gpu::Sm;
use tempfile::TempDir;

use crate::{suite, tools};

pub struct Launcher {
    folder: TempDir,
    environment: Vec<(&'static str, String)>,
}

fn compile(source: &str, output: &Path, flags: &[&str]) -> Result<(), String> {
    let mut command = Command::new("cc");
    command.arg(tools::source_file("tests/gpu/c").join(source)).arg("-I").arg(tools::toolkit("include"));
    tools::output(command.arg("-o").arg(output).arg("-L").arg(output.parent().unwrap()).args(flags)).map(drop)
}

impl Launcher {
    /// Links to the system's driver, or else to one that is built from the given source.
    pub fn build(driver: Option<&str>) -> Result<Self, String> {
        let (folder, mut environment) = (tempfile::tempdir().unwrap(), Vec::new());
        if let Some(source) = driver {
            compile(source, &folder.path().join("libcuda.so.1"), &["-shared", "-fPIC"])?;
            environment.push(("LD_LIBRARY_PATH", folder.path().display().to_string()));
        }
        compile("launch.c", &folder.path().join("launch"), &["-l:libcuda.so.1"])
            .map_err(|complaint| format!("cannot build the launcher, which needs NVIDIA's driver: {complaint}"))?;
        Ok(Self { folder, environment })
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

#[test]
#[ignore = "needs NVIDIA's tools"]
fn the_comparison_finds_one_flipped_bit_behind_a_mock_driver() {
    let sm = "90".parse().unwrap();
    let original = tools::ptxas(&suite::module(sm), sm, &[]).unwrap().path;
    let mut launcher = Launcher::build(Some("driver.c")).unwrap();
    launcher.environment.extend([("ORIGINAL", original.display().to_string()), ("FAULTY", String::new())]);
    // Thirteen kernels in three ways, less the two wide ones under each of the two limits.
    assert_eq!(launcher.compare_all(), Ok(13 * 3 - 4));
    launcher.environment.push(("FAULTY", "stencil".into()));
    assert_eq!(launcher.compare_all(), Err("stencil on 255 registers differs from its original at byte 1001".into()));
}
