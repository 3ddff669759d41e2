//! A site's counters as a row of the profile.

use crate::optimizer::Optimizer;
use crate::sites::counters::Counts;
use crate::sites::{OptionalAttributes, Site};
use crate::support::interner::Name;
use indyscope_class_file::{MethodDescriptor, Type};
use indyscope_profile::{
    CacheLimit, Component, OTHER_TYPES, Receiver, Site as Row, State, TYPE_SET_LIMIT,
};
use std::cmp::Reverse;

/// Its times are only those of the timed calls that have ended.
pub fn build_row(optimizer: &Optimizer, site: &Site) -> Row {
    let (location, descriptor, counts) = (&site.location, &site.descriptor, site.counters.read());
    let text = |name: &Option<Name>| name.as_deref().map(String::from);
    let OptionalAttributes {
        unwrapped,
        bootstrap_arguments,
        labels,
        components,
        spreads_arguments,
    } = descriptor.attributes.as_deref().cloned().unwrap_or_default();
    let mut row = Row {
        id: site.id,
        class: location.class.to_string(),
        method: location.method.to_string(),
        descriptor: location.descriptor.to_string(),
        bci: location.bci,
        file: text(&location.file),
        line: location.line,
        origin: text(&location.origin),
        kind: descriptor.kind,
        name: descriptor.name.to_string(),
        bootstrap: descriptor.bootstrap.to_string(),
        bootstrap_arguments,
        plumbing: descriptor.is_runtime_internal,
        unwrapped,
        labels,
        spreads_arguments,
        cache_limit: (descriptor.cache_entries > 0).then(|| CacheLimit {
            entries: descriptor.cache_entries,
            setting: text(&descriptor.cache_setting),
            by_arguments: descriptor.cache_by_arguments,
        }),
        calls: counts.calls,
        calls_lower_bound: counts.is_lower_bound,
        total_ns: counts.total_ns,
        self_ns: counts.self_ns,
        max_depth: counts.max_depth,
        throws: counts.throws,
        nonlocal_returns: counts.nonlocal_returns,
        link_ns: site.link_ns,
        linked_ns: crate::support::clock::since_reset(site.linked_at),
        linked_unprofiled: site.linked_at <= crate::support::clock::last_reset(),
        relinks: counts.relinks,
        last_relink_ns: (counts.relinks > 0)
            .then(|| crate::support::clock::since_reset(counts.last_relink_ns)),
        mean_label: counts.mean_label,
        ..Row::default()
    };
    if let (1.., Ok(call_type)) = (counts.calls, MethodDescriptor::parse(&descriptor.call_type)) {
        add_types(&mut row, &counts, &call_type, descriptor.first_argument.into(), components);
        add_receivers(&mut row, &counts, &call_type, descriptor.receiver.map(usize::from));
        mark_estimates(&mut row, &counts);
    }
    row.optimization = optimizer.describe_site(site);
    row
}

fn add_types(
    row: &mut Row,
    counts: &Counts,
    call_type: &MethodDescriptor,
    first_argument: usize,
    components: Vec<String>,
) {
    let seen = |position, declared: &Type| {
        primitive_name(declared).map_or_else(|| counts.types.at(position), |name| vec![name])
    };
    let parameters = call_type.parameters.iter().enumerate().skip(first_argument);
    row.argument_types = parameters.map(|(position, declared)| seen(position, declared)).collect();
    let result = call_type.parameters.len();
    if row.calls > row.throws + row.nonlocal_returns {
        row.result_types = seen(result, &call_type.result);
    }
    let component = |(name, position)| Component { name, types: counts.types.at(position) };
    row.components = components.into_iter().zip(result + 1..).map(component).collect();
}

fn primitive_name(declared: &Type) -> Option<String> {
    (!declared.is_reference() && *declared != Type::Void).then(|| declared.java_name())
}

fn add_receivers(
    row: &mut Row,
    counts: &Counts,
    call_type: &MethodDescriptor,
    position: Option<usize>,
) {
    let Some((position, declared)) =
        position.and_then(|at| Some((at, call_type.parameters.get(at)?)))
    else {
        row.state = State::NoReceiver;
        return;
    };
    let primitive = primitive_name(declared);
    let mut receivers: Vec<(&str, u64)> = match &primitive {
        Some(name) => vec![(name, row.calls)],
        None => counts.types.named_receivers(position).collect(),
    };
    receivers.sort_by_key(|&(_, calls)| Reverse(calls));
    let (unnamed, new) = counts.types.other_receivers();
    let distinct = receivers.len() as u64 + u64::from(unnamed > 0);
    row.state = State::of_receivers(distinct.max(1));
    row.new_receiver_share = (unnamed > 0).then(|| new as f64 / unnamed as f64);

    let rest = receivers.split_off(receivers.len().min(TYPE_SET_LIMIT));
    let others = unnamed + rest.iter().map(|&(_, calls)| calls).sum::<u64>();
    if others > 0 {
        receivers.push((OTHER_TYPES, others));
        row.distinct_receivers = Some(distinct);
    }
    // Rounding the running sum makes the parts add up to the calls.
    let observed = u128::from(receivers.iter().map(|&(_, calls)| calls).sum::<u64>());
    let scaled = |calls: u64| (u128::from(calls) * u128::from(counts.calls) / observed) as u64;
    let mut before = 0;
    for (name, calls) in receivers {
        row.receivers.push(Receiver {
            type_name: name.into(),
            count: scaled(before + calls) - scaled(before),
        });
        before += calls;
    }
}

/// The counts of stack samples are filled in with the times.
fn mark_estimates(row: &mut Row, counts: &Counts) {
    let mut mark = |field: &str, applies: bool, samples| {
        applies.then(|| row.estimated.insert(field.into(), samples))
    };
    let some_unseen = counts.sample_count < counts.calls || counts.is_lower_bound;
    mark(
        "calls",
        counts.estimated_count > 0 && !counts.is_lower_bound,
        counts.calls - counts.estimated_count,
    );
    mark("total_ns", counts.is_stack_sampled, 0);
    mark("self_ns", counts.is_stack_sampled, 0);
    mark("receivers", some_unseen && !row.receivers.is_empty(), counts.sample_count);
    mark("mean_label", some_unseen && row.mean_label.is_some(), counts.sample_count);
    for field in ["argument_types", "result_types", "max_depth"] {
        mark(field, some_unseen, counts.sample_count);
    }
}
