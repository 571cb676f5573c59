//! The kernel for NEON, and for SVE at any vector length. It has the panels and tiles of the one for x86-64.

use opsmith_aarch64::{Assembler, Feature, Features, Indexed, Label, mem, registers::*, vl};
use opsmith_regalloc_glue::aarch64::{Aarch64, Abi};
use opsmith_regalloc_glue::{Error, Frame, RegisterManager, RegisterSet, Scoped, Signature, Type};

use super::shape::{ROWS, Shape};

const VECTORS: usize = 4;
const NEON_LANES: usize = 4;

/// Appends the kernel for SVE if `target` has it, or else for NEON.
pub fn generate(a: &mut Assembler, target: Features, shape: Shape) -> Result<Label, Error> {
    let regs = RegisterManager::new(Abi::default(), target);
    let signature = Signature::new(Abi::default(), &[Type::I64; 3], &[])?;
    let mut frame = Frame::begin(a, &regs, "sgemm", &signature)?;
    let pointers = [frame.argument(a, 0)?, frame.argument(a, 1)?, frame.argument(a, 2)?];
    let vectors = |count: usize| (0..count).map(|_| regs.alloc()).collect::<Result<Vec<V>, _>>();
    let (sums, b_row, factor) = (vectors(ROWS * VECTORS)?, vectors(VECTORS)?, regs.alloc()?);
    let kernel = Kernel { regs: &regs, shape, strides: [regs.alloc()?, regs.alloc()?], sums, b_row, factor };
    a.mov(kernel.strides[0], 4 * shape.k)?;
    a.mov(kernel.strides[1], 4 * shape.n)?;
    if target.contains(Feature::SVE) { kernel.sve(a, pointers) } else { kernel.neon(a, pointers) }?;
    frame.ret(a, &[])?;
    frame.end(a)
}

/// The lanes of a vector that lie within the matrix.
#[derive(Clone, Copy)]
enum Part {
    Neon(usize),
    Sve(P),
}

struct Kernel<'r> {
    regs: &'r RegisterManager<Aarch64>,
    shape: Shape,
    /// The bytes of a row of A, and of a row of B or C.
    strides: [X; 2],
    sums: Vec<V>,
    b_row: Vec<V>,
    factor: V,
}

impl Kernel<'_> {
    fn neon(&self, a: &mut Assembler, pointers: [X; 3]) -> Result<(), Error> {
        let (n, width) = (self.shape.n, VECTORS * NEON_LANES);
        self.repeat(a, n / width, |a| {
            self.panel(a, pointers, &[Part::Neon(NEON_LANES); VECTORS])?;
            pointers[1..].iter().try_for_each(|&pointer| Ok(a.add(pointer, pointer, 4 * width)?))
        })?;
        let rest: Vec<_> =
            (n - n % width..n).step_by(NEON_LANES).map(|first| Part::Neon(NEON_LANES.min(n - first))).collect();
        if rest.is_empty() { Ok(()) } else { self.panel(a, pointers, &rest) }
    }

    /// The predicates switch off what lies beyond the last column, so every panel is the same code.
    fn sve(&self, a: &mut Assembler, pointers: [X; 3]) -> Result<(), Error> {
        let (column, end, top) = (self.regs.scoped::<X>()?, self.regs.scoped::<X>()?, a.label());
        a.mov(*column, 0)?;
        a.mov(*end, self.shape.n)?;
        a.bind(top)?;
        let mut parts = Vec::new();
        for _ in 0..VECTORS {
            // Loads and stores take p0 to p7.
            let within: P = self.regs.alloc_among(RegisterSet(0xFF))?;
            a.whilelo(within.s(), *column, *end)?;
            a.incw(*column)?;
            parts.push(Part::Sve(within));
        }
        self.panel(a, pointers, &parts)?;
        pointers[1..].iter().try_for_each(|&pointer| a.addvl(pointer, pointer, VECTORS))?;
        a.cmp(*column, *end)?;
        Ok(a.b_lo(top)?)
    }

    fn repeat(
        &self,
        a: &mut Assembler,
        count: usize,
        body: impl Fn(&mut Assembler) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if count > 0 {
            let (left, top) = (self.regs.scoped::<W>()?, a.label());
            a.mov(*left, count)?;
            a.bind(top)?;
            body(a)?;
            a.subs(*left, *left, 1)?;
            a.b_ne(top)?;
        }
        Ok(())
    }

    fn copy(&self, a: &mut Assembler, pointer: X) -> Result<Scoped<'_, X>, Error> {
        let copy = self.regs.scoped()?;
        a.mov(*copy, pointer)?;
        Ok(copy)
    }

    /// Loads or stores the vectors of a row.
    fn transfer(&self, a: &mut Assembler, stores: bool, row: X, vectors: &[V], parts: &[Part]) -> Result<(), Error> {
        for (index, (&vector, &part)) in vectors.iter().zip(parts).enumerate() {
            let (whole, scalable) = (Q::from(vector), [Z::from(vector).s()]);
            match (part, stores) {
                (Part::Sve(within), false) => a.ld1w(scalable, within.z(), mem(row + vl(index)))?,
                (Part::Sve(within), true) => a.st1w(scalable, within, mem(row + vl(index)))?,
                (Part::Neon(NEON_LANES), false) => a.ldr(whole, mem(row + 16 * index))?,
                (Part::Neon(NEON_LANES), true) => a.str(whole, mem(row + 16 * index))?,
                (Part::Neon(count), _) => {
                    let next = self.regs.scoped::<X>()?;
                    a.add(*next, row, 16 * index)?;
                    for lane in (0..count).map(|lane| [vector.s()].lane(lane)) {
                        if stores { a.st1(lane, mem(*next).post(4)) } else { a.ld1(lane, mem(*next).post(4)) }?;
                    }
                }
            }
        }
        Ok(())
    }

    fn panel(&self, a: &mut Assembler, [a_start, b, c]: [X; 3], parts: &[Part]) -> Result<(), Error> {
        let (a_rows, c_row) = (self.copy(a, a_start)?, self.copy(a, c)?);
        self.repeat(a, self.shape.m / ROWS, |a| self.tile(a, [*a_rows, b, *c_row], ROWS, parts))?;
        match self.shape.m % ROWS {
            0 => Ok(()),
            rows => self.tile(a, [*a_rows, b, *c_row], rows, parts),
        }
    }

    /// Leaves `a_rows` and `c_row` at the next tile.
    fn tile(&self, a: &mut Assembler, [a_rows, b, c_row]: [X; 3], rows: usize, parts: &[Part]) -> Result<(), Error> {
        let (sums, [a_stride, stride]) = (&self.sums[..rows * parts.len()], self.strides);
        // A write to a NEON register clears the rest of its SVE register.
        sums.iter().try_for_each(|sum| a.movi(sum.d2(), 0))?;
        let (a_column, b_row) = (self.copy(a, a_rows)?, self.copy(a, b)?);
        self.repeat(a, self.shape.k, |a| {
            self.transfer(a, false, *b_row, &self.b_row, parts)?;
            let element = self.copy(a, *a_column)?;
            for sums in sums.chunks(parts.len()) {
                self.accumulate(a, sums, *element, parts)?;
                a.add(*element, *element, a_stride)?;
            }
            a.add(*a_column, *a_column, 4)?;
            Ok(a.add(*b_row, *b_row, stride)?)
        })?;
        for sums in sums.chunks(parts.len()) {
            self.transfer(a, true, c_row, sums, parts)?;
            a.add(c_row, c_row, stride)?;
            a.add(a_rows, a_rows, a_stride)?;
        }
        Ok(())
    }

    /// Adds the row of B, times the number at `element`, to `sums`.
    fn accumulate(&self, a: &mut Assembler, sums: &[V], element: X, parts: &[Part]) -> Result<(), Error> {
        let z = |vector: V| Z::from(vector).s();
        match parts[0] {
            Part::Neon(_) => a.ldr(S::from(self.factor), mem(element))?,
            Part::Sve(widest) => a.ld1rw([z(self.factor)], widest.z(), mem(element))?,
        }
        for ((&sum, &vector), part) in sums.iter().zip(&self.b_row).zip(parts) {
            match part {
                Part::Neon(_) => a.fmla(sum.s4(), vector.s4(), self.factor.s().lane(0))?,
                Part::Sve(within) => a.fmla_4(z(sum), within.m(), z(vector), z(self.factor))?,
            }
        }
        Ok(())
    }
}
