//! Fields that are scattered over a 32-bit instruction word.

/// Where the bits of a value lie in an instruction word, in at most `N` pieces.
///
/// It holds no pointer, so a constant one folds into a few shifts and masks in any crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field<const N: usize> {
    masks: [u32; N],
    rotations: [u8; N],
}

impl<const N: usize> Field<N> {
    /// From masks in the word, each with the left rotation that brings the value's bits there.
    pub const fn new(pieces: &[(u32, u8)]) -> Self {
        let mut field = Self { masks: [0; N], rotations: [0; N] };
        let mut index = 0;
        while index < pieces.len() {
            (field.masks[index], field.rotations[index]) = pieces[index];
            index += 1;
        }
        field
    }

    /// The word that holds `value`. Bits outside [`value_mask`](Self::value_mask) are dropped, so check first.
    #[inline(always)]
    pub const fn scatter(&self, value: u32) -> u32 {
        let (mut word, mut index) = (0, 0);
        while index < N {
            word |= value.rotate_left(self.rotations[index] as u32) & self.masks[index];
            index += 1;
        }
        word
    }

    /// As [`scatter`](Self::scatter), for a value below 32, such as a register's number. Most fields then need no mask.
    #[inline(always)]
    pub const fn scatter_small(&self, value: u8) -> u32 {
        const FIVE_BITS: u32 = 0b11111;
        let is_whole = self.masks[0] == FIVE_BITS << self.rotations[0];
        if is_whole { (value as u32) << self.rotations[0] } else { self.scatter(value as u32) }
    }

    /// The value that `word` holds, not sign-extended.
    #[inline(always)]
    pub const fn gather(&self, word: u32) -> u32 {
        let (mut value, mut index) = (0, 0);
        while index < N {
            value |= (word & self.masks[index]).rotate_right(self.rotations[index] as u32);
            index += 1;
        }
        value
    }

    /// The bits of a value that it holds.
    #[inline(always)]
    pub const fn value_mask(&self) -> u32 {
        self.gather(u32::MAX)
    }

    /// The bits of the word that it takes.
    #[inline(always)]
    pub const fn word_mask(&self) -> u32 {
        self.scatter(u32::MAX)
    }

    /// Whether its bits lie side by side, in their order.
    #[inline(always)]
    pub const fn is_one_piece(&self) -> bool {
        self.masks[0] != 0 && self.masks[0] == self.word_mask()
    }

    /// Replaces the field in `code`, which is a little-endian word of two or four bytes.
    #[inline]
    pub fn patch(&self, code: &mut [u8], value: u32) {
        let (mask, bits) = (self.word_mask().to_le_bytes(), self.scatter(value).to_le_bytes());
        for ((byte, mask), bits) in code.iter_mut().zip(mask).zip(bits) {
            *byte = *byte & !mask | bits;
        }
    }
}
