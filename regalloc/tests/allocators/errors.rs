//! Problems that have no allocation, or that break a rule.

use super::*;

#[track_caller]
fn assert_refused(file: &RegisterFile, problem: &Problem, instruction: usize, kind: AllocationErrorKind) {
    for &allocator in ALLOCATORS {
        let error = allocate(file, problem, &allocator.into()).unwrap_err();
        let is_beyond_regalloc2 =
            allocator == Allocator::Regalloc2 && matches!(error.kind, AllocationErrorKind::Unsupported(_));
        assert!(
            is_beyond_regalloc2 || (error.instruction, &error.kind) == (Some(instruction), &kind),
            "{allocator:?}: {error}"
        );
    }
}

#[test]
fn a_read_that_one_path_has_not_written_is_refused_unless_allowed() {
    let mut problem = Problem::new();
    let value = problem.add_value(WORD);
    problem.jump([1, 2]);
    problem.push([Operand::write(value)]);
    problem.jump([2]);
    let read = problem.push([Operand::read(value)]);
    problem.jump([]);
    assert_refused(&file(4), &problem, read, AllocationErrorKind::Undefined(value));
    problem.allow_undefined();
    ALLOCATORS.iter().for_each(|&allocator| _ = checked(&file(4), &problem, allocator));
}

#[test]
fn a_group_with_an_unwritten_member_is_refused() {
    let mut problem = Problem::new();
    let pair = problem.add_value(WORD.group(2, 1));
    problem.push([Operand::write(pair.part(0, 1))]);
    let read = problem.push([Operand::read(pair)]);
    problem.jump([]);
    assert_refused(&file(4), &problem, read, AllocationErrorKind::Undefined(pair));
}

#[test]
fn constraints_that_cannot_be_met_name_their_instruction() {
    type Operands = fn(&mut Problem, [ValueId; 4]) -> Vec<Operand>;
    let cases: [Operands; 6] = [
        |_, values| values.map(Operand::read).into(),
        |_, [a, b, ..]| vec![Operand::read(a).fixed(1), Operand::read(b).fixed(1)],
        |_, [a, b, ..]| vec![Operand::new(a, Access::EarlyWrite).fixed(1), Operand::read(b).fixed(1)],
        |_, [a, b, ..]| vec![Operand::write(a).tied(1).apart(2), Operand::read(b)],
        |problem, [a, ..]| vec![Operand::read(a).within(problem.allow(Registers::from_iter(8..16)))],
        |problem, _| vec![Operand::write(problem.add_value(WORD.group(4, 1)))],
    ];
    for operands in cases {
        let mut problem = Problem::new();
        let values = problem.words();
        let operands = operands(&mut problem, values);
        let at = problem.push(operands);
        problem.jump([]);
        assert_refused(&file(3), &problem, at, AllocationErrorKind::Unsatisfiable("r"));
    }
}

#[test]
fn one_operand_too_many_for_a_large_pool_is_refused_without_trying_every_order() {
    let mut problem = Problem::new();
    let values: [_; 31] = problem.words();
    let at = problem.push(values.map(Operand::read));
    problem.jump([]);
    assert_refused(&file(30), &problem, at, AllocationErrorKind::Unsatisfiable("r"));
}

#[test]
fn a_pinned_value_that_a_call_would_destroy_is_refused() {
    let mut problem = Problem::new();
    let held = problem.define(WORD.pinned());
    problem.call(0..4);
    problem.read_each([held]);
    problem.jump([]);
    assert_refused(&file(4), &problem, 0, AllocationErrorKind::Unsatisfiable("r"));
    assert_eq!(register(&coloured(&file(5), &problem), 0, 0), 4);
}

#[test]
fn groups_go_to_colouring_unless_regalloc2_is_demanded() {
    let mut problem = Problem::new();
    problem.define(WORD.group(2, 2));
    problem.jump([]);
    assert_eq!(checked(&file(4), &problem, Settings::default()).allocator(), Allocator::Colouring);
    let error = allocate(&file(4), &problem, &Allocator::Regalloc2.into()).unwrap_err();
    assert!(matches!(error.kind, AllocationErrorKind::Unsupported(_)), "{error}");
}

#[test]
fn malformed_problems_are_errors() {
    type Fault = fn(&mut Problem, ValueId);
    let cases: [(Fault, &str); 11] = [
        (|problem, _| problem.read_each([ValueId(9)]), "no value of this function"),
        (|problem, a| problem.read_each([a.part(1, 1)]), "members"),
        (|problem, a| _ = problem.push([Operand::read(a).fixed(32)]), "fixed to a register"),
        (|problem, a| _ = problem.push([Operand::write(a).tied(3)]), "tied"),
        (|problem, a| _ = problem.push([Operand::write(a).apart(4)]), "apart"),
        (|problem, a| _ = problem.push([Operand::write(a).or_slot()]), "slot"),
        (|problem, a| _ = problem.push([a, a].map(Operand::write)), "written twice"),
        (|problem, _| _ = problem.call(30..40), "clobber"),
        (|problem, _| _ = problem.add_value(WORD.group(2, 3)), "power of two"),
        (|problem, _| problem.jump([7]), "block 7"),
        (|problem, a| _ = (problem.push_constant(a), problem.end_block([])), "plain instruction"),
    ];
    for (fault, words) in cases {
        let mut problem = Problem::new();
        let [value] = problem.words();
        fault(&mut problem, value);
        problem.jump([]);
        let error = allocate(&file(4), &problem, &Settings::default()).unwrap_err();
        assert!(matches!(error.kind, AllocationErrorKind::Invalid(_)) && error.to_string().contains(words), "{error}");
    }
}

#[test]
fn malformed_files_and_settings_are_errors() {
    let mut problem = Problem::new();
    problem.jump([]);
    let classes = [Class::new("r", 4, [1, 1]), Class::new("r", 4, [4]), Class::new("r", 4, []).aliasing(CLASS, 2)];
    let files = classes.map(|class| {
        let mut file = RegisterFile::default();
        file.add(class);
        (file, Settings::default())
    });
    let settings = [settings(|it| it.limits = vec![(ClassId(1), 4)]), settings(|it| it.bank_weight = f32::NAN)];
    for (file, settings) in files.into_iter().chain(settings.map(|settings| (file(4), settings))) {
        assert!(matches!(allocate(&file, &problem, &settings).unwrap_err().kind, AllocationErrorKind::Invalid(_)));
    }
}

#[test]
fn too_many_values_across_too_many_blocks_are_refused() {
    const COUNT: usize = 20_000;
    let mut problem = Problem::new();
    let values: Vec<_> = (0..COUNT).map(|_| problem.define(WORD)).collect();
    (1..=COUNT).for_each(|next| problem.jump([next as _]));
    values.into_iter().for_each(|value| _ = problem.push([Operand::read(value)]));
    problem.jump([]);
    assert_eq!(allocate(&file(4), &problem, &Settings::default()).unwrap_err().kind, AllocationErrorKind::TooMuchLive);
}
