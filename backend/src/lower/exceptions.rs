//! `try_call`. Each exceptional edge gets a landing pad, which an unwinder enters with nothing but the frame pointer and
//! the payload. So the values that the edge needs are stored in the frame before the call, and loaded in the pad.

use std::collections::HashMap;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, BlockCall, ExceptionTable, ExceptionTableItem, Function, Inst, Value};
use opsmith_core::Label;
use opsmith_regalloc_glue::{self as glue, StackSlot, Virtual as Reg};

use super::{Kind, Lowering, Machine};
use crate::error::Error;
use crate::plan::Plan;
use crate::records::PendingHandler;

#[derive(Default)]
pub(super) struct Exceptions {
    /// By handler's block, the values that are live into it.
    live_in: SecondaryMap<Block, Vec<Value>>,
    /// By the block of a `try_call` and the index of an exceptional edge.
    labels: HashMap<(Block, usize), Label>,
    slots: HashMap<(Reg, glue::Type), StackSlot>,
    pads: Vec<Pad>,
}

struct Pad {
    label: Label,
    edge: BlockCall,
    saved: Vec<Saved>,
}

type Saved = (Reg, glue::Type, StackSlot);

/// The exceptional edges of a table. The last edge is the normal return, unless the table has been cleared.
fn exceptional(function: &Function, table: ExceptionTable) -> &[BlockCall] {
    function.dfg.exception_tables[table].all_branches().split_last().map_or(&[], |(_, others)| others)
}

impl Exceptions {
    pub fn new(function: &Function, plan: &Plan) -> Self {
        let (dfg, mut this) = (&function.dfg, Self::default());
        let edges = dfg.exception_tables.keys().flat_map(|table| exceptional(function, table));
        let mut is_handler = SecondaryMap::<Block, bool>::new();
        edges.for_each(|edge| is_handler[edge.block(&dfg.value_lists)] = true);
        if !is_handler.is_empty() {
            each_live_in(function, plan, |value, block| {
                if is_handler[block] {
                    this.live_in[block].push(value);
                }
            });
        }
        this
    }
}

/// Liveness by path exploration: from each use of a value, it walks backwards to the definition.
fn each_live_in(function: &Function, plan: &Plan, mut each: impl FnMut(Value, Block)) {
    let graph = ControlFlowGraph::with_function(function);
    let home = |value| plan.blocks[plan.facts(value).home as usize].block;
    let mut uses = Vec::new();
    for block in &plan.blocks {
        uses.extend(plan.uses(block).filter(|&value| home(value) != block.block).map(|value| (value, block.block)));
    }
    uses.sort_unstable();
    // By block, the latest value that was found to be live into it.
    let (mut latest, mut pending) = (SecondaryMap::<Block, Option<Value>>::new(), Vec::new());
    for (value, block) in uses {
        pending.push(block);
        while let Some(block) = pending.pop() {
            if home(value) != block && latest[block].replace(value) != Some(value) {
                each(value, block);
                pending.extend(graph.pred_iter(block).map(|predecessor| predecessor.block));
            }
        }
    }
}

impl<M: Machine> Lowering<'_, M> {
    fn pad_label(&mut self, block: Block, index: usize) -> Label {
        *self.exceptions.labels.entry((block, index)).or_insert_with(|| self.builder.label())
    }

    pub(super) fn handler_address(&mut self, inst: Inst, block: Block, index: usize) -> Result<(), Error> {
        // The legaliser removes a block that cannot be reached. Nothing can resume at its handlers.
        let address = if self.function.layout.is_block_inserted(block) {
            let (address, label) = (self.fresh(Kind::General), self.pad_label(block, index));
            self.builder.address(address, label)?;
            address
        } else {
            self.fresh_constant(Kind::General, 0)
        };
        self.define(self.function.dfg.first_result(inst), address);
        Ok(())
    }

    /// Stores what the handlers of the `try_call` need. It returns them, and the registers of the table's contexts.
    pub(super) fn prepare_handlers(
        &mut self,
        inst: Inst,
        table: ExceptionTable,
    ) -> Result<(Vec<PendingHandler>, Vec<Reg>), Error> {
        let (dfg, block) = (&self.function.dfg, self.function.layout.inst_block(inst).expect("it is being lowered"));
        let (mut handlers, mut contexts, first) = (Vec::new(), Vec::new(), self.exceptions.pads.len());
        for item in dfg.exception_tables[table].items() {
            let (tag, edge) = match item {
                ExceptionTableItem::Tag(tag, edge) => (Some(tag), edge),
                ExceptionTableItem::Default(edge) => (None, edge),
                ExceptionTableItem::Context(value) => {
                    contexts.push(self.register_of(value));
                    handlers.push(PendingHandler::Context);
                    continue;
                }
            };
            let (label, saved) = (self.pad_label(block, self.exceptions.pads.len() - first), self.needed_on(edge)?);
            self.exceptions.pads.push(Pad { label, edge, saved });
            handlers.push(PendingHandler::Catch(tag, label));
        }
        let mut all: Vec<_> = self.exceptions.pads[first..].iter().flat_map(|pad| &pad.saved).copied().collect();
        all.sort_unstable_by_key(|(.., slot)| slot.offset());
        all.dedup();
        all.into_iter().try_for_each(|(register, ty, slot)| self.builder.save(register, ty, slot))?;
        Ok((handlers, contexts))
    }

    fn needed_on(&mut self, edge: BlockCall) -> Result<Vec<Saved>, Error> {
        let dfg = &self.function.dfg;
        let mut values = self.exceptions.live_in[edge.block(&dfg.value_lists)].clone();
        let passed = dfg.block_params(edge.block(&dfg.value_lists)).iter().zip(edge.args(&dfg.value_lists));
        values.extend(passed.filter(|it| self.plan.is_passed(*it.0)).filter_map(|(_, argument)| argument.as_value()));
        values.retain(|&value| self.unlowered(value).is_none());
        // A scalar can share a register with a vector, which therefore is loaded later.
        values.sort_by_key(|&value| dfg.value_type(value).is_vector());
        let saved = values.into_iter().map(|value| {
            let ty = match dfg.value_type(value).into() {
                Kind::General => glue::Type::I64,
                Kind::Float => glue::Type::F64,
                Kind::Vector => glue::Type::V128,
            };
            let (register, bytes) = (self.register_of(value), ty.bytes().into());
            let known = self.exceptions.slots.get(&(register, ty)).copied();
            let slot = known.map_or_else(|| self.builder.slot(bytes, bytes), Ok)?;
            self.exceptions.slots.insert((register, ty), slot);
            Ok((register, ty, slot))
        });
        saved.collect()
    }

    pub(super) fn landing_pads(&mut self) -> Result<(), Error> {
        for Pad { label, edge, saved } in std::mem::take(&mut self.exceptions.pads) {
            let payload = self.builder.bind_handler(label, M::EXCEPTION_PAYLOAD)?;
            saved.into_iter().try_for_each(|(register, ty, slot)| self.builder.restore(register, ty, slot))?;
            self.jump_with(edge, &payload);
            self.forget_constants();
        }
        Ok(())
    }
}
