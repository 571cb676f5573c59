//! Code that is loaded and run on the host.

#![cfg(target_arch = "x86_64")]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use opsmith_jit::{Executable, Host};
use opsmith_x64::{forms::*, registers::*, *};

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn a_jump_table_a_constant_and_a_long_loop_run() -> Outcome {
    let mut a = Assembler::new();
    let (entry, table, cases) = (a.label(), a.label(), [a.label(), a.label()]);
    let constant = a.constant(&1000_u64.to_le_bytes(), 8)?;
    a.bind(table)?;
    cases.iter().try_for_each(|&case| a.distance(case, table))?;
    a.bind(entry)?;
    a.emit(leaq_rm::new(RCX, mem(table)))?;
    a.emit(movslq_rm::new(RAX, RCX + RDI * 4))?;
    a.emit(addq_mr::new(RAX, RCX))?;
    a.emit(jmpq_m::new(RAX))?;
    a.bind(cases[0])?;
    a.emit(movq_rm::new(RAX, mem(constant)))?;
    a.emit(retq_zo::new())?;
    a.bind(cases[1])?;
    a.emit(xorl_mr::new(EAX, EAX))?;
    let top = a.label();
    a.align(32)?;
    a.bind(top)?;
    a.emit(addq_mr::new(RAX, RSI))?;
    a.skip(300, 0x90)?;
    a.emit(decq_m::new(RSI))?;
    a.jump_if(Condition::NotEqual, top)?;
    a.emit(retq_zo::new())?;
    let executable = Executable::new(a.finish()?)?;
    let function = unsafe { executable.function::<extern "sysv64" fn(u64, u64) -> u64>(entry)? };
    assert_eq!((function.call(0, 100), function.call(1, 100)), (1000, 5050));
    Ok(())
}

#[test]
fn code_reaches_a_host_function_through_a_symbol() -> Outcome {
    extern "win64" fn triple(value: u32) -> u32 {
        3 * value
    }
    let mut a = Assembler::new();
    a.emit(movabsq_oi::new(RAX, Symbol::new(4)?))?;
    a.emit(jmpq_m::new(RAX))?;
    let code = a.finish()?;
    assert_eq!(Executable::new(code.clone()).unwrap_err().to_string(), "symbol4 is used but has no value");
    let executable = Executable::with_symbols(code, |_| Some(triple as *const ()))?;
    assert_eq!(unsafe { executable.entry::<extern "win64" fn(u32) -> u32>() }.call(14), 42);
    Ok(())
}

#[test]
fn a_symbol_out_of_reach_is_an_error() -> Outcome {
    let mut a = Assembler::new();
    a.emit(callq_d32::new(Symbol::new(0)?))?;
    let error = Executable::with_symbols(a.finish()?, |_| Some(std::ptr::without_provenance(1 << 62))).unwrap_err();
    assert!(error.to_string().starts_with("32-bit distance"), "{error}");
    Ok(())
}

#[test]
fn an_alignment_beyond_a_page_holds_in_memory() -> Outcome {
    let mut a = Assembler::new();
    a.align(1 << 16)?;
    a.emit(retq_zo::new())?;
    let code = a.finish()?;
    let all: Vec<_> = (0..8).map(|_| Executable::new(code.clone())).collect::<Result<_, _>>()?;
    assert!(all.iter().all(|executable| executable.bytes().as_ptr().addr() % (1 << 16) == 0));
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_is_executable_and_not_writable() -> Outcome {
    let executable = Executable::new(Parser::new().assemble("ret")?)?;
    let address = executable.bytes().as_ptr().addr();
    let maps = std::fs::read_to_string("/proc/self/maps")?;
    let permissions = maps.lines().find_map(|line| {
        let mut fields = line.split(['-', ' ']).map(|field| usize::from_str_radix(field, 16));
        (fields.next()?.ok()?..fields.next()?.ok()?).contains(&address).then(|| line.split(' ').nth(1))?
    });
    assert_eq!(permissions, Some("r-xp"));
    Ok(())
}

#[test]
fn host_features_agree_with_the_standard_library() {
    let host = Features::host();
    macro_rules! compare {
        ($($name:tt $feature:ident)*) => {$(
            assert_eq!(host.contains(Feature::$feature), is_x86_feature_detected!($name), $name);
        )*};
    }
    compare!("sse2" SSE2 "sse3" SSE3 "ssse3" SSSE3 "sse4.1" SSE4_1 "sse4.2" SSE4_2 "sse4a" SSE4A "aes" AES "sha" SHA);
    compare!("pclmulqdq" PCLMULQDQ "gfni" GFNI "vaes" VAES "vpclmulqdq" VPCLMULQDQ "popcnt" POPCNT "lzcnt" LZCNT);
    compare!("bmi1" BMI1 "bmi2" BMI2 "adx" ADX "movbe" MOVBE "rdrand" RDRAND "rdseed" RDSEED "cmpxchg16b" CX16 "rtm" RTM);
    compare!("avx" AVX "avx2" AVX2 "fma" FMA "f16c" F16C "avxvnni" AVX_VNNI "xsave" XSAVE "xsavec" XSAVEC "xsaves" XSAVES);
    compare!("avx512f" AVX512F "avx512vl" AVX512VL "avx512bw" AVX512BW "avx512cd" AVX512CD "avx512dq" AVX512DQ);
    compare!("avx512vbmi" AVX512_VBMI "avx512vbmi2" AVX512_VBMI2 "avx512vnni" AVX512_VNNI "avx512bf16" AVX512_BF16);
}
