//! Loops, liveness, pressure and the listing.

use super::*;

fn flow(successors: &[&'static [u32]]) -> ControlFlow {
    ControlFlow::new(successors.len(), |block| successors[block])
}

#[test]
fn nested_loops_lie_together_and_unreachable_blocks_are_left_out() {
    let flow = flow(&[&[1], &[5, 2], &[3], &[3, 4], &[1], &[], &[1]]);
    assert_eq!(flow.order(), [0, 1, 2, 3, 4, 5]);
    assert_eq!((0..6).map(|block| flow.loop_depth(block)).collect::<Vec<_>>(), [0, 1, 1, 2, 1, 0]);
    assert_eq!((flow.loop_blocks(1), flow.loop_blocks(2)), (&[1, 2, 3, 4][..], &[][..]));
    assert_eq!((flow.loop_header(4), flow.outer_header(3), flow.loop_header(5)), (Some(1), Some(1), None));
    assert_eq!((flow.is_reachable(6), flow.predecessors(1), flow.weight(3)), (false, &[0, 4][..], 100.0));
}

#[test]
fn a_cycle_with_two_entries_is_a_loop() {
    let flow = flow(&[&[1, 2], &[2], &[1, 3], &[]]);
    assert_eq!((0..4).map(|block| flow.loop_depth(block)).collect::<Vec<_>>(), [0, 1, 1, 0]);
}

#[test]
fn members_of_a_group_die_one_by_one() {
    let mut problem = Problem::new();
    let quad = problem.define(WORD.group(4, 4));
    problem.read_each([quad.part(0, 2), quad.part(3, 1)]);
    let early = problem.add_value(WORD);
    let last = problem.push([Operand::new(early, Access::EarlyWrite), Operand::read(quad.part(2, 1))]);
    problem.jump([]);
    let liveness = Liveness::new(&file(8), &problem).unwrap();
    assert_eq!(liveness.pressure(CLASS), [4, 4, 2, 2, 0]);
    assert_eq!(liveness.live_at(CLASS, 2), [quad.part(2, 2)]);
    assert_eq!(liveness.live_at(CLASS, last), [quad.part(2, 1), early.part(0, 1)]);
    assert_eq!(liveness.ranges(), [[0..=3], [3..=3]]);
}

#[test]
fn a_conditional_write_keeps_only_what_was_written_before() {
    let mut problem = Problem::new();
    let ([old], fresh) = (problem.words(), problem.add_value(WORD));
    problem.jump([1]);
    problem.push([old, fresh].map(|value| Operand::new(value, Access::ConditionalWrite)));
    problem.read_each([old, fresh]);
    problem.jump([]);
    assert_eq!(Liveness::new(&file(8), &problem).unwrap().live_in(1), [old.part(0, 1)]);
}

#[test]
fn the_listing_shows_pressure_ranges_and_the_reason_for_a_spill() {
    let mut problem = Problem::new();
    let [a, b, c] = problem.words();
    problem.read_each([c, b, a]);
    problem.jump([]);
    let file = file(2);
    for &allocator in ALLOCATORS {
        let allocation = checked(&file, &problem, allocator);
        let text = listing(&file, &problem, Some(&allocation), |at| format!("op{at}")).unwrap();
        let has_line = |parts: &[&str]| text.lines().any(|line| parts.iter().all(|part| line.contains(part)));
        assert!(
            has_line(&["     2   3  op2"]) && has_line(&["spill slot0 <- r"]) && has_line(&["reload r", "%"]),
            "{text}"
        );
        assert!(has_line(&["%1 is live at 1-4"]) && has_line(&["r: at most 3 live, at 2, for 2 registers"]), "{text}");
        assert!(has_line(&["spilled", "more values are live than there are registers"]), "{text}");
    }
    let before = listing(&file, &problem, None, |at| format!("op{at}")).unwrap();
    assert!(before.contains("%0 is live at 0-5\n") && !before.contains("spill"), "{before}");
}

#[test]
#[cfg(feature = "regalloc2")]
fn regalloc2_runs_only_by_name() {
    let chosen = |count, settings: Settings| {
        let mut problem = Problem::new();
        (0..count).for_each(|_| _ = problem.define(WORD));
        problem.end_block([]);
        allocate(&file(4), &problem, &settings).unwrap().allocator()
    };
    assert_eq!(chosen(1, Settings::default()), Allocator::Colouring);
    assert_eq!(chosen(16_385, Settings::default()), Allocator::Colouring);
    assert_eq!(chosen(16_385, Allocator::Regalloc2.into()), Allocator::Regalloc2);
}
