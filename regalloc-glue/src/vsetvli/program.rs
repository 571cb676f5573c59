//! A function as the analyses of this stage see it. Step n is item n of the body.

use std::collections::HashMap;
use std::ops::{Index, IndexMut, Range};

use opsmith_core::{Operand, RegisterClass};
use opsmith_regalloc::{ControlFlow, Problem};
use opsmith_riscv::state::{FFLAGS, VL, VXSAT};
use opsmith_riscv::{Features, FormId, Inst, Lmul, Vtype};

use super::RiscvBody;
use super::classify::{extracts_first_element, is_ecall, state_access};
use super::config::{Config, Context, Length};
use super::moves::passes_vector;
use super::operation::{Operation, ResolvedConfig, all_types};
use super::state::{Vlen, VtypeSet};
use super::visit::visit;
use crate::error::{Error, VectorError};
use crate::ir::Item;
use crate::register::Virtual;

/// A virtual register or a member of a group, numbered densely. The members of a group have consecutive numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RegId(u32);

impl RegId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The member `steps` further in its group.
    pub fn after(self, steps: u8) -> Self {
        Self(self.0 + u32::from(steps))
    }
}

/// A table with an entry for each [`RegId`].
pub(super) struct ByReg<T>(Vec<T>);

impl<T: Clone> ByReg<T> {
    pub fn filled(value: T, count: usize) -> Self {
        Self(vec![value; count])
    }
}

impl<T> Index<RegId> for ByReg<T> {
    type Output = T;

    fn index(&self, register: RegId) -> &T {
        &self.0[register.index()]
    }
}

impl<T> IndexMut<RegId> for ByReg<T> {
    fn index_mut(&mut self, register: RegId) -> &mut T {
        &mut self.0[register.index()]
    }
}

/// A use or a def of a vector register.
#[derive(Clone, Copy)]
pub(super) struct VectorAccess {
    pub register: RegId,
    /// Whether the value from before the step matters.
    pub is_use: bool,
}

/// An application vector length: the number of elements that `vsetvli` is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Avl {
    Constant(u32),
    Value(RegId),
    Max,
}

impl Avl {
    pub fn register(self) -> Option<RegId> {
        if let Self::Value(register) = self { Some(register) } else { None }
    }
}

pub(super) enum Step {
    /// A vector operation. For a fault-only-first load, `granted` gets the length that it leaves.
    Operation {
        operation: Operation,
        writes: Vec<RegId>,
        granted: Option<RegId>,
    },
    /// `vector_length`: `result` gets the length that `request` is granted.
    Grant {
        request: ResolvedConfig,
        valid: VtypeSet,
        result: RegId,
    },
    /// A general register gets a constant or the value of another.
    Assign {
        to: RegId,
        from: Avl,
    },
    /// A copy of a vector.
    Move {
        to: RegId,
        from: RegId,
    },
    Other {
        reads: Vec<RegId>,
        writes: Vec<RegId>,
        is_call: bool,
        clobbers_state: bool,
    },
}

pub(super) struct Program<'a> {
    problem: &'a Problem,
    pub flow: ControlFlow,
    pub steps: Vec<Step>,
    pub virtuals: ByReg<Virtual>,
    pub is_vector: ByReg<bool>,
    /// Whether its value may become a length.
    pub is_length: ByReg<bool>,
    /// Whether the function reads `fflags` or `vxsat`. Setting them is then a side effect.
    pub reads_flags: bool,
    /// Whether the first block's edges stand for entries from outside. No code can be put on those.
    pub has_outer_entries: bool,
    /// By value, its first register.
    firsts: Vec<RegId>,
}

impl<'a> Program<'a> {
    /// `problem` describes `body`.
    pub fn new(body: &RiscvBody, problem: &'a Problem, target: &Features) -> Result<Self, Error> {
        let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
        let (mut virtuals, mut is_vector, mut firsts) = (Vec::new(), Vec::new(), Vec::new());
        for (value, info) in body.values.ids().zip(body.values.iter()) {
            firsts.push(RegId(virtuals.len() as u32));
            virtuals.extend((0..info.count).map(|member| body.register(value).after(member)));
            is_vector.resize(virtuals.len(), info.class == RegisterClass::Vector);
        }
        let mut this = Self {
            problem,
            flow,
            steps: Vec::new(),
            is_length: ByReg::filled(false, virtuals.len()),
            virtuals: ByReg(virtuals),
            is_vector: ByReg(is_vector),
            reads_flags: false,
            has_outer_entries: matches!(body.items[1], Item::Entries(_)),
            firsts,
        };
        let mut valid = HashMap::new();
        for index in 0..body.items.len() {
            let step = this.step(body, index, target, &mut valid)?;
            this.steps.push(step);
        }
        this.fold_constants();
        for step in &this.steps {
            let length = step.request().and_then(|(request, _)| request.length.register());
            let copied =
                if let Step::Assign { to, from: Avl::Value(from) } = *step { vec![to, from] } else { Vec::new() };
            length.into_iter().chain(step.granted()).chain(copied).for_each(|it| this.is_length[it] = true);
        }
        Ok(this)
    }

    pub fn reg(&self, register: Virtual) -> Option<RegId> {
        register.member().map(|member| self.firsts[member.value.0 as usize].after(member.index))
    }

    pub fn register_count(&self) -> usize {
        self.virtuals.0.len()
    }

    fn step(
        &mut self,
        body: &RiscvBody,
        index: usize,
        target: &Features,
        known: &mut HashMap<FormId, VtypeSet>,
    ) -> Result<Step, Error> {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for operand in self.problem.operands(index) {
            let Some(first) = self.firsts.get(operand.part.value.0 as usize) else { continue };
            for member in 0..operand.part.count {
                let register = first.after(operand.part.first + member);
                reads.extend(operand.access.needs_value().then_some(register));
                writes.extend(operand.access.writes().then_some(register));
            }
        }
        let (mut is_call, mut clobbers_state) = (false, false);
        let item = &body.items[index];
        match *item {
            Item::Inst { ref inst, context: Context::Operation(config), .. } => {
                let valid = || valid_types(&|vtype| inst.check_vtype(vtype, target));
                // The valid types are cached by form. That fails with a machine register, whose number rules out the
                // groups that cannot start there.
                let valid =
                    if names_machine_vector(inst) { valid() } else { *known.entry(inst.form()).or_insert_with(valid) };
                let operation =
                    Operation::new(inst, self.request(config), valid, Vlen::of(target), |register| self.reg(register));
                return Ok(Step::Operation { operation, writes, granted: None });
            }
            Item::Inst { context: Context::Grant(config), .. } => {
                let valid = valid_types(&|vtype| vtype.check(target));
                return Ok(Step::Grant { request: self.request(config), valid, result: writes[0] });
            }
            Item::Inst { context: Context::ReadVl, .. } => {
                if let Some(Step::Operation { granted, writes: all, .. }) = self.steps.last_mut() {
                    *granted = writes.pop();
                    all.extend(*granted);
                }
            }
            Item::Inst { ref inst, .. } if state_access(inst, VL).is_any() => {
                return Err(body.refuse(index, VectorError::ExplicitState));
            }
            Item::Inst { ref inst, .. } if inst.form().mnemonic().starts_with("csrr") => {
                self.reads_flags |= state_access(inst, FFLAGS).reads || state_access(inst, VXSAT).reads;
            }
            Item::Inst { ref inst, .. } if extracts_first_element(inst) => {
                return Err(body.refuse(index, VectorError::NeedsElementWidth));
            }
            Item::Inst { ref inst, .. } => clobbers_state = is_ecall(inst),
            Item::Copy { to, from, .. } if let (Some(to), Some(from)) = (self.reg(to), self.reg(from)) => {
                let is_vector = self.is_vector[to];
                return Ok(if is_vector {
                    Step::Move { to, from }
                } else {
                    Step::Assign { to, from: Avl::Value(from) }
                });
            }
            Item::Constant { to, bits, .. } if let (Some(to), Ok(count)) = (self.reg(to), bits.try_into()) => {
                return Ok(Step::Assign { to, from: Avl::Constant(count) });
            }
            Item::Call(_) => (is_call, clobbers_state) = (true, true),
            // A vector of a fixed size is moved under a type of its own.
            Item::Fetch { .. } | Item::Store { .. } => clobbers_state = passes_vector(item),
            _ => {}
        }
        Ok(Step::Other { reads, writes, is_call, clobbers_state })
    }

    fn request(&self, Config { sew, lmul, length, keeps_tail, keeps_masked }: Config) -> ResolvedConfig {
        let length = match length {
            Length::Constant(count) => Avl::Constant(count),
            Length::Value(register) => Avl::Value(self.reg(register.value()).expect("the builder has copied it")),
            Length::Max => Avl::Max,
        };
        ResolvedConfig { sew, lmul, length, keeps_tail, keeps_masked }
    }

    /// Replaces a length register whose every def is the same constant by that constant. Requests with an open LMUL are
    /// left alone, because a constant length would constrain their LMUL.
    fn fold_constants(&mut self) {
        let mut values = ByReg::filled(None, self.register_count());
        for step in &self.steps {
            let value = if let Step::Assign { from: from @ Avl::Constant(_), .. } = *step { Some(from) } else { None };
            for &register in step.scalar_writes() {
                let known = &mut values[register];
                *known = Some(value.filter(|_| known.is_none_or(|known| known == value)));
            }
        }
        for step in &mut self.steps {
            if let Step::Operation { operation: Operation { request, .. }, .. } | Step::Grant { request, .. } = step
                && let (Some(_), Avl::Value(register)) = (request.lmul, request.length)
            {
                request.length = values[register].flatten().unwrap_or(request.length);
            }
        }
    }

    pub fn block_count(&self) -> usize {
        self.problem.block_count()
    }

    pub fn range(&self, block: usize) -> Range<usize> {
        self.problem.instructions(block)
    }

    pub fn successors(&self, block: usize) -> &[u32] {
        self.problem.successors(block)
    }

    /// A backward dataflow analysis. `update` gets a block, the facts at the start of its successors, and the facts at
    /// its own start. It returns whether it has changed those. It may only add facts, or the analysis may not end.
    pub fn solve_backwards<T: Default + Clone>(
        &self,
        mut update: impl FnMut(usize, &mut dyn Iterator<Item = &T>, &mut T) -> bool,
    ) {
        let mut entries = vec![T::default(); self.block_count()];
        let mut is_stale = vec![true; entries.len()];
        let mut has_work = true;
        while std::mem::take(&mut has_work) {
            for block in self.flow.order().iter().rev().map(|&block| block as usize) {
                if !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                let mut entry = entries[block].clone();
                if update(block, &mut self.successors(block).iter().map(|&next| &entries[next as usize]), &mut entry) {
                    entries[block] = entry;
                    self.flow.predecessors(block).iter().for_each(|&before| is_stale[before as usize] = true);
                    has_work = true;
                }
            }
        }
    }
}

fn valid_types(check: &dyn Fn(Vtype) -> Result<(), opsmith_core::Error>) -> VtypeSet {
    all_types().filter(|&vtype| check(vtype).is_ok()).map(VtypeSet::only).collect()
}

fn names_machine_vector(inst: &Inst<Virtual>) -> bool {
    let mut found = false;
    visit(inst, &mut |operand| {
        if let Operand::Register(register, usage) = operand {
            found |= usage.class == RegisterClass::Vector && register.value_id().is_none();
        }
    });
    found
}

impl Step {
    /// Its configuration and its valid types. A scalar move ignores LMUL, so it gets LMUL 1.
    pub fn request(&self) -> Option<(ResolvedConfig, VtypeSet)> {
        match self {
            Self::Operation { operation, .. } if operation.is_scalar_move() => {
                Some((ResolvedConfig { lmul: Some(Lmul::M1), ..operation.request }, operation.valid))
            }
            Self::Operation { operation, .. } => Some((operation.request, operation.valid)),
            &Self::Grant { request, valid, .. } => Some((request, valid)),
            _ => None,
        }
    }

    /// The register that gets a granted length.
    pub fn granted(&self) -> Option<RegId> {
        match *self {
            Self::Operation { granted, .. } => granted,
            Self::Grant { result, .. } => Some(result),
            _ => None,
        }
    }

    /// Every scalar register that it writes. The list may have vector registers too.
    pub fn scalar_writes(&self) -> &[RegId] {
        match self {
            Self::Operation { writes, .. } | Self::Other { writes, .. } => writes,
            Self::Grant { result: to, .. } | Self::Assign { to, .. } => std::slice::from_ref(to),
            Self::Move { .. } => &[],
        }
    }

    /// The data flow outside the vector unit, as pairs of a source and a destination.
    pub fn scalar_flow(&self) -> Vec<(RegId, RegId)> {
        match self {
            &Self::Assign { to, from: Avl::Value(from) } => vec![(from, to)],
            Self::Other { reads, writes, .. } => {
                let mut flow = Vec::with_capacity(reads.len() * writes.len());
                for &from in reads {
                    flow.extend(writes.iter().map(|&to| (from, to)));
                }
                flow
            }
            _ => Vec::new(),
        }
    }

    pub fn vector_accesses(&self, program: &Program<'_>) -> Vec<VectorAccess> {
        let access = |register, is_use| VectorAccess { register, is_use };
        match self {
            Self::Operation { operation, .. } => {
                let mut accesses = Vec::new();
                for operand in &operation.operands {
                    for member in operand.members() {
                        accesses.push(access(member, operand.is_read || operation.request.keeps_tail));
                    }
                }
                accesses
            }
            &Self::Move { to, from } => vec![access(to, false), access(from, true)],
            Self::Other { reads, writes, .. } => {
                let all = writes.iter().map(|&it| access(it, false)).chain(reads.iter().map(|&it| access(it, true)));
                all.filter(|it| program.is_vector[it.register]).collect()
            }
            _ => Vec::new(),
        }
    }
}
