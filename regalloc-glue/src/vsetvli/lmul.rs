//! Which operations with an open LMUL have to share one VLMAX, and which VLMAX they can have.

use std::collections::{BTreeMap, BTreeSet};

use opsmith_riscv::Vtype;

use super::operation::{Request, Valid};
use super::program::{Avl, Program, Reg, Step};
use super::state::{RATIOS, Ratio, Types, Vlen, ratio};

/// Sets that only ever merge. The registers come first, then the steps.
struct Partition(Vec<usize>);

impl Partition {
    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn unite(&mut self, members: impl IntoIterator<Item = usize>) {
        members.into_iter().reduce(|first, other| {
            let root = self.find(other);
            self.0[root] = self.find(first);
            first
        });
    }
}

/// The choice of LMUL for a whole function.
#[derive(Default)]
pub(super) struct Regions {
    /// By step, the ratio that a stated LMUL imposes on it.
    imposed: BTreeMap<usize, Ratio>,
    /// By register and then by step, its region.
    region: Vec<usize>,
    /// For each region with a choice, the ratios that are left. The last is being tried.
    choices: BTreeMap<usize, Vec<Ratio>>,
    /// Values that a call forces into memory at any LMUL.
    crosses_call: BTreeSet<Reg>,
}

/// The step at fault, and why.
pub(super) type Refusal = (usize, &'static str);

impl Regions {
    pub fn new(program: &Program<'_>, vlen: Vlen) -> Result<Self, Refusal> {
        let requests = || program.steps.iter().enumerate().filter_map(|(index, step)| Some((index, step.request()?)));
        let mut this = Self::default();
        if requests().all(|(_, (request, _))| request.lmul.is_some()) {
            return Ok(this);
        }
        let node = |step| program.is_vector.len() + step;
        let mut sets = families(program);
        let mut stated = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, (request, _)) in requests() {
            let own = request.lmul.map(|lmul| ratio(Vtype::new(request.sew, lmul)));
            stated.entry(sets.find(node(index))).or_default().extend(own);
        }
        let mut free = Vec::new();
        for (index, (request, valid)) in requests().filter(|(_, (request, _))| request.lmul.is_none()) {
            let ratios = &stated[&sets.find(node(index))];
            match ratios.first() {
                None => free.push((index, request, valid)),
                Some(&only) if ratios.len() == 1 && admits(&program.steps[index], request, valid, only, vlen) => {
                    this.imposed.insert(index, only);
                }
                Some(_) => {
                    return Err((index, "no LMUL gives it the VLMAX of those that share its values or its length"));
                }
            }
        }

        this.crosses_call = unite_live(program, &mut sets);
        this.region = (0..sets.0.len()).map(|member| sets.find(member)).collect();
        let mut varying = BTreeSet::new();
        for &(index, request, valid) in &free {
            let region = this.region[node(index)];
            let choices = this.choices.entry(region).or_insert_with(|| RATIOS.rev().collect());
            choices.retain(|&ratio| admits(&program.steps[index], request, valid, ratio, vlen));
            if choices.is_empty() {
                return Err((index, "no LMUL suits both it and the instructions whose values are live with its own"));
            }
            if !matches!((&program.steps[index], request.length), (Step::Operation { .. }, Avl::Constant(_))) {
                varying.insert(region);
            }
        }
        // Once the widest operand has one register, a smaller LMUL frees no more.
        let mut widest = BTreeMap::new();
        for &(index, request, _) in &free {
            if let Step::Operation { operation, .. } = &program.steps[index] {
                let widths = operation.operands.iter().filter(|it| it.has_lanes()).map(|it| it.width(request.sew));
                let known = widest.entry(this.region[node(index)]).or_insert(0);
                *known = widths.fold(*known, u8::max);
            }
        }
        for (region, choices) in &mut this.choices {
            let floor = widest.get(region).copied().unwrap_or(0).max(choices[choices.len() - 1]);
            choices.retain(|&ratio| ratio <= floor);
            // A constant length gains nothing from more room than it needs.
            choices.truncate(if varying.contains(region) { choices.len() } else { 1 });
        }
        Ok(this)
    }

    /// By step, the type of each operation and grant under the current choice.
    pub fn vtypes(&self, program: &Program<'_>) -> Vec<Option<Vtype>> {
        let chosen = |index| self.choices.get(self.region.get(program.is_vector.len() + index)?)?.last();
        let ratio = |index| self.imposed.get(&index).or_else(|| chosen(index)).copied().unwrap_or(0);
        program.steps.iter().enumerate().map(|(index, step)| step.request()?.0.at(ratio(index))).collect()
    }

    /// Those of `spilled` that a smaller LMUL could keep in registers.
    pub fn spilled_for_room(&self, spilled: impl Iterator<Item = Reg>, program: &Program<'_>) -> Vec<Reg> {
        spilled
            .filter(|register| program.is_vector[*register as usize] && !self.crosses_call.contains(register))
            .collect()
    }

    /// Moves the regions of these values on to their next smaller LMUL. False if none has one.
    pub fn shrink(&mut self, crowded: &[Reg]) -> bool {
        let regions: BTreeSet<_> = crowded.iter().filter_map(|&register| self.region.get(register as usize)).collect();
        let open = self.choices.iter_mut().filter(|(region, choices)| regions.contains(region) && choices.len() > 1);
        open.filter_map(|(_, choices)| choices.pop()).count() > 0
    }
}

/// An operation must get all of a constant length, on every processor of the target.
fn admits(step: &Step, request: Request, valid: Valid, ratio: Ratio, vlen: Vlen) -> bool {
    let is_cut =
        matches!((step, request.length), (Step::Operation { .. }, Avl::Constant(count)) if count > vlen.holds(ratio));
    !is_cut && request.at(ratio).is_some_and(|vtype| Types::only(vtype).is_within(valid))
}

/// Unites the steps that are only right if they have the same VLMAX.
fn families(program: &Program<'_>) -> Partition {
    let registers = program.is_vector.len();
    let mut sets = Partition((0..registers + program.steps.len()).collect());
    let mut showing_max = Vec::new();
    for (index, step) in program.steps.iter().enumerate() {
        let (request, shared, shows_length): (_, Vec<_>, _) = match step {
            Step::Operation { operation, granted, .. } if !operation.is_scalar_move() => {
                let vectors = operation.operands.iter().filter(|it| it.has_lanes()).flat_map(|it| it.members());
                (operation.request, vectors.chain(*granted).collect(), !operation.is_elementwise())
            }
            &Step::Grant { request, result, .. } => (request, vec![result], true),
            Step::Move { to, from } => {
                sets.unite([*to as usize, *from as usize]);
                continue;
            }
            _ => continue,
        };
        let length = if let Avl::Value(register) = request.length { Some(register) } else { None };
        sets.unite(shared.into_iter().chain(length).map(|register| register as usize).chain([registers + index]));
        if shows_length && request.length == Avl::Max && request.lmul.is_none() {
            showing_max.push(registers + index);
        }
    }
    sets.unite(showing_max);

    // So does a length that is computed from a granted one.
    let (mut forward, mut backward) = (vec![Vec::new(); registers], vec![Vec::new(); registers]);
    for (from, to) in program.steps.iter().flat_map(Step::scalar_flow) {
        forward[from as usize].push(to);
        backward[to as usize].push(from);
    }
    let after_grant = reached(&forward, program.steps.iter().filter_map(Step::granted).collect());
    let lengths = program.steps.iter().filter_map(|step| step.request()?.0.length.register());
    let before_use = reached(&backward, lengths.collect());
    for (from, to) in program.steps.iter().flat_map(Step::scalar_flow) {
        if after_grant[from as usize] && before_use[to as usize] {
            sets.unite([from as usize, to as usize]);
        }
    }
    sets
}

fn reached(edges: &[Vec<Reg>], mut pending: Vec<Reg>) -> Vec<bool> {
    let mut is_reached = vec![false; edges.len()];
    while let Some(register) = pending.pop() {
        if !std::mem::replace(&mut is_reached[register as usize], true) {
            pending.extend(&edges[register as usize]);
        }
    }
    is_reached
}

/// Unites the vector values that are live together, and returns those that are live across a call.
fn unite_live(program: &Program<'_>, sets: &mut Partition) -> BTreeSet<Reg> {
    let mut crosses_call = BTreeSet::new();
    program.solve_backwards(|block, successors: &mut dyn Iterator<Item = &BTreeSet<Reg>>, entry| {
        let mut live: BTreeSet<Reg> = successors.flatten().copied().collect();
        sets.unite(live.iter().map(|&register| register as usize));
        for step in program.steps[program.range(block)].iter().rev() {
            let accesses = step.vector_accesses(program);
            let touched = accesses.iter().map(|&(register, _)| register);
            sets.unite(touched.chain(live.first().copied()).map(|register| register as usize));
            accesses.iter().filter(|(_, is_read)| !is_read).for_each(|(register, _)| _ = live.remove(register));
            if let Step::Other { is_call: true, .. } = step {
                crosses_call.extend(&live);
            }
            live.extend(accesses.iter().filter(|(_, is_read)| *is_read).map(|&(register, _)| register));
        }
        let known = entry.len();
        entry.append(&mut live);
        entry.len() != known
    });
    crosses_call
}
