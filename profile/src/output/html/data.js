// The data blocks that mod.rs writes, and their types.

/** @typedef {number} TextIndex An index into `texts`. The empty string has index 0. */
/** @typedef {number} SiteIndex An index into each array of `sites`. It is not the site's id. */
/** @typedef {[firstLine: number, markedLine: number, lines: TextIndex[]]} Excerpt */
/** @typedef {[label: TextIndex, ns: number][]} Mechanisms The largest first. */

/**
 * @typedef {object} SiteColumns One array for each field. Booleans are 0 or 1, and times exclude waiting.
 * @property {number[]} id
 * @property {TextIndex[]} name
 * @property {TextIndex[]} location Without directories.
 * @property {TextIndex[]} kind
 * @property {number[]} isInternal
 * @property {number[]} selfNs
 * @property {number[]} totalNs
 * @property {number[]} dispatchNs
 * @property {number[]} isDispatchKnown
 * @property {number[]} calls
 * @property {TextIndex[]} callPrefix `~` for an estimate, `≥` for a lower bound.
 * @property {number[]} relinks
 * @property {number[]} linkNs
 * @property {number[]} state The ordinal of `State` in model.rs.
 * @property {TextIndex[]} stateName
 * @property {number[]} receiverCount
 * @property {number[][]} receivers Each receiver's type name as a `TextIndex`, followed by its call count.
 * @property {TextIndex[]} outcome A key of `OUTCOMES`, or empty.
 * @property {number[]} savedNs
 * @property {number[]} predictedSavedNs
 * @property {([reason: TextIndex, reasonCode: TextIndex, measurement: TextIndex] | null)[]} explanation
 */

/**
 * @typedef {[
 *   names: [className: TextIndex, method: TextIndex, file: TextIndex],
 *   metrics: [waitingNs: number, throwCount: number, maxDepth: number],
 *   typeSets: [TextIndex, TextIndex][],
 *   facts: [TextIndex, TextIndex][],
 *   mechanisms: Mechanisms,
 *   callers: [share: number, frames: TextIndex[]][],
 *   excerpt: Excerpt | null,
 * ]} SiteDetails
 */

/**
 * @typedef {{rule: string, location: string, weight: string, message: string, advice: string,
 *   siteId: number | null, excerpt: Excerpt | null}} Finding
 * @typedef {{location: string, dispatchNs: number, siteIds: number[], mechanisms: Mechanisms}} DispatchLine
 * @typedef {{count: number, sourceFrame: string, library: string | null, caller: string | null,
 *   firstNs: number, lastNs: number, stack: string[]}} Invalidation
 * @typedef {{name: string, location: string, relinks: number[]}} RelinkSeries
 * @typedef {{bucket_ns: number, relinks: number[], invalidations: number[], compile_ns: number[],
 *   loaded_classes?: number[], unloaded_classes?: number[], relinks_by_site?: RelinkSeries[]}} Timeline
 */

/**
 * @typedef {object} Summary
 * @property {string} title
 * @property {boolean} isPartial
 * @property {string[]} notes
 * @property {string | null} dispatch
 * @property {string[]} accounting Sentences that divide the running time.
 * @property {string} extent
 * @property {string | null} savings
 * @property {number} dispatchNs
 * @property {Mechanisms} mechanisms
 * @property {Finding[]} findings
 * @property {DispatchLine[]} dispatchLines
 * @property {Timeline} timeline
 * @property {Invalidation[]} invalidations
 */

/**
 * @typedef {object} FlameData
 * @property {number} totalNs
 * @property {boolean} isPruned Whether the lightest stacks are left out.
 * @property {[name: TextIndex, file: TextIndex, line: number | null, owner: string, siteId: number | null,
 *   isMechanism: boolean][]} frames
 * @property {[parent: number | null, frame: number, totalNs: number, ownDispatchNs: number][]} nodes Parents first.
 */

/** @param {string} name */
const readDataBlock = name => document.getElementById(`${name}-data`)?.textContent ?? '';

/** @type {Summary} */
const summary = JSON.parse(readDataBlock('summary'));
/** @type {FlameData} */
const flameData = JSON.parse(readDataBlock('flame'));
/** @type {SiteColumns} */
const sites = JSON.parse(readDataBlock('sites'));
/** @type {string[]} */
const texts = JSON.parse(readDataBlock('texts'));

/** @param {TextIndex[]} indexes */
const getTexts = indexes => indexes.map(index => texts[index]);

/** @type {SiteIndex[]} */
const allSites = sites.id.map((_, site) => site);

/**
 * Returns a function that calls `compute` on its first call, and returns that result ever after.
 * @template T
 * @param {() => T} compute
 * @returns {() => T}
 */
function memoize(compute) {
  /** @type {T | undefined} */
  let result;
  return () => result ??= compute();
}

const getSitesById = memoize(() => {
  /** @type {Map<number | null, SiteIndex>} */
  const sitesById = new Map();
  sites.id.forEach((id, site) => sitesById.set(id, site));
  return sitesById;
});

const getDetailLines = memoize(() => readDataBlock('details').split('\n'));

/** @type {(site: SiteIndex) => SiteDetails} */
const readDetails = site => JSON.parse(getDetailLines()[site]);

/** @param {number[]} values */
const sumValues = values => values.reduce((sum, value) => sum + value, 0);

/**
 * Returns the receiver types of `site` with their shares of its calls, the most frequent first.
 * @param {SiteIndex} site
 */
function listReceivers(site) {
  const entries = sites.receivers[site];
  const counts = entries.filter((_, index) => index % 2);
  const total = sumValues(counts);
  return counts.map((count, index) => ({ type: texts[entries[2 * index]], share: total ? count / total : 0 }));
}
