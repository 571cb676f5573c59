//! The `opsmith` command.

mod asm;
mod clif;
mod files;
mod forms;
mod gpu;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};

/// An assembler for compilers and JITs.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Assemble text in the syntax of GNU as and LLVM
    Asm(asm::Options),
    /// List instruction forms: Rust name, syntax, encoding, features and effects
    Forms(forms::Options),
    /// Compile and run Cranelift's run tests
    Clif(clif::Options),
    /// Show where an NVIDIA kernel's registers go, from PTX or SASS
    Gpu(gpu::Options),
}

#[derive(Clone, Copy, ValueEnum)]
enum Arch {
    X64,
    Aarch64,
    Riscv64,
}

enum Failure {
    /// The input is wrong, or a file cannot be read or written.
    Input(String),
    /// The output already says what is wrong.
    Reported,
    Usage(String),
}

fn main() -> ExitCode {
    if std::env::args_os().next().is_some_and(|program| opsmith_as::is_named_as(&program)) {
        return opsmith_as::run_as(std::env::args_os());
    }
    let result = match Cli::parse().command {
        Command::Asm(options) => asm::run(&options),
        Command::Forms(options) => forms::run(&options),
        Command::Clif(options) => clif::run(&options),
        Command::Gpu(options) => gpu::run(&options),
    };
    let (status, message) = match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::FAILURE,
        Err(Failure::Input(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    // If even this fails, the status is all that is left to tell.
    let _ = writeln!(io::stderr(), "error: {message}");
    ExitCode::from(status)
}
