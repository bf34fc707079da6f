//! The path that a mesh describes: a ribbon's centre line and front, or a polyline.
//!
//! A ribbon is a grid of vertices. One row across it is a *rung*. The edges that only one face uses are its *rim*.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, Vec3};

use super::Knot;
use crate::engine::error::{Result, ensure, invalid};

/// The most vertices across a ribbon.
const MAX_RUNG_WIDTH: usize = 64;

/// These hold the indices of vertices.
type Edge = [usize; 2];
type Face = [usize; 3];

#[derive(Debug, Clone, PartialEq)]
pub struct MeshPath {
    pub knots: Vec<Knot>,
    pub closed: bool,
}

impl MeshPath {
    /// From the mesh's triangles if it has any, and otherwise from its edges.
    pub fn of_mesh(positions: &[Vec3], triangles: &[[u32; 3]], edges: &[[u32; 2]]) -> Result<MeshPath> {
        // Exporters split vertices for flat shading and seams, so those in one place are welded together again. Their
        // first appearances are in the author's order.
        let mut vertices = Vec::new();
        let mut index_at = HashMap::new();
        let mut welded = Vec::with_capacity(positions.len());
        for position in positions {
            // Adding zero turns -0 into 0.
            let bits = (*position + 0.0).to_array().map(f32::to_bits);
            let index = *index_at.entry(bits).or_insert(vertices.len());
            if index == vertices.len() {
                vertices.push(position.as_dvec3());
            }
            welded.push(index);
        }

        let faces = triangles.iter().map(|corners| corners.map(|corner| welded[corner as usize]));
        let faces: Vec<Face> = faces.filter(|[a, b, c]| a != b && b != c && a != c).collect();
        if !faces.is_empty() {
            return Ribbon { vertices: &vertices, faces: &faces }.path();
        }
        let mut chains = chains(edges.iter().map(|ends| ends.map(|end| welded[end as usize])))?;
        ensure!(chains.len() < 2, "its edges make {} separate lines, and a path is one", chains.len());
        let chain = chains.pop().ok_or_else(|| invalid!("it has no faces and no edges"))?;
        let knots = chain.vertices.iter().map(|vertex| Knot::at(vertices[*vertex])).collect();
        Ok(MeshPath { knots, closed: chain.closed })
    }
}

/// Vertices that edges join one after another.
struct Chain {
    vertices: Vec<usize>,
    closed: bool,
}

/// The chains that edges form, the open ones first. Each starts from the lowest index that it can.
fn chains(edges: impl Iterator<Item = Edge>) -> Result<Vec<Chain>> {
    let mut neighbours_of: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (from, to) in edges.filter(|[a, b]| a != b).flat_map(|[a, b]| [(a, b), (b, a)]) {
        let neighbours = neighbours_of.entry(from).or_default();
        if !neighbours.contains(&to) {
            neighbours.push(to);
        }
        ensure!(neighbours.len() <= 2, "it branches at vertex {}", from + 1);
    }

    let mut chains = Vec::new();
    let ends = neighbours_of.iter().filter(|(_, neighbours)| neighbours.len() == 1);
    for end in ends.map(|(vertex, _)| *vertex).collect::<Vec<_>>() {
        // A chain has two ends, and has gone by the time that its second comes up.
        if neighbours_of.contains_key(&end) {
            chains.push(Chain { vertices: take_chain(&mut neighbours_of, end), closed: false });
        }
    }
    // Whatever is left has no ends.
    while let Some(&start) = neighbours_of.keys().next() {
        chains.push(Chain { vertices: take_chain(&mut neighbours_of, start), closed: true });
    }
    Ok(chains)
}

/// Follows the edges from `start`, and removes each vertex that it passes.
fn take_chain(neighbours_of: &mut BTreeMap<usize, Vec<usize>>, start: usize) -> Vec<usize> {
    let mut chain = Vec::new();
    let mut next = Some(start);
    while let Some(vertex) = next {
        chain.push(vertex);
        let neighbours = neighbours_of.remove(&vertex).unwrap_or_default();
        next = neighbours.into_iter().filter(|neighbour| neighbours_of.contains_key(neighbour)).min();
    }
    chain
}

/// An edge in the form that is the same from both of its ends.
fn undirected(a: usize, b: usize) -> Edge {
    [a.min(b), a.max(b)]
}

/// A mesh that may be a ribbon. The work is to find an *order*: a list of all its vertices, rung by rung.
struct Ribbon<'a> {
    vertices: &'a [DVec3],
    faces: &'a [Face],
}

/// What a ribbon's faces tell, once they are known to fill its grid.
struct GridFaces {
    /// For each rung, the sum of the normals of the faces that touch it.
    normals: Vec<DVec3>,
    /// Whether faces join the last rung to the first.
    closed: bool,
}

impl Ribbon<'_> {
    fn path(&self) -> Result<MeshPath> {
        // A ribbon that a modeller's tool has made has its vertices in order already, and only its width is unknown.
        let count = self.vertices.len();
        let as_listed: Vec<usize> = (0..count).collect();
        let mut widths = (2..=MAX_RUNG_WIDTH.min(count / 2)).filter(|width| count.is_multiple_of(*width));
        if let Some(path) = widths.find_map(|width| self.path_in_order(&as_listed, width)) {
            return Ok(path);
        }

        // Edited by hand, a ribbon loses its order. One that is a single face wide can be found again from its rim.
        let mut faces_on_edge: BTreeMap<Edge, usize> = BTreeMap::new();
        for &[a, b, c] in self.faces {
            for edge in [undirected(a, b), undirected(b, c), undirected(c, a)] {
                *faces_on_edge.entry(edge).or_default() += 1;
            }
        }
        ensure!(
            faces_on_edge.values().all(|faces| *faces <= 2),
            "three faces share an edge; a ribbon is one flat strip"
        );
        let rims = chains(faces_on_edge.iter().filter(|(_, faces)| **faces == 1).map(|(edge, _)| *edge))?;
        let orders = match &rims[..] {
            [] => return Err(invalid!("it is a closed solid; a path is a flat ribbon, or a line of edges")),
            [rim] => self.orders_of_open_strip(&rim.vertices),
            [left, right] => self.orders_of_closed_strip(&left.vertices, &right.vertices, &faces_on_edge),
            _ => return Err(invalid!("it is in several pieces or has holes; a ribbon is one strip")),
        };
        let path = orders.iter().filter(|order| order.len() == count).find_map(|order| self.path_in_order(order, 2));
        path.ok_or_else(|| {
            invalid!("its faces are not one strip of quads; bevel a curve with a straight line to make a ribbon")
        })
    }

    /// The possible orders of an open strip, whose one rim runs down one side and back up the other.
    fn orders_of_open_strip(&self, rim: &[usize]) -> Vec<Vec<usize>> {
        let mut faces_at: HashMap<usize, usize> = HashMap::new();
        for vertex in self.faces.iter().flatten() {
            *faces_at.entry(*vertex).or_default() += 1;
        }
        let count = rim.len();
        let mut orders = Vec::new();
        // An end rung has a corner that only one triangle touches. The rung is the rim's edge after it, or the one
        // before.
        for corner in (0..count).filter(|at| faces_at[&rim[*at]] == 1).take(2) {
            for end_rung in [corner + count, corner + count - 1] {
                let rung =
                    |number: usize| [rim[(end_rung + count - number) % count], rim[(end_rung + 1 + number) % count]];
                let mut order: Vec<usize> = (0..count / 2).flat_map(rung).collect();
                // The path starts from the end that is nearer to the mesh's first vertex.
                if order.iter().position(|vertex| *vertex == rim[0]).is_some_and(|at| at >= count / 2) {
                    order.reverse();
                }
                orders.push(order);
            }
        }
        orders
    }

    /// The possible orders of a closed strip, which has a rim on each side. Those with the shortest rungs come first.
    fn orders_of_closed_strip(
        &self,
        left: &[usize],
        right: &[usize],
        edges: &BTreeMap<Edge, usize>,
    ) -> Vec<Vec<usize>> {
        let count = right.len();
        let mut orders: Vec<Vec<usize>> = Vec::new();
        // A rung and up to two diagonals cross from the first left vertex, and the right rim may run either way.
        for first in (0..count).filter(|at| edges.contains_key(&undirected(left[0], right[*at]))).take(3) {
            for step in [1, count - 1] {
                let rung = |number: usize| [left[number], right[(first + number * step) % count]];
                orders.push((0..left.len()).flat_map(rung).collect());
            }
        }
        let rung_length = |rung: &[usize]| self.vertices[rung[0]].distance(self.vertices[rung[1]]);
        let total_length = |order: &[usize]| order.chunks(2).map(rung_length).sum::<f64>();
        orders.sort_by(|a, b| total_length(a).total_cmp(&total_length(b)));
        orders
    }

    /// The ribbon's path, if its faces fill the grid that has `width` vertices in each rung, in this order.
    fn path_in_order(&self, order: &[usize], width: usize) -> Option<MeshPath> {
        let GridFaces { normals, closed } = self.fit_faces(order, width)?;
        let rungs = normals.len();
        let left = |rung: usize| self.vertices[order[rung * width]];
        let right = |rung: usize| self.vertices[order[rung * width + width - 1]];
        let centre = |rung: usize| (left(rung) + right(rung)) / 2.0;
        // The up is square to the rung itself, since a twisted quad's own normals are several degrees off.
        let up = |rung: usize| {
            let before = if closed { (rung + rungs - 1) % rungs } else { rung.saturating_sub(1) };
            let after = if closed { (rung + 1) % rungs } else { (rung + 1).min(rungs - 1) };
            (right(rung) - left(rung)).cross(centre(after) - centre(before)).normalize_or(DVec3::Y)
        };
        // The faces only say which side is the front.
        let agreement: f64 = (0..rungs).map(|rung| up(rung).dot(normals[rung])).sum();
        let knot = |rung: usize| Knot {
            up: Some(if agreement < 0.0 { -up(rung) } else { up(rung) }),
            ..Knot::at(centre(rung))
        };
        Some(MeshPath { knots: (0..rungs).map(knot).collect(), closed })
    }

    /// None unless each face lies in one cell of the grid, and every cell is filled.
    fn fit_faces(&self, order: &[usize], width: usize) -> Option<GridFaces> {
        let rungs = order.len() / width;
        let mut place_in_order = vec![0; self.vertices.len()];
        for (place, vertex) in order.iter().enumerate() {
            place_in_order[*vertex] = place;
        }
        let sorted = |mut values: [usize; 3]| {
            values.sort_unstable();
            values
        };

        let mut normals = vec![DVec3::ZERO; rungs];
        let mut faces_after_rung = vec![0; rungs];
        for face in self.faces {
            let [first_rung, middle_rung, last_rung] = sorted(face.map(|vertex| place_in_order[vertex] / width));
            let [first_column, _, last_column] = sorted(face.map(|vertex| place_in_order[vertex] % width));
            let is_on_two_rungs = middle_rung == first_rung || middle_rung == last_rung;
            let closes_loop = rungs > 2 && first_rung == 0 && last_rung == rungs - 1 && is_on_two_rungs;
            let is_in_one_cell = last_column == first_column + 1 && (last_rung == first_rung + 1 || closes_loop);
            if !is_in_one_cell {
                return None;
            }
            let [a, b, c] = face.map(|vertex| self.vertices[vertex]);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            normals[first_rung] += normal;
            normals[last_rung] += normal;
            faces_after_rung[if closes_loop { last_rung } else { first_rung }] += 1;
        }

        let closed = faces_after_rung[rungs - 1] > 0;
        let rows = if closed { rungs } else { rungs - 1 };
        let faces_per_row = 2 * (width - 1);
        let is_filled = faces_after_rung[..rows].iter().all(|faces| *faces >= faces_per_row);
        is_filled.then_some(GridFaces { normals, closed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::Random;

    #[test]
    fn a_ribbon_is_found_whatever_the_order_of_its_vertices() {
        let mut random = Random::new(9);
        for case in 0..100 {
            let rungs = random.integer(5, 30) as usize;
            let closed = case % 2 == 0;
            let centre = |rung: usize| Vec3::X.rotate_y(rung as f32 / rungs as f32 * std::f32::consts::TAU) * 10.0;
            let mut slots: Vec<u32> = (0..2 * rungs as u32).collect();
            for at in 2..slots.len() {
                slots.swap(at, random.integer(1, at as i64) as usize);
            }
            let mut positions = vec![Vec3::ZERO; 2 * rungs];
            for (at, slot) in slots.iter().enumerate() {
                positions[*slot as usize] = centre(at / 2) * [0.95, 1.05][at % 2];
            }
            let triangles: Vec<[u32; 3]> = (0..rungs - usize::from(!closed))
                .flat_map(|rung| [[1, 3, 2], [1, 2, 0]].map(|face| face.map(|n| slots[(2 * rung + n) % (2 * rungs)])))
                .collect();
            let path = MeshPath::of_mesh(&positions, &triangles, &[]).unwrap();
            assert_eq!((path.knots.len(), path.closed), (rungs, closed), "case {case}");
            assert!(path.knots[0].position.as_vec3().abs_diff_eq(centre(0), 1e-4), "case {case}");
            for knot in path.knots {
                assert!((knot.position.length() - 10.0).abs() < 1e-4, "case {case}");
                assert!(knot.up.unwrap().abs_diff_eq(DVec3::Y, 1e-4), "case {case}");
            }
        }
    }
}
