//! Maintenance of the instruction and data caches.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let op = word("<op>");
    t.alias("ic", [op], "sys", "CRn=0111 Rt=11111").over("<op> op1 CRm op2: ialluis 000 0001 000, iallu 000 0101 000");
    t.alias("ic", [word("ivau"), XT], "sys", "op1=011 CRn=0111 CRm=0101 op2=001");

    // They change data or tags: they write a block, or invalidate a line without cleaning it.
    t.alias("dc", [op, XT], "sys", "CRn=0111").stores(UNBOUNDED).over("<op> op1 CRm op2 FEAT:
        zva  011 0100 001 -, gva   011 0100 011 MTE,   gzva   011 0100 100 MTE
                             gbva  011 0100 111 MTETC, zgbva  011 0100 101 MTETC
        ivac 000 0110 001 -, igvac 000 0110 011 MTE,   igdvac 000 0110 101 MTE
        isw  000 0110 010 -, igsw  000 0110 100 MTE,   igdsw  000 0110 110 MTE");
    t.alias("dc", [op, XT], "sys", "CRn=0111").over("<op> op1 CRm op2 FEAT:
        csw    000 1010 010 -,     cgsw     000 1010 100 MTE, cgdsw   000 1010 110 MTE
        cisw   000 1110 010 -,     cigsw    000 1110 100 MTE, cigdsw  000 1110 110 MTE
        cvac   011 1010 001 -,     cgvac    011 1010 011 MTE, cgdvac  011 1010 101 MTE
        cvap   011 1100 001 CCPP,  cgvap    011 1100 011 MTE, cgdvap  011 1100 101 MTE
        cvadp  011 1101 001 CCDP,  cgvadp   011 1101 011 MTE, cgdvadp 011 1101 101 MTE
        civac  011 1110 001 -,     cigvac   011 1110 011 MTE, cigdvac 011 1110 101 MTE
        cvau   011 1011 001 -,     civaps   000 1111 001 POPS
        cvaoc  011 1011 000 OCCMO, civaoc   011 1111 000 OCCMO
        cipae  100 1110 000 MEC,   cigdpae  100 1110 111 MEC
        cipapa 110 1110 001 RME,   cigdpapa 110 1110 101 RME");
    t.alias("dc", [op, XT], "sys", "CRn=0111").requires(MTE)
        .over("<op> op1 CRm op2 FEAT: cgdvaoc 011 1011 111 OCCMO, cigdvaoc 011 1111 111 OCCMO, cigdvaps 000 1111 101 POPS");
}
