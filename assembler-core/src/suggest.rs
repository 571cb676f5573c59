//! What a mistyped word may have meant.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

/// Longer words get no suggestion, which bounds the work.
const LONGEST: usize = 64;
const MOST_SHOWN: usize = 3;

/// The names that are nearest to a word. It prints as the end of a message, "; did you mean `a` or `b`?", or as nothing.
#[derive(Clone, Debug)]
pub struct Suggestion<'a> {
    names: Vec<&'a str>,
    replaced: Option<&'a str>,
}

/// Those of `names` that the fewest slips turn into `word`, if that is about one slip in three letters or fewer.
#[cold]
pub fn did_you_mean<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Suggestion<'a> {
    let (mut fewest, mut nearest) = ((word.len() / 3).clamp(1, 3), Vec::new());
    let own_letters = letters(word);
    // A slip takes one letter away and brings one in, at most.
    let shares_letters = |name, most| (letters(name) ^ own_letters).count_ones() as usize <= 2 * most;
    for name in names.into_iter().filter(|&name| name != word && name.len().max(word.len()) <= LONGEST) {
        if name.len().abs_diff(word.len()) > fewest || !shares_letters(name, fewest) {
            continue;
        }
        let count = slips(word.as_bytes(), name.as_bytes());
        if count < fewest {
            fewest = count;
            nearest.clear();
        }
        if count == fewest && count < word.len() {
            nearest.push(name);
        }
    }
    // Exchanged and doubled letters are the likeliest slips, and the start of a word is mostly right.
    nearest.sort_by_key(|name| {
        let same_start = word.bytes().zip(name.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        (letters(name) != own_letters, Reverse(same_start), name.len().abs_diff(word.len()), *name)
    });
    nearest.dedup();
    nearest.truncate(MOST_SHOWN);
    Suggestion { names: nearest, replaced: None }
}

impl<'a> Suggestion<'a> {
    /// Whether no name is near.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Names the word too, for a message that is about another place.
    #[must_use]
    pub fn replacing(self, word: &'a str) -> Self {
        Self { replaced: Some(word), ..self }
    }
}

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((last, others)) = self.names.split_last() else { return Ok(()) };
        f.write_str("; did you mean ")?;
        if !others.is_empty() {
            write!(f, "`{}` or ", others.join("`, `"))?;
        }
        match self.replaced {
            Some(word) => write!(f, "`{last}` for `{word}`?"),
            None => write!(f, "`{last}`?"),
        }
    }
}

fn letters(word: &str) -> u128 {
    word.bytes().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() & 127))
}

/// How many letters have to be added, dropped, replaced or exchanged with their neighbour. Letter case is free.
fn slips(from: &[u8], to: &[u8]) -> usize {
    let same = |row: usize, column: usize| from[row].eq_ignore_ascii_case(&to[column]);
    let mut last: [u8; LONGEST + 1] = core::array::from_fn(|column| column as u8);
    let mut before_last = last;
    for row in 0..from.len() {
        let mut current = [row as u8 + 1; LONGEST + 1];
        for column in 0..to.len() {
            let mut count =
                (last[column] + u8::from(!same(row, column))).min(last[column + 1].min(current[column]) + 1);
            if row > 0 && column > 0 && same(row - 1, column) && same(row, column - 1) {
                count = count.min(before_last[column - 1] + 1);
            }
            current[column + 1] = count;
        }
        (before_last, last) = (last, current);
    }
    last[to.len()].into()
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;

    use super::did_you_mean;

    #[test]
    fn each_kind_of_slip_is_undone_and_strangers_get_nothing() {
        let suggest = |word| did_you_mean(word, ["add", "addl", "addq", "adc", "mov", "movq", "x"]).to_string();
        for word in ["mvo", "mo", "mmov", "nov", "MOV"] {
            assert_eq!(suggest(word), "; did you mean `mov`?", "{word}");
        }
        assert_eq!(suggest("addd"), "; did you mean `add`, `addl` or `addq`?");
        for word in ["jump", "y", "", &"mov".repeat(100)] {
            assert_eq!(suggest(word), "", "{word}");
        }
    }
}
