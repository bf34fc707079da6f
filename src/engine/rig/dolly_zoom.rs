//! Zooms so that the target keeps its size, however near the camera comes.

use super::{About, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::value::{Kind, Target};

#[derive(Debug, Clone, PartialEq)]
pub struct DollyZoom {
    target: Option<Target>,
    /// Metres shown at the target.
    height: f64,
}

impl Default for DollyZoom {
    fn default() -> DollyZoom {
        DollyZoom { target: None, height: 2.0 }
    }
}

impl Native for DollyZoom {
    type Memory = ();

    fn name(&self) -> &'static str {
        "dolly_zoom"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const { &[needed(setting!(target, Kind::MAYBE_TARGET)), setting!(height, Kind::POSITIVE)] }
    }

    fn about(&self) -> About<'_> {
        About { target: self.target, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, (): &mut ()) -> Result<()> {
        let Some(target) = rig.scene.living(self.target) else { return Ok(()) };
        let distance = rig.position().distance(rig.scene.locate(target));
        rig.show_height(self.height / 2.0 / rig.safe.y, distance);
        Ok(())
    }
}
