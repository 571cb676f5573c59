//! Constants and offsets that one instruction cannot hold.

use core::ops::Range;

use opsmith_core::internal::refuse;
use opsmith_core::{Error, Register, RegisterClass, located};

use crate::assembler::{Assembler, Instruction};
use crate::body::Body;
use crate::forms::*;
use crate::immediates::{IMM12, IMM12_BITS, ShiftedImm, encode_logical, encode_wide, low_bits, replicate};
use crate::inst::{Argument, Inst};
use crate::registers::{W, WOrZr, X, X0, XOrSp, XOrZr, ZR_NUMBER};
use crate::table::{FormId, Spec};

type Erased<R> = (&'static Spec, Body<R>);

/// A load or store of one register with a scaled offset. The mask includes the offset, which has to be zero.
const SCALED_ACCESS: u32 = 0x3900_0000;
const SCALED_ACCESS_MASK: u32 = 0x3B3F_FC00;
/// Its field V: the data is in a SIMD register.
const IS_VECTOR: u32 = 1 << 26;
/// Clearing this bit gives the form with an unscaled offset, such as `ldur`.
const IS_SCALED: u32 = 1 << 24;
const UNSCALED_OFFSETS: Range<i64> = -256..256;
/// Setting these bits as well gives the form `[base, x]`.
const REGISTER_OFFSET: u32 = 0x0020_6800;

fn halfword(value: u64, index: u32) -> u64 {
    value >> (16 * index) & 0xFFFF
}

fn with_halfword(value: u64, index: u32, bits: u64) -> u64 {
    value & !(0xFFFF << (16 * index)) | bits << (16 * index)
}

/// The indices of the halfwords in which `a` and `b` differ.
fn differing(a: u64, b: u64) -> impl Iterator<Item = u32> {
    (0..4).filter(move |&index| halfword(a ^ b, index) != 0)
}

/// The one instruction that makes `value`. Writing a W register clears the upper half.
fn single<R: Register>(to: X<R>, value: u64) -> Option<Erased<R>> {
    let (narrow, zero) = (u32::try_from(value).ok(), R::from_number(RegisterClass::General, ZR_NUMBER));
    Some(match narrow {
        _ if encode_wide(value).is_some() => mov_x_wide::new(to, value).erased(),
        _ if encode_wide(!value).is_some() => mov_x_inverted::new(to, value).erased(),
        _ if encode_logical(value).is_some() => orr_x_x_imm::new(to, XOrZr(zero), value).erased(),
        Some(low) if encode_wide((!low).into()).is_some() => mov_w_inverted::new(W::from(to), low).erased(),
        Some(low) if encode_logical(replicate(value, 32)).is_some() => {
            orr_w_w_imm::new(W::from(to), WOrZr(zero), low).erased()
        }
        _ => return None,
    })
}

/// The value of the `movz` or `movn` to start with, whichever leaves fewer halfwords to `movk`.
fn wide_start(value: u64) -> u64 {
    let background = if differing(value, u64::MAX).count() < differing(value, 0).count() { u64::MAX } else { 0 };
    differing(value, background).next().map_or(value, |index| with_halfword(background, index, halfword(value, index)))
}

/// A value that one instruction can make, and that differs from `value` in at most `count` halfwords. The halfwords
/// below index `from` stay as they are.
fn nearby(value: u64, count: u32, from: u32) -> Option<u64> {
    if count == 0 {
        return single(X0, value).map(|_| value);
    }
    // A halfword that `movk` overwrites is free. To complete a logical immediate, it is enough to try all zeros, all
    // ones, and a copy of another halfword.
    (from..4).find_map(|index| {
        let fillings = [0, 0xFFFF, halfword(value, index ^ 2), halfword(value, index ^ 1)];
        fillings.into_iter().find_map(|bits| nearby(with_halfword(value, index, bits), count - 1, index + 1))
    })
}

/// Two logical immediates whose OR is `value`. Each covers the first run of ones that is left, repeated as often as
/// `value` allows.
fn two_masks(value: u64) -> Option<(u64, u64)> {
    let turn = value.trailing_ones();
    let turned = value.rotate_right(turn);
    let cover = |left: u64| {
        let start = left.trailing_zeros() % 64;
        let mut mask = low_bits((turned >> start).trailing_ones().max(1)) << start;
        for period in [32, 16, 8, 4, 2] {
            if mask.rotate_left(period) & !turned != 0 {
                break;
            }
            mask |= mask.rotate_left(period);
        }
        mask
    };
    let first = cover(turned);
    let masks = [first, cover(turned & !first)].map(|mask| mask.rotate_left(turn));
    (masks[0] | masks[1] == value && masks.iter().all(|&mask| encode_logical(mask).is_some())).then_some(masks.into())
}

/// A value that one instruction can make, and the `orr`, `and` or `eor` that turns it into `value`.
fn logical_pair<R: Register>(to: X<R>, value: u64) -> Option<(u64, Erased<R>)> {
    if let Some((first, second)) = two_masks(value) {
        return Some((first, orr_x_x_imm::new(to, to, second).erased()));
    }
    if let Some((first, second)) = two_masks(!value) {
        return Some((!first, and_x_x_imm::new(to, to, !second).erased()));
    }
    // For `eor`, guess the immediate with the shorter period: repeat the bits that follow each edge of a run.
    let edges = value ^ value.rotate_left(1);
    let turns = (0..64).filter(|&turn| edges >> turn & 1 != 0);
    let mut guesses = turns
        .flat_map(|turn| [2, 4, 8, 16, 32].map(|period| replicate(value.rotate_right(turn), period).rotate_left(turn)));
    let first = guesses.find(|&guess| encode_logical(guess).and(encode_logical(guess ^ value)).is_some())?;
    Some((first, eor_x_x_imm::new(to, to, first ^ value).erased()))
}

/// The shortest of the known sequences that set `to` to `value`.
pub(crate) fn sequence<R: Register>(to: X<R>, value: u64) -> impl Iterator<Item = Erased<R>> {
    let wide = wide_start(value);
    let movk_count = differing(value, wide).count() as u32;
    let shorter = |count| if count < movk_count { nearby(value, count, 0) } else { None };
    // One instruction makes `start`, a few `movk` turn that into `middle`, and `last` turns that into the value.
    let (start, middle, last) = if let Some(start) = shorter(0).or_else(|| shorter(1)) {
        (start, value, None)
    } else if movk_count > 1
        && let Some((start, second)) = logical_pair(to, value)
    {
        (start, start, Some(second))
    } else if movk_count == 3 && replicate(value, 32) == value {
        let low = value & low_bits(32);
        (wide_start(low), low, Some(orr_x_x_x_lsl::new(to, to, to, 32).erased()))
    } else {
        (shorter(2).unwrap_or(wide), value, None)
    };
    let movk = move |index| movk_x_imm_lsl::new(to, halfword(middle, index), 16 * index).erased();
    let first = single(to, start).expect("the start was chosen so");
    [first].into_iter().chain(differing(middle, start).map(movk)).chain(last)
}

impl Assembler {
    /// Appends the shortest of the known sequences that set `to` to `value`: one to four instructions, which leave
    /// the flags and memory alone.
    #[inline]
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn load_constant(&mut self, to: X, value: u64) -> Result<(), Error> {
        if value <= u16::MAX.into() && self.buffer.prefix().is_none() {
            return self.emit(mov_x_wide::new(to, value));
        }
        located!(self.buffer, self.append_constant(to, value))
    }

    fn append_constant(&mut self, to: X, value: u64) -> Result<(), Error> {
        self.buffer.check_no_prefix()?;
        sequence(to, value).try_for_each(|(spec, body)| self.emit_slow(spec, body))
    }

    /// Appends `to = from + value`, which leaves the flags alone. `scratch` changes if `value` needs more than 24
    /// bits; it can be `to`, but not `from`.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn add_constant(
        &mut self,
        to: impl Into<XOrSp>,
        from: impl Into<XOrSp>,
        value: i64,
        scratch: X,
    ) -> Result<(), Error> {
        located!(self.buffer, self.append_sum(to.into(), from.into(), value, scratch))
    }

    fn append_sum(&mut self, to: XOrSp, mut from: XOrSp, value: i64, scratch: X) -> Result<(), Error> {
        let size = value.unsigned_abs();
        check_scratch(scratch, from.number())?;
        if size >> (2 * IMM12_BITS) != 0 {
            self.load_constant(scratch, value as u64)?;
            return self.emit(add_x_x_x_sp::new(to, from, scratch));
        }
        let parts = if ShiftedImm::new(size).is_ok() { &[size][..] } else { &[size & !IMM12, size & IMM12] };
        for &part in parts {
            if value < 0 {
                self.emit(sub_x_x_imm::new(to, from, part))
            } else {
                self.emit(add_x_x_imm::new(to, from, part))
            }?;
            from = to;
        }
        Ok(())
    }

    /// Appends a load or store of one register, given with its base alone, at any `offset` from that base:
    /// `a.access(ldr_x_at_x::new(X0, SP), 0x12345, X16)`.
    ///
    /// `scratch` changes if no form holds the offset. It cannot be the base, or the register that is stored.
    #[cfg_attr(debug_assertions, track_caller)]
    pub fn access(&mut self, access: impl Instruction, offset: i64, scratch: X) -> Result<(), Error> {
        located!(self.buffer, self.access_inst(access.into(), offset, scratch))
    }

    fn access_inst(&mut self, inst: Inst, offset: i64, scratch: X) -> Result<(), Error> {
        let (body, form) = (inst.body(), inst.form());
        body.check()?;
        self.check_target(&form.spec())?;
        let word = body.word();
        let (Some(memory), SCALED_ACCESS, 2) =
            (form.signature().memory, word & SCALED_ACCESS_MASK, form.parameters().count())
        else {
            return Err(Error::invalid("expected a load or store of one register at a base alone").in_form(form.name()));
        };
        let [data, base] = [0, 1].map(|position| body.argument(form.parameter(position)));
        check_scratch(scratch, body.registers[1].0)?;
        if memory.access.writes() && word & IS_VECTOR == 0 {
            check_scratch(scratch, body.registers[0].0)?;
        }
        let size = i64::from(memory.bytes.unwrap_or(1));
        let is_near = |offset: i64| {
            (offset % size == 0 && (0..1 << IMM12_BITS).contains(&(offset / size)))
                || UNSCALED_OFFSETS.contains(&offset)
        };
        let scratch_argument = Argument::Register(scratch.into());
        let (high, low) = (offset & !(IMM12 as i64), offset & IMM12 as i64);
        let (base, rest) = if is_near(offset) {
            (base, Argument::Immediate(offset))
        } else if is_near(low) && ShiftedImm::new(high.unsigned_abs()).is_ok() {
            self.add_constant(scratch, XOrSp(body.registers[1]), high, scratch)?;
            (scratch_argument, Argument::Immediate(low))
        } else {
            self.load_constant(scratch, offset as u64)?;
            (base, scratch_argument)
        };
        let opcode = match rest {
            Argument::Immediate(offset) if offset >= 0 && offset % size == 0 => form.word(),
            Argument::Immediate(_) => form.word() & !IS_SCALED,
            _ => form.word() & !IS_SCALED | REGISTER_OFFSET,
        };
        let inst = Inst::new(FormId::of_access(opcode), &[data, base, rest])?;
        self.emit({ body.scalars.trap }.map_or(inst, |code| inst.trap(code)))
    }
}

fn check_scratch(scratch: X, needed: u8) -> Result<(), Error> {
    if scratch.number() == needed {
        return Err(refuse::overlap(
            needed,
            format_args!("{scratch} cannot be the scratch register, as it is an input"),
        ));
    }
    Ok(())
}
