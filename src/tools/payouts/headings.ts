import { isForeignUnit, isKnownSymbol } from "./cells.ts";

const WORDS = {
  recipient:
    "address addresses wallet wallets recipient to pubkey payee destination receiver adresse direccion empfanger",
  sender: "from sender source payer",
  amount: "amount amounts amt betrag montant importe monto cantidad importo valor bedrag kwota сумма 金额 金額",
  /** These name the amount only where no column is plainly headed so. */
  figure:
    "quantity qty value total sum payout payment pay reward rewards airdrop allocation bonus prize salary owed due tokens menge summe",
  /** These leave a heading plain, as in `Net amount to send`. */
  filler: "to send transfer in of net token ui",
  token: "token mint currency asset symbol coin ticker unit ccy wahrung devise moneda",
  counter:
    "id no nr number index row rank invoice ref reference date year phone zip balance percent share price rate fee hours days count score",
  memo: "memo tag",
  note: "note notes comment comments remark description",
  status: "status paid sent done",
};

export type Meaning = keyof typeof WORDS;

function wordsOf(heading: string): string[] {
  const spaced = heading.slice(0, 80).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const plain = spaced.normalize("NFD").replace(/\p{M}/gu, "");
  return plain.toLowerCase().match(/\p{L}+|\p{Sc}/gu) ?? [];
}

export function means(heading: string | undefined, meaning: Meaning): boolean {
  const known = WORDS[meaning].split(" ");
  return wordsOf(heading ?? "").some((word) => known.includes(word));
}

/** Whether a heading says that this is what to pay, and nothing else: not `Staked amount`, nor `Amount paid`. */
export function isPlain(heading = ""): boolean {
  return wordsOf(heading).every(
    (word) =>
      word.toUpperCase() === unitIn(heading) ||
      (["amount", "figure", "filler"] as const).some((meaning) => means(word, meaning)),
  );
}

export function symbolsIn(text: string): string[] {
  return wordsOf(text)
    .map((word) => word.toUpperCase())
    .filter(isKnownSymbol);
}

/** The unit in a heading such as `Amount (USDC)`, in upper case. */
export function unitIn(heading: string | undefined): string | undefined {
  const words = wordsOf(heading ?? "").map((word) => word.toUpperCase());
  return (
    words.find((word) => /^(?:LAMPORTS?|RAW)$/.test(word)) ??
    words.find(isKnownSymbol) ??
    words.find(isForeignUnit) ??
    /\(\$?([A-Z][A-Z\d]{1,9})\)/.exec(heading ?? "")?.[1]
  );
}
