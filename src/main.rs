fn main() -> std::process::ExitCode {
    facebooth::main()
}
