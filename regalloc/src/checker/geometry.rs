//! The checker's own account of pools and aliasing.

use super::symbols::Storage;
use crate::problem::{ClassId, RegisterFile, Registers};

/// A register is measured in this many parts of a whole register. Any number of pieces divides it.
const PARTS_PER_REGISTER: u32 = 256;

pub(super) struct Geometry<'a> {
    file: &'a RegisterFile,
    /// The allocatable registers of each class.
    pools: Vec<Vec<u8>>,
}

/// Where a register lies within its class of whole registers, in parts.
struct Extent {
    whole: ClassId,
    start: u32,
    width: u32,
}

impl<'a> Geometry<'a> {
    #[inline]
    pub fn new(file: &'a RegisterFile, limits: &[(ClassId, u16)]) -> Self {
        let mut pools: Vec<Vec<u8>> = Vec::new();
        for (index, class) in file.classes.iter().enumerate() {
            let own_limits = limits.iter().filter(|(class, _)| usize::from(class.0) == index);
            let limit = own_limits.map(|&(_, limit)| usize::from(limit)).min().unwrap_or(Registers::CAPACITY);
            let is_free = |register: &u8| {
                class.pieces_of.is_none_or(|(whole, pieces)| pools[usize::from(whole.0)].contains(&(register / pieces)))
            };
            pools.push(class.order.iter().copied().filter(is_free).take(limit).collect());
        }
        Self { file, pools }
    }

    #[inline]
    pub fn is_reserved(&self, storage: Storage) -> bool {
        matches!(storage, Storage::Register(class, number) if !self.pools[usize::from(class.0)].contains(&number))
    }

    #[inline]
    fn extent(&self, class: ClassId, number: u8) -> Extent {
        let (whole, pieces) = self.file.class(class).pieces_of.unwrap_or((class, 1));
        let width = PARTS_PER_REGISTER / u32::from(pieces);
        Extent { whole, start: u32::from(number) * width, width }
    }

    /// All storage that shares bits with `storage`. That includes itself, unless it is a register that does not exist.
    #[inline]
    pub fn aliases(&self, storage: Storage) -> Vec<Storage> {
        let Storage::Register(class, number) = storage else { return vec![storage] };
        let Extent { whole, start, width } = self.extent(class, number);
        let mut aliases = Vec::new();
        for other in (0..self.file.classes.len()).map(|other| ClassId(other as u8)) {
            let Extent { whole: other_whole, width: other_width, .. } = self.extent(other, 0);
            let numbers = (start / other_width..(start + width).div_ceil(other_width)).filter(|_| other_whole == whole);
            let numbers = numbers.filter(|&number| number < self.file.class(other).count.into());
            aliases.extend(numbers.map(|number| Storage::Register(other, number as u8)));
        }
        aliases
    }
}
