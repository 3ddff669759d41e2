//! The HTML report in a real browser.

use crate::{Workspace, assert_contains, known_profile, profile_with_markup};
use indyscope_integration_tests::{Browser, Run, beside};
use serde_json::{Value, json};
use std::fs;

const NAMES: &str = ".site button";
const OPEN_NAMES: &str = ".site button[aria-expanded=true]";

/// A browser that shows the page of one profile.
struct Page<'a> {
    browser: &'a mut Browser,
    _workspace: Workspace,
}

impl<'a> Page<'a> {
    /// Opens the page of `profile` at 1280 px. The line of site 17 is 200 characters long.
    fn open(browser: &'a mut Browser, profile: &Value) -> Page<'a> {
        let workspace = Workspace::with(profile);
        let source = fs::read_to_string(beside("shop/Cart.groovy")).unwrap();
        let long_line = format!("/* {} */ items.sum", "x".repeat(200));
        workspace.put("src/com/acme/Cart.groovy", source.replace("items.sum", &long_line));
        workspace.command("report a.json -o a.html --source src").run();
        browser.resize(1280, 900);
        browser.open(&workspace.path("a.html"));
        Page { browser, _workspace: workspace }
    }

    #[track_caller]
    fn assert_shows(&mut self, selector: &str, phrases: &[&str]) {
        assert_contains(&self.browser.get_texts(selector).join(" "), phrases);
    }

    #[track_caller]
    fn assert_texts(&mut self, selector: &str, expected: &[&str]) {
        assert_eq!(self.browser.get_texts(selector), expected);
    }

    /// Asserts the JavaScript `condition`, in which `$` finds an element and `box` its rectangle.
    #[track_caller]
    fn assert_true(&mut self, condition: &str) {
        let helpers =
            "const $ = s => document.querySelector(s), box = s => $(s).getBoundingClientRect()";
        assert_eq!(
            self.browser.evaluate(&format!("{{ {helpers}; {condition} }}")),
            true,
            "{condition}"
        );
    }

    /// Asserts that the top of the element `selector` is in the window and below the header.
    #[track_caller]
    fn assert_in_view(&mut self, selector: &str) {
        let top = format!("box({selector:?}).top");
        self.assert_true(&format!("{top} >= box('header').bottom && {top} < innerHeight"));
    }

    #[track_caller]
    fn tab_to(&mut self, text: &str) {
        for _ in 0..80 {
            self.browser.press("Tab");
            if self.browser.get_texts(":focus") == [text] {
                return;
            }
        }
        panic!("the keyboard does not reach {text:?}");
    }

    fn press_keys(&mut self, keys: &[&str]) {
        keys.iter().for_each(|key| self.browser.press(key));
    }

    fn sort_by(&mut self, title: &str) {
        let index = self.browser.get_texts("th").iter().position(|text| text == title).unwrap();
        self.browser.click(&format!("th:nth-child({}) button", index + 1));
    }
}

/// Returns the stored profile with 60 more sites, `op0` to `op59`, whose ids start at 100. Their
/// time falls and their calls rise with the number, and they are in a directory named `cache`.
fn create_large_profile() -> Value {
    let mut profile = known_profile();
    profile["sites"].as_array_mut().unwrap().extend((0..60).map(|index| {
        json!({
            "id": 100 + index, "name": format!("op{index}"), "kind": "jruby", "calls": 3_000_000 + index,
            "class": "home.cache.Job", "file": "/home/.cache/job.rb", "line": 1 + index,
            "origin": "/home/.cache", "self_ns": 9000 - index, "total_ns": 9000 - index,
            "receivers": [{"type": "org.cache.Entry", "count": 1}],
        })
    }));
    profile
}

/// One test, since a browser takes longer to start than most of these steps.
#[test]
fn the_page_works_offline_and_by_keyboard() {
    let Some(browser) = &mut Browser::start() else { return };
    for step in [
        shows_every_section,
        sorts_and_searches,
        opens_a_site,
        zooms_the_flame_graph,
        searches_and_opens_dispatch,
        shows_optimizer_gains_and_reasons,
        marks_inexact_values,
        keeps_the_view_in_the_address,
        returns_on_back,
        fits_the_window,
        reads_the_timeline_by_keyboard,
        searches_only_visible_text,
        keeps_names_as_text,
        shows_an_empty_profile,
        changes_theme,
    ] {
        step(browser);
    }
}

fn shows_every_section(browser: &mut Browser) {
    let mut page = Page::open(browser, &known_profile());
    page.assert_shows(
        "#summary",
        &["Dispatch took 38%", "Sites linked before", "Outside any site"],
    );
    page.assert_shows("#findings", &["cache-overflow Cart.groovy:7", "Raise the cache size"]);
    page.assert_shows("#findings mark", &["7 ", "items.sum"]);
    page.assert_shows("#timeline", &["500 in all, at most 200 a second", "in plugin-1.0.jar"]);
    let events = page.browser.events.iter();
    let requests = events.filter(|event| event["method"] == "Network.requestWillBeSent");
    assert_eq!(requests.count(), 1, "the page requests more than itself");
}

fn sorts_and_searches(browser: &mut Browser) {
    let mut page = Page::open(browser, &known_profile());
    page.assert_texts(NAMES, &["price", "switch", "hashCode", "take"]);
    page.tab_to("Calls");
    page.browser.press("Enter");
    page.assert_texts(NAMES, &["switch", "price", "hashCode", "take"]);
    page.browser.press("Enter");
    page.assert_texts(NAMES, &["take", "hashCode", "price", "switch"]);
    "/BOOK cart".chars().for_each(|key| page.browser.press(&key.to_string()));
    page.assert_texts(NAMES, &["price"]);
}

fn opens_a_site(browser: &mut Browser) {
    let mut page = Page::open(browser, &known_profile());
    page.tab_to("Cart.groovy:7");
    page.browser.press("Enter");
    let parts =
        ["40% com.acme.Book", "Result java.math.BigDecimal, null", "Shop.groovy:21", "items.sum"];
    page.assert_shows(".detail", &parts);
    page.assert_true(
        "Math.abs(box('.detail .bar > *').width / box('.detail .bar').width - 0.4) < 0.02",
    );
    page.press_keys(&["ArrowDown", "Enter"]);
    page.assert_shows(".detail", &["Cache hit rate 75%"]);
}

fn zooms_the_flame_graph(browser: &mut Browser) {
    let mut page = Page::open(browser, &known_profile());
    page.tab_to("all");
    page.press_keys(&["ArrowDown", "ArrowDown", "Enter"]);
    page.assert_shows("#box-caption", &["com.acme.Cart.total(Cart.groovy:7) → price: 5.00 s, 63%"]);
    page.assert_texts("#boxes .name", &["all", "Shop.serve", "Cart.total", "[dispatch]"]);
    page.browser.press("Escape");
    page.assert_shows("#boxes", &["Rules$Machine.run", "[dispatch]"]);
}

/// Adds a recursive call of `Cart.total`, which spends 2 s in reselection.
fn searches_and_opens_dispatch(browser: &mut Browser) {
    let mut profile = known_profile();
    profile["samples"]["frames"].as_array_mut().unwrap().extend([
        json!({"method": "[reselection]", "owner": "runtime", "mechanism": "reselection"}),
        json!({"class": "groovy.Selector", "method": "select", "owner": "runtime"}),
    ]);
    profile["samples"]["nodes"].as_array_mut().unwrap().extend([
        json!({"parent": 1, "frame": 1}),
        json!({"parent": 5, "frame": 5}),
        json!({"parent": 6, "frame": 6, "dispatch_ns": 2_000_000_000}),
    ]);
    let mut page = Page::open(browser, &profile);
    page.browser.replace_text("#frame", "cart.TOTAL");
    page.assert_texts("#match-total", &["7.00 s, 70% in 1 stack"]);
    page.assert_texts("#boxes .match .name", &["Cart.total", "Cart.total"]);
    page.browser.replace_text("#frame", "BigDecimal");
    page.assert_texts("#match-total", &["No match; 2.00 s, 20% with JDK and runtime frames"]);

    page.browser.click("#summary a[href*=reselection]");
    page.assert_texts("#match-total", &["2.00 s, 20% in 1 stack"]);
    page.assert_true("!$('#boxes .lookup')");
    page.browser.click("#boxes .match");
    page.assert_texts("#boxes .lookup .name", &["Selector.select"]);
    page.browser.click("#box-caption a");
    page.assert_shows(".detail", &["Dispatch by mechanism 60% unknown 40% reselection"]);

    page.browser.click("#site-17 button");
    page.assert_shows(".dispatch-line", &["Cart.groovy:7 5.00 s 100% price"]);
    page.browser.click(".dispatch-line a");
    page.assert_texts(OPEN_NAMES, &["price"]);

    page.browser.resize(400, 800);
    page.browser.replace_text("#frame", "Machine");
    page.assert_texts("#boxes .match .line", &[":30"]);
    page.assert_true("$('.match .name').scrollWidth > $('.match .name').clientWidth");
    page.assert_true("box('.match .line').right <= box('#boxes .match').right");
}

fn shows_optimizer_gains_and_reasons(browser: &mut Browser) {
    let mut profile = known_profile();
    profile["sites"][0]["optimization"]["predicted_saved_ns"] = json!(2_000_000_000);
    profile["sites"][1]["optimization"] =
        json!({"reason": "it had only 40 calls", "reason_code": "too-few-calls"});
    profile["sites"][2]["optimization"]["saved_ns"] = json!(500_000_000);
    let mut page = Page::open(browser, &profile);
    page.assert_shows("#summary", &["optimize saved about 500 ms at 1 site"]);
    let summary = [
        "hashCode at Key.hashCode@1 2.5x as fast the table is constant",
        "switch at Tax.java:5 saved ~500 ms, 75% hits 1 receiver covers most calls",
        "price at Cart.groovy:7 would save ~2.00 s",
        "Left unchanged: too few calls 1 site",
    ];
    page.assert_shows("#optimizations", &summary);
    page.assert_shows("#site-19", &["cache ~500 ms"]);
    page.sort_by("Optimizer");
    page.assert_texts(NAMES, &["price", "switch", "hashCode", "take"]);
    page.browser.click("#optimizations a[href*=too-few-calls]");
    page.assert_texts(NAMES, &["take"]);
    page.assert_texts(".reason", &["it had only 40 calls"]);
    page.browser.evaluate("document.getElementById('optimizer').focus()");
    page.browser.press("O");
    page.assert_texts(NAMES, &["switch", "hashCode"]);
}

fn marks_inexact_values(browser: &mut Browser) {
    let mut profile = known_profile();
    profile["process"]["partial"] = json!(true);
    profile["sites"][0]["estimated"]["calls"] = json!(100);
    profile["sites"][2]["calls_lower_bound"] = json!(true);
    let mut page = Page::open(browser, &profile);
    page.assert_shows("#summary", &["This is a partial profile"]);
    page.assert_shows(".site", &["~1.00M", "≥2.00M"]);
    page.browser.click("#site-17");
    page.browser.click("#site-19");
    page.assert_shows(".detail", &["~1,000,000 (estimate)", "≥2,000,000 (lower bound)"]);
}

fn keeps_the_view_in_the_address(browser: &mut Browser) {
    let mut page = Page::open(browser, &create_large_profile());
    page.browser.replace_text("#search", "job.rb op");
    page.browser.click("#site-101");
    page.sort_by("Calls");
    page.browser.click("#site-150");
    let url = page.browser.evaluate("location.href");
    let names = page.browser.get_texts(NAMES);
    assert_eq!((names.len(), &*names[0]), (26, "op59"));
    page.assert_texts(OPEN_NAMES, &["op50", "op1"]);

    page.browser.load_url(url.as_str().unwrap());
    assert_eq!(page.browser.get_texts(NAMES), names);
    page.assert_texts(OPEN_NAMES, &["op50", "op1"]);
    page.assert_true("$('#search').value === 'job.rb op'");
    page.assert_in_view("#site-150");

    let (file, _) = url.as_str().unwrap().split_once('#').unwrap();
    page.browser.load_url(&format!("{file}#site-21?sort=%ZZ&zoom=1e9&rows=-1&open=x,&search=zzz"));
    page.assert_texts(OPEN_NAMES, &["cast"]);
}

fn returns_on_back(browser: &mut Browser) {
    let mut page = Page::open(browser, &create_large_profile());
    page.browser.replace_text("#search", "op5");
    page.browser.evaluate("document.querySelector('.relinked-site').scrollIntoView()");
    let scroll_y = page.browser.evaluate("scrollY");
    page.browser.click(".relinked-site a");
    page.assert_texts(OPEN_NAMES, &["price"]);
    page.assert_in_view("#site-17");
    page.browser.traverse_history(-1);
    assert_eq!(page.browser.evaluate("scrollY"), scroll_y);
    page.assert_true("$('#search').value === 'op5' && $('.relinked-site a') === $(':focus')");
    page.assert_texts(OPEN_NAMES, &[]);
    page.browser.traverse_history(1);
    page.assert_in_view("#site-17");
}

fn fits_the_window(browser: &mut Browser) {
    let mut page = Page::open(browser, &create_large_profile());
    page.browser.click(".finding a");
    page.assert_true("$('.scroll').scrollWidth === $('.scroll').clientWidth");
    for width in [1280, 400] {
        page.browser.resize(width, 800);
        page.assert_true("document.documentElement.scrollWidth <= innerWidth");
        page.assert_true("$('.detail pre').scrollWidth > $('.detail pre').clientWidth");
        page.assert_true(
            "[...$('.panels').children].every(e => e.getBoundingClientRect().right < innerWidth)",
        );
        page.assert_true("box('nav').bottom <= box('header').bottom");
        for section in ["findings", "dispatch", "optimizations", "sites", "flame", "timeline"] {
            page.browser.click(&format!("nav [href='#{section}']"));
            page.assert_in_view(&format!("#{section} h2"));
        }
        page.browser.click(".finding a");
        page.assert_in_view("#site-17");
    }
    page.assert_true("new Set([...$('.panels').children].map(e => e.offsetLeft)).size === 1");
}

fn reads_the_timeline_by_keyboard(browser: &mut Browser) {
    let mut page = Page::open(browser, &known_profile());
    page.browser.click("nav [href='#timeline']");
    page.press_keys(&["Tab", "End"]);
    page.assert_shows("#bucket", &["7.50 s to 10.0 s: 0 relinks"]);
    page.press_keys(&["Home", "ArrowRight"]);
    page.assert_shows("#bucket", &["2.50 s to 5.00 s", "300 ms of compilation"]);
    page.browser.press("ArrowLeft");
    page.assert_true(
        "$(':focus').ariaValueText.startsWith('0 to 2.50 s: 2 relinks, 500 invalidations')",
    );
    page.assert_shows("#bucket", &["Relinked: price at Cart.groovy:7 ×2"]);
    page.press_keys(&["Tab", "Enter"]);
    page.assert_texts(OPEN_NAMES, &["price"]);
}

fn searches_only_visible_text(browser: &mut Browser) {
    let mut page = Page::open(browser, &create_large_profile());
    page.browser.replace_text("#search", "cache");
    page.assert_texts(NAMES, &["switch"]);
    page.assert_texts(".site mark", &["cache"]);
    page.browser.replace_text("#search", "toy");
    page.assert_texts(".receivers > [title]", &["Toy, Book, Pen, Ink, Map"]);
    page.browser.replace_text("#search", "home");
    page.assert_shows("#sites", &["0 of 65 sites", "No site matches."]);
}

fn keeps_names_as_text(browser: &mut Browser) {
    let mut page = Page::open(browser, &profile_with_markup());
    page.browser.click(".site");
    let expected = r#"</script><img src=x onerror=alert(1)><!--"';\u{1b}[31m\n😀"#;
    for part in [
        "#summary",
        "#findings",
        "#dispatch",
        "#optimizations",
        NAMES,
        ".detail",
        "#boxes",
        "#timeline",
    ] {
        page.assert_shows(part, &[expected]);
    }
    page.browser.replace_text("#search", "<img src=x");
    page.assert_texts(NAMES, &[expected]);
    page.assert_true("document.images.length === 0");
}

fn shows_an_empty_profile(browser: &mut Browser) {
    let mut page = Page::open(browser, &json!({"format": 1, "process": {}, "sites": []}));
    page.assert_shows("main", &["No rule found", "0 of 0 sites", "no running time", "no timeline"]);
    page.assert_texts("nav a", &["Findings", "Sites", "Flame graph", "Timeline"]);
}

fn changes_theme(browser: &mut Browser) {
    let background = "getComputedStyle(document.body).backgroundColor";
    let mut page = Page::open(browser, &known_profile());
    let light = page.browser.evaluate(background);
    page.tab_to("Dark");
    page.browser.press("Enter");
    let dark = page.browser.evaluate(background);
    assert_ne!(dark, light);
    let preference = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
    browser.call("Emulation.setEmulatedMedia", preference);
    assert_eq!(Page::open(browser, &known_profile()).browser.evaluate(background), dark);
}
