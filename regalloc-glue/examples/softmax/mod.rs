//! Softmax for x86-64, written once and compiled with machine registers and with virtual ones.

mod kernel;

pub use kernel::LANES;
use opsmith_regalloc_glue::x64::prelude::*;

/// `softmax(input, output, length)`. The two may be the same memory.
pub type Softmax = unsafe extern "C" fn(*const f32, *mut f32, usize);

/// Who chooses the registers.
#[derive(Clone, Copy, Debug)]
pub enum Registers {
    /// The register manager, as the kernel asks for them.
    Machine,
    /// The allocator, once the kernel is written.
    Virtual,
}

/// The code of a [`Softmax`]. The target needs AVX2 and FMA.
pub fn generate(abi: Abi, target: Features, registers: Registers) -> Result<Code, Error> {
    let (mut a, manager) = (Assembler::with_listing().target(target), RegisterManager::new(abi, target));
    let signature = Signature::new(abi, &[Type::I64; 3], &[])?;
    match registers {
        Registers::Machine => {
            let mut f = MachineBuilder::new(&mut a, &manager, "softmax", &signature)?;
            kernel::softmax(&mut f)?;
            f.finish()?
        }
        Registers::Virtual => {
            let mut f = FunctionBuilder::new(&mut a, &manager, "softmax", &signature)?;
            kernel::softmax(&mut f)?;
            f.finish()?
        }
    };
    Ok(a.finish()?)
}

/// Every length up to four vectors and a number, and some long ones.
pub fn lengths() -> impl Iterator<Item = usize> {
    (0..=4 * LANES as usize + 1).chain([999, 1000, 1001])
}

/// Rows of this length: a plain one, two that lie far from zero, and one in which most results are too small to show.
pub fn inputs(length: usize) -> [Vec<f32>; 4] {
    let row = |middle: f32, spread: f32| (0..length).map(|i| middle + spread * (1.0 + i as f32 * 2.4).sin()).collect();
    let mut wide: Vec<f32> = row(0.0, 200.0);
    wide.iter_mut().skip(1).step_by(5).for_each(|x| *x = f32::NEG_INFINITY);
    [row(0.0, 5.0), row(-500.0, 10.0), row(500.0, 30.0), wide]
}

/// Compares `output` with plain Rust's softmax of `input`, and gives the largest relative error.
pub fn check(input: &[f32], output: &[f32]) -> Result<f64, String> {
    /// An `f32` rounds x - max by up to 4e-6, which is then the relative error of its `exp`.
    const TOLERANCE: f64 = 1e-5;
    /// The kernel may give zero for less than this.
    const NEGLIGIBLE: f64 = 1e-30;
    let max = input.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let exp = |x: f32| (f64::from(x) - f64::from(max)).exp();
    let sum: f64 = input.iter().map(|&x| exp(x)).sum();
    input.iter().zip(output).enumerate().try_fold(0.0, |worst: f64, (index, (&x, &ours))| {
        let plain = exp(x) / sum;
        match (f64::from(ours) - plain).abs() / plain.max(NEGLIGIBLE) {
            error @ ..=TOLERANCE => Ok(worst.max(error)),
            _ => Err(format!("element {index} of {} is {ours:e}, and {plain:e} in plain Rust", input.len())),
        }
    })
}
