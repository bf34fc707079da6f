//! The gizmos that show the cameras themselves: frusta, thirds, safe areas and composing zones.

use glam::DVec2;

use crate::engine::lens::CameraState;
use crate::engine::screen::Gizmo;
use crate::engine::value::{Color, NodeId, Object, ViewId};
use crate::engine::world::World;

const CORNERS: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
const MAX_FRUSTA: usize = 200;
/// A camera within this many metres of the viewer gets no frustum, which would only cross the picture.
const TOO_NEAR: f64 = 0.5;
/// The far plane is often a kilometre off, so this many metres of a frustum are drawn solid, to show where it is.
const SOLID_LENGTH: f64 = 1.2;
/// Action safe and title safe, as shares of the picture.
const SAFE_AREAS: [f64; 2] = [0.93, 0.9];
/// The size at which a dead zone of nothing is drawn, so that it still marks its place.
const SMALLEST_ZONE: f64 = 0.004;

const LIVE_RGB: u32 = 0xffc447;
const OTHER_RGB: u32 = 0x7fd4ff;
const WHITE_RGB: u32 = 0xffffff;
const LIMIT_RGB: u32 = 0xff5a4f;
const DEAD_ZONE_RGB: u32 = 0x4fd1ff;

/// The script's gizmos and the cameras'. From `outside`, the live camera has a frustum and the picture no guides.
pub fn guides(world: &World, outside: bool) -> Vec<Gizmo> {
    let world = &*world.with_awake(world.scene.cameras().iter().copied().take(MAX_FRUSTA));
    let mut gizmos = world.screen.gizmos().to_vec();
    let live = world.live_camera(ViewId::MAIN);
    let viewer = world.shown(ViewId::MAIN).position;
    for &id in world.scene.cameras().iter().take(MAX_FRUSTA) {
        let Some(state) = world.state_of(id) else { continue };
        if outside || state.position.distance(viewer) > TOO_NEAR {
            let color = Color::hex(if Some(id) == live { LIVE_RGB } else { OTHER_RGB });
            add_frustum(&state, color, &mut gizmos);
            gizmos.push(Gizmo::Label(state.position, world.scene[id].name().clone(), color));
        }
    }
    if !outside {
        let mut picture = PictureGuides { safe_area: world.screen.safe(), gizmos: &mut gizmos };
        picture.add_thirds_and_safe_areas();
        if let Some(live) = live {
            picture.add_zones(world, live);
        }
    }
    gizmos
}

fn translucent(rgb: u32, opacity: f64) -> Color {
    Color(Color::hex(rgb).0.with_w(opacity))
}

fn add_frustum(state: &CameraState, color: Color, gizmos: &mut Vec<Gizmo>) {
    let near = state.optics.near;
    let far = state.optics.far;
    let solid_end = (near + SOLID_LENGTH).min(far);
    let faint = Color(color.0.with_w(0.3));
    for index in 0..CORNERS.len() {
        let corner = |depth| state.point_at(CORNERS[index], depth);
        let next_corner = |depth| state.point_at(CORNERS[(index + 1) % CORNERS.len()], depth);
        gizmos.extend([
            Gizmo::Line(corner(0.0), corner(solid_end), color),
            Gizmo::Line(corner(solid_end), corner(far), faint),
            Gizmo::Line(corner(near), next_corner(near), color),
            Gizmo::Line(corner(solid_end), next_corner(solid_end), color),
            Gizmo::Line(corner(far), next_corner(far), faint),
        ]);
    }
    // A small roof shows which way is up.
    let point = |x: f64, y: f64| state.point_at(DVec2::new(x, y), solid_end);
    gizmos.push(Gizmo::Line(point(0.35, 1.0), point(0.5, 1.25), color));
    gizmos.push(Gizmo::Line(point(0.65, 1.0), point(0.5, 1.25), color));
}

/// Draws on the picture, in shares of what the letterbox leaves of it.
struct PictureGuides<'a> {
    safe_area: DVec2,
    gizmos: &'a mut Vec<Gizmo>,
}

impl PictureGuides<'_> {
    fn add_line(&mut self, from: DVec2, to: DVec2, color: Color) {
        let on_screen = |point: DVec2| (point - 0.5) * self.safe_area + 0.5;
        self.gizmos.push(Gizmo::Guide(on_screen(from), on_screen(to), color));
    }

    fn add_box(&mut self, centre: DVec2, size: DVec2, color: Color) {
        let corner = |index: usize| centre + (CORNERS[index % CORNERS.len()] - 0.5) * size;
        for index in 0..CORNERS.len() {
            self.add_line(corner(index), corner(index + 1), color);
        }
    }

    fn add_thirds_and_safe_areas(&mut self) {
        for third in [1.0 / 3.0, 2.0 / 3.0] {
            self.add_line(DVec2::new(third, 0.0), DVec2::new(third, 1.0), translucent(WHITE_RGB, 0.35));
            self.add_line(DVec2::new(0.0, third), DVec2::new(1.0, third), translucent(WHITE_RGB, 0.35));
        }
        for share in SAFE_AREAS {
            self.add_box(DVec2::splat(0.5), DVec2::splat(share), translucent(WHITE_RGB, 0.5));
        }
    }

    /// The `limit` and the `dead_zone` of each of a camera's stages that has them.
    fn add_zones(&mut self, world: &World, camera: NodeId) {
        let Some(camera) = world.scene.camera(camera) else { return };
        for stage in camera.stages() {
            let option = |name: &str| world.get(Object::Stage(stage), name).and_then(|pair| pair.to::<DVec2>());
            if let (Ok(centre), Ok(limit), Ok(dead_zone)) = (option("screen"), option("limit"), option("dead_zone")) {
                self.add_box(centre, limit, translucent(LIMIT_RGB, 0.9));
                self.add_box(centre, dead_zone.max(DVec2::splat(SMALLEST_ZONE)), translucent(DEAD_ZONE_RGB, 0.9));
            }
        }
    }
}
