import { isForeignUnit, isKnownSymbol, plainText } from "./cells.ts";

const WORDS = {
  recipient:
    "address addresses addr wallet wallets recipient recipients to pubkey payee destination receiver adresse direccion empfanger",
  sender: "from sender source payer",
  amount: "amount amounts amt betrag montant importe monto cantidad importo valor bedrag kwota сумма 金额 金額",
  /** These name the amount only where no column is plainly headed so. */
  figure:
    "quantity qty value total sum payout payment pay reward rewards airdrop allocation bonus prize salary owed due tokens menge summe",
  /** These leave a heading plain, as in `Net amount to send`. */
  filler: "to send transfer in of net token ui",
  token: "token mint currency asset symbol coin ticker unit ccy wahrung devise moneda",
  counter:
    "id no nr number index row rank invoice ref reference date year phone zip balance percent percentage pct share price rate fee hours days count score",
  memo: "memo tag",
  note: "note notes comment comments remark remarks description details reason purpose message info notiz bemerkung kommentar beschreibung verwendungszweck commentaire nota notas comentario concepto descripcion opmerking примечание комментарии 备注",
  /** Who is paid and what for. */
  label: `name names firstname lastname surname fullname nickname nick alias handle user username label title email mail
    contact discord telegram twitter x github ens sns domain member employee contributor contractor person people who staff
    vendor supplier customer client company org organization organisation owner holder winner artist creator author
    beneficiary referrer manager team department dept group role position job level tier grade category type kind class
    project task work item service product bounty grant campaign event round batch for country city state region
    location office street timezone language month week quarter period time timestamp created updated joined submitted
    link url website profile pr issue ticket order code uuid nft collection place cost center centre account ata
    contribution method skill topic subject deliverable activity milestone program cohort gender age
    division function squad guild seniority expense
    nom prenom nombre nome naam vorname nachname mitarbeiter abteilung projekt rolle datum fecha data land ort stadt pays
    ville pais ciudad equipe equipo correo courriel имя 姓名 名前`,
  status: "status stage progress statut estado stato статус 状态",
  /** A filled cell says that the row has been dealt with, or must not be. */
  done: `paid sent done completed settled processed transferred claimed distributed received refunded tx txid txn txhash
    transaction already signature sig hash skip skipped exclude excluded ignore cancel cancelled canceled void hold blocked banned rejected
    flagged sybil left terminated bezahlt erledigt pagado paye betaald оплачено`,
  /** Only a yes lets the row be paid. */
  permit: "approved approve approval eligible verified kyc include included active confirmed valid ready ok enabled",
  /** A filled cell says that the row is not to be paid now and outright. */
  timing:
    "lockup lock locked unlock unlocks vest vesting cliff release schedule scheduled delay after until frequency recurring",
  /** A figure that would change the amount. */
  adjustment: "bonus extra tip deduction deductions deduct withholding withheld penalty advance adjustment multiplier",
  final: "net total final send transfer payout payable",
  tally: "count tasks days hours items points type",
  network: "network chain blockchain cluster",
  decimals: "decimals",
  /** Short words in an amount's heading that are not tickers. */
  ordinary: `gross final each per all new usual base fixed gift point pts wage wages fees rent loan cash money funds coins
    units whole split cut drop claim award size num sent paid this last next now ytd tbd est excl incl vat tax and the
    lohn wert preis netto bruto pago paga prime somme suma jan feb mar march apr april may jun june jul july aug sep sept
    oct nov dec january february august september october november december spl tips amnt pmt comp dao nft kol`,
};

export type Meaning = keyof typeof WORDS;

const KNOWN = new Map(Object.entries(WORDS).map(([meaning, words]) => [meaning, new Set(words.split(/\s+/))]));

function spelledWords(heading: string): string[] {
  const spaced = heading.slice(0, 200).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return spaced.match(/[\p{L}\p{M}]+|\p{Sc}/gu) ?? [];
}

const wordsOf = (heading: string): string[] => spelledWords(heading).map(plainText);

export function means(heading: string | undefined, ...meanings: Meaning[]): boolean {
  return wordsOf(heading ?? "").some((word) => meanings.some((meaning) => KNOWN.get(meaning)?.has(word)));
}

/** Whether a heading says that this is what to pay, and nothing else: not `Staked amount`, nor `Amount paid`. */
export function isPlain(heading = ""): boolean {
  const unit = unitIn(heading);
  return wordsOf(heading).every((word) => word.toUpperCase() === unit || means(word, "amount", "figure", "filler"));
}

/** Built-in symbols, as whole words: `JitoSOL` is not `SOL`. */
export function symbolsIn(text: string): string[] {
  return (text.slice(0, 200).match(/[\p{L}\d]+/gu) ?? []).map((word) => word.toUpperCase()).filter(isKnownSymbol);
}

/** A fraction or multiple of a token that a heading or title gives the amounts in. */
export function scaleIn(text: string): string | undefined {
  const words = wordsOf(text).join(" ");
  const [, named] = /\b(lamports?|raw|atoms|wei|satoshis|thousands|millions)\b/.exec(words) ?? [];
  if (/\b(?:base|smallest|minor|atomic|native) ?(?:units?|denomination)\b|\batomic\b/.test(words)) return "BASE UNITS";
  return /\((?:k|'?000s?)\)/i.test(text) ? "THOUSANDS" : named?.toUpperCase();
}

/** The unit in a heading such as `Amount (USDC)`, in upper case. */
export function unitIn(heading = ""): string | undefined {
  const words = wordsOf(heading).map((word) => word.toUpperCase());
  return (
    scaleIn(heading) ??
    symbolsIn(heading)[0] ??
    words.find(isKnownSymbol) ??
    /\$([A-Z][A-Z\d]{1,9})\b/.exec(heading)?.[1] ??
    words.find(isForeignUnit) ??
    /\(([A-Z][A-Z\d]{1,9})\)/.exec(heading)?.[1]
  );
}

export const isEverydayWord = (word: string): boolean => [...KNOWN.values()].some((set) => set.has(plainText(word)));

/** Also a ticker that is not built in: `HRB`, `HRB amount`, `amount_hrb`. Only the amount's own heading is asked. */
export function unitOfAmounts(cells: string[], column: number): string | undefined {
  const heading = cells[column] ?? "";
  const words = spelledWords(heading).filter((word) => /^[a-z]{3,10}$/i.test(word) && !isEverydayWord(word));
  const isMixedCase = cells.some((cell) => cell !== cell.toUpperCase());
  const isTicker = (word: string): boolean =>
    (isMixedCase && word === word.toUpperCase()) ||
    (word.length <= 5 && (!/[aeiouy]/i.test(word) || new RegExp(`(?:^|[(_$]|\\bin )${word}\\)?$`, "i").test(heading)));
  return unitIn(heading) ?? (heading.includes("%") ? "%" : words.find(isTicker)?.toUpperCase());
}
