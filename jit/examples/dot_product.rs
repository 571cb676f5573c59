//! Assembles a dot product for the widest vectors that the host has, prints it, runs it and checks it.
//!
//! `cargo run --release --example dot_product [FEATURES]` takes a list such as `avx2,fma` in place of the host's.

#![allow(unsafe_code)]

use std::error::Error as StdError;

use opsmith_jit::{Executable, Host};
use opsmith_x64::{registers::*, *};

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
    a.cmp(INDEX, end)?;
    a.jae(done)?;
    a.align(16)?;
    a.bind(top)?;
    body(a)?;
    a.add(INDEX, lanes)?;
    a.cmp(INDEX, end)?;
    a.jb(top)?;
    a.bind(done)
}

fn assemble(vectors: Vectors) -> Result<Code, Error> {
    let lanes = vectors as i8;
    let (left, right) = (mem(LEFT + INDEX * 4), mem(RIGHT + INDEX * 4));
    let mut a = Assembler::with_listing();
    a.xor(EAX, EAX)?;
    a.mov(VECTOR_END, COUNT)?;
    a.and(VECTOR_END, -lanes)?;
    match vectors {
        Vectors::Sse => a.xorps(XMM0, XMM0)?,
        // A VEX write clears the rest of the register.
        _ => a.vxorps(XMM0, XMM0, XMM0)?,
    }

    until(&mut a, VECTOR_END, lanes, |a| match vectors {
        Vectors::Avx512 => {
            a.vmovups(ZMM1, left)?;
            a.vfmadd231ps(ZMM0, ZMM1, right)
        }
        Vectors::Avx2 => {
            a.vmovups(YMM1, left)?;
            a.vfmadd231ps(YMM0, YMM1, right)
        }
        Vectors::Sse => {
            a.movups(XMM1, left)?;
            a.movups(XMM2, right)?;
            a.mulps(XMM1, XMM2)?;
            a.addps(XMM0, XMM1)
        }
    })?;

    // Halve the vector until one sum is left.
    if vectors == Vectors::Avx512 {
        a.vextractf64x4(YMM1, ZMM0, 1)?;
        a.vaddps(YMM0, YMM0, YMM1)?;
    }
    if vectors != Vectors::Sse {
        a.vextractf128(XMM1, YMM0, 1)?;
        a.vaddps(XMM0, XMM0, XMM1)?;
        a.vzeroupper()?;
    }
    for shuffle in [0b01_00_11_10, 0b10_11_00_01] {
        a.pshufd(XMM1, XMM0, shuffle)?;
        a.addps(XMM0, XMM1)?;
    }

    until(&mut a, COUNT, 1, |a| {
        a.movss(XMM1, left)?;
        a.mulss(XMM1, right)?;
        a.addss(XMM0, XMM1)
    })?;
    a.ret()?;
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
