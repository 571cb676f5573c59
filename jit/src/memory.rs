//! Memory that is written once and then run, and what each processor needs in between.

use std::io;

pub(crate) use pages::Pages;
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
pub(crate) use pages::Writable;

/// Repeated, this is an instruction that faults.
pub(crate) const TRAP: u8 = if cfg!(target_arch = "x86_64") { 0xCC } else { 0 };

/// Whether [`synchronize`] knows this processor and system.
pub(crate) const IS_SUPPORTED: bool = cfg!(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", any(target_os = "linux", target_os = "android", target_os = "macos")),
    all(target_arch = "riscv64", target_os = "linux"),
));

#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod pages {
    use std::io;

    use memmap2::{Mmap, MmapMut};

    #[derive(Debug)]
    pub struct Pages(Mmap);

    impl Pages {
        /// Maps `len` bytes, has `write` fill them, and makes them executable.
        pub fn new<T>(len: usize, write: impl FnOnce(&mut [u8]) -> T) -> io::Result<(Self, T)> {
            let mut memory = MmapMut::map_anon(len)?;
            let result = write(&mut memory);
            let memory = memory.make_exec()?;
            super::synchronize(&memory)?;
            Ok((Self(memory), result))
        }

        pub fn bytes(&self) -> &[u8] {
            &self.0
        }
    }
}

/// The hardened runtime runs only `MAP_JIT` memory, which each thread sees as either writable or executable.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod pages {
    use std::{io, ptr, slice};

    #[derive(Debug)]
    pub struct Pages {
        address: usize,
        len: usize,
    }

    impl Pages {
        /// Maps `len` bytes, has `write` fill them, and makes them executable.
        pub fn new<T>(len: usize, write: impl FnOnce(&mut [u8]) -> T) -> io::Result<(Self, T)> {
            let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
            // SAFETY: a new anonymous mapping touches no memory that is in use.
            let start = unsafe { libc::mmap(ptr::null_mut(), len, protection, flags, -1, 0) };
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let pages = Self { address: start.expose_provenance(), len };
            let writable = Writable::new();
            // SAFETY: the mapping has `len` zeroed bytes, this thread may write them, and nothing else refers to them.
            let result = write(unsafe { slice::from_raw_parts_mut(start.cast(), len) });
            drop(writable);
            super::synchronize(pages.bytes())?;
            Ok((pages, result))
        }

        pub fn bytes(&self) -> &[u8] {
            // SAFETY: the mapping is readable, and neither changes nor ends while `self` lives.
            unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(self.address), self.len) }
        }
    }

    impl Drop for Pages {
        fn drop(&mut self) {
            // SAFETY: this is the whole mapping, and every reference into it borrows from `self`.
            unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.address), self.len) };
        }
    }

    /// While it lives, this thread can write `MAP_JIT` memory and cannot run it. A panic ends that too.
    pub struct Writable;

    impl Writable {
        pub fn new() -> Self {
            // SAFETY: it changes only this thread's permissions.
            unsafe { libc::pthread_jit_write_protect_np(0) };
            Self
        }
    }

    impl Drop for Writable {
        fn drop(&mut self) {
            // SAFETY: as in `new`.
            unsafe { libc::pthread_jit_write_protect_np(1) };
        }
    }
}

/// Makes all threads see `code`, which has just been written into memory that may have run other code.
pub(crate) fn publish(code: &[u8]) -> io::Result<()> {
    synchronize(code)?;
    // Another core may have fetched the old bytes already, and only its own `isb` drops them.
    #[cfg(all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")))]
    {
        const SYNC_CORE: libc::c_int = 1 << 5;
        const REGISTER_SYNC_CORE: libc::c_int = 1 << 6;
        // SAFETY: the call changes no memory.
        let succeeds = |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0;
        if !(succeeds(SYNC_CORE) || succeeds(REGISTER_SYNC_CORE) && succeeds(SYNC_CORE)) {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Makes instruction fetches see `code`, which has just been written.
#[cfg(all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")))]
fn synchronize(code: &[u8]) -> io::Result<()> {
    use std::arch::asm;
    let range = code.as_ptr_range();
    let lines = |log_words: usize| {
        let size = 4 << (log_words & 15);
        (range.start.addr() & !(size - 1)..range.end.addr()).step_by(size)
    };
    // SAFETY: Linux lets programs read the cache type register, and clean and invalidate lines that they can read.
    unsafe {
        let caches: usize;
        asm!("mrs {}, ctr_el0", out(reg) caches, options(nomem, nostack, preserves_flags));
        // The bits IDC and DIC say that the hardware does the one or the other by itself.
        if caches >> 28 & 1 == 0 {
            lines(caches >> 16).for_each(|line| asm!("dc cvau, {}", in(reg) line, options(nostack, preserves_flags)));
        }
        asm!("dsb ish", options(nostack, preserves_flags));
        if caches >> 29 & 1 == 0 {
            lines(caches).for_each(|line| asm!("ic ivau, {}", in(reg) line, options(nostack, preserves_flags)));
        }
        asm!("dsb ish", "isb", options(nostack, preserves_flags));
    }
    Ok(())
}

#[cfg(all(target_arch = "aarch64", target_os = "macos"))]
fn synchronize(code: &[u8]) -> io::Result<()> {
    unsafe extern "C" {
        fn sys_icache_invalidate(start: *const u8, len: usize);
    }
    // SAFETY: the range is mapped, and its contents stay as they are.
    unsafe { sys_icache_invalidate(code.as_ptr(), code.len()) };
    Ok(())
}

/// `fence.i` would reach only the hart that this thread happens to be on.
#[cfg(all(target_arch = "riscv64", target_os = "linux"))]
fn synchronize(code: &[u8]) -> io::Result<()> {
    const RISCV_FLUSH_ICACHE: libc::c_long = 259;
    let range = code.as_ptr_range();
    // SAFETY: the call changes no memory.
    let status = unsafe { libc::syscall(RISCV_FLUSH_ICACHE, range.start, range.end, 0_usize) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// x86-64 keeps its caches coherent, and other hosts are refused before they get here.
#[cfg(not(any(
    all(target_arch = "aarch64", any(target_os = "linux", target_os = "android", target_os = "macos")),
    all(target_arch = "riscv64", target_os = "linux"),
)))]
fn synchronize(_: &[u8]) -> io::Result<()> {
    Ok(())
}
