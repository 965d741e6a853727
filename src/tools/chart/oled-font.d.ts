declare module "oled-font-5x7" {
  /** `fontData` has one byte for each column of each character in `lookup`; the lowest bit is the top row. */
  const font: { width: number; height: number; fontData: number[]; lookup: string[] };
  export default font;
}
