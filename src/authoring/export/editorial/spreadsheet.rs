//! Writes the shot list as CSV.

use csv::{Terminator, WriterBuilder};

use crate::authoring::shot_list::{ListedShot, ShotList};
use crate::engine::error::{Error, Result, invalid};

const COLUMNS: [&str; 7] = ["shot", "camera", "first_frame", "last_frame", "focal_length", "dialogue", "source"];
/// Without it, Excel does not take the file for UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn csv(list: &ShotList) -> Result<Vec<u8>> {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::from(BYTE_ORDER_MARK));
    writer.write_record(COLUMNS).map_err(failed)?;
    for shot in &list.shots {
        writer.write_record(row(shot)).map_err(failed)?;
    }
    writer.into_inner().map_err(failed)
}

fn row(shot: &ListedShot) -> [String; COLUMNS.len()] {
    let focal_length = shot.lens.map(|millimetres| ((millimetres * 10.0).round() / 10.0).to_string());
    [
        text_cell(&shot.id),
        text_cell(&shot.camera),
        shot.frames.start.to_string(),
        (shot.frames.end - 1).to_string(),
        focal_length.unwrap_or_default(),
        text_cell(&shot.dialogue),
        text_cell(&shot.source.to_string()),
    ]
}

/// An apostrophe keeps a spreadsheet from running the cell as a formula.
fn text_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

fn failed<E>(_cause: E) -> Error {
    invalid!("cannot make the shot list")
}
