//! What the driver needs of an instruction set, besides its rules.

use cranelift_codegen::ir::{Inst, Type, Value};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{Error, FeatureSet, Label, TrapCode};
use opsmith_regalloc_glue::{Isa, RegisterType, Virtual as Reg};

use super::{Kind, Lowering};

/// The registers of an instruction's results.
pub(crate) type Outputs = [Option<Reg>; 2];

pub(crate) trait Machine: Isa {
    type General: RegisterType<Isa = Self>;
    type Float: RegisterType<Isa = Self>;
    type Vector: RegisterType<Isa = Self>;

    /// The narrowest view of a vector register. A new register starts with that, and grows with its uses.
    const LEAST_VECTOR: Kind;
    /// The features that the rules use unconditionally.
    const NEEDED: &[Self::Feature];
    /// The name of those features, for errors.
    const BASELINE: &str;
    /// Whether `apple_aarch64` is a convention of its own.
    const PACKS_APPLE_STACK: bool = false;

    fn has_vectors(_features: &FeatureSet<Self::Feature>) -> bool {
        true
    }

    fn abi(convention: CallConv) -> Self::Abi;

    fn align_function(a: &mut Self::Assembler) -> Result<(), Error>;

    // Each of these calls the ISLE term of the same name.
    fn lower(lowering: &mut Lowering<'_, Self>, inst: Inst) -> Option<Outputs>;
    fn branch_on(lowering: &mut Lowering<'_, Self>, condition: Value, when: bool, label: Label);
    fn extend(lowering: &mut Lowering<'_, Self>, is_signed: bool, ty: Type, register: Reg) -> Reg;
    fn fault(lowering: &mut Lowering<'_, Self>, code: TrapCode);
}
