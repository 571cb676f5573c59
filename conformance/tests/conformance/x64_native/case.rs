//! Makes a random state into one on which an instruction can run.

use std::ops::Range;

use fastrand::Rng;
use opsmith_core::{Access, MemoryAccess};
use opsmith_x64::registers::{AnyRegister, RegisterKind};
use opsmith_x64::{Argument, Inst, Mem, ParameterKind};

use super::declared::Declared;
use super::processor::{NEXT, area, page_address};
use super::state::*;

const RAX: u8 = 0;
const RCX: u8 = 1;
const RDX: u8 = 2;
const RSP: u8 = 4;
const RBP: u8 = 5;

/// Where memory operands lie in their pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The next byte is inaccessible.
    Last,
    /// The byte before is inaccessible.
    First,
    /// At an odd multiple of the declared alignment.
    BarelyAligned,
    /// At an odd multiple of half the declared alignment.
    Misaligned,
}

impl Placement {
    /// An access of unknown size gets room on both sides. Accesses avoid crossing a cache line, since Linux may throttle
    /// or kill a process for a split lock.
    fn offset(self, memory: MemoryAccess) -> usize {
        const INSIDE: usize = PAGE / 4;
        let alignment = usize::from(memory.alignment);
        match (self, memory.bytes) {
            (Self::Last, Some(bytes)) => (PAGE - usize::from(bytes)) / alignment * alignment,
            (Self::First, Some(_)) => 0,
            (Self::Last | Self::First, None) => INSIDE,
            (Self::BarelyAligned, _) => INSIDE + alignment,
            (Self::Misaligned, _) => INSIDE + alignment / 2,
        }
    }
}

pub struct Case {
    pub inst: Inst,
    pub declared: Declared,
    pub state: State,
    /// Where each memory operand starts in its page.
    offsets: Vec<usize>,
    /// The general registers whose values must stay.
    pinned: u32,
}

impl Case {
    /// `None` if no displacement leads from the registers to the page. With the same `random`, only the addresses
    /// depend on `placement`.
    pub fn new(
        inst: Inst,
        declared: Declared,
        state: State,
        placement: Placement,
        components: u64,
        random: &mut Rng,
    ) -> Option<Self> {
        let offsets = declared.memory.iter().map(|&memory| placement.offset(memory)).collect();
        let mut case = Self { inst, declared, state, offsets, pinned: 0 };
        case.draw_inputs(random);
        case.meet_preconditions(components, random);
        case.aim(random).map(|()| case)
    }

    fn draw_inputs(&mut self, random: &mut Rng) {
        let common = (random.u8(..8) == 0).then(|| word(random));
        let mut draw = || common.unwrap_or_else(|| word(random));
        for input in self.declared.inputs.iter().filter(|input| input.bytes.end <= MASK.all().end) {
            self.state.fill(input.bytes.clone(), &mut draw);
        }
        for (page, memory) in self.declared.memory.clone().into_iter().enumerate() {
            self.state.fill(self.bytes(page, 0, memory.bytes.unwrap_or(64).into()), &mut draw);
            match memory.bytes {
                Some(bytes) => self.declared.access(self.bytes(page, 0, bytes.into()), memory.access),
                None if memory.access.writes() => self.declared.access(MEMORY.at(page), Access::ConditionalWrite),
                None => self.declared.access(MEMORY.at(page), Access::Read),
            }
        }
        (0..8).for_each(|number| self.state.set_float(number, random));
        if self.declared.uses_mmx {
            self.state.enter_mmx();
        }
    }

    /// `count` bytes at `offset` in the memory operand that has this page.
    fn bytes(&self, page: usize, offset: usize, count: usize) -> Range<usize> {
        let start = MEMORY.at(page).start + self.offsets[page] + offset;
        start..start + count
    }

    fn put(&mut self, offset: usize, count: usize, value: u64) {
        if !self.offsets.is_empty() {
            self.state.set(self.bytes(0, offset, count), value);
        }
    }

    fn pin(&mut self, number: u8, value: u64) {
        self.state.set(GENERAL.at(number.into()), value);
        self.pinned |= 1 << number;
    }

    fn is_pinned(&self, number: u8) -> bool {
        self.pinned >> number & 1 != 0
    }

    fn register_argument(&self, position: usize) -> Option<u8> {
        match self.inst.arguments().nth(position)? {
            Argument::Register(register) => Some(register.register.0),
            _ => None,
        }
    }

    /// Gives values to the inputs that fault, or reach outside the page, on nearly all random ones.
    fn meet_preconditions(&mut self, components: u64, random: &mut Rng) {
        let mnemonic = self.inst.form().mnemonic().trim_start_matches("lock ");
        let is = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
        let width = [("w", 2), ("l", 4)].iter().find(|(suffix, _)| mnemonic.ends_with(suffix)).map_or(8, |row| row.1);
        let (flags, mxcsr) = ((random.u32(..) & RFLAGS_BITS).into(), random.u16(..).into());
        if is(&["rep"]) {
            self.pin(RCX, random.u64(..4));
        } else if is(&["bt"]) && !self.offsets.is_empty() {
            // Whole cache lines away, so that a locked access is not split.
            let bit = 512 * random.i64(-8..8) + random.i64(0..64);
            self.register_argument(1).into_iter().for_each(|number| self.pin(number, bit as u64));
        } else if is(&["enter"]) {
            self.pin(RBP, page_address(0) + PAGE as u64 / 2);
        } else if is(&["popf"]) {
            // The trap and alignment-check flags would reach into the signal handler.
            self.put(0, width, flags);
        } else if is(&["ldmxcsr", "vldmxcsr"]) {
            self.put(0, 4, mxcsr);
        } else if is(&["fxrstor"]) {
            self.put(area::MXCSR, 4, mxcsr);
        } else if is(&["xsave", "xrstor"]) {
            self.pin(RAX, random.u64(..) & components);
            self.pin(RDX, 0);
            self.put(area::MXCSR, 4, mxcsr);
            self.put(area::HEADER, 64, 0);
            self.put(area::HEADER, 8, random.u64(..) & components);
        } else if is(&["xgetbv", "rdpkru", "wrpkru", "monitor", "mwait"]) {
            // With key 0 locked, Linux could not deliver the signal.
            self.pin(RAX, random.u64(..) & 0xFFF0);
            self.pin(RCX, 0);
            self.pin(RDX, 0);
        } else if is(&["tpause", "umwait"]) {
            self.pin(RDX, 0);
            self.register_argument(0).into_iter().for_each(|number| self.pin(number, random.u64(..2)));
        } else if is(&["lcall", "ljmp", "lret", "iret"]) {
            // AMD's processors take a pointer with REX.W as one of 32 bits, so the selector is in both places.
            let target = u64::from(CODE_SELECTOR) << 32 | random.u64(..PAGE as u64);
            let frame = [target, CODE_SELECTOR.into(), flags, random.u64(..1 << 16), DATA_SELECTOR.into()];
            self.put(0, width, frame[0]);
            self.put(width, 2, frame[1]);
            if is(&["iret"]) {
                (0..5).for_each(|slot| self.put(slot * width, width, frame[slot]));
            }
        } else if self.declared.writes_segment {
            let selectors = u64::from(DATA_SELECTOR) * 0x0001_0001_0001_0001;
            self.put(0, self.declared.memory.first().and_then(|memory| memory.bytes).unwrap_or(0).into(), selectors);
            self.register_argument(1).into_iter().for_each(|number| self.pin(number, selectors));
        }
    }

    /// Points each memory operand at its page. The one that is an argument comes first.
    fn aim(&mut self, random: &mut Rng) -> Option<()> {
        let addresses: Vec<_> = (0..).zip(&self.offsets).map(|(page, &at)| page_address(page) + at as u64).collect();
        let pointers = pointer_registers(&self.inst);
        let mut popped = 0;
        for (page, &pointer) in (0..addresses.len()).rev().zip(pointers.iter().rev()) {
            let MemoryAccess { access, bytes, .. } = self.declared.memory[page];
            let bytes = if pointer == Some(RSP) { bytes.unwrap_or(0).into() } else { 0 };
            let number = pointer.or(self.register_argument(0)).expect("the pointer is fixed or the first argument");
            self.pin(number, addresses[page] + if access.writes() { bytes } else { 0 });
            popped = if access.writes() { 0 } else { bytes };
        }
        if addresses.len() <= pointers.len() {
            return Some(());
        }
        let mut arguments: Vec<_> = self.inst.arguments().collect();
        for (parameter, argument) in self.inst.form().parameters().zip(&mut arguments) {
            match argument {
                Argument::Memory(memory) => {
                    // A pop computes its destination from the new stack pointer.
                    let is_on_stack = memory.base().is_some_and(|base| base.register.0 == RSP);
                    *memory = self.solve(*memory, addresses[0] - if is_on_stack { popped } else { 0 }, random)?;
                }
                Argument::Immediate(address) if parameter.kind() == ParameterKind::Offset => {
                    *address = addresses[0] as i64;
                }
                _ => {}
            }
        }
        self.inst = Inst::new(self.inst.form(), &arguments, self.inst.decorations()).expect("only an address is new");
        Some(())
    }

    /// Chooses the base so that `memory` is at `address`, or the displacement if the base is not free.
    fn solve(&mut self, memory: Mem, address: u64, random: &mut Rng) -> Option<Mem> {
        let mut rest = address;
        match memory.index() {
            Some((index @ AnyRegister { kind: RegisterKind::Gpr32 | RegisterKind::Gpr64, .. }, scale)) => {
                if !self.is_pinned(index.register.0) {
                    self.pin(index.register.0, random.u64(..1 << 16));
                }
                let value = self.state.get(GENERAL.at(index.register.0.into()));
                rest = rest.wrapping_sub(value.wrapping_mul(scale.into()));
            }
            // Small as elements of either width.
            Some((index, _)) => self.state.fill(VECTOR.at(index.register.0.into()), || random.u64(..256)),
            None => {}
        }
        match memory.base().map(|base| base.register.0) {
            Some(base) if !self.is_pinned(base) => {
                self.pin(base, rest.wrapping_sub(memory.displacement() as u64));
                return Some(memory);
            }
            Some(base) => rest = rest.wrapping_sub(self.state.get(GENERAL.at(base.into()))),
            None => {}
        }
        let solved = match memory.is_rip_relative() {
            true => Mem::rip((address - NEXT) as i32),
            false => Mem::new(memory.base(), memory.index(), (rest as i64).try_into().ok()?).ok()?,
        };
        Some(memory.segment().map_or(solved, |segment| solved.in_segment(segment)))
    }
}

/// For each implicit memory operand, the fixed register that holds its address. Only a form's description names it.
fn pointer_registers(inst: &Inst) -> Vec<Option<u8>> {
    let description = inst.form().effects().to_string();
    let pointers = description.split(", ").filter_map(|part| part.split_once(" (")?.1.strip_suffix(')'));
    pointers.map(|name| (0..16).find(|&number| RegisterKind::Gpr64.name(number) == Some(name))).collect()
}
