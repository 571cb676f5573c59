//! The round trip: an oracle must read an instruction's bytes as one instruction with the same text.

use std::cell::RefCell;
use std::fmt::{Debug, Display, Write};
use std::time::{Duration, Instant};

use arbitrary::Unstructured;
use opsmith_core::Error;

use crate::oracle::time_consulted;
use crate::{Arch, Encoded, Faults, Oracle, Reading, Seeded};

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

/// A random, valid instruction of a random form.
pub fn arbitrary_inst<I: Isa>(input: &mut Unstructured<'_>) -> arbitrary::Result<I::Inst> {
    let form = I::forms().nth(input.choose_index(I::forms().len())?).expect("the index is below the length");
    I::arbitrary(form, input)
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
    if is_printed_as(inst, &reading.text, oracle) {
        return Ok(());
    }
    let (ours, theirs) = (I::expected(inst, encoded, oracle), I::respell(inst, &reading.text, oracle));
    if ours != theirs {
        return fault(&format_args!("reads as `{}`: `{theirs}` is not `{ours}`", reading.text));
    }
    Ok(())
}

/// Whether `theirs` needs no respelling, as for most instructions. LLVM's text has to be ours but for a comment. The
/// others can also differ in their spaces and in the base of a number.
fn is_printed_as(inst: &impl Display, theirs: &str, oracle: Oracle) -> bool {
    thread_local!(static PRINTED: RefCell<String> = RefCell::default());
    PRINTED.with_borrow_mut(|ours| {
        ours.clear();
        write!(ours, "{inst}").expect("a string takes any text");
        match theirs.strip_prefix(&**ours) {
            Some(rest) => rest.is_empty() || rest.starts_with(" # ") || rest.starts_with(" //"),
            None => oracle != Oracle::Llvm && has_same_tokens(ours.as_bytes(), theirs.as_bytes()),
        }
    })
}

fn has_same_tokens(mut ours: &[u8], mut theirs: &[u8]) -> bool {
    let mut is_in_word = false;
    loop {
        match (ours, theirs) {
            ([b'0'..=b'9', ..], [b'0', b'x', ..]) | ([b'0', b'x', ..], [b'0'..=b'9', ..]) if !is_in_word => {
                let (Some(our), Some(their)) = (take_number(&mut ours), take_number(&mut theirs)) else { return false };
                if our != their {
                    return false;
                }
            }
            ([our, our_rest @ ..], [their, their_rest @ ..]) if our == their => {
                is_in_word = our.is_ascii_alphanumeric() | matches!(our, b'.' | b'_');
                (ours, theirs) = (our_rest, their_rest);
            }
            ([b' ', rest @ ..], _) => ours = rest,
            (_, [b' ', rest @ ..]) => theirs = rest,
            _ => return ours.is_empty() && theirs.is_empty(),
        }
    }
}

fn take_number(text: &mut &[u8]) -> Option<u64> {
    let (mut digits, radix) = text.strip_prefix(b"0x").map_or((*text, 10), |digits| (digits, 16));
    let mut value = 0_u64;
    while let Some(digit) = digits.first().and_then(|&digit| char::from(digit).to_digit(radix)) {
        value = value.checked_mul(radix.into())?.checked_add(digit.into())?;
        digits = &digits[1..];
    }
    *text = digits;
    Some(value)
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

/// What a long sweep has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The round trips.
    pub count: usize,
    /// How many of them were timed.
    pub timed: usize,
    /// What those took, from making the instruction to the verdict.
    pub whole: Duration,
    /// The part of that inside a disassembler.
    pub in_oracle: Duration,
}

/// As [`sweep`] with all oracles, and times one round trip in eight.
#[track_caller]
pub fn timed_sweep<I: Isa>(count: usize) -> Tally {
    /// A round trip that takes longer has waited for the processor, or has set up its disassembler.
    const INTERRUPTED: Duration = Duration::from_micros(200);
    let (mut faults, mut tally) = (Faults::default(), Tally::default());
    for form in I::forms() {
        let mut instructions = samples::<I>(form, count);
        let mut round_trip = || faults.check(form, check::<I>(&instructions.next().expect("there are `count`")));
        for index in 0..count {
            tally.count += 1;
            if index % 8 != 7 {
                round_trip();
                continue;
            }
            let start = Instant::now();
            let (in_oracle, whole) = (time_consulted(&mut round_trip), start.elapsed());
            if whole < INTERRUPTED {
                (tally.timed, tally.whole, tally.in_oracle) =
                    (tally.timed + 1, tally.whole + whole, tally.in_oracle + in_oracle);
            }
        }
    }
    faults.finish();
    tally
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_spaces_and_the_base_of_a_number_need_no_respelling() {
        let is_same = |ours, theirs| is_printed_as(&ours, theirs, Oracle::Capstone);
        assert!(is_same("addl $16, -32(%rax,%rcx,4)", "addl $0x10, -0x20(%rax, %rcx, 4)"));
        assert!(is_same("and x0, x1, #0x7", "and x0, x1, #7"));
        for (ours, theirs) in [
            ("addl $10, %eax", "addl $0x10, %eax"),
            ("addl $-16, %eax", "addl $0x10, %eax"),
            ("addl $1, %eax", "addl $0x10, %eax"),
            ("mov r116", "mov r10x10"),
            ("add x0, x1, w2, sxtw", "add x0, x1, w2, sxtw #2"),
            ("add x0, x1, w2, sxtw #2", "add x0, x1, w2, sxtw"),
            ("fmov d0, #1.5", "fmov d0, #1.05"),
        ] {
            assert!(!is_same(ours, theirs), "{theirs}");
        }
        assert!(!is_printed_as(&"and x0, x1, #0x7", "and x0, x1, #7", Oracle::Llvm));
    }
}
