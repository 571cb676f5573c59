//! Encoding allocates nothing.

use allocation_counter::measure;
use opsmith_x64::{forms::*, registers::*, *};

#[test]
fn building_and_encoding_allocate_nothing() {
    let mut code = Vec::with_capacity(4096);
    assert_ne!(measure(|| drop(std::hint::black_box(Box::new(1)))).count_total, 0, "the allocator counts");
    macro_rules! encode {
        ($($form:expr),*) => {$(
            $form.encode(&mut code).unwrap();
            Inst::from($form).encode(&mut code).unwrap();
        )*};
    }
    let counted = measure(|| {
        encode!(
            addq_mr::new(RAX, R9),
            movq_rm::new(RAX, RDI + RCX * 8 + 300),
            movb_mr::new(AH, BL),
            movl_rm::new(EAX, Mem::absolute(8).in_segment(FS)),
            vaddps_rvm_256::new(YMM0, YMM1, Mem::rip(0)),
            vaddps_rvm_e512::new(ZMM0.mask(K1).zero(), ZMM1, mem(RAX).broadcast()),
            vgatherdps_rm_e512::new(ZMM0.mask(K1), RAX + ZMM1 * 4)
        );
    });
    assert_eq!(counted.count_total, 0);
}
