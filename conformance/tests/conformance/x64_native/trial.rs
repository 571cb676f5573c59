//! Runs an instruction on two states that agree only in its declared inputs.

use fastrand::Rng;
use opsmith_conformance::roundtrip::encode;
use opsmith_conformance::x64::X64;
use opsmith_core::Flow;
use opsmith_x64::Inst;

use super::case::{Case, Placement};
use super::declared::Declared;
use super::exclusions::{is_nondeterministic, may_ignore_alignment};
use super::processor::{Ending, Exception, NEXT, Processor};
use super::state::State;

pub struct Bench {
    processor: Processor,
    /// Generating a whole state takes longer than running it, so each trial generates only its inputs.
    states: Vec<State>,
    pub runs: usize,
}

impl Bench {
    pub fn new() -> Self {
        let mut random = Rng::with_seed(0);
        Self { processor: Processor::new(), states: (0..256).map(|_| State::random(&mut random)).collect(), runs: 0 }
    }

    /// Checks `declared` with the memory in each place. Tells how the instruction ended, unless its address could not
    /// be reached, or else what is wrong with the declaration.
    pub fn check(&mut self, inst: Inst, declared: &Declared, seed: u64) -> Result<Option<Ending>, String> {
        let mut run = |placement| self.run_twice(inst, declared, placement, seed);
        let ending = run(Placement::Last)?;
        if declared.memory.is_empty() || !matches!(ending, Some(Ending::At(_))) {
            return Ok(ending);
        }
        let objects = |ending| matches!(ending, Ending::Raised(Exception::PROTECTION | Exception::STACK));
        run(Placement::First)?;
        if run(Placement::BarelyAligned)?.is_some_and(objects) {
            return Err(format!("`{inst}` needs more alignment than it declares"));
        }
        // A mask without a bit set lifts the requirement.
        let is_lifted = inst.decorations().mask.is_some() || may_ignore_alignment(&inst);
        let must_align = !is_lifted && declared.memory.iter().any(|memory| memory.alignment > 1);
        if must_align && run(Placement::Misaligned)?.is_some_and(|ending| !objects(ending)) {
            return Err(format!("`{inst}` needs less alignment than it declares"));
        }
        Ok(ending)
    }

    fn run_twice(
        &mut self,
        inst: Inst,
        declared: &Declared,
        placement: Placement,
        seed: u64,
    ) -> Result<Option<Ending>, String> {
        let mut random = Rng::with_seed(seed);
        let [state, mut other] = [(); 2].map(|()| self.states[random.usize(..self.states.len())].clone());
        let case = Case::new(inst, declared.clone(), state, placement, self.processor.components, &mut random);
        let Some(Case { inst, declared, mut state, .. }) = case else { return Ok(None) };
        if declared.uses_mmx {
            other.enter_mmx();
        }
        other.take(&state, &declared.inputs);
        [&mut state, &mut other].into_iter().for_each(|state| self.processor.narrow(state));
        let encoded = encode::<X64>(&inst).expect("the instruction is valid");
        let [(ending, after), (other_ending, other_after)] =
            [&state, &other].map(|before| self.processor.run(&encoded.bytes, before));
        self.runs += 2;

        let fault = |what: String| Err(format!("`{inst}` {what}"));
        let is_deterministic = !is_nondeterministic(inst.form());
        if ending == Ending::Raised(Exception::PAGE_FAULT) && declared.memory.iter().all(|it| it.bytes.is_some()) {
            return fault("touches memory outside what it declares".into());
        }
        if ending != other_ending && is_deterministic {
            return fault(format!("has an undeclared input: it {ending}, or {other_ending}"));
        }
        let (Ending::At(address), Ending::At(_)) = (ending, other_ending) else { return Ok(Some(ending)) };
        let label =
            encoded.distance().map(|distance| (NEXT - encoded.bytes.len() as u64).wrapping_add_signed(distance));
        let may_go_there = match declared.flow {
            None => address == NEXT,
            Some(Flow::Branch) => address == NEXT || Some(address) == label,
            Some(Flow::Jump | Flow::Call | Flow::Return) => address != NEXT && label.is_none_or(|it| it == address),
            Some(_) => false,
        };
        if !may_go_there {
            return fault(format!("{ending}, but declares the flow {:?}", declared.flow));
        }
        if let Some(place) = declared.stray_write(&state, &after).or_else(|| declared.stray_write(&other, &other_after))
        {
            return fault(format!("has an undeclared output: {place}"));
        }
        match declared.differing_result(&after, &other_after) {
            Some(place) if is_deterministic => fault(format!("has an undeclared input, which shows in {place}")),
            _ => Ok(Some(ending)),
        }
    }
}
