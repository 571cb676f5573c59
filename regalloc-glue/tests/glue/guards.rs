//! A guard by reference stands wherever its register does.

/// The calls give the same code with `&guard` for each name as with the register itself.
macro_rules! assert_same_code {
    ($a:ident, $regs:ident, [$($name:ident: $type:ty),*], $calls:block) => {
        $(let $name = $regs.scoped::<$type>()?;)*
        let by_reference = {
            let (mut $a, $($name),*) = (Assembler::new(), $(&$name),*);
            $calls
            $a.finish()?
        };
        let (mut $a, $($name),*) = (Assembler::new(), $(*$name),*);
        $calls
        assert_eq!(by_reference.bytes(), $a.finish()?.bytes());
    };
}

#[test]
#[cfg(all(target_arch = "x86_64", unix))]
#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
fn a_guard_an_offset_of_a_field_and_a_call_to_an_address_need_no_conversion() -> Result<(), opsmith_regalloc_glue::Error>
{
    use std::mem::offset_of;
    use std::sync::atomic::{AtomicBool, Ordering};

    use opsmith_regalloc_glue::x64::prelude::*;
    #[repr(C)]
    struct Tile {
        total: [f32; 8],
        row: [f32; 9],
    }
    static IS_CALLED: AtomicBool = AtomicBool::new(false);
    extern "C" fn helper() {
        IS_CALLED.store(true, Ordering::Relaxed);
    }

    let (mut a, regs) = (Assembler::new(), RegisterManager::new(Abi::SysV, "x86-64-v3".parse()?));
    let signature = Signature::new(Abi::SysV, &[Type::I64; 4], &[])?;
    let frame = Frame::begin(&mut a, &regs, "f", &signature)?;
    let sum = regs.scoped::<Ymm>()?;
    a.vmovups(&sum, mem(RDI))?;
    a.vaddps(&sum, &sum, mem(RDI + RCX * 4 + offset_of!(Tile, row)))?;
    a.vmovups(mem(RDI), &sum)?;
    a.call_address(helper as *const ())?;
    a.ret()?;
    frame.end(&mut a)?;
    if is_x86_feature_detected!("avx") {
        let mut tile = Tile { total: [10.0; 8], row: std::array::from_fn(|index| index as f32) };
        let executable = Executable::new(a.finish()?)?;
        unsafe { executable.entry::<extern "C" fn(*mut Tile, u64, u64, u64)>() }.call(&raw mut tile, 0, 0, 1);
        assert_eq!(tile.total, [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0, 18.0]);
        assert!(IS_CALLED.load(Ordering::Relaxed));
    }
    Ok(())
}

#[test]
fn on_x64() -> Result<(), opsmith_regalloc_glue::Error> {
    use opsmith_regalloc_glue::x64::prelude::*;
    let regs = RegisterManager::new(Abi::SysV, "x86-64-v4".parse()?);
    assert_same_code!(a, regs, [p: Gpr64, i: Gpr64, w: Gpr32, z: Zmm, index: Zmm, k: WriteMask], {
        a.mov(w, mem(p + i * 4))?;
        a.mov(w, mem(p + i + 8))?;
        a.mov(w, mem(RDI + i))?;
        a.lea(p, p + RCX * 2 - 1)?;
        a.lea(w, mem(i * 8 + 16))?;
        a.add(mem(p - 8), w)?;
        a.inc(dword(p))?;
        a.load_constant(p, 1 << 40)?;
        a.vaddps(z.mask(k).zero(), z, mem(p).broadcast())?;
        a.vaddps(Vmm::from(z).mask(k), Vmm::from(index), mem(p))?;
        a.vgatherdps(z.mask(k), p + index * 4)?;
        a.kmovw(k, w)?;
        a.call(p)?;
    });
    Ok(())
}

#[test]
fn on_aarch64() -> Result<(), opsmith_regalloc_glue::Error> {
    use opsmith_regalloc_glue::aarch64::prelude::*;
    let regs = RegisterManager::new(Abi::Aapcs64, "armv9-a".parse()?);
    assert_same_code!(a, regs, [p: X, i: X, w: W, v: V, z: Z, all: P], {
        a.ldr(w, mem(p))?;
        a.ldr(w, mem(p + i))?;
        a.ldr(w, mem(SP + i.lsl(2)))?;
        a.ldr(i, mem(p + w.sxtw()))?;
        a.stp(i, i, mem(p - 16).pre())?;
        a.ld1([v.s4()], mem(p).post(i))?;
        a.ld1w(z.s(), all.z(), mem(p + vl(1)))?;
        a.str(z, mem(p))?;
        a.mov(p, 0x1234_5678_9ABC_u64)?;
        a.add_constant(p, i, 1 << 20, X16)?;
    });
    Ok(())
}

#[test]
fn on_riscv() -> Result<(), opsmith_regalloc_glue::Error> {
    use opsmith_regalloc_glue::riscv::prelude::*;
    let regs = RegisterManager::new(Abi::Lp64d, "rv64gcv".parse()?);
    assert_same_code!(a, regs, [p: Gpr, n: Gpr, x: Fpr, v: Vr], {
        let top = a.label();
        a.bind(top)?;
        a.li(n, 0x1234_5678)?;
        a.la(p, top)?;
        a.fld(x, mem(p + 8))?;
        a.sd(n, p - 8)?;
        a.vle32_v(v.mask(V0_T), mem(p))?;
        a.fcvt_w_d(n, x.round(Rounding::TowardZero))?;
        a.bnez(n, top)?;
        a.jump_if(Condition::Less, n, p, top)?;
    });
    Ok(())
}

#[test]
fn a_frame_takes_one_as_callee_argument_and_result() -> Result<(), opsmith_regalloc_glue::Error> {
    use opsmith_regalloc_glue::x64::prelude::*;
    let (regs, signature) =
        (RegisterManager::new(Abi::SysV, Features::baseline()), Signature::new(Abi::SysV, &[], &[Type::I64])?);
    let callee = Signature::new(Abi::SysV, &[Type::I64], &[Type::I64])?;
    assert_same_code!(a, regs, [p: Gpr64, n: Gpr64], {
        let mut frame = Frame::begin(&mut a, &regs, "f", &signature)?;
        frame.call(&mut a, p, &callee, &[n.into()], &[n.into()])?;
        frame.ret(&mut a, &[n.into()])?;
        frame.end(&mut a)?;
    });
    Ok(())
}
