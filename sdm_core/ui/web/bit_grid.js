// A grid of bits to click or paint. It changes at once, and sends a whole stroke as one event.
const bitOf = (cell) => cell.ariaPressed === "true";

function build(parent) {
  const caption = parent.appendChild(document.createElement("small")), root = parent.appendChild(document.createElement("div"));
  Object.assign(root, { className: "sdm-grid", role: "group" });
  const indexOf = (cell) => Array.prototype.indexOf.call(root.children, cell);
  const begin = (cell) => (root.stroke = { to: !bitOf(cell), bits: [], of: root.children.length });
  const paint = (cell) => {
    const first = root.children[root.stroke.bits[0]];
    if (root.data.pen && !root.stroke.to && first && cell?.parentNode === root && cell !== first) first.ariaPressed = root.stroke.to = true; // a drag, after all
    if (cell?.parentNode !== root || bitOf(cell) === root.stroke.to) return;
    cell.ariaPressed = root.stroke.to;
    root.stroke.bits.push(indexOf(cell));
  };
  const end = () => {
    if (root.stroke) document.dispatchEvent(new CustomEvent("sdm-send", { detail: { name: root.data.name, value: root.stroke } }));
    root.stroke = null;
  };
  root.onpointerdown = (event) => {
    if (event.button || event.target === root) return;
    begin(event.target);
    paint(event.target);
    root.last = event;
    root.setPointerCapture(event.pointerId);
  };
  root.onpointermove = (event) => {
    if (!root.stroke) return;
    const [dx, dy] = [event.clientX - root.last.clientX, event.clientY - root.last.clientY], steps = Math.ceil(Math.hypot(dx, dy) / 4);
    for (let step = 0; step < steps; step++) paint(document.elementFromPoint(event.clientX - (dx * step) / steps, event.clientY - (dy * step) / steps));
    root.last = event;
  };
  root.onpointerup = root.onpointercancel = end;
  root.onclick = ({ detail, target }) => {
    if (detail || target === root) return; // a pointer's click was handled above; this one is from the keyboard
    begin(target);
    paint(target);
    end();
  };
  root.onkeydown = (event) => {
    const { columns } = root.data, move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    const next = root.children[indexOf(event.target) + move];
    if (move) event.preventDefault();
    if (!next) return;
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
  root.show = () => {
    const { bits, columns, label } = root.data, resized = root.children.length !== bits.length;
    if (resized) root.innerHTML = [...bits].map((_, bit) => `<button aria-label="bit ${bit}" tabindex="${bit ? -1 : 0}"></button>`).join("");
    else if (root.stroke || window.sdm?.queue.length) return;
    root.ariaLabel = caption.textContent = label;
    root.style.setProperty("--columns", columns);
    [...root.children].forEach((cell, bit) => cell.ariaPressed !== String(bits[bit] === "1") && (cell.ariaPressed = bits[bit] === "1"));
  };
  document.addEventListener("sdm-idle", root.show);
  return root;
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".sdm-grid") ?? build(parentElement);
  root.data = data;
  root.show();
  return () => root.isConnected || document.removeEventListener("sdm-idle", root.show); // see chart.js
}
