//! The `opsmith` command beside `llvm-mc`. Both read a file and write an object, and are charged their CPU time.
//!
//! Files after `text` on the command line take the place of the generated texts.

mod files;
mod programs;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use object::{Object, ObjectSection};
use wait4::Wait4;

use crate::race::Report;
use programs::{DIALECTS, Dialect};

const LINES: usize = 1_000_000;
const ROUNDS: usize = 3;

pub fn run(report: &mut Report) {
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let [source, ours, theirs] = ["source.s", "ours.o", "theirs.o"].map(|name| folder.path().join(name));
    let (opsmith, named) = (opsmith(), crate::files());
    if !named.is_empty() {
        return files::run(report, &opsmith, &named, &ours);
    }
    for dialect in &DIALECTS {
        let assemble = |format| {
            let mut command = Command::new(&opsmith);
            command
                .args(["asm", "--arch", dialect.arch, "--features", "all", "--format", format, "-o"])
                .args([&ours, &source]);
            command
        };
        let mut llvm = Command::new("llvm-mc-22");
        llvm.args(dialect.llvm).args(["-filetype=obj", "-o"]).args([&theirs, &source]);

        let program = dialect.program(LINES);
        fs::write(&source, &program).expect("the source can be written");
        let mut best = [Duration::MAX; 2];
        for _ in 0..ROUNDS {
            best = [best[0].min(cpu_time(&mut assemble("elf"))), best[1].min(cpu_time(&mut llvm))];
            assert!(code(&ours) == code(&theirs), "on {}, the code or the relocated places differ", dialect.arch);
        }
        let workload = format!("{}-text", dialect.arch);
        report.record(&workload, program.lines().count(), &[("opsmith", best[0]), ("llvm", best[1])]);

        growth(&workload, &source, &mut assemble("elf"), |count| Some(dialect.program(count)));
        growth(&format!("{}-chain", dialect.arch), &source, &mut assemble("bin"), |count| dialect.chain(count));
        check_chain(dialect, &ours);
    }
}

/// The command that `OPSMITH` names, or else a release build of it.
fn opsmith() -> PathBuf {
    env::var_os("OPSMITH").map_or_else(|| build().expect("the command builds"), PathBuf::from)
}

fn build() -> Option<PathBuf> {
    let arguments = ["build", "--quiet", "--release", "-p", "opsmith", "--message-format=json-render-diagnostics"];
    let output = Command::new(env!("CARGO")).args(arguments).stderr(Stdio::inherit()).output().ok()?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from))
}

fn cpu_time(command: &mut Command) -> Duration {
    let ended = command.spawn().and_then(Wait4::wait4).unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(ended.status.success(), "{command:?} fails");
    ended.rusage.utime + ended.rusage.stime
}

/// It asks GNU `time`, since a child of this process would count this one's memory too.
fn peak_megabytes(command: &Command) -> f64 {
    let arguments = [OsStr::new("-f%M"), command.get_program()].into_iter().chain(command.get_args());
    let output = Command::new("time").args(arguments).output().expect("GNU time is installed");
    String::from_utf8_lossy(&output.stderr).trim().parse::<f64>().expect("it prints kilobytes") / 1024.0
}

/// The bytes of `.text`, and the places in it that are left to the linker.
fn code(path: &Path) -> (Vec<u8>, Vec<u64>) {
    let bytes = fs::read(path).expect("the object was written");
    let file = object::File::parse(&*bytes).expect("it is an object");
    let text = file.section_by_name(".text").expect("it has code");
    let mut places: Vec<_> = text.relocations().map(|(offset, _)| offset).collect();
    places.sort_unstable();
    (text.data().expect("the code is in the file").into(), places)
}

fn growth(workload: &str, source: &Path, command: &mut Command, text: impl Fn(usize) -> Option<String>) {
    for count in [LINES / 10, LINES] {
        let Some(text) = text(count) else { return };
        fs::write(source, text).expect("the source can be written");
        let time = (0..ROUNDS).map(|_| cpu_time(command)).min().unwrap_or_default().as_secs_f64();
        println!("{workload:<18} {count:>10} {:>8.1} ms {:>6.1} MB", 1e3 * time, peak_megabytes(command));
    }
}

/// The chain measures nothing unless every branch has grown.
fn check_chain(dialect: &Dialect, output: &Path) {
    if let Some((_, gap)) = dialect.branch {
        let bytes = fs::metadata(output).expect("the code was written").len() as usize;
        assert!(bytes >= LINES * (gap + 4), "on {}, some branches stayed short", dialect.arch);
    }
}
