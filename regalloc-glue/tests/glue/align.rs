//! Alignment within a function with virtual registers.

use opsmith_regalloc_glue::allocation::Allocator;
use opsmith_regalloc_glue::*;

/// A loop that counts its argument down, with a copy before it that has to stay. Gives the label of its head.
fn aligned_loop<I: Isa, T: RegisterType<Isa = I>>(
    f: &mut FunctionBuilder<'_, I>,
    repeat: impl Fn(&mut FunctionBuilder<'_, I>, T::Virtual, opsmith_core::Label) -> Result<(), Error>,
) -> Result<opsmith_core::Label, Error>
where
    T::Virtual: VirtualType<Machine = T>,
{
    let (start, count, top) = (f.argument::<T>(0)?, f.value::<T>(), f.label());
    f.copy(count, start)?;
    f.align(64)?;
    f.align(16)?;
    f.bind(top);
    repeat(f, count, top)?;
    f.ret(&[start.into()])?;
    Ok(top)
}

macro_rules! loop_heads {
    ($($test:ident: $isa:ident $assembler:ident $register:ident, $features:literal, $repeat:expr;)*) => {$(
        #[test]
        fn $test() -> Result<(), Error> {
            use opsmith_regalloc_glue::$isa::prelude::*;
            use $assembler::forms::*;
            for allocator in [Allocator::Colouring, Allocator::Regalloc2] {
                let (mut a, registers) = (Assembler::new(), RegisterManager::new(Abi::default(), $features.parse()?));
                let signature = Signature::new(Abi::default(), &[Type::I64], &[Type::I64])?;
                let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
                let top = aligned_loop::<_, $register>(&mut f, $repeat)?;
                f.allocate(&allocator.into())?.emit()?;
                let code = a.finish()?;
                assert_eq!((code.offset(top), code.alignment()), (Ok(64), 64));
            }
            Ok(())
        }
    )*};
}
loop_heads! {
    a_loop_head_is_aligned_on_x64: x64 opsmith_x64 Gpr64, "x86-64-v2", |f, count, top| {
        f.emit(decq_m::new(count))?;
        f.jump_if(Condition::NotEqual, top)
    };
    a_loop_head_is_aligned_on_aarch64: aarch64 opsmith_aarch64 X, "armv9-a", |f, count, top| {
        f.emit(subs_x_x_imm::new(count, count, 1))?;
        f.jump_if(Condition::NotEqual, top)
    };
    a_loop_head_is_aligned_on_riscv: riscv opsmith_riscv Gpr, "rv64gc", |f, count, top| {
        f.emit(addi::new(count, count, -1))?;
        f.jump_if(Condition::NotEqual, count, f.zero(), top)
    };
}

#[test]
#[cfg(all(target_arch = "x86_64", unix))]
#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
fn padding_keeps_the_flags_and_serves_an_instruction_or_a_block_after_a_return() -> Result<(), Error> {
    use opsmith_regalloc_glue::x64::prelude::*;
    use opsmith_x64::forms::*;
    let (mut a, registers) = (Assembler::new(), RegisterManager::new(Abi::SysV, Features::baseline()));
    let signature = Signature::new(Abi::SysV, &[Type::I64], &[Type::I64])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "absolute", &signature)?;
    let (value, [before, negative, same]) = (f.argument::<Gpr64>(0)?, [(); 3].map(|()| f.label()));
    assert_eq!(f.align(24), Err(Error::Alignment(24)));
    assert!(f.align(0).is_err() && f.align(usize::MAX / 2 + 1).is_err());
    f.emit(testq_mr::new(value, value))?;
    f.bind(before);
    f.emit(nop_zo::new())?;
    f.align(32)?;
    f.jump_if(Condition::Sign, negative)?;
    f.ret(&[value.into()])?;
    f.align(64)?;
    f.bind(negative);
    f.bind(same);
    f.emit(negq_m::new(value))?;
    f.ret(&[value.into()])?;
    f.finish()?;

    let code = a.finish()?;
    const SHORT_JS: u8 = 0x78;
    assert!(code.offset(before)? < 16 && code.bytes()[32] == SHORT_JS);
    assert_eq!([negative, same].map(|label| code.offset(label)), [Ok(64), Ok(64)]);
    let executable = Executable::new(code)?;
    let absolute = unsafe { executable.entry::<extern "C" fn(i64) -> i64>() };
    assert_eq!([absolute.call(-3), absolute.call(4)], [3, 4]);
    Ok(())
}
