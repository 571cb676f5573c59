//! Writes the generated source into a folder, formatted for reading.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("usage: write-generated FOLDER")?).join("x64");
    fs::create_dir_all(&folder)?;
    for file in opsmith_meta::x64::generate(&|_| true)? {
        let path = folder.join(file.name);
        fs::write(&path, prettyplease::unparse(&syn::parse2(file.tokens)?))?;
        println!("{}", path.display());
    }
    Ok(())
}
