//! How each instruction set spells the registers of a template.

#[derive(Clone, Copy, PartialEq)]
pub enum Isa {
    X64,
    Aarch64,
    Riscv64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Registers {
    /// They stand in the source.
    Named,
    /// Their numbers come with the operation.
    Chosen,
}

pub struct Register {
    /// Its name, where registers are named.
    pub name: &'static str,
    /// The expression for its number, where they are chosen.
    pub number: String,
    pub opsmith_type: &'static str,
    pub dynasm_family: &'static str,
}

impl Isa {
    /// The register that a variable stands for, if it is one.
    pub fn register(self, variable: &str) -> Option<Register> {
        let (letter, view) = variable.split_at(1);
        let index = "abc".find(letter).or("xy".find(letter))?;
        let is_float = "xy".contains(letter);
        let (names, opsmith_type, dynasm_family): (&[_], _, _) = match (self, view) {
            (Self::X64, "") if is_float => (&["xmm0", "xmm1"], "Xmm", "Rx"),
            (Self::X64, "") => (&["rax", "rdx", "r8"], "Gpr64", "Rq"),
            (Self::X64, "32") => (&["eax", "edx", "r8d"], "Gpr32", "Rd"),
            (Self::X64, "8") => (&["al", "dl", "r8b"], "Gpr8", "Rb"),
            (Self::Aarch64, "") if is_float => (&["d0", "d1"], "D", "D"),
            (Self::Aarch64, "") => (&["x0", "x1", "x2"], "X", "X"),
            (Self::Aarch64, "sp") => (&["x0", "x1", "x2"], "X", "XSP"),
            (Self::Aarch64, "32") => (&["w0", "w1", "w2"], "W", "W"),
            (Self::Aarch64, "32sp") => (&["w0", "w1", "w2"], "W", "WSP"),
            (Self::Riscv64, "") if is_float => (&["fa0", "fa1"], "Fpr", "F"),
            (Self::Riscv64, "") => (&["a0", "a1", "a2"], "Gpr", "X"),
            _ => return None,
        };
        Some(Register { name: names[index], number: format!("op.registers[{index}]"), opsmith_type, dynasm_family })
    }
}
