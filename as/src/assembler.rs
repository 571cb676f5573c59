//! From one text to one object.

use std::path::{Path, PathBuf};

use opsmith_core::internal::text::{self, Options};
use opsmith_core::text::{Parser, Syntax, TextError};
use opsmith_core::{Feature, FeatureSet, InstructionSet};

use crate::{Error, Includes, elf, files, target};

/// Assembles texts into relocatable ELF objects. Without further settings it accepts every extension.
#[derive(Clone, Debug)]
pub struct Assembler {
    pub(crate) set: InstructionSet,
    features: Option<String>,
    pub(crate) is_intel: bool,
    pub(crate) directories: Vec<PathBuf>,
    pub(crate) options: Options,
}

/// A relocatable ELF object.
#[derive(Debug)]
pub struct Object {
    bytes: Vec<u8>,
    /// The names of the symbols that it defines for other files, each followed by a zero.
    pub(crate) exports: Vec<u8>,
    warnings: Vec<TextError>,
    included: Vec<PathBuf>,
}

impl Object {
    /// The contents of its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// What `.warning` and `.print` have said.
    pub fn warnings(&self) -> &[TextError] {
        &self.warnings
    }

    /// The files that `.include` and `.incbin` have read.
    pub fn included(&self) -> &[PathBuf] {
        &self.included
    }

    /// Writes it to a file, whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        files::write(Some(path.as_ref()), |out| out.write_all(&self.bytes)).map_err(Error::Io)
    }
}

impl Assembler {
    /// One for this instruction set.
    pub fn new(set: InstructionSet) -> Self {
        Self { set, features: None, is_intel: false, directories: Vec::new(), options: Options::default() }
    }

    /// One for a target such as `aarch64-unknown-linux-gnu`. A RISC-V triple also gives the extensions and the calling
    /// convention, as in `riscv64imac-unknown-none-elf`.
    pub fn for_target(triple: &str) -> Result<Self, Error> {
        let assembler = Self::new(target::of_triple(triple)?);
        Ok(match triple.split('-').next().and_then(|name| name.strip_prefix("riscv64")) {
            Some(letters) if letters.starts_with('i') => assembler.features(&format!("rv64{letters}_zicsr_zifencei")),
            _ => assembler,
        })
    }

    /// Refuses what the target lacks, until a directive such as `.arch` names another. `list` has what it has beyond
    /// the baseline, as in [`FeatureSet::with_list`].
    #[must_use]
    pub fn features(self, list: &str) -> Self {
        Self { features: Some(list.into()), ..self }
    }

    /// As [`features`](Self::features), with exactly this set.
    #[must_use]
    pub fn target<F: Feature>(self, target: FeatureSet<F>) -> Self {
        let absent = F::BASELINE.iter().filter(|&&feature| !target.contains(feature));
        let removed: String = absent.map(|feature| format!(",-{}", feature.name())).collect();
        self.features(&if target == FeatureSet::all() { "all".into() } else { format!("{target}{removed}") })
    }

    /// Starts x86-64 text in Intel syntax.
    #[must_use]
    pub fn intel_syntax(self) -> Self {
        Self { is_intel: true, ..self }
    }

    /// Adds a directory in which `.include` and `.incbin` look.
    #[must_use]
    pub fn include(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directories.push(directory.into());
        self
    }

    /// Defines a constant before the first line, as `--defsym` does.
    #[must_use]
    pub fn constant(mut self, name: &str, value: i64) -> Self {
        self.options.constants.push((name.into(), value));
        self
    }

    /// Whether a text without `.loc` gets a line table of its own lines, as with `-g`.
    #[must_use]
    pub fn debug(mut self, is_on: bool) -> Self {
        self.options.describes_source = is_on;
        self
    }

    /// Whether RISC-V text starts with `.option relax`, which lets the linker shorten its code.
    #[must_use]
    pub fn relax(mut self, is_on: bool) -> Self {
        self.options.relaxes = is_on;
        self
    }

    /// Whether RISC-V text starts with `.option pic`, with which `la` goes through the global offset table.
    #[must_use]
    pub fn pic(mut self, is_on: bool) -> Self {
        self.options.is_position_independent = is_on;
        self
    }

    /// Lowers the limits on the size of all sections and on the text that macros add to `bytes` each.
    #[must_use]
    pub fn with_limit(mut self, bytes: usize) -> Self {
        self.options.max_bytes = self.options.max_bytes.min(bytes);
        self.options.max_expansion_bytes = self.options.max_expansion_bytes.min(bytes);
        self
    }

    /// Assembles a file as it is, without a C preprocessor.
    pub fn assemble_file(&self, path: impl AsRef<Path>) -> Result<Object, Error> {
        let bytes = files::read(Some(path.as_ref())).map_err(Error::Io)?;
        self.assemble(&path.as_ref().to_string_lossy(), &files::decode(&bytes))
    }

    /// Assembles a text. `name` is its path, for messages, debugging information and `.include`.
    pub fn assemble(&self, name: &str, source: &str) -> Result<Object, Error> {
        let mut includes = Includes::new(&self.directories, Path::new(name));
        let mut contents = match (self.set, self.is_intel) {
            (InstructionSet::X64, false) => self.read(opsmith_x64::Parser::new(), name, source, &mut includes),
            (InstructionSet::X64, true) => self.read(opsmith_x64::IntelParser::new(), name, source, &mut includes),
            (_, true) => Err(Error::Usage("only x86-64 has Intel syntax".into())),
            (InstructionSet::Aarch64, _) => self.read(opsmith_aarch64::Parser::new(), name, source, &mut includes),
            _ => self.read(opsmith_riscv::Parser::new(), name, source, &mut includes),
        }?;
        let defined =
            contents.symbols[contents.locals..].iter().filter(|symbol| symbol.place != text::Place::Undefined);
        let names =
            defined.filter_map(|symbol| contents.names[symbol.name as usize..].split_inclusive(|&it| it == 0).next());
        let (exports, warnings) = (names.flatten().copied().collect(), std::mem::take(&mut contents.warnings));
        Ok(Object { bytes: elf::write(&contents), exports, warnings, included: includes.read })
    }

    fn read<S: Syntax>(
        &self,
        parser: Parser<S>,
        name: &str,
        source: &str,
        includes: &mut Includes<'_>,
    ) -> Result<text::Object, Error> {
        let mut options = Options { name: name.into(), ..self.options.clone() };
        if options.directory.is_empty() {
            options.directory = std::env::current_dir().unwrap_or_default().to_string_lossy().into();
        }
        let parser = match self.features.as_deref().map(features).transpose()? {
            Some(target) => parser.target(target),
            None => parser,
        };
        parser
            .with_options(options)
            .assemble_sections(source, includes)
            .map_err(|errors| Error::Text { name: name.into(), errors })
    }
}

fn features<F: Feature>(list: &str) -> Result<FeatureSet<F>, Error> {
    list.parse().map_err(|error: opsmith_core::Error| Error::Usage(error.to_string()))
}
