
"use strict";
// Whatever came from the capture reaches the document as a text node, never as markup.
const report = JSON.parse(document.getElementById("data").textContent);
const byId = id => document.getElementById(id);
const isOrdinary = mark => mark === "request" || mark === "response";
const isTrouble = mark => !isOrdinary(mark) && mark !== "cm";
const PSN_RING = 2 ** 24;

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function verdictBox({severity, headline, evidence, remedy}) {
  const box = html("div", "verdict " + severity, html("strong", "", headline));
  if (evidence) box.append(html("p", "", evidence));
  if (remedy) box.append(html("p", "", html("b", "", "To do: "), remedy));
  return box;
}

// ---- The ladder

let rows = [];
let current = -1;

function drawLadder(connection) {
  const row = (classes, frame, time, text) =>
    html("div", "row " + classes, html("span", "frame", frame), html("span", "time", time), html("span", "lane", text));
  const ladder = document.createDocumentFragment();
  rows = connection.events.map(([frame, nanos, from, markIndex, text, omitted]) => {
    const mark = report.marks[markIndex];
    if (omitted) ladder.append(row("omitted", "", "", omitted.toLocaleString("en") + " packets not shown"));
    const classes = mark + (from ? " back" : "") + (isTrouble(mark) ? " trouble" : "");
    return {nanos, mark, element: ladder.appendChild(row(classes, frame, (nanos / 1e9).toFixed(6), text))};
  });
  current = -1;
  byId("ladder").replaceChildren(ladder);
  byId("left").textContent = connection.ends[0].name;
  byId("right").textContent = connection.ends[1].name;
  byId("next").disabled = byId("previous").disabled = !rows.some(each => isTrouble(each.mark));
}

function goToRow(index) {
  rows[current]?.element.classList.remove("current");
  current = index;
  rows[index].element.classList.add("current");
  rows[index].element.scrollIntoView({block: "center"});
}

function goToTrouble(step) {
  const start = current < 0 && step < 0 ? 0 : current;
  for (let i = 1; i <= rows.length; i++) {
    const index = (start + i * step + rows.length) % rows.length;
    if (isTrouble(rows[index].mark)) return goToRow(index);
  }
}

function goToTime(nanos) {
  const distance = row => row.element.offsetParent ? Math.abs(row.nanos - nanos) : Infinity;
  goToRow(rows.reduce((best, row, index) => distance(row) < distance(rows[best]) ? index : best, 0));
}

// ---- PSN against time

const PLOT = {width: 440, height: 200, left: 62, right: 430, top: 10, bottom: 176};

const pointsOf = end => [...end.requests, ...end.answers];

function extent(values, leastSpan) {
  const low = Math.min(...values);
  return [low, Math.max(...values, low + leastSpan)];
}

/** About four round values between two, with their step. */
function ticks([low, high], leastStep) {
  const rough = Math.max((high - low) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const values = [];
  for (let value = Math.ceil(low / step) * step; value <= high; value += step) values.push(value);
  return {values, step};
}

function drawAxes(plot, times, offsets, x, y, firstPsn) {
  const timeTicks = ticks(times, 1000);
  const decimals = Math.max(0, 9 - Math.floor(Math.log10(timeTicks.step)));
  for (const nanos of timeTicks.values) {
    plot.append(
      svg("path", {class: "grid", d: `M${x(nanos)} ${PLOT.top}V${PLOT.bottom}`}),
      svg("text", {x: x(nanos), y: PLOT.bottom + 16, "text-anchor": x(nanos) > PLOT.right - 25 ? "end" : "middle"},
        (nanos / 1e9).toFixed(decimals) + " s"));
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

// ---- The page

function show() {
  const connection = report.connections.find(each => "#" + each.number === location.hash) ?? report.connections[0];
  links.forEach((link, index) => link.toggleAttribute("aria-current", report.connections[index] === connection));
  byId("title").textContent = `Connection ${connection.number}: ${connection.title}`;
  const repeated = connection.verdict.headline === report.verdict.headline;
  byId("outcome").replaceChildren(repeated ? "" : verdictBox(connection.verdict));
  drawEnds(connection);
  drawLadder(connection);
}

const links = report.connections.map(({number, title, verdict}) => {
  const link = html("a", verdict.severity, html("b", "", `${number}. ${verdict.code}`), title);
  link.href = "#" + number;
  return link;
});

document.title = report.name + " - jrxe explain";
byId("name").textContent = report.name;
byId("summary").textContent = report.summary;
byId("verdict").append(verdictBox(report.verdict));
byId("notes").append(...report.notes.map(note => html("li", "", note)));
byId("findings").textContent = report.findings + (report.total > links.length ? `; the worst ${links.length} are listed` : "");
byId("connections").append(...links);
byId("chooser").hidden = links.length < 2;
byId("connection").hidden = links.length === 0;

byId("filter").oninput = event =>
  links.forEach(link => { link.hidden = !link.textContent.toLowerCase().includes(event.target.value.toLowerCase()); });
byId("only").onchange = event => byId("ladder").classList.toggle("only", event.target.checked);
byId("next").onclick = () => goToTrouble(1);
byId("previous").onclick = () => goToTrouble(-1);
document.onkeydown = event => {
  const step = {n: 1, p: -1}[event.key];
  if (step && event.target.type !== "search" && !event.ctrlKey && !event.metaKey) goToTrouble(step);
};
if (links.length) {
  window.onhashchange = show;
  show();
}
