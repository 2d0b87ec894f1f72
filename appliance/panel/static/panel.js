// The page shows the box's newest status and keeps no state of its own, so two phones stay in step.

import { groupsInWords, ruleOf } from "./advice.js";
import { showFault } from "./faults.js";
import { choose, setUpField, showField } from "./field.js";
import { follow, send } from "./link.js";
import {
  $, clock, icon, iconOf, language, languages, loadParts, make, measure, modes, pictureOf, rebuild,
  setIcon, setLanguage, t, titleOf, write,
} from "./parts.js";

const ROUND_SECONDS = [15, 30, 45, 60, 90, 120, 180, 240, 300, 600];
const SESSION_MINUTES = [5, 10, 20];
const SLIP_MS = 900; // a second press this soon after a pause began was meant as that pause
const NOTICE_MS = 6000;
const HOUR_MS = 3600e3;

let status = null;
let ordersUnderWay = 0;
let pausedAt = -Infinity;
let noticeTimer;

async function order(kind, value) {
  ordersUnderWay++;
  const answer = await send(kind, value);
  $("refused").hidden = Boolean(answer?.isDone);
  if (!answer?.isDone) {
    write($("refused-words"), answer ? t("That was not done.") : t("No answer. Look at the floor, and try again."));
    write($("refused-cause"), answer?.cause ?? "");
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => ($("refused").hidden = true), NOTICE_MS);
  }
  // A status from before the order may still be on its way, and would flip a switch back.
  setTimeout(() => ordersUnderWay--, 200);
  return answer?.isDone;
}

function confirmed(question) {
  write($("question-words"), question);
  $("question").returnValue = "";
  $("question").showModal();
  return new Promise((resolve) => ($("question").onclose = () => resolve($("question").returnValue)));
}

async function start(kind, name) {
  if (status.lesson && !(await confirmed(t("Stop the lesson?")))) return;
  if (await order(kind, name)) openTab("now");
}

function openTab(name, takesFocus = true) {
  choose(null);
  document.body.dataset.tab = name;
  for (const button of document.querySelectorAll("nav button")) {
    $(button.dataset.tab).hidden = button.dataset.tab !== name;
    button.setAttribute("aria-current", button.dataset.tab === name && "page");
  }
  document.querySelector("main").scrollTop = 0;
  if (takesFocus) $(name).querySelector("h1").focus({ preventScroll: true });
}

const isClosed = () => status.opening?.is_open === false;

function stateInWords() {
  if (isClosed()) return openingInWords();
  if (status.faults.some(({ code }) => code === "starting")) return t("Getting ready…");
  if (!status.playing) return t("Not playing");
  if (status.pause_cause === "staff") return t("Paused");
  if (status.pause_cause === "someone_down") return t("Someone is lying still. Go and look.");
  if (status.pause_cause === "crowded") {
    return t("Too many on the floor. It holds {count}.", { count: status.player_limit });
  }
  if (status.lesson?.state === "resting") return t("A short rest");
  const phases = {
    idle: t("Waiting for players"),
    countdown: t("Get ready!"),
    round_over: t("Between rounds"),
    closing: t("Time to finish"),
    resting: !status.lesson ? t("Not playing") : status.players ? t("Get ready!") : t("Waiting for players"),
  };
  return phases[status.phase] ?? t("Playing");
}

function openingInWords() {
  const { is_open: isOpen, until } = status.opening;
  if (!until) return isOpen ? t("Open") : t("Closed");
  // As the box's clock has it, wherever the phone thinks that it is.
  const isSoon = new Date(until) - Date.now() < 6 * 24 * HOUR_MS;
  const day = isSoon ? { weekday: "short" } : { day: "numeric", month: "short" };
  const style = { ...day, hour: "numeric", minute: "2-digit", hourCycle: "h23", timeZone: "UTC" };
  const time = new Date(`${until.slice(0, 19)}Z`).toLocaleString(language, style);
  return isOpen ? t("Open until {time}", { time }) : t("Closed until {time}", { time });
}

function showNow() {
  const { lesson, session } = status;
  const mode = (lesson?.state === "resting" && lesson.next_mode) || status.mode;
  const isOver = ["done", "time_up"].includes(status.rest);
  write($("playing"), mode ? titleOf(mode) : "tagfloor");
  write($("state"), stateInWords());
  rebuild($("playing-picture"), mode, () => [mode ? pictureOf(mode) : icon("fa:wrench")]);
  const left = lesson?.step_seconds_left ?? status.seconds_left ?? session?.seconds_left ?? null;
  $("time").hidden = left === null;
  write($("clock"), clock(left));
  $("play-on").hidden = !isOver || Boolean(status.pause_cause);
  const isAboutToPlay = ["idle", "countdown"].includes(status.phase) || ["lesson", "next"].includes(status.rest);
  write($("rule"), isAboutToPlay ? ruleOf(mode, status) : "");
  write($("groups"), isOver ? "" : groupsInWords(status));
  $("all-well").hidden = status.pause_cause !== "someone_down";
  $("no-field").hidden = Boolean(status.field);
  setIcon($("no-field").firstChild, isClosed() ? "fa:moon" : "fa:hourglass-half");
  $("session").hidden = !session;
  if (session) write($("session"), t("The session ends in {time}", { time: clock(session.seconds_left) }));
  $("lesson").hidden = !lesson;
  if (lesson) showLesson(lesson);
  const last = status.last_lesson;
  $("summary").hidden = !last || Boolean(lesson);
  if (!last) return;
  const metres = last.metres_run;
  write($("minutes"), measure(last.minutes_played, "minute", { maximumFractionDigits: last.minutes_played < 10 ? 1 : 0 }));
  write($("distance"), metres < 1000 ? measure(metres, "meter") : measure(metres / 1000, "kilometer", { maximumFractionDigits: 1 }));
}

// The shipped lessons are named after their lengths, which each language can say for itself.
function lessonTitle(name) {
  const [, minutes] = /^(\d+)-minutes$/.exec(name) ?? [];
  return minutes ? measure(Number(minutes), "minute", { unitDisplay: "long" }) : name;
}

function showLesson(lesson) {
  const steps = status.lessons.find((one) => one.name === lesson.name)?.steps ?? [];
  write($("lesson-name"), lessonTitle(lesson.name));
  write($("lesson-left"), t("{time} left", { time: clock(lesson.seconds_left) }));
  const next = lesson.next_mode;
  write($("lesson-next"), next ? t("Next: {name}", { name: titleOf(next) }) : t("The last game"));
  rebuild($("lesson-steps"), [steps, lesson.step], () =>
    steps.map(({ mode }, index) => {
      const when = ["past", "present", "future"][1 + Math.sign(index + 1 - lesson.step)];
      return make("span", when, iconOf(mode));
    }),
  );
}

function showPause() {
  // A pause that began by itself is held, not ended, by a press in alarm.
  const kind = isClosed() ? "open" : status.pause_cause === "staff" ? "resume" : "pause";
  const [name, words] = {
    pause: ["fa:pause", t("Pause")],
    resume: ["fa:play", t("Resume")],
    open: ["fa:door-open", t("Open for two hours")],
  }[kind];
  const button = $("pause");
  if (button.dataset.order === "pause" && kind !== "pause") pausedAt = performance.now();
  button.dataset.order = kind;
  button.setAttribute("aria-disabled", kind !== "pause" && performance.now() - pausedAt < SLIP_MS);
  setIcon(button.firstChild, name);
  write(button.lastChild, words);
}

function choice(kind, name, className, ...children) {
  const button = make("button", className, ...children);
  button.dataset.name = name;
  button.onclick = () => start(kind, name);
  return button;
}

function showChoices() {
  rebuild($("game-list"), modes(), () =>
    modes().map(({ name }) =>
      choice("mode", name, "card", make("span", "picture", pictureOf(name)), make("b", "", titleOf(name))),
    ),
  );
  if (status.lessons) rebuild($("lesson-list"), status.lessons, () => status.lessons.map(lessonChoice));
  for (const [list, present] of [["game-list", status.mode], ["lesson-list", status.lesson?.name]]) {
    for (const one of $(list).children) one.setAttribute("aria-current", one.dataset.name === present);
  }
}

function showSessions() {
  const isRunning = Boolean(status.session);
  $("end-session").hidden = !isRunning;
  rebuild($("session-lengths"), isRunning, () =>
    SESSION_MINUTES.map((minutes) => {
      const button = make("button", "", `${isRunning ? "+" : ""}${measure(minutes, "minute")}`);
      const kind = isRunning ? "extend_session" : "session";
      button.onclick = async () => (await order(kind, 60 * minutes)) && openTab("now");
      return button;
    }),
  );
}

function lessonChoice({ name, seconds, steps }) {
  const tiles = steps.map(({ mode }) => make("span", "picture", pictureOf(mode)));
  return choice(
    "lesson", name, "card",
    make("span", "row", make("b", "", lessonTitle(name)), " ", make("span", "length", clock(seconds))),
    make("span", "tiles", ...tiles),
    make("small", "", steps.map(({ mode }) => titleOf(mode)).join(" · ")),
  );
}

function showSettings(isSettled) {
  const { settings, opening } = status;
  $("hours").hidden = !opening;
  if (opening) {
    write($("opening"), openingInWords());
    const closesSoon = opening.until && new Date(opening.until) - Date.now() < 2 * HOUR_MS;
    $("open").hidden = opening.is_open && !closesSoon;
    $("close").hidden = !opening.is_open;
    $("auto").hidden = opening.cause !== "override";
  }
  if (!settings) return;
  write($("round"), clock(settings.round_seconds));
  if (!isSettled) return;
  if (!$("volume").isDragged) $("volume").value = 100 * settings.volume;
  $("calm").checked = settings.calm;
  if ($("language").value !== settings.language) $("language").value = settings.language;
}

function show(newest) {
  $("offline").hidden = Boolean(newest);
  document.body.classList.toggle("offline", !newest);
  document.body.hidden = false;
  if (!newest) return;
  status = newest;
  setLanguage(status.settings?.language ?? language);
  document.body.dataset.pause = status.pause_cause ?? "";
  showFault(status);
  showNow();
  showPause();
  showChoices();
  showSessions();
  showSettings(!ordersUnderWay);
  showField(status, !ordersUnderWay);
}

function setUpControls() {
  for (const button of document.querySelectorAll("[data-order]")) {
    button.onclick = () => button.getAttribute("aria-disabled") !== "true" && order(button.dataset.order);
  }
  for (const button of document.querySelectorAll("nav button")) {
    button.onclick = () => openTab(button.dataset.tab);
  }
  $("stop").onclick = async () => (await confirmed(t("Stop the lesson?"))) && order("stop");
  $("end-session").onclick = async () => (await confirmed(t("End the session?"))) && order("end_session");
  $("close").onclick = async () => (await confirmed(t("Close the floor for today?"))) && order("close");
  const setRound = (seconds) => seconds && order("round_seconds", seconds);
  $("longer").onclick = () => setRound(ROUND_SECONDS.find((one) => one > status.settings?.round_seconds));
  $("shorter").onclick = () => setRound(ROUND_SECONDS.filter((one) => one < status.settings?.round_seconds).pop());
  $("calm").onchange = ({ target }) => order("calm", target.checked);
  $("volume").oninput = ({ target }) => (target.isDragged = true);
  $("volume").onblur = $("volume").onpointerup = ({ target }) => (target.isDragged = false);
  $("volume").onchange = ({ target }) => {
    target.isDragged = false;
    order("volume", target.value / 100);
  };
  for (const code of languages()) {
    const name = new Intl.DisplayNames(code, { type: "language" }).of(code);
    $("language").add(Object.assign(new Option(name[0].toUpperCase() + name.slice(1), code), { lang: code }));
  }
  $("language").onchange = ({ target }) => order("language", target.value);
  setUpField(order);
}

async function begin() {
  await loadParts();
  const wished = navigator.languages.map((one) => one.slice(0, 2));
  setLanguage(wished.find((one) => languages().includes(one)) ?? "en");
  setUpControls();
  openTab("now", false);
  follow(show);
}

begin();
