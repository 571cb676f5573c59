//! The encoding classes and axes that the base shares with its extensions.

use super::*;

pub const DP_1SRC: &str = "sf 1 S=0 11010110 opcode2 opcode Rn Rd";
pub const DP_2SRC: &str = "sf 0 S 11010110 Rm opcode Rn Rd";
pub const DP_3SRC: &str = "sf op54=00 11011 op31 Rm o0 Ra Rn Rd";
pub const BRANCH_REG: &str = "1101011 opc op2=11111 op3 Rn op4";
pub const HINTS: &str = "11010101 00000011 0010 CRm op2 11111";
pub const PSTATE: &str = "11010101 00000 op1 0100 CRm op2 Rt=11111";
pub const FLOAT2INT: &str = "sf 0 S=0 11110 ftype 1 rmode opcode 000000 Rn Rd";
pub const MEMOP: &str = "size 111 VR 00 A R 1 Rs o3 opc 00 Rn Rt";
pub const MEMOP_128: &str = "0 S 011001 A R 1 Rt2 o3 opc 00 Rn Rt";
/// The classes `ldstnapair_offs`, `ldstpair_post`, `ldstpair_off` and `ldstpair_pre`, as `op2` says.
pub const LDSTPAIR: &str = "opc 101 VR 0 op2 L imm7 Rt2 Rn Rt";

pub const IMM6: Axis = "sf imm6: 0 (0 imm:5), 1 imm:6";
pub const PAIR_INDEXING: Axis = "<n> <indexing> op2: n offset 00, - post 01, - offset 10, - pre 11";
/// Acquire and release.
pub const ORDER: Axis = "<a> <l> A R: - - 0 0, - l 0 1, a - 1 0, a l 1 1";
pub const SZ: Axis = "<R> sz <bytes>: W 0 4, X 1 8";
pub const BHWX: Axis = "<b> <R> size <bytes>: b W 00 1, h W 01 2, - W 10 4, - X 11 8";

pub const GENERAL_SIZE: Axis = "<ld> <b> <R> size VR opc <access> <bytes>:
    st b W 00 0 00 r 1, ld b W 00 0 01 w 1, ld sb X 00 0 10 w 1, ld sb W 00 0 11 w 1
    st h W 01 0 00 r 2, ld h W 01 0 01 w 2, ld sh X 01 0 10 w 2, ld sh W 01 0 11 w 2
    st - W 10 0 00 r 4, ld - W 10 0 01 w 4, ld sw X 10 0 10 w 4
    st - X 11 0 00 r 8, ld - X 11 0 01 w 8";
pub const FP_SIZE: Axis = "<ld> <b> <T> size VR opc <access> <bytes>:
    st - b 00 1 00 r 1, ld - b 00 1 01 w 1
    st - h 01 1 00 r 2, ld - h 01 1 01 w 2
    st - s 10 1 00 r 4, ld - s 10 1 01 w 4
    st - d 11 1 00 r 8, ld - d 11 1 01 w 8
    st - q 00 1 10 r 16, ld - q 00 1 11 w 16";
