import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, Zip, ZipDeflate } from "fflate";
import { expect } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { newRows } from "../test/payments/batch-support.ts";
import { tempFolder } from "../test/support/purser.ts";
import { benchmark, millisecondsOf } from "./support/figures.ts";
import { meteredServer } from "./support/metered-server.ts";

const ROWS = 10_000;
const WAIT = { timeout: 600_000 };

async function serverOn(folder) {
  const purser = await meteredServer(folder);
  await purser.call("get_balance");
  return purser;
}

/** The workbook with a gigabyte of spaces after its sheet's XML. */
function padded(workbook) {
  const chunks = [];
  const zip = new Zip((_error, chunk) => chunks.push(chunk));
  const spaces = Buffer.alloc(2 ** 20, " ");
  for (const [path, bytes] of Object.entries(unzipSync(workbook))) {
    const part = new ZipDeflate(path, { level: 1 });
    zip.add(part);
    part.push(bytes);
    if (path.endsWith("sheet1.xml")) for (let megabytes = 0; megabytes < 1024; megabytes++) part.push(spaces);
    part.push(new Uint8Array(), true);
  }
  zip.end();
  return Buffer.concat(chunks);
}

benchmark("workbook: a preview of 10,000 rows in 8 columns", async (record) => {
  const folder = tempFolder();
  const header = ["Id", "Name", "E-mail", "Wallet", "Amount", "Team", "Status", "Notes"];
  const rows = newRows(ROWS).map(({ to, units }, id) => {
    return [id, `Member ${id}`, `m${id}@example.org`, to, Number(units) / 1e9, "Design", "unpaid", `Invoice ${id}`];
  });
  await writeExcelFile([header, ...rows]).toFile(join(folder, "list.xlsx"));
  const purser = await serverOn(folder);
  // Naming a token that the sandbox lacks ends the call once the list has been read.
  const unknownMint = { file: "list.xlsx", token: rows[0][3] };
  const ms = await millisecondsOf(async () =>
    expect(await purser.refusal("batch_transfer", unknownMint)).toMatch(/no token/),
  );
  record("Reading it", ms, { unit: "ms" });
  const preview = await purser.call("batch_transfer", { file: "list.xlsx", dryRun: true }, WAIT);
  expect(preview).toMatchObject({ status: "preview", rows: ROWS });
  record("Peak memory, with the preview", await purser.close(), { unit: "MB", atMost: 300 });
});

benchmark("workbook: one that unpacks to a gigabyte", async (record) => {
  const folder = tempFolder();
  writeFileSync(join(folder, "list.xlsx"), padded(await writeExcelFile([[newRows(1)[0].to, 1]]).toBuffer()));
  const purser = await serverOn(folder);
  const refuse = async () =>
    expect(await purser.refusal("batch_transfer", { file: "list.xlsx" })).toMatch(/unpacks to/);
  record("Refusing it", await millisecondsOf(refuse), { unit: "ms", atMost: 1000 });
  record("Peak memory", await purser.close(), { unit: "MB", atMost: 300 });
});
