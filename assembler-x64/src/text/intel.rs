//! Reads the operands of Intel syntax into the same types as those of AT&T syntax.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use opsmith_core::internal::text::{Grammar, Operator, Reader, Value};
use opsmith_core::text::TextError;
use opsmith_core::{Physical, RegisterClass};

use super::Dialect;
use super::mnemonic::Mnemonic;
use super::operand::{Operand, Operands, Written};
use super::register::{Name, bare_register};
use crate::decorations::Decorations;
use crate::intel::{SIZES, size_keyword};
use crate::memory::Mem;
use crate::registers::{AnyRegister, ESP, RSP, RegisterKind, Segment};
use crate::signature::{Notation, Parameter, ParameterKind};
use crate::table::FormId;

/// Reads an operand, and the size that it is given.
pub(super) fn operand(
    reader: &mut Reader<'_>,
    operands: &mut Operands<'_>,
) -> Result<(Written, Option<u16>), TextError> {
    let offset = reader.cursor.offset();
    if matches!(reader.cursor.peek(), Some('%' | '$' | '*')) {
        return Err(reader.cursor.expected("an operand in Intel syntax"));
    }
    // GCC puts the target of an indirect branch in a second pair of brackets.
    let mut ahead = reader.cursor;
    if ahead.eat('[') && ahead.eat_word("qword") && ahead.eat_word("ptr") {
        reader.cursor.eat('[');
        let inner = operand(reader, operands)?;
        return reader.cursor.expect(']').map(|()| inner);
    }
    // Most operands are a register or a number, and need not be compared with each keyword.
    let has_keyword = { reader.cursor }.word().is_some_and(|word| word.len() >= SHORTEST_KEYWORD);
    if has_keyword && eat_keyword(reader, "offset") {
        let mut ahead = reader.cursor;
        if ahead.eat_word("flat") && ahead.eat(':') {
            reader.cursor = ahead;
        }
        return Ok((Written::Immediate(reader.expression_in(Grammar::Intel)?), None));
    }
    // A branch gets its shortest form anyway.
    let _ = has_keyword && eat_keyword(reader, "short");
    let size = if has_keyword { size(reader, &mut operands.decorations)? } else { None };
    let segment = match bare_register(&mut reader.cursor)? {
        Some(Name::Register(AnyRegister { kind: RegisterKind::Segment, register })) if reader.cursor.eat(':') => {
            Some(Segment(register))
        }
        Some(_) if size.is_some() => return Err(reader.cursor.error_at(offset, NEEDS_BRACKETS)),
        Some(Name::Register(register)) => return Ok((Written::Register(register), None)),
        Some(_) => return Err(reader.cursor.error_at(offset, "this register can only be a part of an address")),
        None => None,
    };
    let value =
        if reader.cursor.peek() == Some('[') { Value::number(0) } else { reader.expression_in(Grammar::Intel)? };
    if segment.is_none() && reader.cursor.peek() != Some('[') {
        return match (size, value.as_number()) {
            (Some(_), None) => Ok((Written::Memory(operands.memory(None, None, 1, value).expect("it is valid")), size)),
            (Some(_), _) => Err(reader.cursor.error_at(offset, NEEDS_BRACKETS)),
            (None, Some(_)) => Ok((Written::Immediate(value), None)),
            (None, None) => Ok((Written::Bare(value), None)),
        };
    }
    let mut address = Address { base: None, index: None, value };
    while reader.cursor.eat('[') {
        address.add_terms(reader)?;
        reader.cursor.expect(']')?;
    }
    let written = match address {
        // An absolute number stays bare, since that of `movabs` has 64 bits.
        Address { base: None, index: None, value } if value.as_number().is_some() => Ok(Written::Bare(value)),
        Address { base, index, value } => operands
            .memory(base, index.map(|index| index.0), index.map_or(1, |index| index.1), value)
            .map(Written::Memory),
    };
    let written =
        written.and_then(|written| segment.map_or(Ok(written), |segment| operands.in_segment(written, segment)));
    Ok((written.map_err(|error| reader.cursor.error_at(offset, Dialect::Intel.reword(error)))?, size))
}

const SHORTEST_KEYWORD: usize = "byte".len();

pub(super) fn keywords() -> impl Iterator<Item = &'static str> {
    SIZES.iter().map(|size| size.0).chain(["ptr", "bcst", "offset", "flat", "short"])
}

const NEEDS_BRACKETS: &str = "a size goes before an address in brackets, such as `[rax]` or `[rip + label]`";

/// Passes `keyword` if it comes next. The same word is a name if it is a constant or the whole operand.
fn eat_keyword(reader: &mut Reader<'_>, keyword: &str) -> bool {
    let mut ahead = reader.cursor;
    let found = ahead.word().is_some_and(|word| word.eq_ignore_ascii_case(keyword) && !reader.is_constant(word))
        && !(ahead.at_statement_end() || ahead.peek() == Some(','));
    if found {
        reader.cursor = ahead;
    }
    found
}

/// `dword ptr`, or `dword bcst` as objdump writes a broadcast.
fn size(reader: &mut Reader<'_>, decorations: &mut Decorations) -> Result<Option<u16>, TextError> {
    let Some(&(keyword, bytes)) = SIZES.iter().find(|size| eat_keyword(reader, size.0)) else { return Ok(None) };
    let before = reader.cursor;
    match reader.cursor.word() {
        Some(word) if word.eq_ignore_ascii_case("ptr") => {}
        Some(word) if word.eq_ignore_ascii_case("bcst") => decorations.broadcast = true,
        _ => return Err(before.expected(format_args!("`ptr` after `{keyword}`"))),
    }
    Ok(Some(bytes))
}

struct Address {
    base: Option<Name>,
    index: Option<(Name, u8)>,
    value: Value,
}

impl Address {
    /// Reads the sum between two brackets.
    fn add_terms(&mut self, reader: &mut Reader<'_>) -> Result<(), TextError> {
        loop {
            let offset = reader.cursor.offset();
            let is_subtracted = !reader.cursor.eat('+') && reader.cursor.eat('-');
            match product(reader)? {
                (None, value) => {
                    let operator = if is_subtracted { Operator::Subtract } else { Operator::Add };
                    self.value = reader.combine(self.value, operator, value.unwrap_or(Value::number(0)), offset)?;
                }
                (Some(_), _) if is_subtracted => {
                    return Err(reader.cursor.error_at(offset, "a register cannot be subtracted"));
                }
                (Some(register), scale) => {
                    self.add_register(register, scale).map_err(|reason| reader.cursor.error_at(offset, reason))?
                }
            }
            if !matches!(reader.cursor.peek(), Some('+' | '-')) {
                return Ok(());
            }
        }
    }

    fn add_register(&mut self, name: Name, scale: Option<Value>) -> Result<(), &'static str> {
        let is_vector = name.register().is_some_and(|any| any.kind.class() == RegisterClass::Vector);
        let is_stack_pointer = [RSP.into(), ESP.into()].map(Name::Register).contains(&name);
        let index = match (scale, self.base) {
            (None, None) if !is_vector => {
                self.base = Some(name);
                return Ok(());
            }
            // rsp cannot be an index, so it changes places with the base.
            (None, Some(base)) if is_stack_pointer => {
                self.base = Some(name);
                (base, 1)
            }
            (None, _) => (name, 1),
            (Some(scale), _) => match scale.as_number() {
                Some(scale @ (1 | 2 | 4 | 8)) => (name, scale as u8),
                _ => return Err("a scale is 1, 2, 4 or 8"),
            },
        };
        self.index.replace(index).map_or(Ok(()), |_| Err("an address has at most one base and one index"))
    }
}

/// Reads a term of an address: its register, and the product of its other factors.
fn product(reader: &mut Reader<'_>) -> Result<(Option<Name>, Option<Value>), TextError> {
    let (mut register, mut value, mut operator) = (None, None, Operator::Multiply);
    loop {
        let offset = reader.cursor.offset();
        let name = bare_register(&mut reader.cursor)?;
        if (name.is_some() && register.is_some()) || (name.or(register).is_some() && operator != Operator::Multiply) {
            return Err(reader.cursor.error_at(offset, "a register can only be multiplied, by a number"));
        }
        register = register.or(name);
        if name.is_none() {
            let factor = reader.factor_in(Grammar::Intel)?;
            value = Some(value.map_or(Ok(factor), |value| reader.combine(value, operator, factor, offset))?);
        }
        match [('*', Operator::Multiply), ('/', Operator::Divide), ('%', Operator::Remainder)]
            .into_iter()
            .find(|operator| reader.cursor.eat(operator.0))
        {
            Some((_, next)) => operator = next,
            None => return Ok((register, value)),
        }
    }
}

/// Puts the operands in AT&T's order, and adds what the mnemonic implies.
pub(super) fn arrange(mnemonic: &Mnemonic<'_>, operands: &mut Operands<'_>) {
    if mnemonic.forms().all(|form| form.signature().notation != Notation::ManualOrder) {
        operands.list.reverse();
    }
    if let [operand] = &mut operands.list[..]
        && ["push", "pop", "call", "jmp"].iter().any(|name| name.eq_ignore_ascii_case(mnemonic.text))
        && matches!(operand.written, Written::Memory(_) | Written::Bare(Value { label: None, .. }))
    {
        operand.size.get_or_insert(8);
    }
    // `movabs rax, [name]` has an address of 64 bits.
    if operands.asks_for_wide_address
        && let Some(value) = operands.symbolic_address()
    {
        let is_absolute =
            |it: &&mut Operand<'_>| matches!(it.written, Written::Memory(it) if it == Mem::absolute(it.displacement()));
        operands.list.iter_mut().filter(is_absolute).for_each(|operand| operand.written = Written::Bare(value));
    }
    if let [operand] = operands.list[..]
        && let Some(form) = mnemonic.forms().find(|form| is_string(*form) && Some(form.intel_size()) == operand.size)
        && let Some((position, fixed)) =
            form.written().enumerate().find(|(_, other)| other.kind == ParameterKind::Fixed)
    {
        // The manual writes `stos m32`, without the accumulator.
        let written = Written::Register(AnyRegister { kind: fixed.register, register: Physical(fixed.fixed()) });
        operands.list.insert(position, Operand { written, size: None, ..operand });
    }
}

fn is_string(form: FormId) -> bool {
    form.written().any(|parameter| parameter.kind == ParameterKind::Pointed)
}

/// Whether memory of `size` bytes can stand for `parameter`. A mere address, as in `lea`, can have any size.
pub(super) fn has_size(form: FormId, parameter: &Parameter, size: u16) -> bool {
    size == form.intel_size()
        || size == parameter.bytes
        || (parameter.kind == ParameterKind::Memory && parameter.bytes == 0)
}

/// The size of a memory parameter, as it is written.
pub(super) fn size_of(parameter: &Parameter) -> String {
    let is_unaccessed = parameter.kind == ParameterKind::RegisterOrMemory && parameter.bytes == 0;
    let bytes = if is_unaccessed { parameter.register.bytes() } else { parameter.bytes };
    size_keyword(bytes).map_or("unsized".into(), |keyword| format!("`{keyword} ptr`"))
}

/// What `parameter` takes, in words, for the error about `operand`.
pub(super) fn describe(parameter: &Parameter, operand: &Operand<'_>) -> Vec<String> {
    let size = operand.size.map(|_| size_of(parameter) + " ").unwrap_or_default();
    let words = Dialect::Intel.reword(parameter);
    match parameter.kind {
        ParameterKind::RegisterOrMemory => [parameter.register.description().into(), size + "memory"].into(),
        ParameterKind::Memory | ParameterKind::VectorMemory => [size + &words].into(),
        ParameterKind::Offset => [size + "memory"].into(),
        ParameterKind::Pointed => [size + &words.replace('(', "[").replace(')', "]")].into(),
        _ => [words].into(),
    }
}
