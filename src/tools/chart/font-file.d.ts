declare module "*.woff?inline" {
  const dataUrl: string;
  export default dataUrl;
}

// The package's main file is CommonJS, in which Node finds no named exports.
declare module "opentype.js/dist/opentype.mjs" {
  export * from "opentype.js";
}
