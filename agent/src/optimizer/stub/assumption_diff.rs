//! Tells what has changed between two stubs for the same arguments.

use indyscope_specializer::{AccessPath, Assumption};

#[derive(Debug, PartialEq, Eq)]
pub enum AssumptionDiff {
    /// The two are for different calls, such as those with different classes of an argument.
    OtherCalls,
    /// Constant data has changed in these paths, if any. The old stub is obsolete.
    ChangedData(Vec<AccessPath>),
}

pub fn diff_assumptions(old: &[Assumption], new: &[Assumption]) -> AssumptionDiff {
    let mut changed = Vec::new();
    for one in old {
        if new.iter().any(|other| are_contradictory(one, other)) {
            match one.invalidation_source().filter(|_| one.is_unchecked()) {
                Some(path) => changed.push(path.clone()),
                None => return AssumptionDiff::OtherCalls,
            }
        }
    }
    AssumptionDiff::ChangedData(changed)
}

fn are_contradictory(one: &Assumption, other: &Assumption) -> bool {
    use Assumption::*;
    match (one, other) {
        (Equals(path, _), Equals(same, _))
        | (ExactClass(path, _), ExactClass(same, _))
        | (Length(path, _), Length(same, _)) => path == same && one != other,
        (
            Contents { array, element, start, bytes },
            Contents { array: same, start: other_start, bytes: other_bytes, .. },
        ) if array == same => {
            // Two stubs may have read different parts of one array.
            let skipped =
                |own: u32, other: u32| other.saturating_sub(own) as usize * element.size();
            let own = bytes.iter().skip(skipped(*start, *other_start));
            own.zip(other_bytes.iter().skip(skipped(*other_start, *start))).any(|(a, b)| a != b)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use indyscope_specializer::{ClassId, ObjectId, Primitive};

    const TABLE: AccessPath = AccessPath::Constant(ObjectId(1));

    fn contents(start: u32, bytes: &[u8]) -> [Assumption; 1] {
        [Assumption::Contents {
            array: TABLE,
            element: Primitive::Byte,
            start,
            bytes: bytes.to_vec(),
        }]
    }

    #[test]
    fn reading_more_of_a_table_is_no_change() {
        assert_eq!(
            diff_assumptions(&contents(1, &[2, 3]), &contents(0, &[1, 2, 3, 4])),
            AssumptionDiff::ChangedData(vec![])
        );
        assert_eq!(
            diff_assumptions(&contents(1, &[2, 3]), &contents(2, &[9, 4])),
            AssumptionDiff::ChangedData(vec![TABLE])
        );
    }

    #[test]
    fn another_class_of_argument_leaves_the_old_stub_useful() {
        let of_class = |class| [Assumption::ExactClass(AccessPath::Argument(0), ClassId(class))];
        assert_eq!(diff_assumptions(&of_class(1), &of_class(2)), AssumptionDiff::OtherCalls);
    }
}
