//! Vector kernels without a `vsetvli`. Each is a `void kernel(size_t n, void *a, void *b, void *out, add_t add)`, where
//! `add` is a function that adds two integers.

pub mod llvm;

use opsmith_regalloc_glue::riscv::{Abi, Config, Riscv64};
use opsmith_regalloc_glue::{Error, FunctionBuilder, RegisterManager, Signature, Type, Virtual};
use opsmith_riscv::Sew::{E8, E16, E32};
use opsmith_riscv::forms::*;
use opsmith_riscv::registers::{self, Masked, Unmasked};
use opsmith_riscv::{Assembler, Code, Condition, Features, Lmul, mem};

type Builder<'a> = FunctionBuilder<'a, Riscv64>;
type Gpr = registers::Gpr<Virtual>;
type Vr = registers::Vr<Virtual>;
type Built = Result<(), Error>;

/// The first four arguments of a kernel.
#[derive(Clone, Copy)]
pub struct Arguments {
    n: Gpr,
    a: Gpr,
    b: Gpr,
    out: Gpr,
}

/// Writes the body of a kernel.
pub type Kernel = fn(&mut Builder<'_>, Arguments) -> Built;

/// Each kernel, with its name.
pub const KERNELS: [(&str, Kernel); 14] = [
    ("saxpy", saxpy),
    ("memcpy", memcpy),
    ("strlen", strlen),
    ("widening_dot", widening_dot),
    ("mixed_widths", mixed_widths),
    ("masked_update", masked_update),
    ("segment_gray", segment_gray),
    ("two_lengths", two_lengths),
    ("call_in_loop", call_in_loop),
    ("spills_at_m8", spills_at_m8),
    ("full_length_clamp", full_length_clamp),
    ("keep_positive", keep_positive),
    ("quad_dots", quad_dots),
    ("row_sums", row_sums),
];

/// The kernel as a function, with a listing.
pub fn compile(name: &str, kernel: Kernel, target: Features) -> Result<Code, Error> {
    let (mut a, registers) = (Assembler::with_listing().target(target), RegisterManager::new(Abi::Lp64d, target));
    let signature = Signature::new(Abi::Lp64d, &[Type::I64; 5], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &registers, name, &signature)?;
    let [n, first, second, out] = [0, 1, 2, 3].map(|index| f.argument::<registers::Gpr>(index));
    kernel(&mut f, Arguments { n: n?, a: first?, b: second?, out: out? })?;
    f.ret(&[])?;
    f.finish()?;
    Ok(a.finish()?)
}

fn vectors<const N: usize>(f: &mut Builder<'_>) -> [Vr; N] {
    [(); N].map(|()| f.value::<registers::Vr>())
}

fn scalar(f: &mut Builder<'_>) -> Gpr {
    f.value::<registers::Gpr>()
}

fn constant(f: &mut Builder<'_>, value: i64) -> Result<Gpr, Error> {
    let register = scalar(f);
    f.constant(register, (value as u64).into()).map(|()| register)
}

/// Moves each pointer on by `count` elements of its size.
fn advance(f: &mut Builder<'_>, count: Gpr, pointers: &[(Gpr, u8)]) -> Built {
    for &(pointer, bytes) in pointers {
        let step = if bytes == 1 { count } else { scalar(f) };
        if !bytes.is_power_of_two() {
            let factor = constant(f, bytes.into())?;
            f.emit(mul::new(step, count, factor))?;
        } else if bytes > 1 {
            f.emit(slli::new(step, count, bytes.ilog2() as i32))?;
        }
        f.emit(add::new(pointer, pointer, step))?;
    }
    Ok(())
}

/// Runs `body` on `n` elements, as many at a time as are granted. It gets that number.
fn strip_mine(
    f: &mut Builder<'_>,
    config: Config,
    n: Gpr,
    pointers: &[(Gpr, u8)],
    body: impl FnOnce(&mut Builder<'_>, Gpr) -> Built,
) -> Built {
    let (top, left) = (f.label(), scalar(f));
    f.copy(left, n)?;
    f.bind(top);
    let vl = f.vector_length(config.length(left))?;
    body(f, vl)?;
    advance(f, vl, pointers)?;
    f.emit(sub::new(left, left, vl))?;
    f.jump_if(Condition::NotEqual, left, f.zero(), top)
}

/// Stores the sum of the 32-bit elements of `terms`.
fn store_sum(f: &mut Builder<'_>, config: Config, terms: Vr, to: Gpr) -> Built {
    let ([zero, sum], total, one) = (vectors(f), scalar(f), Config::new(E32).length(1));
    f.vector(one, vmv_s_x::new(zero, f.zero()))?;
    f.vector(config, vredsum_vs::new(sum, terms, zero, Unmasked))?;
    f.vector(one, vmv_x_s::new(total, sum))?;
    f.emit(sw::new(total, mem(to)))
}

/// `out[i] += b[0] * a[i]`
fn saxpy(f: &mut Builder<'_>, Arguments { n, a, b, out }: Arguments) -> Built {
    let (factor, [x, y]) = (f.value::<registers::Fpr>(), vectors(f));
    f.emit(flw::new(factor, mem(b)))?;
    strip_mine(f, Config::new(E32), n, &[(a, 4), (out, 4)], |f, vl| {
        let floats = Config::new(E32).length(vl);
        f.vector(floats, vle32_v::new(x, mem(a), Unmasked))?;
        f.vector(floats, vle32_v::new(y, mem(out), Unmasked))?;
        f.vector(floats, vfmacc_vf::new(y, factor, x, Unmasked))?;
        f.vector(floats, vse32_v::new(y, mem(out), Unmasked))
    })
}

fn memcpy(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let [x] = vectors(f);
    strip_mine(f, Config::new(E8), n, &[(a, 1), (out, 1)], |f, vl| {
        f.vector(Config::new(E8).length(vl), vle8_v::new(x, mem(a), Unmasked))?;
        f.vector(Config::new(E8).length(vl), vse8_v::new(x, mem(out), Unmasked))
    })
}

/// `out[0] = strlen(a)`, without a fault past the string's end.
fn strlen(f: &mut Builder<'_>, Arguments { a, out, .. }: Arguments) -> Built {
    let (top, at, first, [x, zeros]) = (f.label(), scalar(f), scalar(f), vectors(f));
    f.copy(at, a)?;
    f.bind(top);
    let vl = f.vector_until_fault(Config::new(E8), vle8ff_v::new(x, mem(at), Unmasked))?;
    f.vector(Config::new(E8).length(vl), vmseq_vi::new(zeros, x, 0, Unmasked))?;
    f.vector(Config::new(E8).length(vl), vfirst_m::new(first, zeros, Unmasked))?;
    f.emit(add::new(at, at, vl))?;
    f.jump_if(Condition::Less, first, f.zero(), top)?;
    f.emit(sub::new(at, at, vl))?;
    f.emit(sub::new(at, at, a))?;
    f.emit(add::new(at, at, first))?;
    f.emit(sd::new(at, mem(out)))
}

/// The 32-bit sum of the products of 16-bit numbers.
fn widening_dot(f: &mut Builder<'_>, Arguments { n, a, b, out }: Arguments) -> Built {
    let [sums, x, y] = vectors(f);
    f.vector(Config::new(E32), vmv_v_i::new(sums, 0))?;
    strip_mine(f, Config::new(E16), n, &[(a, 2), (b, 2)], |f, vl| {
        let halves = Config::new(E16).length(vl);
        f.vector(halves, vle16_v::new(x, mem(a), Unmasked))?;
        f.vector(halves, vle16_v::new(y, mem(b), Unmasked))?;
        f.vector(halves.tail_undisturbed(), vwmacc_vv::new(sums, x, y, Unmasked))
    })?;
    store_sum(f, Config::new(E32), sums, out)
}

/// `out[i] = (int16_t)(b[0] * (float)a[i])`, from signed bytes.
fn mixed_widths(f: &mut Builder<'_>, Arguments { n, a, b, out }: Arguments) -> Built {
    let (factor, [x, wide, y]) = (f.value::<registers::Fpr>(), vectors(f));
    f.emit(flw::new(factor, mem(b)))?;
    strip_mine(f, Config::new(E8), n, &[(a, 1), (out, 2)], |f, vl| {
        let [bytes, halves, words] = [E8, E16, E32].map(|sew| Config::new(sew).length(vl));
        f.vector(bytes, vle8_v::new(x, mem(a), Unmasked))?;
        f.vector(words, vsext_vf4::new(wide, x, Unmasked))?;
        f.vector(words, vfcvt_f_x_v::new(wide, wide, Unmasked))?;
        f.vector(words, vfmul_vf::new(wide, wide, factor, Unmasked))?;
        f.vector(halves, vfncvt_rtz_x_f_w::new(y, wide, Unmasked))?;
        f.vector(halves, vse16_v::new(y, mem(out), Unmasked))
    })
}

/// `if (a[i] > 0) out[i] += a[i]`
fn masked_update(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let [x, y, positive] = vectors(f);
    strip_mine(f, Config::new(E32), n, &[(a, 4), (out, 4)], |f, vl| {
        let words = Config::new(E32).length(vl);
        f.vector(words, vle32_v::new(x, mem(a), Unmasked))?;
        f.vector(words, vle32_v::new(y, mem(out), Unmasked))?;
        f.vector(words, vmsgt_vi::new(positive, x, 0, Unmasked))?;
        f.vector(words.mask_undisturbed(), vadd_vv::new(y, y, x, Masked::of(positive.value())))?;
        f.vector(words, vse32_v::new(y, mem(out), Unmasked))
    })
}

/// Pixels of three bytes to gray. Three fields leave m2 as the largest LMUL.
fn segment_gray(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let (pixels, [sum, gray]) = (f.group::<registers::Vr>(3)?, vectors(f));
    let weights = [constant(f, 77)?, constant(f, 150)?, constant(f, 29)?];
    strip_mine(f, Config::new(E8), n, &[(a, 3), (out, 1)], |f, vl| {
        let bytes = Config::new(E8).length(vl);
        f.vector(bytes, vlseg3e8_v::new(pixels.first(), mem(a), Unmasked))?;
        f.vector(bytes, vwmulu_vx::new(sum, pixels.first(), weights[0], Unmasked))?;
        for (colour, weight) in pixels.iter().zip(weights).skip(1) {
            f.vector(bytes, vwmaccu_vx::new(sum, weight, colour, Unmasked))?;
        }
        f.vector(bytes, vnsrl_wi::new(gray, sum, 8, Unmasked))?;
        f.vector(bytes, vse8_v::new(gray, mem(out), Unmasked))
    })
}

/// Copies `n` words from `a`, and meanwhile negates half as many of `b`.
fn two_lengths(f: &mut Builder<'_>, Arguments { n, a, b, out }: Arguments) -> Built {
    let (top, half, either, [x, y], words) = (f.label(), scalar(f), scalar(f), vectors(f), Config::new(E32));
    f.emit(srli::new(half, n, 1))?;
    f.bind(top);
    let long = f.vector_length(words.length(n))?;
    f.vector(words.length(long), vle32_v::new(x, mem(a), Unmasked))?;
    let short = f.vector_length(words.length(half))?;
    f.vector(words.length(short), vle32_v::new(y, mem(b), Unmasked))?;
    f.vector(words.length(short), vrsub_vi::new(y, y, 0, Unmasked))?;
    f.vector(words.length(short), vse32_v::new(y, mem(b), Unmasked))?;
    f.vector(words.length(long), vse32_v::new(x, mem(out), Unmasked))?;
    advance(f, long, &[(a, 4), (out, 4)])?;
    advance(f, short, &[(b, 4)])?;
    f.emit(sub::new(n, n, long))?;
    f.emit(sub::new(half, half, short))?;
    f.emit(or::new(either, n, half))?;
    f.jump_if(Condition::NotEqual, either, f.zero(), top)
}

/// `out[i] = a[i] + add(n, 1)`, with a vector that lives across the call.
fn call_in_loop(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let (callee, one, step, [x]) = (f.argument::<registers::Gpr>(4)?, constant(f, 1)?, scalar(f), vectors(f));
    let signature = Signature::new(Abi::Lp64d, &[Type::I64; 2], &[Type::I64])?;
    strip_mine(f, Config::new(E32), n, &[(a, 4), (out, 4)], |f, vl| {
        let words = Config::new(E32).length(vl);
        f.vector(words, vle32_v::new(x, mem(a), Unmasked))?;
        f.call(callee, &signature, &[n.into(), one.into()], &[step.into()])?;
        f.vector(words, vadd_vx::new(x, x, step, Unmasked))?;
        f.vector(words, vse32_v::new(x, mem(out), Unmasked))
    })
}

/// `((x^5 xor x^4) + x^3 xor x^2) + x`, with all five powers live where there is room for four.
fn spills_at_m8(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let (powers @ [x, .., y], words) = (vectors::<5>(f), Config::new(E32).lmul(Lmul::M8));
    strip_mine(f, words, n, &[(a, 4), (out, 4)], |f, vl| {
        let words = words.length(vl);
        f.vector(words, vle32_v::new(x, mem(a), Unmasked))?;
        for &[lower, higher] in powers.array_windows() {
            f.vector(words, vmul_vv::new(higher, lower, x, Unmasked))?;
        }
        for &[lower, higher] in powers.as_chunks().0.iter().rev() {
            f.vector(words, vxor_vv::new(y, y, higher, Unmasked))?;
            f.vector(words, vadd_vv::new(y, y, lower, Unmasked))?;
        }
        f.vector(words, vse32_v::new(y, mem(out), Unmasked))
    })
}

/// `out[i] = clamp(3 * a[i], -1000, 1000)`, with arithmetic on whole vectors, as a vectoriser writes it.
fn full_length_clamp(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let ([x], whole) = (vectors(f), Config::new(E32));
    let [three, least, most] = [constant(f, 3)?, constant(f, -1000)?, constant(f, 1000)?];
    strip_mine(f, whole, n, &[(a, 4), (out, 4)], |f, vl| {
        f.vector(whole.length(vl), vle32_v::new(x, mem(a), Unmasked))?;
        f.vector(whole, vmul_vx::new(x, x, three, Unmasked))?;
        f.vector(whole, vmax_vx::new(x, x, least, Unmasked))?;
        f.vector(whole, vmin_vx::new(x, x, most, Unmasked))?;
        f.vector(whole.length(vl), vse32_v::new(x, mem(out), Unmasked))
    })
}

/// Packs the positive words of `a` into `out`.
fn keep_positive(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let ([x, positive, kept], count, words) = (vectors(f), scalar(f), Config::new(E32));
    strip_mine(f, words, n, &[(a, 4)], |f, vl| {
        f.vector(words.length(vl), vle32_v::new(x, mem(a), Unmasked))?;
        f.vector(words.length(vl), vmsgt_vi::new(positive, x, 0, Unmasked))?;
        f.vector(words.length(vl), vcompress_vm::new(kept, x, positive))?;
        f.vector(words.length(vl), vcpop_m::new(count, positive, Unmasked))?;
        f.vector(words.length(count), vse32_v::new(kept, mem(out), Unmasked))?;
        advance(f, count, &[(out, 4)])
    })
}

/// The dot products of `n` vectors of four words with the one in `b`.
fn quad_dots(f: &mut Builder<'_>, Arguments { n, a, b, out }: Arguments) -> Built {
    let (top, done, [x, y], quad) = (f.label(), f.label(), vectors(f), Config::new(E32).length(4));
    f.jump_if(Condition::Equal, n, f.zero(), done)?;
    f.bind(top);
    f.vector(quad, vle32_v::new(x, mem(a), Unmasked))?;
    f.vector(quad, vle32_v::new(y, mem(b), Unmasked))?;
    f.vector(quad, vmul_vv::new(x, x, y, Unmasked))?;
    store_sum(f, quad, x, out)?;
    f.emit(addi::new(a, a, 16))?;
    f.emit(addi::new(out, out, 4))?;
    f.emit(addi::new(n, n, -1))?;
    f.jump_if(Condition::NotEqual, n, f.zero(), top)?;
    f.bind(done);
    Ok(())
}

/// The sums of three rows of `n` words.
fn row_sums(f: &mut Builder<'_>, Arguments { n, a, out, .. }: Arguments) -> Built {
    let (top, rows, [sums, x], words) = (f.label(), constant(f, 3)?, vectors(f), Config::new(E32));
    f.bind(top);
    f.vector(words, vmv_v_i::new(sums, 0))?;
    strip_mine(f, words, n, &[(a, 4)], |f, vl| {
        f.vector(words.length(vl), vle32_v::new(x, mem(a), Unmasked))?;
        f.vector(words.length(vl).tail_undisturbed(), vadd_vv::new(sums, sums, x, Unmasked))
    })?;
    store_sum(f, words, sums, out)?;
    f.emit(addi::new(out, out, 4))?;
    f.emit(addi::new(rows, rows, -1))?;
    f.jump_if(Condition::NotEqual, rows, f.zero(), top)
}
