//! The names that are visible at a point of a module.

use std::collections::HashMap;

use opsmith_core::suggest::did_you_mean;

use super::lexer::{Token, integer, type_bits};
use super::program::SharedId;
use crate::error::{Error, Result};

/// How deep scopes may nest. It bounds the time to look a name up, which visits every open scope.
const MAX_DEPTH: usize = 256;
/// The most digits that the number in a name such as `%r12` can have.
const MAX_DIGITS: usize = u64::MAX.ilog10() as usize + 1;
/// The special registers that are suggested for a mistyped name.
const COMMON_SPECIAL_REGISTERS: [&str; 6] = ["%tid", "%ntid", "%ctaid", "%nctaid", "%laneid", "%warpid"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Register {
        bits: u32,
        element_count: usize,
    },
    Shared(SharedId),
    /// A parameter of the function itself.
    Parameter,
    /// A parameter of a call.
    Argument,
    Function,
    Other,
}

/// Numbers all scopes of a module. The default is the outermost.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(usize);

#[derive(Default)]
struct Scope<'a> {
    id: ScopeId,
    names: HashMap<&'a str, Meaning>,
    /// `%r<9>` declares `%r0` to `%r8`.
    ranges: HashMap<&'a str, (u64, Meaning)>,
}

pub struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// The scope around each scope.
    parents: Vec<Option<ScopeId>>,
    /// The bytes of each variable in shared memory.
    pub shared: Vec<u64>,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self { open: vec![Scope::default()], parents: vec![None], shared: Vec::new() }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn current(&self) -> ScopeId {
        self.open.last().map_or(ScopeId::default(), |scope| scope.id)
    }

    /// A scope and those around it.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.parents[scope.0])
    }

    pub fn enter(&mut self, line: usize) -> Result<()> {
        if self.depth() > MAX_DEPTH {
            return Err(Error::malformed(line, format!("scopes are nested more than {MAX_DEPTH} deep")));
        }
        self.parents.push(Some(self.current()));
        self.open.push(Scope { id: ScopeId(self.parents.len() - 1), ..Scope::default() });
        Ok(())
    }

    pub fn leave(&mut self) {
        self.open.pop();
    }

    pub fn define(&mut self, name: &'a str, meaning: Meaning) {
        if let Some(scope) = self.open.last_mut() {
            scope.names.insert(name, meaning);
        }
    }

    /// The scope that declares a name, and what it declares.
    pub fn find(&self, name: &str) -> Option<(ScopeId, Meaning)> {
        let stem = name
            .trim_end_matches(|digit: char| digit.is_ascii_digit())
            .len()
            .max(name.len().saturating_sub(MAX_DIGITS));
        self.open.iter().rev().find_map(|scope| {
            let in_range = |at: usize| {
                let (count, meaning) = scope.ranges.get(&name[..at])?;
                let digits = &name[at..];
                (digits.parse::<u64>().ok()? < *count && (digits == "0" || !digits.starts_with('0'))).then_some(meaning)
            };
            Some((scope.id, *scope.names.get(name).or_else(|| (stem..name.len()).find_map(in_range))?))
        })
    }

    /// A suggestion of a visible name that is close to `name`, to append to a message. It may be empty.
    pub fn suggestion(&self, name: &str) -> String {
        let digits = &name[name.trim_end_matches(|digit: char| digit.is_ascii_digit()).len()..];
        let members = self.open.iter().flat_map(|scope| scope.ranges.keys()).map(|stem| format!("{stem}{digits}"));
        let members: Vec<_> = members.filter(|member| self.find(member).is_some()).collect();
        let names = self.open.iter().flat_map(|scope| scope.names.keys().copied());
        did_you_mean(name, names.chain(members.iter().map(String::as_str)).chain(COMMON_SPECIAL_REGISTERS)).to_string()
    }

    /// Reads a declaration of variables, without its semicolon.
    pub fn declare(&mut self, tokens: &[Token<'a>], line: usize) -> Result<()> {
        let (mut depth, mut attributes, mut start) = (0, Vec::new(), None);
        for (index, token) in tokens.iter().enumerate() {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            if depth == 0 && token.is_name() {
                start = Some(index);
                break;
            }
            attributes.extend(token.text.split('.'));
        }
        let start = start.ok_or_else(|| Error::malformed(line, "this declaration has no name"))?;
        let has = |space: &str| attributes.iter().any(|word| word.split("::").next() == Some(space));
        let bits = attributes.iter().find_map(|word| type_bits(word));
        let element_count =
            [("v2", 2), ("v4", 4), ("v8", 8)].into_iter().find(|(vector, _)| has(vector)).map_or(1, |(_, count)| count);
        let register = match bits {
            Some(bits) => has("reg").then_some(Meaning::Register { bits, element_count }),
            None if has("reg") => {
                return Err(Error::malformed(line, "this register has no type that a register can have"));
            }
            None => None,
        };

        for declarator in split(&tokens[start..]) {
            let texts: Vec<_> = declarator.iter().map(|token| token.text).take_while(|&text| text != "=").collect();
            let is_array = texts.get(1) == Some(&"[") && register.is_none();
            let count = match texts[..] {
                [_, "<", count, ">"] if declarator[0].is_name() && integer(count).is_some() => integer(count),
                [_, ..] if declarator[0].is_name() && (texts.len() == 1 || is_array) => None,
                _ => return Err(Error::malformed(line, "this declaration is malformed; is a `;` or `,` missing?")),
            };
            let meaning = if let Some(register) = register {
                register
            } else if has("shared") {
                let lengths = texts.windows(2).filter(|pair| pair[0] == "[").map(|pair| integer(pair[1]).unwrap_or(0));
                self.shared
                    .push(lengths.fold(u64::from(bits.unwrap_or(0) / 8) * element_count as u64, u64::saturating_mul));
                Meaning::Shared(SharedId(self.shared.len() - 1))
            } else if has("param") {
                Meaning::Argument
            } else {
                Meaning::Other
            };
            match (count, self.open.last_mut()) {
                (Some(count), Some(scope)) => drop(scope.ranges.insert(texts[0], (count, meaning))),
                _ => self.define(texts[0], meaning),
            }
        }
        Ok(())
    }
}

/// Cuts at the commas that are outside all brackets. No tokens give no parts.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let is_separator = |token: &Token| {
        depth += nesting(token);
        depth == 0 && token.text == ","
    };
    if tokens.is_empty() { Vec::new() } else { tokens.split(is_separator).collect() }
}

/// 1 for an opening bracket of any kind, and -1 for a closing one.
pub fn nesting(token: &Token) -> i32 {
    i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"))
}
