//! The kernel for AVX2 and AVX-512.
//!
//! C is cut into panels of a few vectors' width, and each panel into tiles of `ROWS` rows. A tile stays in registers
//! while it takes, for each column of A, one row of B times one number of A per row.

use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_regalloc_glue::{Error, Frame, RegisterManager, RegisterType, Scoped, Signature, Type};
use opsmith_x64::{Assembler, Feature, Features, Label, Mem, Vmm, mem, registers::*};

use super::shape::{ROWS, Shape};

/// Appends the kernel for the widest vectors that `target` has.
pub fn generate(a: &mut Assembler, target: Features, shape: Shape) -> Result<Label, Error> {
    match target.contains(Feature::AVX512F) {
        // 24 sums of 32 registers, or 12 of 16.
        true => generate_with::<Zmm>(a, target, shape, 16, 4),
        false => generate_with::<Ymm>(a, target, shape, 8, 2),
    }
}

fn generate_with<V: RegisterType<Isa = X64> + Into<Vmm>>(
    a: &mut Assembler,
    target: Features,
    shape: Shape,
    lanes: usize,
    vectors: usize,
) -> Result<Label, Error> {
    let regs = RegisterManager::new(Abi::default(), target);
    let signature = Signature::new(Abi::default(), &[Type::I64; 3], &[])?;
    let mut frame = Frame::begin(a, &regs, "sgemm", &signature)?;
    let pointers = [frame.argument(a, 0)?, frame.argument(a, 1)?, frame.argument(a, 2)?];
    let group =
        |count: usize| Ok::<Vec<Vmm>, Error>(regs.alloc_group::<V>(count as u8, 1)?.iter().map(V::into).collect());
    let (sums, b_row, factor) = (group(ROWS * vectors)?, group(vectors)?, group(1)?[0]);
    let kernel = Kernel { regs: &regs, shape, lanes, sums, b_row, factor };

    let width = vectors * lanes;
    kernel.repeat(a, shape.n / width, |a| {
        kernel.panel(a, pointers, &vec![Part::Whole; vectors])?;
        a.add(pointers[1], 4 * width)?;
        Ok(a.add(pointers[2], 4 * width)?)
    })?;
    let mut rest = vec![Part::Whole; shape.n % width / lanes];
    if !shape.n.is_multiple_of(lanes) {
        rest.push(kernel.first_lanes(a, shape.n % lanes)?);
    }
    if !rest.is_empty() {
        kernel.panel(a, pointers, &rest)?;
    }
    frame.ret(a, &[])?;
    frame.end(a)
}

/// The lanes of a vector that lie within the matrix.
#[derive(Clone, Copy)]
enum Part {
    Whole,
    Avx2(Ymm),
    Avx512(WriteMask),
}

impl Part {
    fn load(self, a: &mut Assembler, to: Vmm, from: Mem) -> Result<(), Error> {
        Ok(match self {
            Self::Whole => a.vmovups(to, from),
            Self::Avx2(mask) => a.vmaskmovps(to, Vmm::from(mask), from),
            Self::Avx512(mask) => a.vmovups(to.mask(mask).zero(), from),
        }?)
    }

    fn store(self, a: &mut Assembler, to: Mem, from: Vmm) -> Result<(), Error> {
        Ok(match self {
            Self::Whole => a.vmovups(to, from),
            Self::Avx2(mask) => a.vmaskmovps(to, Vmm::from(mask), from),
            Self::Avx512(mask) => a.vmovups(to.mask(mask), from),
        }?)
    }
}

struct Kernel<'r> {
    regs: &'r RegisterManager<X64>,
    shape: Shape,
    lanes: usize,
    sums: Vec<Vmm>,
    b_row: Vec<Vmm>,
    factor: Vmm,
}

impl Kernel<'_> {
    fn first_lanes(&self, a: &mut Assembler, count: usize) -> Result<Part, Error> {
        if self.lanes == 16 {
            let (mask, bits) = (self.regs.alloc()?, self.regs.scoped::<Gpr32>()?);
            a.mov(*bits, (1 << count) - 1)?;
            a.kmovw(mask, *bits)?;
            return Ok(Part::Avx512(mask));
        }
        let signs: [u8; 32] = std::array::from_fn(|byte| if byte < 4 * count { 0xFF } else { 0 });
        let (mask, signs) = (self.regs.alloc()?, a.constant(&signs, 32)?);
        a.vmovups(mask, mem(signs))?;
        Ok(Part::Avx2(mask))
    }

    fn repeat(
        &self,
        a: &mut Assembler,
        count: usize,
        body: impl Fn(&mut Assembler) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if count > 0 {
            let (left, top) = (self.regs.scoped::<Gpr32>()?, a.label());
            a.mov(*left, count)?;
            a.align(16)?;
            a.bind(top)?;
            body(a)?;
            a.dec(*left)?;
            a.jne(top)?;
        }
        Ok(())
    }

    fn copy(&self, a: &mut Assembler, pointer: Gpr64) -> Result<Scoped<'_, Gpr64>, Error> {
        let copy = self.regs.scoped()?;
        a.mov(*copy, pointer)?;
        Ok(copy)
    }

    fn panel(&self, a: &mut Assembler, [a_start, b, c]: [Gpr64; 3], parts: &[Part]) -> Result<(), Error> {
        let (Shape { m, n, k }, a_rows, c_rows) = (self.shape, self.copy(a, a_start)?, self.copy(a, c)?);
        self.repeat(a, m / ROWS, |a| {
            self.tile(a, [*a_rows, b, *c_rows], ROWS, parts)?;
            a.add(*a_rows, 4 * ROWS * k)?;
            Ok(a.add(*c_rows, 4 * ROWS * n)?)
        })?;
        if m.is_multiple_of(ROWS) { Ok(()) } else { self.tile(a, [*a_rows, b, *c_rows], m % ROWS, parts) }
    }

    fn tile(&self, a: &mut Assembler, [a_rows, b, c]: [Gpr64; 3], rows: usize, parts: &[Part]) -> Result<(), Error> {
        let Shape { n, k, .. } = self.shape;
        let at = |base: Gpr64, element: usize| base + 4 * element as i32;
        let sums = &self.sums[..rows * parts.len()];
        for &sum in sums {
            a.vxorps(sum, sum, sum)?;
        }
        let (a_column, b_row) = (self.copy(a, a_rows)?, self.copy(a, b)?);
        self.repeat(a, k, |a| {
            for (index, (part, &vector)) in parts.iter().zip(&self.b_row).enumerate() {
                part.load(a, vector, at(*b_row, index * self.lanes))?;
            }
            for (row, sums) in sums.chunks(parts.len()).enumerate() {
                a.vbroadcastss(self.factor, at(*a_column, row * k))?;
                for (&sum, &vector) in sums.iter().zip(&self.b_row) {
                    a.vfmadd231ps(sum, self.factor, vector)?;
                }
            }
            a.add(*a_column, 4)?;
            Ok(a.add(*b_row, 4 * n)?)
        })?;
        for (row, sums) in sums.chunks(parts.len()).enumerate() {
            for (index, (part, &sum)) in parts.iter().zip(sums).enumerate() {
                part.store(a, at(c, row * n + index * self.lanes), sum)?;
            }
        }
        Ok(())
    }
}
