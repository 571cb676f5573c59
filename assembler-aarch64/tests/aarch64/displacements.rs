//! Integers of other types than `i32` in an address.

use std::mem::offset_of;

use opsmith_aarch64::{forms::*, registers::*, *};

#[repr(C)]
struct Tile {
    header: [u64; 3],
    row: [f32; 8],
}

/// The word is that of `llvm-mc` for `ldr s0, [x1, #24]`.
#[test]
fn the_offset_of_a_field_is_a_displacement() -> Result<(), Error> {
    let (mut a, late) = (Assembler::new(), LateOffset::new(0)?);
    a.ldr(S0, mem(X1 + offset_of!(Tile, row)))?;
    a.emit(ldr_s_at_x_imm::new(S0, X1, offset_of!(Tile, row)))?;
    a.emit(ldr_s_at_x_imm::new(S0, X1, (late, offset_of!(Tile, row))))?;
    a.set_late_offset(late, 0)?;
    assert_eq!(a.finish()?.bytes(), 0xbd40_1820_u32.to_le_bytes().repeat(3));
    Ok(())
}

#[test]
fn an_offset_that_does_not_fit_is_refused_with_its_value() {
    let late = LateOffset::new(0).unwrap();
    for offset in [1 << 32, u64::MAX - 7] {
        for load in [ldr_x_at_x_imm::new(X0, X1, offset), ldr_x_at_x_imm::new(X0, X1, (late, offset))] {
            let error = Assembler::new().emit(load).unwrap_err().to_string();
            assert!(error.contains(&offset.to_string()), "{error}");
        }
    }
}
