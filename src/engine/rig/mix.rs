//! Makes a camera the weighted mean of others.

use super::{About, Native, Setting, StageContext, needed, setting};
use crate::engine::error::Result;
use crate::engine::lens::blend;
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Value};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mix {
    cameras: Vec<NodeId>,
    /// With none, all count alike. A camera past the end of the list does not count.
    weights: Vec<f64>,
}

fn cameras(scene: &Scene, list: &Value) -> Result<Vec<NodeId>> {
    list.to::<Vec<NodeId>>()?.into_iter().map(|id| scene.require_camera(id)).collect()
}

impl Native for Mix {
    type Memory = ();

    fn name(&self) -> &'static str {
        "mix"
    }

    fn settings(&self) -> &'static [Setting<Self>] {
        const {
            &[
                needed(setting!(cameras, Kind::List(&Kind::Node), |scene, list| cameras(scene, list))),
                setting!(weights, Kind::List(&Kind::NOT_NEGATIVE)),
            ]
        }
    }

    fn about(&self) -> About<'_> {
        About { cameras: &self.cameras, ..About::default() }
    }

    fn run(&self, rig: &mut StageContext, (): &mut ()) -> Result<()> {
        let weights = self.weights.iter().copied().chain(std::iter::repeat(f64::from(self.weights.is_empty())));
        let states = rig.sources.iter().zip(weights).filter_map(|(state, weight)| Some((state.clone()?, weight)));
        let mean = states.filter(|(_, weight)| *weight > 0.0).reduce(|(mean, total), (state, weight)| {
            let share = weight / (total + weight);
            (blend(&mean, &state, share, Default::default(), &mut Default::default()), total + weight)
        });
        if let Some((mean, _)) = mean {
            rig.place(mean.position, mean.rotation);
            rig.show_height(mean.optics.half_height(1.0), 1.0);
        }
        Ok(())
    }
}
