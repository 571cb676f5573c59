//! Where calling conventions put arguments and results. Each convention's rules are in `target`.

mod planner;

use crate::register::{MachineRegister, MoveSize, RegisterSets, WORD_BYTES};
use crate::value_type::Type;
pub use planner::{Planner, RegisterQueue};

/// Every convention keeps the stack pointer aligned to this.
pub const STACK_ALIGNMENT: u32 = 16;

/// The callee-saved registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Preserved {
    pub registers: RegisterSets,
    /// How many of the low bytes of a vector or floating-point register are preserved.
    pub bytes: u16,
}

/// The place of an argument or result at the moment of the call or return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Location {
    /// A register. It can be a general one for a floating-point number.
    Register(MachineRegister),
    /// This many bytes above the stack pointer, measured just before the call instruction.
    Stack(u32),
    /// This many bytes into the memory that the [result pointer](crate::Signature::result_pointer) points to.
    ResultArea(u32),
}

/// How one argument or result is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Placement {
    /// Its type.
    pub ty: Type,
    /// Its place.
    pub location: Location,
    /// Whether the place holds the address of a copy that the caller has made.
    pub by_reference: bool,
    /// A general register that gets a copy of it, as in a variadic call under Win64.
    pub also_in: Option<MachineRegister>,
    /// How many bytes of a place in memory may be written. Packed arguments have less than a word.
    pub(crate) size: MoveSize,
}

impl Placement {
    pub(crate) fn register(&self) -> Option<MachineRegister> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }

    pub(crate) fn registers(&self) -> impl Iterator<Item = MachineRegister> + use<> {
        self.register().into_iter().chain(self.also_in)
    }

    /// The type of what the place holds.
    pub(crate) fn passed_type(&self) -> Type {
        if self.by_reference { Type::I64 } else { self.ty }
    }
}

/// Tells a variadic callee how many vector registers hold arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorCount {
    pub register: MachineRegister,
    pub count: u8,
}

/// All that a caller and a callee have to agree on for one signature.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Places {
    pub parameters: Vec<Placement>,
    pub results: Vec<Placement>,
    pub result_pointer: Option<MachineRegister>,
    /// The register in which the callee returns the result pointer, if it has to.
    pub result_pointer_back: Option<MachineRegister>,
    pub result_area_bytes: u32,
    pub stack_bytes: u32,
    /// For a variadic call under System V on x86-64.
    pub vector_count: Option<VectorCount>,
    /// Whether the callee takes the arguments off the stack.
    pub callee_pops: bool,
    /// Whether the callee has to preserve some scalable vectors as well.
    pub preserves_vectors: bool,
    /// The callee-saved registers that a caller can count on.
    pub preserved: Preserved,
}

impl Places {
    /// How many bytes of arguments the callee takes off the stack.
    pub fn popped_bytes(&self) -> u32 {
        if self.callee_pops { self.stack_bytes } else { 0 }
    }

    /// The alignment of the stack pointer at the call.
    pub fn stack_alignment(&self) -> u32 {
        let on_stack = self.parameters.iter().filter(|parameter| parameter.register().is_none());
        on_stack.map(|parameter| parameter.passed_type().bytes().into()).fold(STACK_ALIGNMENT, u32::max)
    }

    pub fn result_area_alignment(&self) -> u32 {
        self.results.iter().map(|result| result.ty.bytes().into()).fold(WORD_BYTES.into(), u32::max)
    }

    /// The types of the parameters, then those of the results.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.parameters.iter().chain(&self.results).map(|placement| placement.ty)
    }
}

/// One of the conventions that Cranelift has on each platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CraneliftConvention {
    /// `system_v`, `windows_fastcall` or `apple_aarch64`. It is the platform's C convention for every signature that C
    /// can express.
    Platform,
    /// `fast`
    Fast,
    /// `tail`, in which the callee takes the arguments off the stack.
    Tail,
}
