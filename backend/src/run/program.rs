//! A program that makes a list of calls and writes their results to its standard output.

use std::collections::HashMap;

use cranelift_codegen::ir::Function;
use opsmith_core::Symbol;
use opsmith_runner::calls::{self, CODE, Calls, MOST_CODE_BYTES};
use opsmith_runner::{Arch, Output, Runner};

use super::limit::TIME_LIMIT;
use super::{Call, throw};
use crate::{Backend, Error, Module, Target};

pub(super) struct Program {
    /// What the processor has to have.
    pub target: Target,
    /// By function.
    result_counts: Vec<usize>,
    /// The code, which lies at [`CODE`].
    image: Vec<u8>,
    driver: u64,
    /// By function that is called: its address, and that of its trampoline.
    addresses: Vec<Option<[u64; 2]>>,
}

fn arch(target: Target) -> Arch {
    match target {
        Target::X64(_) => Arch::X64,
        Target::Aarch64(_) => Arch::Aarch64,
        Target::Riscv64(_) => Arch::Riscv64,
    }
}

impl Program {
    pub fn new(backend: Backend, functions: &[Function], called: &[usize]) -> Result<Self, Error> {
        let (target, tested) = (backend.target(), backend.compile(functions)?);
        // The driver, the library functions in the order of their symbols, and the trampolines.
        let mut support = vec![calls::driver(arch(target))];
        for name in tested.symbols() {
            let missing = || Error::Unsupported(format!("a use of {name}, which is not defined,"));
            let function = calls::library_function(name).or_else(|| calls::memory_function(name));
            support.push(function.or_else(|| (name == throw::THROW).then(throw::function)).ok_or_else(missing)?);
        }
        let mut known = HashMap::new();
        let mut trampolines = vec![None; functions.len()];
        for &function in called {
            let (signature, index) = (&functions[function].signature, support.len());
            trampolines[function] = Some(*known.entry(signature).or_insert_with(|| {
                let types = signature.params.iter().map(|parameter| parameter.value_type);
                support.push(calls::trampoline(&format!("u0:{index}"), signature, types, signature.returns.len()));
                index
            }));
        }
        let support = cranelift_reader::parse_functions(&support.concat()).expect("this is CLIF");
        let target = with_library_features(target, &tested);
        let support = backend.with_target(target).compile(&support)?;

        let mut image = calls::system_call(arch(target)).to_vec();
        let [at_support, at_tested] = [support.code(), tested.code()].map(|code| {
            let offset = image.len().next_multiple_of(code.alignment().max(16));
            image.resize(offset + code.bytes().len(), 0);
            offset
        });
        let address = |offset: usize| CODE + offset as u64;
        let supporting = |index: usize| address(at_support + support.entries()[index]);
        let unwinder = [throw::resume(arch(target)), &throw::table(&tested, address(at_tested))];
        let [resume, table] = unwinder.map(|bytes| {
            image.resize(image.len().next_multiple_of(size_of::<u64>()), 0);
            image.extend(bytes);
            address(image.len() - bytes.len())
        });
        let raw = |symbol: Symbol| match support.symbols()[symbol.index() as usize].as_str() {
            throw::RESUME => Some(resume),
            throw::TABLE => Some(table),
            // The system call.
            _ => Some(CODE),
        };
        support.code().load(&mut image[at_support..], address(at_support), raw)?;
        let library = |symbol: Symbol| Some(supporting(1 + symbol.index() as usize));
        tested.code().load(&mut image[at_tested..], address(at_tested), library)?;
        let entries = tested.entries().iter().zip(trampolines);
        let addresses =
            entries.map(|(entry, trampoline)| Some([address(at_tested + entry), supporting(trampoline?)])).collect();
        let result_counts = functions.iter().map(|function| function.signature.returns.len()).collect();
        Ok(Self { target, result_counts, image, driver: supporting(0), addresses })
    }

    /// Makes the calls in one process, up to the first that raises a signal.
    pub fn run(&self, runner: &Runner, calls: &[Call]) -> Result<Output, Error> {
        if self.image.len() as u64 > MOST_CODE_BYTES {
            return Err(Error::Execution("the code is larger than 1 GiB".into()));
        }
        let mut all = Calls::default();
        for Call { function, arguments } in calls {
            let [address, trampoline] = self.addresses[*function].expect("the program was made for these calls");
            let slots = all.push(address, trampoline, arguments.len(), self.result_counts[*function]);
            arguments.iter().zip(slots).for_each(|(argument, slot)| argument.write_to_slice_le(slot));
        }
        let failure =
            |error| Error::Execution(format!("{}: {error}", runner.emulator().unwrap_or("cannot run the code")));
        all.run(runner, arch(self.target), &self.image, self.driver, TIME_LIMIT).map_err(failure)
    }
}

/// As a C library does, the library's `fma` uses the processor's instruction.
fn with_library_features(target: Target, tested: &Module) -> Target {
    match target {
        Target::X64(features) if tested.symbols().iter().any(|name| name.starts_with("%Fma")) => {
            Target::X64(features.with(opsmith_x64::Feature::FMA))
        }
        other => other,
    }
}
