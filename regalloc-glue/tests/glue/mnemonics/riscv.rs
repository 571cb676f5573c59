use opsmith_conformance::Arch;
use opsmith_regalloc_glue::riscv::prelude::*;

use super::{cause, compilers, count, emulate, with_both};

compilers!(Riscv64, Abi::Lp64d, "rv64gcv");

#[test]
#[ignore = "needs qemu-user"]
fn branches_and_pseudo_instructions_work_with_both_kinds() -> Result<(), Error> {
    const START: i64 = 0x1234_5678_9ABC_DEF0;
    /// Adds the odd numbers up to the first word to `START`, with more code in the loop than a branch spans.
    fn sum_odd(f: &mut impl FunctionWriter) -> Result<(), Error> {
        let (p, n, sum, t) = (f.argument::<Gpr>(0)?, f.value::<Gpr>()?, f.value::<Gpr>()?, f.value::<Gpr>()?);
        let ([top, even, done], byte) = ([(); 3].map(|()| f.label()), f.pool_constant(&[0xFE], 1)?);
        f.ld(n, mem(p))?;
        f.li(sum, START)?;
        f.bind(top)?;
        f.andi(t, n, 1)?;
        f.beqz(t, even)?;
        f.add(sum, sum, n)?;
        (0..3000).try_for_each(|_| f.nop())?;
        f.bind(even)?;
        f.addi(n, n, -1)?;
        f.ble(n, f.zero_register(), done)?;
        f.j(top)?;
        f.bind(done)?;
        f.sd(sum, mem(p))?;
        f.la(t, byte)?;
        f.lbu(t, mem(t))?;
        f.sext_b(n, t)?;
        f.neg(t, n)?;
        f.sd(t, p + 8)?;
        f.ret(&[])
    }
    for code in with_both!(sum_odd) {
        assert_eq!(emulate(Arch::Riscv64, &code, [10, 0]), [START as u64 + 25, 2]);
    }
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn an_explicit_vector_type_and_v0_work_with_both_kinds() -> Result<(), Error> {
    fn negate_large(f: &mut impl FunctionWriter) -> Result<(), Error> {
        let (p, x, mask) = (f.argument::<Gpr>(0)?, f.value::<Vr>()?, f.pinned(V0)?);
        f.vsetivli(f.zero_register(), 2, Vtype::new(Sew::E64, Lmul::M1))?;
        f.vle64_v(x, mem(p))?;
        f.vmsgt_vi(mask, x, 5)?;
        f.vneg_v(x, x)?;
        f.vse64_v(x.mask(f.v0_t()), mem(p))?;
        f.ret(&[])
    }
    for code in with_both!(negate_large) {
        assert_eq!(emulate(Arch::Riscv64, &code, [5, 6]), [5, 6_u64.wrapping_neg()]);
    }
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn a_configuration_serves_masks_merges_and_loads_that_may_stop_early() -> Result<(), Error> {
    let code = with_virtual(|f| {
        let (p, [x, y, is_large]) = (f.argument::<Gpr>(0)?, [(); 3].map(|()| f.value::<Vr>()));
        let mut v = f.with_config(Config::new(Sew::E64).length(4).mask_undisturbed());
        v.vle64ff_v(x, mem(p))?;
        let loaded = v.loaded_length()?;
        assert_eq!(cause(v.loaded_length()), VectorError::NoLoadBefore.into());
        v.vmsgt_vi(is_large, x, 5)?;
        v.vadd_vx(x.mask(is_large), x, loaded)?;
        v.vmv_v_i(y, 0)?;
        v.vmerge_vvm(y, y, x, is_large)?;
        v.vadd_vv(x, x, y)?;
        v.addi(p, p, 8)?;
        v.vse64_v(x, mem(p))?;
        f.ret(&[])
    })?;
    assert_eq!(emulate(Arch::Riscv64, &code, [1, 6, 5, 9, 0]), [1, 1, 20, 5, 26]);
    Ok(())
}

#[test]
fn moves_between_registers_go_away() -> Result<(), Error> {
    let code = with_virtual(|f| {
        let (p, q, [x, y]) = (f.argument::<Gpr>(0)?, f.value::<Gpr>(), [(); 2].map(|()| f.value::<Fpr>()));
        f.mv(q, p)?;
        f.fld(x, mem(q))?;
        f.fmv_d(y, x)?;
        f.fsd(y, q + 8)?;
        f.ret(&[])
    })?;
    assert!(count(&code, "mv") + count(&code, "fsgnj") + count(&code, "addi") == 0, "{}", code.listing());
    assert!(count(&code, "fld") == 1 && count(&code, "fsd") == 1);
    Ok(())
}

#[test]
fn plain_calls_returns_and_indirect_jumps_are_refused_with_the_way_out() {
    let refusal = |write: fn(&mut Builder<'_>, Gpr<Virtual>) -> Result<(), Error>| {
        cause(with_virtual(|f| f.argument::<Gpr>(0).and_then(|p| write(f, p))))
    };
    assert_eq!(refusal(|f, _| Mnemonics::ret(f)), BuilderError::PlainReturn.into());
    assert_eq!(refusal(|f, p| f.jalr_1(p)), BuilderError::PlainCall.into());
    assert_eq!(refusal(|f, _| f.jal_1(Symbol::new(0)?)), BuilderError::PlainCall.into());
    assert_eq!(refusal(|f, p| f.jr(p)), BuilderError::JumpOutside.into());
}
