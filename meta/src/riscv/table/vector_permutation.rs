//! V: masks and permutations.

use crate::riscv::dsl::*;

const MASK_IN: Operand = VS2.scaled(Scaling::Mask);
const MASK_OUT: Operand = VD.scaled(Scaling::Mask);
const FIRST: Scaling = Scaling::Scalar(0);
const SOURCES: &[Operand] = &[VS1, VS2, VM];

#[track_caller]
fn whole_move(count: u8) -> Line {
    let pattern = format!("100111 1 vs2 {:05b} 011 vd 1010111", count - 1);
    inst(format!("vmv{count}r.v"), &[VD.group(count), VS2.group(count)], pattern, ZVE32X).reads(VTYPE_CSR)
}

pub fn table() -> Vec<Line> {
    vec![
        // Masks
        vector(OPM, "vmandn", "011000", "mm").unmasked().cancels(),
        vector(OPM, "vmand", "011001", "mm").unmasked(),
        vector(OPM, "vmor", "011010", "mm").unmasked(),
        vector(OPM, "vmxor", "011011", "mm").unmasked().cancels(),
        vector(OPM, "vmorn", "011100", "mm").unmasked().cancels(),
        vector(OPM, "vmnand", "011101", "mm").unmasked(),
        vector(OPM, "vmnor", "011110", "mm").unmasked(),
        vector(OPM, "vmxnor", "011111", "mm").unmasked().cancels(),
        vector_unary(OPM, "vcpop.m", "010000", "10000", [XD, MASK_IN]),
        vector_unary(OPM, "vfirst.m", "010000", "10001", [XD, MASK_IN]),
        vector_unary(OPM, "vmsbf.m", "010100", "00001", [MASK_OUT, MASK_IN]).distinct(VD, SOURCES),
        vector_unary(OPM, "vmsof.m", "010100", "00010", [MASK_OUT, MASK_IN]).distinct(VD, SOURCES),
        vector_unary(OPM, "vmsif.m", "010100", "00011", [MASK_OUT, MASK_IN]).distinct(VD, SOURCES),
        vector_unary(OPM, "viota.m", "010100", "10000", [VD, MASK_IN]).distinct(VD, SOURCES),
        vector_unary(OPM, "vid.v", "010100", "10001", [VD, VS2]).fix("vs2=00000"),
        alias("vmmv.m vd, vs2", "vmand.mm", "vs1=vs2"),
        alias("vmclr.m vd", "vmxor.mm", "vs1=vd, vs2=vd"),
        alias("vmset.m vd", "vmxnor.mm", "vs1=vd, vs2=vd"),
        alias("vmnot.m vd, vs2", "vmnand.mm", "vs1=vs2"),
        synonym("vpopc.m rd, vs2, vm", "vcpop.m", ""),
        synonym("vmandnot.mm vd, vs2, vs1", "vmandn.mm", ""),
        synonym("vmornot.mm vd, vs2, vs1", "vmorn.mm", ""),
        // Scalar moves
        vector_unary(OPM, "vmv.x.s", "010000", "00000", [XD, VS2.scaled(FIRST)]).unmasked().ignores_vl(),
        vector_unary(OPF, "vfmv.f.s", "010000", "00000", [FD, VS2.scaled(FIRST)]).unmasked().ignores_vl(),
        vector_move(OPM, "vmv.s.x", "010000", "vx").change("vd", |vd| vd.scaled(FIRST)),
        vector_move(OPF, "vfmv.s.f", "010000", "vf").change("vd", |vd| vd.scaled(FIRST)),
        // Slides. The elements below the offset stay, whatever the policies.
        vector(OPI, "vslideup", "001110", "vx vi").unsigned().distinct(VD, SOURCES).change("vd", pw),
        vector(OPI, "vslidedown", "001111", "vx vi").unsigned(),
        vector(OPM, "vslide1up", "001110", "vx").distinct(VD, SOURCES),
        vector(OPM, "vslide1down", "001111", "vx"),
        vector(OPF, "vfslide1up", "001110", "vf").distinct(VD, SOURCES),
        vector(OPF, "vfslide1down", "001111", "vf"),
        // Gathers and whole registers
        vector(OPI, "vrgather", "001100", "vv vx vi").unsigned().distinct(VD, SOURCES),
        vector(OPI, "vrgatherei16", "001110", "vv")
            .change("vs1", |vs1| vs1.scaled(Scaling::ElementBits(16)))
            .distinct(VD, SOURCES),
        vector(OPM, "vcompress", "010111", "vm").unmasked().distinct(VD, SOURCES),
        whole_move(1),
        whole_move(2),
        whole_move(4),
        whole_move(8),
    ]
}
