//! Turns Lua's strings into [`Text`], without allocating for those that were seen lately.
//!
//! A script gives the same labels, keys and names of options in every tick.

use std::cell::RefCell;

use crate::engine::value::Text;

/// Several times the number of strings that a usual tick has.
const SLOTS: usize = 512;
/// A longer string is not kept, which bounds the cache's memory.
const MAX_BYTES: usize = 100;
/// Blocks of memory are aligned to this many bytes, so the lower bits of an address tell nothing.
const ALIGNMENT: usize = 16;

/// A string's address chooses its slot. The bytes are compared, so the address never changes an answer.
pub struct TextCache(RefCell<Vec<Option<Text>>>);

impl Default for TextCache {
    fn default() -> TextCache {
        TextCache(RefCell::new(vec![None; SLOTS]))
    }
}

impl TextCache {
    /// None if the bytes are not UTF-8.
    pub fn text(&self, bytes: &[u8]) -> Option<Text> {
        let slot = &mut self.0.borrow_mut()[bytes.as_ptr().addr() / ALIGNMENT % SLOTS];
        if let Some(text) = slot
            && text.as_bytes() == bytes
        {
            return Some(text.clone());
        }
        let text = Text::from(str::from_utf8(bytes).ok()?);
        if bytes.len() <= MAX_BYTES {
            *slot = Some(text.clone());
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_bytes_at_the_same_address_give_their_own_text() {
        let cache = TextCache::default();
        let mut random = fastrand::Rng::with_seed(1);
        let mut buffer = [b'a'; 2 * MAX_BYTES];
        for _ in 0..2000 {
            buffer[random.usize(..3)] = random.choice([b'a', b'b', 0xff]).unwrap();
            let bytes = &buffer[..random.choice([0, 2, 3, 2 * MAX_BYTES]).unwrap()];
            assert_eq!(cache.text(bytes).as_deref(), str::from_utf8(bytes).ok());
        }
    }
}
