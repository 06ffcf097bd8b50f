// The ladder diagram, of one connection or of all.

const MAX_MERGED_ROWS = 5000;
/** The most rows that one repeat may have. */
const MAX_PERIOD = 12;

let rows = [];
let current = -1;

function eventsOf(connection) {
  return connection.events.map(([frame, nanos, from, markIndex, text, omitted]) =>
    ({frame, nanos, from, mark: report.marks[markIndex], text, omitted}));
}

/** The events of all connections in frame order. If there are too many, ordinary packets are left out first. */
function eventsOfAll() {
  const all = report.connections.flatMap(connection => eventsOf(connection).map(event =>
    ({...event, omitted: 0, sender: `#${connection.number} ${connection.ends[event.from].address}`})));
  const byFrame = (a, b) => a.frame - b.frame;
  const weight = event => isTrouble(event.mark) ? 0 : isOrdinary(event.mark) ? 2 : 1;
  const kept = all.sort((a, b) => weight(a) - weight(b) || byFrame(a, b)).slice(0, MAX_MERGED_ROWS).sort(byFrame);
  if (kept.length < all.length) {
    byId("title").append(` (${kept.length.toLocaleString("en")} of ${all.length.toLocaleString("en")} rows, trouble first)`);
  }
  return kept;
}

/** Rows with the same key are repeats. Ordinary packets may differ in their PSN, and stalls in their length. */
function repeatKey({frame, from, mark, text, omitted, sender}) {
  const same = mark === "stall" ? text.replace(/^stalled.*/, "") : isOrdinary(mark) ? text.replace(/PSN [\d-]+/, "") : text;
  return [omitted && frame, sender, from, mark, same].join();
}

/** The group of rows at `start` whose repeats cover the most rows. */
function findRepeat(keys, start) {
  let best = {period: 1, times: 1};
  for (let period = 1; period <= MAX_PERIOD; period++) {
    let end = start + period;
    while (end < keys.length && keys[end] === keys[end - period]) end++;
    const times = Math.floor((end - start) / period);
    if (times >= 3 && period * times > best.period * best.times) best = {period, times};
  }
  return best;
}

function ladderRow(classes, frame, time, ...content) {
  return html("div", "row " + classes, html("span", "frame", frame), html("span", "time", time), html("span", "lane", ...content));
}

/** Hides rows behind one that brings them back. */
function fold(hidden, period) {
  const what = period === 1 ? "the row above" : `the ${period} rows above`;
  const button = html("button", "",
    `${what} ${(hidden.length / period).toLocaleString("en")} more times, frames ${hidden[0].frame}\u2013${hidden.at(-1).frame}`);
  const element = ladderRow(hidden.every(row => isOrdinary(row.mark)) ? "fold ordinary" : "fold", "", "", button);
  const setFolded = folded => hidden.forEach(row => {
    row.element.hidden = folded;
    row.unfold = folded ? button.onclick : null;
  });
  button.onclick = () => {
    setFolded(false);
    element.remove();
  };
  setFolded(true);
  hidden[0].element.before(element);
}

/** The first of each series stays in view. So does the last of ordinary packets, which shows the PSN that they reach. */
function foldRepeats() {
  const keys = rows.map(repeatKey);
  for (let start = 0; start < rows.length;) {
    const {period, times} = findRepeat(keys, start);
    const ordinary = rows.slice(start, start + period).some(row => isOrdinary(row.mark));
    const hidden = times - (ordinary ? 2 : 1);
    if (hidden > 1) fold(rows.slice(start + period, start + period * (1 + hidden)), period);
    start += period * times;
  }
}

function drawLadder(events, [left, right]) {
  const ladder = document.createDocumentFragment();
  rows = events.map(event => {
    const {frame, nanos, from, mark, text, omitted, sender} = event;
    if (omitted) ladder.append(ladderRow("omitted", "", "", omitted.toLocaleString("en") + " packets not shown"));
    const classes = mark + (from ? " back" : "") + (isTrouble(mark) ? " trouble" : "");
    const element = ladderRow(classes, frame, (nanos / 1e9).toFixed(6), sender ? html("span", "sender", sender) : "", text);
    return {...event, element: ladder.appendChild(element)};
  });
  foldRepeats();
  current = -1;
  byId("ladder").replaceChildren(ladder);
  byId("ladder").scrollTop = 0;
  byId("left").textContent = left;
  byId("right").textContent = right;
  byId("next").disabled = byId("previous").disabled = !rows.some(each => isTrouble(each.mark));
}

function goToRow(index) {
  rows[current]?.element.classList.remove("current");
  current = index;
  rows[index].unfold?.();
  rows[index].element.classList.add("current");
  byId("ladder").scrollTop = rows[index].element.offsetTop - byId("ladder").clientHeight / 3;
  rows[index].element.scrollIntoView({block: "nearest"});
}

function goToTrouble(step) {
  const start = current < 0 && step < 0 ? 0 : current;
  for (let i = 1; i <= rows.length; i++) {
    const index = (start + i * step + rows.length) % rows.length;
    if (isTrouble(rows[index].mark) && !rows[index].unfold) return goToRow(index);
  }
}

function goToTime(nanos) {
  if (!rows.length) return;
  const distance = row => byId("only").checked && isOrdinary(row.mark) ? Infinity : Math.abs(row.nanos - nanos);
  goToRow(rows.reduce((best, row, index) => distance(row) < distance(rows[best]) ? index : best, 0));
}
