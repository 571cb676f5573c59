//! Puts the prelude and the generated source together.

use opsmith_meta::isle::{self, Describe, Generated, REGISTER_TYPES};

use crate::names::Names;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Isa {
    /// x86-64, from `opsmith-x64`. Its terms start with `x64_`.
    X64,
    /// AArch64, from `opsmith-aarch64`. Its terms start with `a64_`.
    Aarch64,
    /// RV64, from `opsmith-riscv`. Its terms start with `rv_`.
    Riscv64,
}

pub(crate) struct Details {
    pub name: &'static str,
    pub describe: Describe,
    pub default_extensions: &'static [&'static str],
    registers: &'static [&'static str],
    isle: &'static str,
    rust: &'static str,
}

macro_rules! details {
    ($name:literal, $describe:expr, $extensions:expr, $registers:expr) => {
        Details {
            name: $name,
            describe: $describe,
            default_extensions: &$extensions,
            registers: &$registers,
            isle: include_str!(concat!("../prelude/", $name, ".isle")),
            rust: include_str!(concat!("../prelude/", $name, ".rs")),
        }
    };
}

impl Isa {
    pub(crate) fn details(self) -> Details {
        match self {
            Self::X64 => {
                details!(
                    "x64",
                    isle::X64,
                    ["system", "x87", "sse", "avx", "avx512"],
                    ["Gpr", "Vr", "Mask", "Mmx", "Tile"]
                )
            }
            Self::Aarch64 => {
                details!("aarch64", isle::AARCH64, ["neon", "sve", "sme", "system"], ["Gpr", "Vr", "Mask"])
            }
            Self::Riscv64 => details!("riscv", isle::RISCV, ["crypto", "system", "vector"], ["Gpr", "Fpr", "Vr"]),
        }
    }
}

/// ISLE tells the register files apart. In Rust they are all the backend's `Reg`, unless it has a type for one.
const REGISTER_TYPE: &str = "
(type TYPE (primitive TYPE))
(decl pure as_TERM (Reg) TYPE)
(extern constructor as_TERM as_TERM)
(convert Reg TYPE as_TERM)
(decl pure TERM_reg (TYPE) Reg)
(extern constructor TERM_reg TERM_reg)
(convert TYPE Reg TERM_reg)
";
const REGISTER_TERMS: &str = "
(decl emit_TERM (AssemblerInst) TYPE)
(rule (emit_TERM inst) (first_result (emit_results inst)))
";
const REGISTER_METHODS: &str = "
fn as_TERM(&mut self, register: Reg) -> Reg { register }
fn TERM_reg(&mut self, register: Reg) -> Reg { register }
";

/// A backend has types of its own for both of these, or for neither.
pub(crate) const FLAG_TYPES: [&str; 2] = ["ProducesFlags", "ConsumesFlags"];
const VECTOR_CONFIG: &str = "VectorConfig";

fn has_own_flags(names: &Names) -> bool {
    names.types.contains_key(FLAG_TYPES[0])
}

impl Details {
    /// The types that a backend can replace.
    pub fn replaceable(&self) -> Vec<&'static str> {
        let config = self.isle.contains(VECTOR_CONFIG).then_some(VECTOR_CONFIG);
        self.registers.iter().copied().chain(FLAG_TYPES).chain(config).collect()
    }

    fn for_each_register(&self, template: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        let wanted = self.registers.iter().filter(|name| is_wanted(name));
        wanted.map(|name| template.replace("TYPE", name).replace("TERM", &name.to_lowercase())).collect()
    }

    pub fn isle(&self, generated: &Generated, names: &Names) -> String {
        let flags = match has_own_flags(names) {
            true => include_str!("../prelude/backend_flags.isle"),
            false => include_str!("../prelude/sequences.isle"),
        };
        let types = self.for_each_register(REGISTER_TYPE, |name| !names.types.contains_key(name));
        let replaced = |own: String, name| own.replace(&format!("(type {name} (primitive {name}))"), "");
        let own = names.types.keys().fold(self.isle.to_owned(), replaced);
        let terms = self.for_each_register(REGISTER_TERMS, |_| true);
        [include_str!("../prelude/common.isle"), flags, &types, &terms, &own, &generated.isle].join("\n")
    }

    pub fn rust(&self, generated: &Generated, names: &Names) -> String {
        // A choice has a variant for every register file. Those that the instruction set lacks stay private.
        let alias = |name: &&str| {
            let visibility = if self.registers.contains(name) { "pub " } else { "" };
            format!("{visibility}type {name} = super::{};\n", names.types.get(*name).map_or("Reg", |it| it))
        };
        let aliases: String = REGISTER_TYPES.iter().map(alias).collect();
        let methods = self.for_each_register(REGISTER_METHODS, |name| !names.types.contains_key(name));
        let sequences = if has_own_flags(names) { "" } else { "isle_sequence_methods!();\n" };
        let assembler = format!(
            "{}\n{}\n{aliases}{}\nmacro_rules! isle_assembler_methods {{ () => {{\n\
             isle_common_methods!();\nisle_own_methods!();\n{sequences}{methods}{}}} }}",
            include_str!("../prelude/common.rs"),
            self.rust,
            generated.constants,
            generated.methods,
        );
        format!("#[macro_use]\n{}", module("assembler", "", &assembler))
    }
}

pub(crate) fn module(name: &str, imports: &str, contents: &str) -> String {
    let allowed =
        "unused, missing_docs, unreachable_patterns, irrefutable_let_patterns, nonstandard_style, clippy::all";
    format!("#[allow({allowed})]\npub(crate) mod {name} {{\nextern crate alloc;\n{imports}\n{contents}\n}}\n")
}
