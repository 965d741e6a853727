import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  type ParseOptions,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import { broken, type ConfigFormat, placeIn } from "./config-format.ts";

export function firstSyntaxError(text: string, options: ParseOptions): ParseError | undefined {
  const errors: ParseError[] = [];
  parseTree(text, errors, { ...options, allowEmptyContent: true });
  return errors[0];
}

function set(given: string, keys: string[], value: unknown): string {
  const text = given.trim() ? given : "{}\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  // In first place: added last, it would come between the member before it and that member's comment.
  return applyEdits(text, modify(text, keys, value, { formattingOptions, getInsertionIndex: () => 0 }));
}

/** Takes the member and one comma. The library's own removal would take a neighbour's comment too. */
function remove(text: string, keys: string[]): string {
  const member = findNodeAtLocation(parseTree(text) as Node, keys)?.parent as Node;
  const siblings = member.parent?.children ?? [];
  const [index, object] = [siblings.indexOf(member), member.parent as Node];
  const endOf = ({ offset, length }: Node): number => offset + length;
  const commas: number[] = [];
  visit(
    text,
    { onSeparator: (mark, offset) => void (mark === "," && commas.push(offset)) },
    { allowTrailingComma: true },
  );
  const after = commas.find((at) => at >= endOf(member) && at < (siblings[index + 1]?.offset ?? endOf(object)));
  const comma = after ?? (index > 0 ? commas.findLast((at) => at < member.offset) : undefined);
  const without = (start: number, end: number): string =>
    comma === undefined || comma < start || comma >= end
      ? text.slice(start, end)
      : text.slice(start, comma) + text.slice(comma + 1, end);
  const [head, tail] = [without(0, member.offset), without(endOf(member), text.length)];
  const isAlone = /^[ \t]*[\r\n]/.test(tail);
  return (isAlone ? head.replace(/(\r\n?|\n)[ \t]*$/, "") : head) + tail;
}

export function jsonFormat(path: string, text: string): ConfigFormat {
  const place = ({ offset }: { offset: number }): string => placeIn(path, text, offset);
  const error = firstSyntaxError(text, { allowTrailingComma: true });
  if (error) {
    const remedy = "Look there for a missing comma or bracket, a curly quote or a single backslash";
    broken(place(error), `not valid JSON (${printParseErrorCode(error.error)})`, remedy);
  }
  const root = parseTree(text);
  if (root && root.type !== "object") broken(place(root), "the file is not an object", "Put it in { }");

  function member(parent: Node | undefined, name: string): Node | undefined {
    const [first, second] = parent?.children?.filter(({ children }) => children?.[0]?.value === name) ?? [];
    // We would edit the first, and the host would read the last.
    if (second) broken(place(second), `"${name}" is given twice`, "Merge the two");
    const value = first?.children?.[1];
    if (value && value.type !== "object") broken(place(value), `"${name}" is not an object`, "Make it { }");
    return value;
  }
  return {
    read(keys) {
      const node = keys.reduce(member, root);
      return node && { value: getNodeValue(node), place: place(node) };
    },
    set,
    remove,
  };
}
