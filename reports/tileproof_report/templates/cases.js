// The list of cases and the details of one. Text only ever enters the page as text nodes.
const DATA = JSON.parse(document.getElementById("data").textContent);
const FAILING = ["fail", "flake", "crash", "timeout"];
const ROWS_AT_ONCE = 25;
const BASES = {spec: "The driver broke the specification.", contract: "Not against the specification, but it breaks the G-buffer."};

const CASES = DATA.cases.map(([name, status, path, message, traits, seconds, details]) =>
  ({name, status, path, message: DATA.texts[message], traits: `path=${path} ${DATA.texts[traits]}`, seconds, ...details}));

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const number = (value) => `${Number.isInteger(value) ? value : +value.toPrecision(5)}`;
const picture = (index, alt) => element("img", {src: `data:image/png;base64,${DATA.pictures[index]}`, alt});

function metric(value) {
  if (Array.isArray(value)) return value.map(metric).join(", ");
  return typeof value === "number" ? number(value) : `${value ?? "not finite"}`;
}

function command(text) {
  const shown = element("pre", {}, text);
  const copy = element("button", {}, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(shown);
    const refused = () => "Press Ctrl+C";
    copy.textContent = await navigator.clipboard?.writeText(text).then(() => "Copied", refused) ?? refused();
  };
  return element("div", {className: "command"}, shown, copy);
}

function details(of) {
  const pictures = of.pictures ?? {};
  const evidence = "expected" in pictures && "actual" in pictures
    ? [new Viewer(pictures, JSON.parse(DATA.windows[of.values] ?? "null"), of.metrics?.first_pixel).root]
    : Object.entries(pictures).map(([name, index]) =>
      element("figure", {}, picture(index, name), element("figcaption", {}, name)));
  const facts = Object.entries({
    ...of.facts,
    Rule: of.facts && `${of.facts.Blame === "driver" && BASES[of.basis] || ""} ${DATA.texts[of.rule]}`.trim(),
    Attempts: of.attempts?.[0] && `${of.attempts[0]} of ${of.attempts[1]} failed`,
    Reproduce: of.reproduce && command(of.reproduce),
    Frame: of.frame && element("div", {}, command(of.frame),
      element("small", {}, `Run it in the result folder ${of.folder}`.trim(), ". The file alone is enough, on any device.")),
    Uses: of.traits,
    Metrics: Object.entries(of.metrics ?? {}).map(([name, value]) => `${name}: ${metric(value)}`).join(" · "),
    Time: `${number(Math.round(of.seconds * 1e4) / 10)} ms`,
    Pictures: of.absent,
  }).filter(([, value]) => value);
  return element("div", {className: "details"},
    element("p", {}, element("b", {}, of.message)), ...evidence,
    element("dl", {className: "facts"},
      ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])));
}

function whenFirstOpen(disclosure, fill) {
  if (disclosure.open) fill();
  else disclosure.addEventListener("toggle", fill, {once: true});
}

function row(of) {
  const made = element("details", {className: "case"}, element("summary", {},
    element("span", {className: `tag ${of.status}`}, of.status),
    element("code", {}, of.name),
    element("span", {className: "faint"}, of.message)));
  whenFirstOpen(made, () => made.append(details(of)));
  return made;
}

function matches(of, word) {
  const [key, value] = word.split(":");
  if (key === "group") return of.name.toLowerCase().startsWith(`${value}.`);
  if (key === "path") return of.path === value;
  if (key === "blame") return of.facts?.Blame === value;
  if (key === "is") return value === "failing" ? FAILING.includes(of.status) : of.status === value;
  return `${of.name} ${of.message} ${of.traits}`.toLowerCase().includes(word);
}

function setUpSearch() {
  const [search, list, more, count] = ["search", "list", "more", "count"].map((id) => document.getElementById(id));
  let found = [];
  const extend = (rows) => {
    list.append(...found.slice(list.children.length, list.children.length + rows).map(row));
    more.hidden = list.children.length === found.length;
  };
  search.oninput = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    found = CASES.filter((of) => words.every((word) => matches(of, word)));
    count.textContent = `${found.length.toLocaleString("en")} of ${CASES.length.toLocaleString("en")}`;
    list.replaceChildren();
    extend(ROWS_AT_ONCE);
    if (found.length === 1) list.firstChild.open = true;
  };
  more.onclick = () => extend(8 * ROWS_AT_ONCE);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-search]");
    if (!link) return;
    search.value = link.dataset.search;
    search.oninput();
  });
  search.oninput();
}

function setUpCause(cause, index) {
  whenFirstOpen(cause, () => {
    const members = DATA.causes[index].map((each) => CASES[each]);
    const choice = element("select", {ariaLabel: "Case"},
      ...members.map((of) => element("option", {}, `${of.name} (${of.status})`)));
    const shown = element("div");
    choice.onchange = () => shown.replaceChildren(details(members[choice.selectedIndex]));
    cause.append(choice, shown);
    choice.onchange();
  });
}

function openLinkedCause() {
  const target = document.getElementById(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

for (const image of document.querySelectorAll("img[data-picture]")) {
  image.replaceWith(picture(image.dataset.picture, image.alt));
}
document.querySelectorAll(".cause").forEach(setUpCause);
if (document.getElementById("search")) setUpSearch();
addEventListener("hashchange", openLinkedCause);
openLinkedCause();
