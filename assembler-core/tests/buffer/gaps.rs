//! Gaps, functions and unwind steps.

use opsmith_core::internal::BranchEncoding;
use opsmith_core::{Buffer, Code, Fill, FixupKind, Symbol, UnwindStep};

fn piece(write: impl FnOnce(&mut Buffer)) -> Code {
    let mut buffer = Buffer::with_listing();
    write(&mut buffer);
    buffer.finish().unwrap()
}

fn step(buffer: &mut Buffer, text: &str, bytes: &[u8], step: UnwindStep) {
    let start = buffer.position();
    buffer.data(bytes).unwrap();
    buffer.list(start, text);
    buffer.unwind(step);
}

#[test]
fn a_filled_gap_equals_the_code_written_in_place() {
    static JUMP: [BranchEncoding; 2] = {
        fn write(code: &mut [u8], _: u32, distance: i64, _: usize) -> Result<(), opsmith_core::Error> {
            code.copy_from_slice(&distance.to_le_bytes()[..code.len()]);
            Ok(())
        }
        [
            BranchEncoding { bytes: 1, reach: -128..=127, is_paged: false, write },
            BranchEncoding { bytes: 4, reach: -9999..=9999, is_paged: false, write },
        ]
    };
    for size in (0..4).chain(100..140) {
        let prologue = |buffer: &mut Buffer| {
            step(buffer, "enter", &vec![0x55; size], UnwindStep::CfaOffset(16));
            buffer.address(Symbol::new(3).unwrap(), 1).unwrap();
        };
        let program = |late: bool| {
            piece(|buffer| {
                buffer.data(&[1]).unwrap();
                let (start, end) = (buffer.begin_function("f").unwrap(), buffer.label());
                buffer.branch(&JUMP, 0, end, 0).unwrap();
                let gaps = [0, 1].map(|_| {
                    buffer.unwind(UnwindStep::RememberState);
                    let gap = late.then(|| buffer.gap());
                    if !late {
                        prologue(buffer);
                    }
                    step(buffer, "body", &[2], UnwindStep::RestoreState);
                    buffer.branch(&JUMP, 0, start, 0).unwrap();
                    buffer.address(start, 0).unwrap();
                    gap
                });
                buffer.pad(16, usize::MAX, Fill::Byte(0x90)).unwrap();
                buffer.bind(end).unwrap();
                buffer.end_function().unwrap();
                gaps.into_iter().flatten().for_each(|gap| buffer.fill(gap, &piece(prologue)).unwrap());
            })
        };
        let (late, direct) = (program(true), program(false));
        assert_eq!(late.listing().to_string(), direct.listing().to_string());
        assert_eq!((late.functions(), late.relocations()), (direct.functions(), direct.relocations()));
        assert_eq!(late.functions()[0].range, 1..late.bytes().len());
        assert_eq!(late.functions()[0].unwind.len(), 6);
    }
}

#[test]
fn a_literal_stays_in_reach_across_a_long_gap() {
    static NEAR: FixupKind = FixupKind::new("near", 4, true, 0..=100, 1, |code, distance| code[0] = distance as u8);
    let code = piece(|buffer| {
        buffer.begin_function("f").unwrap();
        buffer.literal(0, &NEAR, (0xAABB_CCDD, 4), |distance| distance as u32).unwrap();
        let gap = buffer.gap();
        buffer.end_function().unwrap();
        buffer.fill(gap, &piece(|buffer| step(buffer, "", &[7; 200], UnwindStep::Restored(1)))).unwrap();
    });
    assert_eq!(code.bytes()[..13], [8, 0, 0, 0, 8, 0, 0, 0, 0xDD, 0xCC, 0xBB, 0xAA, 7]);
    assert_eq!(code.functions()[0].unwind, [(212, UnwindStep::Restored(1))]);
}

#[test]
fn misused_gaps_and_functions_are_refused() {
    let (mut buffer, empty) = (Buffer::new(), piece(|_| ()));
    let gap = buffer.gap();
    let aligned = piece(|buffer| buffer.pad(8, 8, Fill::Byte(0)).unwrap());
    assert!(buffer.fill(gap, &aligned).unwrap_err().to_string().contains("alignment"));
    buffer.fill(gap, &empty).unwrap();
    assert_eq!(buffer.fill(gap, &empty).unwrap_err().to_string(), "a gap is filled twice");
    assert_eq!(
        Buffer::new().fill(gap, &empty).unwrap_err().to_string(),
        "the gap was not made by this buffer, or dates from before it was cleared"
    );
    buffer.gap();
    assert_eq!(buffer.finish().unwrap_err().to_string(), "a gap is never filled");

    let mut buffer = Buffer::new();
    assert!(buffer.end_function().is_err());
    buffer.begin_function("f").unwrap();
    assert!(buffer.begin_function("g").is_err());
    assert_eq!(buffer.finish().unwrap_err().to_string(), "a function is begun but never ended");
}

#[test]
fn the_labels_of_a_gap_are_listed_apart_from_those_around_it() {
    let bind = |buffer: &mut Buffer| {
        let (label, start) = (buffer.label(), buffer.position());
        buffer.bind(label).unwrap();
        buffer.data(&[0; 16]).unwrap();
        buffer.list(start, format_args!("to {label}, not .Lost"));
    };
    let code = piece(|buffer| {
        bind(buffer);
        let gap = buffer.gap();
        buffer.fill(gap, &piece(bind)).unwrap();
    });
    let listing = code.listing().to_string();
    for text in [" .L0:", "to .L0, not .Lost", " .L10_0:", "to .L10_0, not .Lost"] {
        assert_eq!(listing.matches(text).count(), 1, "{text} in\n{listing}");
    }
}
