//! Wavefront OBJ.
//!
//! Read here rather than by a crate because paths need polylines and the file's own vertex order, and errors need lines.

mod material;
mod text;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::text::transcode_to_utf8;
use super::textures::Textures;
use super::{Assets, Material, Model, ModelNode, Primitive, Topology, numbers};
use crate::engine::error::{Error, Result, ensure, invalid, shorten};
use crate::engine::limits;
use crate::engine::math::{Pose, linear_from_srgb};
use text::{Statement, statements};

/// Metres from the origin beyond which single precision loses millimetres, so that vertices count from nearby instead.
const FAR: f64 = 1e4;

/// Indices of a position, and perhaps of a texture point and a normal.
type Corner = (usize, Option<usize>, Option<usize>);

/// What the corners of one primitive have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Batch {
    material: [Rc<[u8]>; 2],
    topology: Topology,
    has_uvs: bool,
    has_normals: bool,
}

/// An object, or a group.
#[derive(Default)]
struct Piece {
    node: ModelNode,
    batches: BTreeMap<Batch, Vec<Corner>>,
}

#[derive(Default)]
struct Reader {
    positions: Vec<DVec3>,
    colors: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    materials: material::Materials,
    material: [Rc<[u8]>; 2],
    /// The first is for faces that come before any name.
    pieces: Vec<Piece>,
    object: usize,
    piece: usize,
    /// The present object's groups, by name.
    groups: HashMap<Vec<u8>, usize>,
}

pub fn read(assets: &Assets, name: &str, bytes: &[u8]) -> Result<Model> {
    let bytes = &transcode_to_utf8(name, bytes)?;
    check_vertices(name, bytes)?;
    let mut reader = Reader::default();
    let mut textures = Textures::new(assets);
    reader.add_piece(b"object", None, false);
    for statement in statements(bytes) {
        let taken = match &statement.keyword()[..] {
            b"mtllib" => {
                material::read(&mut textures, name, &String::from_utf8_lossy(&statement.name()), &mut reader.materials)
            }
            b"curv" | b"surf" => {
                textures.note("its free-form curves and surfaces are left out; export them as a mesh".into());
                Ok(())
            }
            keyword => reader.take(keyword, &statement),
        };
        taken.map_err(|cause| Error::line(name, statement.line, cause))?;
    }
    let nodes = reader.nodes();
    if nodes.is_empty() {
        return Err(Error::file(name, "the file has no faces, lines or points"));
    }
    let mut model = Model::new(nodes, Vec::new(), Vec::new());
    model.notes = textures.notes;
    Ok(model)
}

/// Refuses a file with too many positions, normals, texture points or triangles, before any is stored.
fn check_vertices(name: &str, bytes: &[u8]) -> Result<()> {
    // Each takes at least two bytes, so most files need no counting.
    if bytes.len() <= 2 * limits::VERTICES {
        return Ok(());
    }
    let mut counts = [0; 4];
    for statement in statements(bytes) {
        let (kind, what, more) = match &statement.keyword()[..] {
            b"v" => (0, "positions", 1),
            b"vn" => (1, "normals", 1),
            b"vt" => (2, "texture points", 1),
            b"f" | b"l" | b"p" => (3, "triangles", statement.values().split_whitespace().count().saturating_sub(2)),
            _ => continue,
        };
        counts[kind] += more;
        if counts[kind] > limits::VERTICES {
            return Err(Error::line(
                name,
                statement.line,
                format!("its {what} are over the limit of {}", limits::VERTICES),
            ));
        }
    }
    Ok(())
}

fn triple(words: &[&str]) -> Result<DVec3> {
    ensure!(words.len() >= 3, "expected three numbers, got {}", words.len());
    Ok(DVec3::from_slice(&numbers(&words[..3])?))
}

/// A face's triangles, as places in its list of corners. They wind the way that it does.
fn triangulate(points: &[[f64; 3]]) -> Result<Vec<usize>> {
    let fan = || (2..points.len()).flat_map(|at| [0, at - 1, at]).collect();
    let mut flat = Vec::new();
    if points.len() == 3 || !earcut::utils3d::project3d_to_2d(points, points.len(), &mut flat) {
        return Ok(fan());
    }
    let turn = |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|at| DVec2::from(flat[at]));
        (b - a).perp_dot(c - a)
    };
    let turns = || (2..points.len()).map(|at| turn([0, at - 1, at]));
    let side = turns().sum::<f64>().signum();
    if turns().all(|turn| turn * side >= 0.0) {
        return Ok(fan());
    }
    ensure!(
        points.len() <= limits::CONCAVE_CORNERS,
        "a concave face is over the limit of {} corners",
        limits::CONCAVE_CORNERS
    );
    let mut triangles: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat.iter().copied(), &[], &mut triangles);
    triangles.as_chunks_mut().0.iter_mut().filter(|it| turn(**it) * side < 0.0).for_each(|it| it.swap(1, 2));
    // A face that crosses itself has no inside to find.
    Ok(if triangles.len() == 3 * (points.len() - 2) || points.len() > 4 { triangles } else { fan() })
}

impl Reader {
    fn add_piece(&mut self, name: &[u8], parent: Option<usize>, is_group: bool) -> usize {
        let node = ModelNode { name: String::from_utf8_lossy(name).into(), parent, is_group, ..ModelNode::default() };
        self.pieces.push(Piece { node, batches: BTreeMap::new() });
        self.pieces.len() - 1
    }

    fn take(&mut self, keyword: &[u8], statement: &Statement) -> Result<()> {
        let values = statement.values();
        let words: Vec<&str> = values.split_whitespace().collect();
        match keyword {
            b"v" => {
                self.positions.push(triple(&words)?);
                let color = words.get(3..6).map(triple).transpose()?;
                self.colors.push(color.map(|srgb| srgb.map(linear_from_srgb).as_vec3()));
            }
            b"vn" => self.normals.push(triple(&words)?.as_vec3()),
            b"vt" => {
                let uv = numbers(&words)?;
                ensure!(!uv.is_empty(), "expected one to three numbers");
                self.uvs.push(Vec2::new(uv[0] as f32, 1.0 - *uv.get(1).unwrap_or(&0.0) as f32));
            }
            b"o" => {
                self.object = self.add_piece(&statement.name(), None, false);
                self.piece = self.object;
                self.groups = HashMap::from([(statement.name(), self.object)]);
            }
            b"g" => {
                let name = statement.name();
                let known = self.groups.get(&name).copied().or(name.is_empty().then_some(self.object));
                self.piece =
                    known.unwrap_or_else(|| self.add_piece(&name, Some(self.object).filter(|it| *it > 0), true));
                self.groups.insert(name, self.piece);
            }
            b"usemtl" => self.material = [statement.whole_name(), statement.name()].map(Rc::from),
            b"f" => self.add(Topology::Triangles, 3, &words)?,
            b"l" => self.add(Topology::Lines, 2, &words)?,
            b"p" => self.add(Topology::Points, 1, &words)?,
            _ => {}
        }
        ensure!(self.pieces.len() < limits::NODES, "its objects and groups are over the limit of {}", limits::NODES);
        Ok(())
    }

    fn add(&mut self, topology: Topology, least: usize, words: &[&str]) -> Result<()> {
        let corners = words.iter().map(|word| self.corner(word)).collect::<Result<Vec<_>>>()?;
        ensure!(corners.len() >= least, "too few vertices: it takes at least {least}");
        let order = match topology {
            Topology::Triangles => {
                triangulate(&corners.iter().map(|it| self.positions[it.0].into()).collect::<Vec<_>>())?
            }
            Topology::Lines => (1..corners.len()).flat_map(|at| [at - 1, at]).collect(),
            Topology::Points => (0..corners.len()).collect(),
        };
        let has_uvs = corners.iter().all(|it| it.1.is_some());
        let has_normals = corners.iter().all(|it| it.2.is_some());
        let batch = Batch { material: self.material.clone(), topology, has_uvs, has_normals };
        self.pieces[self.piece].batches.entry(batch).or_default().extend(order.into_iter().map(|at| corners[at]));
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner> {
        let mut parts = word.split('/');
        let mut index = |count: usize, what: &str| -> Result<Option<usize>> {
            let Some(part) = parts.next().filter(|part| !part.is_empty()) else { return Ok(None) };
            let number: i64 = part.parse().map_err(|_| invalid!("'{}' is not a {what}'s number", shorten(part)))?;
            let index = if number < 0 { count as i64 + number } else { number - 1 };
            ensure!((0..count as i64).contains(&index), "there is no {what} {number}; {count} come before this line");
            Ok(Some(index as usize))
        };
        let position =
            index(self.positions.len(), "vertex")?.ok_or_else(|| invalid!("a vertex's number is missing"))?;
        Ok((position, index(self.uvs.len(), "texture point")?, index(self.normals.len(), "normal")?))
    }

    /// Each piece that has anything in it, itself or in its groups.
    fn nodes(&self) -> Vec<ModelNode> {
        let origin =
            self.positions.first().filter(|it| it.abs().max_element() > FAR).map_or(DVec3::ZERO, |it| it.round());
        let filled = self.pieces.iter().enumerate().filter(|(_, piece)| !piece.batches.is_empty());
        let kept: BTreeSet<usize> = filled.flat_map(|(at, piece)| piece.node.parent.into_iter().chain([at])).collect();
        let kept = Vec::from_iter(kept);
        let plain = Rc::new(material::plain());
        let node = |Piece { node, batches }: &Piece| ModelNode {
            parent: node.parent.map(|parent| kept.partition_point(|at| *at < parent)),
            pose: Pose { position: if node.parent.is_none() { origin } else { DVec3::ZERO }, ..Pose::default() },
            mesh: batches
                .iter()
                .map(|(batch, corners)| Rc::new(self.primitive(batch, corners, origin, &plain)))
                .collect(),
            ..node.clone()
        };
        kept.iter().map(|at| node(&self.pieces[*at])).collect()
    }

    fn primitive(&self, batch: &Batch, corners: &[Corner], origin: DVec3, plain: &Rc<Material>) -> Primitive {
        // Sorted, so that vertices keep the file's order: a ribbon starts at its first one.
        let vertices: Vec<Corner> = corners.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
        let each = || vertices.iter();
        let uvs = each().map(|corner| Some(self.uvs[corner.1?])).collect::<Option<_>>();
        Primitive {
            topology: batch.topology,
            indices: corners.iter().map(|corner| vertices.partition_point(|v| v < corner) as u32).collect(),
            positions: each().map(|corner| (self.positions[corner.0] - origin).as_vec3()).collect(),
            normals: each().map(|corner| Some(self.normals[corner.2?])).collect::<Option<_>>().unwrap_or_default(),
            uvs: [uvs.unwrap_or_default(), Vec::new()],
            colors: each().map(|c| Some(self.colors[c.0]?.extend(1.0))).collect::<Option<_>>().unwrap_or_default(),
            material: batch.material.iter().find_map(|name| self.materials.get(&**name)).unwrap_or(plain).clone(),
            ..Primitive::default()
        }
    }
}
