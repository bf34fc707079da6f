//! The holds on a view. Each keeps a camera live whatever its priority, and the latest one that still stands counts.

use crate::engine::value::{ActionId, NodeId};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Holds {
    /// The hold that cuts, blends and `switch.keys` share, and that `release` ends.
    pub shared: Option<NodeId>,
    /// The value of `taken` when the shared hold was last taken.
    shared_order: u64,
    /// The playing sequence's hold, which overrules all others.
    pub sequence: Option<NodeId>,
    /// In order of creation.
    switches: Vec<SwitchHold>,
    /// How many times a hold has been taken.
    taken: u64,
}

/// The hold of a `switch.zones`, `by_state` or `best`.
#[derive(Debug, Clone, PartialEq)]
struct SwitchHold {
    /// The switch's handler. The hold ends with it.
    switch: ActionId,
    is_top_level: bool,
    camera: Option<NodeId>,
    /// Whether the camera has been disabled since the switch chose it.
    is_suspended: bool,
    /// The value of `taken` when it was last taken.
    order: u64,
}

impl Holds {
    /// The camera of the latest hold that stands.
    pub fn latest(&self, exists: impl Fn(NodeId) -> bool, has_ended: impl Fn(ActionId) -> bool) -> Option<NodeId> {
        if let Some(camera) = self.sequence.filter(|camera| exists(*camera)) {
            return Some(camera);
        }
        let standing = self.switches.iter().filter(|hold| !hold.is_suspended && !has_ended(hold.switch));
        let of_switches = standing.filter_map(|hold| Some((hold.order, hold.camera?)));
        let shared = self.shared.map(|camera| (self.shared_order, camera));
        of_switches.chain(shared).filter(|(_, camera)| exists(*camera)).max().map(|(_, camera)| camera)
    }

    pub fn take_shared(&mut self, camera: NodeId) {
        self.taken += 1;
        self.shared = Some(camera);
        self.shared_order = self.taken;
        self.sequence = None;
    }

    /// Gives a new switch a hold with no camera, and forgets the switches that were made in play and have ended.
    pub fn add_switch(&mut self, switch: ActionId, is_top_level: bool, has_ended: impl Fn(ActionId) -> bool) {
        self.switches.retain(|hold| hold.is_top_level || !has_ended(hold.switch));
        self.switches.push(SwitchHold { switch, is_top_level, camera: None, is_suspended: false, order: 0 });
    }

    pub fn has_switch(&self, switch: ActionId) -> bool {
        self.switches.iter().any(|hold| hold.switch == switch)
    }

    pub fn camera_of(&self, switch: ActionId) -> Option<NodeId> {
        self.switches.iter().find(|hold| hold.switch == switch)?.camera
    }

    pub fn set_camera_of(&mut self, switch: ActionId, camera: Option<NodeId>) {
        let Some(hold) = self.switches.iter_mut().find(|hold| hold.switch == switch) else { return };
        self.taken += 1;
        hold.camera = camera;
        hold.is_suspended = false;
        hold.order = self.taken;
    }

    /// Disabling a camera ends the holds on it. A switch gets its hold back when the camera is enabled again.
    pub fn note_enabled(&mut self, camera: NodeId, enabled: bool) {
        if !enabled {
            self.shared.take_if(|held| *held == camera);
            self.sequence.take_if(|held| *held == camera);
        }
        for hold in self.switches.iter_mut().filter(|hold| hold.camera == Some(camera)) {
            hold.is_suspended = !enabled;
        }
    }

    /// Over a save, each switch that goes on keeps its hold. An edited shared hold counts as the latest.
    ///
    /// `carry_switch` and `carry_camera` give the new ids of the running ones.
    pub fn merge(
        &mut self,
        running: &Holds,
        is_edited: bool,
        carry_switch: impl Fn(ActionId) -> Option<ActionId>,
        carry_camera: impl Fn(NodeId) -> Option<NodeId>,
    ) {
        // The shared camera is a property, and no sequence plays in a world that is merged.
        let Holds { shared: _, shared_order, sequence: _, switches, taken } = running;
        self.taken = taken + u64::from(is_edited);
        self.shared_order = if is_edited { self.taken } else { *shared_order };
        for hold in switches {
            let Some(switch) = carry_switch(hold.switch) else { continue };
            let carried = SwitchHold { switch, camera: hold.camera.and_then(&carry_camera), ..hold.clone() };
            match self.switches.iter_mut().find(|own| own.switch == switch) {
                Some(own) => *own = carried,
                None => self.switches.push(carried),
            }
        }
    }
}
