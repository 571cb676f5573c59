//! The oracles answer as the manuals say, so a sweep that passes has compared something.

use opsmith_conformance::{Arch, Encoded, Oracle, Reading, llvm};
use opsmith_core::{Fixup, FixupKind, Label, Sink};

const KNOWN: [(Arch, &str, &[u8]); 4] = [
    (Arch::X64, "addl %ecx, %eax", &[0x01, 0xC8]),
    (Arch::Aarch64, "add x0, x1, x2", &[0x20, 0x00, 0x02, 0x8B]),
    (Arch::Riscv64, "mul a0, a1, a2", &[0x33, 0x85, 0xC5, 0x02]),
    (Arch::Riscv64, "sub t0, t1, t2", &[0xB3, 0x02, 0x73, 0x40]),
];

fn reads_the_first_instruction(oracle: Oracle, known: &[(Arch, &str, &[u8])]) {
    for &(arch, text, bytes) in known {
        assert_eq!(oracle.read(arch, &bytes.repeat(2)), Some(Reading { len: bytes.len(), text: text.into() }));
        assert_eq!(oracle.read(arch, &bytes[..1]), None);
    }
}

#[test]
fn capstone_and_iced_read_the_first_instruction() {
    reads_the_first_instruction(Oracle::Capstone, &KNOWN);
    reads_the_first_instruction(Oracle::Iced, &KNOWN[..1]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_reads_the_first_instruction() {
    reads_the_first_instruction(Oracle::Llvm, &KNOWN);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_assembles_each_line_on_its_own() {
    for (arch, text, bytes) in KNOWN {
        let results = llvm::assemble(arch, &[text, "nonsense", &format!("{text}; {text}")]);
        assert_eq!(results[0], Ok(bytes.to_vec()));
        assert!(results[1].as_ref().is_err_and(|message| message.starts_with("error")));
        assert_eq!(results[2], Ok(bytes.repeat(2)));
    }
    assert!(llvm::assemble(Arch::X64, &["callq elsewhere"])[0].is_err());
}

#[test]
fn labels_are_spread_over_their_field() {
    let distances = (0..256).map(|index| {
        let fixup = Fixup { offset: 1, kind: &FixupKind::RELATIVE_8, target: Label::new(index)?.into(), addend: -1 };
        let encoded = Encoded::new(|sink| sink.annotate(None, Some(fixup)).map(|()| sink.append(&[0xEB, 0])))?;
        assert_eq!(encoded.distance(), Some(2 + i64::from(encoded.bytes[1] as i8)));
        Ok(encoded.bytes[1])
    });
    let fields = distances.collect::<Result<Vec<u8>, opsmith_core::Error>>().unwrap();
    assert!((0..8).all(|bit| [0, 1].iter().all(|&value| fields.iter().any(|field| field >> bit & 1 == value))));
}
