use opsmith_regalloc_glue::Error;

/// The error has `words`, and names the line that is `lines_back` above the caller's.
#[track_caller]
fn assert_says<T>(result: Result<T, impl Into<Error>>, lines_back: u32, words: &str) {
    let error = result.err().expect("it should be refused").into();
    assert!(error.to_string().contains(words), "{error}");
    if cfg!(debug_assertions) || !matches!(error, Error::Assembler(_)) {
        let line = std::panic::Location::caller().line() - lines_back;
        assert!(error.to_string().starts_with(&format!("{}:{line}: ", file!())), "{error}");
        assert_eq!(error.location().map(|location| location.line()), Some(line));
    }
}

#[test]
fn the_assemblers_own_methods_name_the_line() {
    let foreign = opsmith_core::Buffer::new().label();
    let mut a = opsmith_x64::Assembler::with_listing();
    assert_says(a.jump(foreign), 0, "not made by this buffer");
    assert_says(a.jump_if(opsmith_x64::Condition::Equal, foreign), 0, "not made by this buffer");
    assert_says(a.align(3), 0, "3");
    let mut a = a.target(opsmith_x64::Features::baseline());
    assert_says(a.load_constant(opsmith_x64::registers::R16, 1), 0, "the target lacks apxf");
    {
        use opsmith_aarch64::prelude::*;
        let mut a = Assembler::with_listing();
        assert_says(a.jump(foreign), 0, "not made by this buffer");
        assert_says(a.call_address(2_u64), 0, "multiple of 4");
        assert_says(a.jump_address(4_u64), 0, "set_scratch");
        assert_says(a.add_constant(X0, X1, 1 << 40, X1), 0, "x1 cannot be the scratch register");
    }
    {
        use opsmith_riscv::prelude::*;
        let mut a = Assembler::with_listing();
        assert_says(a.la(A0, foreign), 0, "not made by this buffer");
        assert_says(a.call(foreign), 0, "not made by this buffer");
        assert_says(a.call_address(1_u64), 0, "multiple of 2");
        assert_says(a.set_scratch(ZERO), 0, "zero");
    }
}

#[test]
fn a_builder_names_the_operand_and_the_line() -> Result<(), Error> {
    use opsmith_regalloc_glue::x64::prelude::*;
    let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::SysV, "x86-64-v3".parse()?));
    let signature = Signature::new(Abi::SysV, &[Type::I64], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (x, v) = (f.argument::<Gpr64>(0)?, f.value::<Ymm>());
    assert_says(f.add(x, 1_i64 << 40), 0, "add: operand 2: immediate 1099511627776 is outside the range");
    assert_says(f.mov(x, mem(x + x * 3)), 0, "mov: operand 2: scale 3 is not 1, 2, 4 or 8");
    assert_says(f.vpternlogd(v, v, v, 0), 0, "vpternlogd_rvmi_e256: the target lacks");
    assert_says(f.add(pinned(RSP), 8), 0, "rsp");
    assert_says(f.push(x), 0, "rsp");
    assert_says(f.jmp(x), 0, "`jump_table`");
    assert_says(f.argument::<Gpr64>(1), 0, "1");
    assert_says(f.ret(&[x.into()]), 0, "result");
    assert_says(f.align(24), 0, "alignment 24 is not a power of two");
    assert_says(f.constant(v, 0), 0, "Ymm cannot be set to a constant");
    assert_says(FunctionWriter::ret(&mut f, &[x.into()]), 0, "result");
    Ok(())
}

#[test]
fn what_is_found_at_the_end_names_the_line_of_its_instruction() -> Result<(), Error> {
    use opsmith_regalloc_glue::x64::prelude::*;
    let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::SysV, Features::baseline()));
    // The last argument is on the stack, so its load is put before the body.
    let signature = Signature::new(Abi::SysV, &[Type::I64; 7], &[])?;

    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (x, never_set) = (f.argument::<Gpr64>(6)?, f.value::<Gpr64>());
    f.inc(x)?;
    f.add(x, never_set)?;
    f.ret(&[])?;
    assert_says(f.finish(), 2, "%1 is read before it is written");

    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let nowhere = f.label();
    f.jmp(nowhere)?;
    assert_says(f.finish(), 1, "is not bound in this function");

    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    f.nop()?;
    assert_says(f.finish(), 1, "has no more code");

    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let top = f.label();
    f.bind(top);
    f.bind(top);
    f.ret(&[])?;
    assert_says(f.finish(), 2, "is bound twice");

    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    f.bind(Buffer::new().label());
    f.ret(&[])?;
    assert_says(f.finish(), 2, "not made by this buffer");
    Ok(())
}

#[test]
fn a_frame_names_the_line() -> Result<(), Error> {
    use opsmith_regalloc_glue::x64::prelude::*;
    let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::SysV, Features::baseline()));
    let signature = Signature::new(Abi::SysV, &[Type::I64], &[])?;
    let mut frame = Frame::begin(&mut a, &registers, "f", &signature)?;
    let (x, slot) = (frame.argument::<Gpr64>(&mut a, 0)?, frame.slot(8, 8)?);
    assert_says(frame.argument::<Gpr64>(&mut a, 0), 0, "argument 0");
    assert_says(frame.store(&mut a, x, slot, 4), 0, "slot");
    assert_says(frame.call(&mut a, x, &signature, &[], &[]), 0, "argument");
    assert_says(frame.ret(&mut a, &[x.into()]), 0, "result");
    frame.end(&mut a)?;
    registers.free(x)?;

    let mut f = MachineBuilder::new(&mut a, &registers, "g", &signature)?;
    assert_says(f.add(CL, 256), 0, "add: operand 2: immediate 256");
    assert_says(f.align(24), 0, "24");
    assert_says(FunctionWriter::ret(&mut f, &[x.into()]), 0, "result");
    f.finish().map(drop)
}

#[test]
fn a_list_that_is_no_group_and_a_destructive_form_with_three_registers_are_explained() -> Result<(), Error> {
    use opsmith_regalloc_glue::aarch64::prelude::*;
    let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::Aapcs64, "armv9-a".parse()?));
    let signature = Signature::new(Abi::Aapcs64, &[Type::I64], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (p, [u, v], [y, z]) = (f.argument::<X>(0)?, [(); 2].map(|()| f.value::<V>()), [(); 2].map(|()| f.value::<Z>()));
    let ([first, second], all) = (f.list::<V, 2>()?, f.value::<P>());
    assert_says(f.ld2([u.s4(), v.s4()], mem(p)), 0, "ld2: operand 1: the registers of this list have to be");
    assert_says(f.ld2([second.s4(), first.s4()], mem(p)), 0, "members of one group, in their order");
    assert_says(f.mul_4(y.s(), all.m(), z.s(), z.s()), 0, "mul_4: operand 3: expected %3, not %4");
    assert_says(f.ldr(p, mem(p + 100_000)), 0, "ldr: operand 2:");
    Ok(())
}

#[test]
fn a_vector_instruction_without_its_configuration_is_explained() -> Result<(), Error> {
    use opsmith_regalloc_glue::riscv::prelude::*;
    let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::Lp64d, "rv64gcv".parse()?));
    let (signature, words) = (Signature::new(Abi::Lp64d, &[Type::I64], &[])?, Config::new(Sew::E32));
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (p, x) = (f.argument::<Gpr>(0)?, f.value::<Vr>());
    assert_says(f.addi(p, p, 4096), 0, "addi: operand 3: immediate 4096 is outside the range -2048 to 2047");
    assert_says(f.with_config(words).vadd_vi(x, x, 99), 0, "vadd_vi: operand 3:");
    f.with_config(words).vle32_v(x, mem(p))?;
    f.vse32_v(x, mem(p))?;
    f.ret(&[])?;
    assert_says(f.finish(), 2, "`with_config`");

    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (p, x) = (f.argument::<Gpr>(0)?, f.value::<Vr>());
    f.with_config(words).vse32_v(x, mem(p))?;
    f.ret(&[])?;
    assert_says(f.finish(), 2, "is read before it is written");
    Ok(())
}
