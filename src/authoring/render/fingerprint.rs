//! A number that is the same for two frames whose pictures would be, found without drawing them.
//!
//! It covers all that the renderer reads, but for the things that no view can see and whose shadows none can.

use std::collections::HashMap;
use std::fmt::{Debug, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use glam::{DAffine3, DMat4, DVec3};

use super::Extras;
use super::lighting::Light;
use crate::engine::assets::{Image, LightKind, Map, Material, Pixels, Primitive};
use crate::engine::lens::CameraState;
use crate::engine::math::{Bounds, Frustum};
use crate::engine::scene::{Environment, Picture, Shape, Sky};
use crate::engine::screen::{Canvas, Frame, FrameView};

/// It remembers each mesh and image, and holds it so that its address is not used again.
#[derive(Default)]
pub struct Fingerprints {
    meshes: HashMap<*const Primitive, (Rc<Primitive>, u64)>,
    images: HashMap<*const Image, (Rc<Image>, u64)>,
}

#[derive(Default)]
struct Sum(DefaultHasher);

impl Write for Sum {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.write(text.as_bytes());
        Ok(())
    }
}

impl Sum {
    /// To six places, so that the last bits of a sum which was taken in another order do not count.
    fn add(&mut self, small: impl Debug) {
        write!(self, "{small:.6?};").ok();
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = f64>) {
        numbers.into_iter().for_each(|number| self.0.write_i64((number * 1e6).round() as i64));
        self.0.write_u8(0);
    }
}

impl Fingerprints {
    pub fn of(&mut self, frame: &Frame, extras: &Extras) -> u64 {
        let Frame { scene, share, size, views, textures, overlays, widgets, fonts: _, sequence: _ } = frame;
        let mut sum = Sum::default();
        sum.add((size, textures, overlays, extras, extras.gui.then_some(widgets)));
        // Fonts are large, and matter only where there is text.
        if extras.gui || extras.burn_in.is_some() || !extras.gizmos.is_empty() {
            sum.add(frame.fonts.iter().map(|font| font.bytes.len()).collect::<Vec<_>>());
        }
        let Environment { sky, ambient, fog, hdr, tone_map } = &scene.environment;
        sum.add((ambient, fog, hdr, tone_map));
        match sky {
            Sky::Gradient { .. } => sum.add(sky),
            Sky::Panorama(_, image) => sum.add(self.image(image)),
            Sky::Faces(faces) => faces.iter().for_each(|(_, image)| sum.add(self.image(image))),
        }
        let mut eyes = Vec::new();
        for FrameView { state, dissolve, canvas, id: _, name: _, camera: _, blend: _, shot: _, sensor_height: _ } in
            views
        {
            let Canvas { rect, target, clear, color, image, clear_depth, clear_stencil } = canvas;
            sum.add((
                rect,
                target,
                clear,
                color,
                self.picture(image),
                clear_depth,
                clear_stencil,
                dissolve.as_ref().map(|it| it.1),
            ));
            for state in [state].into_iter().chain(dissolve.as_ref().map(|it| &it.0)) {
                sum.add(CameraState { subject: None, ..state.clone() });
                let clip = state.optics.matrix() * DMat4::from_quat(state.rotation.inverse());
                eyes.push((Frustum::new(&clip, state.position), state.layers));
            }
        }

        let shown = || scene.iter().filter(|(id, _)| scene.is_visible(*id));
        let lit = shown().filter_map(|(id, node)| Some((node.light()?, scene.placed_between(id, *share))));
        let mut lights: Vec<_> =
            lit.map(|(lamp, at)| Light::new(lamp, at.0.translation, at.1 * DVec3::NEG_Z)).collect();
        lights.extend(scene.iter().all(|(_, node)| node.light().is_none()).then(Light::daylight));
        sum.add(&lights);
        let surfaces = shown().filter(|(id, node)| node.has_surface() && !scene.is_waypoint(*id));
        let surfaces: Vec<_> = surfaces.map(|(id, node)| (id, node, scene.swept_bounds(id, *share))).collect();
        let floor = surfaces.iter().map(|it| it.2.min.y).fold(f64::MAX, f64::min);
        for (id, node, bounds) in surfaces {
            let layer = scene.layer(id);
            let casts = node.shape().is_none_or(|it| !it.unlit);
            let shadows = lights.iter().filter(|it| it.lamp.shadows && casts).map(|it| shadow_of(bounds, it, floor));
            let mut reach = shadows.chain([Some(bounds)]);
            let is_seen = |it: Option<Bounds>| {
                eyes.iter().any(|(eye, layers)| layers & 1 << layer != 0 && it.is_none_or(|it| eye.touches(&it)))
            };
            if !reach.any(is_seen) {
                continue;
            }
            sum.numbers(scene.place_between(id, *share).to_cols_array().into_iter().chain([layer.into()]));
            if let Some(Shape { kind, size, color, opacity, texture, unlit, stencil, solid: _ }) = node.shape() {
                (kind, unlit, stencil, self.picture(texture)).hash(&mut sum.0);
                sum.numbers(
                    size.to_array().into_iter().chain([*opacity]).chain(color.iter().flat_map(|it| it.0.to_array())),
                );
            } else if let Some(part) = &node.part {
                part.source().mesh.iter().for_each(|primitive| self.mesh(primitive).hash(&mut sum.0));
                let joints = scene.joints(part, |joint| scene.place_between(joint, *share));
                sum.numbers(joints.iter().flat_map(DAffine3::to_cols_array).chain(part.weights.iter().copied()));
            }
        }
        for (id, _) in shown().filter(|(_, node)| node.path().is_some_and(|path| path.show)) {
            let Ok(curve) = scene.usable_curve(id) else { continue };
            let places = (0..=4 * curve.segments() as u32).map(|step| curve.position(f64::from(step) / 4.0));
            sum.numbers(places.flat_map(|it| it.to_array()).chain([scene.layer(id).into()]));
        }
        sum.0.finish()
    }

    fn picture(&mut self, picture: &Option<Picture>) -> Option<u64> {
        picture.as_ref().map(|picture| match picture {
            Picture::File(_, image) => self.image(image),
            Picture::Drawn(texture) => texture.0.into(),
        })
    }

    fn image(&mut self, image: &Rc<Image>) -> u64 {
        let measure = || {
            let mut sum = Sum::default();
            sum.add((image.width, image.height));
            match &image.pixels {
                Pixels::Rgba(bytes) => sum.0.write(bytes),
                Pixels::RgbFloat(floats) => sum.numbers(floats.iter().copied().map(f64::from)),
            }
            (image.clone(), sum.0.finish())
        };
        self.images.entry(Rc::as_ptr(image)).or_insert_with(measure).1
    }

    fn mesh(&mut self, primitive: &Rc<Primitive>) -> u64 {
        if let Some((_, known)) = self.meshes.get(&Rc::as_ptr(primitive)) {
            return *known;
        }
        let Primitive { topology, indices, positions, normals, uvs, colors, influences, morphs, material, .. } =
            &**primitive;
        let mut sum = Sum::default();
        indices.hash(&mut sum.0);
        for list in [positions, normals].into_iter().chain(morphs.iter().flat_map(|it| [&it.positions, &it.normals])) {
            sum.numbers(list.iter().flat_map(|it| it.as_dvec3().to_array()));
        }
        uvs.iter().for_each(|list| sum.numbers(list.iter().flat_map(|it| it.as_dvec2().to_array())));
        sum.numbers(
            colors.iter().chain(influences.iter().flatten().map(|it| &it.1)).flat_map(|it| it.as_dvec4().to_array()),
        );
        influences.iter().flatten().for_each(|(joints, _)| joints.hash(&mut sum.0));
        sum.add((topology, Material { maps: Default::default(), ..(**material).clone() }));
        for map in &material.maps {
            let parts = |Map { image, wrap, pixelated, second_uvs, transform }: &Map| {
                (self.image(image), *wrap, *pixelated, *second_uvs, *transform)
            };
            sum.add(map.as_ref().map(parts));
        }
        self.meshes.entry(Rc::as_ptr(primitive)).or_insert((primitive.clone(), sum.0.finish())).1
    }
}

/// A box round all that a thing's shadow can fall on, down to the floor. None if that may be anywhere.
fn shadow_of(bounds: Bounds, light: &Light, floor: f64) -> Option<Bounds> {
    let way = Some(light.direction).filter(|way| light.lamp.kind == LightKind::Sun && way.y < -0.01)?;
    let reach = way * (bounds.max.y - floor) / -way.y;
    Some(bounds.union(Bounds { min: bounds.min + reach, max: bounds.max + reach }).grown(0.2))
}
