//! The fast path of `opsmith-backend`, whose rules give each register its class and set the flags before they read them.
//!
//! Most instructions are [`Plain`]. The effects of such a form are looked at once, and after that no step walks its table
//! until it is encoded.

use opsmith_core::internal::watch::Traits;
use opsmith_core::internal::{PLAIN_OPERANDS, Plain};
use opsmith_core::{FeatureSet, Label, Operand, RegisterClass, Role, TrapCode};
use opsmith_regalloc::{Size, ValueId};

use super::clobbers::LocalFlags;
use super::problem::Pool;
use super::{FunctionBuilder, size_of_use, size_of_view};
use crate::ir::{Item, PlainItem};
use crate::isa::{BuilderOps, ContextOf, Isa, RegisterType};
use crate::register::{Virtual, WORD, WORD_BYTES};

/// A program uses few forms, so a table of this size has few collisions.
const KNOWN_FORMS: usize = 251;

#[derive(Clone, Copy)]
struct Form {
    key: u32,
    /// Whether the target has it, and it touches nothing but its operands, memory and the flags.
    is_plain: bool,
    /// Whether it may ignore a register that it gets twice.
    has_idiom: bool,
    accesses_memory: bool,
    traits: Traits,
    /// The widest view of a register outside the general family.
    widest: Option<Size>,
}

/// A direct-mapped cache, for one target.
pub(super) struct KnownForms<I: Isa> {
    target: Option<FeatureSet<I::Feature>>,
    forms: Vec<Option<Form>>,
}

impl<I: Isa> Default for KnownForms<I> {
    fn default() -> Self {
        Self { target: None, forms: Vec::new() }
    }
}

#[doc(hidden)]
impl<I: Isa> FunctionBuilder<'_, I> {
    /// Lets [`try_plain`](Self::try_plain) succeed, unless the pool has registers that some ordinary operand refuses.
    pub fn expect_plain(&mut self) {
        let (pool, target) = (Pool::of(self.frame.registers), Some(*self.frame.registers.features()));
        self.takes_plain = I::Ops::ORDINARY.iter().all(|&(class, taken)| pool.0[class] & !taken.0 == 0);
        if let Some(known) = self.workspace.as_mut().map(|it| &mut it.forms).filter(|it| it.target != target) {
            *known = KnownForms { target, forms: vec![None; KNOWN_FORMS] };
        }
    }

    /// Appends the instruction if the fast path takes it. One that accesses memory takes `trap`.
    #[inline]
    pub fn try_plain(&mut self, plain: &Plain<Virtual>, trap: &mut Option<TrapCode>) -> bool {
        let (&Plain { mut bare, first, count, input, .. }, mut values) = (plain, [ValueId(0); PLAIN_OPERANDS]);
        let registers = &plain.registers[..usize::from(count).min(PLAIN_OPERANDS)];
        for (index, register) in registers.iter().enumerate() {
            match register.value_id() {
                Some(value) if self.body.values.get(value).is_some() => values[index] = value,
                _ => return false,
            }
        }
        let Some(form) = self.form_of(plain).filter(|form| form.is_plain) else { return false };
        if form.has_idiom && (1..registers.len()).any(|index| values[..index].contains(&values[index])) {
            return false;
        }
        if first == Role::Reuse && input.value_id().is_none_or(|value| self.body.values.get(value).is_none()) {
            return false;
        }
        if let Some(widest) = form.widest {
            for &value in &values[..registers.len()] {
                let info = &mut self.body.values[value];
                info.size = if info.class == RegisterClass::General { info.size } else { info.size.max(widest) };
            }
        }
        if first == Role::Reuse {
            let size = self.body.values[values[0]].size;
            self.push_unlocated(Item::Copy { to: registers[0], from: input, count: 1, size });
            if let Some(info) = input.value_id().and_then(|value| self.body.values.get_mut(value)) {
                info.size = info.size.max(size);
            }
        }
        if form.accesses_memory && trap.is_some() {
            bare.trap = trap.take();
        }
        let source = self.source.filter(|_| std::mem::take(&mut self.is_source_new));
        self.push_unlocated(Item::Plain(PlainItem { bare, values, count, first, source }));
        self.body.summary.traits = self.body.summary.traits | form.traits;
        self.flags = LocalFlags::ALL_SET;
        true
    }

    #[inline]
    fn form_of(&mut self, plain: &Plain<Virtual>) -> Option<Form> {
        let known = &mut self.workspace.as_mut().filter(|_| self.takes_plain)?.forms;
        let entry = known.forms.get_mut(plain.bare.key as usize % KNOWN_FORMS)?;
        if entry.is_none_or(|form| form.key != plain.bare.key) {
            *entry = examine::<I>(plain, self.frame.registers.features());
        }
        *entry
    }

    /// As [`value`](Self::value), for a type that the target is known to have.
    #[inline]
    pub fn plain_value<T: RegisterType<Isa = I>>(&mut self) -> Virtual {
        self.add_value(T::CLASS, size_of_view::<T>(), 1)
    }

    /// Copies a general register, and returns false if it is not a virtual one.
    #[inline]
    pub fn try_plain_copy(&mut self, to: Virtual, from: Virtual) -> bool {
        let is_own =
            [to, from].iter().all(|it| it.value_id().is_some_and(|value| self.body.values.get(value).is_some()));
        if is_own {
            self.push_unlocated(Item::Copy { to, from, count: 1, size: WORD });
        }
        is_own
    }

    /// A new general register with these bits.
    #[inline]
    pub fn plain_constant(&mut self, bits: u64) -> Virtual {
        let to = self.add_value(RegisterClass::General, WORD, 1);
        if to.value_id().is_some_and(|value| self.body.values.get(value).is_some()) {
            self.push_unlocated(Item::Constant { to, bits: bits.into(), bytes: WORD_BYTES });
        }
        to
    }

    /// Ends the block with a jump if the flags meet the condition with this code, on x86-64 or AArch64.
    #[inline]
    pub fn plain_branch(&mut self, condition: u8, taken: Label) {
        let next = self.a.label();
        self.push(Item::FlagBranch { condition, taken, next });
        self.body.items.push(Item::Bind(next));
        self.fall_through = Some(next);
    }

    /// As [`jump`](Self::jump), but it stays at the source position of the instruction before it.
    #[inline]
    pub fn plain_jump(&mut self, target: Label) {
        let is_source_new = std::mem::take(&mut self.is_source_new);
        self.jump(target);
        self.is_source_new = is_source_new;
    }

    /// As [`source`](Self::source), where the file is the same each time.
    #[inline]
    pub fn source_line(&mut self, file: &str, line: u32) {
        match self.source.and_then(|source| source.at_line(line)) {
            None => self.source(file, line, 0),
            source => (self.source, self.is_source_new) = (source, true),
        }
    }
}

#[cold]
fn examine<I: Isa>(plain: &Plain<Virtual>, target: &FeatureSet<I::Feature>) -> Option<Form> {
    let inst = I::Ops::from_bare(plain.bare, &plain.registers)?;
    let traits = I::Ops::summarize(&inst).traits;
    let is_special = traits.has(Traits::SYSTEM_CALL | Traits::MODE_CHANGE | Traits::PREFIX | Traits::PLAIN_RETURN);
    let is_plain = !is_special && I::Ops::check_available(&inst, target).is_ok();
    let repeated = I::Ops::from_bare(plain.bare, &[plain.registers[0]; PLAIN_OPERANDS]);
    let has_idiom = repeated.is_none_or(|inst| I::Ops::ignored_inputs(&inst).ids != 0);
    let mut form = Form { key: plain.bare.key, is_plain, has_idiom, accesses_memory: false, traits, widest: None };
    I::Ops::visit(&inst, ContextOf::<I>::default(), &mut |operand| match operand {
        Operand::Register(_, usage) if usage.class == RegisterClass::General => {}
        Operand::Register(_, usage) if !I::Ops::BOXES_FLOATS => form.widest = form.widest.max(Some(size_of_use(usage))),
        Operand::Memory(_) => form.accesses_memory = true,
        Operand::Flags(_) if I::Ops::STATUS_FLAGS != 0 => {}
        Operand::Trap(_) => {}
        _ => form.is_plain = false,
    });
    Some(form)
}
