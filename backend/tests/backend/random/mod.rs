//! Seeded random CLIF, against cranelift-interpreter. `OPSMITH_SEED` chooses other functions.

mod exceptions;
mod halves;
mod operations;
mod programs;
mod swaps;
mod typed;

use std::sync::LazyLock;

use cranelift_codegen::data_value::{DataValue, DisplayDataValues};
use cranelift_codegen::ir::types::I128;
use cranelift_codegen::ir::{AtomicRmwOp, Function, Opcode, TrapCode, Type};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::{ControlFlow, CraneliftTrap};
use fastrand::Rng;
use opsmith_backend::run::{Call, Outcome, execute_with};
use opsmith_backend::{Backend, Target, Tier};

use operations::{INTS, Operation, operations, rare_operations, rare_types, types, value};
use programs::Source;

const SIGILL: i32 = 4;
/// Each trap costs a new process.
const MOST_TRAPS: usize = 40;

struct Cases {
    functions: Vec<Function>,
    calls: Vec<Call>,
    /// By call; `None` for a trap.
    expected: Vec<Option<Vec<DataValue>>>,
}

impl Cases {
    fn new(rng: &mut Rng, text: &str, calls_each: usize) -> Self {
        let functions = cranelift_reader::parse_functions(text).unwrap();
        let mut store = FunctionStore::default();
        functions.iter().for_each(|function| store.add(function.name.to_string(), function));
        let (mut returning, mut trapping) = (Vec::new(), Vec::new());
        for (index, function) in functions.iter().enumerate() {
            for _ in 0..calls_each {
                let arguments: Vec<_> =
                    function.signature.params.iter().map(|one| value(rng, one.value_type)).collect();
                // Only a function with calls needs the others, which are costly to copy.
                let known = if function.dfg.ext_funcs.is_empty() { function.into() } else { store.clone() };
                let mut interpreter = Interpreter::new(InterpreterState::default().with_function_store(known));
                let outcome = interpreter.call_by_name(&function.name.to_string(), &arguments);
                let call = Call { function: index, arguments };
                match outcome {
                    Ok(ControlFlow::Return(results)) => returning.push((call, Some(results.to_vec()))),
                    // The minimum integer's remainder by -1 is 0, as only a divisor of 0 traps. The interpreter overflows.
                    Ok(ControlFlow::Trap(CraneliftTrap::User(TrapCode::INTEGER_OVERFLOW))) if has_srem(function) => {}
                    Ok(ControlFlow::Trap(CraneliftTrap::User(_))) => trapping.push((call, None)),
                    other => panic!("the interpreter gives {other:?} for {function}"),
                }
            }
        }
        assert!(returning.len() > 4 * trapping.len(), "most calls should return");
        rng.shuffle(&mut trapping);
        let (calls, expected) = trapping.into_iter().take(MOST_TRAPS).chain(returning).unzip();
        Self { functions, calls, expected }
    }

    fn check(&self, target: Target) {
        self.check_as(Backend::new(target), &self.functions);
    }

    /// `functions` stand for those that were interpreted. The baseline tier also has its allocations proved.
    fn check_as(&self, backend: Backend, functions: &[Function]) {
        self.check_tier(backend, functions);
        self.check_tier(backend.tier(Tier::Baseline).with_checker(), functions);
    }

    fn check_tier(&self, backend: Backend, functions: &[Function]) {
        let outcomes = execute_with(backend, functions, &self.calls).unwrap();
        let mut wrong = Vec::new();
        for ((call, expected), outcome) in self.calls.iter().zip(&self.expected).zip(outcomes) {
            let (is_right, found) = match (&outcome, expected) {
                (Outcome::Returned(found), Some(expected)) => {
                    (found.iter().zip(expected).all(|(x, y)| x.bitwise_eq(y)), DisplayDataValues(found).to_string())
                }
                (other, expected) => {
                    (matches!((other, expected), (Outcome::Signal(SIGILL), None)), format!("{other:?}"))
                }
            };
            if !is_right && wrong.last().is_none_or(|(function, _)| *function != call.function) {
                let expected =
                    expected.as_ref().map_or("a trap".into(), |values| DisplayDataValues(values).to_string());
                let (function, arguments) = (&functions[call.function], DisplayDataValues(&call.arguments));
                wrong.push((call.function, format!("{function}of {arguments} gave {found}, not {expected}\n")));
            }
        }
        wrong.sort_by_key(|(_, text)| text.len());
        assert!(
            wrong.is_empty(),
            "{} functions are wrong with {backend:?}; the shortest is\n{}",
            wrong.len(),
            wrong[0].1
        );
    }
}

fn has_srem(function: &Function) -> bool {
    let mut insts = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
    insts.any(|inst| function.dfg.insts[inst].opcode() == Opcode::Srem)
}

fn seeded() -> Rng {
    Rng::with_seed(std::env::var("OPSMITH_SEED").map_or(9, |seed| seed.parse().unwrap()))
}

fn singles(operations: &[Operation]) -> Cases {
    let mut rng = seeded();
    let sources = [Source::Parameters, Source::Constant, Source::Memory];
    let all = operations.iter().flat_map(|operation| sources.map(|source| (operation, source))).enumerate();
    let text: String =
        all.map(|(name, (operation, source))| programs::single(&mut rng, name, operation, source)).collect();
    Cases::new(&mut rng, &text, 16)
}

fn programs(families: usize, types: &[Type], operations: &[Operation]) -> Cases {
    let (mut rng, mut text) = (seeded(), String::new());
    for family in 0..families {
        let mut callees = Vec::new();
        for _ in 0..3 {
            let (function, signature) = programs::program(&mut rng, types, operations, 3 * family, &callees);
            text += &function;
            callees.push(signature);
        }
    }
    Cases::new(&mut rng, &text, 4)
}

/// Each atomic and plain access of these types, in either byte order.
fn accesses(types: &[Type]) -> Cases {
    let (mut rng, mut all) = (seeded(), Vec::new());
    for (&ty, order) in types.iter().flat_map(|ty| [(ty, "little"), (ty, "big")]) {
        let updates = AtomicRmwOp::all().iter().map(|op| format!("v9 = atomic_rmw.{ty} {order} {op} $, v1"));
        let others = [
            format!("v9 = atomic_cas {order} $, v1, v2"),
            format!("store {order} v1, $\nv9 = atomic_cas {order} $, v1, v2"),
            format!("v9 = atomic_load.{ty} {order} $\nfence"),
            format!("atomic_store {order} v1, $"),
            format!("v9 = load.{ty} {order} $"),
        ];
        all.extend(updates.chain(others).map(|text| (ty, text)));
    }
    let text: String =
        all.iter().enumerate().map(|(name, (ty, text))| programs::access(&mut rng, name, *ty, text)).collect();
    Cases::new(&mut rng, &text, 16)
}

static SINGLES: LazyLock<Cases> = LazyLock::new(|| singles(&operations()));
static PROGRAMS: LazyLock<Cases> = LazyLock::new(|| programs(50, &types(), &operations()));
static RARE_SINGLES: LazyLock<Cases> = LazyLock::new(|| singles(&rare_operations()));
static RARE_PROGRAMS: LazyLock<Cases> =
    LazyLock::new(|| programs(10, &[types(), rare_types()].concat(), &rare_operations()));
static ACCESSES: LazyLock<Cases> = LazyLock::new(|| accesses(&INTS));

#[test]
#[ignore = "needs qemu, or Linux on x86-64"]
fn atomics_on_i128_do_what_the_interpreter_does() {
    accesses(&[I128]).check(Target::X64("x86-64-v2".parse().unwrap()));
}

macro_rules! targets {
    ($($(#[$attribute:meta])* $name:ident: $isa:ident $features:literal;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            $(#[$attribute])*
            fn every_opcode_at_every_type_computes_what_the_interpreter_does() {
                SINGLES.check(Target::$isa($features.parse().unwrap()));
            }

            #[test]
            $(#[$attribute])*
            fn programs_compute_what_the_interpreter_does() {
                PROGRAMS.check(Target::$isa($features.parse().unwrap()));
            }

            #[test]
            $(#[$attribute])*
            fn legalised_types_compute_what_the_interpreter_does() {
                RARE_SINGLES.check(Target::$isa($features.parse().unwrap()));
                RARE_PROGRAMS.check(Target::$isa($features.parse().unwrap()));
            }

            #[test]
            $(#[$attribute])*
            fn atomic_and_big_endian_accesses_do_what_the_interpreter_does() {
                ACCESSES.check(Target::$isa($features.parse().unwrap()));
            }

            #[test]
            $(#[$attribute])*
            fn an_exception_that_is_caught_at_once_changes_no_result() {
                exceptions::check(Target::$isa($features.parse().unwrap()));
            }

            #[test]
            $(#[$attribute])*
            fn f16_results_are_the_nearest_numbers() {
                halves::CASES.check(Target::$isa($features.parse().unwrap()));
            }
        }
    )*};
}

targets! {
    #[ignore = "needs qemu, or Linux on a processor with FMA"]
    x64_sse2: X64 "x86-64";
    #[ignore = "needs qemu, or Linux on a processor with FMA"]
    x64_sse: X64 "x86-64-v2";
    #[ignore = "needs qemu, or Linux on a processor with AVX2"]
    x64_avx: X64 "x86-64-v3";
    #[ignore = "needs qemu"]
    aarch64: Aarch64 "armv8-a";
    #[ignore = "needs qemu"]
    riscv: Riscv64 "rv64gv";
    #[ignore = "needs qemu"]
    riscv_extended: Riscv64 "rv64gcv_zba_zbb_zbs_zcb_zfa_zvbb_zvl256b";
}
