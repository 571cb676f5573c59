//! The methods that `Parameter` has on every instruction set.

use opsmith_core::{Group, RegisterClass};
use opsmith_x64::{forms::*, *};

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
        [(ParameterKind::RegisterOrMemory, Some(RegisterClass::General)), (ParameterKind::SignExtended, None)];
    assert_eq!(describe(<andl_mi_sxbl>::ID), expected);
    let intersect = FormId::all().find(|form| form.mnemonic() == "vp2intersectd").unwrap();
    assert_eq!(first_group(intersect), Group::new(2, 2, 1));
}
