// A failure's values.json, which `value_window` in results.schema.json defines.
class Values {
  static COLUMNS = 8;
  static MOST_BYTES = 8 << 20;

  // Base64 of zlib's format.
  static async unpacked(text) {
    const packed = new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
    let size = 0;
    const bounded = new TransformStream({transform(chunk, next) {
      if ((size += chunk.length) > Values.MOST_BYTES) throw new RangeError("too many values");
      next.enqueue(chunk);
    }});
    return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded));
  }

  static async read(text) {
    return new Values(await (await Values.unpacked(text)).json());
  }

  // They can be wider than the 32 bits that JavaScript shifts.
  static varints(bytes) {
    const numbers = [];
    let [bits, weight] = [0, 1];
    for (const byte of bytes) {
      bits += (byte & 127) * weight;
      weight *= 128;
      if (byte > 127) continue;
      numbers.push(bits % 2 ? -(bits + 1) / 2 : bits / 2);
      [bits, weight] = [0, 1];
    }
    return numbers;
  }

  static floatOf(code, {exponent_bits: exponentBits, mantissa_bits: mantissaBits}) {
    const [unit, exponents] = [2 ** mantissaBits, 2 ** exponentBits];
    const [fraction, exponent] = [code % unit / unit, Math.floor(code / unit) % exponents];
    const size = exponent === exponents - 1 ? (fraction ? NaN : Infinity)
      : (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - exponents / 2 + 1);
    return code >= unit * exponents ? -size : size;
  }

  static labelled(value, lane) {
    return lane.labels[value] ? `${value} (${lane.labels[value]})` : `${value}`;
  }

  // With enough digits that no two codes read alike.
  static textOf(code, lane) {
    if (!lane.exponent_bits) return Values.labelled(code, lane);
    const value = Values.floatOf(code, lane);
    if (Number.isNaN(value)) return `NaN (0x${code.toString(16)})`;
    return Object.is(value, -0) ? "-0" : `${+value.toPrecision(lane.mantissa_bits > 10 ? 9 : 7)}`;
  }

  constructor(file) {
    this.file = file;
    this.decoded = new Map();
  }

  async rowsOf(block) {
    const bytes = new Uint8Array(await (await Values.unpacked(block.data)).arrayBuffer());
    const numbers = Values.varints(bytes);
    const count = numbers.length / Values.COLUMNS;
    if (bytes.length !== block.size || count % 1) throw new RangeError("a block has another size");
    const lows = [];
    let pixel = block.first_pixel;
    return Array.from({length: count}, (_, row) => {
      const [step, total, sample, lane, flags, lowStep, high, actual] =
        Array.from({length: Values.COLUMNS}, (_, column) => numbers[column * count + row]);
      const low = lows[lane] = (lows[lane] ?? 0) + lowStep;
      return {pixel: pixel += step, total, sample, lane, flags, low, high: low + high, actual: low + actual};
    });
  }

  // Those that the page holds, and how many more the pixel has.
  async wrongAt(pixel) {
    const {lanes, blocks} = this.file.wrong ?? {blocks: []};
    const found = new Map();
    for (const block of blocks.filter((each) => each.first_pixel <= pixel && pixel <= each.last_pixel)) {
      if (!this.decoded.has(block)) this.decoded.set(block, this.rowsOf(block));
      for (const row of await this.decoded.get(block)) {
        if (row.pixel === pixel) found.set(row.sample * lanes.length + row.lane, row);
      }
    }
    const rows = [...found].sort(([a], [b]) => a - b).map(([, row]) => row);
    const values = rows.map(({sample, lane, flags, low, high, actual}) => ({
      sample,
      name: lanes[lane].name,
      allowed: [...new Set([low, high])].map((code) => Values.textOf(code, lanes[lane])).join(" to "),
      actual: Values.textOf(actual, lanes[lane]),
      isLegalRounding: Boolean(flags & 1),
      hasOtherOutcomes: Boolean(flags & 2),
    }));
    return {values, leftOut: (rows[0]?.total ?? 0) - rows.length};
  }

  // Every lane of one sample, right or wrong. Null outside the window.
  windowAt(x, y) {
    const {x: left, y: top, width, height, lanes} = this.file;
    if (x < left || x >= left + width || y < top || y >= top + height) return null;
    const index = (y - top) * width + x - left;
    return lanes.map((lane) => {
      const shown = (value, absent) => typeof value !== "number" ? absent
        : Values.labelled(Number.isInteger(value) ? value : +value.toPrecision(7), lane);
      return [lane.name, shown(lane.expected[index], "any"), shown(lane.actual[index], "not finite")];
    });
  }
}
