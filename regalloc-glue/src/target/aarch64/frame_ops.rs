//! The AArch64 instructions of frames, calls, moves and spills.

use std::fmt::{self, Display};

use opsmith_aarch64::forms::*;
use opsmith_aarch64::registers::*;
use opsmith_aarch64::{Assembler, Condition, Feature, Features, Inst, SystemRegister};
use opsmith_core::RegisterClass::{self, General, Mask, Vector};
use opsmith_core::internal::watch::{Traits, Watch};
use opsmith_core::{Physical, Requirement};

use super::Aarch64;
use super::abi::Abi;
use crate::address::Address;
use crate::convention::{Planner, Preserved};
use crate::error::Error;
use crate::isa::{Arrival, CallTarget, Direction, Emitted, Emitter, FrameOps, PAGE_BYTES, Roles};
use crate::register::{MachineRegister, MoveSize, RegisterSets, bit_range};
use crate::target::macros::access;
use crate::value_type::Type;

/// The most vector lengths that `addvl`, and the offset of a predicate's `ldr`, can subtract.
const NEAR_VECTORS: u32 = 32;
const PREDICATES_PER_VECTOR: i32 = 8;
/// The longest vector that the architecture allows, in either mode.
const MAX_VECTOR_BYTES: u16 = 256;
/// The bit of SVCR that is set in streaming mode.
const STREAMING_BIT: u8 = 0;
const DWARF_V0: u16 = 64;

fn has_scalable_vectors(features: &Features) -> bool {
    features.contains(Feature::SVE) || features.contains(Feature::SME)
}

/// Computes `at` into x16. It may clobber x17.
fn compute_address(a: &mut Assembler, at: Address) -> Emitted {
    let base = XOrSp::new(at.base)?;
    if at.vectors == 0 {
        return a.add_constant(X16, base, at.offset.into(), X16);
    }
    if at.vectors <= NEAR_VECTORS {
        a.emit(addvl_x_x_imm::new(X16, base, -(at.vectors as i32)))?;
    } else {
        a.emit(rdvl_x_imm::new(X16, 1))?;
        a.load_constant(X17, at.vectors.into())?;
        a.emit(mul_x_x_x::new(X16, X16, X17))?;
        a.emit(sub_x_x_x_sp::new(X16, base, X16))?;
    }
    if at.offset == 0 { Ok(()) } else { a.add_constant(X16, X16, at.offset.into(), X17) }
}

fn access_scalable(a: &mut Assembler, direction: Direction, register: MachineRegister, at: Address) -> Emitted {
    let near = if at.vectors <= NEAR_VECTORS { at.vectors } else { 0 };
    compute_address(a, Address { vectors: at.vectors - near, ..at })?;
    let (number, offset) = (register.number, -(near as i32));
    let inst: Inst = match register.class {
        Mask => access!(direction, ldr_p_at_x_imm str_p_at_x_imm, P::new(number)?, X16, offset * PREDICATES_PER_VECTOR),
        _ => access!(direction, ldr_z_at_x_imm str_z_at_x_imm, Z::new(number)?, X16, offset),
    };
    a.emit(inst)
}

impl FrameOps<Self> for Aarch64 {
    const ROLES: Roles = Roles {
        stack_pointer: SP.number(),
        frame_pointer: FP.number(),
        link: Some(LR.number()),
        move_temp: X17.number(),
        // A landing pad for calls also takes a jump through x16 or x17.
        tail_temp: X17.number(),
        scratch: bit_range(16, 17),
        // The frame record: x29 and x30.
        frame_pointer_depth: 16,
        // x19 to x30, and d8 to d15.
        save_area_bytes: 20 * 8,
    };
    const RESERVED: RegisterSets = RegisterSets::general(bit_range(16, 18) | bit_range(29, 31));

    fn existing(features: &Features) -> RegisterSets {
        let vectors = if features.contains(Feature::FP_ARMV8) { bit_range(0, 31) } else { 0 };
        RegisterSets([bit_range(0, 31), vectors, if has_scalable_vectors(features) { bit_range(0, 15) } else { 0 }, 0])
    }

    fn never_allocatable(abi: Abi) -> RegisterSets {
        RegisterSets::general(1 << SP.number() | u64::from(abi != Abi::Aapcs64) << X18.number())
    }

    fn write_name(register: MachineRegister, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match register.class {
            General => RegisterKind::X,
            Mask => RegisterKind::P,
            _ => RegisterKind::V,
        };
        AnyRegister { kind, register: Physical(register.number) }.fmt(f)
    }

    fn dwarf_number(register: MachineRegister) -> u16 {
        u16::from(register.number) + if register.class == General { 0 } else { DWARF_V0 }
    }

    fn whole_size(features: &Features, class: RegisterClass) -> MoveSize {
        match class {
            General => MoveSize::Bytes(8),
            Vector if !has_scalable_vectors(features) => MoveSize::Bytes(16),
            _ => MoveSize::Scalable(1),
        }
    }

    fn saved_vector_size(bytes: u16) -> MoveSize {
        MoveSize::Bytes(bytes.max(8))
    }

    fn check_vector_view(features: &Features, size: MoveSize) -> Emitted {
        match size {
            MoveSize::Scalable(_) => Requirement(&[&[Feature::SVE], &[Feature::SME]]).check(features),
            MoveSize::Bytes(_) => Ok(()),
        }
    }

    // Streaming mode has a vector length of its own, and with SME alone `addvl` is illegal outside it.
    fn fixed_scalable_bytes(features: &Features, traits: Traits) -> Option<u16> {
        (traits.has(Traits::MODE_CHANGE) || !features.contains(Feature::SVE)).then_some(MAX_VECTOR_BYTES)
    }

    // The kernel clears the predicates and all of a vector above 128 bits, and leaves streaming mode.
    const SYSTEM_CALL_CLOBBERS: RegisterSets = RegisterSets([0, bit_range(0, 31), bit_range(0, 15), 0]);

    fn preserved(_: Abi) -> Preserved {
        Preserved { registers: RegisterSets([bit_range(19, 29), bit_range(8, 15), 0, 0]), bytes: 8 }
    }

    fn plan(abi: Abi, plan: &mut Planner<'_>) -> Result<(), Error> {
        abi.plan(plan)
    }

    fn assembler(_: &Features, with_listing: bool) -> Assembler {
        if with_listing { Assembler::with_listing() } else { Assembler::new() }
    }

    fn set_watch(a: &mut Assembler, watch: Option<Watch>) -> Option<Watch> {
        a.set_watch(watch)
    }

    fn replace_scratch(a: &mut Assembler, scratch: Option<u8>) -> Option<u8> {
        let earlier = a.take_scratch().map(X::number);
        scratch.and_then(|number| X::new(number).ok()).into_iter().for_each(|scratch| a.set_scratch(scratch));
        earlier
    }

    fn copy(e: &mut Emitter<'_, Aarch64>, to: MachineRegister, from: MachineRegister, size: MoveSize) -> Emitted {
        let (classes, to, from) = ((to.class, from.class), to.number, from.number);
        // NEON's move is illegal in streaming mode, and the scalar ones are not.
        if classes == (Vector, Vector) && size == MoveSize::Bytes(16) && e.traits.has(Traits::MODE_CHANGE) {
            e.a.emit(fmov_x_vd_lane::new(X16, V::new(from)?))?;
            e.a.emit(fmov_d_d::new(D::new(to)?, D::new(from)?))?;
            return e.a.emit(fmov_vd_lane_x::new(V::new(to)?, X16));
        }
        e.a.emit(match (classes, size) {
            ((General, General), _) => Inst::from(mov_x_x::new(X::new(to)?, X::new(from)?)),
            ((General, _), _) => fmov_x_d::new(X::new(to)?, D::new(from)?).into(),
            ((_, General), _) => fmov_d_x::new(D::new(to)?, X::new(from)?).into(),
            ((Mask, _), _) => mov_pb_pb::new(P::new(to)?, P::new(from)?).into(),
            (_, MoveSize::Scalable(_)) => mov_zd_zd::new(Z::new(to)?, Z::new(from)?).into(),
            (_, MoveSize::Bytes(..=8)) => fmov_d_d::new(D::new(to)?, D::new(from)?).into(),
            _ => mov_v16b_v16b::new(V::new(to)?, V::new(from)?).into(),
        })
    }

    fn access(
        e: &mut Emitter<'_, Aarch64>,
        direction: Direction,
        register: MachineRegister,
        size: MoveSize,
        at: Address,
    ) -> Emitted {
        let MoveSize::Bytes(bytes) = size else { return access_scalable(e.a, direction, register, at) };
        // A fixed-size value can have a scalable slot, if it is in a group whose other members are scalable.
        let is_scalable_slot = at.vectors != 0;
        let (number, base) = (register.number, XOrSp::new(if is_scalable_slot { X16.number() } else { at.base })?);
        let inst: Inst = match (register.class, bytes) {
            (General, 1) => access!(direction, ldrb_w_at_x strb_w_at_x, W::new(number)?, base),
            (General, 2) => access!(direction, ldrh_w_at_x strh_w_at_x, W::new(number)?, base),
            (General, 4) => access!(direction, ldr_w_at_x str_w_at_x, W::new(number)?, base),
            (General, _) => access!(direction, ldr_x_at_x str_x_at_x, X::new(number)?, base),
            (_, 1) => access!(direction, ldr_b_at_x str_b_at_x, B::new(number)?, base),
            (_, 2) => access!(direction, ldr_h_at_x str_h_at_x, H::new(number)?, base),
            (_, 4) => access!(direction, ldr_s_at_x str_s_at_x, S::new(number)?, base),
            (_, 8) => access!(direction, ldr_d_at_x str_d_at_x, D::new(number)?, base),
            _ => access!(direction, ldr_q_at_x str_q_at_x, Q::new(number)?, base),
        };
        if is_scalable_slot {
            return compute_address(e.a, at).and_then(|()| e.a.emit(inst));
        }
        e.a.access(inst, at.offset.into(), X16)
    }

    // With SME alone, a register is scalable only in streaming mode, and a predicate does not exist outside it.
    fn access_caller_saved(
        e: &mut Emitter<'_, Aarch64>,
        direction: Direction,
        register: MachineRegister,
        size: MoveSize,
        at: Address,
    ) -> Emitted {
        if matches!(size, MoveSize::Bytes(_)) || e.features.contains(Feature::SVE) {
            return Self::access(e, direction, register, size, at);
        }
        let (streaming, done) = (e.a.label(), e.a.label());
        e.a.emit(mrs_x_sysreg::new(X16, "svcr".parse::<SystemRegister>()?))?;
        e.a.branch(tbnz_w_imm_label::new(W16, STREAMING_BIT, streaming))?;
        if register.class == Vector {
            Self::access(e, direction, register, MoveSize::Bytes(16), at)?;
        }
        e.a.jump(done)?;
        e.a.bind(streaming)?;
        Self::access(e, direction, register, size, at)?;
        e.a.bind(done)
    }

    fn access_pair(
        e: &mut Emitter<'_, Aarch64>,
        direction: Direction,
        [low, high]: [MachineRegister; 2],
        at: Address,
    ) -> Emitted {
        let (class, low, high, base) = (low.class, low.number, high.number, XOrSp::new(at.base)?);
        let inst: Inst = match class {
            General => {
                access!(direction, ldp_x_x_at_x_imm stp_x_x_at_x_imm, X::new(low)?, X::new(high)?, base, at.offset)
            }
            _ => access!(direction, ldp_d_d_at_x_imm stp_d_d_at_x_imm, D::new(low)?, D::new(high)?, base, at.offset),
        };
        e.a.emit(inst)
    }

    fn constant(e: &mut Emitter<'_, Aarch64>, to: u8, value: u64) -> Emitted {
        e.a.load_constant(X::new(to)?, value)
    }

    fn address(e: &mut Emitter<'_, Aarch64>, to: u8, at: Address) -> Emitted {
        if at.vectors != 0 {
            return compute_address(e.a, at).and_then(|()| e.a.emit(mov_x_x_sp::new(XOrSp::new(to)?, X16)));
        }
        e.a.add_constant(XOrSp::new(to)?, XOrSp::new(at.base)?, at.offset.into(), X16)
    }

    // Apple's convention requires an extension to 32 bits.
    fn extend(e: &mut Emitter<'_, Aarch64>, register: u8, ty: Type) -> Emitted {
        let register = W::new(register)?;
        match ty {
            Type::I8 => e.a.emit(sxtb_w_w::new(register, register)),
            Type::U8 => e.a.emit(uxtb_w_w::new(register, register)),
            Type::I16 => e.a.emit(sxth_w_w::new(register, register)),
            Type::U16 => e.a.emit(uxth_w_w::new(register, register)),
            _ => Ok(()),
        }
    }

    fn align_stack(e: &mut Emitter<'_, Aarch64>, alignment: u32) -> Emitted {
        e.a.emit(mov_x_x_sp::new(X16, SP))?;
        e.a.emit(and_x_x_imm::new(SP, X16, u64::from(alignment).wrapping_neg()))
    }

    fn grow_probed(e: &mut Emitter<'_, Aarch64>, to: Address, alignment: u32) -> Emitted {
        let a = &mut *e.a;
        let (next_page, last) = (a.label(), a.label());
        a.emit(ldr_x_at_x::new(XZR, SP))?;
        compute_address(a, to)?;
        a.emit(and_x_x_imm::new(X16, X16, u64::from(alignment).wrapping_neg()))?;
        a.bind(next_page)?;
        a.emit(sub_x_x_imm::new(SP, SP, PAGE_BYTES))?;
        a.emit(cmp_x_x_sp::new(SP, X16))?;
        a.jump_if(Condition::LowerOrSame, last)?;
        a.emit(str_x_at_x::new(XZR, SP))?;
        a.jump(next_page)?;
        a.bind(last)?;
        a.emit(mov_x_x_sp::new(SP, X16))?;
        a.emit(str_x_at_x::new(XZR, SP))
    }

    fn call(e: &mut Emitter<'_, Aarch64>, target: CallTarget) -> Emitted {
        match target {
            CallTarget::Label(label) => e.a.branch(bl_label::new(label)),
            CallTarget::Symbol(symbol) => e.a.emit(bl_label::new(symbol)),
            CallTarget::Register(number) => e.a.emit(blr_x::new(X::new(number)?)),
            CallTarget::Site(site) => e.a.append_site_call(site),
        }
    }

    fn tail_jump(e: &mut Emitter<'_, Aarch64>, target: CallTarget) -> Emitted {
        let lent = Self::replace_scratch(e.a, Some(X16.number()));
        let emitted = match target {
            CallTarget::Label(label) => e.a.jump(label),
            CallTarget::Symbol(symbol) => e.a.emit(b_label::new(symbol)),
            CallTarget::Register(number) => X::new(number).and_then(|to| e.a.emit(br_x::new(to))),
            CallTarget::Site(site) => e.a.append_site_jump(site),
        };
        Self::replace_scratch(e.a, lent);
        emitted
    }

    const CAN_SIGN: bool = true;

    fn landing_pad(a: &mut Assembler, arrival: Arrival) -> Emitted {
        if arrival == Arrival::Call { a.emit(bti_c::new()) } else { a.emit(bti_j::new()) }
    }

    fn sign(a: &mut Assembler, direction: Direction, key_b: bool) -> Emitted {
        match (direction, key_b) {
            (Direction::Store, false) => a.emit(paciasp::new()),
            (Direction::Store, true) => a.emit(pacibsp::new()),
            (Direction::Load, false) => a.emit(autiasp::new()),
            (Direction::Load, true) => a.emit(autibsp::new()),
        }
    }

    fn ret(e: &mut Emitter<'_, Aarch64>, _: u16) -> Emitted {
        e.a.emit(ret::new())
    }
}
