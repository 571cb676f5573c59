//! Functions that give the address of a thread-local variable.
//!
//! Each is its psABI's sequence for the general dynamic model. That works in any program or library, and a linker
//! shortens it where it can. The linker matches the very bytes, which is why it is not left to a register allocator.

use object::elf::*;
use opsmith_core::UnwindStep::{self, CfaOffset, Restored, Saved};
use opsmith_core::{Binding, Error, FunctionRecord, RelocationTarget, Symbol, SymbolKind};

use super::relocation::RelocationTypes;
use super::{FUNCTION_ALIGNMENT, Machine, ObjectFile, Relocation};

const VARIABLE: Option<&str> = None;
const RESOLVER: Option<&str> = Some("__tls_get_addr");
/// DWARF's number for AArch64's link register.
const X30: u16 = 30;

struct Accessor {
    code: &'static [&'static [u8]],
    /// The offset of each, its type, its symbol and its addend.
    relocations: &'static [(usize, RelocationType, Option<&'static str>, i64)],
    unwind: &'static [(usize, UnwindStep)],
}

const X64: Accessor = Accessor {
    code: &[
        b"\x50",                     // push rax
        b"\x66\x48\x8D\x3D\0\0\0\0", // data16 lea rdi, [rip + variable@tlsgd]
        b"\x66\x66\x48\xE8\0\0\0\0", // data16 data16 rex64 call __tls_get_addr@plt
        b"\x59",                     // pop rcx
        b"\xC3",                     // ret
    ],
    relocations: &[(5, R_X86_64_TLSGD, VARIABLE, -4), (13, R_X86_64_PLT32, RESOLVER, -4)],
    unwind: &[(1, CfaOffset(16)), (18, CfaOffset(8))],
};

const AARCH64: Accessor = Accessor {
    code: &[
        b"\xFE\x0F\x1F\xF8", // str x30, [sp, #-16]!
        b"\x00\x00\x00\x90", // adrp x0, :tlsdesc:variable
        b"\x01\x00\x40\xF9", // ldr x1, [x0, :tlsdesc_lo12:variable]
        b"\x00\x00\x00\x91", // add x0, x0, :tlsdesc_lo12:variable
        b"\x20\x00\x3F\xD6", // blr x1
        b"\x41\xD0\x3B\xD5", // mrs x1, tpidr_el0
        b"\x20\x00\x00\x8B", // add x0, x1, x0
        b"\xFE\x07\x41\xF8", // ldr x30, [sp], #16
        b"\xC0\x03\x5F\xD6", // ret
    ],
    relocations: &[
        (4, R_AARCH64_TLSDESC_ADR_PAGE21, VARIABLE, 0),
        (8, R_AARCH64_TLSDESC_LD64_LO12, VARIABLE, 0),
        (12, R_AARCH64_TLSDESC_ADD_LO12, VARIABLE, 0),
        (16, R_AARCH64_TLSDESC_CALL, VARIABLE, 0),
    ],
    unwind: &[(4, CfaOffset(16)), (4, Saved { register: X30, offset: -16 }), (32, CfaOffset(0)), (32, Restored(X30))],
};

const RISCV64: Accessor = Accessor {
    code: &[
        b"\x17\x05\x00\x00\x13\x05\x05\x00", // la.tls.gd a0, variable
        b"\x17\x03\x00\x00\x67\x00\x03\x00", // tail __tls_get_addr
    ],
    relocations: &[(0, R_RISCV_TLS_GD_HI20, VARIABLE, 0), (8, R_RISCV_CALL_PLT, RESOLVER, 0)],
    unwind: &[(0, CfaOffset(0))],
};

impl ObjectFile {
    /// A local function without parameters that returns the address of the thread-local variable `name` in the calling
    /// thread. It follows the C convention. The variable is [one of this file](super::DataObject::is_thread_local) or
    /// of another.
    #[inline]
    pub fn thread_local_accessor(&mut self, name: &str) -> Result<Symbol, Error> {
        let (variable, own_name) = (self.symbol(name)?, format!("{name}.tls_address"));
        if self.is_defined(&own_name) {
            return self.symbol(&own_name);
        }
        if self.is_defined(name) && self.symbols[variable.index() as usize].kind != SymbolKind::ThreadLocal {
            return Err(Error::invalid(format_args!("{name:?} is not thread-local")));
        }
        self.symbols[variable.index() as usize].kind = SymbolKind::ThreadLocal;
        let accessor = match self.machine {
            Machine::X64 => X64,
            Machine::Aarch64 => AARCH64,
            Machine::Riscv64 { .. } => RISCV64,
        };
        let start = self.append_text(None, FUNCTION_ALIGNMENT, &accessor.code.concat());
        for &(offset, first, symbol, addend) in accessor.relocations {
            let target = RelocationTarget::Symbol(self.symbol(symbol.unwrap_or(name))?);
            let second = (first == R_RISCV_TLS_GD_HI20).then_some(R_RISCV_PCREL_LO12_I);
            let types = RelocationTypes { first, second };
            self.relocations.push(Relocation { offset: start + offset, types, target, addend });
        }
        let (own, range) = (self.symbol(&own_name)?, start..self.text.len());
        let record = &mut self.symbols[own.index() as usize];
        (record.offset, record.size) = (Some(start), range.len() as u64);
        (record.kind, record.binding) = (SymbolKind::Function, Binding::Local);
        let mut function = FunctionRecord::default();
        (function.name, function.range) = (own_name, range);
        function.unwind.extend(accessor.unwind.iter().map(|&(offset, step)| (start + offset, step)));
        self.functions.push(function);
        Ok(own)
    }
}
