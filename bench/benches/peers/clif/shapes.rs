//! Functions that are extreme in one way, at two sizes. The larger should cost ten times as much, and no more.

use std::fmt::Write;

use super::compilers::{self, TIERS};
use crate::race::Report;

const GROWTH: usize = 10;
const ROUNDS: usize = 3;

/// Writes a function of a size.
type Shape = fn(usize) -> String;

/// Each with its smaller size.
const SHAPES: [(&str, usize, Shape); 8] = [
    ("arguments", 400, arguments),
    ("parameters", 4000, parameters),
    ("blocks", 4000, blocks),
    ("live-values", 4000, |size| live_values(size, "")),
    ("live-across-calls", 4000, |size| live_values(size, "call fn0(v0)\n")),
    ("table-entries", 4000, table_entries),
    ("nested-loops", 1000, nested_loops),
    ("live-across-blocks", 1000, live_across_blocks),
];

const HEAD: &str = "function %f(i64) -> i64 system_v {\nfn0 = %g(i64) system_v\nblock0(v0: i64):\n";

fn each(range: std::ops::Range<usize>, line: impl Fn(usize) -> String) -> String {
    range.map(line).collect()
}

fn list(range: std::ops::Range<usize>, item: impl Fn(usize) -> String) -> String {
    range.map(item).collect::<Vec<_>>().join(", ")
}

/// Loads `v1` to `v{count}`.
fn loads(count: usize, after_each: &str) -> String {
    each(1..count + 1, |n| format!("v{n} = load.i64 v0+{}\n{after_each}", 8 * n))
}

/// Returns the sum of `count` values from `v{first}` on, and ends the function. Its own values follow them.
fn sum(first: usize, count: usize) -> String {
    let own = first + count;
    let additions = each(0..count, |n| format!("v{} = iadd v{}, v{}\n", own + n, own + n - 1, first + n));
    format!("{additions}return v{}\n}}", own + count - 1)
}

fn arguments(size: usize) -> String {
    let (types, values) = (list(0..size, |_| "i64".into()), list(0..size, |n| format!("v{n}: i64")));
    format!("function %f({types}) -> i64 system_v {{\nblock0({values}):\n{}", sum(0, size))
}

/// A loop that rotates its parameters.
fn parameters(size: usize) -> String {
    let (first, own) = (list(1..size + 1, |n| format!("v{n}")), list(0..size, |n| format!("v{}: i64", size + 1 + n)));
    let again = list(0..size, |n| format!("v{}", size + 1 + (n + 1) % size));
    let branch = format!("brif v{}, block1({again}), block2", size + 1);
    format!("{HEAD}{}jump block1({first})\nblock1({own}):\n{branch}\nblock2:\n{}", loads(size, ""), sum(size + 1, size))
}

fn blocks(size: usize) -> String {
    let diamond = |n| {
        let (value, side, join) = (2 * n, 2 * n + 1, 2 * n + 2);
        format!(
            "brif v{value}, block{side}, block{join}(v0)\nblock{side}:\nv{side} = load.i64 v{value}\n\
            jump block{join}(v{side})\nblock{join}(v{join}: i64):\n"
        )
    };
    format!("{HEAD}{}return v{}\n}}", each(0..size, diamond), 2 * size)
}

fn live_values(size: usize, after_each: &str) -> String {
    format!("{HEAD}{}{}", loads(size, after_each), sum(1, size))
}

fn table_entries(size: usize) -> String {
    let mut text = format!(
        "{HEAD}v1 = ireduce.i32 v0\nbr_table v1, block1(v0), [{}]\n",
        list(2..size + 2, |n| format!("block{n}"))
    );
    text += &each(2..size + 2, |n| format!("block{n}:\nv{n} = load.i64 v0+{n}\njump block1(v{n})\n"));
    write!(text, "block1(v{0}: i64):\nreturn v{0}\n}}", size + 2).unwrap();
    text
}

/// Each loop has a counter, and passes the sum on.
fn nested_loops(size: usize) -> String {
    let header = |n: usize| format!("jump block{n}(v{})\nblock{n}(v{n}: i64):\nstore v{n}, v0\n", n - 1);
    let latch = |n: usize| {
        let (value, header) = (size + n, size + 1 - n);
        format!(
            "v{value} = load.i64 v{}\nbrif v{value}, block{header}(v{value}), block{value}\nblock{value}:\n",
            value - 1
        )
    };
    format!("{HEAD}{}{}return v{}\n}}", each(1..size + 1, header), each(1..size + 1, latch), 2 * size)
}

/// Both numbers grow, so exact live sets would grow with their square.
fn live_across_blocks(size: usize) -> String {
    let skip = |n: usize| {
        format!(
            "brif v{n}, block{0}, block{1}\nblock{0}:\nstore v0, v{n}\njump block{1}\nblock{1}:\n",
            2 * n - 1,
            2 * n
        )
    };
    format!("{HEAD}{}{}{}", loads(size, ""), each(1..size + 1, skip), sum(1, size))
}

pub fn run(_: &mut Report) {
    let folder = tempfile::tempdir().unwrap();
    for (name, size, shape) in SHAPES {
        for tier in TIERS {
            let [small, large] = [size, GROWTH * size].map(|size| {
                let file = folder.path().join("shape.clif");
                std::fs::write(&file, shape(size)).unwrap();
                // In this process, only the smaller function would find its memory in the heap already.
                let runs = (0..ROUNDS).map(|_| compilers::in_fresh_process(tier, &file).expect("it needs Linux"));
                runs.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap()
            });
            let (time, memory) = (large.0 / small.0, large.1 / small.1);
            println!(
                "{name:<19} {tier:<9} {:>6}: {:>7.1} ms, {:>6.1} MB; {time:>5.1} and {memory:>5.1} times those of {size}",
                GROWTH * size,
                large.0,
                large.1
            );
        }
    }
}
