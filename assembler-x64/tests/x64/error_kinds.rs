//! The causes that a caller can match on.

use opsmith_x64::{forms::*, registers::*, *};

#[track_caller]
fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("it should be refused").kind().clone()
}

#[test]
fn an_instruction_built_at_run_time_names_what_is_wrong_with_its_arguments() {
    let build = |arguments: &[Argument], decorations| kind(Inst::new(<addl_rm>::ID, arguments, decorations));
    let eax = Argument::Register(EAX.into());
    assert_eq!(build(&[eax], Decorations::NONE), ErrorKind::OperandCount { expected: 2, given: 1 });
    let expected = "a 32-bit register or memory".into();
    assert_eq!(
        build(&[eax, Argument::Immediate(1)], Decorations::NONE),
        ErrorKind::WrongOperand { expected, given: None }
    );
    let mut masked = Decorations::NONE;
    masked.mask = Some(Physical(1));
    assert!(matches!(build(&[eax, eax], masked), ErrorKind::InvalidDecoration { .. }));
}

#[test]
fn a_refused_register_comes_with_those_that_would_do() {
    assert!(
        matches!(kind(Xmm::new(16)), ErrorKind::RegisterNotAllowed { number: 16, allowed, .. } if allowed.0 == 0xFFFF)
    );
    // ah rules out REX, which leaves al, cl, dl and bl.
    let refused = kind(movb_mr::new(AH, SIL).encode(&mut Vec::new()));
    assert!(matches!(refused, ErrorKind::RegisterNotAllowed { number: 6, allowed, .. } if allowed.0 == 0b1111));
    let gather = vgatherdps_rm_e512::new(ZMM3.mask(K1), RDI + ZMM3 * 4);
    assert!(matches!(kind(gather.encode(&mut Vec::new())), ErrorKind::RegisterOverlap { number: 3, .. }));
}

#[test]
fn an_address_without_an_encoding_is_its_own_cause() {
    for address in [RAX + RCX * 3, RAX + RSP * 2] {
        assert!(matches!(kind(Assembler::new().mov(EAX, address)), ErrorKind::InvalidAddress { .. }));
    }
}

#[test]
fn an_unknown_feature_is_named() {
    assert!(matches!(kind("avx,avx3".parse::<Features>()), ErrorKind::UnknownName { name, .. } if name == "avx3"));
}
