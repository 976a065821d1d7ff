// Shows buttons or a drawing that the server wrote, and sends what is chosen in it, by pointer or by keyboard.
// [data-enter] is a list or a box that sends its value. [data-send] is one target. [data-cells] is a grid of them, with a cursor that the arrow keys move.
const send = (name, value, once) => document.dispatchEvent(new CustomEvent("sdm-send", { detail: { name, value, once } }));
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const clamp = (index, count) => Math.max(0, Math.min(count - 1, Math.floor(index)));
const PAUSE = 1000; // milliseconds
let lastPressed;

function moveCursor(root, grid, row, column) {
  const { rows, columns, cells } = grid.dataset, box = grid.getBBox();
  root.cursors[cells] = [row, column] = [clamp(row, rows), clamp(column, columns)];
  root.querySelector(".sdm-cursor")?.remove();
  const cursor = document.createElementNS(grid.namespaceURI, "rect");
  const [width, height] = [box.width / columns, box.height / rows];
  const place = { class: "sdm-cursor", x: box.x + column * width, y: box.y + row * height, width, height };
  for (const [name, value] of Object.entries(place)) cursor.setAttribute(name, value);
  grid.after(cursor);
}

// Whether a box holds typing that has not been sent.
const isUnsent = (box) => box?.dataset?.enter && "defaultValue" in box && box.value !== (box.sent ?? box.defaultValue);
const enter = (box) => send(box.dataset.enter, (box.sent = box.value));

function choose(root, { dataset, disabled }) {
  if (isUnsent(document.activeElement)) enter(document.activeElement); // a finger presses a button without leaving the box
  if (dataset.cells) send(dataset.cells, root.cursors[dataset.cells]);
  else if (!disabled) send(dataset.send, dataset.value, "once" in dataset);
}

// Copying the selection works over plain http too, where there is no navigator.clipboard.
function copy(root, button) {
  getSelection().selectAllChildren(root.querySelector("code"));
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
}

function build(parent) {
  const root = parent.appendChild(document.createElement("div"));
  const targetOf = (event) => event.target.closest("[data-send], [data-cells]");
  const identity = (target) => target && `${target.dataset.send ?? target.dataset.cells ?? target.dataset.enter} ${target.dataset.value}`;
  Object.assign(root, { className: "sdm-markup", cursors: {}, identity });
  // A redraw between press and release would swallow a "click", so a pointer's press and release are paired here.
  root.onpointerdown = (event) => (root.pressed = event.button === 0 && identity(targetOf(event)));
  // If the page moves under a double click, its second half must not press what has slid into place.
  root.onmousedown = (event) => {
    if (event.detail === 2 && root.pressed !== lastPressed) root.pressed = null;
    lastPressed = root.pressed;
  };
  root.onpointerup = (event) => {
    const target = targetOf(event), box = target?.getBoundingClientRect();
    if (!target || identity(target) !== root.pressed) return;
    const { cells, rows, columns } = target.dataset;
    if (cells) moveCursor(root, target, (rows * (event.clientY - box.y)) / box.height, (columns * (event.clientX - box.x)) / box.width);
    choose(root, target);
  };
  root.onclick = (event) => event.detail === 0 && targetOf(event) && choose(root, targetOf(event));
  root.onchange = ({ target }) => (isUnsent(target) || target.matches("select")) && enter(target);
  // Longer texts are also sent at each pause, and as the tab goes, so that none is lost with it.
  const enterUnsent = () => root.contains(document.activeElement) && isUnsent(document.activeElement) && enter(document.activeElement);
  root.oninput = ({ target }) => target.matches("textarea") && (clearTimeout(root.pause), (root.pause = setTimeout(enterUnsent, PAUSE)));
  root.addEventListener("focusin", () => (document.onvisibilitychange = window.onbeforeunload = () => void enterUnsent()));
  root.addEventListener("click", ({ target }) => target.matches("[data-copy]") && copy(root, target));
  root.addEventListener("focusin", ({ target }) => target.dataset.cells && moveCursor(root, target, ...(root.cursors[target.dataset.cells] ?? [0, 0])));
  root.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && isUnsent(event.target)) enter(event.target);
    const target = targetOf(event), move = MOVES[event.key], stride = event.shiftKey ? 10 : 1;
    if (target?.dataset.cells && move) moveCursor(root, target, ...root.cursors[target.dataset.cells].map((at, axis) => at + stride * move[axis]));
    else if (target && ["Enter", " "].includes(event.key)) choose(root, target);
    else return;
    event.preventDefault();
  };
  return root;
}

function fill(root, html) {
  const focused = root.contains(document.activeElement) && root.identity(document.activeElement);
  const { selectionStart, selectionEnd, scrollTop, sent, type } = document.activeElement, scrolled = root.querySelector(".sdm-list")?.scrollTop;
  const viewIn = () => root.querySelector("[data-view]")?.dataset.view, before = viewIn();
  root.innerHTML = root.html = html;
  if (before !== viewIn()) root.closest("[data-testid=stMain]")?.scrollTo(0, 0); // another view starts at its top
  root.querySelector(".sdm-reveal")?.scrollIntoView({ block: "nearest" });
  if (focused) [...root.querySelectorAll("[data-send], [data-cells], [data-enter]")].find((each) => root.identity(each) === focused)?.focus({ preventScroll: true });
  if (focused && type === "textarea" && sent !== undefined && document.activeElement.type === type) Object.assign(document.activeElement, { value: sent, sent, scrollTop }); // the server trims it
  if (focused && typeof selectionStart === "number") document.activeElement.setSelectionRange?.(selectionStart, selectionEnd);
  if (scrolled) root.querySelector(".sdm-list")?.scrollTo(0, scrolled);
}

function showFrame(root, frame) {
  for (const group of root.querySelectorAll("[data-from]")) group.setAttribute("display", frame < group.dataset.from || frame > group.dataset.to ? "none" : "inline");
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".sdm-markup") ?? build(parentElement);
  if (root.html === data.html && root.replay === data.replay) return;
  if (root.contains(document.activeElement) && isUnsent(document.activeElement)) return; // sending it will bring this again
  if (root.html !== data.html) fill(root, data.html);
  if (data.film) player(root, data.film, data.replay, (frame) => showFrame(root, frame));
}
