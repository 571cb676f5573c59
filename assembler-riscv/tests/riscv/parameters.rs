//! The methods that `Parameter` has on every instruction set.

use opsmith_core::{Group, RegisterClass, Scaling};
use opsmith_riscv::{forms::*, *};

#[test]
fn exactly_the_parameters_with_a_register_allow_some() {
    for form in FormId::all() {
        for parameter in form.parameters() {
            assert_eq!(parameter.register_class().is_some(), parameter.allowed().0 != 0, "{form:?}");
            assert!(parameter.register_class().is_some() || parameter.group() == Group::SINGLE, "{form:?}");
        }
    }
}

#[test]
fn a_parameter_tells_its_kind_its_file_and_its_group() {
    let describe = |form: FormId| form.parameters().map(|it| (it.kind(), it.register_class())).collect::<Vec<_>>();
    let first_group = |form: FormId| form.parameters().next().unwrap().group();
    let expected =
        [(ParameterKind::Fpr, Some(RegisterClass::Float)), (ParameterKind::Memory, Some(RegisterClass::General))];
    assert_eq!(describe(<fld>::ID), expected);
    let segments = first_group(<vlseg3e16_v>::ID);
    assert_eq!((segments.count, segments.scaling), (3, Scaling::ElementBits(16)));
}
