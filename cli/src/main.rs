use std::process::ExitCode;

fn main() -> ExitCode {
    simtick_cli::run(std::env::args_os()).into()
}
