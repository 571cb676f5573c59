//! Frames among the host's own functions, and what they refuse.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::backtrace::Backtrace;
use std::ffi::CStr;
use std::process::Command;

use opsmith_jit::{Executable, Machine, ObjectFile};
use opsmith_regalloc_glue::Type::*;
use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_regalloc_glue::*;
use opsmith_x64::{Assembler, Features, forms::*, mem, registers::*};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[inline(never)]
fn the_rust_caller(executable: &Executable, abi: Abi) -> String {
    let mut text = String::new();
    match abi {
        Abi::SysV => unsafe { executable.entry::<extern "sysv64" fn(*mut String)>() }.call(&mut text),
        _ => unsafe { executable.entry::<extern "win64" fn(*mut String)>() }.call(&mut text),
    }
    text
}

#[test]
fn a_backtrace_in_a_callback_reaches_the_rust_caller() -> Outcome {
    extern "win64" fn trace(text: &mut String) {
        *text = Backtrace::force_capture().to_string();
    }
    for (abi, bytes, takes_rbp) in
        [(Abi::SysV, 0, false), (Abi::SysV, 70_000, true), (Abi::Win64, 40, true), (Abi::Win64, 70_000, false)]
    {
        let (mut a, registers) = (Assembler::new(), RegisterManager::new(abi, Features::host()));
        let [own, called] = [abi, Abi::Win64].map(|abi| Signature::new(abi, &[I64], &[]).unwrap());
        let mut frame = Frame::begin(&mut a, &registers, "outer", &own)?;
        let (text, call) = (frame.argument::<Gpr64>(&mut a, 0)?, a.label());
        frame.slot(bytes, 8)?;
        if takes_rbp {
            registers.add_to_pool(RBP)?;
            a.emit(movq_mr::new(registers.alloc_given(RBP)?, text))?;
        }
        // An epilogue before the call must not leave its rules behind.
        a.jump(call)?;
        frame.ret(&mut a, &[])?;
        a.bind(call)?;
        frame.call(&mut a, Callee::Address(trace as *const () as u64), &called, &[text.into()], &[])?;
        frame.ret(&mut a, &[])?;
        frame.end(&mut a)?;
        let text = the_rust_caller(&Executable::new(a.finish()?)?, abi);
        assert!(text.contains("the_rust_caller"), "{abi:?}, {bytes} bytes:\n{text}");
    }
    Ok(())
}

#[test]
fn constants_and_slots_reach_a_variadic_function_of_the_c_library() -> Outcome {
    unsafe extern "C" {
        fn snprintf();
    }
    let (mut a, registers) = (Assembler::new(), RegisterManager::<X64>::default());
    let own = Signature::new(Abi::SysV, &[I64], &[I32])?;
    let called = Signature::variadic(Abi::SysV, &[I64; 3], &[I32, F64, I64, I64, I32, F64, I64], &[I32])?;
    let mut frame = Frame::begin(&mut a, &registers, "print", &own)?;
    let (out, word) = (frame.argument::<Gpr64>(&mut a, 0)?, frame.slot(4, 1)?);
    let carrier = registers.alloc_given(R11)?;
    a.emit(movl_mi::new(word.mem(), u32::from_le_bytes(*b"abc\0")))?;
    a.emit(movl_oi::new(Gpr32::from(carrier), 11))?;
    let format = c"%d %.2f %s %ld %u %.1f %ld".as_ptr() as u64;
    let [first, second] = [1.25_f64, -8.5].map(|number| number.to_bits().into());
    let arguments = [
        out.into(),
        64.into(),
        format.into(),
        (-3).into(),
        first,
        word.into(),
        i64::MIN.into(),
        u32::MAX.into(),
        second,
        carrier.into(),
    ];
    frame.call(&mut a, Callee::Address(snprintf as *const () as u64), &called, &arguments, &[out.into()])?;
    frame.ret(&mut a, &[out.into()])?;
    frame.end(&mut a)?;
    let (executable, mut text) = (Executable::new(a.finish()?)?, [0; 64]);
    let length = unsafe { executable.entry::<extern "C" fn(*mut u8) -> usize>() }.call(text.as_mut_ptr()) as u32;
    let wanted = "-3 1.25 abc -9223372036854775808 4294967295 -8.5 11";
    assert_eq!((CStr::from_bytes_until_nul(&text)?.to_str()?, length as usize), (wanted, wanted.len()));
    Ok(())
}

#[test]
fn a_frame_in_an_object_file_links_with_cc_and_runs() -> Outcome {
    let (mut file, mut a) = (ObjectFile::new(Machine::X64), Assembler::new());
    let (registers, signature) =
        (RegisterManager::new(Abi::SysV, Features::baseline()), Signature::new(Abi::SysV, &[I64], &[I64])?);
    let mut frame = Frame::begin(&mut a, &registers, "plus_magnitude", &signature)?;
    let (number, magnitude) = (frame.argument::<Gpr64>(&mut a, 0)?, registers.alloc::<Gpr64>()?);
    frame.call(&mut a, file.symbol("labs")?, &signature, &[number.into()], &[magnitude.into()])?;
    a.emit(leaq_rm::new(number, mem(number + magnitude * 2)))?;
    frame.ret(&mut a, &[number.into()])?;
    frame.end(&mut a)?;
    file.add(&a.finish()?)?;

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("code.o"), file.to_bytes()?)?;
    std::fs::write(
        folder.path().join("main.c"),
        "long plus_magnitude(long); int main() { return plus_magnitude(-21); }",
    )?;
    assert!(Command::new("cc").args(["main.c", "code.o"]).current_dir(&folder).status()?.success());
    assert_eq!(Command::new(folder.path().join("a.out")).status()?.code(), Some(21));
    Ok(())
}

#[test]
fn a_refused_request_names_its_cause_and_appends_nothing() -> Outcome {
    let (mut a, registers) = (Assembler::new(), RegisterManager::new(Abi::SysV, Features::baseline()));
    let (own, pair) = (Signature::new(Abi::SysV, &[I64, F64], &[I8])?, Signature::new(Abi::SysV, &[], &[I64, I64])?);
    let (foreign, wide) = (Signature::new(Abi::Win64, &[], &[])?, Signature::new(Abi::SysV, &[V256], &[])?);
    let mut frame = Frame::begin(&mut a, &registers, "f", &own)?;
    let (slot, label) = (frame.slot(12, 4)?, frame.entry());
    frame.argument::<Gpr32>(&mut a, 0)?;
    let start = a.position();
    let messages = [
        (Frame::begin(&mut a, &registers, "g", &foreign).err(), "the manager follows SysV and the signature Win64"),
        (frame.argument::<Gpr64>(&mut a, 0).err(), "argument 0 was taken already"),
        (frame.argument::<Gpr64>(&mut a, 1).err(), "argument 1 has type F64, which does not fit Gpr64"),
        (frame.argument::<Gpr64>(&mut a, 2).err(), "there is no argument 2 among 2"),
        (frame.slot(8, 24).err(), "alignment 24 is not a power of two"),
        (frame.slot(MAX_FRAME_BYTES, 1).err(), "frame size 1073741836 is outside the range 0 to 1073741824"),
        (frame.load(&mut a, RAX, slot, 8).err(), "8 bytes at offset 8 lie outside a slot of 12"),
        (frame.ret(&mut a, &[]).err(), "the number of results is 0, and that of the signature 1"),
        (frame.ret(&mut a, &[256.into()]).err(), "constant 256 is outside the range -128 to 255"),
        (frame.ret(&mut a, &[XMM1.into()]).err(), "xmm1 cannot hold a value of type I8"),
        (frame.call(&mut a, label, &pair, &[], &[RAX.into(), EAX.into()]).err(), "rax is to get two results"),
        (frame.call(&mut a, RSP, &pair, &[], &[]).err(), "rsp is reserved and cannot be handed out"),
        (frame.call(&mut a, label, &wide, &[YMM0.into()], &[]).err(), "the target has no register for a V256"),
        (Signature::new(Abi::Win64, &[V256], &[]).err(), "Win64 has no way to pass a V256"),
        (Signature::variadic(Abi::SysV, &[], &[F32], &[]).err(), "a variadic argument is I32, I64 or F64, not F32"),
    ];
    for (error, message) in messages {
        assert_eq!(error.map(|error| error.to_string()).as_deref(), Some(message));
    }
    assert_eq!(a.position(), start);
    assert!(matches!(registers.free(XMM0), Err(Error::Guarded(_))), "the frame owns an argument until it is taken");

    registers.add_to_pool(RBP).and_then(|()| registers.alloc_given(RBP))?;
    frame.slot(32, 32)?;
    assert!(frame.end(&mut a).unwrap_err().to_string().starts_with("rbp was handed out, but a frame with"));
    Ok(())
}

#[test]
fn a_frame_does_not_use_a_scratch_register_that_someone_holds() -> Outcome {
    use opsmith_riscv::registers::{A0, T1};
    let (mut a, registers) =
        (opsmith_riscv::Assembler::new(), RegisterManager::new(riscv::Abi::Lp64d, "rv64gc".parse()?));
    let signature = Signature::new(registers.abi(), &[], &[])?;
    let mut frame = Frame::begin(&mut a, &registers, "f", &signature)?;
    let slot = frame.slot(1 << 16, 8)?;
    registers.add_to_pool(T1).and_then(|()| registers.alloc_given(T1))?;
    assert!(
        matches!(frame.load(&mut a, A0, slot, 1 << 15), Err(Error::InUse(holder)) if holder.register.to_string() == "t1")
    );
    Ok(())
}
