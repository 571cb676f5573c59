//! State that a call, a system call or a jump table destroys, and the widths and types at which registers are kept.

use opsmith_regalloc_glue::{Error, Frame, FunctionBuilder, RegisterManager, Signature, Type};

use super::machine::Machine;

/// The listing of a function of one integer.
fn built<M: Machine>(
    abi: M::Abi,
    features: &str,
    build: impl FnOnce(&mut FunctionBuilder<'_, M>, &Signature<M>) -> Result<(), Error>,
) -> Result<String, String> {
    let (mut a, manager) = (M::assembler(), RegisterManager::new(abi, features.parse().unwrap()));
    let [own, nothing] = [&[Type::I64][..], &[]].map(|parameters| Signature::new(abi, parameters, &[]).unwrap());
    let mut f = FunctionBuilder::new(&mut a, &manager, "f", &own).unwrap();
    let finished = build(&mut f, &nothing).and_then(|()| f.ret(&[])).and_then(|()| f.finish());
    let listing = a.finish_and_clear().unwrap().listing().to_string();
    assert!(finished.is_ok() || listing.is_empty());
    finished.map(|_| listing).map_err(|error| error.to_string())
}

/// Sets the flags and reads them, with nothing, a call or a jump table between, in the same block or in a later one.
fn check_flags<M: Machine>(abi: M::Abi, features: &str, pair: impl Fn(opsmith_regalloc_glue::Virtual) -> [M::Inst; 2]) {
    for (between, is_distant) in ["nothing", "call", "table"].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let result = built::<M>(abi, features, |f, nothing| {
            let (x, [next, later]) = (f.argument::<M::General>(0)?, [f.label(), f.label()]);
            let [set, read] = pair(x.into());
            f.emit(set)?;
            match between {
                "call" => f.call(opsmith_core::Symbol::new(0)?, nothing, &[], &[])?,
                "table" => f.jump_table(x, &[next], next).map(|()| f.bind(next))?,
                _ => {}
            }
            is_distant.then(|| f.bind(later));
            f.emit(read)
        });
        assert_eq!(
            result.err().map(|error| error.contains("reads flags")),
            (between != "nothing").then_some(true),
            "{between}"
        );
    }
}

mod x64 {
    use opsmith_regalloc_glue::x64::{Abi, X64};
    use opsmith_x64::{forms::*, registers::*, *};

    use super::{Frame, RegisterManager, Signature, built, check_flags};

    #[test]
    fn lost_flags_cannot_be_read() {
        check_flags::<X64>(Abi::SysV, "x86-64", |x| {
            let x = Gpr64::of(x);
            [cmpq_mr::new(x, x).into(), adcq_mr::new(x, x).into()]
        });
    }

    #[test]
    fn a_view_needs_its_extension() {
        let manager = |features: &str| RegisterManager::<X64>::new(Abi::SysV, features.parse().unwrap());
        assert!(manager("x86-64-v2").alloc::<Ymm>().unwrap_err().to_string().contains("avx"));
        assert!(manager("x86-64-v3").alloc::<Zmm>().unwrap_err().to_string().contains("avx512f"));
        assert!(manager("x86-64-v3").alloc::<Ymm>().is_ok() && manager("x86-64-v4").alloc::<Zmm>().is_ok());
        let error = built::<X64>(Abi::SysV, "x86-64-v3", |f, _| Ok(_ = f.value::<Zmm>())).unwrap_err();
        assert!(error.contains("avx512f"), "{error}");
    }

    #[test]
    fn a_held_register_is_saved_as_wide_as_it_is_used() {
        for (is_wide, save) in [(false, "movaps %xmm0"), (true, " %ymm0, ")] {
            let (mut a, manager) =
                (Assembler::with_listing(), RegisterManager::new(Abi::SysV, "x86-64-v4".parse().unwrap()));
            let signature = Signature::new(Abi::SysV, &[], &[]).unwrap();
            let mut frame = Frame::begin(&mut a, &manager, "f", &signature).unwrap();
            manager.alloc_given(XMM0).unwrap();
            frame.call(&mut a, Symbol::new(0).unwrap(), &signature, &[], &[]).unwrap();
            // In a loop, this use may come before the call.
            if is_wide { a.vxorps(YMM1, YMM0, YMM2) } else { a.xorps(XMM1, XMM0) }.unwrap();
            frame.end(&mut a).unwrap();
            let listing = a.finish().unwrap().listing().to_string().replace("movups", "movaps");
            assert!(listing.contains(save) && listing.contains("vmov") == is_wide, "{listing}");
        }
    }

    #[test]
    fn a_jump_table_clamps_its_index() {
        let listing = built::<X64>(Abi::SysV, "x86-64", |f, _| {
            let (index, next) = (f.argument::<Gpr64>(0)?, f.label());
            f.jump_table(index, &[next; 3], next).map(|()| f.bind(next))
        });
        assert!(listing.unwrap().contains("cmov"));
    }
}

mod aarch64 {
    use opsmith_aarch64::{forms::*, registers::*, *};
    use opsmith_regalloc_glue::aarch64::{Aarch64, Abi};

    use super::{Frame, RegisterManager, Signature, built, check_flags};

    #[test]
    fn lost_flags_cannot_be_read() {
        check_flags::<Aarch64>(Abi::Aapcs64, "armv8-a", |x| {
            let x = X::of(x);
            [cmp_x_imm::new(x, 0).into(), adc_x_x_x::new(x, x, x).into()]
        });
    }

    #[test]
    fn a_jump_table_clamps_its_index() {
        let listing = built::<Aarch64>(Abi::Aapcs64, "armv8-a", |f, _| {
            let (index, next) = (f.argument::<X>(0)?, f.label());
            f.jump_table(index, &[next; 3], next).map(|()| f.bind(next))
        });
        assert!(listing.unwrap().contains("csel"));
    }

    #[test]
    fn a_system_call_changes_scalable_vectors_and_predicates() {
        let listing = built::<Aarch64>(Abi::Aapcs64, "armv9-a", |f, _| {
            let (address, vector, predicate) = (f.argument::<X>(0)?, f.value::<Z>(), f.value::<P>());
            f.emit(ptrue_pb::new(predicate))?;
            f.emit(ld1b_zb_pz_at_x::new(vector, predicate, address))?;
            f.emit(svc_imm::new(0))?;
            f.emit(st1b_zb_p_at_x::new(vector, predicate, address))
        });
        let listing = listing.unwrap();
        let after = listing.split_once("svc").unwrap().1;
        assert!(after.contains("ldr z") && after.contains("ldr p"), "{listing}");
    }

    #[test]
    fn nothing_but_its_partner_follows_a_movprfx() {
        let (mut a, manager) = (Assembler::new(), RegisterManager::new(Abi::Aapcs64, "armv9-a".parse().unwrap()));
        let signature = Signature::new(Abi::Aapcs64, &[], &[]).unwrap();
        let mut frame = Frame::begin(&mut a, &manager, "f", &signature).unwrap();
        a.emit(movprfx_z_z::new(Z0, Z1)).unwrap();
        let refusals = [frame.ret(&mut a, &[]).unwrap_err().to_string(), a.ret().unwrap_err().to_string()];
        assert!(refusals.iter().all(|error| error.contains("movprfx")), "{refusals:?}");
        for text in ["movprfx z0, z1; .word 0", "movprfx z0, z1; .skip 4", "movprfx z0, z1; .balign 16; nop"] {
            assert!(Parser::new().assemble(text).unwrap_err().to_string().contains("movprfx"), "{text}");
        }
    }

    #[test]
    fn spills_do_not_split_a_movprfx_from_its_partner() {
        let listing = built::<Aarch64>(Abi::Aapcs64, "armv9-a", |f, _| {
            let (address, all) = (f.argument::<X>(0)?, f.value::<P>());
            let vectors: Vec<_> = (0..40).map(|_| f.value::<Z>()).collect();
            f.emit(ptrue_pb::new(all))?;
            vectors.iter().try_for_each(|&vector| f.emit(ld1b_zb_pz_at_x::new(vector, all, address)))?;
            for (&left, &right) in vectors.iter().zip(vectors.iter().rev()) {
                let sum = f.value::<Z>();
                f.emit(movprfx_z_z::new(sum, left))?;
                f.emit(add_zs_pm_zs_zs::new(sum, all, right))?;
                f.emit(st1b_zb_p_at_x::new(sum, all, address))?;
            }
            Ok(())
        });
        let listing = listing.unwrap();
        let next_lines: Vec<_> = listing.split("movprfx").skip(1).map(|rest| rest.lines().nth(1).unwrap()).collect();
        assert!(
            listing.contains("ldr z") && next_lines.len() == 40 && next_lines.iter().all(|it| it.contains("add z"))
        );
    }
}

mod riscv {
    use opsmith_regalloc_glue::riscv::{Abi, Config, Riscv64};
    use opsmith_regalloc_glue::{Error, FunctionBuilder, Virtual};
    use opsmith_riscv::{forms::*, registers::*, *};

    use super::{Machine, RegisterManager, Signature, Type, built};

    #[test]
    fn a_system_call_changes_the_vectors() {
        let listing = built::<Riscv64>(Abi::Lp64d, "rv64gcv", |f, _| {
            let (address, vector, words) = (f.argument::<Gpr>(0)?, f.value::<Vr>(), Config::new(Sew::E32).length(4));
            f.vector(words, vle32_v::new(vector, mem(address), Unmasked))?;
            f.emit(ecall::new())?;
            f.vector(words, vse32_v::new(vector, mem(address), Unmasked))
        });
        let listing = listing.unwrap();
        let after = listing.split_once("ecall").unwrap().1;
        assert!(after.contains("vl1r") && after.contains("vset"), "{listing}");
    }

    fn run(build: impl Fn(&mut FunctionBuilder<'_, Riscv64>, Gpr<Virtual>) -> Result<(), Error>) -> Vec<u8> {
        Riscv64::run(&[0; 16], |_| {
            let (mut a, manager) = (Riscv64::assembler(), RegisterManager::new(Abi::Lp64d, Riscv64::features()));
            let signature = Signature::new(Abi::Lp64d, &[Type::I64], &[]).unwrap();
            let mut f = FunctionBuilder::new(&mut a, &manager, "f", &signature).unwrap();
            let data = f.argument::<Gpr>(0).unwrap();
            build(&mut f, data).and_then(|()| f.ret(&[])).and_then(|()| f.finish()).unwrap();
            a.finish().unwrap()
        })
    }

    #[test]
    #[ignore = "needs qemu-user"]
    fn a_constant_is_boxed_as_its_type_needs() {
        let data = run(|f, data| {
            let [inferred, typed, tiny] = [(); 3].map(|()| f.value::<Fpr>());
            f.constant(inferred, 1.5_f32.to_bits().into())?;
            f.constant_f32(typed, 2.0)?;
            f.constant(tiny, 3)?;
            f.emit(fadd_s::new(typed, inferred, typed, Rounding::Dynamic))?;
            f.emit(fadd_d::new(tiny, tiny, tiny, Rounding::Dynamic))?;
            f.emit(fsw::new(typed, mem(data)))?;
            f.emit(fsd::new(tiny, mem(data + 8)))
        });
        assert_eq!(data, [u64::from(3.5_f32.to_bits()), 6].map(u64::to_le_bytes).concat());
    }

    #[test]
    #[ignore = "needs qemu-user"]
    fn an_empty_reduction_gives_its_start_value() {
        let data = run(|f, data| {
            let ([length, number], [start, terms, sum]) =
                ([(); 2].map(|()| f.value::<Gpr>()), [(); 3].map(|()| f.value::<Vr>()));
            let words = Config::new(Sew::E32);
            f.emit(ld::new(length, mem(data)))?;
            f.vector(words.length(1), vmv_v_i::new(start, 7))?;
            f.vector(words.length(length), vmv_v_i::new(terms, 1))?;
            f.vector(words.length(length), vredsum_vs::new(sum, terms, start, Unmasked))?;
            f.vector(words, vmv_x_s::new(number, sum))?;
            f.emit(sd::new(number, mem(data)))?;
            // The start value lives on, so the sum has another register.
            f.vector(words.length(1), vse32_v::new(start, mem(data), Unmasked))?;
            f.emit(sd::new(number, mem(data + 8)))
        });
        assert_eq!(data, [7_u64, 7].map(u64::to_le_bytes).concat());
    }

    #[test]
    fn the_key_of_a_vs_instruction_has_128_bits() {
        let (vtype, short, long) = (Vtype::new(Sew::E32, Lmul::M4), "rv64gc_zve32x_zvkned", "rv64gcv_zvkned");
        let check = |key, target: &str| Inst::from(vaesz_vs::new(V8, key)).check_vtype(vtype, &target.parse().unwrap());
        assert!(check(V1, long).is_ok() && check(V4, short).is_ok() && check(V1, short).is_err());
    }
}
