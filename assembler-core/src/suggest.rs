//! Suggestions for a mistyped word, as the parsers put them into their errors.
//!
//! ```
//! use opsmith_core::suggest::did_you_mean;
//!
//! let suggestion = did_you_mean("mvo", ["add", "mov"]);
//! assert_eq!(format!("unknown mnemonic{suggestion}"), "unknown mnemonic; did you mean `mov`?");
//! ```

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;

/// Longer words get no suggestion, which bounds the work.
const LONGEST: usize = 64;
const MOST_SHOWN: usize = 3;
/// Beyond these limits, a name no longer looks like the word.
const LETTERS_PER_EDIT: usize = 3;
const MOST_EDITS: usize = 3;

/// The names that are nearest to a word. It prints as the end of a message, "; did you mean `a` or `b`?", or as
/// nothing.
#[derive(Clone, Debug)]
pub struct Suggestion<'a> {
    names: Vec<&'a str>,
    replaced: Option<&'a str>,
}

/// Up to three of `names` that are nearest to `word` by edit distance, in any letter case.
///
/// A name may be one edit away for every three letters of the word, but at least one and at most three. A word of more
/// than 64 bytes gets no suggestion.
#[cold]
pub fn did_you_mean<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Suggestion<'a> {
    let (mut fewest, mut nearest) = ((word.len() / LETTERS_PER_EDIT).clamp(1, MOST_EDITS), Vec::new());
    let own_letters = letters(word);
    // A cheap lower bound on the distance: one edit changes the set of letters by at most two members.
    let shares_letters = |name, most| (letters(name) ^ own_letters).count_ones() as usize <= 2 * most;
    for name in names.into_iter().filter(|&name| name != word && name.len().max(word.len()) <= LONGEST) {
        if name.len().abs_diff(word.len()) > fewest || !shares_letters(name, fewest) {
            continue;
        }
        let count = edit_distance(word.as_bytes(), name.as_bytes());
        if count < fewest {
            fewest = count;
            nearest.clear();
        }
        if count == fewest && count < word.len() {
            nearest.push(name);
        }
    }
    Suggestion { names: likeliest(word, &nearest), replaced: None }
}

/// The few to show among names that are equally near, in order.
fn likeliest<'a>(word: &str, nearest: &[&'a str]) -> Vec<&'a str> {
    // Transposed and doubled letters are the likeliest typos, and the start of a word is usually right.
    let rank = |name: &'a str| {
        let same_start = word.bytes().zip(name.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        (letters(name) != letters(word), Reverse(same_start), name.len().abs_diff(word.len()), name)
    };
    let mut shown: Vec<&str> = Vec::new();
    for &name in nearest {
        if let Err(index) = shown.binary_search_by_key(&rank(name), |other| rank(other)) {
            shown.insert(index, name);
            shown.truncate(MOST_SHOWN);
        }
    }
    shown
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
        for (index, name) in others.iter().enumerate() {
            write!(f, "`{name}`{}", if index + 1 < others.len() { ", " } else { " or " })?;
        }
        match self.replaced {
            Some(word) => write!(f, "`{last}` for `{word}`?"),
            None => write!(f, "`{last}`?"),
        }
    }
}

/// The set of its characters, with a bit for each ASCII code.
fn letters(word: &str) -> u128 {
    word.bytes().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() & 127))
}

/// The Damerau-Levenshtein distance, in its optimal string alignment variant: the fewest insertions, deletions,
/// substitutions and transpositions of neighbours. Letter case is ignored.
fn edit_distance(from: &[u8], to: &[u8]) -> usize {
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
    fn each_kind_of_typo_is_undone_and_strangers_get_nothing() {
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
