//! Unfolds the lines of the table into forms.

mod diagram;
mod effects;
mod operands;
mod row;

use diagram::Diagram;
use operands::Reader;
use row::{FEATURE, MNEMONIC, Row, is_symbol};

use super::dsl::{Definition, Line};
use super::features;
use crate::model::aarch64::{Codec, Encoding, Form, Operand, Syntax, name};
use crate::model::features::{Feature, Requirement};
use crate::model::{Effects, FormIndex, Role, TableError};

const NO_FORM: &str = "its axes and terms leave no form";

pub fn expand(lines: &[Line], errors: &mut TableError) -> Vec<Form> {
    let mut expander = Expander::default();
    for line in lines {
        if let Err(problem) = expander.line(line) {
            errors.report(line.source, line.mnemonics, problem);
        }
    }
    expander.forms
}

/// One choice from each axis of a line.
#[derive(Clone)]
struct Case {
    row: Row,
    diagram: Diagram,
    features: Requirement,
}

#[derive(Default)]
struct Expander {
    forms: Vec<Form>,
    /// What aliases can bind: the instructions of each `inst` so far.
    originals: Vec<Vec<(FormIndex, Case)>>,
}

/// The product of the mnemonics, `fixed` and the axes.
fn rows(line: &Line, fixed: Row) -> Result<(Vec<Row>, Vec<&'static str>), String> {
    let mnemonics = row::mnemonics(line.mnemonics)?;
    // The line itself names these fields, so each has to be there. A shared axis can have more than a line needs.
    let mut named: Vec<_> =
        mnemonics.iter().take(1).flat_map(|row| &row.0[1..]).chain(&fixed.0).map(|term| term.0).collect();
    let mut rows = vec![fixed];
    for terms in &line.fixes {
        let terms = row::terms(terms)?;
        named.extend(terms.0.iter().map(|term| term.0));
        rows = row::product(&rows, &[terms]);
    }
    for axis in &line.axes {
        let axis = row::axis(axis, None)?;
        named.retain(|name| axis.iter().all(|row| row.get(name).is_none()));
        rows = row::product(&rows, &axis);
    }
    let rows = row::product(&rows, &mnemonics);
    let is_part_of_another = |name| {
        rows.iter().take(1).flat_map(|row| &row.0).any(|(column, cell)| {
            *column != MNEMONIC && cell.contains(' ') && *column != name && cell.split(' ').any(|word| word == name)
        })
    };
    named.retain(|&name| !is_symbol(name) && name != FEATURE && !is_part_of_another(name));
    Ok((rows, named))
}

fn is_excepted(exceptions: &[Row], row: &Row) -> Result<bool, String> {
    for exception in exceptions {
        let mut holds = true;
        for &(name, cell) in &exception.0 {
            holds &= row.get(name).ok_or_else(|| format!("no axis has the column `{name}`"))? == cell;
        }
        if holds {
            return Ok(true);
        }
    }
    Ok(false)
}

fn check_named(named: &[&str], diagram: &Diagram) -> Result<(), String> {
    named
        .iter()
        .find(|name| !diagram.has(name))
        .map_or(Ok(()), |name| Err(format!("the pattern has no field `{name}`")))
}

fn implies(feature: &Feature, other: &Feature) -> bool {
    feature.implies.iter().any(|implied| implied.variant == other.variant || implies(implied, other))
}

/// Adds the features of the row. Each takes the place of those that it implies.
fn with_row_features(mut requirement: Requirement, row: &Row) -> Result<Requirement, String> {
    for &(_, name) in row.0.iter().filter(|(column, cell)| *column == FEATURE && !cell.is_empty()) {
        let feature = features::ALL.iter().find(|feature| feature.variant == name);
        let feature = feature.ok_or_else(|| format!("there is no feature `{name}`"))?;
        requirement.0.iter_mut().for_each(|all| all.retain(|other| !implies(feature, other)));
        requirement = requirement & *feature;
    }
    Ok(requirement)
}

/// The cases of an alias for one case of its original: one for each of its `rows` that selects that.
fn bind(line: &Line, rows: &[Row], original: &Case) -> Result<Vec<Case>, String> {
    let agrees = |&(name, cell): &row::Term| !is_symbol(name) || original.row.get(name).is_none_or(|it| it == cell);
    let mut cases = Vec::new();
    for own in rows.iter().filter(|own| own.0.iter().all(agrees)) {
        let row = Row([&own.0[..], &original.row.0].concat());
        let Some(diagram) = original.diagram.bound(&own.0, &row)? else { continue };
        let inherited = original.features.clone();
        cases.push(Case { features: with_row_features(inherited & line.features.clone(), own)?, row, diagram });
    }
    Ok(cases)
}

impl Expander {
    fn line(&mut self, line: &Line) -> Result<(), String> {
        let known = self.forms.len();
        let exceptions = line.exceptions.iter().map(|terms| row::terms(terms)).collect::<Result<Vec<_>, _>>()?;
        match line.definition {
            Definition::Bits(pattern) => self.instructions(line, pattern, &exceptions)?,
            Definition::Binding { original, terms } => self.aliases(line, original, terms, &exceptions)?,
        }
        if self.forms.len() == known { Err(NO_FORM.into()) } else { Ok(()) }
    }

    fn instructions(&mut self, line: &Line, pattern: &'static str, exceptions: &[Row]) -> Result<(), String> {
        let words: Vec<_> = pattern.split_ascii_whitespace().collect();
        let (rows, named) = rows(line, diagram::named_bits(&words))?;
        let mut originals = Vec::new();
        for row in rows {
            if is_excepted(exceptions, &row)? {
                continue;
            }
            let diagram = Diagram::new(&words, &row)?;
            check_named(if originals.is_empty() { &named } else { &[] }, &diagram)?;
            let case = Case { features: with_row_features(line.features.clone(), &row)?, row, diagram };
            let index = FormIndex(self.forms.len());
            self.add(line, &case, None)?;
            originals.push((index, case));
        }
        self.originals.push(originals);
        Ok(())
    }

    /// Binds the nearest line above that has the original's mnemonic, and the encodings that the terms select.
    fn aliases(
        &mut self,
        line: &Line,
        original: &'static str,
        terms: &'static str,
        exceptions: &[Row],
    ) -> Result<(), String> {
        let (rows, named) = rows(line, row::terms(terms)?)?;
        let wanted: Vec<_> = original.split_ascii_whitespace().collect();
        let is_wanted = |(index, case): &&(FormIndex, Case)| {
            wanted.iter().any(|wanted| case.row.fill(wanted).is_ok_and(|wanted| wanted == self.forms[index.0].mnemonic))
        };
        let (mut cases, mut nearest_problem) = (Vec::new(), None);
        for originals in self.originals.iter().rev() {
            for (index, original) in originals.iter().filter(is_wanted) {
                let problem = check_named(&named, &original.diagram).err();
                if problem.is_none() {
                    for case in bind(line, &rows, original)? {
                        if !is_excepted(exceptions, &case.row)? {
                            cases.push((*index, case));
                        }
                    }
                }
                nearest_problem.get_or_insert_with(|| problem.unwrap_or_else(|| NO_FORM.into()));
            }
            if !cases.is_empty() {
                break;
            }
        }
        if cases.is_empty() {
            return Err(nearest_problem.unwrap_or_else(|| format!("no line above has the instruction `{original}`")));
        }
        cases.iter().try_for_each(|(index, case)| self.add(line, case, Some(*index)))
    }

    /// Adds the form of a case, the aliases that leave optional operands out, and those of `printed_as`.
    fn add(&mut self, line: &Line, case: &Case, mut original: Option<FormIndex>) -> Result<(), String> {
        let mnemonic = case.row.get(MNEMONIC).unwrap_or_default();
        let (mut kept, mut role) = (usize::MAX, line.role);
        loop {
            let optional_count = self.add_form(line, case, mnemonic, (role, original), kept)?;
            original = original.or(Some(FormIndex(self.forms.len() - 1)));
            role = role.min(Role::Alias);
            if let Some(mnemonic) = line.printed_as {
                self.add_form(line, case, mnemonic, (role, original), kept)?;
            }
            let Some(fewer) = kept.min(optional_count).checked_sub(1) else { return Ok(()) };
            kept = fewer;
        }
    }

    /// Returns the number of optional operands, of which the form has the first `kept`.
    fn add_form(
        &mut self,
        line: &Line,
        Case { row, diagram, features }: &Case,
        mnemonic: &'static str,
        (role, original): (Role, Option<FormIndex>),
        kept: usize,
    ) -> Result<usize, String> {
        let (mut fixed, fields) = diagram.split();
        let mut reader = Reader::new(row, &fields, kept);
        let syntax = reader.syntax(&line.operands)?;
        let is_filled =
            |name| reader.operands.iter().any(|it| it.name == name) || reader.omitted.iter().any(|it| it.0 == name);
        if let Some((name, _)) = fields.iter().find(|field| !is_filled(field.0)) {
            return Err(format!("no operand fills the field `{name}`"));
        }
        let mut diagram = diagram.clone();
        for &(name, value) in &reader.omitted {
            diagram.fix(name, value);
            fixed = diagram.split().0;
        }
        // The line's effects reach its own aliases through their original.
        let is_derived = line.role == Role::Instruction && original.is_some();
        let mut effects =
            if is_derived { Effects::default() } else { effects::declared(&line.effects, row, &mut reader)? };
        effects.cancels = effects::cancels(line, mnemonic)?;
        let prefix = effects::prefix(line.effects.prefix, &reader);
        let mut form = Form {
            source: line.source,
            group: line.group,
            role,
            name: String::new(),
            mnemonic: row.fill(mnemonic)?.into(),
            operands: reader.operands,
            syntax,
            encoding: Encoding { fixed, diagram: diagram.draw(), prefix, when_sp: line.when_sp },
            effects,
            features: features.clone(),
            binding: None,
        };
        if let Some(original) = original {
            effects::inherit(&mut form, &self.forms[original.0], original)?;
        }
        // A forgotten `.loads` or `.stores` would let a compiler drop or move the access.
        let has_address = form.syntax.iter().any(|node| matches!(node, Syntax::Address { .. }));
        let is_prefetch = |operand: &Operand| matches!(operand.codec(), Codec::Prefetch | Codec::SvePrefetch);
        let is_exempt =
            original.is_some() || line.effects.only_computes_address || form.operands.iter().any(is_prefetch);
        if has_address && form.effects.memory.is_none() && !is_exempt {
            return Err("it has an address, but does not say whether it loads or stores".into());
        }
        form.name = name::name(&form);
        self.forms.push(form);
        Ok(reader.optional_count)
    }
}
