//! Generates the terms that `lower.isle` uses, and compiles it.

use opsmith_isle::{Build, Error, Isa};

fn main() -> Result<(), Error> {
    Build::new(Isa::X64).extensions(["sse", "avx", "avx512", "apx"]).rules(["src/lower.isle"]).write()
}
