//! Compares the problems with pinned values that colouring refuses with those that have no solution, by exhaustive
//! search.
//!
//! The problems are straight-line code in which each value is pinned and written once. So a solution is one first
//! register for each value, and the oracle needs no liveness analysis, no spills and nothing of the crate.

use std::ops::Range;

use fastrand::Rng;

use super::*;

/// A pinned value. Times are instruction numbers.
#[derive(Clone, Debug)]
struct Held {
    count: u8,
    alignment: u8,
    /// From its write to its only read.
    life: Range<usize>,
    /// The first register that its read asks for.
    fixed: Option<u8>,
}

impl Held {
    fn registers(&self, first: u8) -> Range<u8> {
        first..first + self.count
    }
}

#[derive(Debug)]
struct Call {
    time: usize,
    clobbered: Range<u8>,
}

#[derive(Debug)]
struct Case {
    pool: u8,
    values: Vec<Held>,
    call: Option<Call>,
}

fn overlap<T: Ord>(a: &Range<T>, b: &Range<T>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Case {
    fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (pool, count) = (rng.u8(6..=12), rng.usize(3..=9));
        // Each write, each read and the call has an instruction of its own.
        let mut times: Vec<usize> = (0..=2 * count).collect();
        rng.shuffle(&mut times);
        let values = times.chunks_exact(2).map(|ends| {
            let (count, alignment) = [(1, 1), (1, 1), (1, 1), (2, 2), (2, 2), (2, 1), (3, 1), (4, 4)][rng.usize(..8)];
            let fixed = (rng.u8(..8) == 0).then(|| rng.u8(..=pool - count) / alignment * alignment);
            Held { count, alignment, life: ends[0].min(ends[1])..ends[0].max(ends[1]), fixed }
        });
        let values = values.collect();
        let call = (rng.u8(..3) == 0).then(|| Call { time: times[2 * count], clobbered: 0..rng.u8(1..=pool / 2) });
        Self { pool, values, call }
    }

    /// Whether the values from `firsts.len()` on can be placed, given the first registers of those before.
    fn can_be_completed(&self, firsts: &mut Vec<u8>) -> bool {
        let Some(value) = self.values.get(firsts.len()) else { return true };
        (0..=self.pool - value.count).step_by(value.alignment.into()).any(|first| {
            let own = value.registers(first);
            let collides =
                |(other, &at): (&Held, &u8)| overlap(&value.life, &other.life) && overlap(&own, &other.registers(at));
            let is_clobbered = |call: &Call| value.life.contains(&call.time) && overlap(&own, &call.clobbered);
            if value.fixed.is_some_and(|fixed| fixed != first)
                || self.call.as_ref().is_some_and(is_clobbered)
                || self.values.iter().zip(&*firsts).any(collides)
            {
                return false;
            }
            firsts.push(first);
            let is_completed = self.can_be_completed(firsts);
            firsts.pop();
            is_completed
        })
    }

    fn problem(&self) -> Problem {
        let mut problem = Problem::new();
        let shapes = self.values.iter().map(|held| WORD.group(held.count, held.alignment).pinned());
        let ids: Vec<ValueId> = shapes.map(|value| problem.add_value(value)).collect();
        for time in 0..=2 * self.values.len() {
            let operand = self.values.iter().zip(&ids).find_map(|(held, &id)| match held.fixed {
                _ if time == held.life.start => Some(Operand::write(id)),
                _ if time != held.life.end => None,
                Some(register) => Some(Operand::read(id).fixed(register)),
                None => Some(Operand::read(id)),
            });
            problem.push(operand);
            if let Some(call) = self.call.as_ref().filter(|call| call.time == time) {
                problem.clobber(CLASS, Registers::from_iter(call.clobbered.clone()), 0);
            }
        }
        problem.jump([]);
        problem
    }
}

fn seed_count() -> u64 {
    std::env::var("OPSMITH_SEEDS").map_or(400, |count| count.parse().unwrap())
}

#[test]
fn small_pinned_problems_without_a_solution_are_refused() {
    let cases = (0..seed_count()).map(Case::random).filter(|case| !case.can_be_completed(&mut Vec::new()));
    let mut count = 0;
    for case in cases {
        let result = allocate(&file(case.pool), &case.problem(), &Settings::default());
        assert_eq!(result.err().map(|error| error.kind), Some(AllocationErrorKind::Unsatisfiable("r")), "{case:?}");
        count += 1;
    }
    assert!(count > seed_count() / 4, "only {count} cases have no solution");
}

#[test]
fn small_pinned_problems_with_a_solution_are_solved() {
    let cases = (0..10 * seed_count()).map(Case::random).filter(|case| case.can_be_completed(&mut Vec::new()));
    let mut count = 0;
    for case in cases {
        let (file, problem) = (file(case.pool), case.problem());
        let allocation = allocate(&file, &problem, &Settings::default());
        check(&file, &problem, &allocation.unwrap_or_else(|error| panic!("{error}: {case:?}"))).unwrap();
        count += 1;
    }
    println!("{count} were solved");
    assert!(count > seed_count(), "only {count} cases have a solution");
}
