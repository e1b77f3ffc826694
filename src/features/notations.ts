// Text that stands for a magnitude: measurements, prices, dates and times. Their values seldom repeat, as with identifiers.

import { unicodePattern } from "./unicode-pattern.ts";

const NUMBER = String.raw`[-+−]?(?:\d+(?:[,.'\s]\d+)*|\.\d+)`;
const UNIT = String.raw`[\p{L}\p{Sc}°%'"][\p{L}\p{Sc}°/²³]{0,11}(?:[23]|\.| \p{Ll}+)?`;
const withUnitPattern = /* @__PURE__ */ unicodePattern(
  () => String.raw`^[<>~≤≥]?\s?${NUMBER}\s?${UNIT}(?:\s?\d+\s?${UNIT})?$`,
);
const withPrefixPattern = /* @__PURE__ */ unicodePattern(
  () => String.raw`^[-−]?(?<prefix>[\p{L}\p{Sc}]{1,4})\.?\s?${NUMBER}(?:[,./]-|\s?${UNIT})?$`,
);
const SHORT_CURRENCY = /^(?:R[sMp]|[kK]r|Fr)$/;
/** Sizes and identifiers such as "38B", ordinals and hours. */
const codePattern = /* @__PURE__ */ unicodePattern(
  () => String.raw`^\d+\p{Lu}$|^\d+(?:st|nd|rd|th)\b|\d\s?[apAP][mM]$`,
);
/** No name or code looks like "45.9 kg", whatever units stand beside it. */
const measurementPattern = /* @__PURE__ */ unicodePattern(() => String.raw`\d[.,]\d+\s?\p{Ll}+$`);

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

/** Such as "45.9 kg", "5 ft 11 in" or "USD 12.50". */
export function isQuantity(text: string): boolean {
  if (text.length >= 40) return false;
  return withUnitPattern().test(text) ? !codePattern().test(text) && !DATE.test(text) : isPrice(text);
}

function isPrice(text: string): boolean {
  const prefix = withPrefixPattern().exec(text)?.groups?.prefix;
  if (!prefix) return false;
  if (/\p{Sc}/u.test(prefix)) return true;
  currencyCodes ??= new Set(Intl.supportedValuesOf?.("currency"));
  // Without a gap or a fraction it is a room or an order, such as "RM118" or "INR00123".
  return (SHORT_CURRENCY.test(prefix) || currencyCodes.has(prefix)) && /\s[1-9]|\d[.,]\d/.test(text);
}

/** Whether most of the distinct `words` are quantities, nearly all in one unit. In "2016 Kia" the word varies. */
export function areQuantities(words: readonly string[]): boolean {
  const quantities = words.filter(isQuantity);
  const doubtful = quantities.filter((text) => !measurementPattern().test(text) && !isPrice(text));
  const counts = new Map<string, number>();
  for (const text of doubtful) {
    const unit = text.replace(/[-+−<>~≤≥\d.,\s]/g, "").toLowerCase();
    counts.set(unit, (counts.get(unit) ?? 0) + 1);
  }
  const inOtherUnits = doubtful.length - Math.max(0, ...counts.values());
  return 2 * quantities.length > words.length && 10 * inOtherUnits <= quantities.length;
}

export function areDates(words: readonly string[]): boolean {
  return 2 * words.filter((text) => text.length < 80 && DATE.test(text)).length > words.length;
}
