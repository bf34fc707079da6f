//! The sound device. Only this file names miniaudio, which loads the system's own library as it runs.

use std::any::Any;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use super::live::{BLOCK, Order, Stream};
use crate::engine::error::{Result, invalid};

/// Blocks that are mixed ahead of the device, so that a slow read of a file leaves no gap.
const BLOCKS_AHEAD: usize = 2;

type Block = [[f32; 2]; BLOCK];

/// An open sound device, and a thread that mixes for it.
pub struct Speaker {
    requests: Sender<Order>,
    /// Dropping it ends the mixing thread too.
    _device: Box<dyn Any>,
}

impl Speaker {
    pub fn open() -> Result<Speaker> {
        let (request_sender, request_receiver) = channel();
        let (block_sender, block_receiver) = sync_channel::<Block>(BLOCKS_AHEAD);

        // The device must never wait, so a block that is late is played as silence.
        let blocks = std::iter::repeat_with(move || block_receiver.try_recv().unwrap_or([[0.0; 2]; BLOCK]));
        let mut samples = blocks.flatten().flatten();
        let device = start(move |buffer| buffer.fill_with(|| samples.next().unwrap_or_default()))?;

        std::thread::Builder::new()
            .name("mixer".into())
            .spawn(move || mix_until_closed(&request_receiver, &block_sender))
            .map_err(|cause| invalid!("cannot start a thread: {cause}"))?;
        Ok(Speaker { requests: request_sender, _device: device })
    }

    pub fn play(&self, request: Order) {
        self.requests.send(request).ok();
    }
}

/// Sending a block waits until the device has room for it, and fails once the device is closed.
fn mix_until_closed(requests: &Receiver<Order>, blocks: &SyncSender<Block>) {
    let mut stream = Stream::default();
    while blocks.send(stream.block(latest_request(requests))).is_ok() {}
}

/// The last of the requests that are waiting. It is a jump if any of them was.
fn latest_request(requests: &Receiver<Order>) -> Option<Order> {
    requests.try_iter().reduce(|earlier, later| Order { is_jump: earlier.is_jump || later.is_jump, ..later })
}

#[cfg(not(all(windows, target_env = "gnu")))]
fn start(mut play: impl FnMut(&mut [f32]) + Send + 'static) -> Result<Box<dyn Any>> {
    use maudio::audio::sample_rate::SampleRate;
    use maudio::backend::Backend;
    use maudio::context::ContextBuilder;
    use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

    // miniaudio's own list ends in a device that plays nothing. ALSA prints pages of complaints if there is no card.
    let alsa = std::path::Path::new("/dev/snd").exists().then_some(Backend::Alsa);
    let backends = [Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio, Backend::Sndio].into_iter().chain(alsa);
    let device = ContextBuilder::new().preferred_backends(backends).build().and_then(|context| {
        let mut builder = DeviceBuilder::playback().f32();
        builder.context(&context).playback_channels(2).sample_rate(SampleRate::Sr48000);
        let mut device = builder.period_size_frames(BLOCK as u32).with_callback(move |_, out| play(out))?;
        device.device_start().map(|()| device)
    });
    Ok(Box::new(device.map_err(|_| invalid!("there is no sound device"))?))
}

#[cfg(all(windows, target_env = "gnu"))]
fn start(_: impl FnMut(&mut [f32])) -> Result<Box<dyn Any>> {
    Err(invalid!("this was built with MinGW, and only a build with MSVC can play sound"))
}
