//! Every instruction of a form, for the instruction sets with 32-bit words. Random operands seldom meet the few words
//! of a large form that are another instruction's too.

use std::ops::RangeInclusive;

use crate::Isa;

/// An instruction set whose operands can be listed.
pub trait Enumerable: Isa {
    /// Its `Argument`.
    type Argument: Copy;

    /// What each operand of `form` can be, apart from labels, symbols and late offsets.
    fn choices(form: Self::Form) -> Vec<Vec<Self::Argument>>;
    /// The instruction, unless these operands do not go together.
    fn build(form: Self::Form, arguments: &[Self::Argument]) -> Option<Self::Inst>;
}

/// Every valid instruction of `form`.
pub fn instructions<I: Enumerable>(form: I::Form) -> impl Iterator<Item = I::Inst> {
    let (choices, mut arguments) = (I::choices(form), Vec::new());
    (0..choices.iter().map(Vec::len).product()).filter_map(move |mut index: usize| {
        arguments.clear();
        for choice in &choices {
            arguments.push(choice[index % choice.len()]);
            index /= choice.len();
        }
        I::build(form, &arguments)
    })
}

/// The numbers in `range` that `admits` accepts. In a wide range they are evenly spaced, so only those are tried.
pub(crate) fn numbers(range: RangeInclusive<i64>, admits: impl Fn(i64) -> bool) -> Vec<i64> {
    let (first, last) = range.clone().into_inner();
    let step = if last - first < 1 << 24 { 1 } else { step_after(first, &admits) };
    range.step_by(step as usize).filter(|&number| admits(number)).collect()
}

/// The distance from `first` to the next number that `admits`, which is at most a page, or 1 if there is none.
pub fn step_after(first: i64, admits: impl Fn(i64) -> bool) -> i64 {
    (1..=4096).find(|step| admits(first + step)).unwrap_or(1)
}
