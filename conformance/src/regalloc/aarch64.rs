//! Programs on AArch64. Masks are SVE predicates, so the vectors that meet one are moved and spilled at full length.

use opsmith_aarch64::{forms::*, registers::*, *};
use opsmith_core::Label;
use opsmith_regalloc_glue::Virtual;
use opsmith_regalloc_glue::aarch64::{Aarch64, Abi};

use super::lower::{Done, Target, Writer};
use super::program::{Arithmetic, Op};

impl Target for Aarch64 {
    type General = X;
    type Float = D;
    type Vector = V;

    const HELD: u8 = 19;

    fn features(_: u64) -> Features {
        "armv8.2-a,sve".parse().expect("it is a list of features")
    }

    fn abis(variant: u64) -> [Abi; 2] {
        [Abi::Aapcs64, if variant & 1 == 0 { Abi::Aapcs64 } else { Abi::Apple }]
    }

    fn clobberer(a: &mut Assembler, abi: Abi) -> Done {
        for number in 0..if abi == Abi::Apple { 18 } else { 19 } {
            a.load_constant(X::new(number)?, 77)?;
        }
        // Of v8 to v15, only the low halves are kept.
        for number in 0..32 {
            let register = D::new(number)?;
            let is_kept = (8..16).contains(&number);
            a.emit(if is_kept {
                Inst::from(fmov_d_d::new(register, register))
            } else {
                fmov_d_x::new(register, X0).into()
            })?;
        }
        for number in 0..16 {
            a.emit(ptrue_pd::new(P::new(number)?))?;
        }
        Ok(a.emit(ret::new())?)
    }

    fn new_mask(w: &mut Writer<'_, Self>) -> Virtual {
        w.temporary::<P>()
    }

    fn branch_if_below(w: &mut Writer<'_, Self>, a: Virtual, b: Virtual, target: Label) -> Done {
        w.f.emit(cmp_x_x::new(X::of(a), X::of(b)))?;
        w.f.emit(b_cond_label::new(Condition::Lower, target))
    }

    fn top_two_bits(w: &mut Writer<'_, Self>, to: Virtual, from: Virtual) -> Done {
        w.f.emit(lsr_x_x_imm::new(X::of(to), X::of(from), 62))
    }

    fn op(w: &mut Writer<'_, Self>, op: &Op) -> Done {
        let (x, v, memory) = (X::of, V::of, X::of(w.memory));
        let address = |w: &mut Writer<'_, Self>, word: usize| {
            let address = w.f.value::<X>();
            w.f.emit(add_x_x_imm::new(address, memory, 8 * word as u32)).map(|()| address)
        };
        let offset = |word: usize| 8 * word as i32;
        match *op {
            Op::Arithmetic(kind, to, a, b) => arithmetic(w, kind, [to, a, b].map(|scalar| x(w.scalars[scalar]))),
            Op::Select(to, sources) => {
                let [a, b, first, second] = sources.map(|scalar| x(w.scalars[scalar]));
                w.f.emit(cmp_x_x::new(a, b))?;
                w.f.emit(csel_x_x_x_cond::new(x(w.scalars[to]), first, second, Condition::Lower))
            }
            Op::Load(to, word) => w.f.emit(ldr_x_at_x_imm::new(x(w.scalars[to]), memory, offset(word))),
            Op::Store(word, from) => w.f.emit(str_x_at_x_imm::new(x(w.scalars[from]), memory, offset(word))),
            Op::LoadPair(scalars, word) => {
                let ([old, new], address) = (w.zero_pairs()?, address(w, word)?);
                w.f.emit(casp_x_x_x_x_at_x::new(x(old[0]), x(new[0]), address))?;
                w.unpair(scalars, &old)
            }
            Op::ToFloat(to, from) => w.f.emit(fmov_d_x::new(D::of(w.floats[to]), x(w.scalars[from]))),
            Op::FromFloat(to, from) => w.f.emit(fmov_x_d::new(x(w.scalars[to]), D::of(w.floats[from]))),
            Op::VectorLoad(to, word) => w.f.emit(ldr_q_at_x_imm::new(Q::of(w.vectors[to]), memory, offset(word))),
            Op::VectorStore(word, from) => w.f.emit(str_q_at_x_imm::new(Q::of(w.vectors[from]), memory, offset(word))),
            Op::VectorAdd(to, a, b) => {
                w.f.emit(add_v2d_v2d_v2d::new(v(w.vectors[to]), v(w.vectors[a]), v(w.vectors[b])))
            }
            Op::Insert { vector, lane, scalar } => {
                w.f.emit(mov_vd_lane_x::new(v(w.vectors[vector]), lane, x(w.scalars[scalar])))
            }
            Op::Extract { scalar, vector, lane } => {
                w.f.emit(mov_x_vd_lane::new(x(w.scalars[scalar]), v(w.vectors[vector]), lane))
            }
            Op::Compare(to, a, b) => {
                let all = w.f.value::<P>();
                w.f.emit(ptrue_pd::new(all))?;
                w.f.emit(cmpgt_pd_pz_zd_zd::new(P::of(w.masks[to]), all, Z::of(w.vectors[a]), Z::of(w.vectors[b])))
            }
            Op::MaskedAdd { to, mask, sources } => {
                let ([a, b], sum) = (sources.map(|vector| Z::of(w.vectors[vector])), w.f.value::<Z>());
                w.f.emit_unit(&[
                    movprfx_z_z::new(sum, a).into(),
                    add_zd_pm_zd_zd::new(sum, P::of(w.masks[mask]), b).into(),
                ])?;
                w.f.copy(Z::of(w.vectors[to]), sum)
            }
            Op::LoadFour(vectors, word) => {
                let (list, address) = (w.list(&vectors)?, address(w, word)?);
                w.f.emit(ld4_v2dx4_at_x::new(v(list[0]), address))?;
                w.scatter(&vectors, &list)
            }
            Op::StoreFour(word, vectors) => {
                let (list, address) = (w.gather(&vectors)?, address(w, word)?);
                w.f.emit(st4_v2dx4_at_x::new(v(list[0]), address))
            }
            Op::Lookup { to, ref table, indices } => {
                let (to, low_bits, first) = (v(w.vectors[to]), w.f.value::<V>(), v(w.gather(table)?[0]));
                w.f.constant(low_bits, u128::from_le_bytes([63; 16]))?;
                w.f.emit(and_v16b_v16b_v16b::new(low_bits, low_bits, v(w.vectors[indices])))?;
                match table.len() {
                    2 => w.f.emit(tbl_v16b_v16bx2_v16b::new(to, first, low_bits)),
                    3 => w.f.emit(tbl_v16b_v16bx3_v16b::new(to, first, low_bits)),
                    _ => w.f.emit(tbl_v16b_v16bx4_v16b::new(to, first, low_bits)),
                }
            }
            _ => unreachable!("{op:?} is the same on all instruction sets"),
        }
    }
}

fn arithmetic(w: &mut Writer<'_, Aarch64>, kind: Arithmetic, [to, a, b]: [X<Virtual>; 3]) -> Done {
    match kind {
        Arithmetic::Add => w.f.emit(add_x_x_x::new(to, a, b)),
        Arithmetic::Subtract => w.f.emit(sub_x_x_x::new(to, a, b)),
        Arithmetic::Xor => w.f.emit(eor_x_x_x::new(to, a, b)),
        Arithmetic::Multiply => w.f.emit(mul_x_x_x::new(to, a, b)),
        Arithmetic::Shift => w.f.emit(lsl_x_x_x::new(to, a, b)),
        Arithmetic::Divide | Arithmetic::Remainder => {
            let [divisor, quotient] = [(); 2].map(|()| w.f.value::<X>());
            w.f.emit(orr_x_x_imm::new(divisor, b, 1))?;
            w.f.emit(udiv_x_x_x::new(quotient, a, divisor))?;
            if matches!(kind, Arithmetic::Divide) {
                w.f.copy(to, quotient)
            } else {
                w.f.emit(msub_x_x_x_x::new(to, quotient, divisor, a))
            }
        }
    }
}
