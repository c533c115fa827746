// Fits tables, formulas and figures to the page. Without a script, what is too wide scrolls.
const overflows = (block) => block.scrollWidth > block.clientWidth;
let fitted = 0;

function fit() {
  if (fitted === document.body.clientWidth) return; // a phone resizes whenever its address bar moves
  fitted = document.body.clientWidth;
  for (const block of document.querySelectorAll(".table")) {
    for (const form of ["whole", "tight", "cards"]) {
      block.dataset.form = form;
      if (!overflows(block)) break;
    }
  }
  for (const block of document.querySelectorAll("div.math")) {
    block.style.fontSize = "";
    for (let size = 0.85; size > 0.5 && overflows(block); size -= 0.05) block.style.fontSize = `${size}rem`;
  }
}

function markReduced() {
  for (const image of document.querySelectorAll("figure img")) {
    const figure = image.closest("figure");
    figure.classList.toggle("reduced", figure.clientWidth < 0.8 * image.naturalWidth);
    image.onclick = () => figure.matches(".reduced, .enlarged") && figure.classList.toggle("enlarged");
  }
}

fit();
for (const change of ["load", "resize"]) {
  window.addEventListener(change, fit);
  window.addEventListener(change, markReduced);
}
