//! Other ways to write an instruction, which GNU as or LLVM accept. They are tried when no form fits as it is written.

use super::token::{Token, Tokens};
use crate::registers::{AnyRegister, RegisterKind};

/// Gives a register of the kind `from` the kind `to`. False if it is no such register.
fn rename(token: &mut Token<'_>, from: RegisterKind, to: RegisterKind) -> bool {
    match token {
        Token::Register(AnyRegister { kind, .. }, ..) if *kind == from => *kind = to,
        _ => return false,
    }
    true
}

fn is_word(token: &Token<'_>, wanted: &str) -> bool {
    matches!(token, Token::Word(word) if word.eq_ignore_ascii_case(wanted))
}

/// Rewrites the operands of `mnemonic` into what the table has. `None` if no rule applies.
pub(super) fn respell<'a>(mnemonic: &str, tokens: &Tokens<'a>) -> Option<Tokens<'a>> {
    use RegisterKind::{P, PN, V, W, X};
    let mut tokens = tokens.clone();
    let is_arrangement =
        tokens.get(1).is_some_and(|(token, _)| matches!(token, Token::Word(word) if !word.ends_with(['d', 'D'])));
    let is_vector = matches!(tokens.first(), Some((Token::Register(AnyRegister { kind: V, .. }, ..), _)));
    let has_small_elements = is_vector && is_arrangement;
    let applies = match (mnemonic, &mut tokens[..]) {
        // An extension reads only the low bits of its source, and one with zeros needs only a 32-bit destination.
        ("sxtb" | "sxth" | "sxtw" | "uxtw", [(Token::Register(to, ..), _), _, (source, _)]) => {
            to.kind == X && rename(source, X, W)
        }
        ("uxtb" | "uxth", [(to, _), _, (source, _)]) => {
            rename(source, X, W);
            rename(to, X, W)
        }
        // The predicate has the size of the vector's elements.
        ("incp" | "decp" | "sqincp" | "sqdecp" | "uqincp" | "uqdecp", &mut [_, size @ (Token::Word(_), _), _, _]) => {
            tokens.push(size);
            true
        }
        // GCC writes a byte with its top bit set as a negative number.
        ("movi" | "mvni" | "orr" | "bic", [(Token::Register(..), _), _, _, rest @ ..]) => {
            let byte = rest.iter_mut().take(2).find_map(|(token, _)| match token {
                Token::Number { value, .. } if (-128..0).contains(&(*value as i64)) => Some(value),
                _ => None,
            })?;
            *byte &= i128::from(u8::MAX);
            has_small_elements
        }
        ("psel", [(first, _), _, (second, _), ..]) => rename(first, PN, P) && rename(second, PN, P),
        // A move of whole vectors of the array is the same for every size of element.
        ("mov" | "mova" | "movaz", list) if list.iter().any(|(token, _)| is_word(token, "za")) => {
            let mut sizes =
                list.iter_mut().filter(|(token, _)| matches!(token, Token::Word(word) if word.starts_with('.')));
            let (first, second) = (sizes.next()?, sizes.next()?);
            let is_same = [".b", ".h", ".s"].iter().any(|size| is_word(&first.0, size) && is_word(&second.0, size));
            (first.0, second.0) = (Token::Word(".d"), Token::Word(".d"));
            is_same
        }
        // A slice of a tile needs no braces.
        (_, &mut [(first, offset), ..])
            if is_word(&first, "za") && ["ld1", "st1"].iter().any(|it| mnemonic.starts_with(it)) =>
        {
            let end = tokens.iter().position(|(token, _)| matches!(token, Token::Mark(']')))?;
            tokens.try_insert(end + 1, (Token::Mark('}'), offset)).is_ok()
                && tokens.try_insert(0, (Token::Mark('{'), offset)).is_ok()
        }
        _ => false,
    };
    applies.then_some(tokens)
}
