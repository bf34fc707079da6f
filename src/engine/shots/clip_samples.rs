//! Reads what a clip does to an actor no more often than a shot needs, since each reading poses bones.

use glam::DVec3;

use crate::engine::math::damping::Spring;
use crate::engine::rig::StageContext;
use crate::engine::value::NodeId;

/// How often something is sampled while it changes too little to move the camera much.
pub const SAMPLES_PER_SECOND: f64 = 15.0;
/// Root motion is sampled in every tick while it is faster than this many of the actor's heights a second.
const FAST_ROOT_MOTION: f64 = 0.03;
/// The damping with which what happened between two samples is made up, in seconds.
const CATCH_UP_DAMPING: f64 = 0.3;

/// An offset that is exact while it is sampled in every tick, and smooth between samples that are further apart.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SampledOffset {
    sample: DVec3,
    /// When that was taken.
    seconds: f64,
    /// Whether the next tick must take another.
    is_fast: bool,
    /// How far the result is behind the sample, along each axis.
    lag: [Spring; 3],
}

impl SampledOffset {
    /// The offset in this tick. `measure` gives the true one. `is_fast` gets that and its velocity, and says whether it
    /// must be measured again in the very next tick.
    #[inline]
    pub fn follow(
        &mut self,
        context: &StageContext,
        measure: impl FnOnce() -> DVec3,
        is_fast: impl FnOnce(DVec3, DVec3) -> bool,
    ) -> DVec3 {
        if context.snap {
            *self = SampledOffset { sample: measure(), seconds: context.seconds, is_fast: true, ..Default::default() };
        } else if self.is_fast || context.is_sample_due(SAMPLES_PER_SECOND) {
            let sample = measure();
            let change = sample - self.sample;
            if !self.is_fast {
                for (spring, missed) in self.lag.iter_mut().zip(change.to_array()) {
                    spring.value += missed;
                }
            }
            self.is_fast = is_fast(sample, change / (context.seconds - self.seconds).max(1e-9));
            self.sample = sample;
            self.seconds = context.seconds;
        }
        let lag = self.lag.each_mut().map(|spring| spring.follow(0.0, CATCH_UP_DAMPING, context.dt));
        self.sample - DVec3::from_array(lag)
    }
}

/// How far a clip has moved an actor's body from its node, as a shot follows that.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RootMotion {
    in_actors_axes: SampledOffset,
}

impl RootMotion {
    /// In the world's axes.
    pub fn follow(&mut self, context: &StageContext, actor: NodeId) -> DVec3 {
        let scene = &*context.scene;
        if scene[actor].model().is_none() {
            *self = RootMotion::default();
            return DVec3::ZERO;
        }
        let measure = || scene.heading(actor).inverse() * scene.root_motion(actor);
        let is_fast = |_, velocity: DVec3| velocity.length() > FAST_ROOT_MOTION * context.measure().height(actor);
        let offset = self.in_actors_axes.follow(context, measure, is_fast);
        if offset == DVec3::ZERO { offset } else { scene.heading(actor) * offset }
    }
}
