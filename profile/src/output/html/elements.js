// DOM helpers, and the elements that several sections use. Strings become text nodes, never markup.

/** @typedef {Node | string | null} Child Null is left out. */

/** @param {string} id */
function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`page.html has no element with id=${id}`);
  return element;
}

/** @param {string} id The id of an `input` or a `select`. */
const getInput = id => /** @type {HTMLInputElement} */ (getElement(id));

/** @type {(parent: Element, ...children: Child[]) => void} */
const setChildren = (parent, ...children) => parent.replaceChildren(...children.filter(child => child !== null));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Omit<Partial<HTMLElementTagNameMap[Tag]>, 'style'> & {style?: string}} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function createElement(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  setChildren(element, ...children);
  return element;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
const createDiv = (className, ...children) => createElement('div', { className }, ...children);

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
const createSpan = (className, ...children) => createElement('span', { className }, ...children);

/**
 * Sets the parts of `sentence` that are in backticks as code, and JVM flags too, so that no line breaks after their hyphen.
 * @param {string} sentence
 */
const renderInlineCode = sentence =>
  sentence.split(/(`[^`]+`|(?<= )-[DX]\S*\w)/)
    .map((part, index) => index % 2 ? createElement('code', {}, part.replace(/^`|`$/g, '')) : part);

/**
 * Marks the first occurrence of each of the lower-case `words` in `text`.
 * @type {(text: string, words: string[]) => Child[]}
 */
function highlightWords(text, words) {
  for (const [index, word] of words.entries()) {
    const start = text.toLowerCase().indexOf(word);
    if (start < 0) continue;
    const [end, otherWords] = [start + word.length, words.slice(index + 1)];
    return [
      ...highlightWords(text.slice(0, start), otherWords),
      createElement('mark', {}, text.slice(start, end)),
      ...highlightWords(text.slice(end), otherWords),
    ];
  }
  return [text];
}

/** @param {number[]} shares The segments' widths, as fractions of 1. */
const createBar = shares => createSpan('bar', ...shares.map((share, rank) =>
  createElement('span', { style: `width: ${100 * share}%; opacity: ${Math.max(0.25, 1 - rank * 0.2)}` })));

/**
 * Returns source lines without their common indentation, in a box that scrolls by itself.
 * @param {Excerpt | null} excerpt
 */
function createExcerpt(excerpt) {
  if (!excerpt) return null;
  const [firstLine, markedLine, lines] = excerpt;
  const indent = Math.min(...lines.map(line => texts[line].search(/\S/)).filter(column => column >= 0));
  return createElement('pre', {}, ...lines.map((line, index) =>
    createElement(firstLine + index === markedLine ? 'mark' : 'span', {},
      createSpan('faint', `${String(firstLine + index).padStart(4)}  `), texts[line].slice(indent))));
}

/**
 * Returns a link that opens the row of `site`.
 * @type {(site: SiteIndex, text?: string) => HTMLElement}
 */
const createSiteLink = (site, text = `${texts[sites.name[site]]} at ${texts[sites.location[site]]}`) =>
  createElement('a', { href: `#site-${sites.id[site]}` }, text);

/**
 * Returns the first `visibleCount` of `elements`, and the others in a closed disclosure.
 * @type {(elements: HTMLElement[], visibleCount: number) => HTMLElement[]}
 */
function collapseAfter(elements, visibleCount) {
  const others = elements.slice(visibleCount);
  if (others.length === 0) return elements;
  const label = createElement('summary', {}, `${formatExact(others.length)} more`);
  return [...elements.slice(0, visibleCount), createElement('details', { className: 'more' }, label, ...others)];
}

/**
 * Hides the section `id` and its link in the header.
 * @param {string} id
 */
function hideSection(id) {
  getElement(id).hidden = true;
  document.querySelector(`nav a[href="#${id}"]`)?.remove();
}
