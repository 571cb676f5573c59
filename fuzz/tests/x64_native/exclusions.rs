//! The forms that are not run, that need not complete, or whose results are not compared.

use opsmith_core::{Flow, RegisterClass};
use opsmith_x64::{FormId, Inst, Operand};

use crate::declared::operands;

/// Whether its mnemonic is among `words`, as it is or with a size suffix, once a `rep` is taken off.
fn is_among(form: FormId, words: &str) -> bool {
    let mnemonic = form.mnemonic().rsplit(' ').next().unwrap_or_default();
    let bare = mnemonic.strip_suffix(['b', 'w', 'l', 'q']);
    words.split_whitespace().any(|word| word == mnemonic || Some(word) == bare)
}

fn needs_any(form: FormId, features: &str) -> bool {
    let needed = form.features().to_string();
    features.split_whitespace().any(|feature| needed.contains(feature))
}

pub fn reason_not_to_run(inst: &Inst) -> Option<&'static str> {
    const CALLS: &str = "sysenter vmcall vmmcall vmgexit vmfunc tdcall seamcall enclu senduipi";
    if operands(inst).contains(&Operand::Flow(Flow::Interrupt)) || is_among(inst.form(), CALLS) {
        Some("would call the system with random arguments")
    } else if is_among(inst.form(), "in out ins outs") {
        Some("would use a random port")
    } else if needs_any(inst.form(), "amx") {
        Some("need tiles, which the harness does not load")
    } else {
        None
    }
}

/// Whether a user program may be unable to complete it. Any other form that never completes fails the test.
pub fn may_be_refused(inst: &Inst) -> bool {
    const PRIVILEGED: &str = "cli sti hlt clts invd wbinvd invlpg wrmsr rdmsr rdpmc swapgs sysret xsetbv xsaves xsaves64 \
        xrstors xrstors64 monitor mwait xend";
    /// The processor reports these whether or not the system has turned them on for the process.
    const SWITCHED_OFF: &str = "shstk fsgsbase";
    let is_system_register = |operand: &Operand<_>| matches!(operand, Operand::Register(_, usage) if matches!(usage.class, RegisterClass::Control | RegisterClass::Debug));
    is_among(inst.form(), PRIVILEGED)
        || needs_any(inst.form(), SWITCHED_OFF)
        || operands(inst).iter().any(is_system_register)
}

/// Whether a processor may do without the alignment that the manual requires, as AMD's do for these.
pub fn may_ignore_alignment(inst: &Inst) -> bool {
    inst.form().features().to_string() == "sha"
}

/// Whether its results depend on time, chance or the core that it runs on.
pub fn is_nondeterministic(form: FormId) -> bool {
    is_among(form, "rdtsc rdtscp rdpid rdpmc rdpru rdrand rdseed cpuid lsl tpause umwait xbegin")
}
