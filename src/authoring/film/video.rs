//! Writes MP4, WebM and ProRes, through a pipe to ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use glam::UVec2;
use image::RgbImage;

use super::encoder::Encoder;
use crate::authoring::shot_list::reels::Label;
use crate::authoring::sound::mix::Mix;
use crate::engine::error::{Error, Result, how_to_install};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::math::Rate;

/// How much of ffmpeg's log is read, and how much of that an error quotes.
const LOG_BYTES: u64 = 1 << 16;
const QUOTED_LOG_LINES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Mp4,
    WebM,
    Mov,
}

impl Container {
    fn pixel_format(self, size: UVec2) -> &'static str {
        match self {
            // H.264 can halve the resolution of colour only at even sizes. Fewer players take the full resolution.
            Container::Mp4 if size % 2 != UVec2::ZERO => "yuv444p",
            Container::Mp4 | Container::WebM => "yuv420p",
            Container::Mov => "yuv422p10le",
        }
    }

    fn video_codec_options(self) -> &'static str {
        match self {
            Container::Mp4 => "-c:v libx264 -preset fast -crf 17",
            Container::WebM => "-c:v libvpx-vp9 -b:v 0 -crf 24 -deadline good -cpu-used 5 -row-mt 1",
            // A fixed quantiser spares the search for one, which takes longer than drawing does.
            Container::Mov => "-c:v prores_ks -profile:v standard -vendor apl0 -qscale:v 5",
        }
    }

    fn audio_codec(self) -> &'static str {
        match self {
            Container::Mp4 => "aac",
            Container::WebM => "libopus",
            Container::Mov => "pcm_s16le",
        }
    }

    fn format_options(self) -> &'static [&'static str] {
        match self {
            Container::Mp4 => &["-movflags", "+faststart", "-f", "mp4"],
            Container::WebM => &["-f", "webm"],
            Container::Mov => &["-f", "mov"],
        }
    }
}

/// A video file that ffmpeg is writing.
pub struct Video {
    /// Declared before the draft, so that ffmpeg has ended by the time that its file is removed.
    ffmpeg: KillOnDrop,
    /// ffmpeg's standard error. It is a file, because a pipe that nobody reads could fill up and stall ffmpeg.
    log: File,
    draft: Draft,
    container: Container,
    path: PathBuf,
    label_options: Vec<String>,
}

struct KillOnDrop {
    child: Child,
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

/// Copies a .mov to `path` with another reel and timecode. Its pictures are not encoded again.
pub fn relabelled(old: &Path, path: &Path, rate: Rate, label: Option<&Label>) -> Result<Option<Draft>> {
    let mut command = ffmpeg();
    command.arg("-i").arg(file_url(old)).args(["-map", "0:v", "-c:v", "copy"]);
    let copy = Video::start(command, path, Container::Mov, label_options(label, rate))?;
    Box::new(copy).finish(None)
}

impl Video {
    /// Only a .mov takes the label.
    pub fn create(path: &Path, container: Container, size: UVec2, rate: Rate, label: Option<&Label>) -> Result<Video> {
        let input = format!(
            "-f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {}/{} -i pipe:0",
            size.x, size.y, rate.frames, rate.seconds
        );
        let to_bt709 = format!(
            "-vf scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,format={},\
             setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv \
             -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv",
            container.pixel_format(size)
        );
        let mut command = ffmpeg();
        command.args(input.split_whitespace());
        command.args(to_bt709.split_whitespace());
        command.args(container.video_codec_options().split_whitespace());
        let label = if container == Container::Mov { label } else { None };
        Video::start(command, path, container, label_options(label, rate))
    }

    /// Starts ffmpeg on a new draft. `command` has its inputs and its codecs already.
    fn start(mut command: Command, path: &Path, container: Container, label_options: Vec<String>) -> Result<Video> {
        let draft = Draft::for_output(path)?;
        // The log goes to the temporary folder if it can, so that a full disk under the video can still be reported.
        let log = tempfile::tempfile()
            .or_else(|_| tempfile::tempfile_in(draft.path().with_file_name("")))
            .map_err(|cause| cannot_write(path, cause))?;

        command.args(&label_options).args(container.format_options()).arg(file_url(draft.path()));
        let stderr = log.try_clone().map_err(|cause| cannot_start(path, &cause))?;
        let child = command.stderr(stderr).spawn().map_err(|cause| cannot_start(path, &cause))?;
        Ok(Video { ffmpeg: KillOnDrop { child }, log, draft, container, path: path.to_owned(), label_options })
    }

    /// Closes ffmpeg's input, waits for it to exit, and fails unless the video is whole.
    fn wait(&mut self, took_all_pictures: bool) -> Result<()> {
        let status = self.ffmpeg.child.wait().map_err(|cause| cannot_write(&self.path, cause))?;
        let log = self.read_log();
        let is_empty = self.draft.file().metadata().is_ok_and(|file| file.len() == 0);
        // Some versions report a full disk while closing the file, and still exit with 0.
        let logged_an_error = log.contains("Error ");
        if status.success() && took_all_pictures && !is_empty && !logged_an_error {
            return Ok(());
        }
        let quoted: String = log.lines().take(QUOTED_LOG_LINES).map(|line| format!("\n  {line}")).collect();
        Err(cannot_write(&self.path, format_args!("ffmpeg stopped before the video was whole ({status}){quoted}")))
    }

    fn read_log(&mut self) -> String {
        let mut bytes = Vec::new();
        if self.log.rewind().is_ok() {
            let _ = (&self.log).take(LOG_BYTES).read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Copies the finished pictures into a second file, together with the sound.
    fn with_sound(&self, mix: &Mix) -> Result<Option<Draft>> {
        let sound = mix.draft(&self.path)?;
        let mut command = ffmpeg();
        command.arg("-i").arg(file_url(self.draft.path()));
        command.arg("-i").arg(file_url(sound.path()));
        command.args(["-c:v", "copy", "-c:a", self.container.audio_codec(), "-b:a", "192k"]);
        let joined = Video::start(command, &self.path, self.container, self.label_options.clone())?;
        Box::new(joined).finish(None)
    }
}

impl Encoder for Video {
    fn add(&mut self, _frame: u64, picture: &RgbImage) -> Result<()> {
        let was_sent = self.ffmpeg.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(picture).is_ok());
        if was_sent { Ok(()) } else { self.wait(false) }
    }

    fn finish(mut self: Box<Self>, mix: Option<Mix>) -> Result<Option<Draft>> {
        self.wait(true)?;
        // The sound is known only once the last picture has been drawn, so it takes a second pass.
        if let Some(mix) = mix {
            return self.with_sound(&mix);
        }
        self.draft.file().sync_data().map_err(|cause| cannot_write(&self.path, cause))?;
        Ok(Some(self.draft))
    }
}

/// The command, with the options that every use of it shares.
fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-xerror", "-y"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    // In a process group of its own, ffmpeg does not get Ctrl-C, which is for this program to handle. If this program
    // is killed, ffmpeg sees its input end.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// With the protocol named, ffmpeg cannot take a path for an option or a network address.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// The options that give a video its timecode and its reel. ffmpeg takes a timecode with colons alone as non-drop.
fn label_options(label: Option<&Label>, rate: Rate) -> Vec<String> {
    let Some(label) = label else { return Vec::new() };
    let mut options = vec!["-timecode".into(), rate.timecode(label.timecode % rate.frames_per_day())];
    if let Some(reel) = &label.reel {
        options.push("-metadata:s:v:0".into());
        options.push(format!("reel_name={reel}"));
    }
    options
}

fn cannot_start(path: &Path, cause: &io::Error) -> Error {
    let message = if cause.kind() == ErrorKind::NotFound {
        let install = how_to_install("ffmpeg", "Gyan.FFmpeg");
        format!("video needs ffmpeg, and there is none on the PATH; write .gif or .png, or {install}")
    } else {
        format!("cannot start ffmpeg: {cause}")
    };
    Error::file(path.display(), message)
}
