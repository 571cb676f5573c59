//! A template as calls of the mnemonic methods.

use crate::isa::{Isa, Registers};
use crate::template::{Template, replace_words, split};

pub fn function(isa: Isa, registers: Registers, name: &str, template: &Template) -> String {
    let mut source =
        format!("fn {name}(asm: &mut Assembler, labels: &Labels<Label>, op: &Operation) -> Result<(), Error> {{\n");
    for variable in template.variables() {
        let value = match (isa.register(&variable), variable.as_str()) {
            (Some(_), _) if registers == Registers::Named => continue,
            (Some(register), _) => format!("{}::new({})?", register.opsmith_type, register.number),
            (None, "target" | "resume") => "labels.blocks[op.block]".to_owned(),
            (None, "bail" | "subroutine") => format!("labels.{variable}"),
            (None, "done" | "again") => "asm.label()".to_owned(),
            (None, "symbol") => "Symbol::new(op.symbol)?".to_owned(),
            (None, "constant") => "asm.constant(&op.bits.to_le_bytes(), 8)?".to_owned(),
            (None, _) => format!("op.{variable}"),
        };
        source += &format!("    let {variable} = {value};\n");
    }
    for line in &template.lines {
        source += &format!("    asm.{}?;\n", call(isa, registers, line));
    }
    source + "    Ok(())\n}\n"
}

fn call(isa: Isa, registers: Registers, line: &str) -> String {
    if let Some(label) = line.strip_suffix(':') {
        return format!("bind({label})");
    }
    let (mnemonic, operands) = split(line);
    let operands = replace_words(operands, |text| word(isa, registers, text));
    match mnemonic {
        "jalr" => format!("jalr_1({operands})"),
        "li" => format!("li({operands}.into())"),
        "movk" => {
            let (register, shifted) = operands.split_once(", ").expect("movk has two operands");
            format!("movk({register}, lsl({}))", shifted.replace(" lsl", ""))
        }
        _ => format!("{}({})", mnemonic.replace('.', "_"), with_address(&with_shift(&operands)).replace("qword ", "")),
    }
}

fn word(isa: Isa, registers: Registers, word: &str) -> String {
    match (word.strip_prefix('$'), word) {
        (Some(variable), _) => match isa.register(variable) {
            Some(register) if registers == Registers::Named => register.name.to_uppercase(),
            _ => variable.to_owned(),
        },
        (None, "eq") => "Condition::Equal".to_owned(),
        (None, "lt") => "Condition::Less".to_owned(),
        (None, "BYTE" | "DWORD" | "QWORD" | "lsl" | "lsr" | "asr") => word.to_lowercase(),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => word.to_owned(),
        _ => word.to_uppercase(),
    }
}

/// `X1, lsl 3` becomes `X1.lsl(3)`.
fn with_shift(operands: &str) -> String {
    for shift in ["lsl", "lsr", "asr"] {
        if let Some((before, after)) = operands.split_once(&format!(", {shift} ")) {
            let amount = after.trim_end_matches(']');
            return format!("{before}.{shift}({amount}){}", &after[amount.len()..]);
        }
    }
    operands.to_owned()
}

/// `[X0, 8]!` becomes `mem(X0 + 8).pre()`, and `byte [RAX]` becomes `byte(RAX)`.
fn with_address(operands: &str) -> String {
    let Some((before, rest)) = operands.split_once('[') else { return operands.to_owned() };
    let (address, after) = rest.split_once(']').expect("the bracket is closed");
    let address = address.replace(", -", " - ").replace(", ", " + ");
    let has_size = before.ends_with("word ") || before.ends_with("byte ");
    let start = if has_size { before.trim_end().to_owned() } else { format!("{before}mem") };
    match after.strip_prefix(", ") {
        Some(step) if !before.is_empty() && !has_size => format!("{start}({address}).post({step})"),
        _ => format!("{start}({address}){}", after.replace('!', ".pre()")),
    }
}
