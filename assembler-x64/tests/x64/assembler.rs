//! Typed forms, branches and sinks. The bytes are the manual's.

use std::num::NonZeroU8;

use opsmith_core::{Fixup, FixupKind, Trap};
use opsmith_x64::{forms::*, registers::*, *};

const CODE: TrapCode = TrapCode(NonZeroU8::MAX);

/// A jump over `gap` bytes, forwards or backwards, without the gap.
fn jump(condition: Option<Condition>, gap: usize, is_forward: bool) -> Vec<u8> {
    let mut a = Assembler::new();
    let target = a.label();
    let jump = |a: &mut Assembler| match condition {
        Some(condition) => a.jump_if(condition, target).unwrap(),
        None => a.jump(target).unwrap(),
    };
    if is_forward {
        jump(&mut a);
    } else {
        a.bind(target).unwrap();
    }
    a.skip(gap, 0x90).unwrap();
    if is_forward {
        a.bind(target).unwrap()
    } else {
        jump(&mut a)
    }
    let code = a.finish().unwrap();
    if is_forward { &code.bytes()[..code.bytes().len() - gap] } else { &code.bytes()[gap..] }.to_vec()
}

#[test]
fn a_jump_is_short_up_to_its_limit_and_long_one_byte_beyond() {
    assert_eq!(jump(None, 127, true), [0xEB, 0x7F]);
    assert_eq!(jump(None, 128, true), [0xE9, 0x80, 0, 0, 0]);
    assert_eq!(jump(None, 126, false), [0xEB, 0x80]);
    assert_eq!(jump(None, 127, false), [0xE9, 0x7C, 0xFF, 0xFF, 0xFF]);
    for (code, condition) in (0..).zip(Condition::ALL) {
        assert_eq!(jump(Some(condition), 127, true), [0x70 + code, 0x7F]);
        assert_eq!(jump(Some(condition), 128, true), [0x0F, 0x80 + code, 0x80, 0, 0, 0]);
        assert_eq!(jump(Some(condition), 126, false), [0x70 + code, 0x80]);
        assert_eq!(jump(Some(condition), 127, false), [0x0F, 0x80 + code, 0x7B, 0xFF, 0xFF, 0xFF]);
    }
    assert_eq!(!Condition::Less, Condition::GreaterOrEqual);
}

#[test]
fn a_named_branch_keeps_its_form() {
    let mut a = Assembler::new();
    let next = a.label();
    a.emit(jmp_d32::new(next)).unwrap();
    a.bind(next).unwrap();
    assert_eq!(a.finish().unwrap().bytes(), [0xE9, 0, 0, 0, 0]);

    let mut a = Assembler::new();
    let far = a.label();
    a.emit(jz_d8::new(far)).unwrap();
    a.skip(128, 0).unwrap();
    a.bind(far).unwrap();
    assert_eq!(a.finish().unwrap_err().to_string(), "8-bit distance 128 is outside the range -128 to 127");
}

#[test]
fn traps_and_constants_move_with_a_branch_that_grows() {
    let mut a = Assembler::new();
    let (end, constant) = (a.label(), a.constant(&[0xEE; 4], 4).unwrap());
    a.jump(end).unwrap();
    a.emit(cmpl_mi::new(mem(constant), 0x1234_5678).trap(CODE)).unwrap();
    a.emit(movl_rm::new(EAX, mem(RDI)).trap(CODE)).unwrap();
    a.emit(Inst::from(divq_m::new(RCX)).trap(CODE)).unwrap();
    a.skip(200, 0x90).unwrap();
    a.bind(end).unwrap();
    let code = a.finish().unwrap();
    // The constant is at 220, and `cmp` ends at 15.
    assert_eq!(code.bytes()[5..15], [0x81, 0x3D, 205, 0, 0, 0, 0x78, 0x56, 0x34, 0x12]);
    assert_eq!(code.traps(), [5, 15, 17].map(|offset| Trap { offset, code: CODE }));
}

#[test]
fn a_fault_in_an_address_is_reported_when_it_is_encoded() {
    let late = LateOffset::new(0).unwrap();
    let faults = [
        (RAX + RCX * 3, "scale 3 is not 1, 2, 4 or 8"),
        (RAX + RCX * 0 + 8, "scale 0 is not 1, 2, 4 or 8"),
        (RAX + RSP, "%rsp cannot be an index"),
        (RAX + i32::MAX + 1 - 5, "displacement 2147483648 is outside the range -2147483648 to 2147483647"),
        (RAX - 2 - i32::MAX, "displacement -2147483649 is outside the range -2147483648 to 2147483647"),
        (RAX + late + late, "a late offset cannot be added to a label, a symbol or another one"),
    ];
    for (address, reason) in faults {
        let mut code = vec![0x90];
        let form = movq_rm::new(RAX, address);
        for result in [form.encode(&mut code), Inst::from(form).encode(&mut code)] {
            assert_eq!(result.unwrap_err().to_string(), format!("movq_rm: operand 2: {reason}"));
        }
        assert_eq!(code, [0x90]);
    }
}

#[test]
fn a_plain_vector_refuses_what_it_cannot_keep() {
    let mut code = Vec::new();
    assert!(matches!(ud2_zo::new().trap(CODE).encode(&mut code).unwrap_err().kind(), ErrorKind::Unsupported(_)));
    assert!(matches!(
        jmp_d8::new(Label::new(0).unwrap()).encode(&mut code).unwrap_err().kind(),
        ErrorKind::Unsupported(_)
    ));
    assert!(code.is_empty());
}

/// A compiler's own buffer, whose frame slots are eight bytes apart.
#[derive(Default)]
struct CompilerSink {
    bytes: Vec<u8>,
    notes: Vec<(usize, Option<TrapCode>, Option<Fixup>)>,
}

impl Sink for CompilerSink {
    fn append(&mut self, instruction: &[u8]) {
        self.bytes.extend_from_slice(instruction);
    }

    fn annotate(&mut self, trap: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        self.notes.push((self.bytes.len(), trap, fixup));
        Ok(())
    }

    fn late_offset(&self, slot: LateOffset) -> Option<i32> {
        Some(8 * slot.index() as i32)
    }
}

#[test]
fn a_compiler_gets_traps_relocations_and_frame_slots_through_its_own_sink() {
    let (mut sink, symbol) = (CompilerSink::default(), Symbol::new(7).unwrap());
    movq_mr::new(RSP + LateOffset::new(2).unwrap() + 4, RAX).trap(CODE).encode(&mut sink).unwrap();
    callq_d32::new(symbol).encode(&mut sink).unwrap();
    assert_eq!(sink.bytes, [0x48, 0x89, 0x44, 0x24, 20, 0xE8, 0, 0, 0, 0]);
    let call = Fixup { offset: 1, kind: &FixupKind::RELATIVE_32, target: symbol.into(), addend: -4 };
    assert_eq!(sink.notes, [(0, Some(CODE), None), (5, None, Some(call))]);
}

#[test]
fn a_listing_shows_final_offsets_labels_and_text() {
    let mut a = Assembler::with_listing();
    let top = a.label();
    a.bind(top).unwrap();
    a.emit(decl_m::new(ECX)).unwrap();
    a.jump_if(Condition::NotEqual, top).unwrap();
    let listing = a.finish().unwrap().listing().to_string();
    let rows: Vec<_> = listing.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows, ["000000 .L0:", "000000 ff c9 decl %ecx", "000002 75 fc jne .L0"]);
}
