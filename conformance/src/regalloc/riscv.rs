//! Programs on RISC-V, which have no vectors: those are tested with their configuration.

use opsmith_core::Label;
use opsmith_regalloc_glue::Virtual;
use opsmith_regalloc_glue::riscv::{Abi, Riscv64};
use opsmith_riscv::{forms::*, registers::*, *};

use super::lower::{Done, Target, Writer};
use super::program::{Arithmetic, Op};

impl Target for Riscv64 {
    type General = Gpr;
    type Float = Fpr;
    type Vector = Vr;

    const HELD: u8 = 9;

    fn features(_: u64) -> Features {
        "rv64gc_zacas".parse().expect("it is an ISA string")
    }

    fn abis(_: u64) -> [Abi; 2] {
        [Abi::Lp64d; 2]
    }

    fn clobberer(a: &mut Assembler, _: Abi) -> Done {
        for number in (5..8).chain(10..18).chain(28..32) {
            a.li(Gpr::new(number)?, 77)?;
        }
        for number in (0..8).chain(10..18).chain(28..32) {
            a.emit(fmv_d_x::new(Fpr::new(number)?, A0))?;
        }
        Ok(a.emit(jalr::new(ZERO, mem(RA)))?)
    }

    fn new_mask(w: &mut Writer<'_, Self>) -> Virtual {
        w.temporary::<Vr>()
    }

    fn branch_if_below(w: &mut Writer<'_, Self>, a: Virtual, b: Virtual, target: Label) -> Done {
        w.f.emit(bltu::new(Gpr::of(a), Gpr::of(b), target))
    }

    fn top_two_bits(w: &mut Writer<'_, Self>, to: Virtual, from: Virtual) -> Done {
        w.f.emit(srli::new(Gpr::of(to), Gpr::of(from), 62))
    }

    fn op(w: &mut Writer<'_, Self>, op: &Op) -> Done {
        let (x, memory) = (Gpr::of, Gpr::of(w.memory));
        let at = |word: usize| mem(memory + 8 * word as i32);
        match *op {
            Op::Arithmetic(kind, to, a, b) => arithmetic(w, kind, [to, a, b].map(|scalar| x(w.scalars[scalar]))),
            Op::Select(to, [a, b, first, second]) => {
                let (result, done) = (w.duplicate::<Gpr>(w.scalars[first])?, w.f.label());
                Self::branch_if_below(w, w.scalars[a], w.scalars[b], done)?;
                w.copy::<Gpr>(result, w.scalars[second])?;
                w.f.bind(done);
                w.copy::<Gpr>(w.scalars[to], result)
            }
            Op::Load(to, word) => w.f.emit(ld::new(x(w.scalars[to]), at(word))),
            Op::Store(word, from) => w.f.emit(sd::new(x(w.scalars[from]), at(word))),
            Op::LoadPair(scalars, word) => {
                let ([old, new], address) = (w.zero_pairs()?, w.f.value::<Gpr>());
                w.f.emit(addi::new(address, memory, 8 * word as i32))?;
                w.f.emit(amocas_q::new(x(old[0]), x(new[0]), mem(address)))?;
                w.unpair(scalars, &old)
            }
            Op::ToFloat(to, from) => w.f.emit(fmv_d_x::new(Fpr::of(w.floats[to]), x(w.scalars[from]))),
            Op::FromFloat(to, from) => w.f.emit(fmv_x_d::new(x(w.scalars[to]), Fpr::of(w.floats[from]))),
            _ => unreachable!("{op:?} is not for RISC-V"),
        }
    }
}

fn arithmetic(w: &mut Writer<'_, Riscv64>, kind: Arithmetic, [to, a, b]: [Gpr<Virtual>; 3]) -> Done {
    match kind {
        Arithmetic::Add => w.f.emit(add::new(to, a, b)),
        Arithmetic::Subtract => w.f.emit(sub::new(to, a, b)),
        Arithmetic::Xor => w.f.emit(xor::new(to, a, b)),
        Arithmetic::Multiply => w.f.emit(mul::new(to, a, b)),
        Arithmetic::Shift => w.f.emit(sll::new(to, a, b)),
        Arithmetic::Divide | Arithmetic::Remainder => {
            let divisor = w.f.value::<Gpr>();
            w.f.emit(ori::new(divisor, b, 1))?;
            if matches!(kind, Arithmetic::Divide) {
                w.f.emit(divu::new(to, a, divisor))
            } else {
                w.f.emit(remu::new(to, a, divisor))
            }
        }
    }
}
