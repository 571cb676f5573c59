//! Rewrites a body so that it has explicit `vsetvli`s, and values as large as their register groups.

use opsmith_core::{Buffer, RegisterClass};
use opsmith_regalloc::Size;
use opsmith_riscv::forms::{vsetivli, vsetvli};
use opsmith_riscv::registers::Gpr;
use opsmith_riscv::{Inst, Vtype};

use super::config::Context;
use super::demand::plans;
use super::operation::Plan;
use super::placement::{Event, Place, Setting, place};
use super::program::{Avl, Program, Reg, Step};
use super::state::{Need, Slack, Types, Vlen, ratio, with_policies};
use super::{RiscvBody, RiscvItem, zero};
use crate::error::Error;
use crate::ir::{Body, Item};
use crate::register::{MAX_VALUES, Virtual};

/// The most registers of one operand.
const LARGEST_GROUP: u8 = 8;
/// The longest length that `vsetivli` holds.
const LONGEST_IMMEDIATE: u32 = 31;

/// Also gives, for each new item, the step that it comes from.
pub(super) fn rewrite(
    body: &RiscvBody,
    program: &Program<'_>,
    vtypes: &[Option<Vtype>],
    vlen: Vlen,
    labels: &mut Buffer,
) -> Result<(RiscvBody, Vec<usize>), Error> {
    let plans = plans(program, vtypes, vlen);
    let events = (0..program.block_count()).map(|block| events(program, block, vtypes, &plans, vlen));
    let settings = place(program, &events.collect::<Vec<_>>(), vlen);

    let mut out = Rewriter {
        program,
        vlen,
        body: Body {
            values: body.values.clone(),
            items: Vec::new(),
            summary: body.summary.clone(),
            write_name: body.write_name,
        },
    };
    out.size_groups(body, vtypes)?;
    let mut origins = Vec::new();
    for (block, settings) in settings.iter().enumerate() {
        let mut settings = settings.iter().peekable();
        // The register that has the length of the latest setting that grants one.
        let mut granted = None;
        for index in program.range(block) {
            if let Some(setting) = settings.next_if(|setting| setting.place == Place::Step(index)) {
                granted = out.setting(setting)?.or(granted);
            }
            match (body.items[index].clone(), &program.steps[index], vtypes[index]) {
                (Item::Inst { inst, .. }, Step::Operation { .. }, Some(vtype)) => {
                    out.operation(inst, &program.steps[index], vtype, plans[index]);
                }
                (_, &Step::Grant { result, .. }, _) => {
                    let to = program.virtuals[result as usize];
                    let copy = granted.filter(|&from| from != to);
                    out.body.items.extend(copy.map(|from| Item::Copy { to, from, count: 1, size: Size::Bytes(8) }));
                }
                (Item::Copy { to, from, .. }, Step::Move { .. }, _) => out.copy(to, from)?,
                (Item::Copy { to, from, .. }, ..) if out.width(to).max(out.width(from)) > 1 => {
                    return Err(body.refuse(index, "a group cannot be copied to or from a machine register"));
                }
                (Item::Undefined { to, count }, ..) => {
                    out.body.items.push(Item::Undefined { to, count: count * out.width(to) })
                }
                (item, ..) if item.ends_block() => out.end_block(item, settings.by_ref(), labels)?,
                (item, ..) => out.body.items.push(item),
            }
            origins.resize(out.body.items.len(), index);
        }
    }
    Ok((out.body, origins))
}

fn events(
    program: &Program<'_>,
    block: usize,
    vtypes: &[Option<Vtype>],
    plans: &[Option<Plan>],
    vlen: Vlen,
) -> Vec<(usize, Event)> {
    let mut events = Vec::new();
    for index in program.range(block) {
        let (step, mut add) = (&program.steps[index], |event| events.push((index, event)));
        match (step, vtypes[index], plans[index]) {
            (Step::Operation { operation, granted, .. }, Some(vtype), Some(plan)) => {
                add(Event::Use(operation.need(vtype, plan, vlen)));
                if operation.cuts_length {
                    add(Event::Shrink(*granted));
                    continue;
                }
            }
            (&Step::Grant { request, valid, result }, Some(wish), _) => {
                let types = valid.iter().filter(|&vtype| ratio(vtype) == ratio(wish)).map(Types::or_stricter).collect();
                add(Event::Grant(Need { types, wish, length: request.length, slack: Slack::None }, result));
                continue;
            }
            (Step::Other { loses_state: true, .. }, ..) => add(Event::Lost),
            _ => {}
        }
        let source = if let Step::Assign { from, .. } = *step { Some(from) } else { None };
        let lengths = step.scalar_writes().iter().filter(|&&register| program.is_length[register as usize]);
        lengths.for_each(|&register| add(Event::Write(register, source)));
    }
    events
}

struct Rewriter<'a> {
    program: &'a Program<'a>,
    vlen: Vlen,
    body: RiscvBody,
}

impl Rewriter<'_> {
    fn value_of(&self, register: Reg) -> usize {
        self.program.virtuals[register as usize].part().expect("it is virtual").0
    }

    fn width(&self, register: Virtual) -> u8 {
        register.part().map_or(1, |(value, _)| self.body.values[value].width)
    }

    /// Makes each member of a vector value as large as the largest group that is put there or read from there.
    fn size_groups(&mut self, original: &RiscvBody, vtypes: &[Option<Vtype>]) -> Result<(), Error> {
        let (mut uses, mut copies) = (Vec::new(), vec![Vec::new(); self.body.values.len()]);
        for (index, step) in self.program.steps.iter().enumerate() {
            match (step, vtypes[index]) {
                (Step::Operation { operation, .. }, Some(vtype)) => uses.extend(
                    operation
                        .operands
                        .iter()
                        .filter_map(|it| Some((self.value_of(it.register?), it.registers(vtype), it.fields, index))),
                ),
                (&Step::Move { to, from }, _) => copies[self.value_of(from)].push(self.value_of(to)),
                _ => {}
            }
        }
        let mut pending: Vec<_> = uses.iter().map(|&(value, width, ..)| (value, width)).collect();
        while let Some((value, width)) = pending.pop() {
            let shape = &mut self.body.values[value];
            if width > shape.width {
                (shape.width, shape.alignment) = (width, shape.alignment.max(width));
                pending.extend(copies[value].iter().map(|&to| (to, width)));
            }
        }
        for (value, width, fields, index) in uses {
            let shape = self.body.values[value];
            if fields > 1 && width != shape.width {
                let reason = format_args!("its fields take {width} registers each, but {} elsewhere", shape.width);
                return Err(original.refuse(index, reason));
            }
            let total = u32::from(shape.count) * u32::from(shape.width);
            if shape.width > 1 && total > LARGEST_GROUP.into() {
                return Err(
                    original.refuse(index, format_args!("its tuple takes {total} registers, and 8 are the most"))
                );
            }
        }
        Ok(())
    }

    fn operation(&mut self, inst: Inst<Virtual>, step: &Step, vtype: Vtype, plan: Option<Plan>) {
        let Step::Operation { operation, .. } = step else { return };
        let keeps_old = plan.is_some_and(|plan| plan.keeps_old);
        // The rest of a larger group is a part of the tail, and counts as written.
        if let Some((result, register)) = operation.result().and_then(|result| Some((result, result.register?)))
            && !keeps_old
            && !operation.operands.iter().any(|it| it.is_read && it.members().any(|member| member == register))
        {
            let to = self.program.virtuals[register as usize];
            if result.registers(vtype) < self.width(to) {
                self.body.items.push(Item::Undefined { to, count: self.width(to) });
            }
        }
        self.inst(inst, Context::Under(with_policies(vtype, keeps_old, operation.request.keeps_masked), self.vlen));
    }

    /// The allocator copies no group within one value, so a field gets to another through a third.
    fn copy(&mut self, to: Virtual, mut from: Virtual) -> Result<(), Error> {
        let (count, size) = (self.width(from), Size::Scalable);
        if count > 1 && to.part().map(|part| part.0) == from.part().map(|part| part.0) {
            let between = self.add_value(RegisterClass::Vector, size)?;
            let shape = self.body.values.last_mut().expect("it has just been added");
            (shape.width, shape.alignment) = (count, count);
            self.body.items.push(Item::Copy { to: between, from, count, size });
            from = between;
        }
        // The rest of a larger group counts as written.
        if count < self.width(to) {
            self.body.items.push(Item::Undefined { to, count: self.width(to) });
        }
        self.body.items.push(Item::Copy { to, from, count, size });
        Ok(())
    }

    /// Returns the register that gets the granted length, if a step asks for that.
    fn setting(&mut self, setting: &Setting) -> Result<Option<Virtual>, Error> {
        let Setting { place, vtype, length, ref grants } = *setting;
        let granted = match (&grants[..], place) {
            ([], _) => None,
            (&[only], Place::Step(own)) if only == own => {
                self.program.steps[only].granted().map(|result| self.program.virtuals[result as usize])
            }
            _ => Some(self.temporary()?),
        };
        let result = granted.map_or(zero(), Gpr::of);
        let inst: Inst<Virtual> = match length {
            None => vsetvli::new(zero(), zero(), vtype).into(),
            Some(Avl::Constant(count @ ..=LONGEST_IMMEDIATE)) => vsetivli::new(result, count as i32, vtype).into(),
            Some(Avl::Constant(count)) => {
                let to = self.temporary()?;
                self.body.items.push(Item::Constant { to, bits: count.into(), bytes: 8 });
                vsetvli::new(result, Gpr::of(to), vtype).into()
            }
            Some(Avl::Value(from)) => vsetvli::new(result, Gpr::of(self.program.virtuals[from as usize]), vtype).into(),
            // With zero as its result too, it would keep the length.
            Some(Avl::Max) => {
                vsetvli::new(Gpr::of(granted.map_or_else(|| self.temporary(), Ok)?), zero(), vtype).into()
            }
        };
        self.inst(inst, Context::Plain);
        Ok(granted)
    }

    /// A setting for one of several successors gets a block of its own, so that the other paths do not run it.
    fn end_block<'s>(
        &mut self,
        mut last: RiscvItem,
        settings: impl Iterator<Item = &'s Setting>,
        labels: &mut Buffer,
    ) -> Result<(), Error> {
        let mut detours = Vec::new();
        for setting in settings {
            let Place::Edge(position) = setting.place else { unreachable!("a block's last item needs no state") };
            if let Item::Jump(_) = last {
                self.setting(setting)?;
            } else {
                detours.push((position, labels.label(), setting));
            }
        }
        let targets: Vec<_> = last.successors().collect();
        let detour = |position| detours.iter().find(|detour| detour.0 == position).map_or(targets[position], |it| it.1);
        match &mut last {
            Item::Branch { taken, next, .. } => (*taken, *next) = (detour(0), detour(1)),
            Item::Table(table) if !detours.is_empty() => {
                let all: Vec<_> = (0..targets.len()).map(detour).collect();
                for entry in table.entries.iter_mut().chain([&mut table.default]) {
                    *entry = all[targets.binary_search(entry).expect("the targets have every entry")];
                }
                table.targets = all;
                table.targets.sort_unstable();
            }
            _ => {}
        }
        self.body.items.push(last);
        // The way that falls through comes first.
        for &(position, label, setting) in detours.iter().rev() {
            self.body.items.push(Item::Bind(label));
            self.setting(setting)?;
            self.body.items.push(Item::Jump(targets[position]));
        }
        Ok(())
    }

    fn inst(&mut self, inst: Inst<Virtual>, context: Context) {
        self.body.items.push(Item::Inst { inst, context, is_joined: false });
    }

    fn temporary(&mut self) -> Result<Virtual, Error> {
        self.add_value(RegisterClass::General, Size::Bytes(8))
    }

    fn add_value(&mut self, class: RegisterClass, size: Size) -> Result<Virtual, Error> {
        Error::check_range("number of virtual registers", self.body.values.len() + 1, 0, MAX_VALUES)?;
        Ok(self.body.add_value(class, size, 1))
    }
}
