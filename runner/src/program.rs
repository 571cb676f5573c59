//! A program's memory image, and its ELF file.

use object::LittleEndian;
use object::elf;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader};

use crate::Error;

/// The largest page size of the three instruction sets.
const PAGE_BYTES: u64 = 1 << 16;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arch {
    /// x86-64
    X64,
    /// AArch64
    Aarch64,
    /// RV64GC
    Riscv64,
}

/// A range of a program's memory.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    address: u64,
    contents: &'a [u8],
    /// The bytes past the contents are zero.
    size: u64,
    permissions: elf::ProgramFlags,
}

impl<'a> Segment<'a> {
    /// Memory that can be read and executed.
    pub fn code(address: u64, contents: &'a [u8]) -> Self {
        Self { address, contents, size: contents.len() as u64, permissions: elf::PF_R | elf::PF_X }
    }

    /// Memory that can be read and written.
    pub fn data(address: u64, contents: &'a [u8]) -> Self {
        Self { permissions: elf::PF_R | elf::PF_W, ..Self::code(address, contents) }
    }

    /// Zeros that can be read and written. They take no room in the file.
    pub fn zeroed(address: u64, size: u64) -> Self {
        Self { size, ..Self::data(address, &[]) }
    }
}

/// A static Linux program.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// The instruction set of its code.
    pub arch: Arch,
    /// The address of its first instruction.
    pub entry: u64,
    /// Its memory, in ascending order. No two segments may share a page of 64 KiB.
    pub segments: &'a [Segment<'a>],
}

impl Program<'_> {
    /// The executable file.
    pub fn to_elf(&self) -> Result<Vec<u8>, Error> {
        for [below, above] in self.segments.array_windows() {
            if below.address.saturating_add(below.size).div_ceil(PAGE_BYTES) > above.address / PAGE_BYTES {
                return Err(Error::Overlap(above.address));
            }
        }
        let (e_machine, e_flags) = match self.arch {
            Arch::X64 => (elf::EM_X86_64, elf::FileFlags(0)),
            Arch::Aarch64 => (elf::EM_AARCH64, elf::FileFlags(0)),
            Arch::Riscv64 => (elf::EM_RISCV, elf::EF_RISCV_RVC | elf::EF_RISCV_FLOAT_ABI_DOUBLE),
        };
        let (encoder, mut file) = (Encoder::new(LittleEndian, true, e_machine), Vec::new());
        let header = FileHeader { e_type: elf::ET_EXEC, e_machine, e_entry: self.entry, e_flags, ..Default::default() };
        let (e_phoff, segment_num) = (encoder.file_header_size(), self.segments.len() as u32);
        let layout = FileHeaderLayout { e_phoff, segment_num, ..Default::default() };
        encoder.file_header(&mut file, &header, &layout).map_err(std::io::Error::other)?;

        let mut end = e_phoff + u64::from(segment_num) * encoder.program_header_size();
        let mut offsets = Vec::new();
        for &Segment { address, contents, size, permissions } in self.segments {
            // The kernel maps whole pages, so the offset and the address have to agree within one.
            let offset = end.next_multiple_of(PAGE_BYTES) + address % PAGE_BYTES;
            let header = ProgramHeader {
                p_type: elf::PT_LOAD,
                p_flags: permissions,
                p_offset: offset,
                p_vaddr: address,
                p_paddr: address,
                p_filesz: contents.len() as u64,
                p_memsz: size,
                p_align: PAGE_BYTES,
            };
            encoder.program_header(&mut file, &header);
            offsets.push(offset);
            end = offset + header.p_filesz;
        }
        for (segment, offset) in self.segments.iter().zip(offsets) {
            file.resize(offset as usize, 0);
            file.extend_from_slice(segment.contents);
        }
        Ok(file)
    }
}
