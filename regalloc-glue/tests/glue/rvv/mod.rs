//! RISC-V vectors with implicit configuration.

#![cfg(unix)]

mod execution;
mod generate;
mod random;
mod shape;

use opsmith_conformance::Arch;
use opsmith_conformance::qemu::Qemu;
use opsmith_riscv::{Assembler, Lmul, Sew, Vtype, forms::*, mem, registers::*};

const VLENS: [usize; 3] = [128, 256, 1024];

/// It sets agnostic elements to ones, and past VLMAX may grant half of the request.
fn qemu(vlen: usize, halves: bool) -> Qemu {
    let agnostic = "rvv_ta_all_1s=true,rvv_ma_all_1s=true";
    Qemu::new(Arch::Riscv64).cpu(format!("rv64,v=true,vext_spec=v1.0,vlen={vlen},{agnostic},rvv_vl_half_avl={halves}"))
}

/// Clobbers every vector register and leaves `vtype` invalid, as a caller or a callee may.
fn clobber_vectors(a: &mut Assembler) {
    a.emit(vsetvli::new(T0, ZERO, Vtype::new(Sew::E8, Lmul::M8))).unwrap();
    for group in [V0, V8, V16, V24] {
        a.emit(vmv_v_i::new(group, 13)).unwrap();
    }
    a.li(T0, -1).unwrap();
    a.emit(vsetvl::new(ZERO, T0, T0)).unwrap();
}

/// A function that adds its two arguments, and clobbers the vectors.
fn adder(a: &mut Assembler) {
    clobber_vectors(a);
    a.emit(add::new(A0, A0, A1)).unwrap();
    a.emit(jalr::new(ZERO, mem(RA))).unwrap();
}
