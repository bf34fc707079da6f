//! The bounds past which input is refused. docs/limits.md lists them for users.

/// Nodes alive at once, the parts of models included.
pub const NODES: usize = 200_000;
/// Levels of parents above a node.
pub const NODE_DEPTH: usize = 200;
pub const VIEWS: usize = 64;
pub const TEXTURES: usize = 64;
pub const STAGES: usize = 100_000;
/// Actions under way at once, tasks and handlers included.
pub const ACTIONS: usize = 50_000;
pub const PATH_POINTS: usize = 100_000;
/// Widgets, and gizmos, in one tick.
pub const DRAWN_PER_TICK: usize = 20_000;
/// Pixels along either side of a picture, an image or a texture.
pub const PICTURE_SIDE: u32 = 8192;
/// Pixels in all of a script's target textures together.
pub const TEXTURE_PIXELS: u64 = 1 << 27;
pub const FILE_BYTES: u64 = 512 << 20;
/// Vertices in one model.
pub const VERTICES: usize = 20_000_000;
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
/// Lua instructions for the top level, and for each tick.
pub const INSTRUCTIONS: i64 = 200_000_000;
pub const LUA_BYTES: usize = 256 << 20;
/// Seconds that a search for a sequence's end simulates before it gives up.
pub const SEARCH_SECONDS: u64 = 30 * 60;
/// Tables that `keep` holds.
pub const KEPT: usize = 10_000;

thread_local! {
    static EFFORT: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

/// Counts work whose size the caller cannot foresee, such as skinning for a cast, in Lua instructions' worth.
pub fn exert(effort: usize) {
    EFFORT.set(EFFORT.get().saturating_add(effort as u64));
}

/// The work counted since the last call.
pub fn take_effort() -> i64 {
    EFFORT.take().min(INSTRUCTIONS as u64) as i64
}
/// Links in a chain of cameras that read cameras, or of followers that carry paths, that are sure to settle in a tick.
pub const CHAIN: usize = 8;
