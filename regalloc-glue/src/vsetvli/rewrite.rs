//! Rewrites a body so that it has explicit `vsetvli`s, and values as large as their register groups.

use opsmith_core::{Buffer, Label, RegisterClass};
use opsmith_regalloc::{Size, ValueId};
use opsmith_riscv::forms::{vsetivli, vsetvli};
use opsmith_riscv::registers::Gpr;
use opsmith_riscv::{Inst, Vtype};

use super::config::Context;
use super::demand::executions;
use super::operation::Execution;
use super::placement::{Event, InsertionPoint, Vsetvli, place};
use super::program::{Avl, Program, RegId, Step};
use super::state::{LengthSlack, Requirement, Vlen, VtypeSet, ratio, with_policies};
use super::{MAX_GROUP_REGISTERS, RiscvBody, RiscvItem, zero};
use crate::error::{Error, VectorError};
use crate::ir::{Body, Item};
use crate::register::{MAX_VALUES, Virtual, WORD, WORD_BYTES};

/// `vsetivli` has a 5-bit AVL.
const MAX_IMMEDIATE_AVL: u32 = 31;

pub(super) struct Rewritten {
    pub body: RiscvBody,
    /// By new item, the step that it comes from.
    pub origins: Vec<usize>,
}

/// An operation's use of a value as a register group.
#[derive(Clone, Copy)]
struct GroupUse {
    value: ValueId,
    /// The registers of one field.
    width: u8,
    fields: u8,
    step: usize,
}

/// A new block on a split edge, for a `vsetvli` that only this edge is to run.
struct EdgeBlock<'s> {
    /// The position of the edge among the successors.
    position: usize,
    label: Label,
    setting: &'s Vsetvli,
}

/// `vtypes` has, by step, the type of each operation and grant.
pub(super) fn rewrite(
    body: &RiscvBody,
    program: &Program<'_>,
    vtypes: &[Option<Vtype>],
    vlen: Vlen,
    labels: &mut Buffer,
) -> Result<Rewritten, Error> {
    let executions = executions(program, vtypes, vlen);
    let events = (0..program.block_count()).map(|block| events(program, block, vtypes, &executions, vlen));
    let vsetvlis = place(program, &events.collect::<Vec<_>>(), vlen);

    let mut out = Rewriter {
        program,
        vlen,
        body: Body {
            values: body.values.clone(),
            items: Vec::new(),
            sites: Vec::new(),
            summary: body.summary.clone(),
            write_name: body.write_name,
            from_bare: body.from_bare,
        },
    };
    out.size_groups(body, vtypes)?;
    let mut origins = Vec::new();
    for (block, vsetvlis) in vsetvlis.iter().enumerate() {
        let mut vsetvlis = vsetvlis.iter().peekable();
        // The register with the length that the latest granting `vsetvli` has written.
        let mut granted = None;
        for index in program.range(block) {
            if let Some(setting) = vsetvlis.next_if(|setting| setting.place == InsertionPoint::Step(index)) {
                granted = out.setting(setting)?.or(granted);
            }
            match (body.items[index].clone(), &program.steps[index], vtypes[index]) {
                (Item::Inst { inst, .. }, Step::Operation { .. }, Some(vtype)) => {
                    out.operation(inst, &program.steps[index], vtype, executions[index]);
                }
                (_, &Step::Grant { result, .. }, _) => {
                    let to = program.virtuals[result];
                    let copy = granted.filter(|&from| from != to);
                    out.body.items.extend(copy.map(|from| Item::Copy { to, from, count: 1, size: WORD }));
                }
                (Item::Copy { to, from, .. }, Step::Move { .. }, _) => out.copy(to, from)?,
                (Item::Copy { to, from, .. }, ..) if out.width(to).max(out.width(from)) > 1 => {
                    return Err(body.refuse(index, VectorError::MachineGroupCopy));
                }
                (Item::Undefined { to, count }, ..) => {
                    out.body.items.push(Item::Undefined { to, count: count * out.width(to) })
                }
                (item, ..) if item.ends_block() => out.end_block(item, vsetvlis.by_ref(), labels)?,
                (item, ..) => out.body.items.push(item),
            }
            origins.resize(out.body.items.len(), index);
        }
    }
    out.body.sites = origins.iter().map_while(|&index| body.site(index)).collect();
    Ok(Rewritten { body: out.body, origins })
}

fn events(
    program: &Program<'_>,
    block: usize,
    vtypes: &[Option<Vtype>],
    executions: &[Option<Execution>],
    vlen: Vlen,
) -> Vec<(usize, Event)> {
    let mut events = Vec::new();
    for index in program.range(block) {
        let (step, mut add) = (&program.steps[index], |event| events.push((index, event)));
        match (step, vtypes[index], executions[index]) {
            (Step::Operation { operation, granted, .. }, Some(vtype), Some(execution)) => {
                add(Event::Use(operation.requirement(vtype, execution, vlen)));
                if operation.is_fault_only_first {
                    add(Event::FaultOnlyFirst(*granted));
                    continue;
                }
            }
            (&Step::Grant { request, valid, result }, Some(preferred), _) => {
                let types = valid
                    .iter()
                    .filter(|&vtype| ratio(vtype) == ratio(preferred))
                    .map(VtypeSet::with_stricter_policies)
                    .collect();
                add(Event::Grant(
                    Requirement { types, preferred, length: request.length, slack: LengthSlack::None },
                    result,
                ));
                continue;
            }
            (Step::Other { clobbers_state: true, .. }, ..) => add(Event::Clobber),
            _ => {}
        }
        let source = if let Step::Assign { from, .. } = *step { Some(from) } else { None };
        let lengths = step.scalar_writes().iter().filter(|&&register| program.is_length[register]);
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
    fn value_of(&self, register: RegId) -> ValueId {
        self.program.virtuals[register].value_id().expect("it is virtual")
    }

    fn width(&self, register: Virtual) -> u8 {
        register.value_id().map_or(1, |value| self.body.values[value].width)
    }

    /// Sizes each vector value for the largest register group that an operation uses it as. The target of a copy is at
    /// least as large as its source.
    fn size_groups(&mut self, original: &RiscvBody, vtypes: &[Option<Vtype>]) -> Result<(), Error> {
        let (mut uses, mut copies) = (Vec::new(), vec![Vec::new(); self.body.values.len()]);
        for (index, step) in self.program.steps.iter().enumerate() {
            match (step, vtypes[index]) {
                (Step::Operation { operation, .. }, Some(vtype)) => {
                    uses.extend(operation.operands.iter().filter_map(|it| {
                        Some(GroupUse {
                            value: self.value_of(it.register?),
                            width: it.registers(vtype),
                            fields: it.fields,
                            step: index,
                        })
                    }))
                }
                (&Step::Move { to, from }, _) => copies[self.value_of(from).0 as usize].push(self.value_of(to)),
                _ => {}
            }
        }
        let mut pending: Vec<_> = uses.iter().map(|it| (it.value, it.width)).collect();
        while let Some((value, width)) = pending.pop() {
            let info = &mut self.body.values[value];
            if width > info.width {
                (info.width, info.alignment) = (width, info.alignment.max(width));
                pending.extend(copies[value.0 as usize].iter().map(|&to| (to, width)));
            }
        }
        for GroupUse { value, width, fields, step: index } in uses {
            let info = self.body.values[value];
            if fields > 1 && width != info.width {
                let reason = VectorError::FieldSize { here: width, elsewhere: info.width };
                return Err(original.refuse(index, reason));
            }
            let total = u32::from(info.count) * u32::from(info.width);
            if info.width > 1 && total > MAX_GROUP_REGISTERS.into() {
                return Err(original.refuse(index, VectorError::TupleTooLarge(total)));
            }
        }
        Ok(())
    }

    fn operation(&mut self, inst: Inst<Virtual>, step: &Step, vtype: Vtype, execution: Option<Execution>) {
        let Step::Operation { operation, .. } = step else { return };
        let keeps_old = execution.is_some_and(|execution| execution.keeps_old);
        // If the value is larger than this result, its other registers are part of the agnostic tail. They get a def,
        // so that they are not live before it.
        if let Some((result, register)) = operation.result().and_then(|result| Some((result, result.register?)))
            && !keeps_old
            && !operation.operands.iter().any(|it| it.is_read && it.members().any(|member| member == register))
        {
            let to = self.program.virtuals[register];
            if result.registers(vtype) < self.width(to) {
                self.body.items.push(Item::Undefined { to, count: self.width(to) });
            }
        }
        self.inst(
            inst,
            Context::Configured(with_policies(vtype, keeps_old, operation.request.keeps_masked), self.vlen),
        );
    }

    /// Copies a vector. The allocator cannot copy a group within one value, so a copy between two fields of a tuple
    /// goes through a temporary.
    fn copy(&mut self, to: Virtual, mut from: Virtual) -> Result<(), Error> {
        let (count, size) = (self.width(from), Size::Scalable);
        if count > 1 && to.value_id() == from.value_id() {
            let between = self.add_value(RegisterClass::Vector, size)?;
            let info = &mut self.body.values[between.value_id().expect("it is virtual")];
            (info.width, info.alignment) = (count, count);
            self.body.items.push(Item::Copy { to: between, from, count, size });
            from = between;
        }
        // The other registers of a larger target get a def, so that they are not live before the copy.
        if count < self.width(to) {
            self.body.items.push(Item::Undefined { to, count: self.width(to) });
        }
        self.body.items.push(Item::Copy { to, from, count, size });
        Ok(())
    }

    /// Returns the register that gets the granted length, if a step asks for that.
    fn setting(&mut self, setting: &Vsetvli) -> Result<Option<Virtual>, Error> {
        let Vsetvli { place, vtype, length, ref grants } = *setting;
        let granted = match (&grants[..], place) {
            ([], _) => None,
            (&[only], InsertionPoint::Step(own)) if only == own => {
                self.program.steps[only].granted().map(|result| self.program.virtuals[result])
            }
            _ => Some(self.temporary()?),
        };
        let result = granted.map_or(zero(), Gpr::of);
        let inst: Inst<Virtual> = match length {
            None => vsetvli::new(zero(), zero(), vtype).into(),
            Some(Avl::Constant(count @ ..=MAX_IMMEDIATE_AVL)) => vsetivli::new(result, count as i32, vtype).into(),
            Some(Avl::Constant(count)) => {
                let to = self.temporary()?;
                self.body.items.push(Item::Constant { to, bits: count.into(), bytes: WORD_BYTES });
                vsetvli::new(result, Gpr::of(to), vtype).into()
            }
            Some(Avl::Value(from)) => vsetvli::new(result, Gpr::of(self.program.virtuals[from]), vtype).into(),
            // `vsetvli zero, zero` would keep `vl`, so VLMAX needs a real destination.
            Some(Avl::Max) => {
                vsetvli::new(Gpr::of(granted.map_or_else(|| self.temporary(), Ok)?), zero(), vtype).into()
            }
        };
        self.inst(inst, Context::Plain);
        Ok(granted)
    }

    /// Appends a block's last item with the `vsetvli`s of its edges. Where there are several successors, such an edge
    /// is split, so that the other paths do not run it.
    fn end_block<'s>(
        &mut self,
        mut last: RiscvItem,
        vsetvlis: impl Iterator<Item = &'s Vsetvli>,
        labels: &mut Buffer,
    ) -> Result<(), Error> {
        let mut edge_blocks = Vec::new();
        for setting in vsetvlis {
            let InsertionPoint::Edge(position) = setting.place else {
                unreachable!("a block's last item needs no state")
            };
            if let Item::Jump(_) = last {
                self.setting(setting)?;
            } else {
                edge_blocks.push(EdgeBlock { position, label: labels.label(), setting });
            }
        }
        let targets: Vec<_> = last.successors().collect();
        let edge_block =
            |position| edge_blocks.iter().find(|it| it.position == position).map_or(targets[position], |it| it.label);
        match &mut last {
            Item::Branch { taken, next, .. } => (*taken, *next) = (edge_block(0), edge_block(1)),
            Item::Dispatch(dispatch) => edge_blocks.iter().for_each(|it| dispatch.targets[it.position] = it.label),
            Item::Table(table) if !edge_blocks.is_empty() => {
                let all: Vec<_> = (0..targets.len()).map(edge_block).collect();
                for entry in table.entries.iter_mut().chain([&mut table.default]) {
                    *entry = all[targets.binary_search(entry).expect("the targets have every entry")];
                }
                table.targets = all;
                crate::ir::sort_labels(&mut table.targets);
            }
            _ => {}
        }
        self.body.items.push(last);
        // The fall-through edge comes first.
        for &EdgeBlock { position, label, setting } in edge_blocks.iter().rev() {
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
        self.add_value(RegisterClass::General, WORD)
    }

    fn add_value(&mut self, class: RegisterClass, size: Size) -> Result<Virtual, Error> {
        Error::check_range("number of virtual registers", self.body.values.len() + 1, 0, MAX_VALUES)?;
        Ok(self.body.add_value(class, size, 1))
    }
}
