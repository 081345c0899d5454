//! The `stonemill` command.

fn main() -> std::process::ExitCode {
    stonemill::cli::main()
}
