//! Reduces a value to a number, a label that is added and one that is subtracted.

use alloc::vec::Vec;

use super::Unit;
use super::symbols::{Definition, SymbolId};
use super::value::{Operator, Value};

const TOO_COMPLEX: &str = "at most one label can be added, and one subtracted";

impl Unit {
    /// Has to follow a change of the layout.
    pub fn forget_results(&mut self) {
        self.epoch += 1;
    }

    /// `to - from`, if it is known by now and no linker changes it.
    #[inline]
    pub fn distance(&self, to: SymbolId, from: SymbolId) -> Option<i128> {
        match (self.symbols[to].definition, self.symbols[from].definition) {
            (Definition::Label { section, anchor: to }, Definition::Label { section: same, anchor: from })
                if section == same =>
            {
                self.sections[section as usize].distance(to, from).map(i128::from)
            }
            _ => (to == from).then_some(0),
        }
    }

    /// The sum, in which labels at a known distance cancel. `None` if too many are left.
    pub fn sum(&self, left: Value, right: Value) -> Option<Value> {
        let (mut added, mut subtracted) = ([left.label, right.label], [left.minus, right.minus]);
        let mut number = left.number + right.number;
        for (to, from) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
            if let Some(distance) = added[to].zip(subtracted[from]).and_then(|(to, from)| self.distance(to, from)) {
                (added[to], subtracted[from], number) = (None, None, number + distance);
            }
        }
        let one = |[a, b]: [Option<SymbolId>; 2]| a.zip(b).is_none().then_some(a.or(b));
        Some(Value {
            number,
            label: one(added)?,
            minus: one(subtracted)?,
            specifier: left.specifier.or(right.specifier),
        })
    }

    /// Replaces the symbols of `value` by what `meaning` has for them.
    #[inline]
    pub fn substitute(&self, value: Value, meaning: impl Fn(SymbolId) -> Option<Value>) -> Option<Value> {
        let term = |symbol: Option<_>| symbol.map_or(Value::number(0), |id| meaning(id).unwrap_or(Value::of(id)));
        let sum = self.sum(term(value.label), term(value.minus).negated())?;
        Some(Value { number: sum.number + value.number, specifier: value.specifier.or(sum.specifier), ..sum })
    }

    /// Follows all definitions. The symbols of the result are labels, common or undefined.
    pub fn evaluate(&mut self, value: Value) -> Result<Value, &'static str> {
        for symbol in [value.label, value.minus] {
            if let Some(formula) = self.unsettled(symbol) {
                // A failure leaves evaluations half done.
                self.settle(formula).inspect_err(|_| self.forget_results())?;
            }
        }
        self.with_results(value)
    }

    /// As [`evaluate`](Self::evaluate), while the text is read. A symbol that comes out as a number stays that number,
    /// so that no chain of definitions is followed twice.
    pub fn evaluate_early(&mut self, value: Value) -> Result<Value, &'static str> {
        self.forget_results();
        let result = self.evaluate(value)?;
        for id in [value.label, value.minus].into_iter().flatten() {
            if let Some(known) = self.result(id).filter(|known| known.as_number().is_some()) {
                self.symbols[id].definition = self.symbols.definition_of(known, None);
            }
        }
        Ok(result)
    }

    #[inline]
    fn result(&self, id: SymbolId) -> Option<Value> {
        match self.symbols[id].definition {
            Definition::Number(number) => Some(Value::number(number.into())),
            Definition::Formula(index) => self.symbols.formulas[index as usize].result,
            _ => None,
        }
    }

    #[inline]
    fn with_results(&self, value: Value) -> Result<Value, &'static str> {
        self.substitute(value, |id| self.result(id)).ok_or(TOO_COMPLEX)?.within_64_bits()
    }

    /// The formula of a symbol, if it has no result in this epoch.
    #[inline]
    fn unsettled(&self, symbol: Option<SymbolId>) -> Option<usize> {
        let Definition::Formula(index) = self.symbols[symbol?].definition else { return None };
        let formula = &self.symbols.formulas[index as usize];
        (formula.epoch != self.epoch || formula.result.is_none()).then_some(index as usize)
    }

    /// A depth-first search with a stack of its own, since a chain of definitions can be as long as the text.
    fn settle(&mut self, root: usize) -> Result<(), &'static str> {
        let (mut waiting, mut index) = (Vec::new(), root);
        loop {
            let formula = &mut self.symbols.formulas[index];
            (formula.epoch, formula.result) = (self.epoch, None);
            let (left, operation) = (formula.left, formula.operation);
            let right = operation.map_or(Value::number(0), |(_, right)| right);
            let operands = [left.label, left.minus, right.label, right.minus];
            if let Some(next) = operands.into_iter().find_map(|symbol| self.unsettled(symbol)) {
                if self.symbols.formulas[next].epoch == self.epoch {
                    return Err("a symbol in this expression is defined in terms of itself");
                }
                waiting.push(core::mem::replace(&mut index, next));
                continue;
            }
            let (left, right) = (self.with_results(left)?, self.with_results(right)?);
            let result = operation.map_or(Ok(left), |(operator, _)| self.operate(operator, left, right))?;
            self.symbols.formulas[index].result = Some(result);
            let Some(outer) = waiting.pop() else { return Ok(()) };
            index = outer;
        }
    }

    pub fn operate(&self, operator: Operator, left: Value, right: Value) -> Result<Value, &'static str> {
        match (operator, left.as_number().zip(right.as_number())) {
            (_, Some((left, right))) => operator.apply(left, right),
            (Operator::Add, _) => self.sum(left, right).ok_or(TOO_COMPLEX)?.within_64_bits(),
            (Operator::Subtract, _) => self.sum(left, right.negated()).ok_or(TOO_COMPLEX)?.within_64_bits(),
            _ => match self.sum(left, right.negated()).and_then(Value::as_number) {
                Some(difference) if operator.is_comparison() => operator.apply(difference, 0),
                _ => Err("a label can only be added or subtracted, and a distance has to be known to the assembler"),
            },
        }
    }
}
