//! The bit patterns of the fixed-width instruction sets, as their manuals draw them.
//!
//! A pattern lists a word from its highest bit down, in parts that blanks separate:
//!
//! | part | meaning |
//! | --- | --- |
//! | `0110` | fixed bits |
//! | `imm:12` | bits 11 to 0 of the value `imm` |
//! | `imm[12\|10:5]` | these bits of it, in this order |
//! | `Rd` | a value whose width the instruction set knows by its name |
//!
//! A value can have any number of parts. The bits that no part names must be zero, which is how a scaled offset or an
//! even register is written. A bit that is named twice is stored twice.

/// A word of 16 or 32 bits. Each bit is either fixed or belongs to exactly one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pattern {
    pub width: u32,
    pub fixed: Fixed,
    pub fields: Vec<(String, Field)>,
}

/// The words with `word & mask == value`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Fixed {
    pub mask: u32,
    pub value: u32,
}

/// Where a value lies in a word: masks in the word, each with the left rotation that brings the value's bits there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Field(pub Vec<(u32, u32)>);

/// Reads a pattern. `width_of` gives the width of a value that is written by its name alone.
pub(crate) fn bits(text: &str, width_of: impl Fn(&str) -> Option<u32>) -> Result<Pattern, String> {
    let mut runs: Vec<(&str, u32, u32)> = Vec::new();
    for part in text.split_ascii_whitespace() {
        let bit = |digits: &str| digits.parse().ok().filter(|&bit: &u32| bit < 32);
        let malformed = || format!("`{part}` is neither bits nor a field, such as `imm:12`");
        if part.starts_with(['0', '1']) {
            let value = u32::from_str_radix(part, 2).map_err(|_| malformed())?;
            runs.push(("", value, part.len() as u32));
        } else if let Some((name, ranges)) = part.strip_suffix(']').and_then(|part| part.split_once('[')) {
            for range in ranges.split('|') {
                let (high, low) = range.split_once(':').unwrap_or((range, range));
                let (high, low) = bit(high).zip(bit(low)).filter(|(high, low)| high >= low).ok_or_else(malformed)?;
                runs.push((name, low, high - low + 1));
            }
        } else {
            let (name, len) =
                part.split_once(':').map_or_else(|| (part, width_of(part)), |(name, len)| (name, bit(len)));
            runs.push((name, 0, len.filter(|&len| len > 0).ok_or_else(malformed)?));
        }
        if part.starts_with(|first: char| !first.is_ascii_alphabetic() && !matches!(first, '0' | '1')) {
            return Err(malformed());
        }
    }
    let width = runs.iter().map(|run| run.2).sum();
    if width != 16 && width != 32 {
        return Err(format!("the pattern has {width} bits, not 16 or 32"));
    }
    let mut pattern = Pattern { width, fixed: Fixed::default(), fields: Vec::new() };
    let mut position = width;
    for (name, low_or_value, len) in runs {
        position -= len;
        let mask = u32::MAX >> (32 - len) << position;
        if name.is_empty() {
            pattern.fixed.mask |= mask;
            pattern.fixed.value |= low_or_value << position;
            continue;
        }
        let index = pattern.fields.iter().position(|field| field.0 == name).unwrap_or_else(|| {
            pattern.fields.push((name.into(), Field::default()));
            pattern.fields.len() - 1
        });
        pattern.fields[index].1.add(mask, position.wrapping_sub(low_or_value) % 32);
    }
    Ok(pattern)
}

impl Pattern {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// Turns a field into fixed bits.
    pub fn fix(&mut self, name: &str, value: u32) -> Result<(), String> {
        let index = self.fields.iter().position(|field| field.0 == name);
        let (_, field) = self.fields.remove(index.ok_or_else(|| format!("the pattern has no field `{name}`"))?);
        if value & !field.value_mask() != 0 {
            return Err(format!("{value:#b} does not fit the field `{name}`"));
        }
        self.fixed.mask |= field.word_mask();
        self.fixed.value |= field.scatter(value);
        Ok(())
    }

    /// Refuses an operand without a field, which would be dropped, and a field that no operand fills.
    pub fn check_operands<'a>(&self, names: impl Iterator<Item = &'a str> + Clone) -> Result<(), String> {
        if let Some(name) = names.clone().find(|name| self.field(name).is_none()) {
            return Err(format!("the pattern has no field `{name}`"));
        }
        match self.fields.iter().find(|field| !names.clone().any(|name| name == field.0)) {
            Some((name, _)) => Err(format!("no operand fills the field `{name}`")),
            None => Ok(()),
        }
    }
}

impl Field {
    pub fn add(&mut self, mask: u32, rotation: u32) {
        match self.0.iter_mut().find(|piece| piece.1 == rotation) {
            Some(piece) => piece.0 |= mask,
            None => self.0.push((mask, rotation)),
        }
    }

    /// How many pieces the assembler's `Field` needs for it.
    pub fn pieces(&self) -> usize {
        self.0.len()
    }

    /// The bits of the word that it takes.
    pub fn word_mask(&self) -> u32 {
        self.0.iter().fold(0, |all, piece| all | piece.0)
    }

    /// The bits of the value that it holds.
    pub fn value_mask(&self) -> u32 {
        self.0.iter().fold(0, |all, (mask, rotation)| all | mask.rotate_right(*rotation))
    }

    /// The value that `word` holds in it.
    pub fn gather(&self, word: u32) -> u32 {
        self.0.iter().fold(0, |value, (mask, rotation)| value | (word & mask).rotate_right(*rotation))
    }

    pub fn scatter(&self, value: u32) -> u32 {
        self.0.iter().fold(0, |word, (mask, rotation)| word | value.rotate_left(*rotation) & mask)
    }
}

impl Fixed {
    /// Whether some word matches both.
    pub fn overlaps(self, other: Self) -> bool {
        (self.value ^ other.value) & self.mask & other.mask == 0
    }

    /// Whether every word that matches `other` matches this too.
    pub fn contains(self, other: Self) -> bool {
        self.overlaps(other) && self.mask & !other.mask == 0
    }
}

/// The pairs of indices, lower first and sorted, whose patterns share a word. Each is a duplicate encoding unless the
/// instruction set knows one as an alias or a special case of the other.
pub(crate) fn overlapping(patterns: &[Fixed]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let mut pending = vec![((0..patterns.len()).collect::<Vec<_>>(), 0)];
    // Splitting on a bit that all of a set fix keeps the comparisons far below the square of the table's size.
    while let Some((set, used)) = pending.pop() {
        let common = set.iter().fold(!used, |common, &index| common & patterns[index].mask);
        if set.len() > 4 && common != 0 {
            let bit = 1 << common.ilog2();
            let (ones, zeros) = set.iter().partition(|&&index| patterns[index].value & bit != 0);
            pending.extend([(ones, used | bit), (zeros, used | bit)]);
            continue;
        }
        for (position, &first) in set.iter().enumerate() {
            let later = set[position + 1..].iter().filter(|&&second| patterns[first].overlaps(patterns[second]));
            pairs.extend(later.map(|&second| (first, second)));
        }
    }
    pairs.sort_unstable();
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Pattern, String> {
        bits(text, |name| name.starts_with('r').then_some(5))
    }

    #[test]
    fn a_scattered_offset_lands_where_the_manual_draws_it() {
        let beq = read("imm[12|10:5] rs2 rs1 000 imm[4:1|11] 1100011").unwrap();
        assert_eq!(beq.fixed, Fixed { mask: 0x707F, value: 0x63 });
        let offset = beq.field("imm").unwrap();
        assert_eq!(offset.value_mask(), 0x1FFE);
        assert_eq!([2, 32, 2048, 4096].map(|value| offset.scatter(value)), [1 << 8, 1 << 25, 1 << 7, 1 << 31]);
        assert_eq!(read("101 imm[11|4|9:8|10|6|7|3:1|5] 01").unwrap().width, 16);
    }

    #[test]
    fn a_malformed_pattern_is_refused() {
        assert_eq!(read("0101 rd").unwrap_err(), "the pattern has 9 bits, not 16 or 32");
        for part in ["012", "imm", "imm:0", "imm[1:2]", "imm[32]", ":3", "[3]"] {
            assert_eq!(read(part).unwrap_err(), format!("`{part}` is neither bits nor a field, such as `imm:12`"));
        }
    }

    #[test]
    fn operands_and_fields_must_pair_up() {
        let mut pattern = read("op:6 rd rs").unwrap();
        assert!(pattern.clone().fix("op", 64).is_err());
        pattern.fix("op", 3).unwrap();
        assert_eq!(pattern.fixed, Fixed { mask: 0xFC00, value: 0x0C00 });
        assert!(pattern.check_operands(["rd", "rs"].into_iter()).is_ok());
        assert_eq!(pattern.check_operands(["rd"].into_iter()).unwrap_err(), "no operand fills the field `rs`");
        assert!(pattern.check_operands(["rd", "rs", "rt"].into_iter()).is_err());
    }

    #[test]
    fn every_shared_word_is_found() {
        let mut patterns: Vec<_> = (0..16).map(|value| Fixed { mask: 15, value }).collect();
        patterns.push(Fixed { mask: 14, value: 6 });
        assert_eq!(overlapping(&patterns), [(6, 16), (7, 16)]);
    }
}
