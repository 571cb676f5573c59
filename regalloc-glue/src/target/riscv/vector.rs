//! Records vector instructions with their [`Config`], for the stage in `vsetvli`.

use opsmith_core::{Operand, RegisterClass, Scaling, VirtualRegister};
use opsmith_riscv::forms::{csrrs, vsetvli};
use opsmith_riscv::registers::{Gpr, Vr, ZERO};
use opsmith_riscv::state::VL;
use opsmith_riscv::{Inst, Lmul, Vtype, csr};

use super::Riscv64;
use crate::error::{Error, VectorError, refusal};
use crate::function::FunctionBuilder;
use crate::isa::{VirtualType, pinned};
use crate::register::{Virtual, WORD};
use crate::vsetvli::{Config, Context, Length, StateAccess, state_access, takes_config, visit};

/// The result and the start value of a reduction. `None` for any other instruction.
fn reduction(inst: &Inst<Virtual>) -> Option<[Virtual; 2]> {
    let mut scalars = [None; 2];
    visit(inst, &mut |operand| match operand {
        Operand::Register(register, usage) if matches!(usage.constraint.group.scaling, Scaling::Scalar(_)) => {
            scalars[usize::from(!usage.access.writes())] = Some(register);
        }
        _ => {}
    });
    Some([scalars[0]?, scalars[1]?])
}

impl FunctionBuilder<'_, Riscv64> {
    /// Appends a vector instruction. The builder makes sure that `vl` and `vtype` are as `config` says.
    ///
    /// A `Vr` is as large a group as its uses need. The fields of a segment are the members of a
    /// [`group`](Self::group).
    pub fn vector(&mut self, config: Config, inst: impl Into<Inst<Virtual>>) -> Result<(), Error> {
        let (inst, features) = (inst.into(), *self.features());
        if !takes_config(&inst) {
            return Err(refusal(&inst, VectorError::TakesNoConfig));
        }
        config.check(|vtype| inst.check_vtype(vtype, &features))?;
        let config = self.with_virtual_length(config)?;
        let may_be_empty = matches!(config.length, Length::Value(_) | Length::Constant(0));
        match reduction(&inst).filter(|_| may_be_empty && !config.keeps_tail) {
            Some(operands) => self.reduce_from_start(config, inst, operands),
            None => self.emit_in(inst, Context::Operation(config)),
        }
    }

    /// At length zero a reduction writes nothing, so its result has to hold the start value already.
    #[inline]
    fn reduce_from_start(
        &mut self,
        config: Config,
        inst: Inst<Virtual>,
        [result, start]: [Virtual; 2],
    ) -> Result<(), Error> {
        let context = Context::Operation(config.tail_undisturbed());
        if result == start {
            return self.emit_in(inst, context);
        }
        // The result register may also be the source or the mask, so the sum is built in a new one.
        let sum = self.value::<Vr>();
        let in_place = inst.map_registers(|register, usage| match usage.constraint.group.scaling {
            Scaling::Scalar(_) => sum.into(),
            _ => register,
        })?;
        self.copy(sum, Vr::view(start))?;
        self.emit_in(in_place, context)?;
        self.copy(Vr::view(result), sum)
    }

    /// A new register with the length that `config` is granted: the step of a strip-mined loop, or VLMAX.
    #[inline]
    pub fn vector_length(&mut self, config: Config) -> Result<Gpr<Virtual>, Error> {
        config.check(|vtype| vtype.check(self.features()))?;
        let (config, granted) = (self.with_virtual_length(config)?, self.value::<Gpr>());
        let placeholder = vsetvli::new(granted, pinned(ZERO), Vtype::new(config.sew, config.lmul.unwrap_or(Lmul::M1)));
        self.emit_in(placeholder.into(), Context::Grant(config)).map(|()| granted)
    }

    /// Appends a fault-only-first load, and returns a new register with the number of elements that it got.
    pub fn vector_until_fault(
        &mut self,
        config: Config,
        load: impl Into<Inst<Virtual>>,
    ) -> Result<Gpr<Virtual>, Error> {
        let load = load.into();
        let StateAccess { reads, writes } = state_access(&load, VL);
        if !(reads && writes) {
            return Err(refusal(&load, VectorError::NotFaultOnlyFirst));
        }
        self.vector(config, load)?;
        let loaded = self.value::<Gpr>();
        self.emit_in(csrrs::new(loaded, csr::VL, pinned(ZERO)).into(), Context::ReadVl).map(|()| loaded)
    }

    /// Copies a length that is in a machine register, because the stage tracks only virtual ones.
    #[inline]
    fn with_virtual_length(&mut self, config: Config) -> Result<Config, Error> {
        let Length::Value(register) = config.length else { return Ok(config) };
        self.note_use(register.into(), RegisterClass::General, WORD)?;
        Ok(match register.value().number() {
            None => config,
            Some(0) => config.length(0),
            Some(_) => {
                let copy = self.value::<Gpr>();
                self.copy(copy, register)?;
                config.length(copy)
            }
        })
    }
}
