//! Keys or buttons, a bit for each: those that are held, and those that went down or up in this tick.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Switches {
    held: u128,
    pressed: u128,
    released: u128,
}

impl Switches {
    pub fn begin_tick(&mut self) {
        self.pressed = 0;
        self.released = 0;
    }

    pub fn set(&mut self, bit: u128, down: bool) {
        if down != self.held(bit) {
            self.held ^= bit;
            *(if down { &mut self.pressed } else { &mut self.released }) |= bit;
        }
    }

    pub fn held(&self, bit: u128) -> bool {
        self.held & bit != 0
    }

    /// A tap that begins and ends between two ticks counts as down for one.
    pub fn down(&self, bit: u128) -> bool {
        self.held(bit) || self.pressed(bit)
    }

    pub fn pressed(&self, bit: u128) -> bool {
        self.pressed & bit != 0
    }

    pub fn released(&self, bit: u128) -> bool {
        self.released & bit != 0
    }
}
