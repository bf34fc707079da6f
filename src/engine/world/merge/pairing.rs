//! Finds the counterparts of nodes, views, textures and stages by their names.

use std::collections::{BTreeMap, BTreeSet};

use super::{Merge, ScriptSide};
use crate::engine::scene::Node;
use crate::engine::value::{NodeId, Object, Text, TextureId, ViewId};
use crate::engine::world::World;

/// What a thing is known by across a save. Things that share a key are paired in the order that they were made.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    /// A node that belongs to no other.
    Node(Text),
    /// A part of a model, or an actor's stand-in eyes, by its name. Also a stage of a camera's rig, by its kind.
    Within(NodeId, Text),
    View(Text),
    Texture(Text),
    /// A stage that is in no rig, by its kind.
    LooseStage(Text),
    /// A thing that the script gave no name, by its number in [`ScriptSide::labels`].
    Label(usize),
}

impl Key {
    fn of_node(node: &Node) -> Key {
        match holder_of(node) {
            Some(holder) => Key::Within(holder, node.name().clone()),
            None => Key::Node(node.name().clone()),
        }
    }
}

/// The model of a part, or the actor of stand-in eyes.
pub(super) fn holder_of(node: &Node) -> Option<NodeId> {
    match &node.part {
        Some(part) => Some(part.model),
        None if node.stands_for_eyes => node.parent(),
        None => None,
    }
}

struct Keyed {
    object: Object,
    key: Key,
}

/// The result's things that have no counterpart yet.
#[derive(Default)]
pub(super) struct Unpaired {
    /// Each list has its oldest thing last.
    by_key: BTreeMap<Key, Vec<Object>>,
}

impl Unpaired {
    /// Things that share a key must be added newest first.
    pub fn add(&mut self, key: Key, object: Object) {
        self.by_key.entry(key).or_default().push(object);
    }

    /// Takes the oldest thing that has a key.
    pub fn take(&mut self, key: &Key) -> Option<Object> {
        self.by_key.get_mut(key)?.pop()
    }
}

impl<'a> Merge<'a> {
    /// Pairs the two top levels' things. Returns those of the new one's that are left over.
    pub(super) fn pair_by_names(&mut self, side: &ScriptSide) -> Unpaired {
        for always_there in [Object::Environment, Object::Time, Object::View(ViewId::MAIN)] {
            self.counterparts.insert(always_there, always_there);
        }
        let [old_labels, new_labels] = side.labels;
        let mut unpaired = Unpaired::default();
        for Keyed { object, key } in keyed_things(self.new, new_labels).into_iter().rev() {
            unpaired.add(key, object);
        }
        for Keyed { object, key } in keyed_things(self.old, old_labels) {
            self.pair_by_key(object, key, &mut unpaired);
        }
        // A node that a handler made, and that the top level now makes instead, is the same node.
        for (id, node) in self.later_nodes() {
            self.pair_by_key(Object::Node(id), Key::of_node(node), &mut unpaired);
        }
        unpaired
    }

    /// The running world's nodes that were made after the top level.
    pub(super) fn later_nodes(&self) -> impl Iterator<Item = (NodeId, &'a Node)> + use<'a> {
        let first_later = self.old.scene.next_id();
        self.running.scene.iter().filter(move |(id, _)| *id >= first_later)
    }

    fn pair_by_key(&mut self, running: Object, mut key: Key, unpaired: &mut Unpaired) {
        if let Key::Within(holder, _) = &mut key {
            let Some(counterpart) = self.id(*holder) else { return };
            *holder = counterpart;
        }
        if let Some(result) = unpaired.take(&key) {
            self.counterparts.insert(running, result);
        }
    }
}

/// Everything in a world that is paired by a key. Each thing comes after the node that it is named within.
fn keyed_things(world: &World, labels: &BTreeMap<Object, usize>) -> Vec<Keyed> {
    let labelled_or = |object: Object, key: Key| match labels.get(&object) {
        Some(label) => Keyed { object, key: Key::Label(*label) },
        None => Keyed { object, key },
    };
    let mut things = Vec::new();
    for (id, node) in world.scene.iter() {
        things.push(labelled_or(Object::Node(id), Key::of_node(node)));
    }
    for id in world.views.ids().filter(|id| *id != ViewId::MAIN) {
        things.push(labelled_or(Object::View(id), Key::View(world.views[id].name.clone())));
    }
    for (index, texture) in (0..).zip(world.screen.textures()) {
        things.push(labelled_or(Object::Texture(TextureId(index)), Key::Texture(texture.name.clone())));
    }

    // A stage in a rig goes by its first camera and its kind, whatever its label.
    let mut in_a_rig = BTreeSet::new();
    for &camera_id in world.scene.cameras() {
        let Some(camera) = world.scene.camera(camera_id) else { continue };
        for id in camera.stages() {
            if in_a_rig.insert(id)
                && let Some(stage) = world.cameras.stage(id)
            {
                things.push(Keyed { object: Object::Stage(id), key: Key::Within(camera_id, stage.kind().into()) });
            }
        }
    }
    for (id, stage) in world.cameras.stages().filter(|(id, _)| !in_a_rig.contains(id)) {
        things.push(labelled_or(Object::Stage(id), Key::LooseStage(stage.kind().into())));
    }
    things
}
