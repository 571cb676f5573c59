//! The kernels of the examples. They are a library so that the tests and the benchmarks can run them too.

pub mod rvv_kernels;
pub mod sgemm;
pub mod softmax;
