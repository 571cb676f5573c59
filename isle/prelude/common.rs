use opsmith_core::{Error, RegisterClass, VirtualRegister};
pub use opsmith_core::{Target, TrapCode as AssemblerTrapCode};

use super::Reg;

/// No form defines more registers than this.
const MOST_RESULTS: usize = 4;

/// A result, the input that it starts out as, and their class.
pub type Tie = (Reg, Reg, RegisterClass);

/// An instruction in SSA style, as `MInst.External` has it.
#[derive(Clone, Debug)]
pub struct AssemblerInst {
    /// The instruction, or why its operands were refused. A read-write operand holds its result.
    pub inst: Result<Inst<Reg>, Error>,
    /// The vector configuration that it runs under, on RISC-V.
    pub config: Option<VectorConfig>,
    results: Results,
    ties: [Tie; MOST_RESULTS],
    tie_count: u8,
}

impl AssemblerInst {
    fn new(inst: Result<Inst<Reg>, Error>, config: Option<VectorConfig>, results: &[Reg], ties: &[Tie]) -> Self {
        let unused = Reg::pinned(RegisterClass::General, 0);
        let registers = core::array::from_fn(|index| results.get(index).copied().unwrap_or(unused));
        Self {
            inst,
            config,
            results: Results { registers, count: results.len() as u8 },
            ties: core::array::from_fn(|index| ties.get(index).copied().unwrap_or((unused, unused, RegisterClass::General))),
            tie_count: ties.len() as u8,
        }
    }

    /// The registers that it defines.
    pub fn results(&self) -> Results {
        self.results
    }

    /// One for each read-write operand. The backend copies the input to the result just before the instruction, or
    /// tells its allocator to reuse the register.
    pub fn ties(&self) -> &[Tie] {
        &self.ties[..self.tie_count.into()]
    }
}

/// The registers that an instruction defines.
#[derive(Clone, Copy, Debug)]
pub struct Results {
    registers: [Reg; MOST_RESULTS],
    count: u8,
}

impl Results {
    /// In the order of the form's operands.
    pub fn registers(&self) -> &[Reg] {
        &self.registers[..self.count.into()]
    }
}

/// Instructions that nothing may come between, as `MInst.ExternalSequence` has them.
#[derive(Clone, Debug)]
pub struct Sequence {
    // A single instruction, which each half of a pair of flags mostly is, needs no allocation.
    earlier: alloc::vec::Vec<AssemblerInst>,
    last: AssemblerInst,
}

impl Sequence {
    /// In the order in which they run.
    pub fn iter(&self) -> impl Iterator<Item = &AssemblerInst> {
        self.earlier.iter().chain([&self.last])
    }
}

/// The Rust type behind `GprMem` and the other choices of ISLE.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Gpr { value: Reg },
    Vr { value: Reg },
    Fpr { value: Reg },
    Mask { value: Reg },
    Mmx { value: Reg },
    Mem { value: Mem },
    Imm { value: i64 },
}

/// What the macro's methods call.
pub mod support {
    pub use opsmith_core::{Group, RegisterClass, Scaling};

    pub use super::own::*;
    use super::*;

    pub fn pinned(class: RegisterClass, number: u8) -> Reg {
        Reg::pinned(class, number)
    }

    #[inline]
    pub fn assemble(
        form: FormId,
        arguments: &[Argument<Reg>],
        setting: Setting,
        fixed: &[Reg],
        results: &[Reg],
        ties: &[Tie],
    ) -> AssemblerInst {
        let (inst, config) = build(form, arguments, setting);
        let inst = if fixed.is_empty() { inst } else { inst.and_then(|inst| inst.with_fixed(fixed)) };
        AssemblerInst::new(inst, config, results, ties)
    }

    #[cold]
    pub fn no_sibling(form: FormId) -> AssemblerInst {
        let error = Error::invalid("no form of its group takes these operands at this size").in_form(form.name());
        AssemblerInst::new(Err(error), None, &[pinned(RegisterClass::General, 0); MOST_RESULTS], &[])
    }

    pub fn single(inst: &AssemblerInst) -> Sequence {
        Sequence { earlier: alloc::vec::Vec::new(), last: inst.clone() }
    }

    pub fn join(first: &Sequence, second: &Sequence) -> Sequence {
        Sequence { earlier: first.iter().chain(&second.earlier).cloned().collect(), last: second.last.clone() }
    }

    pub fn last_results(sequence: &Sequence) -> Results {
        sequence.last.results
    }
}

macro_rules! isle_common_methods {
    () => {
        fn results(&mut self, inst: &assembler::AssemblerInst) -> assembler::Results {
            inst.results()
        }

        fn nth_result(&mut self, results: assembler::Results, index: usize) -> Reg {
            *results.registers().get(index).expect("a rule asks for a result that its instruction does not have")
        }

        fn trapping(&mut self, code: assembler::AssemblerTrapCode, inst: &assembler::AssemblerInst) -> assembler::AssemblerInst {
            let mut trapping = inst.clone();
            trapping.inst = trapping.inst.map(|inst| inst.trap(code));
            trapping
        }

        fn sequence(&mut self, inst: &assembler::AssemblerInst) -> assembler::Sequence {
            assembler::support::single(inst)
        }

        fn then(&mut self, first: &assembler::Sequence, second: &assembler::Sequence) -> assembler::Sequence {
            assembler::support::join(first, second)
        }

        fn last_results(&mut self, sequence: &assembler::Sequence) -> assembler::Results {
            assembler::support::last_results(sequence)
        }

        fn is_available(&mut self, form: assembler::FormId) -> bool {
            form.features().is_met_by(self.target_features())
        }

        fn no_sibling(&mut self, form: assembler::FormId) -> assembler::AssemblerInst {
            assembler::support::no_sibling(form)
        }
    };
}
