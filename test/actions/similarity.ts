const STOP_WORDS = new Set(
  "a an and any are as at be by for from has in into is it its of on one or so that the their this to use with".split(
    " ",
  ),
);

/** Its own words: a pointer to another tool tells the two apart, and must not count as likeness. */
function wordsOf(description) {
  const own = description.toLowerCase().replace(/\b[a-z]+(_[a-z]+)+\b/g, "");
  const words = (own.match(/[a-z\d]{2,}/g) ?? []).filter((word) => !STOP_WORDS.has(word));
  return [...new Set(words.map((word) => word.replace(/(ing|ed|es|e|s)$/, "")))];
}

/** Every pair of tools, with the cosine of their descriptions' words, each weighted by how rare it is. 1 is the same. */
export function similarities(tools) {
  const texts = tools.map(({ description }) => wordsOf(description));
  const weights = new Map(
    texts
      .flat()
      .map((word) => [word, Math.log(texts.length / texts.filter((text) => text.includes(word)).length) ** 2]),
  );
  const weigh = (words) => words.reduce((sum, word) => sum + weights.get(word), 0);
  return tools.flatMap((one, i) =>
    tools.slice(0, i).map((other, j) => {
      const shared = weigh(texts[i].filter((word) => texts[j].includes(word)));
      return { one, other, likeness: shared / Math.sqrt(weigh(texts[i]) * weigh(texts[j])) };
    }),
  );
}
