// The plots of PSN against time.

const PSN_RING = 2 ** 24;
const PLOT = {width: 440, height: 200, left: 62, right: 430, top: 10, bottom: 176};

const pointsOf = end => [...end.requests, ...end.answers];

function drawAxes(plot, times, offsets, x, y, firstPsn) {
  for (const [nanos, label] of timeTicks(times)) {
    plot.append(
      svg("path", {class: "grid", d: `M${x(nanos)} ${PLOT.top}V${PLOT.bottom}`}),
      svg("text", {x: x(nanos), y: PLOT.bottom + 16, "text-anchor": x(nanos) > PLOT.right - 25 ? "end" : "middle"}, label));
  }
  for (const psn of ticks(offsets.map(offset => firstPsn + offset), 1).values) {
    const offset = psn - firstPsn;
    plot.append(
      svg("path", {class: "grid", d: `M${PLOT.left} ${y(offset)}H${PLOT.right}`}),
      svg("text", {x: PLOT.left - 6, y: y(offset) + 4, "text-anchor": "end"}, (psn + PSN_RING) % PSN_RING));
  }
}

function drawSeries(plot, points, tone, x, y) {
  const steps = points.map(([nanos, offset], i) => (i ? `H${x(nanos)}V` : `M${x(nanos)} `) + y(offset));
  const dots = points.length > 300 ? [] : points.map(([nanos, offset]) => `M${x(nanos)} ${y(offset)}h0`);
  plot.append(svg("path", {class: "line " + tone, d: steps.join("")}), svg("path", {class: "dots " + tone, d: dots.join("")}));
}

function drawAlarms(plot, points, x, y) {
  const shapes = {missing: "m-4-4l8 8m0-8l-8 8", resent: "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"};
  const diamond = "m0-5l5 5l-5 5l-5-5z";
  report.marks.forEach((mark, index) => {
    const marked = points.filter(point => point[2] === index);
    if (isOrdinary(mark) || !marked.length) return;
    const d = marked.map(([nanos, offset]) => `M${x(nanos)} ${y(offset)}${shapes[mark] ?? diamond}`).join("");
    plot.append(svg("path", {class: "alarm " + mark, d}));
  });
}

/** Draws the points within a range of time. Returns the time at a horizontal position. */
function drawPlot(plot, end, range) {
  const times = extent(range, 2000);
  const inRange = points => points.filter(([nanos]) => nanos >= times[0] && nanos <= times[1]);
  const [requests, answers] = [inRange(end.requests), inRange(end.answers)];
  const all = [...requests, ...answers];
  const offsets = extent((all.length ? all : pointsOf(end)).map(point => point[1]), 1);
  const scale = ([low, high], from, to) => value => +(from + (value - low) / (high - low) * (to - from)).toFixed(1);
  const x = scale(times, PLOT.left + 6, PLOT.right - 6);
  const y = scale(offsets, PLOT.bottom - 6, PLOT.top + 6);
  plot.replaceChildren();
  drawAxes(plot, times, offsets, x, y, end.firstPsn);
  drawSeries(plot, answers, "response", x, y);
  drawSeries(plot, requests, "request", x, y);
  drawAlarms(plot, all, x, y);
  return scale([PLOT.left + 6, PLOT.right - 6], ...times);
}

function makePlot(end, wholeTime) {
  const plot = svg("svg", {class: "plot", viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img",
    "aria-label": "PSN against time for the requests of " + end.name});
  const brush = svg("rect", {class: "brush", y: PLOT.top, height: PLOT.bottom - PLOT.top});
  const position = event => {
    const box = plot.getBoundingClientRect();
    return (event.clientX - box.left) / box.width * PLOT.width;
  };
  let timeAt = drawPlot(plot, end, wholeTime);
  let start = null;
  plot.onpointerdown = event => { start = position(event); };
  plot.onpointermove = event => {
    if (start === null) return;
    brush.setAttribute("x", Math.min(start, position(event)));
    brush.setAttribute("width", Math.abs(position(event) - start));
    plot.append(brush);
  };
  plot.onpointerup = plot.onpointerleave = event => {
    if (start === null) return;
    const [from, to] = [start, position(event)].sort((a, b) => a - b);
    start = null;
    brush.remove();
    if (to - from > 4) timeAt = drawPlot(plot, end, [timeAt(from), timeAt(to)]);
    else goToTime(timeAt(from));
  };
  plot.ondblclick = () => { timeAt = drawPlot(plot, end, wholeTime); };
  return plot;
}

function drawEnds(connection) {
  const hasPlot = end => pointsOf(end).length > 0;
  const wholeTime = extent(connection.ends.flatMap(pointsOf).map(point => point[0]), 0);
  byId("ends").replaceChildren(...connection.ends.map(end => html("div", "end",
    html("h3", "", end.name),
    html("p", "quiet", "sent " + end.traffic),
    html("p", "trouble", end.trouble),
    hasPlot(end) ? makePlot(end, wholeTime) : "")));
  if (!connection.ends.some(hasPlot)) return;
  const keys = [["request", "\u25cf request"], ["response", "\u25cf answer"], ["resent", "\u25cb resent"],
    ["missing", "\u00d7 missing"], ["nak", "\u25c7 NAK"]];
  byId("ends").append(html("div", "end",
    html("p", "legend", ...keys.map(([mark, text]) => html("span", mark, text))),
    html("p", "quiet", "PSN against time. Drag to zoom, double-click to zoom out, click to find the moment in the ladder.")));
}
