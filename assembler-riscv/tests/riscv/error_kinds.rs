//! The causes that a caller can match on.

use opsmith_riscv::{forms::*, registers::*, *};

#[track_caller]
fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("it should be refused").kind().clone()
}

#[test]
fn a_compressed_form_tells_why_an_operand_does_not_fit() {
    let code = &mut Vec::new();
    assert!(matches!(
        kind(c_ld::new(A0, mem(A1 + 4)).encode(code)),
        ErrorKind::Misaligned { value: 4, alignment: 8, .. }
    ));
    assert!(matches!(kind(c_addi16sp::new(SP, 0).encode(code)), ErrorKind::NotEncodable { value: 0, .. }));
    // Its three-bit fields name x8 to x15.
    let refused = kind(c_ld::new(T0, mem(A1)).encode(code));
    assert!(matches!(refused, ErrorKind::RegisterNotAllowed { number: 5, allowed, .. } if allowed.0 == 0xFF00));
}

#[test]
fn an_overlap_is_told_from_a_wrong_vector_type() {
    let overlapping = Inst::from(vwadd_vv::new(V8, V8, V16, Unmasked));
    assert!(matches!(kind(overlapping.check()), ErrorKind::RegisterOverlap { number: 8, .. }));
    // Widening at LMUL 8 would take sixteen registers.
    let widen = Inst::from(vwadd_vv::new(V0, V16, V24, Unmasked));
    let refused = kind(widen.check_vtype(Vtype::new(Sew::E8, Lmul::M8), &"rv64gcv".parse().unwrap()));
    assert!(matches!(refused, ErrorKind::InvalidVectorType { .. }));
}

#[test]
fn a_branch_without_a_place_for_veneers_gives_its_distance() {
    const SKIPPED: usize = 4 << 20;
    let mut a = Assembler::new();
    let far = a.label();
    a.jump(far).unwrap();
    a.skip(SKIPPED, 0).unwrap();
    a.bind(far).unwrap();
    assert!(matches!(kind(a.finish()), ErrorKind::BranchOutOfReach { distance, .. } if distance == 4 + SKIPPED as i64));
}

#[test]
fn an_unknown_name_is_given_back() {
    assert!(matches!(kind("rv64gc_zbz".parse::<Features>()), ErrorKind::UnknownName { name, .. } if name == "zbz"));
    assert!(matches!(kind("fscr".parse::<Csr>()), ErrorKind::UnknownName { name, .. } if name == "fscr"));
}
