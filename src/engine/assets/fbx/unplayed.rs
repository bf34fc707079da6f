//! Notes on what moves or hides things in an FBX, and is not played.

use std::collections::BTreeSet;

use ufbx::ElementType;

use super::{aim, lens, mesh};

/// The most things that one note names.
const NAMED: usize = 4;

/// The name of the node that holds an element, or else its own.
fn name_of(element: &ufbx::Element) -> String {
    let name = element.instances.first().map_or(&element.name, |node| &node.element.name);
    if name.is_empty() { "(unnamed)".into() } else { format!("'{name}'") }
}

fn is_played(element: &ufbx::Element, property: &str) -> bool {
    match element.type_ {
        ElementType::Node => property == "Visibility",
        ElementType::Camera => property == "Roll" || lens::is_played(property),
        ElementType::BlendChannel => property == "DeformPercent",
        ElementType::Mesh => {
            ufbx::as_mesh(element).into_iter().flat_map(mesh::channels).any(|it| mesh::morph_name(it) == property)
        }
        // ufbx mixes the layers as it bakes.
        ElementType::AnimLayer => true,
        _ => false,
    }
}

/// The properties that a take changes and that are not played. Those of the user's own making mean nothing here.
pub fn keyed_properties(scene: &ufbx::Scene, take: &ufbx::BakedAnim) -> Vec<String> {
    let mut names = Vec::new();
    for baked in &take.elements {
        let element = &scene.elements[baked.element_id as usize];
        for keys in baked.props.iter().filter(|keys| !keys.constant_value && !is_played(element, &keys.name)) {
            let property = element.props.find_prop(&keys.name);
            if !property.is_some_and(|it| it.flags.has_any(ufbx::PropFlags::USER_DEFINED)) {
                names.push(format!("{} of {}", keys.name, name_of(element)));
            }
        }
    }
    names
}

fn note(before: &str, names: impl IntoIterator<Item = String>, after: &str) -> Option<String> {
    let names = Vec::from_iter(BTreeSet::from_iter(names));
    let (named, others) = names.split_at(names.len().min(NAMED));
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    (!named.is_empty()).then(|| format!("{before} {}{more} {after}", named.join(", ")))
}

/// `keyed` is what [`keyed_properties`] has found in all the takes.
pub fn notes(scene: &ufbx::Scene, keyed: Vec<String>) -> Vec<String> {
    const BAKE: &str = "is not played; export with the animation baked";
    let constraints = scene.constraints.iter().filter(|it| it.active);
    let constrained = constraints.map(|it| name_of(it.node.as_ref().map_or(&it.element, |node| &node.element)));
    let plain = scene.nodes.iter().filter(|node| node.camera.is_none() && node.light.is_none());
    let aimed = plain.filter(|node| aim::target_of(node).is_some()).map(|node| name_of(&node.element));
    let meshes = |has: fn(&ufbx::Mesh) -> bool| {
        scene.meshes.iter().filter(move |mesh| has(mesh)).map(|mesh| name_of(&mesh.element))
    };
    let staged = scene.blend_channels.iter().filter(|morph| morph.keyframes.len() > 1);
    let notes = [
        note("its animation of", keyed, "is not played"),
        note("the constraint on", constrained.chain(aimed), BAKE),
        note("the control rig of", scene.characters.iter().map(|it| name_of(&it.element)), BAKE),
        note("the geometry cache of", meshes(|mesh| !mesh.cache_deformers.is_empty()), "is not played"),
        note("each skin but the first of", meshes(|mesh| mesh.skin_deformers.len() > 1), "is left out"),
        note("each in-between shape of the morph", staged.map(|it| name_of(&it.element)), "is left out"),
        note(
            "the NURBS surface",
            scene.nurbs_surfaces.iter().map(|it| name_of(&it.element)),
            "is left out; export it as a mesh",
        ),
        note(
            "of the levels of detail of",
            scene.lod_groups.iter().map(|it| name_of(&it.element)),
            "only the finest is drawn",
        ),
    ];
    notes.into_iter().flatten().collect()
}
