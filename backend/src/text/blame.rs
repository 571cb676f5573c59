//! Finds the token at fault in an error of cranelift-reader, which names only the line.

use cranelift_codegen::ir::Opcode;
use cranelift_reader::ParseError;
use opsmith_core::suggest::did_you_mean;

use super::ENTITIES;

/// The words of CLIF that are no opcodes.
const KEYWORDS: &str = "function test target set cold colocated explicit_slot align uext sext \
    i8 i16 i32 i64 i128 f16 f32 f64 f128 i8x16 i16x8 i32x4 i64x2 f32x4 f64x2 \
    eq ne slt sle sgt sge ult ule ugt uge lt le gt ge ord uno one ueq NaN Inf \
    notrap aligned readonly little big can_move heap_oob int_ovf int_divz bad_toint stk_ovf \
    system_v windows_fastcall apple_aarch64 fast tail";

/// Where `part`, a slice of `text`, starts in it.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The line with this number from 1, or the last.
pub(super) fn line(text: &str, number: usize) -> &str {
    text.split('\n').take(number.max(1)).last().expect("any text has a line")
}

/// A line without its comment.
pub(super) fn code(line: &str) -> &str {
    let mut in_string = false;
    let starts_comment = |character| {
        in_string ^= character == '"';
        character == ';' && !in_string
    };
    &line[..line.find(starts_comment).unwrap_or(line.len())]
}

/// Names and numbers. A function's name keeps its `%`.
pub(super) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '_' | '%')).filter(|word| !word.is_empty())
}

/// Splits a line where line breaks can be inserted without changing its meaning.
fn tokens(mut code: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        code = code.trim_start();
        let first = code.chars().next()?;
        let is_number = matches!(first, '0'..='9' | '+' | '-') || code.starts_with("NaN") || code.starts_with("sNaN");
        let is_inside = |it: char| it.is_alphanumeric() || "_%".contains(it) || is_number && "+-.:>".contains(it);
        let length = code.find(|it| !is_inside(it)).unwrap_or(code.len()).max(first.len_utf8());
        let token;
        (token, code) = code.split_at(length);
        Some(token)
    })
}

/// The token of `text` at which `read` gave `error`. To find it, the text is read again with each token of that line on
/// a line of its own.
pub(super) fn token<'a>(text: &'a str, error: &ParseError, read: impl Fn(&str) -> Option<ParseError>) -> &'a str {
    let number = error.location.line_number.max(1);
    let code = code(line(text, number));
    // An undefined name is noticed only after its line has been read, but the message names it.
    let is_entity = |word: &&str| ENTITIES.iter().any(|stem| word.strip_prefix(stem).is_some_and(is_digits));
    let named = words(&error.message).filter(is_entity).find_map(|name| words(code).find(|&word| word == name));
    let start = offset(text, code);
    let broken = [&text[..start], &tokens(code).collect::<Vec<_>>().join("\n"), &text[start + code.len()..]].concat();
    let again = || read(&broken).filter(|again| again.message == error.message);
    let found = named.or_else(|| tokens(code).nth(again()?.location.line_number.checked_sub(number)?));
    found.or(tokens(code).next()).unwrap_or(code)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A "did you mean" for `token`, to append to a message. It is empty if nothing is close.
pub(super) fn suggestion(token: &str) -> String {
    let number = &token[token.trim_end_matches(|it: char| it.is_ascii_digit()).len()..];
    let entities = ENTITIES.iter().filter(|_| !number.is_empty()).map(|stem| format!("{stem}{number}"));
    let others: Vec<_> = Opcode::all().iter().map(ToString::to_string).chain(entities).collect();
    let known = others.iter().map(String::as_str).chain(KEYWORDS.split(' '));
    if !token.starts_with(char::is_alphabetic) || known.clone().any(|word| word == token) {
        return String::new();
    }
    did_you_mean(token, known).to_string()
}
