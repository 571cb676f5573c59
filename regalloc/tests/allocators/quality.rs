//! Small problems whose best allocation is plain to see.

use super::*;

fn count(allocation: &Allocation, is_wanted: fn(&Action) -> bool) -> usize {
    allocation.edits().filter(|edit| is_wanted(&edit.action)).count()
}

fn edits_in(problem: &Problem, allocation: &Allocation, block: usize) -> usize {
    let within = problem.instructions(block).map(|instruction| allocation.edits_before(instruction).len());
    let back = problem.successors(block).iter().position(|&next| next as usize == block);
    within.sum::<usize>() + back.map_or(0, |position| allocation.edits_on_edge(block, position).len())
}

#[test]
fn copies_round_a_loop_and_between_arguments_and_results_leave_no_move() {
    let mut problem = Problem::new();
    let [argument, sum, next] = [(); 3].map(|()| problem.add_value(WORD));
    problem.push([Operand::write(argument).fixed(3)]);
    problem.push_copy(sum, argument);
    problem.jump([1]);
    problem.push([Operand::write(next).tied(1), Operand::read(sum)]);
    problem.push_copy(sum, next);
    problem.jump([1, 2]);
    problem.push([Operand::read(sum).fixed(3)]);
    problem.end_block([]);
    assert_eq!(coloured(&file(8), &problem).edits().count(), 0);
}

#[test]
fn coalescing_lets_a_copy_share_the_register_of_its_live_source() {
    let mut problem = Problem::new();
    let ([source], twin) = (problem.words(), problem.add_value(WORD));
    problem.push_copy(twin, source);
    problem.push([source, twin].map(Operand::read));
    problem.jump([]);
    let moves = |coalescing_factor| {
        checked(&file(8), &problem, settings(|it| it.coalescing_factor = coalescing_factor)).edits().count()
    };
    assert_eq!((moves(1.0), moves(0.0)), (0, 1));
}

#[test]
fn values_are_built_and_used_inside_their_group() {
    let mut problem = Problem::new();
    let (single, pair) = (problem.define(WORD), problem.define(WORD.group(2, 2)));
    let ([last], quad, out) = (problem.words(), problem.add_value(WORD.group(4, 4)), problem.add_value(WORD));
    problem.push_copy(quad.part(0, 1), last);
    problem.push_copy(quad.part(1, 1), single);
    problem.push_copy(quad.part(2, 2), pair);
    let whole = problem.push([Operand::new(quad, Access::ReadWrite)]);
    problem.push_copy(out, quad.part(3, 1));
    problem.read_each([out]);
    problem.jump([]);
    let allocation = coloured(&file(4), &problem);
    assert_eq!((allocation.edits().count(), register(&allocation, whole, 0), register(&allocation, 0, 0)), (0, 0, 1));
}

#[test]
fn a_dead_member_of_a_group_frees_its_register() {
    let mut problem = Problem::new();
    let quad = problem.define(WORD.group(4, 4));
    problem.read_each([quad.part(1, 1)]);
    let [other] = problem.words();
    problem.read_each([quad.part(0, 1), quad.part(2, 2), other.into()]);
    problem.jump([]);
    assert_eq!(coloured(&file(4), &problem).edits().count(), 0);
}

#[test]
fn a_group_is_spilled_in_one_edit() {
    let mut problem = Problem::new();
    let groups = [(); 2].map(|()| problem.define(Value::new(CLASS, Size::Scalable).group(8, 8)));
    problem.read_each(groups.into_iter().rev());
    problem.jump([]);
    let allocation = coloured(&file(8), &problem);
    assert_eq!(allocation.edits().map(|edit| edit.count).collect::<Vec<_>>(), [8, 8]);
    assert!(
        matches!(allocation.slots(), [Slot { class: CLASS, size: Size::Scalable, count: 8, .. }]),
        "{allocation:?}"
    );
}

#[test]
fn a_list_wraps_only_if_it_may() {
    let mut file = RegisterFile::default();
    file.add(Class::new("v", 32, [31, 0]));
    for value in [WORD.group(2, 1).wrapping(), WORD.group(2, 1)] {
        let mut problem = Problem::new();
        problem.define(value);
        problem.jump([]);
        let first = allocate(&file, &problem, &Settings::default()).map(|allocation| register(&allocation, 0, 0));
        assert_eq!(first.ok(), value.wraps.then_some(31));
    }
}

#[test]
fn two_halves_share_a_register() {
    let mut file = file(2);
    let half = Value::new(file.add(Class::new("h", 64, 0..64).aliasing(CLASS, 2)), Size::Bytes(2));
    let mut problem = Problem::new();
    let values = [half, WORD, half].map(|value| problem.define(value));
    problem.push(values.map(Operand::read));
    problem.jump([]);
    assert_eq!(coloured(&file, &problem).edits().count(), 0);
    assert_eq!(Liveness::new(&file, &problem).unwrap().pressure(CLASS)[3], 2);
}

#[test]
fn what_a_loop_does_not_use_is_spilled_outside_it() {
    let mut problem = Problem::new();
    let (cold, hot): ([_; 3], [_; 3]) = (problem.words(), problem.words());
    problem.jump([1]);
    let [temporary] = problem.words();
    hot.into_iter()
        .for_each(|value| _ = problem.push([Operand::new(value, Access::ReadWrite), Operand::read(temporary)]));
    problem.jump([1, 2]);
    problem.read_each(cold);
    problem.jump([]);
    let allocation = coloured(&file(4), &problem);
    assert_eq!(edits_in(&problem, &allocation, 1), 0);
    assert_eq!(allocation.spills().iter().map(|spill| spill.value).collect::<Vec<_>>(), cold);
}

#[test]
fn a_call_after_a_loop_does_not_spill_inside_it() {
    let mut problem = Problem::new();
    let [value] = problem.words();
    problem.jump([1]);
    problem.push([Operand::new(value, Access::ReadWrite)]);
    problem.jump([1, 2]);
    let call = problem.call(0..4);
    problem.read_each([value]);
    problem.jump([]);
    let allocation = coloured(&file(4), &problem);
    assert_eq!((edits_in(&problem, &allocation, 1), allocation.edits().count()), (0, 2));
    let spills: Vec<_> =
        allocation.spills().iter().map(|spill| (spill.value, spill.instruction, spill.reason)).collect();
    assert_eq!(spills, [(value, call, SpillReason::Clobbered)]);
}

#[test]
fn only_narrow_values_stay_in_a_half_preserved_register() {
    for &allocator in ALLOCATORS {
        for (bytes, spills) in [(8, 0), (16, 1)] {
            let mut problem = Problem::new();
            let value = problem.define(Value::new(CLASS, Size::Bytes(bytes)));
            problem.call(0..2);
            problem.clobber(CLASS, Registers::from_iter(2..4), 8);
            problem.read_each([value]);
            problem.jump([]);
            let allocation = checked(&file(4), &problem, allocator);
            assert_eq!(count(&allocation, |action| matches!(action, Action::Spill { .. })), spills);
        }
    }
}

#[test]
fn a_constant_is_made_again_and_never_stored() {
    let mut problem = Problem::new();
    let constant = problem.add_value(WORD);
    problem.push_constant(constant);
    problem.read_each([constant]);
    problem.call(0..4);
    problem.read_each([constant]);
    problem.jump([]);
    let allocation = coloured(&file(4), &problem);
    assert_eq!(count(&allocation, |action| matches!(action, Action::Materialise { instruction: 0, .. })), 2);
    assert_eq!((allocation.edits().count(), allocation.slots()), (2, &[][..]));
}

#[test]
fn values_that_are_spilled_one_after_the_other_share_slots() {
    let mut problem = Problem::new();
    for _ in 0..20 {
        let values: [_; 2] = problem.words();
        problem.call(0..4);
        problem.read_each(values);
    }
    problem.jump([]);
    assert_eq!(coloured(&file(4), &problem).slots().len(), 2);
}

#[test]
fn arguments_trade_places_even_with_no_register_to_spare() {
    for (&allocator, pool) in ALLOCATORS.iter().flat_map(|allocator| [(allocator, 2), (allocator, 3)]) {
        let mut problem = Problem::new();
        let [a, b] = [(); 2].map(|()| problem.add_value(WORD));
        problem.push([Operand::write(a).fixed(0), Operand::write(b).fixed(1)]);
        problem.push([Operand::read(a).fixed(1), Operand::read(b).fixed(0), Operand::read(a).fixed(20)]);
        problem.end_block([]);
        let allocation = checked(&file(pool), &problem, allocator);
        assert!(allocator != Allocator::Colouring || allocation.edits().count() == 4, "{allocation:?}");
    }
}

#[test]
fn the_limit_cuts_the_pool() {
    let mut problem = Problem::new();
    let values: [_; 8] = problem.words();
    problem.read_each(values);
    problem.jump([]);
    for &allocator in ALLOCATORS {
        let allocation = checked(
            &file(16),
            &problem,
            settings(|it| (it.allocator, it.limits) = (Some(allocator), vec![(CLASS, 5)])),
        );
        assert_eq!(allocation.used_registers(CLASS), Registers::from_iter(0..5));
    }
}

#[test]
fn the_bank_weight_keeps_three_sources_out_of_one_bank() {
    let mut file = RegisterFile::default();
    file.add(Class::new("r", 32, 0..32).banked(2, 2));
    let mut problem = Problem::new();
    let others: [_; 8] = problem.words();
    problem.read_each(others);
    let [a, b, c, d, e] = problem.words();
    let at = problem.push([a, c, e].map(Operand::read));
    problem.read_each([b, d]);
    problem.jump([]);
    let even_sources = |bank_weight| {
        let allocation = checked(&file, &problem, settings(|it| it.bank_weight = bank_weight));
        assert_eq!(allocation.used_registers(CLASS).len(), 8);
        (0..3).filter(|&position| register(&allocation, at, position).is_multiple_of(2)).count()
    };
    assert!(matches!((even_sources(0.0), even_sources(2.0)), (3, 1 | 2)));
}

#[test]
fn a_crowd_of_live_values_is_allocated() {
    let mut problem = Problem::new();
    let values: [_; 300] = problem.words();
    problem.jump([1]);
    for pair in values.windows(2) {
        let next = problem.add_value(WORD);
        problem.push([Operand::write(next).tied(1), Operand::read(pair[0]), Operand::read(pair[1])]);
        problem.push_copy(pair[0], next);
    }
    problem.jump([1, 2]);
    problem.jump([]);
    assert!(coloured(&file(8), &problem).spills().len() >= 292);
}
