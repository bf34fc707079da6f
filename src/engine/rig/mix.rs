//! Makes a camera the weighted mean of others.

use super::{Native, Setting, StageContext, StageInfo, required, setting};
use crate::engine::error::Result;
use crate::engine::lens::{CameraState, blend};
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Value};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mix {
    cameras: Vec<NodeId>,
    /// With none, all count alike. A camera past the end of the list does not count.
    weights: Vec<f64>,
}

fn parse_cameras(scene: &Scene, list: &Value) -> Result<Vec<NodeId>> {
    list.to::<Vec<NodeId>>()?.into_iter().map(|id| scene.require_camera(id)).collect()
}

impl Mix {
    fn weight(&self, index: usize) -> f64 {
        if self.weights.is_empty() { 1.0 } else { self.weights.get(index).copied().unwrap_or(0.0) }
    }
}

impl Native for Mix {
    type Memory = ();

    fn name(&self) -> &'static str {
        "mix"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                required(setting!(cameras, Kind::List(&Kind::Node), |scene, list| parse_cameras(scene, list))),
                setting!(weights, Kind::List(&Kind::NOT_NEGATIVE)),
            ]
        }
    }

    fn info(&self) -> StageInfo<'_> {
        StageInfo { cameras: &self.cameras, ..StageInfo::default() }
    }

    fn run(&self, context: &mut StageContext, (): &mut ()) -> Result<()> {
        // Each camera in turn is blended into the mean of those before it.
        let mut mean: Option<CameraState> = None;
        let mut total_weight = 0.0;
        for (index, source) in context.sources.iter().enumerate() {
            let weight = self.weight(index);
            if let Some(state) = source
                && weight > 0.0
            {
                total_weight += weight;
                mean = Some(match mean {
                    Some(mean) => {
                        blend(&mean, state, weight / total_weight, Default::default(), &mut Default::default())
                    }
                    None => state.clone(),
                });
            }
        }
        if let Some(mean) = mean {
            context.set_pose(mean.position, mean.rotation);
            context.zoom_to_show(mean.optics.half_height(1.0), 1.0);
        }
        Ok(())
    }
}
