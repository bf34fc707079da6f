//! Which of a model's bones, morphs and clips is which, by the names that common rigs give them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use glam::{DAffine3, DQuat, DVec3};

use super::Model;
use super::names::{ClipRole, words};
use crate::engine::math::Bounds;
use crate::engine::value::Text;

/// Morphs that open a mouth, as Blender rigs, ARKit, Oculus visemes and VRM name them, less case and punctuation.
const MOUTH_MORPHS: [&str; 10] =
    ["mouthopen", "openmouth", "jawopen", "visemeaa", "vrcvaa", "fclmtha", "vopen", "aa", "ah", "a"];
/// Words that rigs add to a bone's name, which do not say what part of the body it is.
const FILLER_WORDS: [&str; 8] = ["root", "bone", "jnt", "joint", "bind", "def", "m", "x"];
/// Rigify's head is the last of its spine. Its bone named `head` is a control, which moves no mesh.
const RIGIFY_HEADS: [&str; 2] = ["DEF-spine.006", "spine.006"];
const MAX_LANDMARKS: usize = 9;

#[derive(Debug)]
pub struct Anatomy {
    pub head: Option<usize>,
    pub neck: Option<usize>,
    pub jaw: Option<usize>,
    /// Each morph's name, once however many meshes have it.
    pub morphs: Vec<Text>,
    /// The morph that opens the mouth.
    pub mouth: Option<Text>,
    /// For each node, whether it is a joint of a skin, or is the head.
    pub is_bone: Vec<bool>,
    /// For each node, whether it is the head or lies above it.
    pub carries_head: Vec<bool>,
    /// Each node's rotation at rest, in the model's space.
    pub rest_rotations: Vec<DQuat>,
    /// Each node's transform at rest, in the model's space.
    pub rest_transforms: Vec<DAffine3>,
    /// A few nodes from all over the body, by which to tell where a clip has taken it.
    pub landmarks: Vec<usize>,
    /// For each clip, whether its name says that it is an idle clip.
    pub is_idle_clip: Vec<bool>,
    /// The clip for each of [`ClipRole::ALL`].
    clips_for_roles: [Option<usize>; ClipRole::ALL.len()],
    pub(super) skull: CachedByUp<Option<Bounds>>,
    /// For each clip.
    pub(super) walk_speeds: Vec<CachedByUp<Option<f64>>>,
}

/// A measure that depends on whether the model's up is Y or Z, which the script says.
#[derive(Debug, Clone, Default)]
pub(super) struct CachedByUp<T> {
    y_up: OnceCell<T>,
    z_up: OnceCell<T>,
}

impl<T: Copy> CachedByUp<T> {
    pub fn get_or_measure(&self, up: DVec3, measure: impl FnOnce() -> T) -> T {
        let cell = if up == DVec3::Z { &self.z_up } else { &self.y_up };
        *cell.get_or_init(measure)
    }
}

impl Anatomy {
    pub(super) fn of(model: &Model) -> Anatomy {
        let mut is_joint = vec![false; model.nodes.len()];
        for joint in model.skins.iter().flat_map(|skin| &skin.joints) {
            is_joint[joint.node] = true;
        }

        let rigify_head = find_rigify_head(model, &is_joint);
        let deforming_head = rigify_head.filter(|node| model.nodes[*node].name.starts_with("DEF"));
        let head =
            model.declared_head.or(deforming_head).or_else(|| find_bone(model, &is_joint, "head")).or(rigify_head);
        let head_parent = head.and_then(|head| model.nodes[head].parent);
        let neck = head_parent.filter(|parent| is_named(model, *parent, "neck") || head == rigify_head);
        let jaw = find_bone(model, &is_joint, "jaw");
        let landmarks = find_landmarks(model, &is_joint);

        let mut is_bone = is_joint;
        let mut carries_head = vec![false; model.nodes.len()];
        if let Some(head) = head {
            is_bone[head] = true;
            for node in model.lineage(head) {
                carries_head[node] = true;
            }
        }
        let clip_words: Vec<Vec<String>> = model.clips.iter().map(|clip| words(&clip.name)).collect();
        let morphs = morph_names(model);
        Anatomy {
            head,
            neck,
            jaw,
            mouth: find_mouth(&morphs),
            morphs,
            is_bone,
            carries_head,
            rest_rotations: rest_rotations(model),
            rest_transforms: model.rest_transforms(),
            landmarks,
            is_idle_clip: clip_words.iter().map(|words| ClipRole::Idle.fits(words)).collect(),
            clips_for_roles: ClipRole::ALL.map(|role| find_clip(&clip_words, role)),
            skull: CachedByUp::default(),
            walk_speeds: vec![CachedByUp::default(); model.clips.len()],
        }
    }
}

impl Model {
    /// Of the clips whose names fit a role, the one with the fewest words.
    pub fn clip_for(&self, role: ClipRole) -> Option<usize> {
        self.anatomy().clips_for_roles[role as usize]
    }
}

/// `clip_words` has the words of each clip's name.
fn find_clip(clip_words: &[Vec<String>], role: ClipRole) -> Option<usize> {
    let fitting = (0..clip_words.len()).filter(|clip| role.fits(&clip_words[*clip]));
    fitting.min_by_key(|clip| clip_words[*clip].len())
}

/// Whether the last word of a node's name that means anything is `part`.
fn is_named(model: &Model, node: usize, part: &str) -> bool {
    let words = words(&model.nodes[node].name);
    words.iter().rfind(|word| !FILLER_WORDS.contains(&word.as_str())).is_some_and(|word| word == part)
}

/// The node that is named for a part of the body. A joint is preferred, but a figure of rigid parts has none.
fn find_bone(model: &Model, is_joint: &[bool], part: &str) -> Option<usize> {
    let candidates = (0..model.nodes.len()).filter(|index| {
        let node = &model.nodes[*index];
        // Turning a skinned mesh's own node would do nothing.
        node.skin.is_none() && node.lens.is_none() && is_named(model, *index, part)
    });
    candidates.min_by_key(|index| !is_joint[*index])
}

fn find_rigify_head(model: &Model, is_joint: &[bool]) -> Option<usize> {
    let node = RIGIFY_HEADS.into_iter().find_map(|name| model.nodes.iter().position(|node| &*node.name == name))?;
    is_joint[node].then_some(node)
}

/// The joints, or with no skin the meshes, that are nearest to the top of the tree. Fingers and the bones of a face are
/// many and small, and would outvote the rest.
fn find_landmarks(model: &Model, is_joint: &[bool]) -> Vec<usize> {
    let has_skin = !model.skins.is_empty();
    if !has_skin && model.clips.is_empty() {
        return Vec::new();
    }
    let is_of_body = |node: &usize| if has_skin { is_joint[*node] } else { !model.nodes[*node].mesh.is_empty() };
    let mut body: Vec<usize> = (0..model.nodes.len()).filter(is_of_body).collect();
    body.sort_by_cached_key(|node| model.lineage(*node).count());
    body.truncate(MAX_LANDMARKS);
    body
}

fn rest_rotations(model: &Model) -> Vec<DQuat> {
    let mut rotations: Vec<DQuat> = Vec::new();
    for node in &model.nodes {
        rotations.push(match node.parent {
            Some(parent) => rotations[parent] * node.pose.rotation,
            None => node.pose.rotation,
        });
    }
    rotations
}

fn morph_names(model: &Model) -> Vec<Text> {
    let mut seen = BTreeSet::new();
    let all = model.nodes.iter().flat_map(|node| node.morphs.iter());
    all.filter(|name| seen.insert(*name)).cloned().collect()
}

fn find_mouth(morphs: &[Text]) -> Option<Text> {
    let plain = |name: &str| words(name.rsplit('.').next().unwrap_or(name)).concat();
    MOUTH_MORPHS.into_iter().find_map(|known| morphs.iter().find(|name| plain(name) == known)).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::assets::ModelNode;

    #[test]
    fn the_head_is_found_in_common_rigs() {
        let heads = ["Head", "mixamorig:Head", "mixamorigHead", "Bip01 Head", "b_Head_05", "DEF-head", "J_Bip_C_Head"];
        for head in heads.into_iter().chain(["CC_Base_Head", "head.x", "HEAD", "Head_M", "head_jnt"]) {
            let names = ["forehead", "HeadTop_End", "headlight", head, "Head_end"];
            let nodes = names.map(|name| ModelNode { name: name.into(), ..ModelNode::default() });
            assert_eq!(Model::new(nodes.into(), Vec::new(), Vec::new()).anatomy().head, Some(3), "{head}");
        }
    }
}
