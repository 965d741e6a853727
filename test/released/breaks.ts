import { isDeepStrictEqual } from "node:util";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

const without = (items = [], others = []) => items.filter((item) => !others.includes(item));
const typesOf = (schema) => (schema.anyOf ?? [schema]).flatMap(({ type }) => type ?? []);
/** A nullable value is listed as a union with null. */
const nonNull = (schema) => schema.anyOf?.find(({ type }) => type !== "null") ?? schema;

function* inputBreaks(old, now) {
  for (const name of without(now.required, old.required)) yield `now requires ${name}`;
  if (now.enum && !old.enum) yield "now takes only listed values";
  for (const bound of LOWER_BOUNDS) if (now[bound] > (old[bound] ?? -Infinity)) yield `has a higher ${bound}`;
  for (const bound of UPPER_BOUNDS) if (now[bound] < (old[bound] ?? Infinity)) yield `has a lower ${bound}`;
  for (const rule of ["pattern", "format", "const"])
    if (rule in now && now[rule] !== old[rule]) yield `has a new ${rule}`;
  if ("default" in old && !isDeepStrictEqual(old.default, now.default)) yield "has another default";
}

/** How a JSON Schema fails those who rely on an earlier one. An input may take more, and an output may say more. */
export function* schemaBreaks(before, after, side, path) {
  if (!after) return yield `${path} is gone`;
  const [from, to] = side === "input" ? [before, after] : [after, before];
  const isCovered = (type) => typesOf(to).includes(type) || (type === "integer" && typesOf(to).includes("number"));
  if (typesOf(to).length > 0 && !typesOf(from).every(isCovered)) yield `${path} has another type`;

  const [old, now] = [nonNull(before), nonNull(after)];
  const own =
    side === "input" ? inputBreaks(old, now) : without(old.required, now.required).map((name) => `may lack ${name}`);
  for (const problem of own) yield `${path} ${problem}`;
  if (now.enum) for (const value of without(old.enum, now.enum)) yield `${path} has lost the value ${value}`;

  for (const [name, field] of Object.entries(old.properties ?? {}))
    yield* schemaBreaks(field, now.properties?.[name], side, `${path}.${name}`);
  for (const inner of ["items", "additionalProperties"])
    if (old[inner]) yield* schemaBreaks(old[inner], now[inner], side, `${path}[]`);
}
