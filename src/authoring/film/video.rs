//! MP4, WebM and ProRes, through a pipe to ffmpeg.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use glam::UVec2;
use image::RgbImage;

use super::Encoder;
use crate::authoring::shot_list::reels::Label;
use crate::authoring::sound::mix::Mix;
use crate::engine::error::{Error, Result};
use crate::engine::files::{Draft, cannot_write};
use crate::engine::math::Rate;

#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Mp4,
    WebM,
    Mov,
}

pub struct Video {
    ffmpeg: Running,
    /// What ffmpeg says. In a pipe that nobody reads, enough of it would stall ffmpeg.
    log: File,
    draft: Draft,
    container: Container,
    path: PathBuf,
    /// The options that give it its timecode and its reel.
    labelling: Vec<String>,
}

/// Declared before the draft, so that ffmpeg has gone by the time its file is removed.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// With the protocol named, no path can be taken for an option or an address.
fn address(path: &Path) -> OsString {
    [OsStr::new("file:"), path.as_os_str()].join(OsStr::new(""))
}

/// ffmpeg's options for a label. With colons alone, it takes a timecode as non-drop.
fn labelling(label: &Label, rate: Rate) -> Vec<String> {
    let mut options = vec!["-timecode".into(), rate.timecode(label.timecode % rate.day())];
    if let Some(reel) = &label.reel {
        options.extend(["-metadata:s:v:0".into(), format!("reel_name={reel}")]);
    }
    options
}

/// A copy of a .mov with another label. Its pictures are not encoded again.
pub fn relabelled(old: &Path, path: &Path, rate: Rate, label: Option<&Label>) -> Result<Option<Draft>> {
    let options = ["-map", "0:v", "-c:v", "copy"].map(OsString::from);
    let words = ["-i".into(), address(old)].into_iter().chain(options);
    let labelling = label.map(|label| labelling(label, rate)).unwrap_or_default();
    Box::new(Video::start(path, Container::Mov, words, labelling)?).finish(None)
}

impl Video {
    /// Only a .mov takes the label.
    pub fn create(path: &Path, container: Container, size: UVec2, rate: Rate, label: Option<&Label>) -> Result<Video> {
        // H.264 halves the resolution of colour, which it can do only at even sizes. Fewer players take the full one.
        let is_odd = container == Container::Mp4 && (size % 2 != UVec2::ZERO);
        let (pixels, codec) = match container {
            Container::Mp4 => (if is_odd { "yuv444p" } else { "yuv420p" }, "-c:v libx264 -preset fast -crf 17"),
            Container::WebM => ("yuv420p", "-c:v libvpx-vp9 -b:v 0 -crf 24 -deadline good -cpu-used 5 -row-mt 1"),
            // A fixed quantiser spares the search for one, which takes longer than drawing does.
            Container::Mov => ("yuv422p10le", "-c:v prores_ks -profile:v standard -vendor apl0 -qscale:v 5"),
        };
        let words = format!(
            "-f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {}/{} -i pipe:0 \
             -vf scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_inp,format={pixels},\
             setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv \
             -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv {codec}",
            size.x, size.y, rate.frames, rate.seconds
        );
        let labelling = label.filter(|_| container == Container::Mov).map(|label| labelling(label, rate));
        Video::start(path, container, words.split_whitespace().map(OsString::from), labelling.unwrap_or_default())
    }

    /// Starts ffmpeg on a new draft. `words` are its inputs and its codecs.
    fn start(
        path: &Path,
        container: Container,
        words: impl Iterator<Item = OsString>,
        labelling: Vec<String>,
    ) -> Result<Video> {
        let draft = Draft::for_output(path)?;
        // The log goes to the temporary folder if it can, so that a full disk under the video can still be reported.
        let log = tempfile::tempfile().or_else(|_| tempfile::tempfile_in(draft.path().with_file_name("")));
        let log = log.map_err(|cause| cannot_write(path, cause))?;
        let format: &[&str] = match container {
            Container::Mp4 => &["-movflags", "+faststart", "-f", "mp4"],
            Container::WebM => &["-f", "webm"],
            Container::Mov => &["-f", "mov"],
        };
        let mut command = Command::new("ffmpeg");
        command
            .args(["-v", "error", "-xerror", "-y"])
            .args(words)
            .args(&labelling)
            .args(format)
            .arg(address(draft.path()));
        command.stdin(Stdio::piped()).stdout(Stdio::null());
        // Ctrl-C is then for this program alone to handle. If this one is killed, ffmpeg sees its input end.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let started = log.try_clone().and_then(|log| command.stderr(log).spawn()).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::file(
                path.display(),
                format!(
                    "video needs ffmpeg, and there is none on the PATH; write .gif or .png, or {}",
                    crate::engine::error::how_to_install("ffmpeg", "Gyan.FFmpeg")
                ),
            ),
            _ => Error::file(path.display(), format!("cannot start ffmpeg: {cause}")),
        });
        Ok(Video { ffmpeg: Running(started?), log, draft, container, path: path.to_owned(), labelling })
    }

    /// Ends ffmpeg's input, and waits for its verdict.
    fn end(&mut self, took_all: bool) -> Result<()> {
        let status = self.ffmpeg.0.wait().map_err(|cause| cannot_write(&self.path, cause))?;
        let mut said = Vec::new();
        let _ = self.log.rewind().and_then(|()| (&self.log).take(1 << 16).read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        // Some versions report a full disk while closing the file, and still exit with 0.
        let is_empty = self.draft.file().metadata().is_ok_and(|file| file.len() == 0);
        if status.success() && took_all && !is_empty && !said.contains("Error ") {
            return Ok(());
        }
        let words: String = said.lines().take(6).map(|line| format!("\n  {line}")).collect();
        Err(cannot_write(&self.path, format_args!("ffmpeg stopped before the video was whole ({status}){words}")))
    }
}

impl Encoder for Video {
    fn add(&mut self, _: u64, picture: &RgbImage) -> Result<()> {
        let sent = self.ffmpeg.0.stdin.as_mut().is_some_and(|pipe| pipe.write_all(picture).is_ok());
        if sent { Ok(()) } else { self.end(false) }
    }

    fn finish(mut self: Box<Self>, mix: Option<Mix>) -> Result<Option<Draft>> {
        self.end(true)?;
        // The sound is known only once the last picture has been drawn, so it is joined to a copy of them.
        if let Some(track) = mix.map(|mix| mix.draft(&self.path)).transpose()? {
            let inputs = [&self.draft, &track].into_iter().flat_map(|draft| ["-i".into(), address(draft.path())]);
            let codec = match self.container {
                Container::Mp4 => "aac",
                Container::WebM => "libopus",
                Container::Mov => "pcm_s16le",
            };
            let codecs = ["-c:v", "copy", "-c:a", codec, "-b:a", "192k"].map(OsString::from);
            let joined = Video::start(&self.path, self.container, inputs.chain(codecs), self.labelling.clone())?;
            return Box::new(joined).finish(None);
        }
        self.draft.file().sync_data().map_err(|cause| cannot_write(&self.path, cause))?;
        Ok(Some(self.draft))
    }
}
