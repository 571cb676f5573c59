//! Pseudo-instructions and other text that the printer never writes.

use opsmith_conformance::riscv::cases::*;
use opsmith_riscv::Parser;

const PSEUDO_INSTRUCTIONS: &str = "\
    move a0, a1|sgt a0, a1, a2|sgtu a0, a1, a2|bgt a0, a1, 8|ble a0, a1, -8|bgtu a0, a1, 8|bleu a0, a1, 8|\
    jalr a0, a1, 4|jalr a0, 4|jr a0, 4|jalr (a0)|jr (t0)|jalr a0, (a1)|lw a0, (sp)|sd a0, (t3)|lr.w a0, 0(a1)|\
    add a0, a1, 5|slt a0, a1, 5|sltu a0, a1, 5|xor a0, a1, 5|or a0, a1, 5|and a0, a0, 5|sll a0, a1, 5|srl a0, a1, 5|\
    sra a0, a1, 5|addw a0, a1, 5|sllw a0, a1, 5|srlw a0, a1, 5|sraw a0, a1, 5|ror a0, a1, 5|rorw a0, a1, 5|\
    bclr a0, a1, 5|bext a0, a1, 5|binv a0, a1, 5|bset a0, a1, 5|sext.b a0, a1|sext.h a0, a1|zext.h a0, a1|\
    zext.w a0, a1|csrrw a0, satp, 3|csrrs a0, 5, 3|csrrc a0, 5, 3|csrw fcsr, 3|csrs 5, 3|csrc 5, 3|fmv.x.s a0, fa0|\
    fmv.s.x fa0, a0|fgt.s a0, f1, f2|fge.d a0, f1, f2|fgtq.h a0, f1, f2|fgeq.q a0, f1, f2|fadd.s f1, f2, f3, dyn|\
    fcvt.d.w f1, a0, rne|fli.s f1, 0x1p-8|fli.d f1, 0x1.8p1|fli.s f1, 25e-1|fli.s f1, 1|fli.s f1, 0.1|fli.s f1, -2.0|\
    fence rw, wr|c.slli64 a0|c.srli64 a0|c.srai64 a0|mv fp, x31|addi a0, a0, 0xffffffffffffffff|csrr a0, pmpcfg1|\
    csrr a0, cycleh|csrr a0, mcontrol6|csrr a0, textra64|lw a0, (4 + 4)(a1)|la a0, 0x12345|vsetvli a0, a1, e8|\
    vsetvli a0, a1, e16, m2|vsetvli a0, a1, e32, ta|vsetivli a0, 3, e64, m8, ma|vsetvli a0, a1, e128|\
    vsetvli a0, a1, e8, m3|vsetvli a0, a1, e8, m1, ma, ta|vle1.v v1, (a0)|vse1.v v1, (a0)|vpopc.m a0, v1|\
    vmandnot.mm v1, v2, v3|vmornot.mm v1, v2, v3|vfredsum.vs v1, v2, v3|vfwredsum.vs v1, v2, v3, v0.t|\
    vmsgt.vv v1, v2, v3|vmsgtu.vv v1, v2, v3, v0.t|vmsge.vv v1, v2, v3|vmsgeu.vv v1, v2, v3|vmfgt.vv v1, v2, v3|\
    vmfge.vv v1, v2, v3|vmslt.vi v1, v2, 16|vmslt.vi v1, v2, -16|vmsge.vi v1, v2, -15, v0.t|vmsge.vi v1, v2, 17|\
    vmsltu.vi v1, v2, 0|vmsltu.vi v1, v2, 3|vmsgeu.vi v1, v2, 0, v0.t|vmsgeu.vi v1, v2, -3|vmsge.vx v1, v2, a0|\
    vmsge.vx v1, v2, a0, v0.t|vmsge.vx v0, v2, a0, v0.t|vmsge.vx v0, v2, a0, v0.t, v3|vmsgeu.vx v1, v2, a0, v0.t, v3|\
    vmsge.vx v1, v2, a0, v0.t, v1|cm.pop {x1, x8-x9, x18-x27}, 112|cm.push {ra, s0-s10}, -96|cm.push {ra, s1}, -16|\
    cm.push {ra}, 16|cm.pop {ra}, 80|add a0, a1|add a0, a1, a2, a3|add a0, a1, x32|add a0, a1, x01|add a0, a1, fa2";

#[test]
#[ignore = "needs LLVM 22"]
fn pseudo_instructions_and_other_spellings_mean_what_they_do_to_llvm() {
    let targets = ["rv64g", "rv64gqcbv_zcb_zfa_zfh", "rv64i_zbkb_zce"].map(features);
    let lines =
        targets.into_iter().flat_map(|target| PSEUDO_INSTRUCTIONS.split('|').map(move |it| (target, it.into())));
    agree_with_llvm(&lines.collect::<Vec<_>>());
}

#[test]
#[ignore = "needs LLVM 22"]
fn hi_and_lo_go_where_llvm_lets_them() {
    let fields =
        ["lui a0, #", "auipc a0, #", "addi a0, a1, #", "slli a0, a1, #", "ld a0, #(a1)", "sd a0, #(a1)", "jalr #(a1)"];
    let target = features("rv64g");
    for (field, (part, value)) in fields.iter().flat_map(|it| [(it, ("%hi(0x4000)", "4")), (it, ("%lo(0x4010)", "16"))])
    {
        let lines = [part, value].map(|operand| (target, field.replace('#', operand)));
        // LLVM shows no bytes for an operator that it accepts.
        let [with_part, with_value] = by_llvm(&lines).try_into().unwrap();
        let is_accepted = with_part.err().is_none_or(|error| error.contains("left to the linker"));
        assert_eq!(parse(target, &lines[0].1).ok(), with_value.ok().filter(|_| is_accepted), "{}", lines[0].1);
    }
}

/// The specification has SEW at most ELEN, and LMUL at least 8 / ELEN.
#[test]
fn a_vector_type_needs_its_elen() {
    for (vtype, needs_64) in [("e64, m1", true), ("e8, mf8", true), ("e8, mf4", false), ("e32, m8", false)] {
        let text = format!("vsetvli a0, a1, {vtype}, ta, ma");
        assert_eq!(
            parse(features("rv64g_zve32x"), &text).err(),
            needs_64.then(|| "1:1: the target lacks zve64x".into())
        );
        assert!(parse(features("rv64g_zve64x"), &text).is_ok());
    }
}

#[test]
fn an_instruction_after_odd_data_is_refused() {
    let assemble = |text| Parser::new().assemble(text).map(drop).map_err(|error| error.to_string());
    assert!(assemble(".byte 1; nop").unwrap_err().contains("no multiple of 2"));
    assert_eq!(assemble(".byte 1; .balign 2; nop; .byte 1"), Ok(()));
}
