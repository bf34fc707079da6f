//! Cuts an OBJ's faces, which may be concave, into triangles.

use glam::DVec2;

use crate::engine::error::{Result, ensure};
use crate::engine::limits;

/// A face's triangles, as three indices each into its list of corners. They wind the way that the face does.
pub fn triangulate(corners: &[[f64; 3]]) -> Result<Vec<usize>> {
    let count = corners.len();
    let fan = || (2..count).map(|corner| [0, corner - 1, corner]);
    let mut flat = Vec::new();
    if count == 3 || !earcut::utils3d::project3d_to_2d(corners, count, &mut flat) {
        return Ok(fan().flatten().collect());
    }

    // A fan will do if each of its triangles winds as the face does.
    let winding = fan().map(|triangle| signed_area(&flat, triangle)).sum::<f64>().signum();
    if fan().all(|triangle| signed_area(&flat, triangle) * winding >= 0.0) {
        return Ok(fan().flatten().collect());
    }

    ensure!(
        count <= limits::CONCAVE_CORNERS,
        "a concave face is over the limit of {} corners",
        limits::CONCAVE_CORNERS
    );
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(flat.iter().copied(), &[], &mut indices);
    let (triangles, _) = indices.as_chunks_mut();
    for triangle in triangles {
        if signed_area(&flat, *triangle) * winding < 0.0 {
            triangle.swap(1, 2);
        }
    }
    // A quad that crosses itself has no inside to find.
    let is_crossed_quad = count == 4 && indices.len() != 6;
    Ok(if is_crossed_quad { fan().flatten().collect() } else { indices })
}

/// Twice a triangle's area, which is negative if it winds clockwise.
fn signed_area(points: &[[f64; 2]], triangle: [usize; 3]) -> f64 {
    let [a, b, c] = triangle.map(|corner| DVec2::from(points[corner]));
    (b - a).perp_dot(c - a)
}
