//! `top` in a real terminal.

use crate::*;
use std::{ffi::OsStr, fs};

/// Runs `top`, and then tells how it left the terminal.
fn open_top(service: &Service) -> Option<Terminal> {
    let script = r#"before=$(stty -g)
        sh -c 'echo $$ >pid; exec "$0" top "$1" --control "$2" -n 100ms -o saved.json' "$0" "$1" "$2"
        echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo restored; read line"#;
    let (pid, control) = (service.0.pid().to_string(), service.0.control_directory());
    let shell = ["sh", "-c", script].map(OsStr::new).into_iter();
    Terminal::open(shell.chain([indyscope().get_program(), pid.as_ref(), control.as_ref()]))
}

#[track_caller]
fn assert_restored(terminal: &Terminal, exit: &str) {
    assert_has(&terminal.shows("restored"), exit);
    assert_eq!(terminal.tmux("display -p #{alternate_on}#{cursor_flag}").run().stdout, "01\n");
}

const ORDERS: &str = "Service.java:27";
const STOCK: &str = "Service.java:33";

#[test]
fn the_keys_toggle_sort_filter_open_and_save() {
    for jdk in jdks() {
        let mut service = Service::start(Service::on(jdk).agent("profile=off"));
        let Some(terminal) = open_top(&service) else { return };
        terminal.shows("Profiling is off");
        terminal.press("t");
        terminal.shows("profile=adaptive");
        service.order("orders 321");
        service.order("stock 654");
        terminal.press("Left");
        terminal.wait("the sites in order of calls", |screen| {
            let row = |index, calls, place| {
                screen
                    .lines()
                    .nth(index)
                    .is_some_and(|row| row.contains(calls) && row.contains(place))
            };
            screen.contains("▼CALLS ") && row(2, " 654 ", STOCK) && row(3, " 321 ", ORDERS)
        });

        terminal.press("/ label Enter");
        terminal
            .wait("one site", |screen| screen.contains("Esc clears") && !screen.contains(STOCK));
        terminal.press("Enter");
        assert_has(&terminal.shows("Esc back"), "Service$Orders");
        terminal.press("Enter w");
        terminal.shows("saved saved.json");
        assert_eq!(calls(&Profile::read(terminal.directory().join("saved.json")), "count"), 654);

        service.order("load 1");
        terminal.wait("a rate", |screen| {
            let rate = screen.lines().nth(2).and_then(|row| row.split_whitespace().nth(1));
            rate.is_some_and(|rate| !["0", "-"].contains(&rate))
        });
        terminal.press("t");
        terminal.shows("profile=off");
        terminal.press("q");
        assert_restored(&terminal, "exit 0");
    }
}

#[test]
fn the_terminal_is_restored_after_a_signal_and_after_the_jvm_has_gone() {
    let service = Service::start(Service::on(newest_jdk()).agent(""));
    let Some(terminal) = open_top(&service) else { return };
    terminal.shows("CALLS/S");
    let pid = fs::read_to_string(terminal.directory().join("pid")).unwrap();
    Command::new("sh").args(["-c", "kill -TERM $0", pid.trim()]).run();
    assert_restored(&terminal, "exit 143");

    let terminal = open_top(&service).unwrap();
    terminal.shows("CALLS/S");
    terminal.tmux("resize-window -x 9 -y 2").run();
    terminal.press("Down");
    terminal.tmux("resize-window -x 80 -y 24").run();
    drop(service);
    terminal.shows("has gone");
    terminal.press("C-c");
    assert_restored(&terminal, "exit 1");
}
