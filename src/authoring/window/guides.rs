//! The gizmos that show the cameras themselves: frusta, thirds, safe areas and composing zones.

use glam::DVec2;

use crate::engine::lens::CameraState;
use crate::engine::screen::Gizmo;
use crate::engine::value::{Color, Object, ViewId};
use crate::engine::world::World;

const CORNERS: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];

fn tint(rgb: u32, opacity: f64) -> Color {
    Color(Color::hex(rgb).0.with_w(opacity))
}

fn frustum(state: &CameraState, color: Color, out: &mut Vec<Gizmo>) {
    let near = state.optics.near;
    let far = state.optics.far;
    // The far plane is often a kilometre off, so a solid body near the camera shows its place and its top.
    let body = (near + 1.2).min(far);
    let faint = Color(color.0.with_w(0.3));
    for (index, corner) in CORNERS.into_iter().enumerate() {
        let at = |depth| state.point_at(corner, depth);
        let next = |depth| state.point_at(CORNERS[(index + 1) % 4], depth);
        out.extend([Gizmo::Line(at(0.0), at(body), color), Gizmo::Line(at(body), at(far), faint)]);
        out.extend(
            [(near, color), (body, color), (far, faint)]
                .map(|(depth, color)| Gizmo::Line(at(depth), next(depth), color)),
        );
    }
    let top = |x: f64, y: f64| state.point_at(DVec2::new(x, y), body);
    out.extend([0.35, 0.65].map(|x| Gizmo::Line(top(x, 1.0), top(0.5, 1.25), color)));
}

impl World {
    /// The script's gizmos and the cameras'. From `outside`, the live camera has a frustum and the picture no guides.
    pub fn guides(&self, outside: bool) -> Vec<Gizmo> {
        let mut out = self.screen.gizmos().to_vec();
        let live = self.live_camera(ViewId::MAIN);
        let eye = self.shown(ViewId::MAIN).position;
        for id in self.scene.cameras().iter().copied().take(200) {
            let Some(state) = self.state_of(id).filter(|state| outside || state.position.distance(eye) > 0.5) else {
                continue;
            };
            let color = if Some(id) == live { Color::hex(0xffc447) } else { Color::hex(0x7fd4ff) };
            frustum(&state, color, &mut out);
            out.push(Gizmo::Label(state.position, self.scene[id].name().clone(), color));
        }
        if outside {
            return out;
        }
        let safe = self.screen.safe();
        let mut line = |from: DVec2, to: DVec2, color| {
            out.push(Gizmo::Guide((from - 0.5) * safe + 0.5, (to - 0.5) * safe + 0.5, color))
        };
        for third in [1.0 / 3.0, 2.0 / 3.0] {
            line(DVec2::new(third, 0.0), DVec2::new(third, 1.0), tint(0xffffff, 0.35));
            line(DVec2::new(0.0, third), DVec2::new(1.0, third), tint(0xffffff, 0.35));
        }
        // Action safe and title safe, then the live camera's zones.
        let mut boxes = [0.93, 0.9].map(|share| (DVec2::splat(0.5), DVec2::splat(share), tint(0xffffff, 0.5))).to_vec();
        for stage in live.and_then(|id| self.scene.camera(id)).into_iter().flat_map(|camera| camera.stages()) {
            let pair = |name: &str| self.get(Object::Stage(stage), name).and_then(|pair| pair.to::<DVec2>()).ok();
            if let [Some(screen), Some(limit), Some(dead_zone)] = ["screen", "limit", "dead_zone"].map(pair) {
                boxes.push((screen, limit, tint(0xff5a4f, 0.9)));
                boxes.push((screen, dead_zone.max(DVec2::splat(0.004)), tint(0x4fd1ff, 0.9)));
            }
        }
        for (centre, size, color) in boxes {
            let corner = |index: usize| centre + (CORNERS[index % 4] - 0.5) * size;
            (0..4).for_each(|index| line(corner(index), corner(index + 1), color));
        }
        out
    }
}
