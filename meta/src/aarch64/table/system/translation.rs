//! Address translation.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.alias("at", [word("<op>"), XT], "sys", "CRn=0111").over("<op> op1 CRm op2 FEAT:
        s1e1r  000 1000 000 -,       s1e1w  000 1000 001 -,       s1e0r  000 1000 010 -, s1e0w  000 1000 011 -
        s1e1rp 000 1001 000 PAN_RWV, s1e1wp 000 1001 001 PAN_RWV, s1e1a  000 1001 010 -
        s1e2r  100 1000 000 -,       s1e2w  100 1000 001 -,       s1e2a  100 1001 010 -
        s12e1r 100 1000 100 -,       s12e1w 100 1000 101 -,       s12e0r 100 1000 110 -, s12e0w 100 1000 111 -
        s1e3r  110 1000 000 -,       s1e3w  110 1000 001 -,       s1e3a  110 1001 010 -");
}
