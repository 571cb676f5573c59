//! Runs each test kernel and its rewrites on the first GPU, and compares their results bit for bit.

#![allow(dead_code, reason = "the other tests use the rest of these modules")]

#[path = "gpu/compare.rs"]
mod compare;
#[path = "gpu/suite.rs"]
mod suite;
#[path = "gpu/tools.rs"]
mod tools;

fn main() -> std::process::ExitCode {
    match compare::Launcher::build(None).and_then(|launcher| launcher.compare_all()) {
        Ok(count) => println!("{count} rewrites gave the same bits as their originals"),
        Err(fault) => {
            eprintln!("error: {fault}");
            return std::process::ExitCode::FAILURE;
        }
    }
    std::process::ExitCode::SUCCESS
}
