//! What Opsmith's own crates share. It is no part of the public API, and changes in any release.
//!
//! The exported macros belong here too, as do a few `impl` blocks of public types. Rust has no way to put those into a
//! module, so they are hidden where they stand.

pub use crate::architecture::Architecture;
pub use crate::buffer::bytes::{Gate, Tail};
pub use crate::buffer::checkpoint::Checkpoint;
pub use crate::buffer::cold::ColdCode;
pub use crate::buffer::observer::Observer;
pub use crate::buffer::owned::OwnedBuffer;
pub use crate::buffer::sink::InstructionBytes;
pub use crate::buffer::watch;
pub use crate::code::cfa;
pub use crate::code::records::PackedSource;
pub use crate::code::relocate::FarField;
pub use crate::code::site::{CELL_BYTES, Site, SiteWriter};
pub use crate::code::unwind::{UnwindRules, UnwindState};
pub use crate::features::requirement::RequirementId;
pub use crate::isa::assembler::{MetRequirements, observer};
pub use crate::isa::field::Field;
pub use crate::isa::form::{Row, Slot};
pub use crate::isa::inst::Isa;
pub use crate::isa::integer::Integer;
pub use crate::isa::packed_target::PackedTarget;
pub use crate::isa::print::LineWriter;
pub use crate::isa::register::{is_member, no_such_register, nth_member};
pub use crate::isa::ssa::{Bare, Outlined, PLAIN_OPERANDS, Plain, Ssa};
pub use crate::isa::strings::Strings;
pub use crate::isa::table::{Table, needs_feature, to_record};
pub use crate::isa::{builder, code_address};
pub use crate::layout::branch::{BranchEncoding, Veneer};
pub use crate::link::Linked;
pub use crate::operand::idiom::IgnoredInputs;
pub use crate::sort::{SortKey, sort_by_number};
pub use crate::stamp::Stamp;

/// Cold constructors of errors.
pub mod refuse {
    pub use crate::refuse::*;
}

/// What the assemblers' parsers are built from.
#[cfg(feature = "text")]
pub mod text {
    pub use arrayvec::ArrayVec;
    pub use hashbrown::HashMap;

    pub use crate::text::finish::object::{Group, Object, ObjectRelocation, ObjectSection, ObjectSymbol, Place};
    pub use crate::text::input::cursor::Cursor;
    pub use crate::text::input::lookup::{Names, Shortlists};
    pub use crate::text::read::emit::Encoded;
    pub use crate::text::read::expression::Grammar;
    pub use crate::text::read::reader::Reader;
    pub use crate::text::read::syntax::{InstructionSyntax, Target};
    pub use crate::text::unit::abi::{Abi, Field, LinkedBranch, Relaxation, Unwinding};
    pub use crate::text::unit::leb128::unsigned as uleb128;
    pub use crate::text::unit::options::{Files, Options};
    pub use crate::text::unit::value::{Operator, SymbolId, Value};
}
