fn main() -> std::process::ExitCode {
    memloupe::cli::main()
}
