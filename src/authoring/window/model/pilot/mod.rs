//! Looking through a camera, and framing by hand. Each kind of camera takes a gesture in its own terms.

use egui::{PointerButton, Rect, Ui};
use glam::{DQuat, DVec2, DVec3};

use super::desk::Desk;
use super::player::Player;
use super::pointer::{Pointer, Stroke};
use crate::engine::error::{Error, Result, invalid};
use crate::engine::input::Owner;
use crate::engine::lens::CameraState;
use crate::engine::math::{portable, rotation, wrap_angle};
use crate::engine::value::{NodeId, Object, Plain, Range, Target, Text, Value, ViewId};
use crate::engine::world::World;

const DEGREES_A_POINT: f64 = 0.3;
/// What a notch of the wheel leaves of the picture's height.
const ZOOM: f64 = 0.92;

#[derive(Debug, Clone, Copy)]
pub enum Gesture {
    /// The picture's contents, by shares of the picture.
    Slide(DVec2),
    /// The camera round its subject, by degrees to its right and upward.
    Orbit(DVec2),
    /// The camera in its own axes, by shares of the distance to its subject.
    Fly(DVec3),
    /// Notches of the wheel.
    Zoom(f64),
}

pub struct Pilot {
    pub camera: Text,
    /// The camera, or the stage that places it.
    owner: Owner,
    /// Whether its own pose places it, and no shot or stage.
    is_posed: bool,
    pointer: Pointer,
    /// The last refusal, which a drag would otherwise repeat.
    told: Option<Error>,
}

/// One gesture's view of things, and the values that it comes to.
struct Hand<'a> {
    world: &'a World,
    id: NodeId,
    get: &'a dyn Fn(&str) -> Value,
    /// What its constructor was given.
    options: Value,
    state: CameraState,
}

type Writes = Vec<(&'static str, Value)>;

impl Pilot {
    pub fn new(world: &World, id: NodeId) -> Result<Pilot> {
        let name = world.scene[id].name().clone();
        let camera = world.scene.camera(id).ok_or_else(|| invalid!("it is no camera"))?;
        let has = |stage: &_, option: &str| world.has_property(Object::Stage(*stage), option);
        let placing = (1..=u8::MAX)
            .zip(&camera.rig)
            .find(|(_, it)| has(it, "azimuth") || has(it, "distance") || has(it, "frame"));
        let (owner, is_posed) = match placing {
            _ if camera.shot.is_some() => (Owner::Node(name.clone()), false),
            Some((place, _)) => (Owner::Stage(name.clone(), place), false),
            None => (Owner::Node(name.clone()), true),
        };
        Ok(Pilot { camera: name, owner, is_posed, pointer: Pointer::default(), told: None })
    }

    pub fn read_mouse(&mut self, ui: &Ui, rect: Rect, player: &mut Player, desk: &mut Desk) {
        for stroke in self.pointer.strokes(ui, rect) {
            let Stroke::Drag { button, from, to } = stroke else { continue };
            let moved = DVec2::new((to.x - from.x).into(), (from.y - to.y).into());
            let gesture = match button {
                PointerButton::Primary => Gesture::Slide(moved / DVec2::new(rect.width().into(), rect.height().into())),
                PointerButton::Secondary => Gesture::Orbit(-moved * DEGREES_A_POINT),
                _ => Gesture::Fly((-moved / f64::from(rect.height())).extend(0.0)),
            };
            self.take(gesture, player, desk);
        }
    }

    pub fn take(&mut self, gesture: Gesture, player: &mut Player, desk: &mut Desk) {
        desk.refresh(player);
        let Some((world, id)) = desk.preview().and_then(|world| Some((world, world.scene.find(&self.camera)?))) else {
            return;
        };
        let options = Desk::made(player, &self.owner).map(|made| made.options).unwrap_or_default();
        let state = world.shown(ViewId::MAIN);
        let hand = Hand { world, id, get: &|name| desk.get(world, &self.owner, name), options, state };
        let writes = if self.is_posed { hand.pose(gesture) } else { hand.framing(gesture) };
        let checked = writes.iter().try_for_each(|(name, _)| desk.check_drag(player, &self.owner, name));
        match checked {
            Ok(()) => writes.into_iter().for_each(|(name, value)| desk.set(&self.owner, name, value)),
            Err(error) if self.told.as_ref() == Some(&error) => {}
            Err(error) => player.notices.error(self.told.insert(error)),
        }
    }
}

impl Hand<'_> {
    fn number(&self, name: &str) -> Option<f64> {
        (self.get)(name).as_number()
    }

    fn vector(&self, name: &str) -> DVec3 {
        (self.get)(name).to().unwrap_or_default()
    }

    /// What the camera swings round.
    fn subject(&self) -> DVec3 {
        self.state.subject.unwrap_or(self.state.position + self.state.forward() * 6.0)
    }

    fn distance(&self) -> f64 {
        self.subject().distance(self.state.position).max(0.1)
    }

    /// A shot or a rig stage goes on following its actors, so it gets angles and sizes, and never a pose.
    fn framing(&self, gesture: Gesture) -> Writes {
        let state = &self.state;
        let is_shot = self.world.scene.camera(self.id).is_some_and(|it| it.shot.is_some());
        // A stage's offset is in the axes of its target, or of the world.
        let target =
            (self.get)("target").to::<Target>().ok().filter(|_| (self.get)("frame") != Value::Text("world".into()));
        let axes = target.map_or(DQuat::IDENTITY, |it| self.world.scene.heading_of(it).inverse()) * state.rotation;
        let shifted = |way: DVec3| ("offset", (self.vector("offset") + if is_shot { way } else { axes * way }).value());
        match gesture {
            Gesture::Slide(way) => match self.screen(way) {
                Some(screen) => vec![("screen", screen)],
                None if is_shot => self.framing(Gesture::Orbit(-way * 120.0)),
                None => vec![shifted(
                    -(way * DVec2::new(state.optics.aspect, 1.0) * 2.0 * state.optics.half_height(self.distance()))
                        .extend(0.0),
                )],
            },
            Gesture::Orbit(degrees) => {
                let azimuth = self.number("azimuth").map(|it| ("azimuth", wrap_angle(it + degrees.x).value()));
                let elevation =
                    self.number("elevation").map(|it| ("elevation", (it + degrees.y).clamp(-85.0, 85.0).value()));
                // What it has no angle for, its offset does.
                let rest = degrees * DVec2::new(f64::from(azimuth.is_none()), f64::from(elevation.is_none()));
                let offset =
                    (rest != DVec2::ZERO).then(|| shifted(rest.map(f64::to_radians).extend(0.0) * self.distance()));
                [azimuth.filter(|_| degrees.x != 0.0), elevation.filter(|_| degrees.y != 0.0), offset]
                    .into_iter()
                    .flatten()
                    .collect()
            }
            Gesture::Fly(way) => vec![shifted(way * self.distance())],
            Gesture::Zoom(notches) => {
                let share = portable::powf(ZOOM, notches);
                let scaled = |name: &'static str, by: f64, most: f64| {
                    Some((name, (self.number(name)? * by).clamp(0.02, most).value()))
                };
                let own =
                    scaled("size", share, 1e3).or(scaled("fill", 1.0 / share, 1.0)).or(scaled("distance", share, 1e6));
                vec![own.unwrap_or_else(|| shifted(DVec3::Z * (share - 1.0) * self.distance()))]
            }
        }
    }

    /// The points on screen of a framing that has any, moved along.
    fn screen(&self, way: DVec2) -> Option<Value> {
        let scene = &self.world.scene;
        let safe = self.world.screen.safe();
        let moved = |point: DVec2| (point + way / safe).clamp(DVec2::ZERO, DVec2::ONE).value();
        let seen = |point: DVec3| (self.state.to_screen(point).truncate() - 0.5) / safe + 0.5;
        let eyes = |side: &str| Some(seen(scene.eye_points((self.get)(side).to().ok()?).0));
        match (self.get)("screen") {
            Value::Nil if !(self.get)("left").is_nil() => {
                Some(Value::List(vec![moved(eyes("left")?), moved(eyes("right")?)]))
            }
            Value::Nil => self.number("size").map(|_| moved(seen(self.subject()))),
            given => given
                .to()
                .map(moved)
                .ok()
                .or_else(|| Some(Value::List(given.to::<Vec<DVec2>>().ok()?.into_iter().map(moved).collect()))),
        }
    }

    fn pose(&self, gesture: Gesture) -> Writes {
        let scene = &self.world.scene;
        let state = &self.state;
        let parent = scene[self.id].parent();
        let aim = (self.get)("aim").to::<Target>().ok();
        let (place, frame) = parent.map_or(Default::default(), |it| (scene.place(it), scene.rotation(it)));
        let position = place.transform_point3(self.vector("position"));
        let own = if aim.is_some() {
            scene.rotation(self.id)
        } else {
            frame * (self.get)("rotation").to::<DQuat>().unwrap_or_default()
        };
        let to = |position: DVec3| ("position", place.inverse().transform_point3(position).value());
        let turned = |degrees: DVec2| {
            let angles = rotation::to_euler(own);
            rotation::from_euler(DVec3::new((angles.x - degrees.y).clamp(-89.0, 89.0), angles.y + degrees.x, angles.z))
        };
        let facing = |turn: DQuat| ("rotation", (frame.inverse() * turn).value());
        let half = DVec2::new(state.optics.aspect, 1.0) * state.optics.half_height(self.distance());
        match (gesture, aim) {
            (Gesture::Slide(way), Some(aim)) => {
                let shift = own * -(way * 2.0 * half).extend(0.0);
                match aim {
                    Target::Point(point) => vec![("aim", (point + shift).value())],
                    node => vec![(
                        "aim_offset",
                        (self.vector("aim_offset") + scene.heading_of(node).inverse() * shift).value(),
                    )],
                }
            }
            (Gesture::Slide(way), None) => {
                vec![facing(turned((way * 2.0 * half / self.distance()).map(f64::to_degrees)))]
            }
            (Gesture::Orbit(degrees), _) => {
                let turn = turned(degrees);
                let centre =
                    if aim.is_some() { self.subject() } else { position + own * DVec3::NEG_Z * self.distance() };
                let moved = to(centre + turn * own.inverse() * (position - centre));
                [Some(moved), aim.is_none().then(|| facing(turn))].into_iter().flatten().collect()
            }
            (Gesture::Fly(way), Some(Target::Point(point))) => {
                let shift = own * way * self.distance();
                vec![to(position + shift), ("aim", (point + shift).value())]
            }
            (Gesture::Fly(way), _) => vec![to(position + own * way * self.distance())],
            (Gesture::Zoom(notches), _) => {
                let share = portable::powf(ZOOM, notches);
                let number = |name: &str| self.number(name).unwrap_or(1.0);
                vec![match () {
                    () if state.optics.slope == 0.0 => ("ortho_size", (number("ortho_size") * share).value()),
                    () if self.options.field("focal_length").is_nil() => {
                        ("fov", Range::FOV.clamp((number("fov") * share).min(150.0)).value())
                    }
                    () => ("focal_length", (number("focal_length") / share).clamp(2.0, 5000.0).value()),
                }]
            }
        }
    }
}
