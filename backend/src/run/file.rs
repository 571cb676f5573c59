//! Cranelift's run tests: CLIF files with `target` lines and `; run:` comments.

use cranelift_codegen::data_value::DisplayDataValues;
use cranelift_reader::RunCommand;

use super::limit::{TIME_LIMIT, within};
use super::{Call, Outcome, execute_with};
use crate::text::{PlacedCommand, Source, TargetLine};
use crate::{Backend, Error, Target, Tier};

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arch {
    /// `target x86_64`
    X64,
    /// `target aarch64`
    Aarch64,
    /// `target riscv64`
    Riscv64,
}

impl Arch {
    fn is_of(self, target: Target) -> bool {
        matches!(
            (self, target),
            (Self::X64, Target::X64(_)) | (Self::Aarch64, Target::Aarch64(_)) | (Self::Riscv64, Target::Riscv64(_))
        )
    }
}

/// What became of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every `run` line holds on every `target` line of the instruction set.
    Pass,
    /// A `run` line does not hold, or the file is no valid CLIF. With [`Error::Environment`], it could not be tried.
    Fail(Error),
    /// It needs what the backend lacks.
    Unsupported(String),
    /// No `target` line names the instruction set.
    Skip,
}

/// The result of [`test_file`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// What became of the file.
    pub verdict: Verdict,
    /// What its `print` lines gave, and the assembly if that was asked for.
    pub output: String,
}

/// Runs the file with this `text` for each of its `target` lines that names `arch`.
pub fn test_file(arch: Arch, text: &str, with_listing: bool) -> Report {
    test_file_at(Tier::Default, arch, text, with_listing)
}

/// As [`test_file`], at any tier.
pub fn test_file_at(tier: Tier, arch: Arch, text: &str, with_listing: bool) -> Report {
    let mut output = String::new();
    let verdict = match Source::new(text).and_then(|source| test(tier, arch, source, with_listing, &mut output)) {
        Ok(verdict) => verdict,
        Err(error @ Error::Unsupported(_)) => Verdict::Unsupported(error.to_string()),
        Err(error) => Verdict::Fail(error),
    };
    Report { verdict, output }
}

fn test(tier: Tier, arch: Arch, source: Source, with_listing: bool, output: &mut String) -> Result<Verdict, Error> {
    let mut targets = Vec::new();
    for TargetLine { triple, settings, flags } in &source.targets {
        let Some(target) = Target::of(triple, settings).filter(|&target| arch.is_of(target)) else { continue };
        targets.extend(
            Some(Backend::new(target).with_flags(flags)?.tier(tier).linked_statically())
                .filter(|it| !targets.contains(it)),
        );
    }
    if targets.is_empty() {
        return Ok(Verdict::Skip);
    }
    let (functions, commands) = within(TIME_LIMIT, "reading", move || source.parse())?;
    let call = |&(function, ref command): &PlacedCommand| {
        let (RunCommand::Print(invocation) | RunCommand::Run(invocation, ..)) = command;
        Call { function, arguments: invocation.args.clone() }
    };
    let calls: Vec<_> = commands.iter().map(call).collect();
    // A failure on one target counts for more than what another lacks.
    let mut unsupported = Ok(Verdict::Pass);
    for backend in targets {
        if with_listing {
            let functions = functions.clone();
            let module = within(TIME_LIMIT, "compiling", move || Ok(backend.with_listing().compile(&functions).ok()))?;
            output.extend(module.map(|module| module.code().listing().to_string()));
        }
        let outcomes = match execute_with(backend, &functions, &calls) {
            Err(error @ Error::Unsupported(_)) => {
                unsupported = Err(error);
                continue;
            }
            outcomes => outcomes?,
        };
        for ((_, command), outcome) in commands.iter().zip(outcomes) {
            let failed = match (outcome, command) {
                (Outcome::Signal(number), _) => format!("signal {number}"),
                (Outcome::Returned(results), RunCommand::Print(invocation)) => {
                    *output += &format!("{invocation} -> {}\n", DisplayDataValues(&results));
                    continue;
                }
                (Outcome::Returned(results), _) if command.run(|_, _| Ok(results.clone())).is_ok() => continue,
                (Outcome::Returned(results), _) => DisplayDataValues(&results).to_string(),
            };
            return Err(Error::Execution(format!("`{command}` gave {failed}, with {}", features_of(backend.target()))));
        }
    }
    unsupported
}

fn features_of(target: Target) -> String {
    match target {
        Target::X64(features) => features.to_string(),
        Target::Aarch64(features) => features.to_string(),
        Target::Riscv64(features) => features.to_string(),
    }
}
