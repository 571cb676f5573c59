//! What a runtime relies on: settings, stack limits, special registers, symbols and atomicity.

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::settings::{self, Configurable, Flags};
use opsmith_backend::run::{Arch, Call, Outcome, Verdict, execute, test_file_at};
use opsmith_backend::{Backend, Context, Error, Handler, Module, Target, Tier, parse};

fn targets() -> [Target; 3] {
    [
        Target::X64("x86-64".parse().unwrap()),
        Target::Aarch64("armv8-a".parse().unwrap()),
        Target::Riscv64("rv64g".parse().unwrap()),
    ]
}

fn compile(target: Target, settings: &[(&str, &str)], text: &str) -> Result<Module, Error> {
    let mut builder = settings::builder();
    settings.iter().for_each(|(name, value)| builder.set(name, value).unwrap());
    Backend::new(target).with_flags(&Flags::new(builder))?.compile(&parse(text)?)
}

#[test]
#[ignore = "needs qemu"]
fn the_run_tests_pass_on_each_instruction_set_that_they_name() {
    for (name, text) in [
        ("legalised", include_str!("../files/legalised.clif")),
        ("planned", include_str!("../files/planned.clif")),
        ("runtime", include_str!("../files/runtime.clif")),
        ("calls", include_str!("../files/calls.clif")),
        ("pinned", include_str!("../files/pinned.clif")),
        ("stack_switch", include_str!("../files/stack_switch.clif")),
    ] {
        for (arch, word) in [(Arch::X64, "x86_64"), (Arch::Aarch64, "aarch64"), (Arch::Riscv64, "riscv64")] {
            let expected = if text.contains(&format!("target {word}")) { Verdict::Pass } else { Verdict::Skip };
            for tier in [Tier::Default, Tier::Baseline] {
                assert_eq!(test_file_at(tier, arch, text, false).verdict, expected, "{name} on {word} at {tier:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs qemu"]
fn a_frame_below_the_stack_limit_traps() {
    const SIGILL: i32 = 4;
    // Each level takes a little more than 1,000 bytes, and the limit lies 20,000 below the start.
    let text = "function %start(i64) -> i64 {
            ss0 = explicit_slot 32
            fn0 = %descend(i64 vmctx, i64) -> i64 tail
        block0(v0: i64):
            v1 = get_stack_pointer.i64
            v2 = iconst.i64 20000
            v3 = isub v1, v2
            v4 = stack_addr.i64 ss0
            store v4, v4+8
            store v3, v4+24
            v5 = call fn0(v4, v0)
            return v5
        }
        function %descend(i64 vmctx, i64) -> i64 tail {
            ss0 = explicit_slot 1000
            gv0 = vmctx
            gv1 = load.i64 notrap aligned gv0+8
            gv2 = load.i64 notrap aligned gv1+24
            fn0 = %descend(i64 vmctx, i64) -> i64 tail
            stack_limit = gv2
        block0(v0: i64, v1: i64):
            v2 = iconst.i64 1
            v3 = isub v1, v2
            brif v3, block1, block2(v3)
        block1:
            v4 = call fn0(v0, v3)
            jump block2(v4)
        block2(v5: i64):
            v6 = iadd v5, v2
            return v6
        }";
    let functions = parse(text).unwrap();
    // Probes of this frame would run into the end of the stack.
    let huge = parse(&text.replace("explicit_slot 1000", "explicit_slot 100000000")).unwrap();
    let calls = [18, 20].map(|levels| Call { function: 0, arguments: vec![DataValue::I64(levels)] });
    for target in targets() {
        let outcomes = execute(target, &functions, &calls).unwrap();
        assert!(
            matches!(&outcomes[..], [Outcome::Returned(levels), Outcome::Signal(SIGILL)] if levels == &[DataValue::I64(18)])
        );
        assert!(matches!(execute(target, &huge, &calls[..1]).unwrap()[..], [Outcome::Signal(SIGILL)]));
        let large = parse(&text.replace("explicit_slot 1000", "explicit_slot 9000")).unwrap();
        let calls = [2, 3].map(|levels| Call { function: 0, arguments: vec![DataValue::I64(levels)] });
        assert!(matches!(
            execute(target, &large, &calls).unwrap()[..],
            [Outcome::Returned(_), Outcome::Signal(SIGILL)]
        ));
        for (functions, checks) in [(&functions, 1), (&huge, 3)] {
            let module = Backend::new(target).compile(&functions[1..]).unwrap();
            let codes: Vec<_> = module.code().traps().iter().map(|trap| trap.code.0).collect();
            assert_eq!(codes, vec![cranelift_codegen::ir::TrapCode::STACK_OVERFLOW.as_raw(); checks]);
        }
    }
}

#[test]
#[ignore = "needs qemu"]
fn a_dynamic_vector_is_passed_as_its_fixed_one() {
    let mut functions = parse(
        "function %call(i32x4) -> i32x4 {
            fn0 = %double(i32x4) -> i32x4
        block0(v0: i32x4):
            v1 = call fn0(v0)
            return v1
        }
        function %double(i32x4) -> i32x4 {
            gv0 = dyn_scale_target_const.i32x4
            dt0 = i32x4*gv0
        block0(v0: i32x4):
            v1 = iadd v0, v0
            return v1
        }",
    )
    .unwrap();
    // Text cannot name such a type in a signature.
    let (double, dynamic) = (&mut functions[1], cranelift_codegen::ir::types::I32X4XN);
    let entry = double.layout.entry_block().unwrap();
    let (sum, ret) = (double.layout.first_inst(entry).unwrap(), double.layout.last_inst(entry).unwrap());
    let [parameter, result] = [double.dfg.block_params(entry)[0], double.dfg.first_result(sum)];
    let (parameter, result) =
        (double.dfg.replace_block_param(parameter, dynamic), double.dfg.replace_result(result, dynamic));
    double.dfg.inst_args_mut(sum).fill(parameter);
    double.dfg.inst_args_mut(ret).fill(result);
    double.signature.params[0].value_type = dynamic;
    double.signature.returns[0].value_type = dynamic;
    let call = Call { function: 0, arguments: vec![DataValue::V128([3; 16])] };
    let outcomes = execute(targets()[1], &functions, &[call]).unwrap();
    assert!(matches!(&outcomes[0], Outcome::Returned(sums) if sums == &[DataValue::V128([6; 16])]));
}

#[test]
fn a_call_site_has_its_exception_table_and_its_patchable_bytes() {
    let text = "function %f(i64) tail {
            sig0 = (i64) tail
            fn0 = colocated %f(i64) tail
            fn1 = colocated patchable %g() preserve_all
        block0(v0: i64):
            call fn1()
            call fn0(v0)
            try_call fn0(v0), sig0, block1, [context v0, tag7: block2(exn1), default: block1]
        block1:
            return
        block2(v1: i64):
            return_call fn0(v1)
        }";
    for (target, call_bytes) in targets().into_iter().zip([5, 4, 8]) {
        let module = compile(target, &[], text).unwrap();
        let [patchable, guarded] = module.call_sites() else { panic!("{:?}", module.call_sites()) };
        let bytes = patchable.patchable.clone().unwrap();
        assert_eq!((bytes.len(), bytes.end), (call_bytes, patchable.offset));
        assert!(bytes.contains(&module.code().relocations()[0].offset));
        use Handler::{Catch, Context};
        assert!(
            matches!(guarded.handlers[..], [Context(_), Catch { tag: Some(tag), .. }, Catch { tag: None, .. }] if tag.as_u32() == 7)
        );
        let error = compile(target, &[], &text.replace("exn1", "exn2")).unwrap_err().to_string();
        assert!(error.contains("has no exn2 of type i64"), "{error}");
    }
}

#[test]
fn debug_tags_stay_with_their_calls_and_sequence_points() {
    use cranelift_codegen::ir::DebugTag::User;
    let text = "function %f(i64) {
            fn0 = %g()
        block0(v0: i64):
            <1, 2> sequence_point
            store v0, v0
            <3> sequence_point
            sequence_point
            <4> call fn0()
            return
        block1:
            <5> sequence_point
            return
        }";
    for target in targets() {
        let module = compile(target, &[], text).unwrap();
        let ([before, after], [call]) = (module.sequence_points(), module.call_sites()) else { panic!("{module:?}") };
        assert_eq!(
            [&before.debug_tags, &after.debug_tags, &call.debug_tags],
            [&[User(1), User(2)][..], &[User(3)], &[User(4)]]
        );
        assert!(
            before.offset == module.code().traps()[0].offset
                && before.offset < after.offset
                && after.offset < call.offset
        );
    }
}

#[test]
fn a_context_gives_the_same_code_after_other_targets_and_errors() {
    let (mut context, functions) = (Context::new(), parse(include_str!("../files/planned.clif")).unwrap());
    let refused = parse("function %f(i32) {\nblock0(v0: i32):\nstore v0, v0\nreturn\n}").unwrap();
    for target in targets().into_iter().chain([Target::X64("x86-64-v3".parse().unwrap()), targets()[0]]) {
        for (function, tier) in functions.iter().flat_map(|it| [(it, Tier::Default), (it, Tier::Baseline)]) {
            let backend = Backend::new(target).tier(tier);
            let (reused, fresh) = (backend.compile_in(&mut context, function), backend.compile_alone(function));
            assert_eq!(reused.unwrap().code().bytes(), fresh.unwrap().code().bytes());
            assert!(backend.compile_in(&mut context, &refused[0]).is_err());
        }
    }
}

#[test]
fn a_load_that_never_changes_is_made_once() {
    let functions = parse(include_str!("../files/planned.clif")).unwrap();
    let module = Backend::new(targets()[0]).with_listing().compile_alone(&functions[3]).unwrap();
    let listing = module.code().listing().to_string();
    let through_pointers = listing.lines().filter(|line| line.contains("(%r") && !line.contains("(%rsp"));
    // Three through v1, and two through v0.
    assert_eq!(through_pointers.filter(|line| !line.contains("lea")).count(), 5, "{listing}");
}

#[test]
fn the_settings_of_aarch64_for_branch_protection_are_honoured() {
    let text = "function %f() -> i64 {\nfn0 = %g()\nblock0:\ncall fn0()\nv0 = get_return_address.i64\nreturn v0\n}";
    let listing = |settings: &[&str]| {
        let (mut isa, mut flags) = (cranelift_codegen::isa::lookup_by_name("aarch64").unwrap(), settings::builder());
        settings.iter().for_each(|name| isa.enable(name).unwrap());
        flags.enable("preserve_frame_pointers").unwrap();
        let backend = Backend::for_isa(&*isa.finish(Flags::new(flags)).unwrap())?.with_listing();
        backend.compile(&parse(text)?).map(|module| module.code().listing().to_string())
    };
    for (settings, expected) in [
        (&["use_bti"][..], &["bti c"][..]),
        (&["sign_return_address"], &["paciasp", "xpaclri", "autiasp"]),
        (&["sign_return_address", "sign_return_address_with_bkey"], &["pacibsp", "autibsp"]),
    ] {
        let listing = listing(settings).unwrap();
        assert!(expected.iter().all(|word| listing.contains(word)), "{listing}");
    }
    assert!(listing(&["use_csdb"]).unwrap_err().to_string().contains("`use_csdb`"));
}

#[test]
fn a_setting_is_honoured_or_refused() {
    let function = |name: &str, body: &str| {
        format!("function %{name}() -> i64 {{\ngv0 = symbol %data+16\nblock0:\nv0 = {body}\nreturn v0\n}}\n")
    };
    let (target, symbol) = (targets()[0], function("f", "symbol_value.i64 gv0"));
    let error = |settings, text| compile(target, settings, text).unwrap_err().to_string();
    let aligned = compile(target, &[("log2_min_function_alignment", "8")], &(function("g", "iconst.i64 0") + &symbol));
    assert_eq!(aligned.map(|module| (module.entries()[1], module.symbols().join(" "))), Ok((256, "%data".into())));
    assert!(error(&[("log2_min_function_alignment", "17")], &symbol).contains("above 16"));
    assert!(error(&[("stack_switch_model", "update_windows_tib")], &symbol).contains("`stack_switch_model="));
    assert_eq!(compile(target, &[("is_pic", "true")], &symbol).unwrap().symbols(), ["%data@got"]);
    let variable = function("f", "tls_value.i64 gv0").replace("symbol", "symbol tls");
    assert_eq!(compile(target, &[], &variable).unwrap().symbols(), ["%data@tls"]);
    let (pinned, frame) = (function("f", "get_pinned_reg.i64"), function("f", "get_frame_pointer.i64"));
    assert!(error(&[], &pinned).contains("need the setting `enable_pinned_reg`"));
    assert!(error(&[], &frame).contains("need the setting `preserve_frame_pointers`"));
    // The verifier still sees the rest of such a function.
    assert!(error(&[], &frame.replace("return v0", "return")).contains("signature"));
}

#[test]
#[cfg(all(unix, target_arch = "x86_64"))]
#[allow(unsafe_code)]
fn threads_lose_no_atomic_update() {
    use std::sync::atomic::{AtomicU64, Ordering};
    const ROUNDS: u64 = 200_000;
    // The first is one instruction, and the second a compare-and-swap loop.
    let text = "function %count(i64) system_v {
        block0(v0: i64):
            v1 = iconst.i32 1
            v2 = atomic_rmw.i32 add v0, v1
            v3 = iconst.i64 4
            v4 = iadd v0, v3
            v5 = atomic_rmw.i32 big add v4, v1
            return
        }";
    let executable = opsmith_jit::Executable::new(compile(targets()[0], &[], text).unwrap().code().clone()).unwrap();
    // SAFETY: the code starts with a function of this signature, which touches only the counter.
    let count: extern "sysv64" fn(&AtomicU64) = unsafe { std::mem::transmute(executable.bytes().as_ptr()) };
    let counter = AtomicU64::new(0);
    std::thread::scope(|scope| (0..2).for_each(|_| _ = scope.spawn(|| (0..ROUNDS).for_each(|_| count(&counter)))));
    let total = 2 * ROUNDS;
    assert_eq!(counter.load(Ordering::Relaxed), total | total.swap_bytes());
}

#[test]
fn each_check_has_its_trap_site_and_a_call_its_stack_map() {
    let text = "function u0:0(i64, i64) system_v {
        ss0 = explicit_slot 8
        ss1 = explicit_slot 8
        fn0 = colocated u0:0(i64, i64, i64, i64, i64, i64, i64, i64) system_v
        block0(v0: i64, v1: i64):
        @10 trapz v0, user1
        @20 trapz v1, user1
        @30 call fn0(v0, v0, v0, v0, v0, v0, v0, v1), stack_map=[i32 @ ss1+4]
        return
    }";
    let function = &opsmith_backend::parse(text).unwrap()[0];
    let module = Backend::new(Target::X64("x86-64".parse().unwrap())).compile_alone(function).unwrap();
    let location = |offset| module.source_locations().find(|it| it.0.contains(&offset)).unwrap().1.bits();
    assert_eq!(module.code().traps().iter().map(|trap| location(trap.offset)).collect::<Vec<_>>(), [0x10, 0x20]);
    let ([call], [frame]) = (module.call_sites(), module.frames()) else { panic!("{module:?}") };
    assert_eq!((location(call.offset - 1), module.symbols()), (0x30, &["u0:0".to_owned()][..]));
    // System V has the last two arguments on the stack.
    assert_eq!(call.stack_map, [(opsmith_backend::ir::types::I32, 16 + frame.slots[1] + 4)]);
    assert_eq!(call.frame_bytes, Some(16 + frame.bytes.unwrap()));
}
