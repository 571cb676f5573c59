//! `opsmith asm`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use opsmith_as::{Assembler, Error, Includes};
use opsmith_core::text::{Parser, Syntax, TextError};
use opsmith_core::{Feature, FeatureSet};
use opsmith_jit::Host;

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
    /// A directory in which `.include` and `.incbin` look
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// With `--format elf`, describe the lines of the source to a debugger
    #[arg(short = 'g')]
    debug: bool,
    /// With `--format elf`, let the linker shorten RISC-V code, as `.option relax` does
    #[arg(long)]
    relax: bool,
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
        (Arch::X64, Dialect::Att) => assemble(opsmith_x64::Parser::new(), options),
        (Arch::X64, Dialect::Intel) => assemble(opsmith_x64::IntelParser::new(), options),
        (_, Dialect::Intel) => Err(Failure::Usage("`--syntax intel` goes only with `--arch x64`".into())),
        (Arch::Aarch64, _) => assemble(opsmith_aarch64::Parser::new(), options),
        (Arch::Riscv64, _) => assemble(opsmith_riscv::Parser::new(), options),
    }
}

fn assemble<S: Syntax>(parser: Parser<S>, options: &Options) -> Result<(), Failure> {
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
    if options.format == Format::Elf {
        return write_object(&name, source, target, options);
    }
    let mut includes = Includes::new(&options.include, Path::new(&name));
    let code = parser.assemble_with(source, Some(&mut includes)).map_err(|errors| report(&errors, &name))?;
    files::write(options.output.as_deref(), |out| match options.format {
        Format::Listing => write!(out, "{}", code.listing()),
        Format::Hex => write_hex(out, code.bytes()),
        _ => out.write_all(code.bytes()),
    })
}

fn write_object<F: Feature>(
    name: &str,
    source: &str,
    target: Option<FeatureSet<F>>,
    options: &Options,
) -> Result<(), Failure> {
    let mut assembler = Assembler::new(F::INSTRUCTION_SET).debug(options.debug).relax(options.relax);
    assembler = options.include.iter().fold(assembler, Assembler::include);
    if let Some(target) = target {
        assembler = assembler.target(target);
    }
    if let Dialect::Intel = options.syntax {
        assembler = assembler.intel_syntax();
    }
    let object = assembler.assemble(name, source).map_err(|error| match error {
        Error::Text { errors, .. } => report(&errors, name),
        other => Failure::Input(other.to_string().replacen("error: ", "", 1)),
    })?;
    for warning in object.warnings() {
        let _ = write!(io::stderr(), "{}", warning.report_as("warning", name));
    }
    files::write(options.output.as_deref(), |out| out.write_all(object.bytes()))
}

fn report(errors: &TextError, name: &str) -> Failure {
    // If this fails, the status is all that is left to tell.
    let _ = io::stderr().write_all(errors.report(name).to_string().as_bytes());
    Failure::Reported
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
