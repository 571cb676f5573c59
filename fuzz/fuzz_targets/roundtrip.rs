//! Assembles a random instruction and requires that its oracle reads the same one back.

#![cfg_attr(fuzzing, no_main)]

use std::sync::{LazyLock, Once};

use arbitrary::Unstructured;
use opsmith_conformance::roundtrip::{arbitrary_inst, check};
use opsmith_conformance::{Arch, Isa, Oracle, aarch64::Aarch64, llvm, riscv::Riscv, x64::X64};

/// `OPSMITH_FUZZ_ARCH` keeps it to one instruction set.
fn fuzz(data: &[u8]) {
    type Entry = (Arch, fn(&mut Unstructured<'_>) -> arbitrary::Result<()>);
    const ALL: &[Entry] = &[entry::<X64>(), entry::<Aarch64>(), entry::<Riscv>()];
    const fn entry<I: Isa>() -> Entry {
        (I::ARCH, fuzz_one::<I>)
    }
    static CHOSEN: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let only = std::env::var("OPSMITH_FUZZ_ARCH").ok();
        let is_chosen = |(arch, _): &Entry| only.as_ref().is_none_or(|only| only == arch.name());
        ALL.iter().copied().filter(is_chosen).collect()
    });

    let mut input = Unstructured::new(data);
    let (_, one) = input.choose(&CHOSEN).expect("OPSMITH_FUZZ_ARCH names no instruction set");
    one(&mut input).expect("any input makes an instruction");
}

fn fuzz_one<I: Isa>(input: &mut Unstructured<'_>) -> arbitrary::Result<()> {
    let inst = arbitrary_inst::<I>(input)?;
    if !llvm::is_installed() && I::oracle(&inst) == Oracle::Llvm {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| eprintln!("warning: without LLVM 22, the forms that only it knows are left out"));
    } else if let Err(fault) = check::<I>(&inst) {
        panic!("{fault}");
    }
    Ok(())
}

opsmith_fuzz::target!(fuzz);
