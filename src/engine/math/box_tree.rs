//! A tree of boxes with four in each branch, which a search tests together and visits nearest first.

use std::ops::Range;

use glam::{DVec3, Vec3A, Vec4};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::Bounds;

/// More than rounding can put a test in single precision out by, as a share of the largest number in it.
pub const SINGLE_ROUNDING: f32 = 1e-5;
/// The index of the branch that all the others are below.
pub const ROOT: usize = 0;
/// Below this many levels a range is simply halved, which bounds the depth of a search's recursion.
const DEEPEST_UNEVEN_SPLIT: usize = 24;

/// Where some boxes in single precision lie.
#[derive(Debug, Clone, Copy, Default)]
pub struct Region {
    /// The point that they are given relative to.
    pub origin: DVec3,
    /// No coordinate of theirs is larger than this.
    pub extent: f64,
}

/// Four boxes in single precision. Each vector holds one axis of all four.
#[derive(Debug, Clone, Copy, Default)]
pub struct FourBoxes {
    pub centres: [Vec4; 3],
    pub half_sizes: [Vec4; 3],
}

impl FourBoxes {
    /// Sets the box in one of the four lanes, with room for rounding.
    pub fn set(&mut self, lane: usize, min: Vec3A, max: Vec3A) {
        let margin = SINGLE_ROUNDING * min.abs().max(max.abs()).max_element();
        for axis in 0..3 {
            self.centres[axis][lane] = (min[axis] + max[axis]) / 2.0;
            self.half_sizes[axis][lane] = (max[axis] - min[axis]) / 2.0 + margin;
        }
    }
}

/// What one of a branch's boxes holds.
#[derive(Debug, Clone, Copy)]
pub enum Child {
    /// An index into the list of boxes that the tree was built from.
    Item(u32),
    /// An index into [`BoxTree::branches`].
    Branch(u32),
}

#[derive(Debug, Clone, Copy)]
pub struct Branch {
    /// Relative to the origin of the tree's region.
    pub boxes: FourBoxes,
    children: [Child; 4],
    child_count: usize,
}

impl Branch {
    /// One for each lane that is in use.
    pub fn children(&self) -> &[Child] {
        &self.children[..self.child_count]
    }
}

#[derive(Debug, Default)]
pub struct BoxTree {
    region: Region,
    branches: Vec<Branch>,
}

impl BoxTree {
    /// Each branch holds a range of the list, so the tree is quick to search only if neighbours in the list lie near
    /// each other. [`spatial_order`] gives such an order.
    pub fn new(boxes: &[Bounds]) -> BoxTree {
        // The middle item is likely to lie among the others, however far away a few of them are.
        let Some(origin) = boxes.get(boxes.len() / 2).map(Bounds::centre) else { return BoxTree::default() };
        let relative = |point: DVec3| (point - origin).as_vec3a();
        let mut builder = Builder {
            boxes: boxes.iter().map(|item| Corners { min: relative(item.min), max: relative(item.max) }).collect(),
            later_boxes: vec![Corners::EMPTY; boxes.len()],
            branches: Vec::with_capacity(boxes.len() / 2),
        };
        let whole = builder.group(0..boxes.len());
        let extent = whole.corners.min.abs().max(whole.corners.max.abs()).max_element().into();
        builder.add_branch(whole, 0);
        builder.branches.shrink_to_fit();
        BoxTree { region: Region { origin, extent }, branches: builder.branches }
    }

    pub fn region(&self) -> &Region {
        &self.region
    }

    /// Each branch comes before those below it.
    pub fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// Visits the items whose boxes a search enters within the distance `limit`, the nearer ones first.
    ///
    /// `entries` is given a branch's index, its boxes and the limit, and says how far along its way the search enters each box.
    /// `visit` may lower the limit. Items that the search starts in come in the order of the list.
    #[inline]
    pub fn search(
        &self,
        limit: &mut f64,
        entries: impl Fn(usize, &FourBoxes, f32) -> Vec4,
        mut visit: impl FnMut(usize, &mut f64),
    ) {
        if !self.branches.is_empty() {
            self.search_branch(ROOT, limit, &entries, &mut visit);
        }
    }

    fn search_branch(
        &self,
        mut index: usize,
        limit: &mut f64,
        entries: &impl Fn(usize, &FourBoxes, f32) -> Vec4,
        visit: &mut impl FnMut(usize, &mut f64),
    ) {
        loop {
            let branch = &self.branches[index];
            let distances = entries(index, &branch.boxes, *limit as f32);
            let lanes_within = |limit: f64| distances.cmple(Vec4::splat(limit as f32)).bitmask();
            // A bit for each lane that has yet to be visited.
            let mut lanes = lanes_within(*limit) & ((1 << branch.child_count) - 1);
            loop {
                if lanes == 0 {
                    return;
                }
                let lane = nearest_lane(lanes, distances.as_ref());
                lanes &= !(1 << lane);
                match branch.children[lane] {
                    Child::Item(item) => visit(item as usize, limit),
                    // The last child needs no recursion.
                    Child::Branch(child) if lanes == 0 => {
                        index = child as usize;
                        break;
                    }
                    Child::Branch(child) => self.search_branch(child as usize, limit, entries, visit),
                }
                lanes &= lanes_within(*limit);
            }
        }
    }
}

/// Of the lanes whose bits are set, the first with the least distance.
#[inline]
fn nearest_lane(lanes: u32, distances: &[f32; 4]) -> usize {
    let lowest_of = |lanes: u32| lanes.trailing_zeros() as usize % 4;
    let without_lowest = |lanes: u32| lanes & (lanes - 1);
    let mut nearest = lowest_of(lanes);
    let mut others = without_lowest(lanes);
    while others != 0 {
        if distances[lowest_of(others)] < distances[nearest] {
            nearest = lowest_of(others);
        }
        others = without_lowest(others);
    }
    nearest
}

/// The indices of some boxes, in an order in which neighbours lie near each other.
pub fn spatial_order(boxes: impl Iterator<Item = Bounds>) -> Vec<usize> {
    let leaves = boxes.map(|bounds| Aabb::new(bounds.min, bounds.max)).enumerate();
    Bvh::from_iter(BvhBuildStrategy::Binned, leaves).leaves(|_| true).map(|leaf| leaf as usize).collect()
}

/// One box in single precision.
#[derive(Clone, Copy)]
struct Corners {
    min: Vec3A,
    max: Vec3A,
}

impl Corners {
    const EMPTY: Corners = Corners { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    fn union(self, other: Corners) -> Corners {
        Corners { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Half its area. The chance that a cast meets a box goes with that.
    fn area(self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// A range of the items, and the box round them.
#[derive(Clone)]
struct Group {
    items: Range<usize>,
    corners: Corners,
}

struct Builder {
    boxes: Vec<Corners>,
    /// Room for [`Builder::split`]: the box round each item and those after it in its group.
    later_boxes: Vec<Corners>,
    branches: Vec<Branch>,
}

impl Builder {
    fn group(&self, items: Range<usize>) -> Group {
        let corners = self.boxes[items.clone()].iter().copied().fold(Corners::EMPTY, Corners::union);
        Group { items, corners }
    }

    /// Adds a branch for a group, and then the branches below it. Returns its index.
    fn add_branch(&mut self, whole: Group, depth: usize) -> usize {
        let mut groups: [Group; 4] = std::array::from_fn(|_| whole.clone());
        let mut child_count = 1;
        while child_count < groups.len() {
            let divisible = (0..child_count).filter(|lane| groups[*lane].items.len() > 1);
            let cost_of = |lane: &usize| groups[*lane].corners.area() * groups[*lane].items.len() as f32;
            let Some(dearest) = divisible.max_by(|a, b| cost_of(a).total_cmp(&cost_of(b))) else { break };
            [groups[dearest], groups[child_count]] = self.split(groups[dearest].items.clone(), depth);
            child_count += 1;
        }
        groups[..child_count].sort_by_key(|group| group.items.start);

        let index = self.branches.len();
        self.branches.push(Branch { boxes: FourBoxes::default(), children: [Child::Item(0); 4], child_count });
        for (lane, group) in groups.into_iter().enumerate().take(child_count) {
            self.branches[index].boxes.set(lane, group.corners.min, group.corners.max);
            self.branches[index].children[lane] = match group.items.len() {
                1 => Child::Item(group.items.start as u32),
                _ => Child::Branch(self.add_branch(group, depth + 1) as u32),
            };
        }
        index
    }

    /// Divides a range where the sum, over both sides, of the area times the number of items is least.
    fn split(&mut self, items: Range<usize>, depth: usize) -> [Group; 2] {
        let Range { start, end } = items;
        let middle = start.midpoint(end);
        let halves = |builder: &Builder| [builder.group(start..middle), builder.group(middle..end)];
        if depth >= DEEPEST_UNEVEN_SPLIT || items.len() == 2 {
            return halves(self);
        }
        let mut later = Corners::EMPTY;
        for item in items.rev() {
            later = later.union(self.boxes[item]);
            self.later_boxes[item] = later;
        }
        // What any split costs if all the boxes are the same. They are then halved.
        let mut least_cost = later.area() * (end - start) as f32;
        let mut best = None;
        let mut earlier = Corners::EMPTY;
        for at in start + 1..end {
            earlier = earlier.union(self.boxes[at - 1]);
            let cost = earlier.area() * (at - start) as f32 + self.later_boxes[at].area() * (end - at) as f32;
            if cost < least_cost {
                least_cost = cost;
                best = Some(Group { items: start..at, corners: earlier });
            }
        }
        let Some(first) = best else { return halves(self) };
        let at = first.items.end;
        [first, Group { items: at..end, corners: self.later_boxes[at] }]
    }
}
