//! The mnemonic methods with virtual registers, and code that is written once for both kinds.

mod aarch64;
mod riscv;
mod x64;

/// Gives a module `with_virtual`, and `with_both!`. They compile a function of one pointer to the data.
macro_rules! compilers {
    ($isa:ident, $abi:expr, $target:literal) => {
        type Builder<'a> = FunctionBuilder<'a, $isa>;

        fn start() -> Result<(Assembler, RegisterManager<$isa>, Signature<$isa>), Error> {
            let (target, signature) = ($target.parse()?, Signature::new($abi, &[Type::I64], &[])?);
            Ok((Assembler::with_listing().target(target), RegisterManager::new($abi, target), signature))
        }

        /// The symbolic checker proves the allocation.
        fn with_virtual(write: impl FnOnce(&mut Builder<'_>) -> Result<(), Error>) -> Result<Code, Error> {
            let (mut a, registers, signature) = start()?;
            let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
            write(&mut f)?;
            let allocated = f.allocate(&Default::default())?;
            allocated.check()?;
            allocated.emit()?;
            Ok(a.finish()?)
        }

        fn with_machine(write: impl FnOnce(&mut MachineBuilder<'_, $isa>) -> Result<(), Error>) -> Result<Code, Error> {
            let (mut a, registers, signature) = start()?;
            let mut f = MachineBuilder::new(&mut a, &registers, "f", &signature)?;
            write(&mut f)?;
            f.finish()?;
            assert_eq!(registers.family(RegisterClass::General).in_use, RegisterSet(0));
            Ok(a.finish()?)
        }
    };
}
use compilers;

macro_rules! with_both {
    ($write:ident) => {
        [with_machine(|f| $write(f))?, with_virtual(|f| $write(f))?]
    };
}
use with_both;

/// The data after the code has run on it under qemu.
fn emulate<const N: usize>(arch: opsmith_conformance::Arch, code: &opsmith_core::Code, data: [u64; N]) -> [u64; N] {
    use opsmith_conformance::qemu::{Ending, Qemu};
    let outcome = Qemu::new(arch).run(code.bytes(), data.map(u64::to_le_bytes).as_flattened());
    assert!(outcome.ending == Ending::Returned, "{}", code.listing());
    std::array::from_fn(|index| u64::from_le_bytes(outcome.data.as_chunks().0[index]))
}

/// How many lines of the listing have `text`.
fn count(code: &opsmith_core::Code, text: &str) -> usize {
    code.listing().to_string().lines().filter(|line| line.contains(text)).count()
}

fn cause<T>(result: Result<T, opsmith_regalloc_glue::Error>) -> opsmith_regalloc_glue::Error {
    result.err().expect("it should be refused").root().clone()
}
