// Reads a typed value as `predict` does. A field is what render/form_fields.py describes.
// It reads the usual spellings, and refuses those that only the whole of data/notation can read.

const NUMBER = /^\+?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = {
  ".": /^\+?([1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?$/,
  ",": /^\+?[1-9]\d{0,2}([.' ])\d{3}(\1\d{3})*(,\d+)?$/,
};
const EITHER_ORDER = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})( .*)?$/;
const MOMENT =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d{1,6}))? ?(?:Z|([+-])(\d\d):?(\d\d)?)?)?$/;

/** A field's text as the tests compare it: null for a blank, undefined if it cannot be read. */
function readValue(field, typed) {
  const text = typed.replace(/[\u00a0\u202f]/g, " ").trim();
  if (text === "") return null;
  if (field.coded) return Number(text);
  if (field.missing.includes(text) || field.noValue.includes(text.toLowerCase())) return null;
  const read = { date: readMoment, datetime: readMoment, time: readClock, duration: readClock };
  const value = (read[field.kind] ?? readAmount)(field, text);
  return field.markers.includes(Number(value)) ? null : value;
}

function readAmount(field, text) {
  const bare = text.replace(field.unit, "").trim();
  const value = readNumber(field, bare);
  const size = Math.abs(Number(value));
  const mayBeFraction = bare === text && size > 0 && size <= field.largestFraction;
  return mayBeFraction && !field.markers.includes(value) ? undefined : value;
}

/** The decimal mark is that of training, unless the number makes sense only with the other. */
function readNumber({ kind, decimal }, text) {
  const negative = /^-(.*)$|^\((.*)\)$/.exec(text);
  const digits = negative ? (negative[1] ?? negative[2]) : text;
  if (/^\+?inf(inity)?$/i.test(digits)) return negative ? -Infinity : Infinity;
  if (decimal === null && /^\+?[1-9]\d{0,2},\d{3}$/.test(digits)) return undefined;
  for (const mark of decimal === "," ? ",." : ".,") {
    const isGrouped = GROUPED[mark].test(digits);
    if (!isGrouped && digits.includes(mark === "." ? "," : ".")) continue;
    const kept = isGrouped ? digits.replace(new RegExp(`[^0-9${mark}]`, "g"), "") : digits;
    const bare = kept.replace(",", ".");
    if (!NUMBER.test(bare)) continue;
    const size = kind === "integer" && /^\+?\d+$/.test(bare) ? BigInt(bare) : Number(bare);
    return negative ? -size : size;
  }
  return undefined;
}

function readMoment({ kind, dayFirst }, text) {
  const found = MOMENT.exec(withYearFirst(text, dayFirst));
  if (!found) return undefined;
  const [, day, time = "00:00", seconds = ":00", fraction = "", sign, hours = 0, minutes = 0] =
    found;
  const moment = new Date(`${day}T${time}${seconds}Z`);
  // A browser turns 31 February into a day in March.
  if (Number.isNaN(moment.getTime()) || !moment.toISOString().startsWith(day)) return undefined;
  const zone = (sign === "-" ? -1 : 1) * (hours * 60 + Number(minutes)) * 60000;
  if (kind === "date") return Math.floor((moment.getTime() - zone) / 86400000);
  return Number(BigInt(moment.getTime() - zone) * 1000n + BigInt(fraction.padEnd(6, "0")));
}

function withYearFirst(text, learnedOrder) {
  const found = EITHER_ORDER.exec(text);
  if (!found) return text;
  const [, first, , second, year, rest = ""] = found;
  const isClear = Math.max(first, second) > 12 || Number(first) === Number(second);
  const dayFirst = isClear ? first > 12 : learnedOrder;
  if (dayFirst === null) return text;
  const [day, month] = dayFirst ? [first, second] : [second, first];
  return `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}${rest}`;
}

function readClock({ pattern }, text) {
  const found = new RegExp(`^(?:${pattern})$`).exec(text);
  if (!found) return undefined;
  const { days, minus, hour = 0, minute = 0, second = 0, part = "", half } = found.groups;
  if (half && (days || minus || hour > 12)) return undefined;
  const hours = half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const seconds = ((days ?? 0) * 24 + hours) * 3600 + minute * 60 + Number(second);
  return (minus ? -1 : 1) * (seconds * 1e6 + Number(part.padEnd(6, "0").slice(0, 6)));
}
