//! Seeded randomness. The algorithms are fixed here because traces must not change with a dependency.

/// SplitMix64.
#[derive(Debug, Clone, PartialEq)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From `low` up to, but not including, `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// From `low` to `high`, both included.
    pub fn integer(&mut self, low: i64, high: i64) -> i64 {
        let span = u128::from(high.wrapping_sub(low) as u64) + 1;
        low.wrapping_add(((u128::from(self.bits()) * span) >> 64) as i64)
    }
}

/// Smooth noise within -1..1, with about one swing for each unit of `x`.
pub fn noise(x: f64, seed: u64) -> f64 {
    let cell = x.floor();
    let u = x - cell;
    // Each whole number has a height as well as a slope: with slopes alone, every seed would be 0 there.
    let corner = |step: i64| {
        let place = (cell as i64).wrapping_add(step) as u64;
        let mut random = Random::new(place.wrapping_mul(0xd1b5_4a32_d192_ed03) ^ Random::new(seed).bits());
        random.between(-0.5, 0.5) + random.between(-1.0, 1.0) * (u - step as f64)
    };
    super::lerp(corner(0), corner(1), u * u * u * (u * (6.0 * u - 15.0) + 10.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_gives_splitmix64s_published_first_value() {
        assert_eq!(Random::new(0).bits(), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn noise_is_bounded_and_smooth() {
        for step in -20_000..20_000 {
            let x = f64::from(step) * 0.013;
            assert!(noise(x, 3).abs() <= 1.0);
            assert!((noise(x + 1e-3, 3) - noise(x, 3)).abs() < 5e-3);
        }
        assert_ne!(noise(1.0, 1), noise(1.0, 2));
    }
}
