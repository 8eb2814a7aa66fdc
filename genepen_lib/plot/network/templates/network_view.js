const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const panels = all("svg"), tabs = all(".tab"), tip = byId("tip"), [search] = all("input");
const wholeViews = panels.map((panel) => panel.getAttribute("viewBox"));
const READABLE_SCALE = 1.5; // Pixels per point
let shown = panels[0];

function show(index) {
  shown = panels[index];
  panels.forEach((panel, i) => panel.classList.toggle("shown", i === index));
  tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", i === index));
  lightMatches();
}

// Dim all but these elements; with null, dim nothing.
function light(elements) {
  shown.classList.toggle("dimmed", elements !== null);
  all(".lit", shown).forEach((element) => element.classList.remove("lit"));
  elements?.forEach((element) => element.classList.add("lit"));
}

const query = () => search.value.trim().toLowerCase();
const nameOf = (gene) => gene.dataset.name.toLowerCase();

// The genes of a panel that the search finds. A whole name, on any tab, hides partial ones.
function matchesIn(panel) {
  const isWhole = all(".gene").some((gene) => nameOf(gene) === query());
  const isFound = (gene) => (isWhole ? nameOf(gene) === query() : nameOf(gene).includes(query()));
  return query() ? all(".gene", panel).filter(isFound) : [];
}

function lightMatches() {
  const found = matchesIn(shown), names = found.map((gene) => gene.dataset.name);
  const others = tabs.filter((_, i) => panels[i] !== shown && matchesIn(panels[i]).length);
  const where = others.map((tab) => tab.textContent).join("; ");
  let status = `${shown.dataset.subtitle}.`;
  if (found.length) {
    status = `Found ${names.length > 5 ? `${names.length} genes` : names.join(", ")}.`;
    status += where && ` Also in: ${where}.`;
  } else if (query()) {
    status = where ? `Not on this tab, but in: ${where}.` : `No gene here matches “${search.value}”.`;
  }
  byId("status").textContent = status;
  light(found.length ? found : null);
  tip.hidden = true;
}

// Go to the first tab with a match, and bring the matches into view if any is out of it.
function find() {
  const panel = [shown, ...panels].find((it) => matchesIn(it).length) ?? shown;
  show(panels.indexOf(panel));
  const found = matchesIn(panel), frame = panel.getBoundingClientRect();
  const isInView = (gene) => {
    const { left, right, top, bottom } = gene.getBoundingClientRect();
    return left >= frame.left && right <= frame.right && top >= frame.top && bottom <= frame.bottom;
  };
  if (found.length === 1 && (!isInView(found[0]) || panel.getScreenCTM().a < 1)) {
    const { e: x, f: y } = found[0].transform.baseVal[0].matrix;
    const scale = Math.max(panel.getScreenCTM().a, READABLE_SCALE);
    const width = frame.width / scale, height = frame.height / scale;
    panel.setAttribute("viewBox", [x - width / 2, y - height / 2, width, height].join(" "));
  } else if (!found.every(isInView)) fit();
}

function fit() {
  shown.setAttribute("viewBox", wholeViews[panels.indexOf(shown)]);
}

function describe(gene) {
  const genes = all(".gene", shown);
  const edges = all(`line[data-ends~="${genes.indexOf(gene)}"]`, shown);
  const ends = edges.flatMap((edge) => edge.dataset.ends.split(" ").map((i) => genes[i]));
  light([gene, ...edges, ...ends]);
  tip.textContent = `${gene.dataset.name}\n${gene.dataset.details}`;
  tip.hidden = false;
  // In the corner away from the gene, where it hides none of its neighbours.
  const box = gene.getBoundingClientRect(), frame = shown.getBoundingClientRect();
  tip.style.left = `${box.x < innerWidth / 2 ? innerWidth - tip.offsetWidth - 8 : 8}px`;
  tip.style.top = `${Math.min(Math.max(box.y - 20, frame.top + 8), frame.bottom - tip.offsetHeight - 8)}px`;
}

function pointAt(event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(shown.getScreenCTM().inverse());
}

function zoom(factor, fixed) {
  const { x, y, width, height } = shown.viewBox.baseVal;
  fixed ??= { x: x + width / 2, y: y + height / 2 };
  const corner = [fixed.x - (fixed.x - x) / factor, fixed.y - (fixed.y - y) / factor];
  shown.setAttribute("viewBox", [...corner, width / factor, height / factor].join(" "));
}

for (const panel of panels) {
  let grabbed = null;
  panel.onpointerdown = (event) => { grabbed = pointAt(event); };
  panel.onpointermove = (event) => {
    if (!grabbed || !event.buttons) return;
    const now = pointAt(event), { x, y, width, height } = panel.viewBox.baseVal;
    panel.setAttribute("viewBox", [x + grabbed.x - now.x, y + grabbed.y - now.y, width, height].join(" "));
  };
  panel.ondblclick = (event) => zoom(1.8, pointAt(event));
  panel.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // A plain wheel scrolls the report.
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, pointAt(event));
  };
}
for (const gene of all(".gene")) {
  for (const type of ["pointerenter", "focus"]) gene.addEventListener(type, () => describe(gene));
  for (const type of ["pointerleave", "blur"]) gene.addEventListener(type, lightMatches);
}
tabs.forEach((tab, index) => { tab.onclick = () => show(index); });
search.oninput = find;
byId("in").onclick = () => zoom(1.4);
byId("out").onclick = () => zoom(1 / 1.4);
byId("fit").onclick = fit;
show(0);
