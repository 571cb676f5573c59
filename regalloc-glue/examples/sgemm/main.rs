//! Generates a matrix multiplication for the host, checks it against plain Rust and prints both speeds.
//!
//! `cargo run --release --example sgemm [M N K]` multiplies M × K numbers by K × N.

#![allow(unsafe_code)]

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use opsmith_examples::sgemm::Shape;
use opsmith_jit::{Executable, Host};
#[cfg(target_arch = "aarch64")]
use {opsmith_aarch64::Assembler, opsmith_aarch64::Features, opsmith_examples::sgemm::aarch64::generate};
#[cfg(target_arch = "riscv64")]
use {opsmith_examples::sgemm::riscv::generate, opsmith_riscv::Assembler, opsmith_riscv::Features};
#[cfg(target_arch = "x86_64")]
use {opsmith_examples::sgemm::x64::generate, opsmith_x64::Assembler, opsmith_x64::Features};

type Sgemm = unsafe extern "C" fn(a: *const f32, b: *const f32, c: *mut f32);

/// Billions of operations a second, in the best of the runs that fit in half a second.
fn speed(Shape { m, n, k }: Shape, mut run: impl FnMut()) -> f64 {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed() < Duration::from_millis(500) {
        let begin = Instant::now();
        run();
        best = best.min(begin.elapsed());
    }
    2.0 * m as f64 * n as f64 * k as f64 / best.as_nanos().max(1) as f64
}

fn main() -> Result<(), Box<dyn Error>> {
    let sizes: Result<Vec<usize>, _> = std::env::args().skip(1).map(|size| size.parse()).collect();
    let shape = match sizes.as_deref() {
        Ok([]) => Shape::new(250, 300, 200)?,
        Ok(&[m, n, k]) => Shape::new(m, n, k)?,
        _ => return Err("usage: sgemm [M N K], three whole numbers".into()),
    };

    // With a target, the assembler refuses what the host could not run.
    let (target, start) = (Features::host(), Instant::now());
    let mut a = Assembler::new().target(target);
    generate(&mut a, target, shape)?;
    let executable = Executable::new(a.finish()?)?;
    println!("{shape:?}: {} bytes of code in {:.0?}", executable.code().bytes().len(), start.elapsed());

    let [left, right] = shape.inputs();
    let (mut ours, mut plain) = (vec![f32::NAN; shape.m * shape.n], vec![f32::NAN; shape.m * shape.n]);
    // SAFETY: the kernel is the first function of the code, and has the host's convention.
    let sgemm = unsafe { executable.entry::<Sgemm>() };
    // SAFETY: the matrices have the shape that the kernel was made for.
    let generated = speed(shape, || unsafe { sgemm.call(left.as_ptr(), right.as_ptr(), ours.as_mut_ptr()) });
    let compiled = speed(shape, || shape.multiply(&left, &right, black_box(&mut plain)));
    if let Some(index) = ours.iter().zip(&plain).position(|(ours, plain)| ours != plain) {
        return Err(format!("element {index} is {}, and {} in plain Rust", ours[index], plain[index]).into());
    }
    println!("generated  {generated:6.1} GFLOP/s\nplain Rust {compiled:6.1} GFLOP/s\nThe results are equal.");
    Ok(())
}
