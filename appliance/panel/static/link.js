// The connection to the box: its status as a stream, and orders that are carried out now or never.

const SILENCE_MS = 1500; // the box speaks at least every 500
const RETRY_MS = 700;
const ANSWER_MS = 2500; // by then the order has expired on the box too

let heard = null; // the box's clock in the newest status, and ours when that came

// Calls back with each status, and with null when the connection is lost.
export function follow(onStatus) {
  let stream, timer;

  function connect() {
    // A browser has six connections for all its tabs, and an order must find one free.
    if (document.hidden) return;
    stream = new EventSource("api/events");
    stream.onmessage = ({ data }) => {
      const status = JSON.parse(data);
      heard = { box: status.clock, here: performance.now() };
      after(SILENCE_MS, lose);
      onStatus(status);
    };
    stream.onerror = lose;
    after(3 * SILENCE_MS, lose);
  }

  function lose() {
    const wasRefused = stream?.readyState === EventSource.CLOSED;
    stream?.close();
    stream = null;
    heard = null;
    onStatus(null);
    after(RETRY_MS, connect);
    // A stream does not say why it was refused.
    if (wasRefused) request("api/status").catch(() => {});
  }

  function after(milliseconds, job) {
    clearTimeout(timer);
    timer = setTimeout(job, milliseconds);
  }

  addEventListener("offline", lose);
  document.onvisibilitychange = () => {
    lose();
    connect();
  };
  connect();
}

async function request(url, options = {}) {
  const waiting = new AbortController();
  setTimeout(() => waiting.abort(), ANSWER_MS);
  const answer = await fetch(url, { ...options, signal: waiting.signal });
  if (answer.status === 401) location.reload(); // to the page that says how to pair
  if (answer.status === 503) return null; // the engine is silent
  const { error } = await answer.json();
  return { isDone: answer.ok, cause: answer.status === 409 ? error : "" }; // the engine's own reason
}

// It is dated by the box's clock, and never queued or sent again. Null means no answer.
export async function send(kind, value = null) {
  if (!heard) return null;
  const clock = heard.box + (performance.now() - heard.here) / 1000;
  const options = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ kind, value }),
  };
  return request(`api/commands?clock=${clock.toFixed(3)}`, options).catch(() => null);
}
