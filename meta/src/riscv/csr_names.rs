//! The control and status registers of RV64 that have names.

use crate::model::riscv::CsrNames;

/// A number, and the names from there on. `-` skips a number, and `name3..31` is a numbered run.
#[rustfmt::skip]
const RUNS: &[(u16, &str)] = &[
    // Unprivileged
    (0x001, "fflags frm fcsr"),
    (0x008, "vstart vxsat vxrm"),
    (0x00F, "vcsr - ssp - - - seed - jvt"),
    (0xC00, "cycle time instret hpmcounter3..31 vl vtype vlenb"),
    // Supervisor
    (0x100, "sstatus - - - sie stvec scounteren - - - senvcfg - sstateen0..3"),
    (0x120, "scountinhibit"),
    (0x140, "sscratch sepc scause stval sip"),
    (0x14D, "stimecmp sctrctl sctrstatus siselect sireg sireg2..3 - sireg4..6"),
    (0x15C, "stopei - - sctrdepth"),
    (0x180, "satp srmcfg"),
    (0x5A8, "scontext"),
    (0xDA0, "scountovf"),
    (0xDB0, "stopi"),
    // Virtual supervisor
    (0x200, "vsstatus - - - vsie vstvec"),
    (0x240, "vsscratch vsepc vscause vstval vsip"),
    (0x24D, "vstimecmp vsctrctl - vsiselect vsireg vsireg2..3 - vsireg4..6"),
    (0x25C, "vstopei"),
    (0x280, "vsatp"),
    (0xEB0, "vstopi"),
    // Hypervisor
    (0x600, "hstatus - hedeleg hideleg hie htimedelta hcounteren hgeie hvien hvictl henvcfg - hstateen0..3"),
    (0x643, "htval hip hvip hviprio1..2 - - htinst"),
    (0x680, "hgatp"),
    (0x6A8, "hcontext"),
    (0xE12, "hgeip"),
    // Machine
    (0x300, "mstatus misa medeleg mideleg mie mtvec mcounteren - mvien mvip menvcfg - mstateen0..3"),
    (0x320, "mcountinhibit mcyclecfg minstretcfg mhpmevent3..31"),
    (0x340, "mscratch mepc mcause mtval mip - - - - - mtinst mtval2"),
    (0x34E, "mctrctl - miselect mireg mireg2..3 - mireg4..6"),
    (0x35C, "mtopei"),
    (0x3A0, "pmpcfg0 - pmpcfg2 - pmpcfg4 - pmpcfg6 - pmpcfg8 - pmpcfg10 - pmpcfg12 - pmpcfg14 - pmpaddr0..63"),
    (0x740, "mnscratch mnepc mncause - mnstatus - - mseccfg"),
    (0xB00, "mcycle - minstret mhpmcounter3..31"),
    (0xF11, "mvendorid marchid mimpid mhartid mconfigptr"),
    (0xFB0, "mtopi"),
    // Debug
    (0x7A0, "tselect tdata1..3 tinfo tcontrol - - mcontext - mscontext"),
    (0x7B0, "dcsr dpc dscratch0..1"),
];

/// Names that are read but not printed, as other assemblers may not know them: second names, then those of drafts.
#[rustfmt::skip]
const OTHER_NAMES: &[(u16, &str)] = &[
    (0x143, "sbadaddr"), (0x180, "sptbr"), (0x320, "mucounteren"), (0x343, "mbadaddr"), (0x7B2, "dscratch"),
    (0x7A1, "mcontrol"), (0x7A1, "mcontrol6"), (0x7A1, "icount"), (0x7A1, "itrigger"), (0x7A1, "etrigger"),
    (0x7A1, "tmexttrigger"), (0x7A3, "textra64"),

    (0x007, "utvt"), (0x045, "unxti"), (0x046, "uintstatus"), (0x048, "uscratchcsw"), (0x049, "uscratchcswl"),
    (0x107, "stvt"), (0x145, "snxti"), (0x146, "sintstatus"), (0x148, "sscratchcsw"), (0x149, "sscratchcswl"),
    (0x307, "mtvt"), (0x345, "mnxti"), (0x346, "mintstatus"), (0x348, "mscratchcsw"), (0x349, "mscratchcswl"),
    (0x183, "spmpen"), (0x316, "mpmpdeleg"), (0xC23, "mtype"),
];

fn names(word: &str) -> Vec<String> {
    let Some((first, last)) = word.split_once("..") else { return vec![word.into()] };
    let stem = first.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let index = |digits: &str| digits.parse::<u8>().expect("a run has a number on either side of its dots");
    (index(&first[stem.len()..])..=index(last)).map(|index| format!("{stem}{index}")).collect()
}

pub fn all() -> CsrNames {
    let runs = RUNS.iter().flat_map(|&(first, words)| (first..).zip(words.split(' ').flat_map(names)));
    let mut printed: Vec<_> = runs.filter(|(_, name)| name != "-").collect();
    printed.sort();
    assert!(printed.is_sorted_by(|a, b| a.0 < b.0), "two runs of CSRs overlap");
    CsrNames { printed, spellings: OTHER_NAMES }
}
