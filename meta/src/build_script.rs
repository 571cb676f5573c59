//! What an assembler's `build.rs` does.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use crate::generate::GeneratedFile;
use crate::model::TableError;

/// The signature of an instruction set's generator. Its argument says whether a Cargo feature is on.
type Generator = fn(&dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError>;

/// The whole of an assembler's `build.rs`: writes what `generate` makes for the enabled features into `OUT_DIR`.
pub fn run_build_script(generate: Generator) -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    let write = || -> Result<(), Box<dyn std::error::Error>> {
        let features = env::var("CARGO_CFG_FEATURE")?;
        let folder = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
        for file in generate(&|feature| features.split(',').any(|enabled| enabled == feature))? {
            fs::write(Path::new(&folder).join(file.name), file.text)?;
        }
        Ok(())
    };
    let Err(error) = write() else { return ExitCode::SUCCESS };
    error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    ExitCode::FAILURE
}
