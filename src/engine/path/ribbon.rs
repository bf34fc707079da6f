//! The path that a mesh describes: a ribbon's centre line and front, or a polyline.
//!
//! A ribbon is a grid of vertices. One row across it is a *rung*.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, Vec3};

use super::Knot;
use crate::engine::error::{Result, ensure, invalid};

#[derive(Debug, Clone, PartialEq)]
pub struct MeshPath {
    pub knots: Vec<Knot>,
    pub closed: bool,
}

impl MeshPath {
    /// From triangles if there are any, else from edges.
    pub fn of_mesh(positions: &[Vec3], triangles: &[[u32; 3]], edges: &[[u32; 2]]) -> Result<MeshPath> {
        // Exporters split vertices for flat shading and seams. Their first appearances are in the author's order.
        let mut places = Vec::new();
        let mut known = HashMap::new();
        let weld = |position: &Vec3| {
            *known.entry((*position + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                places.push(position.as_dvec3());
                places.len() - 1
            })
        };
        let welded: Vec<usize> = positions.iter().map(weld).collect();
        let faces = triangles.iter().map(|corners| corners.map(|corner| welded[corner as usize]));
        let faces: Vec<[usize; 3]> = faces.filter(|[a, b, c]| a != b && b != c && a != c).collect();
        if !faces.is_empty() {
            return ribbon(&places, &faces);
        }
        let mut chains = chains(edges.iter().map(|ends| ends.map(|end| welded[end as usize])))?;
        ensure!(chains.len() < 2, "its edges make {} separate lines, and a path is one", chains.len());
        let (chain, closed) = chains.pop().ok_or_else(|| invalid!("it has no faces and no edges"))?;
        Ok(MeshPath { knots: chain.into_iter().map(|vertex| Knot::at(places[vertex])).collect(), closed })
    }
}

/// The runs that edges form, each from its lowest end, and whether each closes.
fn chains(edges: impl Iterator<Item = [usize; 2]>) -> Result<Vec<(Vec<usize>, bool)>> {
    let mut links: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (from, to) in edges.filter(|[a, b]| a != b).flat_map(|[a, b]| [(a, b), (b, a)]) {
        let others = links.entry(from).or_default();
        if !others.contains(&to) {
            others.push(to);
        }
        ensure!(others.len() <= 2, "it branches at vertex {}", from + 1);
    }
    let ends = links.iter().filter(|(_, others)| others.len() == 1).map(|(vertex, _)| (*vertex, false));
    let starts: Vec<(usize, bool)> = ends.chain(links.keys().map(|vertex| (*vertex, true))).collect();
    let mut found = Vec::new();
    for (start, closed) in starts {
        let mut chain = Vec::new();
        let mut next = Some(start);
        while let Some((vertex, others)) = next.and_then(|vertex| links.remove_entry(&vertex)) {
            chain.push(vertex);
            next = others.into_iter().filter(|other| links.contains_key(other)).min();
        }
        found.extend((!chain.is_empty()).then_some((chain, closed)));
    }
    Ok(found)
}

fn ribbon(places: &[DVec3], faces: &[[usize; 3]]) -> Result<MeshPath> {
    let count = places.len();
    let in_order: Vec<usize> = (0..count).collect();
    let mut widths = (2..=count / 2).take(63).filter(|width| count.is_multiple_of(*width));
    if let Some(outline) = widths.find_map(|width| grid(places, faces, &in_order, width)) {
        return Ok(outline);
    }
    // Edited by hand, a ribbon loses its order. One that is a single face wide can be found again from its rim.
    let mut uses: BTreeMap<[usize; 2], usize> = BTreeMap::new();
    for (a, b) in faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *uses.entry([a.min(b), a.max(b)]).or_default() += 1;
    }
    ensure!(uses.values().all(|faces| *faces <= 2), "three faces share an edge; a ribbon is one flat strip");
    let rims = chains(uses.iter().filter(|(_, faces)| **faces == 1).map(|(edge, _)| *edge))?;
    let rails = match &rims[..] {
        [] => return Err(invalid!("it is a closed solid; a path is a flat ribbon, or a line of edges")),
        [(rim, _)] => open_rails(rim, faces),
        [(left, _), (right, _)] => closed_rails(left, right, &uses, places),
        _ => return Err(invalid!("it is in several pieces or has holes; a ribbon is one strip")),
    };
    let mut orders = rails.into_iter().filter(|order| order.len() == count);
    orders.find_map(|order| grid(places, faces, &order, 2)).ok_or_else(|| {
        invalid!("its faces are not one strip of quads; bevel a curve with a straight line to make a ribbon")
    })
}

/// The ways in which one rim might be two rails, as vertices rung by rung.
fn open_rails(rim: &[usize], faces: &[[usize; 3]]) -> Vec<Vec<usize>> {
    let mut faces_at: HashMap<usize, usize> = HashMap::new();
    faces.iter().flatten().for_each(|vertex| *faces_at.entry(*vertex).or_default() += 1);
    // An end rung has a corner that only one triangle touches.
    let count = rim.len();
    let corners = (0..count).filter(|at| faces_at[&rim[*at]] == 1).take(2);
    let mut orders: Vec<Vec<usize>> = corners
        .flat_map(|at| [at + count, at + count - 1])
        .map(|at| {
            (0..count / 2).flat_map(|rung| [rim[(at + count - rung) % count], rim[(at + 1 + rung) % count]]).collect()
        })
        .collect();
    for order in &mut orders {
        if order.iter().position(|vertex| *vertex == rim[0]) >= Some(count / 2) {
            order.reverse();
        }
    }
    orders
}

/// The ways in which two closed rims might pair off, the shortest rungs first.
fn closed_rails(
    left: &[usize],
    right: &[usize],
    edges: &BTreeMap<[usize; 2], usize>,
    places: &[DVec3],
) -> Vec<Vec<usize>> {
    let count = right.len();
    let across = (0..count).filter(|at| edges.contains_key(&[left[0].min(right[*at]), left[0].max(right[*at])]));
    let mut orders: Vec<Vec<usize>> = (across.take(3).flat_map(|at| [(at, 1), (at, count - 1)]))
        .map(|(at, step)| left.iter().zip(0..).flat_map(|(l, rung)| [*l, right[(at + rung * step) % count]]).collect())
        .collect();
    let width = |order: &[usize]| order.chunks(2).map(|rung| places[rung[0]].distance(places[rung[1]])).sum::<f64>();
    orders.sort_by(|a, b| width(a).total_cmp(&width(b)));
    orders
}

/// The ribbon, if the faces fill the grid that `order` lists rung by rung.
fn grid(places: &[DVec3], faces: &[[usize; 3]], order: &[usize], width: usize) -> Option<MeshPath> {
    let rungs = order.len() / width;
    let mut cells = vec![(0, 0); places.len()];
    order.iter().enumerate().for_each(|(at, vertex)| cells[*vertex] = (at / width, at % width));
    let mut fronts = vec![DVec3::ZERO; rungs];
    let mut filled = vec![0; rungs];
    for face in faces {
        let span = |values: [usize; 3]| {
            (values.into_iter().fold(usize::MAX, usize::min), values.into_iter().fold(0, usize::max))
        };
        let rows = face.map(|vertex| cells[vertex].0);
        let (left, right) = span(face.map(|vertex| cells[vertex].1));
        let (first, last) = span(rows);
        let closes = rungs > 2 && (first, last) == (0, rungs - 1) && rows.iter().all(|row| [first, last].contains(row));
        if right != left + 1 || !(last == first + 1 || closes) {
            return None;
        }
        let [a, b, c] = face.map(|vertex| places[vertex]);
        [first, last].into_iter().for_each(|rung| fronts[rung] += (b - a).cross(c - a).normalize_or_zero());
        filled[if closes { last } else { first }] += 1;
    }
    let closed = filled[rungs - 1] > 0;
    if filled[..rungs - usize::from(!closed)].iter().any(|faces| *faces < 2 * (width - 1)) {
        return None;
    }
    let sides = |rung: usize| (places[order[rung * width]], places[order[rung * width + width - 1]]);
    let centre = |rung: usize| (sides(rung).0 + sides(rung).1) / 2.0;
    let mut ups: Vec<DVec3> = (0..rungs)
        .map(|rung| {
            let before = if closed { (rung + rungs - 1) % rungs } else { rung.saturating_sub(1) };
            let after = if closed { (rung + 1) % rungs } else { (rung + 1).min(rungs - 1) };
            // Square to the rung itself: a twisted quad's own normals are several degrees off.
            (sides(rung).1 - sides(rung).0).cross(centre(after) - centre(before)).normalize_or(DVec3::Y)
        })
        .collect();
    if ups.iter().zip(&fronts).map(|(up, front)| up.dot(*front)).sum::<f64>() < 0.0 {
        ups.iter_mut().for_each(|up| *up = -*up);
    }
    let knots = ups.into_iter().enumerate().map(|(rung, up)| Knot { up: Some(up), ..Knot::at(centre(rung)) });
    Some(MeshPath { knots: knots.collect(), closed })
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
            let outline = MeshPath::of_mesh(&positions, &triangles, &[]).unwrap();
            assert_eq!((outline.knots.len(), outline.closed), (rungs, closed), "case {case}");
            assert!(outline.knots[0].position.as_vec3().abs_diff_eq(centre(0), 1e-4), "case {case}");
            for knot in outline.knots {
                assert!((knot.position.length() - 10.0).abs() < 1e-4, "case {case}");
                assert!(knot.up.unwrap().abs_diff_eq(DVec3::Y, 1e-4), "case {case}");
            }
        }
    }
}
