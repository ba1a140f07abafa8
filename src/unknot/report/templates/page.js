const each = (selector, event, act) =>
  document.querySelectorAll(selector).forEach((node) => node.addEventListener(event, () => act(node)));

const inWords = new Intl.Collator("en", { numeric: true }).compare;
const inOrder = (a, b) => (a && b && !isNaN(a - b) ? a - b : inWords(a, b));

each("#overview th", "click", (header) => {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const body = header.closest("table").tBodies[0];
  const text = (row) => row.cells[header.cellIndex].textContent;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) => sign * inOrder(text(a), text(b))));
});

each("#overview a", "click", (link) => (document.querySelector(link.hash).open = true));

each(".filter", "input", (input) => {
  const wanted = input.value.trim().toLowerCase();
  for (const row of input.closest("section").querySelectorAll(".row")) {
    const matches = row.textContent.toLowerCase().includes(wanted);
    row.classList.toggle("missed", !matches);
    row.classList.toggle("found", matches && wanted !== "");
  }
});

each(".zoom", "input", (input) => {
  const graph = input.closest("section").querySelector(".graph");
  const box = graph.parentNode;
  const x = (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth;
  const y = (box.scrollTop + box.clientHeight / 2) / box.scrollHeight;
  graph.style.setProperty("--zoom", input.value);
  graph.classList.toggle("near", input.value >= 6);
  box.scrollTo(x * box.scrollWidth - box.clientWidth / 2, y * box.scrollHeight - box.clientHeight / 2);
});
