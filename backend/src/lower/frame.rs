//! What a runtime sees of a function's frame and surroundings: the stack limit, the pinned register and symbols.

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{ArgumentPurpose, ExternalName, GlobalValue, GlobalValueData};
use opsmith_core::{RegisterClass, VirtualRegister};
use opsmith_regalloc_glue::{Location, StackLimit, Virtual as Reg};

use super::{Kind, Lowering, Machine};
use crate::error::Error;

impl<M: Machine> Lowering<'_, M> {
    /// Comes right after the prologue.
    pub(super) fn enter_frame(&mut self) -> Result<(), Error> {
        let limit = self.function.stack_limit;
        if limit.is_none() && !self.settings.keeps_frame_pointers {
            return Ok(());
        }
        let is_leaf = !self.plan.has_calls;
        if self.settings.keeps_frame_pointers && is_leaf {
            // The glue sets up the frame pointer in a function that calls, or that names it.
            let unused = self.fresh(Kind::General);
            self.copy(Kind::General, unused, Reg::pinned(RegisterClass::General, M::FRAME_POINTER));
        }
        // As in Cranelift, a function that has no frame to speak of does not even read the limit.
        if let Some(limit) = limit.filter(|_| !is_leaf || !self.slots.is_empty()) {
            let limit = self.stack_limit(limit)?;
            M::check_stack(self, limit);
        }
        Ok(())
    }

    /// The limit is the `vmctx` parameter, or is found by a chain of loads from it.
    fn stack_limit(&mut self, mut global: GlobalValue) -> Result<Reg, Error> {
        let (function, mut loads) = (self.function, Vec::new());
        let invalid = |reason| Error::Invalid(format!("{}: its stack limit {reason}", function.name));
        loop {
            match *function.global_values.get(global).ok_or_else(|| invalid("is not declared"))? {
                GlobalValueData::VMContext => break,
                GlobalValueData::Load { base, offset, flags, global_type: I64 } => {
                    loads.push((flags, offset));
                    global = base;
                }
                _ => return Err(Error::Unsupported("a stack limit other than `vmctx` or a `load.i64`".into())),
            }
        }
        let context =
            function.special_param(ArgumentPurpose::VMContext).filter(|&it| function.dfg.value_type(it) == I64);
        let context = context.ok_or_else(|| invalid("needs an `i64 vmctx` parameter"))?;
        let index = function.signature.special_param_index(ArgumentPurpose::VMContext);
        // The probes of a large frame must not get past the limit, so its prologue makes a check of its own.
        if let Some(Location::Register(base)) = index.map(|index| self.signature.parameters()[index].location) {
            let offsets = loads.iter().rev().map(|&(_, offset)| offset.into()).collect();
            self.builder.set_stack_limit(StackLimit { base: base.number, offsets, trap_below: M::trap_below });
        }
        let start = self.tables.registers[context.index()].expect("the parameters have their registers");
        Ok(loads.into_iter().rev().fold(start, |base, (flags, offset)| {
            self.expect_trap(flags);
            M::load_pointer(self, base, offset.into())
        }))
    }

    /// Refuses an instruction that is valid only with a setting.
    pub fn require(&mut self, is_set: bool, instructions: &str, setting: &str) {
        if !is_set {
            let reason = format!("{}: {instructions} the setting `{setting}`", self.function.name);
            self.check::<()>(Err(Error::Invalid(reason)));
        }
    }

    /// The address of a function or of data, in a new register.
    pub fn address_of(&mut self, name: &ExternalName, is_colocated: bool) -> Result<Reg, Error> {
        let (address, is_foreign) = (self.fresh(Kind::General), self.settings.is_pic && !is_colocated);
        if is_foreign && let Some(word) = self.callees.address_word(self.function, name)? {
            self.builder.address(address, word)?;
            return Ok(M::load_pointer(self, address, 0));
        }
        self.builder.address(address, self.callees.find(self.function, name)?)?;
        Ok(address)
    }
}
