"use strict";

// Below this, text cannot be read, so a larger picture starts out scrolling.
const SMALLEST_START = 0.7;
const PIXELS_PER_POINT = 1.25;
const STEP = 1.3;

function makeMovable(panel) {
  const canvas = panel.querySelector(".canvas");
  const picture = canvas.querySelector("svg");
  if (!picture) return;
  const { width, height } = picture.viewBox.baseVal;
  const margin = 20;
  let scale;

  function zoom(wanted) {
    const x = (canvas.scrollLeft + canvas.clientWidth / 2) / canvas.scrollWidth;
    const y = (canvas.scrollTop + canvas.clientHeight / 2) / canvas.scrollHeight;
    scale = Math.min(Math.max(wanted, 0.02), 4);
    picture.style.width = `${width * scale}px`;
    picture.style.height = `${height * scale}px`;
    canvas.scrollTo(
      x * canvas.scrollWidth - canvas.clientWidth / 2,
      y * canvas.scrollHeight - canvas.clientHeight / 2,
    );
  }
  const across = () => Math.min((canvas.offsetWidth - margin) / width, PIXELS_PER_POINT);
  const down = () => (parseFloat(getComputedStyle(canvas).maxHeight) - margin) / height;

  const actions = {
    in: () => zoom(scale * STEP),
    out: () => zoom(scale / STEP),
    fit: () => zoom(Math.min(across(), down())),
    wide: (button) => {
      button.setAttribute("aria-pressed", panel.classList.toggle("wide"));
      zoom(across());
    },
  };
  for (const button of panel.querySelectorAll("button")) {
    button.addEventListener("click", () => actions[button.dataset.zoom](button));
  }
  panel.querySelector(".controls").hidden = false;

  let dragged = 0;
  canvas.addEventListener("pointerdown", () => (dragged = 0));
  canvas.addEventListener("dragstart", (event) => event.preventDefault());
  picture.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    canvas.scrollBy(-event.movementX, -event.movementY);
  });
  canvas.addEventListener("click", (event) => dragged > 5 && event.preventDefault());

  zoom(Math.max(Math.min(across(), down()), Math.min(across(), 1), SMALLEST_START));
  // It starts where the workflow does, at the topmost shape.
  const shapes = [...picture.querySelectorAll(".node")].map((node) => node.getBoundingClientRect());
  const [first] = shapes.sort((a, b) => a.top - b.top);
  const view = canvas.getBoundingClientRect();
  const offset = first ? (first.left + first.right - view.left - view.right) / 2 : 0;
  canvas.scrollTo(canvas.scrollLeft + offset, 0);
}

// Pointing at a processor lights it up in both pictures.
function linkPictures() {
  const links = [...document.querySelectorAll(".canvas a")].filter((link) => link.href.baseVal);
  const light = (target) => {
    for (const link of links) link.classList.toggle("lit", link.href.baseVal === target);
  };
  for (const link of links) {
    link.addEventListener("pointerenter", () => light(link.href.baseVal));
    link.addEventListener("pointerleave", () => light(null));
  }
}

const panels = [...document.querySelectorAll(".panel")];
// A broader picture gets more of the row, and one that is too broad to share it gets all.
for (const panel of panels) {
  const width = panel.querySelector("svg")?.viewBox.baseVal.width ?? 0;
  const wide = width * SMALLEST_START > panel.parentElement.clientWidth * 0.8;
  panel.style.flexGrow = Math.max(width, 400) ** 2;
  panel.querySelector("[data-zoom=wide]").setAttribute("aria-pressed", wide);
  panel.classList.toggle("wide", wide);
}
panels.forEach(makeMovable);
linkPictures();
