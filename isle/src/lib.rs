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
mod names;

use std::path::{Path, PathBuf};
use std::{env, fs};

use cranelift_isle::codegen::CodegenOptions;
pub use error::Error;
pub use isa::Isa;
use names::{Declared, Names, is_identifier};

/// What to generate.
#[derive(Clone, Debug)]
#[must_use]
pub struct Build {
    isa: Isa,
    extensions: Vec<String>,
    mnemonics: Vec<String>,
    rules: Vec<PathBuf>,
    users: Vec<PathBuf>,
    names: Names,
}

impl Build {
    /// Every form that the assembler has with its default Cargo features.
    pub fn new(isa: Isa) -> Self {
        let extensions = isa.details().default_extensions.iter().map(|&name| name.into()).collect();
        Self { isa, extensions, mnemonics: Vec::new(), rules: Vec::new(), users: Vec::new(), names: Names::default() }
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

    /// Only the terms that these ISLE files name, for a backend that runs the ISLE compiler itself.
    pub fn used_by(mut self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.users.extend(files.into_iter().map(Into::into));
        self
    }

    /// Starts every generated name with `prefix`, so that it can stand beside the backend's own. With `os`, there are
    /// `os_x64_add`, `OsGpr`, `$OS_UNDECORATED`, the module `os_assembler` and the file `os_x64.isle`.
    pub fn prefix(mut self, prefix: &str) -> Self {
        self.names.prefix = Some(prefix.trim_end_matches('_').to_lowercase());
        self
    }

    /// Uses the backend's ISLE type `theirs` in place of `ours`: a register file such as `Gpr`, `VectorConfig`, or both
    /// `ProducesFlags` and `ConsumesFlags`.
    pub fn backend_type(mut self, ours: &str, theirs: &str) -> Self {
        self.names.types.insert(ours.into(), theirs.into());
        self
    }

    /// Writes `x64.isle` and `x64.rs`, or those of `aarch64` or `riscv`, into `OUT_DIR`, and has Cargo watch the rules.
    pub fn write(&self) -> Result<(), Error> {
        let folder = env::var_os("OUT_DIR").ok_or(Error::NoOutDir)?;
        // A generated file is newer than the start of every build, so watching it would always rebuild.
        for file in self.rules.iter().chain(&self.users).filter(|file| !file.starts_with(&folder)) {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        println!("cargo::rerun-if-changed=build.rs");
        self.write_to(Path::new(&folder))
    }

    /// Writes the two files into `folder`.
    pub fn write_to(&self, folder: &Path) -> Result<(), Error> {
        let details = self.isa.details();
        self.check_names(details.replaceable())?;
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
        let rules: String = self.rules.iter().chain(&self.users).map(read).collect::<Result<_, _>>()?;
        let named = (!self.rules.is_empty() || !self.users.is_empty()).then(|| self.names.without_prefix(&rules));
        let generated = description
            .generate(&self.mnemonics, named.as_deref())
            .map_err(|unknown| Error::UnknownMnemonic { isa: self.isa, name: unknown.into() })?;

        let [isle_file, rust_file] =
            ["isle", "rs"].map(|ending| folder.join(self.names.prefixed(details.name)).with_extension(ending));
        let isle = details.isle(&generated, &self.names);
        let declared = Declared::of(&isle);
        fs::write(&isle_file, self.names.isle(&isle, &declared)).map_err(|error| Error::at(&isle_file, error))?;
        let mut rust = self.names.rust(&details.rust(&generated, &self.names), &declared);
        if !self.rules.is_empty() {
            let options = CodegenOptions { exclude_global_allow_pragmas: true, ..CodegenOptions::default() };
            let compiled = cranelift_isle::compile::from_files([&isle_file].into_iter().chain(&self.rules), &options);
            rust += &isa::module(
                &self.names.prefixed("rules"),
                if self.names.prefix.is_none() { "use super::assembler::*;" } else { "" },
                &compiled.map_err(|all| Error::Rules(all.to_string()))?,
            );
        }
        fs::write(&rust_file, rust).map_err(|error| Error::at(&rust_file, error))
    }

    fn check_names(&self, known: Vec<&'static str>) -> Result<(), Error> {
        let Names { prefix, types } = &self.names;
        if let Some(name) = prefix.iter().chain(types.values()).find(|name| !is_identifier(name)) {
            return Err(Error::InvalidName(name.clone()));
        }
        if let Some(name) = types.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::UnknownType { isa: self.isa, name: name.clone(), known });
        }
        match isa::FLAG_TYPES.map(|name| types.contains_key(name)) {
            [true, false] | [false, true] => Err(Error::HalfOfFlags),
            _ => Ok(()),
        }
    }
}
