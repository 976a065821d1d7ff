// Plays frames that are already on the page, so no frame needs the server. It comes before markup.js or chart.js.
// A figure rests on its last frame, which is the answer. Under reduced motion it plays only when asked to.
function player(root, film, replay, show) {
  const key = JSON.stringify(film ?? null), isAsked = root.replay !== undefined && replay !== root.replay;
  root.replay = replay;
  let bar = root.player;
  if (bar && bar.key !== key) bar.stop(), bar.remove(), (bar = root.player = null);
  if (!film) return;
  const isNew = !bar;
  bar ??= root.player = root.parentElement.appendChild(buildPlayer(film, key));
  bar.show = show;
  if ((isAsked || (isNew && film.starts)) && !matchMedia("(prefers-reduced-motion: reduce)").matches) bar.play(0);
  else if (bar.timer) bar.go(bar.frame);
  else bar.go(film.count - 1);
}

function buildPlayer({ count, captions, stages, seconds, loops }, key) {
  const bar = Object.assign(document.createElement("div"), { className: "sdm-buttons sdm-player", key });
  const add = (tag, properties) => bar.appendChild(Object.assign(document.createElement(tag), properties));
  const toggle = add("button", { textContent: "▶ Play", onclick: () => (bar.timer ? bar.stop() : bar.play(bar.frame < count - 1 ? bar.frame + 1 : 0)) });
  const pick = (frame) => (bar.stop(), bar.go(frame));
  const steps = stages.map((textContent, frame) => add("button", { textContent, onclick: () => pick(frame) }));
  const range = !stages.length && add("input", { type: "range", max: count - 1, ariaLabel: "Frame", oninput: () => pick(range.valueAsNumber) });
  const caption = add("span");
  bar.go = (frame) => {
    bar.frame = frame;
    bar.classList.toggle("midway", frame < count - 1 && !loops);
    if (range) range.value = frame;
    steps.forEach((step, index) => (step.ariaPressed = index === frame));
    caption.textContent = captions[frame] ?? "";
    bar.show(frame);
  };
  bar.stop = () => {
    bar.timer = clearTimeout(bar.timer);
    toggle.textContent = "▶ Play";
  };
  bar.play = (frame) => {
    bar.stop();
    bar.go(frame);
    const isLast = frame === count - 1;
    if (!bar.isConnected || (isLast && !loops)) return;
    toggle.textContent = "Pause";
    bar.timer = setTimeout(bar.play, 1000 * (isLast ? Math.max(2, seconds) : seconds), isLast ? 0 : frame + 1);
  };
  return bar;
}

