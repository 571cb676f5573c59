//! The tests that are ignored need NVIDIA's tools, which `scripts/install-cuda` installs. None needs a GPU.

mod instructions;
mod kernels;
mod mock_driver;
mod occupancy;
mod ptx;
mod sass;
mod verifier;

use opsmith_conformance::gpu::damage;
use opsmith_gpu::{Error, Options, Report};

fn options(sm: u16, max_registers: Option<u32>) -> Options {
    let mut options = Options::new(sm.to_string().parse().unwrap());
    options.max_registers = max_registers;
    options
}

fn analyse(source: &str, sm: u16, max_registers: Option<u32>) -> Result<Report, Error> {
    opsmith_gpu::analyse(source.as_bytes(), &options(sm, max_registers))
}

/// The number of the first line that has `text`.
fn line_of(source: &str, text: &str) -> Option<usize> {
    Some(1 + source.lines().position(|line| line.contains(text)).expect("the text is in the source"))
}

#[test]
fn damaged_files_give_a_report_or_an_error_with_a_line() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        damage::fuzz(&Vec::from_iter((0..random.usize(8..256)).map(|_| random.u8(..))));
    }
}
