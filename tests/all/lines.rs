//! Spoken lines: their ids, voices and subtitles.
