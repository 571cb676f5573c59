//! Bytes and text of every form.

use opsmith_aarch64::FormId;
use opsmith_conformance::aarch64::Aarch64;
use opsmith_conformance::roundtrip::{compare, encode, hex, samples, sweep};
use opsmith_conformance::{Arch, Faults, Oracle, llvm};

use opsmith_conformance::aarch64::cases::{bytes, instance, instances, own_text, parse};

#[test]
fn capstone_reads_the_forms_that_it_knows_as_we_print_them() {
    sweep::<Aarch64>(20, &[Oracle::Capstone]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_reads_every_form_as_we_print_it() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        for inst in samples::<Aarch64>(form, 60) {
            faults.check(
                form,
                encode::<Aarch64>(&inst).and_then(|encoded| compare::<Aarch64>(&inst, &encoded, Oracle::Llvm)),
            );
        }
    }
    faults.finish();
}

/// Whether the text leaves the encoding open: `mov` and `add` with a register may take another instruction.
fn has_a_twin(form: FormId) -> bool {
    form.name().ends_with("_sp")
}

#[test]
fn printed_text_parses_to_the_same_bytes() {
    let mut faults = Faults::default();
    for form in FormId::all() {
        for inst in instances(form).take(6) {
            let shouted = format!("\t{} ", inst.to_string().to_uppercase().replace(", ", " ,").replace("0X", "0x"));
            for text in [inst.to_string(), shouted] {
                let parsed = parse(&text);
                faults.require(form, parsed == Ok(bytes(&inst)), || format!("`{text}` gives {parsed:x?}"));
            }
        }
    }
    faults.finish();
}

/// The preferred text is made from the finished word, so only a form's own syntax shows where its arguments went.
#[test]
#[ignore = "needs LLVM 22"]
fn llvm_assembles_each_form_from_its_own_syntax() {
    let insts: Vec<_> =
        FormId::all().filter(|&form| !has_a_twin(form)).flat_map(|form| instances(form).take(4)).collect();
    let lines: Vec<_> = insts.iter().map(own_text).collect();
    let mut faults = Faults::default();
    for ((inst, line), theirs) in insts.iter().zip(&lines).zip(llvm::assemble(Arch::Aarch64, &lines)) {
        let (ours, parsed) = (bytes(inst), parse(line));
        let holds = theirs.as_ref() == Ok(&ours) && parsed.as_ref() == Ok(&ours);
        faults.require(inst.form(), holds, || {
            format!("`{line}` is {}, parsed {parsed:x?}, and for LLVM {theirs:x?}", hex(&ours))
        });
    }
    faults.finish();
}

/// This finds a field that is too narrow and a sibling that is missing, which no round trip of our own forms can.
#[test]
#[ignore = "needs LLVM 22"]
fn every_instruction_one_bit_away_is_known_too() {
    let read = |code: &[u8]| {
        llvm::read(Arch::Aarch64, code).map(|reading| reading.text.split(" //").next().unwrap().to_string())
    };
    let mut faults = Faults::default();
    for form in FormId::all() {
        let word = u32::from_le_bytes(bytes(&instance(form)).try_into().unwrap());
        for text in (0..32).filter_map(|bit| read(&(word ^ 1 << bit).to_le_bytes())) {
            match parse(&text) {
                Ok(code) => faults
                    .require(form, read(&code).as_ref() == Some(&text), || format!("`{text}` gives {}", hex(&code))),
                Err(error) => {
                    let is_meant = error.contains("unpredictable")
                        || text.contains("xzr!")
                        || llvm::assemble(Arch::Aarch64, &[&text])[0].is_err();
                    faults.require(form, is_meant, || format!("`{text}`: {error}"));
                }
            }
        }
    }
    faults.finish();
}
