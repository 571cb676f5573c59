//! The function builder's own instructions on every instruction set: tables, constants, slots and scalable spills.

use std::iter::repeat_with;

use opsmith_regalloc_glue::allocation::{Allocator, Settings};
use opsmith_regalloc_glue::*;

use super::machine::Machine;

/// Builds a function that is given the address of the data, and runs it.
fn run<M: Machine<Abi: Default>>(
    data: &[u8],
    settings: &Settings,
    build: impl FnOnce(&mut FunctionBuilder<'_, M>, u64) -> Result<(), Error>,
) -> Vec<u8> {
    M::run(data, |address| {
        let (mut a, registers) = (M::assembler(), RegisterManager::<M>::new(M::Abi::default(), M::features()));
        let signature = Signature::<M>::new(registers.abi(), &[], &[]).unwrap();
        let mut f = FunctionBuilder::new(&mut a, &registers, "f", &signature).unwrap();
        build(&mut f, address).and_then(|()| f.ret(&[])).unwrap();
        let allocated = f.allocate(settings).unwrap();
        allocated.check().and_then(|()| allocated.emit()).unwrap();
        a.finish_and_clear().unwrap()
    })
}

type General<M> = <<M as Machine>::General as RegisterType>::Virtual;
type Float<M> = <<M as Machine>::Float as RegisterType>::Virtual;

/// The three instructions that the tests cannot do without.
trait Moves: Machine<Abi: Default> {
    fn load(to: General<Self>, address: General<Self>) -> Self::Inst;
    fn store(from: General<Self>, address: General<Self>) -> Self::Inst;
    fn store_float(from: Float<Self>, address: General<Self>) -> Self::Inst;
}

macro_rules! moves {
    ($isa:ty, $assembler:ident, |$register:ident, $address:ident| $load:expr, $store:expr, $store_float:expr) => {
        const _: () = {
            use $assembler::forms::*;
            impl Moves for $isa {
                fn load($register: General<Self>, $address: General<Self>) -> Self::Inst {
                    $load.into()
                }
                fn store($register: General<Self>, $address: General<Self>) -> Self::Inst {
                    $store.into()
                }
                fn store_float($register: Float<Self>, $address: General<Self>) -> Self::Inst {
                    $store_float.into()
                }
            }
        };
    };
}

moves!(x64::X64, opsmith_x64, |r, at| movq_rm::new(r, at + 0), movq_mr::new(at + 0, r), {
    movsd_mr_m::new(at + 0, opsmith_x64::registers::Xmm::of(r.value()))
});
moves!(
    aarch64::Aarch64,
    opsmith_aarch64,
    |r, at| ldr_x_at_x::new(r, at),
    str_x_at_x::new(r, at),
    str_d_at_x::new(r, at)
);
moves!(riscv::Riscv64, opsmith_riscv, |r, at| ld::new(r, at + 0), sd::new(r, at + 0), fsd::new(r, at + 0));

fn constant<M: Moves>(f: &mut FunctionBuilder<'_, M>, bits: u64) -> General<M> {
    let value = f.value::<M::General>();
    f.constant(value, bits.into()).unwrap();
    value
}

fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

/// Each case swaps other values, so that the table's edges need moves.
fn tables_reach_every_entry<M: Moves>(allocator: Allocator) {
    const VALUES: usize = 40;
    for (count, index) in [(0, 0), (3, 0), (3, 2), (3, 3), (5000, 4999), (5000, 5000), (200, 1 << 32), (200, u64::MAX)]
    {
        let data: Vec<u8> = (100..100 + VALUES as u64).chain([index]).flat_map(u64::to_le_bytes).collect();
        let after = run::<M>(&data, &allocator.into(), |f, base| {
            let values: Vec<_> = (0..=VALUES).map(|_| f.value::<M::General>()).collect();
            for (&value, at) in values.iter().zip((base..).step_by(8)) {
                let at = constant(f, at);
                f.emit(M::load(value, at))?;
            }
            let [first, second, default, done] = [(); 4].map(|()| f.label());
            let entries: Vec<_> = [first, second, done].into_iter().cycle().take(count).collect();
            f.jump_table(values[VALUES], &entries, default)?;
            for (case, label) in [first, second, default].into_iter().enumerate() {
                f.bind(label);
                f.copy(values[case], values[VALUES - 1 - case])?;
                f.jump(done);
            }
            f.bind(done);
            for (&value, at) in values.iter().zip((base..).step_by(8)) {
                let at = constant(f, at);
                f.emit(M::store(value, at))?;
            }
            Ok(())
        });
        let mut wanted = words(&data);
        let case = if index < count as u64 { [Some(0), Some(1), None][index as usize % 3] } else { Some(2) };
        case.into_iter().for_each(|case| wanted[case] = wanted[VALUES - 1 - case]);
        assert_eq!(words(&after), wanted, "entry {index} of {count} with {allocator:?}");
    }
}

/// The large slot puts the second slot and every spill out of a short offset's reach.
fn constants_pass_through_far_slots<M: Moves>(allocator: Allocator) {
    let mut random = fastrand::Rng::with_seed(7);
    let bits: Vec<u64> =
        [0, 1, u64::MAX].into_iter().chain(repeat_with(|| random.u64(..) >> random.u8(..64))).take(48).collect();
    let after = run::<M>(&vec![0x55; 16 * bits.len()], &allocator.into(), |f, base| {
        f.slot(1 << 20, 64)?;
        let slot = f.slot(8 * bits.len(), 8)?;
        let mut kept = Vec::new();
        for (index, &bits) in bits.iter().enumerate() {
            let (float, general, at) = (f.value::<M::Float>(), f.value::<M::General>(), f.value::<M::General>());
            f.constant(float, bits.into())?;
            f.slot_address(at, slot, 8 * index)?;
            f.emit(M::store_float(float, at))?;
            f.emit(M::load(general, at))?;
            kept.push((float, general));
        }
        for ((float, general), at) in kept.into_iter().zip((base..).step_by(16)) {
            let [first, second] = [at, at + 8].map(|at| constant(f, at));
            f.emit(M::store_float(float, first))?;
            f.emit(M::store(general, second))?;
        }
        Ok(())
    });
    assert_eq!(words(&after), bits.iter().flat_map(|&bits| [bits; 2]).collect::<Vec<_>>());
}

fn with_both_allocators<M: Moves>() {
    for allocator in [Allocator::Colouring, Allocator::Regalloc2, Allocator::SinglePass] {
        tables_reach_every_entry::<M>(allocator);
        constants_pass_through_far_slots::<M>(allocator);
    }
}

#[test]
fn tables_constants_and_slots_work_on_x86_64() {
    with_both_allocators::<x64::X64>();
}

#[test]
#[ignore = "needs qemu-user"]
fn tables_constants_and_slots_work_on_aarch64_and_risc_v() {
    with_both_allocators::<aarch64::Aarch64>();
    with_both_allocators::<riscv::Riscv64>();
}

#[test]
#[ignore = "needs qemu-user"]
fn scalable_values_are_spilled_whole_and_never_after_a_movprfx() {
    use opsmith_aarch64::forms::*;
    use opsmith_aarch64::registers::{P, Z};
    // More than `addvl` reaches.
    const VECTORS: usize = 100;
    const PREDICATES: usize = 20;
    const BYTES: usize = 32;
    let mut random = fastrand::Rng::with_seed(3);
    let data: Vec<u8> = repeat_with(|| random.u8(..)).take(VECTORS * BYTES + PREDICATES * BYTES / 8).collect();
    for allocator in [Allocator::Colouring, Allocator::Regalloc2, Allocator::SinglePass] {
        let after = run::<aarch64::Aarch64>(&data, &allocator.into(), |f, base| {
            let [vectors_at, predicates_at] = [base, base + (VECTORS * BYTES) as u64].map(|at| constant(f, at));
            let (vectors, predicates) =
                ([(); VECTORS].map(|()| f.value::<Z>()), [(); PREDICATES].map(|()| f.value::<P>()));
            (0..VECTORS).try_for_each(|at| f.emit(ldr_z_at_x_imm::new(vectors[at], vectors_at, at as i32)))?;
            (0..PREDICATES).try_for_each(|at| f.emit(ldr_p_at_x_imm::new(predicates[at], predicates_at, at as i32)))?;
            for at in 0..VECTORS {
                let (sum, predicate, other) = (f.value::<Z>(), predicates[at % PREDICATES], vectors[VECTORS - 1 - at]);
                f.emit_unit(&[
                    movprfx_z_z::new(sum, vectors[at]).into(),
                    add_zb_pm_zb_zb::new(sum, predicate, other).into(),
                ])?;
                f.emit(str_z_at_x_imm::new(sum, vectors_at, at as i32))?;
            }
            Ok(())
        });
        for (position, &byte) in after[..VECTORS * BYTES].iter().enumerate() {
            let (at, lane) = (position / BYTES, position % BYTES);
            let is_active = data[VECTORS * BYTES + at % PREDICATES * BYTES / 8 + lane / 8] >> (lane % 8) & 1;
            assert_eq!(byte, data[position].wrapping_add(is_active * data[(VECTORS - 1 - at) * BYTES + lane]));
        }
    }
}
