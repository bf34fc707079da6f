-- What the recorder shows on the screen.
local controls = require("recorder.controls")
local course = require("recorder.course")

local display = {}

local NOTICE_TIME = 3 -- The seconds for which "Saved" shows.

---@param state SessionState
---@return string
local function describe_mode(state)
  local recording = state.recording
  if state.editing then return "Edit" end
  if recording.rotation and recording.fov then return "Recording rotation and zoom" end
  if recording.rotation then return "Recording rotation" end
  if recording.fov then return "Recording zoom" end
  return "Playing"
end

---@param self Session
---@param help boolean Whether to list the keys.
function display.draw(self, help)
  local state = self.state
  local position = course.position(self.course, state.last.position)
  local point = course.point(self.course, state.editing or math.floor(position + 0.5))
  local percent = math.floor(100 * position / math.max(self.course.steps, 1) + 0.5)

  ui.panel({ id = "recorder place", anchor = "top_left" }, function()
    ui.label(("Point %s of %d (%d%%)"):format(point, self.course.count, percent), { id = "recorder point" })
    ui.label(("Speed %g"):format(self.follower.paused and 0 or self.follower.rate), { id = "recorder speed" })
    for _, line in ipairs(help and controls.HELP or { "H: keys" }) do
      ui.label(line)
    end
  end)
  ui.panel({ id = "recorder mode", anchor = "bottom_right" }, function()
    if state.saved_at and time.now - state.saved_at < NOTICE_TIME then ui.label("Saved " .. self.file) end
    local has_unsaved_edits = state.unsaved and not next(state.recording)
    ui.label(describe_mode(state) .. (has_unsaved_edits and " (unsaved)" or ""))
  end)

  -- Seen from outside, a line shows where the node is pointing.
  if not (self.camera and self.camera.live) then
    local node = self.follower.node
    gizmo.line(node, node.world_position + node.forward * math.max(2 * node.height, 2))
  end
end

return display
