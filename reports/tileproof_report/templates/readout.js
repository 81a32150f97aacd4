// The values of one pixel. Only the runner knows the tolerances, so only what it lists is red.
class Readout {
  // `packed` is missing where the page has no values for the case, and `absent` may say why.
  constructor(images, packed, absent) {
    this.images = images;
    this.absent = absent;
    this.values = packed ? Values.read(packed) : null;
    this.root = element("div", {className: "readout", tabIndex: 0, role: "region", ariaLabel: "The pixel's values"});
  }

  async show(x, y) {
    const asked = this.asked = [x, y];
    const parts = await this.partsAt(x, y).catch(() => [element("p", {}, "The values of this case are damaged.")]);
    if (asked !== this.asked) return;
    const mark = this.markAt(x, y);
    const tone = {wrong: "fail", unchecked: "warn"}[mark] ?? "neutral";
    this.root.replaceChildren(
      element("p", {className: "pixel"}, element("b", {}, `Pixel (${x}, ${y})`), " ",
        element("span", {className: `tag ${tone}`, hidden: !mark}, mark ?? "")),
      ...parts);
    this.root.scrollTop = 0;
  }

  // RGBA, row by row, of the square that reaches so far around a pixel.
  coloursAt(name, x, y, reach = 0) {
    const side = 2 * reach + 1;
    const context = new OffscreenCanvas(side, side).getContext("2d");
    context.drawImage(this.images[name], reach - x, reach - y);
    return context.getImageData(0, 0, side, side).data;
  }

  static markOf([red, green]) {
    return red < 128 ? "within tolerance" : green < 128 ? "wrong" : "unchecked";
  }

  markAt(x, y) {
    return this.images.difference && Readout.markOf(this.coloursAt("difference", x, y));
  }

  // The pixel itself if none within reach is wrong.
  nearestWrong(x, y, reach) {
    const colours = this.coloursAt("difference", x, y, reach);
    const side = 2 * reach + 1;
    const offsets = Array.from({length: side * side}, (_, i) => [i % side - reach, Math.floor(i / side) - reach])
      .filter((_, i) => Readout.markOf(colours.subarray(4 * i)) === "wrong");
    const [right, down] = offsets.sort((a, b) => Math.hypot(...a) - Math.hypot(...b))[0] ?? [0, 0];
    return [x + right, y + down];
  }

  async partsAt(x, y) {
    const values = await this.values;
    const {values: wrong, leftOut} = await values?.wrongAt(y * this.images.expected.naturalWidth + x) ?? {values: []};
    const hasSamples = values?.file.wrong?.samples > 1;
    const notes = [
      !wrong.length && this.markAt(x, y) === "wrong" && this.whyUnknown(values),
      leftOut > 0 && `There was no room for ${leftOut} more wrong ${leftOut > 1 ? "values" : "value"} of this pixel.`,
      wrong.some((each) => each.hasOtherOutcomes) && "Several outcomes are legal here. These ranges are the nearest one's.",
      wrong.some((each) => each.isLegalRounding) && "* The channel was rounded to a neighbouring code. That is legal, but it changes the packed bits.",
    ].filter(Boolean);
    // The sample that the pictures show comes first.
    const isPictured = (sample) => sample === values.file.sample;
    const samples = [...new Set(wrong.map((each) => each.sample))].sort((a, b) => isPictured(b) - isPictured(a));
    const tables = samples.map((sample) =>
      Readout.table([hasSamples ? `Wrong in sample ${sample}` : "Wrong", "Allowed", "Actual"],
        wrong.filter((each) => each.sample === sample)
          .map((each) => [each.name, each.allowed, each.actual + (each.isLegalRounding ? " *" : "")]), "wrong"));
    return [...tables, ...notes.map((note) => element("p", {className: "note"}, note)),
      ...this.otherValues(x, y, values, wrong, hasSamples)];
  }

  whyUnknown(values) {
    if (values?.file.wrong) return "There was no room for this pixel's wrong values. The frame has too many.";
    return this.absent ? `Its wrong values are not here. ${this.absent}`
      : "This result does not record which values are wrong. Run the case again to see them.";
  }

  otherValues(x, y, values, wrong, hasSamples) {
    const sample = values?.file.sample;
    const decoded = values?.windowAt(x, y);
    const isListed = (name) => wrong.some((each) => each.sample === sample && each.name === name);
    const [expected, actual] = ["expected", "actual"].map((name) => this.coloursAt(name, x, y));
    const differs = ([, ideal, got]) => ideal !== got && ideal !== "any";
    const rows = decoded?.filter(([name]) => !isListed(name)).sort((a, b) => differs(b) - differs(a))
      ?? ["red", "green", "blue"].map((name, c) => [name, `${expected[c]}`, `${actual[c]}`]);
    const title = !decoded ? "As pictured" : wrong.length ? "Other values" : "Values";
    return rows.length ? [Readout.table([title + (hasSamples ? `, sample ${sample}` : ""), "Ideal", "Actual"], rows, "others")] : [];
  }

  static table(headings, rows, className) {
    const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
    return element("table", {className},
      element("thead", {}, row("th", headings)), element("tbody", {}, ...rows.map((cells) => row("td", cells))));
  }
}
