// The people on the floor: a map, the same people as buttons that keep still, and the chosen one.

import { $, icon, lookOf, make, makeSvg, rebuild, setIcon, t, write } from "./parts.js";

const REACH_PIXELS = 44;
const MARGIN = 0.3; // metres, since circles reach past the border

const drawn = new Map(); // by id, the mark on the map and the button
let people = [];
let chosen = null;

export function setUpField(order) {
  // At the touch, since a running child is elsewhere by the time that the finger lifts.
  let touched;
  $("map").onpointerdown = ({ clientX, clientY }) => {
    const distances = [...drawn].map(([id, { mark }]) => {
      const { left, top, width, height } = mark.firstChild.getBoundingClientRect();
      return { id, gap: Math.hypot(left + width / 2 - clientX, top + height / 2 - clientY) };
    });
    const [nearest] = distances.sort((one, other) => one.gap - other.gap);
    touched = nearest?.gap < REACH_PIXELS ? nearest.id : null;
  };
  $("map").onclick = () => choose(touched ?? null);
  $("person-done").onclick = () => choose(null);
  $("person").onkeydown = ({ key }) => key === "Escape" && choose(null);
  $("help").onchange = ({ target }) => order(target.checked ? "help" : "no_help", chosen);
  $("spectator").onchange = ({ target }) => order(target.checked ? "spectator" : "player", chosen);
}

export function choose(id) {
  if ($("person").contains(document.activeElement)) {
    drawn.get(chosen)?.button.focus({ preventScroll: true });
  }
  chosen = id;
  showChosen(true);
  if (id !== null) $("person").focus();
}

export function showField(status, isSettled) {
  people = [...(status.circles ?? []), ...(status.bystanders ?? [])];
  $("field").hidden = !status.field;
  $("hint").hidden = !people.length;
  write($("count"), t("Players: {count}", { count: status.circles?.length ?? 0 }));
  for (const [id, { mark, button }] of drawn) {
    if (people.some((one) => one.id === id)) continue;
    drawn.delete(id);
    mark.remove();
    button.remove();
  }
  if (status.field) {
    const [width, depth] = status.field;
    const view = [-MARGIN, -MARGIN, width + 2 * MARGIN, depth + 2 * MARGIN];
    $("map").setAttribute("viewBox", view.join(" "));
    $("ground").setAttribute("width", width);
    $("ground").setAttribute("height", depth);
    $("ground").setAttribute("stroke-width", width / 170);
    for (const one of people) showPerson(one, Math.max(width, depth) / 24, depth);
  }
  if (!status.field) chosen = null; // ids start again in the next play
  showChosen(isSettled);
}

function showPerson(person, size, depth) {
  const { id, x, y, radius, part, has_help: hasHelp } = person;
  if (!drawn.has(id)) {
    const button = $("people").appendChild(make("button", "badge"));
    button.onclick = () => choose(id);
    drawn.set(id, { button, mark: $("map").appendChild(makeSvg("g")) });
  }
  const { mark, button } = drawn.get(id);
  const look = lookOf(person);
  const sign = part === "spectator" ? "fa:eye" : hasHelp ? "fa:heart" : null;
  rebuild(mark, [look, size, sign], () => {
    const text = (name, attributes) => setIcon(makeSvg("text", attributes), name);
    const scaled = { transform: `scale(${size / 10})` };
    const face = [makeSvg("circle", { r: 10, class: "face" }), text(look.icon, {})];
    if (sign) face.push(text(sign, { x: 9, y: -9, class: "sign" }));
    return [makeSvg("circle", { class: "ring" }), makeSvg("g", scaled, ...face)];
  });
  mark.firstChild.setAttribute("r", Math.max(radius, 1.25 * size));
  mark.style.transform = `translate(${x}px, ${depth - y}px)`;
  rebuild(button, [look, sign], () => [icon(look.icon), ...(sign ? [make("b", "", icon(sign))] : [])]);
  button.setAttribute("aria-label", describe(person));
  for (const element of [mark, button]) dress(element, person);
}

function dress(element, person) {
  element.style.setProperty("--look", lookOf(person).colour);
  Object.assign(element.dataset, { part: person.part, role: person.role });
}

function describe(person) {
  const roles = { tagger: t("Tagger"), frozen: t("Frozen") };
  const parts = { waiting: t("Waiting"), helper: t("Helper"), spectator: t("Spectator") };
  const teams = { blue: t("Blue team"), orange: t("Orange team") };
  const part = parts[person.part] ?? teams[person.team] ?? roles[person.role];
  const facts = [part, person.has_help && t("Extra help")];
  return [nameOf(person), ...facts.filter(Boolean)].join(", ");
}

// The picture on the floor is all that a child is known by.
function nameOf(person) {
  const names = t(
    "Duck, Fish, Rabbit, Dog, Dolphin, Cat, Bird, Elephant, Unicorn, Shark, Rocket, Butterfly, Horse, Frog, Kangaroo, Crown, Car, Apple, Plane, Dragon, Bat, Boat, Ice cream, Tree, Umbrella, Mushroom, Ghost, Bell, Lightning, Truck",
  ).split(", ");
  return names[person.look % names.length];
}

function showChosen(isSettled) {
  const person = people.find((one) => one.id === chosen);
  $("person").hidden = !person;
  for (const [id, { mark, button }] of drawn) {
    mark.classList.toggle("chosen", id === chosen);
    button.setAttribute("aria-expanded", id === chosen);
  }
  if (!person) return;
  const name = lookOf(person).icon;
  write($("person-name"), nameOf(person));
  dress($("person-badge"), person);
  rebuild($("person-badge"), name, () => [icon(name)]);
  if (!isSettled) return;
  $("help").checked = person.has_help;
  $("spectator").checked = person.part === "spectator";
}
