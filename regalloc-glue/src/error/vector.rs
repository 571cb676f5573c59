//! Errors of RISC-V's vector configuration.

use std::fmt;

/// Why a RISC-V vector instruction cannot be configured.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorError {
    /// `vector` was given an instruction that depends on neither `vl` nor `vtype`, or that sets them.
    TakesNoConfig,
    /// `vector_until_fault` was given another kind of instruction.
    NotFaultOnlyFirst,
    /// `loaded_length` does not directly follow a fault-only-first load.
    NoLoadBefore,
    /// In a function that uses `vector`, `emit` was given an instruction that reads or sets `vl`.
    ExplicitState,
    /// In a function that uses `vector`, `emit` was given `vmv.x.s` or `vfmv.f.s`.
    NeedsElementWidth,
    /// The function sets the `vtype` with this text itself, under which a virtual register would be a group.
    GroupNeedsConfig(String),
    /// The instructions that share a value or a length with this one fix a VLMAX that it cannot have.
    NoLmulForVlmax,
    /// No LMUL is valid for all instructions of a region.
    NoLmulForRegion,
    /// A copy has a register group on one side and a machine register on the other.
    MachineGroupCopy,
    /// Two instructions give a tuple's fields different sizes.
    FieldSize {
        /// The registers of one field in this instruction.
        here: u8,
        /// Those in another.
        elsewhere: u8,
    },
    /// A tuple takes this many registers, which is more than eight.
    TupleTooLarge(u32),
}

impl fmt::Display for VectorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TakesNoConfig => f.write_str("it takes no vector configuration: use `emit`"),
            Self::NotFaultOnlyFirst => f.write_str("it is no fault-only-first load"),
            Self::NoLoadBefore => f.write_str("`loaded_length` has to follow a fault-only-first load directly"),
            Self::ExplicitState => f.write_str(
                "the builder owns vl and vtype in a function that uses `vector` or `with_config`; use that here too",
            ),
            Self::NeedsElementWidth => f.write_str("it needs its element width: use `vector` or `with_config`"),
            Self::GroupNeedsConfig(vtype) => {
                write!(f, "under `{vtype}` it has a group of registers, which needs `vector` or `with_config`")
            }
            Self::NoLmulForVlmax => {
                f.write_str("no LMUL gives it the VLMAX of those that share its values or its length")
            }
            Self::NoLmulForRegion => {
                f.write_str("no LMUL suits both it and the instructions whose values are live with its own")
            }
            Self::MachineGroupCopy => f.write_str("a group cannot be copied to or from a machine register"),
            Self::FieldSize { here, elsewhere } => {
                write!(f, "its fields take {here} registers each, but {elsewhere} elsewhere")
            }
            Self::TupleTooLarge(total) => write!(f, "its tuple takes {total} registers, and 8 are the most"),
        }
    }
}
