//! Where `vsetvli` goes, and what it sets.
//!
//! A forward analysis carries the [`State`] through the function. Where it does not serve an instruction, a setting is
//! made that serves as many of the following ones as any can. Then loops, from the innermost, and joins are tried with
//! a setting on the edges into them, which stays if it makes them cheaper.

use opsmith_riscv::Vtype;

use super::program::{Avl, Program, Reg};
use super::state::{Need, State, Types, Vlen};

/// How far a look ahead goes beyond its own block, which keeps the time linear.
const BLOCKS_AHEAD: usize = 12;
const EVENTS_AHEAD: usize = 128;
/// After this many passes, loop headers give up what they know.
const HOPEFUL_PASSES: usize = 12;
/// Loops that lie deeper are hoisted out of together.
const LEVELS: u32 = 8;

/// What a step means for the state.
#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    Use(Need),
    /// The register gets `vl`.
    Grant(Need, Reg),
    /// A fault-only-first load has ended, and perhaps a register has the new `vl`.
    Shrink(Option<Reg>),
    /// A register that may be a length gets a new value, perhaps that of a request.
    Write(Reg, Option<Avl>),
    /// A call.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Before the step with this number.
    Step(usize),
    /// On the way to the block's successor at this position.
    Edge(usize),
}

/// One configuration instruction.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub place: Place,
    pub vtype: Vtype,
    /// `None` keeps `vl`.
    pub length: Option<Avl>,
    /// The steps that ask for the length that it grants.
    pub grants: Vec<usize>,
}

/// The settings of each block, in their order.
pub(super) type SettingsByBlock = Vec<Vec<Setting>>;

/// `events` has those of each block, with the number of their step.
pub(super) fn place(program: &Program<'_>, events: &[Vec<(usize, Event)>], vlen: Vlen) -> SettingsByBlock {
    let flow = &program.flow;
    let mut placer = Placer { program, events, vlen, is_aim: vec![false; events.len()] };
    let mut best = placer.solve();
    let blocks = || flow.order().iter().map(|&block| block as usize);
    let level = |block| if flow.loop_header(block) == Some(block) { flow.loop_depth(block).min(LEVELS) } else { 0 };
    for current in (0..=LEVELS).rev() {
        let is_open = |&block: &usize| flow.predecessors(block).len() > 1 && placer.inner_cost(&best, block) > 0.0;
        let mut aims: Vec<_> = blocks().filter(|&block| level(block) == current).filter(is_open).collect();
        // Once with all of them, and once more with those that paid.
        for _ in 0..2 {
            if aims.is_empty() {
                break;
            }
            aims.iter().for_each(|&aim| placer.is_aim[aim] = true);
            let tried = placer.solve();
            let paid: Vec<_> = aims.iter().copied().filter(|&aim| placer.pays(&best, &tried, aim)).collect();
            if paid.len() == aims.len() && placer.total(&tried) <= placer.total(&best) {
                best = tried;
                break;
            }
            aims.iter().for_each(|&aim| placer.is_aim[aim] = false);
            aims = paid;
        }
    }
    best
}

struct Placer<'a> {
    program: &'a Program<'a>,
    events: &'a [Vec<(usize, Event)>],
    vlen: Vlen,
    /// The blocks whose first instructions are served on the edges into them.
    is_aim: Vec<bool>,
}

/// The events from one on, along the likeliest path.
#[derive(Clone, Copy)]
struct Ahead {
    block: usize,
    event: usize,
    /// Whether the path ends with the block's loop, or with the block if it heads none.
    is_for_edge: bool,
    /// Whether a setting of this block has made the current `vl`, so that it can grant it as well.
    has_setting: bool,
}

/// How far a state gets without another setting.
struct Run {
    served: usize,
    types: Types,
    /// The length of the need that ended it, if that is known where the run starts.
    obstacle: Option<Avl>,
}

impl Placer<'_> {
    fn solve(&self) -> SettingsByBlock {
        let flow = &self.program.flow;
        let mut settings = vec![Vec::new(); self.events.len()];
        let mut entries = vec![None; self.events.len()];
        // What the edges back to a block have brought. It only ever loses knowledge, so the passes end.
        let mut returning: Vec<Option<State>> = entries.clone();
        let meet = |known: Option<State>, more: State| known.map_or(more, |known| known.meet(more));
        for pass in 1.. {
            entries.fill(None);
            entries[0] = Some(State::UNKNOWN);
            let (mut is_done, mut is_stable) = (vec![false; self.events.len()], true);
            for block in flow.order().iter().map(|&block| block as usize) {
                let entry = meet(returning[block], entries[block].expect("a predecessor comes earlier"));
                (entries[block], is_done[block]) = (Some(entry), true);
                let exit = self.run_block(block, entry, &mut settings[block]);
                for (position, next) in self.program.successors(block).iter().map(|&next| next as usize).enumerate() {
                    if !is_done[next] {
                        let is_outer = block == 0 && self.program.has_outer_entries;
                        let state =
                            if is_outer { exit } else { self.run_edge(exit, position, next, &mut settings[block]) };
                        entries[next] = Some(meet(entries[next], state));
                    } else if entries[next].is_some_and(|assumed| assumed.meet(exit) != assumed) {
                        returning[next] =
                            Some(if pass < HOPEFUL_PASSES { meet(returning[next], exit) } else { State::UNKNOWN });
                        is_stable = false;
                    } else if pass >= HOPEFUL_PASSES {
                        returning[next] = Some(State::UNKNOWN);
                    }
                }
            }
            if is_stable {
                break;
            }
        }
        settings
    }

    fn run_block(&self, block: usize, mut state: State, settings: &mut Vec<Setting>) -> State {
        settings.clear();
        // The setting that has made the current `vl`.
        let mut source: Option<usize> = None;
        for (index, &(step, event)) in self.events[block].iter().enumerate() {
            if let Event::Use(need) | Event::Grant(need, _) = event {
                let is_grant = matches!(event, Event::Grant(..));
                if !state.serves(&need, self.vlen) || is_grant && source.is_none() {
                    let ahead = Ahead { block, event: index, is_for_edge: false, has_setting: source.is_some() };
                    let (length, run) = self.choose(state, &need, ahead);
                    source = length.map_or(source, |_| Some(settings.len()));
                    settings.push(Setting::apply(Place::Step(step), length, run.types.nearest(need.wish), &mut state));
                }
                if is_grant {
                    settings[source.expect("a setting that keeps vl serves no grant without one")].grants.push(step);
                }
            }
            if let Event::Shrink(_) | Event::Lost = event {
                source = None;
            }
            event.change(&mut state);
        }
        state
    }

    fn run_edge(&self, mut state: State, position: usize, next: usize, settings: &mut Vec<Setting>) -> State {
        let ahead = Ahead { block: next, event: 0, is_for_edge: true, has_setting: false };
        if self.is_aim[next]
            && let Some(need) = self.first_need(ahead)
        {
            let (length, run) = self.choose(state, &need, ahead);
            if run.served > self.run(state, false, ahead).served {
                settings.push(Setting::apply(Place::Edge(position), length, run.types.nearest(need.wish), &mut state));
            }
        }
        state
    }

    /// The setting that serves `need` and most of what follows, and among equals the one that keeps `vl`.
    fn choose(&self, state: State, need: &Need, ahead: Ahead) -> (Option<Avl>, Run) {
        let kept = state.types.same_ratio().map(|types| {
            let mut state = state;
            state.types = types;
            (None, self.run(state, true, ahead))
        });
        let attempt = |length| {
            let ahead = Ahead { has_setting: !ahead.is_for_edge, ..ahead };
            (Some(length), self.run(State::set(need.types, length), true, ahead))
        };
        // A need that any length serves takes on that of the one after it.
        let attempts = std::iter::successors(Some(attempt(need.length)), |(_, run)| run.obstacle.map(attempt));
        let all = kept.into_iter().chain(attempts.take(4));
        all.reduce(|best, next| if next.1.served > best.1.served { next } else { best }).expect("one was attempted")
    }

    /// With `may_narrow`, the state's type is still a choice among its types.
    fn run(&self, mut state: State, may_narrow: bool, ahead: Ahead) -> Run {
        let (mut served, mut written, mut obstacle) = (0, Vec::new(), None);
        for (is_own_block, event) in self.path(ahead) {
            match event {
                Event::Grant(..) if !(is_own_block && ahead.has_setting) => break,
                Event::Use(need) | Event::Grant(need, _) => {
                    let mut narrowed = state;
                    narrowed.types = if may_narrow { state.types & need.types } else { state.types };
                    if narrowed.types == Types::NONE || !narrowed.serves(&need, self.vlen) {
                        obstacle = Some(need.length).filter(|&length| !written.contains(&length));
                        break;
                    }
                    (state, served) = (narrowed, served + 1);
                }
                Event::Lost => break,
                Event::Shrink(_) | Event::Write(..) => {}
            }
            written.extend(event.written().map(Avl::Value));
            event.change(&mut state);
        }
        Run { served, types: state.types, obstacle }
    }

    /// The first need ahead, if a setting before the block can serve it.
    fn first_need(&self, ahead: Ahead) -> Option<Need> {
        let mut written = Vec::new();
        for (_, event) in self.path(ahead) {
            match event {
                Event::Use(need) => return Some(need).filter(|need| !written.contains(&need.length)),
                Event::Write(register, _) => written.push(Avl::Value(register)),
                _ => break,
            }
        }
        None
    }

    /// Each event, and whether it is in the first block.
    fn path(&self, ahead: Ahead) -> impl Iterator<Item = (bool, Event)> {
        let flow = &self.program.flow;
        let likeliest = move |&block: &usize| {
            let successors = self.program.successors(block).iter().map(|&next| next as usize);
            let is_busy = |next: usize| !self.events[next].is_empty();
            let goes_on = |next| !self.program.successors(next).is_empty();
            successors.max_by_key(|&next| (flow.loop_depth(next), is_busy(next), goes_on(next)))
        };
        let is_inside = move |&block: &usize| {
            let mut headers = std::iter::successors(flow.loop_header(block), |&header| flow.outer_header(header));
            !ahead.is_for_edge || block != ahead.block && headers.any(|header| header == ahead.block)
        };
        let blocks = std::iter::successors(likeliest(&ahead.block), likeliest).take(BLOCKS_AHEAD).take_while(is_inside);
        let later = blocks.flat_map(|block| &self.events[block]).take(EVENTS_AHEAD).map(|&(_, event)| (false, event));
        self.events[ahead.block][ahead.event..].iter().map(|&(_, event)| (true, event)).chain(later)
    }

    fn weight(&self, block: usize, setting: &Setting) -> f64 {
        let weight = |block| f64::from(self.program.flow.weight(block));
        match setting.place {
            Place::Step(_) => weight(block),
            Place::Edge(position) => {
                let (flow, next) = (&self.program.flow, self.program.successors(block)[position] as usize);
                weight(block).min(weight(next) / if flow.loop_header(next) == Some(next) { 10.0 } else { 1.0 })
            }
        }
    }

    fn cost(&self, settings: &SettingsByBlock, blocks: &[u32]) -> f64 {
        let of_block = |&block: &u32| settings[block as usize].iter().map(move |it| self.weight(block as usize, it));
        blocks.iter().flat_map(of_block).sum()
    }

    fn total(&self, settings: &SettingsByBlock) -> f64 {
        self.cost(settings, self.program.flow.order())
    }

    /// The cost of the loop that `block` heads, or else of the block.
    fn inner_cost(&self, settings: &SettingsByBlock, block: usize) -> f64 {
        match self.program.flow.loop_blocks(block) {
            [] => self.cost(settings, &[block as u32]),
            blocks => self.cost(settings, blocks),
        }
    }

    /// Whether the settings on the edges into `aim` save as much as they cost. At an equal price, a path gains if
    /// its edge has none.
    fn pays(&self, before: &SettingsByBlock, after: &SettingsByBlock, aim: usize) -> bool {
        let predecessors = self.program.flow.predecessors(aim);
        let on_edges = predecessors.iter().map(|&block| block as usize).flat_map(|block| {
            let leads_here = move |setting: &&Setting| {
                matches!(setting.place, Place::Edge(position) if self.program.successors(block)[position] as usize == aim)
            };
            after[block].iter().filter(leads_here).map(move |setting| self.weight(block, setting))
        });
        let (count, price) = on_edges.fold((0, 0.0), |(count, price), weight| (count + 1, price + weight));
        let saved = self.inner_cost(before, aim) - self.inner_cost(after, aim);
        saved > price || saved == price && (1..predecessors.len()).contains(&count)
    }
}

impl Setting {
    fn apply(place: Place, length: Option<Avl>, vtype: Vtype, state: &mut State) -> Self {
        match length {
            Some(length) => *state = State::set(Types::only(vtype), length),
            None => state.types = Types::only(vtype),
        }
        Self { place, vtype, length, grants: Vec::new() }
    }
}

impl Event {
    fn written(self) -> Option<Reg> {
        match self {
            Self::Grant(_, register) | Self::Write(register, _) => Some(register),
            Self::Shrink(result) => result,
            Self::Use(_) | Self::Lost => None,
        }
    }

    fn change(self, state: &mut State) {
        match self {
            Self::Use(_) => {}
            Self::Grant(need, result) => state.write(result, Some(need.length)),
            Self::Shrink(result) => state.shrink(result),
            Self::Write(register, source) => state.write(register, source),
            Self::Lost => *state = State::UNKNOWN,
        }
    }
}
