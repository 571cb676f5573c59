//! The register manager, against the conventions' documents and a model.

use std::collections::BTreeMap;
use std::iter::from_fn;

use opsmith_aarch64::registers as arm;
use opsmith_regalloc_glue::RegisterClass::{Float, General, Mask, Vector};
use opsmith_regalloc_glue::*;
use opsmith_riscv::registers as rv;
use opsmith_x64::registers::{self as x86, *};

fn x64(abi: x64::Abi, features: &str) -> RegisterManager<x64::X64> {
    RegisterManager::new(abi, features.parse().unwrap())
}

fn aarch64(abi: aarch64::Abi) -> RegisterManager<aarch64::Aarch64> {
    RegisterManager::new(abi, "armv9-a".parse().unwrap())
}

fn riscv() -> RegisterManager<riscv::Riscv64> {
    RegisterManager::new(riscv::Abi::Lp64d, "rv64gcv".parse().unwrap())
}

/// Takes all that there are: those that a call may change, sorted, and then the preserved ones.
fn drain<T: RegisterType>(manager: &RegisterManager<T::Isa>) -> [String; 2] {
    let taken: Vec<_> = from_fn(|| manager.alloc::<T>().ok()).map(|register| register.machine().number).collect();
    let preserved = manager.family(T::CLASS).preserved;
    let (first, last) = taken.split_at(taken.iter().take_while(|&&number| !preserved.contains(number)).count());
    [first, last].map(|numbers| RegisterSet(numbers.iter().map(|number| 1 << number).sum()).to_string())
}

#[test]
fn pools_are_those_of_the_conventions_with_caller_saved_registers_first() {
    use x64::Abi::{SysV, Win64};
    assert_eq!(drain::<Gpr64Ex>(&x64(SysV, "x86-64-v3")), ["0-2, 6-11", "3, 12-15"]);
    assert_eq!(drain::<Gpr64Ex>(&x64(Win64, "apxf")), ["0-2, 8-11, 16-31", "3, 6-7, 12-15"]);
    assert_eq!(drain::<Gpr32>(&x64(SysV, "apxf")), ["0-2, 6-11", "3, 12-15"]);
    assert_eq!(drain::<YmmEx>(&x64(SysV, "x86-64-v3")), ["0-15", ""]);
    assert_eq!(drain::<Zmm>(&x64(Win64, "x86-64-v4")), ["0-5, 16-31", "6-15"]);
    assert_eq!(drain::<x86::Mask>(&x64(SysV, "x86-64-v4")), ["1-7", ""]);
    assert_eq!(drain::<x86::Mask>(&x64(SysV, "x86-64-v3")), ["", ""]);
    assert_eq!(drain::<arm::X>(&aarch64(aarch64::Abi::Aapcs64)), ["0-15", "19-28"]);
    assert_eq!(drain::<arm::Z>(&aarch64(aarch64::Abi::Apple)), ["0-7, 16-31", "8-15"]);
    assert_eq!(drain::<arm::P>(&aarch64(aarch64::Abi::Windows)), ["0-15", ""]);
    assert_eq!(drain::<rv::Gpr>(&riscv()), ["5, 7, 10-17, 28-31", "9, 18-27"]);
    assert_eq!(drain::<rv::Fpr>(&riscv()), ["0-7, 10-17, 28-31", "8-9, 18-27"]);
    assert_eq!(drain::<rv::Vr>(&riscv()), ["1-31", ""]);
}

#[test]
fn each_misuse_has_an_error_that_names_the_register() {
    let manager = x64(x64::Abi::SysV, "x86-64-v3");
    let (rax, line) = (manager.alloc_given(RAX).unwrap(), line!());
    let in_use = manager.alloc_given(AL).unwrap_err();
    assert!(matches!(in_use, Error::InUse(_)));
    assert!(in_use.to_string().starts_with(&format!("rax is in use since {}:{line}:", file!())), "{in_use}");

    let guard = manager.guard(rax).unwrap();
    assert!(matches!(manager.free(EAX), Err(Error::Guarded(_))));
    assert!(matches!(manager.guard(rax), Err(Error::Guarded(_))));
    drop(guard);
    let messages = [
        (manager.free(rax).unwrap_err(), "rax is not in use: it was freed already, or never taken"),
        (manager.guard(YMM3).unwrap_err(), "xmm3 is not in use: it was freed already, or never taken"),
        (manager.alloc_given(RBP).unwrap_err(), "rbp is reserved and cannot be handed out"),
        (manager.add_to_pool(RSP).unwrap_err(), "rsp is reserved and cannot be handed out"),
        (manager.alloc_given(R16).unwrap_err(), "the target has no register r16"),
        (manager.free(ZMM16).unwrap_err(), "the target has no register xmm16"),
        (manager.add_to_pool(K0).unwrap_err(), "the target has no register k0"),
        (manager.add_to_pool(RBX).unwrap_err(), "rbx is in the pool already"),
        (manager.alloc_group::<Xmm>(0, 1).unwrap_err(), "size of a group 0 is outside the range 1 to 32"),
        (manager.alloc_group::<Xmm>(2, 3).unwrap_err(), "alignment 3 is not a power of two"),
    ];
    messages.iter().for_each(|(error, message)| assert_eq!(error.to_string(), *message));
}

#[test]
fn an_exhausted_pool_says_who_holds_what() {
    let manager = riscv();
    let (_groups, line) = ([(); 3].map(|()| manager.alloc_group::<rv::Vr>(8, 8).unwrap()), line!());
    let error = manager.alloc_group::<rv::Vr>(8, 8).unwrap_err();
    let Error::Exhausted { class: Vector, count: 8, holders } = &error else { panic!("{error}") };
    assert!(holders.iter().map(|holder| holder.register.register.number).eq(8..32));
    assert!(holders.iter().all(|holder| holder.since.line() == line));
    assert!(error.to_string().starts_with("no 8 consecutive vector registers that fit are free\n  v8 is in use"));
    manager.add_to_pool(rv::V0).unwrap();
    assert_eq!(manager.alloc_group::<rv::Vr>(8, 8).unwrap().first(), rv::V0);
}

#[test]
fn accessors_mark_their_registers_as_used_and_leave_them_reserved() {
    let manager = aarch64(aarch64::Abi::Apple);
    assert_eq!((manager.frame_pointer(), manager.link_register()), (arm::X29, arm::X30));
    assert_eq!((manager.scratch(), manager.platform_register()), ([arm::X16, arm::X17], arm::X18));
    assert_eq!(manager.stack_pointer(), arm::SP);
    assert_eq!(manager.family(General).used.to_string(), "16-18, 29-31");
    assert_eq!(manager.family(General).free.to_string(), "0-15, 19-28");
    assert!(matches!(manager.add_to_pool(arm::X18), Err(Error::NotAllocatable(_))));
    assert_eq!(aarch64(aarch64::Abi::Aapcs64).add_to_pool(arm::X18), Ok(()));

    let manager = riscv();
    let named = [manager.zero(), manager.link_register(), manager.stack_pointer(), manager.global_pointer()];
    assert_eq!(named, [rv::ZERO, rv::RA, rv::SP, rv::GP]);
    assert_eq!([manager.thread_pointer(), manager.scratch(), manager.frame_pointer()], [rv::TP, rv::T1, rv::S0]);
    assert_eq!(manager.v0(), rv::V0);
    assert_eq!([General, Vector, Float].map(|class| manager.family(class).used.0), [0b1_0101_1111, 1, 0]);
}

#[test]
fn a_preserved_register_that_is_saved_already_comes_before_a_fresh_one() {
    let manager = x64(x64::Abi::SysV, "x86-64");
    manager.free(manager.alloc_given(R14).unwrap()).unwrap();
    assert_eq!(manager.alloc_among::<Gpr64>(manager.family(General).preserved), Ok(R14));
    assert_eq!(manager.family(Mask).existing, RegisterSet(0));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_default_target_is_the_host() {
    let manager = RegisterManager::<x64::X64>::default();
    let vectors = if is_x86_feature_detected!("avx512f") { 32 } else { 16 };
    assert_eq!(manager.family(Vector).existing.iter().count(), vectors);
    assert_eq!(manager.features().contains(opsmith_x64::Feature::AVX2), is_x86_feature_detected!("avx2"));
}

/// Random requests through two views of one family. The model is a map from number to owner.
fn against_the_model<A: RegisterType, B: RegisterType<Isa = A::Isa>>(manager: RegisterManager<A::Isa>, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pool: Vec<u8> = manager.family(A::CLASS).free.iter().collect();
    let (mut owners, mut ever) = (BTreeMap::new(), 0_u64);
    let (mut guards, mut groups) = (Vec::new(), Vec::new());
    for _ in 0..4000 {
        let is_free = |number: u8| pool.contains(&number) && !owners.contains_key(&number);
        let Ok(named) = B::from_number(random.u8(..32)) else { continue };
        let number = named.machine().number;
        let (owner, granted): (_, Vec<u8>) = match random.u8(..9) {
            0 | 1 => {
                let guard = manager.scoped::<A>();
                assert_eq!(guard.is_ok(), A::NUMBERS.iter().any(is_free));
                let granted = guard.iter().map(|guard| guard.machine().number).collect();
                guards.extend(guard);
                ("guard", granted)
            }
            2 => {
                assert_eq!(manager.alloc_given(named).is_ok(), is_free(number));
                ("plain", is_free(number).then_some(number).into_iter().collect())
            }
            3 => {
                let (count, alignment) = (random.u8(1..=8), 1 << random.u8(..4));
                let fits = |first: u8| (first..first + count).all(|at| A::NUMBERS.contains(at) && is_free(at));
                let group = manager.alloc_group::<A>(count, alignment);
                assert_eq!(group.is_ok(), (0..32).step_by(alignment.into()).any(fits));
                let granted: Vec<_> =
                    group.iter().flat_map(|group| group.iter()).map(|at| at.machine().number).collect();
                if let Some(&first) = granted.first() {
                    assert!(first % alignment == 0 && granted.iter().copied().eq(first..first + count));
                }
                groups.extend(group.map(|group| manager.guard(group).unwrap()));
                ("guard", granted)
            }
            4 => {
                let is_plain = owners.get(&number) == Some(&"plain");
                assert_eq!(manager.free(named).is_ok(), is_plain);
                owners.retain(|&held, _| !is_plain || held != number);
                continue;
            }
            5 | 6 if !guards.is_empty() => {
                owners.remove(&guards.swap_remove(random.usize(..guards.len())).machine().number);
                continue;
            }
            7 if !groups.is_empty() => {
                let group = groups.swap_remove(random.usize(..groups.len()));
                group.iter().for_each(|member| _ = owners.remove(&member.machine().number));
                continue;
            }
            8 if is_free(number) => {
                manager.reserve(named).unwrap();
                pool.retain(|&member| member != number);
                continue;
            }
            _ => {
                if manager.add_to_pool(named).is_ok() {
                    assert!(!pool.contains(&number));
                    pool.push(number);
                }
                continue;
            }
        };
        for number in granted {
            assert!(pool.contains(&number), "register {number} is not in the pool");
            assert_eq!(owners.insert(number, owner), None, "register {number} is owned twice");
            ever |= 1 << number;
        }
        let family = manager.family(A::CLASS);
        assert!(family.in_use.iter().eq(owners.keys().copied()));
        assert_eq!(family.free.0, pool.iter().filter(|at| !owners.contains_key(at)).map(|at| 1 << at).sum::<u64>());
        assert_eq!((family.used.0, manager.is_in_use(named)), (ever, owners.contains_key(&number)));
    }
}

#[test]
fn no_register_is_ever_owned_twice() {
    for seed in 0..4 {
        against_the_model::<Gpr32, Gpr8Ex>(x64(x64::Abi::Win64, "apxf"), seed);
        against_the_model::<Zmm, Xmm>(x64(x64::Abi::SysV, "x86-64-v4"), seed);
        against_the_model::<WriteMask, x86::Mask>(x64(x64::Abi::SysV, "x86-64-v4"), seed);
        against_the_model::<arm::X, arm::W>(aarch64(aarch64::Abi::Aapcs64), seed);
        against_the_model::<arm::Z, arm::S>(aarch64(aarch64::Abi::Apple), seed);
        against_the_model::<arm::P, arm::PN>(aarch64(aarch64::Abi::Windows), seed);
        against_the_model::<rv::Gpr, rv::Gpr>(riscv(), seed);
        against_the_model::<rv::Fpr, rv::Fpr>(riscv(), seed);
        against_the_model::<rv::Vr, rv::Vr>(riscv(), seed);
    }
}

#[test]
fn the_target_decides_how_many_registers_a_family_has() {
    fn counts<I: Isa>(manager: &RegisterManager<I>) -> [u8; 4] {
        [General, Vector, Mask, Float].map(|class| manager.register_count(class))
    }
    for (features, has, expected) in [
        ("x86-64-v3", [false, false], [16, 16, 0, 0]),
        ("x86-64-v4", [false, true], [16, 32, 8, 0]),
        ("x86-64-v3,apxf", [true, false], [32, 16, 0, 0]),
    ] {
        let manager = x64(x64::Abi::SysV, features);
        assert_eq!(([manager.has_apx(), manager.has_avx512()], counts(&manager)), (has, expected), "{features}");
    }
    assert_eq!(counts(&aarch64(aarch64::Abi::Aapcs64)), [32, 32, 16, 0]);
    assert_eq!(counts(&riscv()), [32, 32, 0, 32]);
}

#[test]
fn a_number_is_in_use_only_in_its_family_and_while_it_is_held() {
    let manager = x64(x64::Abi::SysV, "x86-64-v4");
    let in_use = |class| Vec::from_iter((0..=u8::MAX).filter(|&number| manager.is_number_in_use(class, number)));
    manager.alloc_given(ECX).unwrap();
    manager.alloc_given(ZMM17).unwrap();
    assert_eq!([General, Vector, Mask, RegisterClass::Tile].map(in_use), [vec![1], vec![17], vec![], vec![]]);
    manager.free(RCX).unwrap();
    assert!(!manager.is_number_in_use(General, 1));
}
