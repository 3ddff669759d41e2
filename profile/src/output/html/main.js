// Start-up, the theme, and navigation. Following a link adds a history entry, whose scroll position the browser restores.

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  getElement('theme').textContent = isDark ? 'Light' : 'Dark';
}

function initializeTheme() {
  const prefersDark = matchMedia('(prefers-color-scheme: dark)');
  prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
  getElement('theme').addEventListener('click', () => setTheme(document.documentElement.dataset.theme !== 'dark'));
  setTheme(prefersDark.matches);
}

/**
 * The link by which the reader left each history entry, by the entry's `state`. Back focuses it again.
 * @type {Map<number, HTMLElement>}
 */
const followedLinks = new Map();

/** Scrolls to the anchor, and moves the keyboard focus there. */
function jumpToAnchor() {
  const target = document.getElementById(address.anchor);
  const focusTarget = target?.matches('.site') ? target.querySelector('button') : target;
  focusTarget?.focus({ preventScroll: true });
  target?.scrollIntoView({ inline: 'start' });
}

/** Shows the view that the URL describes. A history entry without a `state` is new, and has no scroll position yet. */
function loadAddress() {
  Object.assign(address, parseFragment(location.hash));
  openAnchoredSite();
  renderSites();
  renderFlame();
  if (history.state === null) {
    history.replaceState(Math.random(), '');
    jumpToAnchor();
  } else {
    followedLinks.get(history.state)?.focus({ preventScroll: true });
  }
}

/**
 * Follows a link within the page. Its parameters change the current ones, so the rest of the view stays.
 * @param {MouseEvent} event
 */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  followedLinks.set(history.state, link);
  const { anchor, parameters } = parseFragment(link.hash);
  address.anchor = anchor;
  setParameters(Object.fromEntries(parameters));
  openAnchoredSite();
  history.pushState(null, '', formatFragment());
  loadAddress();
}

/**
 * On `/`, focuses the flame graph's search if the reader is in that section, and otherwise the sites' search.
 * @param {KeyboardEvent} event
 */
function focusSearch(event) {
  if (event.key !== '/' || !(event.target instanceof Element) || event.target.matches('[type=search]')) return;
  event.preventDefault();
  const search = event.target.closest('#flame')?.querySelector('input') ?? getInput('search');
  search.focus();
  search.select();
}

initializeTheme();
renderSummary();
renderFindings();
renderDispatchLines();
renderOptimizer();
initializeSites();
initializeFlame();
renderTimeline();
loadAddress();
window.addEventListener('popstate', loadAddress);
document.addEventListener('click', followLink);
document.addEventListener('keydown', focusSearch);
