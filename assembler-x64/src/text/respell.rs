//! Other ways to write an instruction, which GNU as or LLVM accept. They are tried when no form fits as it is written.

use alloc::format;

use opsmith_core::Physical;

use super::Dialect;
use super::bytes::{ADDRESS_SIZE, SEGMENTS};
use super::mnemonic::Mnemonic;
use super::operand::{Operand, Operands, Written};
use crate::memory::Mem;
use crate::registers::{AnyRegister, DS, RegisterKind, ST0};
use crate::signature::ParameterKind;
use RegisterKind::{Gpr8, Gpr16, Gpr32, Gpr64};

/// They read or write at most the low half of a register, so its 64-bit name will do. Each can have a `v` before it.
const TAKE_WIDE_NAMES: [&str; 9] =
    ["pinsrb", "pinsrw", "pextrb", "pextrw", "pmovmskb", "extractps", "movmskps", "movmskpd", "movw"];
/// Their source is a selector or a status word of 16 bits, under any name.
const TAKE_SELECTORS: [&str; 7] = ["lar", "lsl", "lldt", "ltr", "lmsw", "verr", "verw"];
/// Without a suffix, their memory operand has 32 bits.
const DEFAULT_TO_LONG: [&str; 12] = [
    "cvtsi2ss",
    "cvtsi2sd",
    "vcvtsi2ss",
    "vcvtsi2sd",
    "vcvtsi2sh",
    "vcvtusi2ss",
    "vcvtusi2sd",
    "vcvtusi2sh",
    "bt",
    "btc",
    "btr",
    "bts",
];
/// Their register is an address.
const TAKE_ADDRESSES: [&str; 4] = ["movdir64b", "enqcmd", "enqcmds", "umonitor"];
/// The registers that they imply, which can be written out. If the first is an address, its width is that of addresses.
#[rustfmt::skip]
const IMPLIED: [(&str, &[u8], bool); 15] = [
    ("monitor", &[0, 1, 2], true), ("monitorx", &[0, 1, 2], true), ("mwait", &[0, 1], false), ("mwaitx", &[0, 1, 3], false),
    ("clzero", &[0], true), ("vmload", &[0], true), ("vmsave", &[0], true), ("vmrun", &[0], true), ("skinit", &[0], false),
    ("invlpga", &[0, 1], true), ("invlpgb", &[0, 2], true), ("psmash", &[0], true), ("rmpupdate", &[0, 1], true),
    ("rmpadjust", &[0, 1, 2], true), ("pvalidate", &[0, 1, 2], true),
];

fn register(operand: &Operand<'_>) -> Option<AnyRegister> {
    if let Written::Register(register) = operand.written { Some(register) } else { None }
}

/// Gives a register of one of the kinds `from` the kind `to`. False if it is no such register.
fn rename(operand: &mut Operand<'_>, from: &[RegisterKind], to: RegisterKind) -> bool {
    let found = register(operand).filter(|register| from.contains(&register.kind));
    found.map(|register| operand.written = Written::Register(AnyRegister { kind: to, ..register })).is_some()
}

/// The same address with 64-bit registers, and without its segment.
fn widened(memory: Mem) -> Option<Mem> {
    let wide = |it: AnyRegister| if it.kind == Gpr32 { AnyRegister { kind: Gpr64, ..it } } else { it };
    match memory.is_rip_relative() {
        true => Some(Mem::rip(memory.displacement())),
        false => Mem::new(
            memory.base().map(wide),
            memory.index().map(|(it, scale)| (wide(it), scale)),
            memory.displacement(),
        )
        .ok(),
    }
}

/// Rewrites a statement into what the table has. `None` if no rule applies.
pub(super) fn respell<'a>(mnemonic: &Mnemonic<'a>, operands: &Operands<'a>) -> Option<(Mnemonic<'a>, Operands<'a>)> {
    let (dialect, name) = (operands.dialect, mnemonic.text.to_ascii_lowercase());
    let suffix = name.strip_suffix(['b', 'w', 'l', 'q']).filter(|_| dialect == Dialect::Att);
    let is = |stems: &[&str]| stems.iter().any(|&stem| stem == name || Some(stem) == suffix);
    let (mut mnemonic, mut operands) = (mnemonic.clone(), operands.clone());
    operands.is_plain = false;
    let mut call = |name: &str| mnemonic.named(dialect, name).map(|other| mnemonic = other);
    match &mut operands.list[..] {
        list if TAKE_WIDE_NAMES.contains(&name.strip_prefix('v').unwrap_or(&name)) && name != "movw" => {
            list.iter_mut().any(|operand| rename(operand, &[Gpr64], Gpr32)).then_some(())?;
        }
        [source, ..] if is(&TAKE_SELECTORS) => rename(source, &[Gpr32, Gpr64], Gpr16).then_some(())?,
        list @ [_, _] if is(&["movd", "vmovd"]) => {
            list.iter().filter_map(register).find(|register| register.kind == Gpr64)?;
            call(&name.replace('d', "q"))?;
        }
        [source, destination] if is(&["mov"]) => {
            let is_segment =
                |operand: &Operand<'_>| register(operand).is_some_and(|it| it.kind == RegisterKind::Segment);
            if is_segment(destination) && rename(source, &[Gpr16, Gpr64], Gpr32)
                || is_segment(source)
                || is_segment(destination)
            {
                call("mov")?;
            } else {
                // Only `movabs` has an address of 64 bits.
                let is_far =
                    |it: &Operand<'_>| matches!(it.written, Written::Bare(value) if value.as_number().is_some());
                (is_far(source) || is_far(destination)).then_some(())?;
                call(&name.replace("mov", "movabs"))?;
            }
        }
        _ if DEFAULT_TO_LONG.contains(&&*name) && dialect == Dialect::Att => call(&format!("{name}l"))?,
        [_, accumulator] if is(&["div", "idiv"]) => {
            let accumulator = register(accumulator).filter(|it| it.register == Physical(0))?;
            let width = [Gpr8, Gpr16, Gpr32, Gpr64].iter().position(|&kind| kind == accumulator.kind)?;
            operands.list.pop();
            match dialect {
                Dialect::Att => {
                    let sized = format!("{}{}", suffix.unwrap_or(&name), &"bwlq"[width..=width]);
                    call(&sized).filter(|()| suffix.is_none() || sized == name)?;
                }
                Dialect::Intel => {
                    let divisor = &mut operands.list[0];
                    let bytes =
                        register(divisor).map_or_else(|| *divisor.size.get_or_insert(1 << width), |it| it.kind.bytes());
                    (bytes == 1 << width).then_some(())?;
                }
            }
        }
        [port] if is(&["in", "out"]) => {
            let kind = [Gpr8, Gpr16, Gpr32][["b", "w", "l"].iter().position(|it| name.ends_with(it))?];
            let accumulator =
                Operand { written: Written::Register(AnyRegister { kind, register: Physical(0) }), ..*port };
            operands.list.insert(usize::from(name.starts_with('i')), accumulator);
        }
        list @ [_, _] if ["faddp", "fmulp", "fsubp", "fsubrp", "fdivp", "fdivrp"].contains(&&*name) => {
            (register(&list[1]) == Some(ST0.into())).then(|| list.reverse())?;
        }
        [] if ["fadd", "fmul", "fsub", "fsubr", "fdiv", "fdivr"].contains(&&*name) => call(&format!("{name}p"))?,
        // Either register of the pair names it.
        [.., Operand { written: Written::Register(pair), .. }] if name.starts_with("vp2intersect") => {
            pair.register.0 &= !1
        }
        [table] if is(&["sgdt", "sidt", "lgdt", "lidt"]) => table.size.take_if(|size| *size == 6).map(drop)?,
        list if is(&TAKE_ADDRESSES) => {
            for operand in list {
                match operand.written {
                    Written::Memory(memory)
                        if memory.address_kind() == Gpr32 || memory.base().is_none() && memory.index().is_none() =>
                    {
                        let wide = widened(memory)?;
                        operand.written = Written::Memory(memory.segment().map_or(wide, |it| wide.in_segment(it)));
                    }
                    Written::Bare(_) => {}
                    _ => rename(operand, &[Gpr32], Gpr64).then_some(())?,
                }
            }
            operands.add_prefix(ADDRESS_SIZE);
        }
        list if let Some(&(_, numbers, is_address)) = IMPLIED.iter().find(|implied| implied.0 == name) => {
            let general = |it| register(it).filter(|it| [Gpr32, Gpr64].contains(&it.kind));
            let given = || list.iter().map(|operand| general(operand).map(|it| it.register.0));
            let wanted = || numbers.iter().copied().map(Some);
            (given().eq(wanted()) || given().rev().eq(wanted())).then_some(())?;
            let is_narrow = list.iter().filter_map(register).any(|it| it.register.0 == 0 && it.kind == Gpr32);
            operands.list.clear();
            if is_address && is_narrow {
                operands.add_prefix(ADDRESS_SIZE);
            }
        }
        _ => string_operands(&mnemonic, &mut operands)?,
    }
    Some((mnemonic, operands))
}

/// Turns the 32-bit addresses of a string instruction or `xlat`, and the segment of its source, into prefixes.
fn string_operands(mnemonic: &Mnemonic<'_>, operands: &mut Operands<'_>) -> Option<()> {
    const RBX: u8 = 3;
    const RDI: u8 = 7;
    let is_xlat = mnemonic.text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("xlat"));
    let is_string = mnemonic.forms().any(|form| form.written().any(|it| it.kind == ParameterKind::Pointed));
    let (mut width, mut segment, mut base) = (None, None, None);
    for operand in operands.list.iter_mut().filter(|_| is_string || is_xlat) {
        let Written::Memory(memory) = operand.written else { continue };
        (*width.get_or_insert(memory.address_kind()) == memory.address_kind()).then_some(())?;
        let (wide, number) = (widened(memory)?, memory.base()?.register.0);
        operand.written = Written::Memory(match memory.segment() {
            // The destination is always in es.
            Some(own) if number == RDI => wide.in_segment(own),
            own => {
                (segment, base) = (own.filter(|&own| own != DS).or(segment), Some(wide));
                wide
            }
        });
    }
    if width? == Gpr32 {
        operands.add_prefix(ADDRESS_SIZE);
    }
    segment.into_iter().for_each(|segment| operands.add_prefix(SEGMENTS[usize::from(segment.number())]));
    if is_xlat {
        let table = Mem::new(Some(AnyRegister { kind: Gpr64, register: Physical(RBX) }), None, 0).ok();
        (base == table && operands.list.len() == 1).then(|| operands.list.clear())?;
    }
    Some(())
}
