//! Text that the printer never writes, against `llvm-mc`.

use opsmith_conformance::aarch64::cases::parse;
use opsmith_conformance::{Arch, Faults, llvm};

#[test]
#[ignore = "needs LLVM 22"]
fn other_spellings_give_what_llvm_gives() {
    let lines: Vec<_> = include_str!("spellings.s").lines().collect();
    let mut faults = Faults::default();
    for (line, theirs) in lines.iter().zip(llvm::assemble(Arch::Aarch64, &lines)) {
        let ours = parse(line);
        faults.require(line, ours.as_ref().ok() == theirs.as_ref().ok(), || format!("{ours:x?} against {theirs:x?}"));
    }
    faults.finish();
}
