// Numbers and names as text. The numbers match those of units.rs.

/** @type {[size: number, suffix: string][]} */
const TIME_UNITS = [[1, ' ns'], [1e3, ' µs'], [1e6, ' ms'], [1e9, ' s'], [60e9, ' min'], [3600e9, ' h']];
/** @type {[size: number, suffix: string][]} */
const COUNT_UNITS = [[1, ''], [1e3, 'k'], [1e6, 'M'], [1e9, 'G'], [1e12, 'T']];

/**
 * Formats `value` with three significant digits, in the first of `units` that needs no fourth.
 * @param {number} value
 * @param {[size: number, suffix: string][]} units
 */
function formatScaled(value, units) {
  const [size, suffix] = units.find(unit => value / unit[0] < 999.5) ?? units[units.length - 1];
  const scaled = value / size;
  return scaled.toFixed(size === 1 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2) + suffix;
}

/** @param {number} ns */
const formatDuration = ns => ns ? formatScaled(ns, TIME_UNITS) : '0';

/** @param {number} count */
const formatCount = count => formatScaled(count, COUNT_UNITS);

/** @param {number} count */
const formatExact = count => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/** @type {(count: number, noun: string) => string} */
const formatPlural = (count, noun) => `${formatExact(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(part: number, whole?: number) => string} */
function formatPercent(part, whole = 1) {
  const percent = whole ? 100 * part / whole : 0;
  return percent === 0 ? '0%' : percent < 0.05 ? '<0.1%' : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

/** @param {string} path */
const removeDirectories = path => path.slice(path.lastIndexOf('/') + 1) || path;

/** @param {string} name A type's or a method's qualified name. */
const removePackage = name => name.replace(/^([a-z]\w*\.)+(?=[A-Z$_])/, '');

/**
 * Returns the lower-case words of a search. `*` separates words too, so that a glob works.
 * @param {string} search
 */
const splitSearch = search => search.toLowerCase().split(/[\s*]+/).filter(Boolean);
