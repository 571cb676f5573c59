//! Writes the templates of the `jit` benchmark twice: as calls of Opsmith's mnemonic methods, and for dynasm.

mod dynasm;
mod isa;
mod opsmith;
mod template;

use std::path::Path;
use std::{env, fs};

use isa::{Isa, Registers};
use template::Template;

/// Writes one template as a function with the given name.
type Writer = fn(Isa, Registers, &str, &Template) -> String;

/// The functions of all templates, and `TEMPLATES`: for each bytecode its named variant, then its chosen one.
fn module(isa: Isa, frame: &[Template], bytecodes: &[Template], write: Writer) -> String {
    let mut source: String = frame.iter().map(|part| write(isa, Registers::Named, &part.name, part)).collect();
    let mut names = Vec::new();
    for bytecode in bytecodes {
        for (registers, suffix) in [(Registers::Named, "named"), (Registers::Chosen, "chosen")] {
            let name = format!("{}_{suffix}", bytecode.name);
            source += &write(isa, registers, &name, bytecode);
            names.push(name);
        }
    }
    source + &format!("static TEMPLATES: [Template; {}] = [{}];\n", names.len(), names.join(", "))
}

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=templates");
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    for (isa, name) in [(Isa::X64, "x64"), (Isa::Aarch64, "aarch64"), (Isa::Riscv64, "riscv64")] {
        let text = fs::read_to_string(format!("templates/{name}.txt"))?;
        let [frame, plain, linking] = template::parse(&text);
        let counts = format!("Bytecodes {{ plain: {}, linking: {} }}", plain.len(), linking.len());
        let bytecodes: Vec<_> = plain.into_iter().chain(linking).collect();
        let write = |part: &str, source| fs::write(Path::new(&out).join(format!("{name}-{part}.rs")), source);
        write("bytecodes", counts)?;
        write("opsmith", module(isa, &frame, &bytecodes, opsmith::function))?;
        write("dynasm", module(isa, &frame, &bytecodes, dynasm::function))?;
    }
    Ok(())
}
