//! Which of a model's bones, morphs and clips is which, by the names that common rigs give them.

use std::cell::OnceCell;

use glam::{DAffine3, DQuat, DVec3};

use super::{Clip, Model, Track, Travel};
use crate::engine::math::Bounds;
use crate::engine::value::Text;

/// Morphs that open a mouth, as Blender rigs, ARKit, Oculus visemes and VRM name them, less case and punctuation.
const MOUTHS: [&str; 10] =
    ["mouthopen", "openmouth", "jawopen", "visemeaa", "vrcvaa", "fclmtha", "vopen", "aa", "ah", "a"];

#[derive(Debug)]
pub struct Anatomy {
    pub head: Option<usize>,
    pub neck: Option<usize>,
    pub jaw: Option<usize>,
    /// Each morph's name, once however many meshes have it.
    pub morphs: Vec<Text>,
    pub mouth: Option<Text>,
    /// For each node: whether a skin or a gaze moves it, and its rotation in the model with no clip playing.
    pub is_bone: Vec<bool>,
    pub rest: Vec<DQuat>,
    /// Each node's place in the model with no clip playing.
    pub places: Vec<DAffine3>,
    /// A few nodes from all over the body, by which to tell where a clip has taken it.
    pub landmarks: Vec<usize>,
    /// Each of these is for a model whose up is Y, and for one whose up is Z.
    pub(super) skull: [OnceCell<Option<Bounds>>; 2],
    strides: Vec<[OnceCell<Option<f64>>; 2]>,
}

/// What a clip is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Idle,
    Walk,
    Run,
    Talk,
}

/// A name's words in lower case, without any prefix such as `mixamorig:`. `b_HeadTop_05` has `b`, `head` and `top`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut last = ' ';
    for letter in name.rsplit([':', '|']).next().unwrap_or(name).chars() {
        if !letter.is_alphabetic() || (letter.is_uppercase() && last.is_lowercase()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
        last = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

impl Role {
    pub fn fits(self, clip: &str) -> bool {
        let known: &[&str] = match self {
            Role::Idle => &["idle", "stand", "standing"],
            Role::Walk => &["walk", "walking"],
            Role::Run => &["run", "running"],
            Role::Talk => &["talk", "talking"],
        };
        words(clip).iter().any(|word| known.contains(&&**word))
    }
}

impl Anatomy {
    pub(super) fn of(model: &Model) -> Anatomy {
        let mut is_bone = vec![false; model.nodes.len()];
        let mut rest = Vec::<DQuat>::new();
        model.skins.iter().flat_map(|skin| &skin.joints).for_each(|(joint, _)| is_bone[*joint] = true);
        for node in &model.nodes {
            rest.push(node.parent.map_or(node.pose.rotation, |parent| rest[parent] * node.pose.rotation));
        }
        let is_named = |index: usize, word: &str| {
            let mut words = words(&model.nodes[index].name);
            words.retain(|word| !["root", "bone", "jnt", "joint", "bind", "def", "m", "x"].contains(&&**word));
            words.last().is_some_and(|last| last == word)
        };
        // A figure of rigid parts has no joints. Turning a skinned mesh's own node would do nothing.
        let find = |word: &str| {
            let named = (0..model.nodes.len()).filter(|at| model.nodes[*at].skin.is_none() && is_named(*at, word));
            named.filter(|at| model.nodes[*at].lens.is_none()).min_by_key(|at| !is_bone[*at])
        };
        // Rigify's head is the last of its spine. Its bone named `head` is a control, which moves no mesh.
        let exactly =
            |names: [&str; 2]| names.iter().find_map(|name| model.nodes.iter().position(|it| *it.name == **name));
        let rigify = exactly(["DEF-spine.006", "spine.006"]).filter(|at| is_bone[*at]);
        let is_deforming = rigify.is_some_and(|at| model.nodes[at].name.starts_with("DEF"));
        let head = model.declared_head.or(rigify.filter(|_| is_deforming)).or_else(|| find("head")).or(rigify);
        let jaw = find("jaw");
        let neck =
            head.and_then(|head| model.nodes[head].parent).filter(|parent| is_named(*parent, "neck") || head == rigify);
        let is_body =
            |at: &usize| if model.skins.is_empty() { !model.nodes[*at].mesh.is_empty() } else { is_bone[*at] };
        // Fingers and the bones of a face are many and small, and would outvote the rest.
        let mut body: Vec<usize> = (0..model.nodes.len()).filter(is_body).collect();
        body.sort_by_cached_key(|at| std::iter::successors(Some(*at), |at| model.nodes[*at].parent).count());
        let landmarks = if model.clips.is_empty() && model.skins.is_empty() {
            Vec::new()
        } else {
            body.into_iter().take(9).collect()
        };
        head.into_iter().for_each(|head| is_bone[head] = true);

        let mut seen = std::collections::BTreeSet::new();
        let morphs: Vec<Text> =
            model.nodes.iter().flat_map(|node| &*node.morphs).filter(|name| seen.insert(*name)).cloned().collect();
        let plain = |name: &str| words(name.rsplit('.').next().unwrap_or(name)).concat();
        let mouth = MOUTHS.iter().find_map(|known| morphs.iter().find(|name| plain(name) == *known)).cloned();
        let strides = vec![Default::default(); model.clips.len()];
        let skull = Default::default();
        Anatomy {
            head,
            neck,
            jaw,
            morphs,
            mouth,
            is_bone,
            rest,
            places: model.rest_places(),
            landmarks,
            skull,
            strides,
        }
    }
}

impl Model {
    /// The clip with the plainest name that fits.
    pub fn clip_for(&self, role: Role) -> Option<usize> {
        let fitting = (0..self.clips.len()).filter(|at| role.fits(&self.clips[*at].name));
        fitting.min_by_key(|at| words(&self.clips[*at].name).len())
    }

    /// The speed that a clip walks at, in the model's units: that of its travel, or else of its planted foot.
    pub fn stride(&self, clip: usize, up: DVec3) -> Option<f64> {
        const STEPS: usize = 32;
        *self.anatomy().strides[clip][usize::from(up == DVec3::Z)].get_or_init(|| {
            let clip = &self.clips[clip];
            if let Some(travel) = Travel::of(self, clip, up) {
                return Some(travel.at(clip, clip.duration) / clip.duration);
            }
            let interval = clip.duration / STEPS as f64;
            let poses: Vec<_> = (0..=STEPS).map(|step| self.positions_in(clip, step as f64 * interval)).collect();
            let moved = |step: usize, node: usize| {
                (poses[step + 1][node] - poses[step][node]).reject_from_normalized(up).length()
            };
            let travel: Vec<f64> =
                (0..self.nodes.len()).map(|at| (0..STEPS).map(|step| moved(step, at)).sum()).collect();
            // A rig's root lies lower than any foot, but stays where it is.
            let least = travel.iter().copied().fold(0.0, f64::max) / 3.0;
            let planted = |step: usize| {
                let moving = (0..self.nodes.len()).filter(|node| travel[*node] > least);
                moving
                    .min_by(|a, b| poses[step][*a].dot(up).total_cmp(&poses[step][*b].dot(up)))
                    .map(|foot| moved(step, foot))
            };
            let mut steps: Vec<f64> = (0..STEPS).filter_map(planted).collect();
            steps.sort_by(f64::total_cmp);
            steps
                .get(STEPS / 2)
                .map(|step| step / interval)
                .filter(|speed| *speed > 0.1 * self.rest_bounds().size().dot(up))
        })
    }

    /// Where each node is at a moment of a clip.
    fn positions_in(&self, clip: &Clip, time: f64) -> Vec<DVec3> {
        let (mut poses, mut value): (Vec<_>, _) = (self.nodes.iter().map(|node| node.pose).collect(), Vec::new());
        for channel in &clip.channels {
            channel.sample(time, &mut value);
            match channel.track {
                Track::Position => poses[channel.node].position = DVec3::from_slice(&value),
                Track::Rotation => poses[channel.node].rotation = DQuat::from_slice(&value),
                _ => {}
            }
        }
        self.places_with(poses).into_iter().map(|place| place.translation).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::assets::{Assets, Embedded, ModelNode};

    #[test]
    fn the_head_is_found_in_common_rigs() {
        let heads = ["Head", "mixamorig:Head", "mixamorigHead", "Bip01 Head", "b_Head_05", "DEF-head", "J_Bip_C_Head"];
        for head in heads.into_iter().chain(["CC_Base_Head", "head.x", "HEAD", "Head_M", "head_jnt"]) {
            let names = ["forehead", "HeadTop_End", "headlight", head, "Head_end"];
            let nodes = names.map(|name| ModelNode { name: name.into(), ..ModelNode::default() });
            assert_eq!(Model::new(nodes.into(), Vec::new(), Vec::new()).anatomy().head, Some(3), "{head}");
        }
    }

    #[test]
    fn a_stride_is_the_speed_that_its_clip_was_made_for() {
        let assets = Assets::new(std::rc::Rc::new(Embedded("assets/models")));
        for name in ["explorer.glb", "keeper.glb", "raptor.glb"] {
            let model = assets.model(name).unwrap();
            let stride = model.stride(model.clip_for(Role::Walk).unwrap(), DVec3::Y).unwrap();
            assert!((stride - 1.5).abs() < 0.1, "{name} walks at {stride}");
            assert_eq!(model.stride(model.clip_for(Role::Idle).unwrap(), DVec3::Y), None);
        }
    }
}
