//! Intel syntax is printed as LLVM prints it, and means what the AT&T text means, to us and to `llvm-mc`.

use opsmith_conformance::llvm::{self, Disassembler};
use opsmith_conformance::roundtrip::{encode, hex, samples};
use opsmith_conformance::x64::{MISREADINGS, X64};
use opsmith_conformance::{Arch, Faults};
use opsmith_x64::{Argument, FormId, Inst, Parser};

use super::text::label_of;
use opsmith_conformance::x64::cases::*;

/// Every form with a register, with memory and with a broadcast, and `count` times at random.
fn instructions(count: usize) -> impl Iterator<Item = Inst> {
    let random = FormId::all().flat_map(move |form| samples::<X64>(form, count));
    plain_instructions().flat_map(with_and_without_broadcast).chain(random)
}

/// Our text without what LLVM's leaves out, although that makes it the text of another instruction.
fn without_what_llvm_omits(inst: &Inst) -> String {
    let ours = inst.intel().to_string();
    let address = ours.split_once(" ptr ").unwrap_or_default().1;
    match (inst.form().mnemonic(), inst.form().intel_mnemonic()) {
        // It has no way to write that these are 16 bits wide.
        (_, name @ ("pushw" | "popw" | "pushfw" | "popfw" | "retw" | "retfw")) => {
            ours.replace(name, name.trim_end_matches('w'))
        }
        // It gives a far pointer no size, and the 32-bit transfers the names of the near ones.
        ("lcalll" | "ljmpl", name) => format!("{name} {address}"),
        ("lcallw" | "lcallq" | "ljmpw" | "ljmpq", name) => format!("l{name} {address}"),
        _ => ours,
    }
}

/// LLVM's text in our spelling.
fn respelled(inst: &Inst, theirs: &str) -> String {
    // It adds comments that explain a shuffle.
    let mut text = theirs.split(" #").next().unwrap_or_default().to_owned();
    // It shows the empty index that r20 and r28 need as a base.
    for (base, index) in [("r20", "riz"), ("r28", "riz"), ("r20d", "eiz"), ("r28d", "eiz")] {
        text = text.replace(&format!("[{base} + {index}"), &format!("[{base}"));
    }
    // It gives AVX10.2's store of a word the size of `vmovd`.
    text = text.replace("vmovw dword ptr", "vmovw word ptr");
    let ours = inst.intel().to_string();
    // It leaves out `{evex}` for many instructions, and the count of every shift by one.
    if ours.starts_with("{evex} ") && !text.starts_with('{') {
        text.insert_str(0, "{evex} ");
    }
    if ours.ends_with(", cl, 1") && inst.form().name().contains("b_vm1") {
        text += ", 1";
    }
    // Before memory, it takes `notrack` for the prefix of ds.
    if ours.starts_with("notrack ") && !text.starts_with("notrack ") {
        text = format!("notrack {}", text.replace("ptr ds:[", "ptr ["));
    }
    // It gives a sign to some immediates that fill their field.
    for (argument, parameter) in inst.arguments().zip(inst.form().parameters()) {
        if let (Argument::Immediate(value @ 0..), bytes @ 1..8) = (argument, parameter.bytes()) {
            let signed = format!(" {}", value - (1 << (8 * bytes)));
            let is_whole =
                |&(start, _): &(usize, &str)| matches!(text.as_bytes().get(start + signed.len()), None | Some(b','));
            if let Some((start, _)) = text.match_indices(&signed).find(is_whole) {
                text.replace_range(start..start + signed.len(), &format!(" {value}"));
            }
        }
    }
    text
}

fn is_as_llvm_prints(inst: &Inst, llvm: &Disassembler) -> Result<(), String> {
    let encoded = encode::<X64>(inst)?;
    let reading = llvm.read(&encoded.bytes).filter(|reading| reading.len == encoded.bytes.len());
    let theirs = reading.ok_or_else(|| format!("LLVM does not know {}", hex(&encoded.bytes)))?.text;
    let theirs = respelled(inst, &theirs);
    let mut ours = without_what_llvm_omits(inst);
    if let Some((label, distance)) = label_of(inst).zip(encoded.distance()) {
        ours = ours.replace(&label.to_string(), &(distance - encoded.bytes.len() as i64).to_string());
    }
    if ours == theirs { Ok(()) } else { Err(format!("`{ours}` is `{theirs}` to LLVM")) }
}

#[test]
#[ignore = "needs LLVM 22"]
fn printed_text_is_what_llvm_reads_in_the_bytes() {
    let llvm = Disassembler::intel();
    let mut faults = Faults::default();
    let is_misread = |inst: &Inst| MISREADINGS.iter().any(|misreading| misreading.applies(&bytes(inst)));
    // LLVM lacks `int1`.
    for inst in instructions(20).filter(|inst| inst.form().mnemonic() != "int1" && !is_misread(inst)) {
        faults.check(inst.form(), is_as_llvm_prints(&inst, &llvm));
    }
    faults.finish();
}

#[test]
fn printed_text_parses_to_the_bytes_of_the_att_text() {
    let mut faults = Faults::default();
    // With st(0) on both sides, each syntax takes its own one of two opcodes that do the same.
    for inst in instructions(20).filter(|inst| !has_st0_twice(inst)) {
        let label = label_of(&inst).map(|label| format!("{label}: ")).unwrap_or_default();
        let text = format!("{label}{}", inst.intel());
        let att =
            Parser::new().assemble(&format!("{label}{inst}")).map_err(|error| format!("`{inst}` is refused: {error}"));
        let outcome = att.and_then(|att| match parse_intel(&text)? {
            intel if intel == att.bytes() => Ok(()),
            intel => Err(format!("`{text}` is {}, and `{inst}` is {}", hex(&intel), hex(att.bytes()))),
        });
        faults.check(inst.form(), outcome);
    }
    faults.finish();
}

#[test]
fn letter_case_and_spacing_change_nothing() {
    let mut faults = Faults::default();
    for inst in instructions(3).filter(|inst| label_of(inst).is_none()) {
        let text = inst.intel().to_string();
        let tight =
            [", ", " + ", " - ", " [", " {"].iter().fold(text.clone(), |text, gap| text.replace(gap, gap.trim()));
        let spread =
            [",", "[", "]", "*", ":"].iter().fold(text.clone(), |text, sign| text.replace(sign, &format!(" {sign}\t")));
        let clean = parse_intel(&text);
        for messy in [text.to_uppercase(), tight, spread] {
            let outcome = parse_intel(&messy);
            faults
                .require(inst.form(), outcome.is_ok() && outcome == clean, || format!("{messy:?} gives {outcome:x?}"));
        }
    }
    faults.finish();
}

/// A size that is wrong or left out must never choose another operation without a word.
#[test]
fn a_size_is_needed_only_where_it_tells_forms_apart() {
    let mut faults = Faults::default();
    for inst in memory_instructions().flat_map(with_and_without_broadcast) {
        let text = inst.intel().to_string();
        let Some((before, address)) = text.split_once(" ptr ") else { continue };
        let (start, _) = before.rsplit_once(' ').unwrap();
        let sizes = ["byte", "word", "dword", "fword", "qword", "tbyte", "xmmword", "ymmword", "zmmword"];
        let mut meanings: Vec<_> =
            sizes.iter().flat_map(|size| parse_intel(&format!("{start} {size} ptr {address}"))).collect();
        meanings.dedup();
        // These are as wide as the stack unless the text says otherwise, and `nop` accesses nothing.
        let default = match start.rsplit(' ').next() {
            Some("push" | "pop" | "call" | "jmp") => Some("qword"),
            Some("nop") => Some("dword"),
            _ => None,
        };
        let expected = match default {
            Some(size) => parse_intel(&format!("{start} {size} ptr {address}")).ok(),
            None => meanings.pop().filter(|_| meanings.is_empty()),
        };
        let outcome = parse_intel(&format!("{start} {address}"));
        faults.require(inst.form(), outcome.as_ref().ok() == expected.as_ref(), || {
            format!("`{start} {address}` gives {outcome:x?}")
        });
    }
    faults.finish();
}

/// Whether `llvm-mc` encodes it as written in AT&T syntax, but not in Intel syntax.
fn is_beyond_llvm_mc(inst: &Inst) -> bool {
    let text = inst.intel().to_string();
    // It reads every far transfer in one size, so only `fword ptr` is right.
    (without_what_llvm_omits(inst) != text && !text.contains("fword"))
        // It makes these 16 bits wide.
        || matches!(text.as_str(), "push fs" | "push gs" | "pop fs" | "pop gs")
        // It drops the operand-size prefix in one syntax and not in the other.
        || matches!(inst.form().name(), "movw_mr_sreg" | "movw_rm_sreg")
        || has_st0_twice(inst)
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_mc_makes_the_same_bytes_of_both_syntaxes() {
    // It leaves the field of a branch open.
    let all: Vec<_> = instructions(10).filter(|inst| label_of(inst).is_none() && !is_beyond_llvm_mc(inst)).collect();
    let assemble = |print: fn(&Inst) -> String| llvm::assemble(Arch::X64, &all.iter().map(print).collect::<Vec<_>>());
    let (att, intel) =
        (assemble(Inst::to_string), assemble(|inst| format!(".intel_syntax noprefix; {}", inst.intel())));
    let mut faults = Faults::default();
    // The tests of AT&T syntax deal with what it refuses there.
    for (inst, (att, intel)) in all.iter().zip(att.iter().zip(&intel)).filter(|(_, (att, _))| att.is_ok()) {
        faults.require(inst.form(), att == intel, || format!("`{}` is {intel:x?}, not {att:x?}", inst.intel()));
    }
    faults.finish();
}
