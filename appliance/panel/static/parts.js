// Words, icons and pictures. Whatever the box says goes into the page as text, never as markup.

export const $ = (id) => document.getElementById(id);

let catalogue;
export let language = "";

async function fetchText(url) {
  for (;;) {
    try {
      const answer = await fetch(url);
      if (answer.ok) return await answer.text();
      if (answer.status === 401) location.reload();
    } catch {
      // The Wi-Fi may be back in a moment.
    }
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

export async function loadParts() {
  const [known, pictures] = await Promise.all(["catalogue.json", "pictures.svg"].map(fetchText));
  catalogue = JSON.parse(known);
  const drawn = new DOMParser().parseFromString(pictures, "image/svg+xml");
  document.body.append(drawn.documentElement);
  for (const one of document.querySelectorAll("[data-icon]")) setIcon(one, one.dataset.icon);
  for (const one of document.querySelectorAll("[data-t]")) one.dataset.t = one.textContent;
}

export const languages = () => Object.keys(catalogue.words);
export const modes = () => catalogue.modes;

export function lookOf({ look, team }) {
  const own = catalogue.looks[look % catalogue.looks.length];
  return { icon: own.icon, colour: catalogue.teams[team] ?? own.colour };
}

export function setLanguage(code) {
  if (code === language) return;
  document.documentElement.lang = language = code;
  for (const one of document.querySelectorAll("[data-t]")) one.textContent = t(one.dataset.t);
  for (const one of document.querySelectorAll("[data-label]")) {
    one.setAttribute("aria-label", t(one.dataset.label));
  }
}

export function t(english, values = {}) {
  const words = catalogue.words[language];
  const text = Object.hasOwn(words, english) ? words[english] : english;
  return text.replace(/\{(\w+)\}/g, (field, name) => values[name] ?? field);
}

// Only a change is written, or a screen reader would say it again at every status.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function makeSvg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Builds an element's children afresh only when `key` changes, so that focus and taps survive.
export function rebuild(element, key, build) {
  const text = JSON.stringify([language, key]);
  if (element.builtFor !== text) element.replaceChildren(...build());
  element.builtFor = text;
}

export function setIcon(element, name) {
  element.dataset.font = name.slice(0, 2);
  element.setAttribute("aria-hidden", "true");
  write(element, catalogue.icons[name]);
  return element;
}

export const icon = (name) => setIcon(make("i"), name);

const modeOf = (name) => modes().find((one) => one.name === name);
export const titleOf = (name) => t(modeOf(name)?.title ?? name);
export const iconOf = (name) => icon(modeOf(name)?.icon ?? "fa:puzzle-piece");

export function pictureOf(name) {
  if (!$(`picture-${name}`)) return iconOf(name);
  const frame = { viewBox: "0 0 120 80", preserveAspectRatio: "xMidYMid slice", "aria-hidden": true };
  return makeSvg("svg", frame, makeSvg("use", { href: `#picture-${name}` }));
}

export function clock(seconds) {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

export function measure(number, unit, style = {}) {
  return number.toLocaleString(language, { style: "unit", unit, maximumFractionDigits: 0, ...style });
}
