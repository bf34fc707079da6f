//! `shotcaller export`, which writes the camera, the scene, the cut or the subtitles for other tools.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::console::{print_note, progress_bar};
use super::delivery::Delivery;
use super::frames::Frames;
use super::guard;
use super::options::{CameraOption, PlayOptions, parse_handles};
use super::playing::{reach_collecting, shot_list};
use super::stop::Stop;
use crate::authoring::export::editorial::{self, edl};
use crate::authoring::export::{CameraBake, Format, SceneBake, is_blender_script};
use crate::authoring::shot_list::ShotList;
use crate::embed::reply::SinceLastFrame;
use crate::engine::assets::RotationOrder;
use crate::engine::files::{Draft, WrittenFiles, folder_of, modified_time};
use crate::engine::playback::Playback;
use crate::engine::script::Launch;
use crate::engine::value::ViewId;

/// A Blender script that is no more than this much newer than its scene was written by the same export.
const SAME_EXPORT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller export main.lua -o camera.glb
  shotcaller export main.lua --sequence arrival -o camera.chan --rotation-order xyz
  shotcaller export main.lua --scene -o scene.glb
  shotcaller export main.lua -o cut.edl --fps 23.976")]
pub struct ExportCommand {
    script: PathBuf,
    /// The camera as .glb, .gltf, .usda or .chan; the cut as .edl; the shot list as .csv; the subtitles as .srt
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write the whole scene to the .glb, with a camera for each shot, and beside it a script for Blender
    #[arg(long)]
    scene: bool,
    /// The order of a .chan file's angles: zxy or xyz
    #[arg(long, value_name = "ORDER", default_value = "zxy", value_parser = parse_rotation_order)]
    rotation_order: RotationOrder,
    /// Changes nothing, since an .edl fits videos with any handles
    #[arg(long, hide = true, value_name = "N", value_parser = parse_handles)]
    handles: Option<u64>,
    #[command(flatten)]
    sole: CameraOption,
    #[command(flatten)]
    options: PlayOptions,
}

fn parse_rotation_order(text: &str) -> Result<RotationOrder, String> {
    RotationOrder::named(&text.to_lowercase()).map_err(|error| error.to_string())
}

/// What the output's name and the options ask for.
enum Content {
    /// The main view, as one camera.
    Camera(Format),
    Scene,
    Edl,
    ShotListCsv,
    Subtitles,
}

struct Exported {
    bytes: Vec<u8>,
    /// Only a scene has one.
    blender_script: Option<String>,
    notes: Vec<String>,
}

impl Exported {
    fn of(bytes: impl Into<Vec<u8>>) -> Exported {
        Exported { bytes: bytes.into(), blender_script: None, notes: Vec::new() }
    }
}

impl ExportCommand {
    pub fn run(self) -> Result<(), Stop> {
        let content = self.content()?;
        let launch = Launch::of(&self.script)?;
        let launch = if self.scene { launch } else { launch.never_drawn() };
        let mut playback = self.options.start(launch, self.sole.camera.as_deref())?;
        let frames = self.options.frames(&playback)?;
        let blender_path = self.output.with_extension("py");
        let mut written = WrittenFiles::of(folder_of(&self.output));
        let mut outputs = vec![self.output.clone()];
        if self.scene {
            if self.is_untouched_blender_script(&blender_path) {
                written.adopt(&blender_path);
            }
            written.check_replaceable(&blender_path)?;
            outputs.push(blender_path.clone());
        }
        self.options.check_outputs(&playback, &frames, &outputs)?;

        let exported = match content {
            Content::Camera(format) => export_camera(&mut playback, &frames, format)?,
            Content::Scene => self.export_scene(&mut playback, &frames)?,
            Content::Edl => export_edl(&shot_list(&playback, &frames)?)?,
            Content::ShotListCsv => Exported::of(editorial::csv(&shot_list(&playback, &frames)?)?),
            Content::Subtitles => export_subtitles(&shot_list(&playback, &frames)?),
        };
        let output = Draft::for_output(&self.output)?.filled(&exported.bytes)?;
        match exported.blender_script {
            Some(script) => {
                let mut delivery = Delivery::default();
                delivery.add_unnamed(Draft::holding(&blender_path, script.as_bytes())?);
                delivery.commit(output, written)?;
            }
            None => output.commit()?,
        }
        for note in exported.notes {
            print_note(note);
        }
        Ok(())
    }

    fn content(&self) -> Result<Content, Stop> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match &*extension {
            "glb" if self.scene => Ok(Content::Scene),
            _ if self.scene => Err(Stop::usage("--scene writes a .glb")),
            "glb" => Ok(Content::Camera(Format::Glb)),
            "gltf" => Ok(Content::Camera(Format::Gltf)),
            "chan" => Ok(Content::Camera(Format::Chan(self.rotation_order))),
            "usda" => Ok(Content::Camera(Format::Usda)),
            "edl" if self.options.fps.has_timecode() => Ok(Content::Edl),
            "edl" => Err(Stop::usage(format!(
                "an EDL's timecode cannot count {} frames a second; give --fps a whole rate up to 60, or one such as \
                 23.976, or render an .otio",
                self.options.fps.per_second()
            ))),
            "csv" => Ok(Content::ShotListCsv),
            "srt" => Ok(Content::Subtitles),
            _ => Err(Stop::usage(format!(
                "'{}' must end in .glb, .gltf, .usda, .chan, .edl, .csv or .srt; pictures, sound and .otio come from \
                 `render`",
                self.output.display()
            ))),
        }
    }

    /// Whether a file is a Blender script that was exported with the scene which is there, and has not changed since.
    /// This recognises one that is missing from the record of shotcaller's own files.
    fn is_untouched_blender_script(&self, path: &Path) -> bool {
        let latest = modified_time(&self.output).map(|time| time + SAME_EXPORT);
        modified_time(path) <= latest && std::fs::read_to_string(path).is_ok_and(|text| is_blender_script(&text))
    }

    fn export_scene(&self, playback: &mut Playback, frames: &Frames) -> Result<Exported, Stop> {
        let list = shot_list(playback, frames)?;
        let mut scene = SceneBake::default();
        let camera = bake(playback, frames, Format::Scene, Some(&mut scene))?;
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        let files = scene.files(&camera, &list, playback.launch().size, &name)?;
        let mut notes: Vec<String> = camera.notes().collect();
        if !list.soundtrack.segments.is_empty() {
            notes.push("the scene cannot hold sound; render a .wav".into());
        }
        Ok(Exported { bytes: files.glb, blender_script: Some(files.blender_script), notes })
    }
}

fn export_camera(playback: &mut Playback, frames: &Frames, format: Format) -> Result<Exported, Stop> {
    let camera = bake(playback, frames, format, None)?;
    Ok(Exported { bytes: camera.bytes()?, blender_script: None, notes: camera.notes().collect() })
}

/// Plays the frames, and samples the main view in each. With a `scene`, it samples every node into that too.
fn bake(
    playback: &mut Playback,
    frames: &Frames,
    format: Format,
    mut scene: Option<&mut SceneBake>,
) -> Result<CameraBake, Stop> {
    let mut camera = CameraBake::new(format, frames.rate, frames.numbers.start);
    let progress = progress_bar(frames.count());
    for when in frames.iter() {
        let mut events = SinceLastFrame::default();
        let early = reach_collecting(playback, when.time, &mut events)?;
        let world = playback.world();
        let frame = world.frame(early);
        camera.add(&frame, when.seconds, events.has_jumped(ViewId::MAIN))?;
        if let Some(scene) = &mut scene {
            scene.add(&frame, when.seconds, &mut camera);
        }
        progress.inc(1);
    }
    guard::check_files(playback.run())?;
    Ok(camera)
}

fn export_edl(list: &ShotList) -> Result<Exported, Stop> {
    let mut exported = Exported::of(edl::write(list)?);
    if !list.soundtrack.segments.is_empty() || !list.effects.is_empty() {
        exported.notes.push("the EDL holds no sound, fades or titles; an .otio does".into());
    }
    Ok(exported)
}

fn export_subtitles(list: &ShotList) -> Exported {
    let mut exported = Exported::of(editorial::srt(list));
    if list.subtitles.is_empty() {
        exported.notes.push("there are no subtitles or lines".into());
    }
    exported
}
