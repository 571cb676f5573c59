//! Instructions with an operand whose number is known only later, such as a constant that is defined below.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::select::Mnemonic;
use super::token::{Token, Tokens, number};
use crate::Features;

/// A function that encodes the statement with a number in the place of its [`Token::Target`].
pub(super) fn encoder(
    name: &'static str,
    tokens: &Tokens<'_>,
    target: Features,
) -> impl Fn(i64) -> Result<u32, String> + use<> {
    // The words are copied, since the text of a macro is gone by then.
    let own = |&(token, _): &(Token<'_>, usize)| -> Result<Token<'static>, Box<str>> {
        Ok(match token {
            Token::Word(word) => return Err(word.into()),
            Token::Mark(mark) => Token::Mark(mark),
            Token::Register(first, count, stride) => Token::Register(first, count, stride),
            Token::Number { value, is_hex } => Token::Number { value, is_hex },
            Token::Float(value) => Token::Float(value),
            Token::Target => Token::Target,
            Token::Tiles(set) => Token::Tiles(set),
        })
    };
    let owned: Vec<_> = tokens.iter().map(own).collect();
    move |value| {
        let tokens = owned.iter().map(|token| match token {
            Ok(Token::Target) => (number(value), 0),
            Ok(token) => (*token, 0),
            Err(word) => (Token::Word(word), 0),
        });
        let mnemonic = Mnemonic::find(name).expect("it has been found before");
        let inst = mnemonic.select(&mut tokens.collect(), &target, 0).map_err(|(_, reason)| reason)?;
        Ok(inst.body().word())
    }
}
