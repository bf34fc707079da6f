//! Hashes a frame without drawing it, so that two frames with one hash would give the same picture.
//!
//! The hash covers all that the renderer reads, except the surfaces that no view can see and whose shadows none can.
//! Structs are taken apart with patterns that name every field, so that a new field must be considered here.

use std::collections::HashMap;
use std::fmt::{Debug, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use glam::{DAffine3, DMat4, Vec3};

use super::light::Light;
use super::options::OptionalOverlays;
use crate::engine::assets::{Image, LightKind, Map, Material, Pixels, Primitive};
use crate::engine::lens::CameraState;
use crate::engine::math::{Bounds, Frustum};
use crate::engine::scene::{Environment, Picture, Scene, Shape, Sky};
use crate::engine::screen::{Canvas, Dissolve, Frame, FrameView};
use crate::engine::value::NodeId;

/// Points that are hashed on each segment of a path.
const POINTS_PER_SEGMENT: u32 = 4;
/// Metres by which the box round a shadow is grown, for its soft edge.
const SHADOW_MARGIN: f64 = 0.2;
/// A sun whose direction falls by less than this casts shadows that may reach anywhere.
const MIN_SUN_SLOPE: f64 = 0.01;

/// Hashes frames, and remembers the hash of each mesh and image that it has met.
#[derive(Default)]
pub struct Fingerprints {
    meshes: HashMap<*const Primitive, Hashed<Primitive>>,
    images: HashMap<*const Image, Hashed<Image>>,
}

struct Hashed<A> {
    /// Holding the asset keeps its address from being given to another.
    _asset: Rc<A>,
    hash: u64,
}

impl Fingerprints {
    pub fn of(&mut self, frame: &Frame, optional: &OptionalOverlays) -> u64 {
        let Frame { scene, share, size, views, textures, overlays, widgets, fonts, sequence: _ } = frame;
        let mut digest = Digest::default();
        digest.add_debug((size, textures, overlays, optional));
        if optional.gui {
            digest.add_debug(widgets);
        }
        // Fonts are large, so only their lengths are hashed, and only where they are used.
        if optional.gui || optional.burn_in.is_some() || !optional.gizmos.is_empty() {
            digest.add_debug(fonts.iter().map(|font| font.bytes.len()).collect::<Vec<_>>());
        }
        self.add_environment(&mut digest, &scene.environment);

        let mut cameras = Vec::new();
        for view in views {
            self.add_view(&mut digest, view, &mut cameras);
        }
        let lights = lights_of(scene, *share);
        digest.add_debug(&lights);
        for id in surfaces_that_matter(scene, *share, &cameras, &lights) {
            self.add_surface(&mut digest, scene, id, *share);
        }
        add_paths(&mut digest, scene);
        digest.finish()
    }

    fn add_environment(&mut self, digest: &mut Digest, environment: &Environment) {
        let Environment { sky, ambient, fog, hdr, tone_map } = environment;
        digest.add_debug((ambient, fog, hdr, tone_map));
        match sky {
            Sky::Gradient { .. } => digest.add_debug(sky),
            Sky::Panorama(_, image) => digest.add_debug(self.image_hash(image)),
            Sky::Faces(faces) => {
                for (_, image) in faces {
                    digest.add_debug(self.image_hash(image));
                }
            }
        }
    }

    /// Also adds the view's camera to `cameras`, and in a dissolve its outgoing one too.
    fn add_view(&mut self, digest: &mut Digest, view: &FrameView, cameras: &mut Vec<Visibility>) {
        let FrameView { state, dissolve, canvas, id: _, name: _, camera: _, blend: _, shot: _, sensor_height: _ } =
            view;
        let Canvas { rect, target, clear, color, image, clear_depth, clear_stencil } = canvas;
        digest.add_debug((rect, target, clear, color, self.picture_hash(image), clear_depth, clear_stencil));

        digest.add_camera(state);
        cameras.push(Visibility::of(state));
        if let Some(Dissolve { outgoing, weight }) = dissolve {
            digest.add_debug(weight);
            digest.add_camera(outgoing);
            cameras.push(Visibility::of(outgoing));
        }
    }

    fn add_surface(&mut self, digest: &mut Digest, scene: &Scene, id: NodeId, share: f64) {
        digest.add_numbers(scene.world_matrix_between(id, share).to_cols_array());
        digest.add(scene.layer(id));
        if let Some(Shape { kind, size, color, opacity, texture, unlit, stencil, solid: _ }) = scene[id].shape() {
            digest.add((kind, unlit, stencil, self.picture_hash(texture)));
            digest.add_numbers([size.x, size.y, size.z, *opacity]);
            digest.add_numbers(color.iter().flat_map(|color| color.0.to_array()));
        } else if let Some(part) = &scene[id].part {
            for primitive in part.source().mesh.iter() {
                digest.add(self.mesh_hash(primitive));
            }
            let joints = scene.joints(part, |joint| scene.world_matrix_between(joint, share));
            digest.add_numbers(joints.iter().flat_map(DAffine3::to_cols_array));
            digest.add_numbers(part.weights.iter().copied());
        }
    }

    fn picture_hash(&mut self, picture: &Option<Picture>) -> Option<u64> {
        match picture.as_ref()? {
            Picture::File(_, image) => Some(self.image_hash(image)),
            Picture::Drawn(texture) => Some(texture.0.into()),
        }
    }

    fn image_hash(&mut self, image: &Rc<Image>) -> u64 {
        if let Some(known) = self.images.get(&Rc::as_ptr(image)) {
            return known.hash;
        }
        let mut digest = Digest::default();
        digest.add((image.width, image.height));
        match &image.pixels {
            Pixels::Rgba(bytes) => digest.add(bytes),
            Pixels::RgbFloat(floats) => digest.add_numbers(floats.iter().copied().map(f64::from)),
        }
        let hash = digest.finish();
        self.images.insert(Rc::as_ptr(image), Hashed { _asset: image.clone(), hash });
        hash
    }

    fn mesh_hash(&mut self, primitive: &Rc<Primitive>) -> u64 {
        if let Some(known) = self.meshes.get(&Rc::as_ptr(primitive)) {
            return known.hash;
        }
        let mut digest = Digest::default();
        add_geometry(&mut digest, primitive);
        self.add_material(&mut digest, &primitive.material);
        let hash = digest.finish();
        self.meshes.insert(Rc::as_ptr(primitive), Hashed { _asset: primitive.clone(), hash });
        hash
    }

    fn add_material(&mut self, digest: &mut Digest, material: &Material) {
        digest.add_debug(Material { maps: Default::default(), ..material.clone() });
        for map in &material.maps {
            digest.add(map.is_some());
            if let Some(Map { image, wrap, pixelated, second_uvs, transform }) = map {
                digest.add_debug((self.image_hash(image), wrap, pixelated, second_uvs, transform));
            }
        }
    }
}

fn add_geometry(digest: &mut Digest, primitive: &Primitive) {
    digest.add_debug(primitive.topology);
    digest.add(&primitive.indices);
    digest.add_vectors(&primitive.positions);
    digest.add_vectors(&primitive.normals);
    for morph in &primitive.morphs {
        digest.add_vectors(&morph.positions);
        digest.add_vectors(&morph.normals);
    }
    for uvs in &primitive.uvs {
        digest.add_numbers(uvs.iter().flat_map(|uv| uv.as_dvec2().to_array()));
    }
    digest.add_numbers(primitive.colors.iter().flat_map(|color| color.as_dvec4().to_array()));
    for influence in primitive.influences.iter().flatten() {
        digest.add(influence.joints);
        digest.add_numbers(influence.weights.as_dvec4().to_array());
    }
}

fn add_paths(digest: &mut Digest, scene: &Scene) {
    for (id, node) in scene.iter() {
        if node.path().is_some_and(|path| path.show)
            && scene.is_visible(id)
            && let Ok(curve) = scene.usable_curve(id)
        {
            let steps = 0..=POINTS_PER_SEGMENT * curve.segments() as u32;
            let points = steps.map(|step| curve.position(f64::from(step) / f64::from(POINTS_PER_SEGMENT)));
            digest.add_numbers(points.flat_map(|point| point.to_array()));
            digest.add(scene.layer(id));
        }
    }
}

/// The lights that the renderer would draw the scene with.
fn lights_of(scene: &Scene, share: f64) -> Vec<Light> {
    if scene.iter().all(|(_, node)| node.light().is_none()) {
        return vec![Light::daylight()];
    }
    let mut lights = Vec::new();
    for (id, node) in scene.iter() {
        if let Some(lamp) = node.light()
            && scene.is_visible(id)
        {
            lights.push(Light::of_node(scene, id, lamp, share));
        }
    }
    lights
}

/// What one camera can see.
struct Visibility {
    frustum: Frustum,
    layers: u32,
}

impl Visibility {
    fn of(state: &CameraState) -> Visibility {
        let view_projection = state.optics.matrix() * DMat4::from_quat(state.rotation.inverse());
        Visibility { frustum: Frustum::new(&view_projection, state.position), layers: state.layers }
    }
}

/// The surfaces that a camera may see, or whose shadows it may.
fn surfaces_that_matter(scene: &Scene, share: f64, cameras: &[Visibility], lights: &[Light]) -> Vec<NodeId> {
    let mut surfaces = Vec::new();
    for (id, node) in scene.iter() {
        if node.has_surface() && scene.is_visible(id) && !scene.is_waypoint(id) {
            surfaces.push((id, scene.swept_bounds(id, share)));
        }
    }
    let floor = surfaces.iter().map(|(_, bounds)| bounds.min.y).fold(f64::MAX, f64::min);

    let matters = |id: NodeId, bounds: Bounds, camera: &Visibility| {
        if camera.layers & (1 << scene.layer(id)) == 0 {
            return false;
        }
        let casts_shadows = scene[id].shape().is_none_or(|shape| !shape.unlit);
        let shows_shadow = |light: &Light| {
            light.lamp.shadows
                && shadow_bounds(bounds, light, floor).is_none_or(|shadow| camera.frustum.touches(&shadow))
        };
        camera.frustum.touches(&bounds) || (casts_shadows && lights.iter().any(shows_shadow))
    };
    surfaces.retain(|(id, bounds)| cameras.iter().any(|camera| matters(*id, *bounds, camera)));
    surfaces.into_iter().map(|(id, _)| id).collect()
}

/// A box round all that a caster's shadow can fall on, down to the height `floor`. None if that may be anywhere.
fn shadow_bounds(caster: Bounds, light: &Light, floor: f64) -> Option<Bounds> {
    let shines_down = light.lamp.kind == LightKind::Sun && light.direction.y < -MIN_SUN_SLOPE;
    if !shines_down {
        return None;
    }
    let to_floor = light.direction * (caster.max.y - floor) / -light.direction.y;
    let on_floor = Bounds { min: caster.min + to_floor, max: caster.max + to_floor };
    Some(caster.union(on_floor).grown(SHADOW_MARGIN))
}

/// A hash that takes numbers to six places, so that the rounding error of another order of sums does not change it.
#[derive(Default)]
struct Digest {
    hasher: DefaultHasher,
}

impl Digest {
    fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    /// Hashes a value by its debug text. That is slow, so it is for small values.
    fn add_debug(&mut self, value: impl Debug) {
        write!(self, "{value:.6?};").ok();
    }

    fn add_numbers(&mut self, numbers: impl IntoIterator<Item = f64>) {
        for number in numbers {
            self.hasher.write_i64((number * 1e6).round() as i64);
        }
        // This marks the end of the list.
        self.hasher.write_u8(0);
    }

    fn add_vectors(&mut self, vectors: &[Vec3]) {
        self.add_numbers(vectors.iter().flat_map(|vector| vector.as_dvec3().to_array()));
    }

    /// A camera's subject is not drawn.
    fn add_camera(&mut self, state: &CameraState) {
        self.add_debug(CameraState { subject: None, ..state.clone() });
    }

    fn finish(&self) -> u64 {
        self.hasher.finish()
    }
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.hasher.write(text.as_bytes());
        Ok(())
    }
}
