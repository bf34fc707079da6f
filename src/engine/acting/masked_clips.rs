//! Plays clips on only some of a model's bones, over its main clip.

use super::bent_parts::{BentParts, PartState};
use crate::engine::actions::{ActionKind, Actions, ClipPlay, mix_track, write_track};
use crate::engine::assets::Track;
use crate::engine::clock::Clock;
use crate::engine::math::{Time, smoothstep};
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, NodeId};

/// A masked clip fades out over its own `fade`, but never faster than this.
const SHORTEST_FADE_OUT_SECONDS: f64 = 0.25;

/// Lays each masked clip over its model, oldest first, and removes those that have faded out.
pub(super) fn apply_all(scene: &mut Scene, actions: &mut Actions, clock: &Clock, bent: &mut BentParts) {
    let is_masked = |kind: &ActionKind| matches!(kind, ActionKind::Clip(play) if play.mask.is_some());
    let ids: Vec<ActionId> = actions.active().filter(|(_, action)| is_masked(&action.kind)).map(|(id, _)| id).collect();
    let now = clock.world();
    for id in ids {
        let is_replaced = actions.clip(id).is_some_and(|play| actions.holder_of(&play.slot()) != Some(id));
        let is_over = is_replaced || actions.is_done(id);
        let Some(play) = actions.clip_mut(id) else { continue };
        play.released = if is_over { play.released.or(Some(now)) } else { None };

        let fade_out = play.fade.max(Time::from_seconds(SHORTEST_FADE_OUT_SECONDS));
        let faded_out = play.released.map_or(0.0, |released| (now - released).share_of(fade_out));
        match mask_bone(scene, play) {
            Some(bone) if faded_out < 1.0 => {
                let strength = play.faded_in(now) * (1.0 - smoothstep(faded_out));
                apply_below(scene, bent, play, bone, play.weight * strength);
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
fn apply_below(scene: &mut Scene, bent: &mut BentParts, play: &ClipPlay, bone: NodeId, weight: f64) {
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
        bent.note(scene, part);
        write_track(scene, part, channel.track, &value);
    }
}

/// None for the tracks of a lens, which is no part of a body.
fn present_value(scene: &Scene, part: NodeId, track: Track) -> Option<Vec<f64>> {
    let PartState { pose, morph_weights, visible } = PartState::of(scene, part);
    Some(match track {
        Track::Position => pose.position.to_array().into(),
        Track::Rotation => pose.rotation.to_array().into(),
        Track::Scale => pose.scale.to_array().into(),
        Track::Weights => morph_weights,
        Track::Visible => vec![f64::from(visible)],
        Track::Fov | Track::OrthoSize | Track::Near | Track::Far => return None,
    })
}
