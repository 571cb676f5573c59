//! Functions with virtual registers.
//!
//! The builder records a body. `problem` describes that to an allocator, and `emit` turns its answer into code.

pub(crate) mod allocated;
pub(crate) mod body;
mod calls;
mod emit;
pub(crate) mod isa;
pub(crate) mod problem;
mod value;

use std::fmt;
use std::marker::PhantomData;

use opsmith_core::{Flow, Label, Operand, RegisterClass, RegisterUse, Target};

use crate::allocation::{Settings, Size};
use crate::isa::Machine;
use crate::register::Registers;
use crate::{Error, Frame, Isa, MachineRegister, RegisterManager, RegisterType, Signature, StackSlot};
pub use allocated::Allocated;
use body::{Body, Context, Fetched, Item, TableItem};
use isa::Instructions;
use value::MAX_MEMBERS;
pub use value::{MAX_VALUES, Virtual, VirtualGroup, VirtualType, pinned};

/// The most entries of a jump table.
pub const MAX_TABLE_ENTRIES: usize = 1 << 24;

/// So many items and values fit without growing, which is a good part of a small function's time.
const SMALL_FUNCTION: usize = 128;

/// Writes a function with as many registers as it likes, which may each be written any number of times.
///
/// Instructions follow each other as in an assembler; labels and branches make the blocks. Nothing reaches the
/// assembler before [`finish`](Self::finish), so a label that was bound just before `new` is the function's entry.
/// It prints as what it has so far.
#[must_use = "a function has to be finished"]
pub struct FunctionBuilder<'a, I: Isa> {
    a: &'a mut I::Assembler,
    name: &'a str,
    pub(crate) frame: Frame<'a, I>,
    pub(crate) body: Body<I>,
    arguments: calls::Arguments<I>,
    /// The label after the latest branch, which nothing else can go to.
    fall_through: Option<Label>,
}

impl<'a, I: Isa> FunctionBuilder<'a, I> {
    /// Starts the function `name`. It will use the registers that are free in `registers` when it is finished.
    pub fn new(
        a: &'a mut I::Assembler,
        registers: &'a RegisterManager<I>,
        name: &'a str,
        signature: &'a Signature<I>,
    ) -> Result<Self, Error> {
        let frame = Frame::new(registers, signature)?;
        let mut body = Body { shapes: Vec::with_capacity(SMALL_FUNCTION), items: Vec::with_capacity(SMALL_FUNCTION) };
        body.items.extend([Item::Bind(a.label()), Item::Entry(Vec::new())]);
        Ok(Self { a, name, frame, body, arguments: calls::Arguments::new(signature), fall_through: None })
    }

    /// A new virtual register. It is moved and spilled as wide as `T`, or as the widest view that an instruction takes.
    ///
    /// Past [`MAX_VALUES`], every use of the result is an error.
    pub fn value<T: RegisterType<Isa = I>>(&mut self) -> T::Virtual {
        T::Virtual::view(self.add_value(T::CLASS, size_of_view::<T>(), 1))
    }

    /// A new group of `count` virtual registers.
    pub fn group<T: RegisterType<Isa = I>>(&mut self, count: u8) -> Result<VirtualGroup<T::Virtual>, Error> {
        Error::check_range("size of a group", count.into(), 1, MAX_MEMBERS)?;
        Ok(VirtualGroup { first: self.add_value(T::CLASS, size_of_view::<T>(), count), count, view: PhantomData })
    }

    /// A new label, not bound yet.
    pub fn label(&mut self) -> Label {
        self.a.label()
    }

    /// The label of a constant that the assembler places after its code.
    pub fn pool_constant(&mut self, bytes: &[u8], alignment: usize) -> Result<Label, Error> {
        Ok(self.a.constant(bytes, alignment)?)
    }

    /// Adds `bytes` bytes to the frame, at a multiple of `alignment`.
    pub fn slot(&mut self, bytes: usize, alignment: usize) -> Result<StackSlot, Error> {
        self.frame.slot(bytes, alignment)
    }

    /// Starts a block at `label`. The block before it falls through, unless it has ended.
    pub fn bind(&mut self, label: Label) {
        if self.is_block_open() {
            self.body.items.push(Item::Jump(label));
        }
        self.body.items.push(Item::Bind(label));
    }

    /// Appends an instruction. A branch has to go to a label of this function, and reaches it at any distance. Calls,
    /// returns and indirect jumps have methods of their own.
    pub fn emit(&mut self, inst: impl Into<I::Inst>) -> Result<(), Error> {
        self.emit_in(inst.into(), Context::<I>::default())
    }

    pub(crate) fn emit_in(&mut self, inst: I::Inst, context: Context<I>) -> Result<(), Error> {
        let ending = self.examine(&inst, context)?;
        self.push_inst(inst, context, false, ending);
        Ok(())
    }

    /// Appends instructions between which the allocator puts nothing, such as a `movprfx` and its partner. Only the
    /// last can be a branch.
    pub fn emit_unit(&mut self, insts: &[I::Inst]) -> Result<(), Error> {
        let (context, mut ending) = (Context::<I>::default(), Ending::None);
        for inst in insts {
            if ending != Ending::None {
                return Err(refusal(inst, "it follows the end of its unit's block"));
            }
            ending = self.examine(inst, context)?;
        }
        for (index, &inst) in insts.iter().enumerate() {
            self.push_inst(inst, context, index != 0, if index + 1 == insts.len() { ending } else { Ending::None });
        }
        Ok(())
    }

    /// Copies a register. No instruction is left of it where both can share a machine register.
    pub fn copy<T: VirtualType<Machine: RegisterType<Isa = I>>>(&mut self, to: T, from: T) -> Result<(), Error> {
        let (to, from) = (self.written(to)?, self.checked(from)?);
        self.push(Item::Copy {
            to,
            from,
            count: 1,
            size: size_of_view::<T::Machine>().max(I::Machine::least_size(T::Machine::CLASS)),
        });
        Ok(())
    }

    /// Sets a general, floating-point or 128-bit vector register to these bits, and keeps the flags. Under pressure
    /// it is set again rather than spilled.
    pub fn constant<T: VirtualType<Machine: RegisterType<Isa = I>>>(&mut self, to: T, bits: u128) -> Result<(), Error> {
        let bytes = match (T::Machine::CLASS, T::Machine::SIZE) {
            (class, crate::isa::Size::Bytes(bytes @ ..=16)) if class != RegisterClass::Mask => bytes,
            _ => return Err(Error::invalid(format_args!("a {} cannot be set to a constant", T::Machine::NAME))),
        };
        if bits.unbounded_shr(8 * u32::from(bytes)) != 0 {
            return Err(Error::invalid(format_args!("the constant {bits:#x} is wider than a {}", T::Machine::NAME)));
        }
        let to = self.written(to)?;
        self.push(Item::Constant { to, bits, bytes });
        Ok(())
    }

    /// Gives a register any value at no cost, for an instruction that reads it in name only, as `xor` with itself.
    pub fn undefined<T: VirtualType<Machine: RegisterType<Isa = I>>>(&mut self, to: T) -> Result<(), Error> {
        let to = self.written(to)?;
        self.push(Item::Undefined { to, count: 1 });
        Ok(())
    }

    /// Sets a general register to the address `offset` bytes into `slot`.
    pub fn slot_address(&mut self, to: impl Into<Virtual>, slot: StackSlot, offset: usize) -> Result<(), Error> {
        let from = Fetched::SlotAddress(slot.address(&I::Machine::ROLES, offset, 0)?);
        self.fetch_address(to.into(), from)
    }

    /// Sets a general register to the address of a label or symbol within 2 GiB.
    pub fn address(&mut self, to: impl Into<Virtual>, target: impl Into<Target>) -> Result<(), Error> {
        match target.into() {
            target @ (Target::Label(_) | Target::Symbol(_)) => self.fetch_address(to.into(), Fetched::Address(target)),
            other => Err(Error::invalid(format_args!("{other} has no address"))),
        }
    }

    /// Ends the block with a jump, which is left out if `target` comes next.
    pub fn jump(&mut self, target: Label) {
        // Right after a branch it becomes that one's other edge, which spares the allocator a block.
        if let [.., Item::Branch { taken, next, .. }, Item::Bind(label)] = &mut self.body.items[..]
            && self.fall_through == Some(*label)
            && *taken != target
        {
            *next = target;
            self.body.items.pop();
            return;
        }
        self.push(Item::Jump(target));
    }

    /// Ends the block with a jump to `entries[index]`, or to `default` if there is no such entry. All 64 bits of the
    /// index count. The flags are lost.
    pub fn jump_table(&mut self, index: impl Into<Virtual>, entries: &[Label], default: Label) -> Result<(), Error> {
        let index = index.into();
        Error::check_range("size of a jump table", entries.len(), 0, MAX_TABLE_ENTRIES)?;
        self.note_use(index, RegisterClass::General, Size::Bytes(8))?;
        let temporaries = [(); 2].map(|()| self.add_value(RegisterClass::General, Size::Bytes(8), 1));
        self.note_use(temporaries[1], RegisterClass::General, Size::Bytes(8))?;
        let mut targets = [entries, &[default]].concat();
        targets.sort_unstable();
        targets.dedup();
        self.push(Item::Table(Box::new(TableItem { index, temporaries, entries: entries.into(), default, targets })));
        Ok(())
    }

    /// Ends a block whose end is never reached, as after a breakpoint or a call that does not return.
    pub fn unreachable(&mut self) {
        if self.is_block_open() {
            self.push(Item::Stop);
        }
    }

    /// Allocates with the default settings, appends the function to the assembler, and returns its entry.
    pub fn finish(self) -> Result<Label, Error> {
        self.allocate(&Settings::default())?.emit()
    }

    /// The first half of [`finish`](Self::finish), for a caller that wants to choose the allocator or see its work.
    pub fn allocate(mut self, settings: &Settings) -> Result<Allocated<'a, I>, Error> {
        if self.is_block_open() {
            let last = self.body.items.last().expect("a body starts with a label");
            return Err(refusal(last, "the function goes on after it, but has no more code"));
        }
        self.arguments.insert_into(&mut self.body);
        Allocated::new(self.a, self.name, self.frame, self.body, settings)
    }

    fn is_block_open(&self) -> bool {
        !self.body.items.last().is_some_and(Item::ends_block)
    }

    pub(crate) fn push(&mut self, item: Item<I>) {
        if !self.is_block_open() {
            self.body.items.push(Item::Bind(self.a.label()));
        }
        self.body.items.push(item);
    }

    fn push_inst(&mut self, inst: I::Inst, context: Context<I>, is_joined: bool, ending: Ending) {
        match ending {
            Ending::Jump(target) => self.jump(target),
            Ending::Branch(taken) => {
                let next = self.label();
                self.push(Item::Branch { inst, is_joined, taken, next });
                self.body.items.push(Item::Bind(next));
                self.fall_through = Some(next);
            }
            Ending::None => self.push(Item::Inst { inst, context, is_joined }),
            Ending::Fault => {
                self.push(Item::Inst { inst, context, is_joined });
                self.push(Item::Stop);
            }
        }
    }

    /// Checks an instruction, learns the shapes of its registers, and tells whether it ends its block.
    fn examine(&mut self, inst: &I::Inst, context: Context<I>) -> Result<Ending, Error> {
        I::Machine::check_available(inst, self.frame.registers.features())?;
        let (mut flow, mut checked) = (None, Ok(()));
        I::Machine::visit(inst, context, |operand| match operand {
            Operand::Register(register, usage) if checked.is_ok() => checked = self.note_operand(register, usage),
            Operand::Flow(found) => flow = Some(found),
            _ => {}
        });
        let target = || {
            let reason = "a jump goes to a label of the function, or through `jump_table`";
            I::Machine::branch_target(inst).ok_or_else(|| refusal(inst, reason))
        };
        let ending = match flow {
            Some(Flow::Jump) => target().map(Ending::Jump),
            Some(Flow::Branch) => target().map(Ending::Branch),
            Some(Flow::Fault) => Ok(Ending::Fault),
            Some(Flow::Call) => Err(refusal(inst, "a call needs its signature: use `call`")),
            Some(Flow::Return) => Err(refusal(inst, "a return needs the epilogue: use `ret`")),
            _ => Ok(Ending::None),
        }?;
        checked.map(|()| ending).map_err(|error| refusal(inst, error))
    }

    fn note_operand(&mut self, register: Virtual, usage: RegisterUse) -> Result<(), Error> {
        if usage.access.writes() {
            self.check_writable(register)?;
        }
        let Some((index, member)) = register.part() else { return Ok(()) };
        self.note_use(register, usage.class, size_of_use(usage))?;
        let (shape, group) = (&mut self.body.shapes[index], usage.constraint.group);
        if group.count > shape.count - member {
            return Err(Error::invalid(format_args!("{register} is not the first of {} in a group", group.count)));
        }
        if group.count > 1 {
            if shape.stride != 0 && shape.stride != group.stride {
                return Err(Error::invalid(format_args!("{register} has a stride of {} elsewhere", shape.stride)));
            }
            shape.stride = group.stride;
        }
        shape.alignment = shape.alignment.max(group.alignment);
        Ok(())
    }

    /// Refuses a register of another function or family, and widens it to `size`.
    pub(crate) fn note_use(&mut self, register: Virtual, class: RegisterClass, size: Size) -> Result<(), Error> {
        let found = match register.part().map(|(index, member)| (self.body.shapes.get_mut(index), index, member)) {
            None => {
                register.machine().map(|machine| self.frame.registers.check_exists(machine).map(|()| machine.class))
            }
            Some((Some(shape), _, member)) if member < shape.count => {
                shape.size = if shape.class == class { shape.size.max(size) } else { shape.size };
                Some(Ok(shape.class))
            }
            Some((_, MAX_VALUES, _)) => {
                return Err(Error::invalid(format_args!("a function has at most {MAX_VALUES} virtual registers")));
            }
            Some(_) => return Err(Error::invalid(format_args!("{register} is no register of this function"))),
        };
        if found.transpose()? == Some(class) {
            return Ok(());
        }
        let (name, family) = (body::name::<I>(register), format!("{class:?}").to_lowercase());
        Err(Error::invalid(format_args!("{name} is no {family} register")))
    }

    fn checked<T: VirtualType>(&mut self, register: T) -> Result<Virtual, Error> {
        self.note_use(register.into(), T::Machine::CLASS, size_of_view::<T::Machine>()).map(|()| register.into())
    }

    fn written<T: VirtualType>(&mut self, register: T) -> Result<Virtual, Error> {
        self.check_writable(register.into())?;
        self.checked(register)
    }

    /// Spills find their slots through the stack and frame pointers.
    fn check_writable(&self, register: Virtual) -> Result<(), Error> {
        let roles = I::Machine::ROLES;
        let frame_pointer =
            Registers::from(MachineRegister::general(roles.frame_pointer)) - self.frame.registers.pool();
        match register.machine() {
            Some(machine) if (frame_pointer | Registers::general(1 << roles.stack_pointer)).contains(machine) => {
                Err(Error::invalid(format_args!("{} belongs to the frame and cannot be changed", machine.named::<I>())))
            }
            _ => Ok(()),
        }
    }

    fn fetch_address(&mut self, to: Virtual, from: Fetched) -> Result<(), Error> {
        self.check_writable(to)?;
        self.note_use(to, RegisterClass::General, Size::Bytes(8))?;
        self.push(Item::Fetch { to, from });
        Ok(())
    }

    pub(crate) fn add_value(&mut self, class: RegisterClass, size: Size, count: u8) -> Virtual {
        self.body.add_value(class, size, count)
    }
}

impl<I: Isa> fmt::Display for FunctionBuilder<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut body = self.body.clone();
        self.arguments.insert_into(&mut body);
        body.items
            .iter()
            .try_for_each(|item| writeln!(f, "{}{item}", if matches!(item, Item::Bind(_)) { "" } else { "    " }))
    }
}

impl<I: Isa> fmt::Debug for FunctionBuilder<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\n{self}", self.name)
    }
}

/// What an instruction does to its block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    None,
    Jump(Label),
    Branch(Label),
    Fault,
}

pub(crate) fn refusal(instruction: &impl fmt::Display, reason: impl fmt::Display) -> Error {
    Error::invalid(format_args!("`{instruction}`: {reason}"))
}

fn size_of_view<T: RegisterType>() -> Size {
    match T::SIZE {
        crate::isa::Size::Bytes(bytes) => Size::Bytes(bytes),
        crate::isa::Size::Scalable(_) => Size::Scalable,
    }
}

#[inline]
fn size_of_use(usage: RegisterUse) -> Size {
    usage.bytes.map_or(Size::Scalable, Size::Bytes)
}
