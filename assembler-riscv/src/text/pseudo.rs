//! The pseudo-instructions that are not plain aliases, because they can become several instructions or depend on a
//! value.

use opsmith_core::Error;
use opsmith_core::internal::text::{Names, Value};

use super::operand::Failure;
use super::{Pending, Statement, abi};
use crate::branch::tail_register;
use crate::encode::I_TYPE;
use crate::features::Feature;
use crate::forms::*;
use crate::registers::{Gpr, RA, ZERO};

type Outcome<'a> = Result<(), Failure<'a>>;

#[derive(Clone, Copy)]
pub(super) enum Pseudo {
    Number,
    /// `la`, which goes through the global offset table after `.option pic`.
    Address,
    /// `auipc` with this operator, and then a load or else an addition.
    Pair {
        operator: &'static str,
        loads: bool,
    },
    Call,
    Tail,
    Jump,
    /// Extends from this many bits, with the sign or without. A target with any of the features has one instruction for
    /// it.
    Extend(i32, bool, &'static [Feature]),
    Comparison,
}

const LOCAL_ADDRESS: Pseudo = Pseudo::Pair { operator: "pcrel_hi", loads: false };
const GLOBAL_ADDRESS: Pseudo = Pseudo::Pair { operator: "got_pcrel_hi", loads: true };

#[rustfmt::skip]
pub(super) static NAMES: Names<Pseudo, 256> = Names::new(&[
    ("li", Pseudo::Number), ("la", Pseudo::Address), ("lla", LOCAL_ADDRESS), ("lga", GLOBAL_ADDRESS),
    ("call", Pseudo::Call), ("tail", Pseudo::Tail), ("jump", Pseudo::Jump),
    ("la.tls.ie", Pseudo::Pair { operator: "tls_ie_pcrel_hi", loads: true }),
    ("la.tls.gd", Pseudo::Pair { operator: "tls_gd_pcrel_hi", loads: false }),
    ("sext.b", Pseudo::Extend(8, true, &[Feature::ZBB])),
    ("sext.h", Pseudo::Extend(16, true, &[Feature::ZBB])),
    ("zext.h", Pseudo::Extend(16, false, &[Feature::ZBB, Feature::ZBKB])),
    ("zext.w", Pseudo::Extend(32, false, &[Feature::ZBA])),
    ("vmslt.vi", Pseudo::Comparison), ("vmsge.vi", Pseudo::Comparison), ("vmsge.vx", Pseudo::Comparison),
    ("vmsltu.vi", Pseudo::Comparison), ("vmsgeu.vi", Pseudo::Comparison), ("vmsgeu.vx", Pseudo::Comparison),
]);

impl<'a> Statement<'_, 'a> {
    pub(super) fn pseudo(&mut self, mnemonic: &str) -> Option<Outcome<'a>> {
        Some(match *NAMES.find(mnemonic)? {
            (_, Pseudo::Number) => self.load_number(),
            (_, Pseudo::Address) => return self.pseudo(if self.options.is_pic { "lga" } else { "lla" }),
            (_, Pseudo::Pair { operator, loads }) => self.load_address(operator, loads),
            (_, Pseudo::Call) => self.call(),
            (_, Pseudo::Tail) => self.label().and_then(|target| self.far_jump(ZERO, tail_register(self.named), target)),
            (_, Pseudo::Jump) => self.jump(),
            (_, Pseudo::Extend(bits, is_signed, features)) if !features.iter().any(|&it| self.named.contains(it)) => {
                self.extend(bits, is_signed)
            }
            #[cfg(feature = "vector")]
            (name, Pseudo::Comparison) => return self.comparison(name),
            _ => return None,
        })
    }

    fn destination(&mut self) -> Result<Gpr, Failure<'a>> {
        let rd = self.gpr()?;
        self.comma().map(|()| rd)
    }

    fn label(&mut self) -> Result<Value, Failure<'a>> {
        let before = self.reader.cursor;
        Some(self.address()?).filter(|value| value.as_number().is_none()).ok_or(Failure::Mismatch(before, "a label"))
    }

    fn load(&mut self, rd: Gpr, value: i64) -> Outcome<'a> {
        crate::li(rd, value, self.named).try_for_each(|inst| self.append(inst))
    }

    fn load_number(&mut self) -> Outcome<'a> {
        let rd = self.destination()?;
        let number = self.number_for(&I_TYPE, <addi>::ID)?;
        match self.pending {
            None => self.load(rd, number),
            // Its length cannot wait for its value, so it is one instruction, as in LLVM.
            Some(Pending::Number(value, _)) => {
                self.append_late(value, move |number| Ok(addi::new(rd, ZERO, I_TYPE.check_value(number)?).into()));
                Ok(())
            }
            Some(_) => self.append(addi::new(rd, ZERO, 0)),
        }
    }

    fn load_address(&mut self, operator: &str, loads: bool) -> Outcome<'a> {
        let (rd, value, field) = (self.destination()?, self.address()?, abi::pair(operator, false));
        match value.as_number() {
            Some(_) if operator.starts_with("tls") => {
                Err(self.refused(Error::invalid("this takes a thread-local symbol")))
            }
            Some(number) => self.load(rd, number as i64),
            None if loads => self.append_after_auipc(ld::new(rd, rd + 0), field, value),
            None => self.append_after_auipc(addi::new(rd, rd, 0), field, value),
        }
    }

    fn far_jump(&mut self, link: Gpr, base: Gpr, target: Value) -> Outcome<'a> {
        self.append_after_auipc(jalr::new(link, base + 0), abi::CALL_FIELD, target)
    }

    /// `call label`, or `call rd, label`.
    fn call(&mut self) -> Outcome<'a> {
        let before = self.reader.cursor;
        let link = self.destination().unwrap_or_else(|_| {
            self.reader.cursor = before;
            RA
        });
        let target = self.label()?;
        self.far_jump(link, link, target)
    }

    /// `jump label, scratch`
    fn jump(&mut self) -> Outcome<'a> {
        let target = self.label()?;
        self.comma()?;
        let scratch = self.gpr()?;
        self.far_jump(ZERO, scratch, target)
    }

    fn extend(&mut self, bits: i32, is_signed: bool) -> Outcome<'a> {
        let (rd, rs) = (self.destination()?, self.gpr()?);
        self.append(slli::new(rd, rs, 64 - bits))?;
        if is_signed { self.append(srai::new(rd, rd, 64 - bits)) } else { self.append(srli::new(rd, rd, 64 - bits)) }
    }
}

/// The comparisons that V leaves out.
#[cfg(feature = "vector")]
mod comparisons {
    use opsmith_core::{Error, Physical};

    use super::{Failure, Outcome, Statement};
    use crate::forms::*;
    use crate::registers::{V0, Vr};
    use crate::{Argument, FormId, Inst, ParameterKind};

    impl<'a> Statement<'_, 'a> {
        pub(super) fn comparison(&mut self, mnemonic: &str) -> Option<Outcome<'a>> {
            Some(match mnemonic {
                "vmslt.vi" => self.with_one_less(<vmsle_vi>::ID, None),
                "vmsge.vi" => self.with_one_less(<vmsgt_vi>::ID, None),
                "vmsltu.vi" => self.with_one_less(<vmsleu_vi>::ID, Some(<vmsne_vv>::ID)),
                "vmsgeu.vi" => self.with_one_less(<vmsgtu_vi>::ID, Some(<vmseq_vv>::ID)),
                "vmsge.vx" => self.not_less(<vmslt_vx>::ID),
                "vmsgeu.vx" => self.not_less(<vmsltu_vx>::ID),
                _ => return None,
            })
        }

        fn two_vectors(&mut self) -> Result<[Vr; 2], Failure<'a>> {
            let mut next = || self.register(ParameterKind::Vr).and_then(|register| self.comma().map(|()| Vr(register)));
            Ok([next()?, next()?])
        }

        fn is_masked(&mut self) -> Result<bool, Failure<'a>> {
            if self.reader.cursor.eat(',') { self.mask().map(|()| true) } else { Ok(false) }
        }

        fn compare(&mut self, form: FormId, [vd, vs2]: [Vr; 2], other: Argument, is_masked: bool) -> Outcome<'a> {
            let mask = Argument::Mask(is_masked.then_some(Physical(0)));
            let inst = Inst::new(form, &[Argument::Register(vd.0), Argument::Register(vs2.0), other, mask]);
            self.append(inst.map_err(|error| self.refused(error))?)
        }

        /// Uses `x < n` = `x <= n - 1`, and its opposite. For an unsigned zero the result is constant, and `at_zero`
        /// gets it by comparing the register with itself.
        fn with_one_less(&mut self, form: FormId, at_zero: Option<FormId>) -> Outcome<'a> {
            let vectors = self.two_vectors()?;
            let start = self.reader.cursor.offset();
            let (value, is_masked) = (self.number(ParameterKind::Immediate)?, self.is_masked()?);
            match (value, at_zero) {
                (0, Some(constant)) => self.compare(constant, vectors, Argument::Register(vectors[1].0), is_masked),
                (-15..=16, _) => self.compare(form, vectors, Argument::Immediate(value - 1), is_masked),
                _ => Err(Failure::Refused(start, Error::out_of_range("immediate", value.into(), -15..=16))),
            }
        }

        /// The manual's four sequences: unmasked, masked, and with a temporary register into v0 or elsewhere.
        fn not_less(&mut self, less: FormId) -> Outcome<'a> {
            let [vd, vs2] = self.two_vectors()?;
            let (scalar, is_masked) = (Argument::Register(self.gpr()?.0), self.is_masked()?);
            if !is_masked || !self.reader.cursor.eat(',') {
                if is_masked && vd == V0 {
                    return Err(self.refused(Error::invalid("into v0, it needs a temporary register after `v0.t`")));
                }
                self.compare(less, [vd, vs2], scalar, is_masked)?;
                let inverse: Inst =
                    if is_masked { vmxor_mm::new(vd, vd, V0).into() } else { vmnand_mm::new(vd, vd, vd).into() };
                return self.append(inverse);
            }
            let temporary = Vr(self.register(ParameterKind::Vr)?);
            if temporary == vd || temporary == V0 {
                return Err(self.refused(Error::invalid("the temporary register cannot be the destination or v0")));
            }
            self.compare(less, [temporary, vs2], scalar, false)?;
            if vd == V0 {
                return self.append(vmandn_mm::new(V0, V0, temporary));
            }
            self.append(vmandn_mm::new(temporary, V0, temporary))?;
            self.append(vmandn_mm::new(vd, vd, V0))?;
            self.append(vmor_mm::new(vd, temporary, vd))
        }
    }
}
