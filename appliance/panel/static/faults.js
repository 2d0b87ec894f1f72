// The worst fault, in a teacher's words and with the codes to pass on.

import { $, t, write } from "./parts.js";

function inWords({ code, severity }) {
  if (/^(sensor|node|usb|relay|no-sensors|not-named)/.test(code)) {
    return severity === "down"
      ? t("The cameras cannot see the floor, so play has stopped.")
      : t("A camera has a problem. Part of the floor may not work.");
  }
  if (/^(projector|display|screen|no-projector)/.test(code)) {
    return t("The picture has a problem. Is every projector switched on?");
  }
  if (code === "no-sound") return t("There is no sound. Are the speakers switched on?");
  if (code.startsWith("engine")) return t("The game has stopped. It should start again by itself.");
  return severity === "down"
    ? t("Something is wrong, and play has stopped.")
    : t("You can go on playing, but something needs attention.");
}

export function showFault(status) {
  // Other notes are for the technician alone, and the state says when it is starting.
  const faults = status.faults.filter(
    ({ code, severity }) => code === "no-sound" || (severity !== "note" && code !== "starting"),
  );
  $("fault").hidden = !faults.length;
  if (!faults.length) return;
  const label = ({ code, sensor }) => (sensor ? `${code} (${sensor})` : code);
  $("fault").dataset.severity = faults[0].severity;
  write($("fault-words"), inWords(faults[0]));
  write($("fault-code"), label(faults[0]));
  write($("fault-details"), faults.map((one) => `${label(one)}: ${one.cause} ${one.detail}`).join("\n"));
}
