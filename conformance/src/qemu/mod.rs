//! Runs AArch64 and RISC-V code under qemu-user, with no cross toolchain.
//!
//! The code is a set of functions `fn(data: *mut u8, len: usize)`. One process makes any number of calls to them, and
//! each call gives back its data as the function left it, and whether it returned or raised a signal. A function has
//! 16 MiB of stack, and may change every register, the stack pointer too, as long as it returns to its caller.
//! Control registers keep what the call before left in them.

mod effects;
mod program;

use std::time::Duration;

use opsmith_runner::{Output, Runner};

use crate::Arch;
pub use effects::{Trial, Verdict};

/// Where the code lies. It cannot be written.
pub const CODE_ADDRESS: u64 = 0x1000_0000;
/// Where the data of every call ends. An access to the page from here on raises [`Ending::BadAccess`].
pub const DATA_END: u64 = 0x7000_0000;
/// The most data of one call.
pub const MAX_DATA_BYTES: usize = 64 << 20;

/// Code that takes longer counts as an endless loop.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// An emulated processor. Its methods panic if qemu is missing, refuses its options or dies.
#[derive(Clone, Debug)]
pub struct Qemu {
    arch: Arch,
    cpu: String,
}

/// One call into the code.
#[derive(Clone, Debug)]
pub struct Call {
    /// The function's offset in the code.
    pub entry: usize,
    /// Its input, which it gets at [`data_address`].
    pub data: Vec<u8>,
}

/// The result of a [`Call`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The data, as the function left it.
    pub data: Vec<u8>,
    /// How it ended.
    pub ending: Ending,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It returned.
    Returned,
    /// `SIGILL`
    IllegalInstruction,
    /// `SIGTRAP`
    Breakpoint,
    /// `SIGBUS`
    Misaligned,
    /// `SIGSEGV`
    BadAccess,
    /// Another signal, by its number.
    Signal(u8),
}

/// Where a call's data of `len` bytes starts. It is as aligned as `len` is.
pub const fn data_address(len: usize) -> u64 {
    DATA_END - len as u64
}

impl Qemu {
    /// The processor with every extension that qemu turns on for `-cpu max`.
    pub fn new(arch: Arch) -> Self {
        Self { arch, cpu: "max".into() }
    }

    /// The processor that `-cpu` makes of `options`, such as `max,sve-default-vector-length=32`.
    #[must_use]
    pub fn cpu(self, options: impl Into<String>) -> Self {
        Self { cpu: options.into(), ..self }
    }

    /// Calls the function at the start of `code`.
    pub fn run(&self, code: &[u8], data: &[u8]) -> Outcome {
        self.run_each(code, &[Call { entry: 0, data: data.to_vec() }]).remove(0)
    }

    /// Makes the calls one after the other. A signal ends only its own call.
    pub fn run_each(&self, code: &[u8], calls: &[Call]) -> Vec<Outcome> {
        let output = self.output(code, calls).unwrap_or_else(|error| panic!("{self:?}: {error}"));
        assert_eq!(output.signal, None, "a signal ended {self:?}");
        let mut rest = &output.stdout[..];
        let outcome = |(index, call): (usize, &Call)| {
            let report = rest.split_off(..8 + call.data.len());
            let report = report.unwrap_or_else(|| panic!("{self:?} ended within call {index}"));
            let ending = match report[0] {
                0 => Ending::Returned,
                4 => Ending::IllegalInstruction,
                5 => Ending::Breakpoint,
                7 => Ending::Misaligned,
                11 => Ending::BadAccess,
                other => Ending::Signal(other),
            };
            Outcome { data: report[8..].to_vec(), ending }
        };
        calls.iter().enumerate().map(outcome).collect()
    }

    fn output(&self, code: &[u8], calls: &[Call]) -> Result<Output, opsmith_runner::Error> {
        let mut input = Vec::new();
        for Call { entry, data } in calls {
            assert!(*entry < code.len(), "entry {entry} lies outside {} bytes of code", code.len());
            assert!(data.len() <= MAX_DATA_BYTES, "a call has at most {MAX_DATA_BYTES} bytes of data");
            let header = [CODE_ADDRESS + *entry as u64, data_address(data.len()), data.len() as u64];
            input.extend(header.map(u64::to_le_bytes).as_flattened());
            input.extend(data);
        }
        program::with_loop(self.arch, code, |program| {
            Runner::qemu(program.arch, &self.cpu)?.run(program, &input, TIME_LIMIT)
        })
    }
}
