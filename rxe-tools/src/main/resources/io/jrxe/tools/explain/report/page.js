// The header, the list of connections, and which of them is shown.

function verdictBox({severity, headline, evidence, remedy}) {
  const box = html("div", "verdict " + severity, html("strong", "", headline));
  if (evidence) box.append(html("p", "", evidence));
  if (remedy) box.append(html("p", "", html("b", "", "To do: "), remedy));
  return box;
}

const ALL = "#all";
const isOverall = verdict => report.verdict.headline.startsWith(verdict.headline);

function selected() {
  if (location.hash === ALL && report.connections.length > 1) return null;
  return report.connections.find(each => "#" + each.number === location.hash)
    ?? report.connections.find(each => isOverall(each.verdict))
    ?? report.connections[0];
}

function show() {
  const connection = selected();
  const hash = connection ? "#" + connection.number : ALL;
  document.querySelectorAll("a").forEach(link => link.toggleAttribute("aria-current", link.hash === hash));
  byId("title").textContent = connection ? `Connection ${connection.number}: ${connection.title}` : "All connections";
  byId("outcome").replaceChildren(
    !connection || report.failure || isOverall(connection.verdict) ? "" : verdictBox(connection.verdict));
  byId("ends").hidden = !connection;
  if (connection) {
    drawEnds(connection);
    drawLadder(eventsOf(connection), connection.ends.map(end => end.name));
  } else {
    drawLadder(eventsOfAll(), ["the end that began", "its peer"]);
  }
  goToTrouble(1);
}

function showMoment(connection, nanos) {
  history.pushState(null, "", "#" + connection.number);
  show();
  goToTime(nanos);
}

const links = report.connections.map(({number, title, verdict}) => {
  const link = html("a", verdict.severity, html("b", "", `${number}. ${verdict.code}`), title);
  link.href = "#" + number;
  return link;
});

document.title = report.name + " - jrxe explain";
byId("name").textContent = report.name;
byId("summary").textContent = report.summary;
byId("verdict").append(verdictBox(report.failure ?? report.verdict));
byId("notes").append(...report.notes.map(note => html("li", "", note)));
byId("findings").textContent = report.findings + (report.total > links.length ? `; the worst ${links.length} are listed` : "");
byId("connections").append(...links);
byId("chooser").hidden = byId("timeline").hidden = links.length < 2;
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
if (links.length > 1) drawTimeline(showMoment);
if (links.length) {
  window.onhashchange = show;
  show();
}
