// Expected against actual under a slider, a second picture beside it, and the values of a pixel.
class Viewer {
  static WIDTH = 512;
  static HEIGHT = 400;
  // A red pixel can be too small to hit, so a click within this many screen pixels takes it.
  static AIM = 4;
  static CAPTIONS = {
    difference: "Red is wrong, yellow unchecked",
    map: "The whole screen. Red is wrong",
  };

  constructor(pictures, packedValues, firstWrong, absent) {
    this.images = Object.fromEntries(
      Object.entries(pictures).map(([name, index]) => [name, picture(index, name)]));
    this.beside = ["map", "difference", "actual"].find((name) => name in pictures);
    this.pixel = firstWrong?.length === 2 && Array.from(firstWrong).every(Number.isInteger) ? firstWrong : [0, 0];

    const slider = (name, attributes) =>
      element("input", {type: "range", className: name, oninput: () => this.draw(), ...attributes});
    this.wipe = slider("wipe", {value: 50, ariaLabel: "From all expected to all actual"});
    this.zoom = slider("zoom", {max: 100, value: 0});
    this.canvases = ["Expected and actual", "Second picture"].map((label) => this.canvas(label));
    this.caption = element("figcaption");
    this.readout = new Readout(this.images, packedValues, absent);
    this.sides = ["Expected", "Actual"].map((name) => element("span", {}, name));
    const others = Object.keys(pictures).filter((name) => name !== "expected" && name !== "actual");
    this.buttons = others.map((name) => element("button", {
      name, onclick: () => { this.beside = name; this.draw(); },
    }, this.images[name], name.replace("field_", "")));

    this.root = element("div", {},
      element("div", {className: "viewer"},
        element("figure", {},
          element("figcaption", {}, "Click a pixel, or use the arrow keys"),
          element("div", {className: "sides"}, this.canvases[0], ...this.sides),
          element("label", {}, "Expected", this.wipe, "Actual")),
        element("figure", {}, this.caption, this.canvases[1], element("label", {}, "Zoom", this.zoom)),
        this.readout.root),
      element("div", {className: "thumbnails", hidden: others.length < 2}, ...this.buttons));
    Promise.all(Object.values(this.images).map((image) => image.decode())).then(
      () => this.select(...this.pixel),
      () => this.root.replaceChildren("A picture of this case is damaged."));
  }

  canvas(ariaLabel) {
    const canvas = element("canvas", {width: Viewer.WIDTH, height: Viewer.HEIGHT, tabIndex: 0, ariaLabel});
    canvas.onclick = (event) => {
      if (canvas === this.canvases[1] && this.beside === "map") return;
      const {scale, left, top} = this.view();
      const ratio = canvas.width / canvas.clientWidth;
      const at = [Math.floor((event.offsetX * ratio - left) / scale), Math.floor((event.offsetY * ratio - top) / scale)];
      const showsMarks = canvas === this.canvases[1] && this.beside === "difference";
      this.select(...showsMarks ? this.readout.nearestWrong(...at, Math.floor(Viewer.AIM * ratio / scale)) : at);
    };
    canvas.onkeydown = (event) => {
      const step = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
      if (!step) return;
      event.preventDefault();
      this.select(this.pixel[0] + step[0], this.pixel[1] + step[1]);
    };
    return canvas;
  }

  // From the whole picture to 32 screen pixels for each of its own, around the chosen pixel.
  view() {
    const {naturalWidth: width, naturalHeight: height} = this.images.expected;
    const fit = Math.min(Viewer.WIDTH / width, Viewer.HEIGHT / height);
    const scale = fit * Math.max(32 / fit, 1) ** (this.zoom.value / 100);
    const start = (room, size, at) => size * scale <= room ? (room - size * scale) / 2
      : clamp(room / 2 - (at + 0.5) * scale, room - size * scale, 0);
    return {
      scale, width, height,
      left: start(Viewer.WIDTH, width, this.pixel[0]), top: start(Viewer.HEIGHT, height, this.pixel[1]),
    };
  }

  select(x, y) {
    const {width, height} = this.view();
    this.pixel = [clamp(x, 0, width - 1), clamp(y, 0, height - 1)];
    this.draw();
    this.readout.show(...this.pixel);
  }

  // It has another size than the cell, and takes no part in zooming.
  paintMap(context) {
    const {naturalWidth: width, naturalHeight: height} = this.images.map;
    const scale = Math.min(Viewer.WIDTH / width, Viewer.HEIGHT / height);
    context.clearRect(0, 0, Viewer.WIDTH, Viewer.HEIGHT);
    context.drawImage(this.images.map, (Viewer.WIDTH - width * scale) / 2, (Viewer.HEIGHT - height * scale) / 2,
      width * scale, height * scale);
  }

  draw() {
    const {scale, left, top, width, height} = this.view();
    const [both, beside] = this.canvases.map((canvas) => canvas.getContext("2d"));
    const paint = (context, name, from) => {
      context.save();
      context.imageSmoothingEnabled = false;
      context.clip(new Path2D(`M${from} 0H${Viewer.WIDTH}V${Viewer.HEIGHT}H${from}Z`));
      context.clearRect(0, 0, Viewer.WIDTH, Viewer.HEIGHT);
      context.drawImage(this.images[name], left, top, width * scale, height * scale);
      context.restore();
    };
    // Expected lies on the left, and fills the picture when the slider is at its name.
    const split = Viewer.WIDTH * (1 - this.wipe.value / 100);
    this.sides[0].hidden = split < Viewer.WIDTH / 4;
    this.sides[1].hidden = split > Viewer.WIDTH * 3 / 4;
    paint(both, "expected", 0);
    paint(both, "actual", split);
    const showsMap = this.beside === "map";
    showsMap ? this.paintMap(beside) : paint(beside, this.beside, 0);
    const outline = (context, ...box) => {
      for (const [strokeStyle, lineWidth] of [["#000", 4], ["#fff", 2]]) {
        Object.assign(context, {strokeStyle, lineWidth}).strokeRect(...box);
      }
    };
    outline(both, split, 0, 0, Viewer.HEIGHT);
    const [x, y] = this.pixel;
    for (const context of showsMap ? [both] : [both, beside]) {
      outline(context, left + x * scale - 3, top + y * scale - 3, scale + 6, scale + 6);
    }
    this.caption.textContent = Viewer.CAPTIONS[this.beside] ?? this.beside.replace("field_", "The device's ");
    for (const button of this.buttons) button.ariaPressed = button.name === this.beside;
  }
}
