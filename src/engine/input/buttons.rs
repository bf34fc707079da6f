//! The state of a set of keys or buttons: which are held, and which went down or up in this tick.

/// Each field has one bit for each button. The methods take that bit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ButtonStates {
    held: u128,
    pressed: u128,
    released: u128,
}

impl ButtonStates {
    pub fn begin_tick(&mut self) {
        self.pressed = 0;
        self.released = 0;
    }

    pub fn set(&mut self, bit: u128, down: bool) {
        if down == self.held(bit) {
            return;
        }
        if down {
            self.held |= bit;
            self.pressed |= bit;
        } else {
            self.held &= !bit;
            self.released |= bit;
        }
    }

    pub fn held(&self, bit: u128) -> bool {
        self.held & bit != 0
    }

    /// A tap that begins and ends between two ticks counts as down for one tick.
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
