//! Calls and jumps to absolute addresses, alone and within frames.

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::{CODE_ADDRESS, Call, Ending, Qemu};
use opsmith_core::Code;

/// Runs `caller` from two places, with `helper` at `CODE_ADDRESS + offset`. Each run has to turn 20 into `expected`.
fn check_under_qemu(arch: Arch, helper: &Code, offset: usize, caller: &Code, expected: u64) {
    assert!(caller.relocations().is_empty());
    let (mut code, mut calls) = ([&vec![0; offset], helper.bytes()].concat(), Vec::new());
    for _ in 0..2 {
        code.resize(code.len().next_multiple_of(16), 0);
        calls.push(Call { entry: code.len(), data: 20_u64.to_le_bytes().into() });
        code.extend(caller.bytes());
    }
    for outcome in Qemu::new(arch).run_each(&code, &calls) {
        assert_eq!((outcome.ending, outcome.data), (Ending::Returned, expected.to_le_bytes().into()));
    }
}

/// The tests that read the same on AArch64 and RISC-V. `$increment` adds one to the number at the first argument.
macro_rules! through_a_register {
    ($isa:ident, $arch:ident, $features:literal, |$a:ident| increment: $increment:block lend: $lend:block) => {
        mod $isa {
            use opsmith_regalloc_glue::$isa::prelude::*;

            use super::*;

            fn helper() -> Result<Code, Error> {
                let mut $a = Assembler::new();
                $increment
                $a.ret()?;
                Ok($a.finish()?)
            }

            /// A function whose frame has `body`.
            fn framed(body: impl Fn(&mut Assembler) -> Result<(), Error>) -> Result<Code, Error> {
                let features = $features.parse()?;
                let (mut a, registers) =
                    (Assembler::new().target(features), RegisterManager::new(Abi::default(), features));
                let signature = Signature::new(Abi::default(), &[], &[])?;
                let frame = Frame::begin(&mut a, &registers, "f", &signature)?;
                body(&mut a)?;
                frame.end(&mut a)?;
                Ok(a.finish()?)
            }

            #[test]
            #[ignore = "needs qemu-user"]
            fn calls_return_and_a_jump_is_a_tail_call_wherever_the_code_lies() -> Result<(), Error> {
                // From 0x800 on, the low 12 bits count as negative on RISC-V.
                for offset in [0, 0x7FC, 0x800, 0x1_2FFC] {
                    let address = CODE_ADDRESS + offset as u64;
                    let calls = framed(|a| {
                        a.call_address(address)?;
                        a.call_address(address as *const ())?;
                        Ok(a.ret()?)
                    })?;
                    check_under_qemu(Arch::$arch, &helper()?, offset, &calls, 22);
                    let jump = framed(|$a| {
                        $lend
                        Ok($a.jump_address(address as usize)?)
                    })?;
                    check_under_qemu(Arch::$arch, &helper()?, offset, &jump, 21);
                }
                Ok(())
            }

            #[test]
            fn a_jump_may_not_skip_an_epilogue() {
                let skipping = framed(|$a| {
                    $lend
                    $a.call_address(0x1000_u64)?;
                    Ok($a.jump_address(0x2000_u64)?)
                });
                assert_eq!(skipping.err(), Some(FrameError::SkipsEpilogue("jump_address(0x2000)".into()).into()));
            }

            #[test]
            fn a_misaligned_address_and_a_jump_without_a_register_are_refused() -> Result<(), Error> {
                let mut $a = Assembler::new();
                assert!($a.jump_address(0x1000_u64).unwrap_err().to_string().contains("`set_scratch`"));
                $lend
                for refused in [$a.call_address(0x1001_u64), $a.jump_address(0x1001_u64)] {
                    assert!(matches!(refused.unwrap_err().kind(), ErrorKind::Misaligned { value: 0x1001, .. }));
                }
                assert!($a.finish()?.bytes().is_empty());
                Ok(())
            }
        }
    };
}
through_a_register!(aarch64, Aarch64, "armv9-a", |a| increment: {
    a.ldr(X1, mem(X0))?;
    a.add(X1, X1, 1)?;
    a.str(X1, mem(X0))?;
} lend: {
    a.set_scratch(X16);
});
through_a_register!(riscv, Riscv64, "rv64gc", |a| increment: {
    a.ld(A1, mem(A0))?;
    a.addi(A1, A1, 1)?;
    a.sd(A1, mem(A0))?;
} lend: {
    a.set_scratch(T1)?;
});

#[cfg(all(target_arch = "x86_64", unix))]
#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod x64 {
    use opsmith_regalloc_glue::x64::prelude::*;

    /// Adds one, and the misalignment of its stack.
    extern "C" fn helper(number: u64) -> u64 {
        let local = 0_u128;
        number + 1 + std::hint::black_box(&raw const local).addr() as u64 % 16
    }

    const HELPER: *const () = helper as *const ();

    fn function(
        write: impl FnOnce(&mut Assembler, &RegisterManager<X64>, &Signature<X64>) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let (mut a, registers) = (Assembler::new(), RegisterManager::new(Abi::SysV, Features::baseline()));
        write(&mut a, &registers, &Signature::new(Abi::SysV, &[Type::I64], &[Type::I64])?)?;
        let code = a.finish()?;
        assert!(code.relocations().is_empty());
        Ok(unsafe { Executable::new(code)?.entry::<extern "C" fn(u64) -> u64>().call(20) })
    }

    #[test]
    fn a_frame_aligns_the_stack_for_a_call_and_a_jump_is_a_tail_call() {
        let twice = function(|a, registers, signature| {
            let frame = Frame::begin(a, registers, "f", signature)?;
            a.call_address(HELPER)?;
            a.mov(RDI, RAX)?;
            a.call_address(HELPER)?;
            a.ret()?;
            frame.end(a).map(drop)
        });
        assert_eq!(twice, Ok(22));
        assert_eq!(function(|a, _, _| Ok(a.jump_address(HELPER)?)), Ok(21));
    }

    #[test]
    fn a_jump_may_not_skip_an_epilogue() {
        let skipping = function(|a, registers, signature| {
            let frame = Frame::begin(a, registers, "f", signature)?;
            a.mov(RBX, 1)?;
            a.jump_address(0x2000_u64)?;
            frame.end(a).map(drop)
        });
        assert_eq!(skipping, Err(FrameError::SkipsEpilogue("jump_address(0x2000)".into()).into()));
    }

    #[test]
    fn a_pointer_is_a_callee() {
        let in_frame = function(|a, registers, signature| {
            let mut frame = Frame::begin(a, registers, "f", signature)?;
            let number: Gpr64 = frame.argument(a, 0)?;
            frame.call(a, HELPER, signature, &[number.into()], &[number.into()])?;
            frame.ret(a, &[number.into()])?;
            frame.end(a).map(drop)
        });
        let in_builder = function(|a, registers, signature| {
            let mut f = FunctionBuilder::new(a, registers, "f", signature)?;
            let number = f.argument::<Gpr64>(0)?.into();
            f.call(HELPER, signature, &[number], &[number])?;
            f.ret(&[number])?;
            f.finish().map(drop)
        });
        assert_eq!([in_frame, in_builder], [Ok(21), Ok(21)]);
    }
}
