//! Shows where the registers of NVIDIA kernels go.
//!
//! [`analyse`] takes PTX, which it allocates and writes back, or nvdisasm's listing, which it checks against the
//! model of an [`Sm`] and colours again. Neither needs a GPU or NVIDIA's tools.

mod colouring;
mod error;
mod flow;
mod fragments;
mod pattern;
mod profile;
mod ptx;
mod report;
mod sass;
mod sm;

use std::borrow::Cow;

pub use error::{Error, ErrorKind};
pub use profile::Profile;
pub use report::{Function, Machine, Peak, Report};
pub use sm::{Launch, Occupancy, Sm};

const MAX_SOURCE_BYTES: usize = 1 << 30;
/// A cubin is an ELF file.
const CUBIN_MAGIC: &[u8] = b"\x7fELF";
const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// What to assume besides the file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The SM that the code is for.
    pub sm: Sm,
    /// The register rules.
    pub profile: Profile,
    /// The most registers that PTX may get, counted as ptxas counts them: 1 to 255.
    pub max_registers: Option<u32>,
    /// Threads per block, 1 to 1,024. The default is the kernel's own bound, or else 256.
    pub block_size: Option<u32>,
    /// Bytes of shared memory per block, beyond what the file declares.
    pub shared_memory: u32,
}

impl Options {
    /// The observed rules, with no limit but the kernel's own.
    pub fn new(sm: Sm) -> Self {
        Self { sm, profile: Profile::OBSERVED, max_registers: None, block_size: None, shared_memory: 0 }
    }

    fn validate(&self) -> Result<(), Error> {
        let ranges = [
            ("register limit", self.max_registers, profile::MAX_REGISTERS),
            ("block size", self.block_size, sm::MAX_BLOCK_SIZE),
        ];
        match ranges.into_iter().find(|&(_, value, most)| value.is_some_and(|value| !(1..=most).contains(&value))) {
            Some((name, _, most)) => {
                Err(ErrorKind::InvalidOption.without_line(format!("the {name} must be from 1 to {most}")))
            }
            None => Ok(()),
        }
    }
}

/// The text, with one kind of line end and no byte-order mark.
fn decode(source: &[u8]) -> Result<Cow<'_, str>, Error> {
    if source.starts_with(CUBIN_MAGIC) {
        return Err(ErrorKind::Cubin.at(1, format!("this is a cubin; list it with `{}`", sass::COMMAND)));
    }
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::malformed(1, format!("the file is longer than {MAX_SOURCE_BYTES} bytes")));
    }
    let text = str::from_utf8(source).map_err(|error| {
        let line = 1 + source[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
        Error::malformed(line, "this is not UTF-8; save the file as UTF-8")
    })?;
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() })
}

/// Reads PTX or the output of `nvdisasm -c -plr -lrm narrow`, whichever `source` is, and reports on its functions.
///
/// # Errors
/// If the file is malformed or cut short, has an instruction that is unknown or that the SM lacks, or has operands that
/// do not fit in the limit.
pub fn analyse(source: &[u8], options: &Options) -> Result<Report, Error> {
    options.validate()?;
    let text = decode(source)?;
    let read = if sass::is_listing(&text) { sass::analyse } else { ptx::analyse };
    read(&text, options).map_err(|error| error.with_column(&text))
}

/// Checks from the two texts alone that `rewritten` computes what `original` does, on registers that keep the rules.
/// [`analyse`] does this to each rewrite that it returns.
///
/// # Errors
/// At the first line of `rewritten` that differs or breaks a rule, or if either text cannot be read.
pub fn verify(original: &[u8], rewritten: &[u8], options: &Options) -> Result<(), Error> {
    options.validate()?;
    ptx::verify(&ptx::read(&decode(original)?, options.sm)?, &decode(rewritten)?, options)
}
