//! `shotcaller export`.

use std::path::PathBuf;

use super::options::{Shared, reach};
use super::{Stop, say};
use crate::assets::RotationOrder;
use crate::files::Draft;
use crate::math::Time;
use crate::output::export::{Bake, Format};
use crate::value::ViewId;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shotcaller export main.lua -o camera.glb
  shotcaller export main.lua --sequence arrival -o camera.chan --rotation-order xyz")]
pub struct Export {
    script: PathBuf,
    /// A .glb, .gltf or .chan file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The order of a .chan file's angles: zxy or xyz
    #[arg(long, value_name = "ORDER", default_value = "zxy", value_parser = |name: &str| RotationOrder::named(&name.to_lowercase()).map_err(|e| e.to_string()))]
    rotation_order: RotationOrder,
    #[command(flatten)]
    shared: Shared,
}

impl Export {
    pub fn run(self) -> Result<(), Stop> {
        let format = Format::of(&self.output, self.rotation_order).map_err(Stop::usage)?;
        let mut playback = self.shared.start(&self.script, false)?;
        let frames = self.shared.frames(&playback)?;
        let (mut bake, mut step, mut cut) = (Bake::new(format, frames.rate), 0, false);
        for moment in frames.moments() {
            while step <= moment.time.tick() {
                reach(&mut playback, Time::of_tick(step))?;
                let world = playback.world();
                cut |= world.view_has_cut(ViewId::MAIN) || world.scene.has_jumped();
                step += 1;
            }
            let (early, world) = (reach(&mut playback, moment.time)?, playback.world());
            bake.add(&world.frame(early), moment.seconds, std::mem::take(&mut cut))?;
        }
        Draft::holding(&self.output, &bake.bytes()?)?.commit()?;
        bake.notes().for_each(|note| say(format_args!("note: {note}")));
        Ok(())
    }
}
