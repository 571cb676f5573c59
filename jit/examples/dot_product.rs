//! Assembles a dot product for the widest vectors that the host has, prints it, runs it and checks it.
//!
//! `cargo run --release --example dot_product [FEATURES]` takes a list such as `avx2,fma` in place of the host's.

#![allow(unsafe_code)]

use std::error::Error as StdError;

use opsmith_jit::{Executable, Host};
use opsmith_x64::{forms::*, registers::*, *};

type DotProduct = unsafe extern "sysv64" fn(left: *const f32, right: *const f32, count: usize) -> f32;

const LEFT: Gpr64 = RDI;
const RIGHT: Gpr64 = RSI;
const COUNT: Gpr64 = RDX;
const INDEX: Gpr64 = RAX;
const VECTOR_END: Gpr64 = RCX;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Vectors {
    Sse = 4,
    Avx2 = 8,
    Avx512 = 16,
}

impl Vectors {
    fn widest(target: &Features) -> Self {
        if target.contains(Feature::AVX512F) {
            Self::Avx512
        } else if target.contains(Feature::AVX2) && target.contains(Feature::FMA) {
            Self::Avx2
        } else {
            Self::Sse
        }
    }
}

/// Repeats `body`, which takes `lanes` elements, until the index is at `end`.
fn until(
    a: &mut Assembler,
    end: Gpr64,
    lanes: i8,
    body: impl Fn(&mut Assembler) -> Result<(), Error>,
) -> Result<(), Error> {
    let (top, done) = (a.label(), a.label());
    a.emit(cmpq_mr::new(INDEX, end))?;
    a.jump_if(Condition::AboveOrEqual, done)?;
    a.align(16)?;
    a.bind(top)?;
    body(a)?;
    a.emit(addq_mi_sxbq::new(INDEX, lanes))?;
    a.emit(cmpq_mr::new(INDEX, end))?;
    a.jump_if(Condition::Below, top)?;
    a.bind(done)
}

fn assemble(vectors: Vectors) -> Result<Code, Error> {
    let lanes = vectors as i8;
    let (left, right) = (mem(LEFT + INDEX * 4), mem(RIGHT + INDEX * 4));
    let mut a = Assembler::with_listing();
    a.emit(xorl_mr::new(EAX, EAX))?;
    a.emit(movq_mr::new(VECTOR_END, COUNT))?;
    a.emit(andq_mi_sxbq::new(VECTOR_END, -lanes))?;
    match vectors {
        Vectors::Sse => a.emit(xorps_rm::new(XMM0, XMM0))?,
        // A VEX write clears the rest of the register.
        _ => a.emit(vxorps_rvm_128::new(XMM0, XMM0, XMM0))?,
    }

    until(&mut a, VECTOR_END, lanes, |a| match vectors {
        Vectors::Avx512 => {
            a.emit(vmovups_rm_e512::new(ZMM1, left))?;
            a.emit(vfmadd231ps_rvm_e512::new(ZMM0, ZMM1, right))
        }
        Vectors::Avx2 => {
            a.emit(vmovups_rm_256::new(YMM1, left))?;
            a.emit(vfmadd231ps_rvm_256::new(YMM0, YMM1, right))
        }
        Vectors::Sse => {
            a.emit(movups_rm::new(XMM1, left))?;
            a.emit(movups_rm::new(XMM2, right))?;
            a.emit(mulps_rm::new(XMM1, XMM2))?;
            a.emit(addps_rm::new(XMM0, XMM1))
        }
    })?;

    // Halve the vector until one sum is left.
    if vectors == Vectors::Avx512 {
        a.emit(vextractf64x4_mri_e512::new(YMM1, ZMM0, 1))?;
        a.emit(vaddps_rvm_256::new(YMM0, YMM0, YMM1))?;
    }
    if vectors != Vectors::Sse {
        a.emit(vextractf128_mri_256::new(XMM1, YMM0, 1))?;
        a.emit(vaddps_rvm_128::new(XMM0, XMM0, XMM1))?;
        a.emit(vzeroupper_zo::new())?;
    }
    for shuffle in [0b01_00_11_10, 0b10_11_00_01] {
        a.emit(pshufd_rmi::new(XMM1, XMM0, shuffle))?;
        a.emit(addps_rm::new(XMM0, XMM1))?;
    }

    until(&mut a, COUNT, 1, |a| {
        a.emit(movss_rm_m::new(XMM1, left))?;
        a.emit(mulss_rm::new(XMM1, right))?;
        a.emit(addss_rm::new(XMM0, XMM1))
    })?;
    a.emit(retq_zo::new())?;
    a.finish()
}

fn main() -> Result<(), Box<dyn StdError>> {
    let host = Features::host();
    let vectors = Vectors::widest(&std::env::args().nth(1).map_or(Ok(host), |list| list.parse())?);
    let executable = Executable::new(assemble(vectors)?)?;
    println!("# dot product with {vectors:?}, {} lanes\n{}", vectors as u8, executable.code().listing());
    if vectors as u8 > Vectors::widest(&host) as u8 {
        return Err("this host cannot run it".into());
    }

    // SAFETY: the code follows System V's convention and uses only what the host has.
    let dot_product = unsafe { executable.entry::<DotProduct>() };
    // Small whole numbers add up exactly in any order, so the results have to be equal.
    let left: Vec<f32> = (0..1003).map(|index| (index % 17 - 8) as f32).collect();
    let right: Vec<f32> = (0..1003).map(|index| (index % 11 - 3) as f32).collect();
    for count in 0..=left.len() {
        let expected: f32 = left[..count].iter().zip(&right).map(|(left, right)| left * right).sum();
        // SAFETY: both vectors have at least `count` elements.
        let result = unsafe { dot_product.call(left.as_ptr(), right.as_ptr(), count) };
        if result != expected {
            return Err(format!("{count} elements gave {result}, and plain Rust {expected}").into());
        }
    }
    println!("The results for 0 to {} elements equal those of plain Rust.", left.len());
    Ok(())
}
