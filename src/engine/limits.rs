//! The bounds past which input is refused. docs/limits.md lists them for users.

// A scene.

/// Nodes alive at once, the parts of models included.
pub const NODES: usize = 200_000;
/// Levels of parents above a node.
pub const NODE_DEPTH: usize = 200;
pub const VIEWS: usize = 64;
pub const TEXTURES: usize = 64;
/// Pixels in all of a script's target textures together.
pub const TEXTURE_PIXELS: u64 = 1 << 27;
/// Pixels along either side of a picture, an image or a texture.
pub const PICTURE_SIDE: u32 = 8192;
pub const STAGES: usize = 100_000;
/// Actions under way at once, tasks and handlers included.
pub const ACTIONS: usize = 50_000;
pub const PATH_POINTS: usize = 100_000;
/// Corners of an outline that confines a camera.
pub const OUTLINE: usize = 128;
/// Entries in one edit.
pub const CUTS: usize = 10_000;
/// Actors in a scene that is covered.
pub const CAST: usize = 24;
/// Widgets, and gizmos, in one tick.
pub const DRAWN_PER_TICK: usize = 20_000;
/// Links in a chain of cameras that read cameras, or of followers that carry paths, that are sure to settle in a tick.
pub const CHAIN: usize = 8;

// Files.

pub const FILE_BYTES: u64 = 512 << 20;
/// Hours in one sound, and in one mix. A WAV file of the mix can hold little more.
pub const SOUND_HOURS: u64 = 6;
/// Vertices in one model.
pub const VERTICES: usize = 20_000_000;
/// Corners of one face that is not convex, whose cutting into triangles takes more than linear time.
pub const CONCAVE_CORNERS: usize = 10_000;
/// Pixels in all of one model's images: sixteen 8K textures.
pub const MODEL_PIXELS: u64 = 1 << 30;

// A script's values.

/// Levels of tables within tables, in an option or a stored file.
pub const TABLE_DEPTH: usize = 64;
/// Entries in one option, or in one stored file.
pub const TABLE_ENTRIES: usize = 2_000_000;
/// Bytes in a name, a label or a subtitle.
pub const TEXT_BYTES: usize = 10_000;
/// The size of any number given to the world, so that products of several stay finite.
pub const MAGNITUDE: f64 = 1e12;
/// Seconds that one wait or action may last, so that sums of them fit the integer clock.
pub const SECONDS: f64 = 1e8;
/// Tables that `keep` holds.
pub const KEPT: usize = 10_000;

// Work and memory.

/// Lua instructions for the top level, and for each tick.
pub const INSTRUCTIONS: i64 = 200_000_000;
/// Lua instructions for each tick in a game, which must not wait long for an endless loop to be stopped.
pub const INSTRUCTIONS_IN_GAME: i64 = 20_000_000;
pub const LUA_BYTES: usize = 256 << 20;
/// Seconds that a search for a sequence's end simulates before it gives up.
pub const SEARCH_SECONDS: u64 = 30 * 60;
/// Seconds of play that a save replays, in order to run again the tick that an error has cut short.
pub const RETRY_SECONDS: f64 = 300.0;
/// Bytes, roughly, in the states that are kept so that a seek or a save need not simulate everything again.
pub const SHORTCUT_BYTES: usize = 128 << 20;

// A game.

/// Bytes in one line from a game.
pub const REQUEST_BYTES: usize = 1 << 20;
/// Values that a game has set.
pub const GAME_VALUES: usize = 10_000;
/// Events that one step sends to a game.
pub const SENT_PER_STEP: usize = 100_000;
/// Faults that wait to be reported. Further ones are dropped.
pub const FAULTS: usize = 100;
