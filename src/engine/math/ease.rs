//! Curves that take 0..1 to 0..1.

use std::rc::Rc;

use crate::engine::error::{Error, Result};

/// Penner's curves. Those that need a sine or a power are ours, since the crate takes these from the system.
mod standard {
    use std::f32::consts::{FRAC_PI_2, TAU};

    pub use simple_easing::*;

    use crate::engine::math::portable;

    macro_rules! mirrored {
        ($into:ident $out:ident $both:ident, $start:expr, $half:expr) => {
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

    fn wave(u: f32) -> f32 {
        1.0 - portable::cos(u * FRAC_PI_2)
    }

    fn growth(u: f32) -> f32 {
        portable::exp2(10.0 * u - 10.0)
    }

    fn spring(period: f32) -> impl Fn(f32) -> f32 {
        move |u| growth(u) * portable::cos((1.0 - u) * TAU / period)
    }

    mirrored!(sine_in sine_out sine_in_out, wave, wave);
    mirrored!(expo_in expo_out expo_in_out, growth, growth);
    mirrored!(elastic_in elastic_out elastic_in_out, spring(0.3), spring(0.45));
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
        let plain = PLAIN.into_iter().find(|(known, _)| *known == name).map(|(_, ease)| ease);
        plain
            .or_else(|| STANDARD.iter().position(|(known, _)| *known == name).map(Ease::Standard))
            .ok_or_else(|| Error::unknown("ease", name, PLAIN.iter().map(|e| e.0).chain(STANDARD.iter().map(|e| e.0))))
    }

    pub fn at(&self, u: f64) -> f64 {
        let u = u.clamp(0.0, 1.0);
        match self {
            Ease::Sampled(samples) => {
                let place = u * (samples.len() - 1) as f64;
                let index = (place as usize).min(samples.len() - 2);
                super::lerp(samples[index], samples[index + 1], place - index as f64)
            }
            _ if u == 0.0 || u == 1.0 => u,
            Ease::Linear => u,
            Ease::In => u * u,
            Ease::Out => u * (2.0 - u),
            Ease::InOut => smoothstep(u),
            Ease::Standard(index) => f64::from(STANDARD[*index].1(u as f32)),
            Ease::Bezier([x1, y1, x2, y2]) => {
                let curve = |a: f64, b: f64, t: f64| 3.0 * (1.0 - t) * t * ((1.0 - t) * a + t * b) + t * t * t;
                // Bisection, because Newton's method stalls where the curve is flat.
                let (low, high) = (0..48).fold((0.0, 1.0), |(low, high), _| {
                    let middle = (low + high) / 2.0;
                    if curve(*x1, *x2, middle) < u { (middle, high) } else { (low, middle) }
                });
                curve(*y1, *y2, (low + high) / 2.0)
            }
        }
    }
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
        for name in PLAIN.iter().map(|e| e.0).chain(STANDARD.iter().map(|e| e.0)) {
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
