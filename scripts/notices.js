import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/** The folders of the packages that a build's files came from. */
export function packagesOf(inputs) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return [...new Set(folders)].sort();
}

/** The licences of the packages in a bundle, most of which ask to travel with their code. */
export const noticesOf = (folders) => `${folders.map(noticeOf).join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
