//! The verifier accepts some mixtures of types that CLIF gives no meaning.

use std::collections::BTreeSet;

use cranelift_codegen::ir::types::{F32X4, I32X4};
use cranelift_codegen::ir::{AbiParam, Opcode, Type};
use opsmith_backend::{Backend, Target};

use super::operations::{operations, types};

/// Those that `tests/files` checks, as the interpreter cannot.
const IN_FILES: &str =
    "avg_round blendv iconcat isplit sadd_overflow_cin ssub_overflow_bin x86_pmaddubsw x86_pmulhrsw x86_pshufb";

/// The lists of `count` types in which all but the first or the last are the same.
fn lists(count: usize) -> Vec<Vec<Type>> {
    let pairs = types().into_iter().flat_map(|first| types().into_iter().map(move |rest| (first, rest)));
    let mut lists: Vec<Vec<_>> =
        pairs.flat_map(|(a, b)| [[a, b, b], [a, a, b]]).map(|all| all[..count].into()).collect();
    lists.sort_by_key(|list| list.iter().map(|ty| ty.index()).collect::<Vec<_>>());
    lists.dedup();
    lists
}

#[test]
fn an_operation_is_compiled_only_at_types_at_which_it_is_tested() {
    let name = |text: &str| text.split(['.', ' ']).next().unwrap().to_owned();
    let mut tested: Vec<_> = operations().into_iter().map(|one| (name(&one.text), one.inputs, one.outputs)).collect();
    tested.push(("x86_cvtt2dq".into(), vec![F32X4], vec![I32X4]));
    let backend = Backend::new(Target::X64("x86-64-v3".parse().unwrap()));
    let (mut untested, mut compiled) = (BTreeSet::new(), 0);
    for opcode in Opcode::all().iter().filter(|opcode| opcode.constraints().num_fixed_results() > 0) {
        let count = opcode.constraints().num_fixed_value_arguments();
        if !(1..=3).contains(&count) || opcode.can_load() || IN_FILES.split(' ').any(|it| it == opcode.to_string()) {
            continue;
        }
        let list = |item: &dyn Fn(usize) -> String, count| (0..count).map(item).collect::<Vec<_>>().join(", ");
        let results = list(&|index| format!("v{}", 5 + index), opcode.constraints().num_fixed_results());
        let is_typed = opcode.constraints().is_polymorphic() && !opcode.constraints().use_typevar_operand();
        let suffixes = if is_typed { types().iter().map(|ty| format!(".{ty}")).collect() } else { vec![String::new()] };
        for (inputs, suffix) in lists(count).iter().flat_map(|inputs| suffixes.iter().map(move |it| (inputs, it))) {
            let text = format!(
                "function %f({}) {{ block0({}): {results} = {opcode}{suffix} {} \n return {results} }}",
                list(&|index| inputs[index].to_string(), count),
                list(&|index| format!("v{index}: {}", inputs[index]), count),
                list(&|index| format!("v{index}"), count),
            );
            let Ok(mut functions) = cranelift_reader::parse_functions(&text) else { continue };
            let function = &mut functions[0];
            let first = function.layout.first_inst(function.layout.entry_block().unwrap()).unwrap();
            let outputs: Vec<_> =
                function.dfg.inst_results(first).iter().map(|&it| function.dfg.value_type(it)).collect();
            function.signature.returns = outputs.iter().copied().map(AbiParam::new).collect();
            if backend.compile(&functions).is_err() {
                continue;
            }
            compiled += 1;
            if !tested.contains(&(opcode.to_string(), inputs.clone(), outputs.clone())) {
                untested.insert(format!("{opcode} {inputs:?} {outputs:?}"));
            }
        }
    }
    assert!(compiled > 500 && untested.is_empty(), "{compiled} {untested:#?}");
}
