//! Typed forms, targets and late offsets, and what the assembler refuses.

use opsmith_aarch64::{forms::*, registers::*, *};
use opsmith_conformance::aarch64::cases::{both_ways, bytes, late};
use opsmith_conformance::{Arch, llvm};

#[test]
#[ignore = "needs LLVM 22"]
fn typed_forms_take_their_arguments_in_the_order_of_the_syntax() {
    macro_rules! lines {
        ($($form:expr => $text:literal,)*) => {$({
            let mut code = Vec::new();
            $form.encode(&mut code).unwrap();
            assert_eq!(llvm::read(Arch::Aarch64, &code).unwrap().text.split(" //").next().unwrap(), $text);
            assert_eq!(bytes(&$form.into()), code);
        })*};
    }
    lines! {
        madd_x_x_x_x::new(X1, X2, XZR, X4) => "madd x1, x2, xzr, x4",
        add_w_w_w_sxtb_imm::new(WSP, W2, WZR, 3) => "add wsp, w2, wzr, sxtb #3",
        csel_x_x_x_cond::new(X1, X2, X3, !Condition::Less) => "csel x1, x2, x3, ge",
        and_x_x_imm::new(SP, X1, LogicalImm::new(!15).unwrap()) => "and sp, x1, #0xfffffffffffffff0",
        sub_x_x_imm::new(SP, SP, ShiftedImm::new(8192).unwrap()) => "sub sp, sp, #2, lsl #12",
        ubfx_x_x_imm_imm::new(X1, X2, 8, 4) => "ubfx x1, x2, #8, #4",
        stp_x_x_at_x_imm_pre::new(FP, LR, SP, -16) => "stp x29, x30, [sp, #-16]!",
        casp_x_x_x_x_at_x::new(X2, X4, X6) => "casp x2, x3, x4, x5, [x6]",
        prfm_op_at_x::new(Prefetch::PstL2Strm, X1) => "prfm pstl2strm, [x1]",
        dmb_option::new(Barrier::IshLd) => "dmb ishld",
        ld2_vsx2_lane_at_x::new(V31, 3, X0) => "ld2 { v31.s, v0.s }[3], [x0]",
        cntb_x_pattern_mul::new(X1, Pattern::Vl16, 16) => "cntb x1, vl16, mul #16",
        ld1w_zsx2s_pnz_at_x_imm::new(Z17, PN9, X2, -16) => "ld1w { z17.s, z25.s }, pn9/z, [x2, #-16, mul vl]",
        ld1w_zahs_pz_at_x_x_lsl2::new(3, W13, 2, P4, X5, X6) => "ld1w {za3h.s[w13, 2]}, p4/z, [x5, x6, lsl #2]",
    }
}

#[test]
fn a_typed_form_refuses_with_the_cause_and_leaves_the_buffer_alone() {
    let mut a = Assembler::new();
    let label = a.label();
    macro_rules! refuses {
        ($($form:expr => $message:literal,)*) => {$(
            assert_eq!(a.emit($form).unwrap_err().to_string(), $message);
            assert_eq!(a.emit(Inst::from($form)).unwrap_err().to_string(), $message);
        )*};
    }
    refuses! {
        stp_d_d_at_x_imm::new(D2, D4, X6, 512) => "stp_d_d_at_x_imm: operand 4: immediate 512 is outside the range -512 to 504",
        ldr_x_at_x_imm::new(X0, SP, 4) => "ldr_x_at_x_imm: operand 3: expected 0 to 32760 in steps of 8, not 4",
        ldur_x_at_x_imm::new(X0, SP, u64::MAX) => "ldur_x_at_x_imm: operand 3: immediate 18446744073709551615 is outside the range -256 to 255",
        and_w_w_imm::new(W4, W6, 0x105) => "and_w_w_imm: operand 3: 0x105 is not a logical immediate, which repeats one rotated run of ones",
        add_x_x_imm::new(X0, X0, 4097) => "add_x_x_imm: operand 3: expected 0 to 4095, or 4096 times that, not 4097",
        tbz_x_imm_label::new(X0, 64, label) => "tbz_x_imm_label: operand 2: immediate 64 is outside the range 0 to 63",
        fmla_zs_zs_zs_lane::new(Z0, Z1, Z8, 0) => "fmla_zs_zs_zs_lane: operand 3: expected z0 to z7, not z8",
        ldxp_x_x_at_x::new(X2, X2, X4) => "ldxp_x_x_at_x: operand 2: x2 is operand 1 too, which is unpredictable",
    }
    assert!(a.finish().unwrap().bytes().is_empty());
}

#[test]
fn an_instruction_after_odd_data_is_refused() {
    for (aligns, expected) in [(false, Some(true)), (true, None)] {
        let mut a = Assembler::new();
        a.data(b"abcdef").and_then(|()| if aligns { a.align(4) } else { Ok(()) }).and_then(|()| a.ret()).unwrap();
        assert_eq!(a.finish().err().map(|error| error.to_string().contains("no multiple of 4")), expected);
    }
}

#[test]
fn a_missing_feature_is_named() {
    let parser = Parser::new().target("armv8.1-a".parse().unwrap());
    assert!(parser.assemble("ldadd x0, x1, [x2]; paciasp; bti c").is_ok());
    assert_eq!(parser.assemble("ptrue p0.s").unwrap_err().message(), "the target lacks sve or sme");
    let mut a = Assembler::new().target(Features::baseline());
    let label = a.label();
    assert_eq!(a.emit(ptrue_ps::new(P0)).unwrap_err().to_string(), "ptrue_ps: the target lacks sve or sme");
    assert!(a.branch(cbeq_x_x_label::new(X0, X1, label)).is_err() && a.emit(nop::new()).is_ok());
    assert_eq!(a.finish().unwrap().bytes().len(), 4);
}

#[test]
fn only_its_partner_ends_a_prefix() {
    let mut a = Assembler::new();
    let label = a.label();
    a.emit(movprfx_z_z::new(Z0, Z1)).unwrap();
    assert!(a.jump(label).is_err() && a.load_literal(X0, 1_u8).is_err() && a.load_constant(X0, 1).is_err());
    assert!(a.align(64).is_err() && a.emit(movprfx_z_z::new(Z0, Z1)).is_err());
    a.emit(add_zs_pm_zs_zs::new(Z0, P0, Z2)).unwrap();
    a.emit(movprfx_z_z::new(Z0, Z1)).unwrap();
    assert_eq!(a.finish().unwrap().bytes().len(), 12);
}

/// The words are those of `llvm-mc`.
#[test]
fn forms_and_mnemonics_take_a_late_offset_with_an_addend() {
    let outcomes = both_ways(16, |a| {
        a.emit(ldr_x_at_x_imm::new(X0, SP, late()))?;
        a.emit(add_x_x_imm::new(X1, SP, (late(), 8)))?;
        a.ldr(X0, mem(SP + late()))?;
        a.add(X1, SP, late())?;
        a.str(Q2, mem(SP + late() + 40 - 8))?;
        a.stur(W3, mem(FP + late() - 33))?;
        a.ldp(X4, X5, mem(FP + late() - 32))
    });
    let words = [0xf940_0be0, 0x9100_63e1, 0xf940_0be0, 0x9100_43e1, 0x3d80_0fe2, 0xb81e_f3a3, 0xa97f_17a4];
    for outcome in outcomes {
        assert_eq!(outcome.unwrap(), words.map(u32::to_le_bytes).as_flattened());
    }
}

#[test]
fn an_addend_is_never_cut_short() {
    for outcome in both_ways(0, |a| a.ldr(X0, mem(SP + late() + (1_i64 << 32)))) {
        assert!(outcome.unwrap_err().to_string().contains("4294967296"));
    }
}
