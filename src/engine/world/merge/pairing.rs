//! Which thing in the new world is which in the running one, and copies of the later ones that go on.

use std::collections::{BTreeMap, BTreeSet};

use super::{Merge, ScriptSide};
use crate::engine::rig::{Scripted, Stage};
use crate::engine::scene::{Body, Node};
use crate::engine::value::{NodeId, Object, StageId, Text, TextureId, Value, ViewId};
use crate::engine::world::World;

/// A name, and what it is a name within. Things that share one are told apart by their order.
type Name = (Option<Object>, Text);

/// A part is named within its model, and stand-in eyes within their actor.
fn holder(node: &Node) -> Option<Object> {
    node.part.as_ref().map(|part| part.model).or(node.parent().filter(|_| node.stands_for_eyes)).map(Object::Node)
}

/// Everything in a world that a save matches by name, each after what it is named within.
///
/// An unnamed thing goes by its label, under a name that no script would give.
fn named(world: &World, labels: &BTreeMap<Object, usize>) -> Vec<(Object, Name)> {
    let label_of = |object: Object| labels.get(&object).map(|label| (None, Text::from(format!("\0{label}"))));
    let nodes = world.scene.iter().map(|(id, node)| (Object::Node(id), (holder(node), node.name().clone())));
    let views = world.views.ids().skip(1).filter_map(|id| Some((Object::View(id), world.views.get(id)?)));
    let textures = (0..).zip(world.screen.textures()).map(|(id, it)| (Object::Texture(TextureId(id)), it.name.clone()));
    let views = views.map(|(id, view)| (id, (Some(Object::View(ViewId::MAIN)), view.name.clone())));
    let textures = textures.map(|(id, name)| (id, (Some(Object::Environment), name)));

    // A stage is known by its kind and its camera, and comes in the order of that camera's rig.
    let mut seen = BTreeSet::new();
    let rigs = world.scene.cameras().iter().filter_map(|id| Some((*id, world.scene.camera(*id)?)));
    let rigged = rigs.flat_map(|(id, camera)| camera.stages().map(move |stage| (stage, Some(Object::Node(id)))));
    let loose = world.cameras.stages().map(|(id, _)| (id, Some(Object::Stage(StageId::default()))));
    let stages = rigged.chain(loose).filter(|(id, _)| seen.insert(*id));
    let stages =
        stages.filter_map(|(id, within)| Some((Object::Stage(id), (within, world.cameras.stage(id)?.kind().into()))));
    let with_label = |(object, name): (Object, Name)| match (object, &name) {
        (Object::Stage(_), (Some(Object::Node(_)), _)) => (object, name),
        _ => (object, label_of(object).unwrap_or(name)),
    };
    nodes.chain(views).chain(textures).chain(stages).map(with_label).collect()
}

impl Merge<'_> {
    pub fn pair_up(&mut self, side: &ScriptSide) {
        let ScriptSide { labels: [old_labels, new_labels], held, define, .. } = *side;
        let fixed = [Object::Environment, Object::Time, Object::View(ViewId::MAIN)];
        self.pairs.extend(fixed.map(|object| (object, object)));
        let mut free = BTreeMap::<Name, Vec<Object>>::new();
        named(self.new, new_labels)
            .into_iter()
            .rev()
            .for_each(|(object, name)| free.entry(name).or_default().push(object));
        self.pair_by_name(named(self.old, old_labels), &mut free);

        let first_later = self.old.scene.next_id();
        let running = self.running;
        let later = || running.scene.iter().filter(move |(id, _)| *id >= first_later);
        // A node that a handler made, and that the top level now makes instead, is the same node.
        self.pair_by_name(later().map(|(id, node)| (Object::Node(id), (holder(node), node.name().clone()))), &mut free);

        let kept = || held.iter().map(|object| Value::Object(*object));
        let roots = kept()
            .filter_map(|it| it.to::<NodeId>().ok())
            .chain(later().filter(|(_, node)| node.is_spawned).map(|(id, _)| id))
            .filter(|id| *id >= first_later && running.scene.get(*id).is_some())
            .map(|id| {
                let ancestors = std::iter::successors(Some(id), |id| running.scene[*id].parent());
                ancestors.take_while(|id| *id >= first_later).last().unwrap_or(id)
            });
        let roots: BTreeSet<NodeId> = roots.collect();
        let going_on: BTreeSet<NodeId> = roots.into_iter().flat_map(|root| running.scene.subtree(root)).collect();
        let first_copy = self.result.scene.next_id();
        for (id, node) in later().filter(|(id, node)| going_on.contains(id) || node.stands_for_eyes) {
            if self.id(id).is_none()
                && let Some(copy) = self.copy_node(node, &mut free)
            {
                self.pairs.insert(Object::Node(id), Object::Node(copy));
            }
        }
        // A node that is gone but still referred to gets a stand-in, which is destroyed at the end.
        let held = running.views.shown_cameras().chain(kept().filter_map(|it| it.to::<NodeId>().ok()));
        for id in held.filter(|id| running.scene.get(*id).is_none()) {
            if self.id(id).is_none() && id >= first_later {
                let stand_in = self.result.scene.add(Node::new(Text::default(), Body::Empty)).ok();
                self.pairs.extend(stand_in.map(|it| (Object::Node(id), Object::Node(it))));
            }
        }
        kept().for_each(|object| self.carry_canvas(&object));

        for (from, camera) in running.scene.cameras().iter().filter_map(|id| Some((*id, running.scene.camera(*id)?))) {
            let Some(to) = self.id(from) else { continue };
            camera.stages().for_each(|id| self.carry_stage(id, define));
            let shot = camera.shot.and_then(|shot| self.id(shot));
            self.result.scene.camera_mut(to).filter(|_| to >= first_copy).into_iter().for_each(|copy| copy.shot = shot);
        }
        kept().filter_map(|it| it.to().ok()).for_each(|id| self.carry_stage(id, define));
    }

    /// Copies a view or a texture, if it was made after the top level.
    fn carry_canvas(&mut self, value: &Value) {
        let Value::Object(from) = *value else { return };
        let copy = match from {
            _ if self.was_at_top(from) || self.object(from).is_some() => None,
            Object::View(id) => (self.running.views.get(id))
                .and_then(|view| self.result.views.push(view.name.clone()).ok().map(Object::View)),
            Object::Texture(id) => (self.running.screen.textures().get(id.index()))
                .and_then(|it| self.result.screen.add_texture(it.name.clone(), it.size).ok().map(Object::Texture)),
            _ => None,
        };
        self.pairs.extend(copy.map(|copy| (from, copy)));
    }

    /// Copies a stage, if it was made after the top level.
    fn carry_stage(&mut self, id: StageId, define: &dyn Fn(&str) -> Option<Scripted>) {
        let is_later = !self.was_at_top(Object::Stage(id)) && self.id(id).is_none();
        let stage = self.running.cameras.stage(id).filter(|_| is_later);
        let copy = stage.and_then(|stage| self.copy_stage(stage, define));
        self.pairs.extend(copy.map(|copy| (Object::Stage(id), Object::Stage(copy))));
    }

    fn pair_by_name(
        &mut self,
        things: impl IntoIterator<Item = (Object, Name)>,
        free: &mut BTreeMap<Name, Vec<Object>>,
    ) {
        for (object, (within, name)) in things {
            let within = match within {
                Some(Object::Node(id)) => self.id(id).map(|id| Some(Object::Node(id))),
                other => Some(other),
            };
            self.pairs
                .extend(within.and_then(|within| free.get_mut(&(within, name))?.pop()).map(|twin| (object, twin)));
        }
    }

    /// What the copy refers to is written over later, by its properties.
    fn copy_node(&mut self, node: &Node, free: &mut BTreeMap<Name, Vec<Object>>) -> Option<NodeId> {
        if let Some(Object::Node(holder)) = holder(node) {
            let holder = self.id(holder)?;
            if node.stands_for_eyes {
                return self.result.scene.eyes(holder).ok();
            }
            let Object::Node(part) = free.get_mut(&(Some(Object::Node(holder)), node.name().clone()))?.pop()? else {
                return None;
            };
            return Some(part);
        }
        if let Some(path) = node.path() {
            path.source.nodes().try_for_each(|id| self.id(id).map(drop))?;
        }
        let Some(model) = node.model() else { return self.result.scene.add(node.clone()).ok() };
        let id = self.result.scene.add_model(node.name().clone(), model.recipe.clone(), &self.result.assets).ok()?;
        for part in self.result.scene[id].model()?.parts.iter().rev() {
            let name = (Some(Object::Node(id)), self.result.scene[*part].name().clone());
            free.entry(name).or_default().push(Object::Node(*part));
        }
        Some(id)
    }

    fn copy_stage(&mut self, stage: &Stage, define: &dyn Fn(&str) -> Option<Scripted>) -> Option<StageId> {
        let copy = match stage.as_scripted() {
            Some(Scripted { name: Some(name), .. }) => Stage::scripted(define(name)?),
            _ => {
                // A target may be lost. Any other node that it names, it cannot do without.
                let needed = stage.options().enumerate().filter(|(_, (_, kind))| kind.required() == *kind);
                let mut values = needed.map(|(index, _)| stage.get(index, &self.running.scene));
                values.all(|value| self.carry(&value).is_some()).then(|| stage.clone())?
            }
        };
        self.result.cameras.push_stage(copy).ok()
    }
}
