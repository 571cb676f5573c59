//! That the example `exhaust` leaves no instruction out.

use opsmith_conformance::exhaustive::{Enumerable, instructions};
use opsmith_conformance::{aarch64::Aarch64, riscv::Riscv};

fn form<I: Enumerable>(name: &str) -> I::Form {
    I::forms().find(|form| format!("{form:?}") == name).unwrap_or_else(|| panic!("{name} is no form"))
}

fn sizes<I: Enumerable>(name: &str) -> Vec<usize> {
    I::choices(form::<I>(name)).iter().map(Vec::len).collect()
}

#[test]
fn each_operand_has_as_many_choices_as_the_manual_gives_it() {
    assert_eq!(sizes::<Aarch64>("and_x_x_imm"), [32, 32, 5334]);
    assert_eq!(sizes::<Aarch64>("msr_sysreg_x"), [1 << 16, 32]);
    assert_eq!(sizes::<Aarch64>("adrp_x_label"), [32, 1 << 21]);
    assert_eq!(sizes::<Aarch64>("fmov_d_imm"), [32, 256]);
    assert_eq!(sizes::<Riscv>("ld"), [32, 32 << 12]);
    assert_eq!(sizes::<Riscv>("vadd_vv"), [32, 32, 32, 2]);
}

#[test]
fn only_reserved_combinations_are_passed_over() {
    // A masked operation can neither write v0 nor read it at a second width.
    assert_eq!(instructions::<Riscv>(form::<Riscv>("vadd_vv")).count(), 32 * 32 * 32 + 31 * 31 * 31);
}
