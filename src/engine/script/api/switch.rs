//! The module `switch.native`, which the switches in the built-in library are built from.

use glam::{DVec2, DVec3};
use mlua::Value as LuaValue;

use super::{Api, Call};
use crate::engine::coverage::{ShotNeeds, Talk, next_set_up};
use crate::engine::error::{Result, ensure, invalid};
use crate::engine::framing::{Subject, Viewpoint};
use crate::engine::limits;
use crate::engine::script::budget::SEARCH_COST;
use crate::engine::script::convert::simple;
use crate::engine::value::{Kind, NodeId, choice};

const NEXT_SHOT_COST: i64 = 100 * SEARCH_COST;
/// How strongly a wide shot is to show all the actors, and how close it is to be. See [`ShotNeeds`].
const WIDE_ESTABLISHING: f64 = 30.0;
const WIDE_CLOSENESS: f64 = 0.1;

choice!(Show { Wide = "wide", Speaker = "speaker", Listener = "listener" });

pub fn install(api: &Api) -> Result<()> {
    api.function("glue.native.switch.go", |call| {
        let view = call.get(0, "view")?;
        let camera = call.get(1, "camera")?;
        call.note_caller();
        call.world().switch_to(view, camera)
    })?;
    api.function("glue.native.switch.hold", hold)?;
    api.function("glue.native.switch.has_edit", |call| Ok(call.host.world().edits.player.is_some()))?;
    api.function("glue.native.switch.clear_share", clear_share)?;
    api.raw("glue.native.switch.next_shot", next_shot)?;
    api.publish_native_module("switch")
}

/// A switch calls this in every tick, so it does nothing unless the camera is another than before.
fn hold(call: &Call) -> Result<()> {
    let view = call.get(0, "view")?;
    let switch = call.get(1, "switch")?;
    let camera = call.get(2, "camera")?;
    let length = call.get(3, "blend")?;
    if call.host.world().views[view].holds.camera_of(switch) == camera {
        return Ok(());
    }
    call.note_caller();
    call.world().hold_for_switch(view, switch, camera, length)
}

/// The share of some points on a subject that a camera has in its picture, with nothing in front of them.
fn clear_share(call: &Call) -> Result<f64> {
    let camera: NodeId = call.get(0, "camera")?;
    let target = call.get(1, "subject")?;
    let points: Vec<DVec3> = call.get(2, "points")?;
    let area: Option<f64> = call.get(3, "area")?;
    let travel: DVec3 = call.get(4, "travel")?;
    call.host.charge(SEARCH_COST * points.len() as i64)?;

    let world = call.host.world();
    let state = world.state_of(camera).ok_or_else(|| invalid!("expected a camera"))?;
    let viewpoint = Viewpoint { state, camera: Some(camera), safe_area: DVec2::splat(area.unwrap_or_default()) };
    let subject = Subject::of(&world.scene, target, DVec3::ZERO);
    let mut clear = 0;
    for point in points.iter().copied() {
        let is_in_picture = area.is_none() || viewpoint.has_in_picture(point);
        if is_in_picture && viewpoint.blocker(world.surroundings(), &subject, point + travel).is_none() {
            clear += 1;
        }
    }
    Ok(f64::from(clear) / points.len().max(1) as f64)
}

/// Returns to Lua the constructor's name and the options of a better shot than the live one, if there is any.
fn next_shot(call: &Call) -> Result<(Option<&'static str>, LuaValue)> {
    let actors = read_actors(call)?;
    let index_of = |number: i64| usize::try_from(number).ok()?.checked_sub(1).filter(|index| *index < actors.len());
    let speaker = index_of(call.get(1, "speaker")?).ok_or_else(|| invalid!("expected one of the actors"))?;
    let listener = call.get::<Option<i64>>(2, "listener")?.and_then(index_of).filter(|index| *index != speaker);
    let show: Show = call.get(3, "show")?;
    let closeness = if show == Show::Wide { WIDE_CLOSENESS } else { call.get_as(4, "closeness", Kind::SHARE)? };
    call.host.charge(NEXT_SHOT_COST)?;

    let world = call.host.world();
    let talk = Talk::new(&world.scene, &actors, speaker, listener);
    let needs = ShotNeeds {
        talk,
        company: talk.company(&world.scene, &actors),
        speech: 1.0,
        reaction: if show == Show::Listener { -1.0 } else { 1.0 },
        establishing: if show == Show::Wide { WIDE_ESTABLISHING } else { 0.0 },
        closeness,
    };
    let chosen = next_set_up(&world, &actors, &needs);
    drop(world);
    // The number of actors bounds the search, and a heavy set must not be taken for a script that never ends.
    call.host.budget.work.clear();

    match chosen {
        Some(shot) => Ok((Some(shot.framing.name()), call.to_lua(shot.record(&shot.name))?)),
        None => Ok((None, LuaValue::Nil)),
    }
}

/// Unlike other lists of nodes, this one may hold destroyed ones, so that the other actors keep their numbers.
fn read_actors(call: &Call) -> Result<Vec<NodeId>> {
    let mut actors = Vec::new();
    for item in call.table(0, "actors")?.sequence_values::<LuaValue>() {
        let actor = simple(&item?).and_then(|value| value.to().ok());
        actors.push(actor.ok_or_else(|| invalid!("expected actors"))?);
        ensure!(actors.len() <= limits::CAST, "over the limit of {} actors", limits::CAST);
    }
    Ok(actors)
}
