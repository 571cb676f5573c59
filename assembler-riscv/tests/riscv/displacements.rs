//! Integers of every type in an address.

use std::mem::offset_of;

use opsmith_riscv::{forms::*, registers::*, *};

#[repr(C)]
struct Tile {
    header: [u64; 3],
    row: [f32; 8],
}

/// The word is that of `llvm-mc`.
#[test]
fn the_offset_of_a_field_is_a_displacement() -> Result<(), Error> {
    let mut a = Assembler::new();
    a.flw(FA0, mem(A1 + offset_of!(Tile, row)))?;
    assert_eq!(a.finish()?.bytes(), 0x0185_a507_u32.to_le_bytes());
    Ok(())
}

#[test]
fn every_integer_type_is_added_and_subtracted() {
    fn check(eight: impl Displacement) {
        let late = LateOffset::new(0).unwrap();
        let sums = [A0 + eight, A0 - eight, A0 + 1 + eight, SP + late - eight];
        assert_eq!(sums.map(Mem::offset), [8, -8, 9, -8]);
    }
    macro_rules! types {
        ($($type:ty)*) => {$(check(8 as $type);)*};
    }
    types!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    assert_eq!((A0 + 8).offset(), 8);
    assert_eq!((A0 - i32::MAX + 0x8000_0000_u32).offset(), 1);
}

#[test]
fn a_sum_that_does_not_fit_never_wraps() {
    let late = LateOffset::new(0).unwrap();
    for (address, offset) in [
        (A0 + 2048_usize, "2048"),
        (A0 - 2049_u64, "-2049"),
        (A0 + u32::MAX, "of at least 2147483647"),
        (A0 + (1_u64 << 32), "of at least 2147483647"),
        (A0 - (1_u64 << 32), "of at most -2147483648"),
        (A0 - (i32::MAX - 1) + (1_i64 << 40), "of at least 2147483647"),
        (A0 + u128::MAX - u128::MAX, "of at least 2147483647"),
        (SP + late + i128::MIN, "of at most -2147483648"),
    ] {
        let expected = format!("ld: operand 2: offset {offset} is outside the range -2048 to 2047");
        assert_eq!(Assembler::new().emit(ld::new(A0, address)).unwrap_err().to_string(), expected);
        assert_eq!(Assembler::new().ld(A0, address).unwrap_err().to_string(), expected);
    }
}
