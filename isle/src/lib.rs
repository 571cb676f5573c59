//! ISLE constructors for every instruction form of the Opsmith assemblers, generated from a build script.
//!
//! ```no_run
//! fn main() -> Result<(), opsmith_isle::Error> {
//!     opsmith_isle::Build::new(opsmith_isle::Isa::X64).extensions(["sse", "avx"]).rules(["src/lower.isle"]).write()
//! }
//! ```
//!
//! `docs/isle.md` has the terms and what a backend supplies; the crate in `example` is the least that works.

mod error;
mod isa;

use std::path::{Path, PathBuf};
use std::{env, fs};

use cranelift_isle::codegen::CodegenOptions;
pub use error::Error;
pub use isa::Isa;

/// What to generate.
#[derive(Clone, Debug)]
#[must_use]
pub struct Build {
    isa: Isa,
    extensions: Vec<String>,
    mnemonics: Vec<String>,
    rules: Vec<PathBuf>,
}

impl Build {
    /// Every form that the assembler has with its default Cargo features.
    pub fn new(isa: Isa) -> Self {
        let extensions = isa.details().default_extensions.iter().map(|&name| name.into()).collect();
        Self { isa, extensions, mnemonics: Vec::new(), rules: Vec::new() }
    }

    /// The forms of these Cargo features of the assembler, in place of the default ones. `full` stands for all. The
    /// crate that includes the output has to turn them on.
    pub fn extensions(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.extensions = names.into_iter().map(Into::into).collect();
        self
    }

    /// Only the terms of these mnemonics, and what they need.
    pub fn mnemonics(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.mnemonics.extend(names.into_iter().map(Into::into));
        self
    }

    /// Compiles these ISLE files too, into the module `rules`. Only the terms that they name are then generated.
    pub fn rules(mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.rules.extend(files.into_iter().map(Into::into));
        self
    }

    /// Writes `x64.isle` and `x64.rs`, or those of `aarch64` or `riscv`, into `OUT_DIR`, and has Cargo watch the rules.
    pub fn write(&self) -> Result<(), Error> {
        let folder = env::var_os("OUT_DIR").ok_or(Error::NoOutDir)?;
        // A generated file is newer than the start of every build, so watching it would always rebuild.
        for file in self.rules.iter().filter(|file| !file.starts_with(&folder)) {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        println!("cargo::rerun-if-changed=build.rs");
        self.write_to(Path::new(&folder))
    }

    /// Writes the two files into `folder`.
    pub fn write_to(&self, folder: &Path) -> Result<(), Error> {
        let details = self.isa.details();
        let mut known = Vec::new();
        let description = (details.describe)(&mut |group| {
            known.push(group);
            self.extensions.iter().any(|name| name == group || name == "full")
        });
        if let Some(unknown) = self.extensions.iter().find(|name| *name != "full" && !known.contains(&name.as_str())) {
            return Err(Error::UnknownExtension { isa: self.isa, name: unknown.clone(), known });
        }
        let read =
            |file: &PathBuf| fs::read_to_string(file).map(|text| text + "\n").map_err(|error| Error::at(file, error));
        let rules: String = self.rules.iter().map(read).collect::<Result<_, _>>()?;
        let generated = description
            .generate(&self.mnemonics, (!self.rules.is_empty()).then_some(&rules))
            .map_err(|unknown| Error::UnknownMnemonic { isa: self.isa, name: unknown.into() })?;

        let [isle_file, rust_file] = ["isle", "rs"].map(|ending| folder.join(details.name).with_extension(ending));
        fs::write(&isle_file, details.isle(&generated)).map_err(|error| Error::at(&isle_file, error))?;
        let mut rust = details.rust(&generated);
        if !self.rules.is_empty() {
            let options = CodegenOptions { exclude_global_allow_pragmas: true, ..CodegenOptions::default() };
            let compiled = cranelift_isle::compile::from_files([&isle_file].into_iter().chain(&self.rules), &options);
            rust += &isa::module(
                "rules",
                "use super::assembler::*;",
                &compiled.map_err(|all| Error::Rules(all.to_string()))?,
            );
        }
        fs::write(&rust_file, rust).map_err(|error| Error::at(&rust_file, error))
    }
}
