//! The calls of a sweep again, with a virtual register for each machine register.
//!
//! The receiver maps each back to the register that it came from, so the instruction has to be the same.

use super::rustc::Profile;
use super::{Outcome, run_as};
use crate::oracle::llvm;
use crate::{Arch, Faults};

/// A pinned register shows the builder its number. A free one does not, so the builder takes the form that constrains
/// it least.
const PRELUDE: &str = r#"
    use opsmith_core::RegisterClass;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static IS_PINNED: AtomicBool = AtomicBool::new(false);

    #[derive(Clone, Copy)]
    struct Virtual { number: u8, is_pinned: bool }
    impl std::fmt::Display for Virtual {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "%{}", self.number) }
    }
    impl VirtualRegister for Virtual {
        fn pinned(_: RegisterClass, number: u8) -> Self { Self { number, is_pinned: true } }
        fn number(self) -> Option<u8> { self.is_pinned.then_some(self.number) }
        fn rank(self) -> Option<u64> { Some(self.number.into()) }
    }
    fn standing_for(number: u8) -> Virtual { Virtual { number, is_pinned: IS_PINNED.load(Relaxed) } }

    trait Twin: Sized {
        type Virtual;
        fn twin(self) -> Self::Virtual;
        fn pinned_twin(self) -> Self::Virtual {
            let was_pinned = IS_PINNED.swap(true, Relaxed);
            (self.twin(), IS_PINNED.store(was_pinned, Relaxed)).0
        }
    }
    macro_rules! pinned {
        ($($type:ident)*) => { $(twins!($type, |it| $type::of(Virtual::pinned(RegisterClass::General, it.number())));)* };
    }
    macro_rules! twins {
        ($($type:ident)*) => { $(twins!($type, |it| $type::of(standing_for(it.number())));)* };
        ($type:ident, |$it:ident| $twin:expr) => {
            impl Twin for $type { type Virtual = $type<Virtual>; fn twin(self) -> $type<Virtual> { let $it = self; $twin } }
        };
    }

    struct Receiver(Assembler);
    fn receiver(is_pinned: bool) -> Receiver { IS_PINNED.store(is_pinned, Relaxed); Receiver(Assembler::new()) }
    impl std::ops::Deref for Receiver { type Target = Assembler; fn deref(&self) -> &Assembler { &self.0 } }
    impl std::ops::DerefMut for Receiver { fn deref_mut(&mut self) -> &mut Assembler { &mut self.0 } }
    impl Emit for Receiver {
        type Register = Virtual;
        type Error = Error;
        fn target_features(&self) -> Option<&Features> { self.0.target_features() }
        fn emit_inst(&mut self, inst: Inst<Virtual>) -> Result<(), Error> {
            self.0.emit(inst.map_registers(|register, _| Physical(register.number))?)
        }
    }
"#;

/// By [`Arch`]. The registers that no allocator hands out stay pinned.
const TWINS: [&str; 3] = [
    "twins!(Gpr16 Gpr32 Gpr64 Gpr8Ex Gpr16Ex Gpr32Ex Gpr64Ex Xmm XmmEx Ymm YmmEx Zmm Mask WriteMask Mm Tmm);
    pinned!(St Segment ControlReg DebugReg);
    twins!(Gpr8, |it| if [AH, CH, DH, BH].contains(&it) { Gpr8::high_of } else { Gpr8::of }(standing_for(it.number())));",
    "twins!(W X B H S D Q V Z P PN);
    pinned!(WOrSp WOrZr XOrSp XOrZr);",
    "twins!(Gpr Fpr Vr); twins!(Masked, |it| Masked::of(standing_for(0)));",
];

/// The call with `.twin()` after each constant that is a register of an instruction.
fn with_twins(call: &str) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (mut text, mut rest) = (String::new(), call);
    while let Some(start) = rest.find(is_in_word) {
        text += &rest[..start];
        let (word, after) =
            rest[start..].split_at(rest[start..].find(|it| !is_in_word(it)).unwrap_or(rest.len() - start));
        let is_constant = word.starts_with(|it: char| it.is_ascii_uppercase()) && word == word.to_ascii_uppercase();
        let is_other =
            matches!(word, "ZA" | "ZT0") || ["::", "\"", "in_segment("].iter().any(|end| text.ends_with(end));
        // An address of free registers gets the shorter form, whose constraint keeps an allocator from r16 to r31.
        let number = word.strip_prefix('R').and_then(|rest| rest.trim_end_matches('D').parse::<u8>().ok());
        let twin = if number >= Some(16) && text.contains("mem(") { ".pinned_twin()" } else { ".twin()" };
        text.extend([word, if is_constant && !is_other { twin } else { "" }]);
        rest = after;
    }
    (text + rest).replace("<Mem>", "<Mem<Virtual>>")
}

/// Whether a list or a pair goes on past the last register. The members of a virtual group have no such order.
fn wraps_round(call: &str, error: &str) -> bool {
    let has_last = ["V31", "Z31", "P15", "ZR"].iter().any(|last| call.contains(last));
    has_last && (error.contains("members of one group") || error.contains("the member after"))
}

/// With pinned registers each call has to give the `expected` bytes. With free ones, LLVM has to read the same.
pub(super) fn check<'a>(
    arch: Arch,
    calls: &[String],
    expected: impl Iterator<Item = &'a Outcome>,
    faults: &mut Faults,
) {
    let prelude = [PRELUDE, TWINS[arch as usize]].concat();
    let twins: Vec<_> = calls.iter().map(|call| with_twins(call)).collect();
    let outcomes = run_as(arch, Profile::Debug, &prelude, ["receiver(true)", "receiver(false)"], &twins);
    let read = |outcome: &Outcome| {
        let reading = llvm::read(arch, outcome.as_ref().ok()?)?;
        Some(reading.text.replace("{evex}", "").replace("{vex}", "").trim().to_owned())
    };
    for ((call, expected), [pinned, free]) in calls.iter().zip(expected).zip(outcomes) {
        faults.require(call, pinned == *expected, || format!("pinned {pinned:x?}, else {expected:x?}"));
        let is_same = free == *expected
            || read(&free).is_some_and(|text| Some(text) == read(expected))
            || free.as_ref().is_err_and(|error| wraps_round(call, error));
        faults.require(call, is_same, || {
            format!("free {free:x?} {:?}, else {expected:x?} {:?}", read(&free), read(expected))
        });
    }
}
