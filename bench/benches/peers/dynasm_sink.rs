use dynasmrt::{AssemblyOffset, DynasmApi};

/// A plain `Vec` for dynasm to emit into. Its own assemblers' `push` cannot be inlined into another crate.
pub struct DynasmSink(pub Vec<u8>);

impl Extend<u8> for DynasmSink {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.0.extend(bytes);
    }
}

impl<'a> Extend<&'a u8> for DynasmSink {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = &'a u8>>(&mut self, bytes: I) {
        self.0.extend(bytes);
    }
}

impl DynasmApi for DynasmSink {
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.0.len())
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.0.push(byte);
    }

    fn align(&mut self, alignment: usize, with: u8) {
        self.0.resize(self.0.len().next_multiple_of(alignment), with);
    }
}
