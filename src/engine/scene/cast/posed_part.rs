//! What a cast needs to know of how a model's part is posed. It is worked out once, and serves until the part moves.

use glam::DAffine3;

use crate::engine::assets::{MeshPose, Sphere};
use crate::engine::math::Bounds;
use crate::engine::scene::{Part, Scene};
use crate::engine::value::NodeId;

/// A rigid mesh is searched in the part's own space. A mesh that skin or morphs deform is searched in the world,
/// through bounding spheres.
pub struct PosedPart {
    pub posture: MeshPose,
    /// From the world to the part's own space. None if no mesh is rigid, or if the part is scaled flat.
    pub to_local: Option<DAffine3>,
    /// For each mesh, its outermost spheres. None for a mesh that is searched in local space.
    pub bounding_spheres: Vec<Option<Vec<Sphere>>>,
    /// The box round all the meshes, in the world.
    pub bounds: Bounds,
}

impl PosedPart {
    pub fn new(scene: &Scene, id: NodeId, part: &Part) -> PosedPart {
        let posture = MeshPose::new(joint_matrices(scene, part), scene.world_matrix(id));
        let meshes = &part.source().mesh;
        let has_rigid_mesh = meshes.iter().any(|mesh| !mesh.deforms(&posture.joints, &part.weights));
        let to_local = has_rigid_mesh.then(|| posture.place.inverse()).filter(|inverse| inverse.is_finite());

        let mut bounds = Bounds::EMPTY;
        let mut bounding_spheres = Vec::with_capacity(meshes.len());
        for mesh in meshes.iter() {
            if to_local.is_some() && !mesh.deforms(&posture.joints, &part.weights) {
                bounds = bounds.union(mesh.bounds().transformed(&posture.place));
                bounding_spheres.push(None);
                continue;
            }
            let spheres = mesh.sphere_tree().root_spheres(&posture, mesh.morph_displacement(&part.weights));
            for &Sphere { centre, radius } in &spheres {
                bounds = bounds.union(Bounds { min: centre - radius, max: centre + radius });
            }
            bounding_spheres.push(Some(spheres));
        }
        PosedPart { posture, to_local, bounding_spheres, bounds }
    }
}

/// The matrix of each joint of a part's skin. Going down the tree once is much quicker than going up from each joint.
fn joint_matrices(scene: &Scene, part: &Part) -> Vec<DAffine3> {
    if part.source().skin.is_none() {
        return Vec::new();
    }
    let Some(model) = scene.model_of(part) else { return Vec::new() };
    let model_matrix = scene.world_matrix(part.model);
    let mut matrices = Vec::<DAffine3>::with_capacity(model.parts.len());
    for (id, source) in model.parts.iter().zip(&part.asset.nodes) {
        let matrix = match scene.get(*id) {
            Some(node) if node.parent() == Some(model.parent_in_file(part.model, source)) => {
                let parent_matrix = source.parent.map_or(&model_matrix, |parent| &matrices[parent]);
                *parent_matrix * node.local().affine()
            }
            // The script has destroyed this part, or given it another parent.
            _ => scene.world_matrix(*id),
        };
        matrices.push(matrix);
    }
    part.asset.joint_matrices(part.source(), |joint| matrices[joint])
}
