//! Plays clips on only some of a model's bones, over its main clip.

use crate::engine::actions::{Actions, ClipPlay, mix_track, write_track};
use crate::engine::assets::Track;
use crate::engine::clock::Clock;
use crate::engine::math::{Time, smoothstep};
use crate::engine::scene::Scene;
use crate::engine::value::NodeId;

/// A masked clip fades out over its own `fade`, but never faster than this.
const SHORTEST_FADE_OUT_SECONDS: f64 = 0.25;

/// Lays each masked clip over its model, oldest first, and removes those that have faded out.
pub(super) fn apply_all(scene: &mut Scene, actions: &mut Actions, clock: &Clock) {
    let now = clock.world();
    for id in actions.masked_clips().to_vec() {
        let is_replaced = actions.clip(id).is_some_and(|play| actions.holder_of(&play.slot()) != Some(id));
        let is_over = is_replaced || actions.is_done(id);
        let Some(play) = actions.clip_mut(id) else { continue };
        play.released = if is_over { play.released.or(Some(now)) } else { None };

        let fade_out = play.fade.max(Time::from_seconds(SHORTEST_FADE_OUT_SECONDS));
        let faded_out = play.released.map_or(0.0, |released| (now - released).share_of(fade_out));
        match mask_bone(scene, play) {
            Some(bone) if faded_out < 1.0 => {
                let strength = play.faded_in(now) * (1.0 - smoothstep(faded_out));
                apply_below(scene, play, bone, play.weight * strength);
            }
            _ => actions.remove(id),
        }
    }
}

/// None if the model or the bone has been destroyed.
fn mask_bone(scene: &Scene, play: &ClipPlay) -> Option<NodeId> {
    scene.get(play.model)?;
    scene.bone(play.model, play.mask.as_ref()?).ok()
}

/// Takes `bone` and the parts below it `weight` of the way to the clip's pose.
fn apply_below(scene: &mut Scene, play: &ClipPlay, bone: NodeId, weight: f64) {
    let mut sample = Vec::new();
    for at in play.channels() {
        let channel = at.channel;
        let Some(part) = scene.part(play.model, channel.node) else { continue };
        if !scene.is_within(part, bone) {
            continue;
        }
        let Some(mut value) = present_value(scene, part, channel.track) else { continue };
        channel.sample(at.time, &mut sample);
        mix_track(channel.track, &mut value, &sample, weight);
        scene.note_bend(part);
        write_track(scene, part, channel.track, &value);
    }
}

/// None for the tracks of a lens, which is no part of a body.
fn present_value(scene: &Scene, part: NodeId, track: Track) -> Option<Vec<f64>> {
    Some(match track {
        Track::Position => scene.local(part).position.to_array().into(),
        Track::Rotation => scene.local(part).rotation.to_array().into(),
        Track::Scale => scene.local(part).scale.to_array().into(),
        Track::Weights => scene[part].part.as_ref()?.weights.clone(),
        Track::Visible => vec![f64::from(scene[part].visible)],
        Track::Fov | Track::OrthoSize | Track::Near | Track::Far => return None,
    })
}
