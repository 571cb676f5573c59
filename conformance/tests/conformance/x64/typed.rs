//! The typed forms, whose encoders are compiled apart from that of `Inst`.

use opsmith_conformance::{Encoded, Seeded};
use opsmith_x64::{forms::*, *};

use opsmith_conformance::x64::cases::{bytes, reads_back};

macro_rules! check_forms {
    ($($form:ident)*) => {$({
        let mut seeded = Seeded::named(<$form>::ID);
        let mut texts = std::collections::HashSet::new();
        for _ in 0..200 {
            let typed: $form = seeded.input().arbitrary().unwrap();
            let inst = Inst::from(typed);
            assert_eq!(inst.form().name(), stringify!($form));
            reads_back(&inst).unwrap();
            assert_eq!(Encoded::new(|sink| typed.encode(sink)).unwrap().bytes, bytes(&inst), "{inst:?}");
            assert_eq!(typed.to_string(), inst.to_string());
            assert_eq!(<$form>::try_from(inst), Ok(typed));
            assert_eq!(<ud2_zo>::try_from(inst), Err(inst));
            texts.insert(typed.to_string());
        }
        assert!(texts.len() > 7 || <$form>::ID.parameters().next().is_none(), "{texts:?}");
    })*};
}

#[test]
fn an_arbitrary_typed_form_is_the_same_as_its_inst() {
    check_forms! {
        andl_mi_sxbl addb_mr addw_mi addq_i_sxlq lock_cmpxchg16b_m movb_oi movabsq_oi movabsl_fd movzbl_rm leaq_rm
        pushq_o xchgq_o shlq_mc sete_m crc32w_rm enter_ii jne_d8 callq_d32 notrack_jmpq_m rep_stosq_zo movq_mr_cr
        fadd_o_sti fldt_m paddb_rm_mm addps_rm pinsrq_rmi andnq_rvm blsrl_vm rorxl_rmi
        vaddps_rvm_256 vblendvps_rvmr_128 vpslld_vmi_256 vpgatherdd_rmv_256 vzeroupper_zo kandw_rvm
        vaddps_rvm_e512 vaddsd_rvm_e vcmpps_rvmi_e512 vmovdqu8_mr_e128 vcompressps_mr_e256 vpscatterqq_mr_e512
        addq_vrm_nf_e shlb_vmi_e addl_mi_e ccmpel_miv_e cfcmovel_vrm_e setzue_m_e pushp_o pop2_vm_e jmpabs_i andnq_rvm_e
        vfmaddcph_rvm_e512 vminmaxps_rvmi_e512 tdpbssd_rmv tileloadd_rm_e
    }
}
