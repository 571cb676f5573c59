//! The vector type, and what it makes of an instruction's register groups.

use core::cmp::Ordering;
use core::fmt;

use opsmith_core::internal::{RequirementId, refuse};
use opsmith_core::{Constraint, Error, Group, Register, RegisterClass, Requirement, Scaling, Sink};

use crate::architecture::ARCHITECTURE;
use crate::body::Body;
use crate::check::overlap;
use crate::features::Feature;
use crate::signature::{Elements, Parameter, ParameterKind};
use crate::table::FormId;
use crate::{Features, state};

/// The selected element width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Sew {
    /// 8 bits.
    E8,
    /// 16 bits.
    E16,
    /// 32 bits.
    E32,
    /// 64 bits.
    E64,
}

/// How many registers a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lmul {
    /// An eighth of one.
    Mf8 = -3,
    /// A quarter of one.
    Mf4,
    /// Half of one.
    Mf2,
    /// One.
    M1,
    /// Two.
    M2,
    /// Four.
    M4,
    /// Eight.
    M8,
}

impl Sew {
    /// From the narrowest.
    pub const ALL: [Self; 4] = [Self::E8, Self::E16, Self::E32, Self::E64];

    /// The width in bits.
    pub const fn bits(self) -> u8 {
        8 << self as u8
    }
}

impl Lmul {
    /// From the smallest.
    pub const ALL: [Self; 7] = [Self::Mf8, Self::Mf4, Self::Mf2, Self::M1, Self::M2, Self::M4, Self::M8];

    /// The count of registers is 2 to the power of this.
    pub const fn exponent(self) -> i8 {
        self as i8
    }
}

pub(crate) const SEW_NAMES: [&str; 4] = ["e8", "e16", "e32", "e64"];
/// By code. One is reserved.
pub(crate) const LMUL_NAMES: [&str; 8] = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"];
pub(crate) const TAIL_NAMES: [&str; 2] = ["tu", "ta"];
pub(crate) const MASK_NAMES: [&str; 2] = ["mu", "ma"];

const VECTOR_REGISTERS: u8 = 32;
const LEAST_VLEN: u32 = 32;
/// The size of the key of a `.vs` instruction.
pub(crate) const ELEMENT_GROUP_BITS: u32 = 128;

// The CSR `vtype` is `vma vta vsew:3 vlmul:3`. vlmul is the signed exponent of LMUL.
const LMUL: u8 = 0b111;
const RESERVED_LMUL: u8 = 0b100;
pub(crate) const SEW_SHIFT: u8 = 3;
/// The top bit of vsew, which would select elements of more than 64 bits.
const RESERVED_SEW: u8 = 0b100 << SEW_SHIFT;
pub(crate) const TAIL_SHIFT: u8 = 6;
pub(crate) const MASK_SHIFT: u8 = 7;
const TAIL_AGNOSTIC: u8 = 1 << TAIL_SHIFT;
const MASK_AGNOSTIC: u8 = 1 << MASK_SHIFT;

/// A vector type: element width, group size and the two policies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Vtype(u8);

impl Vtype {
    /// With both policies agnostic: `ta, ma`.
    #[inline]
    pub const fn new(sew: Sew, lmul: Lmul) -> Self {
        Self(MASK_AGNOSTIC | TAIL_AGNOSTIC | (sew as u8) << SEW_SHIFT | lmul as u8 & LMUL)
    }

    /// `tu`: the elements past `vl` keep their values.
    #[inline]
    #[must_use]
    pub const fn tail_undisturbed(self) -> Self {
        Self(self.0 & !TAIL_AGNOSTIC)
    }

    /// `mu`: the elements that the mask leaves out keep their values.
    #[inline]
    #[must_use]
    pub const fn mask_undisturbed(self) -> Self {
        Self(self.0 & !MASK_AGNOSTIC)
    }

    /// From the bits of the CSR `vtype`, unless they are reserved.
    pub fn from_bits(bits: u64) -> Option<Self> {
        u8::try_from(bits).ok().filter(|bits| bits & RESERVED_SEW == 0 && bits & LMUL != RESERVED_LMUL).map(Self)
    }

    /// The bits of the CSR `vtype`.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// The element width.
    pub const fn sew(self) -> Sew {
        Sew::ALL[(self.0 >> SEW_SHIFT & 0b11) as usize]
    }

    /// The group size.
    pub const fn lmul(self) -> Lmul {
        Lmul::ALL[(self.0.wrapping_sub(Lmul::Mf8 as u8) & LMUL) as usize]
    }

    /// Whether the elements past `vl` may change.
    pub const fn is_tail_agnostic(self) -> bool {
        self.0 & TAIL_AGNOSTIC != 0
    }

    /// Whether the elements that the mask leaves out may change.
    pub const fn is_mask_agnostic(self) -> bool {
        self.0 & MASK_AGNOSTIC != 0
    }

    /// Refuses a type that not every processor with these features has: SEW must be at most ELEN, and at most LMUL
    /// times ELEN.
    pub fn check(self, target: &Features) -> Result<(), Error> {
        Requirement(&[&[Feature::ZVE32X]]).check(target)?;
        let elen = widest_element(target);
        if self.least_elen() > elen.into() {
            return Err(refuse::vector_type(format_args!(
                "`{self}` needs wider elements than the target's {elen} bits"
            )));
        }
        Ok(())
    }

    fn least_elen(self) -> u32 {
        u32::from(self.sew().bits()) << -self.lmul().exponent().min(0)
    }
}

impl FormId {
    /// Whether it has a vector type as its last operand.
    pub(crate) const fn has_vtype(self) -> bool {
        matches!(self.signature().parameters, [.., Parameter { kind: ParameterKind::Vtype, .. }])
    }
}

fn widest_element(target: &Features) -> u8 {
    if target.contains(Feature::ZVE64X) { 64 } else { 32 }
}

/// As the operands of `vsetvli`: `e32, m1, ta, ma`.
impl fmt::Display for Vtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sew, lmul) = (SEW_NAMES[self.sew() as usize], LMUL_NAMES[usize::from(self.0 & LMUL)]);
        let tail = TAIL_NAMES[usize::from(self.is_tail_agnostic())];
        write!(f, "{sew}, {lmul}, {tail}, {}", MASK_NAMES[usize::from(self.is_mask_agnostic())])
    }
}

impl fmt::Debug for Vtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Elements {
    fn check(self, vtype: Vtype, target: &Features) -> Result<(), Error> {
        use Feature::{V, ZVE32F, ZVE64D, ZVFH, ZVFHMIN, ZVKNHB};
        let sew = vtype.sew().bits();
        let refused = || Err(refuse::vector_type(format_args!("it has no form for elements of {sew} bits")));
        let float = |bits: u8| match bits {
            16 => Requirement(&[&[ZVFH]]).check(target),
            32 => Requirement(&[&[ZVE32F]]).check(target),
            64 => Requirement(&[&[ZVE64D]]).check(target),
            _ => refused(),
        };
        let group_of = |words: u32| {
            let (needed, least) = (words * u32::from(sew), least_vlen(target) << (vtype.lmul().exponent() + 3) >> 3);
            let reason = format_args!("an element group has {needed} bits, and a register group may have only {least}");
            if needed <= least { Ok(()) } else { Err(refuse::vector_type(reason)) }
        };
        match (self, sew) {
            (Self::HighProduct, 64) => Requirement(&[&[V]]).check(target),
            (Self::Integer | Self::HighProduct, _) | (Self::Bfloat, 16) | (Self::Carryless, 64) => Ok(()),
            (Self::Float, _) => float(sew),
            (Self::WideFloat, _) => float(2 * sew),
            (Self::FloatConversion, 16) => Requirement(&[&[ZVFHMIN]]).check(target),
            (Self::BothFloat | Self::FloatConversion, _) => float(sew).and_then(|()| float(2 * sew)),
            (Self::FourWords | Self::Sha2, 32) => group_of(4),
            (Self::EightWords, 32) => group_of(8),
            (Self::Sha2, 64) => Requirement(&[&[ZVKNHB]]).check(target).and_then(|()| group_of(4)),
            _ => refused(),
        }
    }
}

/// The least VLEN of the target. It stops at 1024, since no element group needs more.
fn least_vlen(target: &Features) -> u32 {
    use Feature::{ZVL64B, ZVL128B, ZVL256B, ZVL512B, ZVL1024B};
    LEAST_VLEN
        << [ZVL64B, ZVL128B, ZVL256B, ZVL512B, ZVL1024B].into_iter().filter(|&length| target.contains(length)).count()
}

/// An operand under one vector type.
#[derive(Clone, Copy)]
struct Shape {
    /// The base-2 logarithm of EEW, the width of its elements in bits.
    width: i8,
    /// The base-2 logarithm of EMUL, the number of registers in each field.
    size: i8,
    fields: u8,
}

impl Shape {
    fn of(parameter: &Parameter, vtype: Vtype, vlen: u32) -> Self {
        let (sew, lmul) = (3 + vtype.sew() as i8, vtype.lmul().exponent());
        let (width, size) = match parameter.scaling {
            Scaling::Relative(exponent) => (sew + exponent, lmul + exponent),
            Scaling::ElementBits(bits) => (bits.ilog2() as i8, lmul + bits.ilog2() as i8 - sew),
            Scaling::Scalar(exponent) => (sew + exponent, 0),
            Scaling::Mask => (0, 0),
            Scaling::ElementGroup => (
                sew,
                (ELEMENT_GROUP_BITS / vlen.clamp(LEAST_VLEN, ELEMENT_GROUP_BITS)).next_power_of_two().ilog2() as i8,
            ),
            _ => (sew, 0),
        };
        Self { width, size, fields: parameter.count }
    }

    fn per_field(self) -> u8 {
        1 << self.size.max(0)
    }

    fn registers(self) -> u8 {
        self.fields.saturating_mul(self.per_field())
    }
}

impl<R: Register> Body<R> {
    /// Whether it sets a vector type that is illegal where elements have at most 32 bits.
    #[inline]
    pub(crate) fn needs_wide_elements(&self, parameters: &[Parameter]) -> bool {
        match parameters {
            [.., last @ Parameter { kind: ParameterKind::Vtype, .. }] => {
                Vtype::from_bits(self.field(last).into()).is_some_and(|vtype| vtype.least_elen() > 32)
            }
            _ => false,
        }
    }

    /// Tells `sink` what its operands need beyond its form.
    #[inline]
    pub(crate) fn note_operands(&self, parameters: &[Parameter], sink: &mut impl Sink) {
        if self.needs_wide_elements(parameters) {
            sink.note_requirement(&ARCHITECTURE, RequirementId::OF_OPERANDS);
        }
    }

    /// Turns the constraint of an operand that scales into the one that holds under `vtype`.
    pub(crate) fn apply_vtype(&self, parameter: &Parameter, vtype: Vtype, vlen: u32, constraint: &mut Constraint) {
        let shape = Shape::of(parameter, vtype, vlen);
        constraint.group = Group::new(shape.registers(), shape.per_field(), 1);
        let firsts = (0..(VECTOR_REGISTERS + 1).saturating_sub(shape.registers())).step_by(shape.per_field().into());
        constraint.allowed.0 &= firsts.fold(0, |all, first| all | 1 << first);
        for other in self.register_parameters().filter(|other| parameter.may_overlap >> other.slot & 1 != 0) {
            let (bit, others) = (1 << other.slot, Shape::of(other, vtype, vlen));
            let (result, source) = if other.access.writes() { (others, shape) } else { (shape, others) };
            let has_result = parameter.access.writes() || other.access.writes();
            if result.width == source.width {
                constraint.apart_from &= !bit;
            }
            if result.width == source.width || !has_result || result.width > source.width && source.size < 0 {
                constraint.may_overlap &= !bit;
            }
        }
    }

    pub(crate) fn check_vtype(&self, vtype: Vtype, target: &Features) -> Result<(), Error> {
        let signature = self.scalars.form.signature();
        if signature.reads & 1 << state::VTYPE == 0 {
            return Ok(());
        }
        vtype.check(target)?;
        signature.elements.check(vtype, target)?;
        let groups = self.register_parameters().filter(|parameter| parameter.class() == RegisterClass::Vector);
        let position =
            |parameter: &Parameter| signature.parameters.iter().position(|other| other == parameter).unwrap_or(0);
        for parameter in groups.clone().filter(|parameter| !matches!(parameter.scaling, Scaling::None | Scaling::Mask))
        {
            self.check_group(parameter, vtype, target).map_err(|error| error.at_operand(position(parameter)))?;
        }
        for a in groups.clone() {
            for b in groups.clone().filter(|b| b.slot > a.slot && a.apart >> b.slot & 1 != 0) {
                self.check_pair(a, b, vtype, least_vlen(target)).map_err(|error| error.at_operand(position(a)))?;
            }
        }
        Ok(())
    }

    fn check_group(&self, parameter: &Parameter, vtype: Vtype, target: &Features) -> Result<(), Error> {
        let shape = Shape::of(parameter, vtype, least_vlen(target));
        let (bits, elen, count) = (1 << shape.width, u32::from(widest_element(target)), shape.registers());
        let refused = |reason: fmt::Arguments<'_>| Err(refuse::vector_type(format_args!("under `{vtype}`, {reason}")));
        match self.register(parameter).to_number() {
            _ if !(8..=elen).contains(&bits) => refused(format_args!("its elements have {bits} bits, not 8 to {elen}")),
            _ if count > 8 => refused(format_args!("it takes {count} registers, and 8 are the most")),
            Some(first) if first % shape.per_field() != 0 => {
                refused(format_args!("it starts at a multiple of {}, which v{first} is not", shape.per_field()))
            }
            Some(first) if first > VECTOR_REGISTERS - count => {
                refused(format_args!("{count} registers from v{first} go past v31"))
            }
            _ => Ok(()),
        }
    }

    /// Refuses an overlap that the vector specification reserves. Of the two, only `a` can be a destination.
    fn check_pair(&self, a: &Parameter, b: &Parameter, vtype: Vtype, vlen: u32) -> Result<(), Error> {
        let (Some(a_first), Some(b_first)) = (self.register(a).to_number(), self.register(b).to_number()) else {
            return Ok(());
        };
        let (result, source) = (Shape::of(a, vtype, vlen), Shape::of(b, vtype, vlen));
        let (a_count, b_count) = (result.registers(), source.registers());
        let is_allowed = a.may_overlap >> b.slot & 1 != 0
            && match result.width.cmp(&source.width) {
                Ordering::Equal => true,
                _ if !a.access.writes() => false,
                Ordering::Less => a_first == b_first,
                Ordering::Greater => source.size >= 0 && a_first + a_count == b_first + b_count,
            };
        if overlap(a_first, a_count, b_first, b_count) && !is_allowed {
            return Err(self.refuse_overlap((a, a_count), (b, b_count)));
        }
        Ok(())
    }
}
