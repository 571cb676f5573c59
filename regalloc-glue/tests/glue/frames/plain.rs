//! What a frame and a function builder do with instructions that were not written for them, and with another
//! function's labels, slots and registers.

use opsmith_core::{Label, Symbol, Target};
use opsmith_regalloc_glue::RegisterClass::General;
use opsmith_regalloc_glue::aarch64::Aarch64;
use opsmith_regalloc_glue::riscv::Riscv64;
use opsmith_regalloc_glue::x64::X64;
use opsmith_regalloc_glue::*;

use super::machine::Machine;

type Emitted = Result<(), opsmith_core::Error>;

/// Instructions of the assembler itself.
trait Plain: Machine {
    /// `uname`, and the registers of its number, its argument and its result.
    const UNAME: (u128, [u8; 3]);

    fn ret(a: &mut Self::Assembler) -> Emitted;
    /// Into the assembler's buffer, as into any sink.
    fn encode_ret(a: &mut Self::Assembler) -> Emitted;
    fn call(a: &mut Self::Assembler, callee: Label) -> Emitted;
    fn jump(a: &mut Self::Assembler, target: Target) -> Emitted;
    fn move_stack_pointer(a: &mut Self::Assembler, by: i32) -> Emitted;
    fn clear(a: &mut Self::Assembler, register: u8) -> Emitted;
    fn system_call() -> Self::Inst;
    fn store(value: Virtual, address: Virtual) -> Self::Inst;
}

impl Plain for X64 {
    const UNAME: (u128, [u8; 3]) = (63, [0, 7, 0]);

    fn ret(a: &mut Self::Assembler) -> Emitted {
        a.ret()
    }
    fn call(a: &mut Self::Assembler, callee: Label) -> Emitted {
        a.call(callee)
    }
    fn encode_ret(a: &mut Self::Assembler) -> Emitted {
        <opsmith_x64::forms::retq_zo>::new().encode(&mut **a)
    }
    fn jump(a: &mut Self::Assembler, target: Target) -> Emitted {
        match target {
            Target::Label(label) => a.jump(label),
            _ => a.jmp(Symbol::new(0)?),
        }
    }
    fn move_stack_pointer(a: &mut Self::Assembler, by: i32) -> Emitted {
        a.add(opsmith_x64::registers::RSP, by)
    }
    fn clear(a: &mut Self::Assembler, register: u8) -> Emitted {
        a.mov(opsmith_x64::registers::Gpr32::new(register)?, 0)
    }
    fn system_call() -> Self::Inst {
        opsmith_x64::forms::syscall_zo::new().into()
    }
    fn store(value: Virtual, address: Virtual) -> Self::Inst {
        use opsmith_x64::registers::Gpr64;
        opsmith_x64::forms::movq_mr::new(opsmith_x64::mem(Gpr64::of(address)), Gpr64::of(value)).into()
    }
}

impl Plain for Aarch64 {
    const UNAME: (u128, [u8; 3]) = (160, [8, 0, 0]);

    fn ret(a: &mut Self::Assembler) -> Emitted {
        a.ret()
    }
    fn call(a: &mut Self::Assembler, callee: Label) -> Emitted {
        a.bl(callee)
    }
    fn encode_ret(a: &mut Self::Assembler) -> Emitted {
        <opsmith_aarch64::forms::ret>::new().encode(&mut **a)
    }
    fn jump(a: &mut Self::Assembler, target: Target) -> Emitted {
        match target {
            Target::Label(label) => a.jump(label),
            _ => a.b(Symbol::new(0)?),
        }
    }
    fn move_stack_pointer(a: &mut Self::Assembler, by: i32) -> Emitted {
        a.add(opsmith_aarch64::registers::SP, opsmith_aarch64::registers::SP, by)
    }
    fn clear(a: &mut Self::Assembler, register: u8) -> Emitted {
        a.mov(opsmith_aarch64::registers::X::new(register)?, 0)
    }
    fn system_call() -> Self::Inst {
        opsmith_aarch64::forms::svc_imm::new(0).into()
    }
    fn store(value: Virtual, address: Virtual) -> Self::Inst {
        use opsmith_aarch64::registers::X;
        opsmith_aarch64::forms::str_x_at_x::new(X::of(value), X::of(address)).into()
    }
}

impl Plain for Riscv64 {
    const UNAME: (u128, [u8; 3]) = (160, [17, 10, 10]);

    fn ret(a: &mut Self::Assembler) -> Emitted {
        a.ret()
    }
    fn call(a: &mut Self::Assembler, callee: Label) -> Emitted {
        a.call(callee)
    }
    fn encode_ret(a: &mut Self::Assembler) -> Emitted {
        use opsmith_riscv::{forms::jalr, registers::*};
        opsmith_riscv::Inst::from(jalr::new(ZERO, RA + 0)).encode(&mut **a)
    }
    fn jump(a: &mut Self::Assembler, target: Target) -> Emitted {
        match target {
            Target::Label(label) => a.jump(label),
            _ => a.j(Symbol::new(0)?),
        }
    }
    fn move_stack_pointer(a: &mut Self::Assembler, by: i32) -> Emitted {
        a.addi(opsmith_riscv::registers::SP, opsmith_riscv::registers::SP, by)
    }
    fn clear(a: &mut Self::Assembler, register: u8) -> Emitted {
        a.li(opsmith_riscv::registers::Gpr::new(register)?, 0)
    }
    fn system_call() -> Self::Inst {
        opsmith_riscv::forms::ecall::new().into()
    }
    fn store(value: Virtual, address: Virtual) -> Self::Inst {
        use opsmith_riscv::registers::Gpr;
        opsmith_riscv::forms::sd::new(Gpr::of(value), opsmith_riscv::mem(Gpr::of(address))).into()
    }
}

fn general(number: u8) -> MachineRegister {
    MachineRegister { class: General, number }
}

fn word(data: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(data.as_chunks().0[index])
}

fn setup<M: Machine>(abi: M::Abi) -> (M::Assembler, RegisterManager<M>, Signature<M>) {
    (M::assembler(), RegisterManager::new(abi, M::features()), Signature::new(abi, &[], &[]).unwrap())
}

#[track_caller]
fn assert_refused<T, E: ToString>(result: Result<T, E>, words: &str) {
    let error = result.err().map(|error| error.to_string());
    assert!(error.as_ref().is_some_and(|error| error.contains(words)), "{error:?}");
}

/// The body overwrites every preserved register without the manager, calls, and ends in one of several ways.
fn plain_instructions_work<M: Plain>(abi: M::Abi, ending: fn(&mut M::Assembler) -> Emitted) {
    let preserved: Vec<_> = M::preserved(abi).into_iter().map(|it| it.0).filter(|it| it.class == General).collect();
    // An area has a word for each register.
    const AREA: usize = 32;
    let (hosts, canaries, after, in_callee) = (0, AREA, 2 * AREA, 3 * AREA);
    let mut data = vec![0; 8 * 4 * AREA];
    fastrand::Rng::with_seed(1).fill(&mut data);
    let stack_pointer = general(M::STACK_POINTER);
    let result = M::run(&data, |base| {
        let access = |is_store, area: usize, registers: &[MachineRegister]| -> String {
            registers
                .iter()
                .map(|&it| M::access(is_store, it, base + 8 * (area as u64 + u64::from(it.number))))
                .collect()
        };
        let all = [&preserved[..], &[stack_pointer], M::LINK.map(general).as_slice()].concat();
        let before = access(true, hosts, &all) + &access(false, canaries, &preserved);
        let harness =
            format!("{before}{} 1f\n{}{}ret; 1:", M::CALL, access(true, after, &all), access(false, hosts, &all));
        let (mut a, manager, signature) = setup::<M>(abi);
        a.data(&M::assemble(&harness)).unwrap();
        let (frame, callee) = (Frame::begin(&mut a, &manager, "f", &signature).unwrap(), a.label());
        let changed = preserved.iter().filter(|it| it.number != M::FRAME_POINTER);
        changed.for_each(|register| M::clear(&mut a, register.number).unwrap());
        M::call(&mut a, callee).and_then(|()| ending(&mut a)).unwrap();
        frame.end(&mut a).unwrap();
        a.bind(callee).unwrap();
        a.data(&M::assemble(&(access(true, in_callee, &[stack_pointer]) + "ret"))).unwrap();
        a.finish_and_clear().unwrap()
    });
    let at = |area, register: MachineRegister| word(&result, area + usize::from(register.number));
    preserved.iter().for_each(|&register| assert_eq!(at(canaries, register), at(after, register), "{register:?}"));
    assert_eq!(at(hosts, stack_pointer), at(after, stack_pointer));
    // The harness was itself called, and on x86-64 has not aligned the stack again.
    let pushed = if M::LINK.is_none() { 8 } else { 0 };
    let at_entry = at(hosts, stack_pointer) - pushed;
    assert_eq!((at_entry - at(in_callee, stack_pointer)) % 16, 0);
}

fn jump_to_the_end<M: Plain>(a: &mut M::Assembler) -> Emitted {
    let end = a.label();
    M::jump(a, end.into()).and_then(|()| a.bind(end))
}

fn what_cannot_work_is_refused<M: Plain>(abi: M::Abi) {
    let (mut a, manager, signature) = setup::<M>(abi);
    let mut frame = Frame::begin(&mut a, &manager, "f", &signature).unwrap();
    assert_refused(M::move_stack_pointer(&mut a, -16), "changes the stack pointer");
    frame.unchecked(&mut a, |a| M::move_stack_pointer(a, -16).and_then(|()| M::move_stack_pointer(a, 16))).unwrap();
    frame.slot(64, 8).unwrap();
    M::jump(&mut a, Symbol::new(0).unwrap().into()).unwrap();
    assert_refused(frame.end(&mut a), "would skip the epilogue");
    M::move_stack_pointer(&mut a, 16).unwrap();
    assert_eq!(a.finish_and_clear().unwrap().listing().to_string().lines().count(), 1);

    let mut frame = Frame::begin(&mut a, &manager, "f", &signature).unwrap();
    frame.slot(64, 8).unwrap();
    M::jump(&mut a, frame.entry().into()).unwrap();
    frame.end(&mut a).unwrap();
    assert_refused(a.finish_and_clear(), "would skip the epilogue");
}

fn nothing_of_another_function_is_taken<M: Plain>(abi: M::Abi) {
    let (mut a, manager, signature) = setup::<M>(abi);
    let (mut other, register) = (M::assembler(), manager.alloc::<M::General>().unwrap());
    let (foreign, stale, stale_constant) = (other.label(), a.label(), a.constant(&[1; 8], 8).unwrap());
    let mut frame = Frame::begin(&mut a, &manager, "f", &signature).unwrap();
    let slot = frame.slot(8, 8).unwrap();
    assert_refused(frame.ret(&mut other, &[]), "another assembler");
    frame.end(&mut a).unwrap();
    let mut f = FunctionBuilder::new(&mut a, &manager, "g", &signature).unwrap();
    let value = f.value::<M::General>();
    f.ret(&[]).and_then(|()| f.finish()).unwrap();
    a.finish_and_clear().unwrap();

    // Each has a namesake now.
    (0..8).map(|_| a.label()).collect::<Vec<_>>().into_iter().for_each(|label| a.bind(label).unwrap());
    for label in [foreign, stale, stale_constant] {
        assert_refused(M::jump(&mut a, label.into()), "not made by this buffer");
        assert_refused(M::call(&mut a, label), "not made by this buffer");
        assert_refused(a.bind(label), "not made by this buffer");
    }
    let mut frame = Frame::begin(&mut a, &manager, "f", &signature).unwrap();
    frame.slot(8, 8).unwrap();
    assert_refused(frame.load(&mut a, register, slot, 0), "another");
    frame.end(&mut a).unwrap();
    let mut f = FunctionBuilder::new(&mut a, &manager, "g", &signature).unwrap();
    let (own, _) = (f.value::<M::General>(), f.slot(8, 8).unwrap());
    assert_refused(f.constant(value, 1), "no register of this function");
    assert_refused(f.emit(M::store(value.into(), own.into())), "no register of this function");
    assert_refused(f.slot_address(own, slot, 0), "another");
    assert_refused(f.address(own, stale), "not made by this buffer");
    f.jump(foreign);
    assert_refused(f.finish(), "not made by this buffer");
    assert_refused(a.finish_and_clear().unwrap().offset(stale), "not made by");
}

/// Runs a function of the builder, which gets the address of the data.
fn run_built<M: Machine>(
    abi: M::Abi,
    bytes: usize,
    build: impl Fn(&mut FunctionBuilder<'_, M>, u64) -> Result<(), Error>,
) -> Vec<u8> {
    M::run(&vec![0xAA; bytes], |base| {
        let (mut a, manager, signature) = setup::<M>(abi);
        let mut f = FunctionBuilder::new(&mut a, &manager, "f", &signature).unwrap();
        build(&mut f, base).and_then(|()| f.finish()).unwrap();
        a.finish_and_clear().unwrap()
    })
}

fn a_system_call_gets_its_operands<M: Plain>(abi: M::Abi) {
    let data = run_built::<M>(abi, 512, |f, base| {
        let [number, argument, result] = M::UNAME.1.map(|it| pinned(M::General::from_number(it).unwrap()));
        let address = f.value::<M::General>();
        f.constant(address, base.into())?;
        f.constant(number, M::UNAME.0)?;
        f.constant(argument, (base + 8).into())?;
        f.emit(M::system_call())?;
        f.emit(M::store(result.into(), address.into()))?;
        f.ret(&[])
    });
    assert_eq!((word(&data, 0), &data[8..14]), (0, &b"Linux\0"[..]));
}

/// The function has no frame, so it can call the block.
fn a_block_whose_address_is_taken_stays<M: Plain>(abi: M::Abi) {
    let data = M::run(&[0; 8], |base| {
        let (mut a, manager, nothing) = setup::<M>(abi);
        let (giving, inner) = (Signature::new(abi, &[], &[Type::I64]).unwrap(), a.label());
        let mut f = FunctionBuilder::new(&mut a, &manager, "outer", &nothing).unwrap();
        let [address, value] = [(); 2].map(|()| f.value::<M::General>());
        f.call(inner, &giving, &[], &[address.into()]).unwrap();
        f.call(Callee::Register(address.into()), &giving, &[], &[value.into()]).unwrap();
        f.constant(address, base.into()).unwrap();
        f.emit(M::store(value.into(), address.into())).unwrap();
        f.ret(&[]).and_then(|()| f.finish()).unwrap();

        a.bind(inner).unwrap();
        let manager = RegisterManager::new(abi, M::features());
        let mut f = FunctionBuilder::new(&mut a, &manager, "inner", &giving).unwrap();
        let (result, [taken, dead]) = (f.value::<M::General>(), [f.label(), f.label()]);
        f.address(result, taken).and_then(|()| f.ret(&[result.into()])).unwrap();
        for (label, number) in [(dead, 222), (taken, 111)] {
            f.bind(label);
            f.constant(result, number).and_then(|()| f.ret(&[result.into()])).unwrap();
        }
        f.finish().unwrap();
        a.finish_and_clear().unwrap()
    });
    assert_eq!(word(&data, 0), 111);
}

macro_rules! machines {
    ($($(#[$needs:meta])* $name:ident: $machine:ident $abi:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            $(#[$needs])*
            fn a_frame_fits_plain_returns_calls_and_writes() {
                for ending in [$machine::ret, $machine::encode_ret, |_: &mut _| Ok(()), jump_to_the_end::<$machine>] {
                    plain_instructions_work::<$machine>($abi, ending);
                }
            }

            #[test]
            fn a_frame_refuses_to_be_left_or_moved() {
                what_cannot_work_is_refused::<$machine>($abi);
            }

            #[test]
            fn labels_slots_and_registers_of_others_are_refused() {
                nothing_of_another_function_is_taken::<$machine>($abi);
            }

            #[test]
            $(#[$needs])*
            fn a_system_call_has_its_operands_and_its_result() {
                a_system_call_gets_its_operands::<$machine>($abi);
            }

            #[test]
            $(#[$needs])*
            fn a_block_can_be_entered_by_its_address() {
                a_block_whose_address_is_taken_stays::<$machine>($abi);
            }
        }
    )*};
}

machines! {
    on_x64: X64 x64::Abi::SysV;
    #[ignore = "needs qemu-user"]
    on_aarch64: Aarch64 aarch64::Abi::Aapcs64;
    #[ignore = "needs qemu-user"]
    on_riscv: Riscv64 riscv::Abi::Lp64d;
}
