//! Vectors that change places in nested loops, and are read at different widths.

use std::fmt::Write;

use fastrand::Rng;
use opsmith_backend::Target;

use super::{Cases, seeded};

const TYPES: [(&str, usize); 4] = [("i8x16", 16), ("i16x8", 8), ("i32x4", 4), ("i64x2", 2)];
const BATCH: usize = 100;

struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    ty: &'static str,
    last_name: usize,
}

impl Writer<'_> {
    fn name(&mut self, prefix: &str) -> String {
        self.last_name += 1;
        format!("{prefix}{}", self.last_name)
    }

    fn define(&mut self, right: String) -> String {
        let name = self.name("v");
        writeln!(self.text, "{name} = {right}").unwrap();
        name
    }

    /// One of `vectors`, changed at some lane type.
    fn operation(&mut self, vectors: &[String]) -> String {
        let (ty, lanes) = TYPES[self.rng.usize(..TYPES.len())];
        let [x, y] = [(); 2].map(|()| {
            let vector = &vectors[self.rng.usize(..vectors.len())];
            self.define(format!("bitcast.{ty} little {vector}"))
        });
        let (lane, choice) = (self.rng.usize(..lanes), self.rng.u8(..4));
        let result = match choice {
            0 => format!("iadd {x}, {y}"),
            1 => format!("bxor {x}, {y}"),
            2 => format!("splat.{ty} {}", self.define(format!("extractlane {x}, {lane}"))),
            _ => format!("insertlane {x}, {}, {lane}", self.define(format!("extractlane {y}, 0"))),
        };
        let result = self.define(result);
        self.define(format!("bitcast.{} little {result}", self.ty))
    }

    fn body(&mut self, mut vectors: Vec<String>, depth: usize) -> Vec<String> {
        for _ in 0..self.rng.usize(usize::from(depth == 0)..4) {
            if depth < 3 && self.rng.u8(..3) >= depth as u8 {
                vectors = self.repeat(&vectors, depth);
            } else {
                let changed = self.rng.usize(..vectors.len());
                vectors[changed] = self.operation(&vectors);
            }
        }
        vectors
    }

    fn repeat(&mut self, vectors: &[String], depth: usize) -> Vec<String> {
        let ([top, end], left) = ([(); 2].map(|()| self.name("block")), self.name("v"));
        let turns = self.rng.u8(1..4);
        let turns = self.define(format!("iconst.i32 {turns}"));
        let inside: Vec<_> = vectors.iter().map(|_| self.name("v")).collect();
        let typed: String = inside.iter().map(|name| format!(", {name}: {}", self.ty)).collect();
        writeln!(self.text, "jump {top}({turns}, {})\n{top}({left}: i32{typed}):", vectors.join(", ")).unwrap();
        let after = self.body(inside, depth + 1);
        let mut swapped = after.clone();
        self.rng.shuffle(&mut swapped);
        let left = self.define(format!("isub {left}, v0"));
        writeln!(self.text, "brif {left}, {top}({left}, {}), {end}\n{end}:", swapped.join(", ")).unwrap();
        after
    }
}

fn program(rng: &mut Rng, number: usize) -> String {
    let (ty, count) = (TYPES[rng.usize(..TYPES.len())].0, rng.usize(2..6));
    let mut writer = Writer { rng, text: String::new(), ty, last_name: 0 };
    let arguments: Vec<_> = (0..count).map(|_| writer.name("v")).collect();
    let vectors = writer.body(arguments.clone(), 0);
    let results: Vec<_> = vectors.iter().take(2).map(|vector| writer.operation(std::slice::from_ref(vector))).collect();
    let typed: Vec<_> = arguments.iter().map(|name| format!("{name}: {ty}")).collect();
    let (types, typed, results) = (vec![ty; count].join(", "), typed.join(", "), results.join(", "));
    format!(
        "function %f{number}({types}) -> {ty}, {ty} {{\nblock0({typed}):\nv0 = iconst.i32 1\n{}return {results}\n}}\n",
        writer.text
    )
}

/// `execute` gives up on a batch that is not compiled within its time limit.
#[test]
#[ignore = "needs qemu"]
fn riscv_programs_with_swaps_compile_and_compute_what_the_interpreter_does() {
    let (mut rng, count) = (seeded(), std::env::var("OPSMITH_PROGRAMS").map_or(500, |count| count.parse().unwrap()));
    for first in (0..count).step_by(BATCH) {
        let text: String = (first..first + BATCH).map(|number| program(&mut rng, number)).collect();
        Cases::new(&mut rng, &text, 2).check(Target::Riscv64("rv64gcv".parse().unwrap()));
    }
}
