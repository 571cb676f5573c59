//! Runs NVIDIA's tools. They are slow, so their output is cached under a hash of their input.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use opsmith_gpu::Sm;

/// A path among the tools that `script` installs.
fn installed(path: &str, script: &str) -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let path = env::var_os("OPSMITH_CUDA").map_or_else(|| cache.join("opsmith"), PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; run scripts/{script}", path.display());
    path
}

/// A path within the CUDA toolkit.
pub fn toolkit(path: &str) -> PathBuf {
    installed("cuda-13.5/nvidia/cu13", "install-cuda").join(path)
}

/// A path within the crate `gpu`.
pub fn source_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../gpu").join(path)
}

/// What the command prints, or else its complaint.
pub fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    let complaint = || format!("{}{}", String::from_utf8_lossy(&output.stderr), output.status);
    if output.status.success() { Ok(output.stdout) } else { Err(complaint()) }
}

/// A folder with the files `input`, `printed`, `log` and whatever else the tool has written.
fn cached(tool: &Path, arguments: &[&str], input: &[u8]) -> Result<PathBuf, String> {
    let mut hasher = DefaultHasher::new();
    (tool, arguments, input).hash(&mut hasher);
    // Beside the test's program, so that `cargo clean` removes it.
    let root = env::current_exe().unwrap().with_file_name("nvidia");
    let folder = root.join(format!("{:016x}", hasher.finish()));
    if !folder.exists() {
        fs::create_dir_all(&root).unwrap();
        let scratch = tempfile::tempdir_in(&root).unwrap();
        let file = |name| scratch.path().join(name);
        fs::write(file("input"), input).unwrap();
        let mut command = Command::new("nice");
        command
            .arg(tool)
            .args(arguments)
            .arg("input")
            .current_dir(&scratch)
            .stderr(fs::File::create(file("log")).unwrap());
        let printed = output(&mut command).map_err(|status| fs::read_to_string(file("log")).unwrap() + &status)?;
        fs::write(file("printed"), printed).unwrap();
        // Another test may have been faster.
        assert!(fs::rename(&scratch, &folder).is_ok() || folder.exists());
    }
    Ok(folder)
}

/// The name of the SM with its architecture-specific features.
pub fn target(sm: Sm) -> String {
    format!("{sm}{}", if sm.number >= 90 { "a" } else { "" })
}

/// The head of a module.
pub fn head(sm: Sm) -> String {
    format!(".version {}\n.target {}\n.address_size 64\n", if sm.number == 70 { "8.8" } else { "9.5" }, target(sm))
}

/// Compiles to PTX. This nvcc has no sm_70, whose code is that of sm_75 under another head.
pub fn nvcc(source: &str, sm: Sm, flags: &[&str]) -> String {
    let architecture = format!("-arch={}", if sm.number == 70 { "sm_75".into() } else { target(sm) });
    let arguments = [&["-x", "cu", "-ptx", "-o", "ptx", &architecture], flags].concat();
    let ptx =
        fs::read_to_string(cached(&toolkit("bin/nvcc"), &arguments, source.as_bytes()).unwrap().join("ptx")).unwrap();
    match sm.number {
        70 => head(sm) + ptx.split_once(".address_size 64").unwrap().1,
        _ => ptx,
    }
}

/// What ptxas has assembled.
pub struct Cubin {
    /// The file.
    pub path: PathBuf,
    log: String,
    sm: Sm,
}

/// Assembles a module, or gives ptxas's complaint.
pub fn ptxas(ptx: &str, sm: Sm, flags: &[&str]) -> Result<Cubin, String> {
    let tool = if sm.number == 70 {
        installed("ptxas-12.9/nvidia/cuda_nvcc/bin/ptxas", "install-cuda")
    } else {
        toolkit("bin/ptxas")
    };
    let architecture = format!("-arch={}", target(sm));
    let folder = cached(&tool, &[&["-v", "-o", "cubin", &architecture], flags].concat(), ptx.as_bytes())?;
    Ok(Cubin { path: folder.join("cubin"), log: fs::read_to_string(folder.join("log")).unwrap(), sm })
}

impl Cubin {
    /// The number before `unit` in what ptxas says of a kernel, as in "Used 32 registers".
    pub fn reported(&self, kernel: &str, unit: &str) -> u32 {
        let about =
            self.log.split("Compiling entry function").find(|part| part.starts_with(&format!(" '{kernel}'"))).unwrap();
        about.split_once(unit).map_or(0, |(before, _)| before.split_whitespace().last().unwrap().parse().unwrap())
    }

    /// What nvdisasm prints with these flags.
    pub fn disassemble(&self, flags: &[&str]) -> String {
        let tool = if self.sm.number == 70 {
            installed("nvdisasm-12.9/bin/nvdisasm", "test-sm70")
        } else {
            toolkit("bin/nvdisasm")
        };
        fs::read_to_string(cached(&tool, flags, &fs::read(&self.path).unwrap()).unwrap().join("printed")).unwrap()
    }

    /// The disassembly with live ranges, which is what `opsmith-gpu` reads.
    pub fn listing(&self) -> String {
        self.disassemble(&["-c", "-plr", "-lrm", "narrow"])
    }
}
