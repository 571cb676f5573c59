//! The checker must reject wrong allocations. The oracle for random corruptions is a run of the code on numbers.

use std::collections::HashMap;

use fastrand::Rng;

use super::generator::{Level, generate};
use super::*;

const CLASS: ClassId = ClassId(0);
const WORD: Value = Value::new(CLASS, Size::Bytes(8));

/// One class of 32 registers, the first `pool` of them free.
fn file(pool: u8) -> RegisterFile {
    RegisterFile { classes: vec![Class::new("r", 32, 0..pool)] }
}

fn coloured(file: &RegisterFile, problem: &Problem) -> Allocation {
    let allocation = allocate(file, problem, &Settings::default()).unwrap();
    check(file, problem, &allocation).unwrap();
    allocation
}

#[track_caller]
fn assert_wrong(file: &RegisterFile, problem: &Problem, allocation: &Allocation, words: &str) {
    let error = check(file, problem, allocation).unwrap_err();
    assert!(matches!(error.kind, AllocationErrorKind::Wrong(_)) && error.to_string().contains(words), "{error}");
}

#[test]
fn each_broken_constraint_is_rejected() {
    type Operands = fn(ValueId, ValueId, ValueId) -> [Operand; 2];
    let cases: [(Operands, u8, &str); 7] = [
        (|new, old, _| [Operand::write(new).fixed(2), Operand::read(old).fixed(1)], 3, "does not allow"),
        (|new, old, _| [Operand::write(new).tied(1), Operand::read(old).fixed(1)], 3, "tied"),
        (|new, old, _| [Operand::write(new).apart(2), Operand::read(old).fixed(1)], 1, "share"),
        (|new, old, _| [Operand::new(new, Access::EarlyWrite), Operand::read(old).fixed(1)], 1, "share"),
        (|new, old, _| [Operand::write(new), Operand::read(old)], 8, "reserved"),
        (|_, old, pair| [Operand::write(pair), Operand::read(old)], 3, "aligned"),
        (|_, old, pair| [Operand::write(pair), Operand::read(old)], 32, "too few"),
    ];
    for (operands, wrong, words) in cases {
        let mut problem = Problem::new();
        let [old, new, pair] = [WORD, WORD, WORD.group(2, 2)].map(|value| problem.add_value(value));
        problem.push([Operand::write(old)]);
        let at = problem.push(operands(new, old, pair));
        problem.push([]);
        problem.end_block([]);
        let mut allocation = coloured(&file(8), &problem);
        allocation.locations[allocation.starts[at] as usize] = Location::Register(wrong);
        assert_wrong(&file(8), &problem, &allocation, words);
    }
}

/// A value that is live across a call which clobbers the whole pool of two. `joins` joins its read to the call.
fn across_a_call(value: Value, joins: bool) -> Problem {
    let mut problem = Problem::new();
    let value = problem.add_value(value);
    problem.push([Operand::write(value)]);
    problem.push([]);
    problem.clobber(CLASS, Registers::from_iter(0..2), 0);
    problem.push([Operand::read(value)]);
    if joins {
        problem.join_to_previous();
    }
    problem.push([]);
    problem.end_block([]);
    problem
}

#[test]
fn narrow_spills_small_slots_and_unreported_registers_are_rejected() {
    type Corruption = fn(&mut Allocation);
    let cases: [(Corruption, &str); 4] = [
        (|allocation| allocation.edits.items[0].size = Size::Bytes(4), "does not hold"),
        (|allocation| allocation.slots[0].size = Size::Bytes(4), "unfit"),
        (|allocation| allocation.used[0] = Registers::NONE, "missing"),
        (|allocation| allocation.reachable[0] = false, "can be reached"),
    ];
    for (corrupt, words) in cases {
        let problem = across_a_call(WORD, false);
        let mut allocation = coloured(&file(2), &problem);
        corrupt(&mut allocation);
        assert_wrong(&file(2), &problem, &allocation, words);
    }
}

#[test]
fn an_allocation_does_not_pass_for_a_stricter_problem() {
    let allocation = coloured(&file(2), &across_a_call(WORD, false));
    for (value, joins, words) in [(WORD.pinned(), false, "does not hold"), (WORD, true, "joined")] {
        let mut problem = across_a_call(value, joins);
        assert_wrong(&file(2), &problem, &allocation, words);
        problem.push([]);
        problem.end_block([]);
        assert_wrong(&file(2), &problem, &allocation, "another problem");
    }
}

/// Runs a problem without groups along a random path, each write making a new number, and tells whether every read
/// finds the number that its value has.
fn runs_right(problem: &Problem, allocation: &Allocation, rng: &mut Rng) -> bool {
    let (mut places, mut values, mut next) = (HashMap::new(), HashMap::new(), problem.instruction_count());
    let run_edits = |places: &mut HashMap<_, _>, edits: &[Edit]| {
        for &Edit { class, action, .. } in edits {
            let mut read = |from| *places.entry((class, from)).or_insert(usize::MAX);
            let (number, to) = match action {
                Action::Move { from, to } => (read(Location::Register(from)), Location::Register(to)),
                Action::Spill { from, to } => (read(Location::Register(from)), Location::Slot(to)),
                Action::Reload { from, to } => (read(Location::Slot(from)), Location::Register(to)),
                Action::Materialise { instruction, to } => (instruction as usize, Location::Register(to)),
            };
            places.insert((class, to), number);
        }
    };
    let mut block = 0;
    for _ in 0..20 {
        for at in problem.instructions(block) {
            run_edits(&mut places, allocation.edits_before(at));
            let operands = problem.operands(at).iter().zip(allocation.locations(at));
            let operands =
                operands.map(|(o, &location)| (o.part.value, o.access, (problem.value(o.part.value).class, location)));
            let value = |position: usize| problem.operands(at)[position].part.value;
            match problem.kind(at) {
                InstructionKind::Copy => _ = values.insert(value(0), values.get(&value(1)).copied().flatten()),
                InstructionKind::Constant => _ = values.insert(value(0), Some(at)),
                InstructionKind::Plain => {
                    for (value, _, place) in operands.clone().filter(|operand| operand.1.needs_value()) {
                        if values
                            .get(&value)
                            .copied()
                            .flatten()
                            .is_some_and(|number| places.get(&place) != Some(&number))
                        {
                            return false;
                        }
                    }
                    for clobber in problem.clobbers(at).iter().filter(|clobber| clobber.surviving_bytes == 0) {
                        clobber
                            .registers
                            .iter()
                            .for_each(|number| _ = places.remove(&(clobber.class, Location::Register(number))));
                    }
                    for (value, _, place) in operands.filter(|operand| operand.1.writes()) {
                        next += 1;
                        values.insert(value, Some(next));
                        places.insert(place, next);
                    }
                }
            }
        }
        let Some(position) = rng.choice(0..problem.successors(block).len()) else { break };
        run_edits(&mut places, allocation.edits_on_edge(block, position));
        block = problem.successors(block)[position] as usize;
    }
    true
}

fn corrupt(allocation: &mut Allocation, rng: &mut Rng) {
    let other = rng.u8(..4);
    let edges = allocation.edges.iter_mut().flat_map(|edge| &mut edge.edits);
    let mut edits: Vec<&mut Edit> = allocation.edits.items.iter_mut().chain(edges).collect();
    if edits.is_empty() || rng.u8(..3) == 0 {
        let index = rng.usize(..allocation.locations.len());
        allocation.locations[index] = Location::Register(other);
        return;
    }
    let index = rng.usize(..edits.len());
    let slot = |place: &mut SlotMember| place.slot = place.slot.saturating_sub(1);
    match (&mut edits[index].action, rng.bool()) {
        (Action::Move { from: register, .. } | Action::Spill { from: register, .. }, true)
        | (Action::Move { to: register, .. } | Action::Reload { to: register, .. }, false)
        | (Action::Materialise { to: register, .. }, _) => *register = other,
        (Action::Spill { to: place, .. }, false) | (Action::Reload { from: place, .. }, true) => slot(place),
    }
}

#[test]
fn every_random_corruption_that_changes_a_result_is_rejected() {
    let (mut harmful, mut rng) = (0, Rng::with_seed(1));
    for (seed, &allocator) in (0..120).zip(ALLOCATORS.iter().cycle()) {
        let (file, problem) = generate(seed, Level::Singles);
        let allocation = allocate(&file, &problem, &allocator.into()).unwrap();
        assert!(runs_right(&problem, &allocation, &mut rng), "seed {seed}");
        for _ in 0..10 {
            let mut corrupted = allocation.clone();
            corrupt(&mut corrupted, &mut rng);
            if (0..3).any(|_| !runs_right(&problem, &corrupted, &mut rng)) {
                harmful += 1;
                assert!(check(&file, &problem, &corrupted).is_err(), "seed {seed}");
            }
        }
    }
    assert!(harmful > 300, "only {harmful} of 1,200 corruptions did harm");
}
