//! Which elements of each vector value are ever looked at, and how short that lets an operation be.

use std::collections::{BTreeMap, HashMap};

use opsmith_riscv::Vtype;

use super::operation::{Lanes, Operation, Plan, VectorOperand};
use super::program::{Avl, Program, Reg, Step};
use super::state::{Ratio, Slack, Vlen, ratio};

/// The first elements of a value: as many as a request is granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Span {
    length: Avl,
    ratio: Ratio,
    /// The exponent of an element's bits.
    width: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Demand {
    Front(Span),
    All,
}

/// After a value's demand at the start of a block has grown so often, it is all of the value. A slide in a loop would
/// else add its elements one pass at a time.
const MOST_GROWTHS: u8 = 8;

/// A value that is absent is dead.
type Demands = BTreeMap<Reg, Demand>;

impl Span {
    fn whole(self) -> Self {
        Self { length: Avl::Max, ..self }
    }

    fn least_elements(self, vlen: Vlen) -> u64 {
        u64::from(match self.length {
            Avl::Max => vlen.holds(self.ratio),
            Avl::Constant(count) if count <= vlen.holds(self.ratio) => count,
            Avl::Constant(_) => 1,
            Avl::Value(_) => 0,
        })
    }

    fn covers(self, other: Self, vlen: Vlen) -> bool {
        self == other
            || self.length == Avl::Max && self.width + other.ratio >= other.width + self.ratio
            || matches!(other.length, Avl::Constant(count)
                if u64::from(count) << other.width <= self.least_elements(vlen) << self.width)
    }
}

impl Demand {
    /// What covers both. Two spans can cover each other, and then it is `self`, so that a known demand stays as it is.
    fn join(self, other: Self, vlen: Vlen) -> Self {
        let (Self::Front(a), Self::Front(b)) = (self, other) else { return Self::All };
        let covering = [a, b, a.whole(), b.whole()].into_iter().find(|it| it.covers(a, vlen) && it.covers(b, vlen));
        covering.map_or(Self::All, Self::Front)
    }
}

/// By step, the plan of each operation that can be reached. `vtypes` has the type of each operation and grant.
pub(super) fn plans(program: &Program<'_>, vtypes: &[Option<Vtype>], vlen: Vlen) -> Vec<Option<Plan>> {
    let mut walk = Walk { program, vlen, live: Demands::new() };
    let (mut plans, mut growths) = (vec![None; program.steps.len()], HashMap::new());
    program.solve_backwards(|block, successors: &mut dyn Iterator<Item = &Demands>, entry| {
        walk.live.clear();
        successors.flatten().for_each(|(&register, &demand)| walk.add(register, demand));
        for index in program.range(block).rev() {
            plans[index] = walk.step(&program.steps[index], vtypes[index]);
        }
        let mut has_grown = false;
        for (&register, &demand) in &walk.live {
            let known = entry.get(&register).copied();
            let mut joined = known.map_or(demand, |known| known.join(demand, vlen));
            if known != Some(joined) {
                let count = growths.entry((block, register)).or_insert(0);
                *count += 1;
                joined = if *count > MOST_GROWTHS { Demand::All } else { joined };
                entry.insert(register, joined);
                has_grown = true;
            }
        }
        has_grown
    });
    plans
}

struct Walk<'a> {
    program: &'a Program<'a>,
    vlen: Vlen,
    live: Demands,
}

impl Walk<'_> {
    fn add(&mut self, register: Reg, demand: Demand) {
        self.live.entry(register).and_modify(|known| *known = known.join(demand, self.vlen)).or_insert(demand);
    }

    /// Before `register` is written, a length in it has the name that `earlier` gives it, or none.
    fn rename(&mut self, register: Reg, earlier: impl Fn(Ratio) -> Option<Avl>) {
        if !self.program.is_length[register as usize] {
            return;
        }
        for demand in self.live.values_mut() {
            if let Demand::Front(span) = demand
                && span.length == Avl::Value(register)
            {
                span.length = earlier(span.ratio).unwrap_or(Avl::Max);
            }
        }
    }

    fn step(&mut self, step: &Step, vtype: Option<Vtype>) -> Option<Plan> {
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
                let vectors = reads.iter().filter(|&&register| self.program.is_vector[register as usize]);
                vectors.for_each(|&register| self.add(register, Demand::All));
            }
        }
        None
    }

    fn operation(&mut self, operation: &Operation, vtype: Vtype) -> Plan {
        let span = |operand: &VectorOperand, length| {
            let length = if operand.has_lanes() { length } else { Avl::Constant(1) };
            Span { length, ratio: ratio(vtype), width: operand.width(vtype.sew()) }
        };
        let result = operation.result();
        let wanted = result.and_then(|result| match result.register {
            Some(_) => {
                result.members().filter_map(|member| self.live.remove(&member)).reduce(|a, b| a.join(b, self.vlen))
            }
            None => Some(Demand::All),
        });
        let plan = self.plan(operation, result.map(|result| span(result, operation.request.length)), wanted);
        if let (true, Some(result), Some(wanted)) = (plan.keeps_old, result, wanted) {
            result.members().for_each(|member| self.add(member, wanted));
        }
        // A load that is shortened may still run in full, and must not meet a wild index or mask then.
        let length = if operation.is_elementwise() { plan.length } else { operation.request.length };
        let first_source = operation.operands.iter().position(|operand| !operand.is_written);
        for (position, operand) in operation.operands.iter().enumerate().filter(|(_, operand)| operand.is_read) {
            let front = |length| Demand::Front(span(operand, length));
            let within = |count: u32| {
                if count <= self.vlen.holds(ratio(vtype)) { front(Avl::Constant(count)) } else { front(Avl::Max) }
            };
            let demand = match (operation.lanes, length) {
                (Lanes::Opaque, _) => Demand::All,
                _ if first_source != Some(position) => front(length),
                (Lanes::Gather(Some(index)), _) => within(index + 1),
                (Lanes::SlideDown(Some(distance)), Avl::Constant(count)) => within(count.saturating_add(distance)),
                (Lanes::Gather(_) | Lanes::SlideDown(_), _) => front(Avl::Max),
                _ => front(length),
            };
            operand.members().for_each(|member| self.add(member, demand));
        }
        plan
    }

    /// `written` is what it would write at its own length, and `wanted` what is read of that.
    fn plan(&self, operation: &Operation, written: Option<Span>, wanted: Option<Demand>) -> Plan {
        let (request, vlen) = (&operation.request, self.vlen);
        let is_tail_read = match (written, wanted) {
            (Some(written), Some(Demand::Front(wanted))) => {
                !written.covers(wanted, vlen) || matches!(operation.lanes, Lanes::Compress)
            }
            (_, wanted) => wanted.is_some(),
        };
        let keeps_tail = request.keeps_tail && is_tail_read;
        let is_positive = matches!(request.length, Avl::Max | Avl::Constant(1..));
        // At length zero, even the one element of a reduction is kept, under either policy.
        let may_skip = !is_positive && wanted.is_some() && operation.result().is_some_and(|result| !result.has_lanes());
        let keeps_old = keeps_tail || request.keeps_tail && may_skip;

        let shorter = match (written, wanted) {
            (Some(_), None) => Some(Avl::Constant(0)),
            (Some(written), Some(Demand::Front(wanted))) => match wanted.length {
                Avl::Constant(count) if written.covers(wanted, vlen) && !matches!(written.length, Avl::Value(_)) => {
                    let count = (u64::from(count) << wanted.width).div_ceil(1 << written.width);
                    (count <= written.least_elements(vlen)).then_some(Avl::Constant(count as u32))
                }
                _ => None,
            }
            .or((written == wanted.whole()).then_some(wanted.length)),
            _ => None,
        };
        let has_effects = keeps_tail || operation.raises_flags && self.program.reads_flags;
        let (length, slack) = match (operation.lanes, shorter) {
            (Lanes::FromFirst, _) => (Avl::Constant(1), Slack::Any),
            (Lanes::ToFirst, _) if is_positive => (Avl::Constant(1), Slack::Positive),
            (Lanes::ToFirst, _) if !keeps_old => (request.length, Slack::Positive),
            _ if has_effects => (request.length, Slack::None),
            (Lanes::Load, Some(shorter)) if request.length == Avl::Max => (shorter, Slack::Max),
            _ if operation.is_elementwise() => (shorter.unwrap_or(request.length), Slack::Longer),
            _ => (request.length, Slack::None),
        };
        Plan { length, slack, keeps_tail, keeps_old }
    }
}
