//! Runs programs from wasm-smith with both tiers and with Cranelift, and compares results, traps, globals and memories.

use std::hash::{DefaultHasher, Hash, Hasher};

use arbitrary::Unstructured;
use opsmith_backend::Tier;
use wasmtime::{
    Config, Engine, Error, Extern, Instance, Module, OptLevel, Result, Store, StoreLimitsBuilder, Trap, Val, ValType,
    WasmFeatures, format_err,
};

const MOST_INPUT_BYTES: usize = 6000;
const MOST_MEMORY_BYTES: usize = 1 << 20;
const MOST_TABLE_ELEMENTS: usize = 1000;
/// The loop heads and calls that one program may pass. No recursion that deep overflows the stack.
const FUEL: u32 = 300;
const CALLS_PER_FUNCTION: usize = 3;
const EDGES: [u64; 6] = [0, 1, u64::MAX, 1 << 31, 1 << 63, 0xFFFF];

fn program(random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let input: Vec<u8> = (0..random.usize(..MOST_INPUT_BYTES)).map(|_| random.u8(..)).collect();
    let config = wasm_smith::Config {
        max_imports: 0,
        min_types: 1,
        max_types: 12,
        min_funcs: 2,
        max_funcs: 8,
        max_globals: 8,
        max_tags: 3,
        max_memories: 2,
        max_data_segments: 2,
        max_element_segments: 2,
        max_instructions: 400,
        max_memory32_bytes: MOST_MEMORY_BYTES as u64,
        max_memory64_bytes: MOST_MEMORY_BYTES as u128,
        max_table_elements: MOST_TABLE_ELEMENTS as u64,
        export_everything: true,
        // These would allow more than one result.
        canonicalize_nans: true,
        relaxed_simd_enabled: false,
        threads_enabled: false,
        // Most programs trap early unless that is prevented.
        disallow_traps: random.bool(),
        gc_enabled: random.u8(..4) == 0,
        ..wasm_smith::Config::default()
    };
    let mut module = wasm_smith::Module::new(config, &mut Unstructured::new(&input)).ok()?;
    module.ensure_termination(FUEL).ok().map(|_| module.to_bytes())
}

fn argument(ty: &ValType, random: &mut fastrand::Rng) -> Option<Val> {
    let bits = if random.bool() { random.u64(..) >> random.u8(..64) } else { EDGES[random.usize(..EDGES.len())] };
    Some(match ty {
        ValType::I32 => Val::I32(bits as i32),
        ValType::I64 => Val::I64(bits as i64),
        ValType::F32 => Val::F32(bits as u32),
        ValType::F64 => Val::F64(bits),
        ValType::V128 => Val::V128((u128::from(bits) << u64::BITS | u128::from(random.u64(..))).into()),
        ValType::Ref(_) => return ty.default_value(),
    })
}

/// Of a reference, only whether it is null can be compared.
fn text(value: &Val) -> String {
    value.ref_().map_or_else(|| format!("{value:?}"), |reference| format!("null: {}", reference.is_null()))
}

fn failure(error: &Error) -> String {
    error.downcast_ref::<Trap>().map_or_else(|| error.root_cause().to_string(), Trap::to_string)
}

/// All that can be seen of a run, and how many calls returned.
fn observe(engine: &Engine, bytes: &[u8], mut random: fastrand::Rng) -> Result<(Vec<String>, usize)> {
    let (module, mut seen, mut returned) = (Module::new(engine, bytes)?, Vec::new(), 0);
    let limits = StoreLimitsBuilder::new().memory_size(MOST_MEMORY_BYTES).table_elements(MOST_TABLE_ELEMENTS);
    let mut store = Store::new(engine, limits.build());
    store.limiter(|limits| limits);
    let instance = match Instance::new(&mut store, &module, &[]) {
        Ok(instance) => instance,
        Err(error) => return Ok((vec![failure(&error)], 0)),
    };
    let exports: Vec<_> = instance.exports(&mut store).map(|export| export.into_extern()).collect();
    let functions = exports.iter().filter_map(|export| export.clone().into_func());
    for function in functions.flat_map(|function| [function; CALLS_PER_FUNCTION]) {
        let ty = function.ty(&store);
        let Some(arguments) = ty.params().map(|ty| argument(&ty, &mut random)).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let mut results = vec![Val::I32(0); ty.results().len()];
        match function.call(&mut store, &arguments, &mut results) {
            Ok(()) => returned += 1,
            Err(error) => seen.push(failure(&error)),
        }
        store.take_pending_exception();
        seen.extend(results.iter().map(text));
    }
    for export in exports {
        seen.push(match export {
            Extern::Global(global) => text(&global.get(&mut store)),
            Extern::Table(table) => format!("{} elements", table.size(&store)),
            Extern::Memory(memory) => {
                let mut hasher = DefaultHasher::new();
                memory.data(&store).hash(&mut hasher);
                format!("memory {:x}", hasher.finish())
            }
            _ => continue,
        });
    }
    Ok((seen, returned))
}

pub fn run(first: u64, count: u64) -> Result<()> {
    let engines = |level| {
        let mut config = Config::new();
        config.wasm_features(WasmFeatures::WASM3 | WasmFeatures::WIDE_ARITHMETIC, true).cranelift_opt_level(level);
        let ours = |tier| opsmith_wasmtime::with_opsmith(tier, || Engine::new(&config)).map(|engine| (tier, engine));
        Ok::<_, Error>(([ours(Tier::Default)?, ours(Tier::Baseline)?], Engine::new(&config)?))
    };
    let (engines, mut programs, mut calls) = ([engines(OptLevel::None)?, engines(OptLevel::Speed)?], 0, 0);
    for seed in first..first.saturating_add(count) {
        let (mut random, (tiers, theirs)) = (fastrand::Rng::with_seed(seed), &engines[seed as usize % engines.len()]);
        let Some(bytes) = program(&mut random) else { continue };
        let Ok((expected, returned)) = observe(theirs, &bytes, random.clone()) else { continue };
        for (tier, ours) in tiers {
            let place = format!("seed {seed}, tier {tier:?}");
            let (seen, _) = observe(ours, &bytes, random.clone()).map_err(|error| error.context(place.clone()))?;
            if seen != expected {
                let difference = seen.iter().zip(&expected).find(|(ours, theirs)| ours != theirs);
                return Err(format_err!("{place}: ours and Cranelift's differ: {difference:?}"));
            }
        }
        (programs, calls) = (programs + 1, calls + returned);
    }
    println!("agreed on {programs} programs, in which {calls} calls returned");
    if calls == 0 { Err(format_err!("no call returned")) } else { Ok(()) }
}
