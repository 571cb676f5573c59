//! One row of the product of a line's axes.

use std::borrow::Cow;

use crate::aarch64::dsl::Amount;

/// The first column of a line's mnemonics.
pub const MNEMONIC: &str = "mnemonic";
/// The column of further features. Those of several axes add up, where other columns have to agree.
pub const FEATURE: &str = "FEAT";

/// A column's name and its cell.
pub type Term = (&'static str, &'static str);

#[derive(Clone, Default)]
pub struct Row(pub Vec<Term>);

pub fn is_symbol(column: &str) -> bool {
    column.as_bytes().first() == Some(&b'<')
}

/// Splits at the blanks that are not within parentheses.
fn split(text: &'static str) -> Vec<&'static str> {
    let (mut words, mut start, mut is_inside) = (Vec::new(), 0, false);
    for (position, &byte) in text.as_bytes().iter().chain(b" ").enumerate() {
        match byte {
            b'(' | b')' => is_inside = byte == b'(',
            b' ' if !is_inside => {
                if start < position {
                    words.push(&text[start..position]);
                }
                start = position + 1;
            }
            _ => {}
        }
    }
    words
}

fn cell(text: &'static str) -> &'static str {
    match text.as_bytes() {
        b"-" => "",
        [b'(', .., b')'] => &text[1..text.len() - 1],
        _ => text,
    }
}

/// `first` is the name of a column that the header leaves out.
pub fn axis(text: &'static str, first: Option<&'static str>) -> Result<Vec<Row>, String> {
    let (header, body) = text.split_once(':').ok_or_else(|| format!("the axis `{text}` has no colon"))?;
    let columns: Vec<_> = first.into_iter().chain(split(header.trim())).collect();
    let mut rows = Vec::new();
    for line in body.split([',', '\n']) {
        match split(line) {
            cells if cells.is_empty() => {}
            cells if cells.len() == columns.len() => {
                rows.push(Row(columns.iter().copied().zip(cells.into_iter().map(cell)).collect()));
            }
            _ => return Err(format!("the row `{}` does not have {} cells", line.trim(), columns.len())),
        }
    }
    Ok(rows)
}

/// `"add"`, `"dup mov"`, or with the fields that tell them apart, `"op S: add 0 0, subs 1 1"`.
pub fn mnemonics(text: &'static str) -> Result<Vec<Row>, String> {
    if text.contains(':') {
        return axis(text, Some(MNEMONIC));
    }
    Ok(split(text).into_iter().map(|mnemonic| Row(vec![(MNEMONIC, mnemonic)])).collect())
}

/// `"size=11 <T>=d"`
pub fn terms(text: &'static str) -> Result<Row, String> {
    let term = |term: &'static str| {
        let (name, value) = term.split_once('=').ok_or_else(|| format!("`{term}` has no `=`"))?;
        Ok((name, cell(value)))
    };
    split(text).into_iter().map(term).collect::<Result<_, String>>().map(Row)
}

/// Each pair of rows that agree in the columns that both have.
pub fn product(left: &[Row], right: &[Row]) -> Vec<Row> {
    left.iter().flat_map(|left| right.iter().filter_map(|right| left.joined(right))).collect()
}

impl Row {
    pub fn get(&self, name: &str) -> Option<&'static str> {
        // A plain loop, since build scripts are not optimised.
        let mut rest = self.0.as_slice();
        while let [(column, cell), others @ ..] = rest {
            if column.len() == name.len() && *column == name {
                return Some(cell);
            }
            rest = others;
        }
        None
    }

    fn joined(&self, other: &Self) -> Option<Self> {
        let mut joined = self.clone();
        for &(column, cell) in &other.0 {
            match self.get(column) {
                Some(own) if column != FEATURE => (own == cell).then_some(())?,
                _ => joined.0.push((column, cell)),
            }
        }
        Some(joined)
    }

    /// `text` with each symbol replaced by its cell, which can name further symbols.
    pub fn fill(&self, text: &'static str) -> Result<Cow<'static, str>, String> {
        let Some(start) = text.as_bytes().iter().position(|&byte| byte == b'<') else { return Ok(text.into()) };
        let end = text.as_bytes().iter().position(|&byte| byte == b'>').map_or(text.len(), |end| end + 1);
        let symbol = text.get(start..end).unwrap_or(text);
        let cell = self.get(symbol).filter(|cell| !cell.contains(symbol));
        let value = self.fill(cell.ok_or_else(|| format!("no axis gives `{symbol}` a value"))?)?;
        if symbol.len() == text.len() {
            return Ok(value);
        }
        Ok([&text[..start], &value, &self.fill(&text[end..])?].concat().into())
    }

    /// `None` if it is empty.
    pub fn optional_amount(&self, amount: Amount) -> Result<Option<i32>, String> {
        let text = match amount {
            Amount::Given(value) => return Ok(Some(value)),
            Amount::Text(text) => self.fill(text)?,
        };
        let factor = |factor: &str| factor.parse::<i32>().map_err(|_| format!("`{factor}` is not a number"));
        (!text.is_empty()).then(|| text.split('*').map(factor).product()).transpose()
    }

    pub fn amount(&self, amount: Amount) -> Result<i32, String> {
        self.optional_amount(amount)?.ok_or_else(|| "a number is missing".into())
    }
}
