//! A program with the command line of GNU as.

fn main() -> std::process::ExitCode {
    opsmith_as::run_as(std::env::args_os())
}
