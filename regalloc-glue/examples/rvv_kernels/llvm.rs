//! The same kernels from LLVM, for the tests and the benchmark.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

/// The code of each kernel, by its name. It is for RV64GV, so every instruction is a word.
pub fn compile() -> BTreeMap<String, Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str, input: &str| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        let child = command.args(words).current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("{line}: {error}; scripts/test installs LLVM 22"));
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{line} failed");
        output.stdout
    };
    let source = include_str!("kernels.ll");
    run("llc-22 -O2 -mtriple=riscv64 -mattr=+m,+a,+d,+v --function-sections -filetype=obj -o all.o", source);
    let names = source.lines().filter_map(|line| line.strip_prefix("define void @")?.split('(').next());
    names.map(|name| (name.into(), run(&format!("llvm-objcopy-22 -O binary -j .text.{name} all.o -"), ""))).collect()
}
