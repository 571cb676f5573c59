//! The disassemblers.

pub mod llvm;

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use capstone::Capstone;
use capstone::arch::{BuildsCapstone, BuildsCapstoneExtraMode, BuildsCapstoneSyntax, arm64, riscv, x86};
use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter};

use crate::ADDRESS;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    /// x86-64, in AT&T syntax.
    X64,
    /// AArch64.
    Aarch64,
    /// RV64.
    Riscv64,
}

impl Arch {
    /// As `opsmith --arch` spells it.
    pub fn name(self) -> &'static str {
        ["x64", "aarch64", "riscv64"][self as usize]
    }
}

/// A disassembler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oracle {
    /// Capstone, which prints a branch target as an address (on RISC-V as a distance).
    Capstone,
    /// iced-x86, for x86-64 alone. It prints a branch target as an address.
    Iced,
    /// LLVM 22, which has to be installed. It prints a branch target as a distance.
    Llvm,
}

/// What an oracle makes of the first instruction in some code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// Its length in bytes.
    pub len: usize,
    /// Its text, with single spaces.
    pub text: String,
}

impl Reading {
    /// Joins `parts` with a space.
    pub(crate) fn new(len: usize, parts: &[&[u8]]) -> Self {
        let mut text = parts.join(&b' ');
        text.iter_mut().for_each(|byte| *byte = b' '.max(*byte));
        text.truncate(text.trim_ascii_end().len());
        text.drain(..text.len() - text.trim_ascii_start().len());
        // Few texts have a run of blanks, and looking for one needs no branch.
        if text.array_windows().fold(false, |found, pair| found | (pair == b"  ")) {
            text.dedup_by(|next, previous| [*previous, *next] == *b"  ");
        }
        Self { len, text: String::from_utf8(text).expect("a disassembler prints ASCII") }
    }
}

/// Runs a call into a disassembler's own code.
#[inline]
pub(crate) fn consult<T>(call: impl FnOnce() -> T) -> T {
    let Some(before) = CONSULTED.get() else { return call() };
    let start = Instant::now();
    let result = call();
    CONSULTED.set(Some(before + start.elapsed()));
    result
}

/// How long `work` spends in the disassemblers.
pub(crate) fn time_consulted(work: impl FnOnce()) -> Duration {
    CONSULTED.set(Some(Duration::ZERO));
    work();
    CONSULTED.take().unwrap_or_default()
}

thread_local! {
    static CAPSTONES: [Capstone; 3] = [
        Capstone::new().x86().mode(x86::ArchMode::Mode64).syntax(x86::ArchSyntax::Att).build(),
        Capstone::new().arm64().mode(arm64::ArchMode::Arm).build(),
        Capstone::new().riscv().mode(riscv::ArchMode::RiscV64).extra_mode([riscv::ArchExtraMode::RiscVC].into_iter()).build(),
    ]
    .map(|built| built.expect("capstone is compiled with these architectures"));

    static CONSULTED: Cell<Option<Duration>> = const { Cell::new(None) };

    static ICED: RefCell<GasFormatter> = RefCell::new(iced_formatter());
}

fn iced_formatter() -> GasFormatter {
    let mut formatter = GasFormatter::new();
    let options = formatter.options_mut();
    options.set_gas_show_mnemonic_size_suffix(true);
    options.set_rip_relative_addresses(true);
    options.set_always_show_segment_register(false);
    options.set_show_useless_prefixes(true);
    options.set_space_after_operand_separator(true);
    options.set_uppercase_hex(false);
    formatter
}

impl Oracle {
    /// The first instruction of `code`, which lies at [`ADDRESS`], or `None` if the oracle knows none.
    ///
    /// # Panics
    /// If the oracle is LLVM and is not installed, or is iced-x86 and `arch` is not x86-64.
    pub fn read(self, arch: Arch, code: &[u8]) -> Option<Reading> {
        match self {
            Self::Capstone => CAPSTONES.with(|capstones| {
                let instructions = consult(|| capstones[arch as usize].disasm_count(code, ADDRESS, 1)).ok()?;
                let first = instructions.first()?;
                let reading = Reading::new(first.len(), &[first.mnemonic()?.as_bytes(), first.op_str()?.as_bytes()]);
                consult(|| drop(instructions));
                Some(reading)
            }),
            Self::Iced => {
                assert_eq!(arch, Arch::X64, "iced-x86 knows one instruction set");
                let mut text = String::with_capacity(64);
                let instruction = consult(|| {
                    let instruction = Decoder::with_ip(64, code, ADDRESS, DecoderOptions::NONE).decode();
                    ICED.with_borrow_mut(|formatter| formatter.format(&instruction, &mut text));
                    instruction
                });
                (!instruction.is_invalid()).then(|| Reading::new(instruction.len(), &[text.as_bytes()]))
            }
            Self::Llvm => llvm::read(arch, code),
        }
    }
}
