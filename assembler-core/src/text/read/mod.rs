//! Statements: labels, expressions, directives and macros.

mod arguments;
mod conditions;
mod data;
mod directives;
pub(crate) mod emit;
pub(crate) mod expression;
mod floats;
mod frames;
mod include;
mod lines;
mod linkage;
pub(crate) mod macros;
mod names;
mod padding;
pub(crate) mod reader;
mod sections;
mod suggestions;
pub(crate) mod syntax;
