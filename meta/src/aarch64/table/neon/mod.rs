use super::*;

pub const FILES: &[File] = &[];
