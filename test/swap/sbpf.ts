// Just enough of an assembler and an ELF writer for one small program, so that the tests need no compiler.

const ARITHMETIC = { add: 0x07, sub: 0x17, mul: 0x27, div: 0x37, and: 0x57, mov: 0xb7 };
const JUMPS = { jeq: 0x15, jge: 0x35, jne: 0x55 };
const WIDTHS = { 8: 0x10, 16: 0x08, 32: 0x00, 64: 0x18 };

/** Little-endian integers, each as [bytes, value]. */
function pack(...fields) {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const whole = Buffer.alloc(8);
      whole.writeBigInt64LE(BigInt(value));
      return whole.subarray(0, bytes);
    }),
  );
}

const register = (text) => Number(/r(\d+)/.exec(text)[1]);
const offset = (text) => Number(/[+-]\d+/.exec(text)?.[0] ?? 0);
const word = (opcode, to = 0, from = 0, distance = 0, value = 0) =>
  pack([1, opcode], [1, to | (from << 4)], [2, distance], [4, value]);

function encode([name, a, b, c], distanceTo) {
  const either = (opcode, distance) =>
    b.startsWith("r")
      ? word(opcode | 8, register(a), register(b), distance)
      : word(opcode, register(a), 0, distance, b);
  if (name in ARITHMETIC) return either(ARITHMETIC[name], 0);
  if (name in JUMPS) return either(JUMPS[name], distanceTo(c));
  const [, access, width] = /^(load|store)(\d+)$/.exec(name) ?? [];
  if (access === "load") return word(0x61 | WIDTHS[width], register(a), register(b), offset(b));
  if (access === "store") return word(0x63 | WIDTHS[width], register(a), register(b), offset(a));
  if (name === "jump") return word(0x05, 0, 0, distanceTo(a));
  if (name === "syscall") return word(0x85, 0, 1, 0, -1);
  if (name === "exit") return word(0x95);
  throw new Error(`Unknown instruction: ${name}`);
}

/** Each section is [type, flags, bytes], and is loaded at its offset in the file. */
function elf(text, syscall, callOffsets) {
  const names = ["", ".text", ".dynsym", ".dynstr", ".rel.dyn", ".dynamic", ".shstrtab"];
  const strings = (list) => Buffer.from(`${list.join("\0")}\0`.padEnd(128, "\0"));
  const symbols = Buffer.concat([Buffer.alloc(24), pack([4, 1], [1, 0x10], [3, 0], [8, 0], [8, 0])]);
  const textAt = 64;
  const symbolsAt = textAt + text.length;
  const relocationsAt = symbolsAt + symbols.length + 128;
  // R_BPF_64_32, against symbol 1.
  const relocations = Buffer.concat(callOffsets.map((at) => pack([8, textAt + at], [4, 10], [4, 1])));
  // DT_SYMTAB, DT_REL, DT_RELSZ, DT_RELENT, DT_NULL.
  const tags = [6, symbolsAt, 17, relocationsAt, 18, relocations.length, 19, 16, 0, 0];
  const sections = [
    [1, 6, text],
    [11, 2, symbols],
    [3, 2, strings(["", syscall])],
    [9, 2, relocations],
    [6, 2, pack(...tags.map((value) => [8, value]))],
    [3, 0, strings(names)],
  ];
  let at = textAt;
  const headers = sections.map(([type, flags, bytes], index) => {
    const name = strings(names).indexOf(`${names[index + 1]}\0`);
    const header = pack([4, name], [4, type], [8, flags], [8, at], [8, at], [8, bytes.length], [8, 0], [8, 8], [8, 0]);
    at += bytes.length;
    return header;
  });
  return Buffer.concat([
    Buffer.from("\x7fELF\x02\x01\x01".padEnd(16, "\0")),
    // A shared object for BPF that starts at its text, with no program headers.
    pack([2, 3], [2, 247], [4, 1], [8, textAt], [8, 64], [8, at], [4, 0]),
    pack([2, 64], [2, 56], [2, 0], [2, 64], [2, names.length], [2, names.length - 1]),
    ...sections.map(([, , bytes]) => bytes),
    Buffer.alloc(64),
    ...headers,
  ]);
}

/** Instructions are parted by line breaks or `|`, and `;` starts a comment. It may use one system call. */
export function assemble(source) {
  const [lines, labels] = [[], {}];
  for (const line of source.replace(/;.*/g, "").split(/[\n|]/)) {
    const parts = line.split(/[\s,]+/).filter(Boolean);
    if (parts[0]?.endsWith(":")) labels[parts[0].slice(0, -1)] = lines.length;
    else if (parts.length > 0) lines.push(parts);
  }
  const text = Buffer.concat(lines.map((parts, index) => encode(parts, (label) => labels[label] - index - 1)));
  const calls = lines.flatMap(([name], index) => (name === "syscall" ? [index * 8] : []));
  return elf(text, lines.find(([name]) => name === "syscall")[1], calls);
}
