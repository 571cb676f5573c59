//! Rust as plain text, for what is written once for each form. A build script is not optimised, and there tokens take
//! ten times as long.

/// A static array of these expressions.
pub(crate) fn array(name: &str, element: &str, entries: &[String]) -> String {
    format!("pub(crate) static {name}: [{element}; {}] = [\n{}];\n", entries.len(), entries.join(",\n"))
}

/// A static array of integers.
pub(crate) fn numbers(name: &str, element: &str, entries: &[usize]) -> String {
    format!("pub(crate) static {name}: [{element}; {}] = {entries:?};\n", entries.len())
}

/// A static `Strings`, which is indexed as an array is and gives a `str`.
pub(crate) fn strings(name: &str, entries: &[String]) -> String {
    let (mut all, mut offsets) = (String::new(), vec![0]);
    for entry in entries {
        all += entry;
        offsets.push(all.len());
    }
    let ty = "opsmith_core::internal::Strings";
    format!("pub(crate) static {name}: {ty}<{}> = {ty}({all:?}, {offsets:?});\n", offsets.len())
}

/// A tuple of these types.
pub(crate) fn tuple(members: &[&str]) -> String {
    format!("({}{})", members.join(", "), if members.len() == 1 { "," } else { "" })
}
