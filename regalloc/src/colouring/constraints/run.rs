//! Describes a run as operands and their claims on registers.

use std::ops::Range;

use opsmith_core::Access;

use crate::colouring::graph::WebId;
use crate::colouring::state::{Input, Position, State};
use crate::containers::{Id, IdRange, IdVec, PackedOption, id_types};
use crate::liveness::UseDef;
use crate::problem::{AllocationError, InstId, Operand};

id_types! {
    /// An operand of the current run.
    pub(super) struct RunOperandId;
    /// A claim of the current run.
    pub(super) struct ClaimId;
}

/// A moment within a run. Each instruction has three stages: it reads, it clobbers, and it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time(u32);

impl Time {
    const STAGES: u32 = 3;
    const CLOBBER_STAGE: u32 = 1;
    const WRITE_STAGE: u32 = 2;

    /// When the first instruction reads.
    pub const START: Self = Self(0);
    /// Later than all instructions.
    pub const AFTER_RUN: Self = Self(u32::MAX);

    /// When the run's instruction with this index reads.
    fn of_read(index: usize) -> Self {
        Self(index as u32 * Self::STAGES)
    }

    fn of_clobber(index: usize) -> Self {
        Self(index as u32 * Self::STAGES + Self::CLOBBER_STAGE)
    }

    /// When the instruction that this time belongs to writes.
    pub fn write_stage(self) -> Self {
        Self(self.0 / Self::STAGES * Self::STAGES + Self::WRITE_STAGE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// The web must be brought to the register. Other uses of the web may share it.
    Input,
    /// An input that a tied result overwrites early, so that no other use may share its register.
    ExclusiveInput,
    Result,
    /// A read that needs no contents brought in: it is undefined, in a slot, or of a result of this run. Its register
    /// matters only to operands that must be apart from it.
    Placeholder,
}

/// The need of one member of an operand for a register. A member that is read and written has two claims.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub operand: RunOperandId,
    pub member: u8,
    pub web: WebId,
    pub role: Role,
    /// The first and the last time at which it needs the register.
    pub from: Time,
    pub until: Time,
    /// For a result that is tied or changed in place, the input that it overwrites.
    pub overwrites: PackedOption<WebId>,
    /// The register that the search has given it.
    pub register: u8,
}

impl Claim {
    #[inline]
    pub fn is_input(&self) -> bool {
        matches!(self.role, Role::Input | Role::ExclusiveInput)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RunOperand {
    pub operand: Operand,
    pub instruction: InstId,
    /// Its position among the instruction's operands.
    pub position: usize,
    pub claims: IdRange<ClaimId>,
    /// The operand that leads its bundle, which may be itself.
    pub leader: RunOperandId,
    /// How many members after the leader's first member it starts.
    pub offset: i32,
    /// Whether it accepts a slot, and so is placed after the search.
    pub is_deferred: bool,
}

/// One member of one operand.
#[derive(Clone, Copy)]
struct Member {
    operand: RunOperandId,
    index: u8,
}

pub(super) struct Run {
    pub instructions: IdRange<InstId>,
    pub operands: IdVec<RunOperandId, RunOperand>,
    pub claims: IdVec<ClaimId, Claim>,
    /// The results of the instructions that have been collected, but for the run's last.
    earlier_results: Vec<ClaimId>,
    /// The position of its first instruction.
    position: Position,
    /// For each web, the position of the latest run that killed or redefined it.
    last_ended_by: IdVec<WebId, PackedOption<Position>>,
}

impl Run {
    pub fn new(web_count: usize) -> Self {
        Self {
            instructions: IdRange::default(),
            operands: IdVec::default(),
            claims: IdVec::default(),
            earlier_results: Vec::new(),
            position: Position::default(),
            last_ended_by: IdVec::filled(web_count, PackedOption::NONE),
        }
    }

    /// Whether the contents that a live web has before the run are still needed after it.
    #[inline]
    pub fn is_survived_by(&self, web: WebId) -> bool {
        !self.last_ended_by[web].is(self.position)
    }

    #[inline]
    pub fn inputs(&self) -> impl Iterator<Item = &Claim> + Clone {
        self.claims.iter().filter(|claim| claim.is_input())
    }

    #[inline]
    pub fn first_claim(&self, operand: RunOperandId) -> &Claim {
        &self.claims[self.operands[operand].claims.start]
    }

    /// The register of one member of an operand, if the leader of its bundle starts at `first`.
    #[inline]
    pub fn register_of(&self, input: &Input, operand: RunOperandId, member: u8, first: u8) -> Option<u8> {
        let operand = &self.operands[operand];
        match operand.offset + i32::from(member) {
            0 => Some(first),
            members => {
                let shape = input.function.value_of(&self.operands[operand.leader].operand);
                input.pools[shape.class].step(shape, first, members)
            }
        }
    }

    /// Whether a web in `register` is left whole by the run's clobbers within `times`.
    pub fn escapes_clobbers(&self, input: &Input, web: WebId, register: u8, times: Range<Time>) -> bool {
        let web = &input.webs[web];
        self.instructions.iter().enumerate().all(|(index, instruction)| {
            let clobbers = input.function.clobbers(instruction);
            clobbers.is_empty()
                || !times.contains(&Time::of_clobber(index))
                || !input.pools.clobbered(clobbers, web.class, web.size).contains(register)
        })
    }

    /// Whether two claims cannot share a register unit.
    pub fn are_in_conflict(&self, a: &Claim, b: &Claim) -> bool {
        let (first, second) = (&self.operands[a.operand], &self.operands[b.operand]);
        if a.operand != b.operand
            && first.instruction == second.instruction
            && (first.operand.is_apart_from(second.position) || second.operand.is_apart_from(first.position))
        {
            return true;
        }
        let is_same_input = (a.role, b.role) == (Role::Input, Role::Input) && a.web == b.web;
        let overlap_in_time = a.from <= b.until && b.from <= a.until;
        a.role != Role::Placeholder && b.role != Role::Placeholder && !is_same_input && overlap_in_time
    }

    /// Replaces the description by that of `instructions`. It fails if ties and joins contradict each other.
    pub fn collect(&mut self, state: &State, instructions: IdRange<InstId>) -> Result<(), AllocationError> {
        let Input { function, live, .. } = state.input;
        (self.instructions, self.position) = (instructions, state.cursor.position);
        self.operands.clear();
        self.claims.clear();
        self.earlier_results.clear();
        let mut contradicted = None;
        for (index, instruction) in instructions.iter().enumerate() {
            let (first_operand, first_claim) = (self.operands.next_id(), self.claims.next_id());
            for (position, (&operand, members)) in live.operands(function, instruction).enumerate() {
                let (id, claims) = (self.operands.next_id(), IdRange::with_len(self.claims.next_id(), 0));
                let is_deferred = operand.accepts_slot;
                self.operands.push(RunOperand {
                    operand,
                    instruction,
                    position,
                    claims,
                    leader: id,
                    offset: 0,
                    is_deferred,
                });
                for (member, use_def) in members.iter().enumerate() {
                    if !self.add_claims(Member { operand: id, index: member as u8 }, use_def, Time::of_read(index)) {
                        contradicted = Some(use_def.id);
                    }
                }
                self.operands[id].claims.end = self.claims.next_id();
            }
            for id in IdRange::new(first_operand, self.operands.next_id()).iter() {
                if let Some(position) = self.operands[id].operand.tie()
                    && !self.add_tie(id, first_operand.plus(position))
                {
                    contradicted = Some(self.first_claim(id).web);
                }
            }
            if instruction != instructions.last() {
                let claims = IdRange::new(first_claim, self.claims.next_id()).iter();
                self.earlier_results.extend(claims.filter(|&claim| self.claims[claim].role == Role::Result));
            }
        }
        contradicted.map_or(Ok(()), |web| Err(state.input.unsatisfiable(instructions.start, web)))
    }

    /// Adds the claims of one member, whose instruction reads at `read_time`. Returns false on a contradiction.
    #[inline]
    fn add_claims(&mut self, member: Member, use_def: &UseDef<WebId>, read_time: Time) -> bool {
        let web = use_def.id;
        let claim = |role, from, until| {
            let (operand, member, overwrites) = (member.operand, member.index, PackedOption::NONE);
            Claim { operand, member, web, role, from, until, overwrites, register: 0 }
        };
        let producer =
            self.earlier_results.iter().copied().rfind(|&result| use_def.is_use && self.claims[result].web == web);
        let mut is_consistent = true;
        // No edit can come inside the run, so a use of an earlier result finds it in the register that it was written
        // to.
        if let Some(producer) = producer {
            let producer = &mut self.claims[producer];
            producer.until = if use_def.is_live_after && !use_def.is_def { Time::AFTER_RUN } else { read_time };
            let produced = Member { operand: producer.operand, index: producer.member };
            self.operands[member.operand].is_deferred = false;
            is_consistent = self.link(produced, member);
        }
        if use_def.is_use && producer.is_none() {
            self.claims.push(claim(Role::Input, Time::START, read_time));
        } else if !use_def.is_def {
            self.claims.push(claim(Role::Placeholder, Time::START, Time::START));
        }
        if use_def.is_def {
            let operand = &self.operands[member.operand].operand;
            // A tied early result is kept from the other inputs by `add_tie`.
            let is_early = operand.access == Access::EarlyWrite && operand.tied_to.is_none();
            let from = if is_early { read_time } else { read_time.write_stage() };
            let until = if use_def.is_live_after { Time::AFTER_RUN } else { read_time.write_stage() };
            let overwrites = if use_def.is_use { PackedOption::some(web) } else { PackedOption::NONE };
            self.claims.push(Claim { overwrites, ..claim(Role::Result, from, until) });
        }
        if use_def.is_def || use_def.is_kill {
            self.last_ended_by[web] = PackedOption::some(self.position);
        }
        is_consistent
    }

    /// Ties the operand `own` to `source`. Returns false on a contradiction.
    fn add_tie(&mut self, own: RunOperandId, source: RunOperandId) -> bool {
        let is_consistent = self.link(Member { operand: source, index: 0 }, Member { operand: own, index: 0 });
        let is_early = self.operands[own].operand.access == Access::EarlyWrite;
        for (result, input) in self.operands[own].claims.iter().zip(self.operands[source].claims.iter()) {
            if (self.claims[result].role, self.claims[input].role) == (Role::Result, Role::Input) {
                self.claims[result].overwrites = PackedOption::some(self.claims[input].web);
            }
            if is_early {
                match self.claims[input].role {
                    Role::Input => self.claims[input].role = Role::ExclusiveInput,
                    _ => self.keep_apart_from_inputs(own, source),
                }
            }
        }
        is_consistent
    }

    /// Keeps a tied early result apart from all inputs of its instruction but `source`. This is for a source that has
    /// no claim to make exclusive, because it is undefined or a result of this run.
    fn keep_apart_from_inputs(&mut self, own: RunOperandId, source: RunOperandId) {
        let siblings = IdRange::new(own.minus(self.operands[own].position), self.operands.next_id());
        let others = siblings.iter().take(Operand::MAX_APART).filter(|&id| id != source).map(|id| &self.operands[id]);
        let inputs = others.filter(|other| other.operand.access.needs_value());
        let positions = inputs.fold(0, |positions, input| positions | 1 << input.position);
        self.operands[own].operand.apart_from |= positions;
    }

    /// Makes two members share a register, by merging their bundles. Returns false if they are in one bundle already,
    /// at different offsets.
    fn link(&mut self, a: Member, b: Member) -> bool {
        let [(a_leader, a_offset), (b_leader, b_offset)] = [a, b].map(|member| {
            let operand = &self.operands[member.operand];
            (operand.leader, operand.offset + i32::from(member.index))
        });
        if a_leader == b_leader {
            return a_offset == b_offset;
        }
        // The longer operand leads, since its shape says how to step from member to member.
        let a_leads = self.operands[a_leader].operand.part.count >= self.operands[b_leader].operand.part.count;
        let (leader, follower, shift) =
            if a_leads { (a_leader, b_leader, a_offset - b_offset) } else { (b_leader, a_leader, b_offset - a_offset) };
        for operand in self.operands.iter_mut().filter(|operand| operand.leader == follower) {
            operand.leader = leader;
            operand.offset += shift;
        }
        true
    }
}
