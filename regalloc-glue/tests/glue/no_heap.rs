//! The register manager allocates nothing.

use allocation_counter::measure;
use opsmith_regalloc_glue::{RegisterManager, x64};
use opsmith_x64::Features;
use opsmith_x64::registers::*;

#[test]
fn handing_out_registers_allocates_nothing() {
    let counted = measure(|| {
        let manager = RegisterManager::new(x64::Abi::Win64, Features::all());
        let guards = [(); 20].map(|()| manager.scoped::<Zmm>().unwrap());
        let group = manager.guard(manager.alloc_group::<Gpr64Ex>(4, 4).unwrap()).unwrap();
        manager.free(manager.alloc_given(K3).unwrap()).unwrap();
        drop((guards, group));
    });
    assert_eq!(counted.count_total, 0);
    assert_ne!(measure(|| drop(std::hint::black_box(Box::new(1)))).count_total, 0);
}
