// Each GPU is one tbody, so that its earlier drivers move and hide with it.
const table = document.getElementById("fleet");
const search = document.getElementById("search");
const headings = [...table.tHead.rows[0].cells];
const gpus = [...table.tBodies];
const order = new Intl.Collator("en", {numeric: true});

headings.forEach((heading, column) => {
  heading.onclick = () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const each of headings) each.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (gpu) => gpu.rows[0].cells[column].dataset.key ?? gpu.rows[0].cells[column].textContent;
    table.append(...[...gpus].sort((a, b) => sign * order.compare(key(a), key(b))));
  };
});

table.addEventListener("click", ({target}) => {
  if (target.matches("tbody button")) target.ariaExpanded = target.closest("tbody").classList.toggle("open");
});

search.oninput = () => {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const gpu of gpus) gpu.hidden = !words.every((word) => gpu.textContent.toLowerCase().includes(word));
  document.getElementById("count").textContent = `${gpus.filter((gpu) => !gpu.hidden).length} of ${gpus.length}`;
};
search.oninput();
