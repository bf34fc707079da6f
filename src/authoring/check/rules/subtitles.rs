//! `subtitle_too_fast`: a subtitle goes before it can be read.

use crate::engine::math::Time;

const MAX_CHARACTERS_PER_SECOND: f64 = 25.0;

pub fn too_fast(text: &str, length: Time) -> Option<String> {
    let count = text.chars().count() as f64;
    let seconds = length.seconds();
    // Its start and its end are known only to the tick.
    if count <= MAX_CHARACTERS_PER_SECOND * (seconds + Time::TICK.seconds()) {
        return None;
    }
    let tenths_needed = (count / MAX_CHARACTERS_PER_SECOND * 10.0).ceil();
    let needed = tenths_needed / 10.0;
    Some(format!("the subtitle has {count} characters in {seconds:.2} s; shorten it, or give it {needed:.1} s"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_is_enough_for_25_characters() {
        let second = Time::from_seconds(1.0);
        assert!(too_fast(&"é".repeat(26), second).unwrap().ends_with("give it 1.1 s"));
        assert_eq!(too_fast(&"é".repeat(25), second), None);
    }
}
