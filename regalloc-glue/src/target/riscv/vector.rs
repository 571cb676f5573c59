//! Records vector instructions with their [`Config`], for the stage in `vsetvli`.

use opsmith_core::internal::builder::Call;
use opsmith_core::{Operand, RegisterClass, Scaling, VirtualRegister};
use opsmith_riscv::builder::IntoOperand;
use opsmith_riscv::forms::{csrrs, vsetvli};
use opsmith_riscv::registers::{Gpr, Vr, ZERO};
use opsmith_riscv::state::VL;
use opsmith_riscv::{Emit, Features, Inst, Lmul, Vtype, csr};

use super::Riscv64;
use crate::error::{Error, VectorError, refusal};
use crate::function::FunctionBuilder;
use crate::isa::{VirtualType, pinned};
use crate::register::{Virtual, WORD};
use crate::target::mnemonics::Untraced;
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

fn is_fault_only_first(inst: &Inst<Virtual>) -> bool {
    let StateAccess { reads, writes } = state_access(inst, VL);
    reads && writes
}

/// A function builder with a [`Config`], from [`FunctionBuilder::with_config`].
///
/// It has every mnemonic method. An instruction that depends on `vl` or `vtype` goes to
/// [`vector`](FunctionBuilder::vector), and any other is appended as it is.
#[derive(Debug)]
#[must_use = "only the instructions that go through it get the configuration"]
pub struct Configured<'f, 'a> {
    f: &'f mut FunctionBuilder<'a, Riscv64>,
    config: Config,
    /// Whether the latest instruction is a fault-only-first load.
    is_after_load: bool,
}

impl Configured<'_, '_> {
    /// A new register with the number of elements that the fault-only-first load just before has got.
    #[inline]
    #[track_caller]
    pub fn loaded_length(&mut self) -> Result<Gpr<Virtual>, Error> {
        let is_after_load = std::mem::take(&mut self.is_after_load);
        self.f.traced(|f| if is_after_load { f.read_vl() } else { Err(VectorError::NoLoadBefore.into()) })
    }
}

impl Emit for Configured<'_, '_> {
    type Register = Virtual;
    type Error = Error;

    fn target_features(&self) -> Option<&Features> {
        Some(self.f.features())
    }

    #[inline]
    #[track_caller]
    fn emit_inst(&mut self, inst: Inst<Virtual>) -> Result<(), Error> {
        if takes_config(&inst) { self.f.vector(self.config, inst) } else { self.f.emit_inst(inst) }?;
        self.is_after_load = takes_config(&inst) && is_fault_only_first(&inst);
        Ok(())
    }

    #[track_caller]
    fn emit_call<C: Call>(
        &mut self,
        a: impl IntoOperand<Virtual>,
        b: impl IntoOperand<Virtual>,
        c: impl IntoOperand<Virtual>,
        d: impl IntoOperand<Virtual>,
    ) -> Result<(), Error> {
        let mark = self.f.mark();
        let result = Untraced(self).emit_call::<C>(a, b, c, d);
        self.f.trace(mark, result)
    }
}

impl<'a> FunctionBuilder<'a, Riscv64> {
    /// Appends a vector instruction. The builder makes sure that `vl` and `vtype` are as `config` says.
    ///
    /// A `Vr` is as large a group as its uses need. The fields of a segment are the members of a
    /// [`group`](Self::group).
    #[track_caller]
    pub fn vector(&mut self, config: Config, inst: impl Into<Inst<Virtual>>) -> Result<(), Error> {
        self.traced(|f| {
            let (inst, features) = (inst.into(), *f.features());
            if !takes_config(&inst) {
                return Err(refusal(&inst, VectorError::TakesNoConfig));
            }
            config.check(|vtype| inst.check_vtype(vtype, &features))?;
            let config = f.with_virtual_length(config)?;
            let may_be_empty = matches!(config.length, Length::Value(_) | Length::Constant(0));
            match reduction(&inst).filter(|_| may_be_empty && !config.keeps_tail) {
                Some(operands) => f.reduce_from_start(config, inst, operands),
                None => f.emit_in(inst, Context::Operation(config)),
            }
        })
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
    #[track_caller]
    pub fn vector_length(&mut self, config: Config) -> Result<Gpr<Virtual>, Error> {
        self.traced(|f| {
            config.check(|vtype| vtype.check(f.features()))?;
            let (config, granted) = (f.with_virtual_length(config)?, f.value::<Gpr>());
            let placeholder =
                vsetvli::new(granted, pinned(ZERO), Vtype::new(config.sew, config.lmul.unwrap_or(Lmul::M1)));
            f.emit_in(placeholder.into(), Context::Grant(config)).map(|()| granted)
        })
    }

    /// Appends a fault-only-first load, and returns a new register with the number of elements that it got.
    #[track_caller]
    pub fn vector_until_fault(
        &mut self,
        config: Config,
        load: impl Into<Inst<Virtual>>,
    ) -> Result<Gpr<Virtual>, Error> {
        self.traced(|f| {
            let load = load.into();
            if !is_fault_only_first(&load) {
                return Err(refusal(&load, VectorError::NotFaultOnlyFirst));
            }
            f.vector(config, load)?;
            f.read_vl()
        })
    }

    #[inline]
    fn read_vl(&mut self) -> Result<Gpr<Virtual>, Error> {
        let loaded = self.value::<Gpr>();
        self.emit_in(csrrs::new(loaded, csr::VL, pinned(ZERO)).into(), Context::ReadVl).map(|()| loaded)
    }

    /// The mnemonic methods under `config`: `f.with_config(words).vadd_vv(sum, sum, x)?`.
    pub fn with_config(&mut self, config: Config) -> Configured<'_, 'a> {
        Configured { f: self, config, is_after_load: false }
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
