//! Turns the operands of a run into demands and claims.

use super::{Claim, Demand, END, Rewriter, Role, Solver};
use crate::lists::NONE;
use crate::{Access, AllocationError};

impl Rewriter<'_> {
    pub(super) fn collect(&mut self) -> Result<(), AllocationError> {
        let (lives, problem, solver) = (self.lives, self.problem, &mut self.solver);
        solver.demands.clear();
        solver.claims.clear();
        solver.written.clear();
        let mut broken = None;
        for (instruction, time) in solver.instructions.clone().zip((0..).step_by(3)) {
            let (first_demand, first_claim) = (solver.demands.len(), solver.claims.len());
            for (position, (&operand, touches)) in lives.operands(problem, instruction).enumerate() {
                let (demand, start) = (solver.demands.len(), solver.claims.len());
                let is_optional = operand.accepts_slot;
                solver.demands.push(Demand {
                    operand,
                    instruction,
                    position,
                    claims: start..start,
                    leader: demand,
                    offset: 0,
                    is_optional,
                });
                for (member, touch) in touches.iter().enumerate().map(|(member, touch)| (member as u8, touch)) {
                    let variable = touch.id;
                    let claim = |role, from, to, replaces| Claim {
                        demand: demand as u32,
                        member,
                        variable,
                        role,
                        from,
                        to,
                        replaces,
                        register: 0,
                    };
                    let earlier = solver.written.iter().rfind(|written| written.0 == variable && touch.reads);
                    if let Some(&(_, source)) = earlier {
                        let source = &mut solver.claims[source];
                        source.to = if touch.lives_on && !touch.writes { END } else { time };
                        let source = (source.demand as usize, source.member);
                        solver.demands[demand].is_optional = false;
                        if !solver.link(source, (demand, member)) {
                            broken = Some(variable);
                        }
                    }
                    if touch.reads && !solver.written.iter().any(|written| written.0 == variable) {
                        solver.claims.push(claim(Role::Input, 0, time, NONE));
                    } else if !touch.writes {
                        solver.claims.push(claim(Role::Name, 0, 0, NONE));
                    }
                    if touch.writes {
                        let from = if operand.access == Access::EarlyWrite && operand.tied_to.is_none() {
                            time
                        } else {
                            time + 2
                        };
                        let to = if touch.lives_on { END } else { time + 2 };
                        solver.claims.push(claim(Role::Result, from, to, if touch.reads { variable } else { NONE }));
                    }
                    if touch.writes || touch.ends {
                        self.states[variable as usize].ends_at = self.position;
                    }
                }
                solver.demands[demand].claims.end = solver.claims.len();
            }
            for demand in first_demand..solver.demands.len() {
                let Demand { operand, claims, .. } = solver.demands[demand].clone();
                let Some(other) = operand.tied_to.map(|other| first_demand + usize::from(other)) else { continue };
                if !solver.link((other, 0), (demand, 0)) {
                    broken = Some(solver.claims[claims.start].variable);
                }
                for (own, source) in claims.zip(solver.demands[other].claims.clone()) {
                    if (solver.claims[own].role, solver.claims[source].role) == (Role::Result, Role::Input) {
                        solver.claims[own].replaces = solver.claims[source].variable;
                    }
                    if operand.access == Access::EarlyWrite {
                        match solver.claims[source].role {
                            Role::Input => solver.claims[source].role = Role::OwnInput,
                            _ => Self::start_early(solver, own, other),
                        }
                    }
                }
            }
            if instruction + 1 < solver.instructions.end {
                let results =
                    (first_claim..solver.claims.len()).filter(|&claim| solver.claims[claim].role == Role::Result);
                solver.written.extend(results.map(|claim| (solver.claims[claim].variable, claim)));
            }
        }
        broken.map_or(Ok(()), |variable| Err(self.unsatisfiable(variable)))
    }

    /// Keeps an early result, whose tied source is undefined or made within the run, away from all other inputs.
    fn start_early(solver: &mut Solver, claim: usize, source: usize) {
        let own = solver.claims[claim].demand as usize;
        let first = own - solver.demands[own].position;
        let others = solver.demands[first..].iter().take(32).filter(|other| other.operand.access.needs_value());
        let others =
            others.filter(|other| first + other.position != source).fold(0, |set, other| set | 1 << other.position);
        solver.demands[own].operand.apart_from |= others;
    }
}
