//! The causes that a caller can match on.

use opsmith_aarch64::{forms::*, registers::*, *};

#[track_caller]
fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("it should be refused").kind().clone()
}

#[test]
fn an_immediate_tells_its_range_from_its_alignment_and_its_pattern() {
    let load = |offset| kind(ldr_x_at_x_imm::new(X0, X1, offset).encode(&mut Vec::new()));
    assert!(matches!(load(8 * 4096), ErrorKind::OutOfRange { value: 32768, .. }));
    assert!(matches!(load(12), ErrorKind::Misaligned { value: 12, alignment: 8, .. }));
    assert!(matches!(kind(Assembler::new().and(X0, X1, 0b101)), ErrorKind::NotEncodable { value: 0b101, .. }));
    assert!(matches!(kind(ShiftedImm::new(4097)), ErrorKind::NotEncodable { value: 4097, .. }));
    assert!(matches!(kind(FloatImm::new(0.1)), ErrorKind::FloatNotEncodable { bits, .. } if bits == 0.1_f64.to_bits()));
}

#[test]
fn a_refused_register_is_named() {
    let mut a = Assembler::new();
    assert!(matches!(kind(a.ldp(X5, X5, mem(SP))), ErrorKind::RegisterOverlap { number: 5, .. }));
    // A governing predicate is one of p0 to p7.
    let refused = kind(a.emit(add_zs_pm_zs_zs::new(Z0, P8, Z1)));
    assert!(matches!(refused, ErrorKind::RegisterNotAllowed { number: 8, allowed, .. } if allowed.0 == 0xFF));
    let refused = kind(a.casp(X0, X2, X4, X5, mem(SP)));
    assert!(matches!(refused, ErrorKind::RegisterNotAllowed { number: 2, allowed, .. } if allowed.0 == 1 << 1));
    assert!(matches!(kind("nzvc".parse::<SystemRegister>()), ErrorKind::UnknownName { name, .. } if name == "nzvc"));
}

#[test]
fn instructions_and_padding_after_a_movprfx_have_one_cause() {
    let mut a = Assembler::new();
    a.movprfx(Z0, Z1).unwrap();
    assert!(matches!(kind(a.nop()), ErrorKind::InvalidAfterMovprfx { .. }));
    assert!(matches!(kind(a.align(16)), ErrorKind::InvalidAfterMovprfx { .. }));
}
