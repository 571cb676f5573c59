//! Real files, each in a process of its own, beside `llvm-mc` and GNU as.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{cpu_time, peak_megabytes};
use crate::race::Report;

const ROUNDS: usize = 5;

/// Each instruction set: our name, the start of its triple, and the flags with which LLVM and GNU as take all of it.
const TARGETS: [(&str, &str, &str, &str); 3] = [
    ("x64", "x86_64", "-mattr=", "--64"),
    ("aarch64", "aarch64", "-mattr=+all", "-march=armv8.6-a+crypto+sve2"),
    ("riscv64", "riscv64", "-mattr=+m,+a,+f,+d,+c", "-march=rv64gc"),
];

/// The files of one instruction set that one peer takes.
#[derive(Default)]
struct Total {
    files: usize,
    lines: usize,
    ours: Duration,
    theirs: Duration,
    least_ratio: Option<f64>,
}

fn succeeds(command: &mut Command) -> bool {
    command.stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

pub fn run(report: &mut Report, opsmith: &Path, files: &[PathBuf], output: &Path) {
    let (mut totals, mut largest) = (BTreeMap::<_, Total>::new(), (0, None));
    for file in files {
        let command = |program: &dyn AsRef<std::ffi::OsStr>, flags: &[&str]| {
            let mut command = Command::new(program);
            command.args(flags).arg("-o").args([output, file]);
            command
        };
        let ours = |arch| command(&opsmith, &["asm", "--format", "elf", "--arch", arch]);
        // A file of data alone assembles for any instruction set, so its name is asked first.
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let named = TARGETS.iter().filter(|target| name.starts_with(target.0));
        let Some(&(arch, triple, llvm, gnu)) = named.chain(&TARGETS).find(|target| succeeds(&mut ours(target.0)))
        else {
            println!("{} is left out: we assemble it for no instruction set", file.display());
            continue;
        };
        let lines = std::fs::read(file).expect("it has been read").iter().filter(|&&byte| byte == b'\n').count();
        largest = largest.max((lines, Some((arch, file))));
        let no_relaxation = if arch == "riscv64" { "-mno-relax" } else { gnu };
        let peers = [
            ("llvm", command(&"llvm-mc-22", &[&format!("-triple={triple}-linux-gnu"), llvm, "-filetype=obj"])),
            ("gnu-as", command(&format!("{triple}-linux-gnu-as"), &[gnu, no_relaxation])),
        ];
        for (peer, mut theirs) in peers {
            if !succeeds(&mut theirs) {
                continue;
            }
            let round =
                |best: [Duration; 2], _| [best[0].min(cpu_time(&mut ours(arch))), best[1].min(cpu_time(&mut theirs))];
            let [own, other] = (0..ROUNDS).fold([Duration::MAX; 2], round);
            let (total, ratio) = (totals.entry((arch, peer)).or_default(), other.div_duration_f64(own));
            (total.files, total.lines) = (total.files + 1, total.lines + lines);
            (total.ours, total.theirs) = (total.ours + own, total.theirs + other);
            total.least_ratio = Some(total.least_ratio.map_or(ratio, |least| least.min(ratio)));
        }
    }
    for ((arch, peer), Total { files, lines, ours, theirs, least_ratio }) in totals {
        println!(
            "{arch}: {peer} takes {files} files, with {lines} lines; the least ratio of one is {:.2}",
            least_ratio.unwrap_or(0.0)
        );
        report.record(&format!("{arch}-files"), lines, &[("opsmith", ours), (peer, theirs)]);
    }
    if let (lines, Some((arch, file))) = largest {
        let mut command = Command::new(opsmith);
        command.args(["asm", "--format", "elf", "--arch", arch, "-o"]).args([output, file]);
        println!("the longest file has {lines} lines and takes {:.1} MB", peak_megabytes(&command));
    }
}
