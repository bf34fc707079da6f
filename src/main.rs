fn main() -> std::process::ExitCode {
    shotcaller::command_line()
}
