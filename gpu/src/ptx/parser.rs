//! Reads the structure of a module: directives, functions, scopes and labels.

use std::collections::HashMap;
use std::ops::Range;

use opsmith_core::suggest::did_you_mean;

use super::lexer::{self, Token, integer};
use super::operands::Reader;
use super::program::{Instruction, LabelId, Module, PtxFunction, Role, Statement};
use super::scopes::{Meaning, ScopeId, Scopes, nesting, split};
use crate::Sm;
use crate::error::{Error, Result};

pub fn parse(source: &str, sm: Sm) -> Result<Module> {
    let tokens = lexer::tokens(source)?;
    let last_line = source.lines().count().max(1);
    Parser { source, rest: &tokens, last_line, sm, scopes: Scopes::new() }.module()
}

struct Parser<'t, 'a> {
    source: &'a str,
    rest: &'t [Token<'a>],
    last_line: usize,
    sm: Sm,
    scopes: Scopes<'a>,
}

enum Label<'a> {
    Code(LabelId),
    /// `.branchtargets`, and the scope that it is in.
    List(ScopeId, Vec<&'a str>),
    /// A prototype or a list of callees.
    Other,
}

/// An undeclared name. It must be a label, which may be defined later in the function.
pub struct Reference<'a> {
    pub scope: ScopeId,
    pub name: &'a str,
    pub statement: usize,
}

const VARIABLE_SPACES: [&str; 7] = ["reg", "local", "shared", "param", "const", "global", "tex"];

const DIRECTIVES: &str = ".version .target .address_size .file .loc .pragma .alias .section .entry .func .visible \
    .extern .weak .reg .local .shared .param .const .global .tex";

/// The error for a statement that is not understood. If one of its leading directives looks mistyped, the error says
/// so; if not, its message is `otherwise`.
fn unknown_directive(tokens: &[Token], otherwise: String) -> Error {
    let known = || DIRECTIVES.split(' ');
    let directives = tokens.iter().take_while(|token| token.text.starts_with('.'));
    let mut near = directives.filter(|token| known().all(|name| name != token.text)).filter_map(|token| {
        let near = did_you_mean(token.text, known());
        (!near.is_empty()).then(|| Error::malformed(token.line, format!("`{}` is no directive{near}", token.text)))
    });
    near.next().unwrap_or_else(|| Error::malformed(tokens[0].line, otherwise))
}

fn is_variable(tokens: &[Token]) -> bool {
    let mut attributes = tokens.iter().take_while(|token| !token.is_name()).flat_map(|token| token.text.split('.'));
    attributes.any(|word| VARIABLE_SPACES.contains(&word.split("::").next().unwrap_or(word)))
}

impl<'t, 'a> Parser<'t, 'a> {
    fn take(&mut self, count: usize) -> &'t [Token<'a>] {
        let taken;
        (taken, self.rest) = self.rest.split_at(count);
        taken
    }

    fn truncated(&self, construct: &str) -> Error {
        Error::malformed(self.last_line, format!("the file ends inside {construct}"))
    }

    /// Takes the tokens up to the first of `ends` outside all brackets, and returns them and that end. `construct`
    /// names what is being read, for an error.
    fn until(&mut self, ends: &[&str], construct: &str) -> Result<(&'t [Token<'a>], Token<'a>)> {
        let mut open = Vec::new();
        for (index, token) in self.rest.iter().enumerate() {
            if open.is_empty() && ends.contains(&token.text) {
                return Ok((self.take(index), self.take(1)[0]));
            }
            match token.text {
                "(" => open.push(")"),
                "[" => open.push("]"),
                "{" => open.push("}"),
                ")" | "]" | "}" | ";" => match open.pop() {
                    Some(closer) if closer == token.text => {}
                    closer => {
                        let expected = closer.unwrap_or(ends[0]);
                        return Err(Error::malformed(
                            token.line,
                            format!("expected `{expected}` before `{}`", token.text),
                        ));
                    }
                },
                _ => {}
            }
        }
        Err(self.truncated(construct))
    }

    /// Takes a directive that has no semicolon. `continues` gets two neighbouring tokens, and says whether the second
    /// still belongs to it.
    fn open_ended(&mut self, continues: impl Fn(&Token, &Token) -> bool) -> &'t [Token<'a>] {
        self.take(1 + self.rest.windows(2).take_while(|pair| continues(&pair[0], &pair[1])).count())
    }

    fn line_directive(&mut self) -> &'t [Token<'a>] {
        self.open_ended(|previous, next| previous.line == next.line)
    }

    /// Where the first argument of a directive such as `.target sm_90, debug` is.
    fn setting(&mut self) -> Result<Range<usize>> {
        let is_joined = |previous: &Token, next: &Token| previous.text.starts_with(['.', ',']) || next.text == ",";
        match self.open_ended(is_joined) {
            [_, argument, ..] => Ok(argument.offset..argument.end()),
            _ => Err(self.truncated("a directive")),
        }
    }

    fn module(mut self) -> Result<Module> {
        let (mut functions, mut version, mut target) = (Vec::<PtxFunction>::new(), None, None);
        let mut promised = HashMap::new();
        while let Some(first) = self.rest.first() {
            match first.text {
                ".version" => version = Some(self.setting()?),
                _ if version.is_none() => {
                    return Err(unknown_directive(self.rest, "PTX starts with `.version`".into()));
                }
                ".target" => target = Some(self.setting()?),
                ".address_size" => _ = self.setting()?,
                ".file" => drop(self.line_directive()),
                ".pragma" => drop(self.until(&[";"], "a pragma")?),
                ".alias" => {
                    let names = self.until(&[";"], "an alias")?.0;
                    promised.remove(names.get(1).map_or("", |alias| alias.text));
                }
                ".section" => {
                    self.until(&["{"], "a section")?;
                    self.until(&["}"], "a section")?;
                }
                _ => {
                    let attributes = self.rest.iter().take_while(|token| token.text.starts_with('.'));
                    let attributes: Vec<_> = attributes.flat_map(|token| token.text.split('.')).collect();
                    if attributes.contains(&"entry") || attributes.contains(&"func") {
                        let (function, has_body) = self.function(attributes.contains(&"entry"))?;
                        if has_body {
                            functions.push(function);
                        } else if !attributes.contains(&"extern") {
                            promised.insert(function.name, function.line);
                        }
                    } else if is_variable(self.rest) {
                        let tokens = self.until(&[";"], "a declaration")?.0;
                        self.scopes.declare(tokens, first.line)?;
                    } else if self.rest.len() <= 2 {
                        return Err(self.truncated("a declaration"));
                    } else {
                        return Err(unknown_directive(
                            self.rest,
                            format!("expected a declaration, not `{}`", first.text),
                        ));
                    }
                }
            }
        }
        functions.iter().for_each(|function| _ = promised.remove(&function.name));
        if let Some((name, line)) = promised.into_iter().min_by_key(|&(_, line)| line) {
            return Err(Error::malformed(line, format!("the file ends without the body of `{name}`")));
        }
        match (version, target) {
            (Some(version), Some(target)) if !functions.is_empty() => {
                Ok(Module { functions, version, target, shared: self.scopes.shared })
            }
            (_, None) => Err(Error::malformed(self.last_line, "the file ends without a `.target`")),
            _ => Err(Error::malformed(self.last_line, "the file ends without a kernel or function")),
        }
    }

    /// A function, and whether it has a body.
    fn function(&mut self, is_kernel: bool) -> Result<(PtxFunction, bool)> {
        let line = self.rest[0].line;
        let mut header = Vec::new();
        let end = loop {
            let (tokens, end) = self.until(&["{", ";"], "the head of a function")?;
            header.extend_from_slice(tokens);
            if end.text == "{" || !tokens.iter().any(|token| token.text == ".pragma") {
                break end;
            }
        };

        let mut function = PtxFunction { line, is_kernel, ..PtxFunction::default() };
        let (mut depth, mut parameters) = (0, Vec::new());
        for (index, token) in header.iter().enumerate() {
            depth += nesting(token);
            let numbers = header[index + 1..].iter().filter(|token| token.text != ",");
            let numbers = numbers.map_while(|token| u32::try_from(integer(token.text)?).ok());
            match token.text {
                ".maxntid" | ".reqntid" => function.block_size = numbers.reduce(u32::saturating_mul),
                ".minnctapersm" => function.least_blocks = numbers.last(),
                ".maxnreg" => function.max_registers = numbers.last(),
                _ if !token.is_name() => {}
                name if depth > 0 => parameters.push(name),
                name if function.name.is_empty() => {
                    function.name = name.into();
                    self.scopes.define(name, Meaning::Function);
                }
                name => return Err(Error::malformed(token.line, format!("expected `{{` before `{name}`"))),
            }
        }
        if function.name.is_empty() {
            return Err(Error::malformed(line, "this function has no name"));
        }
        if end.text == "{" {
            self.scopes.enter(line)?;
            parameters.into_iter().for_each(|name| self.scopes.define(name, Meaning::Parameter));
            self.body(&mut function, end)?;
            self.scopes.leave();
        }
        Ok((function, end.text == "{"))
    }

    fn verbatim(&self, first: Token, last: Token) -> Statement {
        Statement::Verbatim(self.source[first.offset..last.end()].into())
    }

    fn body(&mut self, function: &mut PtxFunction, brace: Token) -> Result<()> {
        let construct = format!("`{}`, which starts on line {}", function.name, function.line);
        let (mut labels, mut references, mut registers) = (HashMap::new(), Vec::new(), HashMap::new());
        let outside = self.scopes.depth();
        self.scopes.enter(brace.line)?;
        function.body.push(Statement::Instruction(Instruction::silent(function.line, Vec::new())));
        let end = loop {
            let &first = self.rest.first().ok_or_else(|| self.truncated(&construct))?;
            let ahead = |count: usize| self.rest.get(count).map_or("", |token| token.text);
            let statement = match first.text {
                "{" | "}" => {
                    self.take(1);
                    if first.text == "{" {
                        self.scopes.enter(first.line)?
                    } else {
                        self.scopes.leave()
                    }
                    if self.scopes.depth() == outside {
                        break first;
                    }
                    self.verbatim(first, first)
                }
                ";" => {
                    self.take(1);
                    continue;
                }
                ".loc" | ".file" => {
                    let tokens = self.line_directive();
                    self.verbatim(first, tokens[tokens.len() - 1])
                }
                name if first.is_name() && ahead(1) == ":" => {
                    let (label, statement) = self.label(function, &construct)?;
                    if labels.insert((self.scopes.current(), name), label).is_some() {
                        return Err(Error::malformed(first.line, format!("the label `{name}` is defined twice")));
                    }
                    statement
                }
                directive if directive.starts_with('.') => {
                    let (tokens, end) = self.until(&[";"], &construct)?;
                    if is_variable(tokens) {
                        self.scopes.declare(tokens, first.line)?;
                    } else if directive != ".pragma" {
                        return Err(unknown_directive(tokens, format!("a function has no directive `{directive}`")));
                    }
                    // The rewrite declares registers of its own.
                    if directive.split('.').nth(1) == Some("reg") {
                        continue;
                    }
                    self.verbatim(first, end)
                }
                _ => {
                    let (tokens, end) = self.until(&[";"], &construct)?;
                    let (scopes, sm) = (&self.scopes, self.sm);
                    let (registers, references) = (&mut registers, &mut references);
                    let mut instruction = Reader { function, scopes, sm, registers, references }.read(tokens)?;
                    instruction.reason = super::rewrite::reason(&self.source[end.end()..]);
                    Statement::Instruction(instruction)
                }
            };
            function.body.push(statement);
        };
        function.body.push(Statement::Instruction(Instruction::silent(end.line, Vec::new())));
        function.span = brace.end()..end.offset;
        self.resolve(function, &labels, references)?;
        function.prune();
        Ok(())
    }

    fn label(&mut self, function: &mut PtxFunction, construct: &str) -> Result<(Label<'a>, Statement)> {
        let name = self.take(2)[0];
        let directive = self.rest.first().map_or("", |token| token.text);
        if !matches!(directive, ".branchtargets" | ".callprototype" | ".calltargets") {
            let label = function.add_label(name.text);
            return Ok((Label::Code(label), Statement::Label(label)));
        }
        let (tokens, end) = self.until(&[";"], construct)?;
        let mut label = Label::Other;
        if directive == ".branchtargets" {
            let target = |tokens: &[Token<'a>]| match tokens {
                [target] => Ok(target.text),
                _ => Err(Error::malformed(name.line, "write out each label of this list")),
            };
            label =
                Label::List(self.scopes.current(), split(&tokens[1..]).into_iter().map(target).collect::<Result<_>>()?);
        }
        Ok((label, self.verbatim(name, end)))
    }

    /// Gives each branch its targets.
    fn resolve(
        &self,
        function: &mut PtxFunction,
        labels: &HashMap<(ScopeId, &'a str), Label<'a>>,
        references: Vec<Reference<'a>>,
    ) -> Result<()> {
        for Reference { scope, name, statement } in references {
            let Some(instruction) = function.body[statement].instruction_mut() else { continue };
            let line = instruction.line;
            let find = |scope, name: &'a str| {
                let found = self.scopes.outwards(scope).find_map(|scope| labels.get(&(scope, name)));
                let near = || did_you_mean(name, labels.keys().map(|&(_, name)| name));
                found.ok_or_else(|| Error::malformed(line, format!("`{name}` is not declared{}", near())))
            };
            let target = |scope, name| match find(scope, name)? {
                Label::Code(label) => Ok(*label),
                _ => Err(Error::malformed(line, format!("`{name}` is no place to branch to"))),
            };
            let is_indexed = instruction.name.starts_with("brx");
            match (find(scope, name)?, &mut instruction.role) {
                (Label::List(scope, names), Role::Branch(targets)) if is_indexed && !names.is_empty() => {
                    *targets = names.iter().map(|name| target(*scope, name)).collect::<Result<_>>()?;
                }
                (_, Role::Branch(_)) if is_indexed => {
                    return Err(Error::malformed(line, format!("`{name}` lists no labels")));
                }
                (_, Role::Branch(targets)) => *targets = vec![target(scope, name)?],
                _ => {}
            }
        }
        Ok(())
    }
}
