//! Writes constructors as ISLE terms and the Rust behind them.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::{Constructor, Input, Place, REGISTER_TYPES};

/// One name that ISLE can refer to.
#[derive(Default)]
pub(super) struct Definition {
    pub name: String,
    /// Empty for what only serves other definitions.
    pub mnemonics: Vec<String>,
    pub isle: String,
    pub constant: String,
    pub method: String,
}

pub(super) struct Definitions {
    pub prefix: &'static str,
    pub all: Vec<Definition>,
    shared: HashSet<String>,
    /// The compiler's time goes by the item, so forms with the same operands share a method.
    shapes: HashMap<String, usize>,
}

/// What a term takes and gives.
pub(super) struct Signature<'a> {
    pub parameters: Vec<String>,
    pub results: Vec<&'static str>,
    pub reads_flags: bool,
    pub writes_flags: bool,
    pub mnemonics: &'a [String],
    pub comment: &'a str,
}

pub(super) fn arguments(count: usize) -> String {
    (0..count).map(|index| format!(" a{index}")).collect()
}

impl Definitions {
    pub fn new(prefix: &'static str) -> Self {
        Self { prefix, all: Vec::new(), shared: HashSet::new(), shapes: HashMap::new() }
    }

    pub fn add_constructor(&mut self, constructor: &Constructor) {
        let constant = constructor.constant();
        if self.shared.insert(constant.clone()) {
            self.all.push(Definition {
                isle: format!("(extern const ${constant} FormId)\n"),
                constant: format!("pub const {constant}: FormId = <forms::{}>::ID;\n", constructor.form),
                name: constant.clone(),
                ..Definition::default()
            });
        }
        let parameters: Vec<String> = constructor.inputs().map(|input| self.type_of(input)).collect();
        let (shape, arguments) = (self.shape(constructor, &parameters), arguments(parameters.len()));
        let name = format!("{}_{}", self.prefix, constructor.name);
        let rule = format!("(rule ({name}_raw{arguments}) ({shape} ${constant}{arguments}))\n");
        let Constructor { reads_flags, writes_flags, ref mnemonics, syntax: ref comment, .. } = *constructor;
        let results = constructor.results();
        self.add_terms(
            &name,
            "",
            &rule,
            &Signature { parameters, results, reads_flags, writes_flags, mnemonics, comment },
        );
    }

    /// Declares `name_raw`, which has `rules`, and the terms that emit it or offer its flags.
    pub fn add_terms(&mut self, name: &str, attribute: &str, rules: &str, signature: &Signature<'_>) {
        let (parameters, arguments) = (signature.parameters.join(" "), arguments(signature.parameters.len()));
        let mut define = |name: String, isle: String| {
            self.all.push(Definition { name, mnemonics: signature.mnemonics.into(), isle, ..Definition::default() });
        };
        let declaration =
            format!(";; {}\n(decl {attribute}{name}_raw ({parameters}) AssemblerInst)", signature.comment);
        define(format!("{name}_raw"), format!("{declaration}\n{rules}"));
        let mut wrap = |term: String, result: &str, wrapper: &str| {
            let rule = format!("(rule ({term}{arguments}) ({wrapper} ({name}_raw{arguments})))");
            define(term.clone(), format!("(decl {term} ({parameters}) {result})\n{rule}\n"));
        };
        match signature.results[..] {
            _ if signature.reads_flags => wrap(name.into(), "ConsumesFlags", "consumes_flags"),
            [] => wrap(name.into(), "Unit", "emit_effect"),
            [only] => wrap(name.into(), only, &format!("emit_{}", only.to_lowercase())),
            _ => wrap(name.into(), "Results", "emit_results"),
        }
        if signature.writes_flags && !signature.reads_flags {
            wrap(format!("{name}_flags"), "ProducesFlags", "produces_flags");
        }
    }

    /// The name of the input's type, which is declared if it is a choice.
    pub fn type_of(&mut self, input: &Input) -> String {
        let name = input.ty();
        if input.is_choice() && self.shared.insert(name.clone()) {
            let (mut variants, mut conversions) = (String::new(), String::new());
            for &alternative in &input.alternatives {
                let ty = if alternative == "Imm" { "i64" } else { alternative };
                let term = format!("{}_as_{}", alternative.to_lowercase(), name.to_lowercase());
                let _ = write!(variants, " ({alternative} (value {ty}))");
                let _ = writeln!(conversions, "(decl pure {term} ({ty}) {name})");
                let _ = writeln!(conversions, "(rule ({term} value) ({name}.{alternative} value))");
                let _ = writeln!(conversions, "(convert {ty} {name} {term})");
            }
            self.all.push(Definition {
                isle: format!("(type {name} extern (enum{variants}))\n{conversions}"),
                constant: format!("pub type {name} = Choice;\n"),
                name: name.clone(),
                ..Definition::default()
            });
        }
        name
    }

    /// The extern term that builds an instruction with these operands, given its form.
    fn shape(&mut self, constructor: &Constructor, parameters: &[String]) -> String {
        let method = method(constructor);
        let count = self.shapes.len();
        let index = *self.shapes.entry(method.clone()).or_insert(count);
        let name = format!("{}_assemble_{index}", self.prefix);
        if index == count {
            let parameters = parameters.join(" ");
            self.all.push(Definition {
                isle: format!(
                    "(decl {name} (FormId {parameters}) AssemblerInst)\n(extern constructor {name} {name})\n"
                ),
                method: format!("#[allow(unused_mut, unused_assignments, clippy::all)]\nfn {name}{method}"),
                name: name.clone(),
                ..Definition::default()
            });
        }
        name
    }
}

/// A method, from after its name.
fn method(constructor: &Constructor) -> String {
    let [mut parameters, mut statements, mut arguments, mut fixed, mut results, mut inputs] =
        [const { String::new() }; 6];
    for (index, slot) in constructor.slots.iter().enumerate() {
        let (input, result) = (format!("a{index}"), format!("r{index}"));
        if let Some(own) = &slot.input {
            // ISLE passes enums by reference.
            let is_enum = own.is_choice() || matches!(own.alternatives[0], "Condition" | "Rounding");
            let (ampersand, module) =
                (if is_enum { "&" } else { "" }, if own.alternatives == ["Imm"] { "" } else { "assembler::" });
            let _ = write!(parameters, ", {input}: {ampersand}{module}{}", own.ty());
            if !own.is_choice() && REGISTER_TYPES.contains(&own.alternatives[0]) {
                let _ = writeln!(statements, "    let {input} = plain({input});");
            }
        }
        if let Some(fresh) = &slot.result {
            let _ = writeln!(statements, "    let {result} = {};", fresh.expression);
            let _ = write!(results, "{result}, ");
            let _ = if slot.input.is_some() { write!(inputs, "Some({input}), ") } else { write!(inputs, "None, ") };
        }
        let value = slot.expression.replace('#', if slot.result.is_some() { &result } else { &input });
        let _ = match slot.place {
            Place::Argument => write!(arguments, "{value}, "),
            Place::Fixed => write!(fixed, "{value}, "),
            Place::Setting => writeln!(statements, "    {value};"),
        };
    }
    format!(
        "(&mut self, form: assembler::FormId{parameters}) -> assembler::AssemblerInst {{\n    \
         use assembler::support::*;\n    let mut setting = PLAIN;\n{statements}    \
         assemble(form, &[{arguments}], setting, &[{fixed}], &[{results}], &[{inputs}])\n}}\n"
    )
}
