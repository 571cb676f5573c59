use opsmith_conformance::Arch;
use opsmith_regalloc_glue::aarch64::prelude::*;

use super::{cause, compilers, count, emulate, with_both};

compilers!(Aarch64, Abi::Aapcs64, "armv9-a");

#[test]
#[ignore = "needs qemu-user"]
fn branches_constants_slots_and_the_zero_register_work_with_both_kinds() -> Result<(), Error> {
    const START: u64 = 0x1234_5678_9ABC_DEF0;
    /// Adds the odd numbers up to the first word to `START`, with more code in the loop than `tbz` spans.
    fn sum_odd(f: &mut impl FunctionWriter) -> Result<(), Error> {
        let (p, n, sum, narrow) = (f.argument::<X>(0)?, f.value::<X>()?, f.value::<X>()?, f.value::<W>()?);
        let ([top, even, done], slot) = ([(); 3].map(|()| f.label()), f.slot(16, 16)?);
        f.ldr(n, mem(p))?;
        f.mov(sum, START)?;
        f.cbz(n, done)?;
        f.bind(top)?;
        f.tbz(n, 0, even)?;
        f.add(sum, sum, n)?;
        (0..9000).try_for_each(|_| f.nop())?;
        f.bind(even)?;
        f.subs(n, n, 1)?;
        f.b_eq(done)?;
        f.b(top)?;
        f.bind(done)?;
        f.stp(sum, f.zero_register(), mem(f.stack_pointer() + slot.offset()))?;
        f.mov(n, f.stack_pointer())?;
        f.ldp(sum, n, mem(n + slot.offset()))?;
        f.stp(sum, n, mem(p).post(16))?;
        f.mov(narrow, -0x1234_5678)?;
        f.str(narrow, mem(p))?;
        f.ret(&[])
    }
    for code in with_both!(sum_odd) {
        assert_eq!(emulate(Arch::Aarch64, &code, [10, 1, 0]), [START + 25, 0, 0xEDCB_A988]);
    }
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn lists_lanes_and_destructive_forms_work_with_both_kinds() -> Result<(), Error> {
    fn kernel(f: &mut impl FunctionWriter) -> Result<(), Error> {
        let (p, [even, odd]) = (f.argument::<X>(0)?, f.list::<V, 2>()?);
        let (two, x, y, lane) = (f.value::<P>()?, f.value::<Z>()?, f.value::<Z>()?, f.value::<X>()?);
        f.ld2([even.d2(), odd.d2()], mem(p))?;
        f.add(even.d2(), even.d2(), odd.d2())?;
        f.mov(lane, even.d().lane(1))?;
        f.st1([even.d2(), odd.d2()], mem(p))?;
        f.ptrue_2(two.d(), Pattern::Vl2)?;
        f.ld1d(x.d(), two.z(), mem(p))?;
        f.mov(y.d(), lane)?;
        f.mul_4(x.d(), two.m(), x.d(), y.d())?;
        f.st1d(x.d(), two, mem(p))?;
        f.ret(&[])
    }
    for code in with_both!(kernel) {
        assert_eq!(emulate(Arch::Aarch64, &code, [1, 2, 3, 4]), [3 * 7, 7 * 7, 2, 4]);
    }
    Ok(())
}

#[test]
fn a_move_goes_away_unless_it_clears_bits_that_are_read() -> Result<(), Error> {
    let code = with_virtual(|f| {
        let (p, [q, wide], [u, v]) =
            (f.argument::<X>(0)?, [(); 2].map(|()| f.value::<X>()), [(); 2].map(|()| f.value::<V>()));
        let [y, z] = [(); 2].map(|()| f.value::<Z>());
        f.mov(q, p)?;
        f.ldr(Q::from(u), mem(q))?;
        f.mov(v.b16(), u.b16())?;
        f.str(Q::from(v), mem(q))?;
        f.ldr(y, mem(q))?;
        f.mov(z.d(), y.d())?;
        f.str(z, mem(q))?;
        f.mov(W::from(wide), W::from(q))?;
        f.str(wide, mem(q))?;
        f.ret(&[])
    })?;
    assert_eq!((count(&code, "mov"), count(&code, "mov w")), (1, 1), "{}", code.listing());
    Ok(())
}

#[test]
fn plain_calls_returns_and_indirect_jumps_are_refused_with_the_way_out() {
    let refusal = |write: fn(&mut Builder<'_>, X<Virtual>) -> Result<(), Error>| {
        cause(with_virtual(|f| f.argument::<X>(0).and_then(|p| write(f, p))))
    };
    assert_eq!(refusal(|f, _| Mnemonics::ret(f)), BuilderError::PlainReturn.into());
    assert_eq!(refusal(|f, p| f.blr(p)), BuilderError::PlainCall.into());
    assert_eq!(refusal(|f, _| f.bl(Symbol::new(0)?)), BuilderError::PlainCall.into());
    assert_eq!(refusal(|f, p| f.br(p)), BuilderError::JumpOutside.into());
}
