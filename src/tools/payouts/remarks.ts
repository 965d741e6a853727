import { plainText } from "./cells.ts";

// Words with which people say that a row is done, not due yet, or not to be paid at all.

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;

/** These stop a row at the end of any clause: `invoice 12 was paid`. */
const ENDING = anyOf("paid refunded cancell?ed rejected voided disqualified bezahlt storniert pagado betaald");
/** These stop a row as a clause of their own, and are harmless in `paid ads` or `left wing`. */
const ALONE = anyOf(`${ENDING} sent done completed? settled processed transferred claimed void declined denied failed
  skip skipped exclude excluded remove removed ignore duplicate blocked banned ineligible sybil left quit resigned
  terminated inactive hold held wait waiting later postponed deferred locked paused frozen tbd tbc disputed stop
  next_week next_month erledigt uberwiesen paye annule cancelado оплачено 已支付 已付`);
export const MONTH = anyOf("jan feb mar apr may jun jul aug sep oct nov dec");
const DETAIL = anyOf("on via until till for_now last yesterday today manually earlier separately this it him her them");
const PHRASE = anyOf(`(?:do_not|don['’]?t|never|not_to|not_to_be|no_need_to)_(?:pay|paid|send|sent|transfer|use)
  already_(?:been_)?(?:paid|sent|got|received|settled|done) (?:paid|sent)_already on_hold hold_(?:off|until)
  not_yet(?!_paid|_sent) not_(?:approved|eligible|verified|confirmed|before|until|due) no_longer
  (?:pay|send)_(?:only_)?(?:after|later|next|when|once|if) (?:wrong|old|lost|compromised|hacked)_(?:address|wallet)
  (?:awaiting|pending|needs)_(?:approval|review|kyc|invoice|confirmation) (?:locked|vests?|vesting)_(?:until|for|over)
  (?:in|under)_review not_(?:started|this_(?:time|week|month|round)) left_the
  nicht_(?:be|aus)?zahlen ne_pas_payer no_pagar`);

const STOP = new RegExp(
  [
    `\\b(${PHRASE})\\b`,
    `^(${ALONE})(?:$| \\d+(?:$|[a-z-]| ${MONTH})| ${MONTH}| ${DETAIL}\\b)`,
    // `Paid by` alone labels the payer, and `Paid in SOL` names the token.
    `^(${ENDING}) (?:\\d|by .|in (?!sol|usd|tokens)|(?:out|up|off|back|with|the)\\b)`,
    `^(wait|waiting|hold|held) for\\b`,
    `(?<!\\b(?:be|not|yet|get|nicht|no) )\\b(${ENDING})$`,
  ].join("|"),
);

/** What a text says against paying, if anything. It is always words of our own lists, so it may be quoted. */
export function objectionIn(text: string): string | undefined {
  if (/^[\d.,]*$/.test(text)) return undefined;
  if (/[1-9A-HJ-NP-Za-km-z]{80}/.test(text)) return "has what looks like a transaction's signature";
  if (/^http\S{1,99}\/tx\//i.test(text)) return "links to a transaction";
  // An e-mail address, handle or domain is a name, whatever words it is made of.
  if (text.length <= 500 && /^\S*(?:@|[a-z][.#])\w\S*$/i.test(text)) return undefined;
  const clauses = plainText(text.slice(0, 500).replaceAll("_", " ")).split(/[^\p{L}\p{N}'’ -]| -+ |^-+/u);
  for (const clause of clauses) {
    const said = STOP.exec(clause.trim().replace(/ +/g, " "))?.slice(1).find(Boolean);
    if (said) return `says "${said}"`;
  }
  return undefined;
}

const isOneOf = (words: string): ((cell: string) => boolean) => {
  const pattern = new RegExp(`^${anyOf(words)}$`);
  return (cell) => pattern.test(plainText(cell).replace(/[_-](?=\w)/g, " "));
};

export const isYes = isOneOf(
  "yes y true x 1(?:[.,]0+)? ok ✓ ✔ ✅ ☑ ja oui si approved eligible verified passed active valid",
);
export const isNo = isOneOf("no n false 0(?:[.,]0+)? - – — n/a none null ☐ ❌ ✗ nein non");
/** A status which says that the row is still to be paid. */
export const isUnpaid = isOneOf(`unpaid unsent not_(?:yet_)?(?:paid|sent) pending due open outstanding owed new to_?do
  to_(?:pay|send|be_paid) pay send queued offen ausstehend pendiente`);
/** A status which says that somebody has cleared the row. */
export const isCleared = isOneOf("approved ready ready_to_(?:pay|send) eligible verified active");
