//! Random frames run on a stack of their own, with a canary in every register.

use std::iter::repeat_with;

use opsmith_core::{FunctionRecord, UnwindStep};
use opsmith_regalloc_glue::RegisterClass::{Float, General, Mask, Vector};
use opsmith_regalloc_glue::*;

use super::machine::Machine;

const FRAME_BYTES: [usize; 12] = [0, 0, 8, 200, 400, 1000, 1032, 2100, 4096, 9000, 1 << 16, 1 << 20];
const PAGE: usize = 4096;
const UNTOUCHED: u8 = 0xAA;

/// The data starts with one area of each kind, in which each register has a place. The stack follows.
#[derive(Clone, Copy)]
enum Area {
    Hosts,
    Canaries,
    AfterReturn,
    BodyIn,
    BodyOut,
    CalleeJunk,
    AtCallee,
    Slot,
    Stack,
}

fn place(area: Area, register: MachineRegister) -> usize {
    let family = [General, Vector, Mask, Float].iter().position(|&class| class == register.class).unwrap();
    (area as usize * 128 + family * 32 + usize::from(register.number)) * 64
}

fn general(number: u8) -> MachineRegister {
    MachineRegister { class: General, number }
}

fn take<T: RegisterType>(manager: &RegisterManager<T::Isa>, count: usize) -> Vec<MachineRegister> {
    (0..count).map_while(|_| manager.alloc::<T>().ok()).map(T::machine).collect()
}

/// The rule for the caller's stack pointer at `offset`, and the registers that are saved there.
fn rules_at(function: &FunctionRecord, offset: usize) -> ((u16, i32), Vec<(u16, i32)>) {
    let (mut rules, mut remembered) = (((u16::MAX, 0), Vec::new()), Vec::new());
    for &(_, step) in function.unwind.iter().take_while(|(from, _)| *from <= offset) {
        match step {
            UnwindStep::Cfa { register, offset } => rules.0 = (register, offset),
            UnwindStep::Saved { register, offset } => rules.1.push((register, offset)),
            UnwindStep::Restored(register) => rules.1.retain(|saved| saved.0 != register),
            UnwindStep::RememberState => remembered.push(rules.clone()),
            UnwindStep::RestoreState => rules = remembered.pop().unwrap(),
            other => panic!("{other} is not expected"),
        }
    }
    rules
}

fn check<M: Machine>(abi: M::Abi, callee_abi: M::Abi, seed: usize) {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let frame_bytes = FRAME_BYTES[seed % FRAME_BYTES.len()];
    let (makes_call, takes_frame_pointer) = (random.bool(), random.u8(..4) == 0);
    let alignment = if takes_frame_pointer { 16 } else { [1, 8, 16, 64, 4096][random.usize(..5)] };
    let mut count = || if seed == 0 { 0 } else { [0, 1, random.usize(..32), 32, 32][random.usize(..5)] };
    // Without a frame pointer, nothing scalable can be saved around a call.
    let has_vectors = usize::from(!(takes_frame_pointer && makes_call && M::LINK.is_some()));
    let counts = [count(), count() * has_vectors, count() * has_vectors, count() * has_vectors];
    let stack_arguments = [0, 0, 11, 300][random.usize(..4)];

    let stack_start = place(Area::Stack, general(0));
    let mut data: Vec<u8> = repeat_with(|| random.u8(..)).take(stack_start).collect();
    data.resize((stack_start + frame_bytes + 8 * PAGE).next_multiple_of(PAGE), UNTOUCHED);
    // Room for Win64's shadow space.
    let stack_top = data.len() - 64;
    let (stack_pointer, frame_pointer) = (general(M::STACK_POINTER), general(M::FRAME_POINTER));
    let preserved = M::preserved(abi);
    let (mut held, mut floats, mut base, mut code) = (Vec::new(), Vec::new(), 0, None);
    let (mut call_returns_at, mut has_slot) = (None, false);

    let after = M::run(&data, |address| {
        base = address;
        let access = |is_store, area, registers: &[MachineRegister]| -> String {
            let one = |&register| M::access(is_store, register, base + place(area, register) as u64);
            registers.iter().map(one).collect()
        };
        let canaries: Vec<_> = preserved.iter().map(|entry| entry.0).collect();
        let hosts = [&canaries[..], &[stack_pointer], M::LINK.map(general).as_slice()].concat();
        let top = base + stack_top as u64;
        let new_stack = match M::LINK {
            None => format!("movq ${top}, %rsp\n"),
            Some(1) => format!("li sp, {top}\n"),
            _ => format!("movz x16, {}; movk x16, {}, lsl 16; mov sp, x16\n", top & 0xFFFF, top >> 16),
        };
        let harness = [
            access(true, Area::Hosts, &hosts),
            new_stack,
            access(false, Area::Canaries, &canaries),
            format!("{} tested\n", M::CALL),
            access(true, Area::AfterReturn, &hosts),
            access(false, Area::Hosts, &hosts),
            "ret; tested:".into(),
        ];
        let mut a = M::assembler();
        a.data(&M::assemble(&harness.concat())).unwrap();

        let manager = RegisterManager::<M>::new(abi, M::features());
        let signature = Signature::<M>::new(abi, &[], &[]).unwrap();
        let mut frame = Frame::begin(&mut a, &manager, "tested", &signature).unwrap();
        if takes_frame_pointer {
            let register = M::General::from_number(M::FRAME_POINTER).unwrap();
            manager.add_to_pool(register).unwrap();
            held.push(manager.alloc_given(register).unwrap().machine());
        }
        has_slot = frame_bytes != 0;
        let pointer = has_slot.then(|| manager.alloc::<M::General>().unwrap());
        held.extend(take::<M::General>(&manager, counts[0]));
        floats = take::<M::Float>(&manager, counts[1]);
        held.extend(&floats);
        held.extend(match M::whole_bytes(Vector) {
            16 => take::<M::Float>(&manager, counts[2]),
            32 if M::LINK.is_none() => take::<M::Vector>(&manager, counts[2]),
            _ => take::<M::WidestVector>(&manager, counts[2]),
        });
        held.extend(take::<M::Mask>(&manager, counts[3]));
        a.data(&M::assemble(&access(false, Area::BodyIn, &held))).unwrap();
        let slot = pointer.map(|pointer| {
            let slot = frame.slot(frame_bytes, alignment).unwrap();
            frame.address(&mut a, pointer, slot, 0).unwrap();
            [0, frame_bytes - 8].into_iter().for_each(|at| frame.store(&mut a, pointer, slot, at).unwrap());
            (pointer, slot)
        });
        let callee = a.label();
        if makes_call {
            let signature = Signature::<M>::new(callee_abi, &vec![Type::I64; stack_arguments], &[]).unwrap();
            frame.call(&mut a, callee, &signature, &vec![7.into(); stack_arguments], &[]).unwrap();
        }
        a.data(&M::assemble(&access(true, Area::BodyOut, &held))).unwrap();
        if let Some((pointer, slot)) = slot {
            for (index, at) in [0, frame_bytes - 8].into_iter().enumerate() {
                frame.load(&mut a, pointer, slot, at).unwrap();
                let to = base + place(Area::Slot, general(index as u8)) as u64;
                a.data(&M::assemble(&M::access(true, pointer.machine(), to))).unwrap();
            }
        }
        frame.ret(&mut a, &[]).unwrap();
        frame.end(&mut a).unwrap();

        // The callee changes all that it may: of a half-preserved register it keeps the preserved half alone.
        let fresh = RegisterManager::<M>::new(callee_abi, M::features());
        let all = [General, Vector, Mask, Float]
            .into_iter()
            .flat_map(|class| fresh.family(class).free.iter().map(move |number| MachineRegister { class, number }));
        let kept = M::preserved(callee_abi);
        let changed: Vec<_> = all.filter(|register| !kept.iter().any(|entry| entry.0 == *register)).collect();
        let halves = kept.iter().filter(|entry| entry.0.class == Vector && entry.1 < M::whole_bytes(Vector));
        let halve = |number| match M::LINK {
            None => format!("vmovaps %xmm{number}, %xmm{number}\n"),
            _ => format!("fmov d{number}, d{number}\n"),
        };
        let is_win64 = kept.iter().any(|entry| entry.1 == 16);
        let source = [
            access(true, Area::AtCallee, &[&[stack_pointer, frame_pointer], M::LINK.map(general).as_slice()].concat()),
            access(false, Area::CalleeJunk, &changed),
            halves.map(|entry| halve(entry.0.number)).collect(),
            if is_win64 { "movups %xmm0, 8(%rsp); movups %xmm0, 24(%rsp); ret" } else { "ret" }.into(),
        ];
        a.bind(callee).unwrap();
        a.data(&M::assemble(&source.concat())).unwrap();
        let finished = a.finish_and_clear().unwrap();
        let listing = finished.listing().to_string();
        let mut rows =
            listing.lines().skip_while(|row| !row.contains("call") && !row.contains("bl ") && !row.contains("jal"));
        call_returns_at = rows.nth(1).map(|row| usize::from_str_radix(&row[..6], 16).unwrap());
        code.insert(finished).clone()
    });

    let code = code.unwrap();
    let context = format!("seed {seed} under {abi:?}:\n{}", code.listing());
    let bytes = |area, register, count| &after[place(area, register)..][..count];
    let word_at = |at: usize| u64::from_le_bytes(after[at..][..8].try_into().unwrap());
    let offset_in = |area, register| word_at(place(area, register)).wrapping_sub(base) as usize;
    for &(register, count, _) in &preserved {
        let (before, now) = (bytes(Area::Canaries, register, count), bytes(Area::AfterReturn, register, count));
        assert_eq!(before, now, "{register:?} is not preserved, {context}");
    }
    assert_eq!(offset_in(Area::AfterReturn, stack_pointer), stack_top, "{context}");
    for &register in &held {
        let count = if floats.contains(&register) { M::FLOAT_BYTES } else { M::whole_bytes(register.class) };
        assert_eq!(
            bytes(Area::BodyIn, register, count),
            bytes(Area::BodyOut, register, count),
            "{register:?}, {context}"
        );
    }
    if has_slot {
        let [first, last] = [0, 1].map(|index| offset_in(Area::Slot, general(index)));
        assert!(first == last && first % alignment == 0 && first + frame_bytes <= stack_top, "{context}");
    }

    // No page of the stack is passed over.
    let touched = (stack_start..stack_top).step_by(8).filter(|&at| after[at..][..8] != [UNTOUCHED; 8]);
    let touched: Vec<_> = touched.chain([stack_top]).collect();
    assert!(touched.windows(2).all(|pair| pair[1] - pair[0] <= PAGE), "{context}");

    let function = &code.functions()[0];
    let is_on_stack = |register| touched.iter().any(|&at| after[at..][..8] == *bytes(Area::Canaries, register, 8));
    if abi == callee_abi || !makes_call {
        let handed_out = held.iter().filter(|held| preserved.iter().any(|entry| entry.0 == **held));
        let saved = preserved.iter().map(|entry| entry.0).filter(|&register| is_on_stack(register));
        let is_ordinary = |register: &MachineRegister| *register != frame_pointer;
        assert_eq!(saved.filter(is_ordinary).count(), handed_out.copied().filter(is_ordinary).count(), "{context}");
    }
    if makes_call {
        let at_call = offset_in(Area::AtCallee, stack_pointer) + if M::LINK.is_none() { 8 } else { 0 };
        assert_eq!(at_call % 16, 0, "{context}");
        let ((register, offset), saved) = rules_at(function, call_returns_at.unwrap() - 1);
        let from =
            if register == M::dwarf_stack_pointer() { at_call } else { offset_in(Area::AtCallee, frame_pointer) };
        assert_eq!(from + offset as usize, stack_top, "the unwinder's rule is wrong, {context}");
        for &(register, _, dwarf) in &preserved {
            let found = saved.iter().find(|entry| entry.0 == dwarf).map(|entry| word_at(stack_top - -entry.1 as usize));
            let wanted = is_on_stack(register).then(|| word_at(place(Area::Canaries, register)));
            assert_eq!(found, wanted, "the unwinder loses {register:?}, {context}");
        }
    }
    if seed == 0 && held.is_empty() && !makes_call {
        assert!(function.range.len() <= 4, "{context}");
    }
}

#[test]
fn system_v_and_win64_frames_keep_every_canary() {
    use x64::Abi::{SysV, Win64};
    for (abi, callee) in [(SysV, SysV), (Win64, Win64), (SysV, Win64), (Win64, SysV)] {
        (0..96).for_each(|seed| check::<x64::X64>(abi, callee, seed));
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn aapcs64_frames_keep_every_canary() {
    (0..72).for_each(|seed| check::<aarch64::Aarch64>(aarch64::Abi::Aapcs64, aarch64::Abi::Aapcs64, seed));
}

#[test]
#[ignore = "needs qemu-user"]
fn lp64d_frames_keep_every_canary() {
    (0..72).for_each(|seed| check::<riscv::Riscv64>(riscv::Abi::Lp64d, riscv::Abi::Lp64d, seed));
}
