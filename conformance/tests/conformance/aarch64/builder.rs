//! The mnemonic builder, with the text of every form turned into a call.

use std::fmt::Debug;

use opsmith_aarch64::*;
use opsmith_conformance::calls::{self, Call, integer};
use opsmith_conformance::{Arch, Faults, llvm};

use opsmith_conformance::aarch64::cases::{instances, own_text};

const TERNARY: &str = "add sub fadd fsub bic orr addp faddp fmaxp fminp fmaxnmp fminnmp";
const CONDITIONS: &str = "eq ne hs lo mi pl vs vc hi ls ge lt gt le al nv";

/// A case of each spelling that is no form of its own, and of the choices between forms.
const SPELLINGS: &str = "\
    mov v0.4s, v1.4s|cmlt v0.4s, v1.4s, v2.4s|cmle d0, d1, d2|cmlo d0, d1, d2|cmls v0.8b, v1.8b, v2.8b|\
    facle v0.2d, v1.2d, v2.2d|faclt s0, s1, s2|fcmle v0.8h, v1.8h, v2.8h|fmov d0, #0.0|fmov h0, #0.0|isb sy|dsb #16|\
    sysp #0, c2, c0, #0, xzr, xzr|add z0.h, z0.h, #1, lsl #8|mov z0.s, #-1, lsl #8|fmov z0.s, #0.0|\
    mov z0.h, p1/m, #127, lsl #8|fmov z0.d, p0/m, #0.0|bic z0.s, z0.s, #1|and z0.s, z1.s, z2.s|mov pn8.b, pn9.b|\
    cmplt p0.s, p1/z, z0.s, z1.s|faclt p0.d, p1/z, z0.d, z1.d|ldraa x0, [x1]!|ldr x0, [x1, #-8]|ldr x0, [x1, #3]|\
    str q0, [sp, #-16]|ldrsh w0, [x1, #1]|prfm pldl1keep, [x0, #-8]|prfm #3, [x0]|add x0, x1, #-8|sub w0, w1, #-4096|\
    adds x0, x1, #-1, lsl #12|cmp x0, #-1|add x0, sp, x1|add sp, x0, x1, lsl #2|cmp sp, x1|mov x0, sp|mov x0, xzr|\
    mov x0, #0xffffffffffffffff|mov w0, #0xffffffff|mov x0, #0x5555555555555555|mov sp, #0xff|bic x0, x1, #0xff|\
    bics w0, w1, #1|orn w0, w1, #7|\
    uxtb x0, w1|uxth x0, w1|uxtw x0, w1|ldr x0, [x1, x2, lsl #0]|ldr x0, [x1, w2, uxtw #0]|\
    ldrb w0, [x1, x2, lsl #0]|mov z0.h, #0xff00|mov z0.s, #0xff|ld1 { v31.4s, v0.4s, v1.4s }, [x0], #48|\
    pext { p15.b, p0.b }, pn8[0]|b.cs #8|b.first #8|b.any #8|b.none #8|b.last #8|b.cc #8";

/// Splits at the commas that are not within brackets or braces.
fn parts(text: &str) -> Vec<String> {
    let (mut parts, mut depth) = (Vec::<String>::new(), 0);
    for piece in text.split(", ").filter(|piece| !piece.is_empty()) {
        match parts.last_mut() {
            Some(open) if depth > 0 => *open += &format!(", {piece}"),
            _ => parts.push(piece.into()),
        }
        depth = depth + piece.matches(['[', '{']).count() - piece.matches([']', '}']).count();
    }
    parts
}

fn named<T: Debug>(all: &[T], word: &str) -> Option<String> {
    let name = all.iter().map(|name| format!("{name:?}")).find(|name| name.eq_ignore_ascii_case(word))?;
    Some(format!("{}::{name}", std::any::type_name::<T>().rsplit(':').next()?))
}

fn word(word: &str, mnemonic: &str, text: &str) -> Option<String> {
    let condition = CONDITIONS.split(' ').position(|name| name == word);
    match mnemonic {
        "prfm" | "prfum" => named(Prefetch::ALL, word),
        "rprfm" => named(RangePrefetch::ALL, word),
        "prfb" | "prfh" | "prfw" | "prfd" => named(SvePrefetch::ALL, word),
        "dmb" | "dsb" => named(Barrier::ALL, word),
        "mrs" | "mrrs" | "msr" | "msrr" if !text.contains('#') && !word.starts_with('x') => {
            Some(format!("{word:?}.parse::<SystemRegister>().unwrap()"))
        }
        _ => condition.map(|code| format!("Condition::{:?}", Condition::ALL[code])).or(named(Pattern::ALL, word)),
    }
}

/// A register, a number, or something of those with brackets or braces.
fn operand(text: &str) -> Option<String> {
    if let Some(inner) = text.strip_suffix('!') {
        return Some(operand(inner)? + ".pre()");
    }
    if let Some((before, inside)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
        return Some(match (before, &parts(inside)[..]) {
            ("", _) => format!("mem({})", operands(inside, &mut String::new(), "")?.join(" + ")),
            (_, [index]) => format!("{}.lane({index})", operand(before)?),
            (_, [index, vl]) if vl == "mul vl" => format!("{}.lane(vl({index}))", operand(before)?),
            (_, [register, offset, group @ ..]) => {
                let (method, group) = (if offset.contains(':') { "slices" } else { "slice" }, group.iter());
                let ends = offset.split(':').map(integer).collect::<Option<Vec<_>>>()?.join("..=");
                let group: String = group.map(|group| format!(".{group}()")).collect();
                format!("{}.{method}({}, {ends}){group}", operand(before)?, operand(register)?)
            }
            _ => return None,
        });
    }
    if let Some(list) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).map(str::trim) {
        let members = match list.split_once(" - ") {
            Some((first, last)) => {
                let number = |text: &str| text[1..].split('.').next()?.parse::<usize>().ok();
                let (start, ending) = (number(first)?, first.find('.').map_or("", |dot| &first[dot..]));
                let numbers = start..=start + (number(last)? + 32 - start) % 32;
                numbers.map(|number| format!("{}{}{ending}", &first[..1], number % 32)).collect()
            }
            None => parts(list),
        };
        return Some(format!(
            "[{}]",
            members.iter().map(|member| operand(member)).collect::<Option<Vec<_>>>()?.join(", ")
        ));
    }
    let number = text.trim_start_matches(['#', 'c']);
    if let Some(number) = integer(number).or(number.parse::<f64>().ok().map(|float| format!("{float:?}"))) {
        return Some(number);
    }
    let (name, ending) = text.split_once(['.', '/']).unwrap_or((text, ""));
    let (lanes, size) = ending.split_at(ending.len().saturating_sub(1));
    let ending = if ending.is_empty() { String::new() } else { format!(".{size}{lanes}()") };
    if let Some(tile) = name.strip_prefix("za").filter(|tile| !tile.is_empty()) {
        let way = [("h", ".horizontal()"), ("v", ".vertical()")].into_iter().find(|way| tile.ends_with(way.0));
        return Some(format!("tile({}){ending}{}", tile.trim_end_matches(['h', 'v']), way.map_or("", |way| way.1)));
    }
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_numbered = stem.len() < name.len() && "w x b h s d q v z p pn zt".split(' ').any(|known| known == stem);
    (is_numbered || ["sp", "wsp", "xzr", "wzr", "za"].contains(&name)).then(|| name.to_uppercase() + &ending)
}

/// Adds the keywords to `mnemonic`.
fn operands(list: &str, mnemonic: &mut String, text: &str) -> Option<Vec<String>> {
    let (mut all, stem) = (Vec::<String>::new(), mnemonic.clone());
    for part in parts(list) {
        let (first, amount) = part.split_once(" #").unwrap_or((&part, ""));
        let is_number = all.last().is_some_and(|last| integer(last.trim_end_matches("_u64")).is_some());
        match (all.last_mut(), first) {
            (Some(last), "mul vl") => *last = format!("vl({last})"),
            (Some(last), "mul") if !is_number => *last += &format!(".times({amount})"),
            (Some(_), "mul") => return None,
            (Some(last), "lsl" | "msl") if is_number => *last = format!("{first}({last}, {amount})"),
            (Some(last), "lsl" | "lsr" | "asr" | "ror") => *last += &format!(".{first}({amount})"),
            (Some(last), _) if first.len() == 4 && first[1..].starts_with("xt") => {
                *last += &if amount.is_empty() { format!(".{first}()") } else { format!(".{first}().lsl({amount})") };
            }
            (Some(last), _) if last.starts_with("mem(") && !last.ends_with(".pre()") => {
                *last += &format!(".post({})", operand(&part)?);
            }
            _ => match word(&part, &stem, text)
                .or(operand(&part))
                .filter(|_| part != "za" && !(stem == "bti" && part == "c"))
            {
                Some(operand) => all.push(operand),
                None => *mnemonic += &format!("_{}", part.to_lowercase()),
            },
        }
    }
    Some(all)
}

fn call(text: &str) -> Option<Call> {
    let (mnemonic, list) = text.split_once(' ').unwrap_or((text, ""));
    let mut mnemonic = mnemonic.replace('.', "_");
    operands(list, &mut mnemonic, text).map(|operands| Call { mnemonic, operands })
}

/// A pattern without a name has no call.
fn case(inst: Inst) -> Option<(String, Call)> {
    let (text, name) = (own_text(&inst), inst.form().name());
    if let (Some(Argument::Immediate(set)), "zero_tiles") = (inst.arguments().next(), name) {
        return Some((text, Call { mnemonic: "zero".into(), operands: vec![set.to_string()] }));
    }
    let call = call(&text)?;
    (!name.contains("pattern") || call.operands.iter().any(|operand| operand.starts_with("Pattern")))
        .then_some((text, call))
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_call_for_every_form_gets_the_encoding_that_llvm_chooses() {
    let of_form = |form| instances(form).find_map(case).unwrap_or_else(|| panic!("{form:?} has no call"));
    let spellings = SPELLINGS.split('|').map(|text| (text.to_owned(), call(text).expect("it can be written")));
    let cases: Vec<_> = FormId::all().map(of_form).chain(spellings).collect();
    let plain: Vec<_> = TERNARY.split(' ').map(|name| (name, 3)).collect();
    let texts = calls::spell(cases.iter().map(|case| &case.1), &plain);
    let lines: Vec<_> = cases.into_iter().map(|case| case.0).collect();
    let outcomes = calls::sweep(Arch::Aarch64, ["Assembler::new()", "Assembler::with_listing()"], &texts);
    let mut faults = Faults::default();
    for ((call, ours), theirs) in texts.iter().zip(outcomes).zip(llvm::assemble(Arch::Aarch64, &lines)) {
        let holds = theirs.is_ok() && ours.iter().all(|ours| *ours == theirs);
        faults.require(call, holds, || format!("{ours:x?}, and for LLVM {theirs:x?}"));
    }
    faults.finish();
}

#[test]
#[ignore = "builds the assemblers for release"]
fn the_fast_paths_agree_with_the_slow_path_at_every_limit() {
    let prelude = "
        const PLAIN: [X; 4] = [X0, X1, X17, X30];
        fn or_sp() -> [XOrSp; 3] { [X0.into(), X30.into(), SP] }
        fn or_zr() -> [XOrZr; 3] { [X0.into(), X30.into(), XZR] }
        fn numbers() -> impl Iterator<Item = i128> {
            let powers = [0, 3, 5, 6, 8, 9, 12, 15, 16, 24, 32, 63, 64].into_iter().flat_map(|bit| [1 << bit, -1 << bit]);
            powers.flat_map(|n: i128| [n - 1, n, n + 1, n - 8, n - 4096])
        }";
    let loops = [
        ("r in or_sp(); b in or_sp()", "mov(r, b)"),
        ("r in or_zr(); b in or_zr()", "mov(r, b)"),
        ("r in or_zr(); n in numbers()", "mov(r, n)"),
        ("r in PLAIN; n in numbers()", "mov(W::from(r), n)"),
        ("r in or_sp(); n in numbers()", "add(r, X3, n)"),
        ("r in or_sp(); n in numbers()", "cmp(r, n)"),
        ("r in or_sp(); n in numbers()", "and(r, X3, n)"),
        ("r in or_zr(); n in numbers()", "sub(r, r, X3.lsl(n))"),
        ("r in PLAIN; n in numbers()", "lsl(r, r, n)"),
        ("n in numbers(); m in [0, 1, 56, 57, 64]", "ubfx(X1, X2, n, m)"),
        ("r in or_zr(); b in or_sp(); n in numbers()", "ldr(r, mem(b + n))"),
        ("r in PLAIN; b in PLAIN; n in numbers()", "str(r, mem(b + n).pre())"),
        ("r in PLAIN; t in PLAIN; b in PLAIN; n in [0, 8, 504, 512]", "ldp(r, t, mem(b).post(n))"),
        ("i in or_zr(); n in 0..5", "ldr(W1, mem(X2 + i.lsl(n)))"),
        ("x in [0.0, 1.5, 0.1, -31.0]", "fmov(D3, x)"),
        ("v in [V0, V30, V31]; w in [V0, V1, V31]", "ld1([v.s4(), w.s4()], mem(X0))"),
        ("v in [V15, V16]; n in numbers()", "mul(V0.h8(), V1.h8(), v.h().lane(n))"),
        ("z in [Z0, Z1]; p in [P7, P8]", "add_4(Z0.s(), p.m(), z.s(), Z2.s())"),
        ("n in numbers()", "add(Z0.h(), Z0.h(), n)"),
        ("c in [Condition::Less, Condition::Always]", "b_cond(c, l)"),
        ("r in PLAIN; n in numbers()", "tbz(r, n, l)"),
        ("r in PLAIN", "adr(r, l)"),
        ("r in PLAIN; n in [0, 8]", "adrp(r, (s, n))"),
        ("r in PLAIN", "ldr(r, mem(r + lo12(s)))"),
        ("_ in [()]", "bl(l)"),
        ("_ in [()]", "bl(s)"),
    ];
    calls::check_fast_paths(Arch::Aarch64, prelude, &["armv8-a", "all"], &loops);
}
