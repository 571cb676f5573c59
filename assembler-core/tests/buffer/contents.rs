//! Labels, constants, data and limits.

use opsmith_core::{Buffer, ErrorKind, Fill, Label, LateOffset, MAX_ALIGNMENT, MAX_CODE_BYTES, Symbol};

#[test]
fn equal_constants_share_a_place_with_the_larger_alignment() {
    let mut buffer = Buffer::new();
    buffer.data(&[0xC3]).unwrap();
    let small = buffer.constant(&[7], 1).unwrap();
    let first = buffer.constant(&[1, 2, 3, 4], 4).unwrap();
    assert_eq!(buffer.constant(&[1, 2, 3, 4], 8).unwrap(), first);
    let code = buffer.finish().unwrap();
    assert_eq!(code.bytes(), [0xC3, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 7]);
    assert_eq!((code.offset(first).unwrap(), code.offset(small).unwrap(), code.alignment()), (8, 12, 8));
}

#[test]
fn many_constants_are_shared_and_aligned_with_and_without_padding_before_them() {
    let (mut buffer, mut random) = (Buffer::new(), fastrand::Rng::with_seed(1));
    for round in 0..200 {
        buffer.skip(random.usize(..40), 0xC3).unwrap();
        if round % 2 == 0 {
            buffer.pad(4, usize::MAX, Fill::Byte(0x90)).unwrap();
        }
        let mut constants = Vec::new();
        for _ in 0..round {
            // Few different bytes, so that many constants are equal, or start alike.
            let bytes: Vec<_> =
                (0..random.usize(..12)).map(|index| if (2..9).contains(&index) { 7 } else { random.u8(..2) }).collect();
            let alignment = 1 << random.usize(..6);
            constants.push((buffer.constant(&bytes, alignment).unwrap(), bytes, alignment));
        }
        let code = buffer.finish_and_clear().unwrap();
        for (label, bytes, alignment) in &constants {
            let offset = code.offset(*label).unwrap();
            assert!(code.bytes()[offset..].starts_with(bytes));
            assert!(offset.is_multiple_of(*alignment) && code.alignment() >= *alignment);
            assert!(constants.iter().all(|other| (other.0 == *label) == (other.1 == *bytes)));
        }
    }
}

#[test]
fn a_label_is_bound_exactly_once() {
    let mut buffer = Buffer::new();
    let (bound, unbound) = (buffer.label(), buffer.label());
    buffer.bind(bound).unwrap();
    buffer.data(&[0]).unwrap();
    assert_eq!(buffer.bind(bound).unwrap_err().to_string(), "label .L0 is bound twice");
    buffer.distance(unbound, bound).unwrap();
    assert_eq!(buffer.finish().unwrap_err().to_string(), "label .L1 is used but never bound");
}

#[test]
fn a_refused_call_leaves_the_buffer_as_it_was() {
    let mut buffer = Buffer::new();
    let (own, foreign) = (buffer.label(), Label::new(9).unwrap());
    let late = LateOffset::new(0).unwrap();
    buffer.set_late_offset(late, 1).unwrap();
    let refusals = [
        (buffer.bind(foreign), "label .L9 was not made by this buffer, or dates from before it was cleared"),
        (buffer.address(foreign, 0), "label .L9 was not made by this buffer, or dates from before it was cleared"),
        (buffer.distance(own, foreign), "label .L9 was not made by this buffer, or dates from before it was cleared"),
        (buffer.set_late_offset(late, 2), "late0 is set twice"),
        (buffer.skip(MAX_CODE_BYTES + 1, 0), "code size 1073741825 is outside the range 0 to 1073741824"),
        (buffer.pad(24, usize::MAX, Fill::Byte(0)), "alignment 24 is not a power of two"),
        (buffer.constant(&[0], 2 * MAX_ALIGNMENT).map(drop), "alignment 131072 is outside the range 1 to 65536"),
    ];
    for (result, message) in refusals {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    let code = buffer.finish().unwrap();
    assert!(code.bytes().is_empty() && code.relocations().is_empty() && code.alignment() == 1);
}

#[test]
fn loading_fills_in_addresses_and_names_what_is_missing() {
    let mut buffer = Buffer::new();
    let (start, end, symbol) = (buffer.label(), buffer.label(), Symbol::new(3).unwrap());
    buffer.bind(start).unwrap();
    buffer.address(end, 1).unwrap();
    buffer.address(symbol, -1).unwrap();
    buffer.distance(start, end).unwrap();
    buffer.bind(end).unwrap();
    let code = buffer.finish().unwrap();
    let mut memory = [0; 20];
    code.load(&mut memory, 0x1000, |_| Some(0xFFFF_8000_0000_0001)).unwrap();
    assert_eq!(
        memory[..],
        [&0x1015_u64.to_le_bytes()[..], &0xFFFF_8000_0000_0000_u64.to_le_bytes(), &(-20_i32).to_le_bytes()].concat()
    );
    assert_eq!(code.load(&mut memory, 0, |_| None).unwrap_err().kind(), &ErrorKind::Unresolved(symbol.into()));
    assert_eq!(
        code.load(&mut memory[1..], 0, |_| None).unwrap_err().to_string(),
        "the code has 20 bytes and the memory only 19"
    );
}

#[test]
fn text_in_a_listing_cannot_start_a_row_or_steer_a_terminal() {
    let mut buffer = Buffer::with_listing();
    let start = buffer.position();
    buffer.data(&[0x90]).unwrap();
    buffer.list(start, "one\n000001  two\x1b[2J");
    let listing = buffer.finish().unwrap().listing().to_string();
    assert_eq!(listing.split_whitespace().collect::<Vec<_>>(), ["000000", "90", "one\\n000001", "two\\u{1b}[2J"]);
}

#[test]
fn finishing_in_place_leaves_an_empty_buffer_even_after_an_error() {
    let mut buffer = Buffer::new();
    let never_bound = buffer.label();
    buffer.address(never_bound, 0).unwrap();
    assert_eq!(buffer.finish_and_clear().unwrap_err().kind(), &ErrorKind::Unresolved(never_bound.into()));
    for (byte, boundary) in [(1, 4), (2, 2)] {
        buffer.data(&[byte]).unwrap();
        buffer.pad(boundary, usize::MAX, Fill::Byte(9)).unwrap();
        assert_eq!(buffer.finish_and_clear().unwrap().bytes(), &[byte, 9, 9, 9][..boundary]);
    }
}

#[test]
fn a_cleared_buffer_starts_anew() {
    let mut buffer = Buffer::with_listing();
    let label = buffer.label();
    buffer.address(label, 0).unwrap();
    buffer.constant(&[1], 64).unwrap();
    buffer.pad(16, usize::MAX, Fill::Byte(0)).unwrap();
    buffer.clear();
    buffer.data(&[5]).unwrap();
    let code = buffer.finish().unwrap();
    assert_eq!((code.bytes(), code.alignment(), code.listing().to_string().as_str()), (&[5][..], 1, "000000  05\n"));
}
