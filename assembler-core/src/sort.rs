//! A stable sort by numbers, whose bulk is compiled once.
//!
//! The standard sorts are compiled anew for each call, which costs every user's build up to a third of a second.

use alloc::vec;
use alloc::vec::Vec;

use crate::label::Label;

/// What orders as an unsigned number of 64 bits does. Of an array, the first element matters most; `!x` reverses one.
pub trait SortKey {
    /// That number.
    fn number(self) -> u64;
}

impl SortKey for usize {
    #[inline]
    fn number(self) -> u64 {
        self as u64
    }
}

impl SortKey for u32 {
    #[inline]
    fn number(self) -> u64 {
        self.into()
    }
}

impl SortKey for [u32; 2] {
    #[inline]
    fn number(self) -> u64 {
        u64::from(self[0]) << u32::BITS | u64::from(self[1])
    }
}

impl SortKey for [u16; 4] {
    #[inline]
    fn number(self) -> u64 {
        let pair = |high: u16, low: u16| u32::from(high) << u16::BITS | u32::from(low);
        [pair(self[0], self[1]), pair(self[2], self[3])].number()
    }
}

impl SortKey for Label {
    #[inline]
    fn number(self) -> u64 {
        [self.index(), self.stamp().bits()].number()
    }
}

/// Up to this length, an insertion sort is the faster, and allocates nothing.
const MAX_INSERTION_SORT: usize = 24;

/// Sorts as `sort_by_key` does.
pub fn sort_by_number<T, K: SortKey>(items: &mut [T], key: impl Fn(&T) -> K) {
    if items.len() <= MAX_INSERTION_SORT {
        let mut keys = [0; MAX_INSERTION_SORT];
        for mut at in 0..items.len() {
            let own = key(&items[at]).number();
            while at > 0 && keys[at - 1] > own {
                keys[at] = keys[at - 1];
                items.swap(at - 1, at);
                at -= 1;
            }
            keys[at] = own;
        }
        return;
    }
    let mut keys = Vec::with_capacity(items.len());
    for item in &*items {
        keys.push(key(item).number());
    }
    for (at, &other) in sorting_swaps(&keys).iter().enumerate() {
        items.swap(at, other);
    }
}

/// For each position in turn, the one to swap it with. It is empty if the keys are in order.
fn sorting_swaps(keys: &[u64]) -> Vec<usize> {
    if keys.is_sorted() {
        return Vec::new();
    }
    let mut swaps = radix_sort(keys);
    // By an item's first position, where the swaps have taken it; and the inverse.
    let (mut places, mut occupants) = (positions(keys.len()), positions(keys.len()));
    for (at, wanted) in swaps.iter_mut().enumerate() {
        let (from, displaced) = (places[*wanted], occupants[at]);
        (places[displaced], occupants[from], *wanted) = (from, displaced, from);
    }
    swaps
}

fn positions(len: usize) -> Vec<usize> {
    (0..len).collect()
}

/// The positions of the keys in ascending order of those. There is a counting sort for each digit, lowest first.
fn radix_sort(keys: &[u64]) -> Vec<usize> {
    const DIGIT_BITS: u32 = 6;
    const RADIX: usize = 1 << DIGIT_BITS;
    let (mut order, mut next) = (positions(keys.len()), vec![0; keys.len()]);
    // Bits in which all keys agree need no pass.
    let mut unsorted_bits = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
    while unsorted_bits != 0 {
        let shift = unsorted_bits.trailing_zeros();
        let digit = |key: u64| (key >> shift) as usize % RADIX;
        let (mut starts, mut total) = ([0; RADIX], 0);
        keys.iter().for_each(|&key| starts[digit(key)] += 1);
        for start in &mut starts {
            (*start, total) = (total, total + *start);
        }
        for &position in &order {
            let start = &mut starts[digit(keys[position])];
            next[*start] = position;
            *start += 1;
        }
        core::mem::swap(&mut order, &mut next);
        unsorted_bits &= !((RADIX as u64 - 1) << shift);
    }
    order
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::sort_by_number;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..3000 {
            // The fewer bits vary, the more keys are equal.
            let varying = (0..round % 7).fold(u64::MAX, |bits, _| bits & random.u64(..));
            let keys = (0..round % 150).map(|_| random.u64(..) & varying).map(|key| [(key >> 32) as u32, !key as u32]);
            let mut items: Vec<_> = keys.zip(0..).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by_number(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
