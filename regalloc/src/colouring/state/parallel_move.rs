//! The parallel move resolver: puts moves and loads that are meant to happen at once into an order.

use super::{Input, Place, State, Step};
use crate::allocation::SpillReason;
use crate::colouring::graph::WebId;
use crate::containers::IdVec;
use crate::problem::{Pools, Unit};

/// A web that must end up in the register `to`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub web: WebId,
    pub from: Place,
    pub to: u8,
}

/// For each register unit, how many pending moves have yet to read it.
struct Readers(IdVec<Unit, u32>);

impl Readers {
    /// Adds `change` to the counts of a transfer's source.
    fn count(&mut self, input: &Input, transfer: Transfer, change: i32) {
        if let Some(from) = transfer.from.register {
            let counts = &mut self.0[input.pool(transfer.web).units(from)];
            counts.iter_mut().for_each(|count| *count = count.wrapping_add_signed(change));
        }
    }

    /// Whether to put `web` into `register` would overwrite the source of a pending move.
    fn block(&self, input: &Input, web: WebId, register: u8) -> bool {
        self.0[input.pool(web).units(register)].iter().any(|&count| count != 0)
    }
}

/// The vectors are reused from one parallel move to the next.
pub(crate) struct ParallelMove {
    /// The webs that must be in registers afterwards. One that stays where it is may be listed, to protect its
    /// register.
    pub transfers: Vec<Transfer>,
    /// The transfers from registers that have not been emitted yet.
    moves: Vec<Transfer>,
    /// The transfers from memory. They come last, since they read no register.
    loads: Vec<Transfer>,
    readers: Readers,
}

impl ParallelMove {
    pub fn new(pools: &Pools) -> Self {
        Self { transfers: Vec::new(), moves: Vec::new(), loads: Vec::new(), readers: Readers(pools.per_unit(0)) }
    }

    /// Emits the transfers and forgets them. It does not update the places.
    pub fn emit(&mut self, state: &mut State) {
        for &transfer in &self.transfers {
            match transfer.from.register {
                Some(from) if from != transfer.to => {
                    self.readers.count(&state.input, transfer, 1);
                    self.moves.push(transfer);
                }
                None if transfer.from.is_stored => self.loads.push(transfer),
                _ => {}
            }
        }
        while !self.moves.is_empty() {
            let pending = self.moves.len();
            self.moves.retain(|&transfer| {
                let is_blocked = self.readers.block(&state.input, transfer.web, transfer.to);
                if let (false, Some(from)) = (is_blocked, transfer.from.register) {
                    state.log.emit(transfer.web, Step::Move { from, to: transfer.to });
                    self.readers.count(&state.input, transfer, -1);
                }
                is_blocked
            });
            if self.moves.len() == pending {
                self.break_cycle(state);
            }
        }
        self.loads.drain(..).for_each(|load| state.log.emit(load.web, Step::Load { to: load.to }));
        self.transfers.clear();
    }

    /// Takes the web that blocks the first move out of its register. A web that is stored is reloaded afterwards. Any
    /// other goes to a scratch register if one is free, and else to its own slot.
    fn break_cycle(&mut self, state: &mut State) {
        let input = state.input;
        let destination = |transfer: &Transfer| input.pool(transfer.web).units(transfer.to);
        let blocked = destination(&self.moves[0]);
        let mut sources = self.moves.iter().filter_map(|other| Some((other, other.from.register?)));
        let (&Transfer { web, from: Place { is_stored, .. }, .. }, from) = sources
            .find(|&(other, from)| input.pool(other.web).units(from).overlaps(blocked))
            .expect("a move is only blocked by the source of another");
        let pool = input.pool(web);
        let scratch = pool.order.iter().copied().filter(|_| !is_stored).find(|&register| {
            state.places.is_free(pool, register)
                && !self.readers.block(&input, web, register)
                && !self.transfers.iter().any(|other| pool.units(register).overlaps(destination(other)))
        });
        match scratch {
            Some(to) => state.log.emit(web, Step::Move { from, to }),
            None if is_stored => {}
            None => {
                state.note_spill(web, SpillReason::Merge);
                state.log.emit(web, Step::Store { from });
            }
        }
        self.moves.retain_mut(|transfer| {
            if transfer.web == web {
                self.readers.count(&input, *transfer, -1);
                transfer.from.register = scratch;
                self.readers.count(&input, *transfer, 1);
                self.loads.extend(scratch.is_none().then_some(*transfer));
            }
            transfer.from.register.is_some()
        });
    }
}
