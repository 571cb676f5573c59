//! The flags of GNU as that compiler drivers pass.

use std::ffi::OsString;
use std::path::PathBuf;

use opsmith_aarch64::targets;
use opsmith_core::InstructionSet::{Aarch64, Riscv64, X64};

use crate::{Assembler, Error};

/// The flags that have their value in the next argument, unless it follows a `=`.
const WITH_VALUE: [&str; 7] = ["o", "I", "defsym", "debug-prefix-map", "march", "mabi", "mcpu"];

/// What the command line asks for.
pub(crate) struct Invocation {
    pub assembler: Assembler,
    pub inputs: Vec<PathBuf>,
    pub output: PathBuf,
    pub shows_warnings: bool,
    pub fails_on_warnings: bool,
    /// `-v`
    pub is_verbose: bool,
    architecture: Option<String>,
    processor: Option<String>,
    /// RISC-V's base has Zicsr and Zifencei, as it had up to version 2.2 of the manual.
    has_old_base: bool,
    /// `-mnaked-reg`
    has_bare_registers: bool,
}

impl Invocation {
    pub fn parse(assembler: Assembler, arguments: Vec<OsString>) -> Result<Self, Error> {
        let mut this = Self {
            // GNU as leaves RISC-V code to the linker unless it is told not to.
            assembler: assembler.relax(true),
            inputs: Vec::new(),
            output: "a.out".into(),
            shows_warnings: true,
            fails_on_warnings: false,
            is_verbose: false,
            architecture: None,
            processor: None,
            has_old_base: false,
            has_bare_registers: false,
        };
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let text = argument.to_string_lossy();
            // Every flag can have one dash or two.
            let Some(flag) = text.strip_prefix("--").or(text.strip_prefix('-')).filter(|flag| !flag.is_empty()) else {
                this.inputs.push(if text == "--" { "-".into() } else { argument.into() });
                continue;
            };
            let (name, value) = match flag.split_once('=') {
                _ if WITH_VALUE.contains(&flag) => {
                    (flag, arguments.next().ok_or_else(|| Error::Usage(format!("`{text}` needs a value")))?)
                }
                _ if !text.starts_with("--") && flag.starts_with(['o', 'I']) => (&flag[..1], flag[1..].into()),
                Some((name, value)) => (name, value.into()),
                None => (flag, OsString::new()),
            };
            this.apply(name, &value).ok_or_else(|| match WITH_VALUE.contains(&flag) {
                true => Error::Usage(format!("`{text} {}` is not supported", value.display())),
                false => Error::Usage(format!("the flag `{text}` is not supported")),
            })?;
        }
        if this.has_bare_registers && !this.assembler.is_intel {
            return Err(Error::Usage("`-mnaked-reg` is supported only with `-msyntax=intel`".into()));
        }
        this.choose_target()?;
        Ok(this)
    }

    /// `None` if the flag is not supported.
    fn apply(&mut self, name: &str, value: &OsString) -> Option<()> {
        let (options, text) = (&mut self.assembler.options, &*value.to_string_lossy());
        match (name, text, self.assembler.set) {
            ("o", ..) => self.output = value.into(),
            ("I", ..) => self.assembler.directories.push(value.into()),
            ("defsym", ..) => {
                options.constants.push(text.split_once('=').and_then(|it| Some((it.0.into(), number(it.1)?)))?)
            }
            ("g" | "gen-debug" | "gdwarf2", "", _) => options.describes_source = true,
            ("gdwarf-2" | "gdwarf-3" | "gdwarf-4" | "gdwarf-5", "", _) => {
                (options.describes_source, options.dwarf_version) = (true, name["gdwarf-".len()..].parse().ok()?);
            }
            ("debug-prefix-map", ..) => {
                options.prefixes.push(text.split_once('=').map(|(old, new)| (old.into(), new.into()))?)
            }
            ("execstack" | "noexecstack", "", _) => options.has_executable_stack = Some(name == "execstack"),
            ("L" | "keep-locals", "", _) => options.keeps_temporaries = true,
            ("W" | "no-warn" | "warn", "", _) => self.shows_warnings = name == "warn",
            ("fatal-warnings" | "no-fatal-warnings", "", _) => self.fails_on_warnings = name == "fatal-warnings",
            ("v" | "V", "", _) => self.is_verbose = true,
            ("march", ..) => self.architecture = Some(text.into()),
            ("mcpu", _, Aarch64) => self.processor = Some(text.into()),
            ("mrelax-relocations", "yes" | "no", X64) => options.relaxes_got_loads = text == "yes",
            ("msyntax", "intel", X64) => self.assembler = self.assembler.clone().intel_syntax(),
            ("mrelax" | "mno-relax", "", Riscv64) => options.relaxes = name == "mrelax",
            ("fpic" | "fPIC" | "fno-pic", "", Riscv64) => options.is_position_independent = name != "fno-pic",
            ("mabi", "lp64", Riscv64) => options.float_bytes = Some(0),
            ("mabi", "lp64f", Riscv64) => options.float_bytes = Some(4),
            ("mabi", "lp64d", Riscv64) => options.float_bytes = Some(8),
            ("mnaked-reg", "", X64) => self.has_bare_registers = true,
            ("misa-spec", ..) => self.has_old_base = text == "2.2",
            // These ask for what it does anyway, or change only the speed, the messages or the bytes of padding.
            ("nocompress-debug-sections" | "traditional-format" | "f" | "Qy" | "Qn" | "target", ..)
            | ("compress-debug-sections", "none", _)
            | ("64" | "mshared", "", X64)
            | ("msyntax" | "mmnemonic", "att", X64)
            | ("mtune", _, X64)
            | ("mx86-used-note", "no", X64)
            | ("EL" | "mverbose-error" | "mno-verbose-error", "", Aarch64)
            | ("mabi", "lp64", Aarch64)
            | ("mlittle-endian" | "march-attr" | "mcsr-check" | "mno-csr-check" | "mpriv-spec", _, Riscv64) => {}
            _ => return None,
        }
        Some(())
    }

    fn choose_target(&mut self) -> Result<(), Error> {
        let assembler = self.assembler.clone();
        let chosen = match (assembler.set, &self.architecture, &self.processor) {
            (_, None, None) => return Ok(()),
            (Aarch64, Some(name), _) => targets::architecture(name).map(|features| assembler.target(features)),
            (_, None, Some(name)) => targets::processor(name).map(|features| assembler.target(features)),
            (X64, Some(name), _) => {
                Ok(assembler.features(&name.replace("generic64", "x86-64").replace("default", "all").replace('+', ",")))
            }
            (_, Some(name), _) if self.has_old_base => Ok(assembler.features(&format!("{name},zicsr,zifencei"))),
            (_, Some(name), _) => Ok(assembler.features(name)),
        };
        self.assembler = chosen.map_err(|error| Error::Usage(error.to_string()))?;
        Ok(())
    }
}

/// A number as C writes it.
fn number(text: &str) -> Option<i64> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', _, ..] => (digits, 8),
        _ => (digits, 10),
    };
    u64::from_str_radix(digits, radix)
        .ok()
        .map(|bits| if is_negative { (bits as i64).wrapping_neg() } else { bits as i64 })
}
