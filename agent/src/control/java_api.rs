//! The commands of the Java API. `indyscope.Reply` reads what [`Reply`] writes.

use super::{Commands, ControlServer};
use indyscope_java_shim::reply_fields::{FindingField, SiteProfileField};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::{Error, Result};
use indyscope_profile::{Finding, Format, Mode, Profile, Site};
use std::cmp::Reverse;

impl ControlServer {
    /// Runs `command` on the calling thread, and returns the encoded reply.
    pub fn handle_api_call(
        &self,
        env: &mut Env,
        commands: &dyn Commands,
        command: &str,
        arguments: &str,
    ) -> Vec<u8> {
        let reply = self.run_api_command(env, commands, command, arguments);
        reply.unwrap_or_else(|error| Reply::with_error(&error.to_string())).0
    }

    fn run_api_command(
        &self,
        env: &mut Env,
        commands: &dyn Commands,
        command: &str,
        arguments: &str,
    ) -> Result<Reply> {
        let mut reply = Reply::with_error("");
        let include: Vec<String> = arguments.split_terminator('\0').map(str::to_owned).collect();
        match command {
            "mode" => reply.write_text(match self.context.registry.probes().mode {
                // The API's enum has no constant for it, and programs hold copies of that enum.
                Mode::Adaptive => Mode::Sample.name(),
                mode => mode.name(),
            }),
            "sample" => self.set_profiling(env, commands, Mode::Sample, &include)?,
            "exact" => self.set_profiling(env, commands, Mode::Exact, &include)?,
            "off" => self.set_profiling(env, commands, Mode::Off, &[])?,
            "reset" => commands.reset(env)?,
            "snapshot" => reply.write_profile(commands.take_snapshot(env)),
            "dump" => {
                let format = Format::of_path(arguments.as_ref()).map_err(Error::other)?;
                let mut file = Vec::new();
                indyscope_profile::write(&commands.take_snapshot(env), format, &mut file)
                    .map_err(Error::other)?;
                reply.write_bytes(&file);
            }
            _ => return Err(Error::Other(format!("this agent is too old for {command:?}"))),
        }
        Ok(reply)
    }
}

/// Big-endian longs, and sequences after their length.
struct Reply(Vec<u8>);

impl Reply {
    /// Every reply opens with an error message, which is empty on success.
    fn with_error(message: &str) -> Reply {
        let mut reply = Reply(Vec::new());
        reply.write_text(message);
        reply
    }

    fn write_number(&mut self, number: impl Into<u64>) {
        self.0.extend(number.into().to_be_bytes());
    }

    fn write_bytes(&mut self, bytes: &[u8]) {
        self.write_number(bytes.len() as u64);
        self.0.extend(bytes);
    }

    fn write_text(&mut self, text: &str) {
        self.write_bytes(text.as_bytes());
    }

    fn write_each<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        items: I,
        write: impl Fn(&mut Reply, I::Item),
    ) {
        let items = items.into_iter();
        self.write_number(items.len() as u64);
        items.for_each(|item| write(self, item));
    }

    fn write_texts(&mut self, texts: &[String]) {
        self.write_each(texts, |reply, text| reply.write_text(text));
    }

    fn write_count(&mut self, name: &str, count: u64) {
        self.write_text(name);
        self.write_number(count);
    }

    fn write_profile(&mut self, mut profile: Profile) {
        profile.sites.sort_by_cached_key(|site| Reverse((site.self_ns, site.calls)));
        self.write_number(profile.process.profiled_ns);
        self.write_texts(&profile.notes);
        self.write_each(&profile.sites, Reply::write_site);
        self.write_each(&profile.findings, Reply::write_finding);
    }

    fn write_site(&mut self, site: &Site) {
        use SiteProfileField as Field;
        for field in Field::ALL {
            match field {
                Field::Id => self.write_number(site.id),
                Field::ClassName => self.write_text(&site.class),
                Field::Method => self.write_text(&site.method),
                Field::Bci => self.write_number(site.bci),
                Field::File => self.write_text(site.file.as_deref().unwrap_or_default()),
                Field::Line => self.write_number(site.line.unwrap_or_default()),
                Field::Kind => self.write_text(site.kind.name()),
                Field::Name => self.write_text(&site.name),
                Field::Bootstrap => self.write_text(&site.bootstrap),
                Field::IsPlumbing => self.write_number(site.plumbing),
                Field::Calls => self.write_number(site.calls),
                Field::TotalTime => self.write_number(site.total_ns),
                Field::SelfTime => self.write_number(site.self_ns),
                Field::MaxDepth => self.write_number(site.max_depth),
                Field::Exceptions => self.write_number(site.throws),
                Field::LinkTime => self.write_number(site.link_ns),
                Field::Relinks => self.write_number(site.relinks),
                Field::State => self.write_text(site.state.name()),
                Field::Receivers => self.write_each(&site.receivers, |reply, each| {
                    reply.write_count(&each.type_name, each.count)
                }),
                Field::ArgumentTypes => {
                    self.write_each(&site.argument_types, |reply, types| reply.write_texts(types))
                }
                Field::ResultTypes => self.write_texts(&site.result_types),
                Field::Estimated => self
                    .write_each(site.estimated.as_slice(), |reply, (field, samples)| {
                        reply.write_count(field, *samples)
                    }),
                Field::Optimization => self.write_text(site.optimization.kind.name()),
            }
        }
    }

    fn write_finding(&mut self, finding: &Finding) {
        use FindingField as Field;
        for field in Field::ALL {
            match field {
                Field::Rule => self.write_text(&finding.rule),
                // Java reads the largest number as -1.
                Field::SiteId => self.write_number(finding.site.map_or(u64::MAX, u64::from)),
                Field::Place => self.write_text(&finding.place),
                Field::Message => self.write_text(&finding.message),
                Field::Advice => self.write_text(&finding.advice),
                Field::Cost => self.write_number(finding.cost_ns),
            }
        }
    }
}

#[test]
fn replies_keep_the_layout_that_released_api_jars_read() {
    assert_eq!(
        format!("{:?}", SiteProfileField::ALL),
        "[Id, ClassName, Method, Bci, File, Line, Kind, Name, Bootstrap, IsPlumbing, Calls, \
         TotalTime, SelfTime, MaxDepth, Exceptions, LinkTime, Relinks, State, Receivers, \
         ArgumentTypes, ResultTypes, Estimated, Optimization]"
    );
    assert_eq!(format!("{:?}", FindingField::ALL), "[Rule, SiteId, Place, Message, Advice, Cost]");
}
