// The review's state and keys. The server holds the tracks, and applies and saves every edit.

import { drawField, drawTimeline } from "./draw.js";

const $ = (id) => document.getElementById(id);
const KINDS = {
  swap: "may be swapped", close: "very close", jump: "jumps", break: "may be one person",
  brief: "is brief", starts: "starts", ends: "ends",
};
const state = { session: 0, frame: 0, selected: [], mark: null, doubt: -1, about: null, heights: null };
const seen = new Set();
let chunks = new Map(), playing = null, isFetchingHeights = false, pickTrack, pickMoment;
let queue = Promise.resolve(), waiting = 0;

// Keys are carried out in order, so that a quick one never acts on what an edit is changing.
function inTurn(action) {
  waiting++;
  document.body.ariaBusy = "true";
  queue = queue.then(action).then(show).catch((error) => say(error.message, true)).then(() => {
    document.body.ariaBusy = String(--waiting > 0);
  });
}

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("tagfloor review has stopped. Start it again, and open the new link.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function say(text, isError = false) {
  $("message").textContent = text;
  $("message").className = isError ? "error" : "";
}

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

const now = () => state.about.times[state.frame];

function seek(t) {
  const after = state.about.times.findIndex((one) => one >= t);
  state.frame = after < 0 ? state.about.times.length - 1 : after;
}

function span() {
  return state.mark === null ? null : { start: Math.min(state.mark, now()), end: Math.max(state.mark, now()) };
}

async function load(session) {
  const about = await ask(`sessions/${session}`);
  if (session !== state.session) Object.assign(state, { session, frame: 0, selected: [], mark: null });
  state.about = about;
  state.selected = state.selected.filter((id) => about.tracks.some((one) => one.id === id));
  chunks = new Map();
  $("session").replaceChildren(...about.sessions.map((name) => element("option", name)));
  Object.assign($("session"), { selectedIndex: session, hidden: about.sessions.length < 2 });
  $("saved").textContent = `${about.edits} edit${about.edits === 1 ? "" : "s"} saved for ${about.file}`;
  $("activities").replaceChildren(...[...new Set(about.activities.map((one) => one[2]))].map((name) => element("option", name)));
  $("doubts").replaceChildren(...about.doubts.map(({ session, t, ids, kind }, n) => {
    const where = about.sessions.length > 1 ? `${about.sessions[session]}, ` : "";
    const text = `${where}${t.toFixed(2)} s: ${ids.join(" and ") || "deleted"} ${KINDS[kind]}`;
    return element("li", text, { onclick: () => inTurn(() => goTo(n)) });
  }));
  markDoubts();
}

function markDoubts() {
  [...$("doubts").children].forEach((item, n) => {
    item.className = seen.has(n) ? "seen" : "";
    item.ariaCurrent = n === state.doubt ? "true" : null;
  });
  $("doubts").children[state.doubt]?.scrollIntoView({ block: "nearest" });
}

async function goTo(number) {
  const doubt = state.about.doubts[number];
  if (!doubt) return say("There is no further doubtful moment.");
  if (doubt.session !== state.session) await load(doubt.session);
  Object.assign(state, { doubt: number, selected: doubt.ids, mark: null });
  playing = null;
  seek(doubt.t);
  seen.add(number);
  markDoubts();
  say("Solid lines are the second before, and dashed ones the second after.");
}

async function rowsNearNow() {
  const { times, chunkSeconds } = state.about;
  const numbers = [-1, 1].map((side) => Math.max(Math.floor((now() + side - times[0]) / chunkSeconds), 0));
  const wanted = [...new Set(numbers)];
  for (const n of wanted) if (!chunks.has(n)) chunks.set(n, await ask(`sessions/${state.session}/rows/${n}`));
  chunks = new Map(wanted.map((n) => [n, chunks.get(n)]));
  return [...chunks.values()].flat();
}

// One picture is asked for at a time, so a slow disk skips pictures and does not hold up play.
function fetchHeights() {
  const path = `sessions/${state.session}/heights/${state.frame}`;
  if (!state.about.hasHeights || isFetchingHeights || state.heights?.src.endsWith(path)) return;
  isFetchingHeights = true;
  const image = Object.assign(new Image(), { src: path });
  image.decode().then(() => inTurn(() => { state.heights = image; }), () => { state.heights = null; })
    .finally(() => { isFetchingHeights = false; });
}

async function show() {
  pickTrack = drawField($("field"), state, await rowsNearNow());
  pickMoment = drawTimeline($("timeline"), state, span());
  const marked = span() ? `, span ${span().start.toFixed(2)} to ${span().end.toFixed(2)} s` : "";
  $("clock").textContent = `${now().toFixed(2)} s${marked}`;
  $("selection").textContent = `Selected: ${state.selected.join(" and ") || "none"}`;
  fetchHeights();
}

function play(seconds = Infinity) {
  const run = playing = { from: now(), began: performance.now() };
  const next = () => inTurn(() => {
    if (playing !== run) return;
    const elapsed = Math.min((performance.now() - run.began) / 1000, seconds);
    seek(run.from + elapsed);
    if (elapsed < seconds && state.frame < state.about.times.length - 1) requestAnimationFrame(next);
    else stop();
  });
  next();
  return run;
}

function replay() {
  const back = playing?.back ?? state.frame;
  seek(state.about.times[back] - 1);
  play(2).back = back;
}

function select(id) {
  if (id === undefined) return;
  const others = state.selected.filter((one) => one !== id);
  state.selected = others.length < state.selected.length ? others : [...others.slice(-1), id];
}

// Moves the selection at `place` on to the next track that is there now.
function cycle(place) {
  const { tracks } = state.about, kept = state.selected.slice(0, place);
  const ids = tracks.filter(({ id, seen }) => !kept.includes(id)
    && seen.some(([start, end]) => start - 3 <= now() && now() <= end + 3)).map((one) => one.id);
  if (ids.length) state.selected = [...kept, ids[(ids.indexOf(state.selected[place]) + 1) % ids.length]];
}

async function change(path, edit) {
  const done = await ask(path, { method: "POST", body: JSON.stringify(edit) });
  await load(done.session);
  if (!edit && done.start !== null) seek(done.start);
  state.mark = null;
  const what = [done.kind.replace("_", " "), done.ids.join(" and "), done.activity].filter(Boolean).join(" ");
  const from = done.start === null ? "" : ` from ${done.start.toFixed(2)} s`;
  const to = done.end === null ? "" : ` to ${done.end.toFixed(2)} s`;
  say(`${{ edit: "Saved", undo: "Undone", redo: "Redone" }[path]}: ${what}${from}${to}.`);
}

// During a replay, an edit is meant for the moment that is being replayed.
function stop() {
  state.frame = playing?.back ?? state.frame;
  playing = null;
}

function edit(kind, when = () => span() ?? { start: now() }) {
  stop();
  return change("edit", { session: state.session, kind, ids: state.selected, ...when() });
}

function nameActivity() {
  stop();
  $("naming").showModal();
  $("activity").select();
}

function step(frames) {
  playing = null;
  state.frame = Math.min(Math.max(state.frame + frames, 0), state.about.times.length - 1);
}

function skip(seconds) {
  playing = null;
  seek(now() + seconds);
}

// The key, how it is shown, what it is called, and what it does.
const KEYS = [
  ["n", "N", "Next moment", () => goTo(state.doubt + 1)],
  ["p", "P", "Previous moment", () => goTo(state.doubt - 1)],
  [" ", "Space", "Play or pause", () => { if (playing) playing = null; else play(); }],
  ["v", "V", "Replay this moment", replay],
  ["arrowleft", "←", "Back a frame", () => step(-1)],
  ["arrowright", "→", "On a frame", () => step(1)],
  ["arrowdown", "↓", "Back a second", () => skip(-1)],
  ["arrowup", "↑", "On a second", () => skip(1)],
  ["1", "1", "Select a track", () => cycle(0)],
  ["2", "2", "Select a second", () => cycle(1)],
  ["m", "M", "Start a span here", () => { state.mark = now(); }],
  ["escape", "Esc", "Clear both", () => Object.assign(state, { mark: null, selected: [] })],
  ["s", "S", "Swap", () => edit("swap")],
  ["j", "J", "Join", () => edit("join", () => ({}))],
  ["x", "X", "Split here", () => edit("split", () => ({ start: now() }))],
  ["d", "D", "Delete", () => edit("delete", () => span() ?? {})],
  ["t", "T", "The tagger", () => edit("tagger")],
  ["y", "Y", "Also a tagger", () => edit("also_tagger")],
  ["r", "R", "A runner", () => edit("runner")],
  ["a", "A", "Activity", nameActivity],
  ["z", "Z", "Undo", () => change("undo")],
  ["b", "B", "Redo", () => change("redo")],
];

for (const [, shown, name, action] of KEYS) {
  const button = element("button", name, { onclick: () => { button.blur(); inTurn(action); } });
  button.prepend(element("kbd", shown));
  $("keys").append(button);
}
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase(), isRedo = key === "z" && event.shiftKey;
  const found = KEYS.find((one) => one[0] === (isRedo ? "b" : key));
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  const isButtons = event.target.matches("select") || (event.target.matches("button") && key === " ");
  if (!found || isBrowsers || isButtons || $("naming").open) return;
  event.preventDefault();
  if (!event.repeat || (key.startsWith("arrow") && !waiting)) inTurn(found[3]);
});
$("naming").onsubmit = () => inTurn(() => change("edit", {
  session: state.session, kind: "activity", activity: $("activity").value, ...span() ?? { start: now() },
}));
$("field").onclick = ({ offsetX, offsetY }) => inTurn(() => select(pickTrack(offsetX, offsetY)));
$("timeline").onclick = ({ offsetX, offsetY }) => inTurn(() => {
  const { id, t } = pickMoment(offsetX, offsetY);
  playing = null;
  if (t === undefined) select(id); else seek(t);
});
$("session").onchange = ({ target }) => { target.blur(); inTurn(() => load(target.selectedIndex)); };
addEventListener("resize", () => inTurn(() => {}));
inTurn(async () => {
  await load(0);
  say("Press N for the first doubtful moment. An edit covers the span, or else runs from now on.");
});
