// A Plotly chart that is updated in place, so it keeps its zoom for as long as that shows anything.
const CONFIG = { displaylogo: false, showTips: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] };

const LETTER = 7.2, LINE = 19; // pixels, in an axis's title

// Break an axis's title into lines that fit, and make room for them.
function fitTitle(layout, axis, side, pixels) {
  const { title } = layout[axis], lines = title.text.match(new RegExp(`\\S(.{0,${Math.max(12, Math.floor(pixels / LETTER / scale()))}}(?=\\s|$)|\\S*)`, "g")) ?? [];
  title.text = lines.join("<br>");
  layout.margin[side] += LINE * scale() * Math.max(0, lines.length - 1);
}

// Whether a zoom has left all the data outside the window.
const isOffScreen = (root) => ["x", "y"].some((name) => {
  const axis = root._fullLayout[`${name}axis`], [low, high] = axis.range.toSorted((a, b) => a - b);
  const places = root.data.flatMap((trace) => trace[name]).map((value) => axis.d2l(value)).filter(Number.isFinite);
  return places.length && (places.every((place) => place < low) || places.every((place) => place > high));
});

// Sizes are for 1280×720, and grow with the page's text on a larger screen.
const scale = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 15;
const SIZES = new Set(["size", "width", "height", "l", "r", "t", "b"]);
const scaled = (spec, by = scale()) => JSON.parse(JSON.stringify(spec), (key, value) => (SIZES.has(key) && typeof value === "number" ? value * by : value));

// Plotly clips each plot's traces to a rectangle. A narrower one uncovers them only so far.
function uncover(root, share) {
  for (const box of root.querySelectorAll(".plotclip rect")) box.setAttribute("width", share * root._fullLayout.xaxis._length);
}

function draw(root) {
  const data = root.latest, layout = scaled(data.layout), width = root.clientWidth, { color, fontFamily } = getComputedStyle(root);
  fitTitle(layout, "yaxis", "l", layout.height - 70);
  fitTitle(layout, "xaxis", "b", width - layout.margin.l);
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a finger scrolls the page
  const modebar = { bgcolor: "transparent", color: "#8a8f98", activecolor: color };
  const uirevision = JSON.stringify([data.title, data.framing, root.unzoomed, layout.xaxis.type, layout.xaxis.range]);
  return Plotly.react(root, scale() === 1 ? data.data : scaled(data.data), { ...layout, font: { ...layout.font, color, family: fontFamily }, modebar, dragmode, width, uirevision }, CONFIG);
}

export default async function ({ data, parentElement }) {
  const root = parentElement.querySelector(".sdm-figure") ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(root, { role: "img", ariaLabel: data.title, latest: data });
  root.classList.add("sdm-figure");
  root.style.height = `${data.layout.height / 15}rem`;
  await plotly(data.library);
  if (root.latest !== data || !window.Plotly || !root.isConnected) return;
  await draw(root);
  if (root.zoomed && isOffScreen(root)) await draw(Object.assign(root, { zoomed: false, unzoomed: performance.now() }));
  player(root, data.film, data.replay, (frame) => uncover(root, (frame + 1) / data.film.count));
  if (!root.observer) {
    root.on("plotly_relayout", () => (root.zoomed = true));
    root.on("plotly_click", ({ points: [{ customdata: value }] }) => {
      if (value !== undefined) document.dispatchEvent(new CustomEvent("sdm-send", { detail: { name: root.layout.meta?.click ?? "point", value } }));
    });
    root.observer = new ResizeObserver(() => root.clientWidth && root.clientWidth !== root.layout?.width && draw(root));
    root.observer.observe(root);
  }
  return () => {
    if (root.isConnected) return; // Streamlit also calls this if new data came while the chart was being drawn
    root.observer.disconnect();
    Plotly.purge(root);
  };
}
