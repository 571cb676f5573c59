//! The causes that a caller can match on.

use opsmith_core::{Buffer, Error, ErrorKind, Fill, Fixup, FixupKind, Sink, Symbol};

#[track_caller]
fn kind<T>(result: Result<T, Error>) -> ErrorKind {
    result.err().expect("it should be refused").kind().clone()
}

#[test]
fn loading_tells_small_memory_from_a_misaligned_address() {
    let mut buffer = Buffer::new();
    buffer.pad(16, usize::MAX, Fill::Byte(0)).unwrap();
    buffer.data(&[0; 5]).unwrap();
    let code = buffer.finish().unwrap();
    assert_eq!(kind(code.load(&mut [0; 4], 0, |_| None)), ErrorKind::MemoryTooSmall { needed: 5, given: 4 });
    let misaligned = kind(code.load(&mut [0; 5], 0x18, |_| None));
    assert!(matches!(misaligned, ErrorKind::Misaligned { value: 0x18, alignment: 16, .. }));
    assert_eq!(misaligned.to_string(), "address 0x18 is no multiple of 16");
}

#[test]
fn a_far_symbol_is_named_with_its_field() {
    let (mut buffer, far) = (Buffer::new(), Symbol::new(7).unwrap());
    buffer
        .annotate(None, Some(Fixup { offset: 1, kind: &FixupKind::RELATIVE_8, target: far.into(), addend: 0 }))
        .unwrap();
    buffer.append(&[0; 2]);
    let refused = kind(buffer.finish().unwrap().relocated(0, |_| Some(0x1000)));
    assert!(matches!(refused, ErrorKind::SymbolOutOfReach { symbol, offset: 1, .. } if symbol == far));
}
