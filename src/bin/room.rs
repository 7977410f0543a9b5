fn main() -> std::process::ExitCode {
    room::cli::room()
}
