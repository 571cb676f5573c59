//! Constants and offsets that one instruction cannot hold.

use opsmith_core::Error;
use opsmith_core::internal::refuse;

use crate::assembler::{Assembler, Instruction};
use crate::forms::*;
use crate::immediates::{ShiftedImm, encode_logical, encode_wide, low_bits, replicate};
use crate::inst::{Argument, Inst};
use crate::registers::{W, WZR, X, XOrSp, XZR};
use crate::table::FormId;

fn halfword(value: u64, index: u32) -> u64 {
    value >> (16 * index) & 0xFFFF
}

fn with_halfword(value: u64, index: u32, bits: u64) -> u64 {
    value & !(0xFFFF << (16 * index)) | bits << (16 * index)
}

fn differing(a: u64, b: u64) -> impl Iterator<Item = u32> {
    (0..4).filter(move |&index| halfword(a ^ b, index) != 0)
}

/// The one instruction that makes `value`. Writing a W register clears the upper half.
fn single(to: X, value: u64) -> Option<Inst> {
    let narrow = u32::try_from(value).ok();
    Some(match narrow {
        _ if encode_wide(value).is_some() => mov_x_wide::new(to, value).into(),
        _ if encode_wide(!value).is_some() => mov_x_inverted::new(to, value).into(),
        _ if encode_logical(value).is_some() => orr_x_x_imm::new(to, XZR, value).into(),
        Some(low) if encode_wide((!low).into()).is_some() => mov_w_inverted::new(W::from(to), low).into(),
        Some(low) if encode_logical(replicate(value, 32)).is_some() => orr_w_w_imm::new(W::from(to), WZR, low).into(),
        _ => return None,
    })
}

/// What `movz` or `movn` starts with, whichever leaves fewer halfwords to `movk`.
fn plain_start(value: u64) -> u64 {
    let background = if differing(value, u64::MAX).count() < differing(value, 0).count() { u64::MAX } else { 0 };
    differing(value, background).next().map_or(value, |index| with_halfword(background, index, halfword(value, index)))
}

/// A value that one instruction makes and that differs from `value` in at most `count` halfwords from `from` on.
fn nearby(to: X, value: u64, count: u32, from: u32) -> Option<u64> {
    if count == 0 {
        return single(to, value).map(|_| value);
    }
    // A halfword of a logical immediate can be taken as all zeros, all ones, or a copy of another.
    (from..4).find_map(|index| {
        let fillings = [0, 0xFFFF, halfword(value, index ^ 2), halfword(value, index ^ 1)];
        fillings.into_iter().find_map(|bits| nearby(to, with_halfword(value, index, bits), count - 1, index + 1))
    })
}

/// Two logical immediates whose union is `value`: each takes a run of ones, repeated as often as `value` allows.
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

/// A start, and the logical instruction that turns it into `value`.
fn logical_pair(to: X, value: u64) -> Option<(u64, Inst)> {
    if let Some((first, second)) = two_masks(value) {
        return Some((first, orr_x_x_imm::new(to, to, second).into()));
    }
    if let Some((first, second)) = two_masks(!value) {
        return Some((!first, and_x_x_imm::new(to, to, !second).into()));
    }
    // Where one mask has a shorter period than the other, a stretch that the other leaves alone shows it.
    let edges = value ^ value.rotate_left(1);
    let turns = (0..64).filter(|&turn| edges >> turn & 1 != 0);
    let mut guesses = turns
        .flat_map(|turn| [2, 4, 8, 16, 32].map(|period| replicate(value.rotate_right(turn), period).rotate_left(turn)));
    let first = guesses.find(|&guess| encode_logical(guess).and(encode_logical(guess ^ value)).is_some())?;
    Some((first, eor_x_x_imm::new(to, to, first ^ value).into()))
}

impl Assembler {
    /// Appends the shortest of the known sequences that set `to` to `value`: one to four instructions, which leave
    /// the flags and memory alone.
    pub fn load_constant(&mut self, to: X, value: u64) -> Result<(), Error> {
        self.buffer.check_no_prefix()?;
        let plain = plain_start(value);
        let plain_count = differing(value, plain).count() as u32;
        let shorter = |count| if count < plain_count { nearby(to, value, count, 0) } else { None };
        if let Some(start) = shorter(0).or_else(|| shorter(1)) {
            return self.start_and_keep(to, start, value);
        }
        if plain_count > 1
            && let Some((start, second)) = logical_pair(to, value)
        {
            return self.start_and_keep(to, start, start).and_then(|()| self.emit(second));
        }
        if plain_count == 3 && replicate(value, 32) == value {
            let low = value & low_bits(32);
            self.start_and_keep(to, plain_start(low), low)?;
            return self.emit(orr_x_x_x_lsl::new(to, to, to, 32));
        }
        self.start_and_keep(to, shorter(2).unwrap_or(plain), value)
    }

    fn start_and_keep(&mut self, to: X, start: u64, value: u64) -> Result<(), Error> {
        self.emit(single(to, start).expect("the start was chosen so"))?;
        differing(value, start)
            .try_for_each(|index| self.emit(movk_x_imm_lsl::new(to, halfword(value, index), 16 * index)))
    }

    /// Appends `to = from + value`, which leaves the flags alone. `scratch` changes if `value` needs more than 24
    /// bits; it can be `to`, but not `from`.
    pub fn add_constant(
        &mut self,
        to: impl Into<XOrSp>,
        from: impl Into<XOrSp>,
        value: i64,
        scratch: X,
    ) -> Result<(), Error> {
        let (to, mut from, size) = (to.into(), from.into(), value.unsigned_abs());
        check_scratch(scratch, from.number())?;
        if size >> 24 != 0 {
            self.load_constant(scratch, value as u64)?;
            return self.emit(add_x_x_x_sp::new(to, from, scratch));
        }
        let parts = if ShiftedImm::new(size).is_ok() { &[size][..] } else { &[size & !0xFFF, size & 0xFFF] };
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
    pub fn access(&mut self, access: impl Instruction, offset: i64, scratch: X) -> Result<(), Error> {
        self.access_inst(access.into(), offset, scratch)
    }

    fn access_inst(&mut self, inst: Inst, offset: i64, scratch: X) -> Result<(), Error> {
        let (body, form) = (inst.body(), inst.form());
        body.check()?;
        self.check_target(form)?;
        let word = body.word();
        let (Some(memory), 0x3900_0000, 2) = (form.signature().memory, word & 0x3B3F_FC00, form.parameters().count())
        else {
            return Err(Error::invalid("expected a load or store of one register at a base alone").in_form(form.name()));
        };
        let [data, base] = [0, 1].map(|position| body.argument(form.parameter(position)));
        check_scratch(scratch, body.registers[1].0)?;
        if memory.access.writes() && word & 1 << 26 == 0 {
            check_scratch(scratch, body.registers[0].0)?;
        }
        let size = i64::from(memory.bytes.unwrap_or(1));
        let is_near =
            |offset: i64| (offset % size == 0 && (0..4096).contains(&(offset / size))) || (-256..256).contains(&offset);
        let scratch_argument = Argument::Register(scratch.into());
        let (high, low) = (offset & !0xFFF, offset & 0xFFF);
        let (base, rest) = if is_near(offset) {
            (base, Argument::Immediate(offset))
        } else if is_near(low) && ShiftedImm::new(high.unsigned_abs()).is_ok() {
            self.add_constant(scratch, XOrSp(body.registers[1]), high, scratch)?;
            (scratch_argument, Argument::Immediate(low))
        } else {
            self.load_constant(scratch, offset as u64)?;
            (base, scratch_argument)
        };
        // The three addressing modes differ in bit 24 and in the bits that the offset would have.
        let opcode = match rest {
            Argument::Immediate(offset) if offset >= 0 && offset % size == 0 => form.word(),
            Argument::Immediate(_) => form.word() & !(1 << 24),
            _ => form.word() & !(1 << 24) | 0x0020_6800,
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
