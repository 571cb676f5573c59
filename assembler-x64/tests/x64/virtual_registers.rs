//! A compiler's view: its own register type goes in, and machine registers come out.

use std::fmt;

use opsmith_core::{Access, RegisterClass, RegisterUse};
use opsmith_x64::{forms::*, registers::*, *};

/// In SSA form, a read-write operand is an input and a fresh result.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    One(u8),
    Pair(u8, u8),
    Machine(u8),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pair(input, result) => write!(f, "v{input}>v{result}"),
            Self::One(number) | Self::Machine(number) => write!(f, "v{number}"),
        }
    }
}

impl VirtualRegister for Value {
    fn pinned(_: RegisterClass, number: u8) -> Self {
        Self::Machine(number)
    }

    fn number(self) -> Option<u8> {
        if let Self::Machine(number) = self { Some(number) } else { None }
    }
}

fn registers(inst: Inst<Value>) -> Vec<(Value, Access, Option<u8>)> {
    let mut found = Vec::new();
    inst.visit(|operand| {
        if let Operand::Register(value, usage) = operand {
            found.push((value, usage.access, usage.constraint.fixed()));
        }
    });
    found
}

/// Gives each value the register of its number.
fn by_number(value: Value, _: RegisterUse) -> Physical {
    let (Value::One(number) | Value::Pair(number, _) | Value::Machine(number)) = value;
    Physical(number)
}

#[test]
fn a_read_write_operand_can_be_a_pair() {
    let address = Gpr64::of(Value::Machine(4)) + Gpr64::of(Value::One(9)) * 2;
    let inst = Inst::from(addl_rm::new(Gpr32::of(Value::Pair(1, 2)), address));
    assert_eq!(inst.to_string(), "addl (%rsp,v9,2), v1>v2");
    let expected = [
        (Value::Pair(1, 2), Access::ReadWrite, None),
        (Value::Machine(4), Access::Read, None),
        (Value::One(9), Access::Read, None),
    ];
    assert_eq!(registers(inst), expected);
    assert_eq!(inst.map_registers(by_number).unwrap(), addl_rm::new(ECX, RSP + R9 * 2).into());
}

#[test]
fn implicit_registers_take_values_and_must_get_their_machine_register() {
    let division = divq_m::new(Gpr64::of(Value::One(7)));
    assert_eq!(
        registers(division.into())[1..],
        [0, 2].map(|number| (Value::Machine(number), Access::ReadWrite, Some(number)))
    );
    let with =
        |values: &[Value]| division.with_fixed(values).and_then(|form| Inst::from(form).map_registers(by_number));
    assert_eq!(with(&[Value::Pair(0, 5), Value::Pair(2, 6)]).unwrap(), divq_m::new(RDI).into());
    assert_eq!(
        with(&[Value::One(0), Value::One(1)]).unwrap_err().to_string(),
        "divq_m: %rcx stands where the opcode fixes %rdx"
    );
    assert_eq!(with(&[]).unwrap_err().to_string(), "divq_m: it has 2 fixed registers, not 0");
}

#[test]
fn a_destination_is_an_input_only_under_a_merging_mask() {
    let (vector, mask) = (Zmm::of(Value::One(0)), WriteMask::of(Value::One(1)));
    let access = |inst| registers(inst)[0].1;
    assert_eq!(access(vsqrtps_rm_e512::new(vector, vector).into()), Access::Write);
    assert_eq!(access(vsqrtps_rm_e512::new(vector.mask(mask), vector).into()), Access::ReadWrite);
    assert_eq!(access(vsqrtps_rm_e512::new(vector.mask(mask).zero(), vector).into()), Access::Write);
}

#[test]
fn a_mask_pair_is_an_aligned_group() {
    let mut groups = Vec::new();
    vp2intersectd_rvm_e512::new(K2, ZMM0, ZMM1).visit(|operand| {
        if let Operand::Register(_, usage) = operand {
            groups.push((usage.constraint.group.count, usage.constraint.group.alignment));
        }
    });
    assert_eq!(groups, [(2, 2), (1, 1), (1, 1)]);
}
