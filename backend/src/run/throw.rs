//! `%__cranelift_throw`, the unwinder that Cranelift's run tests call.

use opsmith_runner::Arch;

use crate::{Handler, Module};

pub(super) const THROW: &str = "%__cranelift_throw";
/// The symbols of [`resume`] and of the [`table`].
pub(super) const RESUME: &str = "%opsmith_resume";
pub(super) const TABLE: &str = "%opsmith_handlers";

/// What stands for the tag of a handler that catches everything.
const ANY_TAG: u64 = u64::MAX;

/// The code of `%opsmith_resume(payload, payload, frame pointer, handler)`, as LLVM assembles it.
pub(super) fn resume(arch: Arch) -> &'static [u8] {
    match arch {
        // mov rax, rdi; mov rbp, rdx; mov rdx, rsi; jmp rcx
        Arch::X64 => b"\x48\x89\xF8\x48\x89\xD5\x48\x89\xF2\xFF\xE1",
        // mov x29, x2; br x3
        Arch::Aarch64 => b"\xFD\x03\x02\xAA\x60\x00\x1F\xD6",
        // mv s0, a2; jr a3
        _ => b"\x13\x04\x06\x00\x67\x80\x06\x00",
    }
}

/// For each handler of the code at `start`, three words: the call's return address, the tag and the handler's address.
/// A zero ends it. There is only one context, so those of the tables do not count.
pub(super) fn table(module: &Module, start: u64) -> Vec<u8> {
    let rows = module.call_sites().iter().flat_map(|site| {
        site.handlers.iter().filter_map(move |handler| {
            let Handler::Catch { tag, offset } = *handler else { return None };
            Some([start + site.offset as u64, tag.map_or(ANY_TAG, |tag| tag.as_u32().into()), start + offset as u64])
        })
    });
    rows.flatten().chain([0]).flat_map(u64::to_le_bytes).collect()
}

/// The CLIF of `%__cranelift_throw(outer frame pointer, frame pointer, address, tag, payload, payload)`. It follows the
/// frame pointers from the second up to the first, and traps if no frame has a handler.
pub(super) fn function() -> String {
    format!(
        "function {THROW}(i64, i64, i64, i32, i64, i64) system_v {{
            gv0 = symbol colocated {TABLE}
            fn0 = {RESUME}(i64, i64, i64, i64) system_v
        block0(v0: i64, v1: i64, v2: i64, v3: i32, v4: i64, v5: i64):
            v6 = symbol_value.i64 gv0
            v7 = uextend.i64 v3
            jump block1(v1, v2, v6)
        block1(v8: i64, v9: i64, v10: i64):
            v11 = load.i64 v10
            brif v11, block2, block4
        block2:
            v12 = load.i64 v10+8
            v13 = iconst.i64 {ANY_TAG:#x}
            v14 = icmp eq v12, v13
            v15 = icmp eq v12, v7
            v16 = bor v14, v15
            v17 = icmp eq v11, v9
            v18 = band v16, v17
            v19 = iconst.i64 24
            v20 = iadd v10, v19
            brif v18, block3, block1(v8, v9, v20)
        block3:
            v21 = load.i64 v10+16
            call fn0(v4, v5, v8, v21)
            trap user1
        block4:
            v22 = icmp uge v8, v0
            trapnz v22, user1
            v23 = load.i64 v8
            v24 = load.i64 v8+8
            jump block1(v23, v24, v6)
        }}\n"
    )
}
