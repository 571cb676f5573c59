//! The parser. It knows the syntax of operands, and takes the instructions from the table.

mod abi;
mod attributes;
mod directives;
mod insn;
mod operand;
mod pseudo;
mod relocations;

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::vec::Vec;

use opsmith_core::internal::text::{Abi, Encoded, Field, InstructionSyntax, Names, Reader, Target, Value};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::{self, Syntax, TextError};
use opsmith_core::{Error, Physical, Sink, Symbol};

use crate::Features;
use crate::argument::Argument;
use crate::binding::Binding;
use crate::body::Body;
use crate::branch::encodings;
use crate::encode::S_TYPE;
use crate::features::Feature;
use crate::inst::Inst;
use crate::registers::Gpr;
use crate::signature::{Parameter, ParameterKind};
use crate::table::FormId;
use crate::table::generated::ALIASES;
use directives::Options;
use operand::Failure;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/spellings.rs"));
}

/// Assembles text in LLVM's syntax. It compresses as far as the target can, or without one `rv64gc`, unless
/// `.option norvc` says otherwise.
///
/// ```
/// let code = opsmith_riscv::Parser::new().assemble("top: addi a0, a0, -1; bnez a0, top")?;
/// assert_eq!(code.bytes(), [0x7d, 0x15, 0x7d, 0xfd]);
/// # Ok::<(), opsmith_riscv::TextError>(())
/// ```
pub type Parser = text::Parser<Riscv64Syntax>;

#[derive(Clone, Debug)]
pub struct Riscv64Syntax {
    options: Options,
    /// What `.option push` has saved: the options and the target.
    pushed: Vec<(Options, Features, bool)>,
    /// The extensions of the file as a whole.
    initial: Features,
    /// Whether some code is for other extensions than those.
    has_other_code: bool,
    /// Whether the object's flags have those that the first instruction needs.
    has_begun: bool,
    /// By tag, the encoded values.
    attributes: BTreeMap<u64, Vec<u8>>,
}

impl Default for Riscv64Syntax {
    fn default() -> Self {
        let (options, pushed, attributes) = Default::default();
        Self { options, pushed, initial: Features::none(), has_other_code: false, has_begun: false, attributes }
    }
}

static MNEMONICS: Names<(u16, u16), 4096> = Names::new(&generated::SPELLINGS);

impl Syntax for Riscv64Syntax {
    type Feature = Feature;
}

impl InstructionSyntax<Feature> for Riscv64Syntax {
    const ABI: &'static Abi = &abi::ABI;
    const DIRECTIVES: &'static [&'static str] = &directives::NAMES;

    fn is_reserved(&self, word: &str) -> bool {
        operand::is_register(word) || word.strip_prefix('%').is_some_and(|name| abi::OPERATORS.find(name).is_some())
    }

    fn operand_words(&self, mnemonic: &str) -> Vec<Cow<'static, str>> {
        let parameters = candidates(mnemonic).unwrap_or_default().iter().flat_map(|&index| candidate(index).2);
        let mut kinds: Vec<_> = parameters.map(|parameter| parameter.kind).collect();
        kinds.dedup();
        operand::register_names().chain(kinds.into_iter().flat_map(operand::keywords).map(Cow::from)).collect()
    }

    fn begin(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) {
        self.start(reader, target);
    }

    fn instruction(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) -> Result<(), TextError> {
        if !self.has_begun {
            self.note_target(reader, target);
        }
        let mut statement = Statement::new(reader, target, &self.options);
        let (start, cursor) = (statement.start, &mut statement.reader.cursor);
        let written = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
        match statement.pseudo(written).or_else(|| statement.listed(written)) {
            Some(result) => result.map_err(|failure| failure.into_error(&reader.cursor)),
            None => {
                let near = did_you_mean(written, MNEMONICS.all().chain(pseudo::NAMES.all()));
                Err(reader.cursor.error_at(start, format_args!("`{written}` is not an instruction of RV64{near}")))
            }
        }
    }

    fn directive(
        &mut self,
        name: &'static str,
        reader: &mut Reader<'_>,
        target: &mut Target<Feature>,
    ) -> Result<(), TextError> {
        self.read_directive(name, reader, target)
    }

    fn end(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) {
        if !self.has_begun {
            self.note_target(reader, target);
        }
        self.write_attributes(reader);
    }
}

#[inline]
fn candidates(mnemonic: &str) -> Option<&'static [u16]> {
    MNEMONICS.find(mnemonic).map(|&(_, (first, end))| &generated::CANDIDATES[first.into()..end.into()])
}

/// For an entry of `CANDIDATES`: its form, its binding if it is an alias, and the operands as they are written. The
/// aliases are numbered after the forms.
#[inline]
fn candidate(index: u16) -> (FormId, Option<&'static Binding>, &'static [Parameter]) {
    match usize::from(index).checked_sub(FormId::all().len()).map(|index| &ALIASES[index]) {
        Some(alias) => (alias.binding.original, Some(&alias.binding), alias.written),
        None => (FormId(index), None, FormId(index).signature().parameters),
    }
}

/// An operand with a symbol, which has been read and stands as zero in its instruction.
#[derive(Clone, Copy)]
enum Pending {
    Field(Field, Value),
    /// The target of a branch.
    Target(Value),
    /// A number for this parameter that is known only later.
    Number(Value, &'static Parameter),
}

/// One instruction on its way into the buffer.
struct Statement<'s, 'a> {
    reader: &'s mut Reader<'a>,
    /// What is accepted.
    target: &'s Features,
    /// What compressions and expansions are chosen from.
    named: &'s Features,
    options: &'s Options,
    start: usize,
    compresses: bool,
    pending: Option<Pending>,
}

impl<'s, 'a> Statement<'s, 'a> {
    #[inline]
    fn new(reader: &'s mut Reader<'a>, target: &'s Target<Feature>, options: &'s Options) -> Self {
        let named = if target.is_named { &target.features } else { &options.common };
        let compresses = !options.is_norvc && !options.is_exact && named.contains(Feature::ZCA);
        Self {
            start: reader.cursor.offset(),
            reader,
            target: &target.features,
            named,
            options,
            compresses,
            pending: None,
        }
    }

    /// Takes the first form or alias that the operands fit, or reports the one that they came closest to.
    fn listed(&mut self, mnemonic: &str) -> Option<Result<(), Failure<'a>>> {
        let operands = self.reader.cursor;
        let mut closest: Option<Failure<'a>> = None;
        for &candidate in candidates(mnemonic)? {
            (self.reader.cursor, self.pending) = (operands, None);
            match self.candidate(candidate) {
                result @ (Ok(()) | Err(Failure::Final(_))) => return Some(result),
                Err(failure) if closest.as_ref().is_some_and(|best| best.rank() >= failure.rank()) => {}
                Err(failure) => closest = Some(failure),
            }
        }
        closest.map(Err)
    }

    fn candidate(&mut self, index: u16) -> Result<(), Failure<'a>> {
        let (form, binding, written) = candidate(index);
        let operands = self.operands(form, written)?;
        let bound = move |body: Body<Physical>| {
            let apply = |it: &Binding| it.apply(it.original.signature().parameters, &body, body.scalars.word);
            Inst::from_body(binding.map_or(body, apply))
        };
        match (operands.far, self.pending) {
            (Some(address), _) => {
                let is_store = form.signature().parameters.iter().any(|it| it.value == S_TYPE.value);
                self.append_after_auipc(bound(operands.body), abi::pair("pcrel_hi", is_store), address)
            }
            (_, Some(Pending::Number(value, parameter))) if form.bytes() == 4 => {
                bound(operands.body).check_available(self.target).map_err(|error| self.refused(error))?;
                self.append_late(value, move |number| {
                    let (mut body, number) = (operands.body, parameter.check_value(number)?);
                    let argument = match parameter.kind {
                        ParameterKind::Memory => Argument::Memory(Gpr(body.register(parameter)) + number),
                        _ => Argument::Immediate(number.into()),
                    };
                    body.set_argument(parameter, argument).map(|()| bound(body))
                });
                Ok(())
            }
            _ => self.append(bound(operands.body)),
        }
    }

    fn refused(&self, error: Error) -> Failure<'a> {
        Failure::Refused(self.start, error)
    }

    fn admit(&self, inst: &Inst) -> Result<Body<Physical>, Failure<'a>> {
        let checked = inst.check_available(self.target).and_then(|()| inst.check());
        checked.map(|()| *inst.body()).map_err(|error| self.refused(error))
    }

    fn append(&mut self, inst: impl Into<Inst>) -> Result<(), Failure<'a>> {
        let inst = inst.into();
        let body = self.admit(&inst)?;
        let result = match self.pending.take() {
            None if self.compresses => inst.compressed(self.named).unwrap_or(inst).encode(self.reader.buffer()),
            None => inst.encode(self.reader.buffer()),
            Some(Pending::Target(target)) if body.scalars.form.bytes() == 4 && !self.options.is_exact => {
                let ((encodings, payload), requirement) = encodings(body.bits(), self.compresses, None);
                requirement.into_iter().for_each(|id| self.reader.buffer().require(id));
                self.reader.branch(encodings, payload, target)
            }
            Some(Pending::Target(target)) => {
                let relative =
                    body.scalars.form.signature().parameters.iter().find(|it| it.kind == ParameterKind::Relative);
                self.append_with_field(inst, abi::exact_branch(relative.expect("it is a branch")), target)
            }
            Some(Pending::Field(field, value)) => self.append_with_field(inst, field, value),
            Some(Pending::Number(..)) => Err(Error::invalid("this needs a number or a constant that is defined above")),
        };
        result.map_err(|error| self.refused(error))
    }

    fn append_with_field(&mut self, inst: Inst, field: Field, value: Value) -> Result<(), Error> {
        let mut encoded = Encoded::default();
        inst.encode(&mut encoded)?;
        self.reader.add_field(0, field, value);
        self.reader.append(&encoded);
        Ok(())
    }

    /// Leaves room for an instruction of four bytes that `build` makes once `value` is known.
    fn append_late(&mut self, value: Value, build: impl Fn(i64) -> Result<Inst, Error> + 'static) {
        self.reader.encode_later(value, move |number| {
            let checked = build(number).and_then(|inst| inst.check().map(|()| inst.body().bits()));
            checked.map_err(|error| error.kind().to_string())
        });
        self.reader.buffer().append_word(0);
    }

    /// Appends `auipc` and `low`, which together have `field`.
    fn append_after_auipc(&mut self, low: impl Into<Inst>, field: Field, value: Value) -> Result<(), Failure<'a>> {
        let (low, mut encoded) = (self.admit(&low.into())?, Encoded::default());
        let spec = low.scalars.form.spec();
        Symbol::new(0)
            .and_then(|any| low.encode_after_auipc(&spec, &mut encoded, any.into(), 0))
            .map_err(|error| self.refused(error))?;
        self.reader.add_field(0, field, value);
        self.reader.append(&encoded);
        Ok(())
    }
}
