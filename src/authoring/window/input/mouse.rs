//! Normalises mouse and wheel events, so that the rest of the window gets each motion and each notch exactly once.
//!
//! A tablet, a remote desktop or a virtual machine reports positions where a mouse reports motion, and winit does not
//! say which it is. The filter tells them apart by comparing the reports with the pointer's own steps.

use std::ops::RangeInclusive;

use glam::DVec2;

/// No hand moves this many pixels between two reports, so a larger report is a position.
const MAX_MOTION: f64 = 2000.0;
/// A report longer than this many pixels may be a position, so it waits for the pointer's next step.
const SUSPECT_MOTION: f64 = 40.0;
/// A report within this many pixels of the pointer's place is a position.
const SAME_PLACE: f64 = 2.0;
/// The system's pointer speed shortens a mouse's motion by at most this factor.
const MAX_POINTER_SLOWDOWN: f64 = 8.0;
/// The buttons that stand for the wheel on X11.
const X11_WHEEL_BUTTONS: RangeInclusive<u32> = 4..=7;

#[derive(Default)]
pub struct MouseFilter {
    /// Whether the device's reports are positions. The pointer's own steps then stand in for them.
    reports_positions: bool,
    /// A report that may be a position. The pointer's next step will tell.
    suspect_report: Option<DVec2>,
    /// In the display's pixels.
    pointer: Option<DVec2>,
    /// The last report, until the X server's duplicate of it has come and been dropped.
    expected_duplicate: Option<DVec2>,
    /// Whether the wheel's next event is only the release of a button that stands for a notch.
    is_wheel_button_released: bool,
}

/// No position is negative.
fn could_be_position(report: DVec2) -> bool {
    report.min_element() >= 0.0
}

impl MouseFilter {
    pub fn reports_positions(&self) -> bool {
        self.reports_positions
    }

    /// Takes a report straight from the device, and returns the motion that has become certain. `is_duplicated` says
    /// that each report comes twice.
    pub fn device_reported(&mut self, report: DVec2, is_duplicated: bool) -> DVec2 {
        if is_duplicated {
            if self.expected_duplicate.take() == Some(report) {
                return DVec2::ZERO;
            }
            self.expected_duplicate = Some(report);
        }
        let earlier_motion = self.flush();
        self.reports_positions =
            could_be_position(report) && (self.reports_positions || report.max_element() > MAX_MOTION);
        if self.reports_positions {
            return earlier_motion;
        }
        if could_be_position(report) && report.length() > SUSPECT_MOTION {
            self.suspect_report = Some(report);
            return earlier_motion;
        }
        earlier_motion + report
    }

    /// Takes the pointer's place on the display, and returns the motion that has become certain.
    pub fn pointer_moved(&mut self, place: DVec2, is_at_edge: bool) -> DVec2 {
        let step = self.pointer.map(|last_place| place - last_place);
        self.pointer = Some(place);
        if let Some(report) = self.suspect_report {
            // An edge stops the pointer, so a short step tells nothing there.
            let is_too_long_for_step = !is_at_edge
                && step.is_some_and(|step| report.length() > MAX_POINTER_SLOWDOWN * step.length() + SUSPECT_MOTION);
            if report.distance(place) < SAME_PLACE || is_too_long_for_step {
                self.suspect_report = None;
                self.reports_positions = true;
            }
        }
        if self.reports_positions { step.unwrap_or_default() } else { self.flush() }
    }

    /// Returns any suspect report as motion, since no step of the pointer has shown it to be a position.
    pub fn flush(&mut self) -> DVec2 {
        self.suspect_report.take().unwrap_or_default()
    }

    pub fn pointer_left(&mut self) {
        self.pointer = None;
    }

    /// A synthetic notch comes as a click of a wheel button, and winit makes a notch of both its press and its
    /// release. A real wheel comes as an axis, and not through here.
    pub fn x11_button(&mut self, button: u32, is_pressed: bool) {
        self.is_wheel_button_released = X11_WHEEL_BUTTONS.contains(&button) && !is_pressed;
    }

    /// Takes an event of the wheel, and returns whether it is a notch.
    pub fn accept_wheel_event(&mut self) -> bool {
        !std::mem::take(&mut self.is_wheel_button_released)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The motion made of reports, each followed by where the pointer then is.
    fn motion(events: impl IntoIterator<Item = (DVec2, DVec2)>) -> DVec2 {
        let mut mouse = MouseFilter::default();
        mouse.pointer_moved(DVec2::splat(500.0), false);
        let mut sum = DVec2::ZERO;
        for (report, place) in events {
            sum += mouse.device_reported(report, false);
            sum += mouse.pointer_moved(place, false);
        }
        sum + mouse.flush()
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
        let mut mouse = MouseFilter::default();
        mouse.x11_button(4, true);
        assert!(mouse.accept_wheel_event());
        mouse.x11_button(4, false);
        assert!(!mouse.accept_wheel_event());
        // A real wheel sends no button events.
        assert!(mouse.accept_wheel_event());
        assert!(mouse.accept_wheel_event());
    }
}
