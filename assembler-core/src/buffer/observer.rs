//! Shows instructions to a listing and to an open frame.
//!
//! Both need an assembler's whole table. A buffer reaches it only through an [`Observer`], which comes with the listing
//! or the frame, so a program that has neither links no table.

use core::any::Any;
use core::fmt::{self, Display, Formatter};

use super::Buffer;
use super::watch::{Summary, Watch};
use crate::error::Error;

/// Reads the bodies of one assembler's instructions.
#[derive(Debug)]
pub struct Observer {
    pub(crate) print: fn(&dyn Any, &mut Formatter<'_>) -> fmt::Result,
    pub(crate) summarize: fn(&dyn Any) -> Option<Summary>,
}

type Append<'a> = &'a mut dyn FnMut(&mut Buffer) -> Result<(), Error>;

#[doc(hidden)]
impl Buffer {
    /// Starts an assembler's listing.
    pub fn start_listing(&mut self, observer: &'static Observer) {
        (self.observer, self.listing) = (Some(observer), Some(Default::default()));
        self.update_gates();
    }

    /// Opens or closes a frame, and returns the watch so far.
    pub fn replace_watch(&mut self, watch: Option<Watch>, observer: &'static Observer) -> Option<Watch> {
        let earlier = core::mem::replace(&mut self.watch, watch.map(Into::into));
        self.observer = Some(observer);
        self.update_gates();
        earlier.map(|watch| *watch)
    }

    /// Whether there is a listing or an open frame.
    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        self.is_listing() || self.is_watched()
    }

    /// Has `append` add the instruction `body`.
    #[inline(always)]
    pub fn append_inst(
        &mut self,
        body: &dyn Any,
        mut append: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.is_observed() { self.observe(None, body, true, &mut append) } else { append(self) }
    }

    /// Has `append` add code that does what `body` does. The listing shows `text` for it.
    #[inline(always)]
    pub fn append_as<Body: Any>(
        &mut self,
        text: impl Display,
        body: impl FnOnce() -> Body,
        mut append: impl FnMut(&mut Self) -> Result<(), Error> + Copy,
    ) -> Result<(), Error> {
        // Copies, so that only this path puts them into memory.
        if self.is_observed() { self.observe(Some(&{ text }), &body(), true, &mut { append }) } else { append(self) }
    }

    /// Has `append` add the instruction `body`, which only an open frame sees.
    pub fn append_in_frame(&mut self, body: &dyn Any, append: Append<'_>) -> Result<(), Error> {
        self.observe(None, body, false, append)
    }

    #[cold]
    fn observe(
        &mut self,
        text: Option<&dyn Display>,
        body: &dyn Any,
        is_listed: bool,
        append: Append<'_>,
    ) -> Result<(), Error> {
        let Some(observer) = self.observer else { return append(self) };
        let own_text = fmt::from_fn(|f| (observer.print)(body, f));
        let text = text.unwrap_or(&own_text);
        let mut append =
            |buffer: &mut Self| if is_listed { buffer.append_listed(text, &mut *append) } else { append(buffer) };
        if !self.is_watched() {
            return append(self);
        }
        let foreign = || Error::invalid("this instruction is for another instruction set than the open frame");
        self.append_watched(text, &(observer.summarize)(body).ok_or_else(foreign)?, &mut append)
    }
}
