//! The idioms that ignore an input, such as `xor` of a register with itself.

use opsmith_core::internal::IgnoredInputs;
use opsmith_core::{Access, Register};

use crate::body::{MASKED, ZEROING};
use crate::inst::Inst;
use crate::registers::{AnyRegister, RegisterKind};
use crate::signature::Parameter;

/// The rows of a truth table of three sources. The first source is the top bit of a row's number.
const TRUTH_TABLE_ROWS: u8 = 8;

#[doc(hidden)]
impl<R: Register + PartialEq> Inst<R> {
    /// The register operands whose values do not matter.
    #[inline]
    pub fn ignored_inputs(&self) -> IgnoredInputs {
        match self.form().signature() {
            signature if signature.cancels => self.cancelled_inputs(),
            signature if signature.has_truth_table => self.inputs_outside_truth_table(),
            _ => IgnoredInputs::NONE,
        }
    }

    /// The operands that are read and can be a register, each with its register unless it is memory.
    fn sources(&self) -> impl Iterator<Item = (&'static Parameter, Option<AnyRegister<R>>)> {
        let body = self.body();
        let sources = self.form().signature().arguments().filter(|it| it.has_register() && it.access.needs_value());
        sources.map(move |source| (source, (!body.is_memory(source)).then(|| body.register(source))))
    }

    fn cancelled_inputs(&self) -> IgnoredInputs {
        let mut sources = self.sources();
        let (Some((first, Some(left))), Some((second, Some(right)))) = (sources.next(), sources.next()) else {
            return IgnoredInputs::NONE;
        };
        if left != right {
            return IgnoredInputs::NONE;
        }
        // Only VEX, EVEX and 32-bit operations clear the rest of their destination.
        let replaced_bytes = match left.kind {
            _ if first.access == Access::Read => None,
            RegisterKind::Gpr32 | RegisterKind::Gpr64 => None,
            RegisterKind::Gpr8High => Some(0),
            kind => Some(kind.bytes()),
        };
        IgnoredInputs { replaced_bytes, ..IgnoredInputs::pair(first.place, second.place) }
    }

    fn inputs_outside_truth_table(&self) -> IgnoredInputs {
        let body = self.body();
        let table = body.scalars.immediate() as u8;
        // The bits of a row's number that stand for `register`. They are all clear or all set in a row that can occur.
        let columns = |register| self.sources().fold(0, |bits, (_, it)| bits << 1 | u8::from(it == register));
        let can_occur = |row: u8| self.sources().all(|(_, it)| [0, columns(it)].contains(&(row & columns(it))));
        let matters = |register| {
            let mut rows = (0..TRUTH_TABLE_ROWS).filter(|&row| can_occur(row));
            rows.any(|row| (table >> row ^ table >> (row ^ columns(register))) & 1 != 0)
        };
        let merges = body.scalars.marks() & (MASKED | ZEROING) == MASKED;
        let ignored = self.sources().filter(|&(source, register)| {
            register.is_some() && !(merges && source.access.writes()) && !matters(register)
        });
        IgnoredInputs { ids: ignored.fold(0, |ids, (source, _)| ids | 1 << source.place), ..IgnoredInputs::NONE }
    }
}
