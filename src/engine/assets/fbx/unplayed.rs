//! Notes for the user on what moves or hides things in an FBX, and is not played.

use std::collections::BTreeSet;

use ufbx::ElementType;

use super::{aim, lens, mesh};

/// The most things that one note names.
const MAX_NAMES: usize = 4;
const NOT_PLAYED: &str = "is not played";
const NOT_BAKED: &str = "is not played; export with the animation baked";
const LEFT_OUT: &str = "is left out";

/// The properties that a take changes and that are not played. Those of the user's own making mean nothing here.
pub fn keyed_properties(scene: &ufbx::Scene, take: &ufbx::BakedAnim) -> Vec<String> {
    let mut names = Vec::new();
    for baked in &take.elements {
        let element = &scene.elements[baked.element_id as usize];
        for keys in &baked.props {
            if keys.constant_value || is_played(element, &keys.name) {
                continue;
            }
            let property = element.props.find_prop(&keys.name);
            if !property.is_some_and(|property| property.flags.has_any(ufbx::PropFlags::USER_DEFINED)) {
                names.push(format!("{} of {}", keys.name, name_of(element)));
            }
        }
    }
    names
}

fn is_played(element: &ufbx::Element, property: &str) -> bool {
    match element.type_ {
        ElementType::Node => property == "Visibility",
        ElementType::Camera => property == "Roll" || lens::is_played(property),
        ElementType::BlendChannel => property == "DeformPercent",
        ElementType::Mesh => ufbx::as_mesh(element)
            .is_some_and(|source| mesh::morphs(source).any(|morph| mesh::morph_name(morph) == property)),
        // ufbx mixes the layers as it bakes.
        ElementType::AnimLayer => true,
        _ => false,
    }
}

/// `keyed` is what [`keyed_properties`] has found in all the takes.
pub fn notes(scene: &ufbx::Scene, keyed: Vec<String>) -> Vec<String> {
    let rigs = scene.characters.iter().map(|rig| name_of(&rig.element));
    let meshes = || scene.meshes.iter();
    let cached = meshes().filter(|mesh| !mesh.cache_deformers.is_empty()).map(|mesh| name_of(&mesh.element));
    let twice_skinned = meshes().filter(|mesh| mesh.skin_deformers.len() > 1).map(|mesh| name_of(&mesh.element));
    let staged =
        scene.blend_channels.iter().filter(|morph| morph.keyframes.len() > 1).map(|morph| name_of(&morph.element));
    let surfaces = scene.nurbs_surfaces.iter().map(|surface| name_of(&surface.element));
    let lod_groups = scene.lod_groups.iter().map(|group| name_of(&group.element));
    let notes = [
        note("its animation of", keyed, NOT_PLAYED),
        note("the constraint on", constrained_nodes(scene), NOT_BAKED),
        note("the control rig of", rigs, NOT_BAKED),
        note("the geometry cache of", cached, NOT_PLAYED),
        note("each skin but the first of", twice_skinned, LEFT_OUT),
        note("each in-between shape of the morph", staged, LEFT_OUT),
        note("the NURBS surface", surfaces, "is left out; export it as a mesh"),
        note("of the levels of detail of", lod_groups, "only the finest is drawn"),
    ];
    notes.into_iter().flatten().collect()
}

/// The names of the nodes that have a constraint, or that face a target though they are no camera or light.
fn constrained_nodes(scene: &ufbx::Scene) -> Vec<String> {
    let mut names = Vec::new();
    for constraint in scene.constraints.iter().filter(|constraint| constraint.active) {
        names.push(name_of(constraint.node.as_ref().map_or(&constraint.element, |node| &node.element)));
    }
    for node in &scene.nodes {
        if node.camera.is_none() && node.light.is_none() && aim::target_of(node).is_some() {
            names.push(name_of(&node.element));
        }
    }
    names
}

/// A sentence with the first few names between `before` and `after`. None if there are no names.
fn note(before: &str, names: impl IntoIterator<Item = String>, after: &str) -> Option<String> {
    let names = BTreeSet::from_iter(names);
    if names.is_empty() {
        return None;
    }
    let mut list = names.iter().take(MAX_NAMES).map(String::as_str).collect::<Vec<_>>().join(", ");
    if names.len() > MAX_NAMES {
        list += &format!(" and {} more", names.len() - MAX_NAMES);
    }
    Some(format!("{before} {list} {after}"))
}

/// The name of the node that holds an element, or else its own.
fn name_of(element: &ufbx::Element) -> String {
    let name = element.instances.first().map_or(&element.name, |node| &node.element.name);
    if name.is_empty() { "(unnamed)".into() } else { format!("'{name}'") }
}
