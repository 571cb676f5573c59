//! The mnemonic builder, with the Intel text of every form turned into a call.

use std::collections::HashSet;

use opsmith_conformance::calls::{self, Call, check_messages, integer};
use opsmith_conformance::roundtrip::samples;
use opsmith_conformance::x64::X64;
use opsmith_conformance::{Arch, Faults, Oracle, llvm};
use opsmith_x64::{Argument, FormId, Inst, ParameterKind};

use super::text::{for_llvm, is_rewritten_by_llvm, label_of, same_and_no_longer};
use opsmith_conformance::x64::cases::*;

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

/// Each instruction with its text and its call. The size or a fixed operand may be left out where it is redundant.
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
    let outcomes = calls::sweep(Arch::X64, ["Assembler::new()", "Assembler::with_listing()"], &texts);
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
#[ignore = "builds the assemblers for release"]
fn the_fast_paths_agree_with_the_slow_path_at_every_limit() {
    let prelude = "
        fn wide() -> impl Iterator<Item = Gpr64> { (0..16).map(|number| Gpr64::new(number).unwrap()) }
        fn extended() -> impl Iterator<Item = Gpr64Ex> { [0, 5, 12, 16, 29].map(|it| Gpr64Ex::new(it).unwrap()).into_iter() }
        fn vectors() -> [XmmEx; 5] { [0, 7, 8, 15, 16].map(|number| XmmEx::new(number).unwrap()) }
        const BYTES: [Gpr8; 6] = [AL, BL, SPL, R8B, AH, BH];
        const OFFSETS: [i32; 12] = [0, 1, 127, 128, -128, -129, 64, 8128, 8192, -8192, i32::MAX, i32::MIN];
        fn numbers() -> impl Iterator<Item = i128> {
            [0, 1, 7, 8, 15, 16, 31, 32, 63, 64].into_iter().flat_map(|bit| [1 << bit, -1 << bit]).flat_map(|n: i128| [n - 1, n, n - 128, n - 129])
        }
        fn odd(l: Label, s: Symbol, which: usize) -> Mem {
            [mem(l), mem(l) + 9, mem(s) - 4, Mem::rip(8), Mem::absolute(8), mem(l).in_segment(FS), mem(EAX), RAX + RCX * 3, RAX + i32::MAX + 1][which]
        }";
    let loops = [
        ("r in wide(); b in wide()", "mov(r, b)"),
        ("r in extended(); b in extended()", "add(r, b)"),
        ("r in BYTES; b in BYTES", "xor(r, b)"),
        ("r in BYTES; b in wide()", "mov(mem(b), r)"),
        ("r in wide(); b in wide(); d in OFFSETS", "mov(r, mem(b + d))"),
        ("b in wide(); i in wide(); c in [1, 2, 8, 5]; d in OFFSETS", "movzx(ECX, byte(b + i * c + d))"),
        ("b in extended(); i in extended()", "lea(RAX, mem(b + i * 4))"),
        ("r in BYTES; i in extended().chain([RSP.into()]); c in [1, 8, 5]; d in OFFSETS", "mov(r, mem(i * c + d))"),
        ("x in vectors(); i in wide(); d in OFFSETS", "vpshufd(x, mem(i * 4 + d), 27)"),
        ("r in extended(); n in numbers()", "and(r, n)"),
        ("r in wide(); n in numbers()", "add(r, n)"),
        ("r in wide(); n in numbers()", "cmp(Gpr32::from(r), n)"),
        ("r in wide(); n in numbers()", "sub(Gpr16::from(r), n)"),
        ("r in BYTES; n in numbers()", "and(r, n)"),
        ("r in wide(); n in numbers()", "test(r, n)"),
        ("r in wide(); n in numbers()", "mov(r, n)"),
        ("r in wide(); n in numbers()", "shl(r, n)"),
        ("r in BYTES; n in numbers()", "ror(r, n)"),
        ("r in wide(); c in BYTES.into_iter().chain([CL, CH])", "sar(r, c)"),
        ("r in wide(); n in numbers()", "imul_3(r, RAX, n)"),
        ("n in numbers()", "push(n)"),
        ("r in wide(); b in wide()", "xchg(Gpr32::from(r), Gpr32::from(b))"),
        ("b in wide(); n in numbers(); d in OFFSETS", "or(dword(b + d), n)"),
        ("w in 0..9; n in numbers()", "cmp(qword(odd(l, s, w)), n)"),
        ("w in 0..9; r in extended()", "lea(r, odd(l, s, w))"),
        ("w in 0..9; r in BYTES", "mov(r, odd(l, s, w))"),
        ("w in 0..9; x in vectors()", "vpshufd(x, odd(l, s, w), 27)"),
        ("x in vectors(); y in vectors()", "vmovaps(x, y)"),
        ("x in vectors(); b in wide(); d in OFFSETS", "movsd(x, mem(b + d))"),
        ("x in vectors(); b in wide(); d in OFFSETS", "vaddps(Zmm::from(x).mask(K1), ZMM9, mem(b + d))"),
        ("v in [Vmm::from(XMM9), YMM1.into(), YMM20.into(), ZMM2.into()]; d in OFFSETS", "vmulps(v, v, mem(R13 + d))"),
        ("r in wide()", "mov(r, s)"),
        ("_ in [()]", "call(l)"),
        ("_ in [()]", "call(s)"),
        ("_ in [()]", "jmp(s)"),
        ("_ in [()]", "jne(l)"),
        ("c in Condition::ALL", "jump_if(c, l)"),
        ("_ in [()]", "jrcxz(l)"),
    ];
    calls::check_fast_paths(Arch::X64, prelude, &["x86-64", "x86-64-v3", "all"], &loops);
}
