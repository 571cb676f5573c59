//! Stamps tell which buffer or function a label, a stack slot or a virtual register belongs to.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Identifies a buffer until it is cleared, or a function while it is written. Stamps repeat after 2^24 - 1 owners,
/// as an instruction has no room for more bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp(u32);

impl Stamp {
    /// The width of a stamp.
    pub const BITS: u32 = 24;
    /// The stamp of what the user has numbered by hand. Every owner accepts it.
    pub const NONE: Self = Self(0);

    /// The stamp of a new owner.
    pub fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        loop {
            // Some embedded targets have no atomic addition. A race there only repeats a stamp.
            let count = cfg_select! {
                target_has_atomic = "32" => NEXT.fetch_add(1, Relaxed),
                _ => Some(NEXT.load(Relaxed)).inspect(|count| NEXT.store(count.wrapping_add(1), Relaxed)).unwrap_or(0),
            };
            if Self::from_bits(count) != Self::NONE {
                return Self::from_bits(count);
            }
        }
    }

    /// Whether the owner with this stamp accepts something that is stamped `other`.
    #[inline(always)]
    pub fn owns(self, other: Self) -> bool {
        other == self || other == Self::NONE
    }

    /// The stamp in the low [`BITS`](Self::BITS) of `bits`.
    #[inline(always)]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits % (1 << Self::BITS))
    }

    /// The stamp as a number.
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The stamp without its padding.
    #[inline(always)]
    pub const fn to_bytes(self) -> [u8; 3] {
        let [low, middle, high, _] = self.0.to_le_bytes();
        [low, middle, high]
    }

    /// The opposite of [`to_bytes`](Self::to_bytes).
    #[inline(always)]
    pub const fn from_bytes([low, middle, high]: [u8; 3]) -> Self {
        Self(u32::from_le_bytes([low, middle, high, 0]))
    }
}
