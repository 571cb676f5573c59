//! Runs compiled functions in a process of their own, natively or under qemu-user. That takes Linux.

mod file;
mod limit;
mod processor;
mod program;
mod throw;

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::Function;
use opsmith_runner::Output;
use opsmith_runner::calls::{SLOT_BYTES, report_bytes};

pub use self::file::{Arch, Report, Verdict, test_file, test_file_at};
use self::program::Program;
use crate::{Backend, Error, Target};

/// One call of a function.
#[derive(Clone, Debug)]
pub struct Call {
    /// The function's index.
    pub function: usize,
    /// Its arguments.
    pub arguments: Vec<DataValue>,
}

/// How a call ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// With these results.
    Returned(Vec<DataValue>),
    /// With this signal. A trap is `SIGILL`, 4.
    Signal(i32),
}

/// Compiles `functions` and makes the calls, one after the other. A signal ends only its own call.
///
/// Compiling may take a minute, and so may the calls.
pub fn execute(target: Target, functions: &[Function], calls: &[Call]) -> Result<Vec<Outcome>, Error> {
    execute_with(Backend::new(target), functions, calls)
}

/// As [`execute`], with the target and the settings of `backend`.
pub fn execute_with(backend: Backend, functions: &[Function], calls: &[Call]) -> Result<Vec<Outcome>, Error> {
    for call in calls {
        let function = functions.get(call.function);
        let function = function.ok_or_else(|| Error::Invalid(format!("there is no function {}", call.function)))?;
        let mut passed = function.signature.params.iter().chain(&function.signature.returns);
        if let Some(it) =
            passed.find(|it| it.value_type.is_dynamic_vector() || it.value_type.bytes() as usize > SLOT_BYTES)
        {
            return Err(Error::Unsupported(format!("running {}, which has `{it}` in its signature,", function.name)));
        }
        let wanted = function.signature.params.iter().map(|parameter| parameter.value_type.bytes());
        if !wanted.eq(call.arguments.iter().map(|argument| argument.ty().bytes())) {
            return Err(Error::Invalid(format!(
                "a call's arguments do not fit {}{}",
                function.name, function.signature
            )));
        }
    }
    let (owned, called): (_, Vec<_>) = (functions.to_vec(), calls.iter().map(|call| call.function).collect());
    let program = limit::within(limit::TIME_LIMIT, "compiling", move || Program::new(backend, &owned, &called))?;
    let mut outcomes = Vec::new();
    while outcomes.len() < calls.len() {
        let rest = &calls[outcomes.len()..];
        let Output { stdout, signal, .. } = program.run(&processor::runner(program.target)?, rest)?;
        let mut output = &stdout[..];
        for call in rest {
            let returns = &functions[call.function].signature.returns;
            let Some(report) = output.split_off(..report_bytes(returns.len())) else {
                let ended = || Error::Execution("the program ended before its last call".into());
                outcomes.push(Outcome::Signal(signal.ok_or_else(ended)?));
                break;
            };
            let slots = report.chunks(SLOT_BYTES).zip(returns);
            let results = slots.map(|(bytes, result)| DataValue::read_from_slice_le(bytes, result.value_type));
            outcomes.push(Outcome::Returned(results.collect()));
        }
    }
    Ok(outcomes)
}
