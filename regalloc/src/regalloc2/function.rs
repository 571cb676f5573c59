//! A function in the form that regalloc2 reads.

use regalloc2::{Block, Inst, InstRange, PRegSet, RegClass, VReg};

use crate::containers::{Id, IdVec, Lists};

impl Id for Inst {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Id for Block {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// It is built in order: add to the items of the lists, then close the instruction or the block.
pub(super) struct SsaFunction {
    pub vreg_count: usize,
    pub operands: Lists<Inst, regalloc2::Operand>,
    clobbers: IdVec<Inst, PRegSet>,
    block_of: IdVec<Inst, Block>,
    instructions: IdVec<Block, InstRange>,
    pub successors: Lists<Block, Block>,
    predecessors: Lists<Block, Block>,
    pub parameters: Lists<Block, VReg>,
    /// What a block passes to its successor. A block with several passes nothing.
    pub arguments: Lists<Block, VReg>,
}

impl SsaFunction {
    /// No code yet. The last three numbers only reserve memory.
    pub fn new(vreg_count: usize, blocks: usize, instructions: usize, operands: usize) -> Self {
        Self {
            vreg_count,
            operands: Lists::with_capacity(instructions, operands),
            clobbers: IdVec::with_capacity(instructions),
            block_of: IdVec::with_capacity(instructions),
            instructions: IdVec::with_capacity(blocks),
            successors: Lists::with_capacity(blocks, blocks),
            predecessors: Lists::with_capacity(0, 0),
            parameters: Lists::with_capacity(blocks, 0),
            arguments: Lists::with_capacity(blocks, 0),
        }
    }

    /// The instruction whose operands are being added.
    pub fn open_instruction(&self) -> Inst {
        self.clobbers.next_id()
    }

    pub fn close_instruction(&mut self, clobbers: PRegSet) {
        self.operands.close();
        self.clobbers.push(clobbers);
        self.block_of.push(self.instructions.next_id());
    }

    pub fn close_block(&mut self) {
        let start = self.instructions.last().map_or(Inst::new(0), |previous| previous.last().next());
        self.instructions.push(InstRange::new(start, self.open_instruction()));
        self.successors.close();
        self.parameters.close();
        self.arguments.close();
    }

    /// Works out the predecessors, once all blocks are closed.
    pub fn finish(&mut self) {
        let mut edges = Vec::with_capacity(self.successors.items.len());
        for from in self.instructions.ids() {
            edges.extend(self.successors[from].iter().map(|&to| (to, from)));
        }
        self.predecessors = Lists::group(self.instructions.len(), &edges);
    }

    pub fn is_terminator(&self, inst: Inst) -> bool {
        self.instructions[self.block_of[inst]].last() == inst
    }
}

impl regalloc2::Function for SsaFunction {
    fn num_insts(&self) -> usize {
        self.clobbers.len()
    }

    fn num_blocks(&self) -> usize {
        self.instructions.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.instructions[block]
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.parameters[block]
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.is_terminator(inst) && !self.is_branch(inst)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.is_terminator(inst) && !self.successors[self.block_of[inst]].is_empty()
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.arguments[block]
    }

    fn inst_operands(&self, inst: Inst) -> &[regalloc2::Operand] {
        &self.operands[inst]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.clobbers[inst]
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
