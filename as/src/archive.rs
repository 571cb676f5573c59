//! Static libraries, in the format of GNU ar. The crates that write them read each object again for its symbols, and
//! bring readers of every object format for that.

use std::io::Write;

use crate::{Error, Object};

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_BYTES: usize = 60;

/// The contents of a static library with these objects and an index of their symbols. Each object comes with its name.
pub fn archive(members: &[(&str, &Object)]) -> Result<Vec<u8>, Error> {
    if let Some((name, _)) = members.iter().find(|(name, _)| name.is_empty() || name.contains(['/', '\n'])) {
        return Err(Error::Usage(format!("{name:?} cannot be the name of an object in an archive")));
    }
    let names: String = members.iter().map(|(name, _)| format!("{name}/\n")).collect();
    let symbols = |object: &Object| object.exports.iter().filter(|&&byte| byte == 0).count();
    let count: usize = members.iter().map(|(_, object)| symbols(object)).sum();
    let index_len = size_of::<u32>() * (1 + count) + members.iter().map(|(_, it)| it.exports.len()).sum::<usize>();

    // The index has the number of symbols, the offset of each one's member, and then their names.
    let size = |len: usize| HEADER_BYTES + len.next_multiple_of(2);
    let (mut index, mut offset) =
        ((count as u32).to_be_bytes().to_vec(), MAGIC.len() + size(index_len) + size(names.len()));
    for (_, object) in members {
        let start = u32::try_from(offset).map_err(|_| Error::Usage("an archive holds at most 4 GiB".into()))?;
        index.extend(start.to_be_bytes().repeat(symbols(object)));
        offset += size(object.bytes().len());
    }
    members.iter().for_each(|(_, object)| index.extend(&object.exports));

    let mut file = MAGIC.to_vec();
    add(&mut file, "/", &index);
    add(&mut file, "//", names.as_bytes());
    let mut name_offset = 0;
    for (name, object) in members {
        add(&mut file, &format!("/{name_offset}"), object.bytes());
        name_offset += name.len() + "/\n".len();
    }
    Ok(file)
}

/// The time and the owner are zero, so that the same objects give the same file.
fn add(file: &mut Vec<u8>, name: &str, contents: &[u8]) {
    writeln!(file, "{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`", 0, 0, 0, 644, contents.len()).expect("a vector takes it");
    file.extend_from_slice(contents);
    file.resize(file.len().next_multiple_of(2), b'\n');
}
