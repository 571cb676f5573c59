//! Branches to registers, exceptions, hints, barriers and system instructions.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // Branch to register
    t.inst("br", "<Xn>", "1101011000011111000000 Rn 00000", BASE).flow(Flow::Jump);
    t.inst("blr", "<Xn>", "1101011000111111000000 Rn 00000", BASE).flow(Flow::Call).implicit("w X30");
    t.inst("ret", "<Xn>", "1101011001011111000000 Rn 00000", BASE).flow(Flow::Return);
    t.alias("ret", "", "1101011001011111000000 11110 00000", BASE).flow(Flow::Return).implicit("r X30");
    t.inst("braaz=0 brabz=1", "<Xn>", "110101100001111100001 op:1 Rn 11111", PAUTH).flow(Flow::Jump);
    t.inst("braa=0 brab=1", "<Xn>, <Xm|SP>", "110101110001111100001 op:1 Rn Rm", PAUTH).flow(Flow::Jump);
    t.inst("blraaz=0 blrabz=1", "<Xn>", "110101100011111100001 op:1 Rn 11111", PAUTH).flow(Flow::Call).implicit("w X30");
    t.inst("blraa=0 blrab=1", "<Xn>, <Xm|SP>", "110101110011111100001 op:1 Rn Rm", PAUTH).flow(Flow::Call).implicit("w X30");
    t.inst("retaa=0 retab=1", "", "110101100101111100001 op:1 1111111111", PAUTH).flow(Flow::Return).implicit("r X30, r SP");
    t.inst("retaasppcr=0 retabsppcr=1", "<Xm nozr>", "110101100101111100001 op:1 11111 Rm", PAUTH_LR).flow(Flow::Return).implicit("r X30, r SP");
    t.inst("eret=0 drps=1", "", "1101011010 op:1 111110000001111100000", BASE).flow(Flow::Return).sets_flags();
    t.inst("eretaa=0 eretab=1", "", "110101101001111100001 op:1 1111111111", PAUTH).flow(Flow::Return).sets_flags().implicit("r SP");

    // Exceptions
    t.inst("svc=01 hvc=10", "#<imm hex>", "11010100000 imm:16 000 op:2", BASE).flow(Flow::Interrupt);
    t.inst("smc", "#<imm hex>", "11010100000 imm:16 00011", BASE).flow(Flow::Interrupt);
    t.inst("brk=01 hlt=10", "#<imm hex>", "110101000 op:2 imm:16 00000", BASE).flow(Flow::Interrupt);
    t.inst("dcps1=01 dcps2=10 dcps3=11", "(#<imm hex>)?", "11010100101 imm:16 000 op:2", BASE).flow(Flow::Interrupt);
    t.inst("udf", "#<imm>", "0000000000000000 imm:16", BASE).flow(Flow::Fault);

    // Changes of the permission index
    t.inst("tenter", "#<imm>(|, nb)", "11010100111000 (0|1) 00000 imm:7 00000", TEV).flow(Flow::Interrupt);
    t.inst("texit", "(|nb)", "110101101111111100000 (0|1) 1111100000", TEV).flow(Flow::Return);
    t.inst("tchangef=0 tchangeb=1", "<w Xd>, <Xn>(|, nb)", "1101010110000 op:1 (0|1) 0000000 Rn Rd", POE2);
    t.inst("tchangef=0 tchangeb=1", "<w Xd>, #<imm>(|, nb)", "1101010110010 op:1 (0|1) 00000 imm:7 Rd", POE2);

    // Hints. Those that harden code are meant to run on every processor, so they need no feature.
    t.inst("hint", "#<imm>", "11010101000000110010 imm:7 11111", BASE);
    t.inst("nop=000 yield=001 wfe=010 wfi=011 sev=100 sevl=101 dgh=110", "", "110101010000001100100000 op:3 11111", BASE);
    t.inst("csdb", "", "11010101000000110010 0010100 11111", BASE);
    t.inst("xpaclri", "", "11010101000000110010 0000111 11111", BASE).implicit("rw X30");
    t.inst("pacia1716=00 pacib1716=01 autia1716=10 autib1716=11", "", "11010101000000110010 0001 op:2 0 11111", BASE).implicit("rw X17, r X16");
    t.inst("paciaz=00 pacibz=01 autiaz=10 autibz=11", "", "11010101000000110010 0011 op:2 0 11111", BASE).implicit("rw X30");
    t.inst("paciasp=00 pacibsp=01 autiasp=10 autibsp=11", "", "11010101000000110010 0011 op:2 1 11111", BASE).implicit("rw X30, r SP");
    t.inst("bti", "(r|c|j|jc)", "11010101000000110010 0100 (00|01|10|11) 0 11111", BASE);
    t.synonym("bti", "", "11010101000000110010 0100000 11111", BASE);
    t.inst("pacm", "", "11010101000000110010 0100111 11111", BASE);
    t.inst("chkfeat", "x16", "11010101000000110010 0101000 11111", BASE).implicit("rw X16");
    t.inst("esb", "", "11010101000000110010 0010000 11111", RAS);
    t.inst("psb", "csync", "11010101000000110010 0010001 11111", SPE);
    t.inst("tsb", "csync", "11010101000000110010 0010010 11111", TRACEV8_4);
    t.inst("gcsb", "dsync", "11010101000000110010 0010011 11111", BASE);
    t.inst("clrbhb", "", "11010101000000110010 0010110 11111", BASE);
    t.inst("stshh", "(keep|strm)", "11010101000000110010 011000 (0|1) 11111", PCDPHINT);
    t.inst("shuh", "(|ph)", "11010101000000110010 011001 (0|1) 11111", CMH);
    t.inst("stcph", "", "11010101000000110010 0110100 11111", CMH);
    t.inst("wfet=0 wfit=1", "<Xt>", "11010101000000110001000000 op:1 Rt", WFXT);
    t.alias("rprfm", "<rprfop>, <Xm>, [<Xn|SP>]", "11111000101 Rm rprfop[5] 1 rprfop[4:3] 10 Rn 11 rprfop[2:0]", BASE);

    // Barriers
    t.inst("clrex=010 isb=110", "#<imm>", "11010101000000110011 imm:4 op:3 11111", BASE);
    t.alias("clrex=010 isb=110", "", "11010101000000110011 1111 op:3 11111", BASE);
    t.spelling("isb", "sy", "11010101000000110011 1111 110 11111", BASE);
    t.inst("dsb=100 dmb=101", "<barrier>", "11010101000000110011 barrier:4 op:3 11111", BASE);
    t.alias("ssbb=0000 pssbb=0100 dfb=1100", "", "11010101000000110011 op:4 100 11111", BASE);
    t.inst("dsb", "(oshnxs|nshnxs|ishnxs|synxs)", "11010101000000110011 (00|01|10|11) 10001 11111", XS);
    t.spelling("dsb", "#<imm+16>", "11010101000000110011 imm[3:2] 10001 11111", XS);
    t.inst("sb", "", "11010101000000110011 0000 111 11111", SB);

    // PSTATE
    t.inst("cfinv", "", "1101010100000 000 0100 0000 000 11111", FLAGM).flags("c", "c");
    t.inst("xaflag", "", "1101010100000 000 0100 0000 001 11111", ALTNZCV).flags("zc", "nzcv");
    t.inst("axflag", "", "1101010100000 000 0100 0000 010 11111", ALTNZCV).flags("zcv", "nzcv");
    t.inst("msr", "(SPSel|DAIFSet|DAIFClr), #<imm>", "1101010100000 (000|011|011) 0100 imm:4 (101|110|111) 11111", BASE);
    t.inst("msr", "UAO, #<imm>", "1101010100000 000 0100 imm:4 011 11111", UAOPS);
    t.inst("msr", "PAN, #<imm>", "1101010100000 000 0100 imm:4 100 11111", PAN);
    t.inst("msr", "SSBS, #<imm>", "1101010100000 011 0100 imm:4 001 11111", SSBS);
    t.inst("msr", "DIT, #<imm>", "1101010100000 011 0100 imm:4 010 11111", DIT);
    t.inst("msr", "TCO, #<imm>", "1101010100000 011 0100 imm:4 100 11111", MTE);
    t.inst("msr", "ALLINT, #<imm>", "1101010100000 001 0100 000 imm:1 000 11111", NMI);
    t.inst("msr", "PM, #<imm>", "1101010100000 001 0100 001 imm:1 000 11111", BASE);
    t.inst("smstop=0 smstart=1", "(sm|za|)", "1101010100000 011 0100 0 (01|10|11) op:1 011 11111", SME);
    t.synonym("msr", "(SVCRSM|SVCRZA|SVCRSMZA), #<imm>", "1101010100000 011 0100 0 (01|10|11) imm:1 011 11111", SME);

    // System registers and operations by number
    t.inst("msr", "<destination>, <Xt>", "11010101000 destination:16 Rt", BASE);
    t.inst("mrs", "<w Xt>, <source>", "11010101001 source:16 Rt", BASE);
    t.inst("msrr", "<destination>, <Xt>, <Xt+1>", "11010101010 destination:16 Rt[4:1] 0", D128);
    t.inst("mrrs", "<w Xt>, <Xt+1>, <source>", "11010101011 source:16 Rt[4:1] 0", D128);
    t.inst("sys", "#<op1>, c<n>, c<m>, #<op2>(, <Xt>)?", "1101010100001 op1:3 n:4 m:4 op2:3 Rt", BASE);
    t.inst("sysl", "<w Xt>, #<op1>, c<n>, c<m>, #<op2>", "1101010100101 op1:3 n:4 m:4 op2:3 Rt", BASE);
    t.inst("sysp", "#<op1>, c<n>, c<m>, #<op2>, <Xt>, <Xt+1>", "1101010101001 op1:3 n:4 m:4 op2:3 Rt[4:1] 0", D128);
    t.inst("sysp", "#<op1>, c<n>, c<m>, #<op2>", "1101010101001 op1:3 n:4 m:4 op2:3 11111", D128);
    t.spelling("sysp", "#<op1>, c<n>, c<m>, #<op2>, xzr, xzr", "1101010101001 op1:3 n:4 m:4 op2:3 11111", D128);
}
