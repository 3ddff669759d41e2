//! `indyscope top`: a live table of a JVM's busiest sites.
//!
//! Keys, updates and signals each have a thread that only feeds one channel.

mod model;
mod view;

use crate::{live::parse_duration, target::Target};
use anyhow::{Result, ensure};
use indyscope_control::{Client, ClientError, Request, Selection, TopUpdate};
use indyscope_profile::{Mode, check_writable, save};
use model::{Action, Model};
use ratatui::{DefaultTerminal, crossterm::event};
use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM},
    iterator::Signals,
};
use std::{
    io::{self, IsTerminal},
    net::Shutdown,
    os::unix::net::UnixStream,
    path::PathBuf,
    process::ExitCode,
    sync::mpsc::{Receiver, Sender, channel},
    thread,
    time::{Duration, SystemTime},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Time between updates
    #[arg(short = 'n', long, value_name = "DURATION", default_value = "2s", value_parser = parse_duration)]
    interval: Duration,
    /// Where the key `w` saves the profile [default: indyscope-PID-TIME.json]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

enum Event {
    Terminal(event::Event),
    /// With the number of the subscription that it belongs to.
    Update(u32, Result<TopUpdate, ClientError>),
    Signal(i32),
}

struct Top {
    args: Args,
    client: Client,
    model: Model,
    sender: Sender<Event>,
    subscription: u32,
    updates: Option<UnixStream>,
    /// How profiling last ran, for the toggle to bring back.
    selection: Selection,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.target.client()?;
        ensure!(
            io::stdout().is_terminal(),
            "top needs a terminal; `indyscope dump` suits a script"
        );
        self.output.as_deref().map(check_writable).transpose()?;
        let (sender, events) = channel();
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        feed(&sender, move || signals.forever().next().map(Event::Signal));
        let model = Model::new(client.pid(), client.command(&Request::Status)?);
        let selection = Selection::new(Mode::Adaptive, Vec::new());
        let mut top =
            Top { args: self, client, model, sender, subscription: 0, updates: None, selection };
        top.subscribe()?;

        // This also sets a panic hook that restores the terminal.
        let outcome = ratatui::try_init()
            .map_err(Into::into)
            .and_then(|terminal| top.interact(terminal, &events));
        let _ = ratatui::try_restore();
        top.model.lost.map_or(outcome, |error| Err(error.into()))
    }
}

fn feed(sender: &Sender<Event>, mut next: impl FnMut() -> Option<Event> + Send + 'static) {
    let sender = sender.clone();
    thread::spawn(move || while next().is_some_and(|event| sender.send(event).is_ok()) {});
}

impl Top {
    fn interact(
        &mut self,
        mut terminal: DefaultTerminal,
        events: &Receiver<Event>,
    ) -> Result<ExitCode> {
        feed(&self.sender, || Some(event::read().map_or(Event::Signal(SIGHUP), Event::Terminal)));
        loop {
            terminal.draw(|screen| view::draw(screen, &mut self.model))?;
            let outcome = match events.recv()? {
                Event::Signal(signal) => return Ok(ExitCode::from(128 + signal as u8)),
                Event::Update(subscription, update) if subscription == self.subscription => {
                    self.model.receive(update);
                    Ok(())
                }
                Event::Terminal(event::Event::Key(key)) => match self.model.press(key) {
                    Some(Action::Quit) => return Ok(ExitCode::SUCCESS),
                    Some(Action::Filter) => self.subscribe(),
                    Some(Action::Toggle) => self.toggle(),
                    Some(Action::Save) => self.save(),
                    None => Ok(()),
                },
                _ => Ok(()),
            };
            if let Err(error) = outcome {
                self.model.message = Some(format!("{error:#}"));
            }
        }
    }

    /// The agent applies the filter, since an update holds only the busiest sites.
    fn subscribe(&mut self) -> Result<()> {
        let updates = self.client.subscribe(self.model.filter.clone(), self.args.interval)?;
        if let Some(earlier) = self.updates.replace(updates.interrupter()?) {
            let _ = earlier.shutdown(Shutdown::Both);
        }
        self.subscription += 1;
        let (subscription, mut updates) = (self.subscription, Some(updates));
        feed(&self.sender, move || {
            let update = updates.as_mut()?.wait().inspect_err(|_| updates = None);
            Some(Event::Update(subscription, update))
        });
        Ok(())
    }

    fn toggle(&mut self) -> Result<()> {
        let status = self.client.command(&Request::Status)?;
        let request = if status.mode == Mode::Off {
            Request::Start(self.selection.clone())
        } else {
            self.selection = Selection::new(status.mode, status.include);
            Request::Stop
        };
        self.model.update.status = self.client.command(&request)?;
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let name = format!("indyscope-{}-{}.json", self.client.pid(), time.replace(['-', ':'], ""));
        let path = self.args.output.clone().unwrap_or(name.into());
        save(&self.client.dump()?.parse()?, &path)?;
        self.model.message = Some(format!("saved {}", path.display()));
        Ok(())
    }
}
