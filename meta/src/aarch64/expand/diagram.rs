//! The 32 bits of one form: its line's pattern, with the cells of its row in the place of their columns.

use std::fmt::Write;

use super::row::{Row, Term, is_symbol};
use crate::model::bits::{Field, Fixed};

const WORD_BITS: u32 = 32;
const REGISTER_BITS: u32 = 5;

/// Neighbouring bits of the word.
#[derive(Clone, Copy)]
struct Run {
    /// The operand that they hold, or `None` if they are fixed.
    operand: Option<&'static str>,
    /// The fixed bits, or the number of the operand's lowest bit here.
    value: u32,
    len: u32,
    /// The manual's field that they are part of.
    field: &'static str,
}

/// The runs from the highest bit down.
#[derive(Clone)]
pub struct Diagram(Vec<Run>);

fn ones(len: u32) -> u32 {
    ((1_u64 << len) - 1) as u32
}

/// `None` unless it has only binary digits.
fn binary(text: &str) -> Option<u32> {
    let (mut value, mut rest) = (0_u32, text.as_bytes());
    while let [digit @ (b'0' | b'1'), others @ ..] = rest {
        (value, rest) = (value << 1 | u32::from(digit - b'0'), others);
    }
    rest.is_empty().then_some(value)
}

/// Appends the runs of one word of a pattern. A column's cell is a pattern too.
fn read(word: &'static str, field: Option<&'static str>, row: &Row, runs: &mut Vec<Run>) -> Result<(), String> {
    let malformed = || format!("`{word}` is neither bits, nor an operand, nor a column of an axis");
    if let Some(value) = binary(word) {
        runs.push(Run { operand: None, value, len: word.len() as u32, field: field.unwrap_or("") });
        return Ok(());
    }
    if let Some(cell) = row.get(word).filter(|_| field != Some(word)) {
        return read_all(cell, Some(field.unwrap_or(word)), row, runs);
    }
    let (name, rest) = word.split_at(word.find([':', '[', '=']).unwrap_or(word.len()));
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|&number| number < WORD_BITS).ok_or_else(malformed);
    let (high, low) = match rest.as_bytes() {
        [] if name.starts_with(['R', 'Z']) => (REGISTER_BITS - 1, 0),
        [b'=', ..] => return read(&rest[1..], Some(name), row, runs),
        [b':', ..] => (number(&rest[1..])?.checked_sub(1).ok_or_else(malformed)?, 0),
        [b'[', .., b']'] => {
            let range = &rest[1..rest.len() - 1];
            let (high, low) = range.split_once(':').unwrap_or((range, range));
            (number(high)?, number(low)?)
        }
        _ => return Err(malformed()),
    };
    let len = high.checked_sub(low).ok_or_else(malformed)? + 1;
    runs.push(Run { operand: Some(name), value: low, len, field: field.unwrap_or(name) });
    Ok(())
}

fn read_all(text: &'static str, field: Option<&'static str>, row: &Row, runs: &mut Vec<Run>) -> Result<(), String> {
    match binary(text) {
        Some(_) if text.is_empty() => Ok(()),
        Some(_) => read(text, field, row, runs),
        None => text.split_ascii_whitespace().try_for_each(|word| read(word, field, row, runs)),
    }
}

fn width(runs: &[Run]) -> u32 {
    runs.iter().map(|run| run.len).sum()
}

/// The `name=bits` among the words of a pattern. They join the line's axes as a `fix` does.
pub fn named_bits(words: &[&'static str]) -> Row {
    Row(words.iter().filter_map(|word| word.split_once('=')).collect())
}

impl Diagram {
    pub fn new(words: &[&'static str], row: &Row) -> Result<Self, String> {
        let mut runs = Vec::with_capacity(16);
        for word in words {
            read(word, None, row, &mut runs)?;
        }
        match width(&runs) {
            WORD_BITS => Ok(Self(runs)),
            width => Err(format!("the pattern has {width} bits, not {WORD_BITS}")),
        }
    }

    /// Whether `name` is a field of the manual or an operand here.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|run| run.field == name || run.operand == Some(name))
    }

    /// Gives an operand a constant value.
    pub fn fix(&mut self, name: &str, value: u32) {
        for run in self.0.iter_mut().filter(|run| run.operand == Some(name)) {
            (run.operand, run.value) = (None, value >> run.value & ones(run.len));
        }
    }

    /// The diagram of an alias with these terms, or `None` if they select other encodings.
    pub fn bound(&self, terms: &[Term], row: &Row) -> Result<Option<Self>, String> {
        let mut runs: Vec<_> = self.0.iter().map(|&run| vec![run]).collect();
        for &(name, cell) in terms.iter().filter(|term| !is_symbol(term.0)) {
            let is_operand = self.0.iter().any(|run| run.operand == Some(name));
            let is_named = |&index: &usize| match self.0[index] {
                Run { operand, .. } if is_operand => operand == Some(name),
                Run { field, .. } => field == name,
            };
            let places: Vec<_> = (0..self.0.len()).filter(is_named).collect();
            let (Some(&first), Some(&last)) = (places.first(), places.last()) else { continue };
            let old = &self.0[first..=last];
            match binary(cell) {
                Some(value) if is_operand => {
                    let mut rest = value;
                    for &place in &places {
                        let Run { value: low, len, .. } = self.0[place];
                        runs[place][0] = Run { operand: None, value: value >> low & ones(len), ..self.0[place] };
                        rest &= !(ones(len) << low);
                    }
                    if rest != 0 {
                        return Err(format!("{cell} does not fit the operand `{name}`"));
                    }
                }
                Some(value) if old.iter().all(|run| run.operand.is_none()) => {
                    if cell.len() as u32 != width(old) {
                        return Err(format!("`{cell}` is not as wide as the field `{name}`"));
                    }
                    if value != old.iter().fold(0, |bits, run| bits << run.len | run.value) {
                        return Ok(None);
                    }
                }
                None if is_operand
                    && cell.bytes().all(|byte| byte.is_ascii_alphanumeric())
                    && row.get(cell).is_none() =>
                {
                    places.iter().for_each(|&place| runs[place][0].operand = Some(cell));
                }
                _ => {
                    let mut new = Vec::new();
                    read_all(cell, Some(name), row, &mut new)?;
                    if width(&new) != width(old) {
                        return Err(format!("`{cell}` is not as wide as the field `{name}`"));
                    }
                    runs[first..=last].iter_mut().for_each(Vec::clear);
                    runs[first] = new;
                }
            }
        }
        Ok(Some(Self(runs.concat())))
    }

    /// Each run with the position of its lowest bit.
    fn placed(&self) -> impl Iterator<Item = (Run, u32)> {
        self.0.iter().scan(WORD_BITS, |position, &run| {
            *position -= run.len;
            Some((run, *position))
        })
    }

    /// The fixed bits, and the field of each operand.
    pub fn split(&self) -> (Fixed, Vec<(&'static str, Field)>) {
        let (mut fixed, mut fields) = (Fixed::default(), Vec::<(&str, Field)>::new());
        for (run, position) in self.placed() {
            let mask = ones(run.len) << position;
            let Some(name) = run.operand else {
                fixed = Fixed { mask: fixed.mask | mask, value: fixed.value | run.value << position };
                continue;
            };
            let rotation = position.wrapping_sub(run.value) % WORD_BITS;
            match fields.iter_mut().find(|field| field.0 == name) {
                Some((_, field)) => field.add(mask, rotation),
                None => fields.push((name, Field(vec![(mask, rotation)]))),
            }
        }
        (fixed, fields)
    }

    /// With the operands by name, and all else as bits: `10011011000 Rm 0 Ra Rn Rd`.
    pub fn draw(&self) -> String {
        let mut merged: Vec<Run> = Vec::with_capacity(self.0.len());
        for &run in &self.0 {
            match merged.last_mut() {
                Some(last) if last.operand.is_none() && run.operand.is_none() => {
                    (last.value, last.len) = (last.value << run.len | run.value, last.len + run.len);
                }
                Some(last) if last.operand == run.operand && last.value == run.value + run.len => {
                    (last.value, last.len) = (run.value, last.len + run.len);
                }
                _ => merged.push(run),
            }
        }
        let mut text = String::with_capacity(48);
        for &Run { operand, value, len, .. } in &merged {
            let is_whole = || value == 0 && merged.iter().all(|other| other.operand != operand || other.value == 0);
            let written = match operand {
                None => write!(text, "{value:00$b} ", len as usize),
                Some(name) if is_whole() && len == REGISTER_BITS && name.starts_with(['R', 'Z']) => {
                    write!(text, "{name} ")
                }
                Some(name) if is_whole() => write!(text, "{name}:{len} "),
                Some(name) if len == 1 => write!(text, "{name}[{value}] "),
                Some(name) => write!(text, "{name}[{}:{value}] ", value + len - 1),
            };
            written.expect("a string takes any text");
        }
        text.pop();
        text
    }
}
