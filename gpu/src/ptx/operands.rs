//! Reads one instruction: its registers, what it does to each, and its tuples.

use std::collections::{BTreeSet, HashMap};

use opsmith_core::suggest::did_you_mean;
use opsmith_regalloc::Access;

use super::lexer::{Token, integer};
use super::parser::Reference;
use super::program::{Element, Instruction, Piece, PtxFunction, RegisterId, Role, Transfer, Tuple, UseDef};
use super::scopes::{Meaning, ScopeId, Scopes, split};
use super::{availability, instructions};
use crate::Sm;
use crate::error::{Error, ErrorKind, Result};
use crate::flow::Queue;
use crate::pattern::Name;
use crate::profile::WORD_BITS;

/// The most registers in a tuple: the accumulator of the largest wgmma, or the largest load from tensor memory.
const MAX_TUPLE: usize = 128;
/// An `mma` starts with the matrices D, A, B and C.
const MMA_MATRICES: usize = 4;
/// `setmaxnreg` takes a multiple of `BUDGET_STEP` in this range.
const BUDGETS: std::ops::RangeInclusive<u32> = 24..=256;
const BUDGET_STEP: u32 = 8;
/// The two ways to name the elements of a vector register.
const SELECTORS: [[&str; 4]; 2] = [[".x", ".y", ".z", ".w"], [".r", ".g", ".b", ".a"]];

pub struct Reader<'r, 'a> {
    pub function: &'r mut PtxFunction,
    pub scopes: &'r Scopes<'a>,
    pub sm: Sm,
    /// The function's registers, by scope, name and element.
    pub registers: &'r mut HashMap<(ScopeId, &'a str, usize), RegisterId>,
    pub references: &'r mut Vec<Reference<'a>>,
}

fn push_text(instruction: &mut Instruction, text: &str) {
    match instruction.text.last_mut() {
        Some(Piece::Text(last)) => last.push_str(text),
        _ => instruction.text.push(Piece::Text(text.into())),
    }
}

fn is_word(token: &Token) -> bool {
    token.is_name() || token.text.starts_with(|first: char| first.is_ascii_digit() || first == '.')
}

impl<'a> Reader<'_, 'a> {
    /// Reads the tokens before a semicolon.
    pub fn read(&mut self, tokens: &[Token<'a>]) -> Result<Instruction> {
        let mut instruction = Instruction { line: tokens[0].line, ..Instruction::default() };
        let tokens = self.guard(&mut instruction, tokens)?;
        let line = instruction.line;
        if !tokens.first().is_some_and(Token::is_name) {
            return Err(Error::malformed(line, "expected an instruction"));
        }
        let length = 1 + tokens[1..].iter().take_while(|token| token.text.starts_with('.')).count();
        let text: String = tokens[..length].iter().map(|token| token.text).collect();
        let (name, mut operands) = (Name::new(&text), split(&tokens[length..]));
        let fail = |fault: String| Error::malformed(line, format!("`{text}` {fault}"));

        let roles = name.roles().ok_or_else(|| {
            let others: BTreeSet<_> = instructions::opcodes().collect();
            let hint = if others.contains(name.opcode) {
                String::new()
            } else {
                did_you_mean(name.opcode, others).to_string()
            };
            Error {
                kind: ErrorKind::UnknownInstruction,
                ..fail(format!("is unknown, so its operands cannot be classified{hint}"))
            }
        })?;
        if let Some(lack) = availability::lack(self.sm, &name, operands.len()) {
            return Err(Error { kind: ErrorKind::WrongSm, ..fail(lack) });
        }
        if let Some(pair) = tokens[length..].windows(2).find(|pair| pair.iter().all(is_word)) {
            return Err(Error::malformed(pair[0].line, format!("expected `,` or `;` after `{}`", pair[0].text)));
        }
        if !(roles.least..=roles.most).contains(&operands.len()) {
            let range = if roles.least == roles.most { String::new() } else { format!("{} to ", roles.least) };
            return Err(fail(format!("takes {range}{} operands, not {}", roles.most, operands.len())));
        }
        if operands.iter().any(|operand| operand.is_empty()) {
            return Err(fail("has an empty operand".into()));
        }
        let fragments = name.fragments(operands.len()).ok_or_else(|| fail("lacks its shape or a type".into()))?;

        instruction.role = self.role(&name, &operands).map_err(fail)?;
        if let (Role::Branch(_), Some(target)) = (&instruction.role, operands.last()) {
            let [target] = target else { return Err(fail("needs a label".into())) };
            self.refer(target.text);
            operands.pop();
        }
        push_text(&mut instruction, &text);
        let has_results = name.opcode == "call" && operands.len() > 1 && operands[0][0].text == "(";
        for (position, operand) in operands.iter().enumerate() {
            let access = match if has_results { Access::Write } else { roles.first } {
                _ if position > 0 => Access::Read,
                Access::Write if instruction.is_guarded => Access::ConditionalWrite,
                access => access,
            };
            push_text(&mut instruction, if position == 0 { " " } else { ", " });
            let (use_defs, tuples) = (instruction.use_defs.len(), instruction.tuples.len());
            self.operand(&mut instruction, operand, access)?;
            if access.writes() && !has_results && !self.can_be_written(operand) {
                return Err(fail("writes its first operand, which must be a register".into()));
            }
            if let Some(&(_, expected)) = fragments.iter().find(|&&(at, _)| at == position) {
                if instruction.tuples.len() == tuples && instruction.use_defs.len() == use_defs + 1 {
                    instruction.tuples.push(Tuple {
                        elements: vec![Element::Register(use_defs)],
                        access,
                        accumulates: None,
                    });
                }
                let found = instruction.tuples.get(tuples).map_or(0, |tuple| self.words(&instruction, tuple));
                if found != expected {
                    return Err(fail(format!("takes {expected} registers as operand {}, not {found}", position + 1)));
                }
            }
            if let (0, Some(tuple)) = (position, instruction.tuples.first_mut()) {
                tuple.accumulates = name.accumulates();
            }
        }
        if !name.takes_tuples() {
            instruction.tuples.clear();
        }
        self.finish_tuples(&mut instruction, &name).map_err(fail)?;
        if instruction.role == Role::Plain && !instruction.is_guarded {
            instruction.role = self.simple_role(&instruction, &name, &operands);
        }
        instruction.name = text.clone();
        Ok(instruction)
    }

    fn guard<'t>(&mut self, instruction: &mut Instruction, tokens: &'t [Token<'a>]) -> Result<&'t [Token<'a>]> {
        if tokens[0].text != "@" {
            return Ok(tokens);
        }
        let length = if tokens.get(1).is_some_and(|token| token.text == "!") { 3 } else { 2 };
        let (guard, rest) = tokens.split_at(length.min(tokens.len()));
        self.operand(instruction, guard, Access::Read)?;
        let is_parameter = guard.last().is_some_and(|name| self.meaning(name) == Some(Meaning::Parameter));
        if !is_parameter
            && !matches!(&instruction.use_defs[..], [one] if self.function.register(one.register).is_predicate())
        {
            return Err(Error::malformed(instruction.line, "a guard must be a predicate register"));
        }
        push_text(instruction, " ");
        instruction.is_guarded = true;
        Ok(rest)
    }

    fn meaning(&self, token: &Token) -> Option<Meaning> {
        self.scopes.find(token.text.split('.').next()?).map(|(_, meaning)| meaning)
    }

    fn can_be_written(&self, operand: &[Token]) -> bool {
        operand.iter().all(|token| {
            matches!(token.text, "{" | "}" | "," | "|" | "_")
                || matches!(self.meaning(token), Some(Meaning::Register { .. } | Meaning::Parameter))
        })
    }

    fn refer(&mut self, name: &'a str) {
        self.references.push(Reference { scope: self.scopes.current(), name, statement: self.function.body.len() });
    }

    /// Adds an operand's text and registers, and a tuple for each vector in it.
    fn operand(&mut self, instruction: &mut Instruction, tokens: &[Token<'a>], access: Access) -> Result<()> {
        // Within a vector: its elements so far, and how many registers came before the element that is being read.
        let mut vector: Option<(Vec<Element>, usize)> = None;
        for (index, token) in tokens.iter().enumerate() {
            if token.is_name() && token.text != "_" {
                self.name(instruction, token, access)?;
                continue;
            }
            // `1.5e-3` and `<<` are several tokens, which must stay together.
            let is_operator = |token: &Token| !is_word(token) && !"{}[](),".contains(token.text);
            let is_apart =
                |previous: &Token| previous.end() < token.offset && is_operator(previous) && is_operator(token);
            if index > 0 && is_apart(&tokens[index - 1]) {
                push_text(instruction, " ");
            }
            push_text(instruction, if token.text == "," { ", " } else { token.text });
            let count = instruction.use_defs.len();
            match (token.text, &mut vector) {
                ("{", None) => vector = Some((Vec::new(), count)),
                ("{", Some(_)) => return Err(Error::malformed(token.line, "vectors cannot be nested")),
                ("," | "}", Some((elements, before))) => {
                    if count > *before + 1 || matches!(tokens[index - 1].text, "{" | ",") {
                        return Err(Error::malformed(
                            token.line,
                            "each element of a vector is one register or constant",
                        ));
                    }
                    elements.push(if count > *before { Element::Register(*before) } else { Element::Blank(1) });
                    *before = count;
                    if let Some((elements, _)) = vector.take_if(|_| token.text == "}") {
                        instruction.tuples.push(Tuple { elements, access, accumulates: None });
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn name(&mut self, instruction: &mut Instruction, token: &Token<'a>, access: Access) -> Result<()> {
        let (name, selector) = token.text.split_at(token.text.find('.').unwrap_or(token.text.len()));
        let fail = |fault: String| Err(Error::malformed(token.line, format!("`{}` {fault}", token.text)));
        let (scope, bits, element_count) = match self.scopes.find(name) {
            Some((scope, Meaning::Register { bits, element_count })) => (scope, bits, element_count),
            found => {
                match (found, name.strip_prefix('%').and_then(availability::special_register)) {
                    (Some((_, Meaning::Shared(variable))), _) => self.function.shared.push(variable),
                    (Some(_), _) => {}
                    (None, Some(first)) if first > self.sm.number => {
                        let message = format!("`{}` needs sm_{first} or later, not {}", token.text, self.sm);
                        return Err(ErrorKind::WrongSm.at(token.line, message));
                    }
                    (None, Some(_)) => {}
                    (None, None) if name == "WARP_SZ" => {}
                    (None, None) if matches!(instruction.role, Role::Call) && !name.starts_with('%') => {
                        self.refer(name)
                    }
                    (None, None) => return fail(format!("is not declared{}", self.scopes.suggestion(name))),
                }
                push_text(instruction, token.text);
                return Ok(());
            }
        };
        let mut push = |instruction: &mut Instruction, element: usize| {
            let register = *self.registers.entry((scope, name, element)).or_insert_with(|| {
                self.function
                    .add_register(if element_count == 1 { name.into() } else { format!("{name}[{element}]") }, bits)
            });
            instruction.text.push(Piece::Register(instruction.use_defs.len()));
            instruction.use_defs.push(UseDef::new(register, access));
            Element::Register(instruction.use_defs.len() - 1)
        };
        if element_count == 1 {
            push(instruction, 0);
            push_text(instruction, selector);
        } else if selector.is_empty() {
            let mut elements = Vec::new();
            for element in 0..element_count {
                push_text(instruction, if element == 0 { "{" } else { ", " });
                elements.push(push(instruction, element));
            }
            push_text(instruction, "}");
            instruction.tuples.push(Tuple { elements, access, accumulates: None });
        } else {
            match SELECTORS.iter().find_map(|names| names.iter().position(|&known| known == selector)) {
                Some(position) if position < element_count => drop(push(instruction, position)),
                _ => return fail("is no element of its vector".into()),
            }
        }
        Ok(())
    }

    /// How many words one element of a tuple has.
    fn element_words(&self, instruction: &Instruction, tuple: &Tuple) -> usize {
        let is_wide =
            || instruction.print(|_| "").split([' ', '.']).any(|word| matches!(word, "f64" | "b64" | "u64" | "s64"));
        let first =
            tuple.registers().next().map(|index| self.function.register(instruction.use_defs[index].register).words());
        first.unwrap_or_else(|| if is_wide() { 2 } else { 1 })
    }

    fn words(&self, instruction: &Instruction, tuple: &Tuple) -> usize {
        tuple.elements.len() * self.element_words(instruction, tuple)
    }

    /// Gives each blank the width of the other elements. Vectors of narrow elements are dropped from the tuples, since
    /// the machine packs those before it uses them.
    fn finish_tuples(&self, instruction: &mut Instruction, name: &Name) -> std::result::Result<(), String> {
        let mut tuples = std::mem::take(&mut instruction.tuples);
        // The vectors after a product's matrices select its scale factors, and are constants or halves.
        tuples.truncate(if name.opcode == "mma" { MMA_MATRICES } else { usize::MAX });
        let register = |index: usize| self.function.register(instruction.use_defs[index].register);
        tuples.retain(|tuple| tuple.registers().all(|index| register(index).bits >= WORD_BITS));
        for tuple in &mut tuples {
            let words = self.element_words(instruction, tuple);
            if tuple.registers().any(|index| register(index).words() != words) {
                return Err("has a vector whose elements differ in size".into());
            }
            if tuple.elements.len() * words > MAX_TUPLE {
                return Err(format!("has a vector of more than {MAX_TUPLE} registers"));
            }
            tuple
                .elements
                .iter_mut()
                .filter(|element| matches!(element, Element::Blank(_)))
                .for_each(|element| *element = Element::Blank(words));
        }
        instruction.tuples = tuples;
        Ok(())
    }

    /// What the address of a parameter's load or store names.
    fn parameter(&self, name: &Name, operands: &[&[Token]]) -> Option<Meaning> {
        let address = operands.get(usize::from(name.opcode == "st"))?;
        name.matches("ld|st.param*").then(|| self.meaning(address.get(1)?))?
    }

    fn role(&mut self, name: &Name, operands: &[&[Token]]) -> std::result::Result<Role, String> {
        let constant = || match operands {
            [[token]] => integer(token.text).and_then(|number| u32::try_from(number).ok()),
            _ => None,
        };
        let transfer = match self.parameter(name, operands) {
            Some(Meaning::Argument) => Some(Transfer::Callee),
            Some(Meaning::Parameter) if !self.function.is_kernel => Some(Transfer::Caller),
            _ => None,
        };
        Ok(match (name.opcode, name.modifiers.first().copied().unwrap_or_default(), transfer) {
            ("bra" | "brx", ..) => Role::Branch(Vec::new()),
            ("ret", ..) => Role::Return,
            ("exit" | "trap", ..) => Role::Exit,
            ("call", ..) => {
                let callee = operands.iter().map(|operand| operand[0]).find(|first| first.text != "(");
                let callee = callee.ok_or("names no function")?;
                let is_direct = self.meaning(&callee) == Some(Meaning::Function);
                self.function.callees.push(is_direct.then(|| callee.text.into()));
                Role::Call
            }
            ("ld", _, Some(transfer)) => Role::Receive(transfer),
            ("st", _, Some(transfer)) => Role::Send(transfer),
            ("wgmma", "mma_async", _) => Role::Issue(Queue::Warpgroup),
            ("wgmma", "commit_group", _) => Role::Commit,
            ("wgmma", "wait_group", _) => Role::Wait(Queue::Warpgroup, constant().ok_or("takes a number")?),
            ("tcgen05", "ld", _) => Role::Issue(Queue::TensorLoad),
            ("tcgen05", "st", _) => Role::Issue(Queue::TensorStore),
            ("tcgen05", "wait::ld", _) => Role::Wait(Queue::TensorLoad, 0),
            ("tcgen05", "wait::st", _) => Role::Wait(Queue::TensorStore, 0),
            ("setmaxnreg", ..) => {
                let budget = constant().filter(|count| BUDGETS.contains(count) && count % BUDGET_STEP == 0);
                Role::Budget(budget.ok_or("takes a multiple of 8 from 24 to 256")?)
            }
            _ => Role::Plain,
        })
    }

    /// Recognises copies and constants among the unguarded instructions.
    fn simple_role(&self, instruction: &Instruction, name: &Name, operands: &[&[Token]]) -> Role {
        let [[_], source] = operands else { return Role::Plain };
        let bits = |use_def: &UseDef| self.function.register(use_def.register).bits;
        let is_invariant = |token: &Token| {
            let name = token.text.split('.').next().unwrap_or_default();
            !token.is_name() || self.meaning(token).is_none() && matches!(name, "%tid" | "%ntid" | "%ctaid" | "%nctaid")
        };
        let is_move = name.opcode == "mov" && name.modifiers.len() == 1;
        let is_constant = if is_move {
            source.iter().all(is_invariant)
        } else {
            name.opcode == "ld" && self.parameter(name, operands) == Some(Meaning::Parameter)
        };
        match &instruction.use_defs[..] {
            [to, from]
                if is_move
                    && source.len() == 1
                    && to.access.writes()
                    && !from.access.writes()
                    && bits(to) == bits(from) =>
            {
                Role::Copy
            }
            [to] if is_constant && to.access.writes() && bits(to) == WORD_BITS => Role::Constant,
            _ => Role::Plain,
        }
    }
}
