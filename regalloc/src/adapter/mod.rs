//! Runs regalloc2 on a problem.

mod operands;
mod ssa;

use std::collections::BTreeMap;

use regalloc2::{Block, Inst, InstPosition, InstRange, MachineEnv, PRegSet, RegClass, RegallocOptions, VReg};

use self::operands::{Binding, Classes};
use self::ssa::Ssa;
use super::draft::Draft;
use super::lists::{Lists, NONE};
use super::lives::Lives;
use super::machine::Machine;
use super::{
    Action, Allocation, AllocationError, AllocationErrorKind, Allocator, ClassId, Edit, InstructionKind, Location,
    Problem, RegisterFile, Registers, Slot, SlotMember,
};

/// Where the edits before one of regalloc2's instructions go.
#[derive(Clone, Copy, Debug)]
enum Site {
    /// Before the entry, where nothing has contents.
    Nowhere,
    Before(u32),
    Edge(u32, u32),
}

/// The problem in regalloc2's terms. It has a block of its own before the entry, and one on each edge that needs it.
struct Function<'a> {
    machine: &'a Machine,
    problem: &'a Problem,
    lives: &'a Lives,
    classes: Classes,
    ssa: Ssa,
    vreg_count: usize,
    operands: Lists<regalloc2::Operand>,
    clobbers: Vec<PRegSet>,
    sites: Vec<Site>,
    /// What the registers that regalloc2 finds mean for us, each with its instruction and operand there.
    bindings: Vec<(u32, u32, Binding)>,
    locations: Vec<Location>,
    /// For each instruction, its block.
    owners: Vec<u32>,
    block_starts: Vec<u32>,
    successors: Lists<Block>,
    predecessors: Lists<Block>,
    parameters: Lists<VReg>,
    arguments: Lists<VReg>,
}

pub(super) fn allocate(
    file: &RegisterFile,
    machine: &Machine,
    problem: &Problem,
    lives: &Lives,
) -> Result<Allocation, AllocationError> {
    let classes = Classes::new(machine, problem).map_err(AllocationErrorKind::Unsupported)?;
    let ssa = Ssa::new(problem, lives);
    // Each undefined read and each undefined block argument gets a name too.
    if ssa.count + problem.totals().0 + lives.undefined.len() * problem.block_count() >= VReg::MAX {
        return Err(AllocationErrorKind::Unsupported("it has too many values").into());
    }
    let (instructions, blocks) = (problem.instruction_count(), problem.block_count());
    let mut function = Function {
        machine,
        problem,
        lives,
        classes,
        vreg_count: ssa.count,
        ssa,
        operands: Lists::with_capacity(instructions, problem.totals().0),
        clobbers: Vec::with_capacity(instructions),
        sites: Vec::with_capacity(instructions),
        bindings: Vec::with_capacity(problem.totals().0),
        locations: vec![Location::None; problem.totals().0],
        owners: Vec::with_capacity(instructions),
        block_starts: vec![0],
        successors: Lists::with_capacity(blocks, blocks),
        predecessors: Lists::with_capacity(0, 0),
        parameters: Lists::with_capacity(blocks, 0),
        arguments: Lists::with_capacity(blocks, 0),
    };
    function.translate()?;
    let mut environment = MachineEnv {
        preferred_regs_by_class: [PRegSet::empty(); 3],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    for (index, class) in function.classes.used.iter().enumerate() {
        let saved = class.pool & file.class(class.id).callee_saved;
        let set =
            |registers: Registers| registers.iter().map(|number| function.classes.register(class.id, number)).collect();
        environment.preferred_regs_by_class[index] = set(class.pool & !saved);
        environment.non_preferred_regs_by_class[index] = set(saved);
    }
    let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
    let output = regalloc2::run(&function, &environment, &options)
        .map_err(|_| AllocationErrorKind::Unsupported("it found no registers for an instruction"))?;
    Ok(function.read(&output).finish(machine, problem, &lives.flow))
}

impl Function<'_> {
    /// Ends one of regalloc2's instructions, whose operands have been added.
    fn close(&mut self, site: Site, clobbers: PRegSet) {
        self.operands.close();
        self.clobbers.push(clobbers);
        self.sites.push(site);
        self.owners.push(self.block_starts.len() as u32 - 1);
    }

    /// Adds an instruction that emits nothing and defines a name for unwritten contents.
    fn undefined(&mut self, class: ClassId, site: Site) -> VReg {
        let name = self.classes.name(class, self.vreg_count as u32);
        self.vreg_count += 1;
        self.operands.items.push(regalloc2::Operand::any_def(name));
        self.close(site, PRegSet::empty());
        name
    }

    fn cell_class(&self, cell: u32) -> ClassId {
        self.problem.values()[cell as usize].class
    }

    /// Whether an edge needs a block: for moves that fit on neither side, or for what a terminator leaves behind.
    fn is_split(&self, block: usize, next: usize) -> bool {
        let last = self.problem.instructions(block).end - 1;
        let is_bare = self.problem.operands(last).is_empty() && self.problem.clobbers(last).is_empty();
        let is_simple = self.problem.successors(block).len() == 1 && is_bare && !self.problem.is_joined(last);
        !is_simple && !self.lives.flow.has_one_entry(next)
    }

    /// The arguments of a jump to `next` from the edge with this number, if it is not the entry's.
    fn pass_arguments(&mut self, edge: Option<usize>, next: usize, site: Site) {
        for (index, entry) in self.lives.live_in.range(next).enumerate() {
            if self.ssa.is_parameter(entry) {
                let class = self.cell_class(self.lives.live_in.items[entry]);
                let argument = match edge.map_or(NONE, |edge| self.ssa.exits[edge][index]) {
                    NONE => self.undefined(class, site),
                    name => self.classes.name(class, name),
                };
                self.arguments.items.push(argument);
            }
        }
    }

    fn close_block(&mut self) {
        self.block_starts.push(self.sites.len() as u32);
        self.successors.close();
        self.parameters.close();
        self.arguments.close();
    }

    fn jump_block(&mut self, edge: Option<usize>, next: usize, number: Block, site: Site) {
        self.pass_arguments(edge, next, site);
        self.close(site, PRegSet::empty());
        self.successors.items.push(number);
        self.close_block();
    }

    fn translate(&mut self) -> Result<(), AllocationError> {
        let (problem, lives) = (self.problem, self.lives);
        let edges = |block: usize| problem.successors(block).iter().map(|&next| next as usize).enumerate();
        let (mut numbers, mut count) = (vec![Block::invalid(); problem.block_count()], 1);
        for block in lives.flow.order().iter().map(|&block| block as usize) {
            numbers[block] = Block::new(count);
            count += 1 + edges(block).filter(|&(_, next)| self.is_split(block, next)).count();
        }
        self.jump_block(None, 0, numbers[0], Site::Nowhere);
        let mut first_edge = 0;
        for block in lives.flow.order().iter().map(|&block| block as usize) {
            for entry in lives.live_in.range(block).filter(|&entry| self.ssa.is_parameter(entry)) {
                let class = problem.values()[lives.live_in.items[entry] as usize].class;
                self.parameters.items.push(self.classes.name(class, entry as u32));
            }
            let (mut first, end) = (problem.instructions(block).start, problem.instructions(block).end);
            while first < end {
                let next = (first + 1..end).find(|&next| !problem.is_joined(next)).unwrap_or(end);
                if let (true, &[only]) = (next == end, problem.successors(block))
                    && !self.is_split(block, only as usize)
                {
                    self.pass_arguments(Some(first_edge), only as usize, Site::Before(first as u32));
                }
                if problem.kind(first) != InstructionKind::Copy {
                    self.translate_run(first..next)?;
                }
                first = next;
            }
            let mut split = numbers[block];
            for (_, next) in edges(block) {
                let is_split = self.is_split(block, next);
                split = if is_split { split.next() } else { split };
                self.successors.items.push(if is_split { split } else { numbers[next] });
            }
            self.close_block();
            for (position, next) in edges(block) {
                if self.is_split(block, next) {
                    let site = Site::Edge(block as u32, position as u32);
                    self.jump_block(Some(first_edge + position), next, numbers[next], site);
                }
            }
            first_edge += problem.successors(block).len();
        }
        let sources =
            (0..count).flat_map(|from| self.successors[from].iter().map(move |to| (to.raw_u32(), Block::new(from))));
        self.predecessors = Lists::group(count, sources);
        Ok(())
    }

    fn read(mut self, output: &regalloc2::Output) -> Draft {
        let mut reader =
            Reader { classes: &self.classes, slots: Vec::new(), numbers: BTreeMap::new(), edits: Vec::new() };
        let (mut edits, mut bindings) = (output.edits.iter().peekable(), self.bindings.iter().peekable());
        // What has to follow an instruction at once.
        let mut pending = Vec::new();
        for (index, &site) in self.sites.iter().enumerate() {
            let inst = Inst::new(index);
            while let Some((_, regalloc2::Edit::Move { from, to })) = edits.next_if(|(point, _)| {
                point.inst() < inst || point.inst() == inst && point.pos() == InstPosition::Before
            }) {
                let Some(register) = from.as_reg().or(to.as_reg()) else {
                    unreachable!("regalloc2 never moves between slots")
                };
                let class = self.classes.used[register.class() as usize].id;
                let (from, to) = (reader.location(class, *from), reader.location(class, *to));
                reader.edits.extend(reader.edit(class, from, to).map(|edit| (site, edit)));
            }
            while let Some(&(_, position, binding)) = bindings.next_if(|binding| binding.0 as usize == index) {
                let class = self.classes.used[self.operands[index][position as usize].class() as usize].id;
                let location = reader.location(class, output.inst_allocs(inst)[position as usize]);
                match (binding, location) {
                    (Binding::Operand(operand), _) => self.locations[operand] = location,
                    (Binding::Into(to), _) => reader
                        .edits
                        .extend(reader.edit(class, location, Location::Register(to)).map(|edit| (site, edit))),
                    (Binding::OutOf(from), _) => pending.extend(reader.edit(class, Location::Register(from), location)),
                    (Binding::Constant(instruction), Location::Register(to)) => {
                        pending.push(reader.with(class, Action::Materialise { instruction, to }))
                    }
                    (Binding::Constant(_), _) => unreachable!("a constant asks for a register"),
                }
            }
            let (false, Site::Before(first)) = (pending.is_empty(), site) else { continue };
            if self.is_last(inst) {
                let block = self.problem.block_of(first as usize);
                for position in 0..self.problem.successors(block).len() {
                    reader.edits.extend(pending.iter().map(|&edit| (Site::Edge(block as u32, position as u32), edit)));
                }
            } else {
                let next = (first + 1..).find(|&next| !self.problem.is_joined(next as usize)).unwrap_or(first);
                reader.edits.extend(pending.iter().map(|&edit| (Site::Before(next), edit)));
            }
            pending.clear();
        }
        let Reader { slots, edits, .. } = reader;
        let (locations, allocator) = (self.locations, Allocator::Regalloc2);
        let mut draft =
            Draft { allocator, locations, edits: Vec::new(), edge_edits: Vec::new(), slots, spills: Vec::new() };
        for (site, edit) in edits {
            match site {
                Site::Nowhere => {}
                Site::Before(instruction) => draft.edits.push((instruction, edit)),
                Site::Edge(block, position) => draft.edge_edits.push(((block, position), edit)),
            }
        }
        draft.edge_edits.sort_by_key(|edit| edit.0);
        draft
    }

    fn is_last(&self, inst: Inst) -> bool {
        self.owners.get(inst.index() + 1) != Some(&self.owners[inst.index()])
    }
}

/// Turns regalloc2's places into ours.
struct Reader<'a> {
    classes: &'a Classes,
    slots: Vec<Slot>,
    /// Our slot for each of regalloc2's, which has no class.
    numbers: BTreeMap<(ClassId, usize), u32>,
    edits: Vec<(Site, Edit)>,
}

impl Reader<'_> {
    fn location(&mut self, class: ClassId, place: regalloc2::Allocation) -> Location {
        if let Some(register) = place.as_reg() {
            return Location::Register(register.hw_enc() as u8);
        }
        let slot = *self.numbers.entry((class, place.index())).or_insert_with(|| {
            self.slots.push(Slot { class, size: self.classes.get(class).size, count: 1 });
            self.slots.len() as u32 - 1
        });
        Location::Slot(SlotMember { slot, member: 0 })
    }

    fn with(&self, class: ClassId, action: Action) -> Edit {
        Edit { class, size: self.classes.get(class).size, count: 1, action }
    }

    fn edit(&self, class: ClassId, from: Location, to: Location) -> Option<Edit> {
        let action = match (from, to) {
            (Location::Register(from), Location::Register(to)) if from != to => Action::Move { from, to },
            (Location::Register(from), Location::Slot(to)) => Action::Spill { from, to },
            (Location::Slot(from), Location::Register(to)) => Action::Reload { from, to },
            _ => return None,
        };
        Some(self.with(class, action))
    }
}

impl regalloc2::Function for Function<'_> {
    fn num_insts(&self) -> usize {
        self.sites.len()
    }

    fn num_blocks(&self) -> usize {
        self.block_starts.len() - 1
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let [start, end] = [0, 1].map(|offset| Inst(self.block_starts[block.index() + offset]));
        InstRange::new(start, end)
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.successors[block.index()]
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.parameters[block.index()]
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.is_last(inst) && !self.is_branch(inst)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.is_last(inst) && !self.successors[self.owners[inst.index()] as usize].is_empty()
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.arguments[block.index()]
    }

    fn inst_operands(&self, inst: Inst) -> &[regalloc2::Operand] {
        &self.operands[inst.index()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        self.clobbers[inst.index()]
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
