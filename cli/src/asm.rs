//! `opsmith asm`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use opsmith_core::text::{Parser, Syntax, TextError};
use opsmith_core::{Code, Feature, FeatureSet};
use opsmith_jit::Host;

use crate::{Arch, Failure, files};

#[derive(Args)]
pub struct Options {
    /// The instruction set
    #[arg(long, ignore_case = true)]
    arch: Arch,
    /// What the target has beyond the baseline: features, profiles such as x86-64-v3, or `host`, separated by commas;
    /// `-name` takes one away [default: every extension]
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
}

pub fn run(options: &Options) -> Result<(), Failure> {
    match (options.arch, options.syntax) {
        (Arch::X64, Dialect::Att) => assemble(opsmith_x64::Parser::new(), options),
        (Arch::X64, Dialect::Intel) => assemble(opsmith_x64::IntelParser::new(), options),
        (_, Dialect::Intel) => Err(Failure::Usage("`--syntax intel` goes only with `--arch x64`".into())),
        (Arch::Aarch64, _) => assemble(opsmith_aarch64::Parser::new(), options),
        (Arch::Riscv64, _) => assemble(opsmith_riscv::Parser::new(), options),
    }
}

fn assemble<S: Syntax>(parser: Parser<S>, options: &Options) -> Result<(), Failure> {
    let mut parser = parser.without_relocations();
    if let Some(list) = &options.features {
        parser = parser.target(features(list)?);
    }
    let source = files::read(options.file.as_deref())?;
    if options.each_line {
        return each_line(&parser, &source, options);
    }
    if options.format == Format::Listing {
        parser = parser.with_listing();
    }
    let name = files::name(options.file.as_deref(), "<stdin>");
    let code = assemble_bytes(&parser, &source).map_err(|error| Failure::Input(format!("{name}:{error}")))?;
    files::write(options.output.as_deref(), |out| match options.format {
        Format::Listing => write!(out, "{}", code.listing()),
        Format::Hex => write_hex(out, &code),
        Format::Bin => out.write_all(code.bytes()),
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

fn assemble_bytes<S: Syntax>(parser: &Parser<S>, source: &[u8]) -> Result<Code, TextError> {
    parser.assemble(str::from_utf8(source).map_err(|error| {
        TextError::after(
            &String::from_utf8_lossy(&source[..error.valid_up_to()]),
            "this is not UTF-8; save the file as UTF-8",
        )
    })?)
}

fn each_line<S: Syntax>(parser: &Parser<S>, source: &[u8], options: &Options) -> Result<(), Failure> {
    let mut all_passed = true;
    files::write(options.output.as_deref(), |out| {
        for (index, line) in source.split_inclusive(|&byte| byte == b'\n').enumerate() {
            match assemble_bytes(parser, line.trim_ascii_end()) {
                Ok(code) => write_hex(out, &code)?,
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

fn write_hex(out: &mut dyn Write, code: &Code) -> io::Result<()> {
    code.bytes().iter().try_for_each(|byte| write!(out, "{byte:02x}"))?;
    writeln!(out)
}
