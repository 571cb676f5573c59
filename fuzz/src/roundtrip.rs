//! The round trip: an oracle must read an instruction's bytes as one instruction with the same text.

use std::fmt::{Debug, Display};
use std::sync::{LazyLock, Once};

use arbitrary::Unstructured;
use opsmith_core::Error;

use crate::{Arch, Encoded, Faults, Oracle, Reading, Seeded, llvm};

/// What an instruction set supplies to join the `roundtrip` target and the sweeps.
pub trait Isa {
    /// Which one it is.
    const ARCH: Arch;
    /// Its `FormId`.
    type Form: Copy + Debug;
    /// Its `Inst`, with machine registers.
    type Inst: Display + Debug;

    /// Every form.
    fn forms() -> impl ExactSizeIterator<Item = Self::Form>;
    /// A random, valid instruction of `form`.
    fn arbitrary(form: Self::Form, input: &mut Unstructured<'_>) -> arbitrary::Result<Self::Inst>;
    /// Appends the instruction.
    fn encode(inst: &Self::Inst, sink: &mut Encoded) -> Result<(), Error>;
    /// The one oracle that judges it, by its form or by a stated rule, never by what the oracles answer.
    fn oracle(inst: &Self::Inst) -> Oracle;
    /// What `oracle` makes of the bytes of `inst`. An instruction set whose extensions clash chooses among them here.
    fn read(_inst: &Self::Inst, code: &[u8], oracle: Oracle) -> Option<Reading> {
        oracle.read(Self::ARCH, code)
    }
    /// Our text in the spelling of [`respell`](Self::respell), with a label as `oracle` prints [`Encoded::target`].
    fn expected(inst: &Self::Inst, encoded: &Encoded, oracle: Oracle) -> String;
    /// What `oracle` printed for the bytes of `inst`, in one spelling. No operand may be lost.
    fn respell(inst: &Self::Inst, text: &str, oracle: Oracle) -> String;
}

/// The body of the `roundtrip` target. `OPSMITH_FUZZ_ARCH` keeps it to one instruction set.
pub fn fuzz(data: &[u8]) {
    type Entry = (Arch, fn(&mut Unstructured<'_>) -> arbitrary::Result<()>);
    const ALL: &[Entry] =
        &[entry::<crate::x64::X64>(), entry::<crate::aarch64::Aarch64>(), entry::<crate::riscv::Riscv>()];
    const fn entry<I: Isa>() -> Entry {
        (I::ARCH, fuzz_one::<I>)
    }
    static CHOSEN: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let only = std::env::var("OPSMITH_FUZZ_ARCH").ok();
        let is_chosen = |(arch, _): &Entry| only.as_ref().is_none_or(|only| only == arch.name());
        ALL.iter().copied().filter(is_chosen).collect()
    });

    let mut input = Unstructured::new(data);
    let (_, one) = input.choose(&CHOSEN).expect("OPSMITH_FUZZ_ARCH names no instruction set");
    one(&mut input).expect("any input makes an instruction");
}

pub(crate) fn arbitrary_inst<I: Isa>(input: &mut Unstructured<'_>) -> arbitrary::Result<I::Inst> {
    let form = I::forms().nth(input.choose_index(I::forms().len())?).expect("the index is below the length");
    I::arbitrary(form, input)
}

fn fuzz_one<I: Isa>(input: &mut Unstructured<'_>) -> arbitrary::Result<()> {
    let inst = arbitrary_inst::<I>(input)?;
    if I::oracle(&inst) == Oracle::Llvm && !llvm::is_installed() {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| eprintln!("warning: without LLVM 22, the forms that only it knows are left out"));
    } else if let Err(fault) = check::<I>(&inst) {
        panic!("{fault}");
    }
    Ok(())
}

/// Encodes `inst` and has its oracle read it back.
pub fn check<I: Isa>(inst: &I::Inst) -> Result<(), String> {
    compare::<I>(inst, &encode::<I>(inst)?, I::oracle(inst))
}

/// The bytes of `inst`, with its label resolved.
pub fn encode<I: Isa>(inst: &I::Inst) -> Result<Encoded, String> {
    Encoded::new(|sink| I::encode(inst, sink)).map_err(|error| format!("{inst:?} is refused: {error}"))
}

/// Requires that `oracle` reads all of `encoded` as one instruction with the text of `inst`.
pub fn compare<I: Isa>(inst: &I::Inst, encoded: &Encoded, oracle: Oracle) -> Result<(), String> {
    let fault = |what: &dyn Display| Err(format!("{inst:?} is {}, which {oracle:?} {what}", hex(&encoded.bytes)));
    let Some(reading) = I::read(inst, &encoded.bytes, oracle) else { return fault(&"does not know") };
    if reading.len != encoded.bytes.len() {
        return fault(&format_args!("reads as `{}` of {} bytes", reading.text, reading.len));
    }
    let (ours, theirs) = (I::expected(inst, encoded, oracle), I::respell(inst, &reading.text, oracle));
    if ours != theirs {
        return fault(&format_args!("reads as `{}`: `{theirs}` is not `{ours}`", reading.text));
    }
    Ok(())
}

/// `count` seeded instructions of `form`. The first is the plainest, which empty input gives.
pub fn samples<I: Isa>(form: I::Form, count: usize) -> impl Iterator<Item = I::Inst> {
    let mut seeded = Seeded::named(form);
    (0..count).map(move |index| {
        let mut input = if index == 0 { Unstructured::new(&[]) } else { seeded.input() };
        I::arbitrary(form, &mut input).expect("any input makes an instruction")
    })
}

/// Checks those of `count` seeded instructions of every form that one of `oracles` judges.
///
/// # Panics
/// With a line for each form at fault, or if there is no such instruction.
#[track_caller]
pub fn sweep<I: Isa>(count: usize, oracles: &[Oracle]) {
    let mut faults = Faults::default();
    for form in I::forms() {
        for inst in samples::<I>(form, count).filter(|inst| oracles.contains(&I::oracle(inst))) {
            faults.check(form, check::<I>(&inst));
        }
    }
    faults.finish();
}

/// The bits of `inst`, from bit 0 of its first byte, that can be flipped without the round trip noticing.
pub fn unnoticed_flips<I: Isa>(inst: &I::Inst) -> Result<Vec<usize>, String> {
    let (encoded, oracle) = (encode::<I>(inst)?, I::oracle(inst));
    compare::<I>(inst, &encoded, oracle)?;
    let is_unnoticed = |bit: &usize| {
        let mut flipped = encoded.clone();
        flipped.bytes[bit / 8] ^= 1 << (bit % 8);
        compare::<I>(inst, &flipped, oracle).is_ok()
    };
    Ok((0..8 * encoded.bytes.len()).filter(is_unnoticed).collect())
}

/// Lower-case hex without spaces.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
