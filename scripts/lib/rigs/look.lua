-- How a player turns a camera: with the mouse, which only player 1 has, or with the `look` stick.
local ZERO = vec3(0, 0, 0)

---The degrees to turn in this tick: x to the right, and y downward.
---@param stage { button: MouseButton|false, sensitivity: number, stick_speed: number, player: integer }
---@return vec3
return function(stage)
  local button = stage.button
  local by_mouse = ZERO
  if stage.player == 1 and (not button or input.mouse_down(button)) then
    by_mouse = input.mouse_delta() * stage.sensitivity
  end
  local by_stick = input.axis("look", stage.player) * stage.stick_speed * time.dt
  return by_mouse + vec3(by_stick.x, -by_stick.y, 0)
end
