// bqplot takes the least slip of the mouse for a drag, and the kernel knows no pixels.
const DEAD_ZONE_PIXELS = 4;
const HANDLE = ".rw .bqplot .object_grp *";

let pressedAt = null;

function placeOf(event) {
  return event.touches?.[0] ?? event;
}

function press(event) {
  pressedAt = event.target.matches?.(HANDLE) ? placeOf(event) : null;
}

// Once the pointer has left the zone, the drag goes on, even back at its start.
function move(event) {
  if (!pressedAt) return;
  const { clientX, clientY } = placeOf(event);
  const distance = Math.hypot(clientX - pressedAt.clientX, clientY - pressedAt.clientY);
  if (distance <= DEAD_ZONE_PIXELS) event.stopImmediatePropagation();
  else pressedAt = null;
}

function release() {
  pressedAt = null;
}

if (!window.rocwidgetsDeadZone) {
  window.rocwidgetsDeadZone = true;
  // bqplot starts to listen only at a press, so these listeners come before its own.
  const listeners = { mousedown: press, mousemove: move, mouseup: release, touchstart: press, touchmove: move, touchend: release };
  for (const [type, listener] of Object.entries(listeners)) window.addEventListener(type, listener, true);
}
