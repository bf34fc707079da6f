//! The sound device. Only this file names miniaudio, which loads the system's own library as it runs.

use std::any::Any;
use std::sync::mpsc::{Sender, channel, sync_channel};

use super::live::{BLOCK, Order, Stream};
use crate::engine::error::{Result, invalid};

/// Blocks that are mixed ahead of the device, to ride out a slow read of a file.
const AHEAD: usize = 2;

pub struct Speaker {
    orders: Sender<Order>,
    /// Dropping it ends the mixing thread too.
    _device: Box<dyn Any>,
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

impl Speaker {
    pub fn open() -> Result<Speaker> {
        let (orders, inbox) = channel::<Order>();
        let (blocks, queue) = sync_channel(AHEAD);
        let mut samples =
            std::iter::from_fn(move || Some(queue.try_recv().unwrap_or([[0.0; 2]; BLOCK]))).flatten().flatten();
        let device = start(move |out| out.fill_with(|| samples.next().unwrap_or_default()))?;
        let mix = move || {
            let mut stream = Stream::default();
            let newest = |earlier: Order, later: Order| Order { is_jump: earlier.is_jump || later.is_jump, ..later };
            while blocks.send(stream.block(inbox.try_iter().reduce(newest))).is_ok() {}
        };
        let thread = std::thread::Builder::new().name("mixer".into()).spawn(mix);
        thread.map(|_| Speaker { orders, _device: device }).map_err(|cause| invalid!("cannot start a thread: {cause}"))
    }

    pub fn play(&self, order: Order) {
        self.orders.send(order).ok();
    }
}
