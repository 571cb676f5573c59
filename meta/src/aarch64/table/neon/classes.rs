//! Advanced SIMD's encoding classes and arrangements that several files use.

use super::*;

pub const ASIMDSAME: &str = "0 Q U 01110 size 1 Rm opcode 1 Rn Rd";
/// The floating-point rows of `asimdsame`, drawn with the fields of `asimdsamefp16` so that both take the same rows.
pub const ASIMDSAME_FLOAT: &str = "0 Q U 01110 a sz 1 Rm 11 opcode 1 Rn Rd";
pub const ASIMDSAMEFP16: &str = "0 Q U 01110 a 10 Rm 00 opcode 1 Rn Rd";
pub const ASIMDSAME2: &str = "0 Q U 01110 size 0 Rm 1 opcode 1 Rn Rd";
pub const ASIMDDIFF: &str = "0 Q U 01110 size 1 Rm opcode 00 Rn Rd";
pub const ASIMDMISC: &str = "0 Q U 01110 size 10000 opcode 10 Rn Rd";
pub const ASIMDELEM: &str = "0 Q U 01111 size L M Rm opcode H 0 Rn Rd";
pub const ASIMDTBL: &str = "0 Q 001110 op2 0 Rm 0 len op 00 Rn Rd";
pub const ASISDELEM: &str = "01 U 11111 size L M Rm opcode H 0 Rn Rd";
pub const CRYPTO4: &str = "110011100 Op0 Rm 0 Ra Rn Rd";
pub const CRYPTOSHA512_2: &str = "11001110 11000000 1000 opcode Rn Rd";
pub const CRYPTOSHA512_3: &str = "11001110 011 Rm 1 O 00 opcode Rn Rd";

pub const VECTOR: Axis = "<T> size Q <Ts> <esize>:
    8b 00 0 b 8,  16b 00 1 b 8
    4h 01 0 h 16, 8h  01 1 h 16
    2s 10 0 s 32, 4s  10 1 s 32
                  2d  11 1 d 64";
pub const BYTES: Axis = "<T> Q: 8b 0, 16b 1";
pub const HALVES: Axis = "<T> Q: 4h 0, 8h 1";
pub const WORDS: Axis = "<T> Q: 2s 0, 4s 1";
pub const VECTOR_HS: Axis = "<T> size Q <Ts>: 4h 01 0 h, 8h 01 1 h, 2s 10 0 s, 4s 10 1 s";
pub const VECTOR_SD: Axis = "<T> sz Q: 2s 0 0, 4s 0 1, 2d 1 1";
pub const VECTOR_FLOAT: Axis = "<T> size Q <esize> FEAT:
    2s 10 0 32 -, 4s 10 1 32 -, 2d 11 1 64 -, 4h 01 0 16 FULLFP16, 8h 01 1 16 FULLFP16";
pub const SCALAR_HS: Axis = "<T> size <Ts>: h 01 h, s 10 s";
pub const SCALAR_LONG: Axis = "<Ta> <T> size <Ts>: s h 01 h, d s 10 s";
pub const SCALAR_NARROW: Axis = "<T> <Ta> size <esize>: b h 00 8, h s 01 16, s d 10 32";

/// Wide elements in `<Ta>`, and as many narrow ones in a half of `<Tb>`.
pub const LONG: Axis = "<Ta> <Tb> size Q <Ts> <esize>:
    8h 8b 00 0 b 8,  8h 16b 00 1 b 8
    4s 4h 01 0 h 16, 4s 8h  01 1 h 16
    2d 2s 10 0 s 32, 2d 4s  10 1 s 32";
/// Which half that is. A narrow result in the upper half keeps the lower one.
pub const PART: Axis = "<2> Q <access>: - 0 w, 2 1 rw";

/// Dot products, which add each group `<Ts>` of `<Tb>` to an element of `<Ta>`.
pub const DOT_4B: Axis = "<Ta> <Tb> <Ts> Q: 2s 8b 4b 0, 4s 16b 4b 1";
pub const DOT_2H: Axis = "<Ta> <Tb> <Ts> Q: 2s 4h 2h 0, 4s 8h 2h 1";

/// The index of `<Vm>.<Ts>[<index>]`, which takes bits from the register where the elements are many.
pub const LANE: Axis = "<Ts> H L M Rm:
    b  index[3] index[2] index[1] (index[0] Rm:3)
    h  index[2] index[1] index[0] Rm:4
    2b index[2] index[1] index[0] Rm:4
    s  index[1] index[0] Rm[4]    Rm:4
    2h index[1] index[0] Rm[4]    Rm:4
    4b index[1] index[0] Rm[4]    Rm:4
    d  index[0] 0        Rm[4]    Rm:4";
