use opsmith_aarch64::forms::*;
use opsmith_conformance::Arch;
use opsmith_conformance::qemu::Qemu;
use opsmith_regalloc_glue::aarch64::prelude::*;

use super::{BOTH_ALLOCATORS, PART_BYTES, assert_undefined, check_trials};

/// A function of one pointer.
fn compile(
    build: impl Fn(&mut FunctionBuilder<'_, Aarch64>, X<Virtual>) -> Result<(), Error>,
) -> Result<Vec<Assembler>, Error> {
    let new = || (Assembler::new(), RegisterManager::new(Abi::Aapcs64, "armv9-a".parse().unwrap()));
    super::compile(BOTH_ALLOCATORS, new, &Signature::new(Abi::Aapcs64, &[Type::I64], &[])?, |f| {
        let pointer = f.argument::<X>(0)?;
        build(f, pointer)?;
        f.ret(&[])
    })
}

/// The form with register 1 as its last two registers and register 2 as any other, if it then ignores them.
fn with_equal_sources(form: FormId) -> Option<Inst> {
    let others = form.parameters().filter_map(Parameter::register).count().checked_sub(2)?;
    let argument = |(index, parameter): (usize, &Parameter)| match parameter.register() {
        Some(kind) => Argument::Register(AnyRegister { kind, register: Physical(1 + u8::from(index < others)) }),
        None => Argument::Immediate(0),
    };
    let inst = Inst::new(form, &Vec::from_iter(form.parameters().enumerate().map(argument))).ok()?;
    (inst.ignored_inputs().ids != 0).then_some(inst)
}

#[test]
#[ignore = "needs qemu-user"]
fn qemu_ignores_what_the_table_says() -> Result<(), Error> {
    let mut trials = Vec::new();
    for inst in FormId::all().filter_map(with_equal_sources) {
        let mut a = Assembler::new();
        for number in [1, 2] {
            a.ldr(X::new(number)?, mem(X0))?;
            a.ldr(Z::new(number)?, mem(X0))?;
            a.ldr(P::new(number)?, mem(X0))?;
            a.add(X0, X0, PART_BYTES)?;
        }
        a.cmp(X2, 0)?;
        a.emit(inst)?;
        a.mrs(X3, SystemRegister::NZCV)?;
        a.stp(X2, X3, mem(X0).post(16))?;
        a.str(Z2, mem(X0))?;
        a.str(P2, mem(X0 + vl(8)))?;
        a.ret()?;
        trials.push((inst, a.finish()?));
    }
    let expected = [<eor_w_w_w>::ID, <subs_x_x_x_lsl>::ID, <cmeq_v4s_v4s_v4s>::ID, <eor_zd_zd_zd>::ID];
    assert!(expected.iter().all(|&form| trials.iter().any(|(inst, _)| inst.form() == form)));
    check_trials(Arch::Aarch64, &trials);
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn an_idiom_defines_its_register() -> Result<(), Error> {
    for a in compile(|f, pointer| {
        let ([zero, ones, never_set], v, z) = ([(); 3].map(|()| f.value::<X>()), f.value::<V>(), f.value::<Z>());
        f.emit(eor_x_x_x::new(zero, zero, zero))?;
        f.emit(orn_x_x_x::new(ones, never_set, never_set))?;
        f.emit(cmeq_v4s_v4s_v4s::new(v, v, v))?;
        f.emit(sub_zs_zs_zs::new(z, z, z))?;
        f.emit(stp_x_x_at_x_imm::new(zero, ones, pointer, 0))?;
        f.emit(stp_q_q_at_x_imm::new(Q::of(v.value()), Q::of(z.value()), pointer, 16))
    })? {
        let data = Qemu::new(Arch::Aarch64).run(a.finish()?.bytes(), &[7; 48]).data;
        assert_eq!(data, [&[0; 8][..], &[0xFF; 24], &[0; 16]].concat());
    }
    Ok(())
}

#[test]
fn a_shift_or_a_merging_predicate_makes_the_input_matter() {
    assert_undefined(compile(|f, _| {
        let x = f.value::<X>();
        f.emit(eor_x_x_x_lsl::new(x, x, x, 1))
    }));
    assert_undefined(compile(|f, _| {
        let (z, p) = (f.value::<Z>(), f.value::<P>());
        f.emit(pfalse_pb::new(p))?;
        f.emit(eor_zs_pm_zs_zs::new(z, p, z))
    }));
}
