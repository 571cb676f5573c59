#![cfg(all(target_arch = "x86_64", unix))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use opsmith_regalloc_glue::x64::prelude::*;

use super::{cause, compilers, count, with_both};

compilers!(X64, Abi::SysV, "x86-64-v4");

fn run<const N: usize>(code: Code, mut data: [u64; N]) -> [u64; N] {
    let executable = Executable::new(code).unwrap();
    unsafe { executable.entry::<extern "C" fn(*mut u64)>() }.call(data.as_mut_ptr());
    data
}

#[test]
fn branches_reach_any_distance_and_keep_values_live() -> Result<(), Error> {
    /// Sums the odd numbers up to the first word, with more code in the loop than a short branch spans.
    fn sum_odd(f: &mut impl FunctionWriter) -> Result<(), Error> {
        let (p, n, sum) = (f.argument::<Gpr64>(0)?, f.pinned(RCX)?, f.value::<Gpr64>()?);
        let [top, even, done] = [(); 3].map(|()| f.label());
        f.mov(n, mem(p))?;
        f.xor(sum, sum)?;
        f.bind(top)?;
        f.test(n, 1)?;
        f.je(even)?;
        f.add(sum, n)?;
        (0..200).try_for_each(|_| f.nop())?;
        f.bind(even)?;
        f.dec(n)?;
        f.jump_if(Condition::Equal, done)?;
        f.jmp(top)?;
        f.bind(done)?;
        f.mov(mem(p), sum)?;
        f.ret(&[])
    }
    for code in with_both!(sum_odd) {
        assert_eq!(run(code, [10]), [25]);
    }
    Ok(())
}

#[test]
fn fixed_operands_slots_and_calls_work_with_both_kinds() -> Result<(), Error> {
    extern "C" fn triple(x: u64) -> u64 {
        3 * x
    }
    fn kernel(f: &mut impl FunctionWriter) -> Result<(), Error> {
        let (p, amount, low, high) = (f.argument::<Gpr64>(0)?, f.pinned(CL)?, f.pinned(RAX)?, f.pinned(RDX)?);
        let (callee, slot) = (f.value::<Gpr64>()?, f.slot(8, 8)?);
        f.mov(amount, mem(p + 8))?;
        f.mov(low, mem(p))?;
        f.shl(low, amount)?;
        f.mov(qword(slot), 7)?;
        f.xor(high, high)?;
        f.div(qword(slot))?;
        f.load_constant(callee, triple as *const () as u64)?;
        let signature = Signature::new(Abi::SysV, &[Type::I64], &[Type::I64])?;
        f.call(callee, &signature, &[low.into()], &[low.into()])?;
        f.mov(mem(p), low)?;
        f.mov(mem(p + 8), high)?;
        f.ret(&[])
    }
    for code in with_both!(kernel) {
        assert_eq!(run(code, [100, 3]), [800 / 7 * 3, 800 % 7]);
    }
    Ok(())
}

#[test]
fn a_virtual_register_goes_to_a_fixed_one_only_where_no_other_form_takes_it() -> Result<(), Error> {
    let (mut a, registers, signature) = start()?;
    registers.alloc_given(RAX)?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (p, x, y, amount) = (f.argument::<Gpr64>(0)?, f.value::<Gpr64>(), f.value::<Gpr64>(), f.value::<Gpr8>());
    f.mov(x, mem(p))?;
    f.mov(amount, 4)?;
    f.mov(y, 1)?;
    f.add(x, 1000)?;
    f.test(x, 1000)?;
    f.xchg(x, y)?;
    f.shl(y, amount)?;
    f.shl(y, 1)?;
    f.mov(mem(p), y)?;
    f.ret(&[])?;
    f.finish()?;
    let code = a.finish()?;
    assert_eq!(count(&code, "%rax"), 0);
    assert_eq!(run(code, [5]), [1005 << 5]);
    Ok(())
}

#[test]
fn a_move_goes_away_unless_it_clears_bits_that_are_read() -> Result<(), Error> {
    let code = with_virtual(|f| {
        let (p, [x, y, wide], [w, narrow]) =
            (f.argument::<Gpr64>(0)?, [(); 3].map(|()| f.value::<Gpr64>()), [(); 2].map(|()| f.value::<Gpr32>()));
        let [u, v] = [(); 2].map(|()| f.value::<Xmm>());
        f.movups(u, mem(p))?;
        f.movaps(v, u)?;
        f.movups(mem(p + 16), v)?;
        f.mov(x, mem(p))?;
        f.mov(y, x)?;
        f.mov(Gpr32::from(wide), Gpr32::from(y))?;
        f.mov(mem(p), wide)?;
        f.mov(w, mem(p + 8))?;
        f.mov(narrow, w)?;
        f.mov(mem(p + 12), narrow)?;
        f.ret(&[])
    })?;
    // The loads and stores, and the move that clears.
    assert_eq!(count(&code, "mov"), 6 + 1, "{}", code.listing());
    assert_eq!(run(code, [u64::MAX, 3, 0, 0]), [u32::MAX.into(), 3 << 32 | 3, u64::MAX, 3]);
    Ok(())
}

#[test]
fn a_vector_move_goes_away_unless_it_clears_lanes_that_are_read() -> Result<(), Error> {
    let code = with_virtual(|f| {
        let (p, [u, v, wide], [x, y]) =
            (f.argument::<Gpr64>(0)?, [(); 3].map(|()| f.value::<Ymm>()), [(); 2].map(|()| f.value::<Xmm>()));
        f.vmovups(u, mem(p))?;
        f.vmovaps(v, u)?;
        f.vmovups(mem(p), v)?;
        f.vmovups(x, mem(p))?;
        f.vmovaps(y, x)?;
        f.vmovdqa(Xmm::from(wide), y)?;
        f.vmovups(mem(p), wide)?;
        f.ret(&[])
    })?;
    assert_eq!((count(&code, "vmovaps"), count(&code, "vmovdqa")), (0, 1), "{}", code.listing());
    Ok(())
}

#[test]
fn masks_broadcasts_and_vectors_of_any_width_take_virtual_registers() -> Result<(), Error> {
    let code = with_virtual(|f| {
        let (p, k, z, index) = (f.argument::<Gpr64>(0)?, f.value::<WriteMask>(), f.value::<Zmm>(), f.value::<Zmm>());
        let any = Vmm::from(f.value::<Ymm>());
        f.kmovw(k, word(p))?;
        f.vmovdqu32(index.mask(k).zero(), mem(p))?;
        f.vaddps(z.mask(k).zero(), index, mem(p).broadcast())?;
        f.vgatherdps(z.mask(k), p + index * 4)?;
        f.vmovups(mem(p), z)?;
        f.vmovups(any, mem(p))?;
        f.vmovaps(Vmm::from(pinned(YMM9)), any)?;
        f.vmovups(mem(p), pinned(YMM9))?;
        f.ret(&[])
    })?;
    for (text, expected) in [("{z}", 2), ("{1to16}", 1), ("vgatherdps", 1), ("%ymm9", 2)] {
        assert_eq!(count(&code, text), expected, "{}", code.listing());
    }
    Ok(())
}

#[test]
fn plain_calls_returns_and_indirect_jumps_are_refused_with_the_way_out() {
    let refusal = |write: fn(&mut Builder<'_>, Gpr64<Virtual>) -> Result<(), Error>| {
        cause(with_virtual(|f| f.argument::<Gpr64>(0).and_then(|p| write(f, p))))
    };
    assert_eq!(refusal(|f, _| Mnemonics::ret(f)), BuilderError::PlainReturn.into());
    assert_eq!(refusal(|f, _| f.ret_1(8)), BuilderError::PlainReturn.into());
    assert_eq!(refusal(|f, p| Mnemonics::call(f, p)), BuilderError::PlainCall.into());
    assert_eq!(refusal(|f, p| f.jmp(p)), BuilderError::JumpOutside.into());
    assert_eq!(refusal(|f, _| f.jmp(Symbol::new(0)?)), BuilderError::JumpOutside.into());
}
