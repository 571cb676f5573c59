//! SVE's loads, stores and prefetches at one address.

use super::*;

/// The manual's `dtype`, in the two halves that `sve_mem_ld_dup` needs.
const DTYPE: Axis = "<b> <T> dtypeh dtypel <amount> <bytes>:
    b b 00 00 - 1, b h 00 01 - 1, b s 00 10 - 1, b d 00 11 - 1
    sw d 01 00 2 4, h h 01 01 1 2, h s 01 10 1 2, h d 01 11 1 2
    sh s 10 01 1 2, sh d 10 00 1 2, w s 10 10 2 4, w d 10 11 2 4
    sb h 11 10 - 1, sb s 11 01 - 1, sb d 11 00 - 1, d d 11 11 3 8";
const IMM6: Axis = "<bytes> imm6: 1 imm:6, 2 imm[6:1], 4 imm[7:2], 8 imm[8:3]";
/// An element is at least as wide in the register as in memory.
const STORED: Axis = "<b> msz <amount> <T> size:
    b 00 - b 00, b 00 - h 01, b 00 - s 10, b 00 - d 11
    h 01 1 h 01, h 01 1 s 10, h 01 1 d 11
    w 10 2 s 10, w 10 2 d 11
    d 11 3 d 11";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (immediate, scalar) = (plus_vectors(SIMM), plus_scalar("<amount>"));
    let structures = plus_vectors(SIMM.times("<scale>"));
    let load = |count: &'static str, address| [list(w(ZT.t()), count), PG.z(), address];
    let store = |count: &'static str, address| [list(ZT.t(), count), PG, address];

    // sve_mem_cld_si and sve_mem_cld_ss
    t.inst("ld1<b>", load("1", immediate), "1010010 dtypeh dtypel 0 simm:4 101 Pg:3 Rn Zt", SVE | SME).over(DTYPE).loads(UNBOUNDED);
    t.inst("ld1<b>", load("1", scalar), "1010010 dtypeh dtypel Rm 010 Pg:3 Rn Zt", SVE | SME).over(DTYPE).loads(UNBOUNDED);
    // sve_mem_cldnf_si and sve_mem_cldff_ss
    t.inst("ldnf1<b>", load("1", immediate), "1010010 dtypeh dtypel 1 simm:4 101 Pg:3 Rn Zt", SVE).over(DTYPE).loads(UNBOUNDED).updates(FFR);
    t.inst("ldff1<b>", load("1", mem(XN_SP, opt(lsl(XM, "<amount>")))), "1010010 dtypeh dtypel Rm 011 Pg:3 Rn Zt", SVE)
        .over(DTYPE).loads(UNBOUNDED).updates(FFR);
    // sve_mem_cldnt_si and sve_mem_cldnt_ss
    t.inst("ldnt1<b>", load("1", immediate), "1010010 msz 000 simm:4 111 Pg:3 Rn Zt", SVE | SME).over(MSZ).loads(UNBOUNDED);
    t.inst("ldnt1<b>", load("1", scalar), "1010010 msz 00 Rm 110 Pg:3 Rn Zt", SVE | SME).over(MSZ).loads(UNBOUNDED);
    // sve_mem_eld_si and sve_mem_eld_ss
    t.inst("ld<n><b>", load("<n>", structures), "1010010 msz opc 0 imm4 111 Pg:3 Rn Zt", SVE | SME).over(MSZ).over(STRUCTURE).loads(UNBOUNDED);
    t.inst("ld<n><b>", load("<n>", scalar), "1010010 msz opc Rm 110 Pg:3 Rn Zt", SVE | SME).over(MSZ).over(STRUCTURE).loads(UNBOUNDED);

    // sve_mem_ld_dup
    t.inst("ld1r<b>", load("1", mem(XN_SP, opt(IMM))), "1000010 dtypeh 1 imm6 1 dtypel Pg:3 Rn Zt", SVE | SME).over(DTYPE).over(IMM6).loads("<bytes>");
    // sve_mem_ldqr_si and sve_mem_ldqr_ss
    for (mnemonic, imm4, bytes, features) in [("ssz: ld1rq<b> 00", "imm4=simm[7:4]", 16, SVE | SME), ("ssz: ld1ro<b> 01", "imm4=simm[8:5]", 32, F64MM.into())] {
        t.inst(mnemonic, load("1", mem(XN_SP, opt(SIMM))), "1010010 msz ssz 0 imm4 001 Pg:3 Rn Zt", features.clone()).fix(imm4).over(MSZ).loads(bytes);
        t.inst(mnemonic, load("1", scalar), "1010010 msz ssz Rm 000 Pg:3 Rn Zt", features).over(MSZ).loads(bytes);
    }

    t.inst("st1<b>", store("1", immediate), MEM_CST_SI, SVE | SME).over(STORED).stores(UNBOUNDED);
    t.inst("st1<b>", store("1", scalar), MEM_CST_SS, SVE | SME).over(STORED).stores(UNBOUNDED);
    // sve_mem_cstnt_si and sve_mem_cstnt_ss
    t.inst("stnt1<b>", store("1", immediate), "1110010 msz 001 simm:4 111 Pg:3 Rn Zt", SVE | SME).over(MSZ).stores(UNBOUNDED);
    t.inst("stnt1<b>", store("1", scalar), "1110010 msz 00 Rm 011 Pg:3 Rn Zt", SVE | SME).over(MSZ).stores(UNBOUNDED);
    // sve_mem_est_si and sve_mem_est_ss
    t.inst("st<n><b>", store("<n>", structures), "1110010 msz opc 1 imm4 111 Pg:3 Rn Zt", SVE | SME).over(MSZ).over(STRUCTURE).stores(UNBOUNDED);
    t.inst("st<n><b>", store("<n>", scalar), "1110010 msz opc Rm 011 Pg:3 Rn Zt", SVE | SME).over(MSZ).over(STRUCTURE).stores(UNBOUNDED);

    // sve_mem_32b_fill, sve_mem_32b_pfill, sve_mem_spill and sve_mem_pspill
    t.inst("ldr", [w(ZT), immediate], "1000010 110 simm[8:3] 010 simm[2:0] Rn Zt", SVE | SME).loads(UNBOUNDED);
    t.inst("ldr", [w(PT), immediate], "1000010 110 simm[8:3] 000 simm[2:0] Rn 0 Pt:4", SVE | SME).loads(UNBOUNDED);
    t.inst("str", [ZT, immediate], "1110010 110 simm[8:3] 010 simm[2:0] Rn Zt", SVE | SME).stores(UNBOUNDED);
    t.inst("str", [PT, immediate], "1110010 110 simm[8:3] 000 simm[2:0] Rn 0 Pt:4", SVE | SME).stores(UNBOUNDED);
    t.synonym("ldr", [PNT, immediate], "ldr", "Pt=PNt");
    t.synonym("str", [PNT, immediate], "str", "Pt=PNt");

    // sve_mem_prfm_si and sve_mem_prfm_ss
    t.inst("prf<b>", [SVE_PRFOP, PG, immediate], "1000010 111 simm:6 0 msz Pg:3 Rn 0 sveprfop:4", SVE | SME).over(MSZ);
    t.inst("prf<b>", [SVE_PRFOP, PG, scalar], "1000010 msz 00 Rm 110 Pg:3 Rn 0 sveprfop:4", SVE | SME).over(MSZ);
}
