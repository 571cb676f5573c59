use opsmith_core::{Error, Physical, Placement, RegisterClass, RegisterSet, Role, VirtualRegister};
pub use opsmith_core::{Target, TrapCode as AssemblerTrapCode};

use super::Reg;

/// No form defines more registers than this.
const MOST_RESULTS: usize = 4;

/// A result, the input that it starts out as, and their class.
pub type Tie = (Reg, Reg, RegisterClass);

/// An instruction in SSA style, as `MInst.External` has it.
#[derive(Debug)]
pub struct AssemblerInst {
    built: Result<SsaInst<Reg>, alloc::boxed::Box<Refused>>,
    /// The vector configuration that it runs under, on RISC-V.
    pub config: Option<VectorConfig>,
}

/// Why the operands were refused. The rules go on with its results.
#[derive(Clone, Debug)]
struct Refused(Error, Results);

/// ISLE passes an instruction by reference, so each is cloned several times on its way.
impl Clone for AssemblerInst {
    #[inline(always)]
    fn clone(&self) -> Self {
        #[cold]
        fn boxed(refused: &Refused) -> alloc::boxed::Box<Refused> {
            refused.clone().into()
        }
        Self { built: self.built.as_ref().map(SsaInst::clone).map_err(|refused| boxed(refused)), config: self.config }
    }
}

impl AssemblerInst {
    /// `inputs` has what each of `results` starts out as.
    fn new(inst: Result<Inst<Reg>, Error>, config: Option<VectorConfig>, results: &[Reg], inputs: &[Option<Reg>]) -> Self {
        let refused = |error| {
            let mut all = Results::none();
            results.iter().for_each(|&result| all.push(result));
            Refused(error, all).into()
        };
        Self { built: inst.and_then(|inst| SsaInst::new(inst, inputs)).map_err(refused), config }
    }

    #[inline]
    fn built(&self) -> Result<&SsaInst<Reg>, Error> {
        self.built.as_ref().map_err(|refused| refused.0.clone())
    }

    /// The instruction, or why its operands were refused. A read-write operand holds its result.
    pub fn inst(&self) -> Result<Inst<Reg>, Error> {
        self.built()?.inst()
    }

    #[doc(hidden)]
    #[inline]
    pub fn plain(&self) -> Option<opsmith_core::internal::Plain<Reg>> {
        self.built.as_ref().ok()?.plain()
    }

    /// `SsaInst::visit_mut`. It fails if the operands were refused.
    #[inline]
    pub fn visit_mut(
        &mut self,
        pool: impl Fn(RegisterClass) -> RegisterSet,
        visitor: impl FnMut(&mut Reg, Role, Placement),
    ) -> Result<(), Error> {
        self.built.as_mut().map(|inst| inst.visit_mut(pool, visitor)).map_err(|refused| refused.0.clone())
    }

    /// `SsaInst::allocated`
    #[inline]
    pub fn allocated(&self) -> Result<Inst<Physical>, Error> {
        self.built()?.allocated()
    }

    /// The same instruction, whose fault is recorded with `code`.
    #[inline]
    pub fn trap(self, code: AssemblerTrapCode) -> Self {
        Self { built: self.built.map(|inst| inst.trap(code)), ..self }
    }

    /// The virtual registers that it defines.
    #[inline]
    pub fn results(&self) -> Results {
        let mut all = Results::none();
        match &self.built {
            Ok(inst) => inst.results(|register| all.push(register)),
            Err(refused) => all = refused.1,
        }
        all
    }

    /// One for each read-write operand. The backend copies the input to the result just before the instruction, or
    /// tells its allocator to reuse the register.
    pub fn ties(&self) -> Ties<Tie> {
        let mut all = Ties { ties: [(unused(), unused(), RegisterClass::General); MOST_RESULTS], count: 0 };
        if let Some(inst) = self.built.as_ref().ok().filter(|inst| inst.has_inputs()) {
            inst.visit(|result, input, usage| {
                if let Some(input) = input {
                    all.ties[all.count] = (result, input, usage.class);
                    all.count += 1;
                }
            });
        }
        all
    }
}

impl core::fmt::Display for AssemblerInst {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match &self.built {
            Ok(inst) => write!(f, "{inst}"),
            Err(refused) => write!(f, "<{}>", refused.0),
        }
    }
}

/// What fills the places that an array has to spare.
fn unused() -> Reg {
    Reg::pinned(RegisterClass::General, 0)
}

/// The ties of an instruction, as a slice.
#[derive(Clone, Copy, Debug)]
pub struct Ties<T> {
    ties: [T; MOST_RESULTS],
    count: usize,
}

impl<T> core::ops::Deref for Ties<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.ties[..self.count]
    }
}

/// The registers that an instruction defines.
#[derive(Clone, Copy, Debug)]
pub struct Results {
    registers: [Reg; MOST_RESULTS],
    count: u8,
}

impl Results {
    fn none() -> Self {
        Self { registers: [unused(); MOST_RESULTS], count: 0 }
    }

    fn push(&mut self, register: Reg) {
        self.registers[usize::from(self.count)] = register;
        self.count += 1;
    }

    /// In the order of the form's operands.
    pub fn registers(&self) -> &[Reg] {
        &self.registers[..self.count.into()]
    }
}

/// Instructions that nothing may come between, as `MInst.ExternalSequence` has them.
#[derive(Clone, Debug)]
pub struct Sequence(Members);

/// A single instruction, which each half of a pair of flags mostly is, needs no allocation.
#[derive(Clone, Debug)]
enum Members {
    One(AssemblerInst),
    Several(alloc::boxed::Box<[AssemblerInst]>),
}

impl Sequence {
    /// In the order in which they run.
    pub fn iter(&self) -> impl Iterator<Item = &AssemblerInst> {
        match &self.0 {
            Members::One(inst) => core::slice::from_ref(inst).iter(),
            Members::Several(all) => all.iter(),
        }
    }
}

/// The Rust type behind `GprMem` and the other choices of ISLE.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Gpr { value: Gpr },
    Vr { value: Vr },
    Fpr { value: Fpr },
    Mask { value: Mask },
    Mmx { value: Mmx },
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

    /// A register of one of the backend's own types.
    pub fn plain(register: impl Into<Reg>) -> Reg {
        register.into()
    }

    #[inline]
    pub fn assemble(
        form: FormId,
        arguments: &[Argument<Reg>],
        setting: Setting,
        fixed: &[Reg],
        results: &[Reg],
        inputs: &[Option<Reg>],
    ) -> AssemblerInst {
        let (inst, config) = build(form, arguments, setting);
        let inst = if fixed.is_empty() { inst } else { inst.and_then(|inst| inst.with_fixed(fixed)) };
        AssemblerInst::new(inst, config, results, inputs)
    }

    #[cold]
    pub fn no_sibling(form: FormId) -> AssemblerInst {
        let error = Error::invalid("no form of its group takes these operands at this size").in_form(form.name());
        AssemblerInst::new(Err(error), None, &[unused(); MOST_RESULTS], &[])
    }

    pub fn single(inst: &AssemblerInst) -> Sequence {
        Sequence(Members::One(inst.clone()))
    }

    pub fn join(first: &Sequence, second: &Sequence) -> Sequence {
        Sequence(Members::Several(first.iter().chain(second.iter()).cloned().collect()))
    }

    pub fn last_results(sequence: &Sequence) -> Results {
        sequence.iter().last().expect("no sequence is empty").results()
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
            inst.clone().trap(code)
        }

        fn is_available(&mut self, form: assembler::FormId) -> bool {
            form.features().is_met_by(self.target_features())
        }

        fn no_sibling(&mut self, form: assembler::FormId) -> assembler::AssemblerInst {
            assembler::support::no_sibling(form)
        }
    };
}

macro_rules! isle_sequence_methods {
    () => {
        fn sequence(&mut self, inst: &assembler::AssemblerInst) -> assembler::Sequence {
            assembler::support::single(inst)
        }

        fn then(&mut self, first: &assembler::Sequence, second: &assembler::Sequence) -> assembler::Sequence {
            assembler::support::join(first, second)
        }

        fn last_results(&mut self, sequence: &assembler::Sequence) -> assembler::Results {
            assembler::support::last_results(sequence)
        }
    };
}
