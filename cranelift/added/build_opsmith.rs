//! Generates Opsmith's terms for a backend, and adds them to its ISLE files.

use std::path::PathBuf;

use opsmith_isle::{Build, Isa};

/// `files`, and what Opsmith adds to the ISLE compilation `name`.
pub fn with_our_files(name: &str, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let (build, generated) = match name {
        "x64" => {
            let build = Build::new(Isa::X64).extensions(["sse", "avx", "apx"]);
            (build.backend_type("Gpr", "Gpr").backend_type("Vr", "Xmm"), "os_x64.isle")
        }
        "aarch64" => {
            let build = Build::new(Isa::Aarch64).extensions(["neon"]);
            (build.backend_type("Gpr", "Reg").backend_type("Vr", "Reg"), "os_aarch64.isle")
        }
        "riscv64" => {
            let build = Build::new(Isa::Riscv64).extensions(["vector"]).backend_type("VectorConfig", "VState");
            (build.backend_type("Gpr", "XReg").backend_type("Fpr", "FReg").backend_type("Vr", "VReg"), "os_riscv.isle")
        }
        _ => return files,
    };
    let rules = ["src/opsmith.isle".into(), PathBuf::from(format!("src/isa/{name}/opsmith.isle"))];
    let build = build.backend_type("ProducesFlags", "ProducesFlags").backend_type("ConsumesFlags", "ConsumesFlags");
    build.prefix("os").used_by(&rules).write().unwrap_or_else(|error| panic!("{error}"));
    files.push(PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it")).join(generated));
    files.extend(rules);
    files
}
