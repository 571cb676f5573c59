//! Generated tables of text.

use core::ops::Index;

/// `N - 1` strings in one, with the offset of each and then the end.
///
/// In an array of `&str`, each is a constant for the compiler to build and a pointer for the loader to relocate.
#[derive(Debug)]
pub struct Strings<const N: usize>(pub &'static str, pub [u32; N]);

impl<const N: usize> Index<usize> for Strings<N> {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        &self.0[self.1[index] as usize..self.1[index + 1] as usize]
    }
}
