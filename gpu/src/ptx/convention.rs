//! Gives arguments, results and the return address the registers that PTX leaves unsaid.
//!
//! Each load or store of a parameter gets a stand-in, which occupies the next register of the convention between that
//! instruction and the call, entry or return. The rewrite keeps PTX's own parameters, so stand-ins carry no data.

use std::ops::Range;

use opsmith_regalloc::Access;

use super::program::{Function, Role, Transfer, Use};
use crate::Profile;
use crate::profile::alignment;

/// A limit this low leaves the operands of other instructions no room beside arguments, so they go on the stack.
const SPARE_REGISTERS: u8 = 4;

pub fn add(function: &mut Function, profile: &Profile, limit: u32) {
    let end = profile.end(limit);
    let within = |range: &Range<u8>| range.start..range.end.min(end.saturating_sub(SPARE_REGISTERS));
    let (arguments, results) = (within(&profile.arguments), within(&profile.results));
    let return_address = profile.return_address.filter(|&first| first + 2 <= end);

    let own_address = return_address.filter(|_| !function.is_kernel).map(|first| {
        let register = function.add_register("(return address)", 64);
        attach(function, 0, Use { register, access: Access::Write, fixed: Some(first) });
        register
    });
    for place in 0..function.body.len() {
        let after = place + 1..function.body.len();
        match function.body[place].role() {
            _ if place == 0 => pass(function, place, after, &Role::Receive(Transfer::Caller), arguments.clone()),
            Role::Return => {
                pass(function, place, (0..place).rev(), &Role::Send(Transfer::Caller), results.clone());
                own_address.into_iter().for_each(|register| attach(function, place, Use::new(register, Access::Read)));
            }
            Role::Call => {
                pass(function, place, (0..place).rev(), &Role::Send(Transfer::Callee), arguments.clone());
                pass(function, place, after, &Role::Receive(Transfer::Callee), results.clone());
                if let Some(first) = return_address {
                    let register = function.add_register("(return address)", 64);
                    attach(function, place, Use { register, access: Access::Write, fixed: Some(first) });
                }
            }
            _ => {}
        }
    }
}

fn attach(function: &mut Function, place: usize, used: Use) {
    if let Some(instruction) = function.body[place].instruction_mut() {
        instruction.uses.push(used);
    }
}

/// Links the transfers that lie in a straight line from `junction` to it, for as long as `registers` last.
fn pass(
    function: &mut Function,
    junction: usize,
    line: impl Iterator<Item = usize>,
    role: &Role,
    registers: Range<u8>,
) {
    let body = &function.body;
    let straight = line.take_while(|&place| !body[place].is_boundary() && *body[place].role() != Role::Call);
    let mut transfers: Vec<_> = straight.filter(|&place| body[place].role() == role).collect();
    transfers.sort_unstable();
    let (at_transfer, at_junction) =
        if matches!(role, Role::Send(_)) { (Access::Write, Access::Read) } else { (Access::Read, Access::Write) };

    let mut next = usize::from(registers.start);
    for place in transfers {
        let uses = function.body[place].instruction().into_iter().flat_map(|instruction| &instruction.uses);
        let words = uses.map(|used| function.registers[used.register].words()).sum::<usize>().max(1);
        let first = next.next_multiple_of(alignment(words));
        next = first + words;
        if next > registers.end.into() {
            break;
        }
        let register = function.add_register(format!("(parameter in R{first})"), 32 * words as u32);
        attach(function, place, Use::new(register, at_transfer));
        attach(function, junction, Use { register, access: at_junction, fixed: Some(first as u8) });
    }
}
