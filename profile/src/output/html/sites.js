// The site table sorts and searches all sites, and holds rows only for those on show.

const INITIAL_ROW_COUNT = 25;
const ROW_COUNT_INCREMENT = 200;
const POLYMORPHIC_STATE = 3;
const DEFAULT_SORT = 'self';

/** @type {ParameterName[]} */
const SITE_FILTERS = ['search', 'polymorphic', 'internal', 'optimizer'];

let sortedSites = allSites;

const getRowCount = () => Math.max(INITIAL_ROW_COUNT, Number(getParameter('rows')) || 0);

const getOpenIds = () => new Set(getParameter('open').split(',').filter(Boolean).map(Number));

/** @param {string} name */
const findColumn = name => COLUMNS.find(column => column.title.toLowerCase() === name);

const getSortColumn = () => findColumn(getParameter('sort')) ?? findColumn(DEFAULT_SORT) ?? COLUMNS[0];

const sortSites = renderOnChange(['sort', 'reverse'], () => {
  const column = getSortColumn();
  const keys = allSites.map(column.getSortKey);
  const isAscending = (typeof keys[0] === 'string') !== (getParameter('reverse') !== '');
  const sign = isAscending ? 1 : -1;
  sortedSites = allSites.toSorted((a, b) => keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0);
  for (const [index, header] of [...getElement('columns').children].entries()) {
    header.ariaSort = COLUMNS[index] === column ? (isAscending ? 'ascending' : 'descending') : null;
  }
});

const getLowerCaseTexts = memoize(() => texts.map(text => text.toLowerCase()));

/**
 * Returns a predicate for the current filters. Each word of the search must occur in a text that the row shows.
 * @returns {(site: SiteIndex) => boolean}
 */
function createSitePredicate() {
  const [search, polymorphic, internal, optimizer] = SITE_FILTERS.map(getParameter);
  const searchedColumns = COLUMNS.flatMap(column => column.searchedTexts ? [column.searchedTexts] : []);
  const wordPredicates = splitSearch(search).map(word => {
    const isMatch = getLowerCaseTexts().map(text => text.includes(word));
    /** @type {(entry: number, index: number) => boolean} */
    const isMatchingReceiver = (entry, index) =>
      index % 2 === 0 && isMatch[entry] && removePackage(texts[entry]).toLowerCase().includes(word);
    return (/** @type {SiteIndex} */ site) =>
      searchedColumns.some(column => isMatch[column[site]]) || sites.receivers[site].some(isMatchingReceiver);
  });
  return site => (internal !== '' || !sites.isInternal[site])
    && (polymorphic === '' || sites.state[site] >= POLYMORPHIC_STATE)
    && matchesOptimizerFilter(site, optimizer)
    && wordPredicates.every(matches => matches(site));
}

/**
 * Returns a row whose one cell spans all columns and is as wide as the visible part of the table.
 * @type {(className: string, ...content: Child[]) => HTMLElement}
 */
const createWideRow = (className, ...content) =>
  createElement('tr', { className }, createElement('td', { colSpan: COLUMNS.length }, createDiv('wide', ...content)));

/**
 * Returns the rows of `site`: its cells, the optimizer's reason under that filter, and its details if it is open.
 * @type {(site: SiteIndex, words: string[], isOpen: boolean) => HTMLElement}
 */
function createSiteRows(site, words, isOpen) {
  const id = sites.id[site];
  const cells = COLUMNS.map(column => createElement('td', { className: column.className ?? '' }, ...column.renderCell(site, words)));
  const row = createElement('tr', { className: 'site', id: `site-${id}` }, ...cells);
  const explanation = getParameter('optimizer') && [listGains(site).join(', '), getReason(site)].filter(Boolean).join(': ');
  const body = createElement('tbody', {}, row, explanation ? createWideRow('reason', ...renderInlineCode(explanation)) : null);
  const toggleDetails = () => {
    const details = body.querySelector('.detail');
    if (details) details.remove();
    else body.append(createWideRow('detail', createSiteDetails(site)));
    row.querySelector('button')?.setAttribute('aria-expanded', String(!details));
  };
  row.addEventListener('click', () => {
    toggleDetails();
    const openIds = getOpenIds();
    if (!openIds.delete(id)) openIds.add(id);
    replaceAddress(openIds.has(id) ? row.id : 'sites', { open: [...openIds].join() });
  });
  if (isOpen) toggleDetails();
  return body;
}

/** Shows the first matching sites, and below them the open ones that rank lower. */
function renderSites() {
  SITE_FILTERS.forEach(updateControl);
  sortSites();
  const matchingSites = sortedSites.filter(createSitePredicate());
  const [words, openIds, rowCount] = [splitSearch(getParameter('search')), getOpenIds(), getRowCount()];
  const bodies = document.createDocumentFragment();
  let nextRank = 0;
  matchingSites.forEach((site, rank) => {
    const isOpen = openIds.has(sites.id[site]);
    if (rank >= rowCount && !isOpen) return;
    if (rank > nextRank) bodies.append(createElement('tbody', {}, createWideRow('gap', `… ${formatPlural(rank - nextRank, 'site')} …`)));
    bodies.append(createSiteRows(site, words, isOpen));
    nextRank = rank + 1;
  });
  if (matchingSites.length === 0) bodies.append(createElement('tbody', {}, createWideRow('gap', 'No site matches.')));
  for (const body of document.querySelectorAll('#site-table > tbody')) body.remove();
  getElement('site-table').append(bodies);
  getElement('more').hidden = rowCount >= matchingSites.length;
  getElement('site-count').textContent = `${formatExact(matchingSites.length)} of ${formatPlural(allSites.length, 'site')}`;
}

/** If the anchor names a site, sets the parameters that open it, and clears the filters if they would hide it. */
function openAnchoredSite() {
  const site = getSitesById().get(Number(/^site-(\d+)$/.exec(address.anchor)?.[1]));
  if (site === undefined) return;
  setParameters({ open: [...getOpenIds().add(sites.id[site])].join() });
  if (sites.isInternal[site]) setParameters({ internal: '1' });
  if (!createSitePredicate()(site)) setParameters({ search: '', polymorphic: '', optimizer: '' });
}

/** @param {ParameterChanges} changes */
function updateSites(changes) {
  replaceAddress('sites', { rows: '', ...changes });
  renderSites();
}

const listRowButtons = () => [...getElement('site-table').querySelectorAll('button')].filter(button => button.closest('.site'));

function initializeSites() {
  getElement('columns').append(...COLUMNS.map(column => {
    const sortByColumn = () => updateSites({
      sort: column.title.toLowerCase(),
      reverse: column === getSortColumn() && !getParameter('reverse') ? '1' : '',
    });
    return createElement('th', { scope: 'col', className: column.className ?? '', title: column.description },
      createElement('button', { type: 'button', onclick: sortByColumn }, column.title));
  }));
  for (const name of SITE_FILTERS) getElement(name).addEventListener('input', () => updateSites(readControl(name)));
  getElement('more').addEventListener('click', () => {
    const rowCount = getRowCount();
    updateSites({ rows: String(rowCount + ROW_COUNT_INCREMENT) });
    listRowButtons()[rowCount].focus();
  });
  getElement('site-table').addEventListener('keydown', event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = listRowButtons();
    buttons[buttons.findIndex(button => button === event.target) + step]?.focus();
  });
}
