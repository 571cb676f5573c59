//! A newcomer's mistakes, and what is said about them.

mod compile_time;
mod run_time;
