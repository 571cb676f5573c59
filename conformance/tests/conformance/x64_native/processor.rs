//! The host's processor as an oracle: it runs one instruction on a given state.
//!
//! A signal handler exchanges the interrupted context with a stored one. The first `int3` thus enters the instruction,
//! and whatever signal follows comes back. Linux loads and saves every register, so no code of Opsmith's takes part.

#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::{__cpuid_count, _xgetbv};
use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{fmt, io, mem, ptr, slice};

use libc::*;

use super::state::*;

/// Low enough for 32-bit and absolute addresses. The code and each page of data lie between inaccessible pages.
const ARENA: usize = 0x0800_0000;
const CODE: usize = ARENA + PAGE;
/// Every instruction ends here, and `int3` fills the rest of its page.
pub const NEXT: u64 = (CODE + PAGE / 2) as u64;
const INT3: u8 = 0xCC;

pub const fn page_address(page: usize) -> u64 {
    (CODE + 2 * PAGE * (page + 1)) as u64
}

/// Offsets in the standard format of an XSAVE area.
pub mod area {
    pub const MXCSR: usize = 24;
    pub const FLOAT: usize = 32;
    pub const XMM: usize = 160;
    pub const TAGS: usize = 4;
    /// Linux describes the signal frame in these bytes.
    pub const SOFTWARE: usize = 464;
    pub const FRAME_SIZE: usize = 480;
    pub const HEADER: usize = 512;
}

/// The XSAVE components that a `State` holds: x87, SSE, AVX, AVX-512's three and APX's.
const COMPONENTS: u64 = 0xE7 | 1 << 19;

const NUMBERED: [c_int; 16] = [
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9, REG_R10, REG_R11, REG_R12,
    REG_R13, REG_R14, REG_R15,
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The instruction was completed, and execution went on at this address.
    At(u64),
    Raised(Exception),
}

/// An exception's vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Exception(i64);

impl Exception {
    const BREAKPOINT: Self = Self(3);
    pub const INVALID_OPCODE: Self = Self(6);
    pub const STACK: Self = Self(12);
    pub const PROTECTION: Self = Self(13);
    pub const PAGE_FAULT: Self = Self(14);
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::At(NEXT) => f.write_str("goes on"),
            Self::At(address) => write!(f, "goes to {address:#x}"),
            Self::Raised(Exception::INVALID_OPCODE) => f.write_str("raises #UD"),
            Self::Raised(Exception::PROTECTION) => f.write_str("raises #GP"),
            Self::Raised(Exception::PAGE_FAULT) => f.write_str("raises #PF"),
            Self::Raised(Exception(vector)) => write!(f, "raises exception {vector}"),
        }
    }
}

/// The context that is not running.
struct Context {
    general: [greg_t; 23],
    area: [u8; 4 * PAGE],
    is_the_tests: bool,
}

static WAITING: AtomicPtr<Context> = AtomicPtr::new(ptr::null_mut());

/// Runs without a valid fs, so it must not touch thread-local storage.
extern "C" fn exchange(signal: c_int, _: *mut siginfo_t, interrupted: *mut c_void) {
    // SAFETY: Linux passes a context whose `fpregs` is an XSAVE area of the size that it states. `run` has stored a
    // pointer to a context that it does not use until the second exchange.
    unsafe {
        let interrupted = &mut (*interrupted.cast::<ucontext_t>()).uc_mcontext;
        let Some(waiting) = WAITING.load(Ordering::Relaxed).as_mut() else { abort() };
        if !waiting.is_the_tests && signal != SIGTRAP {
            abort();
        }
        waiting.is_the_tests ^= true;
        mem::swap(&mut interrupted.gregs, &mut waiting.general);
        let frame = interrupted.fpregs.cast::<u8>();
        let frame = slice::from_raw_parts_mut(frame, frame.add(area::FRAME_SIZE).cast::<u32>().read() as usize);
        for part in [0..area::SOFTWARE, area::HEADER..frame.len()] {
            frame[part.clone()].swap_with_slice(&mut waiting.area[part]);
        }
    }
}

pub struct Processor {
    context: Box<Context>,
    /// Bytes of a `State`, and their offset in the XSAVE area.
    pieces: Vec<(Range<usize>, usize)>,
    /// The XSAVE components that are loaded and compared.
    pub components: u64,
    thread_pointer: u64,
}

#[track_caller]
fn require(succeeded: bool) {
    assert!(succeeded, "{}", io::Error::last_os_error());
}

impl Processor {
    /// Takes over the signals of the whole process, and stays with the calling thread. The host must have XSAVE.
    pub fn new() -> Self {
        const SIGNAL_STACK: usize = 64 * PAGE;
        let thread_pointer;
        // SAFETY: the mapping replaces nothing, the stack is never freed, and the System V ABI keeps fs's base at fs:0.
        let components = unsafe {
            let flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
            require(mmap(ARENA as _, (2 * PAGES + 3) * PAGE, PROT_NONE, flags, -1, 0) as usize == ARENA);
            require(mprotect(CODE as _, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
            ptr::write_bytes(CODE as *mut u8, INT3, PAGE);
            for page in 0..PAGES {
                require(mprotect(page_address(page) as _, PAGE, PROT_READ | PROT_WRITE) == 0);
            }
            let ss_sp = vec![0_u8; SIGNAL_STACK].leak().as_mut_ptr().cast();
            require(sigaltstack(&stack_t { ss_sp, ss_flags: 0, ss_size: SIGNAL_STACK }, ptr::null_mut()) == 0);
            let mut action: sigaction = mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (exchange as *const () as usize, SA_SIGINFO | SA_ONSTACK);
            for signal in [SIGTRAP, SIGSEGV, SIGBUS, SIGILL, SIGFPE] {
                require(sigaction(signal, &action, ptr::null_mut()) == 0);
            }
            asm!("mov {}, fs:0", out(reg) thread_pointer);
            _xgetbv(0) & COMPONENTS
        };
        let context = Box::new(Context { general: [0; _], area: [0; _], is_the_tests: false });
        Self { context, pieces: pieces(components), components, thread_pointer }
    }

    /// Clears the lanes that the host's vector registers lack.
    pub fn narrow(&self, state: &mut State) {
        let bytes = 16 << (self.components & (1 << 2 | 1 << 6)).count_ones();
        (0..32).for_each(|number| state.0[VECTOR.at(number)][bytes..].fill(0));
    }

    /// Runs `code`, which is one instruction and no system call. Registers that the host lacks keep their values.
    pub fn run(&mut self, code: &[u8], before: &State) -> (Ending, State) {
        const ARCH_SET_FS: u64 = 0x1002;
        let start = NEXT - code.len() as u64;
        self.load(before, start);
        let mut after = before.clone();
        let mut selectors = [0, 3, 4, 5].map(|number| before.get(SEGMENT.at(number)));
        WAITING.store(&raw mut *self.context, Ordering::Relaxed);
        // SAFETY: `new` has mapped the pages. The instruction's addresses are in the arena or random, and the process
        // is a child that exists for this. The second exchange restores every register but the data segments, of which
        // only fs's base matters, and the system call puts that back.
        unsafe {
            ptr::write_bytes((NEXT - 16) as *mut u8, INT3, 16);
            ptr::copy_nonoverlapping(code.as_ptr(), start as *mut u8, code.len());
            let page = |page| slice::from_raw_parts_mut(page_address(page) as *mut u8, PAGE);
            (0..PAGES).for_each(|number| page(number).copy_from_slice(&before.0[MEMORY.at(number)]));
            asm!(
                "mov es, {0:e}", "mov ds, {1:e}", "mov fs, {2:e}", "mov gs, {3:e}",
                "int3",
                "mov {0:e}, es", "mov {1:e}, ds", "mov {2:e}, fs", "mov {3:e}, gs",
                "syscall",
                inout(reg) selectors[0], inout(reg) selectors[1], inout(reg) selectors[2], inout(reg) selectors[3],
                inout("rax") SYS_arch_prctl => _, in("rdi") ARCH_SET_FS, in("rsi") self.thread_pointer,
                out("rcx") _, out("r11") _,
            );
            (0..PAGES).for_each(|number| after.0[MEMORY.at(number)].copy_from_slice(page(number)));
        }
        [0, 3, 4, 5].into_iter().zip(selectors).for_each(|(number, value)| after.set(SEGMENT.at(number), value));
        self.store(&mut after);
        let [address, vector] = [REG_RIP, REG_TRAPNO].map(|register| self.context.general[register as usize]);
        let ending = match Exception(vector) {
            exception if address as u64 == start => Ending::Raised(exception),
            Exception::BREAKPOINT => Ending::At(address as u64 - 1),
            // A branch has left the page, and the fetch from its target has failed.
            _ => Ending::At(address as u64),
        };
        (ending, after)
    }

    fn load(&mut self, state: &State, start: u64) {
        let Context { general, area, .. } = &mut *self.context;
        let mut set = |register: c_int, value: u64| general[register as usize] = value as i64;
        NUMBERED.into_iter().enumerate().for_each(|(number, register)| set(register, state.get(GENERAL.at(number))));
        set(REG_RIP, start);
        set(REG_EFL, state.get(RFLAGS.all()));
        set(REG_CSGSFS, state.get(SEGMENT.at(CODE_SEGMENT)) | state.get(SEGMENT.at(STACK_SEGMENT)) << 48);
        area[..area::HEADER + 64].fill(0);
        area[area::HEADER..][..8].copy_from_slice(&self.components.to_le_bytes());
        for (bytes, offset) in &self.pieces {
            area[*offset..][..bytes.len()].copy_from_slice(&state.0[bytes.clone()]);
        }
        let tags: u8 = (0..8).map(|number| state.0[FLOAT.at(number)][10] << number).sum();
        area[area::TAGS] = tags.rotate_left(top(state));
    }

    fn store(&self, state: &mut State) {
        let Context { general, area, .. } = &*self.context;
        let get = |register: c_int| general[register as usize] as u64;
        NUMBERED.into_iter().enumerate().for_each(|(number, register)| state.set(GENERAL.at(number), get(register)));
        state.set(RFLAGS.all(), get(REG_EFL) & u64::from(RFLAGS_BITS));
        state.set(SEGMENT.at(CODE_SEGMENT), get(REG_CSGSFS));
        state.set(SEGMENT.at(STACK_SEGMENT), get(REG_CSGSFS) >> 48);
        for (bytes, offset) in &self.pieces {
            state.0[bytes.clone()].copy_from_slice(&area[*offset..][..bytes.len()]);
        }
        let tags = area[area::TAGS].rotate_right(top(state));
        for number in 0..8 {
            let register = &mut state.0[FLOAT.at(number)];
            if tags >> number & 1 == 0 { register.fill(0) } else { register[10] = 1 }
        }
    }
}

fn top(state: &State) -> u32 {
    state.get(X87_STATUS.all()) as u32 >> X87_TOP_SHIFT & 7
}

fn pieces(components: u64) -> Vec<(Range<usize>, usize)> {
    let mut pieces = vec![(X87_CONTROL.all(), 0), (X87_STATUS.all(), 2), (MXCSR.all(), area::MXCSR)];
    let mut add = |file: File, numbers: Range<usize>, bytes: Range<usize>, offset: usize, stride: usize| {
        for (index, start) in numbers.map(|number| file.at(number).start).enumerate() {
            pieces.push((start + bytes.start..start + bytes.end, offset + index * stride));
        }
    };
    add(FLOAT, 0..8, 0..10, area::FLOAT, 16);
    add(VECTOR, 0..16, 0..16, area::XMM, 16);
    let extended = [
        (2, VECTOR, 0..16, 16..32),
        (5, MASK, 0..8, 0..8),
        (6, VECTOR, 0..16, 32..64),
        (7, VECTOR, 16..32, 0..64),
        (19, GENERAL, 16..32, 0..8),
    ];
    for (component, file, numbers, bytes) in extended.into_iter().filter(|row| components >> row.0 & 1 != 0) {
        add(file, numbers, bytes.clone(), __cpuid_count(0xD, component).ebx as usize, bytes.len());
    }
    pieces
}
