//! Makes true motion and true notches of what pointing devices report.

use glam::DVec2;

#[derive(Default)]
pub struct Mouse {
    /// Whether the device's reports of motion are in fact positions, as a tablet's or a remote desktop's are. The
    /// pointer's own steps then stand in for them.
    pub gives_positions: bool,
    /// A report that may be a position. The pointer's next step will tell.
    doubted: Option<DVec2>,
    /// In the display's pixels.
    pointer: Option<DVec2>,
    /// The last report, kept until the X server's duplicate of it has come and been dropped.
    echo: Option<DVec2>,
    /// Whether the wheel's next event is only the release of a button that stands for a notch.
    is_releasing: bool,
}

impl Mouse {
    /// Takes a report straight from the device, and gives the motion that is now certain.
    pub fn reported(&mut self, report: DVec2, has_echo: bool) -> DVec2 {
        if has_echo {
            self.echo = Some(report).filter(|report| self.echo != Some(*report));
            if self.echo.is_none() {
                return DVec2::ZERO;
            }
        }
        let earlier = self.settled();
        // No position is negative, and no hand moves this far between two reports.
        self.gives_positions = report.min_element() >= 0.0 && (self.gives_positions || report.max_element() > 2000.0);
        if self.gives_positions {
            return earlier;
        }
        self.doubted = Some(report).filter(|report| report.min_element() >= 0.0 && report.length() > 40.0);
        if self.doubted.is_some() { earlier } else { earlier + report }
    }

    /// Takes the pointer's place on the display, and gives the motion that is now certain. At an edge it is held back,
    /// and so tells nothing.
    pub fn pointed(&mut self, at: DVec2, is_at_edge: bool) -> DVec2 {
        let step = self.pointer.replace(at).map(|last| at - last);
        let is_position = |report: DVec2| {
            report.distance(at) < 2.0
                || (!is_at_edge && step.is_some_and(|step| report.length() > 8.0 * step.length() + 40.0))
        };
        self.gives_positions |= self.doubted.take_if(|report| is_position(*report)).is_some();
        if self.gives_positions { step.unwrap_or_default() } else { self.settled() }
    }

    /// A doubted report that no step of the pointer has followed is motion.
    pub fn settled(&mut self) -> DVec2 {
        self.doubted.take().unwrap_or_default()
    }

    pub fn left(&mut self) {
        self.pointer = None;
    }

    /// X11's buttons 4 to 7 stand for notches where a click is synthetic. winit makes a notch of both the press and
    /// the release. A real wheel comes as an axis, and not as these.
    pub fn x11_button(&mut self, button: u32, is_pressed: bool) {
        self.is_releasing = (4..=7).contains(&button) && !is_pressed;
    }

    /// Whether an event of the wheel is a notch.
    pub fn counts_notch(&mut self) -> bool {
        !std::mem::take(&mut self.is_releasing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The motion made of reports, each followed by where the pointer then is.
    fn motion(events: impl IntoIterator<Item = (DVec2, DVec2)>) -> DVec2 {
        let mut mouse = Mouse::default();
        mouse.pointed(DVec2::splat(500.0), false);
        let each = events.into_iter().map(|(report, at)| mouse.reported(report, false) + mouse.pointed(at, false));
        each.sum::<DVec2>() + mouse.settled()
    }

    #[test]
    fn positions_at_any_scale_become_the_pointers_own_steps() {
        for scale in [1.0, 2.5, 34.0] {
            let places = (1..=20).map(|n| DVec2::splat(500.0) + DVec2::new(3.0, -2.0) * f64::from(n));
            assert_eq!(motion(places.map(|at| (at * scale, at))), DVec2::new(60.0, -40.0));
        }
    }

    #[test]
    fn a_mouses_own_motion_is_kept_however_the_pointer_is_accelerated() {
        for gain in [0.25, 1.0, 3.0] {
            let flick = DVec2::new(90.0, 10.0);
            let events = (1..=5).map(|n| (flick, DVec2::splat(500.0) + flick * gain * f64::from(n)));
            assert_eq!(motion(events), flick * 5.0);
        }
    }

    #[test]
    fn a_synthetic_click_is_one_notch_and_a_real_wheel_loses_none() {
        let mut mouse = Mouse::default();
        let click = [true, false].map(|is_pressed| {
            mouse.x11_button(4, is_pressed);
            mouse.counts_notch()
        });
        assert_eq!((click, mouse.counts_notch(), mouse.counts_notch()), ([true, false], true, true));
    }
}
