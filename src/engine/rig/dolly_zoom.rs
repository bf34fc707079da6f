//! Zooms so that the target keeps its size, however near the camera comes.

use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::value::{Kind, Target};

#[derive(Debug, Clone, PartialEq)]
pub struct DollyZoom {
    target: Option<Target>,
    /// The height that the picture shows at the target's distance, in metres.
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
        const { &[required(setting!(target, Kind::MAYBE_TARGET)), setting!(height, Kind::POSITIVE)] }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { target: self.target, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, (): &mut ()) -> Result<()> {
        let Some(target) = context.scene.living(self.target) else { return Ok(()) };
        let distance = context.position().distance(context.scene.locate(target));
        context.zoom_to_show(self.height / 2.0 / context.safe.y, distance);
        Ok(())
    }
}
