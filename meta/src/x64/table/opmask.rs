//! The instructions on AVX-512's mask registers.

use crate::x64::dsl::*;

/// The prefix and W of the forms for 8, 16, 32 and 64 bits.
type Sizes = [(u64, bool); 4];
const USUAL: Sizes = [(0x66, false), (0, false), (0x66, true), (0, true)];
const WITH_GENERAL_REGISTER: Sizes = [(0x66, false), (0, false), (0xF2, false), (0xF2, true)];

/// One line in the four sizes. Most 16-bit forms came with AVX512F, and some only with AVX512DQ.
#[track_caller]
fn sized(stem: &str, format: &'static str, operands: &dyn Fn(Type) -> Vec<Operand>, opcode: u64, sizes: Sizes, word: Requirement) -> Line {
    let each = [("b", m8, AVX512DQ.into()), ("w", m16, word), ("d", m32, AVX512BW.into()), ("q", m64, AVX512BW.into())];
    let mut lines = Vec::new();
    for ((suffix, memory, features), (prefix, is_w1)) in each.into_iter().zip(sizes) {
        let encoding = vex(prefix << 16 | opcode).w(is_w1);
        // L is set where there are two sources.
        let encoding = if operands(memory).len() == 3 { encoding.l1() } else { encoding.l0() };
        lines.push(inst(format!("{stem}{suffix}"), fmt(format, operands(memory)), encoding, features));
    }
    Line::from_iter(lines)
}

pub fn moves() -> Line {
    let general = |memory| if memory == m64 { r64 } else { r32 };
    Line::from_iter([
        sized("kmov", "RM", &|memory| vec![w(k), r(k.or(memory))], 0x0F_90, USUAL, AVX512F.into()),
        sized("kmov", "MR", &|memory| vec![w(memory), r(k)], 0x0F_91, USUAL, AVX512F.into()),
        sized("kmov", "RM_FROM_GPR", &|memory| vec![w(k), r(general(memory))], 0x0F_92, WITH_GENERAL_REGISTER, AVX512F.into()),
        sized("kmov", "RM_TO_GPR", &|memory| vec![w(general(memory)), r(k)], 0x0F_93, WITH_GENERAL_REGISTER, AVX512F.into()),
    ])
}

pub fn table() -> Vec<Line> {
    let binary = |_| vec![w(k), r(k), r(k)];
    vec![
        sized("kadd", "RVM", &binary, 0x0F_4A, USUAL, AVX512DQ.into()),
        sized("kand", "RVM", &binary, 0x0F_41, USUAL, AVX512F.into()),
        sized("kandn", "RVM", &binary, 0x0F_42, USUAL, AVX512F.into()).cancels(),
        sized("kor", "RVM", &binary, 0x0F_45, USUAL, AVX512F.into()),
        sized("kxnor", "RVM", &binary, 0x0F_46, USUAL, AVX512F.into()).cancels(),
        sized("kxor", "RVM", &binary, 0x0F_47, USUAL, AVX512F.into()).cancels(),
        sized("knot", "RM", &|_| vec![w(k), r(k)], 0x0F_44, USUAL, AVX512F.into()),
        sized("kortest", "RM", &|_| vec![r(k), r(k)], 0x0F_98, USUAL, AVX512F.into()).flags(ARITHMETIC),
        sized("ktest", "RM", &|_| vec![r(k), r(k)], 0x0F_99, USUAL, AVX512DQ.into()).flags(ARITHMETIC),
        moves(),
        inst("kshiftlb", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_32).l0().w0().ib(), AVX512DQ),
        inst("kshiftlw", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_32).l0().w1().ib(), AVX512F),
        inst("kshiftld", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_33).l0().w0().ib(), AVX512BW),
        inst("kshiftlq", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_33).l0().w1().ib(), AVX512BW),
        inst("kshiftrb", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_30).l0().w0().ib(), AVX512DQ),
        inst("kshiftrw", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_30).l0().w1().ib(), AVX512F),
        inst("kshiftrd", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_31).l0().w0().ib(), AVX512BW),
        inst("kshiftrq", fmt("RMI", [w(k), r(k), r(uimm8)]), vex(0x66_0F_3A_31).l0().w1().ib(), AVX512BW),
        inst("kunpckbw", fmt("RVM", [w(k), r(k), r(k)]), vex(0x66_0F_4B).l1().w0(), AVX512F),
        inst("kunpckwd", fmt("RVM", [w(k), r(k), r(k)]), vex(0x0F_4B).l1().w0(), AVX512BW),
        inst("kunpckdq", fmt("RVM", [w(k), r(k), r(k)]), vex(0x0F_4B).l1().w1(), AVX512BW),
    ]
}
