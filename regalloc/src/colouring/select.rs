//! Orders the nodes by simplification, and gives each the best colour that is left, if any.
//!
//! A node is a variable that has not been merged away, or a whole group under the number of its first member.

use std::cmp::Reverse;
use std::ops::Range;

use super::displace::Contest;
use super::graph::Graph;
use super::variables::Variable;
use crate::lists::{Lists, NONE};
use crate::lives::Lives;
use crate::{AllocationError, AllocationErrorKind, ClassId, Registers};

/// What it costs to take a register that a neighbour has a use for: enough to break ties.
const COURTESY: f32 = 0.01;

/// Whether a variable has a register (0), wants it (1) or neither (2), and which: to be read without a branch.
fn tag(variable: &Variable) -> [u8; 2] {
    variable.colour.map(|colour| [0, colour]).or(variable.hint.map(|hint| [1, hint])).unwrap_or([2, 0])
}

/// What is known of the choices so far.
struct Selection {
    /// For each variable, the others that it would like to share a register with.
    partners: Lists<(u32, f32)>,
    wishes: Lists<(u8, f32)>,
    /// The [`tag`] of each variable.
    tags: Vec<[u8; 2]>,
    /// The sets of variables that are read together and could overload a bank, with their weights.
    sources: Lists<u32>,
    source_weights: Vec<f32>,
    /// For each variable, the sets that it is in.
    source_sets: Lists<u32>,
    /// For each class, how much of its order is in use.
    reach: Vec<usize>,
    /// For each member of the current node, the registers that neighbours have and those that they want.
    members: Vec<(Registers, Registers)>,
    /// What each first register would save the current node.
    savings: Vec<(u8, f32)>,
    bank_costs: Vec<f32>,
}

impl Graph<'_> {
    pub fn colour(&mut self, lives: &Lives, bank_weight: f32) -> Result<(), AllocationError> {
        self.flatten();
        let mut selection = self.prepare(lives, bank_weight);
        let (mut pending, mut contest) = (self.simplify(), Contest::default());
        pending.reverse();
        while let Some(node) = pending.pop() {
            let (is_pinned, waiting) = (self.is_pinned(node), pending.len());
            let first = match self.choose(node, is_pinned, &mut selection) {
                Some(first) => first,
                None if is_pinned => {
                    self.displace(node, &mut contest, &mut pending).ok_or_else(|| self.no_room(lives, node))?
                }
                None => continue,
            };
            let Variable { value, class, .. } = self.variables[node as usize];
            for (member, variable) in self.members(node).enumerate() {
                let colour = self.machine[class].step(self.problem.value(value), first, member as i32);
                self.variables[variable].colour = colour;
            }
            for variable in pending[waiting..].iter().chain([&node]).flat_map(|&changed| self.members(changed)) {
                selection.tags[variable] = tag(&self.variables[variable]);
            }
        }
        Ok(())
    }

    pub fn members(&self, node: u32) -> Range<usize> {
        node as usize..node as usize + usize::from(self.variables[node as usize].count)
    }

    fn is_pinned(&self, node: u32) -> bool {
        self.variables[self.members(node)].iter().any(|member| member.is_pinned)
    }

    fn no_room(&self, lives: &Lives, node: u32) -> AllocationError {
        let mut instructions = lives.flow.order().iter().flat_map(|&block| self.problem.instructions(block as usize));
        let is_member = |id: u32| self.members(node).contains(&(self.parents[id as usize] as usize));
        AllocationError {
            instruction: instructions.find(|&at| lives.touches[at].iter().any(|touch| is_member(touch.id))),
            kind: AllocationErrorKind::Unsatisfiable(self.machine[self.variables[node as usize].class].name),
        }
    }

    fn prepare(&mut self, lives: &Lives, bank_weight: f32) -> Selection {
        let (count, parents) = (self.variables.len(), &self.parents);
        let open =
            self.affinities.iter().map(|affinity| (affinity.ends.map(|end| parents[end as usize]), affinity.weight));
        let open = open.filter(|([a, b], _)| a != b);
        let partners = Lists::group(count, open.flat_map(|([a, b], weight)| [(a, (b, weight)), (b, (a, weight))]));
        let wishes =
            Lists::group(count, self.wishes.iter().map(|&(variable, wish)| (parents[variable as usize], wish)));
        for (index, variable) in self.variables.iter_mut().enumerate() {
            variable.hint = wishes[index].iter().max_by_key(|wish| wish.1.to_bits()).map(|wish| wish.0);
        }
        let (mut sources, mut source_weights) = (Lists::with_capacity(0, 0), Vec::new());
        let mut set = Vec::new();
        for (class, pool) in
            self.machine.pools.iter().enumerate().filter(|(_, pool)| pool.banks > 1 && bank_weight > 0.0)
        {
            for &block in lives.flow.order() {
                for instruction in self.problem.instructions(block as usize) {
                    let reads = lives.operands(self.problem, instruction).filter_map(|(_, own)| match own {
                        [touch] if touch.reads => Some(parents[touch.id as usize]),
                        _ => None,
                    });
                    set.clear();
                    set.extend(reads.filter(|&read| self.variables[read as usize].class == ClassId(class as u8)));
                    set.sort_unstable();
                    set.dedup();
                    if set.len() > pool.reads_per_bank.into() {
                        sources.items.extend(&set);
                        sources.close();
                        source_weights.push(bank_weight * lives.flow.weight(block as usize));
                    }
                }
            }
        }
        let memberships =
            (0..source_weights.len()).flat_map(|set| sources[set].iter().map(move |&variable| (variable, set as u32)));
        let source_sets = Lists::group(if source_weights.is_empty() { 0 } else { count }, memberships);
        let (reach, members, savings, bank_costs) = (vec![0; self.machine.pools.len()], vec![], vec![], vec![]);
        let tags = self.variables.iter().map(tag).collect();
        Selection { partners, wishes, tags, sources, source_weights, source_sets, reach, members, savings, bank_costs }
    }

    /// How many registers a variable can be in without needing a move or a spill.
    fn choices(&self, variable: &Variable) -> u32 {
        let pool = &self.machine[variable.class];
        let suitable = match variable.limits {
            0 => 0,
            index => (pool.registers & !self.limits[index as usize].all()).len(),
        };
        (if suitable == 0 { pool.order.len() } else { suitable }) as u32
    }

    /// The cost of spilling a node. It rises, up to twofold, with the share of the pool that its operands exclude, and
    /// doubles for a group: what is reloaded for such operands is hard to place.
    fn spill_cost(&self, node: u32) -> f32 {
        let cost = |member: &Variable| {
            let excluded = if member.limits == 0 { 0 } else { self.limits[member.limits as usize].excluded.len() };
            let share = excluded as f32 / self.machine[member.class].order.len().max(1) as f32;
            member.cost * (1.0 + share) * if member.is_group { 2.0 } else { 1.0 }
        };
        self.variables[self.members(node)].iter().map(cost).sum()
    }

    /// The nodes in the order in which to colour them: the reverse of that in which they can be taken out of the
    /// graph, each with fewer neighbours than choices. If there is none such, the cheapest goes, and may still find a
    /// colour. Groups stay until all single registers are gone, because these fill the gaps that groups leave.
    fn simplify(&mut self) -> Vec<u32> {
        let is_node = |&variable: &u32| {
            self.parents[variable as usize] == variable
                && self.variables[variable as usize].member == 0
                && !self.crowded[variable as usize]
        };
        let (mut groups, mut singles) = (Vec::new(), Vec::with_capacity(self.variables.len()));
        for node in (0..self.variables.len() as u32).rev().filter(is_node) {
            if self.variables[node as usize].is_group { &mut groups } else { &mut singles }.push(node);
        }
        // How many neighbours each node has too many; none once it is on the stack.
        let mut excess = vec![0u32; self.variables.len()];
        for &node in singles.iter().chain(&groups) {
            let choices: u32 = self.variables[self.members(node)].iter().map(|member| self.choices(member)).sum();
            excess[node as usize] = (self.degrees[self.members(node)].iter().sum::<u32>() + 1).saturating_sub(choices);
        }
        let mut stack = Vec::with_capacity(singles.len() + groups.len());
        let mut hard = excess.iter().filter(|&&excess| excess != 0).count();
        for (nodes, are_groups) in [(&singles, false), (&groups, true)] {
            let (mut removed, goal) = (stack.len(), stack.len() + nodes.len());
            stack.extend(nodes.iter().filter(|&&node| excess[node as usize] == 0));
            let mut cheapest: Option<Vec<u32>> = None;
            while hard > 0 && removed < goal {
                if removed == stack.len() {
                    let cheapest = cheapest.get_or_insert_with(|| self.spill_candidates(nodes, &excess));
                    let Some(node) = cheapest.pop() else { break };
                    if std::mem::take(&mut excess[node as usize]) == 0 {
                        continue;
                    }
                    hard -= 1;
                    stack.push(node);
                }
                for variable in self.members(stack[removed]) {
                    self.mark += 2;
                    for &neighbour in self.edges[variable].iter().chain(&self.gained[variable]) {
                        let neighbour = self.parents[neighbour as usize];
                        let node = if groups.is_empty() { neighbour } else { self.leader(neighbour) };
                        let excess = &mut excess[node as usize];
                        if *excess == 0
                            || std::mem::replace(&mut self.marks[neighbour as usize], self.mark) == self.mark
                        {
                            continue;
                        }
                        *excess -= 1;
                        if *excess == 0 {
                            hard -= 1;
                            if self.variables[node as usize].is_group == are_groups {
                                stack.push(node);
                            }
                        }
                    }
                }
                removed += 1;
            }
        }
        stack.reverse();
        stack.sort_by_key(|&node| (!self.is_pinned(node), Reverse(self.variables[node as usize].count)));
        stack
    }

    /// The hard ones among `nodes`, the best to spill last.
    fn spill_candidates(&self, nodes: &[u32], excess: &[u32]) -> Vec<u32> {
        let mut hard: Vec<u32> = nodes.iter().copied().filter(|&node| excess[node as usize] != 0).collect();
        hard.sort_by_cached_key(|&node| {
            let degree: u32 = self.degrees[self.members(node)].iter().sum();
            Reverse((self.is_pinned(node), (self.spill_cost(node) / (degree + 1) as f32).to_bits()))
        });
        hard
    }

    /// The registers that a variable's neighbours have, and those that they want.
    fn neighbours_registers(&self, variable: usize, tags: &[[u8; 2]]) -> (Registers, Registers) {
        let class = self.variables[variable].class;
        let neighbours = self.edges[variable].iter().chain(&self.gained[variable]);
        let neighbours = neighbours.map(|&neighbour| self.parents[neighbour as usize] as usize);
        let mut sets = [Registers::NONE; 3];
        if self.machine[class].is_alone {
            neighbours
                .map(|neighbour| tags[neighbour])
                .for_each(|[set, register]| sets[usize::from(set)].insert(register));
        } else {
            for neighbour in neighbours {
                let ([set, register], from) = (tags[neighbour], self.variables[neighbour].class);
                self.machine.add_overlapping(from, register, class, &mut sets[usize::from(set)]);
            }
        }
        (sets[0], sets[1])
    }

    /// Collects what the neighbours, partners and fixed operands of a node say about its registers.
    fn survey(&self, node: u32, is_pinned: bool, selection: &mut Selection) {
        let Variable { value, class, .. } = self.variables[node as usize];
        let (value, pool) = (self.problem.value(value), &self.machine[class]);
        selection.members.clear();
        selection.savings.clear();
        for (member, variable) in self.members(node).enumerate() {
            let (mut blocked, wanted) = self.neighbours_registers(variable, &selection.tags);
            blocked |= !pool.registers;
            if is_pinned && self.variables[variable].is_pinned {
                blocked |= self.limits[self.variables[variable].limits as usize].all();
            }
            selection.members.push((blocked, wanted));
            let partners = selection.partners[variable].iter().filter_map(|&(partner, weight)| {
                let partner = &self.variables[partner as usize];
                partner.colour.map(|colour| (colour, weight)).or(partner.hint.map(|hint| (hint, weight / 2.0)))
            });
            for (register, weight) in partners.chain(selection.wishes[variable].iter().copied()) {
                let Some(first) = pool.step(value, register, -(member as i32)) else { continue };
                match selection.savings.iter_mut().find(|saving| saving.0 == first) {
                    Some(saving) => saving.1 += weight,
                    None => selection.savings.push((first, weight)),
                }
            }
        }
    }

    /// What it would cost a node to start in each bank.
    fn weigh_banks(&self, node: u32, selection: &mut Selection) {
        let Variable { value, class, .. } = self.variables[node as usize];
        let (stride, pool) = (usize::from(self.problem.value(value).stride), &self.machine[class]);
        selection.bank_costs.clear();
        if pool.banks == 1 || selection.source_weights.is_empty() {
            return;
        }
        let banks = usize::from(pool.banks);
        selection.bank_costs.resize(banks, 0.0);
        for (member, variable) in self.members(node).enumerate() {
            for &set in &selection.source_sets[variable] {
                let colours = selection.sources[set as usize].iter().filter_map(|&v| self.variables[v as usize].colour);
                for bank in colours.clone().map(|colour| colour % pool.banks) {
                    let reads = colours.clone().filter(|colour| colour % pool.banks == bank).count();
                    // A bank that is nearly full counts a little, since the last reader may have no choice.
                    let share = if reads >= pool.reads_per_bank.into() { 1.0 } else { 0.25 } / reads as f32;
                    let first_bank = (usize::from(bank) + banks - member * stride % banks) % banks;
                    selection.bank_costs[first_bank] += share * selection.source_weights[set as usize];
                }
            }
        }
    }

    fn choose(&self, node: u32, is_pinned: bool, selection: &mut Selection) -> Option<u8> {
        self.survey(node, is_pinned, selection);
        self.weigh_banks(node, selection);
        let Variable { value, class, is_group, .. } = self.variables[node as usize];
        let (value, pool) = (self.problem.value(value), &self.machine[class]);
        let reach = &mut selection.reach[usize::from(class.0)];
        let worst_bank = selection.bank_costs.iter().copied().fold(0.0, f32::max);
        let greatest_saving = selection.savings.iter().map(|saving| saving.1).fold(0.0, f32::max);
        let (mut best, mut best_cost, mut best_penalty) = (NONE as usize, f32::INFINITY, 0.0);
        'candidates: for (rank, &first) in pool.order.iter().enumerate() {
            if selection.members[0].0.contains(first) || is_group && !first.is_multiple_of(value.alignment) {
                continue;
            }
            // Once a register costs nothing, only a saving can beat it.
            if best_cost <= 0.0 && !selection.savings.iter().any(|saving| saving.0 == first) {
                continue;
            }
            let mut penalty = 0.0;
            let mut cost = -selection.savings.iter().find(|saving| saving.0 == first).map_or(0.0, |saving| saving.1);
            for (member, (blocked, wanted)) in selection.members.iter().enumerate() {
                let register = if member == 0 { Some(first) } else { pool.step(value, first, member as i32) };
                let Some(register) = register.filter(|&register| !blocked.contains(register)) else {
                    continue 'candidates;
                };
                let limits = self.variables[node as usize + member].limits;
                penalty += if limits == 0 { 0.0 } else { self.limits[limits as usize].cost(register) };
                cost += if wanted.contains(register) { COURTESY } else { 0.0 };
            }
            // A better bank is never the reason to use one more register.
            let bank_cost =
                (worst_bank > 0.0 && rank < *reach).then(|| selection.bank_costs[usize::from(first % pool.banks)]);
            cost += penalty + bank_cost.unwrap_or(worst_bank);
            if cost < best_cost {
                (best, best_cost, best_penalty) = (rank, cost, penalty);
                if cost <= -greatest_saving {
                    break;
                }
            }
        }
        let first = *pool.order.get(best)?;
        if best_penalty > 0.0 && !is_pinned && best_penalty > self.spill_cost(node) {
            return None;
        }
        *reach = (*reach).max(best + usize::from(value.count));
        Some(first)
    }
}
