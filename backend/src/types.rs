//! Which types the rules know, and which of those stand for the others.

use cranelift_codegen::ir::types::*;

pub(crate) const VECTOR_BITS: u32 = 128;

/// Whether the rules know it.
#[inline]
pub(crate) fn is_legal(ty: Type) -> bool {
    matches!(ty, I8 | I16 | I32 | I64 | F32 | F64 | I8X16 | I16X8 | I32X4 | I64X2 | F32X4 | F64X2)
}

pub(crate) fn is_supported(ty: Type, has_vectors: bool) -> bool {
    is_legal(ty) && (has_vectors || !ty.is_vector())
}

/// As in Cranelift, the scale of a dynamic vector is 1.
pub(crate) fn fixed(ty: Type) -> Type {
    if ty.is_dynamic_vector() { ty.dynamic_to_vector().unwrap_or(ty) } else { ty }
}

/// The scalar integer of the same size, which is 128 bits at most.
pub(crate) fn integer_of(ty: Type) -> Type {
    Type::int(ty.bits() as u16).expect("it is a power of two up to 128")
}

/// The legal type that holds a value of `ty`, or each half of a 128-bit scalar. `None` if there is none.
pub(crate) fn register_type(ty: Type) -> Option<Type> {
    let ty = fixed(ty);
    let lane = if ty.lane_type() == F16 { I16 } else { ty.lane_type() };
    match ty {
        I128 | F128 => Some(I64),
        _ if !is_legal(lane) || ty.bits() > VECTOR_BITS => None,
        _ if ty.is_vector() => lane.by(VECTOR_BITS / lane.bits()),
        _ => Some(lane),
    }
}
