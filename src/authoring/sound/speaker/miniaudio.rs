//! The sound device on Linux and the BSDs, through miniaudio. It loads the system's own library as it runs, so it needs
//! no -dev package to build.

use std::any::Any;
use std::path::Path;

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

/// Starts the default device, which calls `fill` for stereo samples at 48 kHz until the result is dropped. None if
/// there is no device.
pub fn start(block_frames: u32, mut fill: impl FnMut(&mut [f32]) + Send + 'static) -> Option<Box<dyn Any>> {
    // miniaudio's own list ends in a device that plays nothing.
    let mut backends = vec![Backend::PulseAudio, Backend::Sndio];
    // ALSA prints pages of complaints if there is no card.
    if Path::new("/dev/snd").exists() {
        backends.push(Backend::Alsa);
    }
    let context = ContextBuilder::new().preferred_backends(backends).build().ok()?;

    let mut builder = DeviceBuilder::playback().f32();
    builder.context(&context).playback_channels(2).sample_rate(SampleRate::Sr48000).period_size_frames(block_frames);
    let mut device = builder.with_callback(move |_, samples| fill(samples)).ok()?;
    device.device_start().ok()?;
    Some(Box::new(device))
}
