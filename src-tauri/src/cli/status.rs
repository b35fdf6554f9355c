//! `helix-bg status`.

pub fn run(context: &super::Context) -> anyhow::Result<std::process::ExitCode> {
    context.print(&context.api()?.overview()?, String::new)
}
