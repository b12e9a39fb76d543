// Runs in the page that check.py builds. Returns what is wrong with one of its frames.
function inspect(frame, wanted) {
  const page = frame.contentDocument, faults = [];
  const active = "script, iframe, object, embed, img, image, use, foreignObject, [src], [onerror]";
  for (const element of page.querySelectorAll(active)) faults.push(`it has a ${element.tagName}`);
  for (const link of page.querySelectorAll("a"))
    if (!link.hash || !page.getElementById(link.getAttribute("href").slice(1)))
      faults.push(`a link leads to ${link.getAttribute("href")}`);
  for (const request of frame.contentWindow.performance.getEntriesByType("resource"))
    faults.push(`it requested ${request.name}`);
  for (const text of wanted)
    if (!page.body.textContent.includes(text)) faults.push(`the text ${text} is missing`);

  const width = page.documentElement.clientWidth;
  if (page.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const table of page.querySelectorAll(".table"))
    if (width > 600 && table.scrollWidth > table.clientWidth) faults.push("a table is cut off");

  const pictures = page.querySelectorAll("svg");
  if (!pictures.length) faults.push("there is no picture");
  for (const font of ["Liberation Sans", "DejaVu Sans"])
    for (const svg of pictures) {
      svg.setAttribute("font-family", font);
      const where = `${svg.querySelector("title").textContent}, in ${font}`;
      faults.push(...inspectPicture(svg).map((fault) => `${where}: ${fault}`));
    }
  return faults;
}

function inspectPicture(svg) {
  const slack = 1, edge = svg.getBoundingClientRect(), faults = [];
  const texts = [];
  for (const shape of svg.querySelectorAll("text, path, circle")) {
    const box = shape.getBoundingClientRect(), name = shape.textContent || shape.tagName;
    if (!box.width && !box.height) continue;
    if (box.left < edge.left - slack || box.right > edge.right + slack ||
        box.top < edge.top - slack || box.bottom > edge.bottom + slack)
      faults.push(`"${name}" is clipped`);
    if (shape.tagName !== "text") continue;
    for (const [other, otherName] of texts)
      if (Math.min(box.right, other.right) - Math.max(box.left, other.left) > slack &&
          Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 2 * slack)
        faults.push(`"${name}" overlaps "${otherName}"`);
    texts.push([box, name]);
  }
  return faults;
}
