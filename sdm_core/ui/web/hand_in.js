// The button that saves a student's report. Its charts are drawn here, so that the file needs no script.
const WIDTH = 880;

async function save(root) {
  const { page, charts, name, student, library } = root.latest, pictures = [];
  const typed = document.querySelector("[data-enter=student]").value.trim().replace(/\s+/g, " ");
  root.lastChild.textContent = typed ? "" : "Type your name first.";
  root.isWaiting = typed && typed !== student; // a name that has just been typed is still on its way to the server
  if (!typed || root.isWaiting) return;
  if (charts.length) await plotly(library);
  for (const chart of charts) pictures.push(await chartAsUrl(chart, WIDTH, chart.layout.height));
  saveAs(new Blob([page.replaceAll("<img data-chart", () => `<img src="${pictures.shift()}"`)], { type: "text/html" }), name);
  root.lastChild.textContent = `Saved as ${name}. Send that file to your lecturer.`;
}

export default function ({ data, parentElement }) {
  let root = parentElement.querySelector(".sdm-buttons");
  if (!root) {
    root = parentElement.appendChild(Object.assign(document.createElement("div"), { className: "sdm-buttons" }));
    root.innerHTML = '<button class="primary">Download my report</button><span role="status"></span>';
    root.firstChild.onclick = ({ target }) => (target.focus(), save(root)); // leaving the name's box sends it
  }
  root.latest = data;
  if (root.isWaiting) save(root);
}
