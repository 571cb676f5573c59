//! Runs each test kernel and its rewrites on the first GPU, and compares their results bit for bit.

use opsmith_conformance::gpu::compare::Launcher;

fn main() -> std::process::ExitCode {
    match Launcher::new().and_then(|launcher| launcher.compare_all()) {
        Ok(count) => println!("{count} rewrites gave the same bits as their originals"),
        Err(fault) => {
            eprintln!("error: {fault}");
            return std::process::ExitCode::FAILURE;
        }
    }
    std::process::ExitCode::SUCCESS
}
