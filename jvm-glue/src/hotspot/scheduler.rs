//! What the Linux scheduler records about a thread.

use super::OsThread;
use std::io::Read;

/// A thread's totals since it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SchedulerStatistics {
    /// Time spent runnable without a processor. A wait is added when it ends.
    pub queue_delay_ns: u64,
    /// How often the thread has blocked.
    pub block_count: u64,
    /// How often it has lost its processor while runnable.
    pub preemption_count: u64,
    /// Whether it is on a processor or waits for one.
    pub is_runnable: bool,
    pub is_on_processor: bool,
}

impl OsThread {
    /// `None` without `/proc`, in a kernel without `CONFIG_SCHED_INFO`, or once the thread has ended.
    pub fn read_scheduler_statistics(self) -> Option<SchedulerStatistics> {
        let (mut status, mut schedstat) = ([0; 8192], [0; 128]);
        parse_statistics(
            self.read_task_file("status", &mut status)?,
            self.read_task_file("schedstat", &mut schedstat)?,
        )
    }

    /// Whether the thread is on a processor or waits for one.
    pub fn is_runnable(self) -> bool {
        self.read_task_file("status", &mut [0; 256]).is_some_and(has_runnable_state)
    }

    /// Returns the start of the file `name`, after the thread's name, which need not be UTF-8.
    fn read_task_file<'a>(self, name: &str, buffer: &'a mut [u8]) -> Option<&'a str> {
        let mut file = std::fs::File::open(format!("/proc/self/task/{}/{name}", self.0)).ok()?;
        let length = file.read(buffer).ok()?;
        Some(buffer[..length].utf8_chunks().last()?.valid())
    }
}

fn has_runnable_state(status: &str) -> bool {
    status.contains("\nState:\tR")
}

fn parse_statistics(status: &str, schedstat: &str) -> Option<SchedulerStatistics> {
    let read_count =
        |key| status.lines().rev().find_map(|line| line.strip_prefix(key)?.trim().parse().ok());
    let block_count: u64 = read_count("voluntary_ctxt_switches:")?;
    let preemption_count: u64 = read_count("nonvoluntary_ctxt_switches:")?;
    let mut fields = schedstat.split_whitespace().skip(1).map(|field| field.parse::<u64>().ok());
    let (queue_delay_ns, timeslice_count) = (fields.next()??, fields.next()??);
    let is_runnable = has_runnable_state(status);
    (timeslice_count > 0).then_some(SchedulerStatistics {
        queue_delay_ns,
        block_count,
        preemption_count,
        is_runnable,
        is_on_processor: is_runnable && timeslice_count > block_count + preemption_count,
    })
}

#[test]
fn a_thread_is_on_a_processor_while_a_timeslice_is_open() {
    let status = "Name:\tmain\nState:\tR (running)\n\
                  voluntary_ctxt_switches:\t3\nnonvoluntary_ctxt_switches:\t2\n";
    let queued = SchedulerStatistics {
        queue_delay_ns: 70,
        block_count: 3,
        preemption_count: 2,
        is_runnable: true,
        is_on_processor: false,
    };
    assert_eq!(parse_statistics(status, "900 70 5\n"), Some(queued));
    assert!(parse_statistics(status, "900 70 6\n").unwrap().is_on_processor);
    assert_eq!(parse_statistics(status, "0 0 0\n"), None);
}
