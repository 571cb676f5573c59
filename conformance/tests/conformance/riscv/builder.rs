//! The mnemonic builder, with the text of every form and alias turned into a call.

use opsmith_conformance::calls::{self, Call, integer};
use opsmith_conformance::riscv::{features_of, has_oracle};
use opsmith_conformance::{Arch, Faults};
use opsmith_riscv::*;

use opsmith_conformance::riscv::cases::*;

const PLAIN_NAMES: [(&str, usize); 3] = [("jal", 2), ("jalr", 2), ("fence", 2)];

const ALIASES: &str = "nop|mv a0, a1|move a0, a1|not a0, a1|neg a0, a1|negw a0, a1|sext.w a0, a1|zext.b a0, a1|\
    seqz a0, a1|snez a0, a1|sltz a0, a1|sgtz a0, a1|sgt a0, a1, a2|sgtu a0, a1, a2|beqz a0, 8|bnez a0, 8|blez a0, 8|\
    bgez a0, 8|bltz a0, 8|bgtz a0, 8|bgt a0, a1, 8|ble a0, a1, 8|bgtu a0, a1, 8|bleu a0, a1, 8|j 8|jal 8|ret|jr a0|\
    jr 4(a0)|jalr a0|jalr 4(a0)|jalr a0, a1|jalr a0, a1, 4|fence|add a0, a0, 5|and a0, a1, 5|sll a0, a1, 5|\
    ror a0, a1, 5|bset a0, a1, 5|fmv.s fa0, fa1|fneg.d fa0, fa1|fabs.h fa0, fa1|fgt.s a0, fa1, fa2|fge.d a0, fa1, fa2|\
    csrr a0, fcsr|csrw fcsr, a0|csrw fcsr, 3|csrsi fcsr, 3|csrrw a0, fcsr, 3|rdcycle a0|frrm a0|fsrm a0|fsrm a0, a1|\
    fsflagsi 1|fsflagsi a0, 1|fscsr a0|sfence.vma|sfence.vma a0|hfence.gvma|hfence.vvma|c.nop|vneg.v v1, v2|\
    vnot.v v1, v2, v0.t|vfneg.v v1, v2|vfabs.v v1, v2, v0.t|vmmv.m v1, v2|vmclr.m v1|vmset.m v1|vmnot.m v1, v2|\
    vwcvt.x.x.v v2, v4|vncvt.x.x.w v1, v2|vmsgt.vv v1, v2, v3, v0.t|vmfge.vv v1, v2, v3|vl2r.v v2, (a0)|\
    zext.w a0, a1|zext.h a0, a1|fadd.s fa0, fa1, fa2|fcvt.d.w fa0, a0";

fn vtype(words: &[&str]) -> Option<String> {
    let [sew, lmul, tail, mask] = words else { return None };
    let (sew, lmul) = (sew.to_uppercase(), lmul.replacen('m', "M", 1));
    let policies = [(tail, "tu", ".tail_undisturbed()"), (mask, "mu", ".mask_undisturbed()")];
    let policies: String = policies.iter().filter(|policy| *policy.0 == policy.1).map(|policy| policy.2).collect();
    Some(format!("Vtype::new(Sew::{sew}, Lmul::{lmul}){policies}"))
}

fn operand(text: &str, mnemonic: &str, is_csr: bool) -> String {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some(("", base)) => format!("mem({})", base.to_uppercase()),
        Some((offset, base)) => format!("mem({} + {offset})", base.to_uppercase()),
        None if is_csr && integer(text).is_some() => format!("Csr::new({text}).unwrap()"),
        None if is_csr => format!("{text:?}.parse::<Csr>().unwrap()"),
        None if mnemonic == "fence" => {
            let sets = text.to_uppercase().replace('0', "");
            sets.chars().fold("FenceSet::NONE".into(), |all, set| format!("{all} | FenceSet::{set}"))
        }
        None if mnemonic.starts_with("fli.") && !text.starts_with('f') => match text {
            "min" => "FloatImm::MIN_POSITIVE".into(),
            "nan" => "FloatImm::NAN".into(),
            _ => format!("FloatImm::new({text:?}.parse().unwrap()).unwrap()"),
        },
        None => integer(text).unwrap_or(text.to_uppercase()),
    }
}

fn call(text: &str) -> Option<Call> {
    let (mnemonic, list) = text.split_once(' ').unwrap_or((text, ""));
    let mut words: Vec<_> = list.split(", ").filter(|word| !word.is_empty()).collect();
    let mut last = None;
    if mnemonic.starts_with("vset") && mnemonic.ends_with('i') {
        last = Some(vtype(&words.split_off(2))?);
    } else if let Some((saved, bytes)) = list.split_once("}, ") {
        let saved = saved.rsplit_once('s').map_or(Some(0), |(_, last)| Some(last.parse::<u8>().ok()? + 1))?;
        (words, last) =
            (Vec::new(), Some(format!("PushFrame::new({saved}, {}).unwrap()", bytes.trim_start_matches('-'))));
    }
    let modes = [
        ("rne", "NearestEven"),
        ("rtz", "TowardZero"),
        ("rdn", "Down"),
        ("rup", "Up"),
        ("rmm", "NearestAway"),
        ("dyn", "Dynamic"),
    ];
    let mode = modes.iter().find(|mode| words.pop_if(|word| *word == mode.0).is_some());
    let is_masked = words.pop_if(|word| *word == "v0.t").is_some();
    let csr = mnemonic.starts_with("csr").then(|| usize::from(mnemonic.starts_with("csrr")));
    let operands = words.iter().enumerate().map(|(position, word)| operand(word, mnemonic, csr == Some(position)));
    let mut operands: Vec<_> = operands.chain(last).collect();
    if let Some((_, mode)) = mode.filter(|_| mnemonic != "fcvtmod.w.d") {
        *operands.last_mut()? += &format!(".round(Rounding::{mode})");
    }
    if is_masked {
        operands[0] += ".mask(V0_T)";
    }
    Some(Call { mnemonic: mnemonic.replace('.', "_"), operands })
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_call_for_every_form_gets_the_encoding_that_llvm_chooses() {
    let (mut cases, all) = (Vec::new(), Features::all());
    for form in FormId::all().filter(|&form| has_oracle(form)) {
        let texts = samples(form, 60).map(|inst| inst.to_string());
        // A load of whole registers as bytes always prints as its alias.
        let texts =
            texts.map(|text| if form.mnemonic().ends_with("re8.v") { text.replace("r.v", "re8.v") } else { text });
        let own = texts.filter(|text| text.split(' ').next() == Some(form.mnemonic()));
        let count = cases.len();
        cases.extend(own.filter_map(|text| Some((call(&text)?, features_of(form), text))).take(2));
        assert!(cases.len() > count, "{form:?} has no call");
    }
    cases.extend(ALIASES.split('|').map(|text| (call(text).expect("it can be written"), all, text.to_owned())));
    let texts = calls::spell(cases.iter().map(|case| &case.0), &PLAIN_NAMES);
    let assemblers = ["Assembler::new()", "Assembler::with_listing()", "Assembler::new().target(Features::all())"];
    let outcomes = calls::sweep(Arch::Riscv64, assemblers, &texts);

    // Without a target, the assembler's own choices are those of RV64I.
    let uncompressed = cases.iter().map(|(_, target, text)| match text.split(' ').next() {
        Some("sext.b" | "sext.h" | "zext.h" | "zext.w") => (features("rv64i"), text.clone()),
        // LLVM asks for all of C with these.
        _ if text.starts_with("c.ntl") => (all, text.clone()),
        _ if text.starts_with("c.") || text.starts_with("cm.") => (*target, text.clone()),
        _ => (*target, format!(".option push; .option norvc; {text}; .option pop")),
    });
    let uncompressed = by_llvm(&uncompressed.collect::<Vec<_>>());
    let compressed = by_llvm(&cases.iter().map(|case| (all, case.2.clone())).collect::<Vec<_>>());
    let mut faults = Faults::default();
    for (((call, ours), long), short) in texts.iter().zip(outcomes).zip(uncompressed).zip(compressed) {
        let holds = long.is_ok() && ours[0] == long && ours[1] == long && ours[2].as_ref().ok() == short.as_ref().ok();
        faults.require(call, holds, || format!("{ours:x?}, and for LLVM {long:x?} and {short:x?}"));
    }
    faults.finish();
}

#[test]
#[ignore = "builds the assemblers for release"]
fn the_fast_paths_agree_with_the_slow_path_at_every_limit() {
    let prelude = "
        const SOME: [Gpr; 7] = [ZERO, RA, SP, T2, S0, A5, A6];
        fn numbers() -> impl Iterator<Item = i64> {
            let powers = [0, 2, 4, 5, 6, 7, 8, 9, 10, 11, 20, 32].into_iter().flat_map(|bit| [1 << bit, -1 << bit]);
            powers.flat_map(|n: i64| [n - 1, n, n + 1, n - 4, n - 8, n - 16])
        }";
    let loops = [
        ("r in SOME; b in SOME; n in numbers()", "addi(r, b, n)"),
        ("r in SOME; b in SOME; n in numbers()", "andi(r, b, n)"),
        ("r in SOME; b in SOME; n in numbers()", "slli(r, b, n)"),
        ("r in SOME; n in numbers()", "lui(r, n)"),
        ("r in SOME; n in numbers()", "li(r, n)"),
        ("c in Condition::ALL; r in SOME; b in SOME", "jump_if(c, r, b, l)"),
        ("r in SOME; b in SOME; c in SOME", "add(r, b, c)"),
        ("r in SOME; b in SOME; c in SOME", "xor(r, b, c)"),
        ("r in SOME; b in SOME; c in SOME", "mul(r, b, c)"),
        ("r in SOME; b in SOME", "mv(r, b)"),
        ("r in SOME; b in SOME", "not(r, b)"),
        ("r in SOME; b in SOME", "zext_h(r, b)"),
        ("r in SOME; b in SOME; n in numbers()", "ld(r, mem(b + n))"),
        ("r in SOME; b in SOME; n in numbers()", "sb(r, mem(b + n))"),
        ("f in [FT0, FA0]; b in SOME; n in numbers()", "fsd(f, mem(b + n))"),
        ("r in SOME; b in SOME; n in [0, 8]", "jalr(r, mem(b + n))"),
        ("m in [Rounding::TowardZero, Rounding::Dynamic]", "fcvt_w_s(A0, FA0.round(m))"),
        ("v in [V0, V2, V4]; m in [None, Some(V0_T)]", "vwadd_vv(v.mask(m), V4, V8)"),
        ("r in SOME; b in SOME", "bne(r, b, l)"),
        ("r in SOME; b in SOME", "bgt(r, b, l)"),
        ("r in SOME; n in numbers()", "beqz(r, n)"),
        ("r in SOME", "jal(r, l)"),
        ("r in SOME", "jal(r, s)"),
        ("_ in [()]", "j(l)"),
        ("_ in [()]", "ret()"),
    ];
    calls::check_fast_paths(Arch::Riscv64, prelude, &["rv64i", "rv64g", "rv64gc", "all"], &loops);
}
