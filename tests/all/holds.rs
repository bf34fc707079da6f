//! Which camera is live: priority, holds and switches.
