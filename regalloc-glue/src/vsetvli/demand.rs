//! A backward analysis of demanded elements: which elements of each vector value are ever read, and how far that lets
//! an operation be shortened.

use std::collections::{BTreeMap, HashMap};

use opsmith_riscv::Vtype;

use super::operation::{Execution, Lanes, Operation, VectorOperand};
use super::program::{Avl, Program, RegId, Step};
use super::state::{LengthSlack, Ratio, Vlen, ratio};

/// The first elements of a value: as many as `vsetvli` grants for `length` at `ratio`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Prefix {
    length: Avl,
    ratio: Ratio,
    /// log2 of an element's bits.
    width: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Demand {
    Prefix(Prefix),
    All,
}

/// The widening limit. A demand at the start of a block that has grown this often becomes [`Demand::All`]. Otherwise a
/// slide in a loop would add one element in each pass.
const MAX_GROWTHS: u8 = 8;

/// A value that is absent is dead.
type Demands = BTreeMap<RegId, Demand>;

impl Prefix {
    fn whole(self) -> Self {
        Self { length: Avl::Max, ..self }
    }

    /// How many elements it has at least, on any processor of the target.
    fn least_elements(self, vlen: Vlen) -> u64 {
        u64::from(match self.length {
            Avl::Max => vlen.min_vlmax(self.ratio),
            Avl::Constant(count) if count <= vlen.min_vlmax(self.ratio) => count,
            Avl::Constant(_) => 1,
            Avl::Value(_) => 0,
        })
    }

    /// Whether it has all the bits of `other`, on every processor of the target.
    fn covers(self, other: Self, vlen: Vlen) -> bool {
        self == other
            || self.length == Avl::Max && self.width + other.ratio >= other.width + self.ratio
            || matches!(other.length, Avl::Constant(count)
                if u64::from(count) << other.width <= self.least_elements(vlen) << self.width)
    }
}

impl Demand {
    /// A demand that covers both. If each covers the other it returns `self`, so that the analysis sees no change.
    fn join(self, other: Self, vlen: Vlen) -> Self {
        let (Self::Prefix(a), Self::Prefix(b)) = (self, other) else { return Self::All };
        let covering = [a, b, a.whole(), b.whole()].into_iter().find(|it| it.covers(a, vlen) && it.covers(b, vlen));
        covering.map_or(Self::All, Self::Prefix)
    }
}

/// By step, how each reachable operation has to run. `vtypes` has the type of each operation and grant.
pub(super) fn executions(program: &Program<'_>, vtypes: &[Option<Vtype>], vlen: Vlen) -> Vec<Option<Execution>> {
    let mut walk = BackwardWalk { program, vlen, live: Demands::new() };
    let (mut executions, mut growths) = (vec![None; program.steps.len()], HashMap::new());
    program.solve_backwards(|block, successors: &mut dyn Iterator<Item = &Demands>, entry| {
        walk.live.clear();
        successors.flatten().for_each(|(&register, &demand)| walk.add(register, demand));
        for index in program.range(block).rev() {
            executions[index] = walk.step(&program.steps[index], vtypes[index]);
        }
        let mut has_grown = false;
        for (&register, &demand) in &walk.live {
            let known = entry.get(&register).copied();
            let mut joined = known.map_or(demand, |known| known.join(demand, vlen));
            if known != Some(joined) {
                let count = growths.entry((block, register)).or_insert(0);
                *count += 1;
                joined = if *count > MAX_GROWTHS { Demand::All } else { joined };
                entry.insert(register, joined);
                has_grown = true;
            }
        }
        has_grown
    });
    executions
}

struct BackwardWalk<'a> {
    program: &'a Program<'a>,
    vlen: Vlen,
    live: Demands,
}

impl BackwardWalk<'_> {
    fn add(&mut self, register: RegId, demand: Demand) {
        self.live.entry(register).and_modify(|known| *known = known.join(demand, self.vlen)).or_insert(demand);
    }

    /// Steps backwards over a def of `register`. Demands with their length in that register take the equal AVL that
    /// `earlier` gives for their ratio. Without one they grow to VLMAX.
    fn rename(&mut self, register: RegId, earlier: impl Fn(Ratio) -> Option<Avl>) {
        if !self.program.is_length[register] {
            return;
        }
        for demand in self.live.values_mut() {
            if let Demand::Prefix(prefix) = demand
                && prefix.length == Avl::Value(register)
            {
                prefix.length = earlier(prefix.ratio).unwrap_or(Avl::Max);
            }
        }
    }

    fn step(&mut self, step: &Step, vtype: Option<Vtype>) -> Option<Execution> {
        match *step {
            Step::Operation { ref operation, ref writes, .. } => {
                writes.iter().for_each(|&register| self.rename(register, |_| None));
                return vtype.map(|vtype| self.operation(operation, vtype));
            }
            Step::Grant { request, result, .. } => {
                self.rename(result, |used_at| (vtype.map(ratio) == Some(used_at)).then_some(request.length));
            }
            Step::Assign { to, from } => self.rename(to, |_| Some(from)),
            Step::Move { to, from } => {
                if let Some(demand) = self.live.remove(&to) {
                    self.add(from, demand);
                }
            }
            Step::Other { ref reads, ref writes, .. } => {
                for &register in writes {
                    self.live.remove(&register);
                    self.rename(register, |_| None);
                }
                let vectors = reads.iter().filter(|&&register| self.program.is_vector[register]);
                vectors.for_each(|&register| self.add(register, Demand::All));
            }
        }
        None
    }

    fn operation(&mut self, operation: &Operation, vtype: Vtype) -> Execution {
        let prefix = |operand: &VectorOperand, length| {
            let length = if operand.has_lanes() { length } else { Avl::Constant(1) };
            Prefix { length, ratio: ratio(vtype), width: operand.width(vtype.sew()) }
        };
        let result = operation.result();
        let demanded = result.and_then(|result| match result.register {
            Some(_) => {
                result.members().filter_map(|member| self.live.remove(&member)).reduce(|a, b| a.join(b, self.vlen))
            }
            None => Some(Demand::All),
        });
        let execution =
            self.execution(operation, result.map(|result| prefix(result, operation.request.length)), demanded);
        if let (true, Some(result), Some(demanded)) = (execution.keeps_old, result, demanded) {
            result.members().for_each(|member| self.add(member, demanded));
        }
        // A shortened load may still run at its full length, so its index and mask have to be valid that far.
        let length = if operation.is_elementwise() { execution.length } else { operation.request.length };
        let first_source = operation.operands.iter().position(|operand| !operand.is_written);
        for (position, operand) in operation.operands.iter().enumerate().filter(|(_, operand)| operand.is_read) {
            let prefix_demand = |length| Demand::Prefix(prefix(operand, length));
            let within = |count: u32| {
                if count <= self.vlen.min_vlmax(ratio(vtype)) {
                    prefix_demand(Avl::Constant(count))
                } else {
                    prefix_demand(Avl::Max)
                }
            };
            let demand = match (operation.lanes, length) {
                (Lanes::Opaque, _) => Demand::All,
                _ if first_source != Some(position) => prefix_demand(length),
                (Lanes::Gather(Some(index)), _) => within(index + 1),
                (Lanes::SlideDown(Some(distance)), Avl::Constant(count)) => within(count.saturating_add(distance)),
                (Lanes::Gather(_) | Lanes::SlideDown(_), _) => prefix_demand(Avl::Max),
                _ => prefix_demand(length),
            };
            operand.members().for_each(|member| self.add(member, demand));
        }
        execution
    }

    /// `written` is what the operation would write at its own length, and `demanded` what is read of its result.
    fn execution(&self, operation: &Operation, written: Option<Prefix>, demanded: Option<Demand>) -> Execution {
        let (request, vlen) = (&operation.request, self.vlen);
        let is_tail_read = match (written, demanded) {
            (Some(written), Some(Demand::Prefix(demanded))) => {
                !written.covers(demanded, vlen) || matches!(operation.lanes, Lanes::Compress)
            }
            (_, demanded) => demanded.is_some(),
        };
        let keeps_tail = request.keeps_tail && is_tail_read;
        let is_positive = matches!(request.length, Avl::Max | Avl::Constant(1..));
        // At length zero a reduction writes nothing, so under either policy its one element keeps the old value.
        let may_skip =
            !is_positive && demanded.is_some() && operation.result().is_some_and(|result| !result.has_lanes());
        let keeps_old = keeps_tail || request.keeps_tail && may_skip;

        let shorter = match (written, demanded) {
            (Some(_), None) => Some(Avl::Constant(0)),
            (Some(written), Some(Demand::Prefix(demanded))) => match demanded.length {
                Avl::Constant(count) if written.covers(demanded, vlen) && !matches!(written.length, Avl::Value(_)) => {
                    let count = (u64::from(count) << demanded.width).div_ceil(1 << written.width);
                    (count <= written.least_elements(vlen)).then_some(Avl::Constant(count as u32))
                }
                _ => None,
            }
            .or((written == demanded.whole()).then_some(demanded.length)),
            _ => None,
        };
        let has_effects = keeps_tail || operation.raises_flags && self.program.reads_flags;
        let (length, slack) = match (operation.lanes, shorter) {
            (Lanes::FromFirst, _) => (Avl::Constant(1), LengthSlack::Any),
            (Lanes::ToFirst, _) if is_positive => (Avl::Constant(1), LengthSlack::Positive),
            (Lanes::ToFirst, _) if !keeps_old => (request.length, LengthSlack::Positive),
            _ if has_effects => (request.length, LengthSlack::None),
            (Lanes::Load, Some(shorter)) if request.length == Avl::Max => (shorter, LengthSlack::Max),
            _ if operation.is_elementwise() => (shorter.unwrap_or(request.length), LengthSlack::Longer),
            _ => (request.length, LengthSlack::None),
        };
        Execution { length, slack, keeps_tail, keeps_old }
    }
}
