"use strict";

const element = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
// Plotly would read a number of milliseconds in the viewer's time zone.
const asText = (time) => new Date(time).toISOString().slice(0, -1);
const charts = JSON.parse(element("charts").textContent);

const DAY = 24 * 60 * 60 * 1000;
const FORMATS = {
  occupancy: { tickformat: ".0%", hoverformat: ".1%" },
  adr: { tickformat: ",~f", hoverformat: ",.2f" },
  revpar: { tickformat: ",~f", hoverformat: ",.2f" },
  rooms: { tickformat: ",~f", hoverformat: ",d" },
};

async function loadPlotly() {
  const packed = await fetch(`data:application/gzip;base64,${element("plotly").textContent}`);
  const unpacked = new Response(packed.body.pipeThrough(new DecompressionStream("gzip")));
  const source = new Blob([await unpacked.blob()], { type: "text/javascript;charset=utf-8" });
  const script = Object.assign(document.createElement("script"), { src: URL.createObjectURL(source) });
  await new Promise((loaded) => {
    script.onload = loaded;
    document.head.append(script);
  });
}

function draw(measure, series = { days: [] }) {
  const [now, before] = [series[measure] ?? [], series[`${measure}_last_year`] ?? []];
  const isEmpty = [...now, ...before].every((value) => value === null);
  // A line needs two points in a row, so one that stands alone gets a marker.
  const line = (name, y, color, width) => ({
    name, x: series.days, y, mode: "lines+markers", line: { color, width },
    marker: { line: { width: 0 }, size: y.map((_, i) => ((y[i - 1] ?? y[i + 1] ?? null) === null ? 6 : 0)) },
  });
  const thisYear = measure === "rooms"
    ? { name: "This year", x: series.days, y: now, type: "bar", marker: { color: colour("bars") } }
    : line("This year", now, colour("now"), 2.2);
  const axis = { fixedrange: true, automargin: true, visible: !isEmpty, zeroline: false };
  const layout = {
    margin: { l: 0, r: 8, t: 6, b: 0, pad: 4 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("quiet") },
    showlegend: false,
    hovermode: "x unified",
    xaxis: {
      ...axis, type: "date", showgrid: false, tickformat: "%-d %b", hoverformat: "%a %-d %b %Y",
      nticks: 6, tickangle: 0, dtick: series.days.length < 6 ? DAY : undefined,
      range: isEmpty ? undefined : [Date.parse(series.days[0]) - DAY / 2, Date.parse(series.days.at(-1)) + DAY / 2].map(asText),
    },
    yaxis: { ...axis, ...FORMATS[measure], gridcolor: colour("line"), nticks: 6, rangemode: measure === "adr" ? "normal" : "tozero" },
    annotations: isEmpty ? [{ text: "No figures", showarrow: false, xref: "paper", yref: "paper", x: 0.5, y: 0.5 }] : [],
  };
  const traces = [line("Last year", before, colour("before"), 1.5), thisYear];
  return Plotly.react(element(`chart-${measure}`), traces, layout, { displayModeBar: false, responsive: true });
}

async function show() {
  const chosen = { scope: element("scope").value, period: document.querySelector("[name=period]:checked")?.value };
  delete document.body.dataset.drawn;
  for (const [kind, value] of Object.entries(chosen)) {
    for (const part of document.querySelectorAll(`[data-${kind}]`)) part.hidden = part.dataset[kind] !== value;
  }
  if (chosen.period) {
    await plotly;
    const series = charts[chosen.scope];
    await Promise.all(Object.keys(FORMATS).map((measure) => draw(measure, series[measure === "rooms" ? "pace" : chosen.period])));
  }
  document.body.dataset.drawn = "true";
}

const plotly = element("plotly").textContent && loadPlotly();
document.addEventListener("change", show);
for (const button of document.querySelectorAll("td button")) {
  button.addEventListener("click", () => {
    element("scope").value = button.value;
    show();
  });
}
show();
