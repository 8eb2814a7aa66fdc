// What makes the blocks sort, search and download. Without it they can still be read.
const ROWS_AT_ONCE = 200, PNG_DPI = 600;
// PNG's pHYs chunk for that resolution, which a canvas leaves out and journals check.
const RESOLUTION = Uint8Array.from(atob("AAAACXBIWXMAAFxGAABcRgEUlENB"), (it) => it.charCodeAt(0));
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// The number that a cell starts with, as in "45%" or "0.94 (0.88 to 0.98)"; else its text.
function sortKey(text) {
  const [, number] = /^([-+]?(?:[\d,]*\.?\d+(?:e[-+]?\d+)?|inf))(?:$|[ %])/.exec(text) ?? [];
  return number ? Number(number.replaceAll(",", "").replace("inf", "Infinity")) : text;
}

function compare(one, other, sign) {
  if (one === "–" || other === "–") return (one === "–") - (other === "–"); // Gaps come last.
  if (typeof one === "number" && typeof other === "number") return sign * (one - other || 0);
  return sign * byText(String(one), String(other));
}

class Table extends HTMLElement {
  connectedCallback() {
    if (this.all) return;
    this.box = this.querySelector(".gp-scroll");
    [this.body] = this.querySelectorAll("tbody");
    this.all = this.sorted = this.found = [...this.querySelectorAll("tbody tr")];
    this.count = this.querySelector(".gp-count");
    const headings = [...this.querySelectorAll("th")];
    if (this.all.length > 1) {
      for (const heading of headings) {
        const onclick = () => this.sort(heading, headings);
        heading.replaceChildren(make("button", { textContent: heading.textContent, onclick }));
      }
    }
    this.search = make("input", { type: "search", placeholder: "Search", oninput: () => this.show() });
    this.search.setAttribute("aria-label", "Search the table. Commas separate alternatives.");
    const hint = make("span", { className: "gp-hint", textContent: "Scroll sideways for more →" });
    const tools = make("div", { className: "gp-tools" });
    tools.append(...(this.all.length > 8 ? [this.search] : []), hint);
    this.box.before(tools);
    this.box.onscroll = () => this.follow();
    new ResizeObserver(() => this.follow()).observe(this.box);
  }

  sort(heading, headings) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((it) => it.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = this.all.map((row) => [sortKey(row.cells[heading.cellIndex].textContent), row]);
    this.sorted = keyed.sort(([a], [b]) => compare(a, b, sign)).map(([, row]) => row);
    this.show();
  }

  show() {
    const terms = this.search.value.toLowerCase().split(",").map((it) => it.trim()).filter(Boolean);
    const textOf = (row) => (row.words ??= [...row.cells].map((it) => it.textContent).join("\n").toLowerCase());
    this.found = this.sorted.filter((row) => !terms.length || terms.some((it) => textOf(row).includes(it)));
    const isLong = this.box.classList.contains("gp-long");
    this.body.replaceChildren(...this.found.slice(0, isLong ? ROWS_AT_ONCE : undefined));
    this.count.textContent = terms.length ? `${this.found.length.toLocaleString("en")} of ` : "";
    this.box.scrollTop = 0;
    this.follow();
  }

  // Add rows as the reader nears the end, and mark columns that lie beyond the edge.
  follow() {
    const { scrollTop, scrollHeight, clientHeight, scrollLeft, scrollWidth, clientWidth } = this.box;
    const shown = this.body.rows.length;
    if (clientHeight && scrollHeight - scrollTop < 3 * clientHeight) {
      this.body.append(...this.found.slice(shown, shown + ROWS_AT_ONCE));
    }
    this.classList.toggle("gp-wide", scrollWidth > clientWidth + 1);
    this.classList.toggle("gp-cut", scrollWidth - scrollLeft > clientWidth + 1);
  }
}

class Figure extends HTMLElement {
  connectedCallback() {
    this.button ??= make("button", { textContent: `PNG, ${PNG_DPI} dpi`, onclick: () => this.save() });
    this.querySelector(".gp-source").append(this.button);
  }

  async save() {
    const image = make("img", { src: this.querySelector("img").src });
    await image.decode();
    const [width, height] = [image.width, image.height].map((it) => Math.round((it * PNG_DPI) / 96));
    const canvas = make("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    const png = await new Promise((resolve) => canvas.toBlob(resolve));
    if (!png) return void (this.button.textContent = "Too large for a PNG: use the SVG");
    const href = URL.createObjectURL(new Blob([png.slice(0, 33), RESOLUTION, png.slice(33)], png));
    make("a", { href, download: `${this.dataset.name}.png` }).click();
  }
}

if (!customElements.get("gp-table")) {
  customElements.define("gp-table", Table);
  customElements.define("gp-figure", Figure);
}
