//! Those of Cranelift's shared settings that change the code.

use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{Flags, LibcallCallConv, StackSwitchModel};
use opsmith_core::MAX_ALIGNMENT;
use opsmith_regalloc_glue::Protection;

use crate::error::Error;
use crate::tier::Tier;

/// Each function starts at a multiple of this at least, as in other compilers.
const FUNCTION_ALIGNMENT: usize = 16;
/// The convention of the host's C library.
const HOST_CONVENTION: CallConv = if cfg!(windows) { CallConv::WindowsFastcall } else { CallConv::SystemV };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub tier: Tier,
    pub verifies: bool,
    pub checks_allocation: bool,
    pub canonicalizes_nans: bool,
    pub has_pinned_register: bool,
    pub keeps_frame_pointers: bool,
    pub has_llvm_abi: bool,
    pub is_pic: bool,
    pub switches_stacks: bool,
    pub function_alignment: usize,
    pub library_convention: CallConv,
    /// From the ISA's own settings. Without it, the target decides.
    pub protection: Option<Protection>,
}

impl Settings {
    pub const DEFAULT: Self = Self {
        tier: Tier::Default,
        verifies: true,
        checks_allocation: false,
        canonicalizes_nans: false,
        has_pinned_register: false,
        keeps_frame_pointers: false,
        has_llvm_abi: false,
        is_pic: false,
        switches_stacks: false,
        function_alignment: FUNCTION_ALIGNMENT,
        library_convention: HOST_CONVENTION,
        protection: None,
    };

    pub fn new(flags: &Flags) -> Result<Self, Error> {
        let refuse = |setting: &str| Err(Error::Unsupported(format!("the setting `{setting}`")));
        let (exponent, most) = (u32::from(flags.log2_min_function_alignment()), MAX_ALIGNMENT.ilog2());
        if exponent > most {
            return Err(Error::Unsupported(format!("a `log2_min_function_alignment` above {most}")));
        }
        if flags.stack_switch_model() == StackSwitchModel::UpdateWindowsTib {
            return refuse("stack_switch_model=update_windows_tib");
        }
        if matches!(flags.libcall_call_conv(), LibcallCallConv::Probestack | LibcallCallConv::PreserveAll) {
            return refuse(&format!("libcall_call_conv={}", flags.libcall_call_conv()));
        }
        if flags.enable_compact_unwind_abi() {
            return refuse("enable_compact_unwind_abi");
        }
        Ok(Self {
            tier: Tier::Default,
            verifies: flags.enable_verifier(),
            checks_allocation: flags.regalloc_checker(),
            canonicalizes_nans: flags.enable_nan_canonicalization(),
            has_pinned_register: flags.enable_pinned_reg(),
            keeps_frame_pointers: flags.preserve_frame_pointers(),
            has_llvm_abi: flags.enable_llvm_abi_extensions(),
            is_pic: flags.is_pic(),
            switches_stacks: flags.stack_switch_model() == StackSwitchModel::Basic,
            function_alignment: FUNCTION_ALIGNMENT.max(1 << exponent),
            library_convention: CallConv::for_libcall(flags, HOST_CONVENTION),
            protection: None,
        })
    }
}
