//! Gives the generated names a prefix, and puts the backend's own types in place of ours.

use std::collections::{BTreeMap, BTreeSet};

/// The terms and the variants of `MInst` that a backend supplies for Opsmith alone, and that get the prefix too.
const SUPPLIED_TERMS: [&str; 1] = ["load_constant"];
const SUPPLIED_VARIANTS: [&str; 2] = ["MInst.External", "MInst.ExternalSequence"];
/// The Rust items beside the backend's.
const RUST_ITEMS: [&str; 5] =
    ["assembler", "isle_assembler_methods", "isle_common_methods", "isle_own_methods", "isle_sequence_methods"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    /// In snake case, without the underscore after it.
    pub prefix: Option<String>,
    /// The backend's types, by those that they replace.
    pub types: BTreeMap<String, String>,
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.chars().all(is_in_word)
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// `text` with what `new` makes of each word, given the text before it and after it.
fn map_words(text: &str, mut new: impl FnMut(&str, &str, &str) -> Option<String>) -> String {
    let (mut done, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_in_word) {
        done += &rest[..start];
        let word = rest[start..].split(|letter| !is_in_word(letter)).next().unwrap_or_default();
        rest = &rest[start + word.len()..];
        done += new(&done, word, rest).as_deref().unwrap_or(word);
    }
    done + rest
}

/// What ISLE text declares. Each declaration starts a line.
#[derive(Default)]
pub(crate) struct Declared<'a> {
    all: BTreeSet<&'a str>,
    /// The types and constants that Rust defines.
    external: Vec<&'a str>,
}

impl<'a> Declared<'a> {
    pub fn of(isle: &'a str) -> Self {
        let mut declared = Self { all: SUPPLIED_TERMS.into(), external: Vec::new() };
        for line in isle.lines() {
            let words = line.split([' ', '$']).filter(|word| !matches!(*word, "" | "pure" | "partial" | "rec"));
            let (name, is_external) = match words.take(3).collect::<Vec<_>>()[..] {
                ["(decl", name, ..] => (name, false),
                ["(type", name, kind] => (name, matches!(kind, "extern" | "(primitive")),
                ["(extern", "const", name] => (name, true),
                _ => continue,
            };
            declared.all.insert(name);
            declared.external.extend(is_external.then_some(name));
        }
        declared
    }
}

impl Names {
    /// `name` with the prefix in the same case: `os_term`, `OsType` or `OS_CONSTANT`.
    pub fn prefixed(&self, name: &str) -> String {
        let Some(prefix) = &self.prefix else { return name.into() };
        if name.starts_with(char::is_lowercase) {
            format!("{prefix}_{name}")
        } else if name.contains(char::is_lowercase) {
            let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
            prefix.split('_').filter(|word| !word.is_empty()).map(capital).collect::<String>() + name
        } else {
            format!("{}_{name}", prefix.to_uppercase())
        }
    }

    /// The words of a backend's rules that can be ours, without their prefix.
    pub fn without_prefix(&self, rules: &str) -> String {
        let starts = ["a", "Aa", "A"].map(|name| self.prefixed(name).strip_suffix(name).unwrap_or_default().to_owned());
        map_words(rules, |_, word, _| {
            Some(starts.iter().find_map(|start| word.strip_prefix(start)).unwrap_or("").into())
        })
    }

    pub fn isle(&self, isle: &str, declared: &Declared<'_>) -> String {
        map_words(isle, |before, word, after| {
            if before.rsplit('\n').next().is_some_and(|line| line.contains(';')) {
                return None;
            }
            if before.ends_with('.') {
                let is_supplied = |variant: &&str| before.ends_with("MInst.") && variant.ends_with(&format!(".{word}"));
                return SUPPLIED_VARIANTS.iter().any(is_supplied).then(|| self.prefixed(word));
            }
            // The variants of a choice have the names of types.
            let declares_variant =
                before.ends_with('(') && word.starts_with(char::is_uppercase) && after.starts_with(" (value");
            let ours = || declared.all.contains(word).then(|| self.prefixed(word));
            if declares_variant { None } else { self.types.get(word).cloned().or_else(ours) }
        })
    }

    /// Renames the modules, macros and methods, and puts each type and constant beside them under its ISLE name.
    pub fn rust(&self, rust: &str, declared: &Declared<'_>) -> String {
        if self.prefix.is_none() {
            return rust.into();
        }
        let renamed = map_words(rust, |before, word, after| {
            let is_method = before.ends_with("fn ") && after.starts_with("(&mut self") && declared.all.contains(word);
            (is_method || RUST_ITEMS.contains(&word)).then(|| self.prefixed(word))
        });
        let exports: String =
            declared.external.iter().map(|name| format!("{name} as {},\n", self.prefixed(name))).collect();
        format!("{renamed}#[allow(unused_imports)]\npub(crate) use {}::{{\n{exports}}};\n", self.prefixed("assembler"))
    }
}
