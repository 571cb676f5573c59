//! The kernel for RISC-V's vectors of any length. It has the panels and tiles of the one for x86-64, and a row of a
//! tile is one group of four registers.

use opsmith_regalloc_glue::riscv::{Abi, Riscv64};
use opsmith_regalloc_glue::{Error, Frame, RegisterManager, Scoped, Signature, Type};
use opsmith_riscv::registers::{Fpr, Gpr, Vr};
use opsmith_riscv::{Assembler, Features, Label, Lmul, Sew, Vtype, mem};

use super::shape::{ROWS, Shape};

/// Appends the kernel.
pub fn generate(a: &mut Assembler, target: Features, shape: Shape) -> Result<Label, Error> {
    let regs = RegisterManager::new(Abi::Lp64d, target);
    let signature = Signature::new(Abi::Lp64d, &[Type::I64; 3], &[])?;
    let mut frame = Frame::begin(a, &regs, "sgemm", &signature)?;
    let [a_start, b, c]: [Gpr; 3] = [frame.argument(a, 0)?, frame.argument(a, 1)?, frame.argument(a, 2)?];
    let group = || regs.alloc_group::<Vr>(4, 4).map(|group| group.first());
    let (sums, b_row) = ((0..ROWS).map(|_| group()).collect::<Result<_, _>>()?, group()?);
    let kernel = Kernel { regs: &regs, k: shape.k, strides: [regs.alloc()?, regs.alloc()?], sums, b_row };
    a.li(kernel.strides[0], 4 * shape.k as i64)?;
    a.li(kernel.strides[1], 4 * shape.n as i64)?;

    // The processor chooses the width of each panel, so the last needs no code of its own.
    let (columns, width, top) = (regs.alloc::<Gpr>()?, regs.alloc::<Gpr>()?, a.label());
    a.li(columns, shape.n as i64)?;
    a.bind(top)?;
    a.vsetvli(width, columns, Vtype::new(Sew::E32, Lmul::M4))?;
    let (a_rows, c_row) = (kernel.copy(a, a_start)?, kernel.copy(a, c)?);
    kernel.repeat(a, shape.m / ROWS, |a| kernel.tile(a, [*a_rows, b, *c_row], ROWS))?;
    if !shape.m.is_multiple_of(ROWS) {
        kernel.tile(a, [*a_rows, b, *c_row], shape.m % ROWS)?;
    }
    a.sub(columns, columns, width)?;
    a.slli(width, width, 2)?;
    a.add(b, b, width)?;
    a.add(c, c, width)?;
    a.bnez(columns, top)?;
    frame.ret(a, &[])?;
    frame.end(a)
}

struct Kernel<'r> {
    regs: &'r RegisterManager<Riscv64>,
    k: usize,
    /// The bytes of a row of A, and of a row of B or C.
    strides: [Gpr; 2],
    sums: Vec<Vr>,
    b_row: Vr,
}

impl Kernel<'_> {
    fn repeat(
        &self,
        a: &mut Assembler,
        count: usize,
        body: impl Fn(&mut Assembler) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if count > 0 {
            let (left, top) = (self.regs.scoped::<Gpr>()?, a.label());
            a.li(*left, count as i64)?;
            a.bind(top)?;
            body(a)?;
            a.addi(*left, *left, -1)?;
            a.bnez(*left, top)?;
        }
        Ok(())
    }

    fn copy(&self, a: &mut Assembler, pointer: Gpr) -> Result<Scoped<'_, Gpr>, Error> {
        let copy = self.regs.scoped()?;
        a.mv(*copy, pointer)?;
        Ok(copy)
    }

    /// Leaves `a_rows` and `c_row` at the next tile.
    fn tile(&self, a: &mut Assembler, [a_rows, b, c_row]: [Gpr; 3], rows: usize) -> Result<(), Error> {
        let (sums, [a_stride, stride]) = (&self.sums[..rows], self.strides);
        sums.iter().try_for_each(|&sum| a.vmv_v_i(sum, 0))?;
        let (a_column, b_row) = (self.copy(a, a_rows)?, self.copy(a, b)?);
        self.repeat(a, self.k, |a| {
            a.vle32_v(self.b_row, mem(*b_row))?;
            let (element, factor) = (self.copy(a, *a_column)?, self.regs.scoped::<Fpr>()?);
            for &sum in sums {
                a.flw(*factor, mem(*element))?;
                a.vfmacc_vf(sum, *factor, self.b_row)?;
                a.add(*element, *element, a_stride)?;
            }
            a.addi(*a_column, *a_column, 4)?;
            Ok(a.add(*b_row, *b_row, stride)?)
        })?;
        for &sum in sums {
            a.vse32_v(sum, mem(c_row))?;
            a.add(c_row, c_row, stride)?;
            a.add(a_rows, a_rows, a_stride)?;
        }
        Ok(())
    }
}
