// The address says what the page shows: #case=NAME, #search=WORDS, both, #cause=N&case=NAME, or an ID.
const caseList = document.getElementById("search") && new CaseList();
const causeCards = [...document.querySelectorAll(".cause")].map((root, index) => new CauseCard(root, index));
// An entry of the history with this state has been shown, so the browser knows where it was scrolled to.
const SHOWN = "shown";
let current = {};
let isTyping = false;

function addressOf(parts) {
  const readable = (text) => encodeURIComponent(text).replace(/%2F|%3A/g, decodeURIComponent);
  const given = Object.entries(parts).filter(([, value]) => value !== undefined && value !== "");
  return `#${given.map(([key, value]) => `${key}=${readable(value)}`).join("&") || "cases"}`;
}

// For what the reader has just done on the page.
function remember(parts, isNewEntry) {
  current = parts;
  history[isNewEntry ? "pushState" : "replaceState"](SHOWN, "", addressOf(parts));
}

// Returns the element that the address names.
function showAddress() {
  const before = current;
  current = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  isTyping = false;
  caseList?.find(current.search ?? "");
  if (!before.cause && before.case !== current.case) caseList?.close(before.case);
  causeCards[parseInt(before.cause)]?.choose();
  const card = causeCards[parseInt(current.cause)];
  if (card?.members.some((of) => of.name === current.case)) {
    card.open();
    card.choose(current.case);
    return card.root;
  }
  if (current.case) return caseList?.open(current.case);
  const target = document.getElementById("search" in current ? "cases" : location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  return target;
}

function goToAddress() {
  const target = showAddress();
  target?.scrollIntoView();
  history.replaceState(SHOWN, "");
  return target;
}

if (caseList) {
  // One search is one entry of the history, however many keys it takes.
  caseList.search.oninput = () => {
    caseList.find(caseList.search.value);
    remember({search: caseList.searched}, !isTyping);
    isTyping = true;
  };
  caseList.search.onblur = () => { isTyping = false; };
  caseList.list.addEventListener("click", ({target}) => {
    const row = target.closest("summary")?.parentElement;
    if (!row) return;
    const {name} = row.dataset;
    if (!row.open) remember({search: caseList.searched, case: name}, true);
    else if (name === current.case) remember({search: caseList.searched}, false);
    isTyping = false;
  });
}
causeCards.forEach((card, index) => {
  card.choice.onchange = () => {
    card.choose(card.choice.value);
    remember({cause: `${index}`, case: card.choice.value}, current.cause !== `${index}`);
  };
});
addEventListener("popstate", ({state}) => state === SHOWN ? showAddress() : goToAddress());
// A link to where the page already is makes no new entry.
document.addEventListener("click", ({target}) => {
  if (target.closest("a")?.href === location.href) goToAddress();
});
// After a reload, the browser alone finds its way back to a section.
const firstTarget = history.state === SHOWN && !location.hash.includes("=") ? void showAddress() : goToAddress();
// Pictures above it have their height only now.
addEventListener("load", () => firstTarget?.scrollIntoView());
