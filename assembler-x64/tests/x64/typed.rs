//! Where a typed form puts its operands, and which operands it refuses.

use opsmith_conformance::Encoded;
use opsmith_conformance::x64::cases::{TRAP, bytes, leaves_nothing, reads_back};
use opsmith_x64::{forms::*, registers::*, *};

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

/// `Inst::new` refuses these at once. A typed form cannot, so its encoder has to.
#[test]
fn what_the_types_let_through_is_refused_when_it_is_encoded() {
    macro_rules! refused {
        ($($form:expr,)*) => {$(
            leaves_nothing($form, |_| {}).unwrap();
            leaves_nothing($form.trap(TRAP), |_| {}).unwrap();
            leaves_nothing(Inst::from($form), |_| {}).unwrap();
        )*};
    }
    let late = LateOffset::new(0).unwrap();
    let gathered = Mem::new(Some(RAX.into()), Some((XMM1.into(), 1)), 0).unwrap();
    refused! {
        movb_mr::new(AH, SIL),
        movb_mr::new(R8B, BH),
        movb_rm::new(CH, mem(R9)),
        movb_mr::new(RAX + R9, DH),
        movzbq_rm::new(RAX, AH),
        movzbl_rm::new(R8D, AH),
        addl_rm::new(EAX, RAX + RSP),
        leaq_rm::new(RAX, mem(ESP * 2)),
        vaddps_rvm_256::new(YMM0, YMM1, RAX + RCX * 3),
        vaddps_rvm_e512::new(ZMM0, ZMM1, (RAX + RSP * 8).broadcast()),
        addl_rm::new(EAX, RAX + i32::MAX + 1),
        addl_rm::new(EAX, RAX - i32::MIN),
        addl_rm::new(EAX, RAX + late + late),
        addl_rm::new(EAX, gathered),
        notrack_jmpq_m::new(mem(RAX).in_segment(FS)),
        vpgatherdd_rmv_128::new(XMM1, RAX + XMM1 * 4, XMM2),
        vpgatherdd_rmv_128::new(XMM0, RAX + XMM1 * 4, XMM0),
        vpgatherdd_rm_e512::new(ZMM20.mask(K1), RAX + ZMM20 * 4),
        xchgl_o::new(EAX),
        movw_rm_sreg::new(CS, AX),
        vp2intersectd_rvm_e512::new(K1, ZMM0, ZMM1),
        movb_mr::new(AH, R16B),
        movb_rm::new(AH, mem(R16)),
        addb_vmi_e::new(AH, AL, 5_i8),
        addb_mr_e::new(AL, AH),
        andnq_rvm::new(RAX, RCX, mem(R16)),
        pshufb_rm::new(XMM0, RAX + R17 * 2),
        xsave_m::new(mem(R16)),
        push2_vm_e::new(RAX, RSP),
        pop2_vm_e::new(R17, R17),
        tdpbssd_rmv::new(TMM0, TMM1, TMM1),
        tileloadd_rm::new(TMM0, Mem::rip(0)),
        vfmaddcph_rvm_e512::new(ZMM1, ZMM2, ZMM1),
        addl_mi_e::new((RSP + 0x1000).in_segment(GS), 5_u32),
        addl_mi_e::new(EAX + ECX * 2 + 0x1000, 5_u32),
    }
}
