// Loads plotly.js from this server, once for all the components that draw charts.
const plotly = (file) =>
  (window.sdmPlotly ??= new Promise((onload, onerror) => {
    const src = new URL(file, performance.getEntriesByType("navigation")[0].name); // beside the page, under any sub-path
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }).catch(() => (window.sdmPlotly = undefined)));

