//! CLIF text. cranelift-reader parses it; this adds limits, columns and suggestions.

mod blame;

use std::fmt;

use cranelift_codegen::ir::Function;
use cranelift_reader::{Comment, ParseError, ParseOptions, RunCommand};
use opsmith_core::support::did_you_mean;
use opsmith_core::text::{MAX_SOURCE_BYTES, TextError};
use target_lexicon::Triple;

use crate::Error;
use crate::module::verify;

/// The reader makes room up to the highest number of each function, so all of those together may exceed the length of
/// the text by only this much.
const SPARE_NUMBERS: usize = 1 << 20;
/// What comes before the number in the name of a value, a block or a declaration.
const ENTITIES: [&str; 9] = ["v", "block", "ss", "dss", "gv", "fn", "sig", "const", "region"];

/// The functions of a CLIF text, verified. Its line ends, tabs and a byte-order mark make no difference.
///
/// # Errors
/// [`Error::Text`] has the line and column of a fault, and what a mistyped word may have meant.
pub fn parse(text: &str) -> Result<Vec<Function>, Error> {
    Ok(Source::new(text)?.parse()?.0)
}

/// A command with the index of the function that it follows.
pub(crate) type PlacedCommand = (usize, RunCommand);

/// A text with plain line ends and spaces.
pub(crate) struct Source {
    /// Without its `target` and `set` lines, as the reader drops or refuses those of backends that it lacks.
    text: String,
    /// Each `target` line's triple and settings.
    pub targets: Vec<(Triple, Vec<String>)>,
}

impl Source {
    pub fn new(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(TextError::after("", format_args!("the text is longer than {MAX_SOURCE_BYTES} bytes")).into());
        }
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n").replace('\t', " ");
        let (mut source, mut in_header) = (Self { text: String::with_capacity(text.len()), targets: Vec::new() }, true);
        for line in text.split('\n') {
            let words = if in_header { blame::code(line).split_whitespace().collect() } else { Vec::new() };
            match words[..] {
                ["target", triple, ref settings @ ..] => {
                    let near = did_you_mean(triple, ["x86_64", "aarch64", "riscv64"]);
                    let unknown = |_| error_at(&text, triple, format_args!("unknown target `{triple}`{near}"));
                    let settings = settings.iter().map(ToString::to_string).collect();
                    source.targets.push((triple.parse().map_err(unknown)?, settings));
                }
                ["target"] => return Err(error_at(&text, words[0], "`target` needs a triple, such as `x86_64`")),
                ["set", ..] => {}
                [] | ["test" | "feature", ..] => source.text += line,
                // The file would pass for one of another instruction set.
                [word, ..] if !did_you_mean(word, ["target"]).is_empty() => {
                    return Err(error_at(&text, word, format_args!("unknown word `{word}`; did you mean `target`?")));
                }
                [word, ..] => {
                    in_header = !word.starts_with("function");
                    source.text += line;
                }
            }
            source.text.push('\n');
        }
        source.text.pop();
        Ok(source)
    }

    /// The functions, and the `run` and `print` commands in their comments.
    pub fn parse(&self) -> Result<(Vec<Function>, Vec<PlacedCommand>), Error> {
        self.check_words()?;
        fn read(text: &str) -> Result<cranelift_reader::TestFile<'_>, ParseError> {
            cranelift_reader::parse_test(text, ParseOptions::default())
        }
        let file = read(&self.text).map_err(|error| self.explain(&self.text, &error, |text| read(text).err()))?;
        let (mut functions, mut commands) = (Vec::new(), Vec::new());
        for (function, details) in file.functions {
            verify(&function).map_err(|(error, entity)| match error {
                Error::Invalid(reason) => {
                    let place = entity.and_then(|entity| details.map.location(entity)).unwrap_or(details.location);
                    error_at(&self.text, blame::line(&self.text, place.line_number).trim_start(), reason)
                }
                other => other,
            })?;
            for comment in &details.comments {
                commands.extend(self.command(comment, &function)?.map(|command| (functions.len(), command)));
            }
            functions.push(function);
        }
        Ok((functions, commands))
    }

    fn command(&self, comment: &Comment<'_>, function: &Function) -> Result<Option<RunCommand>, Error> {
        let text = comment.text.trim_start_matches([' ', ';']);
        let (word, rest) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(text.len()));
        if !matches!(word, "run" | "print") {
            // A check that is taken for a comment would pass.
            let near = did_you_mean(word, ["run", "print"]);
            let is_call = rest.trim_start().strip_prefix(':').is_some_and(|call| call.trim_start().starts_with('%'));
            if is_call && !near.is_empty() {
                return Err(error_at(&self.text, word, format_args!("unknown command `{word}`{near}")));
            }
            return Ok(None);
        }
        let read = |text: &str| cranelift_reader::parse_run_command(text, &function.signature);
        read(text).map_err(|error| self.explain(text, &error, |text| read(text).err()))
    }

    /// Refuses what the reader would answer with a panic or by filling the memory.
    fn check_words(&self) -> Result<(), Error> {
        let (mut earlier, mut highest, limit) = (0_usize, 0, self.text.len() + SPARE_NUMBERS);
        for word in self.text.split('\n').flat_map(|line| blame::words(blame::code(line))) {
            let stem = word.trim_end_matches(|it: char| it.is_ascii_digit());
            match stem {
                "function" => earlier += std::mem::take(&mut highest),
                "dt" | "dyn_scale_target_const" => return Err(Error::Unsupported("a dynamic vector type".into())),
                _ if word != stem && ENTITIES.contains(&stem) => {
                    highest = highest.max(word[stem.len()..].parse().unwrap_or(usize::MAX));
                    if earlier.saturating_add(highest) > limit {
                        let reason =
                            format_args!("the highest numbers of this text's functions add up to over {limit}");
                        return Err(error_at(&self.text, word, reason));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The error that `read` has found in `part` of the text, with its place.
    fn explain(&self, part: &str, error: &ParseError, read: impl Fn(&str) -> Option<ParseError>) -> Error {
        let token = blame::token(part, error, read);
        let near = blame::suggestion(token);
        if !error.message.starts_with("Unknown opcode") {
            return error_at(&self.text, token, format_args!("{}{near}", error.message));
        }
        if near.is_empty() {
            // Another version of Cranelift may have it.
            return Error::Unsupported(format!(
                "line {}: the unknown instruction `{token}`",
                error.location.line_number
            ));
        }
        error_at(&self.text, token, format_args!("unknown instruction `{token}`{near}"))
    }
}

/// An error at the start of `part`, which is a slice of `text`.
fn error_at(text: &str, part: &str, message: impl fmt::Display) -> Error {
    TextError::after(&text[..blame::offset(text, part)], message).into()
}
