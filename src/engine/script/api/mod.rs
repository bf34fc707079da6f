//! The Lua API. Each function converts its arguments, borrows the world, and lets go of it before any Lua runs.

mod acting;
mod call;
mod casts;
mod director;
mod game;
mod handles;
mod input;
mod math;
mod math_type;
mod matrix;
mod nodes;
mod overlays;
mod register;
mod rigs;
mod scene;
mod sequences;
mod storage;
mod switch;
#[cfg(test)]
mod tests;
mod tween;
mod ui;
mod vector;
mod views;

use crate::engine::error::Result;
pub use call::Call;
pub use register::Api;

pub fn install(api: &Api) -> Result<()> {
    vector::install(api)?;
    matrix::install(api)?;
    math::install(api)?;
    scene::install(api)?;
    casts::install(api)?;
    nodes::install(api)?;
    views::install(api)?;
    tween::install(api)?;
    sequences::install(api)?;
    overlays::install(api)?;
    acting::install(api)?;
    director::install(api)?;
    storage::install(api)?;
    input::install(api)?;
    ui::install(api)?;
    game::install(api)?;
    rigs::install(api)?;
    switch::install(api)?;
    handles::install(api)
}
