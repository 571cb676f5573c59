use arbitrary::Unstructured;

/// Random input that is the same on every run.
pub struct Seeded {
    random: fastrand::Rng,
    bytes: [u8; 128],
}

impl Seeded {
    /// The stream for this seed.
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), bytes: [0; _] }
    }

    /// A stream that depends on a name alone, so that a form keeps its operands when the table grows.
    pub fn named(name: impl std::fmt::Debug) -> Self {
        const FNV_PRIME: u64 = 0x100_0000_01B3;
        Self::new(format!("{name:?}").bytes().fold(0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)))
    }

    /// Fresh bytes, enough for one instruction.
    pub fn bytes(&mut self) -> &[u8] {
        self.random.fill(&mut self.bytes);
        &self.bytes
    }

    /// Fresh input, enough for one instruction.
    pub fn input(&mut self) -> Unstructured<'_> {
        Unstructured::new(self.bytes())
    }
}
