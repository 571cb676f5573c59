//! Programs on x86-64. Masks are opmask registers with AVX-512, and else vectors, which `pblendvb` needs in xmm0.

use opsmith_core::Label;
use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_regalloc_glue::{Error, Virtual};
use opsmith_x64::{forms::*, registers::*, *};

use super::lower::{Done, Target, Writer};
use super::program::{Arithmetic, HELD, Op};

pub fn has_avx512(variant: u64) -> bool {
    variant >> 1 & 3 == 0
}

impl Target for X64 {
    type General = Gpr64;
    type Float = Xmm;
    type Vector = Xmm;

    const HELD: u8 = 3;

    fn features(variant: u64) -> Features {
        if has_avx512(variant) { "x86-64-v4" } else { "x86-64-v2" }.parse().expect("it is a level")
    }

    fn abis(variant: u64) -> [Abi; 2] {
        [Abi::SysV, if variant & 1 == 0 { Abi::SysV } else { Abi::Win64 }]
    }

    fn clobberer(a: &mut Assembler, abi: Abi) -> Done {
        let (more, vectors): (&[Gpr64], _) = if abi == Abi::SysV { (&[RSI, RDI], 16) } else { (&[], 6) };
        for &register in [RAX, RCX, RDX, R8, R9, R10, R11].iter().chain(more) {
            a.emit(movq_mi_sxlq::new(register, -77))?;
        }
        for number in 0..vectors {
            a.emit(movq_rm_xmm_gpr::new(Xmm::new(number)?, RAX))?;
        }
        Ok(a.emit(<retq_zo>::new())?)
    }

    fn new_mask(w: &mut Writer<'_, Self>) -> Virtual {
        if has_avx512(w.variant) { w.temporary::<Mask>() } else { w.temporary::<Xmm>() }
    }

    fn branch_if_below(w: &mut Writer<'_, Self>, a: Virtual, b: Virtual, target: Label) -> Done {
        w.f.emit(cmpq_rm::new(Gpr64::of(a), Gpr64::of(b)))?;
        w.f.emit(jb_d32::new(target))
    }

    fn top_two_bits(w: &mut Writer<'_, Self>, to: Virtual, from: Virtual) -> Done {
        w.copy::<Gpr64>(to, from)?;
        w.f.emit(shrq_mi::new(Gpr64::of(to), 62))
    }

    fn op(w: &mut Writer<'_, Self>, op: &Op) -> Done {
        let (general, xmm, memory) = (Gpr64::of, Xmm::of, Gpr64::of(w.memory));
        let at = |word: usize| memory + 8 * word as i32;
        match *op {
            Op::Arithmetic(kind, to, a, b) => {
                let result = arithmetic(w, kind, w.scalars[a], w.scalars[b])?;
                w.copy::<Gpr64>(w.scalars[to], result)
            }
            Op::Select(to, [a, b, x, y]) => {
                w.f.emit(cmpq_rm::new(general(w.scalars[a]), general(w.scalars[b])))?;
                let result = w.duplicate::<Gpr64>(w.scalars[y])?;
                w.f.emit(cmovbq_rm::new(general(result), general(w.scalars[x])))?;
                w.copy::<Gpr64>(w.scalars[to], result)
            }
            Op::Load(to, word) => w.f.emit(movq_rm::new(general(w.scalars[to]), at(word))),
            Op::Store(word, from) => w.f.emit(movq_mr::new(at(word), general(w.scalars[from]))),
            Op::LoadPair(scalars, word) => {
                let pair = w.group::<Gpr64>(2)?;
                (word..).zip(&pair).try_for_each(|(word, &to)| w.f.emit(movq_rm::new(general(to), at(word))))?;
                w.unpair(scalars, &pair)
            }
            Op::ToFloat(to, from) => w.f.emit(movq_rm_xmm_gpr::new(xmm(w.floats[to]), general(w.scalars[from]))),
            Op::FromFloat(to, from) => w.f.emit(movq_mr_xmm_gpr::new(general(w.scalars[to]), xmm(w.floats[from]))),
            Op::VectorLoad(to, word) => w.f.emit(movdqu_rm::new(xmm(w.vectors[to]), at(word))),
            Op::VectorStore(word, from) => w.f.emit(movdqu_mr::new(at(word), xmm(w.vectors[from]))),
            Op::VectorAdd(to, a, b) => {
                let sum = w.duplicate::<Xmm>(w.vectors[a])?;
                w.f.emit(paddq_rm::new(xmm(sum), xmm(w.vectors[b])))?;
                w.copy::<Xmm>(w.vectors[to], sum)
            }
            Op::Insert { vector, lane, scalar } => {
                w.f.emit(pinsrq_rmi::new(xmm(w.vectors[vector]), general(w.scalars[scalar]), lane))
            }
            Op::Extract { scalar, vector, lane } => {
                w.f.emit(pextrq_mri::new(general(w.scalars[scalar]), xmm(w.vectors[vector]), lane))
            }
            Op::Compare(to, a, b) if has_avx512(w.variant) => {
                w.f.emit(vpcmpgtq_rvm_e128::new(Mask::of(w.masks[to]), xmm(w.vectors[a]), xmm(w.vectors[b])))
            }
            Op::Compare(to, a, b) => {
                w.copy::<Xmm>(w.masks[to], w.vectors[a])?;
                w.f.emit(pcmpgtq_rm::new(xmm(w.masks[to]), xmm(w.vectors[b])))
            }
            Op::MaskedAdd { to, mask, sources } => {
                let ([a, b], mask) = (sources.map(|vector| w.vectors[vector]), w.masks[mask]);
                let result = w.duplicate::<Xmm>(a)?;
                if has_avx512(w.variant) {
                    w.f.emit(vpaddq_rvm_e128::new(xmm(result).mask(WriteMask::of(mask)), xmm(a), xmm(b)))?;
                } else {
                    let sum = w.duplicate::<Xmm>(a)?;
                    w.f.emit(paddq_rm::new(xmm(sum), xmm(b)))?;
                    w.f.emit(pblendvb_rm0::new(xmm(result), xmm(sum)).with_fixed(&[mask])?)?;
                }
                w.copy::<Xmm>(w.vectors[to], result)
            }
            Op::LoadFour(vectors, word) => {
                let list = w.list(&vectors)?;
                for (word, &to) in (word..).zip(&list) {
                    w.f.emit(movq_rm_xmm::new(xmm(to), at(word)))?;
                    w.f.emit(pinsrq_rmi::new(xmm(to), at(word + 4), 1))?;
                }
                w.scatter(&vectors, &list)
            }
            Op::StoreFour(word, vectors) => (word..).zip(w.gather(&vectors)?).try_for_each(|(word, from)| {
                [0, 1]
                    .into_iter()
                    .try_for_each(|lane| w.f.emit(pextrq_mri::new(at(word + 4 * usize::from(lane)), xmm(from), lane)))
            }),
            _ => unreachable!("{op:?} is not for x86-64"),
        }
    }
}

fn arithmetic(w: &mut Writer<'_, X64>, kind: Arithmetic, a: Virtual, b: Virtual) -> Result<Virtual, Error> {
    let result = w.duplicate::<Gpr64>(a)?;
    let (to, from) = (Gpr64::of(result), Gpr64::of(b));
    match kind {
        Arithmetic::Add => w.f.emit(addq_rm::new(to, from))?,
        Arithmetic::Subtract => w.f.emit(subq_rm::new(to, from))?,
        Arithmetic::Xor => w.f.emit(xorq_rm::new(to, from))?,
        Arithmetic::Multiply => w.f.emit(imulq_rm::new(to, from))?,
        Arithmetic::Shift => {
            // A machine register cannot stand for cl.
            let count = if w.scalars.get(HELD) == Some(&b) { w.duplicate::<Gpr64>(b)? } else { b };
            w.f.emit(shlq_mc::new(to).with_fixed(&[count])?)?;
        }
        Arithmetic::Divide | Arithmetic::Remainder => {
            let (divisor, remainder) = (Gpr64::of(w.duplicate::<Gpr64>(b)?), w.temporary::<Gpr64>());
            w.f.emit(orq_mi_sxbq::new(divisor, 1))?;
            w.f.constant(Gpr64::of(remainder), 0)?;
            w.f.emit(divq_m::new(divisor).with_fixed(&[result, remainder])?)?;
            return Ok(if matches!(kind, Arithmetic::Divide) { result } else { remainder });
        }
    }
    Ok(result)
}
