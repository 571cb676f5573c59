//! Reads a file of templates.
//!
//! After its opening comment a file has three paragraphs: the parts of a function's frame, the plain bytecodes, and
//! those that link to a subroutine, a symbol or a constant. The earlier a bytecode stands, the more often it occurs.
//!
//! A template is a name and indented lines in dynasm's syntax. `name: p q` makes one template for each word, which
//! takes the place of `$each`. The other variables are:
//!
//! | variable | is |
//! | --- | --- |
//! | `$a`, `$b`, `$c`, `$x`, `$y` | three integer and two floating-point registers; `$a32` and `$b8` are narrower views |
//! | `$from`, `$to`, `$field`, `$number`, `$shift`, `$bits` | the operation's numbers |
//! | `$target`, `$resume` | the block that the operation names, to branch to and to take the address of |
//! | `$bail`, `$subroutine` | labels after the function's body |
//! | `$done`, `$again` | labels of the template, which `done:` and `again:` bind |
//! | `$symbol`, `$constant` | a function of the runtime, and the label of `$bits` in the constant pool |

pub struct Template {
    pub name: String,
    pub lines: Vec<String>,
}

impl Template {
    /// The names of its variables, each once.
    pub fn variables(&self) -> Vec<String> {
        let mut found = Vec::new();
        for line in &self.lines {
            replace_words(line, |word| {
                found.extend(word.strip_prefix('$').map(str::to_owned));
                String::new()
            });
        }
        found.sort();
        found.dedup();
        found
    }
}

pub fn parse(text: &str) -> [Vec<Template>; 3] {
    let text = text.replace('\r', "");
    let paragraphs: Vec<_> = text.split("\n\n").skip(1).map(paragraph).collect();
    paragraphs.try_into().unwrap_or_else(|_| panic!("a file of templates has a comment and three paragraphs"))
}

fn paragraph(text: &str) -> Vec<Template> {
    let (mut templates, lines) = (Vec::new(), text.lines().collect::<Vec<_>>());
    for group in lines.chunk_by(|_, next| next.starts_with(' ')) {
        let body = |each: &str| group[1..].iter().map(|line| line.trim().replace("$each", each)).collect();
        match group[0].split_once(": ") {
            None => templates.push(Template { name: group[0].to_owned(), lines: body("") }),
            Some((name, words)) => templates.extend(
                words
                    .split(' ')
                    .map(|each| Template { name: format!("{name}_{}", each.replace('.', "_")), lines: body(each) }),
            ),
        }
    }
    templates
}

/// The mnemonic and the operands.
pub fn split(line: &str) -> (&str, &str) {
    line.split_once(' ').unwrap_or((line, ""))
}

/// Replaces each name, number and `$variable`, and keeps what lies between them.
pub fn replace_words(text: &str, mut replace: impl FnMut(&str) -> String) -> String {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '$';
    let mut result = String::new();
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        if !word.is_empty() {
            result += &replace(word);
        }
        result += &piece[word.len()..];
    }
    result
}
