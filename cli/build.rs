//! Links the command at a fixed address.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The tables have some 60,000 pointers. Relocating them at each start takes longer than assembling a typical file.
    let cfg = |name: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if cfg("OS") == "linux" && cfg("ENV") == "gnu" && !cfg("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
