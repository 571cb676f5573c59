//! Every form after every kind of `movprfx`.

use opsmith_aarch64::registers::*;
use opsmith_aarch64::{forms::*, *};
use opsmith_conformance::{Arch, Faults, llvm};

use opsmith_conformance::aarch64::cases::{instance, own_text, parse, with};

/// The manual allows these only an unpredicated prefix, and LLVM allows them any.
const PAIRWISE: &[&str] =
    &["addp", "subp", "smaxp", "sminp", "umaxp", "uminp", "faddp", "fmaxp", "fminp", "fmaxnmp", "fminnmp"];

#[test]
#[ignore = "needs LLVM 22"]
fn a_pair_is_refused_where_llvm_calls_it_unpredictable() {
    let mut pairs: Vec<(Inst, Inst)> = Vec::new();
    for inst in FormId::all().filter(|form| !form.name().starts_with("movprfx")).map(instance) {
        let registers = |kind| {
            let of_kind = move |(position, argument)| match argument {
                Argument::Register(AnyRegister { kind: it, register: Physical(number) }) if it == kind => {
                    Some((position, number))
                }
                _ => None,
            };
            inst.arguments().enumerate().filter_map(of_kind)
        };
        let to = Z::new(registers(RegisterKind::Z).next().map_or(0, |it| it.1)).unwrap();
        let plain = Inst::from(movprfx_z_z::new(to, Z1));
        pairs.push((plain, inst));
        if parse(&format!("{plain}; {}", own_text(&inst))).is_err() {
            continue;
        }
        pairs.push((movprfx_z_z::new(Z::new(to.number() ^ 1).unwrap(), Z1).into(), inst));
        for (position, _) in registers(RegisterKind::Z)
            .skip(1)
            .chain([RegisterKind::B, RegisterKind::H, RegisterKind::S, RegisterKind::D].into_iter().flat_map(registers))
        {
            let kind = inst.form().parameters().nth(position).unwrap().register().unwrap();
            pairs.extend(
                with(&inst, position, Argument::Register(AnyRegister { kind, register: Physical(to.number()) }))
                    .map(|inst| (plain, inst)),
            );
        }
        let same = registers(RegisterKind::P).next().map_or(0, |it| it.1 % 8);
        for p in [same, same ^ 1].map(|number| P::new(number).unwrap()) {
            let prefixes: [Inst; 4] = [
                movprfx_zb_pm_zb::new(to, p, Z1).into(),
                movprfx_zh_pz_zh::new(to, p, Z1).into(),
                movprfx_zs_pm_zs::new(to, p, Z1).into(),
                movprfx_zd_pz_zd::new(to, p, Z1).into(),
            ];
            pairs.extend(prefixes.map(|prefix| (prefix, inst)));
        }
    }
    let lines: Vec<_> = pairs.iter().map(|(prefix, inst)| format!("{prefix}; {}", own_text(inst))).collect();
    let mut faults = Faults::default();
    for (((prefix, inst), line), theirs) in pairs.iter().zip(&lines).zip(llvm::assemble(Arch::Aarch64, &lines)) {
        let mnemonic = inst.form().mnemonic();
        // LLVM lets a debugger's traps stand in for any instruction.
        let is_stricter =
            matches!(mnemonic, "brk" | "hlt") || (PAIRWISE.contains(&mnemonic) && prefix.form() != <movprfx_z_z>::ID);
        let expected = theirs.is_ok() && !is_stricter;
        let mut a = Assembler::new();
        a.emit(*prefix).unwrap();
        let ours = (a.emit(*inst).is_ok(), parse(line).is_ok());
        faults.require(inst.form(), ours == (expected, expected), || format!("`{line}`: {ours:?} against {theirs:x?}"));
    }
    faults.finish();
}
