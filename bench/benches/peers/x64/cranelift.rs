//! cranelift-assembler-x64, with plain register numbers and a sink that inlines.

use std::fmt::Write;
use std::hint::black_box;

use cranelift_assembler_x64::inst::*;
use cranelift_assembler_x64::{
    Amode, AmodeOffset, AmodeOffsetPlusKnownOffset, CodeSink, DeferredTarget, KnownOffset, NonRspGpr, Registers, Scale,
    TrapCode,
};

use super::{Abilities, Record, Round};

/// It has no vectors beyond 128 bits.
pub const ABILITIES: Abilities = Abilities { add_bits: 128, fma_bits: 128, has_run_time_scale: true };

#[derive(Clone, Copy, Debug)]
struct Numbers;

impl Registers for Numbers {
    type ReadGpr = u8;
    type ReadWriteGpr = u8;
    type WriteGpr = u8;
    type ReadXmm = u8;
    type ReadWriteXmm = u8;
    type WriteXmm = u8;
}

/// Its own impl for `Vec<u8>` cannot be inlined into another crate.
struct Bytes(Vec<u8>);

macro_rules! put {
    ($($method:ident $type:ty)*) => {$(
        #[inline(always)]
        fn $method(&mut self, value: $type) {
            self.0.extend_from_slice(&value.to_le_bytes());
        }
    )*};
}

impl CodeSink for Bytes {
    #[inline(always)]
    fn put1(&mut self, value: u8) {
        self.0.push(value);
    }

    put!(put2 u16 put4 u32 put8 u64);

    #[inline(always)]
    fn add_trap(&mut self, _: TrapCode) {}

    #[inline(always)]
    fn use_target(&mut self, _: DeferredTarget) {}

    #[inline(always)]
    fn known_offset(&self, _: KnownOffset) -> i32 {
        0
    }
}

#[inline(always)]
fn based(record: &Record) -> Amode<u8> {
    let simm32 = AmodeOffsetPlusKnownOffset { simm32: AmodeOffset::new(record.displacement), offset: None };
    Amode::ImmReg { base: record.b, simm32, trap: None }
}

#[inline(always)]
fn indexed(record: &Record) -> Amode<u8> {
    let (index, simm32) = (NonRspGpr::new(record.c), AmodeOffset::new(record.displacement));
    Amode::ImmRegRegShift { base: record.b, index, scale: Scale::new(record.shift), simm32, trap: None }
}

macro_rules! workload {
    ($rounds:ident, |$form:ident| $action:expr) => {
        workload!($rounds, |$form| $action, r =>
            0 movq_mr(r.a, r.b),
            1 movq_rm(r.a, based(r)),
            2 movq_mr(indexed(r), r.a),
            3 addq_rm(r.a, r.b),
            4 addq_mi_sxl(r.a, r.immediate),
            5 leaq_rm(r.a, indexed(r)),
            6 cmpq_mr(r.a, r.b),
            7 imulq_rm(r.a, r.b),
            8 shlq_mi(r.a, r.immediate as u8 & 63),
            9 movzbl_rm(r.a, based(r)),
            10 movl_oi(r.a, r.immediate as u32),
            11 xorl_mr(r.a, r.b),
            12 movsd_a_m(r.a, based(r)),
            13 addsd_a(r.a, r.b),
            14 vaddps_b(r.a, r.b, r.c),
            15 vfmadd231ps_a(r.a, r.b, r.c)
        )
    };
    ($rounds:ident, |$form:ident| $action:expr, $record:ident => $($index:literal $type:ident $operands:tt),*) => {
        for round in $rounds {
            $(let $record = &round[$index];
            let $form = $type::<Numbers>::new $operands;
            $action;)*
        }
    };
}

pub fn typed(rounds: &[Round], code: &mut Vec<u8>) {
    let mut sink = Bytes(std::mem::take(code));
    workload!(rounds, |form| form.encode(&mut sink));
    *code = sink.0;
}

pub fn through_inst(rounds: &[Round], code: &mut Vec<u8>) {
    let mut sink = Bytes(std::mem::take(code));
    workload!(rounds, |form| black_box(&Inst::from(form)).encode(&mut sink));
    *code = sink.0;
}

pub fn print(rounds: &[Round], text: &mut String) {
    text.clear();
    workload!(rounds, |form| writeln!(text, "{}", black_box(&Inst::from(form))).unwrap());
}
