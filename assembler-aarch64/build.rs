//! Generates the forms from the table in `opsmith-meta`.

fn main() -> std::process::ExitCode {
    opsmith_meta::run_build_script(opsmith_meta::aarch64::generate)
}
