//! The allocators on random problems, judged by the checker.

use super::generator::{Level, generate};
use super::*;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("OPSMITH_SEEDS").map_or(400, |count| count.parse().unwrap())
}

/// Allocates and checks, and shows the problem if either fails.
fn solve(seed: u64, level: Level, settings: &Settings) -> Result<Allocation, AllocationError> {
    let (file, problem) = generate(seed, level);
    let allocation = allocate(&file, &problem, settings)?;
    if let Err(error) = check(&file, &problem, &allocation) {
        let at = error.instruction.unwrap_or(0);
        for near in at.saturating_sub(3)..=at {
            let (edits, locations) = (allocation.edits_before(near), allocation.locations(near));
            println!("{edits:?}\n{near}: {:?} {:?}\n{locations:?}", problem.kind(near), problem.operands(near));
        }
        panic!("seed {seed}: {error}");
    }
    Ok(allocation)
}

fn varied_settings(seed: u64) -> Settings {
    let coalescing_factor = [1.0, 1.0, 0.8, 0.0, 100.0][seed as usize % 5];
    Settings { coalescing_factor, ..Allocator::Colouring.into() }
}

#[test]
fn colouring_solves_random_problems() {
    for (seed, level) in seeds().flat_map(|seed| [(seed, Level::Singles), (seed, Level::Groups)]) {
        let allocation =
            solve(seed, level, &varied_settings(seed)).unwrap_or_else(|error| panic!("seed {seed} {level:?}: {error}"));
        assert_eq!(allocation.allocator(), Allocator::Colouring);
    }
}

#[test]
fn the_single_pass_solves_random_problems_or_leaves_them_to_colouring() {
    let mut own = [0; 3];
    for seed in 0..5 * seeds().end {
        for (own, level) in own.iter_mut().zip([Level::Easy, Level::Singles, Level::Groups]) {
            let allocation = solve(seed, level, &Allocator::SinglePass.into()).unwrap();
            *own += u64::from(allocation.allocator() == Allocator::SinglePass);
        }
    }
    assert!(own[0] > 4 * seeds().end && own[1] > 0 && own[2] == 0, "{own:?}");
}

/// Whether the only edits are those that stand for a copy or a constant.
fn moves_no_value(problem: &Problem, allocation: &Allocation) -> bool {
    let is_own = |&at: &usize| problem.kind(at) != InstructionKind::Plain;
    let own_edits = (0..problem.instruction_count()).filter(is_own).map(|at| allocation.edits_before(at).len());
    own_edits.sum::<usize>() == allocation.edits().count()
}

#[test]
fn with_coalescing_two_in_five_easy_problems_move_no_value() {
    let (mut coalesced, mut unmoved) = (0, 0);
    for seed in 0..5 * seeds().end {
        let settings = varied_settings(seed);
        let (problem, allocation) = (generate(seed, Level::Easy).1, solve(seed, Level::Easy, &settings).unwrap());
        if settings.coalescing_factor > 0.0 {
            coalesced += 1;
            unmoved += u64::from(moves_no_value(&problem, &allocation));
        }
    }
    assert!(5 * unmoved > 2 * coalesced, "{unmoved} of {coalesced}");
}

#[test]
fn pinned_values_stay_put_or_are_refused() {
    let mut solved = 0;
    for seed in seeds() {
        match solve(seed, Level::Pinned, &varied_settings(seed)) {
            Ok(_) => solved += 1,
            Err(error) => assert!(matches!(error.kind, AllocationErrorKind::Unsatisfiable(_)), "seed {seed}: {error}"),
        }
    }
    // Many have no solution. The tests in `satisfiability` judge refusals; this bound only keeps the checker busy.
    assert!(solved > seeds().count() * 2 / 5, "only {solved} were solved");
}

#[cfg(feature = "regalloc2")]
#[test]
fn regalloc2_solves_random_problems_without_groups() {
    for seed in seeds() {
        let allocation = solve(seed, Level::Singles, &Allocator::Regalloc2.into())
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(allocation.allocator(), Allocator::Regalloc2, "seed {seed}");
    }
}
