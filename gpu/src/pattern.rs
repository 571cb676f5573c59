//! The patterns that the tables of PTX and SASS instructions are written in.

/// An instruction's name, cut at its dots.
pub struct Name<'a> {
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
}

impl<'a> Name<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split('.');
        Self { opcode: parts.next().unwrap_or_default(), modifiers: parts.collect() }
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// Whether one of the patterns, which spaces separate, fits. A pattern is an opcode and modifiers that must be
    /// there in any order. `|` separates alternatives, and `*` ends a prefix.
    pub fn matches(&self, patterns: &str) -> bool {
        let fits = |choices: &str, word: &str| {
            choices.split('|').any(|choice| choice.strip_suffix('*').map_or(choice == word, |at| word.starts_with(at)))
        };
        patterns.split(' ').any(|pattern| {
            let mut parts = pattern.split('.');
            parts.next().is_some_and(|opcodes| fits(opcodes, self.opcode))
                && parts.all(|choices| self.modifiers.iter().any(|modifier| fits(choices, modifier)))
        })
    }
}
