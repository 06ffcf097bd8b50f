// All connections on one time axis: a track for each, with a mark at each trouble.

const TRACK_WIDTH = 1000;

function drawTrack(connection, x) {
  const [first, last] = connection.span.map(x);
  const track = svg("svg", {viewBox: `0 0 ${TRACK_WIDTH} 16`, preserveAspectRatio: "none"},
    svg("path", {class: "span", d: `M${first} 8H${last}`}));
  const troubles = eventsOf(connection).filter(event => isTrouble(event.mark));
  for (const mark of new Set(troubles.map(event => event.mark))) {
    const places = new Set(troubles.filter(event => event.mark === mark).map(event => x(event.nanos)));
    track.append(svg("path", {class: mark, d: [...places].map(place => `M${place} 3V13`).join("")}));
  }
  return track;
}

/** A click on a track calls `showMoment` with its connection and the time. */
function drawTimeline(showMoment) {
  const [start, end] = extent(report.connections.flatMap(each => each.span), 2000);
  const x = nanos => Math.round((nanos - start) / (end - start) * TRACK_WIDTH * 0.99);
  byId("axis").append(...timeTicks([start, end]).filter(([nanos]) => x(nanos) < 0.9 * TRACK_WIDTH).map(([nanos, text]) => {
    const label = html("span", "", text);
    label.style.left = 100 * x(nanos) / TRACK_WIDTH + "%";
    return label;
  }));
  byId("tracks").append(...report.connections.map(connection => {
    const track = drawTrack(connection, x);
    const link = html("a", connection.verdict.severity, html("b", "", connection.number + "."), track);
    link.href = "#" + connection.number;
    link.title = `${connection.title}: ${connection.verdict.headline}`;
    track.onclick = event => {
      event.preventDefault();
      const box = track.getBoundingClientRect();
      showMoment(connection, start + (event.clientX - box.left) / box.width * TRACK_WIDTH / x(end) * (end - start));
    };
    return link;
  }));
}
