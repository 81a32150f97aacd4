// Which cases a search finds.
const FAILING = ["fail", "flake", "crash", "timeout"];
const STATUSES_OF_WORD = new Map([
  ["failed failing fails failure failures", FAILING],
  ["fail", ["fail"]],
  ["pass passed passing passes ok", ["pass"]],
  ["ran", ["ran"]],
  ["warn warned warns warning warnings", ["warn"]],
  ["skip skipped skipping skips", ["skip"]],
  ["flake flaked flakes flaky flakey", ["flake"]],
  ["crash crashed crashing crashes", ["crash"]],
  ["timeout timeouts hang hangs hanging hung", ["timeout"]],
].flatMap(([words, statuses]) => words.split(" ").map((word) => [word, statuses])));

const textOf = (of) => `${of.name} ${of.message} ${of.traits}`.toLowerCase();

function testOfWord(word) {
  if (word.startsWith('"')) return (of) => textOf(of).includes(word.replaceAll('"', ""));
  const [key, value] = word.split(":");
  if (value !== undefined) {
    if (key === "group") return (of) => of.name.toLowerCase().startsWith(`${value}.`);
    if (key === "path") return (of) => of.path === value;
    if (key === "blame") return (of) => of.facts?.Blame === value;
  }
  const statuses = STATUSES_OF_WORD.get(word.replace(/^(is|status):/, ""));
  return statuses ? (of) => statuses.includes(of.status) : (of) => textOf(of).includes(word);
}

function casesFound(search) {
  const phrase = search.trim().toLowerCase();
  const words = (phrase.match(/"[^"]*"?|(?:is:|status:)?timed?[ _-]?outs?(?!\S)|\S+/g) ?? [])
    .map((word) => word.replace(/^(is:|status:)?timed?[ _-]?outs?$/, "timeout"));
  const tests = words.map(testOfWord);
  // In "render pass", or a message pasted whole, a word is not meant as a status.
  const hasPhrase = (of) => words.length > 1 && textOf(of).includes(phrase);
  return CASES.filter((of) => tests.every((test) => test(of)) || hasPhrase(of));
}
