//! What an assembler's flags set.

use alloc::string::String;
use alloc::vec::Vec;

use crate::buffer::MAX_CODE_BYTES;

/// The most text that macros, repetitions and included files can add to one source, in bytes.
pub const MAX_EXPANSION_BYTES: usize = 1 << 27;

/// How a text is assembled.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether the code keeps each statement's text.
    pub has_listing: bool,
    /// Constants that are defined before the first line.
    pub constants: Vec<(String, i64)>,
    /// The most bytes of all sections.
    pub max_bytes: usize,
    /// The most text that macros, repetitions and included files can add.
    pub max_expansion_bytes: usize,
    /// Whether a text without `.loc` gets debugging information about its own lines.
    pub describes_source: bool,
    /// The name of the text, for debugging information.
    pub name: String,
    /// The working directory, for debugging information.
    pub directory: String,
    /// The starts of paths in debugging information that are replaced, each with its replacement.
    pub prefixes: Vec<(String, String)>,
    /// The version of DWARF for a text without `.file 0`.
    pub dwarf_version: u8,
    /// Whether the symbols that start with `.L` go into the object.
    pub keeps_temporaries: bool,
    /// Whether the stack is executable. Without it, it is not, unless the text says so.
    pub has_executable_stack: Option<bool>,
    /// RISC-V: whether the text starts with `.option relax`.
    pub relaxes: bool,
    /// RISC-V: whether the text starts with `.option pic`.
    pub is_position_independent: bool,
    /// RISC-V: the bytes of the widest argument that floating-point registers carry.
    pub float_bytes: Option<u8>,
    /// x86-64: whether a linker may rewrite a load from the global offset table.
    pub relaxes_got_loads: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            has_listing: false,
            constants: Vec::new(),
            max_bytes: MAX_CODE_BYTES,
            max_expansion_bytes: MAX_EXPANSION_BYTES,
            describes_source: false,
            name: String::new(),
            directory: String::new(),
            prefixes: Vec::new(),
            dwarf_version: 4,
            keeps_temporaries: false,
            has_executable_stack: None,
            relaxes: false,
            is_position_independent: false,
            float_bytes: None,
            relaxes_got_loads: true,
        }
    }
}

/// Where `.include` and `.incbin` get their files.
pub trait Files {
    /// The path and the bytes of the file that is called `name`, or the reason why there is none. `parent` is the path
    /// of the file that names it, unless that is the main one.
    fn bytes(&mut self, name: &str, parent: Option<&str>) -> Result<(String, Vec<u8>), String>;

    /// Turns the bytes of a file into its text.
    fn decode(&self, bytes: &[u8]) -> String;
}
