//! Times WASI commands with each code generator at `opt_level=none`, and compares what they print.
//!
//! A command gets no arguments, no environment, no files and no clock: only its standard output and its exit status count.

use std::time::{Duration, Instant};

use opsmith_backend::Tier;
use wasmtime::{
    Caller, Config, Engine, Extern, Linker, Module, OptLevel, RegallocAlgorithm, Result, Store, Strategy, format_err,
};

const WASI: &str = "wasi_snapshot_preview1";
/// WASI's `badf`, which ends the C library's search for open folders.
const BAD_DESCRIPTOR: i32 = 8;
/// The best run counts.
const ROUNDS: usize = 5;
/// A pointer and a length.
const IOVEC_BYTES: usize = 8;

#[derive(Default, PartialEq)]
struct Answer {
    output: Vec<u8>,
    status: Option<i32>,
}

fn engines() -> Result<Vec<(&'static str, Engine)>> {
    let mut config = Config::new();
    config.cranelift_opt_level(OptLevel::None);
    let ours = |tier| opsmith_wasmtime::with_opsmith(tier, || Engine::new(&config));
    let mut all = vec![
        ("default", ours(Tier::Default)?),
        ("baseline", ours(Tier::Baseline)?),
        ("backtracking", Engine::new(&config)?),
        ("single-pass", Engine::new(config.clone().cranelift_regalloc_algorithm(RegallocAlgorithm::SinglePass))?),
    ];
    if cfg!(feature = "winch") {
        all.push(("winch", Engine::new(Config::new().strategy(Strategy::Winch))?));
    }
    Ok(all)
}

fn memory<'a>(caller: &'a mut Caller<'_, Answer>) -> Result<(&'a mut [u8], &'a mut Answer)> {
    let memory = caller.get_export("memory").and_then(Extern::into_memory);
    Ok(memory.ok_or_else(|| format_err!("it exports no memory"))?.data_and_store_mut(caller))
}

fn bytes(memory: &mut [u8], start: usize, count: usize) -> Result<&mut [u8]> {
    memory.get_mut(start..start + count).ok_or_else(|| format_err!("it passes WASI an address outside its memory"))
}

fn write(mut caller: Caller<'_, Answer>, _: i32, vectors: u32, count: u32, written: u32) -> Result<i32> {
    let (memory, answer) = memory(&mut caller)?;
    let before = answer.output.len();
    for vector in bytes(memory, vectors as usize, count as usize * IOVEC_BYTES)?.to_vec().chunks(IOVEC_BYTES) {
        let [start, length] = [0, 1].map(|index| u32::from_le_bytes(vector.as_chunks().0[index]) as usize);
        answer.output.extend_from_slice(bytes(memory, start, length)?);
    }
    let total = ((answer.output.len() - before) as u32).to_le_bytes();
    bytes(memory, written as usize, total.len())?.copy_from_slice(&total);
    Ok(0)
}

fn no_strings(mut caller: Caller<'_, Answer>, count: u32, size: u32) -> Result<i32> {
    for address in [count, size] {
        bytes(memory(&mut caller)?.0, address as usize, size_of::<u32>())?.fill(0);
    }
    Ok(0)
}

fn execute(module: &Module) -> Result<(Answer, Duration)> {
    let (mut linker, mut store) = (Linker::new(module.engine()), Store::new(module.engine(), Answer::default()));
    linker.func_wrap(WASI, "fd_write", write)?;
    linker.func_wrap(WASI, "args_sizes_get", no_strings)?.func_wrap(WASI, "environ_sizes_get", no_strings)?;
    linker.func_wrap(WASI, "fd_prestat_get", |_: i32, _: i32| BAD_DESCRIPTOR)?;
    linker.func_wrap(WASI, "proc_exit", |mut caller: Caller<'_, Answer>, status: i32| -> Result<()> {
        caller.data_mut().status = Some(status);
        Err(format_err!("it has exited"))
    })?;
    linker.define_unknown_imports_as_default_values(&mut store, module)?;
    let main = linker.instantiate(&mut store, module)?.get_typed_func::<(), ()>(&mut store, "_start")?;
    let start = Instant::now();
    let (ended, time) = (main.call(&mut store, ()), start.elapsed());
    ended.or_else(|error| if store.data().status.is_some() { Ok(()) } else { Err(error) })?;
    Ok((store.into_data(), time))
}

/// It ends with one line for each of our tiers and each peer: the geometric mean of the peer's run time divided by ours.
pub fn run(paths: &[&str]) -> Result<()> {
    let engines = engines()?;
    let mut logarithms = vec![0.0; engines.len()];
    for path in paths {
        let wasm = std::fs::read(path).map_err(|error| format_err!("{path}: {error}"))?;
        let compile = |(name, engine): &(&str, Engine)| {
            let start = Instant::now();
            let module = Module::new(engine, &wasm).map_err(|error| error.context(format!("{path} with {name}")))?;
            Ok((module, start.elapsed(), Duration::MAX))
        };
        let (mut entries, mut first) = (engines.iter().map(compile).collect::<Result<Vec<_>>>()?, None);
        for _ in 0..ROUNDS {
            for ((module, _, best), (name, _)) in entries.iter_mut().zip(&engines) {
                let (answer, time) = execute(module).map_err(|error| error.context(format!("{path} with {name}")))?;
                if first.as_ref().is_some_and(|first| *first != answer) {
                    return Err(format_err!("{path} gives another answer with {name} than with {}", engines[0].0));
                }
                (first, *best) = (Some(answer), time.min(*best));
            }
        }
        let Answer { output, status } = first.unwrap_or_default();
        println!("{path}: all print the same {} bytes, and exit with {}", output.len(), status.unwrap_or(0));
        for (((_, compiled, ran), (name, _)), sum) in entries.iter().zip(&engines).zip(&mut logarithms) {
            println!("  {name:<12} compiles in {compiled:>8.1?}, runs in {ran:>8.1?}");
            *sum += ran.as_secs_f64().ln();
        }
    }
    let named: Vec<_> = engines.iter().map(|(name, _)| name).zip(logarithms).collect();
    let (tiers, peers) = named.split_at(2);
    for ((tier, ours), (peer, theirs)) in tiers.iter().flat_map(|tier| peers.iter().map(move |peer| (tier, peer))) {
        println!("ratio run-{tier} {peer} {:.2}", ((theirs - ours) / paths.len() as f64).exp());
    }
    Ok(())
}
