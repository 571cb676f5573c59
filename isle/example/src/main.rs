//! The least that a backend needs to use Opsmith's ISLE. It lowers a few operations and prints their instructions.

use std::fmt;

use opsmith_core::{Group, RegisterClass, VirtualRegister};
use opsmith_x64::Features;

include!(concat!(env!("OUT_DIR"), "/x64.rs"));

use assembler::{AssemblerInst, Choice};
use rules::{MInst, Operation, Size};

type Unit = ();

#[derive(Clone, Copy, Debug)]
enum Reg {
    Virtual(u32),
    Machine(u8),
}

impl VirtualRegister for Reg {
    fn pinned(_: RegisterClass, number: u8) -> Self {
        Self::Machine(number)
    }

    fn number(self) -> Option<u8> {
        if let Self::Machine(number) = self { Some(number) } else { None }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Virtual(index) => write!(f, "v{index}"),
            Self::Machine(number) => write!(f, "r{number}"),
        }
    }
}

struct Backend {
    features: Features,
    registers: u32,
    lines: Vec<String>,
}

impl Backend {
    fn fresh_register(&mut self, _: RegisterClass, _bytes: Option<u16>, _: Group) -> Reg {
        self.registers += 1;
        Reg::Virtual(self.registers - 1)
    }

    fn target_features(&self) -> &Features {
        &self.features
    }

    fn print(&mut self, inst: &AssemblerInst) {
        self.lines.extend(inst.ties().iter().map(|(result, input, _)| format!("{result} = {input}")));
        self.lines.push(inst.inst().map_or_else(|error| format!("error: {error}"), |inst| inst.to_string()));
    }
}

impl rules::Context for Backend {
    isle_assembler_methods!();

    fn emit(&mut self, inst: &MInst) {
        match inst {
            MInst::External { inst } => self.print(inst),
            MInst::ExternalSequence { insts } => insts.iter().for_each(|inst| self.print(inst)),
        }
    }
}

const A: Reg = Reg::Virtual(0);
const B: Reg = Reg::Virtual(1);

fn lower(target: &str, operation: Operation) -> String {
    let mut backend =
        Backend { features: target.parse().expect("a list of features"), registers: 3, lines: Vec::new() };
    rules::constructor_lower(&mut backend, &operation);
    backend.lines.join("; ")
}

fn and(size: Size, value: i64) -> Operation {
    Operation::And { size, left: A, right: Choice::Imm { value } }
}

fn main() {
    for target in ["x86-64", "x86-64-v3,apxf"] {
        println!("{target}:");
        for operation in [
            and(Size::S32, -16),
            Operation::Minimum { left: A, right: B },
            Operation::Remainder { left: A, right: B },
            Operation::AddFloats { left: A, address: B },
        ] {
            println!("    {}", lower(target, operation));
        }
    }
    println!(
        "x86-64-v4:\n    {}",
        lower("x86-64-v4", Operation::AddFloatsWhere { mask: Reg::Virtual(2), left: A, right: B })
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_write_operand_is_an_input_and_a_fresh_result() {
        assert_eq!(lower("x86-64", and(Size::S32, -16)), "v3 = v0; andl $-16, v3");
        let masked = Operation::AddFloatsWhere { mask: Reg::Virtual(2), left: A, right: B };
        assert_eq!(lower("x86-64-v4", masked), "v3 = v0; vaddps v1, v0, v3 {v2}");
    }

    #[test]
    fn fixed_registers_are_operands_like_any_other() {
        let remainder = lower("x86-64", Operation::Remainder { left: A, right: B });
        assert_eq!(remainder, "cqto; v4 = v0; v5 = v3; idivq v1");
    }

    #[test]
    fn a_group_takes_the_shortest_immediate_or_else_a_register() {
        let mut backend = Backend { features: Features::baseline(), registers: 1, lines: Vec::new() };
        for (value, form) in
            [(127, "andq_mi_sxbq"), (128, "andq_mi_sxlq"), (-129, "andq_mi_sxlq"), (1 << 31, "andq_mr")]
        {
            let chosen = rules::constructor_x64_and_raw(&mut backend, &Size::S64, A, &Choice::Imm { value });
            assert_eq!(chosen.inst().unwrap().form().name(), form);
        }
        assert_eq!(backend.lines, ["movabsq $2147483648, v4"]);
    }

    #[test]
    fn a_group_follows_the_target() {
        assert_eq!(lower("apxf", and(Size::S16, 5)), "andw $5, v0, v3");
        let add = || Operation::AddFloats { left: A, address: B };
        assert_eq!(lower("avx", add()), "vaddps (v1), v0, v3");
        assert_eq!(lower("x86-64", add()), "movups (v1), v3; v4 = v0; addps v3, v4");
    }

    #[test]
    fn flags_are_consumed_right_after_they_are_produced() {
        assert_eq!(lower("x86-64", Operation::Minimum { left: A, right: B }), "cmpq v1, v0; v3 = v0; cmovgq v1, v3");
    }

    #[test]
    fn a_size_that_no_form_has_is_an_error() {
        assert!(lower("x86-64", and(Size::S128, 1)).contains("no form of its group takes these operands"));
    }
}
