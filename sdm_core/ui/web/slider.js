// A slider that reports while it is dragged, with a box for typing an exact value.
// With data.stops, the slider's position is an index into them.
function build(parent) {
  const root = parent.appendChild(document.createElement("div"));
  root.className = "sdm-slider";
  root.innerHTML = '<span></span><input type="number" step="any"><input type="range"><div class="sdm-sweep-this"></div>';
  const [label, box, range, sweep] = root.children;
  sweep.onclick = ({ target: { dataset } }) => dataset.send && document.dispatchEvent(new CustomEvent("sdm-send", { detail: { name: dataset.send, once: true } }));
  const send = (value, gesture) => {
    if (value !== root.sent) document.dispatchEvent(new CustomEvent("sdm-send", { detail: { name: root.data.name, value, gesture, live: true } }));
    root.sent = value;
  };
  const position = () => root.data.stops?.[range.value] ?? range.valueAsNumber;
  range.onpointerdown = range.onfocus = () => (root.gesture = Math.random()); // one drag, or one run of keys, is undone as one
  range.oninput = () => {
    range.ariaValueText = box.value = position();
    root.moving = true;
    if (root.data.live) send(position(), root.gesture);
  };
  range.onchange = range.onpointerup = range.onblur = () => {
    if (root.moving) send(position(), root.gesture);
    root.moving = false;
  };
  box.oninput = () => (root.typing = true);
  box.onchange = box.onblur = () => {
    const typed = root.typing && box.value !== "";
    root.typing = false;
    if (typed) send(box.valueAsNumber);
    root.show();
  };
  root.show = () => {
    const { stops, value, min, max, step, title, help } = root.data;
    if (window.sdm?.queue.length && root.sent !== undefined || root.moving || root.typing) return;
    Object.assign(range, stops ? { min: 0, max: stops.length - 1, step: 1 } : { min, max, step });
    range.value = stops ? stops.indexOf(value) : value;
    range.ariaValueText = box.value = root.sent = value;
    label.textContent = range.ariaLabel = title;
    label.title = range.ariaDescription = help;
    box.ariaLabel = `${title}: exact value`;
  };
  document.addEventListener("sdm-idle", root.show);
  return root;
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".sdm-slider") ?? build(parentElement);
  if (root.data?.sweep !== data.sweep) {
    const hadFocus = root.lastChild.contains(document.activeElement);
    root.lastChild.innerHTML = data.sweep;
    if (hadFocus) root.lastChild.firstChild?.focus();
  }
  root.data = data;
  root.show();
  return () => root.isConnected || document.removeEventListener("sdm-idle", root.show); // see chart.js
}
