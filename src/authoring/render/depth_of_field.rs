//! Depth of field: blurs a drawn view by its depths, as a thin lens would.

use std::rc::Rc;

use glam::{DVec2, DVec4, UVec2};
use three_d::core::{Blend, RenderStates};

use super::cache::Recent;
use super::eye::Eye;
use super::gl::{Area, COVER, Gpu, Source, Target};
use crate::engine::error::Result;

const SHADER: Source = Source {
    name: "focus",
    vertex: include_str!("glsl/cover.vert"),
    fragment: &[include_str!("glsl/develop.glsl"), include_str!("glsl/focus.frag")],
};

/// The radius of the widest blur, as a share of the view's shorter side.
const WIDEST: f64 = 0.035;
/// Pixels of the halved picture along a tile's side.
const TILE: u32 = 8;

/// The working pictures for each size of view: halved, in tiles, and blurred.
pub type Sheets = Recent<UVec2, Result<Rc<[Target; 3]>>>;

pub fn blur(gpu: &Gpu, sheets: &mut Sheets, target: &Target, eye: &Eye) -> Result<()> {
    let state = eye.state;
    let area = eye.pane.area;
    let edge = |y: f64| state.optics.unproject(DVec2::new(0.5, y), state.focus);
    // Rays from infinitely far cross the plane of focus in a disc as wide as the opening.
    let far_radius = state.opening / 2.0 / edge(0.0).distance(edge(1.0)) * eye.pane.size.y;
    let widest = WIDEST * eye.pane.size.min(target.size().as_dvec2()).min_element();
    if !(state.opening > 0.0 && far_radius.is_finite() && eye.projection.determinant().is_normal()) {
        return Ok(());
    }
    let half = (area.size + 1) / 2;
    let sheet = |size: UVec2| Target::new(&gpu.context, size, false);
    let sheets = sheets.get(half, || Ok(Rc::new([sheet(half)?, sheet((half + TILE - 1) / TILE)?, sheet(half)?])))?;
    let [halved, reach, blurred] = &*sheets;
    target.resolve(area);
    target.resolve_depth(area);

    let whole = target.size().as_dvec2();
    let corner = area.min.as_dvec2() / whole;
    let size = area.size.as_dvec2() / whole;
    let passes: [(&Target, &[_]); 4] = [
        (halved, &[("picture", &target.color), ("depths", &target.depth)]),
        (reach, &[("halved", &halved.color)]),
        (blurred, &[("halved", &halved.color), ("reach", &reach.color)]),
        (target, &[("blurred", &blurred.color), ("depths", &target.depth)]),
    ];
    for (pass, (output, inputs)) in passes.into_iter().enumerate() {
        let full = gpu.quality.pick(0, 1);
        let shader =
            gpu.shader(&SHADER, &[("PASS", pass), ("FINAL", full), ("DITHER", 1), ("DEVELOP", 0), ("LIT", 0)])?;
        shader.set("window", DVec4::from((corner, size)));
        shader.set("unproject", eye.projection.inverse());
        shader.set("focus", state.focus);
        shader.set("far_blur", far_radius / widest);
        shader.set("widest", widest / 2.0);
        (0..).zip(inputs).for_each(|(unit, (name, texture))| shader.sample(name, unit, texture));
        if pass < 3 {
            output.bind();
            gpu.cover(&shader, Area::whole(output.size()), COVER);
        } else {
            output.without_depth(|| gpu.cover(&shader, area, RenderStates { blend: Blend::TRANSPARENCY, ..COVER }));
        }
    }
    Ok(())
}
