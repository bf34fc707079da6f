//! Choosing, moving and turning things in the outside view.

mod cross;
mod points;

use egui::{Color32, Painter, PointerButton, Pos2, Stroke as Pen, Ui};
use glam::{DQuat, DVec3};

use super::desk::Desk;
use super::player::Player;
use super::pointer::{Pane, Pointer, Stroke};
use crate::authoring::render::theme;
use crate::engine::error::Result;
use crate::engine::input::Owner;
use crate::engine::scene::{Body, Filter};
use crate::engine::value::{NodeId, Plain, Text, Value};
use crate::engine::world::World;
use cross::{Cross, GRIP, Grip};

/// How many cameras, lights and paths get a mark.
const MARKS: usize = 200;

#[derive(Default)]
pub struct Handles {
    pointer: Pointer,
    /// The chosen point of a path: the path's name, and its place from 0.
    point: Option<(Text, usize)>,
    drag: Option<Drag>,
}

struct Drag {
    grip: Grip,
    from: Pos2,
    /// As it was then, with the value that the drag changes.
    cross: Cross,
    property: &'static str,
    value: Value,
    has_moved: bool,
}

/// What the pointer has asked for, beside any drag.
pub enum Asked {
    Choose(NodeId),
    Open(NodeId),
}

/// What has no surface to click on.
fn marked(world: &World) -> impl Iterator<Item = NodeId> {
    let is_marked = |body: &Body| matches!(body, Body::Camera(_) | Body::Light(_) | Body::Path(_));
    world.scene.iter().filter(move |(_, node)| is_marked(&node.body)).map(|(id, _)| id).take(MARKS)
}

/// Where a node's handles are. A camera's are where it sees from.
fn place_of(world: &World, id: NodeId) -> DVec3 {
    world.state_of(id).map_or_else(|| world.scene.position(id), |state| state.position)
}

fn pick(world: &World, pane: &Pane, at: Pos2) -> Option<NodeId> {
    let gap = |id: NodeId| match points::line(world, pane, id) {
        Some(line) => cross::distance(&line, at) + 2.0,
        None => pane.show(place_of(world, id)).map_or(f32::MAX, |it| it.distance(at) - 3.0),
    };
    let mark = marked(world).map(|id| (gap(id), id)).filter(|it| it.0 < GRIP).min_by(|a, b| a.0.total_cmp(&b.0));
    let (origin, way) = pane.ray(at);
    let hit = || world.scene.cast(origin, origin + way * 1e4, 0.0, Filter { layers: u32::MAX, ignore: &[] })?.node;
    mark.map(|it| it.1).or_else(|| hit().map(|id| world.scene[id].part.as_ref().map_or(id, |part| part.model)))
}

impl Handles {
    fn point_of(&self, world: &World, id: NodeId) -> Option<usize> {
        self.point.as_ref().filter(|(name, _)| name == world.scene[id].name()).map(|it| it.1)
    }

    fn cross(&self, world: &World, id: NodeId) -> Option<Cross> {
        let node = world.scene.get(id)?;
        if node.path().is_some() {
            return Some(Cross { at: *points::all(world, id).get(self.point_of(world, id)?)?, rings: Vec::new() });
        }
        let turns_itself = node.aim.target().is_some() || node.camera().is_some_and(|it| it.stages().next().is_some());
        let tilts = (node.camera().is_some() || node.light().is_some()).then(|| world.scene.rotation(id) * DVec3::X);
        let rings = [Some(DVec3::Y), tilts].into_iter().flatten().filter(|_| !turns_itself).collect();
        Some(Cross { at: place_of(world, id), rings })
    }

    /// The box that "frame the selection" shows, as its centre and its size.
    pub fn extent(&self, world: &World, id: NodeId) -> (DVec3, f64) {
        let points = points::all(world, id);
        let bounds =
            if points.is_empty() { world.scene.bounds(id) } else { crate::engine::math::Bounds::around(points) };
        if bounds.is_empty() { (place_of(world, id), 2.0) } else { (bounds.centre(), bounds.size().length()) }
    }

    pub fn show(
        &mut self,
        ui: &Ui,
        pane: &Pane,
        chosen: Option<NodeId>,
        player: &mut Player,
        desk: &mut Desk,
    ) -> Option<Asked> {
        let mut chosen = chosen;
        let mut asked = None;
        for stroke in self.pointer.strokes(ui, pane.rect) {
            let done = match stroke {
                Stroke::Press { button: PointerButton::Primary, at, is_double } => {
                    asked = self.press(pane, at, is_double, chosen, player, desk);
                    chosen = if let Some(Asked::Choose(id)) = asked { Some(id) } else { chosen };
                    Ok(())
                }
                Stroke::Drag { to, .. } => chosen
                    .map_or(Ok(()), |id| self.drag(pane, (to, ui.input(|it| it.modifiers.command)), id, player, desk)),
                Stroke::Release(_) => {
                    match chosen {
                        Some(id) => self.release(id, player, desk),
                        None => self.drop_drag(desk),
                    }
                    Ok(())
                }
                Stroke::Press { .. } => Ok(()),
            };
            if let Err(error) = done {
                self.drop_drag(desk);
                player.notices.error(error);
            }
        }
        desk.refresh(player);
        let live = player.playback.world();
        let world = desk.preview().unwrap_or(&live);
        let hover = ui.input(|it| it.pointer.hover_pos());
        self.paint(&ui.painter_at(pane.rect), pane, world, chosen, hover);
        asked
    }

    fn press(
        &mut self,
        pane: &Pane,
        at: Pos2,
        is_double: bool,
        chosen: Option<NodeId>,
        player: &mut Player,
        desk: &mut Desk,
    ) -> Option<Asked> {
        let world = player.playback.world();
        let near = |id: NodeId| {
            points::all(&world, id).iter().position(|it| pane.show(*it).is_some_and(|it| it.distance(at) < GRIP + 2.0))
        };
        if let Some((id, point)) = chosen.and_then(|id| Some((id, near(id)?))) {
            self.point = Some((world.scene[id].name().clone(), point));
        }
        let held = chosen.and_then(|id| self.cross(&world, id)).and_then(|cross| Some((cross.grip(pane, at)?, cross)));
        let picked = if held.is_some() { chosen } else { pick(&world, pane, at) }?;
        if is_double && held.is_none() && !points::all(&world, picked).is_empty() {
            let name = world.scene[picked].name().clone();
            drop(world);
            self.point = points::add(pane, at, picked, player, desk).map(|point| (name, point));
            return None;
        }
        self.drag = held.filter(|_| !is_double).map(|(grip, cross)| {
            let node = &world.scene[picked];
            let owner = Owner::Node(world.scene[picked].name().clone());
            let has_rotation = Desk::made(player, &owner).is_some_and(|made| !made.options.field("rotation").is_nil());
            let property = match grip {
                Grip::Ring(_) if node.light().is_some() && !has_rotation => "direction",
                Grip::Ring(_) => "rotation",
                _ if node.path().is_some() => points::PROPERTY,
                _ if node.camera().is_some_and(|it| it.shot.is_some()) => "offset",
                _ => "position",
            };
            Drag { grip, from: at, cross, property, value: desk.get(&world, &owner, property), has_moved: false }
        });
        Some(if is_double { Asked::Open(picked) } else { Asked::Choose(picked) })
    }

    fn drag(
        &mut self,
        pane: &Pane,
        (to, snaps): (Pos2, bool),
        id: NodeId,
        player: &mut Player,
        desk: &mut Desk,
    ) -> Result<()> {
        let (Some(drag), point) = (&mut self.drag, self.point.as_ref().map_or(0, |it| it.1)) else { return Ok(()) };
        player.pause();
        let world = player.playback.world();
        let Some(node) = world.scene.get(id) else { return Ok(()) };
        let owner = Owner::Node(node.name().clone());
        if !std::mem::replace(&mut drag.has_moved, true) {
            let path = if drag.property == points::PROPERTY {
                points::path_to(player, &owner, point)
            } else {
                drag.property.into()
            };
            desk.check_drag(player, &owner, &path)?;
        }
        let Some((at, turn)) = drag.cross.dragged(pane, drag.grip, [drag.from, to], snaps) else { return Ok(()) };
        let (place, frame) =
            node.parent().map_or(Default::default(), |it| (world.scene.place(it), world.scene.rotation(it)));
        let value = match drag.property {
            "direction" => (turn * drag.value.to::<DVec3>()?).value(),
            "rotation" => (frame.inverse() * turn * frame * drag.value.to::<DQuat>()?).value(),
            "offset" => (drag.value.to::<DVec3>()? + world.scene.rotation(id).inverse() * (at - drag.cross.at)).value(),
            "position" => (drag.value.to::<DVec3>()? + place.inverse().transform_vector3(at - drag.cross.at)).value(),
            _ => points::moved(&world, id, point, at)?,
        };
        desk.set(&owner, drag.property, value);
        Ok(())
    }

    fn release(&mut self, id: NodeId, player: &mut Player, desk: &mut Desk) {
        match (self.drag.take().filter(|_| desk.has_draft()), &self.point) {
            (Some(drag), Some((_, point))) if drag.property == points::PROPERTY => {
                points::write(id, *point, player, desk)
            }
            (Some(_), _) => desk.keep(player),
            (None, _) => {}
        }
    }

    fn drop_drag(&mut self, desk: &mut Desk) {
        self.drag.take().into_iter().for_each(|_| desk.drop_draft());
    }

    /// Drops a drag, and forgets the button, whose release may not be seen.
    pub fn cancel(&mut self, desk: &mut Desk) {
        self.drop_drag(desk);
        self.pointer = Pointer::default();
    }

    /// Takes the chosen point out of its path.
    pub fn delete(&mut self, chosen: Option<NodeId>, player: &mut Player, desk: &mut Desk) {
        let point = chosen.and_then(|id| self.point_of(&player.playback.world(), id));
        if let Some((point, (name, _))) = point.zip(self.point.take()) {
            points::remove(&Owner::Node(name), point, player, desk);
        }
    }

    fn paint(&self, painter: &Painter, pane: &Pane, world: &World, chosen: Option<NodeId>, hover: Option<Pos2>) {
        let edge = Pen::new(1.5, Color32::BLACK);
        for id in marked(world) {
            let color = match &world.scene[id].body {
                _ if chosen == Some(id) => theme::ACCENT,
                Body::Light(_) => Color32::from_rgb(255, 240, 150),
                _ => Color32::from_rgb(127, 212, 255),
            };
            match points::line(world, pane, id) {
                Some(line) => drop(painter.line(line, Pen::new(2.5, color))),
                None => {
                    pane.show(place_of(world, id)).into_iter().for_each(|at| _ = painter.circle(at, 5.0, color, edge))
                }
            }
        }
        let Some(id) = chosen.filter(|id| world.scene.get(*id).is_some()) else { return };
        for at in points::all(world, id).into_iter().filter_map(|it| pane.show(it)) {
            painter.circle(at, 5.0, Color32::WHITE, edge);
        }
        if let Some(cross) = self.cross(world, id) {
            let lit = self.drag.as_ref().map(|drag| drag.grip).or_else(|| cross.grip(pane, hover?));
            cross.paint(painter, pane, lit);
        }
    }
}
