//! Meshes, materials and images as glTF. What several nodes share is written once.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec3, Vec4};
use serde_json::{Map as Fields, Value as Json, json};

use crate::authoring::export::document::{Document, Use};
use crate::engine::assets::{Alpha, Image, Map, Material, Primitive, Topology, Wrap};
use crate::engine::error::{Result, invalid};
use crate::engine::scene::{Node, Part, Picture, ShapeKind};

/// The nodes outlive it, so their addresses are not used again.
#[derive(Default)]
pub struct Surfaces {
    parts: HashMap<(*const Rc<Primitive>, bool), usize>,
    shapes: HashMap<(ShapeKind, u32), Json>,
    images: HashMap<*const Image, usize>,
    /// Each material, texture, sampler and shape's mesh, by its list and its own text.
    known: HashMap<(&'static str, String), usize>,
}

pub fn is_skinned(part: &Part) -> bool {
    part.source().skin.is_some() && part.source().mesh.iter().all(|it| !it.influences.is_empty())
}

fn arrays<T: Copy + Into<[f32; N]>, const N: usize>(vectors: &[T]) -> Vec<[f32; N]> {
    vectors.iter().copied().map(Into::into).collect()
}

/// A primitive with no material. `morphs` is how many its whole mesh has.
fn geometry(out: &mut Document, primitive: &Primitive, is_skinned: bool, morphs: usize) -> Json {
    let count = primitive.positions.len();
    let mut attributes = Fields::new();
    let mut put = |name: String, accessor: usize| attributes.insert(name, json!(accessor));
    put("POSITION".into(), out.bounded(&arrays(&primitive.positions), Use::Vertices));
    if !primitive.normals.is_empty() {
        let normals: Vec<Vec3> = primitive.normals.iter().map(|it| it.normalize_or(Vec3::Y)).collect();
        put("NORMAL".into(), out.floats(&arrays(&normals), Use::Vertices));
    }
    let is_mapped = |set: usize| primitive.material.maps.iter().flatten().any(|map| usize::from(map.second_uvs) >= set);
    for (set, uvs) in
        primitive.uvs.iter().enumerate().filter(|(set, uvs)| is_mapped(*set) || (*set == 0 && !uvs.is_empty()))
    {
        put(
            format!("TEXCOORD_{set}"),
            out.floats(&if uvs.is_empty() { vec![[0.0; 2]; count] } else { arrays(uvs) }, Use::Vertices),
        );
    }
    if !primitive.colors.is_empty() {
        let colors: Vec<Vec4> = primitive.colors.iter().map(|it| it.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        put("COLOR_0".into(), out.floats(&arrays(&colors), Use::Vertices));
    }
    let total = |vertex: usize| primitive.influences.iter().map(|set| set[vertex].1.element_sum()).sum::<f32>();
    for (number, set) in primitive.influences.iter().enumerate().filter(|_| is_skinned) {
        // glTF wants weights that add up to one, and no joint where there is no weight.
        let unbound = if number == 0 { Vec4::X } else { Vec4::ZERO };
        let weights: Vec<Vec4> =
            (0..count).map(|at| if total(at) > 0.0 { set[at].1 / total(at) } else { unbound }).collect();
        let joints = set.iter().flat_map(|(joints, shares)| (0..4).map(|at| joints[at] * u16::from(shares[at] > 0.0)));
        put(
            format!("JOINTS_{number}"),
            out.accessor(("VEC4", 5123), count, joints.flat_map(u16::to_le_bytes), Use::Vertices),
        );
        put(format!("WEIGHTS_{number}"), out.floats(&arrays(&weights), Use::Vertices));
    }
    let bytes = primitive.indices.iter().flat_map(|it| it.to_le_bytes());
    let indices = out.accessor(("SCALAR", 5125), primitive.indices.len(), bytes, Use::Indices);
    let mode = match primitive.topology {
        Topology::Points => 0,
        Topology::Lines => 1,
        Topology::Triangles => 4,
    };
    let mut written = json!({ "attributes": attributes, "indices": indices, "mode": mode });
    let mut target = |morph: usize| {
        let moves = primitive.morphs.get(morph).map(|it| &it.positions).filter(|it| !it.is_empty());
        json!({ "POSITION": out.bounded(&moves.map_or_else(|| vec![[0.0; 3]; count], |it| arrays(it)), Use::Vertices) })
    };
    if morphs > 0 {
        written["targets"] = (0..morphs).map(&mut target).collect();
    }
    written
}

impl Surfaces {
    fn once(&mut self, out: &mut Document, list: &'static str, item: Json) -> usize {
        *self.known.entry((list, item.to_string())).or_insert_with(|| out.add(list, item))
    }

    /// The mesh of a node that has a surface.
    pub fn mesh(&mut self, out: &mut Document, node: &Node) -> Result<Option<usize>> {
        if let Some(shape) = node.shape() {
            let kind = shape.kind;
            let cap = if shape.kind == ShapeKind::Capsule { shape.cap() as f32 } else { 0.0 };
            let triangles = || geometry(out, &kind.triangles(cap), false, 0);
            let mut primitive = self.shapes.entry((kind, cap.to_bits())).or_insert_with(triangles).clone();
            let color = shape.color().linear().as_vec4() * Vec4::ONE.with_w(shape.opacity as f32);
            let image = if let Some(Picture::File(_, image)) = &shape.texture { Some(image) } else { None };
            let material = Material { color, ..shape.material(color.w < 1.0 || image.is_some_and(|it| it.has_alpha)) };
            primitive["material"] = json!(self.material(out, &material)?);
            return Ok(Some(self.once(out, "meshes", json!({ "name": kind.name(), "primitives": [primitive] }))));
        }
        let Some(part) = node.part.as_ref().filter(|it| it.source().mesh.iter().any(|it| !it.indices.is_empty()))
        else {
            return Ok(None);
        };
        let key = (part.source().mesh.as_ptr(), is_skinned(part));
        if let Some(known) = self.parts.get(&key) {
            return Ok(Some(*known));
        }
        let mut primitives = Vec::new();
        for primitive in part.source().mesh.iter().filter(|it| !it.indices.is_empty()) {
            let mut written = geometry(out, primitive, key.1, part.weights.len());
            written["material"] = json!(self.material(out, &primitive.material)?);
            primitives.push(written);
        }
        let mut mesh = json!({ "name": &**node.name(), "primitives": primitives });
        if !part.weights.is_empty() && part.source().morphs.len() == part.weights.len() {
            mesh["extras"] = json!({ "targetNames": part.source().morphs.iter().map(|it| &**it).collect::<Vec<_>>() });
        }
        Ok(Some(*self.parts.entry(key).or_insert(out.add("meshes", mesh))))
    }

    fn material(&mut self, out: &mut Document, material: &Material) -> Result<usize> {
        let Material {
            color,
            emissive,
            metallic,
            roughness,
            normal_scale,
            occlusion_strength,
            alpha,
            unlit,
            double_sided,
            maps,
        } = material;
        let strength = emissive.max_element().max(1.0);
        let share = |number: &f32| number.clamp(0.0, 1.0);
        let factors = json!({
            "baseColorFactor": color.clamp(Vec4::ZERO, Vec4::ONE), "metallicFactor": share(metallic), "roughnessFactor": share(roughness),
        });
        let mut written = json!({ "pbrMetallicRoughness": factors, "emissiveFactor": *emissive / strength, "doubleSided": double_sided });
        match alpha {
            Alpha::Opaque => {}
            Alpha::Mask(cutoff) => (written["alphaMode"], written["alphaCutoff"]) = (json!("MASK"), json!(cutoff)),
            Alpha::Blend => written["alphaMode"] = json!("BLEND"),
        }
        if *unlit {
            written["extensions"][out.uses("KHR_materials_unlit")] = json!({});
        } else if strength > 1.0 {
            written["extensions"][out.uses("KHR_materials_emissive_strength")] =
                json!({ "emissiveStrength": strength });
        }
        let names =
            ["baseColorTexture", "emissiveTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture"];
        for (place, map) in maps.iter().enumerate().filter_map(|(place, map)| Some((place, map.as_ref()?))) {
            let holder = if matches!(place, 0 | 2) { &mut written["pbrMetallicRoughness"] } else { &mut written };
            holder[names[place]] = self.texture(out, map)?;
            match place {
                3 => holder[names[place]]["scale"] = json!(normal_scale),
                4 => holder[names[place]]["strength"] = json!(share(occlusion_strength)),
                _ => {}
            }
        }
        Ok(self.once(out, "materials", written))
    }

    fn texture(
        &mut self,
        out: &mut Document,
        Map { image, wrap, pixelated, second_uvs, transform }: &Map,
    ) -> Result<Json> {
        let source = match self.images.get(&Rc::as_ptr(image)) {
            Some(known) => *known,
            None => {
                let view =
                    out.view(image.png().map_err(|cause| invalid!("cannot write a texture: {cause}"))?, Use::Other);
                *self
                    .images
                    .entry(Rc::as_ptr(image))
                    .or_insert(out.add("images", json!({ "bufferView": view, "mimeType": "image/png" })))
            }
        };
        // These are OpenGL's numbers.
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let sampler = json!({ "wrapS": across, "wrapT": down, "magFilter": if *pixelated { 9728 } else { 9729 } });
        let texture = json!({ "source": source, "sampler": self.once(out, "samplers", sampler) });
        let mut written = json!({ "index": self.once(out, "textures", texture), "texCoord": u8::from(*second_uvs) });
        if *transform != Affine2::IDENTITY && transform.matrix2.determinant() != 0.0 {
            let (scale, angle, offset) = transform.to_scale_angle_translation();
            written["extensions"][out.uses("KHR_texture_transform")] =
                json!({ "offset": offset, "rotation": -angle, "scale": scale });
        }
        Ok(written)
    }
}
