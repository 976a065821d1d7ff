// Buttons that save each figure on the page as SVG or PNG. It follows saving.js.
async function svgOf(figure) {
  const { x, y, width, height } = (figure.querySelector(".sdm-panels") ?? figure).getBoundingClientRect();
  if (figure.layout) return decodeURIComponent((await chartAsUrl(figure, width, height)).replace(/^.*?,/, ""));
  const panels = [...figure.querySelectorAll("svg")].map((panel) => {
    const box = panel.getBoundingClientRect(), copy = panel.cloneNode(true);
    copy.querySelector(".sdm-cursor")?.remove();
    for (const [name, value] of Object.entries({ x: box.x - x, y: box.y - y, width: box.width, height: box.height, style: "" })) copy.setAttribute(name, value);
    return new XMLSerializer().serializeToString(copy);
  });
  const opening = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" color="${INK}" font-family="sans-serif">`;
  return `${opening}<rect width="100%" height="100%" fill="white"/>${panels.join("")}</svg>`;
}

async function save(figure, format) {
  let blob = new Blob([await svgOf(figure)], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
    await image.decode();
    const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    blob = await canvas.convertToBlob();
  }
  saveAs(blob, `${figure.ariaLabel.toLowerCase().replace(/\W+/g, "-")}.${format}`);
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".sdm-exports") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "sdm-exports";
  root.replaceChildren(
    ...data.titles.map((title) => {
      const row = Object.assign(document.createElement("div"), { className: "sdm-buttons" });
      for (const format of ["svg", "png"]) {
        const onclick = () => save([...document.querySelectorAll(".sdm-figure")].find((figure) => figure.ariaLabel === title), format);
        row.append(Object.assign(document.createElement("button"), { textContent: format.toUpperCase(), ariaLabel: `${title} as ${format.toUpperCase()}`, onclick }));
      }
      row.append(title);
      return row;
    }),
  );
}
