//! Chooses the run-time constants from sampled calls. It sees which values are equal, never the values.

use rustc_hash::FxHashMap;

/// The share of the calls that the specializations must cover for an argument to count as constant.
const COVERAGE: f64 = 0.8;
/// A tuple that came less often than this may never come again.
const MIN_REPEATS: usize = 3;

/// In the order in which arguments are considered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArgumentKind {
    /// Annotated `@Static`.
    Annotated,
    /// More likely than a number to be what steers the code.
    Reference,
    Number,
    Dynamic,
}

pub struct Column {
    pub kind: ArgumentKind,
    /// For each call, a number that is the same where this argument is.
    pub groups: Vec<i64>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    /// For each argument.
    pub is_constant: Vec<bool>,
    /// One call of each tuple that gets a specialization, and how often it came. Most frequent first.
    pub calls: Vec<(usize, usize)>,
}

/// `calls` is the number of samples, and `limit` the most specializations that there may be.
pub fn choose_constants(columns: &[Column], calls: usize, limit: usize) -> Choice {
    let mut tuples = vec![0; calls];
    let mut is_constant = vec![false; columns.len()];
    let mut order: Vec<usize> =
        (0..columns.len()).filter(|&index| columns[index].kind != ArgumentKind::Dynamic).collect();
    order.sort_by_cached_key(|&index| {
        (columns[index].kind, rank_tuples(&refine_tuples(&tuples, &columns[index].groups)).len())
    });
    for index in order {
        let finer = refine_tuples(&tuples, &columns[index].groups);
        let covered: usize = find_frequent_tuples(&finer, limit).map(|(_, count)| count).sum();
        let is_one_value = columns[index].groups.windows(2).all(|pair| pair[0] == pair[1]);
        if columns[index].kind == ArgumentKind::Annotated
            || is_one_value
            || covered as f64 >= COVERAGE * calls as f64
        {
            (tuples, is_constant[index]) = (finer, true);
        }
    }
    let mut calls: Vec<_> = find_frequent_tuples(&tuples, limit).collect();
    if calls.is_empty() {
        calls.extend(rank_tuples(&tuples).first());
    }
    Choice { is_constant, calls }
}

/// Names each call's longer tuple by the first call that has it.
fn refine_tuples(tuples: &[usize], groups: &[i64]) -> Vec<usize> {
    let mut first = FxHashMap::default();
    tuples
        .iter()
        .zip(groups)
        .enumerate()
        .map(|(call, pair)| *first.entry(pair).or_insert(call))
        .collect()
}

/// Each tuple with its count, most frequent first.
fn rank_tuples(tuples: &[usize]) -> Vec<(usize, usize)> {
    let mut counts: Vec<(usize, usize)> = (0..tuples.len()).map(|call| (call, 0)).collect();
    tuples.iter().for_each(|&tuple| counts[tuple].1 += 1);
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

fn find_frequent_tuples(tuples: &[usize], limit: usize) -> impl Iterator<Item = (usize, usize)> {
    rank_tuples(tuples).into_iter().take(limit).filter(|&(_, count)| count >= MIN_REPEATS)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALLS: usize = 120;

    fn create_column(kind: ArgumentKind, values: i64) -> Column {
        Column { kind, groups: (0..CALLS as i64).map(|call| call % values).collect() }
    }

    #[test]
    fn an_argument_is_constant_while_its_values_fit_the_limit() {
        let columns = [
            create_column(ArgumentKind::Reference, 3),
            create_column(ArgumentKind::Number, 1),
            create_column(ArgumentKind::Number, 100),
        ];
        assert_eq!(
            choose_constants(&columns, CALLS, 8),
            Choice { is_constant: vec![true, true, false], calls: vec![(0, 40), (1, 40), (2, 40)] }
        );
        assert_eq!(
            choose_constants(&columns, CALLS, 1),
            Choice { is_constant: vec![false, true, false], calls: vec![(0, CALLS)] }
        );
    }

    #[test]
    fn a_reference_wins_over_a_number_when_both_do_not_fit() {
        let columns =
            [create_column(ArgumentKind::Number, 3), create_column(ArgumentKind::Reference, 5)];
        assert_eq!(choose_constants(&columns, CALLS, 8).is_constant, [false, true]);
    }

    #[test]
    fn an_annotation_overrides_the_profile_and_so_does_a_demotion() {
        let columns =
            [create_column(ArgumentKind::Annotated, 1000), create_column(ArgumentKind::Dynamic, 1)];
        assert_eq!(
            choose_constants(&columns, CALLS, 8),
            Choice { is_constant: vec![true, false], calls: vec![(0, 1)] }
        );
    }
}
