//! Compiles one softmax kernel with machine registers and with virtual ones, and checks both against plain Rust.
//!
//! `cargo run --release --example softmax` needs an x86-64 host with AVX2 and FMA.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use opsmith_examples::softmax::{LANES, Registers, Softmax, check, generate, inputs, lengths};
    use opsmith_regalloc_glue::x64::prelude::*;

    /// No result is negative, so a stray store shows in a margin of this.
    const UNTOUCHED: f32 = -1.0;
    const MARGIN: usize = LANES as usize;

    for registers in [Registers::Machine, Registers::Virtual] {
        let executable = Executable::new(generate(Abi::default(), Features::host(), registers)?)?;
        // SAFETY: the kernel is the first function of the code, and has the host's convention.
        let softmax = unsafe { executable.entry::<Softmax>() };
        let mut worst = 0.0_f64;
        for input in lengths().flat_map(inputs) {
            let mut room = vec![UNTOUCHED; MARGIN + input.len() + MARGIN];
            // SAFETY: both rows have this length.
            unsafe { softmax.call(input.as_ptr(), room[MARGIN..].as_mut_ptr(), input.len()) };
            let output: Vec<_> = room.drain(MARGIN..MARGIN + input.len()).collect();
            worst = worst.max(check(&input, &output)?);
            if room != [UNTOUCHED; 2 * MARGIN] {
                return Err(format!("the kernel wrote outside a row of {}", input.len()).into());
            }
        }
        let bytes = executable.code().bytes().len();
        println!("{registers:?} registers: {bytes} bytes; the largest relative error is {worst:.1e}");
    }
    Ok(())
}

#[cfg(not(target_arch = "x86_64"))]
fn main() -> Result<(), &'static str> {
    Err("this kernel is for x86-64")
}
