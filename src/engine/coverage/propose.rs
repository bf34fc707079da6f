//! The set-ups that a crew would light for a moment of talk: a master, two-shots, and singles from each side.

use glam::{DVec2, DVec3};

use super::cast_measure::{CastMeasure, SetUp, front_of};
use super::{ShotNeeds, Talk};
use crate::engine::math::{rotation, wrap_angle};
use crate::engine::rig::{Framing, ShotSize};
use crate::engine::value::{NodeId, Plain, Value};
use crate::engine::world::World;

/// Each set-up so far, with what it shows at this moment if that is clear.
type Offers = Vec<(SetUp, Option<CastMeasure>)>;

/// The flaws that a set-up may have, without another being looked for.
const FINE: f64 = 0.3;
/// The degrees within which two set-ups of the same kind will do for each other.
const ALIKE: f64 = 14.0;
const MASTERS: usize = 3;

/// A single's size, the word for that, its factor in a tall picture, and its lenses in the order that they are tried.
const SINGLES: [(&str, &str, f64, [i64; 3]); 2] =
    [("medium", "medium", 1.3, [50, 35, 28]), ("close_up", "close", 1.6, [85, 50, 35])];

struct Crew<'a> {
    world: &'a mut World,
    cast: &'a [NodeId],
    offers: &'a mut Offers,
    is_tall: bool,
}

fn text(word: &str) -> Value {
    Value::Text(word.into())
}

fn fives(degrees: f64) -> i64 {
    (wrap_angle(degrees) / 5.0).round() as i64 * 5
}

/// Adds the set-ups that a moment lacks. This must be a copy of the world.
pub fn propose(world: &mut World, cast: &[NodeId], want: &ShotNeeds, offers: &mut Offers) {
    let shape = world.screen.size.as_dvec2() * world.screen.safe();
    let mut crew = Crew { world, cast, offers, is_tall: shape.x < shape.y };
    let Talk { speaker, listener } = want.talk;
    let pair: Vec<usize> =
        want.company.iter().copied().filter(|who| *who == speaker || Some(*who) == listener).collect();
    // Someone may be behind a wall.
    let fewer = (0..want.company.len()).filter(|at| !pair.contains(&want.company[*at])).take(4);
    let fewer = fewer.map(|at| [&want.company[..at], &want.company[at + 1..]].concat());
    [want.company.clone()].into_iter().chain(fewer).chain([pair.clone()]).any(|company| crew.masters(&company));
    for (who, other) in [(0, 1), (1, 0)].into_iter().filter_map(|(a, b)| Some((*pair.get(a)?, pair.get(b).copied()))) {
        other.into_iter().for_each(|other| crew.pair(who, other));
        [1.0, -1.0].into_iter().for_each(|side| crew.singles(who, other, side));
    }
}

impl Crew<'_> {
    fn name(&self, who: usize) -> &str {
        self.world.scene[self.cast[who]].name()
    }

    fn eyes(&self, who: usize) -> DVec3 {
        self.world.scene.eye_points(self.cast[who]).1
    }

    /// Whether a camera in this direction from a point would be on the wrong side of the script's own line.
    fn is_across(&self, place: DVec3) -> bool {
        let Some(ends) = self.world.cameras.living_line(&self.world.scene) else { return false };
        let [a, b] = ends.map(|end| self.world.scene.locate(end));
        (b - a).cross(DVec3::Y).dot(place - a) < 0.0
    }

    /// The first of some variants that is fine, or else the best that is clear.
    fn best_of(&mut self, variants: impl IntoIterator<Item = SetUp>) -> Option<(SetUp, CastMeasure)> {
        let mut best: Option<(SetUp, CastMeasure)> = None;
        for set_up in variants {
            let Some(seen) = super::try_out(self.world, &set_up, self.cast) else { continue };
            if self.is_across(seen.look.viewpoint.state.position) {
                continue;
            } else if seen.clutter <= 0.05 {
                return Some((set_up, seen));
            } else if best.as_ref().is_none_or(|(_, best)| seen.flaws() < best.flaws() - 0.05) {
                best = Some((set_up, seen));
            }
        }
        best
    }

    /// Adds the best variant, unless a set-up of that name already gives much the same picture.
    fn offer(&mut self, variants: impl IntoIterator<Item = SetUp>) {
        let Some((set_up, seen)) = self.best_of(variants) else { return };
        let serves = |(known, old): &(SetUp, Option<CastMeasure>)| {
            let is_alike = |old: &CastMeasure| {
                let [was, is] = [old, &seen].map(|it| &it.look.viewpoint.state);
                let sides =
                    |it: &CastMeasure| it.main.map(|who| it.look.viewpoint.state.to_screen(it.faces[who].eyes).x < 0.5);
                rotation::degrees_between(was.rotation, is.rotation) < ALIKE
                    && (sides(old), old.look.subjects.len()) == (sides(&seen), seen.look.subjects.len())
                    && old.flaws() <= seen.flaws().max(FINE) + 0.05
            };
            *known == set_up || (known.name == set_up.name && old.as_ref().is_some_and(is_alike))
        };
        if !self.offers.iter().any(serves) {
            self.offers.push((set_up, Some(seen)));
        }
    }

    /// Returns whether there is a clear shot of them all.
    fn masters(&mut self, company: &[usize]) -> bool {
        let worth = |seen: &CastMeasure| {
            let backs = company.iter().filter(|who| !seen.shows_face(**who)).count() as f64;
            seen.flaws() + backs / company.len() as f64 - seen.closeness
        };
        let shows_all =
            |seen: &&CastMeasure| seen.left_out(company) == 0.0 && seen.look.subjects.len() == company.len();
        let own = self.offers.iter().filter(|(it, _)| it.framing == Framing::Group);
        let known =
            own.filter_map(|(_, seen)| seen.as_ref().filter(shows_all)).map(CastMeasure::flaws).reduce(f64::min);
        if company.is_empty() || known.is_some_and(|flaws| flaws <= FINE) {
            return true;
        }
        let on: Vec<NodeId> = company.iter().map(|who| self.cast[*who]).collect();
        let fills = if self.is_tall { [0.85, 0.95] } else { [0.7, 0.85] };
        let lenses = [(35, 0), (28, 0), (24, 0), (24, 1), (20, 1), (16, 1)];
        let mut found = Vec::new();
        for (elevation, azimuth) in [8, 22].into_iter().flat_map(|up| (-11..=12).map(move |step| (up, 15 * step))) {
            // A high angle is for a crowd that cannot be seen otherwise.
            if elevation > 8 && azimuth == -165 && found.iter().any(|(_, seen): &(_, CastMeasure)| seen.flaws() <= FINE)
            {
                break;
            }
            let variant = |(lens, fill): (i64, usize)| {
                let options = [("on", on.value()), ("fill", fills[fill].value()), ("azimuth", Value::Integer(azimuth))];
                let high = (elevation > 8).then_some(("elevation", Value::Integer(elevation)));
                let options = options.into_iter().chain(high).chain([("focal_length", lens.value())]).collect();
                SetUp { framing: Framing::Group, name: "wide".into(), options }
            };
            found.extend(self.best_of(lenses.map(variant)));
        }
        found.retain(|(_, seen)| known.is_none_or(|flaws| seen.flaws() < flaws - 0.1));
        found.sort_by(|a, b| worth(&a.1).total_cmp(&worth(&b.1)));
        let first = self.offers.len();
        for (set_up, seen) in found {
            let turn = |other: &CastMeasure| {
                rotation::degrees_between(other.look.viewpoint.state.rotation, seen.look.viewpoint.state.rotation)
            };
            let added = &self.offers[first..];
            if added.len() < MASTERS && added.iter().flat_map(|it| &it.1).all(|other| turn(other) > 40.0) {
                self.offers.push((set_up, Some(seen)));
            }
        }
        known.is_some() || self.offers.len() > first
    }

    /// The two-shots that have `who` on the left, and the shots of `who` over each of the other's shoulders.
    fn pair(&mut self, who: usize, other: usize) {
        let [own, partner] = [who, other].map(|it| self.cast[it].value());
        let across = self.eyes(other) - self.eyes(who);
        let middle = self.eyes(who) + across / 2.0;
        let out = across.cross(DVec3::Y);
        // In a tall picture the two must stand one behind the other.
        let azimuths: &[i64] = if self.is_tall { &[55, -55] } else { &[0, 35, -35] };
        for azimuth in azimuths.iter().filter(|_| !self.is_across(middle + out)).collect::<Vec<_>>() {
            let name = format!("{} and {}", self.name(who), self.name(other));
            self.offer([50, 35, 28, 24].map(|lens: i64| {
                let turned = (*azimuth != 0).then(|| ("azimuth", azimuth.value()));
                let options = [("left", own.clone()), ("right", partner.clone())].into_iter().chain(turned);
                let options = options.chain((lens != 50).then(|| ("focal_length", lens.value()))).collect();
                SetUp { framing: Framing::Two, name: name.clone(), options }
            }));
        }
        for (side, way) in [("left", out), ("right", -out)] {
            let name = format!("{} over {}", self.name(who), self.name(other));
            let size = self.sized(who, 0);
            let options = [("on", own.clone()), ("from", partner.clone()), ("side", text(side))];
            let options = options.into_iter().chain(size).collect();
            let set_up = SetUp { framing: Framing::OverShoulder, name, options };
            let shorter =
                SetUp { options: [&set_up.options[..], &[("focal_length", 35i64.value())]].concat(), ..set_up.clone() };
            if !self.is_across(middle + way) {
                self.offer([set_up, shorter]);
            }
        }
    }

    /// A size by its name if that suits. A large head needs a larger number, and so do the shoulders in a tall picture.
    fn size(&self, who: usize, size: usize) -> Value {
        let (name, _, tall, _) = SINGLES[size];
        let scene = &self.world.scene;
        let actor = self.cast[who];
        let plain: ShotSize = text(name).to().unwrap_or(ShotSize::MEDIUM);
        let [named, own] = [scene.measure().proportions(actor), scene.measure().build(actor)]
            .map(|it| it.map_or(plain, |it| plain.suited(it)).0);
        let wanted = if self.is_tall { (own * tall).min(own.max(0.8)) } else { own };
        if wanted < 1.1 * named { text(name) } else { ((wanted * 20.0).round() / 20.0).value() }
    }

    /// The option for that, unless it is the default.
    fn sized(&self, who: usize, size: usize) -> Option<(&'static str, Value)> {
        Some(("size", self.size(who, size))).filter(|(_, size)| *size != text("medium"))
    }

    /// Singles from one side of an actor's look, with room in front of it.
    fn singles(&mut self, who: usize, other: Option<usize>, side: f64) {
        let scene = &self.world.scene;
        let eyes = self.eyes(who);
        let body = rotation::yaw_of(scene.heading(self.cast[who]));
        let azimuth_of = |way: DVec3| rotation::angles_of(body.inverse() * way).y;
        let face = azimuth_of(front_of(scene, self.cast[who]));
        let toward = other.map_or(face, |other| face + wrap_angle(azimuth_of(self.eyes(other) - eyes) - face));
        // Outside both the face and the partner, so that the look goes the partner's way; but never far round the head.
        let outer = if side > 0.0 { face.max(toward) } else { face.min(toward) };
        let angles =
            [outer + side * 25.0, toward + side * 25.0, outer + side * 40.0, outer + side * 55.0, face + side * 30.0];
        let mut azimuths: Vec<i64> = angles.into_iter().filter(|it| (it - face).abs() <= 70.0).map(fives).collect();
        azimuths.retain(|it| {
            let way = body * glam::DQuat::from_rotation_y((*it as f64).to_radians()) * DVec3::NEG_Z;
            !self.is_across(eyes + way * scene.height(self.cast[who]))
        });
        azimuths.dedup();
        for (index, (_, word, _, lenses)) in SINGLES.into_iter().enumerate() {
            let name = format!("{} {word}", self.name(who));
            let size = self.sized(who, index);
            let usual = self.size(who, index).to().map_or(50.0, ShotSize::focal_length);
            let on = self.cast[who].value();
            let room = if self.is_tall { 0.04 } else { 0.1 };
            self.offer(azimuths.iter().flat_map(|azimuth| lenses.map(|lens| (*azimuth, lens))).map(
                |(azimuth, lens)| {
                    // From the actor's left, it is seen to look to the picture's left.
                    let looks = wrap_angle(azimuth as f64 - face);
                    let across = 0.5 + room * if looks.abs() < 10.0 { side } else { looks.signum() };
                    let screen = DVec2::new(across, if index == 0 { 0.66 } else { 0.6 }).value();
                    let placed = [("azimuth", azimuth.value()), ("screen", screen)];
                    let options = [("on", on.clone())].into_iter().chain(size.clone()).chain(placed);
                    let lens = (lens as f64 != usual).then(|| ("focal_length", lens.value()));
                    SetUp { framing: Framing::Single, name: name.clone(), options: options.chain(lens).collect() }
                },
            ));
        }
    }
}
