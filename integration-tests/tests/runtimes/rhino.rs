use crate::quick;
use indyscope_integration_tests::Program;

#[test]
fn sites_have_javascript_names_and_shapes() {
    for (version, jdk) in [("1.8.1", 11), ("1.9.1", 25)] {
        let Some(launch) = quick(&Program::rhino(version, "shapes.js"), jdk) else { continue };
        let profile = launch.same_behaviour("profile=exact,optimize").profile();
        assert_eq!(profile["process"]["runtimes"]["rhino"], version);
        let find_site = |mark, name| profile.sites().kind("rhino").marked(mark).named(name).one();

        let lookup = find_site("call", "area()");
        assert_eq!(lookup.receivers(), [("{radius}", 200), ("{width, height}", 100)]);
        assert_eq!(lookup["method"], "sum");
        assert_eq!(find_site("call", "[]").receivers(), [("Array", 300)]);
        assert_eq!(find_site("set", "radius=").receivers(), [("{}", 2)]);
        assert_eq!(find_site("wide", "g").receivers(), [("{a, b, c, d, e, f, and more}", 1)]);
        assert_eq!(find_site("wide", "+").receivers(), [("string", 1)]);
        assert_eq!(find_site("wide", "variable total")["method"], "<program>");
    }
}
