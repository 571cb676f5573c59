//! Zicfilp and Zicfiss.

use super::atomic::amo_at;
use crate::riscv::dsl::*;

pub fn table() -> Vec<Line> {
    let push = |line: Line| line.stores(8).updates(OTHER).special_case();
    let pop = |line: Line| line.loads(8).updates(OTHER).special_case();
    vec![
        inst("lpad", &[UIMM], "imm:20 00000 0010111", ZICFILP).implicit([r(T2)]).special_case(),
        push(inst("sspush", &[XS2.only(&[RA, T0])], "1100111 rs2 00000 100 00000 1110011", ZICFISS)),
        pop(inst("sspopchk", &[XS1.only(&[RA, T0])], "110011011100 rs1 100 00000 1110011", ZICFISS)),
        inst("ssrdp", &[XD.except(ZERO)], "110011011100 00000 100 rd 1110011", ZICFISS).reads(OTHER).special_case(),
        amo_at("ssamoswap", "01001", "wd", ZICFISS),
        push(inst("c.sspush", &[XS2.only(&[RA])], "011 0 00001 00000 01", ZICFISS & ZCMOP)).expands_to("sspush", ""),
        pop(inst("c.sspopchk", &[XS1.only(&[T0])], "011 0 00101 00000 01", ZICFISS & ZCMOP)).expands_to("sspopchk", ""),
    ]
}
