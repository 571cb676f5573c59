//! The mnemonic builder, with the Intel text of every form turned into a call.

use std::collections::HashSet;

use opsmith_fuzz::calls::{self, Call, THINNING, check_messages, check_outcomes, integer};
use opsmith_fuzz::roundtrip::samples;
use opsmith_fuzz::x64::X64;
use opsmith_fuzz::{Arch, Faults, Oracle, llvm};
use opsmith_x64::{Argument, FormId, Inst, ParameterKind};

use crate::cases::*;
use crate::intel::parse_intel;
use crate::text::{for_llvm, is_rewritten_by_llvm, label_of, same_and_no_longer};

const PLAIN_NAMES: [(&str, usize); 6] =
    [("imulzu", 2), ("imulzu_nf", 2), ("imul", 2), ("imul_nf", 2), ("movsd", 2), ("cmpsd", 3)];

/// `None` for the addresses of gathers that the operators cannot make.
fn address(text: &str) -> Option<String> {
    let (segment, sum) = text.strip_suffix(']')?.split_once('[')?;
    let sum = sum.replace(" - ", " + -").to_uppercase();
    let terms =
        sum.split(" + ").map(|term| term.split_once('*').map_or(term.into(), |(by, index)| format!("{index} * {by}")));
    let mut terms: Vec<String> = terms.collect();
    if let Some(position) = terms.iter().position(|term| term.contains("MM")) {
        if !terms[position].contains('*') {
            terms[position] += " * 1";
        }
        let is_narrow = terms[0].starts_with('E') || terms[0].ends_with('D');
        return (segment.is_empty() && position == 1 && !is_narrow).then(|| format!("({})", terms.join(" + ")));
    }
    let memory = match &terms[0][..] {
        "RIP" => format!("<Mem>::rip({})", terms.get(1).map_or("0", |offset| offset)),
        number if integer(number).is_some() => format!("<Mem>::absolute({number})"),
        _ => format!("mem({})", terms.join(" + ")),
    };
    Some(
        segment
            .strip_suffix(':')
            .map_or(memory.clone(), |name| format!("{memory}.in_segment({})", name.to_uppercase())),
    )
}

fn operand(text: &str, inst: &Inst) -> Option<String> {
    if let Some((before, decoration)) = text.strip_suffix('}').and_then(|text| text.rsplit_once('{')) {
        let Some(count) = decoration.strip_prefix("1to") else {
            let method =
                if decoration == "z" { "zero()".into() } else { format!("mask({})", decoration.to_uppercase()) };
            // A masked store has no size.
            return Some(format!("{}.{method}", operand(before.trim_end().rsplit(" ptr ").next()?, inst)?));
        };
        let memory = address(before.rsplit(" ptr ").next()?)?;
        return Some(match count.parse::<usize>().ok()? * inst.form().broadcast_bytes()? {
            bytes @ (16 | 32 | 64) if before.contains(" ptr ") => {
                format!("{}mmword({memory}).broadcast()", ["x", "y", "z"][bytes / 32])
            }
            _ => format!("{memory}.broadcast()"),
        });
    }
    let has = |kind| inst.form().parameters().any(|parameter| parameter.kind() == kind);
    Some(match text.split_once(" ptr ") {
        _ if has(ParameterKind::Offset) && text.contains('[') => {
            format!("absolute({}_i64 as u64)", text.split(['[', ']']).nth(1)?)
        }
        Some((size, memory)) if !has(ParameterKind::VectorMemory) => format!("{size}({})", address(memory)?),
        _ if text.contains('[') => address(text.rsplit(" ptr ").next()?)?,
        _ if text == "st" => "ST0".into(),
        _ if text == "l" => text.into(),
        _ => integer(text).unwrap_or(text.to_uppercase().replace(['(', ')'], "")),
    })
}

/// The call for `text`, which is that of `inst` or a variation of it.
fn call(text: &str, inst: &Inst) -> Option<Call> {
    let name = inst.form().intel_mnemonic();
    let rest = text.trim_start_matches("{nf} ").splitn(name.split(' ').count() + 1, ' ').collect::<Vec<_>>();
    let (words, rest) = rest.split_at(name.split(' ').count());
    let mut rest = rest.first().copied().unwrap_or_default();
    let last = || match inst.arguments().last() {
        Some(Argument::Immediate(value)) => value,
        other => panic!("{other:?} is no immediate"),
    };
    let mut mnemonic = words.join("_");
    let mut extra = None;
    if rest.starts_with("{dfv") {
        let flags = ["CF", "ZF", "SF", "OF"].into_iter().enumerate().filter(|(bit, _)| last() >> bit & 1 != 0);
        extra =
            Some(flags.fold("DefaultFlags::NONE".to_owned(), |all, (_, flag)| format!("{all} | DefaultFlags::{flag}")));
        rest = rest.split_once("} ")?.1;
    } else if mnemonic.len() > name.len()
        && name.trim_start_matches(['v', 'p']).starts_with("cmp")
        && !name.ends_with("xadd")
    {
        (mnemonic, extra) = (name.into(), Some(last().to_string()));
    }
    let (embedded, written): (Vec<_>, Vec<_>) =
        rest.split(", ").filter(|part| !part.is_empty()).partition(|part| part.starts_with('{'));
    let mut operands = written.iter().map(|part| operand(part, inst)).collect::<Option<Vec<_>>>()?;
    if let Some(embedded) = embedded.first() {
        let mode = [("{rn", "NearestEven"), ("{rd", "Down"), ("{ru", "Up"), ("{rz", "TowardZero")];
        let mode = mode.iter().find(|mode| embedded.starts_with(mode.0));
        let last_register = operands.iter_mut().rfind(|operand| integer(operand).is_none())?;
        *last_register += &mode.map_or(".sae()".into(), |mode| format!(".round(Rounding::{})", mode.1));
    }
    operands.extend(extra);
    Some(Call { mnemonic: mnemonic + if text.starts_with("{nf}") { "_nf" } else { "" }, operands })
}

/// Its text as the builder can say it: without a request for an encoding, or the operands of a string instruction.
fn text_of(inst: &Inst) -> String {
    let text = inst.intel().to_string().replace("{evex} ", "").replace("{vex} ", "");
    match label_of(inst) {
        Some(label) => text.replace("offset ", "").replace(&label.to_string(), "l"),
        None if inst.form().parameters().count() == 0 && text.contains('[') => inst.form().intel_mnemonic().into(),
        // LLVM leaves out the count of a shift by one, which a call has to give.
        None if inst.form().syntax().ends_with(", 1") && !text.ends_with(", 1") => text + ", 1",
        None => text,
    }
}

fn without_size(text: &str) -> Option<String> {
    let (before, address) = text.split_once(" ptr ")?;
    Some(format!("{} {address}", before.rsplit_once(' ')?.0))
}

/// Each form with low registers, with memory and with a broadcast, and at random.
fn instructions() -> impl Iterator<Item = Inst> {
    let is_written = |inst: &Inst| {
        label_of(inst).is_none_or(|_| text_of(inst).ends_with(" l")) && call(&text_of(inst), inst).is_some()
    };
    let random = FormId::all().flat_map(move |form| samples::<X64>(form, 30).skip(1).filter(is_written).take(1));
    plain_instructions().flat_map(with_and_without_broadcast).filter(is_written).chain(random)
}

/// Each instruction's text, or the same without the size or the fixed operand if that says no less.
fn cases() -> Vec<(Inst, String, Call)> {
    let (mut cases, mut seen) = (Vec::new(), HashSet::new());
    for (index, inst) in instructions().enumerate() {
        let text = text_of(&inst);
        let says_the_same = |other: &String| parse_intel(other).is_ok_and(|bytes| Ok(bytes) == parse_intel(&text));
        // In text, the count of a broadcast or a large immediate can tell the size too.
        let needs_size = text.starts_with("nop")
            || text.contains("{1to") && (text.starts_with("vcvt") || text.starts_with("vfpclass"))
            || inst
                .arguments()
                .any(|argument| matches!(argument, Argument::Immediate(value) if value.unsigned_abs() > 255));
        let no_size = without_size(&text).filter(|other| index % 2 == 0 && !needs_size && says_the_same(other));
        let no_fixed = [text.strip_suffix(", xmm0").map(str::to_owned), text.strip_suffix(", st").map(str::to_owned)];
        let no_fixed = no_fixed.into_iter().flatten().chain(text.contains(" st, ").then(|| text.replace(" st, ", " ")));
        for text in no_fixed.filter(says_the_same).chain([no_size.unwrap_or(text.clone())]) {
            let call = call(&text, &inst).expect("the instruction was chosen so");
            cases.extend(seen.insert(call.clone()).then_some((inst, text, call)));
        }
    }
    cases
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_call_for_every_form_gets_the_encoding_that_llvm_chooses() {
    let cases = cases();
    let reached: HashSet<_> = cases.iter().map(|case| case.0.form().intel_mnemonic()).collect();
    assert_eq!(FormId::all().find(|form| !reached.contains(form.intel_mnemonic())), None);
    let texts = calls::spell(cases.iter().map(|case| &case.2), &PLAIN_NAMES);
    let (cases, texts): (Vec<_>, Vec<_>) = cases.into_iter().zip(texts).step_by(THINNING).unzip();
    // With a listing, no choice is made at the call site.
    let outcomes = calls::run(Arch::X64, ["Assembler::new()", "Assembler::with_listing()"], &texts);
    let theirs = llvm::assemble(Arch::X64, &cases.iter().map(|case| for_llvm(&case.0)).collect::<Vec<_>>());
    let (mut faults, mut equal) = (Faults::default(), 0);
    for ((((inst, text, _), call), [ours, listed]), theirs) in cases.iter().zip(&texts).zip(outcomes).zip(theirs) {
        let parsed = parse_intel(&format!("l: {text}"));
        // Plain bytes cannot carry the address of a label.
        let agrees =
            ours.is_ok() && ours == listed && (ours == parsed || text.starts_with("movabs") && text.ends_with(" l"));
        faults.require(inst.form(), agrees, || {
            format!("`{call}` gives {ours:x?} and {listed:x?}, and its text {parsed:x?}")
        });
        let asks_for_encoding = inst.to_string().contains("vex} ");
        if label_of(inst).is_none() && !asks_for_encoding && !is_rewritten_by_llvm(inst) {
            equal += usize::from(ours == theirs);
            let outcome = ours.and_then(|ours| same_and_no_longer(inst, Oracle::Llvm, &ours, &theirs?));
            faults.check(inst.form(), outcome);
        }
    }
    println!("{} calls, {equal} of them with the very bytes of llvm-mc", texts.len());
    faults.finish();
}

#[test]
fn memory_needs_a_size_wherever_its_text_does() {
    let mut seen = HashSet::new();
    let ambiguous = memory_instructions().flat_map(with_and_without_broadcast).filter_map(|inst| {
        let text = without_size(&text_of(&inst)).filter(|text| !text.contains("{1to"))?;
        parse_intel(&text).err()?.contains("nothing tells the operand size").then(|| call(&text, &inst))?
    });
    let ambiguous: Vec<_> =
        ambiguous.filter(|call| seen.insert((call.mnemonic.clone(), call.operands.len()))).collect();
    let all = cases();
    let texts = calls::spell(ambiguous.iter().chain(all.iter().map(|case| &case.2)), &PLAIN_NAMES);
    let expected = "an operand is `Unsized`";
    check_messages(Arch::X64, &texts[..ambiguous.len()].iter().map(|text| (&text[..], expected)).collect::<Vec<_>>());
}

#[test]
fn wrong_operands_do_not_compile_and_the_message_says_why() {
    check_messages(
        Arch::X64,
        &[
            ("add(RAX, ECX)", "this instruction has no form for the operands `(Gpr64, Gpr32)`"),
            ("vaddps(YMM0, YMM1, XMM2)", "this instruction has no form for the operands `(Ymm, Ymm, Xmm)`"),
            ("mov(mem(RAX), mem(RCX))", "this instruction has no form for the operands `(Mem, Mem)`"),
            ("lock_add(EAX, 1)", "this instruction has no form for the operands `(Gpr32, Imm)`"),
            ("jrcxz(Symbol::new(0).unwrap())", "this instruction has no form for the operands `(Symbol,)`"),
            (
                "inc(mem(RAX))",
                "an operand is `Unsized`, where this instruction takes one of `(Byte, Word, Dword, Qword)`",
            ),
            ("add(EAX, qword(RAX))", "an operand is `Qword`, where this instruction takes one of `(Unsized, Dword)`"),
            ("addps(XMM0.mask(K1), XMM1)", "an operand is `Masked`, where this instruction takes one of `(Plain,)`"),
            ("vaddps(YMM0, YMM1, YMM2.round(Rounding::Up))", "an operand is `Rounded`"),
            ("vcvtpd2ps(XMM0, mem(RAX).broadcast())", "an operand is `Broadcast`"),
            ("vpaddb(ZMM0, ZMM1, mem(RAX).broadcast())", "an operand is `Broadcast`"),
            (
                "vgatherdps(ZMM0, RAX + ZMM1 * 4)",
                "an operand is `Plain`, where this instruction takes one of `(Masked,)`",
            ),
            ("add(RAX, 1.5_f32)", "`f32` is not an operand"),
            ("add(&RAX, 1)", "`&Gpr64` is not an operand"),
        ],
    );
}

/// The bytes are those of `llvm-mc`.
#[test]
fn values_decide_between_forms_at_their_limits() {
    check_outcomes(
        Arch::X64,
        None,
        &[
            ("add(RCX, 127)", "4883c17f"),
            ("add(RCX, 128_u8)", "4881c180000000"),
            ("add(RAX, -129_isize)", "48057fffffff"),
            ("add(ECX, 0xFFFF_FFFF_u32)", "83c1ff"),
            ("and(RCX, 0xFFFF_FFFF_FFFF_FFF0_u64)", "4883e1f0"),
            (
                "add(RCX, 0x8000_0000_u32)",
                "add: operand 2: immediate 2147483648 is outside the range -2147483648 to 2147483647",
            ),
            ("add(ECX, 1_i64 << 32)", "immediate 4294967296 is outside the range -2147483648 to 4294967295"),
            ("add(ECX, u64::MAX)", "immediate 18446744073709551615 is outside the range -2147483648 to 4294967295"),
            ("add(CL, 256)", "immediate 256 is outside the range -128 to 255"),
            ("mov(RCX, -1)", "48c7c1ffffffff"),
            ("mov(RCX, 0x8000_0000_u32)", "48b90000008000000000"),
            ("mov(RCX, 1_i128 << 64)", "is outside the range -9223372036854775808 to 18446744073709551615"),
            ("shl(RCX, 1)", "48d1e1"),
            ("sal(RCX, CL)", "48d3e1"),
            ("shl(RCX, DL)", "shl: operand 2: expected %cl, not %dl"),
            ("shl(RCX, CH)", "shl: operand 2: expected %cl, not %ch"),
            ("imul(ECX, 5)", "6bc905"),
            ("xchg(EAX, EAX)", "87c0"),
            ("xchg(ECX, EAX)", "91"),
            ("test(EAX, mem(RDI))", "8507"),
            ("push(mem(RAX))", "ff30"),
            ("cmovz(EAX, ECX)", "0f44c1"),
            ("jnz(l)", "75fe"),
            ("call(l)", "e8fbffffff"),
            ("jmp(Symbol::new(0).unwrap())", "e900000000"),
            ("lea(RAX, mem(l))", "488d05f9ffffff"),
            ("mov(AH, SIL)", "ah, ch, dh and bh cannot go with a REX prefix, which %sil needs"),
            ("mov(EAX, RDI + RCX * 3)", "scale 3 is not 1, 2, 4 or 8"),
            ("vmovaps(YMM0, YMM8)", "c57c29c0"),
            ("vaddps(YmmEx::from(YMM0), YMM1, YMM2)", "c5f458c2"),
            ("vaddps(YMM16, YMM1, YMM2)", "62e1742858c2"),
            ("addps(XMM16, XMM1)", "addps: operand 1: %xmm16 cannot be used here; the allowed numbers are 0-15"),
            ("vaddps(Vmm::from(XMM0), Vmm::from(XMM1), mem(RAX))", "c5f05800"),
            ("vaddps(Vmm::from(YMM0), Vmm::from(YMM1), mem(RAX))", "c5f45800"),
            ("vaddps(Vmm::from(ZMM0).mask(K1).zero(), Vmm::from(ZMM1), mem(RAX))", "62f174c95800"),
            ("vbroadcastss(Vmm::from(XMM0), XMM1)", "c4e27918c1"),
            ("vmovaps(Vmm::from(YMM0), Vmm::from(ZMM1))", "operand 2: expected a ymm register, not %zmm1"),
            ("vpdpbusd(YMM0, YMM1, YMM2)", "62f2752850c2"),
        ],
    );
}

#[test]
fn the_target_decides_between_encodings_and_refuses_what_it_lacks() {
    check_outcomes(
        Arch::X64,
        Some("x86-64-v3,avxvnni"),
        &[
            ("vpdpbusd(YMM0, YMM1, YMM2)", "c4e27550c2"),
            ("vaddps(YMM16, YMM1, YMM2)", "the target lacks avx512f and avx512vl"),
            ("vaddps(Vmm::from(ZMM0), Vmm::from(ZMM1), mem(RAX))", "the target lacks avx512f"),
            ("add(R16, 1)", "the target lacks apxf"),
            ("mov(EAX, mem(R16))", "the target lacks apxf"),
        ],
    );
}
