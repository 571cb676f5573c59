//! The changes to a function that come before it is verified or lowered.

use std::borrow::Cow;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::{F32, F64};
use cranelift_codegen::ir::{Function, InstBuilder, MemFlagsData, Opcode, Value};

use crate::error::Error;

/// A chain of aliases up to this length is cheaper to follow at each use than to resolve in a copy of the function.
pub(crate) const SHORT_CHAIN: usize = 8;

/// A chain of aliases, each of which stands for the next.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Chain {
    pub length: usize,
    pub start: usize,
}

/// An alias that leads back to itself.
pub(crate) struct Cycle(pub usize);

/// The longest chain among `count` aliases. `next` gives what an alias stands for.
pub(crate) fn longest_chain(count: usize, next: impl Fn(usize) -> Option<usize>) -> Result<Chain, Cycle> {
    const ON_PATH: usize = usize::MAX;
    let (mut lengths, mut path, mut longest) = (vec![0; count], Vec::new(), Chain::default());
    for start in 0..count {
        let mut end = start;
        while let Some(further) = next(end).filter(|_| lengths[end] == 0) {
            lengths[end] = ON_PATH;
            path.push(std::mem::replace(&mut end, further));
        }
        let known = Some(lengths[end]).filter(|&length| length != ON_PATH).ok_or(Cycle(end))?;
        path.drain(..).rev().zip(known + 1..).for_each(|(alias, length)| lengths[alias] = length);
        longest = longest.max(Chain { length: lengths[start], start });
    }
    Ok(longest)
}

/// The function without long chains of aliases, which the verifier and the lowering would follow at every use.
pub(crate) fn with_short_aliases(function: &Function) -> Result<Cow<'_, Function>, Error> {
    let dfg = &function.dfg;
    let original = |index| dfg.value_alias_dest_for_serialization(Value::new(index)).map(Value::index);
    let next = |index| original(index).filter(|&original| original < dfg.num_values());
    // Most functions have no alias of an alias.
    if !(0..dfg.num_values()).filter_map(next).any(|index| next(index).is_some()) {
        return Ok(Cow::Borrowed(function));
    }
    match longest_chain(dfg.num_values(), next) {
        Ok(Chain { length: ..=SHORT_CHAIN, .. }) => Ok(Cow::Borrowed(function)),
        Ok(_) => {
            let mut copy = function.clone();
            copy.dfg.resolve_all_aliases();
            Ok(Cow::Owned(copy))
        }
        Err(Cycle(index)) => {
            Err(Error::Invalid(format!("{}: {} is an alias of itself", function.name, Value::new(index))))
        }
    }
}

/// Replaces each NaN that arithmetic gives by the positive quiet one without a payload.
pub(crate) fn canonicalize_nans(function: &mut Function) {
    use Opcode::*;
    let mut cursor = FuncCursor::new(function);
    while cursor.next_block().is_some() {
        while let Some(inst) = cursor.next_inst() {
            let is_arithmetic = matches!(
                cursor.func.dfg.insts[inst].opcode(),
                Fadd | Fsub
                    | Fmul
                    | Fdiv
                    | Fma
                    | Sqrt
                    | Fmin
                    | Fmax
                    | Ceil
                    | Floor
                    | Trunc
                    | Nearest
                    | Fpromote
                    | Fdemote
                    | FvpromoteLow
                    | Fvdemote
            );
            let Some(&result) = cursor.func.dfg.inst_results(inst).first().filter(|_| is_arithmetic) else { continue };
            let ty = cursor.func.dfg.value_type(result);
            // Other types are refused later.
            if !matches!(ty.lane_type(), F32 | F64) {
                continue;
            }
            let raw = cursor.func.dfg.replace_result(result, ty);
            cursor.goto_after_inst(inst);
            let nan = if ty.lane_type() == F32 {
                cursor.ins().f32const(Ieee32::NAN)
            } else {
                cursor.ins().f64const(Ieee64::NAN)
            };
            let is_nan = cursor.ins().fcmp(FloatCC::Unordered, raw, raw);
            if ty.is_vector() {
                let (nans, lanes) =
                    (cursor.ins().splat(ty, nan), cursor.ins().bitcast(ty, MemFlagsData::new(), is_nan));
                cursor.ins().with_result(result).bitselect(lanes, nans, raw);
            } else {
                cursor.ins().with_result(result).select(is_nan, nan, raw);
            }
            cursor.prev_inst();
        }
    }
}
