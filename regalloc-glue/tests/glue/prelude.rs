//! One import, and one error type.

use std::panic::{RefUnwindSafe, UnwindSafe};

#[test]
fn the_glue_error_takes_those_of_assembler_glue_and_loader() {
    use opsmith_regalloc_glue::x64::prelude::*;
    fn load(scale: u8, register: Gpr64, is_empty: bool) -> Result<Executable, Error> {
        let registers = RegisterManager::new(Abi::SysV, Features::host());
        let (mut a, register) = (Assembler::new(), registers.alloc_given(register)?);
        if !is_empty {
            a.lea(register, RDI + RCX * scale)?;
        }
        Ok(Executable::new(a.finish()?)?)
    }
    assert!(matches!(load(3, RAX, false), Err(Error::Assembler(_))));
    assert!(matches!(load(1, RSP, false), Err(Error::NotAllocatable(_))));
    assert!(matches!(load(1, RAX, true), Err(Error::Load(_))));
}

#[test]
fn an_assembler_error_takes_that_of_the_loader() {
    #[cfg(target_arch = "riscv64")]
    use opsmith_aarch64::prelude::*;
    #[cfg(not(target_arch = "riscv64"))]
    use opsmith_riscv::prelude::*;
    fn load_foreign_code() -> Result<opsmith_jit::Executable, Error> {
        let mut a = Assembler::new();
        a.ret()?;
        Ok(opsmith_jit::Executable::new(a.finish()?)?)
    }
    let error = load_foreign_code().err().unwrap();
    assert!(matches!(error.kind(), ErrorKind::NotLoaded { reason } if reason.contains("cannot be run on")));
}

#[test]
fn an_error_of_the_system_can_be_cloned_and_compared() {
    use opsmith_regalloc_glue::aarch64::prelude::*;
    fn copy<T: Clone + Send + Sync + UnwindSafe + RefUnwindSafe>(error: &T) -> T {
        error.clone()
    }
    let [first, second] = [12, 13].map(|code| Error::from(LoadError::Memory(std::io::Error::from_raw_os_error(code))));
    assert!(matches!(copy(&first), Error::Load(LoadError::Memory(error)) if error.raw_os_error() == Some(12)));
    assert!(copy(&first) == first && first != second);
}

#[test]
fn each_glob_import_brings_the_mnemonic_methods() -> Result<(), opsmith_regalloc_glue::Error> {
    use opsmith_regalloc_glue::{FunctionBuilder, RegisterManager, Signature, x64};
    let (mut a, registers) =
        (opsmith_x64::Assembler::new(), RegisterManager::new(x64::Abi::SysV, "x86-64-v2".parse()?));
    let signature = Signature::new(x64::Abi::SysV, &[], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    {
        use opsmith_x64::*;
        f.nop()?;
    }
    {
        use opsmith_regalloc_glue::x64::*;
        f.nop()?;
    }
    {
        use opsmith_regalloc_glue::x64::prelude::*;
        f.nop()?;
    }
    f.ret(&[])?;
    f.finish()?;
    assert_eq!(a.finish()?.bytes(), [0x90, 0x90, 0x90, 0xC3]);
    Ok(())
}
