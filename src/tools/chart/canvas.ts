import font from "oled-font-5x7";
import { PNG } from "pngjs";

export type Colour = readonly [red: number, green: number, blue: number];

const DOT = 2;
const ADVANCE = (font.width + 1) * DOT;
export const TEXT_HEIGHT: number = font.height * DOT;
export const textWidth = (text: string): number => [...text].length * ADVANCE;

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

  /** `y` is the middle of the line. A character outside the font is drawn as a question mark. */
  text(text: string, x: number, y: number, colour: Colour): void {
    const [left, top] = [Math.round(x), Math.round(y - TEXT_HEIGHT / 2)];
    for (const [position, character] of [...text].entries()) {
      const start = font.lookup.indexOf(font.lookup.includes(character) ? character : "?") * font.width;
      for (const [column, bits] of font.fontData.slice(start, start + font.width).entries()) {
        for (let row = 0; bits >> row; row++) {
          if ((bits >> row) & 1) this.fill(left + position * ADVANCE + column * DOT, top + row * DOT, DOT, DOT, colour);
        }
      }
    }
  }

  toPng(): Uint8Array {
    return PNG.sync.write(this.image, { colorType: 2, filterType: 2, deflateStrategy: 0 });
  }
}
