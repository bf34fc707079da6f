//! Opens a line of the script in the user's editor. No shell reads the command.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command};

use super::player::Player;
use crate::authoring::writeback::line_number;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::source_line::SourceLine;

/// What is tried where the user has named no editor.
const USUAL: &[&str] =
    if cfg!(windows) { &["code", "codium", "zed", "subl", "notepad"] } else { &["code", "codium", "zed", "subl"] };

/// Whose conventions a command follows.
#[derive(Clone, Copy, PartialEq)]
enum System {
    Unix,
    Windows,
}

const THIS_SYSTEM: System = if cfg!(windows) { System::Windows } else { System::Unix };

/// None if a quote is left open.
fn words(command: &str, system: System) -> Option<Vec<String>> {
    if system == System::Unix {
        return shlex::split(command);
    }
    // A backslash is part of a path, and so is an apostrophe that does not begin a word.
    let mut words = Vec::new();
    let mut word = String::new();
    let mut open_quote = None;
    for letter in command.chars() {
        match open_quote {
            Some(quote) if letter == quote => open_quote = None,
            None if letter == '"' || (letter == '\'' && word.is_empty()) => open_quote = Some(letter),
            None if letter.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(letter),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    open_quote.is_none().then_some(words)
}

/// The arguments that send an editor to a line. The path must be absolute, so that it is not taken for an option.
fn arguments(program: &str, path: &Path, line: usize, system: System) -> Vec<OsString> {
    let file_name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let name = file_name.split('.').next().unwrap_or_default().trim_end_matches("64");
    let mut with_line = path.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    let options = match name {
        "code" | "code-insiders" | "code-oss" | "codium" | "vscodium" | "cursor" | "windsurf" => {
            return vec!["--goto".into(), with_line];
        }
        "subl" | "sublime_text" | "zed" | "zeditor" | "hx" | "helix" => return vec![with_line],
        "idea" | "clion" | "rider" | "rustrover" | "pycharm" | "webstorm" | "goland" | "kate" | "kwrite" | "mate" => {
            format!("--line {line}")
        }
        "notepad++" => format!("-n{line}"),
        "notepad2" | "notepad3" => format!("/g {line}"),
        "notepad" | "open" | "xdg-open" => String::new(),
        "vi" | "vim" | "gvim" | "nvim" | "nano" | "micro" | "emacs" | "runemacs" | "emacsclient" | "emacsclientw" => {
            format!("+{line}")
        }
        // Only Unix has a convention. Elsewhere it would be taken for a second file.
        _ if system == System::Unix => format!("+{line}"),
        _ => String::new(),
    };
    options.split_whitespace().map(OsString::from).chain([path.into()]).collect()
}

fn run(command: &str, path: &Path, line: usize) -> Result<Child> {
    // A path with spaces needs no quotes if it is the whole command.
    let words = if which::which(command).is_ok() { Some(vec![command.into()]) } else { words(command, THIS_SYSTEM) };
    let words = words.ok_or_else(|| invalid!("`{command}` has a quote that is not closed"))?;
    let (program, own) = words.split_first().ok_or_else(|| invalid!("`{command}` names no program"))?;
    // By itself, `Command` would not find `code.cmd` on Windows. It does quote the arguments of such a batch file.
    let found = which::which(program).map_err(|_| invalid!("there is no program `{program}`"))?;
    let started = Command::new(found).args(own).args(arguments(program, path, line, THIS_SYSTEM)).spawn();
    started.map_err(|cause| invalid!("cannot start `{program}`: {cause}"))
}

fn start(player: &Player, place: &SourceLine) -> Result<()> {
    let file = &*place.file;
    let line = line_number(place)?;
    let files = player.playback.launch().assets.files();
    ensure!(files.folder().is_some(), "{file} is built in; `shotcaller new` starts a project");
    let path = files.resolve(file);
    let setting = |name| Some((name, std::env::var(name).ok().filter(|it| !it.trim().is_empty())?));
    let mut child = match ["VISUAL", "EDITOR"].into_iter().find_map(setting) {
        Some((name, command)) => run(command.trim(), &path, line).map_err(|error| error.within(name))?,
        None => {
            let usual = USUAL.iter().find_map(|command| run(command, &path, line).ok());
            usual.ok_or_else(|| invalid!("{place}: no editor could be started; set VISUAL to yours"))?
        }
    };
    std::thread::Builder::new().spawn(move || child.wait()).map(drop).map_err(|it| invalid!("{it}"))
}

/// `place` is a `file:line`.
pub fn open(player: &mut Player, place: &SourceLine) {
    match start(player, place) {
        Ok(()) => player.notices.show(format_args!("Opening {place}")),
        Err(error) => player.notices.error(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All the words that open line 12 of a file, with a bar between them.
    fn command_line(command: &str, path: &str, system: System) -> String {
        let mut all = words(command, system).unwrap();
        let more = arguments(&all[0], Path::new(path), 12, system);
        all.extend(more.into_iter().map(|it| it.into_string().unwrap()));
        all.join("|")
    }

    #[test]
    fn on_windows_a_path_keeps_its_backslashes_and_each_editor_gets_the_line_in_its_way() {
        for (command, expected) in [
            ("code  --wait", "code|--wait|--goto|FILE:12"),
            (r"C:\Users\O'Neil\bin\Code.CMD -r", r"C:\Users\O'Neil\bin\Code.CMD|-r|--goto|FILE:12"),
            (r#""C:\Program Files\Vim\gvim.exe" -f"#, r"C:\Program Files\Vim\gvim.exe|-f|+12|FILE"),
            ("'C:/My Tools/notepad++.exe' -multiInst", "C:/My Tools/notepad++.exe|-multiInst|-n12|FILE"),
            (r"\\tools\bin\rider64.exe", r"\\tools\bin\rider64.exe|--line|12|FILE"),
            ("notepad", "notepad|FILE"),
            ("unheard-of.exe", "unheard-of.exe|FILE"),
        ] {
            let path = r"C:\a & b\%PATH%\main.lua";
            assert_eq!(command_line(command, path, System::Windows), expected.replace("FILE", path));
        }
        assert_eq!(words(r#""C:\Program Files\x.exe"#, System::Windows), None);
    }

    #[test]
    fn on_unix_the_command_is_split_as_a_shell_would() {
        for (command, expected) in [
            (r"/opt/My\ Editor/subl -w", "/opt/My Editor/subl|-w|/a b.lua:12"),
            ("emacsclient -a ''", "emacsclient|-a||+12|/a b.lua"),
            ("open -t", "open|-t|/a b.lua"),
            ("unheard-of", "unheard-of|+12|/a b.lua"),
        ] {
            assert_eq!(command_line(command, "/a b.lua", System::Unix), expected);
        }
    }
}
