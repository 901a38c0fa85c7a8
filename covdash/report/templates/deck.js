const [stage, count, progress, bar] = ["#stage", "#count", "#progress", "nav"].map((name) => document.querySelector(name));
const steps = [...stage.querySelectorAll("section")];
const saving = [...document.querySelectorAll("[data-format]")];
let at = 0;

// Every step is laid out once at 1280 by 720, so that it looks the same on any screen.
function fit() {
  const height = innerHeight - bar.offsetHeight;
  const scale = Math.min(innerWidth / 1280, height / 720);
  stage.style.transform = `translate(${(innerWidth - 1280 * scale) / 2}px, ${(height - 720 * scale) / 2}px) scale(${scale})`;
}

function shrink(element, tooLarge) {
  let size = parseFloat(getComputedStyle(element).fontSize);
  while (tooLarge() && size > 12) element.style.fontSize = `${--size}px`;
}

function layOut(step) {
  const [heading, body, table, chart] = ["h1, h2", ".body", "table", ".chart"].map((name) => step.querySelector(name));
  shrink(heading, () => heading.offsetHeight > (body ? 130 : 330));
  if (table) shrink(table, () => table.offsetHeight > body.clientHeight || table.offsetWidth > body.clientWidth);
  if (!chart) return;
  const natural = drawings[chart.dataset.chart].layout.height;
  const scale = Math.min(1.55, Math.max(1, (1.45 * body.clientHeight) / natural));
  const height = Math.min(body.clientHeight, 2 * natural);
  // Plotly measures its labels on the screen, so it must draw on an unscaled stage.
  stage.style.transform = "none";
  draw(chart, { width: body.clientWidth, height, scale, ink: getComputedStyle(document.body).color }).then(fit);
}

function show(number) {
  at = Math.max(0, Math.min(steps.length - 1, number));
  steps.forEach((step, place) => (step.hidden = place !== at));
  if (!steps[at].dataset.ready) layOut(steps[at]);
  steps[at].dataset.ready = "yes";
  count.textContent = at ? `${at} / ${steps.length - 1}` : "";
  progress.style.width = `${(100 * at) / Math.max(steps.length - 1, 1)}%`;
  for (const button of saving) button.disabled = !steps[at].querySelector(".chart");
}

const MOVES = {
  ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, Enter: 1,
  ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Backspace: -1,
  Home: -Infinity, End: Infinity,
};
const present = () => document.documentElement.requestFullscreen?.();

addEventListener("keydown", (event) => {
  const pressesButton = event.target.closest?.("button") && (event.key === " " || event.key === "Enter");
  if (event.ctrlKey || event.metaKey || event.altKey || pressesButton) return;
  if (event.key in MOVES) show(at + MOVES[event.key]);
  else if (/^\d$/.test(event.key)) show(Number(event.key));
  else if (event.key === "f") present();
  else return;
  event.preventDefault();
});
addEventListener("resize", fit);
document.onfullscreenchange = fit;
stage.onclick = (event) => show(at + (event.clientX < innerWidth / 4 ? -1 : 1));
document.getElementById("back").onclick = () => show(at - 1);
document.getElementById("next").onclick = () => show(at + 1);
document.getElementById("start").onclick = (event) => {
  event.target.blur();
  present();
};
for (const button of saving) button.onclick = () => save(steps[at].querySelector(".chart"), button.dataset.format);
show(0);
fit();
