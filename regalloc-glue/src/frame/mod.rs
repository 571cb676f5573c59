//! A function's frame, which is laid out after its body is written.

mod call;
mod caller_saves;
mod layout;
mod limit;
mod moves;
mod slots;
mod structs;
mod tail;
mod watch;

use opsmith_core::internal::Checkpoint;
use opsmith_core::internal::watch::{Traits, Watch};
use opsmith_core::{Code, Gap, Label, Position, RegisterClass};

use crate::address::Address;
use crate::convention::{Location, Preserved};
use crate::error::{Error, FrameError, SignatureError, located};
use crate::isa::{Arrival, Direction, Emitted, Emitter, FrameOps, Isa, RegisterType};
use crate::manager::RegisterManager;
use crate::register::{MachineRegister, MoveSize, RegisterSets};
use crate::signature::Signature;
use crate::value_type::Type;
pub(crate) use call::Call;
use layout::{FrameNeeds, Layout};
use slots::Slots;

pub use limit::StackLimit;
pub use moves::Input;
pub(crate) use moves::Source;
pub use slots::{MAX_FRAME_BYTES, MAX_SLOT_ALIGNMENT, StackSlot};

/// Code that depends on the frame's layout. It goes into a gap of the buffer when the frame ends.
#[derive(Clone, Copy, Debug)]
enum Deferred {
    Prologue,
    Epilogue,
    ResetStack,
    /// An unwind step: the stack pointer is now this many bytes below its usual place in the body.
    Displacement(u32),
    /// An epilogue without the return, for a tail call whose arguments start this many bytes above the function's own.
    TailEpilogue(i32),
    /// Loads or stores an argument at `offset` bytes into the caller's stack area.
    Argument {
        direction: Direction,
        register: MachineRegister,
        size: MoveSize,
        offset: i32,
    },
    /// Sets a general register to the address of a struct in that area.
    ArgumentAddress {
        to: u8,
        offset: u32,
    },
    /// Saves or restores those of `held` that the callee does not preserve.
    CallerSaves {
        direction: Direction,
        held: RegisterSets,
        preserved: Preserved,
    },
}

/// A function whose frame has been laid out.
pub(crate) struct Closed {
    pub entry: Label,
    /// See [`Layout::fixed_bytes`].
    pub fixed_bytes: Option<u32>,
}

/// A function that is being written: its arguments, stack slots, calls and returns.
///
/// [`end`](Self::end) fills in the prologue and the epilogues, with their unwind steps. They save the preserved
/// registers that the manager has ever handed out or that an instruction changes.
///
/// The frame sees each instruction that is appended meanwhile. A plain return becomes an epilogue, and a plain call
/// gets an aligned stack. A change of the stack pointer is refused, and so is a jump to another function that would
/// skip the epilogue.
#[derive(Debug)]
#[must_use = "a frame has to be ended"]
pub struct Frame<'a, I: Isa> {
    pub(crate) registers: &'a RegisterManager<I>,
    pub(crate) signature: &'a Signature<I>,
    pub(crate) slots: Slots,
    /// The registers that change although the manager has not handed them out.
    pub(crate) written: RegisterSets,
    pub(crate) has_wide_vectors: bool,
    /// The traits of all the function's instructions.
    pub(crate) traits: Traits,
    pub(crate) stack_limit: Option<StackLimit<I>>,
    makes_calls: bool,
    is_frame_pointer_changed: bool,
    /// The slot that keeps the result pointer until the return.
    result_pointer: Option<Address>,
    is_argument_taken: Vec<bool>,
    /// By the number in [`Location::Parts`], the slot in which the parts of an argument are put together.
    pub(crate) structs: Vec<Option<Address>>,
    /// The bytes that tail calls need below the function's own arguments.
    tail_room: u32,
    deferred: Vec<(Gap, Deferred)>,
    entry: Option<Label>,
    start: Option<Position>,
    /// The state to which the assembler is rolled back after an error.
    checkpoint: Option<Box<Checkpoint>>,
}

impl<'a, I: Isa> Frame<'a, I> {
    /// Starts the function `name` at the end of `a`, and takes the registers of its arguments from the manager.
    #[track_caller]
    pub fn begin(
        a: &mut I::Assembler,
        registers: &'a RegisterManager<I>,
        name: &str,
        signature: &'a Signature<I>,
    ) -> Result<Self, Error> {
        located(Self::open(a, registers, name, signature), a)
    }

    #[track_caller]
    fn open(
        a: &mut I::Assembler,
        registers: &'a RegisterManager<I>,
        name: &str,
        signature: &'a Signature<I>,
    ) -> Result<Self, Error> {
        let mut frame = Self::new(registers, signature)?;
        let arguments: RegisterSets = signature.parameters().iter().filter_map(|place| place.register()).collect();
        arguments.iter().try_for_each(|register| registers.check_free(register))?;
        frame.checkpoint = Some(Box::new(a.checkpoint()));
        frame.start(a, name)?;
        frame.start_watch(a);
        for place in signature.parameters() {
            if let Some(register) = place.register() {
                registers.note_view(register, place.ty.size());
            }
        }
        registers.hold(arguments);
        registers.set_guarded(arguments, true);
        Ok(frame)
    }

    pub(crate) fn new(registers: &'a RegisterManager<I>, signature: &'a Signature<I>) -> Result<Self, Error> {
        let (managed, signed) = (registers.abi(), signature.abi());
        if managed != signed {
            let (manager, signature) = (format!("{managed:?}"), format!("{signed:?}"));
            return Err(SignatureError::OtherConvention { manager, signature }.into());
        }
        signature.check_target(registers)?;
        let mut slots = Slots::new(&I::Ops::ROLES);
        let keep = |_| slots.for_registers(&I::Ops::ROLES, MoveSize::WORD, 1);
        let result_pointer = signature.result_pointer().map(keep).transpose()?;
        Ok(Self {
            registers,
            signature,
            result_pointer,
            structs: structs::argument_slots::<I>(&mut slots, &signature.places)?,
            tail_room: 0,
            slots,
            written: RegisterSets::NONE,
            has_wide_vectors: signature.places.types().any(|ty| ty.is_wide()),
            traits: Traits::NONE,
            stack_limit: None,
            makes_calls: false,
            is_frame_pointer_changed: false,
            is_argument_taken: vec![false; signature.parameters().len()],
            deferred: Vec::new(),
            entry: None,
            start: None,
            checkpoint: None,
        })
    }

    pub(crate) fn start(&mut self, a: &mut I::Assembler, name: &str) -> Result<(), Error> {
        if self.registers.protection().landing_pads {
            I::Ops::align_landing_pad(a)?;
        }
        self.entry = Some(a.begin_function(name)?);
        self.start = Some(a.position());
        self.deferred.push((a.gap(), Deferred::Prologue));
        if let Some((pointer, at)) = self.signature.result_pointer().zip(self.result_pointer) {
            I::Ops::access(&mut self.emitter(a), Direction::Store, pointer, MoveSize::WORD, at)?;
        }
        self.receive_structs(a)
    }

    /// Binds a label that indirect jumps go to. It gets a landing pad if the manager's protection has those.
    #[track_caller]
    pub fn bind_indirect(&mut self, a: &mut I::Assembler, label: Label) -> Result<(), Error> {
        located(self.check_open(a).and_then(|()| self.land(a, &[label])), a)
    }

    pub(crate) fn land(&self, a: &mut I::Assembler, labels: &[Label]) -> Result<(), Error> {
        let has_pad = self.registers.protection().landing_pads;
        labels.iter().try_for_each(|&label| a.check_unbound(label))?;
        if has_pad {
            I::Ops::align_landing_pad(a)?;
        }
        labels.iter().try_for_each(|&label| a.bind(label))?;
        Ok(if has_pad { I::Ops::landing_pad(a, Arrival::Jump) } else { Ok(()) }?)
    }

    /// The label of the function's first byte.
    pub fn entry(&self) -> Label {
        self.entry.expect("a user's frame has started")
    }

    /// The register with the argument at `index`. It is now yours to free. An argument that did not arrive in a
    /// register of its family is loaded into a new register at this point. For a struct it is the address of a copy.
    #[track_caller]
    pub fn argument<T: RegisterType<Isa = I>>(&mut self, a: &mut I::Assembler, index: usize) -> Result<T, Error> {
        located(self.take_argument(a, index), a)
    }

    #[track_caller]
    fn take_argument<T: RegisterType<Isa = I>>(&mut self, a: &mut I::Assembler, index: usize) -> Result<T, Error> {
        let place = self.signature.parameter_for::<T>(index)?;
        self.registers.check_view::<T>()?;
        if self.is_argument_taken[index] {
            return Err(FrameError::ArgumentTaken(index).into());
        }
        let register = match place.register() {
            Some(register) if register.class == T::CLASS => {
                self.registers.set_guarded(register.into(), false);
                T::from_number(register.number)?
            }
            _ => {
                self.check_scratch()?;
                self.check_open(a)?;
                let register: T = self.registers.alloc()?;
                self.load_argument(a, index, register.machine())
                    .inspect_err(|_| self.registers.release(register.machine().into()))?;
                register
            }
        };
        self.registers.note_view(register.machine(), T::SIZE);
        self.registers.note_view(register.machine(), place.ty.size());
        self.is_argument_taken[index] = true;
        Ok(register)
    }

    #[track_caller]
    fn load_argument(&mut self, a: &mut I::Assembler, index: usize, to: MachineRegister) -> Result<(), Error> {
        let place = self.signature.parameters()[index].as_received();
        let from = match place.location {
            Location::Register(from) => from,
            Location::Parts(number) => {
                let at = self.structs[number as usize].expect("it is an argument");
                return Ok(I::Ops::address(&mut self.emitter(a), to.number, at)?);
            }
            Location::Stack(offset) if place.ty.is_struct() => {
                self.address_in_caller(a, to, offset);
                return Ok(());
            }
            Location::Stack(offset) => {
                let to = if place.by_reference { self.registers.take_any(RegisterClass::General)? } else { to };
                self.load_from_caller(a, to, place.size, offset);
                if !place.by_reference {
                    return Ok(());
                }
                to
            }
            Location::ResultArea(_) => unreachable!("it is an argument"),
        };
        let (e, size) = (&mut self.emitter(a), place.ty.size());
        match place.by_reference {
            true => I::Ops::access(e, Direction::Load, to, size, Address::at(from.number, 0))?,
            false => I::Ops::copy(e, to, from, size)?,
        }
        self.registers.release(from.into());
        Ok(())
    }

    pub(crate) fn reset_stack(&mut self, a: &mut I::Assembler) {
        self.written.insert(MachineRegister::general(I::Ops::ROLES.frame_pointer));
        self.deferred.push((a.gap(), Deferred::ResetStack));
    }

    pub(crate) fn load_from_caller(&mut self, a: &mut I::Assembler, to: MachineRegister, size: MoveSize, offset: u32) {
        let (direction, offset) = (Direction::Load, offset as i32);
        self.deferred.push((a.gap(), Deferred::Argument { direction, register: to, size, offset }));
    }

    pub(crate) fn address_in_caller(&mut self, a: &mut I::Assembler, to: MachineRegister, offset: u32) {
        self.deferred.push((a.gap(), Deferred::ArgumentAddress { to: to.number, offset }));
    }

    /// Adds `bytes` bytes to the frame, at a multiple of `alignment`.
    pub fn slot(&mut self, bytes: usize, alignment: usize) -> Result<StackSlot, Error> {
        self.slots.fixed(bytes, alignment)
    }

    /// Loads a register of a fixed width from `offset` bytes into `slot`, however far that is from the stack pointer.
    #[track_caller]
    pub fn load<T: RegisterType<Isa = I>>(
        &mut self,
        a: &mut I::Assembler,
        to: T,
        slot: StackSlot,
        offset: usize,
    ) -> Result<(), Error> {
        located(self.access(a, Direction::Load, to, slot, offset), a)
    }

    /// The opposite of [`load`](Self::load).
    #[track_caller]
    pub fn store<T: RegisterType<Isa = I>>(
        &mut self,
        a: &mut I::Assembler,
        from: T,
        slot: StackSlot,
        offset: usize,
    ) -> Result<(), Error> {
        located(self.access(a, Direction::Store, from, slot, offset), a)
    }

    /// Sets a general register to the address `offset` bytes into `slot`.
    #[track_caller]
    pub fn address(
        &mut self,
        a: &mut I::Assembler,
        to: impl RegisterType<Isa = I>,
        slot: StackSlot,
        offset: usize,
    ) -> Result<(), Error> {
        located(self.load_address(a, to.machine(), slot, offset), a)
    }

    fn load_address(
        &mut self,
        a: &mut I::Assembler,
        to: MachineRegister,
        slot: StackSlot,
        offset: usize,
    ) -> Result<(), Error> {
        self.check_scratch()?;
        self.check_register(to, Type::I64)?;
        self.check_open(a)?;
        let at = self.slot_address(slot, offset, 0)?;
        Ok(I::Ops::address(&mut self.emitter(a), to.number, at)?)
    }

    fn access<T: RegisterType<Isa = I>>(
        &self,
        a: &mut I::Assembler,
        direction: Direction,
        register: T,
        slot: StackSlot,
        offset: usize,
    ) -> Result<(), Error> {
        let register = register.machine();
        self.check_scratch()?;
        self.check_open(a)?;
        self.registers.check_exists(register)?;
        self.registers.check_view::<T>()?;
        let MoveSize::Bytes(bytes) = T::SIZE else {
            return Err(FrameError::ScalableAccess(register.named::<I>()).into());
        };
        if RegisterSets::general(I::Ops::ROLES.scratch).contains(register) {
            return Err(Error::NotAllocatable(register.named::<I>()));
        }
        let at = self.slot_address(slot, offset, bytes.into())?;
        Ok(I::Ops::access(&mut self.emitter(a), direction, register, T::SIZE, at)?)
    }

    pub(crate) fn slot_address(&self, slot: StackSlot, offset: usize, bytes: usize) -> Result<Address, Error> {
        self.slots.address(&I::Ops::ROLES, slot, offset, bytes)
    }

    /// Ends the function and returns its [entry](Self::entry). The registers of arguments that were not taken are free
    /// again.
    ///
    /// If execution can fall off the end of the body, and there is anything to restore or cold code follows, an epilogue
    /// is added there. After an error, the assembler has nothing of the function.
    #[track_caller]
    pub fn end(self, a: &mut I::Assembler) -> Result<Label, Error> {
        located(self.finish(a), a)
    }

    fn finish(mut self, a: &mut I::Assembler) -> Result<Label, Error> {
        let untaken =
            self.signature.parameters().iter().zip(&self.is_argument_taken).filter(|(_, is_taken)| !**is_taken);
        self.registers.release(untaken.filter_map(|(place, _)| place.register()).collect());
        let (is_usable, checkpoint) = (self.check_open(a), self.checkpoint.take().expect("a user's frame has one"));
        if a.watch().is_none_or(|watch| watch.frame != self.slots.stamp) {
            return is_usable.map(|()| self.entry());
        }
        let watch = I::Ops::set_watch(a, None).expect("the frame is open");
        let closed = is_usable.and_then(|()| self.apply_watch(a, &watch)).and_then(|()| self.close(a, Some(&watch)));
        closed.map(|it| it.entry).inspect_err(|_| a.roll_back(&checkpoint))
    }

    /// Decides whether scalable slots get a fixed size. [`traits`](Self::traits) has to be complete.
    pub(crate) fn size_scalable_slots(&mut self) {
        self.slots.scalable_bytes = I::Ops::fixed_scalable_bytes(self.registers.features(), self.traits);
    }

    /// Lays the frame out, and fills the gaps with the deferred code.
    pub(crate) fn close(mut self, a: &mut I::Assembler, watch: Option<&Watch>) -> Result<Closed, Error> {
        self.size_scalable_slots();
        let saves = self.assign_save_slots()?;
        let written = self.written | self.registers.used();
        let frame_pointer = MachineRegister::general(I::Ops::ROLES.frame_pointer);
        let is_frame_pointer_taken =
            self.is_frame_pointer_changed || (written & self.registers.pool()).contains(frame_pointer);
        let needs = FrameNeeds {
            slots: &mut self.slots,
            written,
            makes_calls: self.makes_calls,
            is_frame_pointer_taken,
            tail_room: self.tail_room,
            protection: self.registers.protection(),
        };
        let layout = Layout::<I>::new(self.signature, needs)?;
        if let Some(watch) = watch {
            if !layout.is_empty() {
                watch::check_exits(a, watch)?;
            }
            if (!layout.is_empty() || a.has_runs_in_function()) && watch::can_fall_through(a, watch) {
                a.check_no_prefix()?;
                self.deferred.push((a.gap(), Deferred::Epilogue));
            }
        }
        let mut pieces = I::unchecked_assembler(self.registers.features(), a.is_listing());
        let mut piece = |write: &dyn Fn(&mut Emitter<'_, I>) -> Emitted| -> Result<Code, Error> {
            write(&mut self.emitter(&mut pieces))?;
            Ok(pieces.finish_and_clear()?)
        };
        let epilogue = piece(&|e| layout.epilogue(e))?;
        for &(gap, deferred) in &self.deferred {
            let code = match deferred {
                Deferred::Epilogue => &epilogue,
                Deferred::Prologue => &piece(&|e| layout.prologue(e, self.stack_limit.as_ref()))?,
                Deferred::Displacement(bytes) => &piece(&|e| {
                    layout.note_displacement(e, bytes);
                    Ok(())
                })?,
                Deferred::ResetStack => &piece(&|e| layout.reset_stack(e))?,
                Deferred::TailEpilogue(base) => &piece(&|e| layout.tail_epilogue(e, base))?,
                Deferred::Argument { direction, register, size, offset } => {
                    &piece(&|e| I::Ops::access(e, direction, register, size, layout.above_frame(offset)))?
                }
                Deferred::ArgumentAddress { to, offset } => {
                    &piece(&|e| I::Ops::address(e, to, layout.above_frame(offset as i32)))?
                }
                Deferred::CallerSaves { direction, held, preserved } => {
                    &piece(&|e| saves.access(e, direction, held, preserved))?
                }
            };
            a.fill(gap, code)?;
        }
        a.end_function()?;
        Ok(Closed { entry: self.entry(), fixed_bytes: layout.fixed_bytes() })
    }

    pub(crate) fn emitter<'e>(&self, a: &'e mut I::Assembler) -> Emitter<'e, I>
    where
        'a: 'e,
    {
        let so_far = a.watch().map_or(Traits::NONE, |watch| watch.traits);
        let is_wide = self.has_wide_vectors || self.registers.has_wide_vectors();
        Emitter { a, features: self.registers.features(), traits: self.traits | so_far | Traits::AVX.only_if(is_wide) }
    }

    /// Refuses the stack pointer, and the frame pointer unless it is in the pool.
    pub(crate) fn check_writable(&self, register: MachineRegister) -> Result<(), Error> {
        let roles = I::Ops::ROLES;
        let frame_pointer = RegisterSets::general(1 << roles.frame_pointer) - self.registers.pool();
        if (frame_pointer | RegisterSets::general(1 << roles.stack_pointer)).contains(register) {
            return Err(FrameError::FrameRegister(register.named::<I>()).into());
        }
        Ok(())
    }

    /// Refuses if the user holds a scratch register, which the frame's code may clobber.
    pub(crate) fn check_scratch(&self) -> Result<(), Error> {
        self.registers.check_unheld(RegisterSets::general(I::Ops::ROLES.scratch))
    }
}
