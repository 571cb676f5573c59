//! Where calling conventions put arguments and results. Each convention's rules are in `target`.

mod planner;
mod structs;

use crate::register::{MachineRegister, MoveSize, RegisterSets, WORD_BYTES};
use crate::value_type::Type;
pub use planner::{Planner, RegisterQueue};
pub use structs::{MAX_HOMOGENEOUS_MEMBERS, assign};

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
    /// A struct is taken apart. [`Signature::parts`](crate::Signature::parts) takes this number.
    Parts(u32),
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

/// Some bytes of a struct, with a place of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Part {
    /// Where they lie in the struct.
    pub offset: u16,
    /// Its type tells how many they are, which may include padding.
    pub place: Placement,
}

impl Placement {
    pub(crate) fn register(&self) -> Option<MachineRegister> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }

    pub(crate) fn registers(&self) -> impl Iterator<Item = MachineRegister> + use<> {
        self.register().into_iter().chain(self.also_in)
    }

    /// The same, except that a struct by reference is just its address.
    pub(crate) fn as_received(self) -> Self {
        if self.by_reference && self.ty.is_struct() {
            Self { ty: Type::I64, by_reference: false, ..self }
        } else {
            self
        }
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
    /// By the number in [`Location::Parts`].
    pub parts: Vec<Vec<Part>>,
    pub result_pointer: Option<MachineRegister>,
    /// The register in which the callee returns the result pointer, if it has to.
    pub result_pointer_back: Option<MachineRegister>,
    /// A struct that comes back in parts needs them too.
    pub result_area_bytes: u32,
    pub stack_bytes: u32,
    /// Those of them that the callee may write. A caller that pops them may have values of its own in the padding.
    pub callee_bytes: u32,
    /// For a variadic call under System V on x86-64.
    pub vector_count: Option<VectorCount>,
    /// Whether the callee takes the arguments off the stack.
    pub callee_pops: bool,
    /// Whether the callee has to preserve some scalable vectors as well.
    pub preserves_vectors: bool,
    /// The callee-saved registers that a caller can count on.
    pub preserved: Preserved,
    /// Whether each value is a scalar in one register of its own family, and the call needs nothing else.
    pub is_simple: bool,
}

impl Places {
    /// How many bytes of arguments the callee takes off the stack.
    pub fn popped_bytes(&self) -> u32 {
        if self.callee_pops { self.stack_bytes } else { 0 }
    }

    /// The alignment of the stack pointer at the call.
    pub fn stack_alignment(&self) -> u32 {
        let on_stack = self.parameters.iter().filter(|parameter| parameter.register().is_none());
        on_stack.map(|parameter| parameter.passed_type().alignment().into()).fold(STACK_ALIGNMENT, u32::max)
    }

    pub fn result_area_alignment(&self) -> u32 {
        self.results.iter().map(|result| result.ty.alignment().into()).fold(WORD_BYTES.into(), u32::max)
    }

    /// The parts of a struct, and none for a value that stays whole.
    pub fn parts_of(&self, place: &Placement) -> &[Part] {
        if let Location::Parts(index) = place.location { &self.parts[index as usize] } else { &[] }
    }

    /// The types of all that is in a register or stands for a value.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        let parts = self.parts.iter().flatten().map(|part| &part.place);
        self.parameters.iter().chain(&self.results).chain(parts).map(|placement| placement.ty.held())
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
