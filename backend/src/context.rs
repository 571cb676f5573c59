//! What one compilation leaves to the next.

use std::any::Any;
use std::fmt;

use crate::plan::Plan;

/// The working memory of one thread, for [`Backend::compile_in`](crate::Backend::compile_in). It grows to the size of the
/// largest function, and serves any backend.
#[derive(Default)]
pub struct Context {
    plan: Plan,
    /// That of the latest instruction set.
    lowering: Option<Box<dyn Any + Send>>,
}

impl Context {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn parts<T: Any + Send + Default>(&mut self) -> (&mut Plan, &mut T) {
        self.lowering.take_if(|kept| !kept.is::<T>());
        let kept = self.lowering.get_or_insert_with(|| Box::new(T::default()));
        (&mut self.plan, kept.downcast_mut().expect("it is of this type"))
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
