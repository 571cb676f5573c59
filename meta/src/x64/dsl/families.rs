//! The operand patterns that most vector instructions follow. Each adds a control byte if the encoding has `ib`,
//! and a mask if it is EVEX.

use super::*;
use crate::model::x64::File;

#[track_caller]
fn family(
    mnemonic: &str,
    [plain, with_immediate]: [&'static str; 2],
    operands: &[Operand],
    encoding: Encoding,
    features: impl Into<Requirement>,
) -> Line {
    let mut operands = operands.to_vec();
    if encoding.opcode.family == Family::Evex {
        operands[0] = if operands[0].ty.file == File::Mask { operands[0].k() } else { operands[0].kz() };
    }
    let has_immediate = !encoding.trailers.is_empty();
    operands.extend(has_immediate.then_some(r(uimm8)));
    inst(mnemonic, fmt(if has_immediate { with_immediate } else { plain }, operands), encoding, features)
}

macro_rules! families {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident),*) = $format:literal $($tag:literal)?, $operands:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(mnemonic: &str, $($parameter: Type,)* encoding: Encoding, features: impl Into<Requirement>) -> Line {
            let names = [concat!($format, $($tag)?), concat!($format, "I", $($tag)?)];
            family(mnemonic, names, &$operands, encoding, features)
        }
    )*};
}

families! {
    /// `mm = mm op mm/m64`
    mmx() = "RM" "_MM", [rw(mm), r(mm_m64)];
    /// `xmm = xmm op xmm/m128`
    sse() = "RM", [rw(xmm), r(xmm_m128)];
    /// `xmm = op source`
    sse_unary(source) = "RM", [w(xmm), r(source)];
    /// `xmm = xmm op xmm/element`, in the lowest element.
    sse_scalar(element) = "RM", [rw(xmm), r(xmm.or(element))];
    /// `vec = vec op vec/m`, at each vector length.
    packed() = "RVM", [w(vec), r(vec), r(vec_m)];
    /// `vec = op source`, at each vector length.
    unary(source) = "RM", [w(vec), r(source)];
    /// `destination = op vec`, at each vector length.
    store(destination) = "MR", [w(destination), r(vec)];
    /// `xmm = xmm op xmm/element`, in the lowest element.
    scalar(element) = "RVM", [w(xmm), r(xmm), r(xmm.or(element))];
    /// `k = vec op vec/m`, at each vector length.
    compare() = "RVM", [w(k), r(vec), r(vec_m)];
    /// `vec = vec shifted by xmm/m128`, at each vector length.
    shift() = "RVM", [w(vec), r(vec), r(xmm_m128)];
    /// `vec = source shifted by a constant`, at each vector length.
    shift_by_constant(source) = "VM", [w(vec), r(source)];
}
