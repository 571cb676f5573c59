//! Keeps more values alive than x86-64 has registers, and lets the allocator find a place for each.

#![allow(unsafe_code)]

use std::error::Error;

use opsmith_jit::Executable;
use opsmith_regalloc_glue::allocation::Settings;
use opsmith_regalloc_glue::x64::X64;
use opsmith_regalloc_glue::{FunctionBuilder, RegisterManager, Signature, Type};
use opsmith_x64::forms::*;
use opsmith_x64::registers::{Gpr8, Gpr64};
use opsmith_x64::{Assembler, Condition, mem};

/// There are 14 general registers to hand out.
const LANES: usize = 18;

/// Stirs the lanes for at least one round, and adds them up.
fn stir(mut lanes: [u64; LANES], rounds: u64) -> u64 {
    for round in (1..=rounds).rev() {
        for lane in 0..LANES {
            lanes[lane] = lanes[lane].wrapping_add(lanes[(lane + 1) % LANES]);
        }
        lanes[0] = lanes[0].rotate_left(round as u32);
    }
    lanes.into_iter().fold(0, u64::wrapping_add)
}

fn build_stir(f: &mut FunctionBuilder<'_, X64>) -> Result<(), Box<dyn Error>> {
    let (input, round) = (f.argument::<Gpr64>(0)?, f.argument::<Gpr64>(1)?);
    let lanes = [(); LANES].map(|()| f.value::<Gpr64>());
    for (index, &lane) in lanes.iter().enumerate() {
        f.emit(movq_rm::new(lane, mem(input + 8 * index as i32)))?;
    }
    let top = f.label();
    f.bind(top);
    for lane in 0..LANES {
        f.emit(addq_mr::new(lanes[lane], lanes[(lane + 1) % LANES]))?;
    }
    // The count has to be in cl, which the instruction tells the allocator.
    f.emit(rolq_mc::new(lanes[0]).with_fixed(&[Gpr8::from(round).value()])?)?;
    f.emit(decq_m::new(round))?;
    f.jump_if(Condition::NotEqual, top)?;
    for &lane in &lanes[1..] {
        f.emit(addq_mr::new(lanes[0], lane))?;
    }
    Ok(f.ret(&[lanes[0].into()])?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let registers = RegisterManager::<X64>::default();
    let signature = Signature::new(registers.abi(), &[Type::I64, Type::I64], &[Type::I64])?;
    let mut a = Assembler::with_listing();
    let mut f = FunctionBuilder::new(&mut a, &registers, "stir", &signature)?;
    build_stir(&mut f)?;
    println!("With virtual registers:\n{f}");

    let allocated = f.allocate(&Settings::default())?;
    allocated.check()?;
    println!("Allocated:\n{}", allocated.listing()?);
    allocated.emit()?;
    let code = a.finish()?;
    println!("Machine code:\n{}", code.listing());
    if !cfg!(target_arch = "x86_64") {
        return Err("the code is for x86-64, and cannot run on this host".into());
    }

    let executable = Executable::new(code)?;
    // SAFETY: the code follows the host's convention, reads the lanes, and is given at least one round.
    let function = unsafe { executable.entry::<extern "C" fn(*const [u64; LANES], u64) -> u64>() };
    let lanes = std::array::from_fn(|lane| 0x9E37_79B9_7F4A_7C15_u64.wrapping_mul(lane as u64 + 1));
    for rounds in [1, 2, 100, 10_000] {
        let (found, wanted) = (function.call(&lanes, rounds), stir(lanes, rounds));
        if found != wanted {
            return Err(format!("after {rounds} rounds the code gives {found:#x}, and Rust {wanted:#x}").into());
        }
        println!("{rounds:>6} rounds: {found:#018x}, as in plain Rust");
    }
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_code_agrees_with_rust() {
    main().unwrap();
}
