//! The typed forms, whose encoders are compiled apart from that of `Inst`.

use opsmith_fuzz::{Encoded, Seeded};
use opsmith_x64::{forms::*, registers::*, *};

use crate::cases::{bytes, reads_back};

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

/// Each slot type once, so that `new` is seen to put its operands where the text has them.
#[test]
fn new_places_every_kind_of_operand() {
    macro_rules! check {
        ($($form:expr => $text:literal,)*) => {$(
            let inst: Inst = $form.into();
 assert_eq!(inst.to_string(), $text);
            reads_back(&inst).unwrap();
            assert_eq!(Encoded::new(|sink| $form.encode(sink)).unwrap().bytes, bytes(&inst), "{}", $text);
        )*};
    }
    check! {
        andl_mi_sxbl::new(R9D, -3_i8) => "andl $-3, %r9d",
        addb_mr::new(AH, BL) => "addb %bl, %ah",
        addw_mi::new(RSP + 8, 0xFFFE_u16) => "addw $65534, 8(%rsp)",
        addl_rm::new(EAX, RegMem::Reg(R15D)) => "addl %r15d, %eax",
        addl_rm::new(EAX, RegMem::<Gpr32>::Mem(EBP + R12D * 8)) => "addl (%ebp,%r12d,8), %eax",
        movabsq_oi::new(R11, -2_i32) => "movabsq $-2, %r11",
        movabsl_fd::new(0x11_2233_4455_u64) => "movabsl 73588229205, %eax",
        enter_ii::new(0x1234_u16, 5_u8) => "enter $4660, $5",
        jne_d8::new(Label::new(4).unwrap()) => "jne .L4",
        fadd_o_sti::new(ST3) => "fadd %st, %st(3)",
        vblendvps_rvmr_128::new(XMM1, XMM9, XMM3, XMM12) => "vblendvps %xmm12, %xmm3, %xmm9, %xmm1",
        vpgatherdd_rmv_256::new(YMM1, R13 + YMM4 * 2 - 4, YMM15) => "vpgatherdd %ymm15, -4(%r13,%ymm4,2), %ymm1",
        vaddps_rvm_e512::new(ZMM31.mask(K7).zero(), ZMM16, ZMM8.round(Rounding::Down))
            => "vaddps {rd-sae}, %zmm8, %zmm16, %zmm31 {%k7} {z}",
        vaddps_rvm_e128::new(XMM0.mask(K1), XMM20, (RAX + 4).broadcast()) => "vaddps 4(%rax){1to4}, %xmm20, %xmm0 {%k1}",
        vcmpps_rvmi_e512::new(K0.mask(K2), ZMM1, ZMM2.sae(), 1_u8) => "vcmpltps {sae}, %zmm2, %zmm1, %k0 {%k2}",
        vmovdqu8_mr_e128::new(mem(RDI).mask(K3), XMM17) => "vmovdqu8 %xmm17, (%rdi) {%k3}",
        vpscatterqq_mr_e512::new((RAX + ZMM20 * 8).mask(K1), ZMM20) => "vpscatterqq %zmm20, (%rax,%zmm20,8) {%k1}",
        addq_rm::new(R31, R16 + R20 * 2) => "addq (%r16,%r20,2), %r31",
        subl_vrm_nf_e::new(R17D, ECX, R26D) => "{nf} subl %r26d, %ecx, %r17d",
        push2_vm_e::new(R16, RBX) => "push2 %rbx, %r16",
        tdpbssd_rmv::new(TMM1, TMM2, TMM7) => "tdpbssd %tmm7, %tmm2, %tmm1",
    }
}
