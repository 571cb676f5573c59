//! A form's Rust name: its mnemonic, then a word for each part of its syntax.

use super::expand::Signature;

pub fn name(mnemonic: &str, signature: &Signature) -> String {
    let mut name = mnemonic.trim_end_matches('.').to_string();
    let mut rest = signature.template.as_str();
    let mut named = 0;
    let mut previous = ' ';
    let mut in_index = false;
    while let Some(first) = rest.chars().next() {
        let mut len = 1;
        match first {
            '%' => {
                let index = usize::from(rest.as_bytes()[2] - b'0');
                let operand = &signature.operands[index];
                len = 3 + rest[3..].strip_prefix('+').map_or(0, |offset| 1 + run(offset, |byte| byte.is_ascii_digit()));
                let is_new = index == named;
                named += usize::from(is_new);
                if let Some(register) = operand.register {
                    let arrangement = run(&rest[len..], |byte| byte == b'.' || byte.is_ascii_alphanumeric());
                    if !in_index {
                        let kind = if rest.as_bytes()[1] == b'n' { "pn" } else { &rest[1..2] };
                        name.extend(["_", kind, rest[len..][..arrangement].trim_start_matches('.')]);
                    }
                    len += arrangement;
                    if previous == '{' && register.count > 1 {
                        name += &format!("x{}{}", register.count, if register.stride > 1 { "s" } else { "" });
                    }
                } else if in_index && previous == '[' {
                    name += "_lane";
                } else if !in_index && !operand.word.is_empty() && !follows_keyword(&name) {
                    name.extend(["_", operand.word]);
                } else if previous == ':' && in_index {
                    name += &format!("_{}", rest[4..len].parse::<u8>().map_or(0, |last| last + 1));
                }
            }
            '[' if previous == ' ' => name += "_at",
            '[' => in_index = true,
            ']' if !in_index && rest.starts_with("], ") => name += "_post",
            ']' => in_index = false,
            '!' if previous == ']' && rest.len() == 1 => name += "_pre",
            _ if rest.starts_with(", mul vl") => len = ", mul vl".len(),
            _ if first == '.' || first.is_ascii_alphanumeric() => {
                len = run(rest, |byte| byte == b'.' || byte.is_ascii_alphanumeric());
                let word = &rest[..len];
                if first.is_ascii_digit() {
                    // A slice's only offset is 0, or 0:3.
                    if !in_index {
                        name.extend([if follows_keyword(&name) { "" } else { "_" }, &word.replace('.', "p")]);
                    } else if previous == '[' {
                        name += "_lane";
                    }
                } else {
                    name.extend([if matches!(previous, '/' | '%') { "" } else { "_" }, &word.replace('.', "")]);
                }
            }
            _ => {}
        }
        previous = if first == '%' { '%' } else { rest.as_bytes()[len - 1].into() };
        rest = &rest[len..];
    }
    if signature.traits.when_sp {
        name += "_sp";
    }
    // The one mnemonic that is a keyword of Rust.
    if name == "yield" { "yield_hint".into() } else { name.to_lowercase() }
}

fn run(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| belongs(byte)).count()
}

/// An amount needs no word after a shift. After an extension it does, as it can be left out.
fn follows_keyword(name: &str) -> bool {
    ["_lsl", "_lsr", "_asr", "_ror", "_msl", "_mul", "_c"].iter().any(|keyword| name.ends_with(keyword))
}
