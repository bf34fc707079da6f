//! Plays the mix on the sound device.

#[cfg_attr(any(windows, target_os = "macos"), path = "cpal.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "miniaudio.rs")]
mod device;

use std::any::Any;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use super::live::{BLOCK, PlayRequest, Stream};
use crate::engine::error::{Result, invalid};

/// Blocks that are mixed ahead of the device, so that a slow read of a file leaves no gap.
const BLOCKS_AHEAD: usize = 2;

type Block = [[f32; 2]; BLOCK];

/// An open sound device, and a thread that mixes for it.
pub struct Speaker {
    requests: Sender<PlayRequest>,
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
        let fill = move |buffer: &mut [f32]| buffer.fill_with(|| samples.next().unwrap_or_default());
        let device = device::start(BLOCK as u32, fill).ok_or_else(|| invalid!("there is no sound device"))?;

        std::thread::Builder::new()
            .name("mixer".into())
            .spawn(move || mix_until_closed(&request_receiver, &block_sender))
            .map_err(|cause| invalid!("cannot start a thread: {cause}"))?;
        Ok(Speaker { requests: request_sender, _device: device })
    }

    pub fn play(&self, request: PlayRequest) {
        self.requests.send(request).ok();
    }
}

/// Sending a block waits until the device has room for it, and fails once the device is closed.
fn mix_until_closed(requests: &Receiver<PlayRequest>, blocks: &SyncSender<Block>) {
    let mut stream = Stream::default();
    while blocks.send(stream.block(latest_request(requests))).is_ok() {}
}

/// The last of the requests that are waiting. It is a jump if any of them was.
fn latest_request(requests: &Receiver<PlayRequest>) -> Option<PlayRequest> {
    requests.try_iter().reduce(|earlier, later| PlayRequest { is_jump: earlier.is_jump || later.is_jump, ..later })
}
