//! Rewrites a function so that it has only the types and accesses that the rules know.
//!
//! `signatures`, `memory` and `floats` expand instructions into others of any type. Then `values` changes the types:
//! `wide` splits 128-bit scalars into halves, and `narrow` puts short vectors into whole registers.

mod editor;
mod floats;
mod memory;
mod narrow;
mod signatures;
mod values;
mod wide;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Endianness, Function, Inst, InstructionData, MemFlags, SigRef};
use cranelift_codegen::traversals::Dfs;

use self::editor::Editor;
use crate::convention::{self, Layout};
use crate::error::Error;
use crate::module::Target;
use crate::settings::Settings;

/// The places of the values of each signature that has been flattened into legal types.
#[derive(Default)]
pub(crate) struct Layouts {
    pub own: Option<Layout>,
    pub called: SecondaryMap<SigRef, Option<Layout>>,
}

/// Whether it is needed for another reason than the type of a value.
pub(crate) fn is_needed(function: &Function, target: Target, settings: &Settings) -> bool {
    let dfg = &function.dfg;
    let mut flags = (0..).map(MemFlags::from_u32).take_while(|&flags| dfg.mem_flags.is_valid(flags));
    let mut signatures = dfg.signatures.values().chain([&function.signature]);
    flags.any(|flags| dfg.mem_flags[flags].explicit_endianness() == Some(Endianness::Big))
        || !signatures.all(|signature| convention::is_plain(signature, target, settings.has_llvm_abi))
        || !function.dynamic_stack_slots.is_empty()
}

/// Afterwards every access is little-endian, whatever its flags say, and `atomic_cas.i64x2` stands for that of `i128`.
pub(crate) fn legalize(function: &mut Function, target: Target, settings: &Settings) -> Result<Layouts, Error> {
    remove_unreachable_blocks(function);
    let layout = &function.layout;
    let insts: Vec<Inst> = layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
    // A block can be split, and `get_exception_handler_address` has to name the part with the `try_call`.
    let try_calls = insts.iter().filter_map(|&inst| match function.dfg.insts[inst] {
        InstructionData::ExceptionHandlerAddress { block, .. } => Some((inst, layout.last_inst(block)?)),
        _ => None,
    });
    let try_calls: Vec<_> = try_calls.collect();
    let e = Editor::new(function);
    let layouts = signatures::flatten(&e, &insts, target, settings)?;
    memory::fix_dynamic_slots(&e, &insts)?;
    for inst in insts {
        e.go_before(inst);
        values::check_types(&e, inst, target)?;
        if !memory::expand(&e, inst, target)? {
            floats::expand(&e, inst)?;
        }
    }
    e.function().dfg.resolve_all_aliases();
    let blocks = reachable_blocks(&e.function());
    values::retype(&e, &blocks)?;
    function.dfg.resolve_all_aliases();
    for (inst, try_call) in try_calls {
        let home = function.layout.inst_block(try_call).expect("a call is changed in place");
        if let InstructionData::ExceptionHandlerAddress { block, .. } = &mut function.dfg.insts[inst] {
            *block = home;
        }
    }
    Ok(layouts)
}

/// In depth-first order, in which a definition comes before its uses.
fn reachable_blocks(function: &Function) -> Vec<Block> {
    Dfs::new().pre_order_iter(function).collect()
}

fn remove_unreachable_blocks(function: &mut Function) {
    let mut is_reachable = SecondaryMap::<Block, bool>::new();
    reachable_blocks(function).into_iter().for_each(|block| is_reachable[block] = true);
    let unreachable: Vec<_> = function.layout.blocks().filter(|&block| !is_reachable[block]).collect();
    unreachable.into_iter().for_each(|block| function.layout.remove_block_and_insts(block));
}
