//! Functions with virtual registers.
//!
//! A function goes through these steps:
//!
//! 1. The builder records a body. `validate` checks each instruction as it comes.
//! 2. `constants`, `moves`, `indirect`, `cold` and `entries` complete the body.
//! 3. The instruction set's stage may rewrite it. `problem` describes the result to the allocator. If too much is live
//!    for that, `demote` moves values to memory and the step repeats.
//! 4. `clobbers` refuses reads of state that calls or inserted code have destroyed.
//! 5. `emit` writes the code through a frame.

mod allocated;
mod calls;
mod clobbers;
mod cold;
mod constants;
mod demote;
mod emit;
mod entries;
mod group;
mod idioms;
mod indirect;
mod moves;
mod plain;
mod problem;
mod runtime;
mod sites;
mod trace;
mod validate;
mod workspace;

use std::collections::BTreeSet;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;

use opsmith_core::internal::PackedSource;
use opsmith_core::internal::watch::Traits;
use opsmith_core::{ErrorKind, FeatureSet, Label, MAX_ALIGNMENT, RegisterClass, RegisterUse, Target};
use opsmith_regalloc::{Settings, Size};

use crate::address::Address;
use crate::error::{BuilderError, Error, located, refusal};
use crate::frame::{Frame, StackSlot};
use crate::ir::{Body, FetchSource, Item, Note, Summary, TableItem};
use crate::isa::{BodyOf, BuilderOps, ContextOf, FrameOps, Isa, ItemOf, RegisterType, VirtualType};
use crate::manager::RegisterManager;
use crate::register::{MAX_MEMBERS, MoveSize, UntypedRegister, Virtual, WORD};
use crate::signature::Signature;
pub use allocated::Allocated;
use clobbers::LocalFlags;
pub use group::VirtualGroup;
use validate::{Terminator, Validated};
pub use workspace::Workspace;

/// The most entries of a jump table.
pub const MAX_TABLE_ENTRIES: usize = 1 << 24;

/// The initial capacity for items and values. Growing the vectors would be a large part of the time that a small
/// function takes.
const INITIAL_CAPACITY: usize = 128;

/// Builds a function with any number of virtual registers, each of which can be written any number of times.
///
/// Instructions follow each other as in an assembler; labels and branches make the blocks. Nothing reaches the
/// assembler before [`finish`](Self::finish), so a label that was bound just before `new` is the function's entry.
/// The assembler's trait `Mnemonics` gives it a method for each mnemonic.
/// `Display` prints what has been recorded so far.
#[must_use = "a function has to be finished"]
pub struct FunctionBuilder<'a, I: Isa> {
    a: &'a mut I::Assembler,
    name: &'a str,
    frame: Frame<'a, I>,
    body: BodyOf<I>,
    arguments: calls::Arguments<I>,
    /// The label of the fall-through block of the latest branch. No other branch can go there.
    fall_through: Option<Label>,
    /// The label of the block that the latest `align` has started. No branch can go there.
    after_align: Option<Label>,
    flags: LocalFlags,
    /// Whether the latest instruction is a `movprfx`.
    has_prefix: bool,
    /// The items that are floating-point constants whose width has to be inferred from their uses.
    untyped_floats: Vec<usize>,
    /// With a listing, the labels that are bound so far. A second `bind` is then found while its line is known.
    bound: BTreeSet<Label>,
    /// The items that are moves from a mnemonic method, which may become copies.
    moves: Vec<usize>,
    /// The slots that all calls share for the values that they record.
    noted_slots: Vec<Address>,
    indirect: indirect::Jumps,
    cold: cold::Runs,
    /// The latest source position.
    source: Option<PackedSource>,
    /// Whether the next item needs a note of it.
    is_source_new: bool,
    /// The first error of a method that cannot return one.
    first_error: Option<Error>,
    workspace: Option<&'a mut Workspace<I>>,
    /// Whether the fast path of `plain` is open.
    takes_plain: bool,
}

impl<'a, I: Isa> FunctionBuilder<'a, I> {
    /// Starts the function `name`. It will use the registers that are free in `registers` when it is finished.
    #[track_caller]
    pub fn new(
        a: &'a mut I::Assembler,
        registers: &'a RegisterManager<I>,
        name: &'a str,
        signature: &'a Signature<I>,
    ) -> Result<Self, Error> {
        Self::start(None, a, registers, name, signature)
    }

    /// As [`new`](Self::new), and uses the memory that earlier functions have left in `workspace`.
    #[track_caller]
    pub fn new_in(
        workspace: &'a mut Workspace<I>,
        a: &'a mut I::Assembler,
        registers: &'a RegisterManager<I>,
        name: &'a str,
        signature: &'a Signature<I>,
    ) -> Result<Self, Error> {
        Self::start(Some(workspace), a, registers, name, signature)
    }

    #[track_caller]
    fn start(
        mut workspace: Option<&'a mut Workspace<I>>,
        a: &'a mut I::Assembler,
        registers: &'a RegisterManager<I>,
        name: &'a str,
        signature: &'a Signature<I>,
    ) -> Result<Self, Error> {
        let frame = located(Frame::new(registers, signature), a)?;
        let summary = Summary { stamp: frame.slots.stamp, ..Summary::default() };
        let kept = workspace.as_mut().map(|it| (std::mem::take(&mut it.values), std::mem::take(&mut it.items)));
        let (mut values, mut items) = kept.unwrap_or_default();
        values.reset(INITIAL_CAPACITY);
        items.reserve(INITIAL_CAPACITY);
        let (write_name, from_bare) = (I::Ops::write_name, I::Ops::from_bare);
        let mut body = Body { values, items, sites: Vec::new(), summary, write_name, from_bare };
        body.items.extend([Item::Bind(a.label()), Item::Entry(Vec::new())]);
        if a.is_listing() {
            body.sites.resize(body.items.len(), Location::caller());
        }
        Ok(Self {
            a,
            name,
            frame,
            body,
            arguments: calls::Arguments::new(signature),
            fall_through: None,
            after_align: None,
            flags: LocalFlags::default(),
            has_prefix: false,
            untyped_floats: Vec::new(),
            bound: BTreeSet::new(),
            moves: Vec::new(),
            noted_slots: Vec::new(),
            indirect: indirect::Jumps::default(),
            cold: cold::Runs::default(),
            source: None,
            is_source_new: false,
            first_error: None,
            workspace,
            takes_plain: false,
        })
    }

    /// A new virtual register. It is moved and spilled as wide as `T`, or as the widest view that an instruction takes.
    ///
    /// Past [`MAX_VALUES`](crate::MAX_VALUES), every use of the result is an error. A `T` that the target lacks makes
    /// `finish` fail.
    #[track_caller]
    pub fn value<T: RegisterType<Isa = I>>(&mut self) -> T::Virtual {
        let checked = located(self.frame.registers.check_view::<T>(), self.a);
        self.defer(checked);
        T::Virtual::view(self.add_value(T::CLASS, size_of_view::<T>(), 1))
    }

    /// A new group of `count` virtual registers.
    #[track_caller]
    pub fn group<T: RegisterType<Isa = I>>(&mut self, count: u8) -> Result<VirtualGroup<T::Virtual>, Error> {
        self.traced(|f| {
            Error::check_range("size of a group", count.into(), 1, MAX_MEMBERS)?;
            f.frame.registers.check_view::<T>()?;
            Ok(VirtualGroup { first: f.add_value(T::CLASS, size_of_view::<T>(), count), count, view: PhantomData })
        })
    }

    /// A new label, not bound yet.
    #[track_caller]
    pub fn label(&mut self) -> Label {
        self.a.label()
    }

    /// The label of a constant that the assembler places after its code.
    #[track_caller]
    pub fn pool_constant(&mut self, bytes: &[u8], alignment: usize) -> Result<Label, Error> {
        self.traced(|f| Ok(f.a.constant(bytes, alignment)?))
    }

    /// Adds `bytes` bytes to the frame, at a multiple of `alignment`.
    #[track_caller]
    pub fn slot(&mut self, bytes: usize, alignment: usize) -> Result<StackSlot, Error> {
        self.traced(|f| f.frame.slot(bytes, alignment))
    }

    /// Starts a block at `label`. The block before it falls through, unless it has ended.
    #[track_caller]
    pub fn bind(&mut self, label: Label) {
        self.traced_quietly(|f| {
            let Some(label) = f.defer(f.a.own_label(label)) else { return };
            if f.a.is_listing() && !f.bound.insert(label) {
                f.defer::<()>(Err(opsmith_core::Error::from(ErrorKind::DefinedTwice(label.into()))));
            }
            f.pass_on_alignment(label);
            if f.is_block_open() {
                f.push(Item::Jump(label));
            }
            f.flags = LocalFlags::default();
            f.body.items.push(Item::Bind(label));
        });
    }

    /// Pads with no-operations, so that the label or instruction that comes next lies at a multiple of `boundary`.
    ///
    /// The moves that lead into a loop go before the padding, so its head stays aligned. The reloads that an
    /// instruction needs may go after it. To align the function's entry, align the assembler before [`new`](Self::new).
    #[track_caller]
    pub fn align(&mut self, boundary: usize) -> Result<(), Error> {
        self.traced(|f| {
            Error::check_alignment(boundary, MAX_ALIGNMENT)?;
            f.check_no_prefix()?;
            let label = f.label();
            f.bind(label);
            match f.body.summary.aligned.last_mut() {
                Some((aligned, earlier)) if *aligned == label => *earlier = boundary.max(*earlier),
                _ => f.body.summary.aligned.push((label, boundary)),
            }
            f.after_align = Some(label);
            Ok(())
        })
    }

    /// Gives `label` the alignment of an empty block before it, since the allocator may put moves between the two.
    fn pass_on_alignment(&mut self, label: Label) {
        let aligned = &mut self.body.summary.aligned;
        if let Some(&(previous, boundary)) = aligned.last()
            && matches!(self.body.items.last(), Some(Item::Bind(last)) if *last == previous)
        {
            aligned.pop_if(|_| self.after_align == Some(previous));
            aligned.push((label, boundary));
        }
    }

    /// Appends an instruction. A branch has to go to a label of this function, and reaches it at any distance. Calls,
    /// returns and indirect jumps have methods of their own.
    ///
    /// A system call reads and writes every general register that the function names with [`pinned`](crate::pinned). It
    /// clobbers the other registers as a call does. A `movprfx` and the instruction after it stay together.
    #[track_caller]
    pub fn emit(&mut self, inst: impl Into<I::Inst>) -> Result<(), Error> {
        self.traced(|f| f.emit_in(inst.into(), ContextOf::<I>::default()))
    }

    /// As `emit`, with a context for the instruction set's stage.
    pub(crate) fn emit_in(&mut self, inst: I::Inst, context: ContextOf<I>) -> Result<(), Error> {
        let validated = self.validate(&inst, context, self.flags)?;
        self.push_inst(inst, context, false, validated);
        Ok(())
    }

    /// Appends instructions between which the allocator puts nothing, such as a load-reserved and its store. Only
    /// the last can be a branch.
    #[track_caller]
    pub fn emit_unit(&mut self, insts: &[I::Inst]) -> Result<(), Error> {
        self.traced(|f| {
            let (context, mut all) = (ContextOf::<I>::default(), Vec::<Validated>::with_capacity(insts.len()));
            for inst in insts {
                if all.last().is_some_and(|last| last.terminator != Terminator::None) {
                    return Err(refusal(inst, BuilderError::BranchInsideUnit));
                }
                all.push(f.validate(inst, context, all.last().map_or(f.flags, |last| last.flags))?);
            }
            for (index, (&inst, validated)) in insts.iter().zip(all).enumerate() {
                f.push_inst(inst, context, index != 0, validated);
            }
            Ok(())
        })
    }

    /// Copies a register. The move is left out if both get the same machine register.
    #[track_caller]
    pub fn copy<T: VirtualType<Machine: RegisterType<Isa = I>>>(&mut self, to: T, from: T) -> Result<(), Error> {
        self.traced(|f| {
            let (to, from) = (f.written(to)?, f.checked(from)?);
            f.push(Item::Copy {
                to,
                from,
                count: 1,
                size: size_of_view::<T::Machine>().max(I::Ops::min_move_size(T::Machine::CLASS)),
            });
            Ok(())
        })
    }

    /// Defines a register without any code. That serves an instruction which keeps a part of it that is never used,
    /// such as the first insertion into a vector. An idiom such as `xor` of a register with itself does not need it.
    #[track_caller]
    pub fn undefined<T: VirtualType<Machine: RegisterType<Isa = I>>>(&mut self, to: T) -> Result<(), Error> {
        self.traced(|f| {
            let to = f.written(to)?;
            f.push(Item::Undefined { to, count: 1 });
            Ok(())
        })
    }

    /// As `undefined`, for a register of any view.
    pub(crate) fn define(
        &mut self,
        UntypedRegister { class, register }: UntypedRegister<Virtual>,
    ) -> Result<(), Error> {
        self.check_writable(register)?;
        self.note_use(register, class, Size::Bytes(1))?;
        self.push(Item::Undefined { to: register, count: 1 });
        Ok(())
    }

    /// Sets a general register to the address `offset` bytes into `slot`.
    #[track_caller]
    pub fn slot_address(&mut self, to: impl Into<Virtual>, slot: StackSlot, offset: usize) -> Result<(), Error> {
        self.traced(|f| {
            let from = FetchSource::SlotAddress(f.frame.slot_address(slot, offset, 0)?);
            f.fetch_address(to.into(), from)
        })
    }

    /// Sets a general register to the address of a label or symbol.
    ///
    /// A block whose address is taken is never removed. If no branch or indirect jump goes there, it is assumed to be entered from
    /// outside with the frame in place, as from a signal handler. It then has to set each register that it reads.
    #[track_caller]
    pub fn address(&mut self, to: impl Into<Virtual>, target: impl Into<Target>) -> Result<(), Error> {
        self.traced(|f| match target.into() {
            Target::Label(label) => {
                let label = f.a.own_label(label)?;
                f.fetch_address(to.into(), FetchSource::Address(label.into()))?;
                f.body.summary.addressed.push(label);
                Ok(())
            }
            symbol @ Target::Symbol(_) => f.fetch_address(to.into(), FetchSource::Address(symbol)),
            other => Err(BuilderError::NoAddress(other).into()),
        })
    }

    /// Ends the block with a jump, which is left out if `target` comes next.
    #[track_caller]
    pub fn jump(&mut self, target: Label) {
        self.traced_quietly(|f| {
            let target = f.defer(f.a.own_label(target)).unwrap_or(target);
            // A jump right after a branch becomes the branch's second edge, which saves the allocator a block.
            if let [.., Item::Branch { taken, next, .. } | Item::FlagBranch { taken, next, .. }, Item::Bind(label)] =
                &mut f.body.items[..]
                && f.fall_through == Some(*label)
                && *taken != target
            {
                *next = target;
                f.body.items.pop();
                return;
            }
            f.push(Item::Jump(target));
        });
    }

    /// Ends the block with a jump to `entries[index]`, or to `default` if there is no such entry. All 64 bits of the
    /// index count. The flags are lost. On x86-64 and AArch64 no entry beyond the table is read even speculatively.
    #[track_caller]
    pub fn jump_table(&mut self, index: impl Into<Virtual>, entries: &[Label], default: Label) -> Result<(), Error> {
        self.traced(|f| {
            let index = index.into();
            Error::check_range("size of a jump table", entries.len(), 0, MAX_TABLE_ENTRIES)?;
            let entries = entries.iter().map(|&entry| f.a.own_label(entry)).collect::<Result<Vec<_>, _>>()?;
            let default = f.a.own_label(default)?;
            f.note_use(index, RegisterClass::General, WORD)?;
            let temporaries = [(); 2].map(|()| f.add_value(RegisterClass::General, WORD, 1));
            f.note_use(temporaries[1], RegisterClass::General, WORD)?;
            let mut targets = [&entries[..], &[default]].concat();
            crate::ir::sort_labels(&mut targets);
            f.push(Item::Table(Box::new(TableItem { index, temporaries, entries, default, targets })));
            Ok(())
        })
    }

    /// Says that what follows was made from this line of `file`, as [`Buffer::source`](opsmith_core::Buffer::source) does.
    pub fn source(&mut self, file: &str, line: u32, column: u32) {
        (self.source, self.is_source_new) = (Some(self.a.pack_source(file, line, column)), true);
    }

    /// Ends a block whose end is never reached, as after a breakpoint or a call that does not return.
    #[track_caller]
    pub fn unreachable(&mut self) {
        self.traced_quietly(|f| {
            if f.is_block_open() {
                f.push(Item::Stop);
            }
        });
    }

    /// Allocates with the default settings, appends the function to the assembler, and returns its entry.
    pub fn finish(self) -> Result<Label, Error> {
        self.allocate(&Settings::default())?.emit()
    }

    /// The first half of [`finish`](Self::finish), for a caller that wants to choose the allocator or see its work.
    pub fn allocate(mut self, settings: &Settings) -> Result<Allocated<'a, I>, Error> {
        self.first_error.take().map_or(Ok(()), Err)?;
        if self.is_block_open() {
            return Err(self.body.refuse(self.body.items.len() - 1, BuilderError::MissingEnd));
        }
        self.box_floats()?;
        self.turn_moves_into_copies();
        self.add_dispatch_blocks();
        self.cold.sort(&mut self.body);
        self.arguments.insert_into(&mut self.body);
        entries::add_outer_entries(&mut self.body, self.a)?;
        Allocated::new(self.a, self.name, self.frame, self.body, settings, self.workspace)
    }

    pub(crate) fn features(&self) -> &FeatureSet<I::Feature> {
        self.frame.registers.features()
    }

    #[inline]
    fn is_block_open(&self) -> bool {
        !self.body.items.last().is_some_and(Item::ends_block)
    }

    /// Keeps the first error, for `allocate` to return.
    #[inline]
    fn defer<T>(&mut self, result: Result<T, impl Into<Error>>) -> Option<T> {
        result.map_err(|error| _ = self.first_error.get_or_insert(error.into())).ok()
    }

    fn check_no_prefix(&self) -> Result<(), Error> {
        if self.has_prefix { Err(BuilderError::AfterPrefix.into()) } else { Ok(()) }
    }

    fn push(&mut self, item: ItemOf<I>) {
        self.defer(self.check_no_prefix());
        if !self.is_block_open() {
            self.body.items.push(Item::Bind(self.a.label()));
        }
        if self.is_source_new && !matches!(item, Item::Inst { is_joined: true, .. }) {
            self.is_source_new = false;
            self.body.items.push(Item::Note(Note::Source(self.source.unwrap_or_default())));
        }
        self.body.items.push(item);
    }

    /// As `push`, for an item that leaves the note of a new source position to the next.
    #[inline]
    fn push_unlocated(&mut self, item: ItemOf<I>) {
        if !self.is_block_open() {
            self.body.items.push(Item::Bind(self.a.label()));
        }
        self.body.items.push(item);
    }

    fn fetch_address(&mut self, to: Virtual, from: FetchSource) -> Result<(), Error> {
        self.check_writable(to)?;
        self.note_use(to, RegisterClass::General, WORD)?;
        self.push(Item::Fetch { to, from });
        Ok(())
    }

    #[inline]
    fn add_value(&mut self, class: RegisterClass, size: Size, count: u8) -> Virtual {
        self.body.add_value(class, size, count)
    }
}

impl<I: Isa> fmt::Display for FunctionBuilder<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut body = self.body.clone();
        self.arguments.insert_into(&mut body);
        for (index, item) in body.items.iter().enumerate() {
            writeln!(f, "{}{}", if matches!(item, Item::Bind(_)) { "" } else { "    " }, body.text(index))?;
        }
        Ok(())
    }
}

impl<I: Isa> fmt::Debug for FunctionBuilder<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\n{self}", self.name)
    }
}

fn size_of_view<T: RegisterType>() -> Size {
    match T::SIZE {
        MoveSize::Bytes(bytes) => Size::Bytes(bytes),
        MoveSize::Scalable(_) => Size::Scalable,
    }
}

#[inline]
fn size_of_use(usage: RegisterUse) -> Size {
    usage.bytes.map_or(Size::Scalable, Size::Bytes)
}

#[inline]
fn is_system_call<I: Isa>(body: &BodyOf<I>, inst: &I::Inst) -> bool {
    body.summary.traits.has(Traits::SYSTEM_CALL) && I::Ops::summarize(inst).traits.has(Traits::SYSTEM_CALL)
}
