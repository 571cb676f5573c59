//! The forms that are not run, that need not complete, or whose results are not compared.

use std::arch::x86_64::__cpuid_count;

use opsmith_core::{Feature, Flow, RegisterClass};
use opsmith_x64::{FormId, Inst, Operand};

use super::declared::operands;

/// Whether its mnemonic is among `words`, as it is or with a size suffix, once a `rep` is taken off.
fn is_among(form: FormId, words: &str) -> bool {
    let mnemonic = form.mnemonic().rsplit(' ').next().unwrap_or_default();
    let bare = mnemonic.strip_suffix(['b', 'w', 'l', 'q']);
    words.split_whitespace().any(|word| word == mnemonic || Some(word) == bare)
}

fn needs_any(form: FormId, features: &str) -> bool {
    let mut needed = form.features().0.iter().copied().flatten();
    needed.any(|feature| features.split_whitespace().any(|name| feature.name().split('-').next() == Some(name)))
}

/// Whether the processor can keep the descriptor tables from user programs. Linux then makes up the results.
fn has_umip() -> bool {
    __cpuid_count(7, 0).ecx & 1 << 2 != 0
}

pub fn reason_not_to_run(inst: &Inst) -> Option<&'static str> {
    if operands(inst).contains(&Operand::Flow(Flow::Interrupt)) || is_among(inst.form(), "vmfunc senduipi uwrmsr") {
        Some("would call the system with random arguments")
    } else if is_among(inst.form(), "in out ins outs enqcmd") {
        Some("would send random data to a device")
    } else if is_among(inst.form(), "sgdt sidt sldt smsw str") && has_umip() {
        Some("are emulated by Linux")
    } else if needs_any(inst.form(), "amx") {
        Some("need tiles, which the harness does not load")
    } else {
        None
    }
}

/// Whether a user program may be unable to complete it. Any other form that never completes fails the test.
pub fn may_be_refused(inst: &Inst) -> bool {
    const PRIVILEGED: &str = "cli clts enqcmds hlt invd invlpg lgdt lidt lldt lmsw loadiwkey ltr monitor mwait rdmsr \
        rdpmc rsm sti swapgs sysexit sysret wbinvd wrmsr xend xrstors xrstors64 xsaves xsaves64 xsetbv";
    const PRIVILEGED_FEATURES: &str =
        "fred hreset invlpgb invpcid lkgs msr msrlist pbndkb pconfig sgx smap snp svm vmx wbnoinvd wrmsrns";
    /// The processor reports these whether or not the system has turned them on for the process.
    const SWITCHED_OFF: &str = "fsgsbase mwaitx ptwrite rdpru shstk uintr usermsr";
    let is_system_register = |operand: &Operand<_>| matches!(operand, Operand::Register(_, usage) if matches!(usage.class, RegisterClass::Control | RegisterClass::Debug));
    is_among(inst.form(), PRIVILEGED)
        || needs_any(inst.form(), PRIVILEGED_FEATURES)
        || needs_any(inst.form(), SWITCHED_OFF)
        || operands(inst).iter().any(is_system_register)
}

/// Whether a processor may do without the alignment that the manual requires, as AMD's do for these.
pub fn may_ignore_alignment(inst: &Inst) -> bool {
    needs_any(inst.form(), "sha")
}

/// Whether its results depend on time, chance or the core that it runs on.
pub fn is_nondeterministic(form: FormId) -> bool {
    is_among(form, "rdtsc rdtscp rdpid rdpmc rdpru rdrand rdseed cpuid lsl sgdt tpause umwait xbegin")
}
