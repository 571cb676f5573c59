//! Hash tables for the parsers.

use alloc::vec::Vec;
use core::hash::Hash;
use core::ops::Range;

use hashbrown::HashMap;

/// A map from names in any letter case, built at compile time. It is an open-addressing hash table with linear probing,
/// at most half full.
pub struct Names<T: 'static, const SLOTS: usize> {
    entries: &'static [(&'static str, T)],
    slots: [u16; SLOTS],
}

const FREE: u16 = u16::MAX;

impl<T, const SLOTS: usize> Names<T, SLOTS> {
    /// The names are in lower case. An entry with an empty one is left out.
    pub const fn new(entries: &'static [(&'static str, T)]) -> Self {
        assert!(SLOTS.is_power_of_two() && 2 * entries.len() <= SLOTS && entries.len() < FREE as usize);
        let (mut slots, mut index) = ([FREE; SLOTS], 0);
        while index < entries.len() {
            if !entries[index].0.is_empty() {
                let mut slot = Self::first_slot(entries[index].0.as_bytes());
                while slots[slot] != FREE {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = index as u16;
            }
            index += 1;
        }
        Self { entries, slots }
    }

    #[inline]
    const fn first_slot(mut name: &[u8]) -> usize {
        /// The bit in which an ASCII letter differs from its capital.
        const LOWER_CASE: u8 = 0x20;
        /// 2^64 divided by the golden ratio, as in Fibonacci hashing. It mixes every byte into the top bits.
        const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
        const ASCII_BITS: u32 = 7;
        let mut hash = 0_u64;
        while let [byte, rest @ ..] = name {
            hash = hash.rotate_left(ASCII_BITS) ^ (*byte | LOWER_CASE) as u64;
            name = rest;
        }
        (hash.wrapping_mul(MULTIPLIER) >> (64 - SLOTS.ilog2())) as usize
    }

    /// The entry of `word`.
    #[inline(always)]
    pub fn find(&self, word: &str) -> Option<&'static (&'static str, T)> {
        let mut slot = Self::first_slot(word.as_bytes());
        loop {
            let entry = self.entries.get(usize::from(self.slots[slot]))?;
            let is_same = |(known, given): (u8, u8)| known == given.to_ascii_lowercase();
            if entry.0.len() == word.len() && entry.0.bytes().zip(word.bytes()).all(is_same) {
                return Some(entry);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    /// Every name.
    pub fn all(&self) -> impl Iterator<Item = &'static str> + use<T, SLOTS> {
        self.entries.iter().map(|entry| entry.0).filter(|name| !name.is_empty())
    }
}

/// A cache of the candidates that can fit each shape of statement. A mnemonic can have a hundred forms, but a text
/// repeats few shapes.
#[derive(Clone, Debug)]
pub struct Shortlists<Shape, Candidate> {
    ranges: HashMap<Shape, Range<usize>>,
    candidates: Vec<Candidate>,
}

impl<Shape, Candidate> Default for Shortlists<Shape, Candidate> {
    fn default() -> Self {
        Self { ranges: HashMap::new(), candidates: Vec::new() }
    }
}

impl<Shape: Hash + Eq, Candidate> Shortlists<Shape, Candidate> {
    /// The shortlist of `shape`. `fitting` is run only the first time, so it must depend on nothing but the shape.
    #[inline]
    pub fn get(&mut self, shape: Shape, fitting: impl Iterator<Item = Candidate>) -> &[Candidate] {
        let range = self.ranges.entry(shape).or_insert_with(|| {
            let start = self.candidates.len();
            self.candidates.extend(fitting);
            start..self.candidates.len()
        });
        &self.candidates[range.clone()]
    }
}
