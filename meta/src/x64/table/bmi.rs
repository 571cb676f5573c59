//! BMI1, BMI2 and LZCNT.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    let result = defines_only(CF | ZF | SF | OF);
    let count = defines_only(CF | ZF);
    vec![
        inst("andn", fmt("RVM", [w(reg), r(reg), r(rm)]), vex(0x0F_38_F2).l0(), BMI1).widths(LQ).flags(result).cancels(),
        inst("bextr", fmt("RMV", [w(reg), r(rm), r(reg)]), vex(0x0F_38_F7).l0(), BMI1).widths(LQ).flags(defines_only(CF | ZF | OF)),
        inst("blsi", fmt("VM", [w(reg), r(rm)]), vex(0x0F_38_F3).digit(3).l0(), BMI1).widths(LQ).flags(result),
        inst("blsmsk", fmt("VM", [w(reg), r(rm)]), vex(0x0F_38_F3).digit(2).l0(), BMI1).widths(LQ).flags(result),
        inst("blsr", fmt("VM", [w(reg), r(rm)]), vex(0x0F_38_F3).digit(1).l0(), BMI1).widths(LQ).flags(result),
        inst("tzcnt", fmt("RM", [w(reg), r(rm)]), rex(0xF3_0F_BC), BMI1).widths(WLQ).flags(count),
        inst("lzcnt", fmt("RM", [w(reg), r(rm)]), rex(0xF3_0F_BD), LZCNT).widths(WLQ).flags(count),

        inst("bzhi", fmt("RMV", [w(reg), r(rm), r(reg)]), vex(0x0F_38_F5).l0(), BMI2).widths(LQ).flags(result),
        inst("mulx", fmt("RVM", [w(reg), w(reg), r(rm)]), vex(0xF2_0F_38_F6).l0(), BMI2).implicit([r(acc_high)]).widths(LQ),
        inst("pdep", fmt("RVM", [w(reg), r(reg), r(rm)]), vex(0xF2_0F_38_F5).l0(), BMI2).widths(LQ),
        inst("pext", fmt("RVM", [w(reg), r(reg), r(rm)]), vex(0xF3_0F_38_F5).l0(), BMI2).widths(LQ),
        inst("rorx", fmt("RMI", [w(reg), r(rm), r(uimm8)]), vex(0xF2_0F_3A_F0).l0().ib(), BMI2).widths(LQ),
        inst("sarx", fmt("RMV", [w(reg), r(rm), r(reg)]), vex(0xF3_0F_38_F7).l0(), BMI2).widths(LQ),
        inst("shlx", fmt("RMV", [w(reg), r(rm), r(reg)]), vex(0x66_0F_38_F7).l0(), BMI2).widths(LQ),
        inst("shrx", fmt("RMV", [w(reg), r(rm), r(reg)]), vex(0xF2_0F_38_F7).l0(), BMI2).widths(LQ),
    ]
}
