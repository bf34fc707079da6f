//! The red line of a path that shows. It is a strip of even width on the screen, which surfaces can hide.

use glam::{DVec2, DVec3, DVec4};
use three_d::core::{DepthTest, RenderStates, VertexBuffer};

use super::eye::{Eye, clip_line};
use super::gl::{COVER, Gpu, Source};
use crate::engine::error::Result;
use crate::engine::path::Curve;

const SHADER: Source = Source {
    name: "path",
    vertex: "in vec3 corner; void main() { gl_Position = vec4(corner, 1.0); }",
    fragment: &["out vec4 pixel; void main() { pixel = vec4(1.0, 0.0, 0.0, 1.0); }"],
};

/// The share of its distance by which the line comes forward, so that ground that it lies on does not hide it.
const LIFT: f64 = 0.01;

pub fn draw(gpu: &Gpu, eye: &Eye, curve: &Curve) -> Result<()> {
    let viewer = eye.viewer();
    let clip = |point: DVec3| {
        let point = point - eye.state.position;
        let to_viewer = if viewer.w > 0.0 { viewer.truncate() - point } else { viewer.truncate() * point.length() };
        eye.clip * (point + to_viewer * LIFT).extend(1.0)
    };
    let points: Vec<DVec4> = curve.outline().map(clip).collect();
    let pixels = eye.pane.area.size.as_dvec2();
    let width = (eye.pane.size.y / 300.0).clamp(2.0, 24.0);
    let strips = points.windows(2).filter_map(|ends| clip_line(ends[0], ends[1])).flat_map(|(a, b)| {
        let a = a.truncate() / a.w;
        let b = b.truncate() / b.w;
        let along = ((b - a).truncate() * pixels).normalize_or(DVec2::X) * width;
        // Each piece overlaps the next a little, which shuts the gap at a bend.
        let out = (along / 2.0 / pixels).extend(0.0);
        let side = (along.perp() / pixels).extend(0.0);
        let a = a - out;
        let b = b + out;
        [a - side, b - side, b + side, a - side, b + side, a + side].map(|corner| corner.as_vec3().to_array())
    });
    let corners = VertexBuffer::new_with_data(&gpu.context, &strips.collect::<Vec<_>>());
    if corners.count() > 0 {
        let program = &gpu.shader(&SHADER, &[])?.program;
        let states = RenderStates { depth_test: DepthTest::LessOrEqual, write_mask: Default::default(), ..COVER };
        program.use_vertex_attribute("corner", &corners);
        program.draw_arrays(states, eye.pane.area.viewport(), corners.count());
    }
    Ok(())
}
