//! Every kind of address in every form that takes one.

use opsmith_conformance::x64::{X64, read};
use opsmith_conformance::{ADDRESS, Faults, Isa};
use opsmith_x64::registers::*;
use opsmith_x64::{Assembler, Error, ErrorKind, Inst, LateOffset, Mem, Symbol, mem};

use opsmith_conformance::x64::cases::*;

/// The instruction at `base + displacement`. It keeps a vector index.
fn at(inst: &Inst, base: Gpr64, displacement: i32) -> Inst {
    with_memory(inst, Mem::new(Some(base.into()), memory_of(inst).unwrap().1.index(), displacement).unwrap()).unwrap()
}

fn has_vector_index(inst: &Inst) -> bool {
    memory_of(inst).is_some_and(|(_, memory)| memory.index().is_some())
}

/// The index of a tile's address is its stride, so there is always a SIB byte, and no way to say rip.
fn addresses_a_tile(inst: &Inst) -> bool {
    starts_with_any(inst, &["tileload", "tilestore"])
}

/// What the oracle makes of an 8-bit displacement of 1.
fn scale(inst: &Inst) -> i32 {
    // The two differ in their displacement byte alone, whatever we take the scale to be.
    let (mut code, other) = (bytes(&at(inst, RBP, 0)), bytes(&at(inst, RBP, 64)));
    let field = code.iter().zip(&other).position(|(one, other)| one != other).unwrap();
    code[field] = 1;
    let text = read(X64::oracle(inst), &code).unwrap().text;
    let number = text.split_once("(%rbp").unwrap().0.rsplit([' ', '*', ':']).next().unwrap();
    number.strip_prefix("0x").map_or_else(|| number.parse(), |hex| i32::from_str_radix(hex, 16)).expect(&text)
}

#[test]
fn a_displacement_takes_one_byte_exactly_when_it_is_a_small_multiple_of_the_scale() {
    let mut faults = Faults::default();
    for inst in memory_instructions().flat_map(with_and_without_broadcast).filter(can_be_judged) {
        let (n, without) = (scale(&inst), bytes(&at(&inst, RAX, 0)).len());
        let near =
            [1, -1, 127, 128, -128, -129].into_iter().flat_map(|times| [times * n - 1, times * n, times * n + 1]);
        let walks = (0..32).flat_map(|bit| [1 << bit, !(1 << bit)]);
        for displacement in near.chain(walks).filter(|&displacement| displacement != 0) {
            let moved = at(&inst, RAX, displacement);
            let field = if displacement % n == 0 && i8::try_from(displacement / n).is_ok() { 1 } else { 4 };
            faults.check(inst.form(), reads_back(&moved));
            let is_kept = memory_of(&moved).unwrap().1.displacement() == displacement;
            faults.require(inst.form(), is_kept && bytes(&moved).len() == without + field, || {
                format!("`{moved}` should have {displacement} in {field} bytes, as the scale is {n}")
            });
        }
    }
    faults.finish();
}

#[test]
fn every_register_is_a_base_and_all_but_rsp_an_index() {
    let mut faults = Faults::default();
    for inst in memory_instructions() {
        let vector = memory_of(&inst).unwrap().1.index();
        // The size of the address is also that of the register which these store through.
        let is_wide = starts_with_any(&inst, &["movdir64b", "enqcmd"]);
        // An index alone makes the longest address, which may leave no room for the prefix of a 32-bit one.
        let has_room = with_memory(&inst, Mem::absolute(0)).map_or(true, |longest| bytes(&longest).len() < 15);
        for (kind, number) in [RegisterKind::Gpr64, RegisterKind::Gpr32]
            .into_iter()
            .flat_map(|kind| (0..=32).map(move |number| (kind, number)))
        {
            let (part, factor) = (register(kind, number), 1 << (number % 4));
            let mut check = |is_legal, base, index| {
                let outcome = Mem::new(base, index, 0).and_then(|memory| with_memory(&inst, memory));
                faults.check(inst.form(), accepted_if(is_legal, &outcome, (base, index)));
            };
            let is_base = number < general_registers(inst.form()) && (kind == RegisterKind::Gpr64 || !is_wide);
            check(is_base, Some(part), vector);
            let is_index = is_base && number != 4 && vector.is_none();
            check(is_index && (kind == RegisterKind::Gpr64 || has_room), None, Some((part, factor)));
            // Between them, these meet rsp, rbp, r12 and r13 as the base.
            check(is_index, Some(register(kind, [4, 5, 12, 13][usize::from(number) % 4])), Some((part, factor)));
        }
    }
    faults.finish();
}

#[test]
fn only_the_bases_that_need_them_get_a_sib_byte_or_a_zero_displacement() {
    let mut faults = Faults::default();
    for inst in memory_instructions() {
        for first in (0..general_registers(inst.form())).step_by(8) {
            let [plain, stack, frame] = [0, 4, 5].map(|low| {
                let base = register(RegisterKind::Gpr64, first + low);
                let memory = Mem::new(Some(base), memory_of(&inst).unwrap().1.index(), 0).unwrap();
                bytes(&with_memory(&inst, memory).unwrap()).len()
            });
            let sib = usize::from(!has_vector_index(&inst) && !addresses_a_tile(&inst));
            faults.require(inst.form(), (stack, frame) == (plain + sib, plain + 1), || {
                format!("the lengths are {plain}, {stack} and {frame}")
            });
        }
    }
    faults.finish();
}

#[test]
fn only_a_gather_or_scatter_takes_a_vector_index_and_only_of_its_width() {
    let mut faults = Faults::default();
    for inst in memory_instructions() {
        let own = memory_of(&inst).unwrap().1.index().map(|(index, _)| index.kind);
        for kind in [RegisterKind::Xmm, RegisterKind::Ymm, RegisterKind::Zmm] {
            for base in [None, Some(RBP.into())] {
                let outcome = with_memory(&inst, Mem::new(base, Some((register(kind, 4), 8)), 0).unwrap());
                faults.check(inst.form(), accepted_if(own == Some(kind), &outcome, kind));
            }
        }
        for memory in [mem(RAX), Mem::absolute(-8), Mem::rip(-8)] {
            let is_legal = own.is_none() && !(memory == Mem::rip(-8) && addresses_a_tile(&inst));
            faults.check(inst.form(), accepted_if(is_legal, &with_memory(&inst, memory), memory));
        }
    }
    faults.finish();
}

#[test]
fn every_segment_overrides_every_address_but_that_of_notrack() {
    let mut faults = Faults::default();
    for inst in memory_instructions() {
        for segment in [ES, CS, SS, DS, FS, GS] {
            let outcome = with_memory(&inst, memory_of(&inst).unwrap().1.in_segment(segment));
            faults.check(inst.form(), accepted_if(!inst.form().mnemonic().starts_with("notrack"), &outcome, segment));
        }
    }
    faults.finish();
}

#[test]
fn an_address_is_refused_exactly_when_its_prefixes_take_the_instruction_past_15_bytes() {
    let mut faults = Faults::default();
    let takes_any =
        |inst: &Inst| !has_vector_index(inst) && !starts_with_any(inst, &["notrack", "movdir64b", "enqcmd"]);
    for inst in memory_instructions().filter(takes_any) {
        let parts = [None, Some(0), Some(12), Some(16), Some(20)];
        let parts = parts.into_iter().filter(|&part| part < Some(general_registers(inst.form())));
        for (base, index) in parts.clone().flat_map(|base| parts.clone().map(move |index| (base, index))) {
            for displacement in [1, 0x1_0001] {
                let address = |kind| {
                    let part = |number| register(kind, number);
                    Mem::new(base.map(part), index.map(|index| (part(index), 2)), displacement).unwrap()
                };
                let (wide, narrow) = (address(RegisterKind::Gpr64), address(RegisterKind::Gpr32));
                let (bare, size) = (bytes(&with_memory(&inst, wide).unwrap()).len(), usize::from(wide != narrow));
                for (memory, len) in [(wide.in_segment(GS), 1), (narrow, size), (narrow.in_segment(GS), 1 + size)] {
                    let outcome = with_memory(&inst, memory).map(|changed| bytes(&changed).len());
                    let holds = match &outcome {
                        Ok(actual) => *actual == bare + len && *actual <= 15,
                        Err(error) => bare + len > 15 && error.to_string().contains("longer than 15 bytes"),
                    };
                    faults.require(inst.form(), holds, || format!("{memory} gives {outcome:?}, not {}", bare + len));
                }
            }
        }
    }
    faults.finish();
}

/// The processor counts from the end of the instruction, which a trailing immediate puts past the field.
#[test]
fn labels_constants_and_symbols_are_reached_from_the_end_of_the_instruction() -> Result<(), Error> {
    const SYMBOL_DISTANCE: i32 = 0x1234_5678;
    let mut faults = Faults::default();
    let can_be_relative = |inst: &Inst| !has_vector_index(inst) && !addresses_a_tile(inst);
    for inst in memory_instructions().filter(can_be_relative).flat_map(with_and_without_broadcast) {
        let mut a = Assembler::new();
        let (before, after, constant) = (a.label(), a.label(), a.constant(&[7; 64], 64)?);
        a.bind(before)?;
        for memory in [mem(before), mem(after) + 3, mem(constant) - 64, mem(Symbol::new(9)?) + 5] {
            a.emit(with_memory(&inst, memory)?)?;
        }
        a.bind(after)?;
        let code = a.finish()?;
        let mut loaded = vec![0; code.bytes().len()];
        code.load(&mut loaded, ADDRESS, |_| Some(ADDRESS + SYMBOL_DISTANCE as u64))?;

        let len = code.offset(after)? / 4;
        let targets = [0, 4 * len as i32 + 3, code.offset(constant)? as i32 - 64, SYMBOL_DISTANCE + 5];
        for (index, (code, target)) in loaded.chunks(len).zip(targets).enumerate() {
            let expected = with_memory(&inst, Mem::rip(target - ((index + 1) * len) as i32))?;
            faults.check(inst.form(), reads_as(code, &expected, None));
        }
    }
    faults.finish();
    Ok(())
}

/// The code of `inst` at `rsp + late + 16`, where the offset gets `value` before or after it is emitted.
fn with_late_offset(inst: &Inst, value: i32, is_known: bool) -> Result<Vec<u8>, Error> {
    let (mut a, late) = (Assembler::new(), LateOffset::new(3)?);
    if is_known {
        a.set_late_offset(late, value)?;
    }
    a.emit(with_memory(inst, memory_of(&at(inst, RSP, 16)).unwrap().1 + late)?)?;
    if !is_known {
        a.set_late_offset(late, value)?;
    }
    Ok(a.finish()?.bytes().into())
}

#[test]
fn a_late_offset_is_added_unscaled_and_is_as_short_as_a_number_once_known() {
    let mut faults = Faults::default();
    for inst in memory_instructions().flat_map(with_and_without_broadcast) {
        for value in [-16, 48, 1001, i32::MAX - 16, i32::MIN] {
            let expected = at(&inst, RSP, value + 16);
            let known = with_late_offset(&inst, value, true);
            faults.require(inst.form(), known == Ok(bytes(&expected)), || format!("`{expected}` is {known:x?}"));
            let unknown = with_late_offset(&inst, value, false).map_err(|error| error.to_string());
            faults.check(inst.form(), unknown.and_then(|code| reads_as(&code, &expected, None)));
        }
        for is_known in [true, false] {
            let outcome = with_late_offset(&inst, i32::MAX - 15, is_known);
            let is_refused = outcome.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::OutOfRange { .. }));
            faults.require(inst.form(), is_refused, || format!("a sum of 2^31 gives {outcome:x?}"));
        }
    }
    faults.finish();
}
