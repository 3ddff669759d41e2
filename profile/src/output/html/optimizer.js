// What the optimizer did: sites grouped by outcome, and those that it left unchanged by reason.

/**
 * The titles of the outcomes that sites.rs writes, in display order.
 * @type {Record<string, string>}
 */
const OUTCOMES = { stub: 'Native stub', cache: 'Inline cache', candidate: 'Could be cached', unchanged: 'Left unchanged' };
const SITES_PER_OUTCOME = 5;
const VISIBLE_OPTIMIZER_GROUPS = 5;

/** @param {SiteIndex} site */
const getOutcome = site => texts[sites.outcome[site]];

/** @param {SiteIndex} site */
const getReason = site => texts[sites.explanation[site]?.[0] ?? 0];

/** @param {SiteIndex} site */
const getSavingNs = site => sites.savedNs[site] || sites.predictedSavedNs[site];

/**
 * Returns `OUTCOME`, or `unchanged:REASON_CODE` where the profile has a code.
 * @param {SiteIndex} site
 */
function getGroupKey(site) {
  const reasonCode = getOutcome(site) === 'unchanged' && texts[sites.explanation[site]?.[1] ?? 0];
  return reasonCode ? `unchanged:${reasonCode}` : getOutcome(site);
}

/**
 * Returns whether `site` passes the optimizer filter: '', 'optimized', an outcome or a group's key.
 * @type {(site: SiteIndex, filter: string) => boolean}
 */
function matchesOptimizerFilter(site, filter) {
  if (filter === '') return true;
  const outcome = getOutcome(site);
  return filter === 'optimized' ? outcome === 'cache' || outcome === 'stub' : filter === outcome || filter === getGroupKey(site);
}

/**
 * Describes the time that `groupSites` saved or would save, or returns ''.
 * @param {SiteIndex[]} groupSites
 */
function describeSaving(groupSites) {
  const savedNs = sumValues(groupSites.map(site => sites.savedNs[site]));
  const predictedNs = sumValues(groupSites.map(site => sites.predictedSavedNs[site]));
  return savedNs ? `saved ~${formatDuration(savedNs)}` : predictedNs ? `would save ~${formatDuration(predictedNs)}` : '';
}

/**
 * Returns the time saved at `site`, and its hit rate or speed-up, as far as they are known.
 * @param {SiteIndex} site
 */
const listGains = site => [describeSaving([site]), texts[sites.explanation[site]?.[2] ?? 0]].filter(Boolean);

/** @typedef {{key: string, outcome: string, title: string, members: SiteIndex[], dispatchNs: number}} OptimizerGroup */

/** @returns {OptimizerGroup[]} */
function groupByOutcome() {
  /** @type {Map<string, SiteIndex[]>} */
  const membersByKey = new Map();
  for (const site of allSites.filter(index => sites.outcome[index])) {
    const key = getGroupKey(site);
    if (!membersByKey.get(key)?.push(site)) membersByKey.set(key, [site]);
  }
  const order = Object.keys(OUTCOMES);
  return [...membersByKey].map(([key, members]) => {
    const outcome = getOutcome(members[0]);
    const reason = key.slice(outcome.length + 1).replaceAll('-', ' ');
    members.sort((a, b) => getSavingNs(b) - getSavingNs(a) || sites.dispatchNs[b] - sites.dispatchNs[a] || sites.calls[b] - sites.calls[a]);
    const dispatchNs = sumValues(members.map(site => sites.dispatchNs[site]));
    return { key, outcome, title: OUTCOMES[outcome] + (reason && `: ${reason}`), members, dispatchNs };
  }).toSorted((a, b) => order.indexOf(a.outcome) - order.indexOf(b.outcome) || b.dispatchNs - a.dispatchNs);
}

/** @param {OptimizerGroup} group */
function createOptimizerGroup({ key, outcome, title, members, dispatchNs }) {
  const internal = members.some(site => sites.isInternal[site]) ? '1' : '';
  const href = `#sites?${new URLSearchParams({ optimizer: key, internal, search: '', polymorphic: '' })}`;
  const totals = [describeSaving(members), dispatchNs ? `${formatDuration(dispatchNs)} in dispatch` : ''];
  return createDiv('group',
    createElement('h3', {}, createSpan(`outcome-${outcome}`, title), ' ',
      createElement('a', { href }, formatPlural(members.length, 'site')),
      createElement('small', {}, totals.filter(Boolean).join(', '))),
    ...members.slice(0, key === outcome ? SITES_PER_OUTCOME : 1).map(site => createDiv('entry optimized-site',
      createSiteLink(site), createSpan('', listGains(site).join(', ')), createSpan('faint', ...renderInlineCode(getReason(site))))));
}

function renderOptimizer() {
  const groups = groupByOutcome();
  getElement('optimizer-control').hidden = groups.length === 0;
  if (groups.length === 0) return hideSection('optimizations');
  getElement('optimizations').append(createDiv('card', ...collapseAfter(groups.map(createOptimizerGroup), VISIBLE_OPTIMIZER_GROUPS)));
  const options = new Map();
  for (const { key, outcome, title } of groups) {
    if (outcome === 'cache' || outcome === 'stub') options.set('optimized', 'Optimized');
    options.set(outcome, OUTCOMES[outcome]).set(key, title);
  }
  getElement('optimizer').append(...[...options].map(([value, title]) => new Option(title, value)));
}
