//! The camera in one frame, in the terms that other programs use.

use crate::engine::lens::CameraState;
use crate::engine::math::portable;

/// Metres. The subject's distance is taken to be the first where there is no subject, and is never under the second.
const DEFAULT_SUBJECT_DISTANCE: f64 = 10.0;
const MIN_SUBJECT_DISTANCE: f64 = 0.1;
/// As an aperture closes to nothing its f-stop grows without bound, so that is held to this.
const MAX_F_STOP: f64 = 1000.0;

pub struct CameraKey {
    pub state: CameraState,
    /// In millimetres.
    pub sensor_height: f64,
    /// Whether there is a cut between the key before and this one.
    pub follows_cut: bool,
}

impl CameraKey {
    pub fn is_orthographic(&self) -> bool {
        self.state.optics.slope == 0.0
    }

    /// The depth at which a perspective lens is made to frame the same as an orthographic one.
    fn subject_distance(&self) -> f64 {
        match self.state.subject {
            Some(subject) => subject.distance(self.state.position).max(MIN_SUBJECT_DISTANCE),
            None => DEFAULT_SUBJECT_DISTANCE,
        }
    }

    /// Half the height that is shown at the subject's distance, in metres.
    pub fn half_height(&self) -> f64 {
        self.state.optics.half_height(self.subject_distance())
    }

    /// The vertical angle of view, in radians.
    pub fn fov(&self) -> f64 {
        2.0 * portable::atan(self.half_height() / self.subject_distance())
    }

    /// In millimetres.
    pub fn focal_length(&self) -> f64 {
        self.sensor_height * self.subject_distance() / (2.0 * self.half_height())
    }

    /// The depth that is sharp. With no depth of field it is the subject's, in case an artist turns that on later.
    pub fn focus_distance(&self) -> f64 {
        if self.state.aperture_diameter == 0.0
            && let Some(subject) = self.state.subject
        {
            let depth = -self.state.to_camera_space(subject).z;
            if depth > 0.0 {
                return depth;
            }
        }
        self.state.focus
    }

    /// None without depth of field.
    pub fn f_stop(&self) -> Option<f64> {
        let focal_length_in_metres = self.focal_length() / 1000.0;
        (self.state.aperture_diameter > 0.0)
            .then(|| (focal_length_in_metres / self.state.aperture_diameter).min(MAX_F_STOP))
    }
}
