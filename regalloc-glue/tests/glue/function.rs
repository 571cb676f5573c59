//! The function builder on x86-64: its blocks, its machine registers, and what it refuses.
#![cfg(all(target_arch = "x86_64", unix))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use opsmith_jit::Executable;
use opsmith_regalloc_glue::Type::*;
use opsmith_regalloc_glue::allocation::Allocator;
use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_regalloc_glue::*;
use opsmith_x64::{Assembler, Condition, Features, forms::*, registers::*};

type Builder<'a> = FunctionBuilder<'a, X64>;
type Register = Gpr64<Virtual>;

/// A function of two integers, from each allocator.
fn compile(
    prepare: impl Fn(&RegisterManager<X64>),
    build: impl Fn(&mut Builder<'_>, Register, Register) -> Result<(), Error>,
) -> Result<Vec<Executable>, Error> {
    let compile = |allocator: Allocator| {
        let (mut a, registers) = (Assembler::with_listing(), RegisterManager::new(Abi::SysV, Features::baseline()));
        let signature = Signature::new(Abi::SysV, &[I64, I64], &[I64])?;
        prepare(&registers);
        let start = a.position();
        let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature)?;
        let (left, right) = (f.argument::<Gpr64>(0)?, f.argument::<Gpr64>(1)?);
        let built = build(&mut f, left, right).and_then(|()| f.allocate(&allocator.into()));
        let emitted = built.and_then(|allocated| allocated.check().and_then(|()| allocated.emit()));
        assert!(emitted.is_ok() || a.position() == start);
        emitted.map(|_| Executable::new(a.finish().unwrap()).unwrap())
    };
    [Allocator::Colouring, Allocator::Regalloc2, Allocator::SinglePass].into_iter().map(compile).collect()
}

fn run(executable: &Executable, left: i64, right: i64) -> i64 {
    unsafe { executable.entry::<extern "C" fn(i64, i64) -> i64>() }.call(left, right)
}

fn mnemonics(executable: &Executable) -> Vec<String> {
    let listing = executable.code().listing().to_string();
    let texts = listing.lines().filter_map(|row| row.get(43..)?.split(' ').next());
    texts.filter(|text| text.starts_with(char::is_alphabetic)).map(String::from).collect()
}

#[test]
fn a_loop_whose_copies_coalesce_ends_in_one_branch() {
    let sum_down = |f: &mut Builder<'_>, sum: Register, count| {
        let ([top, again, done], next) = ([(); 3].map(|()| f.label()), f.value::<Gpr64>());
        f.bind(top);
        f.emit(addq_mr::new(sum, count))?;
        f.copy(next, count)?;
        f.emit(decq_m::new(next))?;
        f.jump_if(Condition::Equal, done)?;
        f.jump(again);
        f.bind(again);
        f.copy(count, next)?;
        f.jump(top);
        f.bind(done);
        f.ret(&[sum.into()])
    };
    for executable in compile(|_| (), sum_down).unwrap() {
        assert_eq!(run(&executable, 1000, 10), 1055);
        let jumps: Vec<_> = mnemonics(&executable).into_iter().filter(|text| text.starts_with('j')).collect();
        assert_eq!(jumps, ["jne"]);
    }
}

#[test]
fn an_empty_endless_loop_and_dead_code_compile() {
    let build = |f: &mut Builder<'_>, left: Register, right| {
        let [first, second] = [(); 2].map(|()| f.label());
        f.emit(testq_mr::new(right, right))?;
        f.jump_if(Condition::Sign, first)?;
        f.ret(&[left.into()])?;
        f.emit(ud2_zo::new())?;
        f.bind(first);
        f.bind(second);
        f.jump(first);
        Ok(())
    };
    for executable in compile(|_| (), build).unwrap() {
        assert_eq!(run(&executable, 5, 0), 5);
        assert!(mnemonics(&executable).contains(&"jmp".into()) && !mnemonics(&executable).contains(&"ud2".into()));
    }
}

#[test]
fn free_machine_registers_act_as_values_and_short_branches_reach_far() {
    let build = |f: &mut Builder<'_>, left: Register, right| {
        let top = f.label();
        f.copy(pinned(RAX), left)?;
        f.emit(cqto_zo::new())?;
        f.emit(idivq_m::new(right))?;
        f.copy(pinned(RCX), pinned(RDX))?;
        f.bind(top);
        (0..100).try_for_each(|_| f.emit(addq_mr::new(pinned(RAX), left)))?;
        f.emit(loop_d8::new(top))?;
        f.ret(&[pinned(RAX).into()])
    };
    compile(|_| (), build).unwrap().iter().for_each(|executable| assert_eq!(run(executable, 47, 10), 4 + 7 * 100 * 47));
}

#[test]
fn held_registers_are_left_alone_even_where_a_call_needs_them() {
    extern "C" fn difference(left: i64, right: i64) -> i64 {
        left - right
    }
    let held = [RAX, RDI, RBX, R11];
    let build = |f: &mut Builder<'_>, left: Register, right: Register| {
        let (signature, result) = (Signature::new(Abi::SysV, &[I64, I64], &[I64])?, f.value::<Gpr64>());
        held.into_iter().zip(4..).try_for_each(|(register, place)| f.constant(pinned(register), 10_u128.pow(place)))?;
        let callee = Callee::Address(difference as *const () as u64);
        f.call(callee, &signature, &[right.into(), left.into()], &[result.into()])?;
        held.into_iter().try_for_each(|register| f.emit(addq_mr::new(result, pinned(register))))?;
        f.ret(&[result.into()])
    };
    let hold = |registers: &RegisterManager<X64>| {
        held.into_iter().for_each(|register| _ = registers.alloc_given(register).unwrap())
    };
    compile(hold, build).unwrap().iter().for_each(|executable| assert_eq!(run(executable, 2, 9), 11_110_007));
}

#[test]
fn a_byte_needs_no_value_before_it_is_set_and_its_flags_survive_constants() {
    let build = |f: &mut Builder<'_>, left: Register, right| {
        let (is_less, zero, wide) = (f.value::<Gpr8>(), f.value::<Gpr64>(), f.value::<Gpr64>());
        f.emit(cmpq_mr::new(left, right))?;
        f.constant(zero, 0)?;
        f.emit(setl_m::new(is_less))?;
        f.emit(movzbq_rm::new(wide, is_less))?;
        f.emit(addq_mr::new(wide, zero))?;
        f.ret(&[wide.into()])
    };
    for executable in compile(|_| (), build).unwrap() {
        assert_eq!([run(&executable, -1, 1), run(&executable, 1, -1)], [1, 0]);
    }
}

#[test]
fn a_refusal_names_the_instruction() {
    type Build = fn(&mut Builder<'_>, Register, Register) -> Result<(), Error>;
    let cases: [(Build, &str); 11] = [
        (
            |f, left, _| {
                let other = f.value::<Gpr64>();
                f.emit(addq_mr::new(left, other))?;
                f.ret(&[left.into()])
            },
            "`addq %2, %0`: %2 is read before it is written",
        ),
        (
            |f, left, _| f.emit(shlq_mc::new(left)).and_then(|()| f.ret(&[left.into()])),
            "`shlq %cl, %0`: rcx is read before it is written",
        ),
        (
            |f, left, right| {
                f.emit(mulq_m::new(left).with_fixed(&[right.into(), left.into()])?)?;
                f.ret(&[left.into()])
            },
            "`mulq %0`: rdx is in use since",
        ),
        (|f, left, _| f.emit(incq_m::new(left)), "`incq %0`: the function goes on after it, but has no more code"),
        (|f, left, _| f.emit(pushq_o::new(left)), "`pushq %0`: rsp belongs to the frame and cannot be changed"),
        (|f, left, _| f.emit(callq_m::new(left)), "`callq *%0`: a call needs its signature: use `call("),
        (|f, left, _| f.emit(jmpq_m::new(left)), "`jmpq *%0`: a jump goes to a label of the function, or through"),
        (|f, left, _| f.emit(popcntq_rm::new(left, left)), "popcntq_rm: the target lacks popcnt"),
        (
            |f, left, _| f.emit(sqrtps_rm::new(Xmm::of(left.value()), pinned(XMM0))),
            "`sqrtps %xmm0, %0`: %0 is no vector register",
        ),
        (|f, left, _| f.constant(Gpr32::from(left), 1 << 32), "the constant 0x100000000 is wider than a Gpr32"),
        (
            |f, _, _| {
                let nowhere = f.label();
                f.jump(nowhere);
                Ok(())
            },
            "`goto .L1`: .L1 is not bound in this function",
        ),
    ];
    for (build, message) in cases {
        let error = compile(|registers| _ = registers.alloc_given(RDX), build).err().unwrap();
        let place = error.location().map_or(String::new(), |location| format!("{}:{}: ", file!(), location.line()));
        assert!(error.to_string().starts_with(&(place + message)), "{error}");
    }
}

#[test]
fn a_label_between_a_branch_and_a_jump_can_still_be_reached() {
    let choose = |f: &mut Builder<'_>, left: Register, right: Register| {
        let [between, less, other] = [(); 3].map(|()| f.label());
        f.emit(testq_mr::new(left, left))?;
        f.jump_if(Condition::Equal, between)?;
        f.emit(cmpq_mr::new(left, right))?;
        f.jump_if(Condition::Less, less)?;
        f.jump(between);
        f.bind(between);
        f.jump(other);
        f.bind(less);
        f.ret(&[left.into()])?;
        f.bind(other);
        f.ret(&[right.into()])
    };
    for executable in compile(|_| {}, choose).unwrap() {
        assert_eq!([run(&executable, 0, 5), run(&executable, 3, 5), run(&executable, 7, 5)], [5, 3, 5]);
    }
}
