//! The axes that several extensions use.

/// One of the manual's tables of values: the names of the columns, a colon, and the rows, which commas or line ends
/// separate.
///
/// A name in angle brackets is a symbol of the syntax. Any other is a field of the bit pattern, but for `FEAT`, which
/// has a further feature. A cell is `-` if it is empty, and stands in parentheses if it has blanks.
pub type Axis = &'static str;

pub const SF: Axis = "<R> sf <datasize>: W 0 32, X 1 64";

/// The scalar floating-point formats.
pub const FTYPE: Axis = "<T> ftype FEAT: h 11 FULLFP16, s 00 -, d 01 -";

/// The element sizes of SVE, SME and NEON's scalars.
pub const BHSD: Axis = "<T> size <esize>: b 00 8, h 01 16, s 10 32, d 11 64";
pub const HSD: Axis = "<T> size <esize>: h 01 16, s 10 32, d 11 64";

/// Zeroing or merging.
pub const PREDICATION: Axis = "<ZM> M: z 0, m 1";

/// Signed or unsigned, as the first letter of a mnemonic.
pub const SU: Axis = "<su> U: s 0, u 1";

/// The direction of a transfer, for `accessed("<access>", ..)` and `loads_or_stores`.
pub const LOAD_STORE: Axis = "<ld> L <access>: st 0 r, ld 1 w";
