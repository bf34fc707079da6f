//! A search tree over a mesh that bends, which need not be posed to be searched.
//!
//! A posed vertex is a weighted mean of where its joints would each put it. So the triangles in a ball at rest stay
//! within the ball round that one's copies under their joints, and a search poses only what it comes near.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec3};

use super::Primitive;
use crate::engine::math::Bounds;

/// The most triangles in a ball that is not divided.
const LEAF: usize = 4;
/// Stands for the node's own place, among a ball's joints.
const UNBOUND: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Limbs {
    balls: Vec<Ball>,
    /// One ball for the triangles that each joint has the most say in.
    roots: Vec<usize>,
    joints: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Debug)]
struct Ball {
    centre: DVec3,
    radius: f64,
    joints: Range<usize>,
    triangles: Range<usize>,
    halves: Option<[usize; 2]>,
}

/// Where a mesh's joints are, and its node.
pub struct Posture {
    pub joints: Vec<DAffine3>,
    pub place: DAffine3,
    /// For each joint and then the node, no less than the most that it lengthens anything by.
    stretches: Vec<f64>,
}

impl Posture {
    pub fn new(joints: Vec<DAffine3>, place: DAffine3) -> Posture {
        let stretch = |by: &DAffine3| ((by.matrix3.transpose() * by.matrix3).abs() * DVec3::ONE).max_element().sqrt();
        Posture { stretches: joints.iter().chain([&place]).map(stretch).collect(), joints, place }
    }
}

impl Limbs {
    pub(super) fn of(mesh: &Primitive) -> Limbs {
        let strongest = |corners: &[u32; 3]| {
            corners.iter().flat_map(|it| mesh.pulls(*it as usize)).max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
        };
        let mut groups = BTreeMap::<_, Vec<[u32; 3]>>::new();
        mesh.triangles().iter().for_each(|corners| groups.entry(strongest(corners)).or_default().push(*corners));
        let mut limbs = Limbs::default();
        limbs.roots = groups.values_mut().map(|triangles| limbs.add(mesh, triangles)).collect();
        limbs
    }

    fn add(&mut self, mesh: &Primitive, triangles: &mut [[u32; 3]]) -> usize {
        let at = |vertex: &u32| mesh.positions[*vertex as usize].as_dvec3();
        let bounds = Bounds::around(triangles.as_flattened().iter().map(at));
        let centre = bounds.centre();
        let first = self.triangles.len();
        let radius =
            triangles.as_flattened().iter().map(|it| at(it).distance_squared(centre)).fold(0.0, f64::max).sqrt();
        let halves = (triangles.len() > LEAF).then(|| {
            let middle = |corners: &[u32; 3]| corners.iter().map(at).sum::<DVec3>();
            let axis = Bounds::around(triangles.iter().map(middle)).size().max_position();
            let half = triangles.len() / 2;
            triangles.sort_by(|a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
            <[_; 2]>::from(triangles.split_at_mut(half)).map(|half| self.add(mesh, half))
        });
        let mut joints: Vec<u32> = match halves {
            Some(halves) => {
                halves.iter().flat_map(|it| &self.joints[self.balls[*it].joints.clone()]).copied().collect()
            }
            None => {
                self.triangles.extend_from_slice(triangles);
                let of = |vertex: &u32| {
                    let pulls = || mesh.pulls(*vertex as usize).map(|(joint, _)| joint as u32);
                    pulls().chain(pulls().next().is_none().then_some(UNBOUND)).collect::<Vec<_>>()
                };
                triangles.as_flattened().iter().flat_map(of).collect()
            }
        };
        joints.sort();
        joints.dedup();
        let range = self.joints.len()..self.joints.len() + joints.len();
        self.joints.extend(joints);
        self.balls.push(Ball { centre, radius, joints: range, triangles: first..self.triangles.len(), halves });
        self.balls.len() - 1
    }

    /// The centre and the radius of a ball's triangles as posed, if morphs move no vertex by more than `slack`.
    fn posed(&self, ball: usize, posture: &Posture, slack: f64) -> (DVec3, f64) {
        let ball = &self.balls[ball];
        let copies = self.joints[ball.joints.clone()].iter().map(|joint| {
            let joint = (*joint as usize).min(posture.joints.len());
            let centre = posture.joints.get(joint).unwrap_or(&posture.place).transform_point3(ball.centre);
            (centre, (ball.radius + slack) * posture.stretches[joint])
        });
        let both =
            |(a, own): (DVec3, f64), (b, other): (DVec3, f64)| ((a + b) / 2.0, own.max(other) + a.distance(b) / 2.0);
        copies.reduce(both).unwrap_or_default()
    }

    /// Balls that between them hold the whole mesh.
    pub fn outline(&self, posture: &Posture, slack: f64) -> Vec<(DVec3, f64)> {
        self.roots.iter().map(|root| self.posed(*root, posture, slack)).collect()
    }

    /// Visits the triangles that a search may meet, the nearer ones first.
    ///
    /// `entry` says how far along its way the search meets a ball. `visit` says how far it still has to look.
    pub fn search(
        &self,
        (posture, slack, outline): (&Posture, f64, &[(DVec3, f64)]),
        entry: impl Fn(DVec3, f64) -> Option<f64>,
        (mut limit, mut visit): (f64, impl FnMut([u32; 3]) -> f64),
    ) {
        let met = self.roots.iter().zip(outline).filter_map(|(root, ball)| Some((entry(ball.0, ball.1)?, *root)));
        let mut waiting: Vec<(f64, usize)> = met.collect();
        waiting.sort_by(|a, b| b.0.total_cmp(&a.0));
        while let Some((distance, ball)) = waiting.pop() {
            match &self.balls[ball] {
                _ if distance >= limit => {}
                Ball { halves: Some(halves), .. } => {
                    let [a, b] = halves.map(|half| {
                        let (centre, radius) = self.posed(half, posture, slack);
                        (entry(centre, radius).unwrap_or(f64::INFINITY), half)
                    });
                    waiting.extend(if a.0 < b.0 { [b, a] } else { [a, b] });
                }
                Ball { triangles, .. } => self.triangles[triangles.clone()].iter().for_each(|it| limit = visit(*it)),
            }
        }
    }
}
