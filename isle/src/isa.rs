//! Puts the prelude and the generated source together.

use opsmith_meta::isle::{self, Describe, Generated};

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

/// ISLE tells the register files apart. In Rust they are all the backend's `Reg`.
const REGISTER_TERMS: &str = "
(type TYPE (primitive TYPE))
(decl pure as_TERM (Reg) TYPE)
(extern constructor as_TERM as_TERM)
(convert Reg TYPE as_TERM)
(decl pure TERM_reg (TYPE) Reg)
(extern constructor TERM_reg TERM_reg)
(convert TYPE Reg TERM_reg)
(decl emit_TERM (AssemblerInst) TYPE)
(rule (emit_TERM inst) (first_result (emit_results inst)))
";
const REGISTER_ALIAS: &str = "pub type TYPE = Reg;\n";
const REGISTER_METHODS: &str = "
fn as_TERM(&mut self, register: Reg) -> Reg { register }
fn TERM_reg(&mut self, register: Reg) -> Reg { register }
";

impl Details {
    fn for_each_register(&self, template: &str) -> String {
        self.registers.iter().map(|name| template.replace("TYPE", name).replace("TERM", &name.to_lowercase())).collect()
    }

    pub fn isle(&self, generated: &Generated) -> String {
        let registers = self.for_each_register(REGISTER_TERMS);
        [include_str!("../prelude/common.isle"), &registers, self.isle, &generated.isle].join("\n")
    }

    pub fn rust(&self, generated: &Generated) -> String {
        let [aliases, methods] = [REGISTER_ALIAS, REGISTER_METHODS].map(|template| self.for_each_register(template));
        let assembler = format!(
            "{}\n{}\n{aliases}{}\nmacro_rules! isle_assembler_methods {{ () => {{\n\
             isle_common_methods!();\nisle_own_methods!();\n{methods}{}}} }}",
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
