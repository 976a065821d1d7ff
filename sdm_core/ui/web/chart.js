// A Plotly chart that is updated in place, so it keeps its zoom.
let loading;
const plotly = (file) =>
  (loading ??= new Promise((onload, onerror) => {
    const src = new URL(file, performance.getEntriesByType("navigation")[0].name); // beside the page, under any sub-path
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }).catch(() => (loading = undefined)));

const CONFIG = { displaylogo: false, showTips: false, modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]] };

export default async function ({ data, parentElement }) {
  const root = parentElement.querySelector(".sdm-figure") ?? parentElement.appendChild(document.createElement("div"));
  Object.assign(root, { role: "img", ariaLabel: data.title, latest: data });
  root.classList.add("sdm-figure");
  root.style.height = `${data.layout.height}px`;
  await plotly(data.library);
  if (root.latest !== data || !window.Plotly || !root.isConnected) return;
  const { color, fontFamily } = getComputedStyle(root);
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom"; // a finger scrolls the page
  const modebar = { bgcolor: "transparent", color: "#8a8f98", activecolor: color };
  const layout = { ...structuredClone(data.layout), font: { ...data.layout.font, color, family: fontFamily }, modebar, dragmode };
  await Plotly.react(root, data.data, { ...layout, width: root.clientWidth, uirevision: data.title }, CONFIG);
  if (!root.observer) {
    root.on("plotly_click", ({ points: [{ customdata: value }] }) => {
      if (value !== undefined) document.dispatchEvent(new CustomEvent("sdm-send", { detail: { name: "point", value } }));
    });
    root.observer = new ResizeObserver(() => root.clientWidth && root.clientWidth !== root.layout?.width && Plotly.relayout(root, { width: root.clientWidth }));
    root.observer.observe(root);
  }
  return () => {
    root.observer.disconnect();
    Plotly.purge(root);
  };
}
