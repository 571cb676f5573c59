//! Prints RISC-V vector kernels, with the `vsetvli`s, the LMULs and the registers that the builder has chosen.

mod kernels;

fn main() -> Result<(), opsmith_regalloc_glue::Error> {
    for (name, kernel) in kernels::KERNELS {
        println!("{}", kernels::compile(name, kernel, "rv64gcv".parse()?)?.listing());
    }
    Ok(())
}
