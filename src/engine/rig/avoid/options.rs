//! The options of `rigs.avoid`, and their presets.

use glam::DVec3;

use crate::engine::error::Result;
use crate::engine::rig::{Setting, setting};
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Plain, Target, Value, choice};

choice!(Preset { Smooth = "smooth", Instant = "instant" });

#[derive(Debug, Clone, PartialEq)]
pub struct Avoid {
    /// None for the camera's subject.
    pub(super) target: Option<Target>,
    /// From the target, in its own axes.
    pub(super) offset: DVec3,
    /// The metres that the camera keeps from surfaces.
    pub(super) radius: f64,
    pub(super) layers: u32,
    pub(super) ignore: Vec<NodeId>,
    /// The preset that last set the options below.
    preset: Preset,
    /// Seconds to stay in once the way is clear.
    pub(super) hold: f64,
    /// Of moving back out. Only z counts.
    pub(super) damping: DVec3,
    /// The nearest that it comes to the target, in metres.
    pub(super) min_distance: f64,
    /// Seconds for which something must hide the target before the camera reacts.
    pub(super) min_time: f64,
    pub(super) damping_in: f64,
    /// Whether it starts to move in before something comes in the way.
    pub(super) anticipate: bool,
    /// The damping of the shoulder offset and of the pitch. Scripts cannot set it.
    pub(super) sideways_damping: f64,
}

/// The defaults are the smooth preset.
impl Default for Avoid {
    fn default() -> Avoid {
        Avoid {
            target: None,
            offset: DVec3::ZERO,
            radius: 0.2,
            layers: u32::MAX,
            ignore: Vec::new(),
            preset: Preset::Smooth,
            hold: 0.15,
            damping: DVec3::splat(1.2),
            min_distance: 1.2,
            min_time: 0.5,
            damping_in: 0.4,
            anticipate: true,
            sideways_damping: 0.45,
        }
    }
}

/// The preset comes before the options that it sets, so that those given beside it win.
pub const SETTINGS: &[Setting<Avoid>] = &[
    setting!(target, Kind::MAYBE_TARGET),
    setting!(offset, Kind::Vec3),
    setting!(radius, Kind::NOT_NEGATIVE),
    LAYERS,
    setting!(ignore, Kind::List(&Kind::Node)),
    PRESET,
    setting!(hold, Kind::SECONDS),
    setting!(damping, Kind::DAMPING),
    setting!(min_distance, Kind::NOT_NEGATIVE),
    setting!(min_time, Kind::SECONDS),
    setting!(damping_in, Kind::SECONDS),
    setting!(anticipate, Kind::Bool),
];

const LAYERS: Setting<Avoid> = Setting {
    name: "layers",
    kind: Kind::Other,
    is_required: false,
    get: |avoid, scene| scene.layers.names(avoid.layers),
    set: |avoid, scene, names| {
        avoid.layers = scene.layers.mask(names)?;
        Ok(())
    },
};

const PRESET: Setting<Avoid> = Setting {
    name: "preset",
    kind: Kind::Choice(Preset::NAMES),
    is_required: false,
    get: |avoid, _| avoid.preset.value(),
    set: |avoid, _, name| {
        avoid.apply_preset(name.to()?);
        Ok(())
    },
};

impl Avoid {
    /// A shot is slower than a play camera, because its moves are part of the film.
    pub(super) fn for_shot(radius: f64, min_distance: f64) -> Avoid {
        Avoid {
            radius,
            min_distance,
            min_time: 0.15,
            damping_in: 1.1,
            sideways_damping: 3.0,
            damping: DVec3::splat(2.5),
            ..Avoid::default()
        }
    }

    /// Reads an arm's `avoid`, which is false, true, a preset's name, or a table of options. False gives None.
    pub fn for_arm(given: &Value, scene: &Scene) -> Result<Option<Avoid>> {
        let mut avoid = Avoid::default();
        match given {
            Value::Bool(false) => return Ok(None),
            Value::Bool(true) => {}
            Value::Text(_) => avoid.apply_preset(given.to()?),
            Value::List(_) | Value::Record(_) => avoid.apply_arm_options(given, scene)?,
            other => {
                return Err(
                    other.mismatch("true, false, \"smooth\", \"instant\" or a table of the options of rigs.avoid")
                );
            }
        }
        Ok(Some(avoid))
    }

    fn apply_arm_options(&mut self, options: &Value, scene: &Scene) -> Result<()> {
        // The arm itself supplies these two.
        let settings = SETTINGS.iter().filter(|setting| !["target", "offset"].contains(&setting.name));
        options.check_option_names(&settings.clone().map(|setting| setting.name).collect::<Vec<_>>())?;
        for setting in settings {
            let value = options.field(setting.name);
            if !value.is_nil() {
                setting.apply(self, scene, value).map_err(|error| error.within(setting.name))?;
            }
        }
        Ok(())
    }

    fn apply_preset(&mut self, preset: Preset) {
        let values = match preset {
            Preset::Smooth => Avoid::default(),
            Preset::Instant => Avoid {
                hold: 0.0,
                damping: DVec3::splat(0.6),
                min_distance: 0.0,
                min_time: 0.0,
                damping_in: 0.0,
                anticipate: false,
                ..Avoid::default()
            },
        };
        self.preset = preset;
        self.hold = values.hold;
        self.damping = values.damping;
        self.min_distance = values.min_distance;
        self.min_time = values.min_time;
        self.damping_in = values.damping_in;
        self.anticipate = values.anticipate;
    }

    /// Whether any option is set that only the smooth method can honour.
    pub(super) fn is_smooth(&self) -> bool {
        self.anticipate || self.min_distance + self.min_time + self.damping_in > 0.0
    }
}
