//! For build scripts.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::{Assembler, Error, Object, archive, files, preprocessor};

/// Assembles files into a static library and has Cargo link it, without a cross assembler.
///
/// A file that ends in `.S` goes through the host's C preprocessor first, with the macros of the target.
///
/// ```no_run
/// fn main() -> Result<(), opsmith_as::Error> {
///     opsmith_as::Build::new().file("asm/sha256.S").include("asm").define("FAST", "1").compile("sha256")?;
///     Ok(())
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    directories: Vec<PathBuf>,
    macros: Vec<String>,
    target: Option<String>,
    out_dir: Option<PathBuf>,
    preprocessor: Option<Vec<OsString>>,
    assembler: Option<Assembler>,
}

impl Build {
    /// One without files, which takes its target, its folder and whether to describe source lines from Cargo.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file.
    pub fn file(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.files([path])
    }

    /// Adds files.
    pub fn files(&mut self, paths: impl IntoIterator<Item: Into<PathBuf>>) -> &mut Self {
        self.files.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Adds a directory for `#include`, `.include` and `.incbin`.
    pub fn include(&mut self, directory: impl Into<PathBuf>) -> &mut Self {
        self.directories.push(directory.into());
        self
    }

    /// Defines a macro of the C preprocessor.
    pub fn define(&mut self, name: &str, value: &str) -> &mut Self {
        self.macros.push(format!("{name}={value}"));
        self
    }

    /// Sets the target triple, in the place of `TARGET`.
    pub fn target(&mut self, triple: &str) -> &mut Self {
        self.target = Some(triple.into());
        self
    }

    /// Sets the folder of the library, in the place of `OUT_DIR`.
    pub fn out_dir(&mut self, folder: impl Into<PathBuf>) -> &mut Self {
        self.out_dir = Some(folder.into());
        self
    }

    /// Sets the C compiler that preprocesses and its first arguments, in the place of `HOST_CC` or else `cc`. It has to
    /// take the flags of GCC or Clang.
    pub fn preprocessor(&mut self, command: impl IntoIterator<Item: Into<OsString>>) -> &mut Self {
        self.preprocessor = Some(command.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the assembler, in the place of the one that the target implies.
    pub fn assembler(&mut self, assembler: Assembler) -> &mut Self {
        self.assembler = Some(assembler);
        self
    }

    /// Assembles each file. It writes and prints nothing.
    pub fn objects(&self) -> Result<Vec<Object>, Error> {
        self.assemble(&mut BTreeSet::new())
    }

    /// Writes `libNAME.a`, and tells Cargo to link it and which files it depends on. The result is its path.
    pub fn compile(&self, name: &str) -> Result<PathBuf, Error> {
        let folder = self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let folder = folder.ok_or_else(|| Error::Usage("there is no OUT_DIR; call `out_dir`".into()))?;
        let mut sources = BTreeSet::new();
        let objects = self.assemble(&mut sources)?;
        // The number keeps files of one name apart.
        let member =
            |(index, path): (usize, &PathBuf)| format!("{index}-{}.o", path.file_stem().unwrap_or_default().display());
        let names: Vec<_> = self.files.iter().enumerate().map(member).collect();
        let bytes = archive(&names.iter().map(String::as_str).zip(&objects).collect::<Vec<_>>())?;
        let library = folder.join(format!("lib{name}.a"));
        files::write(Some(&library), |out| out.write_all(&bytes)).map_err(Error::Io)?;

        for (path, object) in self.files.iter().zip(&objects) {
            object.warnings().iter().for_each(|warning| println!("cargo::warning={}:{warning}", path.display()));
        }
        sources.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
        println!("cargo::rerun-if-env-changed=HOST_CC");
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=static={name}");
        Ok(library)
    }

    /// `sources` gets every file that is read.
    fn assemble(&self, sources: &mut BTreeSet<PathBuf>) -> Result<Vec<Object>, Error> {
        let triple = self.target.clone().or_else(|| env::var("TARGET").ok());
        let triple = triple.ok_or_else(|| Error::Usage("there is no TARGET; call `target`".into()))?;
        let has_lines = env::var("DEBUG").is_ok_and(|debug| debug != "false");
        let implied = || Assembler::for_target(&triple).map(|it| it.debug(has_lines).pic(!triple.contains("-none")));
        let assembler =
            self.directories.iter().fold(self.assembler.clone().map_or_else(implied, Ok)?, Assembler::include);
        let mut macros = preprocessor::predefined(assembler.set, &triple);
        macros.extend(self.macros.iter().map(String::as_str));
        let host = || env::var("HOST_CC").unwrap_or("cc".into()).split_whitespace().map(OsString::from).collect();
        let command = self.preprocessor.clone().unwrap_or_else(host);

        let mut one = |path: &Path| {
            let object = if path.extension().is_some_and(|extension| extension == "S" || extension == "sx") {
                let text = preprocessor::run(&command, &macros, &assembler.directories, path)?;
                sources.extend(preprocessor::files_in(&text));
                assembler.assemble(&path.to_string_lossy(), &text)?
            } else {
                assembler.assemble_file(path)?
            };
            sources.extend(object.included().iter().cloned().chain([path.into()]));
            Ok(object)
        };
        self.files.iter().map(|path| one(path)).collect()
    }
}
