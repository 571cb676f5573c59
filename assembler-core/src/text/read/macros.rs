//! `.macro`, `.rept`, `.irp` and `.irpc`.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;

use hashbrown::HashMap;

use super::arguments::{Arguments, Bindings};
use super::conditions::next_directive;
use super::directives::Directive;
use super::reader::{Context, Leaving, Reader};
use crate::suggest::did_you_mean;
use crate::text::input::cursor::Cursor;
use crate::text::input::error::{Origin, TextError};
use crate::text::input::sources::Kind;

/// The most parameters of one macro.
pub const MAX_PARAMETERS: usize = 256;

/// An expansion counts as at least this many bytes, for the record that is kept of it.
const LEAST_EXPANSION: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Repetition {
    /// `.rept`
    Count,
    /// `.irp`
    Values,
    /// `.irpc`
    Characters,
}

struct Parameter {
    name: Box<str>,
    default: Box<str>,
    is_required: bool,
    takes_the_rest: bool,
}

pub(super) struct Macro {
    name: Rc<str>,
    parameters: Vec<Parameter>,
    body: Box<str>,
    origin: Origin,
    expansions: Cell<usize>,
    /// How many of its expansions are being read.
    depth: Cell<usize>,
}

#[derive(Default)]
pub(super) struct Macros {
    by_name: HashMap<Rc<str>, Rc<Macro>>,
    /// The macros that have a capital in their name, by that name in lower case.
    by_lower_case: HashMap<String, Rc<Macro>>,
    expansions: usize,
    /// How many macros and repetitions are being read.
    depth: usize,
    pub is_alternate: bool,
}

fn has_capital(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_uppercase())
}

impl Macros {
    #[inline]
    pub fn find(&self, name: &str) -> Option<Rc<Macro>> {
        if self.by_name.is_empty() {
            return None;
        }
        self.by_name.get(name).or_else(|| self.find_in_other_case(name)).cloned()
    }

    /// GNU as ignores the letter case. LLVM does not, so there a macro `ADD` can have the instruction `add` in it.
    fn find_in_other_case(&self, name: &str) -> Option<&Rc<Macro>> {
        let lower = if has_capital(name) { name.to_ascii_lowercase().into() } else { Cow::Borrowed(name) };
        let exact = matches!(lower, Cow::Owned(_)).then(|| self.by_name.get(&*lower)).flatten();
        exact.or_else(|| self.by_lower_case.get(&*lower)).filter(|found| found.depth.get() == 0)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(|name| &**name)
    }
}

impl<'a> Reader<'a> {
    /// Moves past the `.endm` or `.endr` that matches the statement. The result is the text between the two.
    fn body(&mut self, is_macro: bool) -> Result<Range<usize>, TextError> {
        self.cursor.skip_statement();
        let (start, mut depth) = (self.cursor.offset(), 0);
        loop {
            match (next_directive(&mut self.cursor), is_macro) {
                (None, _) => {
                    return Err(self.refuse(format_args!("this has no `{}`", if is_macro { ".endm" } else { ".endr" })));
                }
                (Some((_, Directive::Macro)), true) | (Some((_, Directive::Repeat(_))), false) => depth += 1,
                (Some((end, Directive::EndMacro)), true) | (Some((end, Directive::EndRepeat)), false) => {
                    if depth == 0 {
                        // GNU as lets the name of the macro follow.
                        self.cursor.word();
                        return Ok(start..end);
                    }
                    depth -= 1;
                }
                _ => {}
            }
            self.cursor.skip_statement();
        }
    }

    pub(super) fn define_macro(&mut self) -> Result<(), TextError> {
        let (before, head) = (self.cursor, self.cursor.rest_of_statement()?);
        let body = self.body(true)?;
        let mut head = Arguments::new(&head, self.state.macros.is_alternate);
        let name: Rc<str> = head.name().ok_or_else(|| before.expected("the name of a macro"))?.into();
        head.end_argument();
        let parameters = parameters(head).map_err(|reason| before.error(reason))?;
        let (origin, body) = (self.cursor.origin_of(body.start), self.cursor.text(body).into());
        let (expansions, depth) = Default::default();
        let defined = Rc::new(Macro { name: name.clone(), parameters, body, origin, expansions, depth });
        let macros = &mut self.state.macros;
        if macros.by_name.contains_key(&name) {
            return Err(before.error(format_args!("the macro `{name}` is defined twice")));
        }
        if has_capital(&name) {
            macros.by_lower_case.insert(name.to_ascii_lowercase(), defined.clone());
        }
        macros.by_name.insert(name, defined);
        Ok(())
    }

    pub(super) fn purge_macro(&mut self) -> Result<(), TextError> {
        let (before, name) = (self.cursor, self.symbol_name()?);
        let macros = &mut self.state.macros;
        let found = macros.find(&name).ok_or_else(|| before.error(format_args!("there is no macro `{name}`")))?;
        macros.by_name.remove(&found.name);
        if has_capital(&found.name) {
            macros.by_lower_case.remove(&found.name.to_ascii_lowercase());
        }
        Ok(())
    }

    pub(super) fn exit_macro(&mut self) -> Result<(), TextError> {
        if self.state.macros.depth == 0 {
            return Err(self.refuse("`.exitm` is outside any macro"));
        }
        self.state.leaving = Some(Leaving::Macro);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn invoke(&mut self, called: &Macro, context: &mut Context<'_>) -> Result<(), TextError> {
        let text = self.cursor.rest_of_statement()?;
        let values = self.arguments(called, &text)?;
        let value = |name: &str| called.parameters.iter().position(|it| *it.name == *name).map(|at| &*values[at]);
        let (total, own) = (self.state.macros.expansions, called.expansions.replace(called.expansions.get() + 1));
        self.state.macros.expansions += 1;
        let bindings = Bindings { value: &value, total, own, is_alternate: self.state.macros.is_alternate };
        called.depth.update(|depth| depth + 1);
        let result = self.expand(&called.name, (&called.body, called.origin), &bindings, context);
        called.depth.update(|depth| depth - 1);
        self.state.leaving.take_if(|leaving| *leaving == Leaving::Macro);
        result
    }

    /// The value of each parameter.
    fn arguments<'t>(&mut self, called: &'t Macro, text: &'t str) -> Result<Vec<Cow<'t, str>>, TextError> {
        let (name, parameters) = (&called.name, &called.parameters);
        let mut values = alloc::vec![Cow::Borrowed(""); parameters.len()];
        let (mut arguments, mut index) = (Arguments::new(text, self.state.macros.is_alternate), 0);
        while arguments.has_more {
            if let Some(keyword) = arguments.keyword() {
                index = parameters.iter().position(|parameter| *parameter.name == *keyword).ok_or_else(|| {
                    let near = did_you_mean(keyword, parameters.iter().map(|parameter| &*parameter.name));
                    self.refuse(format_args!("`{name}` has no parameter `{keyword}`{near}"))
                })?;
            }
            match parameters.get(index) {
                Some(parameter) if parameter.takes_the_rest => values[index] = arguments.all().into(),
                Some(_) => values[index] = self.argument(&mut arguments)?,
                None if arguments.rest.is_empty() => break,
                None => return Err(self.refuse(format_args!("`{name}` takes at most {} arguments", parameters.len()))),
            }
            index += 1;
        }
        for (parameter, value) in parameters.iter().zip(&mut values).filter(|(_, value)| value.is_empty()) {
            if parameter.is_required {
                return Err(self.refuse(format_args!("`{name}` needs a value for `{}`", parameter.name)));
            }
            *value = Cow::Borrowed(&parameter.default);
        }
        Ok(values)
    }

    /// Reads one argument. With `.altmacro`, `%expression` stands for the digits of its value.
    fn argument<'t>(&mut self, arguments: &mut Arguments<'t>) -> Result<Cow<'t, str>, TextError> {
        if !(self.state.macros.is_alternate && arguments.eat('%')) {
            return Ok(arguments.value());
        }
        let text = arguments.value();
        let cursor = Cursor::new(&text, self.unit.origin, false);
        let mut reader = Reader { cursor, unit: self.unit, state: self.state };
        let number = reader.number().and_then(|number| reader.expect_end().map(|()| number.to_string().into()));
        number.map_err(|error| self.refuse(error.message()))
    }

    fn expand(
        &mut self,
        name: &Rc<str>,
        (body, origin): (&str, Origin),
        bindings: &Bindings<'_>,
        context: &mut Context<'_>,
    ) -> Result<(), TextError> {
        let mut text = String::with_capacity(body.len() + body.len() / 2);
        bindings.expand(body, &mut text, self.room_to_expand());
        self.charge(text.len().max(body.len()).max(LEAST_EXPANSION))?;
        self.state.macros.depth += 1;
        let result = self.read_source(&text, Kind::Expansion { name: name.clone(), body: origin }, context);
        self.state.macros.depth -= 1;
        result
    }

    pub(super) fn repeat(&mut self, name: &str, kind: Repetition, context: &mut Context<'_>) -> Result<(), TextError> {
        let before = self.cursor;
        // The body is passed even after an error in the head, so that it is not read as statements of its own.
        let head = match kind {
            Repetition::Count => self
                .number_in("count", 0..=i64::MAX.into())
                .and_then(|count| self.expect_end().map(|()| (count, "".into()))),
            _ => self.cursor.rest_of_statement().map(|text| (0, text)),
        };
        let (body, (count, text)) = (self.body(false)?, head?);
        let mut arguments = Arguments::new(&text, self.state.macros.is_alternate);
        let parameter = arguments.name();
        arguments.eat(',');
        let mut values = Vec::new();
        match kind {
            Repetition::Count => return self.repeat_times(usize::try_from(count).unwrap_or(usize::MAX), body, context),
            _ if parameter.is_none() => return Err(before.expected("the name of a parameter")),
            Repetition::Values => {
                while arguments.has_more {
                    values.push(self.argument(&mut arguments)?);
                }
            }
            Repetition::Characters => {
                let is_quoted = arguments.rest.starts_with('"');
                let characters = arguments.rest.trim_matches('"').split_inclusive(|_| true);
                values.extend(characters.filter(|it| is_quoted || !it.trim_ascii().is_empty()).map(Cow::from));
                values.resize(values.len().max(1), "".into());
            }
        }
        let name = name.into();
        self.rounds(values.len(), body.len().max(LEAST_EXPANSION), &mut |reader, round| {
            let value = |name: &str| (Some(name) == parameter).then_some(&*values[round]);
            reader.expand_round(&name, body.clone(), &value, round, context)
        })
    }

    fn repeat_times(&mut self, count: usize, body: Range<usize>, context: &mut Context<'_>) -> Result<(), TextError> {
        if self.cursor.text(body.clone()).contains("\\+") {
            let name = ".rept".into();
            return self.rounds(count, body.len().max(LEAST_EXPANSION), &mut |reader, round| {
                reader.expand_round(&name, body.clone(), &|_| None, round, context)
            });
        }
        // Nothing in the body changes, so it is read where it stands.
        let cursor = self.cursor.within(body.clone());
        self.state.macros.depth += 1;
        let result = self.rounds(count, body.len(), &mut |reader, _| {
            reader.charge(body.len()).and_then(|()| reader.read_nested(cursor, context))
        });
        self.state.macros.depth -= 1;
        result
    }

    fn expand_round<'b>(
        &mut self,
        name: &Rc<str>,
        body: Range<usize>,
        value: &'b dyn Fn(&str) -> Option<&'b str>,
        round: usize,
        context: &mut Context<'_>,
    ) -> Result<(), TextError> {
        let Macros { expansions, is_alternate, .. } = self.state.macros;
        let bindings = Bindings { value, total: expansions, own: round, is_alternate };
        self.expand(name, (self.cursor.text(body.clone()), self.cursor.origin_of(body.start)), &bindings, context)
    }

    /// Runs `count` rounds that add at least so many bytes each, up to the first that has an error or an `.exitm`.
    fn rounds(
        &mut self,
        count: usize,
        bytes: usize,
        round: &mut dyn FnMut(&mut Self, usize) -> Result<(), TextError>,
    ) -> Result<(), TextError> {
        if count.saturating_mul(bytes) > self.room_to_expand() {
            return self.charge(usize::MAX);
        }
        let errors = self.unit.errors.len();
        for index in 0..count {
            round(self, index)?;
            if self.state.leaving.is_some() || self.unit.errors.len() > errors {
                break;
            }
        }
        self.state.leaving.take_if(|leaving| *leaving == Leaving::Macro);
        Ok(())
    }
}

/// `name:req, name=default, name:vararg`
fn parameters(mut head: Arguments<'_>) -> Result<Vec<Parameter>, String> {
    let mut all: Vec<Parameter> = Vec::new();
    while !head.rest.is_empty() {
        let name = head.name().ok_or("expected the name of a parameter")?;
        let qualifier = if head.eat(':') { Some(head.name().unwrap_or_default()) } else { None };
        let is = |word: &str| qualifier.is_some_and(|qualifier| qualifier.eq_ignore_ascii_case(word));
        let refusal = match all.last() {
            _ if qualifier.is_some() && !is("req") && !is("vararg") => {
                Some("can have `:req` or `:vararg`, and nothing else")
            }
            Some(last) if last.takes_the_rest => Some("follows one with `:vararg`"),
            _ if all.iter().any(|other| *other.name == *name) => Some("is named twice"),
            _ if all.len() == MAX_PARAMETERS => {
                return Err(alloc::format!("a macro has at most {MAX_PARAMETERS} parameters"));
            }
            _ => None,
        };
        refusal.map_or(Ok(()), |reason| Err(alloc::format!("the parameter `{name}` {reason}")))?;
        let default = if head.eat('=') {
            head.value()
        } else {
            head.end_argument();
            "".into()
        };
        all.push(Parameter {
            name: name.into(),
            default: default.into(),
            is_required: is("req"),
            takes_the_rest: is("vararg"),
        });
    }
    Ok(all)
}
