use std::process::ExitCode;

fn main() -> ExitCode {
    checksift::cli::run()
}
