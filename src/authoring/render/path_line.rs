//! Draws the red line of a path that shows. It is a strip of even width on the screen, which surfaces can hide.

use glam::{DVec2, DVec3, DVec4};
use three_d::core::{DepthTest, RenderStates, VertexBuffer, WriteMask};

use super::camera::{ViewCamera, clip_line};
use super::gl::{Gpu, OVERWRITE, ShaderSource};
use crate::engine::error::Result;
use crate::engine::path::Curve;

const SHADER: ShaderSource = ShaderSource {
    name: "path",
    vertex: "in vec3 corner; void main() { gl_Position = vec4(corner, 1.0); }",
    fragment: &["out vec4 pixel; void main() { pixel = vec4(1.0, 0.0, 0.0, 1.0); }"],
};

/// The share of its distance by which the line comes forward, so that ground that it lies on does not hide it.
const DEPTH_BIAS: f64 = 0.01;
/// The line is this many times thinner than the view's height, within these limits in pixels.
const WIDTHS_PER_HEIGHT: f64 = 300.0;
const MIN_WIDTH: f64 = 2.0;
const MAX_WIDTH: f64 = 24.0;

pub fn draw(gpu: &Gpu, camera: &ViewCamera, curve: &Curve) -> Result<()> {
    let viewer = camera.viewer();
    let to_clip_space = |point: DVec3| {
        let point = point - camera.state.position;
        let to_viewer = if viewer.w > 0.0 { viewer.truncate() - point } else { viewer.truncate() * point.length() };
        camera.view_projection * (point + to_viewer * DEPTH_BIAS).extend(1.0)
    };
    let points: Vec<DVec4> = curve.polyline().map(to_clip_space).collect();

    let viewport = camera.viewport;
    let width = (viewport.view_size.y / WIDTHS_PER_HEIGHT).clamp(MIN_WIDTH, MAX_WIDTH);
    let mut corners = Vec::new();
    for ends in points.windows(2) {
        if let Some([start, end]) = clip_line(ends[0], ends[1]) {
            let triangles = quad(start, end, width, viewport.rect.size.as_dvec2());
            corners.extend(triangles.map(|corner| corner.as_vec3().to_array()));
        }
    }
    if corners.is_empty() {
        return Ok(());
    }

    let corners = VertexBuffer::new_with_data(&gpu.context, &corners);
    let states =
        RenderStates { depth_test: DepthTest::LessOrEqual, write_mask: WriteMask::COLOR_AND_DEPTH, ..OVERWRITE };
    let shader = gpu.shader(&SHADER, &[])?;
    shader.program.use_vertex_attribute("corner", &corners);
    shader.program.draw_arrays(states, viewport.rect.into(), corners.count());
    Ok(())
}

/// The two triangles of one piece of the line, in normalised device coordinates. The ends are in clip space.
fn quad(start: DVec4, end: DVec4, width: f64, viewport_size: DVec2) -> [DVec3; 6] {
    let start = start.truncate() / start.w;
    let end = end.truncate() / end.w;
    let along = ((end - start).truncate() * viewport_size).normalize_or(DVec2::X) * width;
    let side = (along.perp() / viewport_size).extend(0.0);
    // Each piece overlaps the next a little, which shuts the gap at a bend.
    let overlap = (along / 2.0 / viewport_size).extend(0.0);
    let start = start - overlap;
    let end = end + overlap;
    [start - side, end - side, end + side, start - side, end + side, start + side]
}
