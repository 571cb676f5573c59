//! Restrictions of prediction by context.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.alias("op2 FEAT: cfp 100 PREDRES, dvp 101 PREDRES, cosp 110 SPECRES2, cpp 111 PREDRES", [word("rctx"), XT], "sys", "op1=011 CRn=0111 CRm=0011");
}
