//! SME2's arithmetic that accumulates in ZA.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // Single vector
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h", "110000010010 Zm:4 0 Rv:2 011 Zn op:2 offset[3:1]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>], <Zn>.h, <Zm>.h", "110000010110 Zm:4 0 Rv:2 001 Zn op:2 0 offset[3:2]", SME_I16I64 & SME2);
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b", "110000010010 Zm:4 0 Rv:2 001 Zn op:3 offset[3:2]", SME2);
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h", "110000010110 Zm:4 0 Rv:2 011 Zn op:2 offset[3:1]", SME2);
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b", "110000010011 Zm:4 0 Rv:2 001 Zn 000 offset[3:2]", SME_F8F32);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>], <Zn>.b, <Zm>.b", "110000010011 Zm:4 0 Rv:2 011 Zn 00 offset[3:1]", SME_F8F16);

    // Single vector, indexed
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h[<index>]", "110000011000 Zm:4 index[2] Rv:2 1 index[1:0] Zn op:2 offset[3:1]", SME2);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>], <Zn>.b, <Zm>.b[<index>]", "110000011100 Zm:4 index[3] Rv:2 0 index[2:1] Zn 0 index[0] offset[3:1]", SME_F8F16);
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b[<index>]", "110000010100 Zm:4 index[3] Rv:2 index[2:0] Zn 000 offset[3:2]", SME_F8F32);
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>], <Zn>.h, <Zm>.h[<index>]", "110000011100 Zm:4 index[2] Rv:2 1 index[1:0] Zn op:2 offset[3:1]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>], <Zn>.h, <Zm>.h[<index>]", "110000011000 Zm:4 index[2] Rv:2 0 index[1:0] Zn op:2 0 offset[3:2]", SME_I16I64 & SME2);
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 sumlall=101 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>], <Zn>.b, <Zm>.b[<index>]", "110000010000 Zm:4 index[3] Rv:2 index[2:0] Zn op:3 offset[3:2]", SME2);

    // Multiple and single vector: dot products
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001011 N Zm:4 0 Rv:2 101 Zn op:1 1 offset:3", SME2);
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001011 N Zm:4 0 Rv:2 101 Zn op:1 0 offset:3", SME_I16I64 & SME2);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 101 Zn op:1 0 offset:3", SME2);
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001001 N Zm:4 0 Rv:2 100 Zn op:1 0 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 100 Zn 01 offset:3", SME_F8F16);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 100 Zn 11 offset:3", SME_F8F32);
    t.inst("usdot=0 sudot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 101 Zn op:1 1 offset:3", SME2);

    // Multiple and single vector: widening multiplication
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001001 N Zm:4 0 Rv:2 010 Zn op:2 0 offset[2:1]", SME2);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 010 Zn 001 offset[2:1]", SME_F8F16);
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 000 Zn 0001 offset[2]", SME_F8F32);
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 sumlall=101 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.b xN}, <Zm>.b", "11000001001 N Zm:4 0 Rv:2 000 Zn op:3 0 offset[2]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001011 N Zm:4 0 Rv:2 000 Zn op:2 00 offset[2]", SME_I16I64 & SME2);
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001011 N Zm:4 0 Rv:2 010 Zn op:2 0 offset[2:1]", SME2);

    // Multiple and single vector: elements of one size
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001001 N Zm:4 0 Rv:2 111 Zn 0 op:1 offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h", "11000001011 N Zm:4 0 Rv:2 111 Zn 0 op:1 offset:3", SME_B16B16);
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.d xN}, <Zm>.d", "11000001011 N Zm:4 0 Rv:2 110 Zn 0 op:1 offset:3", SME_F64F64 & SME2);
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.s xN}, <Zm>.s", "11000001001 N Zm:4 0 Rv:2 110 Zn 0 op:1 offset:3", SME2);
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.d xN}, <Zm>.d", "11000001011 N Zm:4 0 Rv:2 110 Zn 1 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.s xN}, <Zm>.s", "11000001001 N Zm:4 0 Rv:2 110 Zn 1 op:1 offset:3", SME2);

    // Multiple vectors: dot products
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001111 Zm[4:N] N 0 Rv:2 101 Zn[4:N] 0 op:1 1 offset:3", SME2);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 101 Zn[4:N] 0 op:1 0 offset:3", SME2);
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001111 Zm[4:N] N 0 Rv:2 101 Zn[4:N] 0 op:1 0 offset:3", SME_I16I64 & SME2);
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001101 Zm[4:N] N 0 Rv:2 100 Zn[4:N] 0 op:1 0 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 100 Zn[4:N] 100 offset:3", SME_F8F16);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 100 Zn[4:N] 110 offset:3", SME_F8F32);
    t.inst("usdot", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 101 Zn[4:N] 001 offset:3", SME2);

    // Multiple vectors: widening multiplication
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001101 Zm[4:N] N 0 Rv:2 010 Zn[4:N] 0 op:2 0 offset[2:1]", SME2);
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 000 Zn[4:N] 10000 offset[2]", SME_F8F32);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 010 Zn[4:N] 1000 offset[2:1]", SME_F8F16);
    t.inst("smlall=000 usmlall=001 smlsll=010 umlall=100 umlsll=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.b xN}, {<Zm>.b xN}", "11000001101 Zm[4:N] N 0 Rv:2 000 Zn[4:N] 0 op:3 0 offset[2]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001111 Zm[4:N] N 0 Rv:2 000 Zn[4:N] 0 op:2 00 offset[2]", SME_I16I64 & SME2);
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001111 Zm[4:N] N 0 Rv:2 010 Zn[4:N] 0 op:2 0 offset[2:1]", SME2);

    // Multiple vectors: elements of one size
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001101 Zm[4:N] N 0 Rv:2 100 Zn[4:N] 0 op:1 1 offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, {<Zm>.h xN}", "11000001111 Zm[4:N] N 0 Rv:2 100 Zn[4:N] 0 op:1 1 offset:3", SME_B16B16);
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.s xN}, {<Zm>.s xN}", "11000001101 Zm[4:N] N 0 Rv:2 110 Zn[4:N] 00 op:1 offset:3", SME2);
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.d xN}, {<Zm>.d xN}", "11000001111 Zm[4:N] N 0 Rv:2 110 Zn[4:N] 00 op:1 offset:3", SME_F64F64 & SME2);
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.d xN}, {<Zm>.d xN}", "11000001111 Zm[4:N] N 0 Rv:2 110 Zn[4:N] 01 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.s xN}, {<Zm>.s xN}", "11000001101 Zm[4:N] N 0 Rv:2 110 Zn[4:N] 01 op:1 offset:3", SME2);

    // Multiple vectors: sums
    t.inst("fadd=0 fsub=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zm>.h xN}", "110000011010010 N 0 Rv:2 111 Zm[4:N] 00 op:1 offset:3", SME_F16F16 | SME_F8F16);
    t.inst("bfadd=0 bfsub=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zm>.h xN}", "110000011110010 N 0 Rv:2 111 Zm[4:N] 00 op:1 offset:3", SME_B16B16);
    t.inst("fadd=0 fsub=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zm>.s xN}", "110000011010000 N 0 Rv:2 111 Zm[4:N] 00 op:1 offset:3", SME2);
    t.inst("fadd=0 fsub=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zm>.d xN}", "110000011110000 N 0 Rv:2 111 Zm[4:N] 00 op:1 offset:3", SME_F64F64 & SME2);
    t.inst("add=0 sub=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zm>.d xN}", "110000011110000 N 0 Rv:2 111 Zm[4:N] 01 op:1 offset:3", SME_I16I64 & SME2);
    t.inst("add=0 sub=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zm>.s xN}", "110000011010000 N 0 Rv:2 111 Zm[4:N] 01 op:1 offset:3", SME2);

    // Indexed: widening multiplication
    t.inst("fmlal=00 fmlsl=01 bfmlal=10 bfmlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.h xN}, <Zm>.h[<index>]", "110000011001 Zm:4 N Rv:2 1 index[2:1] Zn[4:N] 0 op:2 index[0] offset[2:1]", SME2);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011001 Zm:4 0 Rv:2 1 index[3:2] Zn[4:1] 11 index[1:0] offset[2:1]", SME_F8F16);
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011001 Zm:4 0 Rv:2 0 index[3:2] Zn[4:1] 100 index[1:0] offset[2]", SME_F8F32);
    t.inst("smlal=00 smlsl=01 umlal=10 umlsl=11", "za.s[<Wv+8>, <offset>:<offset+1>, vgxN], {<Zn>.h xN}, <Zm>.h[<index>]", "110000011101 Zm:4 N Rv:2 1 index[2:1] Zn[4:N] 0 op:2 index[0] offset[2:1]", SME2);
    t.inst("smlall=00 smlsll=01 umlall=10 umlsll=11", "za.d[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.h xN}, <Zm>.h[<index>]", "110000011001 Zm:4 N Rv:2 00 index[2] Zn[4:N] 0 op:2 index[1:0] offset[2]", SME_I16I64 & SME2);
    t.inst("smlall=000 smlsll=001 umlall=010 umlsll=011 usmlall=100 sumlall=110", "za.s[<Wv+8>, <offset>:<offset+3>, vgxN], {<Zn>.b xN}, <Zm>.b[<index>]", "110000010001 Zm:4 N Rv:2 0 index[3:2] Zn[4:N] op:3 index[1:0] offset[2]", SME2);
    t.inst("fmlal", "za.h[<Wv+8>, <offset>:<offset+1>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000011001 Zm:4 1 Rv:2 1 index[3:2] Zn[4:2] 010 index[1:0] offset[2:1]", SME_F8F16);
    t.inst("fmlall", "za.s[<Wv+8>, <offset>:<offset+3>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010001 Zm:4 1 Rv:2 0 index[3:2] Zn[4:2] 1000 index[1:0] offset[2]", SME_F8F32);

    // Indexed: the others
    t.inst("fdot=0 fvdot=1", "za.h[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011101 Zm:4 0 Rv:2 op:1 index[2:1] Zn[4:1] 10 index[0] offset:3", SME_F8F16);
    t.inst("fvdotb=0 fvdott=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x2}, <Zm>.b[<index>]", "110000011101 Zm:4 0 Rv:2 01 index[1] Zn[4:1] 0 op:1 index[0] offset:3", SME_F8F32);
    t.inst("fmla=0 fmls=1", "za.d[<Wv+8>, <offset>, vgxN], {<Zn>.d xN}, <Zm>.d[<index>]", "110000011101 Zm:4 N Rv:2 00 index:1 Zn[4:N] 0 op:1 0 offset:3", SME_F64F64 & SME2);
    t.inst("sdot=0 udot=1", "za.d[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000011101 Zm:4 0 Rv:2 00 index:1 Zn[4:1] 0 op:1 1 offset:3", SME_I16I64 & SME2);
    t.inst("fmla=0 fmls=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h[<index>]", "110000010001 Zm:4 N Rv:2 1 index[2:1] Zn[4:N] 0 op:1 index[0] offset:3", SME_F16F16);
    t.inst("bfmla=0 bfmls=1", "za.h[<Wv+8>, <offset>, vgxN], {<Zn>.h xN}, <Zm>.h[<index>]", "110000010001 Zm:4 N Rv:2 1 index[2:1] Zn[4:N] 1 op:1 index[0] offset:3", SME_B16B16);
    t.inst("fmla=0 fmls=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.s xN}, <Zm>.s[<index>]", "110000010101 Zm:4 N Rv:2 0 index:2 Zn[4:N] 0 op:1 0 offset:3", SME2);
    t.inst("fvdot=0001 bfvdot=0011 svdot=0100 uvdot=0110 fdot=1001 bfdot=1011", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.h x2}, <Zm>.h[<index>]", "110000010101 Zm:4 0 Rv:2 op[3] index:2 Zn[4:1] op[2:0] offset:3", SME2);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000010101 Zm:4 0 Rv:2 0 index:2 Zn[4:1] 111 offset:3", SME_F8F32);
    t.inst("sdot=0 udot=1", "za.s[<Wv+8>, <offset>, vgxN], {<Zn>.(b|h) xN}, <Zm>.T[<index>]", "110000010101 Zm:4 N Rv:2 1 index:2 Zn[4:N] (1|0) op:1 0 offset:3", SME2);
    t.inst("usdot=0 sudot=1", "za.s[<Wv+8>, <offset>, vgx2], {<Zn>.b x2}, <Zm>.b[<index>]", "110000010101 Zm:4 0 Rv:2 1 index:2 Zn[4:1] 1 op:1 1 offset:3", SME2);
    t.inst("fdot", "za.h[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010001 Zm:4 1 Rv:2 1 index[2:1] Zn[4:2] 100 index[0] offset:3", SME_F8F16);
    t.inst("sdot=00 udot=01 svdot=10 uvdot=11", "za.d[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000011101 Zm:4 1 Rv:2 0 op[1] index:1 Zn[4:2] 00 op[0] 1 offset:3", SME_I16I64 & SME2);
    t.inst("fdot", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010101 Zm:4 1 Rv:2 0 index:2 Zn[4:2] 0001 offset:3", SME_F8F32);
    t.inst("svdot=000 usvdot=001 uvdot=010 suvdot=011 usdot=101 sudot=111", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.b x4}, <Zm>.b[<index>]", "110000010101 Zm:4 1 Rv:2 op[2] index:2 Zn[4:2] 01 op[1:0] offset:3", SME2);
    t.inst("fdot=0 bfdot=1", "za.s[<Wv+8>, <offset>, vgx4], {<Zn>.h x4}, <Zm>.h[<index>]", "110000010101 Zm:4 1 Rv:2 1 index:2 Zn[4:2] 00 op:1 1 offset:3", SME2);
}
