// Text that stands for a magnitude: measurements, prices, dates and times. Their values seldom repeat, as with identifiers.

const NUMBER = String.raw`[-+−]?(?:\d+(?:[,.'\s]\d+)*|\.\d+)`;
const UNIT = String.raw`[\p{L}\p{Sc}°%'"][\p{L}\p{Sc}°/²³]{0,11}(?:[23]|\.| \p{Ll}+)?`;
const WITH_UNIT = new RegExp(String.raw`^[<>~≤≥]?\s?${NUMBER}\s?${UNIT}(?:\s?\d+\s?${UNIT})?$`, "u");
const WITH_PREFIX = new RegExp(String.raw`^[-−]?(?<prefix>[\p{L}\p{Sc}]{1,4})(?<gap>\.?\s?)${NUMBER}`, "u");
const CURRENCY = /\p{Sc}|^(?:R[sMp]|[kK]r|Fr)$/u;
const ORDINAL = /^\d+(?:st|nd|rd|th)\b/i;

const MONTH = String.raw`(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?`;
const DAYS = [
  String.raw`(?:1[89]|2\d)\d\d[-/.]\d\d?[-/.]\d\d?`,
  String.raw`(?:19|20)\d\d-[01]\d`,
  String.raw`\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}`,
  String.raw`(?:[a-z]{3,9},? )?(?:\d\d?[- ]${MONTH}|${MONTH}[- ]\d\d?)(?:,?[- ]?(?:\d\d){1,2})?`,
];
const DATE = new RegExp(
  String.raw`^(?:(?:${DAYS.join("|")})(?:$|,?[ T])|(?=\d+:))(?:$|\d+(?::\d\d){1,2}(?![:\w]\w\w))`,
  "i",
);

/** Enough words to judge a column by. */
export const SAMPLE_WORDS = 1000;

let currencyCodes: Set<string> | undefined;

/** Such as "45.9 kg", "5 ft 11 in" or "USD 12.50". Letters before digits are otherwise a code, as in "C85" or "E11.9". */
export function isQuantity(text: string): boolean {
  if (text.length >= 40) return false;
  if (WITH_UNIT.test(text)) return !ORDINAL.test(text) && !DATE.test(text);
  const match = WITH_PREFIX.exec(text);
  if (!match?.groups) return false;
  const { prefix, gap } = match.groups;
  if (CURRENCY.test(prefix)) return true;
  if (match[0] !== text) return false;
  // Order numbers such as "INR00123" and "TOP1042" are no prices.
  const hasFraction = /\d[.,]\d+$/.test(text);
  currencyCodes ??= new Set(Intl.supportedValuesOf?.("currency"));
  return currencyCodes.has(prefix) ? hasFraction || /\s[1-9]/.test(text) : hasFraction && /\s/.test(gap);
}

/** Whether most of the distinct `words` are numbers with a few units among them. */
export function areQuantities(words: readonly string[]): boolean {
  const quantities = words.filter(isQuantity);
  const units = new Set(quantities.map((text) => text.replace(/[-+−\d.,\s]/g, "")));
  // Seats and flats, such as "12A" and "12B", are lettered from the start of the alphabet.
  const areLettered = (units.has("A") && units.has("B")) || (units.has("a") && units.has("b"));
  return 2 * quantities.length > words.length && 3 * units.size <= quantities.length && !areLettered;
}

export function areDates(words: readonly string[]): boolean {
  return 2 * words.filter((text) => text.length < 80 && DATE.test(text)).length > words.length;
}
