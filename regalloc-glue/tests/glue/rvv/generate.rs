//! Random programs over the table of vector instructions, with branches, loops and calls.
//!
//! A program looks at no unspecified element: each variable has a length up to which it is always valid.

use fastrand::Rng;
use opsmith_core::{Operand, RegisterClass, Scaling};
use opsmith_riscv::{registers::*, *};

/// Bytes that hold any group, and any strided access.
pub const AREA: usize = 2048;
const AREAS: usize = 12;
/// Three lengths, the hash of all scalar results, and a counter for each depth of loops.
const LENGTHS: usize = 3;
pub const HASH: usize = 3;
pub const SCALARS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    Constant(u32),
    Scalar(usize),
    Max,
}

/// Elements of `bits` bits, or a mask for 1. SEW / LMUL is `ratio`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    bits: u32,
    ratio: u32,
    count: Count,
}

impl View {
    fn eighths(self) -> u32 {
        8 * self.bits / self.ratio
    }

    /// Whether the elements of `other` are among these, where VLEN is at least 128.
    fn includes(self, other: Self) -> bool {
        let is_same_layout = (self.bits, self.ratio) == (other.bits, other.ratio);
        let is_same_room = self.eighths() == other.eighths() && self.bits > 1 && other.bits > 1;
        match (self.count, other.count) {
            (Count::Max, _) => is_same_layout || is_same_room,
            (Count::Constant(own), Count::Constant(count)) if own <= 128 / self.ratio => {
                (is_same_layout || is_same_room) && count * other.bits <= own * self.bits
            }
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub form: FormId,
    pub vtype: Vtype,
    pub count: Count,
    /// LMUL is left to follow from the variables.
    pub is_open: bool,
    /// For each vector operand, the variables of its fields.
    pub vectors: Vec<Vec<usize>>,
    pub is_masked: bool,
    /// The area of an access, and the seed of an immediate.
    pub number: usize,
    /// The scalar that gets a fault-only-first load's length.
    pub remainder: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Vector(Instruction),
    Copy(usize, usize),
    Grant(usize, Vtype, Count),
    /// Sets a length to these bits of the hash.
    Pick(usize, i32),
    Assign(usize, Count),
    Call,
    /// On this bit of the hash.
    If(i32, Vec<Statement>, Vec<Statement>),
    /// With this counter.
    Loop(usize, i64, Vec<Statement>),
}

struct Generator<'a> {
    random: Rng,
    forms: &'a [FormId],
    target: Features,
    ratios: Vec<u32>,
    /// Each with the elements that are always valid.
    variables: Vec<View>,
    /// The variables from here on are the fields of tuples, of this many each.
    tuples: (usize, usize),
    counts: Vec<Count>,
    widths: Vec<u32>,
}

fn vtype_of(bits: u32, ratio: u32) -> Option<Vtype> {
    let sew = Sew::ALL.into_iter().find(|sew| u32::from(sew.bits()) == bits)?;
    let lmul = Lmul::ALL.into_iter().find(|lmul| 1 << (lmul.exponent() + 3) == 8 * bits / ratio)?;
    Some(Vtype::new(sew, lmul))
}

pub fn form_named(name: &str) -> FormId {
    FormId::all().find(|form| form.mnemonic() == name).unwrap()
}

/// `form` with these registers. `vector` and `scalar` are asked for each operand of their kind.
pub fn instantiate<R: opsmith_core::Register>(
    form: FormId,
    number: usize,
    mask: Option<R>,
    mut vector: impl FnMut() -> R,
    address: Gpr<R>,
    [result, source, float]: [R; 3],
) -> Inst<R> {
    let argument = |(position, parameter): (usize, &Parameter)| match parameter.kind() {
        ParameterKind::Vr => Argument::Register(vector()),
        ParameterKind::Mask => Argument::Mask(mask),
        ParameterKind::Memory => Argument::Memory(mem(address)),
        ParameterKind::Fpr => Argument::Register(float),
        ParameterKind::Gpr => Argument::Register(if position == 0 { result } else { source }),
        _ => Argument::Immediate(parameter.range().unwrap().cycle().nth(number % 7).unwrap()),
    };
    Inst::new(form, &form.parameters().enumerate().map(argument).collect::<Vec<_>>()).unwrap()
}

/// On v8, v16 and v24, with v0 wherever the form insists on it.
pub fn on_fixed_registers(form: FormId, number: usize, is_masked: bool) -> Inst {
    let mut places = form.parameters().filter(|it| it.kind() == ParameterKind::Vr).zip([8, 16, 24, 0]);
    let mut vector =
        || places.next().map(|(parameter, first)| Physical(if parameter.allowed().0 == 1 { 0 } else { first }));
    instantiate(
        form,
        number,
        is_masked.then_some(Physical(0)),
        || vector().unwrap(),
        T2,
        [T3, T4, T5].map(|it| Physical(it.number())),
    )
}

impl Generator<'_> {
    fn pick<T: Copy>(random: &mut Rng, from: &[T]) -> T {
        from[random.usize(..from.len())]
    }

    fn count(&mut self) -> Count {
        Self::pick(&mut self.random, &self.counts)
    }

    /// A load or store of the elements of `view`.
    fn transfer(&mut self, variable: usize, view: View, is_load: bool) -> Statement {
        let name = match (view.bits, is_load) {
            (1, true) => "vlm.v".into(),
            (1, false) => "vcpop.m".into(),
            (bits, _) => format!("v{}e{bits}.v", if is_load { 'l' } else { 's' }),
        };
        let vtype = vtype_of(if view.bits == 1 { view.ratio.max(8) } else { view.bits }, view.ratio).unwrap();
        let (form, vectors, number) = (form_named(&name), vec![vec![variable]], self.random.usize(..));
        let (count, is_open, is_masked, remainder) = (view.count, false, false, None);
        Statement::Vector(Instruction { form, vtype, count, is_open, vectors, is_masked, number, remainder })
    }

    /// Reloads the variables whose length is `count`, or all variables.
    fn refill(&mut self, count: Option<Count>, out: &mut Vec<Statement>) {
        for (variable, view) in self.variables.clone().into_iter().enumerate() {
            if count.is_none_or(|count| count == view.count) {
                out.push(self.transfer(variable, view, true));
            }
        }
    }

    fn instruction(&mut self) -> Option<Instruction> {
        let (form, ratio) = (Self::pick(&mut self.random, self.forms), Self::pick(&mut self.random, &self.ratios));
        let (mut vtype, count) = (vtype_of(Self::pick(&mut self.random, &self.widths), ratio)?, self.count());
        let is_masked = form.parameters().any(|it| it.kind() == ParameterKind::Mask) && self.random.u8(..4) == 0;
        let inst = on_fixed_registers(form, 0, is_masked);
        inst.check_vtype(vtype, &self.target).ok()?;
        let name = form.mnemonic();
        let keeps_tail = self.random.u8(..4) == 0 || name == "vcompress.vm";
        vtype = if keeps_tail { vtype.tail_undisturbed() } else { vtype };
        vtype = if is_masked || self.random.u8(..8) == 0 { vtype.mask_undisturbed() } else { vtype };

        let mut uses = Vec::new();
        inst.visit(|operand| match operand {
            Operand::Register(_, usage) if usage.class == RegisterClass::Vector => uses.push(usage),
            _ => {}
        });
        let (sew, mut vectors, mut has_lanes) = (u32::from(vtype.sew().bits()), Vec::new(), false);
        for (position, usage) in uses.iter().enumerate() {
            let reaches_far = position == 1 && (name.starts_with("vrgather") || name.starts_with("vslidedown"));
            let (group, lanes) = (usage.constraint.group, if reaches_far { Count::Max } else { count });
            let (bits, lanes) = match group.scaling {
                Scaling::Relative(exponent) => (sew << (exponent + 3) >> 3, lanes),
                Scaling::ElementBits(bits) => (bits.into(), lanes),
                Scaling::Scalar(exponent) => (sew << exponent, Count::Constant(1)),
                _ => (1, lanes),
            };
            let (view, is_scalar) = (View { bits, ratio, count: lanes }, matches!(group.scaling, Scaling::Scalar(_)));
            let is_written = usage.access.writes();
            let is_read = !is_written
                || usage.access != opsmith_core::Access::PartialWrite
                || is_masked
                || name.starts_with("vslideup");
            let may_be_empty = matches!(count, Count::Scalar(_) | Count::Constant(0));
            let fits = |own: View| {
                let is_renewed = view.includes(own) && !(is_scalar && may_be_empty) && name != "vcompress.vm";
                // Elements that are not overwritten must stay undisturbed, which a mask's tail never does.
                (!is_written || is_renewed || keeps_tail && bits > 1 && (own.bits, own.ratio) == (bits, ratio))
                    && (!is_read || own.includes(view))
            };
            let fields = usize::from(group.count);
            let (tuples, size) = self.tuples;
            let is_start = |first: usize| fields == 1 || first >= tuples && (first - tuples) % size + fields <= size;
            let all_fit =
                |&first: &usize| is_start(first) && self.variables[first..][..fields].iter().all(|&it| fits(it));
            let first = self.random.choice((0..self.variables.len()).filter(all_fit).collect::<Vec<_>>())?;
            has_lanes |= !is_scalar;
            vectors.push((first..first + fields).collect());
        }
        let is_open = self.ratios.len() == 1 && has_lanes && self.random.bool();
        let is_open = is_open && !matches!(count, Count::Constant(count) if count > 128 / ratio);
        let remainder = name.ends_with("ff.v").then(|| self.random.usize(..LENGTHS));
        Some(Instruction { form, vtype, count, is_open, vectors, is_masked, number: self.random.usize(..), remainder })
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        let mut out = Vec::new();
        for _ in 0..self.random.usize(1..14 - 3 * depth) {
            let (length, variable) = (self.random.usize(..LENGTHS), self.random.usize(..self.variables.len()));
            let ratio = Self::pick(&mut self.random, &self.ratios);
            let statement = match self.random.u8(..32) {
                0..3 if depth < 3 => {
                    let other = if self.random.bool() { self.block(depth + 1) } else { Vec::new() };
                    Statement::If(1 << self.random.u8(..8), self.block(depth + 1), other)
                }
                3..6 if depth < 3 => Statement::Loop(HASH + 1 + depth, self.random.i64(1..4), self.block(depth + 1)),
                6 => Statement::Call,
                7 | 8 => Statement::Grant(length, vtype_of(ratio.max(8), ratio).unwrap(), self.count()),
                9 => Statement::Pick(length, Self::pick(&mut self.random, &[1, 7, 63, 1023])),
                10 => Statement::Assign(length, self.count()),
                11..14 => {
                    let is_alike = |&other: &usize| self.variables[other] == self.variables[variable];
                    let alike: Vec<_> = (0..self.variables.len()).filter(is_alike).collect();
                    let [other, spare] = [(); 2].map(|()| Self::pick(&mut self.random, &alike));
                    // Inside a loop, this is a swap.
                    out.extend([Statement::Copy(spare, variable), Statement::Copy(variable, other)]);
                    Statement::Copy(other, spare)
                }
                _ => match (0..200).find_map(|_| self.instruction()) {
                    Some(instruction) => Statement::Vector(instruction),
                    None => continue,
                },
            };
            out.push(statement);
            if let Some(
                &(Statement::Grant(length, ..)
                | Statement::Pick(length, _)
                | Statement::Assign(length, _)
                | Statement::Vector(Instruction { remainder: Some(length), .. })),
            ) = out.last()
            {
                self.refill(Some(Count::Scalar(length)), &mut out);
            }
        }
        out
    }
}

pub struct Program {
    pub statements: Vec<Statement>,
    pub variables: Vec<View>,
    pub tuples: (usize, usize),
}

/// A short program has one instruction between its loads and stores, and looks at its result alone. So that instruction
/// decides how short the loads can be.
pub fn generate(seed: u64, forms: &[FormId], target: Features, is_short: bool) -> Program {
    let mut random = Rng::with_seed(seed);
    let ratios: Vec<u32> = (0..random.usize(1..3)).map(|_| 1 << random.u8(..7)).collect();
    let widths: Vec<u32> = [8, 16, 32, 64].into_iter().skip(random.usize(..3)).take(random.usize(2..5)).collect();
    let mut counts = vec![Count::Max];
    counts.extend((0..random.usize(1..4)).map(|_| match random.bool() {
        true => Count::Scalar(random.usize(..LENGTHS)),
        false => Count::Constant(Generator::pick(&mut random, &[0, 1, 1, 2, 2, 3, 4, 8, 16, 40])),
    }));
    counts.extend([0, 1, 2].map(Count::Constant).into_iter().filter(|_| is_short));
    let mut variables = Vec::new();
    for &ratio in &ratios {
        let is_possible = |bits: &u32| *bits == 1 || vtype_of(*bits, ratio).is_some();
        for bits in widths.iter().copied().chain([1]).filter(is_possible) {
            for _ in 0..random.usize(1..4) {
                let count = if random.bool() { Count::Max } else { Generator::pick(&mut random, &counts) };
                variables.push(View { bits, ratio, count });
            }
        }
    }
    let field = Generator::pick(&mut random, &variables);
    let tuples = (variables.len(), random.usize(2..9).min(64 / field.eighths().max(8) as usize));
    variables.extend(std::iter::repeat_n(field, tuples.1));

    let mut generator = Generator { random, forms, target, ratios, variables, tuples, counts, widths };
    let mut statements: Vec<_> = (0..LENGTHS).map(|length| Statement::Pick(length, 15 << length)).collect();
    generator.refill(None, &mut statements);
    let mut observed: Vec<_> = (0..generator.variables.len()).collect();
    if is_short {
        let instruction = (0..200).find_map(|_| generator.instruction());
        observed = instruction.as_ref().map_or(Vec::new(), |instruction| instruction.vectors[0].clone());
        // A fault-only-first load would change a length under the stores.
        statements
            .extend(instruction.map(|instruction| Statement::Vector(Instruction { remainder: None, ..instruction })));
    } else {
        statements.extend((0..2).flat_map(|_| generator.block(0)));
    }
    // Observing fewer elements than are valid gives the pass a length to shorten.
    for variable in observed {
        let own = generator.variables[variable];
        let view = View { count: generator.count(), ..own };
        let mut store = generator.transfer(variable, if own.includes(view) { view } else { own }, false);
        if let Statement::Vector(store) = &mut store {
            store.number = AREAS + variable;
        }
        statements.push(store);
    }
    Program { statements, variables: generator.variables, tuples }
}

impl Program {
    /// The areas, one for the last value of each variable, and the hash.
    pub fn data_bytes(&self) -> usize {
        (AREAS + self.variables.len()) * AREA + 8
    }

    pub fn offset(&self, instruction: &Instruction) -> i64 {
        let is_last_value = (AREAS..AREAS + self.variables.len()).contains(&instruction.number);
        (AREA * if is_last_value { instruction.number } else { instruction.number % AREAS }) as i64
    }
}
