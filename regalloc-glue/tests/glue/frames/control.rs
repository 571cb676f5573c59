//! Tail calls, indirect jumps, cold code and branch protection.

use opsmith_core::Label;
use opsmith_regalloc_glue::Type::I64;
use opsmith_regalloc_glue::allocation::{Allocator, Settings};
use opsmith_regalloc_glue::*;

use super::machine::Machine;

/// Calls `entry` of `write` with the arguments, and gives the data that it has stored into.
fn run<M: Machine>(
    signature: &Signature<M>,
    arguments: impl Fn(u64) -> Vec<u64>,
    write: impl FnOnce(&mut M::Assembler, u64) -> Label,
) -> Vec<u64> {
    let after = M::run(&[0; 4096], |base| {
        let (mut a, manager) = (M::assembler(), RegisterManager::<M>::new(signature.abi(), M::features()));
        let (main, entry) = (Signature::<M>::new(signature.abi(), &[], &[]).unwrap(), a.label());
        let mut frame = Frame::begin(&mut a, &manager, "main", &main).unwrap();
        let inputs: Vec<_> = arguments(base).into_iter().map(Input::from).collect();
        frame.call(&mut a, entry, signature, &inputs, &[]).unwrap();
        frame.ret(&mut a, &[]).and_then(|()| frame.end(&mut a)).unwrap();
        a.pad(4, usize::MAX, opsmith_core::Fill::Byte(0)).and_then(|()| a.bind(entry)).unwrap();
        write(&mut a, base);
        a.finish_and_clear().unwrap()
    });
    after.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}

fn store<M: Machine>(f: &mut FunctionBuilder<'_, M>, value: Virtual, base: u64, index: usize) {
    let address = f.value::<M::General>();
    f.constant(address, (base + 8 * index as u64).into())
        .and_then(|()| f.emit(M::store_word(value, address.into())))
        .unwrap();
}

/// Each function hands its arguments on in reverse, to one that takes more or fewer.
fn tail_calls<M: Machine>(abi: M::Abi, protection: Protection) {
    const COUNTS: [usize; 8] = [3, 14, 9, 300, 2, 21, 20, 40];
    let manager = || RegisterManager::<M>::new(abi, M::features()).protected(protection);
    let signatures =
        COUNTS.map(|count| Signature::<M>::cranelift(abi, CraneliftConvention::Tail, &vec![I64; count], &[]).unwrap());
    let passed = |from: usize, to: usize| (0..to).map(move |at| from - 1 - at % from);
    let first = |_| vec![11, 22, 33];
    let stored = run(&signatures[0], first, |a, base| {
        let labels = COUNTS.map(|_| a.label());
        for (index, count) in COUNTS.into_iter().enumerate() {
            let manager = manager();
            a.pad(4, usize::MAX, opsmith_core::Fill::Byte(0)).and_then(|()| a.bind(labels[index])).unwrap();
            let mut f = FunctionBuilder::new(a, &manager, "link", &signatures[index]).unwrap();
            let own: Vec<Virtual> = (0..count).map(|at| f.argument::<M::General>(at).unwrap().into()).collect();
            // A fresh value in each function shows a place that was mixed up.
            let fresh = f.value::<M::General>();
            f.constant(fresh, 100 + index as u128).unwrap();
            if let Some(&next) = COUNTS.get(index + 1) {
                let mut arguments: Vec<_> = passed(count, next).map(|at| own[at]).collect();
                arguments[next / 2] = fresh.into();
                let address = f.value::<M::General>().into();
                f.address(address, labels[index + 1]).unwrap();
                let callee = match index % 3 {
                    0 => Callee::Register(address),
                    1 => labels[index + 1].into(),
                    _ => f.branch_site(labels[index + 1]).unwrap().into(),
                };
                f.tail_call(callee, &signatures[index + 1], &arguments).unwrap();
            } else {
                own.iter().enumerate().for_each(|(at, &value)| store(&mut f, value, base, at));
                f.ret(&[]).unwrap();
            }
            f.finish().unwrap();
        }
        labels[0]
    });
    let step = |values: Vec<u64>, (index, &next): (u64, &usize)| {
        let mut passed: Vec<_> = passed(values.len(), next).map(|at| values[at]).collect();
        passed[next / 2] = 100 + index;
        passed
    };
    let expected = (0..).zip(&COUNTS[1..]).fold(first(0), step);
    assert_eq!(stored[..expected.len()], expected);
}

/// A threaded interpreter, whose handlers each rotate some of more values than there are registers.
fn indirect_jumps<M: Machine>(abi: M::Abi, seed: u64) {
    const HANDLERS: usize = 12;
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(3..40);
    let mut order: Vec<_> = (0..HANDLERS).collect();
    random.shuffle(&mut order);
    let chosen: Vec<Vec<_>> =
        order.iter().map(|_| (0..random.usize(..6)).map(|_| random.usize(..count)).collect()).collect();
    let (signature, nothing) = (Signature::<M>::new(abi, &[], &[]).unwrap(), |_| Vec::new());
    let stored = run(&signature, nothing, |a, base| {
        let protection = if seed % 2 == 1 { Protection::STANDARD } else { Protection::default() };
        let (manager, helper) = (RegisterManager::<M>::new(abi, M::features()).protected(protection), a.label());
        let mut f = FunctionBuilder::new(a, &manager, "interpret", &signature).unwrap();
        let values: Vec<_> = (0..count).map(|_| f.value::<M::General>()).collect();
        let (labels, done): (Vec<_>, _) = (order.iter().map(|_| f.label()).collect(), f.label());
        let all = [&labels[..], &[done]].concat();
        let go = |f: &mut FunctionBuilder<'_, M>, target: Label, way: u8| match way {
            0 => f.jump(target),
            1 => _ = f.patchable_jump(&[target, done, labels[0]]).unwrap(),
            2 => {
                let index = f.value::<M::General>();
                f.constant(index, 1).and_then(|()| f.jump_table(index, &[done, target], labels[0])).unwrap();
            }
            _ => {
                let address = f.value::<M::General>();
                f.address(address, target).and_then(|()| f.jump_indirect(address, &all)).unwrap();
            }
        };
        values.iter().zip(1..).for_each(|(&value, number)| f.constant(value, number).unwrap());
        go(&mut f, labels[order[0]], 3);
        for (handler, &label) in labels.iter().enumerate() {
            let next = order.iter().skip_while(|&&it| it != handler).nth(1).map_or(done, |&next| labels[next]);
            let (is_cold, calls, way) = (random.bool(), random.u8(..4) == 0, random.u8(..6));
            let body = |f: &mut FunctionBuilder<'_, M>| {
                chosen[handler].array_windows().try_for_each(|&[to, from]| f.copy(values[to], values[from]))?;
                calls.then(|| f.call(helper, &signature, &[], &[])).transpose()?;
                go(f, next, way);
                Ok::<_, Error>(())
            };
            if is_cold {
                f.cold(label, body).unwrap();
            } else {
                f.bind(label);
                body(&mut f).unwrap();
            }
        }
        f.bind(done);
        values.iter().enumerate().for_each(|(at, &value)| store(&mut f, value.into(), base, at));
        f.ret(&[]).unwrap();
        let mut settings = Settings::default();
        settings.allocator = [None, Some(Allocator::SinglePass), Some(Allocator::Regalloc2)][seed as usize % 3];
        let allocated = f.allocate(&settings).unwrap();
        let entry = allocated.check().and_then(|()| allocated.emit()).unwrap();
        a.bind(helper).unwrap();
        let mut frame = Frame::begin(a, &manager, "helper", &signature).unwrap();
        frame.ret(a, &[]).and_then(|()| frame.end(a)).unwrap();
        entry
    });
    let mut expected: Vec<u64> = (1..=count as u64).collect();
    order
        .iter()
        .flat_map(|&handler| chosen[handler].array_windows())
        .for_each(|&[to, from]| expected[to] = expected[from]);
    assert_eq!(stored[..count], expected, "seed {seed}");
}

fn check<M: Machine>(abi: M::Abi) {
    [Protection::default(), Protection::STANDARD].into_iter().for_each(|it| tail_calls::<M>(abi, it));
    (0..30).for_each(|seed| indirect_jumps::<M>(abi, seed));
}

#[test]
fn values_arrive_on_x64() {
    check::<x64::X64>(x64::Abi::SysV);
}

#[test]
#[ignore = "needs qemu-user"]
fn values_arrive_on_aarch64() {
    check::<aarch64::Aarch64>(aarch64::Abi::Aapcs64);
}

#[test]
#[ignore = "needs qemu-user"]
fn values_arrive_on_riscv() {
    check::<riscv::Riscv64>(riscv::Abi::Lp64d);
}

/// The first word at the entry of a leaf, at that of a caller, at a target of an indirect jump and at a table's entry.
fn landings<M: Machine>(manager: &RegisterManager<M>) -> [u32; 4] {
    let (mut a, signature) = (M::assembler(), Signature::<M>::new(manager.abi(), &[I64], &[]).unwrap());
    let mut frame = Frame::begin(&mut a, manager, "leaf", &signature).unwrap();
    let leaf = frame.ret(&mut a, &[]).and_then(|()| frame.end(&mut a)).unwrap();
    let mut f = FunctionBuilder::new(&mut a, manager, "caller", &signature).unwrap();
    let (value, target, case) = (f.argument::<M::General>(0).unwrap(), f.label(), f.label());
    f.jump_indirect(value, &[target]).unwrap();
    f.bind(target);
    f.jump_table(value, &[case], case).unwrap();
    f.bind(case);
    f.call(leaf, &signature, &[value.into()], &[]).and_then(|()| f.ret(&[])).unwrap();
    let (caller, code) = (f.finish().unwrap(), a.finish_and_clear().unwrap());
    [leaf, caller, target, case].map(|label| code.offset(label).unwrap()).map(|offset| {
        assert!(M::LINK.is_none() || offset % 4 == 0 || !manager.protection().landing_pads);
        u32::from_le_bytes(*code.bytes()[offset..].first_chunk().unwrap())
    })
}

#[test]
fn landing_pads_are_where_they_are_asked_for() {
    // From the manuals.
    const ENDBR64: u32 = 0xFA1E_0FF3;
    const LPAD: u32 = 0x17;
    let [bti_c, bti_j, paciasp] = [0xD503_245F, 0xD503_249F, 0xD503_233F];
    let x64 = || RegisterManager::new(x64::Abi::SysV, x64::X64::features());
    assert_eq!(landings(&x64().protected(Protection::STANDARD)), [ENDBR64; 4]);
    assert!(!landings(&x64()).contains(&ENDBR64));
    let aarch64 = RegisterManager::new(aarch64::Abi::Aapcs64, aarch64::Aarch64::features());
    assert_eq!(landings(&aarch64.protected(Protection::STANDARD)), [bti_c, paciasp, bti_j, bti_j]);
    let riscv = |features: &str| landings(&RegisterManager::new(riscv::Abi::Lp64d, features.parse().unwrap()));
    assert_eq!((riscv("rv64gc_zicfilp"), riscv("rv64gc").contains(&LPAD)), ([LPAD; 4], false));
}

#[test]
fn a_call_that_cannot_be_a_tail_call_is_refused() {
    use x64::Abi::{SysV, Win64};
    let refusal = |(abi, count), callee: Signature<x64::X64>, argument: fn(StackSlot) -> Input| {
        let (mut a, manager) = (x64::X64::assembler(), RegisterManager::new(abi, x64::X64::features()));
        let own = Signature::new(abi, &vec![I64; count], &[]).unwrap();
        let mut frame = Frame::begin(&mut a, &manager, "f", &own).unwrap();
        let arguments = vec![argument(frame.slot(64, 8).unwrap()); callee.parameters().len()];
        frame.tail_call(&mut a, frame.entry(), &callee, &arguments).unwrap_err().to_string()
    };
    let (system_v, zero) =
        (|types: &[Type], results: &[Type]| Signature::new(SysV, types, results).unwrap(), |_| 0.into());
    assert!(refusal((SysV, 0), system_v(&[], &[I64]), zero).contains("other results"));
    assert!(refusal((SysV, 8), system_v(&[I64; 9], &[]), zero).contains("more stack"));
    assert!(refusal((Win64, 0), system_v(&[], &[]), zero).contains("preserve"));
    assert!(refusal((SysV, 0), system_v(&[I64], &[]), Input::from).contains("slot"));
    assert!(refusal((SysV, 20), system_v(&[Type::structure(&[I64; 3]).unwrap()], &[]), Input::from).contains("copy"));
}
