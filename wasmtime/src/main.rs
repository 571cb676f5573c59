//! `opsmith-wasmtime default|baseline|cranelift FILE` runs one `.wast` file, and prints how many functions Cranelift compiled.
//! `opsmith-wasmtime fuzz FIRST COUNT` compares them on the programs of that many seeds.
//! `opsmith-wasmtime time FILE...` times WASI commands with each code generator.

mod fuzz;
mod timing;

use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use wasmtime::{Config, Engine, Result, WasmFeatures, format_err};
use wasmtime_wast::{Async, SpectestConfig, WastContext};

/// A test file of Wasmtime starts with lines such as `;;! gc = true`.
const HEADER: &str = ";;!";

fn feature(key: &str) -> Option<WasmFeatures> {
    let name = match key {
        "component_model_memory64" => "CM64".into(),
        _ => key.replace("component_model_", "cm_").to_uppercase(),
    };
    WasmFeatures::from_name(&name)
}

/// Without a header, a file has all of WebAssembly 3.0, with threads and components.
fn configure(text: &str) -> Result<Config> {
    let mut config = Config::new();
    config.wasm_features(WasmFeatures::WASM3 | WasmFeatures::COMPONENT_MODEL, true).shared_memory(true);
    for line in text.lines().filter_map(|line| line.trim().strip_prefix(HEADER)) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let Some((key, value)) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) else { continue };
        let is_on = value.parse().map_err(|_| format_err!("the header `{line}` is neither true nor false"))?;
        match key {
            "nan_canonicalization" => config.cranelift_nan_canonicalization(is_on),
            "hogs_memory" | "spec_test" => &mut config,
            "branch_hinting" => config.wasm_branch_hinting(is_on),
            _ => config.wasm_features(feature(key).ok_or_else(|| format_err!("there is no header `{key}`"))?, is_on),
        };
    }
    Ok(config)
}

fn run(path: &str) -> Result<()> {
    let bytes = std::fs::read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    let engine = Engine::new(&configure(&text)?)?;
    let is_async = text.lines().any(|line| line.starts_with(HEADER) && line.contains("component_model_"));
    let mut context = WastContext::new(&engine, if is_async { Async::Yes } else { Async::No }, |_| ());
    // The validator words its errors otherwise than the specification. The messages of traps are still compared.
    context.ignore_error_messages(true);
    context.register_spectest(&SpectestConfig { use_shared_memory: true, suppress_prints: true })?;
    context.register_wasmtime()?;
    context.run_wast(path, &bytes)
}

fn command(arguments: &[&str]) -> Result<()> {
    let result = match *arguments {
        ["cranelift", path] => run(path),
        ["time", ref paths @ ..] => return timing::run(paths),
        [tier, path] => opsmith_wasmtime::with_opsmith(tier.parse()?, || run(path)),
        ["fuzz", first, count] => return fuzz::run(first.parse()?, count.parse()?),
        _ => {
            return Err(format_err!(
                "usage: opsmith-wasmtime TIER FILE | cranelift FILE | fuzz FIRST COUNT | time FILE..."
            ));
        }
    };
    println!("{}", cranelift_codegen::opsmith::COMPILED.load(Relaxed));
    result
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let result = command(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
    result.map_err(|error| eprintln!("error: {error:?}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
