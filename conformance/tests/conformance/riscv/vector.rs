//! The rules for register groups under every vector type, with qemu as the judge.

use opsmith_conformance::qemu::{Call, Ending};
use opsmith_conformance::{Faults, Seeded};
use opsmith_core::{Access, Group, RegisterClass, RegisterUse};
use opsmith_riscv::{forms::*, registers::*, *};

use opsmith_conformance::riscv::cases::*;

/// A form with numbers for its vector registers, whether they are valid or not.
struct Case {
    word: u32,
    inst: Result<Inst, Error>,
    /// The groups that it reads, each with its first register.
    sources: Vec<(usize, Group)>,
}

impl Case {
    /// The manual reserves this for all instructions, and qemu checks it for some.
    fn reads_a_register_at_two_widths(&self, vtype: Vtype) -> bool {
        let shapes = || self.sources.iter().map(|&(first, group)| (first, shape(group, vtype)));
        shapes().any(|(a, (a_bits, count))| {
            shapes().any(|(b, (b_bits, _))| a_bits != b_bits && (a..a + count).contains(&b))
        })
    }
}

/// Each pair of operands equal, adjacent, half a group apart and at v0, masked and not; also the last registers.
fn cases(form: FormId) -> Vec<Case> {
    // The manual's place for each field, by its name in the syntax.
    let shift = |name: &str| match name {
        "vd" | "vs3" => Some(7),
        "vs1" => Some(15),
        "vs2" => Some(20),
        _ => None,
    };
    let shifts: Vec<_> = form.syntax().split([' ', ',']).filter(|word| !word.is_empty()).skip(1).map(shift).collect();
    let free: Vec<usize> = (0..shifts.len()).filter(|&position| shifts[position].is_some()).collect();
    let spread = |position: usize| free.iter().position(|&it| it == position).map_or(0, |index| 8 + 8 * index as u8);
    let base: Vec<u8> = (0..shifts.len()).map(spread).collect();
    let mut choices = vec![base.clone()];
    let mut vary = |position: usize, number: u8| {
        choices.push(base.clone());
        choices.last_mut().unwrap()[position] = number;
    };
    for &position in &free {
        [0, 2, 5, 28, 31].into_iter().for_each(|number| vary(position, number));
        for &other in free.iter().filter(|&&other| other != position) {
            [0, 1, 2, 4, 6, 7].into_iter().for_each(|offset| vary(position, base[other] + offset));
        }
    }
    let arguments = |numbers: &[u8], is_masked: bool| -> Vec<_> {
        let one = |(parameter, &number): (&Parameter, &u8)| match parameter.kind() {
            ParameterKind::Vr => argument(parameter, number, 0),
            ParameterKind::Mask => argument(parameter, 0, (!is_masked).into()),
            _ => argument(parameter, 10, 0),
        };
        form.parameters().zip(numbers).map(one).collect()
    };
    let can_mask = form.parameters().any(|parameter| parameter.kind() == ParameterKind::Mask);
    let mut seeded = Seeded::named(form);
    let case = |numbers: Vec<u8>| {
        let is_masked = can_mask && (free.iter().any(|&it| numbers[it] == 0) || seeded.bytes()[0] < 64);
        let valid = Inst::new(form, &arguments(&base, is_masked)).unwrap();
        let sources = operands(&valid, None).into_iter().filter_map(|operand| match operand {
            Operand::Register(Physical(first), usage) if usage.class == RegisterClass::Vector => {
                let moved = free.iter().find(|&&position| base[position] == first).map_or(first, |&it| numbers[it]);
                matches!(usage.access, Access::Read | Access::ReadWrite)
                    .then_some((moved.into(), usage.constraint.group))
            }
            _ => None,
        });
        let fields = shifts.iter().zip(&numbers).filter_map(|(shift, &number)| Some(((*shift)?, u32::from(number))));
        let word = fields.fold(u32::from_le_bytes(bytes(&valid).try_into().unwrap()), |word, (shift, number)| {
            word & !(31 << shift) | number << shift
        });
        Case { word, inst: Inst::new(form, &arguments(&numbers, is_masked)), sources: sources.collect() }
    };
    choices.into_iter().map(case).collect()
}

fn target() -> Features {
    features("rva23u64_zvfh_zvfbfwma_zvbc_zvkng_zvksg_zvl256b")
}

#[test]
fn what_is_built_is_legal_under_some_vector_type() {
    let mut faults = Faults::default();
    for form in FormId::all().filter(|&form| is_vector(form)) {
        for inst in cases(form).into_iter().filter_map(|case| case.inst.ok()).chain(samples(form, 20)) {
            let is_legal = vtypes().any(|vtype| inst.check_vtype(vtype, &target()).is_ok());
            faults.require(form, is_legal, || format!("{inst}"));
        }
    }
    faults.finish();
}

/// Whether the groups lie as their constraints demand, read by the documentation of `Constraint` alone.
fn constraints_hold(inst: &Inst, vtype: Vtype) -> bool {
    let groups = operands(inst, Some(vtype)).into_iter().filter_map(|operand| match operand {
        Operand::Register(Physical(first), usage) if usage.class == RegisterClass::Vector => Some((first, usage)),
        _ => None,
    });
    let groups: Vec<(u8, RegisterUse)> = groups.collect();
    groups.iter().all(|&(first, usage)| {
        let (constraint, count) = (usage.constraint, usage.constraint.group.count);
        constraint.allowed.contains(first)
            && groups.iter().all(|&(other_first, other)| {
                let (end, other_end) = (first + count, other_first + other.constraint.group.count);
                let is_wider = count > other.constraint.group.count;
                let is_in_place = if is_wider { end == other_end } else { first == other_first };
                constraint.apart_from >> other.id & 1 == 0
                    || end <= other_first
                    || other_end <= first
                    || constraint.may_overlap >> other.id & 1 != 0 && (is_in_place || !usage.access.writes())
            })
    })
}

#[test]
fn the_constraints_under_a_vector_type_allow_what_check_vtype_does() {
    let mut faults = Faults::default();
    for form in FormId::all().filter(|&form| is_vector(form)) {
        let insts: Vec<_> = cases(form).into_iter().filter_map(|case| case.inst.ok()).collect();
        // The first case has no overlaps, so it fails only for a type that is illegal with any registers.
        for vtype in vtypes().filter(|&vtype| insts[0].check_vtype(vtype, &target()).is_ok()) {
            for inst in &insts {
                let checked = inst.check_vtype(vtype, &target());
                faults.require(form, checked.is_ok() == constraints_hold(inst, vtype), || {
                    format!("{inst}, {vtype}: {checked:?}")
                });
            }
        }
    }
    faults.finish();
}

#[test]
#[ignore = "needs qemu-user"]
fn an_instruction_is_refused_exactly_where_qemu_finds_it_illegal() {
    let vtypes: Vec<_> = vtypes().filter(|vtype| vtype.check(&target()).is_ok()).collect();
    let all: Vec<_> = FormId::all()
        .filter(|&form| is_vector(form))
        .flat_map(|form| cases(form).into_iter().map(move |case| (form, case)))
        .collect();
    // With a length of zero, no element is touched.
    let mut code = Vec::new();
    for (_, case) in &all {
        ld::new(T0, mem(A0)).encode(&mut code).unwrap();
        addi::new(T1, ZERO, 0).encode(&mut code).unwrap();
        vsetvl::new(ZERO, T1, T0).encode(&mut code).unwrap();
        code.extend(case.word.to_le_bytes());
        jalr::new(ZERO, mem(RA)).encode(&mut code).unwrap();
    }
    // Every case meets a seeded third of the types, and the first of each form all of them.
    let mut random = fastrand::Rng::with_seed(8);
    let pairs = (0..all.len()).flat_map(|index| vtypes.iter().map(move |&vtype| (index, vtype)));
    let pairs: Vec<_> =
        pairs.filter(|&(index, _)| index == 0 || all[index - 1].0 != all[index].0 || random.u8(..3) == 0).collect();
    let data = |vtype: Vtype| [words(&[vtype.bits().into()]), vec![0; 8 * VLENB]].concat();
    let calls: Vec<_> = pairs.iter().map(|&(index, vtype)| Call { entry: 20 * index, data: data(vtype) }).collect();
    let mut faults = Faults::default();
    for (&(index, vtype), outcome) in pairs.iter().zip(qemu().run_each(&code, &calls)) {
        let (form, case) = &all[index];
        let ours = case.inst.clone().and_then(|inst| inst.check_vtype(vtype, &target()));
        let is_legal = outcome.ending != Ending::IllegalInstruction && !case.reads_a_register_at_two_widths(vtype);
        let agrees = ours.is_ok() == is_legal || qemu_is_too_strict(*form, vtype);
        faults.require(form, agrees, || {
            format!("{:x} {:?}, {vtype}: {ours:?}, qemu {:?}", case.word, case.inst.as_ref().ok(), outcome.ending)
        });
    }
    faults.finish();
}

#[test]
fn a_vector_type_needs_the_features_for_its_elements() {
    let refusal = |inst: Inst, sew, lmul, target| {
        inst.check_vtype(Vtype::new(sew, lmul), &features(target)).err().map(|error| error.kind().to_string())
    };
    let add = vadd_vv::new(V8, V16, V24, Unmasked).into();
    let float = vfadd_vv::new(V8, V16, V24, Unmasked).into();
    let widen = vfwcvt_f_f_v::new(V8, V16, Unmasked).into();
    let wider = Some("`e8, mf8, ta, ma` needs wider elements than the target's 32 bits".into());
    assert_eq!(refusal(add, Sew::E8, Lmul::Mf8, "zve32x"), wider);
    assert_eq!(refusal(add, Sew::E8, Lmul::Mf8, "zve64x"), None);
    assert!(refusal(add, Sew::E64, Lmul::M1, "zve32f").is_some());
    assert!(refusal(add, Sew::E64, Lmul::Mf2, "v").is_some());
    assert_eq!(refusal(float, Sew::E64, Lmul::M1, "zve64f"), Some("the target lacks zve64d".into()));
    assert_eq!(refusal(float, Sew::E16, Lmul::M1, "v,zvfhmin"), Some("the target lacks zvfh".into()));
    assert_eq!(refusal(widen, Sew::E16, Lmul::M1, "v,zvfhmin"), None);
    let high = vmulh_vv::new(V8, V16, V24, Unmasked).into();
    assert_eq!(refusal(high, Sew::E64, Lmul::M1, "zve64d"), Some("the target lacks v".into()));
    let hash = vsm3me_vv::new(V8, V16, V24).into();
    assert!(refusal(hash, Sew::E32, Lmul::M1, "v,zvksh").is_some());
    assert_eq!(refusal(hash, Sew::E32, Lmul::M2, "v,zvksh"), None);
}
