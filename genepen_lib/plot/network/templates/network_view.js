const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const panels = all("svg"), tabs = all(".tab"), tip = byId("tip"), [search] = all("input");
const wholeViews = panels.map((panel) => panel.getAttribute("viewBox"));
let shown = panels[0];

function show(index) {
  shown = panels[index];
  panels.forEach((panel, i) => panel.classList.toggle("shown", i === index));
  tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", i === index));
  byId("subtitle").textContent = shown.dataset.subtitle;
  lightMatches();
}

// Dim all but these elements; with null, dim nothing.
function light(elements) {
  shown.classList.toggle("dimmed", elements !== null);
  all(".lit", shown).forEach((element) => element.classList.remove("lit"));
  elements?.forEach((element) => element.classList.add("lit"));
}

function lightMatches() {
  const query = search.value.trim().toLowerCase();
  const matches = (gene) => gene.dataset.name.toLowerCase().includes(query);
  light(query ? all(".gene", shown).filter(matches) : null);
  tip.hidden = true;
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
search.oninput = lightMatches;
byId("in").onclick = () => zoom(1.4);
byId("out").onclick = () => zoom(1 / 1.4);
byId("fit").onclick = () => shown.setAttribute("viewBox", wholeViews[panels.indexOf(shown)]);
show(0);
