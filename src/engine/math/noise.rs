//! Seeded randomness. The algorithms are fixed here because traces must not change with a dependency.

/// The SplitMix64 generator. Its constants are the published ones.
#[derive(Debug, Clone, PartialEq)]
pub struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random { state: seed }
    }

    /// The next 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From `low` up to, but not including, `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        // It takes as many bits as an f64 holds exactly.
        let top_bits = self.bits() >> (u64::BITS - f64::MANTISSA_DIGITS);
        low + (high - low) * top_bits as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
    }

    /// From `low` to `high`, both included.
    pub fn integer(&mut self, low: i64, high: i64) -> i64 {
        let count = u128::from(high.wrapping_sub(low) as u64) + 1;
        let offset = (u128::from(self.bits()) * count) >> u64::BITS;
        low.wrapping_add(offset as i64)
    }
}

/// Smooth noise within -1..1, with about one swing for each unit of `x`.
///
/// Each whole number has a random line through it, and the noise fades from one such line to the next.
pub fn noise(x: f64, seed: u64) -> f64 {
    /// A large odd number, which gives neighbouring whole numbers seeds that lie far apart.
    const SCATTER: u64 = 0xd1b5_4a32_d192_ed03;
    // This is `floor`, which on x86-64 would be a call.
    let toward_zero = x as i64;
    let floor = toward_zero.wrapping_sub(i64::from(x < toward_zero as f64));
    let u = (x - floor as f64).clamp(0.0, 1.0);
    let seed_bits = Random::new(seed).bits();
    let on_line_through = |above_floor: i64| {
        let whole = floor.wrapping_add(above_floor) as u64;
        let mut random = Random::new(whole.wrapping_mul(SCATTER) ^ seed_bits);
        // With a slope alone, every seed would give 0 at the whole numbers.
        let height = random.between(-0.5, 0.5);
        let slope = random.between(-1.0, 1.0);
        height + slope * (u - above_floor as f64)
    };
    // Perlin's quintic, whose first two derivatives are 0 at both ends.
    let fade = u * u * u * (u * (6.0 * u - 15.0) + 10.0);
    super::lerp(on_line_through(0), on_line_through(1), fade)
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
