//! Vector instructions whose `vl` and `vtype` the builder sets.
//!
//! They are recorded with a [`Config`]. Before allocation, `regions` chooses the open LMULs, `demand` shortens lengths,
//! `placement` decides the `vsetvli`s, and `rewrite` puts them into the body. After it, `moves` makes sure that the
//! allocator's copies have a valid type.

mod by_hand;
mod demand;
pub(super) mod moves;
mod operation;
mod placement;
mod program;
mod regions;
pub(super) mod rewrite;
mod state;

use std::fmt;

use opsmith_core::{Operand, RegisterClass, Scaling, VirtualRegister};
use opsmith_riscv::forms::{csrrs, vsetvli};
use opsmith_riscv::registers::{Gpr, Vr, ZERO};
use opsmith_riscv::{Features, Inst, Lmul, Sew, Vtype, csr};

use super::Riscv64;
use crate::function::refusal;
use crate::{Error, FunctionBuilder, Virtual, VirtualType, pinned};

/// How many elements an instruction is asked to work on. It gets what `vsetvli` grants for that: all of them up to
/// VLMAX, and otherwise at most VLMAX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// This many.
    Constant(u32),
    /// As many as the register says at that point.
    Value(Gpr<Virtual>),
    /// VLMAX.
    Max,
}

impl From<u32> for Length {
    fn from(count: u32) -> Self {
        Self::Constant(count)
    }
}

impl From<Gpr<Virtual>> for Length {
    fn from(register: Gpr<Virtual>) -> Self {
        Self::Value(register)
    }
}

/// What a vector instruction works on: element width, length, policies, and LMUL unless that is left open.
///
/// The elements of a result that a policy leaves agnostic are unspecified, and may have any value. A reduction of no
/// elements gives its start value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Config {
    pub(super) sew: Sew,
    lmul: Option<Lmul>,
    length: Length,
    keeps_tail: bool,
    keeps_masked: bool,
}

impl Config {
    /// Elements of this width, as many as fit, with both policies agnostic and LMUL left open.
    pub const fn new(sew: Sew) -> Self {
        Self { sew, lmul: None, length: Length::Max, keeps_tail: false, keeps_masked: false }
    }

    /// Fixes LMUL.
    pub const fn lmul(self, lmul: Lmul) -> Self {
        Self { lmul: Some(lmul), ..self }
    }

    /// Asks for a constant number of elements, or for as many as a register says.
    pub fn length(self, length: impl Into<Length>) -> Self {
        Self { length: length.into(), ..self }
    }

    /// The result's elements past the length keep their values. At length zero, so does the result of a reduction.
    pub const fn tail_undisturbed(self) -> Self {
        Self { keeps_tail: true, ..self }
    }

    /// The result's elements that the mask leaves out keep their values.
    pub const fn mask_undisturbed(self) -> Self {
        Self { keeps_masked: true, ..self }
    }

    /// Refuses what is wrong at its LMUL, or at every one if that is open.
    fn check(&self, check: impl Fn(Vtype) -> Result<(), opsmith_core::Error>) -> Result<(), opsmith_core::Error> {
        let at = |lmul| check(Vtype::new(self.sew, lmul));
        match self.lmul {
            None if Lmul::ALL.into_iter().any(|lmul| at(lmul).is_ok()) => Ok(()),
            lmul => at(lmul.unwrap_or(Lmul::M1)),
        }
    }
}

/// As in `e32, m?, tu, ma, %3`.
impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let vtype = Vtype::new(self.sew, self.lmul.unwrap_or(Lmul::M1));
        let text = state::with_policies(vtype, self.keeps_tail, self.keeps_masked).to_string();
        f.write_str(&if self.lmul.is_some() { text } else { text.replace("m1", "m?") })?;
        match self.length {
            Length::Constant(count) => write!(f, ", {count}"),
            Length::Value(register) => write!(f, ", {register}"),
            Length::Max => f.write_str(", max"),
        }
    }
}

/// What a recorded instruction has to do with the vector state.
#[derive(Clone, Copy, Debug, Default)]
pub enum Context {
    #[default]
    Plain,
    /// It waits for its configuration.
    Operation(Config),
    /// It stands for whatever gives its first operand the granted length.
    Grant(Config),
    /// It reads the `vl` that the load before it has left.
    Remainder,
    /// Its operands are those of this type.
    Under(Vtype, state::Vlen),
}

/// Whether it reads and whether it writes this part of [`opsmith_riscv::state`].
fn accesses(inst: &Inst<Virtual>, part: u8) -> (bool, bool) {
    let mut found = (false, false);
    inst.visit(|operand| match operand {
        Operand::State(RegisterClass::Control, parts, access) if parts.contains(part) => {
            found = (access.needs_value(), access.writes());
        }
        _ => {}
    });
    found
}

/// The result and the start value, if it is a reduction.
fn reduction(inst: &Inst<Virtual>) -> Option<[Virtual; 2]> {
    let mut scalars = [None; 2];
    inst.visit(|operand| match operand {
        Operand::Register(register, usage) if matches!(usage.constraint.group.scaling, Scaling::Scalar(_)) => {
            scalars[usize::from(!usage.access.writes())] = Some(register);
        }
        _ => {}
    });
    Some([scalars[0]?, scalars[1]?])
}

impl FunctionBuilder<'_, Riscv64> {
    /// Appends a vector instruction, and sees to it that `vl` and `vtype` are as `config` says.
    ///
    /// A `Vr` is as large a group as its uses need. The fields of a segment are the members of a
    /// [`group`](Self::group).
    pub fn vector(&mut self, config: Config, inst: impl Into<Inst<Virtual>>) -> Result<(), Error> {
        let (inst, features) = (inst.into(), self.vector_features());
        if !accesses(&inst, opsmith_riscv::state::VL).0 && !matches!(inst.form().mnemonic(), "vmv.x.s" | "vfmv.f.s")
            || inst.form().mnemonic().starts_with("vset")
            || !inst.form().mnemonic().starts_with('v')
        {
            return Err(refusal(&inst, "it takes no vector configuration: use `emit`"));
        }
        config.check(|vtype| inst.check_vtype(vtype, &features))?;
        let config = self.with_own_length(config)?;
        let may_be_empty = matches!(config.length, Length::Value(_) | Length::Constant(0));
        match reduction(&inst).filter(|_| may_be_empty && !config.keeps_tail) {
            Some(operands) => self.reduce_from_start(config, inst, operands),
            None => self.emit_in(inst, Context::Operation(config)),
        }
    }

    /// At length zero a reduction writes nothing, so its result has to hold the start value already.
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
        // The result may be the source or the mask as well.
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
    pub fn vector_length(&mut self, config: Config) -> Result<Gpr<Virtual>, Error> {
        config.check(|vtype| vtype.check(&self.vector_features()))?;
        let (config, granted) = (self.with_own_length(config)?, self.value::<Gpr>());
        let stand_in = vsetvli::new(granted, pinned(ZERO), Vtype::new(config.sew, config.lmul.unwrap_or(Lmul::M1)));
        self.emit_in(stand_in.into(), Context::Grant(config)).map(|()| granted)
    }

    /// Appends a fault-only-first load, and returns a new register with the number of elements that it got.
    pub fn vector_until_fault(
        &mut self,
        config: Config,
        load: impl Into<Inst<Virtual>>,
    ) -> Result<Gpr<Virtual>, Error> {
        let load = load.into();
        if accesses(&load, opsmith_riscv::state::VL) != (true, true) {
            return Err(refusal(&load, "it is no fault-only-first load"));
        }
        self.vector(config, load)?;
        let loaded = self.value::<Gpr>();
        self.emit_in(csrrs::new(loaded, csr::VL, pinned(ZERO)).into(), Context::Remainder).map(|()| loaded)
    }

    fn vector_features(&self) -> Features {
        *self.frame.registers.features()
    }

    /// The passes follow the values of virtual registers alone.
    fn with_own_length(&mut self, config: Config) -> Result<Config, Error> {
        let Length::Value(register) = config.length else { return Ok(config) };
        self.note_use(register.into(), RegisterClass::General, crate::allocation::Size::Bytes(8))?;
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
