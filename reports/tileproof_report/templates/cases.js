// The list of cases and the details of one. Text only ever enters the page as text nodes.
const DATA = JSON.parse(document.getElementById("data").textContent);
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

function outline(index) {
  return element("details", {className: "outline"},
    element("summary", {}, "Its passes, draws and shaders"), element("pre", {}, DATA.outlines[index]));
}

function details(of) {
  const pictures = of.pictures ?? {};
  const evidence = "expected" in pictures && "actual" in pictures
    ? [new Viewer(pictures, DATA.windows[of.values], of.metrics?.first_pixel, of.absent).root]
    : Object.entries(pictures).map(([name, index]) =>
      element("figure", {}, picture(index, name), element("figcaption", {}, name)));
  const facts = Object.entries({
    ...of.facts,
    Rule: of.facts && `${of.facts.Blame === "driver" && BASES[of.basis] || ""} ${DATA.texts[of.rule]}`.trim(),
    Attempts: of.attempts?.[0] && `${of.attempts[0]} of ${of.attempts[1]} failed`,
    Reproduce: of.reproduce && command(of.reproduce),
    Frame: of.frame && element("div", {}, ...("outline" in of ? [outline(of.outline)] : []), command(of.frame),
      element("small", {}, `Run it in the result folder ${of.folder}`.trim(), ". The file alone is enough, on any device.")),
    Uses: of.traits,
    Metrics: Object.entries(of.metrics ?? {}).map(([name, value]) => `${name}: ${metric(value)}`).join(" · "),
    Time: `${number(Math.round(of.seconds * 1e4) / 10)} ms`,
    Pictures: of.absent,
    Link: element("a", {href: addressOf({case: of.name})}, of.name),
  }).filter(([, value]) => value);
  return element("div", {className: "details"},
    element("p", {}, element("b", {}, of.message)), ...evidence,
    element("dl", {className: "facts"},
      ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])));
}

// Returns a function that opens it, and fills it at once.
function fillWhenOpen(disclosure, fill) {
  let isFilled = false;
  const update = () => {
    if (isFilled || !disclosure.open) return;
    isFilled = true;
    fill();
  };
  disclosure.addEventListener("toggle", update);
  update();
  return () => {
    disclosure.open = true;
    update();
  };
}

class CaseList {
  constructor() {
    for (const id of ["search", "list", "more", "count"]) this[id] = document.getElementById(id);
    this.noSuchCase = document.getElementById("no-such-case");
    this.more.onclick = () => this.extendTo(this.rows.length + 8 * ROWS_AT_ONCE);
  }

  // A list that already shows this search keeps its length and its open rows.
  find(search) {
    this.noSuchCase.hidden = true;
    if (search === this.searched) return;
    this.searched = search;
    if (this.search.value !== search) this.search.value = search;
    this.found = casesFound(search);
    this.count.textContent = `${this.found.length.toLocaleString("en")} of ${CASES.length.toLocaleString("en")}`;
    this.rows = [];
    this.list.replaceChildren();
    this.extendTo(ROWS_AT_ONCE);
    if (this.found.length === 1) this.rows[0].open();
  }

  extendTo(length) {
    for (const of of this.found.slice(this.rows.length, length)) {
      const root = element("details", {className: "case"}, element("summary", {},
        element("span", {className: `tag ${of.status}`}, of.status),
        element("code", {}, of.name),
        element("span", {className: "faint"}, of.message)));
      root.dataset.name = of.name;
      this.rows.push({root, open: fillWhenOpen(root, () => root.append(details(of)))});
      this.list.append(root);
    }
    this.more.hidden = this.rows.length === this.found.length;
  }

  // Returns its row, or else the note that there is none.
  open(name) {
    const indexOf = () => this.found.findIndex((of) => of.name === name);
    if (indexOf() < 0) this.find("");
    const index = indexOf();
    if (index < 0) return Object.assign(this.noSuchCase, {hidden: false, textContent: `This page has no case ${name}.`});
    if (index >= this.rows.length) this.extendTo(index + ROWS_AT_ONCE);
    this.rows[index].open();
    return this.rows[index].root;
  }

  close(name) {
    for (const {root} of this.rows) if (root.dataset.name === name && this.rows.length > 1) root.open = false;
  }
}

class CauseCard {
  constructor(root, index) {
    this.root = root;
    this.members = DATA.causes[index].map((each) => CASES[each]);
    this.choice = element("select", {ariaLabel: "Case"});
    this.shown = element("div");
    this.open = fillWhenOpen(root, () => {
      for (const of of this.members) this.choice.add(new Option(`${of.name} (${of.status})`, of.name));
      root.append(this.choice, this.shown);
      this.choose();
    });
  }

  // Without a name of its own, the first.
  choose(name) {
    const of = this.members.find((each) => each.name === name) ?? this.members[0];
    if (of === this.chosen) return;
    this.chosen = of;
    this.choice.value = of.name;
    this.shown.replaceChildren(details(of));
  }
}

for (const each of document.querySelectorAll("pre[data-command]")) each.replaceWith(command(each.textContent));
for (const each of document.querySelectorAll("[data-small-frame]")) {
  each.replaceWith(outline(DATA.small_frames[each.dataset.smallFrame]));
}
for (const image of document.querySelectorAll("img[data-picture]")) {
  image.replaceWith(picture(image.dataset.picture, image.alt));
}
