//! A function as the vector passes see it. Step n is item n of the body.

use std::collections::HashMap;
use std::ops::Range;

use opsmith_core::{Operand, RegisterClass};
use opsmith_regalloc::{ControlFlow, Problem};
use opsmith_riscv::state::{FFLAGS, VL, VXSAT};
use opsmith_riscv::{Features, FormId, Inst, Lmul, Vtype};

use super::RiscvBody;
use super::classify::{extracts_first_element, is_ecall, state_access};
use super::config::{Config, Context, Length};
use super::moves::passes_vector;
use super::operation::{Operation, Request, Valid, all_types};
use super::state::{Types, Vlen};
use crate::error::Error;
use crate::ir::Item;
use crate::register::Virtual;

/// A virtual register or a member of a group. The members of one follow each other.
pub(super) type Reg = u32;

/// A requested length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Avl {
    Constant(u32),
    Value(Reg),
    Max,
}

impl Avl {
    pub fn register(self) -> Option<Reg> {
        if let Self::Value(register) = self { Some(register) } else { None }
    }
}

pub(super) enum Step {
    /// `granted` gets the length that a fault-only-first load leaves.
    Operation {
        operation: Operation,
        writes: Vec<Reg>,
        granted: Option<Reg>,
    },
    Grant {
        request: Request,
        valid: Valid,
        result: Reg,
    },
    /// A general register gets a constant or the value of another.
    Assign {
        to: Reg,
        from: Avl,
    },
    /// A copy of a vector.
    Move {
        to: Reg,
        from: Reg,
    },
    Other {
        reads: Vec<Reg>,
        writes: Vec<Reg>,
        is_call: bool,
        loses_state: bool,
    },
}

pub(super) struct Program<'a> {
    problem: &'a Problem,
    pub flow: ControlFlow,
    pub steps: Vec<Step>,
    /// By register.
    pub virtuals: Vec<Virtual>,
    pub is_vector: Vec<bool>,
    /// Whether its value may become a length.
    pub is_length: Vec<bool>,
    /// Whether it looks at the accrued flags, which makes them a side effect.
    pub reads_flags: bool,
    /// Whether the first block's edges stand for entries from outside, on which nothing can run.
    pub has_outer_entries: bool,
    /// By value, its first register.
    firsts: Vec<Reg>,
}

impl<'a> Program<'a> {
    /// `problem` describes `body`.
    pub fn new(body: &RiscvBody, problem: &'a Problem, target: &Features) -> Result<Self, Error> {
        let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
        let (steps, virtuals, is_vector, is_length, firsts) = Default::default();
        let mut this = Self {
            problem,
            flow,
            steps,
            virtuals,
            is_vector,
            is_length,
            reads_flags: false,
            has_outer_entries: matches!(body.items[1], Item::Entries(_)),
            firsts,
        };
        for (index, shape) in body.values.iter().enumerate() {
            this.firsts.push(this.virtuals.len() as Reg);
            this.virtuals.extend((0..shape.count).map(|member| body.register(index).after(member)));
            this.is_vector.resize(this.virtuals.len(), shape.class == RegisterClass::Vector);
        }
        this.is_length.resize(this.virtuals.len(), false);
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
            length.into_iter().chain(step.granted()).chain(copied).for_each(|it| this.is_length[it as usize] = true);
        }
        Ok(this)
    }

    pub fn reg(&self, register: Virtual) -> Option<Reg> {
        register.part().map(|(index, member)| self.firsts[index] + Reg::from(member))
    }

    fn step(
        &mut self,
        body: &RiscvBody,
        index: usize,
        target: &Features,
        known: &mut HashMap<FormId, Valid>,
    ) -> Result<Step, Error> {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for operand in self.problem.operands(index) {
            let Some(first) = self.firsts.get(operand.part.value.0 as usize) else { continue };
            let registers = (0..operand.part.count).map(|member| first + Reg::from(operand.part.first + member));
            reads.extend(registers.clone().filter(|_| operand.access.needs_value()));
            writes.extend(registers.filter(|_| operand.access.writes()));
        }
        let (mut is_call, mut loses_state) = (false, false);
        let item = &body.items[index];
        match *item {
            Item::Inst { ref inst, context: Context::Operation(config), .. } => {
                let valid = || valid_types(|vtype| inst.check_vtype(vtype, target));
                // A machine register's number rules out the groups that cannot start there.
                let valid =
                    if names_machine_vector(inst) { valid() } else { *known.entry(inst.form()).or_insert_with(valid) };
                let operation =
                    Operation::new(inst, self.request(config), valid, Vlen::of(target), |register| self.reg(register));
                return Ok(Step::Operation { operation, writes, granted: None });
            }
            Item::Inst { context: Context::Grant(config), .. } => {
                let valid = valid_types(|vtype| vtype.check(target));
                return Ok(Step::Grant { request: self.request(config), valid, result: writes[0] });
            }
            Item::Inst { context: Context::Remainder, .. } => {
                if let Some(Step::Operation { granted, writes: all, .. }) = self.steps.last_mut() {
                    *granted = writes.pop();
                    all.extend(*granted);
                }
            }
            Item::Inst { ref inst, .. } if state_access(inst, VL).is_any() => {
                return Err(body.refuse(index, "the builder owns vl and vtype in a function that uses `vector`"));
            }
            Item::Inst { ref inst, .. } if inst.form().mnemonic().starts_with("csrr") => {
                self.reads_flags |= state_access(inst, FFLAGS).reads || state_access(inst, VXSAT).reads;
            }
            Item::Inst { ref inst, .. } if extracts_first_element(inst) => {
                return Err(body.refuse(index, "it needs its element width: use `vector`"));
            }
            Item::Inst { ref inst, .. } => loses_state = is_ecall(inst),
            Item::Copy { to, from, .. } if let (Some(to), Some(from)) = (self.reg(to), self.reg(from)) => {
                let is_vector = self.is_vector[to as usize];
                return Ok(if is_vector {
                    Step::Move { to, from }
                } else {
                    Step::Assign { to, from: Avl::Value(from) }
                });
            }
            Item::Constant { to, bits, .. } if let (Some(to), Ok(count)) = (self.reg(to), bits.try_into()) => {
                return Ok(Step::Assign { to, from: Avl::Constant(count) });
            }
            Item::Call(_) => (is_call, loses_state) = (true, true),
            // A vector of a fixed size is moved under a type of its own.
            Item::Fetch { .. } | Item::Store { .. } => loses_state = passes_vector(item),
            _ => {}
        }
        Ok(Step::Other { reads, writes, is_call, loses_state })
    }

    fn request(&self, Config { sew, lmul, length, keeps_tail, keeps_masked }: Config) -> Request {
        let length = match length {
            Length::Constant(count) => Avl::Constant(count),
            Length::Value(register) => Avl::Value(self.reg(register.value()).expect("the builder has copied it")),
            Length::Max => Avl::Max,
        };
        Request { sew, lmul, length, keeps_tail, keeps_masked }
    }

    /// A length in a register that only ever gets one constant is that constant. An open LMUL would then have to hold
    /// it, so those requests stay.
    fn fold_constants(&mut self) {
        let mut values = vec![None; self.virtuals.len()];
        for step in &self.steps {
            let value = if let Step::Assign { from: from @ Avl::Constant(_), .. } = *step { Some(from) } else { None };
            for &register in step.scalar_writes() {
                let known = &mut values[register as usize];
                *known = Some(value.filter(|_| known.is_none_or(|known| known == value)));
            }
        }
        for step in &mut self.steps {
            if let Step::Operation { operation: Operation { request, .. }, .. } | Step::Grant { request, .. } = step
                && let (Some(_), Avl::Value(register)) = (request.lmul, request.length)
            {
                request.length = values[register as usize].flatten().unwrap_or(request.length);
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

    /// Calls `update` with a block, the facts of its successors and its own, until it reports no more change. It has to
    /// add to its own facts and never replace them, or this may not end.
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

fn valid_types(check: impl Fn(Vtype) -> Result<(), opsmith_core::Error>) -> Valid {
    all_types().filter(|&vtype| check(vtype).is_ok()).map(Types::only).collect()
}

fn names_machine_vector(inst: &Inst<Virtual>) -> bool {
    let mut found = false;
    inst.visit(|operand| {
        if let Operand::Register(register, usage) = operand {
            found |= usage.class == RegisterClass::Vector && register.part().is_none();
        }
    });
    found
}

impl Step {
    /// A scalar move has no LMUL to choose.
    pub fn request(&self) -> Option<(Request, Valid)> {
        match self {
            Self::Operation { operation, .. } if operation.is_scalar_move() => {
                Some((Request { lmul: Some(Lmul::M1), ..operation.request }, operation.valid))
            }
            Self::Operation { operation, .. } => Some((operation.request, operation.valid)),
            &Self::Grant { request, valid, .. } => Some((request, valid)),
            _ => None,
        }
    }

    /// The register that gets a granted length.
    pub fn granted(&self) -> Option<Reg> {
        match *self {
            Self::Operation { granted, .. } => granted,
            Self::Grant { result, .. } => Some(result),
            _ => None,
        }
    }

    /// All scalar registers that it writes, perhaps among vectors.
    pub fn scalar_writes(&self) -> &[Reg] {
        match self {
            Self::Operation { writes, .. } | Self::Other { writes, .. } => writes,
            Self::Grant { result: to, .. } | Self::Assign { to, .. } => std::slice::from_ref(to),
            Self::Move { .. } => &[],
        }
    }

    /// Each register with one whose new value it goes into, outside the vector unit.
    pub fn scalar_flow(&self) -> Vec<(Reg, Reg)> {
        match self {
            &Self::Assign { to, from: Avl::Value(from) } => vec![(from, to)],
            Self::Other { reads, writes, .. } => {
                reads.iter().flat_map(|&from| writes.iter().map(move |&to| (from, to))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Each vector register, and whether its old value matters.
    pub fn vector_accesses(&self, program: &Program<'_>) -> Vec<(Reg, bool)> {
        match self {
            Self::Operation { operation, .. } => {
                let operands = operation.operands.iter();
                let keeps_tail = operation.request.keeps_tail;
                operands.flat_map(|it| it.members().map(move |member| (member, it.is_read || keeps_tail))).collect()
            }
            &Self::Move { to, from } => vec![(to, false), (from, true)],
            Self::Other { reads, writes, .. } => {
                let all = writes.iter().map(|&it| (it, false)).chain(reads.iter().map(|&it| (it, true)));
                all.filter(|&(register, _)| program.is_vector[register as usize]).collect()
            }
            _ => Vec::new(),
        }
    }
}
