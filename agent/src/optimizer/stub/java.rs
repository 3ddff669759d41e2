//! The shim's objects for one callee, and the layouts of the arrays that they return.

use super::host::to_value;
use super::policy::benchmark::Timing;
use super::target::Target;
use crate::shim::bindings::{benchmark_timer as timer, handle_table, specialization, stub_site};
use indyscope_jvm_glue::jni::Env;
use indyscope_jvm_glue::jni::objects::JObject;
use indyscope_jvm_glue::{Jvmti, Result};
use indyscope_specializer::Value;

#[derive(Clone, Copy)]
pub struct JavaObject<'a> {
    pub jvmti: Jvmti,
    pub object: &'a JObject<'a>,
}

impl JavaObject<'_> {
    /// Runs `binding` on this object, in a frame of local references of its own.
    pub fn call<T>(self, binding: impl FnOnce(&mut Env, &JObject) -> Result<T>) -> Result<T> {
        self.jvmti.with_env(|env| binding(env, self.object))
    }

    /// Of an `IndyscopeHandleTable`: runs `binding` with the handle `id` as its argument.
    pub fn query<T>(
        self,
        binding: impl FnOnce(&mut Env, &JObject, i32) -> Result<T>,
        id: u32,
    ) -> Result<T> {
        self.call(|env, table| binding(env, table, id as i32))
    }

    /// Of an `IndyscopeHandleTable`: runs `work` on the object that has the handle `id`.
    pub fn with_object<T>(
        self,
        id: u32,
        work: impl FnOnce(&mut Env, JObject) -> Result<T>,
    ) -> Result<T> {
        self.call(|env, table| {
            let object = handle_table::get(env, table, id as i32)?;
            work(env, object)
        })
    }
}

/// A callee's `IndyscopeStubSite` and its `IndyscopeHandleTable`.
#[derive(Clone, Copy)]
pub struct StubSiteRefs<'a> {
    pub site: JavaObject<'a>,
    pub handles: JavaObject<'a>,
}

/// One argument of a sampled call.
#[derive(Clone, Copy)]
pub struct SampledArgument {
    pub value: Value,
    /// The same whenever the same constant comes again.
    pub key: i64,
}

/// Totals of one specialization, or of all that a callee has had.
#[derive(Default)]
pub struct Counters {
    pub calls: u64,
    pub exits: u64,
    pub has_lost_constant: bool,
    pub is_assumption_violated: bool,
    /// Status words of recent side exits.
    pub exit_words: Vec<u64>,
}

impl Counters {
    fn parse(words: Vec<i64>) -> Counters {
        let get_word = |index: i32| words[index as usize].cast_unsigned();
        Counters {
            calls: get_word(specialization::CALLS_INDEX),
            exits: get_word(specialization::EXITS_INDEX),
            has_lost_constant: get_word(specialization::COLLECTED_INDEX) != 0,
            is_assumption_violated: get_word(specialization::VIOLATED_INDEX) != 0,
            exit_words: (specialization::HEADER_WORDS..words.len() as i32).map(get_word).collect(),
        }
    }
}

impl StubSiteRefs<'_> {
    /// Any thread may call this, also during a compilation.
    pub fn read_totals(self) -> Result<Counters> {
        self.site.call(stub_site::read_totals).map(Counters::parse)
    }

    pub fn poll_specialization(self, number: u32) -> Result<Counters> {
        self.site.query(stub_site::poll_specialization, number).map(Counters::parse)
    }

    pub fn take_timings(self) -> Result<Vec<Timing>> {
        let words = self.site.call(stub_site::take_timings)?;
        let timings = words.chunks_exact(timer::RECORD_WORDS as usize).map(|record| {
            let has_flag = |flag: i32| record[timer::FLAGS_INDEX as usize] & i64::from(flag) != 0;
            let inter_call_picos = record[timer::INTER_CALL_PICOS_INDEX as usize];
            Timing {
                is_original: has_flag(timer::ORIGINAL),
                is_optimized: has_flag(timer::OPTIMIZED),
                call_ns: record[timer::CALL_NANOS_INDEX as usize] as f64,
                inter_call_ns: (inter_call_picos >= 0).then_some(inter_call_picos as f64 / 1000.0),
            }
        });
        Ok(timings.collect())
    }

    /// For each of the first `sample_count` samples, the first one with the same value of `argument`.
    pub fn group_samples(self, argument: usize, sample_count: usize) -> Result<Vec<i64>> {
        self.site.call(|env, site| {
            stub_site::group_samples(env, site, argument as i32, sample_count as i32)
        })
    }

    pub fn read_sample(self, target: &Target, index: usize) -> Result<Vec<SampledArgument>> {
        let words = self.site.query(stub_site::read_sample, index as u32)?;
        let arguments = target.arguments.iter().zip(words.as_chunks().0);
        Ok(arguments
            .map(|(parameter, &[bits, key])| SampledArgument {
                value: to_value(parameter.primitive, bits),
                key,
            })
            .collect())
    }
}
