//! What each streaming multiprocessor has, and how many blocks fit on it.

use std::fmt;
use std::str::FromStr;

use crate::profile::MAX_REGISTERS;
use crate::{Error, ErrorKind};

pub const WARP_THREADS: u32 = 32;
/// The size of an SM's register file.
const FILE_REGISTERS: u32 = 65_536;
/// The file is divided into this many parts, and a warp's registers lie within one.
const SUB_PARTITIONS: u32 = 4;
/// A warp gets its registers in multiples of this.
const WARP_ALLOCATION_UNIT: u32 = 256;
/// NVIDIA's occupancy calculator lets a thread have one more register than ptxas gives it.
const MAX_LAUNCH_REGISTERS: u32 = MAX_REGISTERS + 1;
/// An SM that has uniform registers is taken to have as many uniform predicates as ordinary ones.
const UNIFORM_PREDICATES: u16 = 7;
/// The bytes of each block's shared memory that the driver keeps for itself, from sm_80 on.
const DRIVER_SHARED_BYTES: u64 = 1024;
/// A block gets shared memory in multiples of this many bytes, from sm_80 on and before it.
const SHARED_ALLOCATION_UNIT: u64 = 128;
const OLD_SHARED_ALLOCATION_UNIT: u64 = 256;
pub const MAX_BLOCK_SIZE: u32 = 1024;

/// A streaming multiprocessor. It parses from `90`, `90a` or `sm_90a`, and always has the features of its `a` target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sm {
    /// The compute capability times ten.
    pub number: u16,
    /// How many warps can be resident.
    pub warps: u32,
    /// How many blocks can be resident.
    pub blocks: u32,
    /// The most shared memory that it can be given, in KiB.
    pub shared_kib: u32,
    /// How many uniform registers a warp has.
    pub uniform_registers: u16,
    /// How many uniform predicates a warp has.
    pub uniform_predicates: u16,
}

const fn sm(number: u16, warps: u32, blocks: u32, shared_kib: u32, uniform_registers: u16) -> Sm {
    let uniform_predicates = if uniform_registers == 0 { 0 } else { UNIFORM_PREDICATES };
    Sm { number, warps, blocks, shared_kib, uniform_registers, uniform_predicates }
}

/// What a kernel asks of an SM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// Registers per thread.
    pub registers: u32,
    /// Threads per block.
    pub block_size: u32,
    /// Bytes of shared memory per block.
    pub shared_memory: u64,
}

/// How much of an SM a kernel fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// Resident blocks. Zero means that the kernel cannot be launched.
    pub blocks: u32,
    /// Resident warps.
    pub warps: u32,
    /// What keeps another block out: `warps`, `blocks`, `shared memory` or, if none of them does, `registers`.
    pub limited_by: &'static str,
}

impl Sm {
    /// Every SM that has a model.
    pub const ALL: [Self; 8] = [
        sm(70, 64, 32, 96, 0),
        sm(75, 32, 16, 64, 63),
        sm(80, 64, 32, 164, 63),
        sm(86, 48, 16, 100, 63),
        sm(89, 48, 24, 100, 63),
        sm(90, 64, 32, 228, 63),
        sm(100, 64, 32, 228, 80),
        sm(120, 48, 24, 100, 80),
    ];

    /// The occupancy of a launch, with all the shared memory that the SM can be given.
    pub fn occupancy(self, launch: Launch) -> Occupancy {
        let block_warps = launch.block_size.div_ceil(WARP_THREADS).max(1);
        let by_warps = if (1..=MAX_BLOCK_SIZE).contains(&launch.block_size) { self.warps / block_warps } else { 0 };
        let by_registers = match launch.registers {
            0 => u32::MAX,
            count if count > MAX_LAUNCH_REGISTERS => 0,
            count => {
                let warp_registers = (count * WARP_THREADS).next_multiple_of(WARP_ALLOCATION_UNIT);
                FILE_REGISTERS / SUB_PARTITIONS / warp_registers * SUB_PARTITIONS / block_warps
            }
        };
        let (reserved, unit) = if self.number >= 80 {
            (DRIVER_SHARED_BYTES, SHARED_ALLOCATION_UNIT)
        } else {
            (0, OLD_SHARED_ALLOCATION_UNIT)
        };
        let shared = (launch.shared_memory.min(u32::MAX.into()) + reserved).next_multiple_of(unit);
        let by_shared = (u64::from(self.shared_kib) * 1024).checked_div(shared).map_or(u32::MAX, |count| count as u32);

        let limits =
            [(by_warps, "warps"), (self.blocks, "blocks"), (by_shared, "shared memory"), (by_registers, "registers")];
        let (blocks, limited_by) = limits.into_iter().min_by_key(|&(blocks, _)| blocks).unwrap_or(limits[0]);
        Occupancy { blocks, warps: blocks * block_warps, limited_by }
    }

    /// The most registers with which more blocks would be resident, if fewer registers would help.
    pub fn next_step(self, launch: Launch) -> Option<u32> {
        self.registers_for(self.occupancy(launch).blocks + 1, launch)
    }

    /// The most registers with which `blocks` blocks are resident.
    pub(crate) fn registers_for(self, blocks: u32, launch: Launch) -> Option<u32> {
        (1..=MAX_REGISTERS).rev().find(|&registers| self.occupancy(Launch { registers, ..launch }).blocks >= blocks)
    }
}

/// The number of a target such as `sm_90a`, and its suffix.
pub fn split_target(target: &str) -> Option<(u16, &str)> {
    let target = target.strip_prefix("sm_").or(target.strip_prefix("compute_")).unwrap_or(target);
    let digits = target.strip_suffix(['a', 'f']).unwrap_or(target);
    Some((digits.parse().ok()?, &target[digits.len()..]))
}

impl FromStr for Sm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = split_target(&text.to_ascii_lowercase()).map(|(number, _)| number);
        Self::ALL.into_iter().find(|sm| Some(sm.number) == number).ok_or_else(|| {
            let known = Self::ALL.map(|sm| sm.number.to_string()).join(", ");
            ErrorKind::InvalidOption.without_line(format!("there is no model of SM `{text}`, only of {known}"))
        })
    }
}

/// Prints `sm_90`.
impl fmt::Display for Sm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.number)
    }
}
