//! Turns an allocated body into code.

use std::borrow::Cow;

use opsmith_core::internal::sort_by_number;
use opsmith_core::internal::watch::FAMILIES;
use opsmith_core::{BranchSite, Fill, Label, RegisterClass};
use opsmith_regalloc::{Action, Edit, Location, Size, Slot, SlotMember};

use super::allocated::Emittable;
use super::is_system_call;
use crate::address::{Address, CallNote, Callee};
use crate::convention::Preserved;
use crate::error::Error;
use crate::frame::{Call, Closed, Frame, Source};
use crate::ir::{CallArgument, CallItem, DispatchItem, EditPlace, FetchSource, Item, Note, TableItem};
use crate::isa::{BuilderOps, CallTarget, Direction, Emitted, FrameOps, Isa, TableJump};
use crate::register::{MachineRegister, MoveSize, RegisterSets, VECTOR_BYTES, Virtual, class_id};

/// The size of a jump table's entry.
const ENTRY_BYTES: usize = 4;

pub(super) fn function<I: Isa>(
    a: &mut I::Assembler,
    name: &str,
    frame: Frame<'_, I>,
    solved: &Emittable<I>,
) -> Result<Closed, Error> {
    let (checkpoint, lent) = (a.checkpoint(), I::Ops::replace_scratch(a, None));
    I::Ops::replace_scratch(a, far_branch_register(lent, &frame, solved));
    let entry = blocks(a, name, frame, solved).inspect_err(|_| a.roll_back(&checkpoint));
    I::Ops::replace_scratch(a, lent);
    entry
}

/// The register that far branches may clobber: the one that the user has lent to the assembler, or else a scratch
/// register. `None` if both may hold a value.
fn far_branch_register<I: Isa>(lent: Option<u8>, frame: &Frame<'_, I>, solved: &Emittable<I>) -> Option<u8> {
    let (roles, manager) = (I::Ops::ROLES, frame.registers);
    let own = RegisterSets::general(roles.scratch).iter().map(|it| it.number).find(|&it| Some(it) != roles.link);
    let preserved = I::Ops::preserved(manager.abi()).registers;
    let taken = solved.pool.0 | manager.held() | solved.body.summary.named | preserved;
    lent.into_iter()
        .chain(own)
        .find(|&number| Some(number) != roles.link && !taken.contains(MachineRegister::general(number)))
}

fn blocks<I: Isa>(
    a: &mut I::Assembler,
    name: &str,
    mut frame: Frame<'_, I>,
    solved: &Emittable<I>,
) -> Result<Closed, Error> {
    let Emittable { body, description, allocation, .. } = solved;
    frame.traits = body.summary.traits;
    frame.size_scalable_slots();
    frame.written = frame.written | description.written;
    for class in FAMILIES {
        allocation.used_registers(class_id(class)).iter().for_each(|number| frame.written[class] |= 1 << number);
    }
    let is_wide = |size| matches!(size, Size::Bytes(bytes) if bytes > VECTOR_BYTES);
    frame.has_wide_vectors |= description.problem.values().iter().any(|value| is_wide(value.size));
    let slot = |slot: &Slot| frame.slots.for_registers(&I::Ops::ROLES, MoveSize::of(slot.size, 1), slot.count);
    let slots = allocation.slots().iter().map(slot).collect::<Result<_, _>>()?;

    frame.start(a, name)?;
    let (blocks, threaded) = (&description.blocks, thread_jumps(solved));
    let labels = Cow::Borrowed(&blocks.labels[..]);
    let mut emitter = BodyEmitter { a, frame, solved, slots, threaded, labels, next: None, site: None };
    let is_landing = emitter.plan_landings();
    let is_kept = |block: &usize| allocation.is_reachable(*block) && emitter.threaded[*block] == *block;
    let mut kept = (0..blocks.items.len()).filter(is_kept).collect::<Vec<_>>().into_iter().peekable();
    // A skipped block has its label bound at the block that it leads to.
    let mut skipped: Vec<_> =
        (0..).zip(&emitter.threaded).filter(|(own, to)| own != *to).map(|(own, &to)| (to, own)).collect();
    sort_by_number(&mut skipped, |&(to, _)| to);
    let mut skipped = skipped.into_iter().peekable();
    let boundaries = boundaries(solved, &emitter.threaded);
    let mut labels = Vec::new();
    for block in 0..blocks.items.len() {
        let label = emitter.labels[block];
        if kept.next_if_eq(&block).is_none() {
            if !allocation.is_reachable(block) {
                emitter.a.bind(label)?;
                emitter.a.bar_removed(label);
            }
            // A source position holds beyond its block.
            let sources = body.items[blocks.items[block].clone()].iter().filter_map(Item::source);
            sources.for_each(|source| emitter.a.set_source(source));
            continue;
        }
        if let Some(&boundary @ 2..) = boundaries.get(block) {
            I::Ops::align(emitter.a, boundary)?;
        }
        labels.extend(std::iter::from_fn(|| skipped.next_if(|&(to, _)| to == block)).map(|it| emitter.labels[it.1]));
        labels.push(label);
        // The block's source position covers its landing pad and its reloads too.
        if let Some(source) = body.items[blocks.items[block].start + 1].source() {
            emitter.a.set_source(source);
        }
        if is_landing.get(block) == Some(&true) {
            emitter.frame.land(emitter.a, &labels)?;
        } else {
            labels.iter().try_for_each(|&label| emitter.a.bind(label))?;
        }
        labels.clear();
        emitter.next = kept.peek().map(|&next| emitter.labels[next]);
        match dispatch_of(solved, block) {
            Some(dispatch) => emitter.stubs(block, dispatch)?,
            None => emitter.block(block)?,
        }
    }
    emitter.frame.close(a, None)
}

/// The item that ends `block`, if that is a dispatch block.
fn dispatch_of<I: Isa>(solved: &Emittable<I>, block: usize) -> Option<&DispatchItem> {
    match &solved.body.items[solved.description.blocks.items[block].end - 1] {
        Item::Dispatch(dispatch) => Some(dispatch),
        _ => None,
    }
}

/// By block, its alignment. A skipped block passes its own to the block where its label is bound. It is empty if no
/// block has one.
fn boundaries<I: Isa>(solved: &Emittable<I>, threaded: &[usize]) -> Vec<usize> {
    let mut boundaries = Vec::new();
    for &(label, boundary) in &solved.body.summary.aligned {
        boundaries.resize(threaded.len(), 1);
        let block = threaded[solved.description.blocks.find(label).expect("it has been bound")];
        boundaries[block] = boundary.max(boundaries[block]);
    }
    boundaries
}

/// Jump threading. By block, the first block from there on that emits code. A block that only jumps is skipped.
fn thread_jumps<I: Isa>(solved: &Emittable<I>) -> Vec<usize> {
    let Emittable { body, description, allocation, pool, .. } = solved;
    let emits_nothing = |index: usize| {
        allocation.edits_before(index).is_empty()
            && match body.items[index] {
                Item::Bind(_) | Item::Undefined { .. } | Item::Note(Note::Source(_)) | Item::Jump(_) => true,
                Item::Copy { to, from, .. } => pool.manages(to) && pool.manages(from),
                Item::Constant { to, .. } => pool.manages(to),
                _ => false,
            }
    };
    let only_jumps = |block: usize| {
        matches!(body.items[description.blocks.items[block].end - 1], Item::Jump(_))
            && allocation.is_reachable(block)
            && body.summary.addressed.binary_search(&description.blocks.labels[block]).is_err()
            && description.blocks.items[block].clone().all(emits_nothing)
            && allocation.edits_on_edge(block, 0).is_empty()
            && dispatch_of(solved, description.problem.successors(block)[0] as usize).is_none()
    };
    let mut found: Vec<Option<usize>> = vec![None; description.blocks.items.len()];
    let mut chain = Vec::new();
    for start in 0..found.len() {
        let mut block = start;
        // While a chain is followed, each block on it leads to itself. That ends the walk in an empty loop.
        let end = loop {
            if let Some(end) = found[block] {
                break end;
            }
            found[block] = Some(block);
            if !only_jumps(block) {
                break block;
            }
            chain.push(block);
            block = description.problem.successors(block)[0] as usize;
        };
        chain.drain(..).for_each(|block| found[block] = Some(end));
    }
    found.into_iter().flatten().collect()
}

struct BodyEmitter<'w, 'a, I: Isa> {
    a: &'w mut I::Assembler,
    frame: Frame<'a, I>,
    solved: &'w Emittable<I>,
    /// By the allocator's slot, its address.
    slots: Vec<Address>,
    /// The result of [`thread_jumps`].
    threaded: Vec<usize>,
    /// By block, the label that direct jumps go to. It is a new one where the user's label is that of a stub.
    labels: Cow<'w, [Label]>,
    /// The label of the block that is written after the current one.
    next: Option<Label>,
    /// The site that the next jump of a dispatch block is.
    site: Option<BranchSite>,
}

/// Gives out the locations of an item's operands, in the order in which they were described.
struct Operands<'w, I: Isa> {
    solved: &'w Emittable<I>,
    locations: std::slice::Iter<'w, Location>,
}

impl<I: Isa> Operands<'_, I> {
    /// The next operand's register, or else its spill slot.
    fn location(&mut self, register: Virtual) -> Result<MachineRegister, SlotMember> {
        let class = match (register.value_id(), register.machine()) {
            (Some(value), _) => self.solved.body.values[value].class,
            (_, Some(machine)) if self.solved.pool.manages(register) => machine.class,
            (_, machine) => return Ok(machine.expect("the builder has checked its class")),
        };
        match *self.locations.next().expect("it is an operand") {
            Location::Register(number) => Ok(MachineRegister { class, number }),
            Location::Slot(member) => Err(member),
            Location::None => unreachable!("its block can be reached"),
        }
    }

    fn register(&mut self, register: Virtual) -> MachineRegister {
        self.location(register).expect("it does not accept a slot")
    }
}

impl<'w, I: Isa> BodyEmitter<'w, '_, I> {
    /// By block, whether an indirect jump arrives at its start. It is empty if none does. It also sets
    /// [`labels`](Self::labels).
    fn plan_landings(&mut self) -> Vec<bool> {
        let (Emittable { body, description, allocation, .. }, mut is_landing) = (self.solved, Vec::new());
        let blocks = &description.blocks;
        let mut mark = |block: usize, value: bool| {
            is_landing.resize(blocks.items.len(), false);
            is_landing[block] = value;
        };
        body.summary.addressed.iter().filter_map(|&label| blocks.find(label)).for_each(|block| mark(block, true));
        let reachable = (0..blocks.items.len()).filter(|&block| allocation.is_reachable(block));
        for (block, dispatch) in reachable.clone().filter_map(|block| Some((block, dispatch_of(self.solved, block)?))) {
            for entry in self.stubbed(block, dispatch).filter_map(|position| blocks.find(dispatch.entries[position])) {
                self.labels.to_mut()[entry] = self.a.label();
                mark(entry, false);
            }
        }
        for block in reachable.filter(|_| self.frame.registers.protection().landing_pads) {
            if let Item::Table(_) = body.items[blocks.items[block].end - 1] {
                let successors = description.problem.successors(block).iter().enumerate();
                let direct = successors.filter(|&(position, _)| allocation.edits_on_edge(block, position).is_empty());
                direct.for_each(|(_, &successor)| mark(self.threaded[successor as usize], true));
            }
        }
        is_landing
    }

    /// The positions of the entries whose edge has code, and which therefore are bound at a stub.
    fn stubbed(&self, block: usize, dispatch: &'w DispatchItem) -> impl Iterator<Item = usize> + use<'w, I> {
        let allocation = &self.solved.allocation;
        (0..dispatch.entries.len()).filter(move |&position| {
            dispatch.entries[position] != dispatch.targets[position]
                || !allocation.edits_on_edge(block, position).is_empty()
        })
    }

    fn stubs(&mut self, block: usize, dispatch: &'w DispatchItem) -> Result<(), Error> {
        for position in self.stubbed(block, dispatch) {
            self.frame.land(self.a, &[dispatch.entries[position]])?;
            self.leave(block, position, false)?;
        }
        Ok(())
    }

    fn block(&mut self, block: usize) -> Result<(), Error> {
        let (solved, range) = (self.solved, self.solved.description.blocks.items[block].clone());
        for (index, item) in range.clone().zip(&solved.body.items[range.clone()]) {
            if let Some(source) = item.source().filter(|_| index != range.start + 1) {
                self.a.set_source(source);
            }
            let edits = solved.allocation.edits_before(index);
            if !edits.is_empty() || !solved.insertions.is_empty() {
                self.edits(EditPlace::Before(index), edits)?;
            }
            match item {
                Item::Plain(plain) => {
                    let locations = solved.allocation.locations(index);
                    let number =
                        |at| if let Some(&Location::Register(number)) = locations.get(at) { number } else { 0 };
                    I::Ops::emit_bare(self.a, plain.bare, std::array::from_fn(number))?;
                }
                Item::Bind(_) | Item::Note(Note::Source(_)) => {}
                Item::Copy { to, from, .. } if to.value_id().is_some() && from.value_id().is_some() => {}
                _ => self.item(block, index)?,
            }
        }
        Ok(())
    }

    fn item(&mut self, block: usize, index: usize) -> Result<(), Error> {
        let solved = self.solved;
        let mut operands = Operands { solved, locations: solved.allocation.locations(index).iter() };
        match solved.body.items[index] {
            Item::Inst { ref inst, .. } if is_system_call::<I>(&solved.body, inst) => {
                let held = self.frame.registers.held() & I::Ops::SYSTEM_CALL_CLOBBERS;
                let nothing = Preserved { registers: RegisterSets::NONE, bytes: 0 };
                self.frame.defer_caller_saves(self.a, Direction::Store, held, nothing);
                I::Ops::emit(self.a, solved.inst(index))?;
                self.frame.defer_caller_saves(self.a, Direction::Load, held, nothing);
            }
            Item::Inst { .. } => match (solved.inst(index), &solved.body.items[index + 1]) {
                (inst, &Item::Note(Note::Field { label, is_displacement })) => {
                    I::Ops::site_field(self.a, label, inst, is_displacement)
                        .map_err(|it| solved.body.refuse(index, it))?
                }
                (inst, _) => I::Ops::emit(self.a, inst)?,
            },
            Item::Note(Note::Region { label, bytes }) => I::Ops::site_region(self.a, label, bytes)?,
            Item::Note(Note::ResetStack) => self.frame.reset_stack(self.a),
            Item::Note(Note::Jump(site)) => self.site = Some(site),
            Item::Dispatch(ref dispatch) => match self.site.take() {
                Some(site) => I::Ops::site_jump(self.a, site)?,
                None => I::Ops::indirect_jump(self.a, operands.register(dispatch.address).number)?,
            },
            Item::Copy { to, from, size: moved, .. } if !(solved.pool.manages(to) && solved.pool.manages(from)) => {
                let (to, from) = (operands.register(to), operands.register(from));
                I::Ops::copy(&mut self.frame.emitter(self.a), to, from, MoveSize::of(moved, 1))?;
            }
            Item::Constant { to, .. } if !solved.pool.manages(to) => self.constant(index, operands.register(to))?,
            Item::Fetch { to, from } => self.fetch(operands.register(to), from, operands)?,
            Item::Store { from, ty, at } => {
                let from = operands.register(from);
                I::Ops::access(&mut self.frame.emitter(self.a), Direction::Store, from, ty.size(), at)?;
            }
            Item::Call(ref call) => self.call(call, operands, false)?,
            Item::TailCall(ref call) => self.call(call, operands, true)?,
            Item::Jump(_) => self.leave(block, 0, true)?,
            Item::Branch { .. } => {
                let branch = solved.inst(index);
                self.branch(block, branch, I::Ops::opposite, I::Ops::branch)?;
            }
            Item::FlagBranch { condition, .. } => {
                self.branch(block, condition, |it| Some(it ^ 1), I::Ops::flag_branch)?
            }
            Item::Table(ref table) => self.table(block, table, operands)?,
            Item::Return(ref results) => {
                let sources = results.iter().map(|&result| self.source(&mut operands, result)).collect();
                self.frame.make_return(self.a, sources)?;
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn edits(&mut self, place: EditPlace, edits: &[Edit]) -> Result<(), Error> {
        if let Ok(found) = self.solved.insertions.binary_search_by_key(&place, |insertion| insertion.place) {
            I::Ops::emit(self.a, self.solved.insertions[found].inst)?;
        }
        edits.iter().try_for_each(|edit| self.edit(edit))
    }

    fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        let (class, mut done) = (FAMILIES[usize::from(edit.class.0)], 0);
        while done < edit.count {
            let register = |first: u8| MachineRegister { class, number: first + done };
            let run = |numbers: u8| I::Ops::registers_per_move(class, numbers, edit.count - done);
            let mut access = |direction, first: u8, slot| {
                let (count, at) = (run(first + done), self.address(slot, done));
                let e = &mut self.frame.emitter(self.a);
                I::Ops::access(e, direction, register(first), MoveSize::of(edit.size, count), at).map(|()| count)
            };
            done += match edit.action {
                Action::Spill { from, to } => access(Direction::Store, from, to)?,
                Action::Reload { from, to } => access(Direction::Load, to, from)?,
                Action::Move { from, to } => {
                    let (count, e) = (run((from + done) | (to + done)), &mut self.frame.emitter(self.a));
                    I::Ops::copy(e, register(to), register(from), MoveSize::of(edit.size, count))?;
                    count
                }
                Action::Materialise { instruction, to } => return self.constant(instruction as usize, register(to)),
            };
        }
        Ok(())
    }

    /// The address of the member `steps` after `first`.
    fn address(&self, first: SlotMember, steps: u8) -> Address {
        let (start, member) = (self.slots[first.slot as usize], first.member + steps);
        match self.frame.slots.stored_size(MoveSize::of(self.solved.allocation.slots()[first.slot as usize].size, 1)) {
            MoveSize::Bytes(bytes) => start.plus(i32::from(bytes) * i32::from(member)),
            MoveSize::Scalable(_) => Address { vectors: start.vectors - u32::from(member), ..start },
        }
    }

    fn source(&self, operands: &mut Operands<'_, I>, register: Virtual) -> Source {
        operands.location(register).map_or_else(|slot| Source::Memory(self.address(slot, 0)), Source::Register)
    }

    fn constant(&mut self, index: usize, to: MachineRegister) -> Result<(), Error> {
        let Item::Constant { bits, bytes, .. } = self.solved.body.items[index] else {
            unreachable!("the allocator repeats only constants");
        };
        let e = &mut self.frame.emitter(self.a);
        Ok(match to.class {
            RegisterClass::General => I::Ops::constant(e, to.number, bits as u64),
            _ => I::Ops::float_constant(e, to, bits, bytes),
        }?)
    }

    fn fetch(&mut self, to: MachineRegister, from: FetchSource, mut operands: Operands<'_, I>) -> Result<(), Error> {
        let e = &mut self.frame.emitter(self.a);
        match from {
            FetchSource::SlotAddress(at) => I::Ops::address(e, to.number, at)?,
            FetchSource::Address(target) => I::Ops::address_of(e, to.number, target)?,
            FetchSource::Memory(at, ty) => I::Ops::access(e, Direction::Load, to, ty.size(), at)?,
            FetchSource::Caller { offset, size } => self.frame.load_from_caller(self.a, to, size, offset),
            FetchSource::CallerAddress(offset) => self.frame.address_in_caller(self.a, to, offset),
            FetchSource::Site(label, value) => I::Ops::site_constant(self.a, label, to.number, value)?,
            FetchSource::Through(pointer, ty) => {
                let at = Address::at(operands.register(pointer).number, 0);
                I::Ops::access(e, Direction::Load, to, ty.size(), at)?;
            }
            FetchSource::Bits(bits, ty) => I::Ops::copy(e, to, operands.register(bits), ty.size())?,
        }
        Ok(())
    }

    fn call(&mut self, call: &CallItem, mut operands: Operands<'_, I>, is_tail: bool) -> Result<(), Error> {
        if call.is_simple && self.frame.can_call_simply() {
            let target = match call.callee {
                Callee::Label(label) => Some(CallTarget::Label(label)),
                Callee::Symbol(symbol) => Some(CallTarget::Symbol(symbol)),
                _ => None,
            };
            if let Some(target) = target {
                return self.frame.make_simple_call(self.a, target, &call.places);
            }
        }
        let callee = call.callee.try_map(|address| Ok(self.source(&mut operands, address)))?;
        let argument = |passed: &CallArgument| match *passed {
            CallArgument::Value(value) => self.source(&mut operands, value),
            CallArgument::Reference(at) => Source::AddressOf(at),
        };
        // The frame adds the callee's address.
        let mut arguments = Vec::with_capacity(call.arguments.len() + 1);
        arguments.extend(call.arguments.iter().map(argument));
        if is_tail {
            return self.frame.make_tail_call(self.a, callee, &call.places, arguments);
        }
        let note = call.note.as_ref().map(|(tag, values)| CallNote { tag: *tag, values });
        let results = &call.results.iter().map(|result| result.map(|it| operands.register(it))).collect::<Vec<_>>();
        let (places, result_area) = (&call.places, call.result_area);
        self.frame.make_call(self.a, Call { callee, places, arguments, result_area, results, note })
    }

    /// The edits on the edge to the successor at `position`, and the label that the edge leads to.
    #[inline]
    fn edge(&self, block: usize, position: usize) -> (&'w [Edit], Label) {
        let Emittable { description, allocation, .. } = self.solved;
        let successor = description.problem.successors(block)[position] as usize;
        (allocation.edits_on_edge(block, position), self.labels[self.threaded[successor]])
    }

    /// Goes to the successor at `position`. Only the last code of a block can fall through.
    fn leave(&mut self, block: usize, position: usize, is_last: bool) -> Result<(), Error> {
        let (edits, target) = self.edge(block, position);
        if !edits.is_empty() || !self.solved.insertions.is_empty() {
            self.edits(EditPlace::Edge { block, position }, edits)?;
        }
        let successor = self.solved.description.problem.successors(block)[position] as usize;
        if dispatch_of(self.solved, successor).is_some() {
            return self.block(successor);
        }
        if !is_last || self.next != Some(target) {
            I::Ops::jump(self.a, target)?;
        }
        Ok(())
    }

    /// Inverts the branch where that saves a jump or a split edge.
    fn branch<B>(
        &mut self,
        block: usize,
        branch: B,
        invert: impl Fn(&B) -> Option<B>,
        append: impl Fn(&mut I::Assembler, B, Label) -> Emitted,
    ) -> Result<(), Error> {
        let [(taken_edits, taken), (other_edits, other)] = [0, 1].map(|position| self.edge(block, position));
        let wants_opposite = other_edits.is_empty() && (!taken_edits.is_empty() || self.next == Some(taken));
        if let Some(opposite) = wants_opposite.then(|| invert(&branch)).flatten() {
            append(self.a, opposite, other)?;
            return self.leave(block, 0, true);
        }
        if taken_edits.is_empty() {
            append(self.a, branch, taken)?;
            return self.leave(block, 1, true);
        }
        // The taken edge has edits, so it is split.
        let edge_block = self.a.label();
        append(self.a, branch, edge_block)?;
        self.leave(block, 1, false)?;
        self.a.bind(edge_block)?;
        self.leave(block, 0, true)
    }

    fn table(&mut self, block: usize, table: &TableItem, mut operands: Operands<'_, I>) -> Result<(), Error> {
        let entry_label = |position| match self.edge(block, position) {
            ([], target) => target,
            _ => self.a.label(),
        };
        let entry_labels: Vec<_> = (0..table.targets.len()).map(entry_label).collect();
        let entry_label =
            |label| entry_labels[table.targets.binary_search(&label).expect("the targets have every entry")];
        let (index, start) = (operands.register(table.index).number, self.a.label());
        let temporaries = table.temporaries.map(|temporary| operands.register(temporary).number);
        let (count, default) = (table.entries.len() as u32, entry_label(table.default));
        I::Ops::table_jump(
            &mut self.frame.emitter(self.a),
            TableJump { index, temporaries, table: start, count, default },
        )?;
        self.a.pad(ENTRY_BYTES, usize::MAX, Fill::Byte(0))?;
        self.a.bind(start)?;
        table.entries.iter().try_for_each(|&entry| self.a.distance(entry_label(entry), start))?;
        for (position, &entry_label) in entry_labels.iter().enumerate() {
            if !self.edge(block, position).0.is_empty() {
                self.frame.land(self.a, &[entry_label])?;
                self.leave(block, position, false)?;
            }
        }
        Ok(())
    }
}
