//! Easing curves. Each takes the share of a move's time that has passed to the share of its way that has been covered.

use std::rc::Rc;

use crate::engine::error::{Error, Result};

/// Penner's curves. Those that need a sine or a power are ours, since the crate takes these from the system.
mod standard {
    use std::f32::consts::{FRAC_PI_2, TAU};

    pub use simple_easing::*;

    use crate::engine::math::portable;

    /// Defines a curve's in, out and in-out forms. `$start` is its in form, and `$half` the first half of its in-out
    /// form.
    macro_rules! three_forms {
        ($into:ident, $out:ident, $both:ident, $start:expr, $half:expr) => {
            pub fn $into(u: f32) -> f32 {
                $start(u)
            }

            pub fn $out(u: f32) -> f32 {
                1.0 - $start(1.0 - u)
            }

            pub fn $both(u: f32) -> f32 {
                if u < 0.5 { $half(2.0 * u) / 2.0 } else { 1.0 - $half(2.0 - 2.0 * u) / 2.0 }
            }
        };
    }

    fn sine(u: f32) -> f32 {
        1.0 - portable::cos(u * FRAC_PI_2)
    }

    fn exponential(u: f32) -> f32 {
        portable::exp2(10.0 * u - 10.0)
    }

    /// A swing that grows exponentially. `period` is a share of the whole time.
    fn elastic(period: f32) -> impl Fn(f32) -> f32 {
        move |u| exponential(u) * portable::cos((1.0 - u) * TAU / period)
    }

    three_forms!(sine_in, sine_out, sine_in_out, sine, sine);
    three_forms!(expo_in, expo_out, expo_in_out, exponential, exponential);
    three_forms!(elastic_in, elastic_out, elastic_in_out, elastic(0.3), elastic(0.45));
}

/// 3u² - 2u³, held at 0 and 1 outside that range.
pub fn smoothstep(u: f64) -> f64 {
    let u = u.clamp(0.0, 1.0);
    u * u * (3.0 - 2.0 * u)
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Ease {
    Linear,
    In,
    Out,
    #[default]
    InOut,
    /// An index into [`STANDARD`].
    Standard(usize),
    /// x1, y1, x2, y2, as in CSS.
    Bezier([f64; 4]),
    /// A script's function at even steps, which keeps the world plain data.
    Sampled(Rc<[f64]>),
}

const PLAIN: [(&str, Ease); 4] =
    [("linear", Ease::Linear), ("in", Ease::In), ("out", Ease::Out), ("in_out", Ease::InOut)];

/// Lists each function with its own name.
macro_rules! named {
    ($($name:ident)*) => { &[$((stringify!($name), standard::$name)),*] };
}

const STANDARD: &[(&str, standard::EasingFn)] = named! {
    sine_in sine_out sine_in_out quad_in quad_out quad_in_out cubic_in cubic_out cubic_in_out
    quart_in quart_out quart_in_out quint_in quint_out quint_in_out expo_in expo_out expo_in_out
    circ_in circ_out circ_in_out back_in back_out back_in_out elastic_in elastic_out elastic_in_out
    bounce_in bounce_out bounce_in_out
};

impl Ease {
    pub fn named(name: &str) -> Result<Ease> {
        if let Some((_, ease)) = PLAIN.into_iter().find(|(known, _)| *known == name) {
            return Ok(ease);
        }
        let index = STANDARD.iter().position(|(known, _)| *known == name);
        index.map(Ease::Standard).ok_or_else(|| Error::unknown("ease", name, names()))
    }

    /// The share of the way that is covered at the share `u` of the time.
    pub fn at(&self, u: f64) -> f64 {
        let u = u.clamp(0.0, 1.0);
        match self {
            Ease::Sampled(samples) => between_samples(samples, u),
            // Every other curve ends exactly.
            _ if u == 0.0 || u == 1.0 => u,
            Ease::Linear => u,
            Ease::In => u * u,
            Ease::Out => u * (2.0 - u),
            Ease::InOut => smoothstep(u),
            Ease::Standard(index) => {
                let (_, curve) = STANDARD[*index];
                f64::from(curve(u as f32))
            }
            Ease::Bezier(handles) => bezier_y_at(handles, u),
        }
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    let plain = PLAIN.into_iter().map(|(name, _)| name);
    plain.chain(STANDARD.iter().map(|(name, _)| *name))
}

fn between_samples(samples: &[f64], u: f64) -> f64 {
    let position = u * (samples.len() - 1) as f64;
    let index = (position as usize).min(samples.len() - 2);
    super::lerp(samples[index], samples[index + 1], position - index as f64)
}

/// The y at which the cubic Bézier curve from (0, 0) to (1, 1) with these handles reaches `x`.
fn bezier_y_at(handles: &[f64; 4], x: f64) -> f64 {
    const BISECTIONS: usize = 48;
    let [x1, y1, x2, y2] = *handles;
    let coordinate =
        |first: f64, second: f64, t: f64| 3.0 * (1.0 - t) * t * ((1.0 - t) * first + t * second) + t * t * t;
    // Bisection, because Newton's method stalls where the curve is flat.
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if coordinate(x1, x2, middle) < x {
            low = middle;
        } else {
            high = middle;
        }
    }
    coordinate(y1, y2, (low + high) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_curves_are_the_usual_ones() {
        macro_rules! paired {
            ($($name:ident)*) => { [$([standard::$name, simple_easing::$name]),*] };
        }
        let pairs: [[standard::EasingFn; 2]; 9] = paired! {
            sine_in sine_out sine_in_out expo_in expo_out expo_in_out elastic_in elastic_out elastic_in_out
        };
        for ([ours, usual], u) in pairs.into_iter().flat_map(|pair| (1..64).map(move |n| (pair, n as f32 / 64.0))) {
            assert!((ours(u) - usual(u)).abs() < 2e-6, "at {u}: {} and {}", ours(u), usual(u));
        }
    }

    #[test]
    fn every_named_ease_runs_from_0_to_1_without_a_jump() {
        for name in names() {
            let ease = Ease::named(name).unwrap();
            assert_eq!((ease.at(0.0), ease.at(1.0)), (0.0, 1.0));
            for step in 0..2000 {
                let u = f64::from(step) / 2000.0;
                assert!((ease.at(u + 0.0005) - ease.at(u)).abs() < 0.04, "{name} at {u}");
            }
        }
    }

    #[test]
    fn a_bezier_with_handles_at_thirds_is_smoothstep() {
        let ease = Ease::Bezier([1.0 / 3.0, 0.0, 2.0 / 3.0, 1.0]);
        assert!((ease.at(0.3) - smoothstep(0.3)).abs() < 1e-12);
    }
}
