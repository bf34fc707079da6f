-- Cameras that keep a framing: `single`, `two`, `over_shoulder` and `group`. Their solvers are native.
return require("shots.native")
