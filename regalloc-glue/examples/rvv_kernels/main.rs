//! Prints RISC-V vector kernels, with the `vsetvli`s, the LMULs and the registers that the builder has chosen.

use opsmith_examples::rvv_kernels::{KERNELS, compile};

fn main() -> Result<(), opsmith_regalloc_glue::Error> {
    for (name, kernel) in KERNELS {
        println!("{}", compile(name, kernel, "rv64gcv".parse()?)?.listing());
    }
    Ok(())
}
