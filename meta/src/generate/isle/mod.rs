//! Writes ISLE.
//!
//! Each instruction set describes its forms as `Constructor`s and gathers them in `Group`s. All that follows is
//! the same for the three.

mod group;
mod model;
mod write;

use std::collections::{HashMap, HashSet};

pub(crate) use group::{Candidate, Group, Groups};
pub(crate) use model::{Constructor, Fresh, Input, Place, Slot, size};
use write::{Definition, Definitions};

/// The ISLE types of the register files. An instruction set has some of them.
pub const REGISTER_TYPES: [&str; 6] = ["Gpr", "Vr", "Fpr", "Mask", "Mmx", "Tile"];

/// The constructors of one instruction set.
pub struct Description {
    pub(crate) prefix: &'static str,
    pub(crate) constructors: Vec<Constructor>,
    pub(crate) groups: Vec<Group>,
}

/// Generated source.
pub struct Generated {
    /// The terms.
    pub isle: String,
    /// The Rust constants that they name.
    pub constants: String,
    /// The Rust methods behind them.
    pub methods: String,
}

impl Description {
    /// The terms of `mnemonics`, or of all if there are none. With `rules`, only those among them that this ISLE
    /// text names. Whatever the chosen terms need comes along. The error is a mnemonic that nothing has.
    pub fn generate<'a>(&self, mnemonics: &'a [String], rules: Option<&str>) -> Result<Generated, &'a str> {
        let mut definitions = Definitions::new(self.prefix);
        self.constructors.iter().for_each(|constructor| definitions.add_constructor(constructor));
        self.groups.iter().for_each(|group| group.define(&self.constructors, &mut definitions));
        let all = definitions.all;

        let has = |definition: &Definition, mnemonic: &String| {
            definition.mnemonics.iter().any(|own| own.eq_ignore_ascii_case(mnemonic.trim()))
        };
        if let Some(unknown) = mnemonics.iter().find(|mnemonic| !all.iter().any(|one| has(one, mnemonic))) {
            return Err(unknown);
        }
        let named: Option<HashSet<&str>> = rules.map(|rules| words(rules).collect());
        let is_wanted = |one: &Definition| {
            (mnemonics.is_empty() || one.mnemonics.is_empty() || mnemonics.iter().any(|mnemonic| has(one, mnemonic)))
                && named.as_ref().map_or(!one.mnemonics.is_empty(), |named| named.contains(one.name.as_str()))
        };
        let indices: HashMap<&str, usize> = all.iter().map(|one| one.name.as_str()).zip(0..).collect();
        let mut is_needed: Vec<bool> = all.iter().map(is_wanted).collect();
        let mut pending: Vec<usize> = (0..all.len()).filter(|&index| is_needed[index]).collect();
        while let Some(index) = pending.pop() {
            for &used in words(&all[index].isle).filter_map(|word| indices.get(word)) {
                if !std::mem::replace(&mut is_needed[used], true) {
                    pending.push(used);
                }
            }
        }
        let needed = || all.iter().zip(&is_needed).filter_map(|(one, is_needed)| is_needed.then_some(one));
        Ok(Generated {
            isle: needed().flat_map(|one| [&one.isle, "\n"]).collect(),
            constants: needed().map(|one| one.constant.as_str()).collect(),
            methods: needed().map(|one| one.method.as_str()).collect(),
        })
    }
}

/// The names in ISLE text, outside its line comments. `GprMem.Mem` names `GprMem`.
fn words(isle: &str) -> impl Iterator<Item = &str> {
    let code = isle.lines().filter_map(|line| line.split(';').next());
    code.flat_map(|line| line.split(['(', ')', ' ', '\t', '.', '$', '@'])).filter(|word| !word.is_empty())
}
