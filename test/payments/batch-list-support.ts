import { strToU8, zipSync } from "fflate";
import { checkListToken } from "../../src/tools/payouts/list-token.ts";
import { readPayoutList } from "../../src/tools/payouts/payout-list.ts";
import { newAddress } from "../support/nodes.ts";

export const [A, B, C, MINT] = [newAddress(), newAddress(), newAddress(), newAddress()];

/** What a list would pay. `symbol` is the mint's own. */
export async function read(source, { token = "SOL", symbol = undefined, ...choices } = {}) {
  const list = await readPayoutList(source, choices);
  const warnings = [...list.warnings, ...(await checkListToken(list, token, "mainnet", async () => symbol))];
  return { paid: list.payouts.map(({ to, amount }) => `${to} ${amount.text}`), warnings };
}

export const refusalOf = (source, choices) =>
  read(source, choices).then(
    ({ paid }) => `Paid ${paid}`,
    (error) => `${error.code}: ${error.message} ${error.remedy}`,
  );

const RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const links = (...targets) =>
  `<Relationships>${targets.map(([kind, target]) => `<Relationship Id="${kind}" Type="${RELATIONSHIP}/${kind}" Target="${target}"/>`).join("")}</Relationships>`;

/** A workbook of one sheet from its rows' XML, for what a writing library will not store. */
export function workbookOf(rowsXml) {
  const parts = {
    "_rels/.rels": links(["officeDocument", "xl/workbook.xml"]),
    "xl/_rels/workbook.xml.rels": links(["worksheet", "/xl/worksheets/one.xml"]),
    "xl/workbook.xml": `<x:workbook><x:sheets><x:sheet name="One" r:id="worksheet"/></x:sheets></x:workbook>`,
    "xl/worksheets/one.xml": `<worksheet><sheetData>${rowsXml}</sheetData></worksheet>`,
  };
  const files = Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(files), { level: 1 }));
}
