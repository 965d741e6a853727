import { PNG } from "pngjs";
import { capitalHeight, pixelsOf, TEXT_SIZE } from "./lettering.ts";

export type Colour = readonly [red: number, green: number, blue: number];

/** Rectangles and one line of text at a time, which is all that a candle chart is made of. */
export class Canvas {
  private readonly image: PNG;

  constructor(width: number, height: number, background: Colour) {
    this.image = new PNG({ width, height });
    this.fill(0, 0, width, height, background);
  }

  /** Never thinner than a pixel, and clipped to the picture. */
  fill(x: number, y: number, width: number, height: number, colour: Colour): void {
    const { data, width: stride, height: rows } = this.image;
    const [left, top] = [Math.round(x), Math.round(y)];
    const right = Math.min(stride, left + Math.max(1, Math.round(width)));
    const bottom = Math.min(rows, Math.max(top + 1, Math.round(y + height)));
    if (right <= Math.max(0, left)) return;
    const pixel = Buffer.from([...colour, 255]);
    for (let row = Math.max(0, top); row < bottom; row++) {
      data.fill(pixel, (row * stride + Math.max(0, left)) * 4, (row * stride + right) * 4);
    }
  }

  /** `y` is the middle of the line. */
  text(text: string, x: number, y: number, colour: Colour, size: number = TEXT_SIZE): void {
    const { data, width, height } = this.image;
    const [left, baseline] = [Math.round(x), Math.round(y + capitalHeight(size) / 2)];
    for (const [across, down, cover] of pixelsOf(text, size)) {
      const [column, row] = [left + across, baseline + down];
      if (column < 0 || column >= width || row < 0 || row >= height) continue;
      for (const [channel, ink] of colour.entries()) {
        const at = (row * width + column) * 4 + channel;
        data[at] = Math.round(ink * cover + (data[at] ?? 0) * (1 - cover));
      }
    }
  }

  toPng(): Uint8Array {
    return PNG.sync.write(this.image, { colorType: 2, filterType: 2, deflateStrategy: 0 });
  }
}
