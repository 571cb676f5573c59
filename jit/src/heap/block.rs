//! Memory that stays executable while parts of it are written, without a page that is both.

use std::{io, ptr};

use system::Views;

#[derive(Debug)]
pub(super) struct Block {
    /// Where it runs.
    pub address: usize,
    pub len: usize,
    /// Where it is written.
    alias: usize,
    _views: Views,
}

impl Block {
    pub fn new(len: usize) -> io::Result<Self> {
        let (views, [address, alias]) = system::map(len)?;
        Ok(Self { address, len, alias, _views: views })
    }

    /// Has `write` fill the `len` bytes that run at `address`.
    ///
    /// # Safety
    /// They lie within the block, and nothing else uses them meanwhile.
    pub unsafe fn write(&self, address: usize, len: usize, write: impl FnOnce(&mut [u8])) {
        #[cfg(all(target_os = "macos", target_arch = "aarch64"))]
        let _writable = crate::memory::Writable::new();
        let start = ptr::with_exposed_provenance_mut(self.alias + (address - self.address));
        // SAFETY: the alias is writable and initialised, and the caller vouches for the place.
        write(unsafe { std::slice::from_raw_parts_mut(start, len) });
    }
}

/// One view, which each thread sees as either writable or executable.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod system {
    pub type Views = crate::memory::Pages;

    pub fn map(len: usize) -> std::io::Result<(Views, [usize; 2])> {
        Views::new(len, |memory| [memory.as_mut_ptr().expose_provenance(); 2])
    }
}

#[cfg(all(unix, not(all(target_os = "macos", target_arch = "aarch64"))))]
mod system {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::{io, ptr};

    use libc::{MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE, c_int, c_void};

    pub type Views = [View; 2];

    #[derive(Debug)]
    pub struct View {
        address: usize,
        len: usize,
    }

    impl View {
        fn new(len: usize, protection: c_int, file: Option<&File>) -> io::Result<Self> {
            let (flags, file) = file.map_or((MAP_SHARED | libc::MAP_ANON, -1), |file| (MAP_SHARED, file.as_raw_fd()));
            // SAFETY: a new mapping touches no memory that is in use.
            Self::of(unsafe { libc::mmap(ptr::null_mut(), len, protection, flags, file, 0) }, len)
        }

        fn of(start: *mut c_void, len: usize) -> io::Result<Self> {
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            Ok(Self { address: start.expose_provenance(), len })
        }

        fn start(&self) -> *mut c_void {
            ptr::with_exposed_provenance_mut(self.address)
        }
    }

    impl Drop for View {
        fn drop(&mut self) {
            // SAFETY: this is the whole mapping, and every slot in it holds its block.
            unsafe { libc::munmap(self.start(), self.len) };
        }
    }

    pub fn map(len: usize) -> io::Result<(Views, [usize; 2])> {
        let views = cfg_select! {
            target_os = "linux" => anonymous(len).or_else(|_| of_file(len))?,
            _ => of_file(len)?,
        };
        let addresses = views.each_ref().map(|view| view.address);
        Ok((views, addresses))
    }

    /// `perf` reads its map file only for memory that has no file. Emulators may refuse this way to it.
    #[cfg(target_os = "linux")]
    fn anonymous(len: usize) -> io::Result<Views> {
        let alias = View::new(len, PROT_READ | PROT_WRITE, None)?;
        // SAFETY: with an old size of zero, the call maps the same pages again and leaves the first mapping.
        let run = View::of(unsafe { libc::mremap(alias.start(), 0, len, libc::MREMAP_MAYMOVE) }, len)?;
        // SAFETY: nothing refers to the new mapping yet.
        match unsafe { libc::mprotect(run.start(), len, PROT_READ | PROT_EXEC) } {
            0 => Ok([run, alias]),
            _ => Err(io::Error::last_os_error()),
        }
    }

    fn of_file(len: usize) -> io::Result<Views> {
        let file = unnamed_file()?;
        file.set_len(len as u64)?;
        Ok([View::new(len, PROT_READ | PROT_EXEC, Some(&file))?, View::new(len, PROT_READ | PROT_WRITE, Some(&file))?])
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn unnamed_file() -> io::Result<File> {
        // SAFETY: the name is a C string.
        match unsafe { libc::syscall(libc::SYS_memfd_create, c"opsmith".as_ptr(), libc::MFD_CLOEXEC) } {
            ..0 => Err(io::Error::last_os_error()),
            // SAFETY: the descriptor is new, so nothing else owns it.
            descriptor => Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor as c_int) }),
        }
    }

    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    use tempfile::tempfile as unnamed_file;
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
    use std::{io, ptr};

    use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
    use windows_sys::Win32::System::Memory::*;

    pub type Views = [View; 2];

    #[derive(Debug)]
    pub struct View(usize);

    impl View {
        fn new(section: &OwnedHandle, access: FILE_MAP) -> io::Result<Self> {
            // SAFETY: a new view touches no memory that is in use.
            match unsafe { MapViewOfFile(section.as_raw_handle(), access, 0, 0, 0) }.Value {
                start if start.is_null() => Err(io::Error::last_os_error()),
                start => Ok(Self(start.expose_provenance())),
            }
        }
    }

    impl Drop for View {
        fn drop(&mut self) {
            // SAFETY: this is the whole view, and every slot in it holds its block.
            unsafe { UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: ptr::with_exposed_provenance_mut(self.0) }) };
        }
    }

    pub fn map(len: usize) -> io::Result<(Views, [usize; 2])> {
        let size = u32::try_from(len).map_err(io::Error::other)?;
        // SAFETY: a section without a file needs neither attributes nor a name.
        let section = unsafe {
            CreateFileMappingW(INVALID_HANDLE_VALUE, ptr::null(), PAGE_EXECUTE_READWRITE, 0, size, ptr::null())
        };
        if section.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is new, so nothing else owns it. The views keep the section alive.
        let section = unsafe { OwnedHandle::from_raw_handle(section) };
        let views = [View::new(&section, FILE_MAP_READ | FILE_MAP_EXECUTE)?, View::new(&section, FILE_MAP_WRITE)?];
        let addresses = views.each_ref().map(|view| view.0);
        Ok((views, addresses))
    }
}

#[cfg(not(any(unix, windows)))]
mod system {
    pub type Views = ();

    pub fn map(_: usize) -> std::io::Result<(Views, [usize; 2])> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}
