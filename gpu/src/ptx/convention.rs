//! Gives arguments, results and the return address the registers that PTX leaves unsaid.
//!
//! Each load or store of a parameter gets a placeholder, which occupies the convention's next register from that
//! instruction to the call, entry or return. Placeholders carry no data, since the rewrite keeps PTX's own parameters.

use std::ops::Range;

use opsmith_regalloc::Access;

use super::program::{PtxFunction, Role, Transfer, UseDef};
use crate::Profile;
use crate::profile::{WORD_BITS, alignment};

/// How many registers below the limit are kept from arguments, so that other instructions still have room for their
/// operands. The arguments that no longer fit are taken to be on the stack.
const SPARE_REGISTERS: u8 = 4;

const RETURN_ADDRESS_WORDS: u8 = 2;
const RETURN_ADDRESS_BITS: u32 = RETURN_ADDRESS_WORDS as u32 * WORD_BITS;

pub fn add(function: &mut PtxFunction, profile: &Profile, limit: u32) {
    let end = profile.end(limit);
    let within = |range: &Range<u8>| range.start..range.end.min(end.saturating_sub(SPARE_REGISTERS));
    let (arguments, results) = (within(&profile.arguments), within(&profile.results));
    let return_address = profile.return_address.filter(|&first| first + RETURN_ADDRESS_WORDS <= end);

    let own_address = return_address.filter(|_| !function.is_kernel).map(|first| {
        let register = function.add_register("(return address)", RETURN_ADDRESS_BITS);
        attach(function, 0, UseDef { register, access: Access::Write, fixed: Some(first) });
        register
    });
    for at in 0..function.body.len() {
        let after = at + 1..function.body.len();
        match function.body[at].role() {
            _ if at == 0 => pass(function, at, after, &Role::Receive(Transfer::Caller), arguments.clone()),
            Role::Return => {
                pass(function, at, (0..at).rev(), &Role::Send(Transfer::Caller), results.clone());
                own_address.into_iter().for_each(|register| attach(function, at, UseDef::new(register, Access::Read)));
            }
            Role::Call => {
                pass(function, at, (0..at).rev(), &Role::Send(Transfer::Callee), arguments.clone());
                pass(function, at, after, &Role::Receive(Transfer::Callee), results.clone());
                if let Some(first) = return_address {
                    let register = function.add_register("(return address)", RETURN_ADDRESS_BITS);
                    attach(function, at, UseDef { register, access: Access::Write, fixed: Some(first) });
                }
            }
            _ => {}
        }
    }
}

fn attach(function: &mut PtxFunction, at: usize, use_def: UseDef) {
    if let Some(instruction) = function.body[at].instruction_mut() {
        instruction.use_defs.push(use_def);
    }
}

/// Gives placeholders in `registers` to the parameters of `junction`, which is a call, the entry or a return. Its loads
/// or stores are the statements of `role` along `line`, up to the end of the block or another call.
fn pass(
    function: &mut PtxFunction,
    junction: usize,
    line: impl Iterator<Item = usize>,
    role: &Role,
    registers: Range<u8>,
) {
    let body = &function.body;
    let straight = line.take_while(|&at| !body[at].is_boundary() && *body[at].role() != Role::Call);
    let mut transfers: Vec<_> = straight.filter(|&at| body[at].role() == role).collect();
    transfers.sort_unstable();
    let (at_transfer, at_junction) =
        if matches!(role, Role::Send(_)) { (Access::Write, Access::Read) } else { (Access::Read, Access::Write) };

    let mut next = usize::from(registers.start);
    for at in transfers {
        let use_defs = function.body[at].instruction().into_iter().flat_map(|instruction| &instruction.use_defs);
        let words = use_defs.map(|use_def| function.register(use_def.register).words()).sum::<usize>().max(1);
        let first = next.next_multiple_of(alignment(words));
        next = first + words;
        if next > registers.end.into() {
            break;
        }
        let register = function.add_register(format!("(parameter in R{first})"), WORD_BITS * words as u32);
        attach(function, at, UseDef::new(register, at_transfer));
        attach(function, junction, UseDef { register, access: at_junction, fixed: Some(first as u8) });
    }
}
