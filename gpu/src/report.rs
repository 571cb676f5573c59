//! What the readers find, as a table for people and as JSON for scripts.

use std::fmt;

use serde_json::{Value, json};

use crate::{Error, Launch, Occupancy, Options, Sm};

/// For a kernel whose block size neither the file nor the options give.
const ASSUMED_BLOCK_SIZE: u32 = 256;
/// Where the list of live values wraps, and how its lines start.
const LINE_WIDTH: usize = 116;
const INDENT: &str = "   ";

/// The findings on one file. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The SM whose model was used.
    pub sm: Sm,
    /// The name of the profile.
    pub profile: &'static str,
    /// Kernels and device functions, in the order of the file.
    pub functions: Vec<Function>,
    /// PTX on its allocated registers. There is none for SASS.
    pub rewritten: Option<String>,
    /// What else the reader of the table should know.
    pub notes: Vec<String>,
}

/// The findings on one function. For PTX the counts are the model's, since ptxas allocates again.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// General registers per thread, counted as ptxas counts them. A kernel has at least those of its callees.
    pub registers: u32,
    /// Predicate registers.
    pub predicates: u32,
    /// Stores of one register to the stack, in the code. A kernel's include those of its callees.
    pub spills: u32,
    /// Loads of one register from the stack, counted as the spills are.
    pub reloads: u32,
    /// Copies of a predicate to a general register, in PTX.
    pub predicate_spills: u32,
    /// Moves that the allocation of PTX needs.
    pub moves: u32,
    /// The point of highest pressure, before any spill.
    pub peak: Peak,
    /// The budgets that it sets with `setmaxnreg`, lowest first.
    pub budgets: Vec<u32>,
    /// The functions of the file that a PTX kernel may call, directly or not.
    pub callees: Vec<String>,
    /// The launch that its occupancy is given for. A device function has none.
    pub launch: Option<Launch>,
    /// Whether neither the file nor the options gave a block size.
    pub block_size_is_assumed: bool,
    /// What only SASS can tell.
    pub machine: Option<Machine>,
}

/// The place where the most general registers are live.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Peak {
    /// Its line in the file.
    pub line: usize,
    /// The instruction there, without its operands.
    pub instruction: String,
    /// How many registers are live.
    pub registers: u32,
    /// The names that the file has for them.
    pub values: Vec<String>,
}

/// The findings on ptxas's own allocation.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Machine {
    /// Uniform registers, up to the highest one that is used.
    pub uniform_registers: u32,
    /// Instructions that read more registers of one bank than it delivers at once.
    pub bank_conflicts: u32,
    /// Those that remain when the operands that `.reuse` has cached are left out.
    pub uncached_bank_conflicts: u32,
    /// The count when the same live ranges are coloured again, without a spill or move. There is none if a rule is
    /// broken or no colouring was found.
    pub recoloured: Option<u32>,
    /// The rules of the model that it breaks.
    pub violations: Vec<Error>,
}

impl Function {
    /// Makes it a kernel, once its registers are known.
    pub(crate) fn set_launch(&mut self, options: &Options, block_size: Option<u32>, shared_memory: u64) {
        let block_size = options.block_size.or(block_size);
        self.block_size_is_assumed = block_size.is_none();
        self.launch = Some(Launch {
            registers: self.registers,
            block_size: block_size.unwrap_or(ASSUMED_BLOCK_SIZE),
            shared_memory: shared_memory.saturating_add(options.shared_memory.into()),
        });
    }
}

impl Report {
    pub(crate) fn new(options: &Options, functions: Vec<Function>) -> Self {
        Self { sm: options.sm, profile: options.profile.name, functions, rewritten: None, notes: Vec::new() }
    }

    /// The rules that the file's SASS breaks.
    pub fn violations(&self) -> impl Iterator<Item = &Error> {
        self.functions.iter().flat_map(|function| &function.machine).flat_map(|machine| &machine.violations)
    }

    /// An array with one object per kernel.
    pub fn json(&self) -> String {
        let kernels = self.functions.iter().filter_map(|function| Some(self.kernel_json(function, function.launch?)));
        format!("{:#}", Value::Array(kernels.collect()))
    }

    fn kernel_json(&self, kernel: &Function, launch: Launch) -> Value {
        let (occupancy, peak) = (self.sm.occupancy(launch), &kernel.peak);
        let next_step = self.sm.next_step(launch).map(|registers| {
            let warps = self.sm.occupancy(Launch { registers, ..launch }).warps;
            json!({ "registers": registers, "to_shed": kernel.registers - registers, "warps": warps })
        });
        let mut object = json!({
            "name": kernel.name,
            "sm": self.sm.number,
            "profile": self.profile,
            "counted_by": if kernel.machine.is_some() { "ptxas" } else { "model" },
            "registers": kernel.registers,
            "predicates": kernel.predicates,
            "spills": kernel.spills,
            "reloads": kernel.reloads,
            "warpgroup_budgets": kernel.budgets,
            "peak": { "line": peak.line, "instruction": peak.instruction, "registers": peak.registers, "values": peak.values },
            "occupancy": {
                "block_size": launch.block_size,
                "block_size_is_assumed": kernel.block_size_is_assumed,
                "shared_memory": launch.shared_memory,
                "blocks": occupancy.blocks,
                "warps": occupancy.warps,
                "max_warps": self.sm.warps,
                "limited_by": occupancy.limited_by,
                "next_step": next_step,
            },
        });
        if let Some(machine) = &kernel.machine {
            let violation = |error: &Error| json!({ "line": error.line, "message": error.message });
            object["uniform_registers"] = machine.uniform_registers.into();
            object["bank_conflicts"] = machine.bank_conflicts.into();
            object["uncached_bank_conflicts"] = machine.uncached_bank_conflicts.into();
            object["recoloured_registers"] = machine.recoloured.into();
            object["violations"] = machine.violations.iter().map(violation).collect();
        } else {
            object["predicate_spills"] = kernel.predicate_spills.into();
            object["moves"] = kernel.moves.into();
            object["callees"] = kernel.callees.clone().into();
        }
        object
    }

    /// Each cell of a function's row, under its heading. The name comes last, as it can be very long.
    fn row(&self, function: &Function) -> Vec<(&'static str, String)> {
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
        let mut row = vec![("registers", function.registers.to_string())];
        if let Some(machine) = &function.machine {
            row.push(("recoloured", or_dash(machine.recoloured.map(|count| count.to_string()))));
            row.push(("uniform", machine.uniform_registers.to_string()));
            row.push(("conflicts", format!("{} ({})", machine.bank_conflicts, machine.uncached_bank_conflicts)));
        }
        let occupancy = function.launch.map(|launch| self.sm.occupancy(launch));
        let warps = |Occupancy { warps, .. }| format!("{warps}/{}", self.sm.warps);
        row.extend([
            ("peak", function.peak.registers.to_string()),
            ("predicates", function.predicates.to_string()),
            ("spills", function.spills.to_string()),
            ("reloads", function.reloads.to_string()),
            ("warps", or_dash(occupancy.map(warps))),
            ("name", function.name.clone()),
        ]);
        row
    }

    fn headroom(&self, function: &Function, launch: Launch) -> String {
        let Occupancy { blocks, limited_by, .. } = self.sm.occupancy(launch);
        let assumed = if function.block_size_is_assumed { " (assumed)" } else { "" };
        let next = self.sm.next_step(launch).map_or("fewer registers would not help".into(), |registers| {
            let more = self.sm.occupancy(Launch { registers, ..launch }).blocks;
            let recoloured = function.machine.as_ref().and_then(|machine| machine.recoloured);
            let reach =
                if recoloured.is_some_and(|count| count <= registers) { ", which recolouring reaches" } else { "" };
            format!("{more} need {registers} registers, {} fewer{reach}", function.registers - registers)
        });
        format!("blocks of {} threads{assumed}: {blocks}, limited by {limited_by}; {next}", launch.block_size)
    }

    fn details(&self, function: &Function, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n{}", function.name)?;
        if let Some(launch) = function.launch {
            writeln!(f, "  {}", self.headroom(function, launch))?;
        }
        if !function.budgets.is_empty() {
            let budgets: Vec<_> = function.budgets.iter().map(u32::to_string).collect();
            writeln!(f, "  warpgroup budgets: {}", budgets.join(", "))?;
        }
        if function.predicate_spills > 0 {
            writeln!(f, "  predicates copied to general registers: {}", function.predicate_spills)?;
        }
        for violation in function.machine.iter().flat_map(|machine| &machine.violations) {
            writeln!(f, "  breaks a rule on {violation}")?;
        }
        let Peak { line, instruction, registers, values } = &function.peak;
        write!(f, "  highest pressure: {registers} on line {line}, `{instruction}`")?;
        let mut column = LINE_WIDTH;
        for value in values {
            if column + value.len() >= LINE_WIDTH {
                write!(f, "\n{INDENT}")?;
                column = INDENT.len();
            }
            write!(f, " {value}")?;
            column += 1 + value.len();
        }
        writeln!(f)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whose = match self.rewritten {
            Some(_) => "The counts are the model's, not a prediction: ptxas allocates again.",
            None => "The counts are ptxas's; `recoloured` is the model's.",
        };
        writeln!(f, "{}, {} rules. {whose}\n", self.sm, self.profile)?;
        let mut rows: Vec<_> = self.functions.iter().map(|function| self.row(function)).collect();
        let headings: Vec<_> =
            rows.iter().take(1).flatten().map(|&(heading, _)| (heading, heading.to_string())).collect();
        rows.insert(0, headings);
        let width = |column: usize| rows.iter().map(|row| row[column].1.len()).max().unwrap_or(0);
        let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
        for ((_, name), cells) in rows.iter().filter_map(|row| row.split_last()) {
            cells.iter().zip(&widths).try_for_each(|((_, cell), width)| write!(f, "{cell:>width$}  "))?;
            writeln!(f, "{name}")?;
        }
        self.functions.iter().try_for_each(|function| self.details(function, f))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "\nnote: {note}"))
    }
}
