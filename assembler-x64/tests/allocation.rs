//! Encoding allocates nothing. The counting allocator needs a test binary of its own.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use opsmith_x64::{forms::*, registers::*, *};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn building_and_encoding_allocate_nothing() {
    let mut code = Vec::with_capacity(4096);
    let before = ALLOCATIONS.get();
    assert!(before > 0, "the allocator counts");
    macro_rules! encode {
        ($($form:expr),*) => {$(
            $form.encode(&mut code).unwrap();
            Inst::from($form).encode(&mut code).unwrap();
        )*};
    }
    encode!(
        addq_mr::new(RAX, R9),
        movq_rm::new(RAX, RDI + RCX * 8 + 300),
        movb_mr::new(AH, BL),
        movl_rm::new(EAX, Mem::absolute(8).in_segment(FS)),
        vaddps_rvm_256::new(YMM0, YMM1, Mem::rip(0)),
        vaddps_rvm_e512::new(ZMM0.mask(K1).zero(), ZMM1, mem(RAX).broadcast()),
        vgatherdps_rm_e512::new(ZMM0.mask(K1), RAX + ZMM1 * 4)
    );
    assert_eq!(ALLOCATIONS.get(), before);
}
