//! The ignored tests need qemu-user, LLVM 22 or clang, which `scripts/test` installs.

mod absolute;
mod align;
mod frame;
mod frames;
mod function;
mod guards;
mod idioms;
mod manager;
mod mistakes;
mod mnemonics;
mod no_heap;
mod prelude;
mod random_programs;
mod rvv;
mod sgemm;
mod softmax;
mod streaming;
