//! Orders moves and loads that are meant to happen at once.

use super::rewrite::{Place, Rewriter, Step};
use crate::SpillReason;
use crate::machine::Machine;

#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub variable: u32,
    pub from: Place,
    pub to: u8,
}

pub(super) struct Shuffle {
    /// Everything that must be in a register afterwards, what is there already included.
    pub transfers: Vec<Transfer>,
    moves: Vec<Transfer>,
    loads: Vec<Transfer>,
    /// For each unit, how many moves have yet to read it.
    readers: Vec<u32>,
}

impl Shuffle {
    pub fn new(machine: &Machine) -> Self {
        Self { transfers: Vec::new(), moves: Vec::new(), loads: Vec::new(), readers: vec![0; machine.units] }
    }
}

impl Rewriter<'_> {
    /// Emits the transfers. A cycle is broken through a register that neither they nor the occupants use, or else
    /// through a variable's own slot.
    pub fn emit_transfers(&mut self) {
        let (mut moves, mut loads) = (std::mem::take(&mut self.shuffle.moves), std::mem::take(&mut self.shuffle.loads));
        for index in 0..self.shuffle.transfers.len() {
            let transfer = self.shuffle.transfers[index];
            match transfer.from.register {
                Some(from) if from != transfer.to => {
                    self.count_reader(transfer, 1);
                    moves.push(transfer);
                }
                None if transfer.from.is_stored => loads.push(transfer),
                _ => {}
            }
        }
        while !moves.is_empty() {
            let before = moves.len();
            moves.retain(|&transfer| {
                let is_blocked = self.is_read(transfer.variable, transfer.to);
                if let (false, Some(from)) = (is_blocked, transfer.from.register) {
                    self.emit(transfer.variable, Step::Move { from, to: transfer.to });
                    self.count_reader(transfer, -1);
                }
                is_blocked
            });
            if moves.len() == before {
                self.break_cycle(&mut moves, &mut loads);
            }
        }
        loads.drain(..).for_each(|load| self.emit(load.variable, Step::Load { to: load.to }));
        self.shuffle.transfers.clear();
        (self.shuffle.moves, self.shuffle.loads) = (moves, loads);
    }

    fn count_reader(&mut self, transfer: Transfer, change: i32) {
        let pool = self.pool(transfer.variable);
        for unit in transfer.from.register.into_iter().flat_map(|from| pool.units(from)) {
            self.shuffle.readers[unit] = self.shuffle.readers[unit].wrapping_add_signed(change);
        }
    }

    fn is_read(&self, variable: u32, register: u8) -> bool {
        self.shuffle.readers[self.pool(variable).units(register)].iter().any(|&readers| readers != 0)
    }

    fn overlaps(&self, a: (u32, u8), b: (u32, u8)) -> bool {
        let (a, b) = (self.pool(a.0).units(a.1), self.pool(b.0).units(b.1));
        a.start < b.end && b.start < a.end
    }

    /// Takes the source that blocks the first move out of the way.
    fn break_cycle(&mut self, moves: &mut Vec<Transfer>, loads: &mut Vec<Transfer>) {
        let sources =
            moves.iter().filter_map(|other| Some((other.variable, other.from.register?, other.from.is_stored)));
        let (variable, from, is_stored) = sources
            .into_iter()
            .find(|&(variable, from, _)| self.overlaps((variable, from), (moves[0].variable, moves[0].to)))
            .expect("a move is only blocked by the source of another");
        let pool = self.pool(variable);
        let spare = pool.order.iter().copied().filter(|_| !is_stored).find(|&register| {
            self.is_free(pool, register)
                && !self.is_read(variable, register)
                && !self
                    .shuffle
                    .transfers
                    .iter()
                    .any(|other| self.overlaps((variable, register), (other.variable, other.to)))
        });
        match spare {
            Some(to) => self.emit(variable, Step::Move { from, to }),
            None if is_stored => {}
            None => {
                self.note_spill(variable, SpillReason::Merge);
                self.emit(variable, Step::Store { from });
            }
        }
        moves.retain_mut(|transfer| {
            if transfer.variable == variable {
                self.count_reader(*transfer, -1);
                transfer.from.register = spare;
                self.count_reader(*transfer, 1);
                loads.extend(spare.is_none().then_some(*transfer));
            }
            transfer.from.register.is_some()
        });
    }
}
