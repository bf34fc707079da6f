//! The clips that an actor chooses for itself: one while it walks, one while it talks, and then its idle clip again.

use crate::engine::actions::{ActionKind, Actions, ChosenClip, ClipPlay, Slot, clip_named};
use crate::engine::assets::{ClipRole, Model};
use crate::engine::clock::{Caller, Clock};
use crate::engine::error::Result;
use crate::engine::math::Time;
use crate::engine::scene::Scene;
use crate::engine::value::{ActionId, NodeId};

/// How long a chosen clip takes to fade in.
const FADE_SECONDS: f64 = 0.25;
/// The limits on the speed that a walk clip is played at.
const SLOWEST_CLIP_SPEED: f64 = 0.25;
const FASTEST_CLIP_SPEED: f64 = 4.0;
/// A walk clip is not started again for a smaller change of its speed than this.
const SAME_CLIP_SPEED: f64 = 0.01;

/// The clip that a model's actions call for.
struct Wanted {
    role: ClipRole,
    /// An index into the model's clips. None for the idle role, whose clip depends on what played before.
    clip: Option<usize>,
    speed: f64,
}

/// Has an actor walk, talk or stand, unless the script has given it something else to do.
pub fn choose_clip(scene: &Scene, actions: &mut Actions, clock: &Clock, model: NodeId) -> Result<()> {
    let playing = actions.stacked_clips(model).next();
    if !playing.is_none_or(|(id, play)| gives_way(actions, id, play)) {
        return Ok(());
    }
    let wanted = clip_to_begin(scene, actions, clock, model, playing.map(|(_, play)| play));
    wanted.map_or(Ok(()), |play| begin_clip(scene, actions, clock, play))
}

/// A walk takes over from whatever clip plays, even from one that the script began.
pub fn choose_clip_for_new_walk(scene: &Scene, actions: &mut Actions, clock: &Clock, model: NodeId) -> Result<()> {
    if walking_speed(actions, model).is_none() {
        return Ok(());
    }
    let wanted = clip_to_begin(scene, actions, clock, model, main_clip(actions, model));
    wanted.map_or(Ok(()), |play| begin_clip(scene, actions, clock, play))
}

/// Whether a model plays a clip that it must leave when its walk or its line is over.
pub(super) fn must_return_to_idle(actions: &Actions, model: NodeId) -> bool {
    let chosen = main_clip(actions, model).and_then(|play| play.chosen.as_ref());
    chosen.is_some_and(|chosen| chosen.role != ClipRole::Idle)
}

fn main_clip(actions: &Actions, model: NodeId) -> Option<&ClipPlay> {
    actions.stacked_clips(model).next().map(|(_, play)| play)
}

/// Whether a model may choose another clip in place of the one that it plays.
fn gives_way(actions: &Actions, id: ActionId, play: &ClipPlay) -> bool {
    // A clip of the script's that has ended keeps its last pose, until the actor speaks.
    play.chosen.is_some() || play.is_idle_clip() || (actions.is_done(id) && actions.is_speaking(play.model))
}

/// The speed of a node's walk, while its feet should be moving.
fn walking_speed(actions: &Actions, node: NodeId) -> Option<f64> {
    let id = actions.holder_of(&Slot::Follow(node)).filter(|id| actions.is_running(*id))?;
    let action = actions.action(id)?;
    let ActionKind::Walk(walk) = &action.kind else { return None };
    let stepping = walk.stepping();
    // The next clip is half faded in when the feet stop.
    let is_stepping = !stepping.is_empty() && action.elapsed.seconds() < stepping.end - FADE_SECONDS / 2.0;
    if is_stepping { Some(walk.speed) } else { None }
}

/// Walking comes before talking. A model that has no clip for either stands idle.
fn wanted_clip(scene: &Scene, actions: &Actions, model: NodeId, asset: &Model) -> Wanted {
    if let Some(ground_speed) = walking_speed(actions, model)
        && let Some(clip) = asset.clip_for(ClipRole::Walk)
    {
        // The clip keeps pace with the ground, so that the feet do not slide.
        let speed = asset.walk_speed(clip, scene[model].up()).map_or(1.0, |units_per_second| {
            let metres_per_second = units_per_second * scene.unit_height(model).max(1e-9);
            (ground_speed / metres_per_second).clamp(SLOWEST_CLIP_SPEED, FASTEST_CLIP_SPEED)
        });
        return Wanted { role: ClipRole::Walk, clip: Some(clip), speed };
    }
    if actions.is_speaking(model)
        && let Some(clip) = asset.clip_for(ClipRole::Talk)
    {
        return Wanted { role: ClipRole::Talk, clip: Some(clip), speed: 1.0 };
    }
    Wanted { role: ClipRole::Idle, clip: None, speed: 1.0 }
}

/// What the playing clip counts as. One of the script's counts as idle, and is gone back to if it is an idle clip.
fn present_choice(playing: Option<&ClipPlay>) -> ChosenClip {
    if let Some(chosen) = playing.and_then(|play| play.chosen.as_ref()) {
        return chosen.clone();
    }
    let idle = playing.filter(|play| play.is_idle_clip()).and_then(ClipPlay::only_clip);
    ChosenClip { role: ClipRole::Idle, idle: idle.map(|clip| clip.name.clone()) }
}

/// None if the clip that is `playing` is the one that is wanted.
fn clip_to_begin(
    scene: &Scene,
    actions: &Actions,
    clock: &Clock,
    model: NodeId,
    playing: Option<&ClipPlay>,
) -> Option<ClipPlay> {
    let asset = &scene.get(model)?.model()?.asset;
    let wanted = wanted_clip(scene, actions, model, asset);
    let ChosenClip { role, idle } = present_choice(playing);
    let has_right_speed =
        role != ClipRole::Walk || playing.is_none_or(|play| (play.speed - wanted.speed).abs() < SAME_CLIP_SPEED);
    if wanted.role == role && has_right_speed {
        return None;
    }

    let earlier_idle = idle.as_ref().and_then(|name| clip_named(asset, name));
    let clip = wanted.clip.or(earlier_idle).or_else(|| asset.clip_for(ClipRole::Idle));
    // With no idle clip, the model goes back to its rest pose.
    let clips = clip.map_or(0..0, |index| index..index + 1);
    Some(ClipPlay {
        looped: clip.is_some(),
        speed: wanted.speed,
        fade: Time::from_seconds(FADE_SECONDS),
        chosen: Some(ChosenClip { role: wanted.role, idle }),
        ..ClipPlay::new(clock, model, asset.clone(), clips)
    })
}

fn begin_clip(scene: &Scene, actions: &mut Actions, clock: &Clock, play: ClipPlay) -> Result<()> {
    let model = play.model;
    // The clip belongs to no sequence, so that a stop does not freeze it.
    let caller = Caller { in_sequence: false, ..clock.caller.clone() };
    actions.add_clip(scene, &caller, play)?;
    actions.trim_clip_stack(model);
    Ok(())
}
