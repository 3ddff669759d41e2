//! From the residual program to machine code.

mod code;
mod division;
mod memory;
mod operations;
mod runtime;
mod safepoints;
mod signature;
mod stores;
mod suspend;
mod translate;

use std::time::Duration;

pub(crate) use code::Code;

use crate::copying::CopyLayout;
use crate::eval::{LoopReads, Residual};
use crate::metadata::MetadataCache;
use crate::{Bailout, Budget, Convention, ExitReason, Options, Returns, Stub, passes, status};

/// A call may copy this many times the bytes of the sampled call's arrays, within these limits.
/// The benchmark says nothing about calls with much larger arrays, of which they may read little.
const COPY_GROWTH: usize = 8;
const COPY_BYTE_LIMITS: (usize, usize) = (256 << 10, 10 << 20);

pub(crate) fn compile(
    residual: Residual,
    metadata: &MetadataCache,
    options: &Options,
) -> Result<Stub, Bailout> {
    let Residual {
        mut function,
        mut interface,
        scratch_bytes,
        optimistic_exit,
        predication_exit,
        loop_reads,
        sampled_array_bytes,
        ..
    } = residual;
    let [overflow_status, timeout_status, panic_status] =
        [ExitReason::CopyLimit, ExitReason::Timeout, ExitReason::InternalError].map(|reason| {
            status::make_status(status::EXIT, interface.add_exit(0, 0, reason, None).index())
        });
    if interface.exits.items.len() > status::index(u64::MAX) {
        return Err(Bailout::OverBudget(Budget::Exits));
    }
    passes::optimize(&mut function, &passes::build_pipeline(optimistic_exit, predication_exit));
    let signature = signature::Signature::new(&function, &mut interface)?;
    let safepoints = safepoints::SafepointPolls::new(&function)?;
    let caller_copies_arrays = options.convention == Convention::Words;
    let stores = stores::StorePolicy::new(
        &function,
        &interface.inputs,
        caller_copies_arrays,
        loop_reads != LoopReads::None,
    );

    let max_bytes =
        (COPY_GROWTH * sampled_array_bytes).clamp(COPY_BYTE_LIMITS.0, COPY_BYTE_LIMITS.1);
    let mut caller_copies = CopyLayout { arrays: Vec::new(), max_bytes, overflow_status };
    let mut copies = caller_copies.clone();
    if caller_copies_arrays {
        let first_word = |position| {
            position + signature.inputs[..position].iter().filter(|input| input.is_array()).count()
        };
        caller_copies.arrays = signature.describe_copies(&function, first_word);
    } else {
        copies.arrays =
            signature.describe_copies(&function, |position| runtime::WORDS_PER_INPUT * position);
        copies.arrays.retain(|array| {
            stores.buffered_inputs.iter().any(|&input| signature.position(input) == array.input)
        });
    }
    let layout = Box::new(runtime::Layout {
        input_count: signature.inputs.len(),
        state_offset: suspend::state_offset(signature.inputs.len()),
        state_bytes: scratch_bytes + suspend::saved_bytes(&function.blocks, &safepoints),
        copies,
        can_time_out: safepoints.polls.iter().map(|poll| stores.can_time_out[poll.block]).collect(),
        max_slices: if loop_reads == LoopReads::Volatile { 1 } else { options.max_slices },
        timeout_status,
        panic_status,
    });
    let (code, ir) =
        code::build(&function, &signature, &safepoints, &stores, layout, scratch_bytes, options)?;

    let exits = interface.exits.items.iter().map(|exit| exit.describe(metadata));
    Ok(Stub {
        exits: exits.collect(),
        assumptions: interface.list_assumptions(),
        inputs: signature.inputs,
        outputs: interface.outputs.items,
        returns: interface.returns.unwrap_or(Returns::OneOf(Vec::new())),
        classes: metadata.classes_with_code(),
        suspends: !safepoints.polls.is_empty(),
        ir,
        compile_time: Duration::ZERO,
        code,
        caller_copies,
    })
}
