use opsmith_core::{Error, Fixup, Sink, TrapCode};

use crate::Seeded;

/// Where every instruction under test lies. It starts a page, and no branch from it wraps round.
pub const ADDRESS: u64 = 1 << 40;

/// A sink for one instruction at [`ADDRESS`], which gives its label, symbol or late offset a value.
///
/// The value depends on the target's index alone. It may be any that the field takes.
#[derive(Clone, Debug, Default)]
pub struct Encoded {
    /// The instruction, with its field filled in.
    pub bytes: Vec<u8>,
    /// The value that the target was given: an address near [`ADDRESS`] if the field is relative.
    pub target: Option<i64>,
    fixup: Option<Fixup>,
}

impl Encoded {
    /// Holds what `encode` appends.
    pub fn new(encode: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<Self, Error> {
        let mut encoded = Self { bytes: Vec::with_capacity(16), ..Self::default() };
        encode(&mut encoded)?;
        if let Some(fixup) = encoded.fixup.take() {
            encoded.target = Some(encoded.resolve(fixup)?);
        }
        Ok(encoded)
    }

    /// The distance from the instruction's first byte to the target of a relative field.
    pub fn distance(&self) -> Option<i64> {
        self.target.map(|target| target - ADDRESS as i64)
    }

    /// Finds the field's alignment, then halves a random value until it fits.
    fn resolve(&mut self, Fixup { offset, kind, target, addend }: Fixup) -> Result<i64, Error> {
        let random: i64 = Seeded::named(target).input().arbitrary().expect("any bytes are a number");
        let origin = if kind.is_relative() { ADDRESS as i64 } else { 0 };
        let patch = |field: &mut [u8], value: i64| {
            kind.patch(field, ADDRESS + u64::from(offset), i128::from(origin + value) + i128::from(addend))
        };
        let fits = |value: &i64| patch(&mut vec![0; kind.bytes()], *value).is_ok();
        let alignment = (0..=12).map(|exponent| 1 << exponent).find(fits).unwrap_or(1);
        let value = (30..64).map(|shift| random >> shift & -alignment).find(fits).unwrap_or(0);
        patch(self.bytes.get_mut(offset.into()..).unwrap_or_default(), value).map(|()| origin + value)
    }
}

impl Sink for Encoded {
    fn append(&mut self, instruction: &[u8]) {
        self.bytes.extend_from_slice(instruction);
    }

    fn annotate(&mut self, _: Option<TrapCode>, fixup: Option<Fixup>) -> Result<(), Error> {
        self.fixup = fixup;
        Ok(())
    }
}
