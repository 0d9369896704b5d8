//! The `glmfit` command.

fn main() -> std::process::ExitCode {
    glmfit_cli::main()
}
