//! A template as one `dynasm!`, which is dynasm's best case. Its labels are dynamic ones, which need no hashing.

use crate::isa::{Isa, Registers};
use crate::template::{Template, replace_words, split};

const OPPOSITE_BRANCHES: [(&str, &str); 4] = [("beq", "bne"), ("beqz", "bnez"), ("blt", "bge"), ("bltu", "bgeu")];

pub fn function(isa: Isa, registers: Registers, name: &str, template: &Template) -> String {
    let parameters = "asm: &mut Assembler, links: &mut Links, labels: &Labels<DynamicLabel>, op: &Operation";
    let mut source = format!("fn {name}({parameters}) {{\n");
    for variable in template.variables() {
        let value = match (variable.as_str(), isa) {
            _ if isa.register(&variable).is_some() => continue,
            ("target" | "resume", _) => "labels.blocks[op.block]".to_owned(),
            ("bail" | "subroutine", _) => format!("labels.{variable}"),
            ("done" | "again", _) => "asm.new_dynamic_label()".to_owned(),
            ("constant", _) => "links.constant(asm, op.bits)".to_owned(),
            ("shift", Isa::X64) => "op.shift as i8".to_owned(),
            ("shift", _) | (_, Isa::Aarch64) => format!("op.{variable} as u32"),
            _ => format!("op.{variable}"),
        };
        source += &format!("    let {variable} = {value};\n");
    }
    source += match isa {
        Isa::X64 => "    dynasm!(asm; .arch x64\n",
        Isa::Aarch64 => "    dynasm!(asm; .arch aarch64\n",
        Isa::Riscv64 => "    dynasm!(asm; .arch riscv64; .feature G\n",
    };
    for line in &template.lines {
        let line = replace_words(&equivalent(isa, line), |text| word(isa, registers, text));
        source += &format!("        ; {line}\n");
    }
    source + "    );\n}\n"
}

/// What a user of dynasm writes for a line.
fn equivalent(isa: Isa, line: &str) -> String {
    if let Some(label) = line.strip_suffix(':') {
        return format!("${label}");
    }
    match (isa, split(line)) {
        // It has no symbols, so the call's field stays zero and is noted for a loader.
        (_, (call, "$symbol")) => format!("; links.symbols.push((asm.offset().0, symbol)); {call} 0"),
        (Isa::Riscv64, ("call", label)) => format!("jal {label}"),
        (Isa::Riscv64, ("li", operands)) => format!("li.12 {operands}"),
        // It does not relax branches, and a template cannot know how far a label outside it is.
        (Isa::Riscv64, (branch, operands))
            if branch != "j" && (line.ends_with("$bail") || line.ends_with("$target")) =>
        {
            let (compared, label) = operands.rsplit_once(", ").expect("a branch compares registers");
            let mut both_ways = OPPOSITE_BRANCHES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
            let (_, opposite) = both_ways.find(|(one, _)| *one == branch).expect("the branch has an opposite");
            format!("{opposite} {compared}, 8; j {label}")
        }
        _ => line.to_owned(),
    }
}

fn word(isa: Isa, registers: Registers, word: &str) -> String {
    let Some(variable) = word.strip_prefix('$') else { return word.to_owned() };
    match (isa.register(variable), variable) {
        (Some(register), _) if registers == Registers::Named => register.name.to_owned(),
        (Some(register), _) => format!("{}({})", register.dynasm_family, register.number),
        (None, "target" | "resume" | "bail" | "subroutine" | "done" | "again" | "constant") => format!("=>{variable}"),
        (None, _) => variable.to_owned(),
    }
}
