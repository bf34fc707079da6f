//! What the mouse has done on the picture since the last turn, in order. Between two slow pictures that may be a whole drag.

use egui::{Order, PointerButton, Pos2, Rect, Ui};
use glam::{DVec2, DVec3};

use crate::engine::lens::CameraState;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stroke {
    Press {
        button: PointerButton,
        at: Pos2,
        is_double: bool,
    },
    /// With a button held.
    Drag {
        button: PointerButton,
        from: Pos2,
        to: Pos2,
    },
    Release(PointerButton),
}

#[derive(Default)]
pub struct Pointer {
    held: Option<(PointerButton, Pos2)>,
    /// When and where the last press was, unless it has become a drag. The next may make a double click of it.
    pressed: Option<(f64, Pos2)>,
}

impl Pointer {
    /// The strokes that began within `place`, where nothing lies over it.
    ///
    /// Whoever stops asking must start again with a new pointer, since this one would miss a release.
    pub fn strokes(&mut self, ui: &Ui, place: Rect) -> Vec<Stroke> {
        let (events, now) = ui.input(|input| (input.events.clone(), input.time));
        let is_bare =
            |at: Pos2| place.contains(at) && ui.ctx().layer_id_at(at).is_none_or(|it| it.order == Order::Background);
        let stroke = |event: egui::Event| match (event, self.held) {
            (egui::Event::PointerButton { pos: at, button, pressed: true, .. }, None) if is_bare(at) => {
                let is_double =
                    self.pressed.take().is_some_and(|(then, was)| now - then < 0.5 && was.distance(at) < 4.0);
                self.held = Some((button, at));
                self.pressed = (!is_double).then_some((now, at));
                Some(Stroke::Press { button, at, is_double })
            }
            (egui::Event::PointerButton { pressed: true, .. }, None) => {
                self.pressed = None;
                None
            }
            (egui::Event::PointerButton { button, pressed: false, .. }, Some((held, _))) if held == button => {
                self.held = None;
                Some(Stroke::Release(button))
            }
            // A hand shakes a little in a click.
            (egui::Event::PointerMoved(to), Some((button, from)))
                if self.pressed.is_none_or(|it| it.1.distance(to) > 3.0) =>
            {
                self.held = Some((button, to));
                self.pressed = None;
                Some(Stroke::Drag { button, from, to })
            }
            _ => None,
        };
        events.into_iter().filter_map(stroke).collect()
    }
}

/// A camera's picture, where it lies in the window.
pub struct Pane {
    pub state: CameraState,
    pub rect: Rect,
}

impl Pane {
    /// In 0..1 from the bottom left.
    pub fn screen(&self, at: Pos2) -> DVec2 {
        let share = (at - self.rect.min) / self.rect.size();
        DVec2::new(share.x.into(), 1.0 - f64::from(share.y))
    }

    /// None for what is behind the camera.
    pub fn show(&self, point: DVec3) -> Option<Pos2> {
        let at = self.state.to_screen(point);
        (at.z > self.state.optics.near).then(|| self.rect.lerp_inside(egui::vec2(at.x as f32, 1.0 - at.y as f32)))
    }

    pub fn ray(&self, at: Pos2) -> (DVec3, DVec3) {
        self.state.ray(self.screen(at))
    }

    /// Where the pointer is on a plane, unless it sees that too nearly edge on.
    pub fn on_plane(&self, at: Pos2, point: DVec3, normal: DVec3) -> Option<DVec3> {
        let (origin, way) = self.ray(at);
        let distance = (point - origin).dot(normal) / way.dot(normal);
        (way.dot(normal).abs() > 0.03 && distance > 0.0).then(|| origin + way * distance)
    }

    /// The metres that a point of the window stands for, at a place in the world.
    pub fn metres(&self, at: DVec3) -> f64 {
        2.0 * self.state.optics.half_height(-self.state.see(at).z) / f64::from(self.rect.height())
    }
}
