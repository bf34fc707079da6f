//! `shotcaller export`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::options::{Frames, Shared, Through, reach_noting};
use super::{Stop, progress, say};
use crate::authoring::cli::guard;
use crate::authoring::export::editorial::{self, edl};
use crate::authoring::export::{Bake, Format, Stage, is_script};
use crate::embed::reply::Since;
use crate::engine::assets::RotationOrder;
use crate::engine::files::{Delivery, Draft, Written, folder_of, modified};
use crate::engine::playback::Playback;
use crate::engine::value::ViewId;

/// How much later than a scene its script may have been written.
const TOGETHER: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller export main.lua -o camera.glb
  shotcaller export main.lua --sequence arrival -o camera.chan --rotation-order xyz
  shotcaller export main.lua --scene -o scene.glb
  shotcaller export main.lua -o cut.edl --fps 23.976")]
pub struct Export {
    script: PathBuf,
    /// The camera as .glb, .gltf, .usda or .chan; the cut as .edl; the shot list as .csv; the subtitles as .srt
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write the whole scene to the .glb, with a camera for each shot, and beside it a script for Blender
    #[arg(long)]
    scene: bool,
    /// The order of a .chan file's angles: zxy or xyz
    #[arg(long, value_name = "ORDER", default_value = "zxy", value_parser = |name: &str| RotationOrder::named(&name.to_lowercase()).map_err(|e| e.to_string()))]
    rotation_order: RotationOrder,
    /// Changes nothing, since an .edl fits videos with any handles
    #[arg(long, hide = true, value_name = "N", value_parser = super::options::handles)]
    handles: Option<u64>,
    #[command(flatten)]
    through: Through,
    #[command(flatten)]
    shared: Shared,
}

struct Exported {
    bytes: Vec<u8>,
    /// For a scene, the script for Blender.
    script: Option<String>,
    notes: Vec<String>,
}

impl Export {
    pub fn run(self) -> Result<(), Stop> {
        let ending = self.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match &*ending {
            "glb" => Some(if self.scene { Format::Scene } else { Format::Glb }),
            _ if self.scene => return Err(Stop::usage("--scene writes a .glb")),
            "gltf" => Some(Format::Gltf),
            "chan" => Some(Format::Chan(self.rotation_order)),
            "usda" => Some(Format::Usda),
            "edl" if !self.shared.fps.has_timecode() => {
                return Err(Stop::usage(format!(
                    "an EDL's timecode cannot count {} frames a second; give --fps a whole rate up to 60, or one such as 23.976, or render an .otio",
                    self.shared.fps.per_second()
                )));
            }
            "edl" | "csv" | "srt" => None,
            _ => {
                return Err(Stop::usage(format!(
                    "'{}' must end in .glb, .gltf, .usda, .chan, .edl, .csv or .srt; pictures, sound and .otio come from `render`",
                    self.output.display()
                )));
            }
        };
        let mut playback = self.shared.start_through(&self.script, false, &self.through)?;
        let frames = self.shared.frames(&playback)?;
        let script_path = self.output.with_extension("py");
        let mut written = Written::of(folder_of(&self.output));
        let mut outputs = vec![self.output.clone()];
        if self.scene {
            if self.is_script_as_exported(&script_path) {
                written.adopt(&script_path);
            }
            written.check_replaceable(&script_path)?;
            outputs.push(script_path.clone());
        }
        self.shared.check_outputs(&playback, &frames, &outputs)?;
        let Exported { bytes, script, notes } = match format {
            Some(format) => self.baked(&mut playback, &frames, format)?,
            None => self.listed(&playback, &frames, &ending)?,
        };
        let output = Draft::for_output(&self.output)?.filled(&bytes)?;
        match script {
            Some(script) => {
                let mut delivery = Delivery::default();
                delivery.add_unnamed(Draft::holding(&script_path, script.as_bytes())?);
                delivery.commit(output, written)?;
            }
            None => output.commit()?,
        }
        notes.iter().for_each(|note| say(format_args!("note: {note}")));
        Ok(())
    }

    /// Whether a file is the script for Blender, and was written together with the output that is there.
    fn is_script_as_exported(&self, path: &Path) -> bool {
        let latest = modified(&self.output).map(|time| time + TOGETHER);
        modified(path) <= latest && std::fs::read_to_string(path).is_ok_and(|text| is_script(&text))
    }

    fn listed(&self, playback: &Playback, frames: &Frames, ending: &str) -> Result<Exported, Stop> {
        let list = frames.shots(playback)?;
        let (bytes, notes) = match ending {
            "edl" => (
                edl::write(&list)?.into_bytes(),
                vec![(
                    !list.score.cues.is_empty() || !list.effects.is_empty(),
                    "the EDL holds no sound, fades or titles; an .otio does",
                )],
            ),
            "csv" => (editorial::csv(&list)?, Vec::new()),
            _ => (editorial::srt(&list).into_bytes(), vec![(list.words.is_empty(), "there are no subtitles or lines")]),
        };
        Ok(Exported { bytes, script: None, notes: notes.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect() })
    }

    fn baked(&self, playback: &mut Playback, frames: &Frames, format: Format) -> Result<Exported, Stop> {
        let mut stage = self.scene.then(|| frames.shots(playback).map(|list| (Stage::default(), list))).transpose()?;
        let mut bake = Bake::new(format, frames.rate, frames.numbers.start);
        let bar = progress(frames.count());
        for moment in frames.moments() {
            let mut since = Since::default();
            let early = reach_noting(playback, moment.time, &mut since)?;
            let world = playback.world();
            let frame = world.frame(early);
            bake.add(&frame, moment.seconds, since.has_jumped(ViewId::MAIN))?;
            stage.iter_mut().for_each(|(stage, _)| stage.add(&frame, moment.seconds, &mut bake));
            bar.inc(1);
        }
        guard::check_files(playback.run())?;
        let Some((stage, list)) = stage else {
            return Ok(Exported { bytes: bake.bytes()?, script: None, notes: bake.notes().collect() });
        };
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        let (glb, script) = stage.write(&bake, &list, playback.launch().size, &name)?;
        let sound = (!list.score.cues.is_empty()).then(|| "the scene cannot hold sound; render a .wav".into());
        Ok(Exported { bytes: glb, script: Some(script), notes: bake.notes().chain(sound).collect() })
    }
}
