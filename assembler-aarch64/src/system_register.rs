//! The operand of `mrs` and `msr`.

use core::fmt;
use core::str::FromStr;

use opsmith_core::Error;
use opsmith_core::internal::refuse;

use crate::flags;

include!(concat!(env!("OUT_DIR"), "/system_registers.rs"));

/// The bits of the last column of `REGISTERS`: whether `mrs` and whether `msr` knows the register by that name.
pub(crate) const READ: u8 = 1;
pub(crate) const WRITE: u8 = 2;

/// The operand of `mrs` and `msr`. It parses from its name, or from the form `S3_3_C4_C2_0`, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SystemRegister(pub(crate) u16);

impl SystemRegister {
    /// The condition flags.
    pub const NZCV: Self = Self(0xDA10);
    /// The floating-point control register.
    pub const FPCR: Self = Self(0xDA20);
    /// The floating-point status register.
    pub const FPSR: Self = Self(0xDA21);
    /// The mode register of 8-bit floats.
    pub const FPMR: Self = Self(0xDA22);
    /// The thread pointer.
    pub const TPIDR_EL0: Self = Self(0xDE82);

    /// The register with this encoding.
    pub fn new(op0: u8, op1: u8, crn: u8, crm: u8, op2: u8) -> Result<Self, Error> {
        let fields = [("op0", op0, 2), ("op1", op1, 3), ("CRn", crn, 4), ("CRm", crm, 4), ("op2", op2, 3)];
        fields.into_iter().try_fold(Self(0), |Self(bits), (what, value, width)| match value >> width {
            0 => Ok(Self(bits << width | u16::from(value))),
            _ => Err(Error::out_of_range(what, value.into(), 0..=(1 << width) - 1)),
        })
    }

    /// Its bits among the [`flags`].
    pub(crate) fn flags(self) -> u32 {
        match self {
            Self::NZCV => flags::N | flags::Z | flags::C | flags::V,
            Self::FPCR => flags::FPCR,
            Self::FPSR => flags::FPSR,
            Self::FPMR => flags::FPMR,
            _ => 0,
        }
    }

    /// The register that `name` stands for, and the directions in which it does.
    pub(crate) fn find(name: &str) -> Option<(Self, u8)> {
        /// The second names of registers, which are never printed.
        const SYNONYMS: [(&str, &str); 2] = [("TRCEXTINSELR0", "TRCEXTINSELR"), ("VSCTLR_EL2", "TTBR0_EL2")];
        let name = SYNONYMS.iter().find(|entry| entry.0.eq_ignore_ascii_case(name)).map_or(name, |entry| entry.1);
        let upper = |text: &'static str| text.bytes().map(|byte| byte.to_ascii_uppercase());
        let wanted = || name.bytes().map(|byte| byte.to_ascii_uppercase());
        if let Ok(index) = BY_NAME.binary_search_by(|&index| upper(REGISTERS[usize::from(index)].1).cmp(wanted())) {
            let (bits, _, directions) = REGISTERS[usize::from(BY_NAME[index])];
            return Some((Self(bits), directions));
        }
        let mut parts = name.split('_');
        let mut field = |prefix: &str| {
            let (start, digits) = parts.next()?.split_at_checked(prefix.len())?;
            digits.parse().ok().filter(|_| start.eq_ignore_ascii_case(prefix) && !digits.starts_with('+'))
        };
        let register = Self::new(field("s")?, field("")?, field("c")?, field("c")?, field("")?).ok()?;
        parts.next().is_none().then_some((register, READ | WRITE))
    }

    #[cfg(feature = "text")]
    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        REGISTERS.iter().map(|entry| entry.1)
    }

    /// Prints the name that it has in one of `directions`, or else its encoding.
    pub(crate) fn write(self, directions: u8, f: &mut impl fmt::Write) -> fmt::Result {
        let same = REGISTERS[REGISTERS.partition_point(|entry| entry.0 < self.0)..].iter();
        match (same.take_while(|entry| entry.0 == self.0).find(|entry| entry.2 & directions != 0), self.0) {
            (Some(entry), _) => f.write_str(entry.1),
            (_, bits) => {
                write!(f, "S{}_{}_C{}_C{}_{}", bits >> 14, bits >> 11 & 7, bits >> 7 & 15, bits >> 3 & 15, bits & 7)
            }
        }
    }
}

impl FromStr for SystemRegister {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::find(name).map(|(register, _)| register);
        found.ok_or_else(|| refuse::name(name, format_args!("{name:?} is not a system register")))
    }
}

impl fmt::Display for SystemRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(READ | WRITE, f)
    }
}
