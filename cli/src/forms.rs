//! `opsmith forms`

use clap::Args;
use regex_lite::RegexBuilder;

use crate::{Arch, Failure, files};

#[derive(Args)]
pub struct Options {
    /// The instruction set
    #[arg(long, ignore_case = true)]
    arch: Arch,
    /// A regular expression, in any letter case, to find in a form's name, syntax or features [default: all forms]
    pattern: Option<String>,
}

/// Name, syntax, encoding, features and effects.
type Row = [String; 5];

fn rows(arch: Arch) -> Vec<Row> {
    macro_rules! rows_of {
        ($assembler:ident) => {
            $assembler::FormId::all()
                .map(|form| {
                    [&form.name() as &dyn ToString, &form.syntax(), &form.opcode(), &form.features(), &form.effects()]
                        .map(ToString::to_string)
                })
                .collect()
        };
    }
    match arch {
        Arch::Aarch64 => rows_of!(opsmith_aarch64),
        Arch::X64 => rows_of!(opsmith_x64),
        Arch::Riscv64 => rows_of!(opsmith_riscv),
    }
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let pattern = options.pattern.as_deref().unwrap_or_default();
    let regex = RegexBuilder::new(pattern).case_insensitive(true).build();
    let regex = regex.map_err(|error| Failure::Usage(format!("{pattern:?} is not a regular expression: {error}")))?;
    let mut rows = rows(options.arch);
    rows.retain(|[name, syntax, _, features, _]| [name, syntax, features].iter().any(|text| regex.is_match(text)));
    if rows.is_empty() {
        return Err(Failure::Input(format!("no form matches {pattern:?}")));
    }
    for cell in rows.iter_mut().flatten().filter(|cell| cell.is_empty()) {
        cell.push('-');
    }
    let [a, b, c, d] = std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    files::write(None, |out| {
        rows.iter().try_for_each(|[name, syntax, encoding, features, effects]| {
            writeln!(out, "{name:a$}  {syntax:b$}  {encoding:c$}  {features:d$}  {effects}")
        })
    })
}
