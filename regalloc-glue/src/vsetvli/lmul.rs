//! Chooses the open LMULs. A region is a set of operations and values that get the same VLMAX, either because they have
//! to or because their values compete for the registers.

use std::collections::BTreeSet;

use opsmith_riscv::Vtype;

use super::RiscvBody;
use super::operation::ResolvedConfig;
use super::program::{Avl, ByReg, Program, RegId, Step};
use super::state::{RATIOS, Ratio, Vlen, VtypeSet, ratio};
use crate::error::{Error, VectorError};

/// A register or a step, as a member of a [`UnionFind`]. The root of a set also names the set.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(usize);

impl Node {
    fn register(register: RegId) -> Self {
        Self(register.index())
    }

    /// The steps are numbered after the registers.
    fn step(program: &Program<'_>, index: usize) -> Self {
        Self(program.register_count() + index)
    }
}

/// By node, its parent.
struct UnionFind(Vec<Node>);

impl UnionFind {
    fn find(&mut self, mut node: Node) -> Node {
        while self.0[node.0] != node {
            self.0[node.0] = self.0[self.0[node.0].0];
            node = self.0[node.0];
        }
        node
    }

    fn union(&mut self, nodes: impl IntoIterator<Item = Node>) {
        nodes.into_iter().reduce(|first, other| {
            let root = self.find(other);
            self.0[root.0] = self.find(first);
            first
        });
    }
}

/// The choice of LMUL for a whole function.
#[derive(Default)]
pub(super) struct Regions {
    /// By step, the ratio that a stated LMUL imposes on it.
    imposed: Vec<Option<Ratio>>,
    /// By node, its region.
    region: Vec<Node>,
    /// By region, the ratios that are left, or none if it has no choice. The last is being tried.
    choices: Vec<Vec<Ratio>>,
    /// The values that are live across a call, and so spilled at any LMUL.
    crosses_call: BTreeSet<RegId>,
}

impl Regions {
    /// `body` is only for the text of an error.
    pub fn new(program: &Program<'_>, body: &RiscvBody, vlen: Vlen) -> Result<Self, Error> {
        let requests = || program.steps.iter().enumerate().filter_map(|(index, step)| Some((index, step.request()?)));
        let mut this = Self::default();
        if requests().all(|(_, (request, _))| request.lmul.is_some()) {
            return Ok(this);
        }
        let node = |step| Node::step(program, step);
        let mut sets = same_vlmax_sets(program);
        let node_count = sets.0.len();
        // By set, the least and the greatest ratio that is stated in it.
        let mut stated: Vec<Option<(Ratio, Ratio)>> = vec![None; node_count];
        for (index, (request, _)) in requests() {
            if let Some(own) = request.lmul.map(|lmul| ratio(Vtype::new(request.sew, lmul))) {
                let (least, greatest) = stated[sets.find(node(index)).0].get_or_insert((own, own));
                (*least, *greatest) = (own.min(*least), own.max(*greatest));
            }
        }
        let mut free = Vec::new();
        this.imposed = vec![None; program.steps.len()];
        for (index, (request, valid)) in requests().filter(|(_, (request, _))| request.lmul.is_none()) {
            match stated[sets.find(node(index)).0] {
                None => free.push((index, request, valid)),
                Some((only, same)) if only == same && admits(&program.steps[index], request, valid, only, vlen) => {
                    this.imposed[index] = Some(only);
                }
                Some(_) => {
                    return Err(body.refuse(index, VectorError::NoLmulForVlmax));
                }
            }
        }

        this.crosses_call = union_live(program, &mut sets);
        this.region = (0..node_count).map(|node| sets.find(Node(node))).collect();
        this.choices = vec![Vec::new(); node_count];
        let (mut is_varying, mut widest) = (vec![false; node_count], vec![0; node_count]);
        for &(index, request, valid) in &free {
            let (Node(region), step) = (this.region[node(index).0], &program.steps[index]);
            let choices = &mut this.choices[region];
            if choices.is_empty() {
                choices.extend(RATIOS.rev());
            }
            choices.retain(|&ratio| admits(step, request, valid, ratio, vlen));
            if choices.is_empty() {
                return Err(body.refuse(index, VectorError::NoLmulForRegion));
            }
            is_varying[region] |= !matches!((step, request.length), (Step::Operation { .. }, Avl::Constant(_)));
            if let Step::Operation { operation, .. } = step {
                let widths = operation.operands.iter().filter(|it| it.has_lanes()).map(|it| it.width(request.sew));
                widest[region] = widths.fold(widest[region], u8::max);
            }
        }
        for (region, choices) in this.choices.iter_mut().enumerate() {
            let Some(&last) = choices.last() else { continue };
            // Once the widest operand fits one register, a smaller LMUL frees no more registers.
            choices.retain(|&ratio| ratio <= widest[region].max(last));
            // A region of constant lengths takes the smallest LMUL that holds them.
            choices.truncate(if is_varying[region] { choices.len() } else { 1 });
        }
        Ok(this)
    }

    /// By step, the type of each operation and grant under the current choice.
    pub fn vtypes(&self, program: &Program<'_>) -> Vec<Option<Vtype>> {
        let chosen = |index| self.choices[self.region.get(Node::step(program, index).0)?.0].last().copied();
        let ratio = |index: usize| self.imposed.get(index).copied().flatten().or_else(|| chosen(index)).unwrap_or(0);
        program.steps.iter().enumerate().map(|(index, step)| step.request()?.0.at(ratio(index))).collect()
    }

    /// Those of `spilled` that a smaller LMUL could keep in registers.
    pub fn spilled_by_pressure(&self, spilled: impl Iterator<Item = RegId>, program: &Program<'_>) -> Vec<RegId> {
        spilled.filter(|register| program.is_vector[*register] && !self.crosses_call.contains(register)).collect()
    }

    /// Moves the regions of these values on to their next smaller LMUL. False if none has one.
    pub fn shrink(&mut self, values: &[RegId]) -> bool {
        let mut has_shrunk = vec![false; self.choices.len()];
        for &Node(region) in values.iter().filter_map(|&register| self.region.get(Node::register(register).0)) {
            if !has_shrunk[region] && self.choices[region].len() > 1 {
                self.choices[region].pop();
                has_shrunk[region] = true;
            }
        }
        has_shrunk.contains(&true)
    }
}

/// Whether the step is valid at `ratio`. An operation with a constant length also has to be granted all of it, on every
/// processor of the target.
fn admits(step: &Step, request: ResolvedConfig, valid: VtypeSet, ratio: Ratio, vlen: Vlen) -> bool {
    let is_cut = match (step, request.length) {
        (Step::Operation { .. }, Avl::Constant(count)) => count > vlen.min_vlmax(ratio),
        _ => false,
    };
    !is_cut && request.at(ratio).is_some_and(|vtype| VtypeSet::only(vtype).is_within(valid))
}

/// Unites the steps and registers that have to have the same VLMAX for the program to be correct.
fn same_vlmax_sets(program: &Program<'_>) -> UnionFind {
    let registers = program.register_count();
    let mut sets = UnionFind((0..registers + program.steps.len()).map(Node).collect());
    let mut observing_vlmax = Vec::new();
    for (index, step) in program.steps.iter().enumerate() {
        let (request, shared, observes_length): (_, Vec<_>, _) = match step {
            Step::Operation { operation, granted, .. } if !operation.is_scalar_move() => {
                let mut shared = Vec::new();
                for operand in operation.operands.iter().filter(|it| it.has_lanes()) {
                    shared.extend(operand.members());
                }
                shared.extend(*granted);
                (operation.request, shared, !operation.is_elementwise())
            }
            &Step::Grant { request, result, .. } => (request, vec![result], true),
            Step::Move { to, from } => {
                sets.union([*to, *from].map(Node::register));
                continue;
            }
            _ => continue,
        };
        let length = if let Avl::Value(register) = request.length { Some(register) } else { None };
        sets.union(shared.into_iter().chain(length).map(Node::register).chain([Node::step(program, index)]));
        if observes_length && request.length == Avl::Max && request.lmul.is_none() {
            observing_vlmax.push(Node::step(program, index));
        }
    }
    sets.union(observing_vlmax);

    // A length that is computed from a granted length needs the same VLMAX as the grant.
    let (mut forward, mut backward) = (ByReg::filled(Vec::new(), registers), ByReg::filled(Vec::new(), registers));
    for (from, to) in program.steps.iter().flat_map(Step::scalar_flow) {
        forward[from].push(to);
        backward[to].push(from);
    }
    let after_grant = reached(program, &forward, program.steps.iter().filter_map(Step::granted).collect());
    let lengths = program.steps.iter().filter_map(|step| step.request()?.0.length.register());
    let before_use = reached(program, &backward, lengths.collect());
    for (from, to) in program.steps.iter().flat_map(Step::scalar_flow) {
        if after_grant[from] && before_use[to] {
            sets.union([from, to].map(Node::register));
        }
    }
    sets
}

/// The registers that `edges` lead to from `pending`, and those themselves.
fn reached(program: &Program<'_>, edges: &ByReg<Vec<RegId>>, mut pending: Vec<RegId>) -> ByReg<bool> {
    let mut is_reached = ByReg::filled(false, program.register_count());
    while let Some(register) = pending.pop() {
        if !std::mem::replace(&mut is_reached[register], true) {
            pending.extend(&edges[register]);
        }
    }
    is_reached
}

/// Unites the vector values that are live together, and returns those that are live across a call.
fn union_live(program: &Program<'_>, sets: &mut UnionFind) -> BTreeSet<RegId> {
    let mut crosses_call = BTreeSet::new();
    program.solve_backwards(|block, successors: &mut dyn Iterator<Item = &BTreeSet<RegId>>, entry| {
        // `collect` and `append` would each compile a way of their own to build a tree.
        let mut live = BTreeSet::new();
        successors.flatten().for_each(|&register| _ = live.insert(register));
        sets.union(live.iter().copied().map(Node::register));
        for step in program.steps[program.range(block)].iter().rev() {
            let accesses = step.vector_accesses(program);
            let touched = accesses.iter().map(|it| it.register);
            sets.union(touched.chain(live.first().copied()).map(Node::register));
            accesses.iter().filter(|it| !it.is_use).for_each(|it| _ = live.remove(&it.register));
            if let Step::Other { is_call: true, .. } = step {
                crosses_call.extend(&live);
            }
            live.extend(accesses.iter().filter(|it| it.is_use).map(|it| it.register));
        }
        let known = entry.len();
        entry.extend(&live);
        entry.len() != known
    });
    crosses_call
}
