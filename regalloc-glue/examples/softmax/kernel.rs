//! The kernel, for AVX2 and FMA. It is generic over [`FunctionWriter`], so it takes either kind of register.

use std::f32::consts::LOG2_E;

use opsmith_regalloc_glue::x64::prelude::*;

/// The numbers in a ymm register.
pub const LANES: i32 = 8;

/// Below this `exp` is taken as zero. Its true value is soon no normal `f32`.
const LEAST_EXPONENT: f32 = -87.0;
/// ln 2 in two parts. The first has so few bits that its product with any exponent of an `f32` is exact.
const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];
/// Taylor's series of `exp`, from the highest power. Within ln 2 / 2 of zero, it is off by less than an `f32` can show.
const SERIES: [f32; 8] = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
/// The predicate of `vcmpps` that also holds for a NaN.
const NOT_LESS: u8 = 5;

type Vector<F> = Ymm<<F as Emit>::Register>;
type Word<F> = Gpr64<<F as Emit>::Register>;

/// The body of `softmax(input: *const f32, output: *mut f32, length: usize)`.
pub fn softmax<F: FunctionWriter>(f: &mut F) -> Result<(), Error> {
    let (input, output, length) = (f.argument::<Gpr64>(0)?, f.argument::<Gpr64>(1)?, f.argument::<Gpr64>(2)?);
    let row = Row::new(f, length)?;
    let (x, max, sum) = (f.value::<Ymm>()?, f.value::<Ymm>()?, f.value::<Ymm>()?);

    // Subtracting the maximum keeps `exp` from overflowing.
    let lowest = splat(f, f32::NEG_INFINITY)?;
    f.vmovaps(max, lowest)?;
    row.for_each(f, |f, i, tail| {
        load(f, x, mem(input + i * 4), tail)?;
        if let Some(mask) = tail {
            f.vblendvps(x, max, x, mask)?;
        }
        f.vmaxps(max, max, x)
    })?;
    across_lanes(f, max, |f, other| f.vmaxps(max, max, other))?;

    f.vxorps(sum, sum, sum)?;
    row.for_each(f, |f, i, tail| {
        load(f, x, mem(input + i * 4), tail)?;
        f.vsubps(x, x, max)?;
        exp(f, x)?;
        if let Some(mask) = tail {
            f.vandps(x, x, mask)?;
        }
        f.vaddps(sum, sum, x)?;
        store(f, mem(output + i * 4), x, tail)
    })?;
    across_lanes(f, sum, |f, other| f.vaddps(sum, sum, other))?;

    let (one, scale) = (splat(f, 1.0)?, f.value::<Ymm>()?);
    f.vmovaps(scale, one)?;
    f.vdivps(scale, scale, sum)?;
    row.for_each(f, |f, i, tail| {
        load(f, x, mem(output + i * 4), tail)?;
        f.vmulps(x, x, scale)?;
        store(f, mem(output + i * 4), x, tail)
    })?;
    f.ret(&[])
}

/// Replaces `x`, which is at most zero, by e^x. With x = k ln 2 + r, that is 2^k e^r.
fn exp<F: FunctionWriter>(f: &mut F, x: Vector<F>) -> Result<(), Error> {
    let (is_kept, k, t) = (f.value::<Ymm>()?, f.value::<Ymm>()?, f.value::<Ymm>()?);
    let (least, log2_e) = (splat(f, LEAST_EXPONENT)?, splat(f, LOG2_E)?);
    f.vcmpps(is_kept, x, least, NOT_LESS)?;
    f.vandps(x, x, is_kept)?;
    f.vmulps(t, x, log2_e)?;
    f.vcvtps2dq(k, t)?;
    f.vcvtdq2ps(t, k)?;
    for part in LN_2_PARTS {
        let part = splat(f, part)?;
        f.vfnmadd231ps(x, t, part)?;
    }
    for (index, coefficient) in SERIES.into_iter().enumerate() {
        let coefficient = splat(f, coefficient)?;
        if index == 0 { f.vmovaps(t, coefficient) } else { f.vfmadd213ps(t, x, coefficient) }?;
    }
    // Adding k to the exponent field of 1.0 gives 2^k.
    let one = splat(f, 1.0)?;
    f.vpslld(k, k, FRACTION_BITS)?;
    f.vpaddd(k, k, one)?;
    f.vmulps(x, t, k)?;
    f.vandps(x, x, is_kept)?;
    [is_kept, k, t].into_iter().try_for_each(|register| f.free(register))
}

/// A length, as whole vectors and a tail of fewer than [`LANES`] numbers.
struct Row<F: FunctionWriter> {
    /// The index at which the tail starts.
    whole: Word<F>,
    /// All ones in the tail's lanes.
    mask: Vector<F>,
}

impl<F: FunctionWriter> Row<F> {
    fn new(f: &mut F, length: Word<F>) -> Result<Self, Error> {
        let (whole, mask, table, back) =
            (f.value::<Gpr64>()?, f.value::<Ymm>()?, f.value::<Gpr64>()?, f.value::<Gpr64>()?);
        f.mov(whole, length)?;
        f.and(whole, -LANES)?;
        // A vector of ones lies before one of zeros. A load that starts n lanes before the zeros has n lanes of ones.
        let ones_then_zeros = f.pool_constant([[0xFF; 32], [0; 32]].as_flattened(), 64)?;
        f.lea(table, mem(ones_then_zeros))?;
        f.mov(back, whole)?;
        f.sub(back, length)?;
        f.vmovups(mask, mem(table + back * 4 + 4 * LANES))?;
        f.free(table)?;
        f.free(back)?;
        Ok(Self { whole, mask })
    }

    /// Has `body` write a loop over the whole vectors, and then the tail, for which it gets the mask.
    fn for_each(
        &self,
        f: &mut F,
        body: impl Fn(&mut F, Word<F>, Option<Vector<F>>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (i, top, tail) = (f.value::<Gpr64>()?, f.label(), f.label());
        f.xor(i, i)?;
        f.test(self.whole, self.whole)?;
        f.je(tail)?;
        f.align(16)?;
        f.bind(top)?;
        body(f, i, None)?;
        f.add(i, LANES)?;
        f.cmp(i, self.whole)?;
        f.jb(top)?;
        f.bind(tail)?;
        body(f, i, Some(self.mask))?;
        f.free(i)
    }
}

/// The lanes that a mask leaves out become zero, and their memory is not touched.
fn load<F: FunctionWriter>(
    f: &mut F,
    to: Vector<F>,
    at: Mem<F::Register>,
    mask: Option<Vector<F>>,
) -> Result<(), Error> {
    match mask {
        Some(mask) => f.vmaskmovps(to, mask, at),
        None => f.vmovups(to, at),
    }
}

fn store<F: FunctionWriter>(
    f: &mut F,
    at: Mem<F::Register>,
    from: Vector<F>,
    mask: Option<Vector<F>>,
) -> Result<(), Error> {
    match mask {
        Some(mask) => f.vmaskmovps(at, mask, from),
        None => f.vmovups(at, from),
    }
}

/// Leaves in each lane of `x` what `combine` makes of all of them. That merges another vector into `x`.
fn across_lanes<F: FunctionWriter>(
    f: &mut F,
    x: Vector<F>,
    combine: impl Fn(&mut F, Vector<F>) -> Result<(), Error>,
) -> Result<(), Error> {
    const SWAP_HALVES: u8 = 0x01;
    const SWAP_PAIRS: u8 = 0b01_00_11_10;
    const SWAP_NEIGHBOURS: u8 = 0b10_11_00_01;
    let other = f.value::<Ymm>()?;
    f.vperm2f128(other, x, x, SWAP_HALVES)?;
    combine(f, other)?;
    for order in [SWAP_PAIRS, SWAP_NEIGHBOURS] {
        f.vpermilps(other, x, order)?;
        combine(f, other)?;
    }
    f.free(other)
}

/// A vector in the constant pool with `value` in each lane.
fn splat<F: FunctionWriter>(f: &mut F, value: f32) -> Result<Mem<F::Register>, Error> {
    f.pool_constant(&value.to_le_bytes().repeat(LANES as usize), 32).map(mem)
}
