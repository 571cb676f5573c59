//! Splits the arguments of a macro, and puts them into its body.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt::Write;

use crate::text::input::cursor::{is_in_word, string_len};

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// A blank beside one of these does not end an argument, so that `a + 1` is one.
fn is_operator(byte: u8) -> bool {
    matches!(byte, b'+' | b'-' | b'*' | b'/' | b'~' | b'=' | b'|' | b'&' | b'^' | b'!' | b'<' | b'>')
}

/// The arguments that are left. Commas separate them, and so do blanks.
pub(super) struct Arguments<'t> {
    pub rest: &'t str,
    /// Whether another follows, if only an empty one after a comma.
    pub has_more: bool,
    /// `.altmacro`, with which `<text>` is a string.
    is_alternate: bool,
}

impl<'t> Arguments<'t> {
    pub fn new(text: &'t str, is_alternate: bool) -> Self {
        Self { rest: text.trim_ascii_start(), has_more: !text.is_empty(), is_alternate }
    }

    /// Reads a name.
    pub fn name(&mut self) -> Option<&'t str> {
        let len = self.rest.bytes().take_while(|&byte| is_in_word(byte)).count();
        let name = &self.rest[..len];
        self.rest = self.rest[len..].trim_ascii_start();
        (len > 0).then_some(name)
    }

    pub fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest.trim_ascii_start()).is_some()
    }

    /// Reads the `name=` of an argument that has one.
    pub fn keyword(&mut self) -> Option<&'t str> {
        let mut ahead = Self { ..*self };
        let name = ahead.name().filter(|_| !ahead.rest.starts_with("==") && ahead.eat('='))?;
        *self = ahead;
        Some(name)
    }

    /// Moves past the comma after an argument.
    pub fn end_argument(&mut self) {
        self.has_more = self.eat(',') || !self.rest.is_empty();
    }

    /// Reads all that are left as one.
    pub fn all(&mut self) -> &'t str {
        self.has_more = false;
        core::mem::take(&mut self.rest)
    }

    /// Reads one argument, without its quotes and without the blanks around its operators.
    pub fn value(&mut self) -> Cow<'t, str> {
        let mut value = Cow::Borrowed("");
        let mut add =
            |part: &'t str| if value.is_empty() { value = part.into() } else { value.to_mut().push_str(part) };
        let (text, bytes) = (self.rest, self.rest.as_bytes());
        let (mut start, mut end, mut parentheses, mut brackets) = (0, 0, 0_usize, 0_usize);
        if self.is_alternate
            && let Some((inner, len)) = in_angle_brackets(text)
        {
            self.rest = text[len..].trim_ascii_start();
            self.end_argument();
            return inner.into();
        }
        while let Some(&byte) = bytes.get(end) {
            match byte {
                b',' if parentheses == 0 => break,
                b'(' => parentheses += 1,
                b')' => parentheses = parentheses.saturating_sub(1),
                b'[' => brackets += 1,
                b']' => brackets = brackets.saturating_sub(1),
                b'\'' if bytes.get(end + 2) == Some(&b'\'') => end += 2,
                b'"' => {
                    let string = &text[end..end + string_len(&bytes[end..])];
                    add(&text[start..end]);
                    add(string[1..].strip_suffix('"').unwrap_or(&string[1..]));
                    (start, end) = (end + string.len(), end + string.len());
                    continue;
                }
                _ if is_blank(byte) && parentheses + brackets == 0 => {
                    let next = end + bytes[end..].iter().take_while(|&&byte| is_blank(byte)).count();
                    let is_joined = |at: usize| bytes.get(at).is_some_and(|&byte| is_operator(byte));
                    let starts_string = self.is_alternate && in_angle_brackets(&text[next..]).is_some();
                    if starts_string || !(is_joined(next) || end > 0 && is_joined(end - 1)) {
                        break;
                    }
                    add(&text[start..end]);
                    (start, end) = (next, next);
                    continue;
                }
                _ => {}
            }
            end += 1;
        }
        add(&text[start..end]);
        self.rest = text[end..].trim_ascii_start();
        self.end_argument();
        value
    }
}

/// The contents and the length of the `<text>` that `text` starts with. A `!` in it escapes the next character.
fn in_angle_brackets(text: &str) -> Option<(String, usize)> {
    let (mut inner, mut characters) = (String::new(), text.strip_prefix('<')?.chars());
    loop {
        match characters.next()? {
            '>' => return Some((inner, text.len() - characters.as_str().len())),
            '<' => return None,
            '!' => inner.push(characters.next()?),
            other => inner.push(other),
        }
    }
}

/// What the backslashes of a body stand for.
pub(super) struct Bindings<'b> {
    /// The value of a parameter.
    pub value: &'b dyn Fn(&str) -> Option<&'b str>,
    /// `\@`: how many macros have been expanded before.
    pub total: usize,
    /// `\+`: how often this one has been.
    pub own: usize,
    /// `.altmacro`, with which a parameter needs no backslash.
    pub is_alternate: bool,
}

impl Bindings<'_> {
    /// Writes `body` with its parameters replaced, and stops soon after `most` bytes.
    pub fn expand(&self, mut body: &str, text: &mut String, most: usize) {
        let word_len = |text: &str| text.bytes().take_while(|&byte| is_in_word(byte)).count();
        let may_start = |byte: u8| byte == b'\\' || is_in_word(byte);
        while text.len() <= most
            && let Some(at) = if self.is_alternate { body.bytes().position(may_start) } else { body.find('\\') }
        {
            text.push_str(&body[..at]);
            let sign = usize::from(body.as_bytes()[at] == b'\\');
            let (whole, rest) = (&body[at..], &body[at + sign..]);
            let len = match rest.as_bytes() {
                [b'(', b')', ..] => 2,
                [counter @ (b'@' | b'+'), ..] => {
                    write!(text, "{}", if *counter == b'@' { self.total } else { self.own })
                        .expect("a string takes it");
                    1
                }
                _ => {
                    let len = word_len(rest);
                    let value = (self.value)(&rest[..len]);
                    text.push_str(value.unwrap_or(&whole[..sign + len]));
                    // `&` joins a parameter to what follows.
                    len + usize::from(self.is_alternate && value.is_some() && rest[len..].starts_with('&'))
                }
            };
            body = &rest[len..];
        }
        text.push_str(body);
    }
}
