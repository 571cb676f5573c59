//! The runner with the unchanged Cranelift.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    opsmith_cranelift_runner::main()
}
