//! Judges code with far branches and far symbols by running it under qemu.

use crate::Arch;
use crate::qemu::{self, CODE_ADDRESS, Ending, Qemu};
use opsmith_core::Code;

/// How many places a tour visits.
pub const STOPS: usize = 24;

/// The data has 32 registers, and then the hash of the stops in the order in which they were visited.
pub fn check_tour(arch: Arch, code: &Code, order: &[usize], registers: impl Iterator<Item = usize>) {
    let mut data = vec![0; 8 * 33];
    fastrand::Rng::with_seed(1).fill(&mut data[..8 * 32]);
    let outcome = Qemu::new(arch).run(code.bytes(), &data);
    assert_eq!(outcome.ending, Ending::Returned);
    let (before, after) = (data.as_chunks::<8>().0, outcome.data.as_chunks::<8>().0);
    registers.for_each(|number| assert_eq!(before[number], after[number], "register {number}"));
    assert_eq!(u64::from_le_bytes(after[32]), order.iter().fold(0, |hash, &stop| 3 * hash + stop as u64));
}

/// An order of the stops, and for each the next one. The last leads to `STOPS`.
pub fn tour(seed: u64) -> (Vec<usize>, Vec<usize>) {
    let mut order: Vec<_> = (0..STOPS).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut order);
    let next = |stop| order.iter().skip_while(|&&it| it != stop).nth(1).copied().unwrap_or(STOPS);
    let next = (0..STOPS).map(next).collect();
    (order, next)
}

/// The code stores the address of its one symbol, maps a function there that counts, and calls it in every way.
pub fn check_far_symbol(arch: Arch, code: Code, expected: &[u64]) {
    let bytes = code.relocated(CODE_ADDRESS, |_| Some(FAR)).unwrap();
    let outcome = Qemu::new(arch).run(&bytes, &vec![0; 8 * expected.len()]);
    assert_eq!(outcome.ending, Ending::Returned);
    assert_eq!(outcome.data, expected.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
}

/// The address of the symbol, beyond the reach of every field.
pub const FAR: u64 = qemu::DATA_END + (9 << 32);
/// `mmap`, and its protection and flags for fresh memory at a fixed address that allows all.
pub const MMAP: [u32; 3] = [222, 7, 0x32];
