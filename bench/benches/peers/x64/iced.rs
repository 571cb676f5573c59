//! iced-x86's `Encoder`. Its instructions also say what every contestant's bytes have to decode to.

use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};

use super::{Abilities, COMPLETE, Record, Round};

#[inline(always)]
pub fn build(r: &Round, abilities: Abilities, mut emit: impl FnMut(&Instruction)) {
    let [q, d, x] =
        [Register::RAX, Register::EAX, Register::XMM0].map(|first| move |number: u8| first + u32::from(number));
    let based = |record: &Record| MemoryOperand::with_base_displ(q(record.b), record.displacement.into());
    let indexed = |record: &Record| {
        let scale = if abilities.has_run_time_scale { 1 << record.shift } else { 8 };
        MemoryOperand { index: q(record.c), scale, ..based(record) }
    };
    let vector = |codes: [Code; 3], bits: u32, record: &Record| {
        let (code, first) =
            (codes[bits as usize / 256], [Register::XMM0, Register::YMM0, Register::ZMM0][bits as usize / 256]);
        Instruction::with3(code, first + u32::from(record.a), first + u32::from(record.b), first + u32::from(record.c))
    };
    let mut emit = |built: Result<Instruction, IcedError>| emit(&built.expect("the operands are valid"));
    emit(Instruction::with2(Code::Mov_rm64_r64, q(r[0].a), q(r[0].b)));
    emit(Instruction::with2(Code::Mov_r64_rm64, q(r[1].a), based(&r[1])));
    emit(Instruction::with2(Code::Mov_rm64_r64, indexed(&r[2]), q(r[2].a)));
    emit(Instruction::with2(Code::Add_r64_rm64, q(r[3].a), q(r[3].b)));
    emit(Instruction::with2(Code::Add_rm64_imm32, q(r[4].a), r[4].immediate));
    emit(Instruction::with2(Code::Lea_r64_m, q(r[5].a), indexed(&r[5])));
    emit(Instruction::with2(Code::Cmp_rm64_r64, q(r[6].a), q(r[6].b)));
    emit(Instruction::with2(Code::Imul_r64_rm64, q(r[7].a), q(r[7].b)));
    emit(Instruction::with2(Code::Shl_rm64_imm8, q(r[8].a), r[8].immediate & 63));
    emit(Instruction::with2(Code::Movzx_r32_rm8, d(r[9].a), based(&r[9])));
    emit(Instruction::with2(Code::Mov_r32_imm32, d(r[10].a), r[10].immediate));
    emit(Instruction::with2(Code::Xor_rm32_r32, d(r[11].a), d(r[11].b)));
    emit(Instruction::with2(Code::Movsd_xmm_xmmm64, x(r[12].a), based(&r[12])));
    emit(Instruction::with2(Code::Addsd_xmm_xmmm64, x(r[13].a), x(r[13].b)));
    emit(vector(ADD, abilities.add_bits, &r[14]));
    emit(vector(FMA, abilities.fma_bits, &r[15]));
}

/// At 128, 256 and 512 bits.
const ADD: [Code; 3] =
    [Code::VEX_Vaddps_xmm_xmm_xmmm128, Code::VEX_Vaddps_ymm_ymm_ymmm256, Code::EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er];
const FMA: [Code; 3] = [
    Code::VEX_Vfmadd231ps_xmm_xmm_xmmm128,
    Code::VEX_Vfmadd231ps_ymm_ymm_ymmm256,
    Code::EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er,
];

pub fn encode(rounds: &[Round], code: &mut Vec<u8>) {
    let mut encoder = Encoder::new(64);
    encoder.set_buffer(std::mem::take(code));
    for round in rounds {
        build(round, COMPLETE, |instruction| {
            encoder.encode(instruction, 0).expect("the operands are valid");
        });
    }
    *code = encoder.take_buffer();
}
