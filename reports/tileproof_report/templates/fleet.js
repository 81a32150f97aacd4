// Each GPU is one tbody, so that its other drivers move and hide with it.
const table = document.getElementById("fleet");
const frame = table.parentElement;
const search = document.getElementById("search");
const menus = [document.getElementById("path"), document.getElementById("state")];
const headings = [...table.tHead.rows[0].cells];
const notices = [...document.querySelectorAll(".notices")];
const buttons = new Map([...table.querySelectorAll("[data-opens]")].map((each) => [each.dataset.opens, each]));
const [PATHS, STATES] = menus.map((menu) => [...menu.options].map((option) => option.value).filter(Boolean));
const order = new Intl.Collator("en", {numeric: true});

const textOf = (elements) => [...elements].map((each) => each.textContent).join(" ").toLowerCase();

// So that the 8 of "pixel 8" is found neither in a date nor in a hash, a number matches only from
// its start, and a hash only by four digits or more.
function finderIn(parent, selector) {
  const HASH = /[0-9a-f]{12,}/g;
  const whole = textOf(parent.querySelectorAll(selector));
  const short = whole.replace(HASH, "");
  return (word) => {
    const parts = (word.length < 4 ? short : whole).split(word);
    return parts.slice(0, -1).some((before) => !/\d\d/.test(before.slice(-1) + word[0]));
  };
}

const gpus = [...table.tBodies].map((body) => ({
  body,
  names: finderIn(body, ".gpu"),
  drivers: [...body.querySelectorAll(".driver")].map((row) => {
    const about = row.nextElementSibling;
    return {
      row,
      about,
      shows: finderIn(row, "th > :not(.buttons), .verdict .tag, .verdict .warn, td > code, .what"),
      folds: finderIn(about, "dd, .course td:first-child:not(.label)"),
      paths: Object.fromEntries([...row.querySelectorAll("[data-path]")].map(({dataset}) => [dataset.path, dataset.state])),
    };
  }),
}));

// What the reader has opened, and what the search has, unless the reader has closed it again.
let opened = new Set();
let found = new Set();
let sorting = 0;

// A state may be written as the page shows it, and as in subpass:unsafe or path:subpass.
function wordsOf(text) {
  text = text.toLowerCase().replace(/\b(is|path|state):/g, "").replace(new RegExp(`\\b(${PATHS.join("|")}):`, "g"), "$1 ");
  for (const option of [...menus[1].options].slice(1)) text = text.replaceAll(option.text.toLowerCase(), option.value);
  return text.split(/\s+/).filter(Boolean);
}

function isIn(driver, paths, states) {
  if (!states.length) return true;
  if (paths.length) return paths.every((path) => states.includes(driver.paths[path]));
  // Nearly every driver is safe on some path.
  const own = [driver.row.dataset.verdict, ...Object.values(driver.paths).filter((state) => state !== "safe")];
  return states.some((state) => own.includes(state));
}

function filter() {
  const all = wordsOf(search.value);
  const [paths, states] = [PATHS, STATES].map((known) => all.filter((word) => known.includes(word)));
  [menus[0].value, menus[1].value] = [paths[0] ?? "", states[0] ?? ""];
  const words = all.filter((word) => !states.includes(word) && !paths.includes(word));
  // With no state, a path finds the drivers on which it was tested.
  const wanted = states.length || !paths.length ? states : STATES.filter((state) => !["unsupported", "untested"].includes(state));
  found = new Set();
  for (const {body, names, drivers} of gpus) {
    const rest = words.filter((word) => !names(word));
    const matches = drivers.filter((each) => {
      const has = (word) => each.shows(word) || each.folds(word) || word === each.row.dataset.verdict;
      // As in "partial render areas".
      const isProse = words.length > 0 && states.join() === "partial" && has("partial");
      return (isProse || isIn(each, paths, wanted)) && rest.every(has);
    });
    const isOfTheGpu = !rest.length && !states.length;
    body.hidden = !matches.length;
    for (const each of drivers) each.row.classList.toggle("match", matches.includes(each) && matches.length < drivers.length);
    if (matches.some((each) => each !== drivers[0]) && !(isOfTheGpu && matches.includes(drivers[0]))) found.add(body.id);
    for (const each of matches) if (rest.some((word) => !each.shows(word) && each.folds(word))) found.add(each.about.id);
  }
  for (const notice of notices) {
    const lines = [...notice.querySelectorAll("li")];
    for (const line of lines) line.classList.toggle("match", words.length > 0 && words.every((word) => textOf([line]).includes(word)));
    notice.open ||= lines.some((line) => line.classList.contains("match"));
  }
  document.getElementById("count").textContent = `${gpus.filter(({body}) => !body.hidden).length} of ${gpus.length}`;
}

function unfold() {
  for (const [id, button] of buttons) {
    button.ariaExpanded = document.getElementById(id).classList.toggle("open", opened.has(id) || found.has(id));
  }
}

// `sorting` counts columns from 1, and is negative for a descending order.
function sort() {
  const column = Math.abs(sorting) - 1;
  headings.forEach((each, index) => (each.ariaSort = index !== column ? null : sorting > 0 ? "ascending" : "descending"));
  const compare = (a, b) =>
    "key" in a.dataset ? a.dataset.key - b.dataset.key : order.compare(a.textContent.trim(), b.textContent.trim());
  const bodies = gpus.map(({body}) => body);
  if (sorting) bodies.sort((a, b) => Math.sign(sorting) * compare(a.rows[0].cells[column], b.rows[0].cells[column]));
  table.append(...bodies);
}

// The address holds what can be sent to someone, and the history's entry holds the rest.
function save() {
  const members = {search: search.value, sort: sorting, open: [...opened].join(" ")};
  const address = new URLSearchParams(Object.entries(members).filter(([, value]) => value));
  const view = {
    found: [...found],
    notices: notices.map((each) => each.open),
    scroll: [scrollY, frame.scrollLeft, frame.scrollTop],
  };
  history.replaceState(view, "", `#${address}`);
}

function restore() {
  const address = new URLSearchParams(location.hash.slice(1));
  const column = Number.parseInt(address.get("sort"));
  search.value = address.get("search") ?? "";
  sorting = Math.abs(column) <= headings.length ? column : 0;
  opened = new Set(address.get("open")?.split(" "));
  filter();
  sort();
  const view = history.state;
  if (view) {
    found = new Set(view.found);
    notices.forEach((each, index) => (each.open = view.notices[index]));
  }
  unfold();
  if (view) {
    scrollTo(0, view.scroll[0]);
    frame.scrollTo(view.scroll[1], view.scroll[2]);
  }
}

search.oninput = () => {
  filter();
  unfold();
  save();
};

menus.forEach((menu, index) => {
  menu.onchange = () => {
    const others = wordsOf(search.value).filter((word) => ![PATHS, STATES][index].includes(word));
    search.value = [...others, menu.value].join(" ").trim();
    search.oninput();
  };
});

headings.forEach((heading, index) => {
  heading.onclick = () => {
    sorting = sorting === index + 1 ? -sorting : index + 1;
    sort();
  };
});

for (const [id, button] of buttons) {
  button.onclick = () => {
    const wasOpen = [opened.delete(id), found.delete(id)].includes(true);
    if (!wasOpen) opened.add(id);
    unfold();
  };
}

// A click may be on a link, and so the last chance.
addEventListener("click", save);
addEventListener("scrollend", save, {capture: true});
addEventListener("hashchange", restore);
history.scrollRestoration = "manual";
restore();
