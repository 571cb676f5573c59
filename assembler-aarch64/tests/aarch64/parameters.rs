//! The methods that `Parameter` has on every instruction set.

use opsmith_aarch64::{forms::*, *};
use opsmith_core::{Group, RegisterClass};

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
    let expected = [(ParameterKind::Register, Some(RegisterClass::General)), (ParameterKind::SystemRegister, None)];
    assert_eq!(describe(<mrs_x_sysreg>::ID), expected);
    assert_eq!(describe(<b_cond_label>::ID), [(ParameterKind::Condition, None), (ParameterKind::Relative, None)]);
    assert_eq!(first_group(<ld4_v16bx4_at_x>::ID), Group::new(4, 1, 1));
}
