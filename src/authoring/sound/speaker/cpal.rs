//! The sound device on Windows and macOS, through cpal.

use std::any::Any;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, StreamConfig};

/// Starts the default device, which calls `fill` for stereo samples at 48 kHz until the result is dropped. None if
/// there is no device.
pub fn start(_block_frames: u32, mut fill: impl FnMut(&mut [f32]) + Send + 'static) -> Option<Box<dyn Any>> {
    let device = cpal::default_host().default_output_device()?;
    // A device may refuse a size of buffer that it is given. Both systems choose about 10 ms, which is one block.
    let config = StreamConfig { channels: 2, sample_rate: 48_000, buffer_size: BufferSize::Default };
    // A device that fails while it plays falls silent, and the window goes on without it.
    let ignore_error = |_| {};
    let stream = device.build_output_stream(config, move |samples, _| fill(samples), ignore_error, None).ok()?;
    stream.play().ok()?;
    Some(Box::new(stream))
}
