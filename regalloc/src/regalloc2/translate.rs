//! Lays out the blocks for regalloc2. It gets an extra block before the entry, and one on each edge that needs it.

use regalloc2::{Block, Inst, PRegSet, VReg};

use super::classes::Classes;
use super::function::SsaFunction;
use super::ssa::{EdgeId, Name, Ssa};
use crate::allocation::{Location, Site};
use crate::containers::{Id, IdVec};
use crate::liveness::LaneLiveness;
use crate::problem::{AllocationError, BlockId, ClassId, Function, InstId, OperandId, Pools};

/// What the place that regalloc2 finds for one of its operands means for the problem.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    /// It is the location of this operand.
    Operand(OperandId),
    /// The input must be moved from there into this register, which regalloc2 does not have.
    MoveInto(u8),
    /// The result must be moved there from this register, which regalloc2 does not have.
    MoveOutOf(u8),
    /// This constant must be made there.
    Constant(InstId),
}

/// One of regalloc2's operands, with its meaning.
#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub inst: Inst,
    pub position: u32,
    pub meaning: Meaning,
}

/// The code for regalloc2, and what is needed to read its answer.
pub(super) struct Translation {
    pub code: SsaFunction,
    /// Where the edits before each instruction go. Those in the extra entry block move nothing defined, and are
    /// dropped.
    pub sites: IdVec<Inst, Option<Site>>,
    /// In the order of the instructions.
    pub bindings: Vec<Binding>,
    /// Filled in for the operands whose register is fixed.
    pub locations: IdVec<OperandId, Location>,
}

pub(super) struct Translator<'a> {
    pub pools: &'a Pools,
    pub function: Function<'a>,
    pub liveness: &'a LaneLiveness,
    pub classes: &'a Classes,
    pub ssa: &'a Ssa,
    pub out: Translation,
}

pub(super) fn translate(
    pools: &Pools,
    function: Function,
    liveness: &LaneLiveness,
    classes: &Classes,
    ssa: &Ssa,
) -> Result<Translation, AllocationError> {
    let (instructions, operands) = (function.instruction_count(), function.operand_count());
    let out = Translation {
        code: SsaFunction::new(ssa.name_count(), function.block_count(), instructions, operands),
        sites: IdVec::with_capacity(instructions),
        bindings: Vec::with_capacity(operands),
        locations: IdVec::filled(operands, Location::None),
    };
    let mut translator = Translator { pools, function, liveness, classes, ssa, out };
    let numbers = translator.number_blocks();
    translator.add_jump_block(None, BlockId::ENTRY, numbers[BlockId::ENTRY], None);
    let mut first_edge = EdgeId::new(0);
    for block in liveness.flow.blocks() {
        translator.add_block(block, first_edge, &numbers)?;
        first_edge = first_edge.plus(function.successors(block).len());
    }
    translator.out.code.finish();
    Ok(translator.out)
}

impl Translator<'_> {
    pub fn close_instruction(&mut self, site: Option<Site>, clobbers: PRegSet) {
        self.out.code.close_instruction(clobbers);
        self.out.sites.push(site);
    }

    /// Whether an edge needs a block of its own, because its moves fit neither into its source nor into its target.
    fn is_split(&self, from: BlockId, to: BlockId) -> bool {
        !self.function.ends_in_bare_jump(from) && !self.liveness.flow.has_one_entry(to)
    }

    /// regalloc2's number for each reachable block. A block is followed by those on its split edges.
    fn number_blocks(&self) -> IdVec<BlockId, Block> {
        let mut numbers = IdVec::filled(self.function.block_count(), Block::invalid());
        let mut next = Block::new(1);
        for block in self.liveness.flow.blocks() {
            numbers[block] = next;
            next = next.plus(1 + self.function.successors(block).filter(|&to| self.is_split(block, to)).count());
        }
        numbers
    }

    /// Adds a block, and those on its split edges. `first_edge` is the first of the edges out of it.
    fn add_block(
        &mut self,
        block: BlockId,
        first_edge: EdgeId,
        numbers: &IdVec<BlockId, Block>,
    ) -> Result<(), AllocationError> {
        let function = self.function;
        for parameter in self.ssa.parameters(self.liveness, block) {
            let vreg = self.classes.vreg(function.value(parameter.value).class, parameter.name);
            self.out.code.parameters.items.push(vreg);
        }
        for run in function.runs(block) {
            // The arguments come before the terminator, since an undefined one adds an instruction.
            if run.end == function.instructions(block).end && function.successors(block).len() == 1 {
                for only in function.successors(block) {
                    if !self.is_split(block, only) {
                        self.add_arguments(Some(first_edge), only, Some(Site::Before(run.start)));
                    }
                }
            }
            if !function.is_copy(run.start) {
                self.add_run(run)?;
            }
        }
        let mut latest = numbers[block];
        for target in function.successors(block) {
            let is_split = self.is_split(block, target);
            latest = if is_split { latest.next() } else { latest };
            self.out.code.successors.items.push(if is_split { latest } else { numbers[target] });
        }
        self.out.code.close_block();
        for (edge, target) in function.edges(block) {
            if self.is_split(block, target) {
                let id = first_edge.plus(edge.position as usize);
                self.add_jump_block(Some(id), target, numbers[target], Some(Site::Edge(edge)));
            }
        }
        Ok(())
    }

    /// Adds a block that only jumps to `target`, which regalloc2 knows as `number`.
    fn add_jump_block(&mut self, edge: Option<EdgeId>, target: BlockId, number: Block, site: Option<Site>) {
        self.add_arguments(edge, target, site);
        self.close_instruction(site, PRegSet::empty());
        self.out.code.successors.items.push(number);
        self.out.code.close_block();
    }

    /// Adds the arguments for the parameters of `target`. Without an edge, as before the entry, all are undefined.
    fn add_arguments(&mut self, edge: Option<EdgeId>, target: BlockId, site: Option<Site>) {
        for parameter in self.ssa.parameters(self.liveness, target) {
            let class = self.function.value(parameter.value).class;
            let argument = match edge.and_then(|edge| self.ssa.arguments[edge][parameter.index].get()) {
                Some(name) => self.classes.vreg(class, name),
                None => self.add_undefined(class, site),
            };
            self.out.code.arguments.items.push(argument);
        }
    }

    /// Adds an instruction that emits nothing and defines a new name, since regalloc2 has no undefined values.
    fn add_undefined(&mut self, class: ClassId, site: Option<Site>) -> VReg {
        let vreg = self.classes.vreg(class, Name::new(self.out.code.vreg_count));
        self.out.code.vreg_count += 1;
        self.out.code.operands.items.push(regalloc2::Operand::any_def(vreg));
        self.close_instruction(site, PRegSet::empty());
        vreg
    }
}
