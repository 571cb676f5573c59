//! A function that runs out of stack faults on the guard page before it writes below it.

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::{self, Ending, Qemu};
use opsmith_core::Code;
use opsmith_jit::Executable;
use opsmith_regalloc_glue::*;

use super::machine::Machine;

const PAGE: usize = 4096;
/// The data has what lies below the guard page, that page, and one page of stack.
const BELOW: usize = 8 * PAGE;
const DATA_BYTES: usize = BELOW + 2 * PAGE;
/// The bytes of a frame's slot, and its callee's arguments. Each takes more than a page.
const SHAPES: [(usize, usize); 4] = [(1008, 520), (1008, 1100), (4000, 140), (3 * PAGE, 0)];

/// Runs each shape with several amounts of free stack. `enter` gives the assembly that leaves that amount.
fn check<M: Machine>(abi: M::Abi, enter: impl Fn(usize) -> String, run: impl Fn(Code) -> Vec<u8>) {
    for ((slot_bytes, arguments), room) in
        SHAPES.into_iter().flat_map(|it| [16, 1040, 1072, 2048, 4080].map(|room| (it, room)))
    {
        let (mut a, manager) = (M::assembler(), RegisterManager::<M>::new(abi, M::features()));
        a.data(&M::assemble(&enter(room))).unwrap();
        let [own, callee] = [0, arguments].map(|count| Signature::new(abi, &vec![Type::I64; count], &[]).unwrap());
        let mut frame = Frame::begin(&mut a, &manager, "f", &own).unwrap();
        frame.slot(slot_bytes, 16).unwrap();
        frame.call(&mut a, frame.entry(), &callee, &vec![7.into(); arguments], &[]).unwrap();
        frame.ret(&mut a, &[]).and_then(|()| frame.end(&mut a)).unwrap();
        let below = run(a.finish_and_clear().unwrap());
        assert!(below[..BELOW].iter().all(|&byte| byte == 1), "{slot_bytes} bytes, {arguments} arguments, room {room}");
    }
}

#[test]
fn x64_frames_stop_at_the_guard_page() {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
    // SAFETY: the mapping is fresh, and only a child process runs on it.
    unsafe {
        let data = libc::mmap(std::ptr::null_mut(), DATA_BYTES, access, kind, -1, 0).cast::<u8>();
        data.write_bytes(1, DATA_BYTES);
        assert_eq!(libc::mprotect(data.add(BELOW).cast(), PAGE, libc::PROT_NONE), 0);
        let enter = |room| format!("movabsq ${}, %rsp; call 1f; 1:", data.addr() + BELOW + PAGE + room);
        let run = |code| {
            let (executable, mut status) = (Executable::new(code).unwrap(), 0);
            let child = libc::fork();
            if child == 0 {
                libc::prctl(libc::PR_SET_DUMPABLE, 0);
                libc::signal(libc::SIGSEGV, libc::SIG_DFL);
                executable.entry::<extern "C" fn()>().call();
                libc::_exit(0);
            }
            libc::waitpid(child, &mut status, 0);
            assert_eq!(libc::WTERMSIG(status), libc::SIGSEGV);
            std::slice::from_raw_parts(data, BELOW).to_vec()
        };
        [x64::Abi::SysV, x64::Abi::Win64].into_iter().for_each(|abi| check::<x64::X64>(abi, enter, run));
        libc::munmap(data.cast(), DATA_BYTES);
    }
}

/// The guard page is the one after the data, and the code maps its stack above that.
const STACK: usize = qemu::DATA_END as usize + PAGE;
/// The number of `mmap`, and its protection and flags for fresh memory at a fixed address.
const MMAP: [u32; 3] = [222, 3, 0x32];

fn emulate(arch: Arch, code: Code) -> Vec<u8> {
    let outcome = Qemu::new(arch).run(code.bytes(), &[1; BELOW]);
    assert_eq!(outcome.ending, Ending::BadAccess);
    outcome.data
}

#[test]
#[ignore = "needs qemu-user"]
fn aarch64_frames_stop_at_the_guard_page() {
    let [number, access, flags] = MMAP;
    let enter = |room| {
        let address = format!("movz x0, {}; movk x0, {}, lsl 16", STACK & 0xFFFF, STACK >> 16);
        format!(
            "{address}; mov x1, {PAGE}; mov x2, {access}; mov x3, {flags}; mov x4, -1; mov x5, 0
                 mov x8, {number}; svc 0; add sp, x0, {room}"
        )
    };
    check::<aarch64::Aarch64>(aarch64::Abi::Aapcs64, enter, |code| emulate(Arch::Aarch64, code));
}

#[test]
#[ignore = "needs qemu-user"]
fn riscv_frames_stop_at_the_guard_page() {
    let [number, access, flags] = MMAP;
    let enter = |room| {
        format!(
            "li a0, {STACK}; li a1, {PAGE}; li a2, {access}; li a3, {flags}; li a4, -1; li a5, 0
                 li a7, {number}; ecall; li sp, {}",
            STACK + room
        )
    };
    check::<riscv::Riscv64>(riscv::Abi::Lp64d, enter, |code| emulate(Arch::Riscv64, code));
}
