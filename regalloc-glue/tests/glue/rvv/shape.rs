//! Which configuration instructions a function gets, and what is refused.

use opsmith_examples::rvv_kernels as kernels;
use opsmith_regalloc_glue::riscv::{Abi, Config, Riscv64};
use opsmith_regalloc_glue::{Error, FunctionBuilder, RegisterManager, Signature, Type, Virtual, pinned};
use opsmith_riscv::Sew::*;
use opsmith_riscv::{forms::*, registers::*, *};

type Builder<'a> = FunctionBuilder<'a, Riscv64>;
type Pointer = Gpr<Virtual>;

const WORDS: Config = Config::new(E32).lmul(Lmul::M1);

/// The text of a function of a length in a0 and a pointer in a1.
fn compile_for(
    target: &str,
    body: impl FnOnce(&mut Builder<'_>, Pointer, Pointer) -> Result<(), Error>,
) -> Result<Vec<String>, Error> {
    let target = target.parse()?;
    let (mut a, registers) = (Assembler::with_listing().target(target), RegisterManager::new(Abi::Lp64d, target));
    let signature = Signature::new(Abi::Lp64d, &[Type::I64; 2], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let (n, p) = (f.argument::<Gpr>(0)?, f.argument::<Gpr>(1)?);
    body(&mut f, n, p)?;
    f.ret(&[])?;
    f.finish()?;
    Ok(instructions(&a.finish()?))
}

fn instructions(code: &Code) -> Vec<String> {
    let listing = code.listing().to_string();
    listing
        .lines()
        .filter_map(|line| Some(line.split_once("   ")?).filter(|row| row.0.len() > 8))
        .map(|row| row.1.trim().into())
        .collect()
}

fn compile(body: impl FnOnce(&mut Builder<'_>, Pointer, Pointer) -> Result<(), Error>) -> Vec<String> {
    compile_for("rv64gv", body).unwrap()
}

/// Each configuration instruction without its result, and the mnemonics of the others.
fn outline(text: &[String]) -> String {
    let short = |line: &String| match line.split_once(", ") {
        Some((_, rest)) if line.starts_with("vset") => format!("[{}]", rest.replace(", ta, ma", "")),
        _ => line.split(' ').next().unwrap().into(),
    };
    text.iter().map(short).collect::<Vec<_>>().join(" ")
}

fn settings(text: &[String]) -> String {
    outline(&text.iter().filter(|line| line.starts_with("vset")).cloned().collect::<Vec<_>>())
}

fn load(f: &mut Builder<'_>, config: Config, p: Pointer) -> Result<Vr<Virtual>, Error> {
    let x = f.value::<Vr>();
    f.vector(config, vle32_v::new(x, mem(p), Unmasked)).map(|()| x)
}

fn store(f: &mut Builder<'_>, config: Config, x: Vr<Virtual>, p: Pointer) -> Result<(), Error> {
    f.vector(config, vse32_v::new(x, mem(p), Unmasked))
}

fn call(f: &mut Builder<'_>) -> Result<(), Error> {
    f.call(Symbol::new(0)?, &Signature::new(Abi::Lp64d, &[], &[])?, &[], &[])
}

#[test]
fn a_loop_is_configured_before_it_and_not_on_the_path_around_it() {
    let text = compile(|f, n, p| {
        let (top, done) = (f.label(), f.label());
        f.jump_if(Condition::Equal, n, f.zero(), done)?;
        f.bind(top);
        let x = load(f, WORDS.length(4), p)?;
        f.vector(WORDS.length(2).tail_undisturbed(), vadd_vi::new(x, x, 1, Unmasked))?;
        store(f, WORDS.length(4), x, p)?;
        f.emit(addi::new(n, n, -1))?;
        f.jump_if(Condition::NotEqual, n, f.zero(), top)?;
        f.bind(done);
        Ok(())
    });
    assert_eq!(
        outline(&text),
        "beqz [4, e32, m1] vle32.v [2, e32, m1, tu, ma] vadd.vi [4, e32, m1] vse32.v addi bnez ret"
    );
}

#[test]
fn nested_loops_share_one_setting_that_suits_all_their_instructions() {
    let text = compile(|f, n, p| {
        let (outer, inner, x) = (f.label(), f.label(), f.value::<Vr>());
        f.bind(outer);
        f.emit(addi::new(p, p, 4))?;
        f.bind(inner);
        f.vector(Config::new(E8).lmul(Lmul::Mf4).length(n), vle32_v::new(x, mem(p), Unmasked))?;
        f.vector(WORDS.length(n), vadd_vi::new(x, x, 1, Unmasked))?;
        store(f, WORDS.length(n), x, p)?;
        f.jump_if(Condition::Less, n, p, inner)?;
        f.jump_if(Condition::Below, n, p, outer)
    });
    assert_eq!(outline(&text), "[a0, e32, m1] addi vle32.v vadd.vi vse32.v blt bltu ret");
}

#[test]
fn the_length_is_kept_where_only_the_type_changes_and_nothing_after_a_call() {
    let text = compile(|f, n, p| {
        let (x, y, halves) =
            (load(f, WORDS.length(n), p)?, f.value::<Vr>(), Config::new(E16).lmul(Lmul::Mf2).length(n));
        f.vector(WORDS.length(n), vadd_vi::new(x, x, 1, Unmasked))?;
        f.vector(halves, vnsrl_wi::new(y, x, 0, Unmasked))?;
        f.vector(halves, vse16_v::new(y, mem(p), Unmasked))?;
        store(f, WORDS.length(4), x, p)?;
        call(f)?;
        let z = load(f, WORDS.length(4), p)?;
        store(f, WORDS.length(4), z, p)
    });
    assert_eq!(settings(&text), "[a0, e32, m1] [zero, e16, mf2] [4, e32, m1] [4, e32, m1]");
}

#[test]
fn only_the_path_that_lost_the_state_sets_it_again() {
    let text = compile(|f, n, p| {
        let (join, x) = (f.label(), load(f, WORDS.length(4), p)?);
        store(f, WORDS.length(4), x, p)?;
        f.jump_if(Condition::Equal, n, f.zero(), join)?;
        call(f)?;
        f.emit(addi::new(p, p, 16))?;
        f.bind(join);
        f.emit(xori::new(p, p, 64))?;
        let y = load(f, WORDS.length(4), p)?;
        store(f, WORDS.length(4), y, p)
    });
    assert!(outline(&text).contains("addi [4, e32, m1] xori vle32.v"), "{text:#?}");
}

#[test]
fn a_full_length_operation_is_shortened_unless_its_flags_are_read() {
    let body = |reads_flags: bool| {
        settings(&compile(|f, n, p| {
            let (x, flags) = (load(f, WORDS, p)?, f.value::<Gpr>());
            f.vector(WORDS, vfsqrt_v::new(x, x, Unmasked))?;
            store(f, WORDS.length(n), x, p)?;
            if reads_flags { f.emit(csrrs::new(flags, csr::FFLAGS, f.zero())) } else { Ok(()) }
        }))
    };
    assert_eq!(body(false), "[a0, e32, m1]");
    assert_eq!(body(true), "[zero, e32, m1] [a0, e32, m1]");
}

#[test]
fn scalar_moves_and_operations_of_length_one_take_the_state_that_they_find() {
    let text = compile(|f, n, p| {
        let (wide, one) = (Config::new(E32).lmul(Lmul::M4), WORDS.length(1));
        let (x, sum) = (load(f, wide, p)?, f.value::<Vr>());
        f.vector(one, vmv_s_x::new(sum, n))?;
        f.vector(wide, vredsum_vs::new(sum, x, sum, Unmasked))?;
        f.vector(one, vmv_x_s::new(n, sum))?;
        call(f)?;
        let y = load(f, WORDS.length(4), p)?;
        f.vector(one, vadd_vx::new(sum, y, n, Unmasked))?;
        f.vector(WORDS.length(4), vredmax_vs::new(sum, y, sum, Unmasked))?;
        f.vector(one, vmv_x_s::new(n, sum))?;
        f.emit(sd::new(n, mem(p)))
    });
    assert_eq!(settings(&text), "[zero, e32, m4] [4, e32, m1]");
}

#[test]
fn a_vector_is_moved_under_a_valid_type_at_the_entry_and_after_a_call() -> Result<(), Error> {
    let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::Lp64d, "rv64gv".parse()?));
    let signature = Signature::new(Abi::Lp64d, &[Type::V128; 2], &[Type::V128])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
    let [x, y] = [f.argument::<Vr>(0)?.value(), f.argument::<Vr>(1)?.value()];
    f.call(Symbol::new(0)?, &signature, &[y, x], &[x])?;
    f.call(Symbol::new(0)?, &signature, &[x, x], &[x])?;
    f.ret(&[x])?;
    f.finish()?;
    let text = outline(&instructions(&a.finish()?));
    assert!(text.contains("[1, e8, m1] vmv1r.v vmv1r.v vmv1r.v call [1, e8, m1] vmv1r.v call"), "{text}");
    Ok(())
}

#[test]
fn a_vsetvli_by_hand_is_taken_while_no_operand_is_a_group() {
    let by_hand = |lmul| {
        compile_for("rv64gv", |f, n, p| {
            let x = f.value::<Vr>();
            f.emit(vsetvli::new(pinned(ZERO), n, Vtype::new(E16, lmul)))?;
            f.emit(vle32_v::new(x, mem(p), Unmasked))?;
            f.emit(vse32_v::new(x, mem(p), Unmasked))
        })
    };
    assert_eq!(outline(&by_hand(Lmul::Mf2).unwrap()), "[a0, e16, mf2] vle32.v vse32.v ret");
    assert!(by_hand(Lmul::M1).unwrap_err().to_string().contains("it has a group of registers, which needs `vector`"));
}

/// A strip of `count` vectors that are all live at once.
fn crowd(f: &mut Builder<'_>, count: usize, n: Pointer, p: Pointer) -> Result<(), Error> {
    let vl = f.vector_length(Config::new(E32).length(n))?;
    let config = Config::new(E32).length(vl);
    let all = (0..count).map(|_| load(f, config, p)).collect::<Result<Vec<_>, _>>()?;
    all.into_iter().try_for_each(|x| store(f, config, x, p))
}

#[test]
fn each_region_gets_the_largest_lmul_that_does_not_spill() {
    let text = compile(|f, _, p| {
        [4, 5, 16, 17, 3].into_iter().try_for_each(|count| {
            let n = f.value::<Gpr>();
            f.emit(ld::new(n, mem(p)))?;
            crowd(f, count, n, p)
        })
    });
    let lmuls: Vec<_> =
        text.iter().filter(|line| line.starts_with("vset")).filter_map(|line| line.split(", ").nth(3)).collect();
    assert_eq!(lmuls, ["m8", "m4", "m2", "m1", "m8"]);
    assert!(!outline(&text).contains("r.v"), "{text:#?}");
}

#[test]
fn an_open_lmul_follows_a_stated_one_whose_length_it_shares() {
    let text = compile(|f, n, p| {
        let (vl, x) = (f.vector_length(Config::new(E8).length(n))?, f.value::<Vr>());
        let shorter = f.value::<Gpr>();
        f.emit(srli::new(shorter, vl, 1))?;
        f.vector(Config::new(E32).lmul(Lmul::M2).length(shorter), vle32_v::new(x, mem(p), Unmasked))
    });
    assert!(settings(&text).starts_with("[a0, e8, mf2]"), "{text:#?}");
}

#[test]
fn a_spill_at_m8_moves_whole_groups_into_a_slot_sized_from_vlenb() {
    let (name, kernel) = kernels::KERNELS.into_iter().find(|kernel| kernel.0 == "spills_at_m8").unwrap();
    let text = instructions(&kernels::compile(name, kernel, "rv64gv".parse().unwrap()).unwrap()).join("\n");
    assert!(["vs8r.v", "vl8r", "vlenb"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn what_the_target_cannot_hold_is_refused() {
    let refusal = |target, body: fn(&mut Builder<'_>, Pointer, Pointer) -> Result<(), Error>, reason: &str| {
        let message = compile_for(target, body).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    };
    let narrow = "rv64g_zve32f";
    refusal(
        narrow,
        |f, _, _| f.vector_length(Config::new(E64)).map(drop),
        "`e64, m1, ta, ma` needs wider elements than the target's 32 bits",
    );
    refusal(narrow, |f, _, _| f.vector_length(Config::new(E8).lmul(Lmul::Mf8)).map(drop), "needs wider elements");
    refusal(
        narrow,
        |f, _, p| load(f, WORDS, p).and_then(|x| f.vector(Config::new(E32), vwadd_vv::new(x, x, x, Unmasked))),
        "its elements have 64 bits, not 8 to 32",
    );
    refusal("rv64g", |f, _, p| load(f, WORDS, p).map(drop), "the target lacks zve32x");
    refusal(
        "rv64gv",
        |f, _, p| {
            f.group::<Vr>(3)
                .and_then(|fields| f.vector(WORDS.lmul(Lmul::M4), vlseg3e32_v::new(fields.first(), mem(p), Unmasked)))
        },
        "it takes 12 registers, and 8 are the most",
    );
    refusal(
        "rv64gv",
        |f, _, p| {
            f.group::<Vr>(3)
                .and_then(|fields| f.vector(WORDS.lmul(Lmul::M4), vle32_v::new(fields.first(), mem(p), Unmasked)))
        },
        "its tuple takes 12 registers, and 8 are the most",
    );
    refusal("rv64gv", |f, _, p| load(f, Config::new(E32).length(33), p).map(drop), "no LMUL suits");
    refusal(
        "rv64gv",
        |f, _, p| load(f, WORDS.lmul(Lmul::M2), p).and_then(|x| f.copy(pinned(V8), x)),
        "a group cannot be copied to or from a machine register",
    );
    refusal("rv64gv", |f, n, _| f.vector(WORDS, addi::new(n, n, 1)), "it takes no vector configuration");
    refusal(
        "rv64gv",
        |f, n, p| load(f, WORDS, p).and_then(|_| f.emit(vsetvli::new(pinned(ZERO), n, Vtype::new(E8, Lmul::M1)))),
        "the builder owns vl and vtype",
    );
}

#[test]
fn a_narrow_target_never_gets_a_type_that_it_lacks() {
    let text = compile_for("rv64g_zve32x", |f, _, p| {
        let (x, config) = (f.value::<Vr>(), Config::new(E8).length(1));
        f.vector(config, vle8_v::new(x, mem(p), Unmasked))?;
        f.vector(config, vse8_v::new(x, mem(p), Unmasked))
    });
    assert_eq!(settings(&text.unwrap()), "[1, e8, m1]");
}
