// Drawing the field and the timeline. Each function returns how to read a click on it.

const COLOURS = ["#56b4e9", "#e69f00", "#2fc79a", "#f0e442", "#cc79a7", "#9d9dff", "#b5e07a", "#ffb3a1"];
const TAGGER = "#ff5540", CHOSEN = "#ffd166", INK = "#e6eaee";
const TRAIL_SECONDS = 1, LANE = 15, LABELS = 80;

function colourOf(name) {
  return COLOURS[[...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0) % COLOURS.length];
}

function cleared(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  return [pen, width, height];
}

export function drawField(canvas, { about, frame, selected, heights }, rows) {
  const [pen, width, height] = cleared(canvas);
  const [left, bottom, right, top] = about.box, now = about.times[frame];
  const scale = Math.min(width / (right - left), height / (top - bottom));
  const size = [scale * (right - left), scale * (top - bottom)];
  const corner = [(width - size[0]) / 2, (height - size[1]) / 2];
  const pixel = (x, y) => [corner[0] + scale * (x - left), corner[1] + scale * (top - y)];
  pen.fillRect(...corner, ...size);
  pen.globalAlpha = 0.75;
  if (heights) pen.drawImage(heights, ...corner, ...size);
  pen.globalAlpha = 1;
  pen.fillStyle = INK;
  pen.fillRect(corner[0] + 10, corner[1] + size[1] - 10, scale, 2);
  pen.fillText("1 m", corner[0] + 10, corner[1] + size[1] - 20);

  const near = rows.filter(([n]) => Math.abs(about.times[n] - now) <= TRAIL_SECONDS);
  const marks = [], radius = Math.max(7, 0.22 * scale);
  for (const [id, own] of Map.groupBy(near, (row) => row[1])) {
    const isChosen = selected.includes(id);
    pen.strokeStyle = pen.fillStyle = colourOf(id);
    pen.lineWidth = isChosen ? 3 : 1;
    for (const side of [-1, 1]) {  // the past is solid, and the future dashed
      pen.setLineDash(side > 0 ? [3, 5] : []);
      pen.beginPath();
      for (const [n, , x, y] of own) if (side * (n - frame) >= 0) pen.lineTo(...pixel(x, y));
      pen.stroke();
    }
    pen.setLineDash([]);
    const [n, , x, y, role] = own.findLast(([n]) => n <= frame) ?? [];
    if (!(now - about.times[n] <= 0.3)) continue;
    const at = pixel(x, y);
    pen.beginPath();
    pen.arc(...at, radius, 0, 2 * Math.PI);
    pen.lineWidth = isChosen ? 4 : 2;
    pen.stroke();
    pen.font = `${isChosen ? "bold 17" : "14"}px system-ui`;
    pen.fillText(id + (role === 1 ? " tagger" : ""), at[0] + radius + 3, at[1] - radius, 160);
    pen.fillStyle = TAGGER + "a0";
    if (role === 1) pen.fill();
    marks.push([id, at]);
  }
  return (x, y) => {
    const gap = ([, at]) => Math.hypot(at[0] - x, at[1] - y);
    return marks.filter((mark) => gap(mark) < 2 * radius).sort((a, b) => gap(a) - gap(b))[0]?.[0];
  };
}

export function drawTimeline(canvas, { about, frame, selected }, span) {
  canvas.style.height = `${LANE * (Math.min(about.tracks.length, 500) + 1)}px`;
  const [pen, width, height] = cleared(canvas);
  const first = about.times[0], length = about.times.at(-1) - first || 1;
  const x = (t) => LABELS + (t - first) / length * (width - LABELS - 2);
  const bar = (start, end, lane, colour) => {
    pen.fillStyle = colour;
    pen.fillRect(x(start), LANE * lane + 2, Math.max(x(end) - x(start), 1), LANE - 4);
  };
  pen.font = "12px system-ui";
  pen.fillStyle = INK;
  pen.fillText("activity", 0, LANE / 2);
  for (const [start, end, name] of about.activities) {
    bar(start, end, 0, colourOf(name));
    pen.fillStyle = "black";
    if (x(end) - x(start) > 30) pen.fillText(name, x(start) + 3, LANE / 2, x(end) - x(start) - 6);
  }
  about.tracks.forEach(({ id, seen, tagger }, n) => {
    const isChosen = selected.includes(id);
    pen.fillStyle = isChosen ? CHOSEN : INK;
    pen.fillText(id, 0, LANE * (n + 1.5), LABELS - 6);
    for (const stay of seen) bar(...stay, n + 1, colourOf(id) + (isChosen ? "" : "55"));
    for (const spell of tagger) bar(...spell, n + 1, TAGGER);
  });
  pen.fillStyle = CHOSEN + "40";
  if (span) pen.fillRect(x(span.start), 0, x(span.end) - x(span.start), height);
  pen.fillStyle = "white";
  pen.fillRect(x(about.times[frame]), 0, 2, height);
  return (across, down) => across < LABELS
    ? { id: about.tracks[Math.floor(down / LANE) - 1]?.id }
    : { t: first + (across - LABELS) / (width - LABELS - 2) * length };
}
