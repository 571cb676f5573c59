//! Integers of every type in an address.

use std::mem::offset_of;

use opsmith_x64::{forms::*, registers::*, *};

#[repr(C)]
struct Tile {
    header: [u64; 3],
    row: [f32; 8],
}

fn refusal(address: Mem) -> ErrorKind {
    let mut code = Vec::new();
    let error = movl_rm::new(EAX, address).encode(&mut code).unwrap_err();
    assert!(code.is_empty());
    error.kind().clone()
}

fn out_of_range(value: i128) -> ErrorKind {
    ErrorKind::OutOfRange { what: "displacement", value, allowed: i32::MIN.into()..=i32::MAX.into() }
}

/// The bytes are those of `llvm-mc`.
#[test]
fn the_offset_of_a_field_is_a_displacement() -> Result<(), Error> {
    let mut a = Assembler::new();
    a.vaddps(YMM0, YMM0, mem(RDI + RCX * 4 + offset_of!(Tile, row)))?;
    a.vgatherdps(ZMM0.mask(K1), RDI + ZMM1 * 4 - offset_of!(Tile, row))?;
    assert_eq!(a.finish()?.bytes(), b"\xc5\xfc\x58\x44\x8f\x18\x62\xf2\x7d\x49\x92\x44\x8f\xfa");
    Ok(())
}

#[test]
fn every_integer_type_goes_into_every_kind_of_address() {
    fn check(eight: impl Displacement) {
        assert_eq!((RDI + eight).to_string(), "8(%rdi)");
        assert_eq!((EDI - eight).to_string(), "-8(%edi)");
        assert_eq!((R16 + RCX + eight + eight).to_string(), "16(%r16,%rcx)");
        assert_eq!((RCX * 2 + eight).to_string(), "8(,%rcx,2)");
        assert_eq!((RCX * 2 - eight).to_string(), "-8(,%rcx,2)");
        let gather = |address| vgatherdps_rm_e512::new(ZMM0.mask(K1), address).to_string();
        assert!(gather(RDI + ZMM1 * 4 + eight).contains(" 8(%rdi,%zmm1,4)"));
        assert!(gather(ZMM1 * 4 + eight).contains(" 8(,%zmm1,4)"));
        assert!(gather(ZMM1 * 4 - eight).contains(" -8(,%zmm1,4)"));
    }
    macro_rules! types {
        ($($type:ty)*) => {$(check(8 as $type);)*};
    }
    types!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
}

#[test]
fn a_literal_needs_no_suffix_even_before_a_method_call() {
    assert_eq!((RDI + 8).in_segment(FS).to_string(), "%fs:8(%rdi)");
    assert_eq!((0..3).map(|row| (RDI + RCX - row * 8).displacement()).collect::<Vec<_>>(), [0, -8, -16]);
}

#[test]
fn the_sum_has_to_fit_and_not_each_term() {
    assert_eq!((RDI - 0x8000_0000_u32).displacement(), i32::MIN);
    assert_eq!((RDI - 9 + 0x8000_0008_u64).displacement(), i32::MAX);
    assert_eq!((RDI + 200_u8).displacement(), 200);
    assert_eq!((RDI - i8::MIN).displacement(), 128);
}

#[test]
fn a_sum_that_does_not_fit_is_refused_with_its_value() {
    assert_eq!(refusal(RDI + u32::MAX), out_of_range(u32::MAX.into()));
    assert_eq!(refusal(RDI + RCX * 4 + 8 + (1_usize << 32)), out_of_range((1 << 32) + 8));
    assert_eq!(refusal(RDI + 0_u64.wrapping_sub(8)), out_of_range((1 << 64) - 8));
    assert_eq!(refusal(RDI - u64::MAX), out_of_range(1 - (1 << 64)));
    assert_eq!(refusal(RDI - i64::MIN), out_of_range(1 << 63));
    assert_eq!(refusal(mem(Label::new(3).unwrap()) + i64::MIN), out_of_range(i64::MIN.into()));
    assert_eq!(refusal((RDI + (1_i64 << 40)).in_segment(GS) - (1_i64 << 40)), out_of_range(1 << 40));
    for bits in 32..=54 {
        for value in [(1_i64 << bits) - 1, -(1 << bits)] {
            assert_eq!(refusal(RDI + value), out_of_range(value.into()));
        }
    }
}

#[test]
fn a_sum_too_large_to_keep_is_refused_without_a_wrong_value() {
    let addresses = [RDI + (1_u64 << 54), RDI + (1_i128 << 96), RDI + u128::MAX, RDI + i128::MIN, RDI - i128::MIN];
    for address in addresses {
        let reason = "a displacement of 55 bits or more is outside the range -2147483648 to 2147483647".into();
        assert_eq!(refusal(address), ErrorKind::InvalidAddress { reason });
    }
}
