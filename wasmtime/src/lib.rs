//! A `TargetIsa` that compiles with Opsmith's backend, and leaves the rest to one of Cranelift's.

mod records;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::ir::{ArgumentExtension, Function, Type};
use cranelift_codegen::isa::unwind::{UnwindInfo, UnwindInfoKind};
use cranelift_codegen::isa::{FunctionAlignment, IsaFlagsHashKey, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::opsmith::{AllocatorContext, CompiledCodeStencil};
use cranelift_codegen::{CodegenError, CodegenResult, CompiledCode, Reg, TextSectionBuilder, gimli, settings};
use opsmith_backend::{Backend, Context, Error, Tier};

struct Isa {
    backend: Backend,
    cranelift: OwnedTargetIsa,
}

thread_local! {
    static CHOSEN: Cell<Option<Tier>> = const { Cell::new(None) };
    /// `compile_function` only gets Cranelift's own.
    static CONTEXT: RefCell<Context> = RefCell::default();
}

/// Each `Engine` that `make` creates compiles with Opsmith.
pub fn with_opsmith<T>(tier: Tier, make: impl FnOnce() -> T) -> T {
    let wrapper = |isa| if let Some(tier) = CHOSEN.get() { wrap(isa, tier) } else { Ok(isa) };
    cranelift_codegen::opsmith::WRAPPER.get_or_init(|| wrapper);
    let earlier = CHOSEN.replace(Some(tier));
    (make(), CHOSEN.set(earlier)).0
}

/// The ISA with the triple and the flags of `cranelift`.
pub fn wrap(cranelift: OwnedTargetIsa, tier: Tier) -> CodegenResult<OwnedTargetIsa> {
    // `Context::compile` has run the verifier, if the flags ask for it.
    let backend = Backend::for_isa(&*cranelift).map_err(refusal)?.without_verifier().tier(tier);
    Ok(Isa { backend, cranelift }.wrapped())
}

/// Wasmtime's stack switching gives a slot the alignment 2 to the 16th, where it means 16 bytes. Cranelift aligns no slot
/// more than the stack, and a frame with a stack map has to have a fixed size.
fn with_honoured_alignments(function: &Function) -> Cow<'_, Function> {
    const STACK_ALIGN_SHIFT: u8 = 4;
    let mut function = Cow::Borrowed(function);
    if function.sized_stack_slots.values().any(|slot| slot.align_shift > STACK_ALIGN_SHIFT) {
        let slots = function.to_mut().sized_stack_slots.values_mut();
        slots.for_each(|slot| slot.align_shift = slot.align_shift.min(STACK_ALIGN_SHIFT));
    }
    function
}

fn refusal(error: Error) -> CodegenError {
    CodegenError::Unsupported(error.to_string())
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Opsmith for {}", self.cranelift)
    }
}

macro_rules! from_cranelift {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> $result {
            self.cranelift.$name($($argument),*)
        }
    )*};
}

/// The front end then uses the portable instructions.
macro_rules! never {
    ($(fn $name:ident($($type:ty),*);)*) => {$(
        fn $name(&self, $(_: $type),*) -> bool {
            false
        }
    )*};
}

impl TargetIsa for Isa {
    fn compile_function(
        &self,
        function: &Function,
        _: &DominatorTree,
        _: &mut AllocatorContext,
        wants_listing: bool,
        _: &mut ControlPlane,
    ) -> CodegenResult<CompiledCodeStencil> {
        let backend = if wants_listing { self.backend.with_listing() } else { self.backend };
        let function = &*with_honoured_alignments(function);
        let compiled = CONTEXT.with_borrow_mut(|context| backend.compile_in(context, function)).map_err(refusal)?;
        let mut records = records::of(&compiled, function, backend.target()).map_err(refusal)?;
        records.listing = wants_listing.then(|| compiled.code().listing().to_string());
        Ok(records.into_stencil(function))
    }

    from_cranelift! {
        fn name() -> &'static str;
        fn triple() -> &target_lexicon::Triple;
        fn flags() -> &settings::Flags;
        fn isa_flags() -> Vec<settings::Value>;
        fn isa_flags_hash_key() -> IsaFlagsHashKey<'_>;
        fn dynamic_vector_bytes(ty: Type) -> u32;
        fn emit_unwind_info(code: &CompiledCode, kind: UnwindInfoKind) -> CodegenResult<Option<UnwindInfo>>;
        fn create_systemv_cie() -> Option<gimli::write::CommonInformationEntry>;
        fn text_section_builder(functions: usize) -> Box<dyn TextSectionBuilder>;
        fn function_alignment() -> FunctionAlignment;
        fn page_size_align_log2() -> u8;
        fn pretty_print_reg(register: Reg, size: u8) -> String;
        fn has_native_fma() -> bool;
        fn has_round() -> bool;
        fn default_argument_extension() -> ArgumentExtension;
    }

    never! {
        fn has_blendv_lowering(Type);
        fn has_x86_pshufb_lowering();
        fn has_x86_pmulhrsw_lowering();
        fn has_x86_pmaddubsw_lowering();
    }
}
