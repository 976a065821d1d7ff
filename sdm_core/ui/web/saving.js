// What the components that save files share. Figures are saved dark on white, whatever the theme.
const INK = "#222";

function chartAsUrl({ data, layout }, width, height) {
  const onPaper = { ...layout, font: { ...layout.font, color: INK, family: "sans-serif" }, paper_bgcolor: "white" };
  return Plotly.toImage({ data, layout: onPaper }, { format: "svg", width, height });
}

const saveAs = (blob, download) => Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download }).click();

