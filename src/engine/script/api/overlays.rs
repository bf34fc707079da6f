//! What `director` lays over the picture: fades, bars, subtitles and titles, and the shake of an impulse.

use super::{Api, Call};
use crate::engine::actions::{ActionKind, Impulse};
use crate::engine::error::{Result, ensure};
use crate::engine::math::Time;
use crate::engine::screen::CaptionKind;
use crate::engine::value::{ActionId, Kind, Range, Target};

const ASPECT: Kind = Kind::Optional(&Kind::Number(Range::new(0.01, 100.0, "a width over a height, such as 2.39")));

const DEFAULT_IMPULSE_STRENGTH: f64 = 1.0;
/// In metres.
const DEFAULT_IMPULSE_RADIUS: f64 = 10.0;
const DEFAULT_IMPULSE_SECONDS: f64 = 0.6;

pub fn install(api: &Api) -> Result<()> {
    api.function("director.fade", |call| {
        let opacity = call.get_as(0, "opacity", Kind::SHARE)?;
        let length = call.get::<Option<Time>>(1, "seconds")?.unwrap_or_default();
        let color = call.get(2, "color")?;
        call.world().fade(opacity, length, color)
    })?;
    api.function("director.letterbox", |call| {
        let aspect = call.get_as(0, "aspect", ASPECT)?;
        let length = call.get::<Option<Time>>(1, "seconds")?.unwrap_or_default();
        call.world().letterbox(aspect, length)
    })?;
    api.function("director.subtitle", |call| caption(call, CaptionKind::Subtitle))?;
    api.function("director.title", |call| caption(call, CaptionKind::Title))?;
    api.function("director.impulse", impulse)
}

fn caption(call: &Call, kind: CaptionKind) -> Result<ActionId> {
    let text = call.text(0, "text")?;
    let length = call.get(1, "seconds")?;
    let caption = call.world().caption(kind, text, length)?;
    // `check` and the timeline name the line of a caption.
    Ok(call.note_source_of(caption))
}

fn impulse(call: &Call) -> Result<ActionId> {
    let options = call.value(0)?;
    options.check_option_names(&["position", "strength", "duration", "radius"])?;
    let position = options.option::<Target>("position")?.map(|target| call.world().scene.locate(target));
    let strength = options.option("strength")?.unwrap_or(DEFAULT_IMPULSE_STRENGTH);
    let radius = options.option("radius")?.unwrap_or(DEFAULT_IMPULSE_RADIUS);
    ensure!(radius > 0.0, "radius: expected a number above 0, got {radius}");
    let length = options.option("duration")?.unwrap_or(Time::from_seconds(DEFAULT_IMPULSE_SECONDS));
    call.world().start(ActionKind::Impulse(Impulse { position, strength, radius }), Some(length))
}
