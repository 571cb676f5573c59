//! Unfolds the lines of the table into single forms.

use super::dsl::{Access, Line, Role, Table, Traits};
use super::operand::{Mention, Operand};
use crate::TableError;
use crate::model::Source;
use crate::model::bits::{Fixed, Pattern, bits};
use crate::model::features::Requirement;

#[derive(Clone)]
pub struct Form {
    pub source: Source,
    pub role: Role,
    pub name: String,
    pub mnemonic: String,
    /// The operands as the table has them.
    pub syntax: String,
    pub encoding: String,
    pub fixed: Fixed,
    pub features: Requirement,
    pub signature: Signature,
}

/// What forms can have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The syntax, with each operand as `%`, its register letter or `#`, its index, and any `+` and offset.
    pub template: String,
    /// The arguments, then the implicit registers.
    pub operands: Vec<Operand>,
    /// Pairs of indices in `operands`.
    pub distinct: Vec<(usize, usize)>,
    pub memory: Option<(Access, Option<u16>)>,
    /// How ZA and ZT0 are accessed.
    pub arrays: [Option<Access>; 2],
    /// Which of FPCR, FPSR and FPMR are read, and which are written.
    pub environment: (u8, u8),
    pub traits: Traits,
}

pub fn expand(table: &Table, errors: &mut TableError) -> Vec<Form> {
    let mut forms = Vec::new();
    for line in &table.0 {
        let expanded =
            list_lengths(line).iter().try_for_each(|(syntax, bits)| expand_line(line, syntax, bits, &mut forms));
        if let Err(problem) = expanded {
            errors.report(line.source, line.mnemonics, problem);
        }
    }
    forms
}

/// An allocator believes `rw`, and running the form cannot show that a write never happens.
fn check_write_back(syntax: &str) -> Result<(), String> {
    for address in syntax.split("[<").skip(1).filter(|rest| rest.starts_with('X') || rest.starts_with("rw X")) {
        let writes_back = address.split_once(']').is_some_and(|(_, after)| after.starts_with(['!', ',']));
        if writes_back != address.starts_with("rw") {
            return Err("a base is `rw` exactly if the address writes it back".into());
        }
    }
    Ok(())
}

/// The syntax and the bits, for two vectors and for four if the line has `xN`.
fn list_lengths(line: &Line) -> Vec<(String, String)> {
    if !line.syntax.contains("xN") {
        return vec![(line.syntax.into(), line.bits.into())];
    }
    let with = |(length, lowest, bit)| {
        let bits = line.bits.replace(":N]", lowest);
        let parts: Vec<_> = bits.split(' ').map(|part| if part == "N" { bit } else { part }).collect();
        (line.syntax.replace("xN", length), parts.join(" "))
    };
    [("x2", ":1]", "0"), ("x4", ":2] 0", "1")].map(with).into()
}

fn expand_line(line: &Line, syntax: &str, encoding: &str, forms: &mut Vec<Form>) -> Result<(), String> {
    let count = [line.mnemonics, syntax, encoding].into_iter().flat_map(lists).map(|list| list.2.len()).max();
    let count = count.unwrap_or(1);
    let syntax = repeat_lists(syntax);
    for choice in 0..count {
        let choose = |text| choose(text, choice, count);
        let (syntax, encoding) = (choose(&syntax)?, choose(encoding)?);
        let pattern = bits(&encoding, |name| name.starts_with(['R', 'Z']).then_some(5))?;
        if pattern.width != 32 {
            return Err("an instruction has 32 bits".into());
        }
        check_write_back(&syntax)?;
        let memory = match line.memory {
            Some((_, sizes)) if sizes.len() > 1 && sizes.len() != count => return Err("a choice has no size".into()),
            memory => memory.map(|(access, sizes)| (access, sizes.get(choice).or(sizes.first()).copied())),
        };
        for (index, (syntax, dropped)) in shortenings(&syntax).into_iter().enumerate() {
            let mut pattern = pattern.clone();
            for text in dropped.split('<').skip(1).filter_map(|rest| rest.split('>').next()) {
                let mention = Mention::read(text)?;
                pattern.fix(&mention.field_name, mention.default_bits())?;
            }
            let role = if index == 0 { line.role } else { line.role.min(Role::Alias) };
            let (mut signature, fields) = signature(&syntax, &pattern, &line.traits)?;
            signature.memory = memory;
            for entry in choose(line.mnemonics)?.split_ascii_whitespace() {
                let (mnemonic, op) = entry.split_once('=').map_or((entry, None), |(name, op)| (name, Some(op)));
                let mut pattern = pattern.clone();
                if let Some(op) = op {
                    pattern.fix("op", u32::from_str_radix(op, 2).map_err(|_| format!("`{op}` is not binary"))?)?;
                }
                pattern.check_operands(fields.iter().map(String::as_str))?;
                let alias = line.printed_as.map(|mnemonic| (mnemonic, role.min(Role::Alias)));
                for (mnemonic, role) in [(mnemonic, role)].into_iter().chain(alias) {
                    let mut signature = signature.clone();
                    signature.arrays = arrays(mnemonic, &syntax);
                    signature.environment = super::environment::environment(mnemonic, &signature.template);
                    forms.push(Form {
                        source: line.source,
                        role,
                        name: super::name::name(mnemonic, &signature),
                        mnemonic: mnemonic.into(),
                        syntax: syntax.clone(),
                        encoding: draw(&encoding, pattern.fixed),
                        fixed: pattern.fixed,
                        features: line.features.clone(),
                        signature,
                    });
                }
            }
        }
    }
    Ok(())
}

/// The start, end and choices of each `(a|b)`.
fn lists(text: &str) -> Vec<(usize, usize, Vec<&str>)> {
    let mut lists = Vec::new();
    let mut open = None;
    for (index, byte) in text.bytes().enumerate() {
        if byte == b'(' {
            open = Some(index);
        } else if byte == b')'
            && let Some(start) = open.take()
            && !text[index..].starts_with(")?")
        {
            lists.push((start, index + 1, text[start + 1..index].split('|').collect()));
        }
    }
    lists
}

/// Writes out each `T`.
fn repeat_lists(syntax: &str) -> String {
    let mut result = syntax.to_string();
    let all = lists(syntax);
    let first = |is_wanted: &dyn Fn(usize) -> bool| {
        all.iter().find(|list| is_wanted(list.0)).map(|list| &syntax[list.0..list.1])
    };
    if let Some(list) = first(&|start| syntax[..start].ends_with('.')) {
        result = result.replace(".T", &format!(".{list}"));
    }
    if let Some(list) = first(&|start| syntax[start + 1..].starts_with(|letter: char| letter.is_ascii_uppercase())) {
        result = result.replace('T', list);
    }
    result
}

fn choose(text: &str, choice: usize, count: usize) -> Result<String, String> {
    let mut result = String::new();
    let mut done = 0;
    for (start, end, choices) in lists(text) {
        if choices.len() != count {
            return Err(format!("`{}` does not have {count} choices", &text[start..end]));
        }
        result.extend([&text[done..start], choices[choice]]);
        done = end;
    }
    Ok(result + &text[done..])
}

/// The whole syntax, then each shorter one, with the text that it leaves out. Optional parts can nest.
fn shortenings(syntax: &str) -> Vec<(String, String)> {
    let plain = |text: &str| text.replace(")?", "").replace('(', "");
    let mut result = vec![(plain(syntax), String::new())];
    let (mut syntax, mut dropped) = (syntax.to_string(), String::new());
    while let Some(end) = syntax.find(")?")
        && let Some(start) = syntax[..end].rfind('(')
    {
        dropped.extend(syntax.drain(start..end + 2));
        result.push((plain(&syntax), dropped.clone()));
    }
    result
}

/// The signature, and the name of each argument's field.
fn signature(syntax: &str, pattern: &Pattern, traits: &Traits) -> Result<(Signature, Vec<String>), String> {
    let mut parts = syntax.split('<');
    let mut template = parts.next().unwrap_or_default().to_string();
    let (mut operands, mut fields): (Vec<Operand>, Vec<String>) = Default::default();
    for part in parts {
        let (text, after) = part.split_once('>').ok_or("a `<` has no `>`")?;
        let mention = Mention::read(text)?;
        let earlier = fields.iter().position(|name| *name == mention.field_name);
        let index = earlier.unwrap_or(operands.len());
        if earlier.is_none() {
            operands.push(mention.operand(pattern)?);
            fields.push(mention.field_name.clone());
        }
        let letter = mention.kind.map_or("#".into(), |kind| kind[kind.len() - 1..].to_lowercase());
        template += &format!("%{letter}{index}");
        let offset = mention.bias - operands[index].bias;
        if offset != 0 {
            template += &format!("+{offset}");
            operands[index].register.iter_mut().for_each(|register| register.count = offset as u32 + 1);
        }
        match (after.split_once('}'), &mut operands[index].register) {
            (Some((list, rest)), Some(register)) if list.contains(" x") => {
                let (arrangement, shape) = list.split_once(" x").unwrap_or_default();
                let (count, stride) = shape.split_once(" by ").unwrap_or((shape, "1"));
                let shape = count.parse().ok().zip(stride.parse().ok());
                (register.count, register.stride) = shape.ok_or_else(|| format!("`{list}` is not a list"))?;
                template += &format!("{arrangement}}}{rest}");
            }
            _ => template += after,
        }
    }
    let mut distinct = Vec::new();
    for names in &traits.distinct {
        let index = |name| fields.iter().position(|field| field == name).ok_or(format!("there is no operand `{name}`"));
        let indices = names.split(' ').map(index).collect::<Result<Vec<_>, _>>()?;
        for (position, &first) in indices.iter().enumerate() {
            distinct.extend(indices[position + 1..].iter().map(|&second| (first, second)));
        }
    }
    for register in traits.implicit.split(", ").filter(|register| !register.is_empty()) {
        operands.push(Operand::implicit(register)?);
    }
    let (memory, arrays, environment, traits) = (None, [None; 2], (0, 0), traits.clone());
    Ok((Signature { template, operands, distinct, memory, arrays, environment, traits }, fields))
}

/// ZA and ZT0 change in part at most when they are the destination, and `movaz` clears what it reads.
fn arrays(mnemonic: &str, syntax: &str) -> [Option<Access>; 2] {
    if mnemonic.starts_with("smst") {
        return [None; 2];
    }
    ["za", "zt0"].map(|name| {
        let start = syntax.find(name).or((name == "za" && syntax == "<tiles>").then_some(0))?;
        let is_starting_word = !syntax[..start].ends_with(|before: char| before.is_ascii_alphanumeric());
        let rest = &syntax[start + name.len()..];
        let is_array =
            is_starting_word && (syntax == "<tiles>" || !rest.starts_with(|after: char| after.is_ascii_lowercase()));
        let is_written = (start <= 2 && mnemonic != "str" && !mnemonic.starts_with("st1")) || mnemonic == "movaz";
        is_array.then_some(if is_written { Access::ReadWrite } else { Access::Read })
    })
}

/// The pattern with the fields that this form fixes written as bits.
fn draw(encoding: &str, fixed: Fixed) -> String {
    let mut drawn = String::new();
    let mut position = 32;
    for part in encoding.split_ascii_whitespace() {
        let span = |range: &str| range.split_once(':').map_or(1, |(high, low)| number(high) - number(low) + 1);
        let len = match (part.split_once('['), part.split_once(':')) {
            _ if part.starts_with(['0', '1']) => part.len() as u32,
            (Some((_, ranges)), _) => ranges.trim_end_matches(']').split('|').map(span).sum(),
            (_, Some((_, len))) => number(len),
            _ => 5,
        };
        position -= len;
        if fixed.mask >> position & 1 == 0 {
            drawn += &format!("{}{part} ", if drawn.is_empty() || drawn.ends_with(' ') { "" } else { " " });
        } else {
            drawn += &format!("{:01$b}", fixed.value >> position & u32::MAX >> (32 - len), len as usize);
        }
    }
    drawn.trim_end().into()
}

fn number(digits: &str) -> u32 {
    digits.parse().expect("the pattern has been read")
}
