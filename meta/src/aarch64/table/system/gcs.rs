//! FEAT_GCS: pushes, pops and switches of the guarded control stack.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (any_level, exception) = ("op1=011 CRn=0111 CRm=0111", "op1=000 CRn=0111 CRm=0111 Rt=11111");
    // They do nothing while the stack is off, so memory and their register may keep their values.
    t.alias("op2: gcspushm 000", [XT], "sys", any_level).requires(GCS).stores(UNBOUNDED);
    t.alias("op2: gcspopm 001", [opt(rw(XT))], "sysl", any_level).requires(GCS).loads(UNBOUNDED);
    t.alias("op2: gcsss1 010", [XT], "sys", any_level).requires(GCS).loads_and_stores(UNBOUNDED);
    t.alias("op2: gcsss2 011", [rw(XT)], "sysl", any_level).requires(GCS).loads_and_stores(UNBOUNDED);
    // An exception return record holds the link register.
    t.alias("op2: gcspushx 100", [], "sys", exception).requires(GCS).stores(UNBOUNDED).implicit([X30]);
    t.alias("op2: gcspopcx 101", [], "sys", exception).requires(GCS).loads(UNBOUNDED).implicit([X30]);
    t.alias("op2: gcspopx 110", [], "sys", exception).requires(GCS).loads(UNBOUNDED);
}
