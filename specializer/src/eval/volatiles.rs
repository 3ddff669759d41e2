//! Reads of volatile fields that keep their value, such as a flag or a cache that is set once.
//!
//! Each becomes a guard, ahead of every plain read. That is a legal execution: plain accesses may
//! move after a volatile read, and successive reads of one field may merge. Reads of different
//! fields keep their order, so a path that needs another order than the guards' takes a side exit.

use super::state::AbstractValue;
use super::{Evaluator, Step, side_exit, unavailable};
use crate::{AccessPath, Assumption, ExitReason, FieldId};

impl Evaluator<'_, '_> {
    /// Reads the volatile `field` of `owner`, which is `None` for a static field.
    pub(super) fn read_volatile(
        &mut self,
        owner: Option<AbstractValue>,
        field: FieldId,
    ) -> Step<AbstractValue> {
        let (holder, path) = match owner {
            Some(AbstractValue::HeapObject(id)) => {
                let holder = self.heap_objects.objects[id].constant();
                let holder = holder.ok_or_else(|| side_exit(ExitReason::VolatileField))?;
                (Some(holder), AccessPath::Field(Box::new(AccessPath::Constant(holder)), field))
            }
            _ => (None, AccessPath::Static(field)),
        };
        if self.binding_times.dynamic_paths.contains(&path) {
            return Err(side_exit(ExitReason::VolatileField));
        }
        let sample = self.metadata.read_field(holder, field).ok_or_else(unavailable)?;
        let rank = self.interface.volatile_guards.intern(Assumption::Equals(path, sample));
        if rank < self.state.last_volatile_rank {
            return Err(side_exit(ExitReason::VolatileOrder));
        }
        self.state.last_volatile_rank = rank;
        self.record_shared_read(LoopReads::Volatile);
        Ok(self.constant(sample))
    }

    /// Notes a read of this `kind`, of a location that another thread could write.
    pub(super) fn record_shared_read(&mut self, kind: LoopReads) {
        if !self.state.iterations.is_empty() {
            self.loop_reads = self.loop_reads.max(kind);
        }
    }
}

/// The strongest kind of shared read that any loop makes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LoopReads {
    None,
    Plain,
    /// The program expects to see another thread's write at once.
    Volatile,
}
