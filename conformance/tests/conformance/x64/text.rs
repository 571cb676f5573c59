//! What is printed can be parsed, and means the same to us and to `llvm-mc`.

use opsmith_conformance::roundtrip::{hex, samples};
use opsmith_conformance::x64::{X64, has_memory, read};
use opsmith_conformance::{ADDRESS, Arch, Faults, Isa, Oracle, llvm};
use opsmith_x64::{Argument, FormId, Inst, Parser};

use opsmith_conformance::x64::cases::*;

fn parse(text: &str) -> Result<Vec<u8>, String> {
    Parser::new()
        .assemble(text)
        .map(|code| code.bytes().into())
        .map_err(|error| format!("`{text}` is refused: {error}"))
}

/// The oracle's text for all of `code`, with the operands of an exchange in one order.
fn meaning(inst: &Inst, oracle: Oracle, code: &[u8]) -> Result<String, String> {
    let reading = read(oracle, code).filter(|reading| reading.len == code.len());
    let text = reading.ok_or_else(|| format!("{oracle:?} does not read {} as one instruction", hex(code)))?.text;
    // LLVM spells an immediate by the width of its field, and leaves out the count of a shift by one.
    let text = if oracle == Oracle::Llvm || has_st0_twice(inst) { X64::respell(inst, &text, oracle) } else { text };
    let mut words: Vec<_> = text.split(' ').map(|word| word.trim_end_matches(',')).collect();
    if text.starts_with("xchg") {
        words[1..].sort_unstable();
    }
    Ok(words.join(" "))
}

pub fn same_and_no_longer(inst: &Inst, oracle: Oracle, parsed: &[u8], other: &[u8]) -> Result<(), String> {
    if parsed == other {
        return Ok(());
    }
    let (ours, theirs) = (meaning(inst, oracle, parsed)?, meaning(inst, oracle, other)?);
    if ours != theirs || parsed.len() > other.len() {
        return Err(format!("`{inst}` is parsed as {} (`{ours}`), against {} (`{theirs}`)", hex(parsed), hex(other)));
    }
    Ok(())
}

pub fn label_of(inst: &Inst) -> Option<opsmith_x64::Target> {
    inst.arguments().find_map(|argument| if let Argument::Target(target, _) = argument { Some(target) } else { None })
}

#[test]
fn printed_text_parses_to_the_same_instruction_in_no_more_bytes() {
    let mut faults = Faults::default();
    for inst in FormId::all().flat_map(|form| samples::<X64>(form, 40)).filter(can_be_judged) {
        let outcome = match label_of(&inst) {
            Some(label) => {
                parse(&format!("{label}: {inst}")).and_then(|code| reads_as(&code, &inst, Some(ADDRESS as i64)))
            }
            None => {
                // The parser keeps to VEX where it can, though a compressed displacement is shorter.
                let text = format!("{}{inst}", if opsmith_conformance::x64::is_evex(&inst) { "{evex} " } else { "" });
                let oracle = X64::oracle(&inst).max(Oracle::Iced);
                parse(&text).and_then(|code| same_and_no_longer(&inst, oracle, &code, &bytes(&inst)))
            }
        };
        faults.check(inst.form(), outcome);
    }
    faults.finish();
}

#[test]
fn letter_case_and_spacing_change_nothing() {
    let mut faults = Faults::default();
    for inst in FormId::all().flat_map(|form| samples::<X64>(form, 4)).filter(|inst| label_of(inst).is_none()) {
        let text = inst.to_string();
        let spread = text.replace(',', " ,\t").replace('(', " ( ").replace(')', " ) ");
        for messy in [text.to_uppercase(), text.replace(", ", ",").replace(" {", "{"), format!("\t{spread} # note\r\n")]
        {
            let outcome = parse(&messy);
            faults.require(inst.form(), outcome.is_ok() && outcome == parse(&text), || {
                format!("{messy:?} gives {outcome:x?}")
            });
        }
    }
    faults.finish();
}

/// Whether `llvm-mc` encodes another instruction than the text says.
pub fn is_rewritten_by_llvm(inst: &Inst) -> bool {
    // It lacks the mnemonic.
    inst.form().mnemonic() == "int1"
        || inst.to_string().starts_with("{nf} imulzu")
        // It warns of an address that is not relative to rip, with which the hint does nothing.
        || inst.form().mnemonic().starts_with("prefetchit") && !inst.to_string().contains("%rip")
        // It drops the operand-size prefix, which makes the text `movl`.
        || inst.form().name() == "movw_rm_sreg"
        // It writes a `nop`.
        || matches!(inst.to_string().as_str(), "xchgw %ax, %ax" | "xchgq %rax, %rax")
        // It always takes the opcode with st(0) as the destination.
        || has_st0_twice(inst)
}

/// To save a byte of VEX, `llvm-mc` exchanges the sources of a commutative operation. We keep the text's order,
/// which decides whose payload a NaN gets. `{vex3}` makes it keep the order too.
fn may_be_commuted(inst: &Inst) -> bool {
    let numbers: Vec<_> = inst
        .arguments()
        .filter_map(|argument| if let Argument::Register(any) = argument { Some(any.register.0) } else { None })
        .collect();
    matches!(numbers[..], [_, ..8, 8..16]) && parse(&inst.to_string()).is_ok_and(|code| code[0] == 0xC4)
}

/// Our text, changed where `llvm-mc` would refuse it or make another instruction of it.
pub fn for_llvm(inst: &Inst) -> String {
    let (text, name) = (inst.to_string(), inst.form().name());
    let immediate =
        inst.arguments().find_map(|each| if let Argument::Immediate(value) = each { Some(value) } else { None });
    match (inst.form().mnemonic(), immediate) {
        _ if may_be_commuted(inst) => format!("{{vex3}} {}", text.trim_start_matches("{vex} ")),
        // It refuses these three as its own disassembler prints them.
        ("vcmpbf16", Some(predicate @ ..32)) => format!("vcmpbf16 ${predicate}, {}", text.split_once(' ').unwrap().1),
        ("rdmsr" | "wrmsrns" | "urdmsr" | "uwrmsr", Some(number)) => {
            text.replace(&format!("${number}"), &format!("${}", number as i32))
        }
        (shift, _) if name.contains("b_vm1") && !text.contains('$') => text.replacen(shift, &format!("{shift} $1,"), 1),
        // Its assembler has these two faults of its disassembler.
        ("urdmsr", None) => {
            let (start, operands) = text.split_at(text.find('%').unwrap());
            let (first, second) = operands.split_once(", ").unwrap();
            format!("{start}{second}, {first}")
        }
        _ if text.starts_with("{evex} set") && has_memory(inst) => format!("{{disp32}} {text}"),
        _ => text,
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn printed_text_means_the_same_to_llvm_mc_and_is_no_shorter_there() {
    // `llvm-mc` leaves the field of a branch open.
    let all = FormId::all().flat_map(|form| samples::<X64>(form, 40));
    let all: Vec<_> = all.filter(|inst| label_of(inst).is_none() && !is_rewritten_by_llvm(inst)).collect();
    let lines: Vec<_> = all.iter().map(for_llvm).collect();
    let mut faults = Faults::default();
    for (inst, theirs) in all.iter().zip(llvm::assemble(Arch::X64, &lines)) {
        let text = inst.to_string();
        let theirs = theirs.map_err(|message| format!("llvm-mc refuses `{text}`: {message}"));
        faults.check(
            inst.form(),
            theirs.and_then(|theirs| same_and_no_longer(inst, Oracle::Llvm, &parse(&text)?, &theirs)),
        );
    }
    faults.finish();
}
