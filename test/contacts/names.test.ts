import { expect, test } from "vitest";
import { AddressBook } from "../../src/core/address-book.ts";
import { parseContactName } from "../../src/core/contact-name.ts";
import { readContactList } from "../../src/tools/payouts/contact-list.ts";
import { newAddress } from "../support/nodes.ts";

const [a, b] = [newAddress(), newAddress()];

test.each([
  a,
  "7xKX…gAsU",
  "bob.sol",
  "Bob.SNS",
  "bob.ѕоl",
  "usdc",
  "UЅDС",
  "S0L",
  "U.S.D.",
  "Bo\u200bb",
  "a|b",
  "12",
  "None",
])("%s cannot be a name", (name) => expect(() => parseContactName(name)).toThrow(/name|meaning/));

test.each(["O'Brien & Sons, Ltd.", "印刷所", "Zoë", "3M", "Ali", "Solar Co", "राम"])("%s can", (name) =>
  expect(parseContactName(name)).toBe(name),
);

test.each(["BiIl", "Bi11", "Вill", "ВILL", "Bíll", "B-ill"])("%s could pass for Bill", (name) => {
  const book = new AddressBook([{ name: "Bill", address: a }]);
  expect(() => book.changesFor([{ name, address: b }])).toThrow('pass for the contact "Bill"');
  expect(() => book.resolve(name)).toThrow('Close to it: "Bill"');
});

test.each([
  `Ann,${a}\n"Print, Ltd",${b}`,
  `\ufeffSuppliers\r\n\r\nWallet;Note;Name\r\n${a};rent;Ann\r\n${b};ink;Print, Ltd\r\n`,
  `name\taddress\nAnn\t${a}\nPrint, Ltd\t${b}\nAnn\t${a}`,
])("a list of contacts is read: %#", async (text) => {
  expect((await readContactList(Buffer.from(text))).contacts).toEqual([
    { name: "Ann", address: a },
    { name: "Print, Ltd", address: b },
  ]);
});

test("a list's bad rows are all named", async () => {
  await expect(readContactList(`Ann,${a}\nann,${b}\nBob,${b.slice(0, 30)}\nUSDC,${b}`)).rejects.toThrow("3 bad rows");
  await expect(readContactList(`Address,Note\n${a},rent`)).rejects.toThrow("no column of names");
  await expect(readContactList(`Name,Address,City\n,${a},Oslo`)).rejects.toThrow("1 bad row");
  await expect(readContactList(`Ann,rent,${a}`)).rejects.toThrow("Columns 1 and 2 could each hold the names");
});
