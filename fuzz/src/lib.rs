//! Fuzz targets that are ordinary programs when `cargo fuzz` does not build them.

use std::process::ExitCode;

use opsmith_conformance::Seeded;

/// Makes a function of `&[u8]` the program. The file needs `#![cfg_attr(fuzzing, no_main)]`.
#[macro_export]
macro_rules! target {
    ($body:path) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|data: &[u8]| $body(data));

        #[cfg(not(fuzzing))]
        fn main() -> std::process::ExitCode {
            $crate::main($body)
        }
    };
}

/// Runs `body` on the files that the command line names, or on a number of seeded inputs.
pub fn main(body: fn(&[u8])) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [option, count]
            if option == "--seeded"
                && let Some(count) = count.to_str().and_then(|count| count.parse::<u64>().ok()) =>
        {
            (0..count).for_each(|seed| body(Seeded::new(seed).bytes()));
            println!("passed: {count}");
        }
        [first, ..] if !first.as_encoded_bytes().starts_with(b"-") => {
            for path in &arguments {
                match std::fs::read(path) {
                    Ok(data) => body(&data),
                    Err(error) => {
                        eprintln!("error: cannot read {}: {error}", path.display());
                        return ExitCode::FAILURE;
                    }
                }
            }
            println!("passed: {}", arguments.len());
        }
        _ => {
            eprintln!("usage: FILE... to replay inputs, or --seeded COUNT; `cargo fuzz run` does the fuzzing");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
