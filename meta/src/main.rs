//! Writes the generated source into a folder, formatted for reading.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::args_os().nth(1).ok_or("usage: write-generated FOLDER")?);
    let all = &|_: &str| true;
    for (arch, files) in [
        ("x64", opsmith_meta::x64::generate(all)?),
        ("aarch64", opsmith_meta::aarch64::generate(all)?),
        ("riscv", opsmith_meta::riscv::generate(all)?),
    ] {
        let folder = root.join(arch);
        fs::create_dir_all(&folder)?;
        for file in files {
            let path = folder.join(file.name);
            fs::write(&path, prettyplease::unparse(&syn::parse_file(&file.text)?))?;
            println!("{}", path.display());
        }
    }
    Ok(())
}
