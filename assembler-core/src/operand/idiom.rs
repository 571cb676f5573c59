//! The inputs that an instruction names but does not depend on, as in `xor` of a register with itself.

/// The register operands whose values have no effect on an instruction's results.
///
/// Those that are one register have to stay one, but any register will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IgnoredInputs {
    /// A bit for the [`id`](crate::RegisterUse::id) of each.
    pub ids: u16,
    /// If one of them is the destination too and is replaced only in part, how many of its low bytes are.
    pub replaced_bytes: Option<u16>,
}

impl IgnoredInputs {
    /// Every input matters.
    pub const NONE: Self = Self { ids: 0, replaced_bytes: None };

    /// The two operands with these ids.
    pub const fn pair(first: u8, second: u8) -> Self {
        Self { ids: 1 << first | 1 << second, ..Self::NONE }
    }

    /// Whether the operand with this id is one of them.
    #[inline]
    pub const fn contains(self, id: u8) -> bool {
        self.ids >> id & 1 != 0
    }
}
