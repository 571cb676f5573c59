//! The command that stands in for GNU as.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::flags::Invocation;
use crate::{Assembler, Error, files};

const VERSION: &str = concat!("Opsmith assembler ", env!("CARGO_PKG_VERSION"));

const USAGE: &str = "\
usage: as [FLAG...] [FILE...]

Assembles the files, or standard input, into one ELF object. It takes the flags that GCC and Clang pass to GNU as.

  -o OUT               the object [default: a.out]
  -I DIR               where .include and .incbin look
  --target=TRIPLE      the target [default: the start of this program's name, or else the host]
  -march=, -mcpu=      the extensions [default: all]
  --defsym NAME=VALUE  defines a constant
  -g                   describes the lines of the source to a debugger
  -mno-relax, -fpic, -mabi=   for RISC-V";

/// The triple in a name such as `aarch64-linux-gnu-as`. It is empty for `as`.
fn triple_in(program: &OsStr) -> Option<&str> {
    let name = Path::new(program).file_name()?.to_str()?;
    let name = name.strip_suffix(".exe").unwrap_or(name);
    if name == "as" || name == "opsmith-as" { Some("") } else { name.strip_suffix("-as") }
}

/// Whether a program that is called by this path should act as an assembler: its name is `as` or `TRIPLE-as`.
pub fn is_named_as(program: &OsStr) -> bool {
    triple_in(program).is_some()
}

/// Acts as GNU as. The first argument is the program's name, which gives the target.
///
/// The status is 0, 1 for bad input, or 2 for wrong usage.
pub fn run_as(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let Err(error) = run(&mut arguments.into_iter()) else { return ExitCode::SUCCESS };
    // If even this fails, the status is all that is left to tell.
    let _ = writeln!(io::stderr(), "{error}");
    ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
}

fn run(arguments: &mut dyn Iterator<Item = OsString>) -> Result<(), Error> {
    let program = arguments.next().unwrap_or_default();
    let arguments = with_response_files(arguments)?;
    let asks = |flag: &str| arguments.iter().any(|argument| argument == flag);
    if asks("--version") || asks("--help") {
        return files::write(None, |out| writeln!(out, "{}", if asks("--help") { USAGE } else { VERSION }))
            .map_err(Error::Io);
    }
    let invocation = Invocation::parse(Assembler::for_target(triple(&program, &arguments))?, arguments)?;
    if invocation.is_verbose {
        let _ = writeln!(io::stderr(), "{VERSION}");
    }
    let names: Vec<_> = invocation.inputs.iter().map(|path| files::name(Some(path), "<stdin>")).collect();
    let name = names.first().map_or("<stdin>", String::as_str);
    let first = files::read(invocation.inputs.first().map(|path| &**path)).map_err(Error::Io)?;
    let mut source: Cow<'_, str> = files::decode(&first);
    // Several files are one text, in which line markers keep their names.
    for (path, name) in invocation.inputs.iter().zip(&names).skip(1) {
        let bytes = files::read(Some(path)).map_err(Error::Io)?;
        source.to_mut().extend(["\n# 1 \"", name, "\"\n", &files::decode(&bytes)]);
    }
    let object = invocation.assembler.assemble(name, &source)?;
    for warning in object.warnings().iter().filter(|_| invocation.shows_warnings) {
        let _ = write!(io::stderr(), "{}", warning.report_as("warning", name));
    }
    if invocation.fails_on_warnings && invocation.shows_warnings && !object.warnings().is_empty() {
        return Err(Error::Io("`--fatal-warnings` makes these warnings errors".into()));
    }
    object.write(&invocation.output)
}

/// The target of `--target=`, or of the program's name. GCC's `-B` finds only `as`, whatever it compiles for, so for
/// that name the flags decide, and last the host.
fn triple<'a>(program: &'a OsStr, arguments: &'a [OsString]) -> &'a str {
    let flags = || arguments.iter().filter_map(|argument| argument.to_str());
    let implied = |flag: &str| match flag {
        "--64" => Some("x86_64"),
        "-EL" => Some("aarch64"),
        _ if flag.starts_with("-march=armv") => Some("aarch64"),
        _ => flag
            .strip_prefix("-march=")
            .unwrap_or(flag)
            .starts_with("rv64")
            .then_some("riscv64")
            .filter(|_| !flag.contains('.')),
    };
    let named = flags().filter_map(|flag| flag.strip_prefix("--target=")).next_back();
    let named = named.or(triple_in(program).filter(|triple| !triple.is_empty()));
    named.or_else(|| flags().find_map(implied)).unwrap_or(std::env::consts::ARCH)
}

/// Replaces each `@FILE` by the arguments in that file, which can have quotes and backslashes.
fn with_response_files(arguments: &mut dyn Iterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let mut all = Vec::new();
    for argument in arguments {
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')) else {
            all.push(argument);
            continue;
        };
        let bytes = files::read(Some(Path::new(path))).map_err(Error::Io)?;
        let (text, mut word, mut quote) = (files::decode(&bytes), None::<String>, None);
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => word.get_or_insert_default().extend(characters.next()),
                '"' | '\'' if quote.is_none_or(|open| open == character) => {
                    word.get_or_insert_default();
                    quote = quote.xor(Some(character));
                }
                _ if character.is_whitespace() && quote.is_none() => all.extend(word.take().map(OsString::from)),
                _ => word.get_or_insert_default().push(character),
            }
        }
        all.extend(word.map(OsString::from));
    }
    Ok(all)
}
