//! Whole programs from files: the time, the memory and the size of the code at each tier, and with each of Cranelift's
//! allocators.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cranelift_codegen::ir::Function;

use super::compilers::{self, Compiler, PEERS, TIERS};
use crate::race::Report;

/// The best counts.
const ROUNDS: usize = 3;

fn read(file: &Path) -> Vec<Function> {
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
    let functions = text.and_then(|text| cranelift_reader::parse_functions(&text).map_err(|error| error.to_string()));
    functions.unwrap_or_else(|error| {
        eprintln!("error: {}: {error}", file.display());
        std::process::exit(2)
    })
}

pub fn run(report: &mut Report, files: &[PathBuf]) {
    compilers::answer_parent(|| read(&files[0]));
    // By the name of a measure and of a peer, the sum of the logarithms of its ratios.
    let mut means = BTreeMap::<(String, &str), f64>::new();
    for file in files {
        let (functions, program) = (read(file), file.file_stem().unwrap_or_default().display());
        let instructions: usize = functions.iter().map(|function| function.dfg.num_insts()).sum();
        println!("{program}: {} functions, {instructions} instructions", functions.len());
        for arch in ["x86_64", "aarch64", "riscv64"] {
            let names = [TIERS, PEERS].concat();
            let mut best = vec![(Duration::MAX, 0); names.len()];
            for _ in 0..ROUNDS {
                for (name, best) in names.iter().zip(&mut best) {
                    *best = Compiler::new(arch, name).compile(&mut functions.clone()).min(*best);
                }
            }
            let cost = |(&name, (time, bytes)): (&&'static str, (Duration, usize))| {
                let memory =
                    (arch == "x86_64").then(|| compilers::in_fresh_process(name, file)).flatten().map(|it| it.1);
                let (milliseconds, peak) = (time.as_secs_f64() * 1e3, memory.map(|it| format!("{it:>7.1} MB")));
                println!("  {arch:<8} {name:<13} {milliseconds:>8.1} ms {bytes:>9} bytes {}", peak.unwrap_or_default());
                (name, [("compile", Some(milliseconds)), ("size", Some(bytes as f64)), ("memory", memory)])
            };
            let costs: Vec<_> = names.iter().zip(best).map(cost).collect();
            let (ours, theirs) = costs.split_at(TIERS.len());
            for ((tier, ours), (peer, theirs)) in ours.iter().flat_map(|ours| theirs.iter().map(move |it| (ours, it))) {
                for (&(measure, ours), &(_, theirs)) in ours.iter().zip(theirs) {
                    let Some(ratio) = theirs.zip(ours).map(|(theirs, ours)| theirs / ours) else { continue };
                    if (arch, measure) == ("x86_64", "compile") {
                        report.compare(&format!("clif-{program}-{tier}-{measure}"), peer, ratio);
                    }
                    *means.entry((format!("clif-{arch}-{tier}-{measure}"), peer)).or_default() += ratio.ln();
                }
            }
        }
    }
    for ((workload, peer), sum) in means {
        report.compare(&workload, peer, (sum / files.len() as f64).exp());
    }
}
