// The entry grid. Python owns the values; this sends each edit, numbered, until Python says it has it,
// so fast typing loses nothing. Users' text only ever goes through textContent and value.

const IDLE_MS = 1100;
const NAMES_PX = 232;
const DAY_PX = 56;
const grids = new WeakMap();

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function choice(options, label) {
  const select = make("select", {}, ...options.map((text) => make("option", { value: text }, text)));
  select.setAttribute("aria-label", label);
  return select;
}

class Grid {
  constructor(root) {
    Object.assign(this, { root, pending: [], cells: [], sent: 0, open: false });
    this.resized = new ResizeObserver(() => (this.fitDays(), this.reportWidth()));
    this.resized.observe(root);
  }

  show(data, setStateValue) {
    Object.assign(this, { data, setStateValue, sent: Math.max(this.sent, data.received) });
    this.pending = this.pending.filter((edit) => edit.number > data.received);
    const shape = JSON.stringify([data.days, data.fields.map((field) => field.name)]);
    if (shape !== this.shape) this.build();
    this.shape = shape;
    this.fill();
    this.reportWidth();
  }

  send(edit) {
    this.pending.push({ ...edit, number: ++this.sent });
    this.setStateValue("edits", [...this.pending]);
    this.markStale();
  }

  // The charts fit their labels to the page, and only the browser knows how wide that is.
  reportWidth() {
    const page = document.querySelector(".st-key-bedside_page");
    const width = Math.floor((page?.clientWidth ?? 0) / 40) * 40;
    if (!width || width === this.data.width || width === this.reported) return;
    this.reported = width;
    this.setStateValue("width", width);
  }

  // Only whole days show beside the names: half of "108" must never read as "8".
  fitDays() {
    const sheet = this.root.querySelector(".sheet");
    const room = (sheet?.clientWidth ?? 0) - NAMES_PX;
    if (room <= 0 || sheet.room === room) return;
    sheet.room = room;
    const days = Math.min(this.data.days.length, Math.max(Math.floor(room / DAY_PX), 1));
    sheet.style.setProperty("--names", `${NAMES_PX}px`);
    sheet.querySelector("table").style.width = `${NAMES_PX + (room / days) * this.data.days.length}px`;
    sheet.scrollLeft = sheet.scrollWidth;
  }

  markStale() {
    const stale = this.pending.length > 0 || this.cells.some((cell) => cell.typing);
    document.body.classList.toggle("bedside-stale", stale);
  }

  commit(cell) {
    clearTimeout(cell.timer);
    if (!cell.typing) return;
    cell.typing = false;
    this.send({ action: "type", field: cell.name, day: cell.day, text: cell.input.value });
  }

  cell(field, day) {
    const label = day ? `${field.label}, day ${day}` : field.label;
    const input = field.options.length
      ? choice(["", ...field.options], label)
      : make("input", { type: field.date ? "date" : "text", inputMode: "decimal", autocomplete: "off" });
    input.setAttribute("aria-label", label);
    input.disabled = this.data.locked && day > 0;
    const cell = { name: field.name, day, input, typing: false };
    input.oninput = () => {
      cell.typing = true;
      this.markStale();
      clearTimeout(cell.timer);
      cell.timer = setTimeout(() => this.commit(cell), field.options.length ? 0 : IDLE_MS);
    };
    input.onblur = () => this.commit(cell);
    input.onfocus = () => input.select?.();
    input.onkeydown = (event) => this.move(cell, event);
    input.onpaste = (event) => {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\t\n]/.test(text.trim())) return;
      event.preventDefault();
      this.commit(cell);
      this.send({ action: "paste", field: field.name, day, text });
    };
    this.cells.push(cell);
    return input;
  }

  // Enter goes down the day, as one reads down a set of observations.
  move(cell, event) {
    const arrows = cell.input.type === "text" ? { ArrowDown: 1, ArrowUp: -1 } : {};
    const step = { Enter: event.shiftKey ? -1 : 1, ...arrows }[event.key];
    if (!step) return;
    event.preventDefault();
    this.commit(cell);
    const today = cell.day || this.data.days.length;
    const column = this.cells.filter((other) => [0, today].includes(other.day) && other.input.offsetParent);
    column[column.indexOf(cell) + step]?.input.focus();
  }

  unit(field) {
    if (field.units.length < 2) return make("span", { className: "unit" }, field.unit || field.seen);
    const select = Object.assign(choice(field.units, `Unit of ${field.label}`), { className: "unit", tabIndex: -1 });
    select.onchange = () => this.send({ action: "unit", field: field.name, text: select.value });
    this.units.set(field.name, select);
    return select;
  }

  build() {
    const { fields, days, locked } = this.data;
    const focused = this.cells.find((cell) => cell.input === this.root.getRootNode().activeElement);
    this.cells.forEach((cell) => this.commit(cell));
    Object.assign(this, { cells: [], units: new Map() });
    const fold = (field) => (field.folded ? "folded" : "");
    const heading = (field) =>
      make("div", { className: "heading", title: field.hint }, make("span", {}, field.label), this.unit(field));
    const facts = fields
      .filter((field) => !field.daily)
      .map((field) => make("div", { className: `fact ${fold(field)}` }, heading(field), this.cell(field, 0)));
    const rows = fields
      .filter((field) => field.daily)
      .map((field) => {
        const cells = days.map((_, index) => make("td", {}, this.cell(field, index + 1)));
        return make("tr", { className: fold(field) }, make("th", { scope: "row" }, heading(field)), ...cells);
      });
    const header = make("tr", {}, make("th"), ...days.map((day) => make("th", { scope: "col" }, day)));
    const sheet = make("div", { className: "sheet" }, make("table", {}, make("thead", {}, header), make("tbody", {}, ...rows)));
    const form = make("div", { className: rows.length ? "facts" : "facts alone" }, ...facts);
    this.root.replaceChildren(form, ...(rows.length ? [sheet] : []), this.buttons(rows.length > 0 && !locked));
    this.fitDays();
    const wanted = this.adding ? { day: days.length } : focused;
    this.cells.find((cell) => cell.day === wanted?.day && cell.name === (wanted.name ?? cell.name))?.input.focus();
    this.adding = false;
  }

  buttons(daily) {
    const bar = make("div", { className: "buttons" });
    const button = (text, className, onclick) => bar.appendChild(make("button", { className, onclick }, text));
    const folded = this.data.fields.filter((field) => field.folded).length;
    if (folded) {
      const more = button("", "quiet more", () => unfold(!this.open));
      const unfold = (open) => {
        this.open = open;
        this.root.classList.toggle("open", open);
        this.fitDays();
        more.textContent = open ? "Show fewer" : `Show ${folded} more`;
      };
      unfold(this.open);
    }
    if (daily && this.data.days.length > 1) button("Remove last day", "quiet", () => this.send({ action: "remove" }));
    if (daily) {
      button("+ Add today", "add", () => {
        this.adding = true;
        this.send({ action: "add" });
      });
    }
    return bar;
  }

  fill() {
    const fields = new Map(this.data.fields.map((field) => [field.name, field]));
    const waiting = (name, day) => this.pending.findLast((edit) => edit.action === "type" && edit.field === name && edit.day === day);
    for (const cell of this.cells) {
      if (cell.typing) continue;
      const [known, flag] = fields.get(cell.name).cells[Math.max(cell.day - 1, 0)];
      const { input } = cell;
      const text = waiting(cell.name, cell.day)?.text ?? known;
      if (input.options && ![...input.options].some((option) => option.value === text)) {
        input.append(make("option", { value: text }, text));
      }
      if (input.value !== text) input.value = text;
      input.className = flag;
      input.title = { high: "Above the usual range", low: "Below the usual range" }[flag] ?? "";
      input.setAttribute("aria-invalid", flag === "wrong");
    }
    if (!this.pending.length) this.units.forEach((select, name) => (select.value = fields.get(name).unit));
    this.markStale();
  }
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".grid");
  if (!grids.has(root)) grids.set(root, new Grid(root));
  grids.get(root).show(data, setStateValue);
  return () => document.body.classList.remove("bedside-stale");
}
