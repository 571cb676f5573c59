//! Branches beyond their reach with no register lent, and symbols beyond a field's reach, under qemu.

#![cfg(unix)]

use opsmith_conformance::Arch;
use opsmith_conformance::veneers::*;

const MIB: usize = 1 << 20;

#[test]
#[ignore = "needs qemu-user"]
fn aarch64_branches_reach_through_veneers_and_change_no_register() -> Result<(), opsmith_core::Error> {
    use opsmith_aarch64::{registers::*, *};
    let ((order, next), mut a) = (tour(1), Assembler::new());
    let stops: Vec<Label> = (0..=STOPS).map(|_| a.label()).collect();
    (2..30).try_for_each(|number| a.ldr(X::new(number)?, mem(X0 + 8 * i64::from(number))))?;
    a.mov(X1, 0)?;
    a.b(stops[order[0]])?;
    for (stop, &next) in next.iter().enumerate() {
        a.bind(stops[stop])?;
        a.add(X1, X1, X1.lsl(1))?;
        a.cbz(X0, stops[0])?;
        a.add(X1, X1, stop)?;
        if stop % 2 == 0 { a.b(stops[next]) } else { a.cbnz(X0, stops[next]) }?;
        a.skip(12 * MIB, 0)?;
    }
    a.bind(stops[STOPS])?;
    (2..30).try_for_each(|number| a.str(X::new(number)?, mem(X0 + 8 * i64::from(number))))?;
    a.str(X1, mem(X0 + 256))?;
    a.ret()?;
    assert!(next.iter().enumerate().any(|(stop, next)| stop.abs_diff(*next) * 12 > 128));
    check_tour(Arch::Aarch64, &a.finish()?, &order, 2..30);
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn aarch64_code_reaches_any_symbol() {
    let [number, protection, flags] = MMAP;
    let text = format!(
        "mov x9, x0; mov x10, x30; adrp x0, far; add x0, x0, :lo12:far; adr x1, far; stp x0, x1, [x9]
         mov x1, 4096; mov x2, {protection}; mov x3, {flags}; mov x4, -1; mov x5, 0; mov x8, {number}; svc 0
         ldr x1, 3f; str x1, [x0]; mov x0, 0
         bl far; bl 1f; bl 2f; str x0, [x9, 16]; ret x10
         1: b far; 2: cbnz x9, far; udf 0
         .balign 8; 3: add x0, x0, 1; ret"
    );
    check_far_symbol(Arch::Aarch64, opsmith_aarch64::Parser::new().assemble_object(&text).unwrap().0, &[FAR, FAR, 3]);
}
