//! Moves a camera as its .chan file says.

use crate::engine::assets::ChanSample;
use crate::engine::clock::Clock;
use crate::engine::lens::{FovAxis, Zoom};
use crate::engine::math::portable;
use crate::engine::scene::{Camera, Scene};
use crate::engine::value::NodeId;

/// Gives a camera that has a file the pose and the lens of the present frame. `aspect` gives its picture's shape.
pub fn play_chan(scene: &mut Scene, clock: &Clock, id: NodeId, aspect: impl FnOnce(&Scene) -> f64) {
    let Some(Camera { player: Some(player), fps, .. }) = scene.camera(id) else { return };
    let last_frame = clock.before().seconds() * fps;
    let frame = clock.now().seconds() * fps;
    let ChanSample { position, rotation, fov } = player.chan.sample(frame, player.order);
    let has_cut = player.chan.cuts_between(last_frame, frame);
    let aspect = aspect(scene);

    let pose = scene.pose_mut(id);
    pose.position = position;
    pose.rotation = rotation;
    if has_cut {
        scene.mark_teleport(id);
    }
    if let (Some(fov), Some(camera)) = (fov, scene.camera_mut(id)) {
        camera.lens.zoom = Zoom::Fov(fov);
        // The file's angle is always the vertical one.
        if camera.lens.fov_axis != FovAxis::default() {
            camera.lens.set_slope(portable::tan(fov.to_radians() / 2.0), aspect);
        }
    }
}
