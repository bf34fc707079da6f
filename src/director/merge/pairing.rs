//! Which thing in the new world is which in the running one, and copies of the later ones that go on.

use std::collections::{BTreeMap, BTreeSet};

use super::Merge;
use crate::director::World;
use crate::rig::{Options, Scripted, Stage};
use crate::scene::Node;
use crate::value::{NodeId, Object, StageId, Text, TextureId, Value, ViewId};

/// A name, and what it is a name within. Things that share one are told apart by their order.
type Name = (Option<Object>, Text);

/// A part is named within its model, and stand-in eyes within their actor.
fn holder(node: &Node) -> Option<Object> {
    node.part.as_ref().map(|part| part.model).or(node.parent().filter(|_| node.stands_for_eyes)).map(Object::Node)
}

/// Everything in a world that a save matches by name, each after what it is named within.
fn named(world: &World) -> Vec<(Object, Name)> {
    let nodes = world.scene.iter().map(|(id, node)| (Object::Node(id), (holder(node), node.name().clone())));
    let views = (1..).zip(&world.views[1..]).map(|(id, view)| (Object::View(ViewId(id)), view.name.clone()));
    let textures =
        (0..).zip(&world.textures).map(|(id, texture)| (Object::Texture(TextureId(id)), texture.name.clone()));
    let views = views.map(|(id, name)| (id, (Some(Object::View(ViewId::MAIN)), name)));
    let textures = textures.map(|(id, name)| (id, (Some(Object::Environment), name)));

    // A stage is known by its kind and its camera, and comes in the order of that camera's rig.
    let mut seen = BTreeSet::new();
    let rigs = world.scene.cameras().iter().filter_map(|id| Some((*id, world.scene.camera(*id)?)));
    let rigged = rigs.flat_map(|(id, camera)| camera.stages().map(move |stage| (stage, Some(Object::Node(id)))));
    let loose = world.stages.iter().map(|(id, _)| (StageId(id), Some(Object::Stage(StageId(u32::MAX)))));
    let stages = rigged.chain(loose).filter(|(id, _)| seen.insert(*id));
    let stages = stages.filter_map(|(id, within)| Some((Object::Stage(id), (within, world.stage(id)?.kind().into()))));
    nodes.chain(views).chain(textures).chain(stages).collect()
}

impl Merge<'_> {
    pub(super) fn pair_up(&mut self, kept: &[Object], define: &dyn Fn(&str) -> Option<Scripted>) {
        let fixed = [Object::Environment, Object::View(ViewId::MAIN)];
        self.pairs.extend(fixed.map(|object| (object, object)));
        let mut free = BTreeMap::<Name, Vec<Object>>::new();
        named(self.new).into_iter().rev().for_each(|(object, name)| free.entry(name).or_default().push(object));
        self.pair_by_name(named(self.old), &mut free);

        let first_later = self.old.scene.next_id();
        let running = self.running;
        let later = || running.scene.iter().filter(move |(id, _)| *id >= first_later);
        // A node that a handler made, and that the top level now makes instead, is the same node.
        self.pair_by_name(later().map(|(id, node)| (Object::Node(id), (holder(node), node.name().clone()))), &mut free);

        let kept = || kept.iter().map(|object| Value::Object(*object));
        let roots = kept()
            .filter_map(|it| it.to::<NodeId>().ok())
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
        self.result.scene.settle(first_copy);

        for (from, camera) in running.scene.cameras().iter().filter_map(|id| Some((*id, running.scene.camera(*id)?))) {
            let Some(to) = self.id(from) else { continue };
            camera.stages().for_each(|id| self.carry_stage(id, define));
            let shot = camera.shot.and_then(|shot| self.id(shot));
            self.result.scene.camera_mut(to).filter(|_| to >= first_copy).into_iter().for_each(|copy| copy.shot = shot);
        }
        kept().filter_map(|it| it.to().ok()).for_each(|id| self.carry_stage(id, define));
    }

    /// Copies a stage, if it was made after the top level.
    fn carry_stage(&mut self, id: StageId, define: &dyn Fn(&str) -> Option<Scripted>) {
        let stage = self.running.stage(id).filter(|_| id.0 >= self.old.stages.end() && self.id(id).is_none());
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
        let asset = self.result.assets.model(&model.file).ok()?;
        let id = self.result.scene.add_model(node.name().clone(), model.file.clone(), asset).ok()?;
        for part in self.result.scene[id].model()?.parts.iter().rev() {
            let name = (Some(Object::Node(id)), self.result.scene[*part].name().clone());
            free.entry(name).or_default().push(Object::Node(*part));
        }
        Some(id)
    }

    fn copy_stage(&mut self, stage: &Stage, define: &dyn Fn(&str) -> Option<Scripted>) -> Option<StageId> {
        let mut options = stage.options.clone();
        let actors = match &mut options {
            Options::Scripted(scripted) => {
                return self.result.push_stage(Stage::new(Options::Scripted(define(scripted.name.as_ref()?)?))).ok();
            }
            Options::Shot(shot) => &mut shot.actors,
            Options::Group(group) => &mut group.targets,
            Options::Mix(mix) => &mut mix.cameras,
            Options::Track(track) => {
                track.path = Some(self.id(track.path?)?);
                &mut Vec::new()
            }
            _ => &mut Vec::new(),
        };
        *actors = self.id(std::mem::take(actors))?;
        self.result.push_stage(Stage::new(options)).ok()
    }
}
