//! `opsmith asm`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use opsmith_core::text::{Parser, Syntax};
use opsmith_core::{Feature, FeatureSet};
use opsmith_jit::{Host, Machine, ObjectFile};

use crate::{Arch, Failure, files};

#[derive(Args)]
pub struct Options {
    /// The instruction set
    #[arg(long, ignore_case = true)]
    arch: Arch,
    /// What the target has beyond the baseline: features, profiles such as x86-64-v3, `host` or `all`, separated by
    /// commas; `-name` takes one away [default: accept every extension, but on RISC-V choose encodings from rv64gc]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Option<String>,
    /// The syntax of x86-64
    #[arg(long, default_value = "att")]
    syntax: Dialect,
    /// What to write
    #[arg(long, default_value = "listing", conflicts_with = "each_line")]
    format: Format,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Assemble every line on its own, and write one line for each: hex, or `error: ` and the reason
    #[arg(long)]
    each_line: bool,
    /// The file to read [default: standard input]
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Att,
    Intel,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Offsets and bytes beside the source
    Listing,
    /// One line of hexadecimal digits
    Hex,
    /// The bytes themselves
    Bin,
    /// A relocatable object file
    Elf,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    match (options.arch, options.syntax) {
        (Arch::X64, Dialect::Att) => assemble(opsmith_x64::Parser::new(), options, |_| Machine::X64),
        (Arch::X64, Dialect::Intel) => assemble(opsmith_x64::IntelParser::new(), options, |_| Machine::X64),
        (_, Dialect::Intel) => Err(Failure::Usage("`--syntax intel` goes only with `--arch x64`".into())),
        (Arch::Aarch64, _) => assemble(opsmith_aarch64::Parser::new(), options, |_| Machine::Aarch64),
        (Arch::Riscv64, _) => assemble(opsmith_riscv::Parser::new(), options, riscv_machine),
    }
}

/// The calling convention follows the extensions, as in LLVM.
fn riscv_machine(target: Option<opsmith_riscv::Features>) -> Machine {
    use opsmith_riscv::Feature;
    // `all` includes Ztso, but is not meant to choose that memory model.
    target.filter(|&target| target != FeatureSet::all()).map_or(Machine::RV64GC, |target| Machine::Riscv64 {
        float_bytes: 4 * (u8::from(target.contains(Feature::F)) + u8::from(target.contains(Feature::D))),
        compressed: target.contains(Feature::ZCA),
        total_store_order: target.contains(Feature::ZTSO),
    })
}

fn assemble<S: Syntax>(
    parser: Parser<S>,
    options: &Options,
    machine: fn(Option<FeatureSet<S::Feature>>) -> Machine,
) -> Result<(), Failure> {
    let mut parser = parser.without_relocations();
    let target = options.features.as_deref().map(features).transpose()?;
    if let Some(target) = target {
        parser = parser.target(target);
    }
    let input = files::read(options.file.as_deref())?;
    let source = &*files::decode(&input);
    if options.each_line {
        return each_line(&parser, source, options);
    }
    if options.format == Format::Listing {
        parser = parser.with_listing();
    }
    let name = files::name(options.file.as_deref(), "<stdin>");
    let located = |error| Failure::Input(format!("{name}:{error}"));
    if options.format == Format::Elf {
        let (code, symbols) = parser.assemble_object(source).map_err(located)?;
        let bytes = ObjectFile::with_symbols(machine(target), &code, symbols).and_then(|file| file.to_bytes());
        let bytes = bytes.map_err(|error| Failure::Input(format!("{name}: {error}")))?;
        return files::write(options.output.as_deref(), |out| out.write_all(&bytes));
    }
    let code = parser.assemble(source).map_err(located)?;
    files::write(options.output.as_deref(), |out| match options.format {
        Format::Listing => write!(out, "{}", code.listing()),
        Format::Hex => write_hex(out, code.bytes()),
        _ => out.write_all(code.bytes()),
    })
}

fn features<F: Feature>(list: &str) -> Result<FeatureSet<F>, Failure> {
    list.split(',').try_fold(FeatureSet::baseline(), |features, item| {
        if item.trim().eq_ignore_ascii_case("host") {
            return Ok(features.iter().chain(FeatureSet::host().iter()).collect());
        }
        features.with_list(item).map_err(|error| Failure::Usage(error.to_string()))
    })
}

fn each_line<S: Syntax>(parser: &Parser<S>, source: &str, options: &Options) -> Result<(), Failure> {
    let mut all_passed = true;
    files::write(options.output.as_deref(), |out| {
        for (index, line) in source.replace("\r\n", "\n").split_terminator(['\n', '\r']).enumerate() {
            match parser.assemble(line.trim_ascii_end()) {
                Ok(code) => write_hex(out, code.bytes())?,
                Err(error) => {
                    all_passed = false;
                    writeln!(out, "error: {}:{}: {}", index + error.line() as usize, error.column(), error.message())?;
                }
            }
        }
        Ok(())
    })?;
    if all_passed { Ok(()) } else { Err(Failure::Reported) }
}

/// In pieces, since the code can be large.
fn write_hex(out: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    bytes.chunks(4096).try_for_each(|piece| out.write_all(hex::encode(piece).as_bytes()))?;
    writeln!(out)
}
