//! Opens a line of the script in the user's text editor. No shell reads the command.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command};

use crate::authoring::writeback::line_number;
use crate::engine::assets::Assets;
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::source_line::SourceLine;

/// The editors that are tried, in this order, if the user has named none.
const USUAL_EDITORS: &[&str] =
    if cfg!(windows) { &["code", "codium", "zed", "subl", "notepad"] } else { &["code", "codium", "zed", "subl"] };

/// Whose conventions a command follows.
#[derive(Clone, Copy, PartialEq)]
enum System {
    Unix,
    Windows,
}

const THIS_SYSTEM: System = if cfg!(windows) { System::Windows } else { System::Unix };

/// Starts the editor, and does not wait for it.
pub fn open(assets: &Assets, place: &SourceLine) -> Result<()> {
    let file = &*place.file;
    let line = line_number(place)?;
    let files = assets.files();
    ensure!(files.folder().is_some(), "{file} is built in; `shotcaller new` starts a project");
    let Some(mut editor) = start_editor(&files.resolve(file), line)? else {
        return Err(invalid!("{place}: no editor could be started; set VISUAL to yours"));
    };
    // A thread waits for the editor, so that it leaves no zombie process.
    std::thread::Builder::new().spawn(move || editor.wait()).map_err(|cause| invalid!("{cause}"))?;
    Ok(())
}

/// Returns None if the user has named no editor, and none of the usual ones starts.
fn start_editor(path: &Path, line: usize) -> Result<Option<Child>> {
    for variable in ["VISUAL", "EDITOR"] {
        let command = std::env::var(variable).unwrap_or_default();
        if !command.trim().is_empty() {
            let editor = start_command(command.trim(), path, line).map_err(|error| error.within(variable))?;
            return Ok(Some(editor));
        }
    }
    Ok(USUAL_EDITORS.iter().find_map(|command| start_command(command, path, line).ok()))
}

fn start_command(command: &str, path: &Path, line: usize) -> Result<Child> {
    // A path with spaces needs no quotes if it is the whole command.
    let words = if which::which(command).is_ok() {
        vec![command.into()]
    } else {
        split_words(command, THIS_SYSTEM).ok_or_else(|| invalid!("`{command}` has a quote that is not closed"))?
    };
    let (program, user_arguments) = words.split_first().ok_or_else(|| invalid!("`{command}` names no program"))?;
    // By itself, `Command` would not find `code.cmd` on Windows. It does quote the arguments of such a batch file.
    let executable = which::which(program).map_err(|_| invalid!("there is no program `{program}`"))?;
    Command::new(executable)
        .args(user_arguments)
        .args(line_arguments(program, path, line, THIS_SYSTEM))
        .spawn()
        .map_err(|cause| invalid!("cannot start `{program}`: {cause}"))
}

/// Splits a command at spaces that are not in quotes. Returns None if a quote is left open.
fn split_words(command: &str, system: System) -> Option<Vec<String>> {
    if system == System::Unix {
        return shlex::split(command);
    }
    // On Windows a backslash is part of a path, and so is an apostrophe that does not begin a word.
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

/// The editor's plain name: `C:\bin\Rider64.exe` is `rider`.
fn editor_name(program: &str) -> String {
    let file_name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let stem = file_name.split('.').next().unwrap_or_default();
    stem.trim_end_matches("64").to_owned()
}

/// The arguments that send an editor to a line. The path must be absolute, so that it is not taken for an option.
fn line_arguments(program: &str, path: &Path, line: usize, system: System) -> Vec<OsString> {
    let file = OsString::from(path);
    let mut file_and_line = file.clone();
    file_and_line.push(format!(":{line}"));
    match &*editor_name(program) {
        "code" | "code-insiders" | "code-oss" | "codium" | "vscodium" | "cursor" | "windsurf" => {
            vec!["--goto".into(), file_and_line]
        }
        "subl" | "sublime_text" | "zed" | "zeditor" | "hx" | "helix" => vec![file_and_line],
        "idea" | "clion" | "rider" | "rustrover" | "pycharm" | "webstorm" | "goland" | "kate" | "kwrite" | "mate" => {
            vec!["--line".into(), line.to_string().into(), file]
        }
        "notepad++" => vec![format!("-n{line}").into(), file],
        "notepad2" | "notepad3" => vec!["/g".into(), line.to_string().into(), file],
        "notepad" | "open" | "xdg-open" => vec![file],
        "vi" | "vim" | "gvim" | "nvim" | "nano" | "micro" | "emacs" | "runemacs" | "emacsclient" | "emacsclientw" => {
            vec![format!("+{line}").into(), file]
        }
        // Only on Unix is `+12` a convention. Elsewhere an editor would take it for a second file.
        _ if system == System::Unix => vec![format!("+{line}").into(), file],
        _ => vec![file],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// All the words that open line 12 of a file, with a bar between them.
    fn command_line(command: &str, path: &str, system: System) -> String {
        let mut words = split_words(command, system).unwrap();
        let arguments = line_arguments(&words[0], Path::new(path), 12, system);
        words.extend(arguments.into_iter().map(|argument| argument.into_string().unwrap()));
        words.join("|")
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
        assert_eq!(split_words(r#""C:\Program Files\x.exe"#, System::Windows), None);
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
