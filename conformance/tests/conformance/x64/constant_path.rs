//! A typed form encodes with its table row as a constant, and has its own logic for REX. This compares that path with
//! the one of `Inst`, which the other sweeps check against the oracles.
//!
//! Compiling an encoder for each of thousands of forms would take minutes, so one form stands for each shape of encoding.

use opsmith_conformance::roundtrip::{hex, samples};
use opsmith_conformance::x64::X64;
use opsmith_conformance::x64::cases::{memory_of, plain_instructions, register, with_argument, with_memory};
use opsmith_conformance::{Encoded, Faults};
use opsmith_x64::registers::RegisterKind;
use opsmith_x64::{Argument, Error, FormId, Inst, Mem, ParameterKind, forms};

type Encoder = fn(Inst, &mut Encoded) -> Result<(), Error>;

macro_rules! typed_encoders {
    ($($form:ident)*) => {
        &[$((<forms::$form>::ID, |inst, sink| <forms::$form>::try_from(inst).unwrap().encode(sink))),*]
    };
}

const REPRESENTATIVES: &[(FormId, Encoder)] = typed_encoders! {
    movb_mr movw_mr movl_mr movq_mr movb_rm movw_rm movl_rm movq_rm movb_oi movw_oi movl_oi movb_mi movw_mi movl_mi
    movq_mi_sxlq movabsq_oi movabsb_fd movabsw_fd movabsq_fd movsbw_rm movsbl_rm movsbq_rm movswl_rm movswq_rm
    movbew_rm movbel_rm movbeq_rm movbew_mr movbel_mr movbeq_mr movntil_mr movntiq_mr cmovow_rm bswapl_o bswapq_o
    xchgb_rm xchgw_rm xchgl_rm xchgq_rm xchgb_mr lock_xchgb_mr xchgw_mr xchgl_mr xchgq_mr lock_xchgq_mr xaddb_mr
    lock_xaddb_mr xaddw_mr lock_xaddw_mr xaddl_mr xaddq_mr lock_xaddq_mr cmpxchg8b_m lock_cmpxchg8b_m cmpxchg16b_m
    lock_cmpxchg16b_m lock_addw_mi_sxbw lock_addq_mi_sxbq adcxl_rm adcxq_rm btw_mi btl_mi btq_mi popcntq_rm seto_m
    crc32b_rm crc32b_rm_q jo_d32 endbr32_zo rep_movsq_zo leaw_rm leal_rm leaq_rm rdrandw_m rdrandl_m rdrandq_m
    andnl_rvm bextrl_rmv blsil_vm lssw_rm lssl_rm lssq_rm rdfsbaseq_m lcalll_m lcallq_m sysretq_zo movq_mr_cr
    cmpoxadd_mrv_l aandq_mr movrsb_rm rdmsr_mi urdmsr_mr aesencwide128kl_m hreset_i ptwriteq_m pabsb_rm_mm movss_rm_r
    movq_mr_xmm_gpr extractps_mri pextrq_mri vblendvpd_rvmr_128 vbroadcastf128_rm_256 vextractf128_mri_256 vldmxcsr_m
    vmaskmovdqu_rm_128 vmaskmovpd_rvm_128 vmovhlps_rvm_128 vmovhpd_mr_128 vzeroall_zo vgatherdpd_rmv_128
    vaddpd_rvm_e128 vbroadcastf32x4_rm_e256 vbroadcastsd_rm_e256 vcompresspd_mr_e128 vgatherdpd_rm_e128
    vmovhlps_rvm_e128 vmovhpd_rvm_e128 vmovhpd_mr_e128 vpbroadcastd_rm_gpr_e128 vpscatterdd_mr_e128 addw_mi_e_sxbw
    addb_vmr_e cmpoxadd_mrv_l_e rdmsr_mi_e ldtilecfg_m_e
};

/// What decides which parts an encoding has, and where its operands go.
#[derive(Debug, PartialEq)]
struct Shape {
    scheme: Scheme,
    /// Each register or memory operand, and whether it can be a byte register, which may need a bare REX prefix.
    operands: Vec<(ParameterKind, bool)>,
}

#[derive(Debug, PartialEq)]
enum Scheme {
    Legacy { has_prefix: bool, has_rex_w: bool, escape_bytes: usize, has_modrm: bool },
    Vex,
    Evex,
}

/// From the manual's opcode column, such as `66 REX.W 0F 38 F6 /r`.
fn shape(form: FormId) -> Shape {
    use ParameterKind::{Memory, Register, RegisterOrMemory, VectorMemory};
    let opcode = form.opcode();
    let scheme = match opcode.split([' ', '.']).next().unwrap() {
        "VEX" => Scheme::Vex,
        "EVEX" => Scheme::Evex,
        first => Scheme::Legacy {
            has_prefix: ["66", "F2", "F3", "F0", "3E"].contains(&first),
            has_rex_w: opcode.contains("REX.W"),
            escape_bytes: ["0F ", "0F 38", "0F 3A"].iter().filter(|escape| opcode.contains(*escape)).count(),
            has_modrm: opcode.contains('/'),
        },
    };
    let is_legacy = matches!(scheme, Scheme::Legacy { .. });
    let operands = form.parameters().filter_map(|parameter| match parameter.kind() {
        kind @ (Register | RegisterOrMemory) => Some((kind, is_legacy && parameter.register() == RegisterKind::Gpr8)),
        kind @ (Memory | VectorMemory) => Some((kind, false)),
        _ => None,
    });
    Shape { scheme, operands: operands.collect() }
}

#[test]
fn each_shape_of_encoding_has_a_representative() {
    let (mut known, mut lacking) = (Vec::from_iter(REPRESENTATIVES.iter().map(|&(form, _)| shape(form))), Vec::new());
    for form in FormId::all() {
        if !known.contains(&shape(form)) {
            known.push(shape(form));
            lacking.push(form.name());
        }
    }
    assert!(lacking.is_empty(), "add these forms: {}", lacking.join(" "));
}

/// Each instruction with each register that the operand at `position` takes.
fn with_each_register(insts: Vec<Inst>, position: usize) -> Vec<Inst> {
    let vary = |inst: Inst| {
        let Some(Argument::Register(own)) = inst.arguments().nth(position) else { return vec![inst] };
        let high_bytes = (0..4).map(|number| register(RegisterKind::Gpr8High, number));
        let registers = (0..32).map(|number| register(own.kind, number)).chain(high_bytes);
        registers.filter_map(|other| with_argument(&inst, position, Argument::Register(other)).ok()).collect()
    };
    insts.into_iter().flat_map(vary).collect()
}

/// Each base with each index and each size of displacement, and the addresses without a base.
///
/// All of r16 to r31 take the general path, which `Inst` shares, so r16 stands for them.
fn with_each_address(inst: Inst) -> Vec<Inst> {
    let Some((_, own)) = memory_of(&inst) else { return vec![inst] };
    let index_kind = own.index().map_or(RegisterKind::Gpr64, |(index, _)| index.kind);
    let up_to_16 = |kind| (0..=16).map(move |number| Some(register(kind, number))).chain([None]);
    let mut addresses = vec![Mem::rip(8)];
    for (base, index) in up_to_16(RegisterKind::Gpr64).flat_map(|base| up_to_16(index_kind).map(move |it| (base, it))) {
        for (scale, displacement) in [(1, 0), (2, -128), (4, 127), (8, 0x1_0000)] {
            addresses.extend(Mem::new(base, index.map(|index| (index, scale)), displacement));
        }
    }
    addresses.into_iter().filter_map(|address| with_memory(&inst, address).ok()).collect()
}

#[test]
fn a_typed_form_gives_the_bytes_of_its_inst_for_all_registers_and_addresses() {
    let (mut faults, plain) = (Faults::default(), Vec::from_iter(plain_instructions()));
    for &(form, encode_typed) in REPRESENTATIVES {
        let addressed = plain.iter().filter(|inst| inst.form() == form).flat_map(|&inst| with_each_address(inst));
        // REX extends two operands at most. The seeded instructions vary the others, the immediates and the decorations.
        let varied = (0..2).fold(addressed.collect(), with_each_register);
        assert!(!varied.is_empty(), "{form:?}");
        for inst in varied.into_iter().chain(samples::<X64>(form, 2000)) {
            let [typed, checked] =
                [Encoded::new(|sink| encode_typed(inst, sink)), Encoded::new(|sink| inst.encode(sink))]
                    .map(|encoded| encoded.unwrap().bytes);
            faults.require(form, typed == checked, || format!("`{inst}` is {}, not {}", hex(&typed), hex(&checked)));
        }
    }
    faults.finish();
}
