//! Runs the colouring allocator under the register rules, for PTX and SASS alike.

use opsmith_regalloc::{
    Allocation, AllocationError, Allocator, Class, ClassId, Liveness, Operand, Part, Problem, RegisterFile, Registers,
    Settings, Size, Value,
};

use crate::Profile;
use crate::profile::{MAX_REGISTERS, WORD_BYTES, alignment};

/// Predicates and general registers are allocated one after the other, so a problem has one class.
pub const CLASS: ClassId = ClassId(0);

pub struct Colouring<'p> {
    pub problem: Problem,
    profile: &'p Profile,
    file: RegisterFile,
    /// The register count to stay within, as ptxas counts. Predicates have none, which is written as zero.
    limit: u32,
}

/// A value of this many general registers, aligned as the machine requires.
pub fn tuple(registers: usize) -> Value {
    Value::new(CLASS, Size::Bytes(WORD_BYTES as u16)).group(registers as u8, alignment(registers) as u8)
}

impl<'p> Colouring<'p> {
    fn new(profile: &'p Profile, class: Class, limit: u32) -> Self {
        let (mut problem, mut file) = (Problem::new(), RegisterFile::default());
        problem.allow_undefined();
        file.add(class);
        Self { problem, profile, file, limit }
    }

    pub fn general(profile: &'p Profile, limit: u32) -> Self {
        let class = Class::new("R", MAX_REGISTERS as u16, profile.pool(limit).iter());
        Self::new(profile, class.banked(profile.banks, profile.reads_per_bank), limit)
    }

    pub fn predicates(profile: &'p Profile) -> Self {
        Self::new(profile, Class::new("P", profile.predicates.into(), 0..profile.predicates), 0)
    }

    /// Limits an operand to the registers from `floor` up to the end of a warpgroup's budget.
    pub fn confine(&mut self, operand: Operand, floor: u8, budget: u32) -> Operand {
        if floor == 0 && budget >= self.limit || operand.allowed.as_fixed().is_some() {
            return operand;
        }
        let last = self.profile.end(budget.min(self.limit)).saturating_sub(operand.part.count);
        operand.within(self.problem.allow((floor..=last).collect::<Registers>()))
    }

    /// Has the latest instruction clobber the registers beyond a warpgroup's budget, so that no value stays in one.
    pub fn clobber_beyond(&mut self, budget: u32) {
        if budget < self.limit {
            self.problem.clobber(CLASS, self.profile.pool(self.limit) & !self.profile.pool(budget), 0);
        }
    }

    /// Allocates, and has the symbolic checker confirm the result.
    pub fn solve(&self) -> Result<Allocation, AllocationError> {
        let allocation = self.attempt(None)?;
        self.check(&allocation)?;
        Ok(allocation)
    }

    pub fn check(&self, allocation: &Allocation) -> Result<(), AllocationError> {
        opsmith_regalloc::check(&self.file, &self.problem, allocation)
    }

    /// Allocates without the check, in a lower count of general registers if one is given.
    pub fn attempt(&self, limit: Option<u32>) -> Result<Allocation, AllocationError> {
        let mut settings = Settings::from(Allocator::Colouring);
        settings.limits.extend(limit.map(|limit| (CLASS, self.profile.pool(limit).len() as u16)));
        settings.bank_weight = self.profile.bank_weight;
        settings.coalescing_factor = self.profile.coalescing_factor;
        opsmith_regalloc::allocate(&self.file, &self.problem, &settings)
    }

    /// The allocation with the lowest register count that `accepts` takes. Under a lower limit the allocator closes
    /// gaps between tuples, so this is a binary search for a limit, between the count of `best` and what `pressure`
    /// needs.
    pub fn tighten(
        &self,
        mut best: Allocation,
        pressure: u32,
        accepts: impl Fn(&Allocation) -> bool,
    ) -> Result<Allocation, AllocationError> {
        let count = |allocation: &Allocation| self.profile.count(allocation.used_registers(CLASS));
        let mut lowest =
            self.profile.count(self.profile.pool(self.limit).iter().take(pressure.max(1) as usize).collect());
        let first = count(&best);
        while lowest < count(&best) {
            let limit = lowest.midpoint(count(&best) - 1);
            match self.attempt(Some(limit)) {
                Ok(allocation) if count(&allocation) <= limit && accepts(&allocation) => best = allocation,
                _ => lowest = limit + 1,
            }
        }
        if count(&best) < first {
            self.check(&best)?;
        }
        Ok(best)
    }

    /// The first instruction at which the most registers are in use, and what is in them.
    pub fn peak(&self) -> Result<(usize, Vec<Part>), AllocationError> {
        let liveness = Liveness::new(&self.file, &self.problem)?;
        let pressure = liveness.pressure(CLASS);
        let highest = (0..pressure.len()).rev().max_by_key(|&instruction| pressure[instruction]).unwrap_or(0);
        Ok((highest, liveness.live_at(CLASS, highest)))
    }
}
