//! Counts the configuration instructions of vector kernels, beside `llc -O2`.

use opsmith_examples::rvv_kernels::{self as kernels, llvm};
use opsmith_regalloc_glue::allocation::ControlFlow;

use crate::race::Report;

pub fn run(report: &mut Report) {
    let (theirs, mut totals) = (llvm::compile(), [0.0; 2]);
    for (name, kernel) in kernels::KERNELS {
        let ours = kernels::compile(name, kernel, "rv64gv".parse().unwrap()).unwrap();
        let [ours, theirs] = [ours.bytes(), &theirs[name]].map(weighted_count);
        println!("{name:<18} opsmith {ours:>4}   llvm {theirs:>4}");
        totals = [totals[0] + ours, totals[1] + theirs];
    }
    println!("{:<18} opsmith {:>4}   llvm {:>4}", "all kernels", totals[0], totals[1]);
    report.compare("vsetvli-count", "llvm", f64::from(totals[1] / totals[0]));
}

/// Each `vsetvli`, `vsetivli` and `vsetvl` counts ten times for every loop around it in the machine code.
fn weighted_count(code: &[u8]) -> f32 {
    let words: Vec<_> = code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
    let successors = |(index, &word): (usize, &u32)| {
        let (next, links) = (index as u32 + 1, word >> 7 & 31 != 0);
        let (bits, sign) =
            (|low: u32, count: u32, to: u32| (word >> low & ((1 << count) - 1)) << to, (word as i32 >> 31) as u32);
        let target = |distance: u32| (index as u32).wrapping_add_signed(distance as i32 / 4);
        match word & 0x7F {
            0x63 => vec![target(sign << 12 | bits(7, 1, 11) | bits(25, 6, 5) | bits(8, 4, 1)), next],
            0x6F if !links => vec![target(sign << 20 | bits(12, 8, 12) | bits(20, 1, 11) | bits(21, 10, 1))],
            0x67 if !links => Vec::new(),
            _ => vec![next],
        }
    };
    let successors: Vec<_> = words.iter().enumerate().map(successors).collect();
    let flow = ControlFlow::new(words.len(), |index| &successors[index]);
    (0..words.len()).filter(|&index| words[index] & 0x707F == 0x7057).map(|index| flow.weight(index)).sum()
}
