// Elements, numbers and downloads. Text enters the page only as text nodes and attribute values.

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const threeDigits = (number) => (number >= 1000 ? whole(number) : number.toPrecision(3));
const twoDecimals = (number) => (Number.isNaN(number) ? "" : number.toFixed(2));
const percent = (share) => `${Math.round(100 * share)}%`;
const qValue = (q) => (q < 0.001 ? "< 0.001" : String(Number(q.toPrecision(2))));
const shortened = (text, letters) => (text.length > letters ? `${text.slice(0, letters - 1)}…` : text);

function download(blob, name) {
  html("a", { href: URL.createObjectURL(blob), download: name }).click();
}

async function saveFigure(figure, format) {
  const picture = figure.querySelector("svg");
  const name = `${figure.dataset.name}.${format}`;
  const blob = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  if (format === "svg") return download(blob, name);
  const image = html("img", { src: URL.createObjectURL(blob) });
  await image.decode();
  const canvas = html("canvas", { width: 3 * image.width, height: 3 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => download(png, name));
}
