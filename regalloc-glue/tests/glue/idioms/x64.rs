#![cfg(all(target_arch = "x86_64", unix))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use opsmith_core::Access;
use opsmith_regalloc_glue::x64::prelude::*;
use opsmith_x64::forms::*;

use super::{BOTH_ALLOCATORS, PART_BYTES, assert_undefined, trial_data};

type Builder<'a> = FunctionBuilder<'a, X64>;

/// A function of one integer, which `build` gets and returns.
fn compile(build: impl Fn(&mut Builder<'_>, Gpr64<Virtual>) -> Result<(), Error>) -> Result<Vec<Code>, Error> {
    let new = || (Assembler::with_listing(), RegisterManager::new(Abi::SysV, "x86-64-v4".parse().unwrap()));
    let signature = Signature::new(Abi::SysV, &[Type::I64], &[Type::I64])?;
    let assemblers = super::compile(BOTH_ALLOCATORS, new, &signature, |f| {
        let value = f.argument::<Gpr64>(0)?;
        build(f, value)?;
        f.ret(&[value.into()])
    })?;
    assemblers.into_iter().map(|a| Ok(a.finish()?)).collect()
}

fn results(codes: Vec<Code>, argument: u64) -> Vec<u64> {
    let run = |code| unsafe { Executable::new(code).unwrap().entry::<extern "C" fn(u64) -> u64>().call(argument) };
    codes.into_iter().map(run).collect()
}

/// The form with register 1 as its last two registers and register 2 as any other, if it then ignores them.
fn with_equal_sources(form: FormId) -> Option<Inst> {
    let is_register = |it: &&Parameter| matches!(it.kind(), ParameterKind::Register | ParameterKind::RegisterOrMemory);
    let others = form.parameters().filter(is_register).count().checked_sub(2)?;
    let argument = |(index, it): (usize, &Parameter)| match is_register(&it) {
        true => {
            Argument::Register(AnyRegister { kind: it.register(), register: Physical(1 + u8::from(index < others)) })
        }
        false => Argument::Immediate(0),
    };
    let inst = Inst::new(form, &Vec::from_iter(form.parameters().enumerate().map(argument)), Decorations::NONE).ok()?;
    (inst.ignored_inputs().ids != 0).then_some(inst)
}

/// Runs `inst` between loads and a store of its destination, and gives what it has written there and to the flags.
fn outputs(inst: Inst, host: &Features) -> Result<Vec<(Vec<u8>, u32)>, Error> {
    let (mut destination, mut flags) = (None, 0);
    inst.visit(|operand| match operand {
        Operand::Register(Physical(number), usage) if usage.access.writes() => destination = Some((number, usage)),
        Operand::Flags(effects) => flags = effects.written,
        _ => {}
    });
    let (number, usage) = destination.expect("it has one");
    let (mut a, has_avx512, out) = (Assembler::new(), host.contains(Feature::AVX512BW), RDI + 2 * PART_BYTES);
    for (number, from) in [(1, mem(RDI)), (2, RDI + PART_BYTES)] {
        a.mov(Gpr64::new(number)?, from)?;
        if has_avx512 {
            a.vmovups(Zmm::new(number)?, from)?;
            a.kmovq(Mask::new(number)?, from)?;
        } else {
            a.vmovups(Ymm::new(number)?, from)?;
        }
    }
    a.stc()?;
    a.emit(inst)?;
    match usage.class {
        RegisterClass::General => a.mov(out, Gpr64::new(number)?)?,
        RegisterClass::Mask => a.kmovq(out, Mask::new(number)?)?,
        _ if has_avx512 => a.vmovups(out, Zmm::new(number)?)?,
        _ => a.vmovups(out, Ymm::new(number)?)?,
    }
    a.emit(pushfq_zo::new())?;
    a.pop(RAX)?;
    a.ret()?;
    let executable = Executable::new(a.finish()?)?;
    let run = |mut data: Vec<u8>| {
        let found = unsafe { executable.entry::<extern "C" fn(*mut u8) -> u32>().call(data.as_mut_ptr()) };
        (data[2 * PART_BYTES..][..usage.bytes.unwrap().into()].to_vec(), found & flags)
    };
    Ok(trial_data().map(run).into())
}

#[test]
fn the_processor_ignores_what_the_table_says() -> Result<(), Error> {
    let (host, mut run) = (Features::host(), Vec::new());
    if !host.contains(Feature::AVX) {
        return Ok(());
    }
    for inst in FormId::all().filter_map(with_equal_sources).filter(|inst| inst.check_available(&host).is_ok()) {
        let outputs = outputs(inst, &host)?;
        assert!(outputs.iter().all(|it| *it == outputs[0]), "{inst}");
        run.push(inst.form());
    }
    let expected = [<xorb_mr>::ID, <subq_rm>::ID, <sbbl_mr>::ID, <pcmpeqd_rm>::ID, <vxorps_rvm_256>::ID];
    assert!(expected.iter().all(|form| run.contains(form)));
    Ok(())
}

#[test]
fn an_idiom_defines_its_register() -> Result<(), Error> {
    let codes = compile(|f, sum| {
        let ([zero, borrow, ones], vector) = ([(); 3].map(|()| f.value::<Gpr64>()), f.value::<Xmm>());
        f.emit(xorl_mr::new(Gpr32::from(zero), Gpr32::from(zero)))?;
        f.emit(cmpq_mr::new(zero, sum))?;
        f.emit(sbbq_rm::new(borrow, borrow))?;
        f.emit(pcmpeqd_rm::new(vector, vector))?;
        f.emit(pmovmskb_rm::new(Gpr32::from(ones), vector))?;
        [zero, borrow, ones].into_iter().try_for_each(|term| f.emit(addq_mr::new(sum, term)))
    })?;
    assert_eq!(results(codes.clone(), 0), [0xFFFF; 2]);
    assert_eq!(results(codes, 5), [5 - 1 + 0xFFFF; 2]);
    Ok(())
}

#[test]
fn a_register_is_not_live_before_its_idiom() -> Result<(), Error> {
    // Each register is defined early. If they were all live until they are cleared, some would be spilled.
    let codes = compile(|f, value| {
        let vectors = [(); 40].map(|()| f.value::<Ymm>());
        vectors.iter().try_for_each(|&it| f.emit(vmovups_rm_256::new(it, mem(value))))?;
        for vector in vectors {
            f.emit(vxorps_rvm_256::new(vector, vector, vector))?;
            f.emit(vmovups_mr_256::new(mem(value), vector))?;
        }
        Ok(())
    })?;
    assert!(codes.iter().all(|code| !code.listing().to_string().contains("rsp")));
    Ok(())
}

#[test]
fn a_source_that_is_not_the_destination_keeps_its_value() -> Result<(), Error> {
    let codes = compile(|f, value| {
        let ([source, zero], other) = ([(); 2].map(|()| f.value::<Xmm>()), f.value::<Gpr64>());
        f.emit(movq_rm_xmm_gpr::new(source, value))?;
        f.emit(vpsubq_rvm_128::new(zero, source, source))?;
        f.emit(paddq_rm::new(zero, source))?;
        f.emit(movq_mr_xmm_gpr::new(other, zero))?;
        f.emit(addq_mr::new(value, other))
    })?;
    if Features::host().contains(Feature::AVX) {
        assert_eq!(results(codes, 21), [42; 2]);
    }
    Ok(())
}

#[test]
fn a_narrow_idiom_keeps_the_rest_of_a_wider_value() -> Result<(), Error> {
    let low_byte = compile(|f, value| f.emit(xorb_mr::new(Gpr8::from(value), Gpr8::from(value))))?;
    assert_eq!(results(low_byte, 0x1234_5678), [0x1234_5600; 2]);
    let low_word = compile(|f, value| f.emit(subw_rm::new(Gpr16::from(value), Gpr16::from(value))))?;
    assert_eq!(results(low_word, 0x1234_5678), [0x1234_0000; 2]);

    let (mut a, registers) = (Assembler::new(), RegisterManager::new(Abi::SysV, "x86-64-v3".parse()?));
    let signature = Signature::new(Abi::SysV, &[], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (narrow, wide, word) = (f.value::<Xmm>(), f.value::<Ymm>(), f.value::<Gpr16>());
    f.emit(pxor_rm::new(narrow, narrow))?;
    f.emit(pxor_rm::new(Xmm::from(wide), Xmm::from(wide)))?;
    f.emit(vpxor_rvm_128::new(Xmm::from(wide), Xmm::from(wide), Xmm::from(wide)))?;
    f.emit(xorw_mr::new(word, word))?;
    f.ret(&[])?;
    let allocated = f.allocate(&Default::default())?;
    let (_, problem) = allocated.problem();
    let accesses = problem.instructions(0).flat_map(|index| problem.operands(index)).map(|operand| operand.access);
    assert_eq!(Vec::from_iter(accesses), [Access::Write, Access::PartialWrite, Access::Write, Access::Write]);
    Ok(())
}

#[test]
fn what_only_looks_like_an_idiom_needs_its_inputs() {
    assert_undefined(compile(|f, value| {
        let other = f.value::<Gpr64>();
        f.emit(xorq_mr::new(other, value))
    }));
    assert_undefined(compile(|f, _| {
        let pointer = f.value::<Gpr64>();
        f.emit(xorq_rm::new(pointer, mem(pointer)))
    }));
    assert_undefined(compile(|f, _| {
        let value = f.value::<Gpr64>();
        f.emit(xorb_mr::new(Gpr8::high_of(value.value()), Gpr8::from(value)))
    }));
    // The difference of two infinities is NaN.
    assert_undefined(compile(|f, _| {
        let vector = f.value::<Xmm>();
        f.emit(subps_rm::new(vector, vector))
    }));
}

#[test]
fn only_a_merging_mask_needs_the_old_value() -> Result<(), Error> {
    let masked = |is_zeroing, is_logic| {
        compile(move |f, _| {
            let (z, k) = (f.value::<Zmm>(), f.value::<WriteMask>());
            f.emit(kxnorw_rvm::new(Mask::from(k), Mask::from(k), Mask::from(k)))?;
            match (is_zeroing, is_logic) {
                (true, false) => f.emit(vpxord_rvm_e512::new(z.mask(k).zero(), z, z)),
                (false, false) => f.emit(vpxord_rvm_e512::new(z.mask(k), z, z)),
                (true, true) => f.emit(vpternlogd_rvmi_e512::new(z.mask(k).zero(), z, z, 0xFF)),
                (false, true) => f.emit(vpternlogd_rvmi_e512::new(z.mask(k), z, z, 0xFF)),
            }
        })
    };
    for is_logic in [false, true] {
        masked(true, is_logic)?;
        assert_undefined(masked(false, is_logic));
    }
    Ok(())
}

#[test]
fn sources_of_another_class_get_one_register_and_pinned_ones_stay() -> Result<(), Error> {
    for code in compile(|f, _| {
        let (z, k, y) = (f.value::<Zmm>(), f.value::<Mask>(), f.value::<Ymm>());
        f.emit(vpcmpeqd_rvm_e512::new(k, z, z))?;
        f.emit(vpxor_rvm_256::new(y, pinned(YMM7), pinned(YMM7)))
    })? {
        let listing = code.listing().to_string();
        assert!(listing.contains("vpcmpeqd %zmm0, %zmm0, %k") && listing.contains("vpxor %ymm7, %ymm7, "), "{listing}");
    }
    Ok(())
}

/// By the manual, a bit of the result is the bit of the immediate whose number has the three operands' bits, the
/// destination's highest.
#[test]
fn ternary_logic_needs_exactly_the_registers_that_affect_its_result() {
    for registers in [[0, 1, 2], [0, 0, 1], [0, 1, 0], [0, 1, 1], [0, 0, 0]] {
        for table in 0..=u8::MAX {
            let result = |inputs: u8| table >> registers.iter().fold(0, |row, it| row << 1 | inputs >> it & 1) & 1;
            for undefined in 0..3 {
                let compiled = compile(|f, pointer| {
                    let values = [(); 3].map(|()| f.value::<Zmm>());
                    for (_, &value) in values.iter().enumerate().filter(|(index, _)| *index != undefined) {
                        f.emit(vmovups_rm_e512::new(value, mem(pointer)))?;
                    }
                    let [a, b, c] = registers.map(|index| values[index]);
                    f.emit(vpternlogd_rvmi_e512::new(a, b, c, table))
                });
                let matters = (0..8).any(|inputs| result(inputs) != result(inputs ^ 1 << undefined));
                assert_eq!(compiled.is_err(), matters, "{table:#x} of {registers:?} without {undefined}");
            }
        }
    }
}
