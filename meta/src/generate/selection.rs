//! The forms that a build compiles, by its Cargo features.

use crate::model::{Form, FormIndex, Isa, Role, Table};

/// Only an instruction has a row in the assembler. A form with a binding uses the row of its original.
pub(crate) struct Selection<'a, I: Isa> {
    pub table: &'a Table<I>,
    /// The position of each is its `FormId`.
    pub instructions: Vec<&'a Form<I>>,
    /// The aliases, synonyms and spellings, each with the `FormId` of its original.
    pub bound: Vec<(&'a Form<I>, usize)>,
    ids: Vec<Option<usize>>,
}

impl<'a, I: Isa> Selection<'a, I> {
    pub fn new(table: &'a Table<I>, enabled: &dyn Fn(&str) -> bool) -> Self {
        let mut selection =
            Self { table, instructions: Vec::new(), bound: Vec::new(), ids: vec![None; table.forms.len()] };
        let compiled = || table.forms.iter().enumerate().filter(|(_, form)| form.group.is_none_or(enabled));
        for (index, form) in compiled().filter(|(_, form)| form.role == Role::Instruction) {
            selection.ids[index] = Some(selection.instructions.len());
            selection.instructions.push(form);
        }
        for (index, form) in compiled() {
            if let Some(id) = form.binding.as_ref().and_then(|binding| selection.id(binding.original)) {
                selection.ids[index] = Some(id);
                selection.bound.push((form, id));
            }
        }
        selection
    }

    /// The `FormId` of a form or of its original, if it is compiled.
    pub fn id(&self, form: FormIndex) -> Option<usize> {
        self.ids[form.0]
    }

    /// Every form of the table, with its `id`.
    pub fn all(&self) -> impl Iterator<Item = (&'a Form<I>, Option<usize>)> {
        self.table.forms.iter().zip(self.ids.iter().copied())
    }
}
