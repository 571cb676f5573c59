use opsmith_conformance::Arch;
use opsmith_conformance::qemu::Qemu;
use opsmith_regalloc_glue::riscv::prelude::*;
use opsmith_riscv::forms::*;

use super::{PART_BYTES, assert_undefined, check_trials};

/// Compressed forms can name both.
const IGNORED: u8 = 12;
const OTHER: u8 = 13;

/// A function of one pointer.
fn compile(
    build: impl Fn(&mut FunctionBuilder<'_, Riscv64>, Gpr<Virtual>) -> Result<(), Error>,
) -> Result<Vec<Assembler>, Error> {
    let new = || (Assembler::new(), RegisterManager::new(Abi::Lp64d, "rv64gcv".parse().unwrap()));
    // regalloc2 has no register groups.
    super::compile(&[allocation::Allocator::Colouring], new, &Signature::new(Abi::Lp64d, &[Type::I64], &[])?, |f| {
        let pointer = f.argument::<Gpr>(0)?;
        build(f, pointer)?;
        f.ret(&[])
    })
}

/// The form with one register as its last two, if it then ignores them.
fn with_equal_sources(form: FormId) -> Option<Inst> {
    let others = form.parameters().filter(|it| it.kind() != ParameterKind::Mask).count().checked_sub(2)?;
    let argument = |(index, parameter): (usize, &Parameter)| match parameter.kind() {
        ParameterKind::Mask => Argument::Mask(None),
        _ => Argument::Register(Physical(if index < others { OTHER } else { IGNORED })),
    };
    let inst = Inst::new(form, &Vec::from_iter(form.parameters().enumerate().map(argument))).ok()?;
    (inst.ignored_inputs().ids != 0).then_some(inst)
}

#[test]
#[ignore = "needs qemu-user"]
fn qemu_ignores_what_the_table_says() -> Result<(), Error> {
    let mut trials = Vec::new();
    for inst in FormId::all().filter_map(with_equal_sources) {
        let Some(Argument::Register(Physical(destination))) = inst.arguments().next() else { unreachable!() };
        let mut a = Assembler::new();
        a.emit(vsetvli::new(T0, ZERO, Vtype::new(Sew::E8, Lmul::M1)))?;
        for number in [IGNORED, OTHER] {
            a.ld(Gpr::new(number)?, mem(A0))?;
            a.emit(vle8_v::new(Vr::new(number)?, mem(A0), Unmasked))?;
            a.addi(A0, A0, PART_BYTES)?;
        }
        a.emit(inst)?;
        a.emit(vse8_v::new(Vr::new(OTHER)?, mem(A0), Unmasked))?;
        a.sd(Gpr::new(if destination == IGNORED { IGNORED } else { OTHER })?, A0 + PART_BYTES - 8)?;
        a.ret()?;
        trials.push((inst, a.finish()?));
    }
    let expected = [<xor>::ID, <c_sub>::ID, <vsub_vv>::ID, <vmxnor_mm>::ID];
    assert!(expected.iter().all(|&form| trials.iter().any(|(inst, _)| inst.form() == form)));
    check_trials(Arch::Riscv64, &trials);
    Ok(())
}

#[test]
#[ignore = "needs qemu-user"]
fn an_idiom_defines_its_register_and_keeps_what_the_policies_keep() -> Result<(), Error> {
    let eight = Config::new(Sew::E32).length(8);
    for a in compile(|f, pointer| {
        let ([zero, ones, kept, never_set], scalar) = ([(); 4].map(|()| f.value::<Vr>()), f.value::<Gpr>());
        f.emit(sub::new(scalar, scalar, scalar))?;
        f.vector(eight, vxor_vv::new(zero, zero, zero, Unmasked))?;
        f.vector(eight, vmxnor_mm::new(ones, ones, ones))?;
        f.vector(eight, vle32_v::new(kept, mem(pointer), Unmasked))?;
        f.vector(eight.length(3).tail_undisturbed(), vsub_vv::new(kept, kept, kept, Unmasked))?;
        let all = Masked::of(ones.value());
        f.vector(eight.length(1).tail_undisturbed().mask_undisturbed(), vxor_vv::new(kept, never_set, never_set, all))?;
        f.vector(eight, vadd_vi::new(zero, zero, 1, all))?;
        f.vector(eight, vadd_vv::new(kept, kept, zero, Unmasked))?;
        f.vector(eight, vse32_v::new(kept, mem(pointer), Unmasked))?;
        f.emit(sw::new(scalar, pointer + 28))
    })? {
        let data = Qemu::new(Arch::Riscv64).run(a.finish()?.bytes(), &7_u32.to_le_bytes().repeat(8)).data;
        assert_eq!(data, [1_u32, 1, 1, 8, 8, 8, 8, 0].map(u32::to_le_bytes).as_flattened());
    }
    Ok(())
}

#[test]
fn two_registers_are_no_idiom() {
    assert_undefined(compile(|f, pointer| {
        let value = f.value::<Gpr>();
        f.emit(xor::new(value, value, pointer))
    }));
    assert_undefined(compile(|f, pointer| {
        let vector = f.value::<Vr>();
        f.vector(Config::new(Sew::E8), vxor_vx::new(vector, vector, pointer, Unmasked))?;
        f.vector(Config::new(Sew::E8), vse8_v::new(vector, mem(pointer), Unmasked))
    }));
}
