//! The ignored tests need qemu-user, LLVM 22 or clang, which `scripts/test` installs.

mod frame;
mod frames;
mod function;
mod manager;
mod no_heap;
mod random_programs;
mod rvv;
mod sgemm;
mod streaming;
